//! What drives one instance, or one of its attributes.

use rustc_hash::FxHashMap;

use super::attribute::Purpose;
use super::eval::Evaluator;
use super::flow::{Flow, Holds, StepId};
use super::infer::Clues;
use super::steps::{Finding, Input, Read};
use super::upstream::Upstream;
use super::{Evidence, LinkKind, RootCause, RootKind};
use crate::model::{Action, Change, ChangeId, Format, Path, Plan, Reason, Sides, Step, Value};
use crate::source::{Provenance, Resource, Source, Span};

/// A root names at most this many of its attributes.
const MOST_ATTRIBUTES: usize = 20;

pub struct Tracer<'a> {
    pub plan: &'a Plan,
    pub source: &'a Source,
    pub eval: Evaluator<'a>,
    pub clues: Clues,
    pub upstream: Upstream<'a>,
    /// For a resource, by its first entry: which instance had which old value of an attribute.
    old_values: FxHashMap<(usize, Path), FxHashMap<Value, Option<ChangeId>>>,
}

impl Finding {
    pub(super) fn add_own(&mut self, kind: RootKind, attribute: Option<&Path>, span: Span) {
        let own = self
            .own
            .get_or_insert_with(|| Box::new(RootCause { kind, attributes: Vec::new(), span }));
        if let Some(attribute) = attribute
            .filter(|path| own.attributes.len() < MOST_ATTRIBUTES && !own.attributes.contains(path))
        {
            own.attributes.reserve_exact(1);
            own.attributes.push(attribute.clone());
        }
    }

    /// Whether one top-level attribute has both an edit of its own and a link.
    fn mixes_edit_and_link(&self) -> bool {
        let mut edited = self.own.iter().flat_map(|own| &own.attributes).map(Path::first_name);
        edited.any(|name| self.inputs.iter().any(|input| input.attribute.first_name() == name))
    }

    pub(super) fn add_input(&mut self, kind: LinkKind, attribute: Path, flow: Flow, span: Span) {
        if flow != Flow::NONE {
            self.inputs.reserve_exact(usize::from(self.inputs.len() < 4));
            self.inputs.push(Input { kind, attribute, flow, span });
        }
    }
}

