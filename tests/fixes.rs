//! `whyplan fix` on real plans whose right moves and imports are known.
#![allow(clippy::unwrap_used, clippy::panic)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Map, Value, json};

fn cases() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/cases");
    let cases: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!cases.is_empty());
    cases
}

fn fix(case: &Path, arguments: &[&str]) -> String {
    let home = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_whyplan"));
    command.current_dir(case).args(["fix", "--shell", "posix"]).args(arguments);
    if case.join("old.tfstate").exists() {
        command.args(["--state", "old.tfstate"]);
    }
    let output =
        command.envs(["HOME", "XDG_CONFIG_HOME"].map(|name| (name, home.path()))).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// One field against another, over the fixes of a kind that the default script would run.
fn table(document: &Value, kind: &str, key: &str, value: &str) -> Value {
    let fixes = document["fixes"].as_array().unwrap().iter();
    let sure = fixes
        .filter(|fix| fix["kind"] == kind && fix["complete"] == true && fix["optional"] == false);
    sure.map(|fix| (fix[key].as_str().unwrap().to_owned(), fix[value].clone()))
        .collect::<Map<_, _>>()
        .into()
}

#[test]
#[ignore = "needs ../shared"]
fn every_case_gets_exactly_its_moves_and_imports() {
    let inputs: [&[&str]; 5] = [
        &["plan.json", "--source", "src"],
        &["plan.json", "--no-source"],
        &["plan.tfplan"],
        &["plan.tfplan", "--no-source"],
        &["plan.txt", "--source", "src"],
    ];
    let mut wrong = Vec::new();
    for case in cases() {
        let expected: Value =
            serde_json::from_slice(&fs::read(case.join("expect.json")).unwrap()).unwrap();
        for input in inputs {
            let document =
                serde_json::from_str(&fix(&case, &[input, &["--format", "json"]].concat()))
                    .unwrap();
            let found = [
                ("moves", table(&document, "move", "from", "address")),
                ("imports", table(&document, "import", "address", "id")),
            ];
            for (name, found) in found {
                let expected = expected.get(name).cloned().unwrap_or(json!({}));
                // Text hides attributes, so it may give fewer, but never others.
                let is_part =
                    found.as_object().unwrap().iter().all(|(key, value)| expected[key] == *value);
                if found != expected && !(input[0] == "plan.txt" && is_part) {
                    wrong.push(format!("{} {input:?}: {name} {found}", case.display()));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs ../shared"]
fn no_format_shows_a_secret() {
    for case in cases() {
        for input in ["plan.json", "plan.tfplan", "terraform.tfstate"] {
            for format in
                ["text", "shell", "hcl", "json"].iter().filter(|_| case.join(input).exists())
            {
                let output = fix(&case, &[input, "--source", "src", "--format", format]);
                assert!(!output.contains("CANARY-SECRET"), "{} {input} {format}", case.display());
            }
        }
    }
}
