//! Applying the root cause first, when a replacement comes from a value that is only unknown.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::cause::{Causes, MOST_LISTED, RootKind};
use crate::fix::catalog::{Found, Rank};
use crate::fix::unit::{Unit, is_nameable};
use crate::fix::{Batch, BatchKind, Fix, FixKind};
use crate::model::{Action, ChangeId};

/// More flags than this in one command risk the length limit of a command line.
const MOST_TARGETS: usize = 64;

#[derive(Default)]
struct Group {
    blockers: BTreeSet<ChangeId>,
    spared: Vec<ChangeId>,
}

pub fn suggest(unit: &Unit, causes: &Causes, replaced: &[ChangeId], found: &mut Found) {
    let plan = unit.plan;
    // A data source waits for every instance of a resource, so whole resources are targeted.
    let mut groups: BTreeMap<BTreeSet<&str>, Group> = BTreeMap::new();
    for &id in replaced.iter().filter(|&&id| causes.is_avoidable(id)) {
        let blockers = causes.blockers(id);
        if !blockers.is_empty()
            && blockers.iter().all(|&blocker| can_go_first(unit, causes, blocker, id))
        {
            let targets = blockers.iter().map(|&blocker| plan.change(blocker).address.resource());
            let group = groups.entry(targets.collect()).or_default();
            group.blockers.extend(blockers);
            group.spared.push(id);
        }
    }
    let mut fixes: Vec<_> = groups
        .iter()
        .filter_map(|(targets, group)| Some((targets, fix(unit, targets, group)?)))
        .collect();

    let joint = || fixes.iter().filter(|(_, fix)| !fix.opt_in && fix.complete);
    let all: BTreeSet<_> = joint().flat_map(|(targets, _)| targets.iter().copied()).collect();
    let members = joint().count();
    if members > 1
        && all.len() <= MOST_TARGETS
        && let Ok(command) = unit.dialect.apply_targets(all)
    {
        let summary = "Several replacements come from values that are only unknown for now. Apply what they wait for, then plan again.".to_owned();
        let batch = Arc::new(Batch {
            kind: BatchKind::Whole,
            members,
            summary,
            commands: vec![command],
            hcl: None,
        });
        for (_, fix) in fixes.iter_mut().filter(|(_, fix)| !fix.opt_in && fix.complete) {
            fix.batch = Some(Arc::clone(&batch));
        }
    }
    fixes.into_iter().for_each(|(_, fix)| found.add(Rank::Remedy, fix));
}

fn can_go_first(unit: &Unit, causes: &Causes, blocker: ChangeId, spared: ChangeId) -> bool {
    let (address, spared) = (&unit.plan.change(blocker).address, &unit.plan.change(spared).address);
    // What timestamp() drives is pending again in the next plan.
    let returns = causes.roots(blocker).take(MOST_LISTED).any(|root| {
        causes.root_cause(root).is_some_and(|cause| matches!(cause.kind, RootKind::Impure(_)))
    });
    // A target takes along all that it depends on.
    let takes_it_along = address.resource() == spared.resource()
        || unit.plan.prior_state.as_ref().is_some_and(|state| state.depends(address, spared));
    is_nameable(address) && !returns && !takes_it_along
}

fn fix(unit: &Unit, targets: &BTreeSet<&str>, group: &Group) -> Option<Fix> {
    let first = &unit.plan.change(*group.blockers.first()?).address;
    let reason = "The value that forces the replacement is unknown for now, and will probably be the same. Apply what it waits for, then plan again; the cost is an apply in two steps.";
    let mut fix = unit.fix(FixKind::Target, first, reason.to_owned());
    let mut destroyed =
        group.blockers.iter().map(|&id| unit.plan.change(id)).filter(|change| change.destroys());
    if let Some(change) = destroyed.next() {
        let verb = if change.action == Action::Delete { "destroys" } else { "replaces" };
        fix.note(&format!("That first step {verb} {}.", change.address));
        fix.opt_in = true;
    }
    fix.set_command(unit.dialect.apply_targets(targets.iter().copied()));
    fix.related = group.spared.iter().chain(&group.blockers).map(|&id| unit.at(id)).collect();
    Some(fix)
}
