//! The oldest and newest releases that the lab installs, through the command line.
//!
//! `src/input/tests/releases.rs` compares the values of every release that is decoded natively.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::print_stdout)]

mod reading;

use std::path::{Path, PathBuf};
use std::process::Command;

use reading::{counts, entries, json, list, outline, project, run_with, stdout};
use serde_json::Value;

const QUICK_CASES: [&str; 2] = ["count-one-node-reimaged", "tainted-server-and-dependents"];

/// A folder of programs, such as `env` or `versions/terraform-1.8.5`.
fn tools(prefix: &str) -> PathBuf {
    let lab = std::env::var_os("LAB").expect("run `. tests/lab/lab.sh` first");
    let tools = Path::new(&lab).join(prefix).join("bin");
    assert!(tools.is_dir(), "run `lab_install; lab_install_versions` first");
    tools
}

fn succeed(command: &mut Command) -> String {
    stdout(command.output().unwrap())
}

#[test]
#[ignore = "needs the lab and ../shared"]
fn cases_read_alike_on_the_oldest_and_newest_native_releases() {
    let all = std::env::var_os("LAB_ALL_CASES").is_some();
    let mut cases = entries(&project("../shared/cases"));
    cases.retain(|case| {
        !case.join("src/aws.tf").exists()
            && (all || QUICK_CASES.iter().any(|name| case.ends_with(name)))
    });
    assert!(!cases.is_empty());
    for program in [
        tools("versions/terraform-1.8.5").join("terraform"),
        tools("env").join("terraform"),
        tools("versions/opentofu-1.9.1").join("tofu"),
        tools("env").join("tofu"),
    ] {
        for case in &cases {
            println!("{} on {}", program.display(), case.display());
            let out = tempfile::tempdir().unwrap();
            let remake = project("tests/lab/remake.sh");
            succeed(Command::new("bash").args([&remake, case, out.path()]).env("TF", &program));
            let [binary, plain, log] = ["plan.tfplan", "plan.json", "plan.txt"]
                .map(|name| json(&["summary"], out.path().join(name)));
            assert_eq!(binary["changes"], plain["changes"]);
            assert_eq!(outline(&log), outline(&plain));
            reading::assert_expected_root_causes(
                &json(&["why"], out.path().join("plan.tfplan")),
                case,
            );
        }
    }
}

/// Applies a configuration, edits it, and saves `plan.tfplan` and `plan.txt` beside it.
fn plan_an_edit(tools: &Path, configuration: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let terraform = |arguments: &[&str]| {
        succeed(Command::new(tools.join("terraform")).args(arguments).current_dir(folder.path()))
    };
    std::fs::write(folder.path().join("main.tf"), configuration).unwrap();
    // Before 0.13 a provider is found by its file name, not through a mirror.

    let plugins = folder.path().join("terraform.d/plugins/linux_amd64");
    std::fs::create_dir_all(&plugins).unwrap();
    std::fs::copy(null_provider(), plugins.join("terraform-provider-null_v3.0.0")).unwrap();
    terraform(&["init"]);
    terraform(&["apply", "-auto-approve"]);
    std::fs::write(folder.path().join("main.tf"), configuration.replace("old", "new")).unwrap();
    std::fs::write(folder.path().join("plan.txt"), terraform(&["plan", "-out=plan.tfplan"]))
        .unwrap();
    folder
}

/// The program of the `null` provider.
fn null_provider() -> PathBuf {
    let mut path = tools("env").join("../plugins/registry.terraform.io/hashicorp/null");
    while path.is_dir() {
        path = entries(&path).pop().unwrap();
    }
    path
}

const CHAIN: &str = r#"
resource "null_resource" "first" {
  triggers = { version = "old" }
}

resource "null_resource" "second" {
  triggers = { first = null_resource.first.id }
}
"#;

#[test]
#[ignore = "needs the lab"]
fn older_saved_plans_go_through_the_release_that_saved_them() {
    for release in ["versions/terraform-0.12.31", "versions/terraform-1.7.5"] {
        let folder = plan_an_edit(&tools(release), CHAIN);
        let saved = folder.path().join("plan.tfplan");
        let ask = |command| -> Value {
            serde_json::from_str(&stdout(run_with(
                &tools(release),
                &[command, "--format", "json"],
                &saved,
            )))
            .unwrap()
        };
        let summary = ask("summary");
        assert_eq!(counts(&summary), [2, 0, 2], "{release}");
        assert_eq!(outline(&summary), outline(&json(&["summary"], folder.path().join("plan.txt"))));
        assert_eq!(list(&ask("why"), "causes")[1]["roots"][0], "null_resource.first", "{release}");

        let refusal = |output: std::process::Output| String::from_utf8(output.stderr).unwrap();
        let message = refusal(run_with(&tools("env"), &["summary"], &saved));
        assert!(message.contains("is another version"), "{message}");
        let elsewhere = tempfile::tempdir().unwrap();
        std::fs::copy(&saved, elsewhere.path().join("plan")).unwrap();
        let message =
            refusal(run_with(&tools(release), &["summary"], elsewhere.path().join("plan")));
        assert!(message.contains("providers are not installed"), "{message}");
    }
}
