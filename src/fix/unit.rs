//! One plan, with what every kind of fix needs to know about it.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::configuration::Configuration;
use super::dialect::Dialect;
use super::pairing::{Existing, Fate, Planned};
use super::{Context, Fix, FixKind, Root};
use crate::model::{Action, Address, Change, ChangeId, ChangeRef, Key, Mode, Plan, UnitId};

pub struct Unit<'a> {
    pub id: UnitId,
    pub plan: &'a Plan,
    pub dialect: Dialect,
    configuration: OnceCell<Configuration>,
}

impl<'a> Unit<'a> {
    pub fn new(cx: &Context<'a>, id: UnitId, plan: &'a Plan) -> Unit<'a> {
        Unit { id, plan, dialect: Dialect::of_plan(cx, plan), configuration: OnceCell::new() }
    }

    pub fn configuration(&self) -> &Configuration {
        self.configuration.get_or_init(|| Configuration::of(self.plan))
    }

    pub fn at(&self, change: ChangeId) -> ChangeRef {
        ChangeRef { unit: self.id, change }
    }

    pub fn fix(&self, kind: FixKind, address: &Address, reason: String) -> Fix {
        Fix::new(kind, Root::Plan(self.id), Some(address), reason)
    }

    /// The entries that a state command can name.
    pub fn movable(&self) -> impl Iterator<Item = (ChangeId, &'a Change)> + use<'a> {
        self.plan
            .entries()
            .filter(|(_, change)| change.action != Action::NoOp && is_movable(change))
    }

    pub fn planned(&self, id: ChangeId, fate: Fate) -> Planned<'_> {
        let change = self.plan.change(id);
        Planned {
            at: self.at(id),
            address: &change.address,
            values: &*change.values,
            fate,
            block: self.configuration().block(&change.address),
            parents: self.parents(id),
            whole: self.plan.format.is_whole(),
        }
    }

    pub fn existing(&self, id: ChangeId, fate: Fate) -> Existing<'a> {
        let change = self.plan.change(id);
        let whole = self.plan.format.is_whole();
        Existing { address: &change.address, values: &*change.values, fate, whole }
    }

    fn parents(&self, _id: ChangeId) -> Vec<(SmolStr, ChangeRef)> {
        Vec::new()
    }

    /// How many objects each block has now. Empty where the plan leaves unchanged ones out.
    pub fn block_sizes(&self) -> FxHashMap<String, usize> {
        let exists = |change: &&Change| change.action != Action::Create;
        let changes = self.plan.changes.iter().filter(|_| self.plan.format.is_whole());
        count_blocks(changes.filter(exists).map(|change| &change.address))
    }
}

pub fn count_blocks<'a>(addresses: impl Iterator<Item = &'a Address>) -> FxHashMap<String, usize> {
    let mut sizes = FxHashMap::default();
    addresses.for_each(|address| *sizes.entry(address.block()).or_default() += 1);
    sizes
}

/// Whether a command can name the address, and means one managed instance by it.
pub fn is_nameable(address: &Address) -> bool {
    address.is_well_formed()
        && address.mode() == Mode::Managed
        && !address.as_str().starts_with('-')
        && (!address.as_str().contains("[*]") || {
            let mut keys = crate::model::module_steps(address.module()).map(|step| step.key);
            address.key() != Key::Unknown && keys.all(|key| key != Key::Unknown)
        })
}

/// Not a deposed object, which has no address of its own, nor one that a `moved` or an `import`
/// block already deals with, which is not in the state where the plan shows it.
fn is_movable(change: &Change) -> bool {
    is_nameable(&change.address)
        && change.deposed().is_none()
        && change.deferred().is_none()
        && change.importing().is_none()
        && change.previous_address().is_none()
}
