//! Fixes for the errors in a log.

use rustc_hash::FxHashSet;

use super::catalog::{Found, Rank};
use super::import::{Import, sets_region};
use super::template::ImportId;
use super::unit::{Unit, is_nameable};
use super::{Context, Fix, FixKind, Root};
use crate::model::{Action, Address, ChangeRef, Remedy, Value};

pub fn suggest(cx: &Context, unit: &Unit, found: &mut Found) {
    let mut seen = FxHashSet::default();
    for diagnostic in &unit.plan.diagnostics {
        let Some(remedy) = diagnostic.hint.as_ref().and_then(|hint| hint.remedy.as_ref()) else {
            continue;
        };
        let fix = match remedy {
            Remedy::Import { address, id } => import(cx, unit, address, id.as_deref(), found),
            Remedy::Forget(address) => forget(unit, address),
            Remedy::Target(targets) => target(unit, targets),
            Remedy::Unlock { lock_id } => Some(unlock(unit, lock_id)),
        };
        if let Some(fix) =
            fix.filter(|fix| seen.insert((fix.address.clone(), fix.commands.clone())))
        {
            found.add(Rank::Error, Fix { place: diagnostic.place.clone(), ..fix });
        }
    }
}

/// The planned create at an address: in the log's own plan, or in the one plan given beside it.
fn planned_create(cx: &Context, unit: &Unit, address: &Address) -> Option<ChangeRef> {
    let own = unit.plan.find(address).map(|id| unit.at(id));
    let mut others = (cx.inputs.units().filter(|_| unit.plan.changes.is_empty()))
        .filter_map(|(unit, plan)| Some(ChangeRef { unit, change: plan.find(address)? }));
    let only_other = others.next().filter(|_| others.next().is_none());
    own.or(only_other).filter(|&at| cx.inputs.change(at).action == Action::Create)
}

fn import(
    cx: &Context,
    unit: &Unit,
    address: &Address,
    id: Option<&str>,
    found: &Found,
) -> Option<Fix> {
    let create = planned_create(cx, unit, address);
    if !is_nameable(address) || create.is_some_and(|at| found.is_settled(at)) {
        return None;
    }
    let plan = create.map_or(unit.plan, |at| cx.inputs.plan(at.unit));
    let home = Unit::new(cx, create.map_or(unit.id, |at| at.unit), plan);
    let sides = create.and_then(|at| plan.open(cx.inputs.change(at)).ok());
    let wanted = sides.map_or(Value::Null, |sides| sides.after);
    let import = Import {
        root: Root::Plan(home.id),
        dialect: home.dialect,
        to: address,
        rule: &cx.rules.get(address.resource_type()),
        object: &wanted,
        identity: None,
        wanted: &wanted,
        sets_region: sets_region(&home, address),
    };
    let reason =
        "The error says that it exists already. Adopt it, unless another root module manages it."
            .to_owned();
    let from_arguments = import.id(cx).is_some_and(|id| id.gaps.is_empty());
    let named = id.filter(|id| {
        let is_public = unit.plan.redact(id) == *id && plan.redact(id) == *id;
        !from_arguments
            && import.rule.template.is_some()
            && (is_public || cx.secrecy == crate::model::Secrecy::Revealed)
    });
    let fix = match named {
        Some(id) => import.fix_with_id(ImportId { text: id.to_owned(), gaps: Vec::new() }, reason),
        None => import.fix(cx, reason),
    };
    Some(Fix { related: create.into_iter().collect(), ..fix })
}

fn forget(unit: &Unit, address: &Address) -> Option<Fix> {
    let reason = "Its provider configuration is gone. It is safer to put that back until the object has been destroyed; this only forgets the object, which then lives on unmanaged.";
    let mut fix = unit.fix(FixKind::Forget, address, reason.to_owned());
    fix.opt_in = true;
    fix.set_command(unit.dialect.state_rm(address.as_str()));
    (address.is_well_formed() && !address.as_str().starts_with('-')).then_some(fix)
}

fn target(unit: &Unit, targets: &[String]) -> Option<Fix> {
    let first = Address::parse(targets.first()?);
    let reason = format!(
        "The plan needs values of {} that are known only after apply. Apply that first, then plan again; the cost is an apply in two steps.",
        targets.join(" and ")
    );
    let mut fix = Fix::new(FixKind::Target, Root::Plan(unit.id), first.as_ref(), reason);
    fix.set_command(unit.dialect.apply_targets(targets.iter().map(String::as_str)));
    Some(fix)
}

fn unlock(unit: &Unit, lock_id: &str) -> Fix {
    let reason = "The state is locked. Wait for the run that holds the lock; release it only if that run is dead, since two at once corrupt the state.";
    let mut fix = Fix::new(FixKind::Advice, Root::Plan(unit.id), None, reason.to_owned());
    fix.opt_in = true;
    let arguments = ["--", lock_id];
    fix.set_command(
        unit.dialect.command("force-unlock", &arguments[usize::from(!lock_id.starts_with('-'))..]),
    );
    fix
}
