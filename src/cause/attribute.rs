//! Following one attribute's expression down to the parts of it that change.

use smol_str::SmolStr;

use super::compare::{Verdict, compare, only_fills_zeros};
use super::eval::{Frame, Layout, Shape, Traced, World};
use super::flow::{Flow, Holds};
use super::steps::Finding;
use super::trace::Tracer;
use super::{Evidence, LinkKind, RootKind};
use crate::model::{Action, ChangeId, Path, Sides, Step, Value};
use crate::source::{Expr, Kind, Provenance, Span};

/// One attribute of one instance while it is being traced.
pub struct Walk<'a, 'f> {
    pub id: ChangeId,
    pub finding: &'f mut Finding,
    /// Where the walk stands in the plan's values.
    pub path: Path,
    /// Where it stands in the expression's value, which differs around single blocks.
    written_path: Vec<Step>,
    written: Option<(&'a Expr, Frame<'a>)>,
    /// The expression's value in the prior world, once that was needed.
    prior: Option<Traced>,
    /// The instance has no old values, so only what comes from upstream tells anything.
    pub is_new: bool,
    /// Whether any part that changes is set by the configuration.
    pub is_configured: bool,
    /// The paths in `ignore_changes`, when the question is what drives the instance.
    ignored: Vec<&'a [SmolStr]>,
}

/// Why an attribute is traced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It may drive its own instance.
    Drives,
    /// Another instance reads it.
    IsRead,
}

impl Walk<'_, '_> {
    /// A replacement gives ignored parts their new values too, though they have no part in it.
    pub fn is_ignored(&self) -> bool {
        let is = |(name, step): (&SmolStr, &Step)| match step {
            Step::Name(own) => own == name,
            Step::Index(at) => name.parse() == Ok(*at),
        };
        let steps = self.path.steps();
        self.ignored.iter().any(|path| path.len() <= steps.len() && path.iter().zip(steps).all(is))
    }

    /// The narrowest piece of source that gives the current part.
    pub fn span(&self) -> Span {
        let Some((mut expr, _)) = self.written else { return Span::NOWHERE };
        let mut steps = self.written_path.iter();
        while let Some(step) = steps.next() {
            let is_named = |key: &Expr| key.as_literal().and_then(Value::as_str) == step.name();
            let inner = match (&expr.kind, step) {
                (Kind::Object(entries), Step::Name(_)) => {
                    entries.iter().find(|(key, _)| is_named(key)).map(|(_, value)| value)
                }
                (Kind::Tuple(items), Step::Index(at)) => items.get(*at),
                (Kind::Blocks(blocks), Step::Index(at)) => {
                    let block = if blocks.len() == 1 {
                        blocks.first()
                    } else {
                        blocks
                            .get(*at)
                            .filter(|_| blocks.iter().all(|block| block.for_each.is_none()))
                    };
                    block.and_then(|block| block.body.get(steps.next()?.name()?))
                }
                _ => None,
            };
            let Some(inner) = inner else { break };
            expr = inner;
        }
        expr.span
    }

    pub fn own(&mut self, kind: RootKind) {
        self.is_configured = true;
        if !self.is_new || matches!(kind, RootKind::Impure(_)) {
            let span = self.span();
            self.finding.add_own(kind, (!self.is_new).then_some(&self.path), span);
        }
    }

    pub fn link(&mut self, flow: Flow) {
        self.is_configured = true;
        let span = self.span();
        self.finding.add_input(LinkKind::Value, self.path.clone(), flow, span);
    }
}

impl<'a> Tracer<'a> {
    /// Traces the changes at and under `focus`; `sides` are those of its top-level attribute.
    /// False when the configuration sets none of them.
    pub fn attribute(
        &mut self,
        id: ChangeId,
        focus: &Path,
        sides: &Sides,
        purpose: Purpose,
        finding: &mut Finding,
    ) -> bool {
        let (change, Some(name)) = (self.plan.change(id), focus.first_name()) else { return false };
        let block = self.eval.block_of(&change.address);
        let is_new = matches!(change.action, Action::Create | Action::Read);
        let written = block
            .as_ref()
            .and_then(|(resource, frame)| Some((resource.body.get(name)?, frame.clone())));
        let mut walk = Walk {
            id,
            finding,
            path: Path::attribute(name),
            written_path: Vec::new(),
            written,
            prior: None,
            is_new,
            is_configured: false,
            ignored: match &block {
                Some((resource, _)) if purpose == Purpose::Drives && !is_new => {
                    let inside = resource.ignored.iter().filter(|path| path.len() > focus.0.len());
                    inside.map(Vec::as_slice).collect()
                }
                _ => Vec::new(),
            },
        };
        let are_blocks = [&sides.before, &sides.after].iter().any(|side| {
            side.exposed().items().iter().any(|item| matches!(item.exposed(), Value::Map(_)))
        });
        let value = match (&mut walk.written, &block) {
            (Some((expr, frame)), _) => self.eval.evaluate(expr, frame),
            // The plan's own record leaves out `dynamic` blocks.
            (None, Some((resource, _))) if resource.is_from_hcl() || !are_blocks => {
                Shape::Null.into()
            }
            _ => self.eval.gap(name),
        };
        self.descend(&mut walk, &value, &sides.before, Some(&sides.after), &focus.steps()[1..]);
        walk.is_configured
    }

