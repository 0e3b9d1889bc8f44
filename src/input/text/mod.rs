//! Plans and errors as Terraform prints them, from 0.11 on, among whatever else a log holds.
//!
//! Text is a partial view, and people shorten it further. So each plan is checked against its own
//! `Plan:` line, and is marked as incomplete whenever something may be missing.

mod body;
mod diagnostic;
mod header;
mod heredoc;
mod landmark;
mod legacy;
mod line;

use std::path::PathBuf;

pub use diagnostic::{place, says_plan_is_partial};
use header::Entry;
use landmark::Landmark;
use line::Lines;
use rustc_hash::FxHashSet;

use super::{Problem, message_secrets, totals};
use crate::model::{
    Action, Address, Change, Counts, Format, Invocation, Marks, Plan, Severity, Tool,
};

/// One plan for each that the text holds. Errors with no plan around them make one too.
pub fn read(text: &str) -> Result<Vec<Plan>, Problem> {
    let mut reader = Reader { lines: Lines::new(text), done: Vec::new(), draft: Draft::default() };
    while let Some(line) = reader.lines.peek() {
        reader.step(line)?;
    }
    reader.start_another();
    Ok(reader.done.into_iter().map(Draft::finish).collect())
}

struct Reader<'a> {
    lines: Lines<'a>,
    done: Vec<Draft>,
    draft: Draft,
}

#[derive(Default)]
struct Draft {
    plan: Plan,
    stage: Stage,
    stated: Option<Counts>,
    syntax: Option<Syntax>,
    applied: bool,
    /// The instances that the apply started on and did not finish.
    unfinished: FxHashSet<Address>,
    /// How many `- Module` lines came before it. Only a single one names it.
    listed_units: usize,
    /// Resources of which a part is missing or garbled.
    damaged: Vec<Address>,
    /// Resources with no header, which alone has the module and the key.
    headless: Vec<Address>,
    outputs_damaged: bool,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Stage {
    #[default]
    Nothing,
    Drift,
    Opened,
    Actions,
    /// The totals or their like were read, so nothing but outputs is missing.
    Closed,
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Flat,
    Nested,
}

impl Reader<'_> {
    fn step(&mut self, line: &str) -> Result<(), Problem> {
        if let Some(landmark) = Landmark::of(line) {
            self.lines.advance();
            return self.pass(landmark);
        }
        if let Some(found) = diagnostic::read(&mut self.lines) {
            self.draft.plan.diagnostics.extend(found);
        } else if let Some(entry) = header::read(&mut self.lines)? {
            self.add(entry, Syntax::Nested);
        } else if let Some(entry) = self.legacy_entry() {
            self.add(entry, Syntax::Flat);
            self.draft.plan.marks = Marks::Partial;
        } else {
            self.lines.advance();
        }
        Ok(())
    }

    fn add(&mut self, entry: Entry, syntax: Syntax) {
        // A refresh-only plan lists its moves among its drift.
        let is_drift = entry.is_drift
            || (self.draft.stage == Stage::Drift && entry.change.action == Action::NoOp);
        self.reach(if is_drift { Stage::Drift } else { Stage::Actions });
        let (draft, address) = (&mut self.draft, &entry.change.address);
        draft.syntax = Some(syntax);
        draft.damaged.extend(entry.is_damaged.then(|| address.clone()));
        draft.headless.extend(entry.is_headless.then(|| address.clone()));
        (if is_drift { &mut draft.plan.drift } else { &mut draft.plan.changes }).push(entry.change);
    }

    fn legacy_entry(&mut self) -> Option<Entry> {
        let surroundings = match (self.draft.stage, self.draft.syntax) {
            (Stage::Actions, Some(Syntax::Nested)) => return None,
            (Stage::Opened | Stage::Actions, _) => legacy::Surroundings::Plan,
            _ => legacy::Surroundings::Unknown,
        };
        legacy::read(&mut self.lines, surroundings)
    }