impl<'a> Tracer<'a> {
    pub fn new(plan: &'a Plan, source: &'a Source) -> Tracer<'a> {
        let eval = Evaluator::new(plan, source);
        Tracer {
            plan,
            source,
            eval,
            clues: Clues::default(),
            upstream: Upstream::default(),
            old_values: FxHashMap::default(),
        }
    }

    pub fn trace(&mut self, id: StepId) -> Finding {
        let step = self.eval.steps.get(id);
        let (id, path) = (step.change, step.path.clone());
        let change = self.plan.change(id);
        let block = self.eval.block_of(&change.address).map(|(resource, _)| resource);
        let from_hcl = block.map_or(
            change.action.removes() && self.source.provenance != Provenance::Plan,
            Resource::is_from_hcl,
        );
        let mut finding = Finding::new(if from_hcl { Evidence::Source } else { Evidence::Plan });
        match path.is_empty() {
            true => self.drivers(id, block, &mut finding),
            false => self.attribute_read(id, &path, &mut finding),
        }
        self.refine(id, &mut finding);
        finding
    }

    fn drivers(&mut self, id: ChangeId, block: Option<&'a Resource>, finding: &mut Finding) {
        let change = self.plan.change(id);
        let span = block.map_or(Span::NOWHERE, |block| block.span);
        let own = match (&change.action, &change.reason) {
            _ if change.deposed().is_some() => Some(RootKind::Deposed),
            (Action::Delete | Action::Forget, _) => Some(RootKind::Removed),
            (Action::NoOp, _) if change.previous_address().is_some() => Some(RootKind::Moved),
            (Action::NoOp, _) => Some(RootKind::Imported),
            (Action::Create, _)
                if self
                    .plan
                    .drift_of(&change.address)
                    .is_some_and(|drift| drift.action == Action::Delete) =>
            {
                Some(RootKind::DeletedOutside)
            }
            (Action::Create, _) => Some(RootKind::New),
            (_, Some(Reason::Tainted)) => Some(RootKind::Tainted),
            (_, Some(Reason::Requested)) => Some(RootKind::Requested),
            (_, Some(Reason::CheckNested)) => Some(RootKind::Check),
            _ => None,
        };
        if let Some(kind) = own {
            finding.add_own(kind, None, span);
        }
        if change.action.removes()
            || matches!(change.action, Action::NoOp | Action::Other(_))
            || change.reason == Some(Reason::Tainted)
        {
            return;
        }
        if change.reason == Some(Reason::Triggered) {
            self.triggers(id, finding);
        }
        if change.action == Action::Read {
            self.waits(id, finding);
        }
        let by_values = change.action.is_replace()
            && matches!(change.reason, None | Some(Reason::CannotUpdate));
        let mut left_to_provider = Vec::new();
        if !change.replace_paths.is_empty() {
            for path in change.replace_paths.iter().filter(|path| !path.is_empty()) {
                let sides = self.attribute_sides(id, path);
                if !self.attribute(id, path, &sides, Purpose::Drives, finding) {
                    left_to_provider.push(path.clone());
                }
            }
        } else if by_values || !change.action.is_replace() {
            if by_values {
                // Old plans do not say which attribute forces the replacement.
                finding.weaken(Evidence::Inferred);
            }
            let Some(sides) = self.eval.recent.stored(id) else { return };
            for (name, before, after) in
                sides.before.exposed().paired_entries(sides.after.exposed())
            {
                let (before, after) =
                    (before.unwrap_or(&Value::Null), after.unwrap_or(&Value::Null));
                let drives = if change.action == Action::Read {
                    after.has_unknown()
                } else {
                    !before.is_equivalent(after)
                };
                if !drives
                    || is_mirror(name)
                        && sides.before.get(&name[..name.len() - 4])
                            != sides.after.get(&name[..name.len() - 4])
                {
                    continue;
                }
                let (path, sides) =
                    (Path::attribute(name), Sides { before: before.clone(), after: after.clone() });
                if !self.attribute(id, &path, &sides, Purpose::Drives, finding)
                    && !after.has_unknown()
                {
                    left_to_provider.push(path);
                }
            }
        }
        if change.action.is_replace()
            && !block.is_some_and(Resource::is_from_hcl)
            && finding.mixes_edit_and_link()
        {
            // The plan does not record `ignore_changes`, which may list either part.
            finding.weaken(Evidence::Inferred);
        }
        if change.action == Action::Read && !finding.inputs.is_empty() {
            // It is no root while some pending change defers it.
            finding.own = None;
        }
        if change.action == Action::Read && finding.is_empty() {
            self.guess_wait(id, finding);
        }
        let explained_by_values = by_values || change.action == Action::Update;
        if finding.is_empty() && explained_by_values && left_to_provider.is_empty() {
            self.unreported_unknowns(id, finding);
        }
        if finding.is_empty()
            && explained_by_values
            && finding.evidence != Evidence::None
            && self.plan.format != Format::Stream
        {
            if !block.is_some_and(Resource::is_from_hcl) || left_to_provider.is_empty() {
                finding.weaken(Evidence::Inferred);
            }
            finding.add_own(RootKind::Provider, None, span);
            left_to_provider
                .iter()
                .for_each(|path| finding.add_own(RootKind::Provider, Some(path), span));
        }
    }

    /// The older SDK can keep the old value of a set that is unknown, and show only what it computes
    /// from it. With nothing else to account for a change, the unknown arguments do.
    fn unreported_unknowns(&mut self, id: ChangeId, finding: &mut Finding) {
        let Some((resource, mut frame)) = self.eval.block_of(&self.plan.change(id).address) else {
            return;
        };
        for (name, expr) in &resource.body.0 {
            let value = self.eval.evaluate(expr, &mut frame);
            let whole = self.eval.whole(&value);
            if whole.has_unknown && !resource.ignored.iter().any(|path| path.first() == Some(name))
            {
                let flow = self.eval.flows.only(whole.flow, Holds::UNKNOWN);
                finding.add_input(LinkKind::Value, Path::attribute(name), flow, expr.span);
                finding.weaken(Evidence::Inferred);
            }
        }
    }

    /// Another instance read this attribute. If the configuration sets it, its expression is
    /// followed; otherwise the provider computes it from whatever drives the instance.
    fn attribute_read(&mut self, id: ChangeId, path: &Path, finding: &mut Finding) {
        let change = self.plan.change(id);
        let sides = self.attribute_sides(id, path);
        let below = &path.steps()[1..];
        if !sides.at(below).differ() && self.plan.drift_of(&change.address).is_some() {
            return finding.add_own(RootKind::Drift, Some(path), Span::NOWHERE);
        }
        let has_block = self.eval.block_of(&change.address).is_some();
        let follows = change.action != Action::Create && (has_block || !sides.after.has_unknown());
        if !follows
            || !self.attribute(id, path, &sides, Purpose::IsRead, finding)
            || finding.is_empty()
        {
            *finding = Finding { is_computed: true, ..Finding::new(Evidence::Source) };
        }
    }

    /// Both sides of the top-level attribute that a path starts with.
    fn attribute_sides(&self, id: ChangeId, path: &Path) -> Sides {
        path.first_name().and_then(|name| self.eval.recent.attribute(id, name)).unwrap_or_default()
    }

    /// Tells drift, a shifted index and a value that the state lacks from an ordinary edit.
    fn refine(&mut self, id: ChangeId, finding: &mut Finding) {
        let Some(own) = finding.own.as_mut().filter(|own| own.kind.is_edit()) else { return };
        let change = self.plan.change(id);
        let reverts = |path: &Path| {
            let (drift, below) =
                (path.first_name().and_then(|name| self.eval.recent.drift(id, name)), &path.0[1..]);
            drift.map(|drift| drift.at(below)).is_some_and(|drifted| {
                drifted.differ()
                    && drifted.before.is_equivalent(&self.attribute_sides(id, path).at(below).after)
            })
        };
        if !own.attributes.is_empty() && own.attributes.iter().all(reverts) {
            own.kind = RootKind::Drift;
            return;
        }
        let Some(first) = own.attributes.first().cloned() else { return };
        if change.action.is_replace()
            && own.kind != RootKind::Provider
            && self.attribute_sides(id, &first).before.is_blank()
        {
            own.kind = RootKind::WasUnset;
        } else if let Some(from) = self.shifted_from(id, &first) {
            own.kind = RootKind::Shifted(from);
        }
    }

    /// The one other instance of a counted resource whose old value this instance now gets.
    fn shifted_from(&mut self, id: ChangeId, path: &Path) -> Option<ChangeId> {
        let (plan, change) = (self.plan, self.plan.change(id));
        if !matches!(change.address.key(), crate::model::Key::Index(_)) {
            return None;
        }
        let value = |change: &Change, steps: &[Step]| {
            Some(change.values.decode_attribute(steps.first()?.name()?).ok()?.at(&steps[1..]))
        };
        let wanted = value(change, path.steps())?.after;
        let siblings = plan.siblings(&change.address);
        let old = self.old_values.entry((siblings.start, path.clone())).or_insert_with(|| {
            let mut old = FxHashMap::default();
            for id in siblings.map(|at| ChangeId(at as u32)) {
                // Comparing secrets would tell that two of them are equal.
                let before = value(plan.change(id), path.steps())
                    .map(|sides| sides.before)
                    .filter(|old| !old.is_blank() && !old.has_sensitive());
                if let Some(before) = before {
                    old.entry(before).and_modify(|only| *only = None).or_insert(Some(id));
                }
            }
            old
        });
        let from = (*old.get(&wanted)?)?;
        let gives_it_up =
            plan.change(from).action.removes() || value(plan.change(from), path.steps())?.differ();
        gives_it_up.then_some(from)
    }

    /// The flow of a link to an instance as a whole.
    pub fn whole(&mut self, id: ChangeId) -> Flow {
        self.eval.steps.read(&mut self.eval.flows, id, Path::default(), Read::Different)
    }
}

/// `tags_all` changes with `tags` and is no second driver.
fn is_mirror(name: &str) -> bool {
    name == "tags_all"
}