    /// `after` is absent below a collection that the provider reports as wholly unknown.
    fn descend(
        &mut self,
        walk: &mut Walk<'a, '_>,
        value: &Traced,
        before: &Value,
        after: Option<&Value>,
        focus: &[Step],
    ) {
        if after.is_some_and(|after| before.is_equivalent(after) || only_fills_zeros(before, after))
            || walk.is_ignored()
        {
            return;
        }
        let (old, new) =
            (before.exposed(), after.map(Value::exposed).filter(|after| **after != Value::Unknown));
        let value = &self.eval.opened(value);
        let Some(collection) = value.collection() else {
            return self.part(walk, value, before, after, focus);
        };
        if new.is_none() && after.is_some() && !self.eval.whole(value).has_unknown {
            return self.part(walk, value, before, after, focus);
        }
        let is_map = |side: &Value| matches!(side, Value::Map(_));
        let fits = |side: &Value, length: usize| side.is_blank() || side.items().len() == length;
        let single = collection.items.len() == 1 && !collection.is_keyed();
        let below =
            |side: &Value, step: &Step| side.exposed().child(step).cloned().unwrap_or_default();
        if collection.is_keyed() && (is_map(old) || old.is_blank()) && new.is_none_or(is_map) {
            let mut names: Vec<SmolStr> = match focus {
                [Step::Name(name), ..] => vec![name.clone()],
                _ => old
                    .paired_entries(new.unwrap_or(&Value::Null))
                    .map(|(name, ..)| name)
                    .chain(collection.keys.iter().filter(|_| new.is_none()))
                    .cloned()
                    .collect(),
            };
            names.sort();
            names.dedup();
            for name in names {
                let step = Step::Name(name.clone());
                let (before, after) = (below(old, &step), new.map(|new| below(new, &step)));
                if after.as_ref().is_some_and(|after| before.is_equivalent(after)) {
                    continue;
                }
                let mut child = self.eval.attribute(value, &name);
                if collection.get(&name).is_none() && !value.veiled {
                    let is_removed_key = collection.layout == Layout::Map
                        && after.as_ref().is_none_or(Value::is_blank);
                    child = Traced::new(
                        Shape::Null,
                        if is_removed_key { child.flow } else { Flow::NONE },
                    );
                }
                walk.path.0.push(step.clone());
                walk.written_path.push(step);
                self.descend(
                    walk,
                    &child,
                    &before,
                    after.as_ref(),
                    focus.get(1..).unwrap_or_default(),
                );
                walk.path.0.pop();
                walk.written_path.pop();
            }
        } else if single && (is_map(old) || new.is_some_and(is_map)) {
            let block = self.eval.item(value, 0);
            walk.written_path.push(Step::Index(0));
            self.descend(walk, &block, before, after, focus);
            walk.written_path.pop();
        } else if let Some(at) = match (focus, new) {
            _ if single
                && old.items().len() == 1
                && new.is_none_or(|new| new.items().len() == 1) =>
            {
                Some(0)
            }
            // Positions mean something only in a list that has the order of the source.
            ([Step::Index(at), ..], Some(new))
                if !collection.is_keyed() && fits(new, collection.items.len()) =>
            {
                collection
                    .items
                    .get(*at)
                    .zip(new.items().get(*at))
                    .filter(|(ours, theirs)| compare(ours, theirs) != Verdict::Differs)
                    .map(|_| *at)
            }
            _ => None,
        } {
            let (step, child) = (Step::Index(at), self.eval.item(value, at));
            walk.path.0.push(step.clone());
            walk.written_path.push(step.clone());
            self.descend(
                walk,
                &child,
                &below(old, &step),
                new.map(|new| below(new, &step)).as_ref(),
                focus.get(1..).unwrap_or_default(),
            );
            walk.path.0.pop();
            walk.written_path.pop();
        } else {
            self.part(walk, value, before, after, focus);
        }
    }

