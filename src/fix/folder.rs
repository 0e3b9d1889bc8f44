//! Which folder a root module is in. A state command in the wrong folder changes the wrong state,
//! so a folder is named only when it holds configuration and nothing else claims it.

use std::path::{Path, PathBuf};

use super::Root;
use crate::model::{Inputs, Plan};

/// The absolute folder of a root, where that can be told.
pub fn of(inputs: &Inputs, root: Root) -> Option<PathBuf> {
    match root {
        Root::Destination => None,
        Root::Plan(unit) => {
            let folder = of_plan(inputs.plan(unit))?;
            let rivals = inputs.plans.iter().filter(|plan| of_plan(plan).as_ref() == Some(&folder));
            (rivals.count() == 1).then_some(folder)
        }
        Root::State(index) => {
            let folder = beside(inputs.states.get(index)?.file.as_deref()?)?;
            let here = || Path::new(".").canonicalize().ok();
            let is_a_plans = |plan| of_plan(plan).or_else(here).as_ref() == Some(&folder);
            (!inputs.plans.iter().any(is_a_plans)).then_some(folder)
        }
    }
}

fn of_plan(plan: &Plan) -> Option<PathBuf> {
    match &plan.dir {
        Some(dir) => Path::new(".").join(dir).canonicalize().ok(),
        None => beside(plan.file.as_deref()?),
    }
}

/// The folder of a file, if there is configuration in it.
fn beside(file: &Path) -> Option<PathBuf> {
    let folder = Path::new(".").join(file).parent()?.canonicalize().ok()?;
    let is_configuration = |name: &str| {
        name == "terragrunt.hcl"
            || [".tf", ".tofu", ".tf.json"].iter().any(|ending| name.ends_with(ending))
    };
    let mut entries = folder.read_dir().ok()?.flatten();
    entries.any(|entry| entry.file_name().to_str().is_some_and(is_configuration)).then_some(folder)
}
