//! Choosing among reads that may or may not reach a value, and bridging what has no source.
//!
//! `triggers = { a = x.id, b = "2" }` is only `[x.id]` in a plan. Each changed leaf is matched on
//! its own: `a` held the old `x.id`, so it is a link; `b` is known and new, so it is an edit.

use rustc_hash::FxHashSet;

use super::attribute::Walk;
use super::flow::{Flow, Holds, StepId};
use super::infer::{holds_text, old_texts};
use super::steps::Read;
use super::trace::Tracer;
use super::{Evidence, RootKind};
use crate::model::{Sides, Step, Value};

/// Up to this many candidates are compared one by one; more go through the index of old values.
const FEW: usize = 16;
/// More unknown attributes than this are not narrowed by key.
const MANY: usize = 400;
/// Beyond this many pairs of texts, only equal ones are found.
const MOST_PAIRS: usize = 10_000;

impl<'a> Tracer<'a> {
    pub fn narrow(&mut self, walk: &mut Walk<'a, '_>, flow: Flow, sides: &Sides, focus: &[Step]) {
        let holds = self.eval.flows.holds(flow);
        if holds.contains(Holds::BAG) {
            walk.finding.weaken(Evidence::Plan);
        }
        // Inference must not see secrets, copies of them included.
        let masked = self.eval.recent.masked(walk.id).map(|all| all.at(walk.path.steps()));
        let before = masked.map(|masked| masked.before).unwrap_or_default();
        let mut leaves = Vec::new();
        changed_leaves(&sides.before, &sides.after, &before, focus, &mut Vec::new(), &mut leaves);
        let alone = leaves.len() == 1;
        for (steps, leaf) in leaves {
            let depth = walk.path.0.len();
            walk.path.0.extend(steps);
            if !walk.is_ignored() {
                self.narrow_leaf(walk, flow, &leaf, alone);
            }
            walk.path.0.truncate(depth);
        }
    }

