//! Generated addresses and IDs go through whyplan's scripts and real shells, and must reach a
//! stand-in for `terraform` byte for byte.
#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::panic)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

const OBJECTS: usize = 300;

const PIECES: [&str; 48] = [
    "a",
    "Z",
    "0",
    " ",
    "  ",
    "'",
    "\"",
    "\\",
    "\\\\",
    "`",
    "$",
    "$HOME",
    "$(touch escaped)",
    "`touch escaped`",
    "(touch escaped)",
    "; touch escaped",
    "\ntouch escaped\n#",
    "${a}",
    "%{b}",
    "%s",
    "!",
    "!!",
    "*",
    "?",
    "[",
    "]",
    "{a,b}",
    "~",
    "#",
    "&",
    "|",
    "<",
    ">",
    "-",
    "--",
    "=",
    ",",
    "@",
    "\t",
    "\r",
    "\u{1b}[2J",
    "é",
    "日本",
    "😀",
    "\u{2018}",
    "\u{201d}",
    "\u{202e}",
    "\u{85}",
];

/// Records its arguments, each followed by a NUL.
const STAND_IN: &str = "#!/bin/sh\n[ \"$1\" = import ] || exit 0\nshift\n[ \"$1\" != -- ] || shift\nprintf '%s\\0' \"$@\" >> arguments\n";

fn check(dialect: &str, script: &str, shell: &[&str]) {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut text =
        || (0..rng.usize(1..7)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect::<String>();
    // Every third object has no ID, so that its command and its address are only in comments.
    let instances: Vec<_> = (0..OBJECTS)
        .map(|n| json!({"index_key": format!("{}{n}", text()), "attributes": {"id": (n % 3 > 0).then(&mut text)}}))
        .collect();
    let state = json!({"version": 4, "terraform_version": "1.9.0", "resources": [
        {"mode": "managed", "type": "some_thing", "name": "a", "provider": "", "instances": instances},
    ]});
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("state.json"), state.to_string()).unwrap();
    fs::write(path("terraform"), STAND_IN).unwrap();
    fs::set_permissions(path("terraform"), fs::Permissions::from_mode(0o755)).unwrap();

    let run = |program: &str, arguments: &[&str]| {
        let search_path = format!("{}:{}", folder.path().display(), std::env::var("PATH").unwrap());
        let output = Command::new(program)
            .args(arguments)
            .current_dir(folder.path())
            .envs([("PATH", search_path.as_str()), ("LC_ALL", "C.UTF-8")])
            .envs([("POWERSHELL_TELEMETRY_OPTOUT", "1"), ("POWERSHELL_UPDATECHECK", "Off")])
            .envs(["HOME", "XDG_CONFIG_HOME"].map(|name| (name, folder.path())))
            .output()
            .unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    let whyplan = |format| {
        run(
            env!("CARGO_BIN_EXE_whyplan"),
            &["fix", "state.json", "--shell", dialect, "--format", format],
        )
    };
    fs::write(path(script), whyplan("shell")).unwrap();
    run(shell[0], &[&shell[1..], &[script]].concat());

    let document: Value = serde_json::from_slice(&whyplan("json")).unwrap();
    let runnable = (document["fixes"].as_array().unwrap().iter())
        .filter(|fix| fix["complete"] == true && fix["commands"] != json!([]));
    let expected: Vec<_> = runnable
        .flat_map(|fix| [&fix["address"], &fix["id"]])
        .map(|text| text.as_str().unwrap())
        .collect();
    let received = fs::read_to_string(path("arguments")).unwrap();
    assert_eq!(received.split_terminator('\0').collect::<Vec<_>>(), expected);
    assert_eq!(expected.len() / 2, OBJECTS * 2 / 3);
    for id in instances.iter().filter_map(|instance| instance["attributes"]["id"].as_str()) {
        assert!(expected.contains(&id), "{id:?} was changed");
    }
    assert!(!path("escaped").exists());
}

#[test]
fn sh_gets_the_same_bytes() {
    check("posix", "fix.sh", &["sh"]);
}

#[test]
#[ignore = "needs bash, dash and zsh"]
fn posix_shells_get_the_same_bytes() {
    for shell in ["bash", "dash", "zsh"] {
        check("posix", "fix.sh", &[shell]);
    }
}

#[test]
#[ignore = "needs fish"]
fn fish_gets_the_same_bytes() {
    check("fish", "fix.fish", &["fish", "--no-config"]);
}

#[test]
#[ignore = "needs PowerShell 7.3 or later"]
fn powershell_gets_the_same_bytes() {
    check("powershell", "fix.ps1", &["pwsh", "-NoProfile", "-NonInteractive", "-File"]);
}