    fn pass(&mut self, landmark: Landmark<'_>) -> Result<(), Problem> {
        match landmark {
            Landmark::Project { dir, workspace } => {
                self.start_another();
                let workspace = workspace.filter(|name| *name != "default");
                let plan = &mut self.draft.plan;
                plan.name = workspace.map_or(dir.to_owned(), |name| format!("{dir} ({name})"));
                (plan.dir, plan.workspace) = (Some(PathBuf::from(dir)), workspace.map(Into::into));
            }
            Landmark::ListedUnit(dir) => {
                if self.draft.has_content() {
                    self.start_another();
                }
                self.draft.listed_units += 1;
                let dir = Some(dir).filter(|_| self.draft.listed_units == 1);
                self.draft.plan.name = dir.unwrap_or_default().to_owned();
                self.draft.plan.dir = dir.map(PathBuf::from);
            }
            Landmark::Version(tool, version) => {
                if self.draft.stage == Stage::Nothing {
                    (self.draft.plan.tool, self.draft.plan.version) = (tool, Some(version));
                }
            }
            Landmark::Drift => self.reach(Stage::Drift),
            Landmark::Opening(marks) => {
                self.reach(Stage::Opened);
                self.draft.plan.marks = marks;
            }
            Landmark::Actions(tool) => {
                if !self.draft.plan.changes.is_empty() {
                    self.start_another();
                }
                self.reach(Stage::Actions);
                self.draft.plan.tool = tool;
            }
            Landmark::PartialActions(tool) => {
                self.pass(Landmark::Actions(tool))?;
                self.draft.plan.errored = true;
            }
            Landmark::Failed => {
                self.reach(Stage::Opened);
                self.draft.plan.errored = true;
            }
            // Atlantis repeats the totals below the plan.
            Landmark::Totals(stated) if self.draft.stated == Some(stated) => {}
            Landmark::Totals(stated) => {
                self.reach(Stage::Actions);
                (self.draft.stage, self.draft.stated) = (Stage::Closed, Some(stated));
            }
            Landmark::NoChanges => {
                if self.draft.stated != Some(Counts::default()) {
                    self.reach(Stage::Opened);
                }
                (self.draft.stage, self.draft.stated) = (Stage::Closed, Some(Counts::default()));
            }
            Landmark::NothingToDo if self.draft.plan.changes.is_empty() => {
                self.draft.stage = Stage::Closed;
            }
            Landmark::Outputs => {
                if !self.draft.plan.outputs.is_empty() {
                    self.start_another();
                }
                let (outputs, is_damaged) = body::read_outputs(&mut self.lines)?;
                (self.draft.plan.outputs, self.draft.outputs_damaged) = (outputs, is_damaged);
                if self.draft.stage < Stage::Opened {
                    self.draft.stage = Stage::Closed;
                }
            }
            Landmark::Invocation(address) => {
                let invocation = Invocation { address: address.to_owned(), trigger: None };
                self.draft.plan.invocations.push(invocation);
            }
            Landmark::Applying => self.draft.applied = true,
            Landmark::Started(address) => {
                self.draft.applied = true;
                self.draft.unfinished.insert(address);
            }
            Landmark::Finished(address) => _ = self.draft.unfinished.remove(&address),
            Landmark::NothingToDo | Landmark::Boundary => {}
        }
        Ok(())
    }

    /// Moves on to a stage. Going back to an earlier one means that another plan starts.
    fn reach(&mut self, stage: Stage) {
        let draft = &self.draft;
        // Some bots put the totals above the plan.
        let totals_came_first = draft.plan.changes.is_empty()
            && draft.stated.is_some_and(|stated| stated != Counts::default());
        let failed_before = draft.stage == Stage::Nothing && draft.has_error();
        if (stage < draft.stage && !totals_came_first) || failed_before {
            self.start_another();
        }
        self.draft.stage = stage;
    }

    fn start_another(&mut self) {
        let mut draft = std::mem::take(&mut self.draft);
        if !draft.has_content() {
            return;
        }
        // `apply` prints the plan again before it asks.
        if let Some(earlier) = self.done.pop_if(|earlier| draft.is_apply_of(earlier)) {
            draft.plan.name = earlier.plan.name;
            draft.plan.dir = earlier.plan.dir;
        }
        self.done.push(draft);
    }
}

impl Draft {
    fn has_content(&self) -> bool {
        self.stage > Stage::Nothing || !self.plan.diagnostics.is_empty()
    }

    fn has_error(&self) -> bool {
        self.plan.diagnostics.iter().any(|found| found.severity == Severity::Error)
    }

    fn is_apply_of(&self, earlier: &Draft) -> bool {
        let outline = |change: &Change| (change.address.clone(), change.action.clone());
        self.applied
            && !earlier.applied
            && !earlier.has_error()
            && (self.plan.name.is_empty() || self.plan.name == earlier.plan.name)
            && self.plan.changes.iter().map(outline).eq(earlier.plan.changes.iter().map(outline))
    }

    fn finish(self) -> Plan {
        let mut plan = self.plan;
        plan.format = Format::Text;
        diagnostic::drop_exit_codes(&mut plan.diagnostics);
        diagnostic::blame_unfinished(&mut plan.diagnostics, &self.unfinished);
        plan.incomplete |= plan.diagnostics.iter().any(says_plan_is_partial);
        if plan.tool == Tool::Terraform
            && plan.diagnostics.iter().any(|found| found.detail.contains("OpenTofu"))
        {
            plan.tool = Tool::Tofu;
        }
        let mut plan = plan.finish();
        message_secrets::mask(&mut plan);
        match self.stated {
            Some(stated) => totals::check(&mut plan, stated),
            None if self.stage == Stage::Closed || (plan.errored && plan.changes.is_empty()) => {}
            None => totals::distrust(
                &mut plan,
                "The log is incomplete: it has no `Plan:` line",
                "It is cut off or a fragment, so changes may be missing. Open the whole log, or the saved plan.",
            ),
        }
        let flaws = [
            (
                self.damaged,
                "a resource is cut off or garbled",
                "Some of its attributes may be missing.",
            ),
            (self.headless, "a resource has no header", "Its address may lack a module and a key."),
        ];
        for (addresses, flaw, detail) in flaws {
            for address in addresses {
                totals::distrust(&mut plan, &format!("The log is incomplete: {flaw}"), detail);
                plan.diagnostics
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.address = Some(address.clone()));
            }
        }
        if self.outputs_damaged {
            let summary = "The log is incomplete: its outputs are cut off or garbled";
            totals::distrust(&mut plan, summary, "Some of them may be missing.");
        }
        plan
    }
}
