//! Data flows one way: a folder uses only those that ARCHITECTURE.md lists above it.
#![allow(clippy::unwrap_used)]

mod reading;

use std::path::{Path, PathBuf};

use reading::{entries, project};

fn sources(path: &Path) -> Vec<PathBuf> {
    match path.file_stem().unwrap().to_str() {
        Some("tests") => Vec::new(),
        _ if path.is_dir() => entries(path).iter().flat_map(|entry| sources(entry)).collect(),
        _ => vec![path.to_owned()],
    }
}

#[test]
fn no_folder_uses_one_below_it() {
    let map = std::fs::read_to_string(project("ARCHITECTURE.md")).unwrap();
    let order: Vec<_> = map
        .lines()
        .filter_map(|line| Some(line.strip_prefix("| `src/")?.split_once("/`")?.0))
        .collect();
    for folder in entries(&project("src")).into_iter().filter(|entry| entry.is_dir()) {
        let rank = order.iter().position(|name| folder.ends_with(name));
        assert!(rank.is_some(), "ARCHITECTURE.md lacks {}", folder.display());
        for file in sources(&folder) {
            let text = std::fs::read_to_string(&file).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            for lower in &order[rank.unwrap() + 1..] {
                assert!(
                    !code.contains(&format!("crate::{lower}::")),
                    "{} uses {lower}",
                    file.display()
                );
            }
        }
    }
}
