//! The fixed sentences that give a log its structure.

use super::super::pattern::Pattern;
use crate::model::{Address, Counts, Marks, Tool, Version};

pub enum Landmark<'a> {
    /// The heading of a project in an Atlantis comment.
    Project {
        dir: &'a str,
        workspace: Option<&'a str>,
    },
    /// A unit in Terragrunt's list of what it is about to run.
    ListedUnit(&'a str),
    Version(Tool, Version),
    Drift,
    /// Its wording tells whether the plan is from before sensitivity was tracked through values.
    Opening(Marks),
    Actions(Tool),
    PartialActions(Tool),
    Failed,
    Totals(Counts),
    NoChanges,
    /// The end of a plan that only refreshes or only changes outputs.
    NothingToDo,
    Outputs,
    Invocation(&'a str),
    Applying,
    Started(Address),
    Finished(Address),
    /// It tells nothing, but is no part of a resource or of an error.
    Boundary,
}

static PROJECT: Pattern = Pattern::new(
    r"^(?:#+ [0-9]+\. |Ran (?:Plan|Apply) for )(?:project: `[^`]*` )?dir: `([^`]+)`(?: workspace: `([^`]+)`)?",
);

const BOUNDARIES: [&str; 17] = [
    "$ ",
    "```",
    "</details>",
    "::debug::",
    "::error::",
    "::set-output",
    "##[",
    "[command]",
    "────",
    "--------------------",
    "Acquiring state lock",
    "Releasing state lock",
    "Saved the plan to",
    "Note: You didn't",
    "Initializing the backend",
    "Initializing provider plugins",
    "Refreshing Terraform state",
];
const APPLYING: [&str; 4] = [
    "Apply complete!",
    "Destroy complete!",
    "Do you want to perform",
    "Do you really want to destroy",
];
const STARTS: [&str; 3] = ["Creating...", "Modifying...", "Destroying..."];
const ENDS: [&str; 3] = ["Creation complete", "Modifications complete", "Destruction complete"];
const OTHER_STEPS: [&str; 4] = ["Refreshing state...", "Reading...", "Read complete", "Still "];

impl Landmark<'_> {
    pub fn of(line: &str) -> Option<Landmark<'_>> {
        let line = line.trim();
        let starts = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
        for (name, tool) in [("Terraform ", Tool::Terraform), ("OpenTofu ", Tool::Tofu)] {
            if let Some(rest) = line.strip_prefix(name) {
                return said_by(tool, rest);
            }
        }
        if let Some(counts) = totals(line) {
            return Some(Landmark::Totals(counts));
        }
        if starts(&["##", "Ran "])
            && let Some(parts) = PROJECT.captures(line)
        {
            let workspace = parts.get(2).map(|name| name.as_str());
            return Some(Landmark::Project { dir: parts.get(1)?.as_str(), workspace });
        }
        if let Some(dir) = line.strip_prefix("- Module ").filter(|dir| !dir.contains([' ', '='])) {
            return Some(Landmark::ListedUnit(dir));
        }
        if line.starts_with("# ")
            && let Some(address) = line[2..].strip_suffix(" will be invoked")
        {
            return Some(Landmark::Invocation(address));
        }
        Some(match line {
            "Changes to Outputs:" => Landmark::Outputs,
            _ if starts(&["Note: Objects have changed outside"]) => Landmark::Drift,
            _ if starts(&[
                "An execution plan has been generated",
                "The Terraform execution plan has",
            ]) =>
            {
                Landmark::Opening(Marks::Partial)
            }
            _ if starts(&["Planning failed."]) => Landmark::Failed,
            _ if starts(&["No changes. "]) => Landmark::NoChanges,
            _ if starts(&["This is a refresh-only plan", "You can apply this plan to save"]) => {
                Landmark::NothingToDo
            }
            _ if starts(&APPLYING) => Landmark::Applying,
            _ if starts(&BOUNDARIES) => Landmark::Boundary,
            _ => return progress(line),
        })
    }
}

fn said_by(tool: Tool, rest: &str) -> Option<Landmark<'static>> {
    if rest.starts_with("used the selected providers") {
        Some(Landmark::Opening(Marks::Complete))
    } else if rest.starts_with("will perform the following actions") {
        Some(Landmark::Actions(tool))
    } else if rest.starts_with("planned the following actions, but") {
        Some(Landmark::PartialActions(tool))
    } else {
        let version = rest.strip_prefix('v').filter(|version| !version.contains(' '))?;
        Some(Landmark::Version(tool, Version::parse(version)?))
    }
}

/// `Plan: 1 to import, 2 to add, 0 to change, 1 to destroy.`, perhaps in bold.
fn totals(line: &str) -> Option<Counts> {
    let rest = line.trim_start_matches(['*', '`']).strip_prefix("Plan:")?;
    let (mut counts, mut is_whole) = (Counts::default(), false);
    for part in rest.trim_start_matches('*').split('.').next()?.split(',') {
        let (number, what) = part.trim().split_once(" to ")?;
        let figure = match what.trim_end_matches(['*', '`']) {
            "import" => &mut counts.import,
            "add" => &mut counts.add,
            "change" => &mut counts.change,
            "forget" => &mut counts.forget,
            "destroy" => {
                is_whole = true;
                &mut counts.destroy
            }
            _ => continue,
        };
        *figure = number.parse().ok()?;
    }
    is_whole.then_some(counts)
}

/// `aws_vpc.main: Creating...`
fn progress(line: &str) -> Option<Landmark<'static>> {
    let address = Address::parse_prefix(line)?;
    let step = line[address.as_str().len()..].strip_prefix(": ")?;
    let is_one_of = |steps: &[&str]| steps.iter().any(|known| step.starts_with(known));
    if is_one_of(&STARTS) {
        Some(Landmark::Started(address))
    } else if is_one_of(&ENDS) {
        Some(Landmark::Finished(address))
    } else {
        is_one_of(&OTHER_STEPS).then_some(Landmark::Boundary)
    }
}
