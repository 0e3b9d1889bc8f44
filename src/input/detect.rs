//! Telling from its content what an input is, and handing it to that reader.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use memchr::memmem;
use rustc_hash::FxHashSet;

use super::json::{self, Document};
use super::{Options, Problem, binary, decode, legacy_state, stream, text, wrappers};
use crate::model::{Diagnostic, Format, Inputs, Plan, Severity, limits};

/// The keys with which a plan or a state can start, as Terraform or `jq -S` writes it.
const FIRST_KEYS: [&str; 16] = [
    "format_version",
    "terraform_version",
    "version",
    "applyable",
    "backend",
    "check_results",
    "checks",
    "complete",
    "configuration",
    "errored",
    "lineage",
    "planned_values",
    "resource_changes",
    "resource_drift",
    "serial",
    "variables",
];

/// Plans come back with no name, unless a log gives their unit one.
pub fn read(bytes: Bytes, file: Option<&Path>, options: Options<'_>) -> Result<Inputs, Problem> {
    let allowance = limits::unpacked_bytes(bytes.len());
    let bytes = decode::decompress(bytes)?;
    if binary::is_zip(&bytes) {
        let plan = binary::read(&bytes, allowance, file, options)?;
        return Ok(Inputs { plans: vec![plan], states: Vec::new() });
    }
    if matches!(bytes.strip_prefix(b"tfplan"), Some([1 | 2, ..])) {
        return Err(Problem::AncientPlan);
    }
    read_saved_text(decode::to_utf8(bytes)?)
}

/// Reads anything but a binary plan, so it never runs a program.
pub fn read_saved_text(bytes: Bytes) -> Result<Inputs, Problem> {
    let content = bytes.trim_ascii_start();
    if content.is_empty() {
        return Err(Problem::Empty);
    }
    let mut found = Inputs::default();
    let start = bytes.len() - content.len();
    if content.starts_with(b"{") && !content.starts_with(b"{\"@") {
        let (document, end) = json::read(&bytes, start)?;
        let is_message = |keys: &[(String, Bytes)]| keys.iter().any(|(key, _)| key == "@level");
        if !matches!(&document, Document::Other(keys) if is_message(keys)) {
            add(document, &mut found)?;
            if !bytes[end..].trim_ascii().is_empty() {
                read_log(&bytes, end, &mut found)?;
            }
            return Ok(found);
        }
    }
    read_log(&bytes, 0, &mut found)?;
    let is_nothing = |found: &Inputs| found.plans.is_empty() && found.states.is_empty();
    if is_nothing(&found) && is_terraform_json(&bytes) {
        read_documents(&without_unknown_prefixes(&bytes), 0, &mut found)?;
    }
    if is_nothing(&found) { Err(name_the_stranger(&bytes, start)) } else { Ok(found) }
}

/// The last resort for JSON that is indented, or that stands behind a prefix of no known kind.
fn without_unknown_prefixes(bytes: &[u8]) -> Bytes {
    let mut previous: &[u8] = b"";
    let mut text = Vec::new();
    for line in bytes.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii) {
        let start = memmem::find(line, b"{\"format_version\"");
        let line = &line[start.unwrap_or(0)..];
        // A wrapper may repeat the document behind each of its prefixes.
        if start.is_none() || line != std::mem::replace(&mut previous, line) {
            text.extend([line, b"\n"].concat());
        }
    }
    text.into()
}

fn add(document: Document, found: &mut Inputs) -> Result<(), Problem> {
    let keys = match document {
        Document::Plan(plan) => {
            found.plans.push(*plan);
            return Ok(());
        }
        Document::State(state) => {
            found.states.push(*state);
            return Ok(());
        }
        Document::Other(keys) => keys,
    };
    let get = |key: &str| keys.iter().rfind(|(name, _)| name == key).map(|(_, raw)| &raw[..]);
    let has = |key| get(key).is_some();
    if has("encryption_version") && has("encrypted_data") {
        let is_state = has("lineage") || has("serial");
        return Err(if is_state { Problem::EncryptedState } else { Problem::EncryptedPlan });
    }
    if has("remote_plan_format") {
        return Err(Problem::RemotePlan);
    }
    if let Some(diagnostics) = get("diagnostics").filter(|_| has("valid")) {
        found.plans.push(stream::read_validation(diagnostics).ok_or(Problem::OtherJson)?);
        return Ok(());
    }
    let has_backend = ["backend", "remote", "state_store"].into_iter().any(has);
    if !matches!(get("version"), Some(b"1" | b"2" | b"3")) || !(has_backend || has("modules")) {
        return Err(Problem::OtherJson);
    }
    let state = legacy_state::read(&get)?;
    if has_backend && state.instances.is_empty() {
        return Err(Problem::BackendSettings);
    }
    found.states.push(state);
    Ok(())
}

