//! The whyplan commands of the CI recipes, as they are written there, on real Terraform.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod reading;

use std::path::Path;
use std::process::Command;

use reading::project;

/// Pretends that a type holds data, since none does that needs no cloud.
fn commands(recipe: &str) -> Vec<String> {
    let text = std::fs::read_to_string(project("docs/recipes").join(recipe)).unwrap();
    let commands = text.lines().filter_map(|line| line.split_once("run: whyplan "));
    commands
        .map(|(_, rest)| format!("whyplan {}", rest.replace("is:stateful", "type:terraform_data")))
        .collect()
}

fn shell(root: &Path, command: &str) -> (i32, String) {
    let binary = Path::new(env!("CARGO_BIN_EXE_whyplan")).parent().unwrap();
    let path = format!("{}:{}", binary.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell
        .args(["-c", command])
        .current_dir(root)
        .env("PATH", path)
        .env("PLANFILE", root.join("default.tfplan"));
    let output = shell.output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

fn configure(root: &Path, argument: &str) {
    std::fs::write(
        root.join("main.tf"),
        format!("resource \"terraform_data\" \"disk\" {{\n  {argument}\n}}\n"),
    )
    .unwrap();
}

fn applied() -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    configure(root.path(), "input = 1");
    assert_eq!(shell(root.path(), "terraform init && terraform apply -auto-approve").0, 0);
    root
}

#[test]
#[ignore = "needs Terraform"]
fn the_github_workflow_comments_and_gates() {
    let (root, commands) = (applied(), commands("github-actions.yml"));
    let comment = || std::fs::read_to_string(root.path().join("comment.md")).unwrap();
    for (argument, codes, said) in [
        ("input = 2", [0, 0], "1 to change"),
        ("triggers_replace = 1", [0, 3], "Destroys 1 object"),
    ] {
        configure(root.path(), argument);
        assert_eq!(
            commands.iter().map(|command| shell(root.path(), command).0).collect::<Vec<_>>(),
            codes
        );
        assert!(comment().contains(said), "{}", comment());
    }
    configure(root.path(), "misspelt = 1");
    assert_eq!(shell(root.path(), &commands[0]).0, 1);
    assert!(
        comment().contains("Unsupported argument") && comment().contains("main.tf:2"),
        "{}",
        comment()
    );
}

#[test]
#[ignore = "needs Terraform"]
fn the_atlantis_workflow_removes_a_denied_plan() {
    let (root, steps) = (applied(), commands("atlantis.yaml").join(" && "));
    for (argument, is_allowed) in [("input = 2", true), ("triggers_replace = 1", false)] {
        configure(root.path(), argument);
        let (code, output) =
            shell(root.path(), &format!("terraform plan -out=\"$PLANFILE\" > log && {steps}"));
        assert_eq!(
            (code == 0, root.path().join("default.tfplan").exists()),
            (is_allowed, is_allowed)
        );
        assert_eq!(output.contains("ROOT CAUSE"), !is_allowed, "{output}");
    }
}
