//! The values of the instances that were looked at last, so that each of a thousand changed keys
//! does not decode its whole instance again.

use std::cell::RefCell;
use std::collections::VecDeque;

use crate::model::{ChangeId, Plan, Sides};

const KEPT: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Stored,
    Masked,
    Drift,
}

pub struct Recent<'a> {
    plan: &'a Plan,
    kept: RefCell<VecDeque<(ChangeId, Form, Option<Sides>)>>,
}

impl<'a> Recent<'a> {
    pub fn new(plan: &'a Plan) -> Recent<'a> {
        Recent { plan, kept: RefCell::default() }
    }

    /// With only the marks that the plan gives. For comparing, never for matching or showing.
    pub fn stored(&self, id: ChangeId) -> Option<Sides> {
        self.get(id, Form::Stored, || self.plan.change(id).values.decode().ok())
    }

    /// With every secret and every copy of one marked.
    pub fn masked(&self, id: ChangeId) -> Option<Sides> {
        self.get(id, Form::Masked, || self.plan.open(self.plan.change(id)).ok())
    }

    /// What happened to the instance outside Terraform, if anything did.
    pub fn drift(&self, id: ChangeId) -> Option<Sides> {
        self.plan.drift.first()?;
        self.get(id, Form::Drift, || {
            self.plan.drift_of(&self.plan.change(id).address)?.values.decode().ok()
        })
    }

    fn get(
        &self,
        id: ChangeId,
        form: Form,
        decode: impl FnOnce() -> Option<Sides>,
    ) -> Option<Sides> {
        let mut kept = self.kept.borrow_mut();
        let found = kept.iter().position(|(other, kind, _)| (*other, *kind) == (id, form));
        let sides = found.and_then(|at| kept.remove(at)).map_or_else(decode, |(.., sides)| sides);
        kept.truncate(KEPT - 1);
        kept.push_front((id, form, sides.clone()));
        sides
    }
}