    /// Decides what a part that is not taken apart any further owes to whom.
    fn part(
        &mut self,
        walk: &mut Walk<'a, '_>,
        value: &Traced,
        before: &Value,
        after: Option<&Value>,
        focus: &[Step],
    ) {
        let whole = self.eval.whole(value);
        let holds = self.eval.flows.holds(whole.flow);
        let seems_unknown = whole.has_unknown || whole.has_opaque && holds.contains(Holds::UNKNOWN);
        if holds.intersects(Holds::GUESS | Holds::GAP | Holds::BAG)
            && (after.is_some() || seems_unknown)
        {
            let sides =
                Sides { before: before.clone(), after: after.cloned().unwrap_or(Value::Unknown) };
            return self.narrow(walk, whole.flow, &sides, focus);
        }
        let is_unknown = after.map_or(seems_unknown, Value::has_unknown);
        let flow =
            if is_unknown { whole.flow } else { self.eval.flows.only(whole.flow, !Holds::UNKNOWN) };
        let holds = self.eval.flows.holds(flow);
        let has_reads = holds.intersects(Holds::READ);
        // A `dynamic` block that makes no blocks is as good as none.
        let is_empty =
            value.collection().is_some_and(|inner| inner.items.is_empty()) && !value.veiled;
        if (value.is_null() || is_empty && is_unknown) && !has_reads {
            // An argument that was taken out, or else an attribute that the provider computes.
            if after.is_none_or(Value::is_blank)
                && !before.is_blank()
                && !self.is_filled_again(walk)
            {
                walk.own(RootKind::Edited);
            }
            return;
        }
        if !has_reads && !holds.contains(Holds::IMPURE) {
            match (compare(value, before), after) {
                // Only what the provider adds to it differs.
                (Verdict::Same, None) => return,
                (Verdict::Same | Verdict::Unsure, Some(after))
                    if is_unknown
                        && value.is_container()
                        && whole.is_known()
                        && compare(value, after) != Verdict::Differs
                        && *after.exposed() != Value::Unknown
                        && compare(value, before) == Verdict::Same =>
                {
                    return;
                }
                (Verdict::Unsure, None) => return,
                // The plan has an unknown that the source does not account for.
                (_, Some(after))
                    if is_unknown
                        && (*after.exposed() == Value::Unknown
                            || compare(value, after) == Verdict::Differs) =>
                {
                    let gap = self.eval.gap("").flow;
                    return self.narrow(
                        walk,
                        gap,
                        &Sides { before: before.clone(), after: after.clone() },
                        focus,
                    );
                }
                _ => {}
            }
        }
        let disagrees = after.is_some_and(|after| compare(value, after) == Verdict::Differs)
            || (whole.has_unknown && !is_unknown);
        let reads_file = holds.contains(Holds::FILE);
        let may_be_stale = self.source.provenance == Provenance::Folder || reads_file;
        if (disagrees && (may_be_stale || is_unknown != whole.has_unknown))
            || (has_reads && holds.contains(Holds::ASSUMED))
        {
            walk.finding.weaken(Evidence::Inferred);
        }
        if !has_reads
            && whole.has_opaque
            && !self.plan.format.is_whole()
            && !self.plan.drift.is_empty()
        {
            // A text plan has no entry for an instance that only drifted, and this may read one.
            walk.finding.weaken(Evidence::Inferred);
        }
        let mut is_own = !has_reads || holds.contains(Holds::IMPURE);
        if has_reads && walk.is_new {
            walk.link(flow);
        } else if has_reads {
            let prior = self.prior_part(walk);
            // What changes upstream may not change the result, as with `length(…) > 0`.
            let no_effect =
                whole.is_known() && value.plain().is_some_and(|now| prior.plain() == Some(now));
            let edited = !disagrees && compare(&prior, before) == Verdict::Differs;
            if edited
                && may_be_stale
                && !no_effect
                && is_unknown
                && (reads_file || !self.any_old_value_within(flow, before))
            {
                // Either the reference is new, or the folder is not what was planned.
                walk.finding.weaken(Evidence::Inferred);
            }
            if !no_effect {
                walk.link(flow);
            }
            is_own |= no_effect || edited;
        }
        if is_own {
            walk.own(self.own_kind(flow));
        }
    }

    /// On a replacement the older SDK drops the defaults that it had stored, unasked.
    fn is_filled_again(&self, walk: &Walk<'_, '_>) -> bool {
        let change = self.plan.change(walk.id);
        change.action.is_replace()
            && !change
                .replace_paths
                .iter()
                .any(|forced| walk.path.steps().starts_with(forced.steps()))
    }

    pub fn own_kind(&self, flow: Flow) -> RootKind {
        let named = |kind| self.eval.flows.origin_name(flow, kind);
        named(Holds::IMPURE)
            .map(RootKind::Impure)
            .or_else(|| named(Holds::LOOKUP).map(RootKind::Lookup))
            .or_else(|| named(Holds::VARIABLE).map(RootKind::Variable))
            .or_else(|| named(Holds::FILE).map(RootKind::File))
            .unwrap_or(RootKind::Edited)
    }

    /// What the current part would be if nothing upstream had changed.
    fn prior_part(&mut self, walk: &mut Walk<'a, '_>) -> Traced {
        let Some((expr, frame)) = &walk.written else { return Shape::Opaque.into() };
        let whole = walk
            .prior
            .get_or_insert_with(|| self.eval.evaluate(expr, &mut frame.in_world(World::Prior)));
        walk.written_path.iter().fold(whole.clone(), |value, step| match step {
            Step::Name(name) => self.eval.attribute(&value, name),
            Step::Index(at) => self.eval.item(&value, *at),
        })
    }
}