    fn narrow_leaf(&mut self, walk: &mut Walk<'a, '_>, flow: Flow, leaf: &Sides, alone: bool) {
        let is_unknown = leaf.after.has_unknown();
        let flow = if is_unknown { flow } else { self.eval.flows.only(flow, !Holds::UNKNOWN) };
        let holds = self.eval.flows.holds(flow);
        let (has_gap, candidates) = (holds.contains(Holds::GAP), self.eval.flows.steps(flow));
        if walk.is_new && !is_unknown {
            walk.is_configured = true;
            return;
        }
        let mut matched: Vec<StepId> = if candidates.len() <= FEW {
            candidates.iter().map(StepId).filter(|step| self.flows_into(*step, leaf)).collect()
        } else {
            let found = self
                .matches(walk.id, leaf)
                .into_iter()
                .filter_map(|clue| self.eval.steps.find(clue.change, &clue.path));
            found.filter(|step| candidates.contains(step.0)).collect()
        };
        self.prefer_own_key(walk, &mut matched);
        let unknown = self.eval.flows.only(flow, Holds::UNKNOWN);
        let unknown_steps = self.eval.flows.steps(unknown);
        let explains = |steps: &[StepId]| {
            !steps.is_empty()
                && (!is_unknown || steps.iter().any(|step| unknown_steps.contains(step.0)))
        };
        if explains(&matched) {
            let is_copy = |step: &StepId| self.old_value(*step).is_equivalent(&leaf.before);
            // The plan leaves out the literals around a reference, and they may have been edited.
            let copied: FxHashSet<_> =
                matched.iter().flat_map(|step| old_texts(&self.old_value(*step))).collect();
            let may_hide_edit = holds.contains(Holds::BAG)
                && !old_texts(&leaf.before).iter().all(|text| copied.contains(text));
            let is_certain = !has_gap
                && !may_hide_edit
                && (matched.len() == candidates.len()
                    || matches!(&matched[..], [only] if is_copy(only) && is_unknown));
            walk.finding.weaken(if is_certain && !holds.contains(Holds::IMPURE) {
                Evidence::Source
            } else {
                Evidence::Inferred
            });
            let narrowed = self.keep_steps(flow, &matched, candidates.len());
            return walk.link(narrowed);
        }
        if has_gap {
            let inferred = self.infer_by_value(walk.id, &walk.path, leaf);
            walk.finding.weaken(Evidence::Inferred);
            if inferred != Flow::NONE {
                return walk.link(inferred);
            }
        }
        if is_unknown && is_timestamp(&leaf.before) && (unknown == Flow::NONE || !alone) {
            walk.finding.weaken(Evidence::Inferred);
            return walk.own(RootKind::Impure("timestamp".into()));
        }
        if is_unknown && unknown != Flow::NONE {
            let mut steps: Vec<_> = unknown_steps.iter().take(FEW + 1).map(StepId).collect();
            let first = self.eval.steps.get(steps[0]).change;
            let one_instance = steps.len() <= FEW
                && steps.iter().all(|step| self.eval.steps.get(*step).change == first);
            // Its old value is not here: a function hides it, or the reference is new.
            let may_be_new = holds.contains(Holds::BAG)
                && !walk.is_new
                && !old_texts(&self.old_value(steps[0])).is_empty();
            if !one_instance
                || !alone
                || may_be_new
                || holds.intersects(Holds::DIFFERENT | Holds::IMPURE)
            {
                walk.finding.weaken(Evidence::Inferred);
            }
            if steps.len() > FEW {
                // A reference to a whole resource holds every unknown attribute of every instance.
                steps = unknown_steps.iter().take(MANY + 1).map(StepId).collect();
                if steps.len() > MANY {
                    return walk.link(unknown);
                }
                steps.dedup_by_key(|step| self.eval.steps.get(*step).change);
            }
            self.prefer_own_key(walk, &mut steps);
            let narrowed = self.keep_steps(unknown, &steps, unknown_steps.len());
            return walk.link(narrowed);
        }
        if is_unknown && has_gap && !holds.contains(Holds::IMPURE) {
            // With no source at all, most unknowns are simply what the provider computes.
            let change = self.plan.change(walk.id);
            let is_forced = change.replace_paths.iter().any(|forced| {
                walk.path.steps().starts_with(forced.steps())
                    || forced.steps().starts_with(walk.path.steps())
            });
            if is_forced
                || walk.span() != crate::source::Span::NOWHERE
                || self.eval.block_of(&change.address).is_some()
            {
                match self.infer_by_dependency(walk.id) {
                    Flow::NONE if is_forced && self.has_no_pending_dependency(walk.id) => {
                        walk.own(RootKind::Impure("".into()));
                    }
                    Flow::NONE => walk.finding.weaken(Evidence::None),
                    inferred => walk.link(inferred),
                }
            }
            return;
        }
        if !is_unknown && holds.contains(Holds::DIFFERENT) {
            walk.finding.weaken(Evidence::Inferred);
            // A secret or a computed value can come from upstream without holding its text.
            if (alone && walk.path.0.len() == 1 || leaf.before.has_sensitive())
                && candidates.len() <= FEW
            {
                return walk.link(flow);
            }
        }
        match self.own_kind(flow) {
            kind @ RootKind::Impure(_) => walk.own(kind),
            _ if is_unknown => {
                walk.finding.weaken(Evidence::Inferred);
                walk.own(RootKind::Impure("".into()));
            }
            kind => walk.own(kind),
        }
    }

    /// Of several instances of one resource, `x[count.index]` is the likeliest to be meant.
    fn prefer_own_key(&self, walk: &Walk<'a, '_>, steps: &mut Vec<StepId>) {
        let address = |step: &StepId| &self.plan.change(self.eval.steps.get(*step).change).address;
        let key = self.plan.change(walk.id).address.key_text();
        let same: Vec<_> = steps
            .iter()
            .filter(|step| !key.is_empty() && address(step).key_text() == key)
            .map(|step| (address(step).resource(), self.old_value(*step)))
            .collect();
        steps.retain(|step| {
            address(step).key_text() == key
                || !same.iter().any(|(resource, old)| {
                    *resource == address(step).resource() && *old == self.old_value(*step)
                })
        });
    }

    /// The flow with only these of its `total` reads.
    fn keep_steps(&mut self, flow: Flow, steps: &[StepId], total: usize) -> Flow {
        if steps.len() == total {
            return flow;
        }
        let reads = steps.iter().map(|step| self.eval.steps.get(*step).flow).collect();
        let reads = self.eval.flows.union(reads);
        self.eval.flows.narrowed(flow, reads)
    }

