//! The benchmark behind `docs/performance.md`. It drives the release binary as a user would, times
//! the peers in the same run, and prints Markdown tables.
//!
//! `cargo bench` runs all of it. `cargo bench -- fleet list` runs only the shapes of those names,
//! and `saved` stands for the saved plans. `WHYPLAN=path` measures another build.
#![allow(clippy::print_stdout, clippy::print_stderr)]

mod explorer;
mod goals;
mod measure;
mod process;
mod saved;
mod shapes;
mod tables;
mod terminal;

use std::path::{Path, PathBuf};

use shapes::Shape;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, on a debug build.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let names: Vec<_> = arguments.iter().filter(|name| !name.starts_with('-')).collect();
    let is_known = |name: &str| name == "saved" || Shape::ALL.iter().any(|it| it.name() == name);
    if let Some(name) = names.iter().find(|name| !is_known(name)) {
        return Err(format!("there is no shape called {name}").into());
    }
    let is_wanted = |name: &str| names.is_empty() || names.iter().any(|wanted| *wanted == name);

    let mut plans = Vec::new();
    for shape in Shape::ALL.into_iter().filter(|shape| is_wanted(shape.name())) {
        for size in shape.sizes() {
            eprintln!("{}", shape.describe(*size));
            plans.push(measure::plan(shape, *size)?);
        }
    }
    let saved = if is_wanted("saved") { saved::measure()? } else { Vec::new() };

    println!("{}\n", tables::machine());
    goals::print(&plans, &saved);
    tables::peers(&plans, &saved);
    tables::shapes(&plans);
    tables::explorer(&plans);
    Ok(())
}

fn whyplan() -> PathBuf {
    std::env::var_os("WHYPLAN").unwrap_or_else(|| env!("CARGO_BIN_EXE_whyplan").into()).into()
}

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches")
}

/// A folder under `target/` that `make` fills on the first run. Later runs find it there.
fn cached(name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("performance").join(name);
    let stamp = dir.join(".complete");
    if !stamp.exists() {
        std::fs::create_dir_all(&dir)?;
        make(&dir)?;
        std::fs::write(stamp, "")?;
    }
    Ok(dir)
}
