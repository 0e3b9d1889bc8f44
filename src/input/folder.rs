//! The plans in a folder and below it, one unit each.
//!
//! Files that are no plans are passed over, states too. A file that is a plan but cannot be read is
//! an error, since leaving it out would make the totals wrong.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{InputError, Options, Origin, Problem, binary, decode, detect, read_one};
use crate::model::{Format, Inputs, Plan};

const SKIPPED_FOLDERS: [&str; 2] = ["node_modules", "terraform.tfstate.d"];
/// These may quote a plan, but are never one.
const SKIPPED_EXTENSIONS: [&str; 14] = [
    "tf", "tofu", "hcl", "tfvars", "tfstate", "backup", "go", "py", "rs", "js", "ts", "sh", "yml",
    "yaml",
];
/// Parts of a file's name that tell the form of a plan, and not its unit.
const FORM_WORDS: [&str; 14] = [
    "",
    "tf",
    "plan",
    "tfplan",
    "terraform",
    "json",
    "jsonl",
    "txt",
    "log",
    "out",
    "output",
    "bin",
    "binary",
    "gz",
];

pub fn read(folder: &Path, options: Options<'_>) -> Result<Inputs, InputError> {
    let mut plans = Vec::new();
    let mut pending = vec![folder.to_owned()];
    while let Some(current) = pending.pop() {
        let (files, folders) = list(&current).map_err(|error| InputError {
            name: current.display().to_string(),
            problem: error.into(),
        })?;
        pending.extend(folders.into_iter().rev());
        plans.extend(read_siblings(&files, options)?);
    }
    if plans.is_empty() {
        return Err(InputError { name: folder.display().to_string(), problem: Problem::NoPlans });
    }
    Ok(Inputs { plans, states: Vec::new() })
}

/// The files and the folders to look at, sorted. A link to a folder is not followed.
fn list(folder: &Path) -> std::io::Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
        if entry.file_type()?.is_dir() {
            let hidden = name.starts_with('.') && name != ".terragrunt-cache";
            if !hidden && !SKIPPED_FOLDERS.contains(&name.as_str()) {
                folders.push(path);
            }
        } else if path.is_file()
            && !["readme", "changelog"].iter().any(|start| name.starts_with(start))
            && !name.rsplit_once('.').is_some_and(|(_, end)| SKIPPED_EXTENSIONS.contains(&end))
        {
            files.push(path);
        }
    }
    files.sort();
    folders.sort();
    Ok((files, folders))
}

fn read_siblings(files: &[PathBuf], options: Options<'_>) -> Result<Vec<Plan>, InputError> {
    let (mut plans, mut failures) = (Vec::new(), Vec::new());
    for file in files {
        let mut head = Vec::new();
        let looked = File::open(file).and_then(|open| open.take(4096).read_to_end(&mut head));
        let packed = binary::is_zip(&head) || decode::is_gzip(&head);
        if looked.is_ok() && !packed && decode::is_binary(&head) && !head.starts_with(b"tfplan") {
            continue;
        }
        match read_one(&Origin::Path(file.clone()), options) {
            Ok(found) => plans.extend(found.plans.into_iter().filter(is_terraforms)),
            Err(error) if is_meant_as_plan(file, &head, &error.problem) => {
                failures.push((file, error));
            }
            Err(_) => {}
        }
    }
    // `plan.json` makes up for a `plan.tfplan` that only Terraform could have opened.
    let stem = |file: &Path| file.file_stem().map(ToOwned::to_owned);
    let has_twin =
        |file: &Path| plans.iter().any(|plan| plan.file.as_deref().and_then(stem) == stem(file));
    let needs_tool = |problem: &Problem| {
        use Problem::{AncientPlan, EncryptedPlan, RemotePlan, Show};
        matches!(problem, Show { .. } | AncientPlan | EncryptedPlan | RemotePlan)
    };
    match failures.into_iter().find(|(file, error)| !(needs_tool(&error.problem) && has_twin(file)))
    {
        Some((_, error)) => Err(error),
        None => Ok(without_other_forms(plans)),
    }
}

/// Any program's log can have a line that starts with `Error:`.
fn is_terraforms(plan: &Plan) -> bool {
    plan.format != Format::Text
        || !plan.errored
        || !plan.changes.is_empty()
        || plan.diagnostics.iter().any(|found| found.place.is_some() || found.address.is_some())
        || plan.file.as_deref().is_some_and(is_named_as_plan)
}

fn is_named_as_plan(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains("plan"))
}

fn is_meant_as_plan(file: &Path, head: &[u8], problem: &Problem) -> bool {
    match problem {
        Problem::OtherJson
        | Problem::OtherText
        | Problem::OtherZip
        | Problem::NotText
        | Problem::SourceCode
        | Problem::EncryptedState
        | Problem::MalformedState
        | Problem::BackendSettings => false,
        Problem::Empty => is_named_as_plan(file),
        Problem::Json(_) => is_named_as_plan(file) || detect::is_terraform_json(head),
        _ => true,
    }
}

/// One plan is often saved as binary, JSON and text side by side. The richest form stays.
fn without_other_forms(mut plans: Vec<Plan>) -> Vec<Plan> {
    let richness = |plan: &Plan| match plan.format {
        Format::Binary => 3,
        Format::Json => 2,
        Format::Text => 1,
        Format::Stream => 0,
    };
    let mut richest: FxHashMap<u64, u8> = FxHashMap::default();
    for plan in &plans {
        let best = richest.entry(fingerprint(plan)).or_default();
        *best = richness(plan).max(*best);
    }
    plans.retain(|plan| richest.get(&fingerprint(plan)) == Some(&richness(plan)));
    plans
}

/// What the forms of one plan share: the changes, and the telling part of the file's name.
fn fingerprint(plan: &Plan) -> u64 {
    let mut hasher = DefaultHasher::new();
    plan.errored.hash(&mut hasher);
    for change in plan.changes.iter().filter(|change| change.is_change()) {
        (&change.address, change.action.name()).hash(&mut hasher);
    }
    let name = plan.file.as_deref().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    // `tfplan`, `plan.json` and `plan.out` name no unit, but `dev.json` and `prod.tfplan` do.
    let words = name.split(['.', '-', '_']).filter(|word| !FORM_WORDS.contains(word));
    words.for_each(|word| word.hash(&mut hasher));
    hasher.finish()
}