/// Reads what follows `start`: JSON documents among other lines, a stream, or text.
fn read_log(bytes: &Bytes, start: usize, found: &mut Inputs) -> Result<(), Problem> {
    let log = wrappers::unwrap(bytes, start);
    let mut unnamed = Vec::new();
    for unit in &log.units {
        let known = found.plans.len();
        let rest = read_documents(&unit.text, unit.start, found)?;
        let rest = String::from_utf8_lossy(&rest);
        let mut plans = stream::read(&rest);
        if plans.is_empty() {
            plans = text::read(&rest)?;
        }
        // Beside JSON, text is the same plan again. Only a failure is news.
        let has_json = found.plans[if unit.name.is_some() { known } else { 0 }..]
            .iter()
            .any(|plan| plan.format == Format::Json);
        plans.retain(|plan| !has_json || (plan.errored && plan.changes.is_empty()));
        found.plans.extend(plans);
        match &unit.name {
            Some(name) => found.plans[known..].iter_mut().for_each(|plan| {
                (plan.name, plan.dir) = (name.clone(), Some(PathBuf::from(name)));
            }),
            None => unnamed.extend(known..found.plans.len()),
        }
    }
    drop_echoes(&mut found.plans, &unnamed);
    if log.terragrunt_failed && !found.plans.iter().any(|plan| plan.errored) {
        let detail = "Some units may have no plan here. Its ERROR lines in the log say why.";
        let diagnostics = vec![Diagnostic::error("Terragrunt reported an error", detail)];
        found.plans.push(Plan { format: Format::Text, diagnostics, ..Plan::default() }.finish());
    }
    if let Some(plan) = found.plans.first_mut().filter(|_| log.had_invalid_bytes) {
        plan.diagnostics.push(Diagnostic::warning(
            "The input is not valid UTF-8",
            "Some characters are shown as \u{fffd}. Save it again as UTF-8 to see them.",
        ));
    }
    Ok(())
}

/// Reads the plans and states that start a line, and returns the text around them.
fn read_documents(text: &Bytes, start: usize, found: &mut Inputs) -> Result<Bytes, Problem> {
    let next_line = |from: usize| memmem::find(&text[from..], b"\n{").map(|at| from + at + 1);
    let (mut rest, mut kept, mut on_this_line) = (Vec::new(), start, 0);
    let mut candidate = Some(text.len() - text[start..].trim_ascii_start().len());
    while let Some(at) = candidate {
        candidate = next_line(at);
        let Some(certain) = opens_document(&text[at..]) else { continue };
        // Reading checks all the UTF-8 that it is given, so it is given one document at a time.
        let read = json::read(&text.slice(at..candidate.unwrap_or(text.len())), 0);
        let (document, end) = match read {
            Err(_) if !certain => continue,
            Ok((document, length)) => (document, at + length),
            Err(_) => json::read(text, at)?,
        };
        match add(document, found) {
            Err(problem) if !certain || matches!(problem, Problem::OtherJson) => continue,
            other => other?,
        }
        on_this_line = if text[..at].ends_with(b"\n") { 1 } else { on_this_line + 1 };
        if on_this_line > limits::DOCUMENTS_PER_LINE {
            return Err(Problem::CrowdedLine);
        }
        rest.extend_from_slice(&text[kept..at]);
        kept = end;
        let gap =
            text[end..].iter().take_while(|byte| byte.is_ascii_whitespace() || **byte == b',');
        candidate = Some(end + gap.count());
    }
    if kept == start {
        return Ok(text.slice(start..));
    }
    rest.extend_from_slice(&text[kept..]);
    Ok(rest.into())
}

/// `None` unless a plan or state may start here; else whether nothing but one could.
fn opens_document(text: &[u8]) -> Option<bool> {
    let head = &text[..text.len().min(200)];
    let key = head.strip_prefix(b"{")?.trim_ascii_start();
    // A document that is cut off within its first key must not vanish.
    if key.len() == text.len() - 1 && b"\"format_version\"".starts_with(key.trim_ascii_end()) {
        return Some(true);
    }
    let key = key.strip_prefix(b"\"")?.split(|byte| *byte == b'"').next()?;
    FIRST_KEYS.iter().any(|known| known.as_bytes() == key).then(|| is_terraform_json(head))
}

pub fn is_terraform_json(head: &[u8]) -> bool {
    ["\"format_version\"", "\"terraform_version\"", "\"resource_changes\"", "\"planned_values\""]
        .iter()
        .any(|key| memmem::find(head, key.as_bytes()).is_some())
}

/// Beside named units, lines with no prefix are the CI system's own warnings, or the errors that
/// Terragrunt prints again at the end.
fn drop_echoes(plans: &mut Vec<Plan>, unnamed: &[usize]) {
    if !plans
        .iter()
        .enumerate()
        .any(|(at, plan)| plan.dir.is_some() && unnamed.binary_search(&at).is_err())
    {
        return;
    }
    let is_unnamed = |at: usize| unnamed.binary_search(&at).is_ok();
    let key = |found: &Diagnostic| (found.summary.clone(), found.place.clone());
    let named = plans.iter().enumerate().filter(|(at, _)| !is_unnamed(*at));
    let known: FxHashSet<_> = named.flat_map(|(_, plan)| &plan.diagnostics).map(key).collect();
    let mut positions = 0..;
    plans.retain(|plan| {
        let errors = plan.diagnostics.iter().filter(|found| found.severity == Severity::Error);
        let repeats = plan.incomplete && errors.map(key).all(|error| known.contains(&error));
        !(positions.next().is_some_and(is_unnamed) && plan.changes.is_empty() && repeats)
    });
}

fn name_the_stranger(bytes: &Bytes, start: usize) -> Problem {
    let blocks =
        ["resource \"", "data \"", "module \"", "variable \"", "provider \"", "terraform {"];
    let mut lines = bytes.split(|byte| *byte == b'\n');
    if lines.any(|line| blocks.iter().any(|block| line.starts_with(block.as_bytes()))) {
        Problem::SourceCode
    } else if matches!(json::read(bytes, start), Ok((_, end)) if bytes[end..].trim_ascii().is_empty())
    {
        Problem::OtherJson
    } else {
        Problem::OtherText
    }
}