    /// A step's old and new value, with secrets masked.
    fn step_sides(&self, step: StepId) -> Sides {
        let step = self.eval.steps.get(step);
        self.eval
            .recent
            .masked(step.change)
            .map(|sides| sides.at(step.path.steps()))
            .unwrap_or_default()
    }

    fn old_value(&self, step: StepId) -> Value {
        self.step_sides(step).before
    }

    /// Whether the leaf held the step's old value and, if both are known, holds its new one.
    fn flows_into(&self, step: StepId, leaf: &Sides) -> bool {
        let sides = self.step_sides(step);
        let within = |part: &Value, whole: &Value| {
            let folded = |value| old_texts(value).into_iter().map(|text| text.to_ascii_lowercase());
            let texts: Vec<_> = folded(whole).collect();
            let exact: FxHashSet<_> = texts.iter().collect();
            let is_inside = |part: &str| texts.iter().any(|text| holds_text(text, part));
            let searched = MOST_PAIRS / texts.len().max(1);
            folded(part)
                .enumerate()
                .any(|(at, part)| exact.contains(&part) || at <= searched && is_inside(&part))
        };
        let is_whole = self.eval.steps.get(step).path.is_empty();
        let new_fits = self.eval.steps.get(step).read == Read::Unknown
            || leaf.after.has_unknown()
            || is_whole
            || within(&sides.after, &leaf.after);
        let old = if is_whole {
            sides.before.get("id").cloned().unwrap_or_default()
        } else {
            sides.before
        };
        within(&old, &leaf.before) && new_fits
    }

    pub fn any_old_value_within(&mut self, flow: Flow, before: &Value) -> bool {
        let leaf = Sides { before: before.clone(), after: Value::Unknown };
        self.eval
            .flows
            .steps(flow)
            .iter()
            .take(FEW)
            .any(|step| self.flows_into(StepId(step), &leaf))
    }
}

/// Collects the places where two values differ, each with the masked old value from `masked`.
/// A list counts as one place, since it may be a set.
fn changed_leaves(
    before: &Value,
    after: &Value,
    masked: &Value,
    focus: &[Step],
    at: &mut Vec<Step>,
    leaves: &mut Vec<(Vec<Step>, Sides)>,
) {
    let (old, new) = (before.exposed(), after.exposed());
    let steps: Vec<Step> = match (focus, new) {
        _ if old.is_equivalent(new) => return,
        ([step, ..], _) if new.child(step).is_some() => vec![step.clone()],
        (_, Value::Map(_)) => {
            old.paired_entries(new).map(|(name, ..)| Step::Name(name.clone())).collect()
        }
        (_, Value::List(items)) if items.len() == 1 && old.items().len() <= 1 => {
            vec![Step::Index(0)]
        }
        (_, Value::List(items)) if after.has_unknown() && items.len() == old.items().len() => {
            // Elements that are on both sides have no part in the change.
            let kept: FxHashSet<_> = items.iter().collect();
            let gone = masked.items().iter().filter(|item| !kept.contains(item)).cloned();
            return leaves
                .push((at.clone(), Sides { before: Value::list(gone), after: after.clone() }));
        }
        _ => {
            return leaves
                .push((at.clone(), Sides { before: masked.clone(), after: after.clone() }));
        }
    };
    for step in steps {
        let child = |value: &Value| value.at(std::slice::from_ref(&step)).unwrap_or_default();
        let (before, after, masked) = (child(before), child(after), child(masked));
        at.push(step);
        changed_leaves(&before, &after, &masked, focus.get(1..).unwrap_or_default(), at, leaves);
        at.pop();
    }
}

/// Whether a value looks like the output of `timestamp()`.
fn is_timestamp(value: &Value) -> bool {
    let shape = |text: &str| {
        text.len() == 20
            && text
                .bytes()
                .zip(b"0000-00-00T00:00:00Z")
                .all(|(byte, like)| byte == *like || (*like == b'0' && byte.is_ascii_digit()))
    };
    value.as_str().is_some_and(shape)
}
