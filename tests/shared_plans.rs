//! Plan and state JSON that others published, against Terraform's own text where that is beside it.
#![allow(clippy::unwrap_used)]

mod reading;

use std::path::PathBuf;

use reading::{counts, entries, json, project, run, stdout};
use regex::Regex;

fn folders_with_both_forms() -> Vec<PathBuf> {
    [entries(&project("../shared/corpus/pairs")), entries(&project("../shared/cases"))].concat()
}

fn terraform_text(folder: &std::path::Path) -> String {
    let text = std::fs::read_to_string(folder.join("plan.txt")).unwrap();
    Regex::new("\x1b\\[[0-9;]*m").unwrap().replace_all(&text, "").into_owned()
}

#[test]
#[ignore = "needs ../shared"]
fn every_plan_and_state_opens_in_every_report() {
    for file in [
        entries(&project("../shared/corpus/plan-json")),
        entries(&project("../shared/corpus/state")),
    ]
    .concat()
    {
        for command in ["summary", "show", "why", "fix"] {
            assert_eq!(json(&[command], &file)["format_version"], "1.0");
            let shown = stdout(run(&[command], &file));
            assert!(!shown.contains("cannot be shown"), "{}: {shown}", file.display());
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_counts_are_terraforms() {
    let line =
        Regex::new(r"(?m)^Plan: .*?(\d+) to add, (\d+) to change, (\d+) to destroy").unwrap();
    let mut compared = 0;
    for folder in folders_with_both_forms() {
        let Some(expected) = line
            .captures(&terraform_text(&folder))
            .map(|found| found.extract::<3>().1.map(|count| count.parse::<u64>().unwrap()))
        else {
            continue;
        };
        assert_eq!(
            counts(&json(&["summary"], folder.join("plan.json"))),
            expected,
            "{}",
            folder.display()
        );
        compared += 1;
    }
    assert!(compared >= 40, "{compared}");
}

/// The lines that Terraform marks as changed. It prints an edited member of a set as one removed
/// and one added, so what is on both sides is left out.
fn changed_lines(text: &str) -> Vec<&str> {
    let marked = Regex::new(r"(?m)^ {2,}([-+~]) (.*?)(?: -> null)?\s*$").unwrap();
    let lines: Vec<_> = marked.captures_iter(text).map(|found| found.extract::<2>().1).collect();
    let is_legend = |line: &str| {
        ["create", "destroy", "update in-place", "resource \""]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let is_on_both_sides = |line| lines.contains(&["-", line]) && lines.contains(&["+", line]);
    lines
        .iter()
        .map(|[_, line]| *line)
        .filter(|line| !is_legend(line) && !is_on_both_sides(line))
        .collect()
}

/// Each name and value on such a line is in our text of the same plan.
#[test]
#[ignore = "needs ../shared"]
fn every_change_that_terraform_shows_is_in_the_diff() {
    let word = Regex::new(r"[\w.]+").unwrap();
    let (mut words, mut missing) = (0, Vec::new());
    for folder in entries(&project("../shared/corpus/pairs")) {
        let (theirs, ours) =
            (terraform_text(&folder), stdout(run(&["show"], folder.join("plan.json"))));
        for line in changed_lines(&theirs) {
            for word in word.find_iter(line).map(|found| found.as_str()) {
                words += 1;
                if !ours.contains(word) && !["null", "jsonencode", "EOT"].contains(&word) {
                    missing.push(format!("{}: {word} of `{line}`", folder.display()));
                }
            }
        }
    }
    assert!(
        words > 300 && missing.is_empty(),
        "{words} words, of which missing:\n{}",
        missing.join("\n")
    );
}
