//! The nodes of the cause graph: one attribute of one instance, or all that drives an instance.

use rustc_hash::FxHashMap;

use super::flow::{Flow, Flows, Holds, StepId};
use super::{Evidence, LinkKind, RootCause};
use crate::model::{ChangeId, Path, Plan};
use crate::source::Span;

/// How an attribute that was read changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Read {
    Unknown,
    Different,
}

#[derive(Debug)]
pub struct Step {
    pub change: ChangeId,
    /// Empty when the step is the whole instance.
    pub path: Path,
    pub read: Read,
    /// The flow that is a read of this step, once something has read it.
    pub flow: Flow,
    pub finding: Option<Finding>,
}

/// What one step owes to its own instance and what to others.
#[derive(Debug)]
pub struct Finding {
    pub own: Option<Box<RootCause>>,
    pub inputs: Vec<Input>,
    /// The provider computes the attribute, so it follows whatever drives the instance.
    pub is_computed: bool,
    pub evidence: Evidence,
}

/// The links into one attribute.
#[derive(Debug)]
pub struct Input {
    pub kind: LinkKind,
    pub attribute: Path,
    pub flow: Flow,
    pub span: Span,
}

/// The first steps are the plan's entries, in order.
pub struct Steps {
    pub list: Vec<Step>,
    by_attribute: FxHashMap<(ChangeId, Path), StepId>,
}

impl Finding {
    pub fn new(evidence: Evidence) -> Finding {
        Finding { own: None, inputs: Vec::new(), is_computed: false, evidence }
    }

    pub fn is_empty(&self) -> bool {
        self.own.is_none() && self.inputs.is_empty()
    }

    pub fn weaken(&mut self, evidence: Evidence) {
        self.evidence = self.evidence.min(evidence);
    }
}

impl Steps {
    pub fn new(plan: &Plan) -> Steps {
        let whole = |(change, _)| Step {
            change,
            path: Path::default(),
            read: Read::Different,
            flow: Flow::NONE,
            finding: None,
        };
        Steps { list: plan.entries().map(whole).collect(), by_attribute: FxHashMap::default() }
    }

    pub fn get(&self, id: StepId) -> &Step {
        &self.list[id.0 as usize]
    }

    pub fn find(&self, change: ChangeId, path: &Path) -> Option<StepId> {
        self.by_attribute.get(&(change, path.clone())).copied()
    }

    /// The flow of a value that was read from an instance.
    pub fn read(&mut self, flows: &mut Flows, change: ChangeId, path: Path, read: Read) -> Flow {
        let list = &mut self.list;
        let id = match path.is_empty() {
            true => StepId(change.0),
            false => *self.by_attribute.entry((change, path)).or_insert_with_key(|(_, path)| {
                list.push(Step {
                    change,
                    path: path.clone(),
                    read,
                    flow: Flow::NONE,
                    finding: None,
                });
                StepId(list.len() as u32 - 1)
            }),
        };
        let step = &mut list[id.0 as usize];
        if step.flow == Flow::NONE {
            step.flow = flows.read(
                id,
                if step.read == Read::Unknown { Holds::UNKNOWN } else { Holds::DIFFERENT },
            );
        }
        step.flow
    }
}
