//! The proof behind the list of releases whose saved plans are decoded natively.
//!
//! Every release that the lab has installed plans `tests/lab/shapes`. With `LAB_ALL_CASES=1` it also
//! plans each case of `../shared/cases` that needs no AWS emulator.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::twins;
use crate::model::Version;

fn programs() -> Vec<PathBuf> {
    let lab = PathBuf::from(std::env::var_os("LAB").expect("run `. tests/lab/lab.sh` first"));
    let others = lab.join("versions").read_dir().expect("run `lab_install_versions` first");
    let prefixes = others.map(|entry| entry.unwrap().path()).chain([lab.join("env")]);
    let programs =
        prefixes.flat_map(|prefix| ["terraform", "tofu"].map(|name| prefix.join("bin").join(name)));
    programs
        .filter(|program| program.exists() && version(program) >= Version::new(1, 8, 0))
        .collect()
}

fn version(program: &Path) -> Version {
    let output = String::from_utf8(Command::new(program).arg("version").output().unwrap().stdout);
    Version::parse(output.unwrap().split_whitespace().nth(1).unwrap()).unwrap()
}

#[test]
#[ignore = "needs the lab: . tests/lab/lab.sh; lab_install; lab_install_versions"]
fn each_release_reads_alike_in_all_three_forms() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut cases = vec![project.join("tests/lab/shapes")];
    if std::env::var_os("LAB_ALL_CASES").is_some() {
        let shared = project.join("../shared/cases").read_dir().unwrap();
        cases.extend(
            shared
                .map(|entry| entry.unwrap().path())
                .filter(|case| !case.join("src/aws.tf").exists()),
        );
    }
    let programs = programs();
    assert!(programs.len() > 2, "run `lab_install_versions` first");
    for program in programs {
        for case in &cases {
            println!("{} on {}", program.display(), case.display());
            let out = tempfile::tempdir().unwrap();
            let made = Command::new("bash")
                .args([&project.join("tests/lab/remake.sh"), case, out.path()])
                .env("TF", &program)
                .output()
                .unwrap();
            assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
            twins::check_binary(out.path());
            twins::check_text(out.path());
        }
    }
}
