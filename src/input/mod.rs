//! Bytes to model: detection by content, then one reader for each format.

mod error;
mod json;
mod read;

use std::path::{Path, PathBuf};

use bytes::Bytes;
pub use error::{InputError, Problem};
pub use json::Syntax;

use crate::model::{Inputs, Tool};

/// Where an input comes from.
#[derive(Clone, Debug)]
pub enum Origin {
    /// A file, or a folder of plans.
    Path(PathBuf),
    Stdin,
    Memory {
        name: String,
        bytes: Bytes,
    },
}

/// What the readers need besides the input.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The tool for `show -json`, if the user chose one.
    pub tool: Option<Tool>,
    /// The root module's folder, if the user named it.
    pub source_dir: Option<&'a Path>,
    /// Told what is being done, in a few words, whenever that changes.
    pub progress: &'a (dyn Fn(&str) + Sync),
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options { tool: None, source_dir: None, progress: &|_| {} }
    }
}

/// Reads one input and adds its plans and states to `inputs`.
pub fn read(origin: &Origin, options: Options<'_>, inputs: &mut Inputs) -> Result<(), InputError> {
    let (name, file) = match origin {
        Origin::Path(path) => (path.display().to_string(), Some(path.clone())),
        Origin::Stdin => ("standard input".to_owned(), None),
        Origin::Memory { name, .. } => (name.clone(), None),
    };
    let fail = |problem| InputError { name: name.clone(), problem };
    (options.progress)(&format!("Reading {name}"));
    let bytes = match origin {
        Origin::Path(path) => read::file(path).map_err(fail)?,
        Origin::Stdin => read::stream(std::io::stdin().lock()).map_err(fail)?,
        Origin::Memory { bytes, .. } => bytes.clone(),
    };
    if bytes.trim_ascii().is_empty() {
        return Err(fail(Problem::Empty));
    }
    (options.progress)(&format!("Parsing {name} ({} MB)", bytes.len().div_ceil(1_000_000)));
    match json::read(&bytes, 0).map_err(fail)?.0 {
        json::Document::Plan(mut plan) => {
            (plan.name, plan.file) = (name, file);
            inputs.plans.push(*plan);
        }
        json::Document::State(mut state) => {
            (state.name, state.file) = (name, file);
            inputs.states.push(*state);
        }
        json::Document::Other(_) => return Err(fail(Problem::OtherJson)),
    }
    Ok(())
}

/// Reads one file with the default options.
#[cfg(test)]
pub fn read_file(path: impl AsRef<Path>) -> Result<Inputs, InputError> {
    let mut inputs = Inputs::default();
    read(&Origin::Path(path.as_ref().to_owned()), Options::default(), &mut inputs).map(|()| inputs)
}

/// Reads a document from memory with the default options.
#[cfg(test)]
pub fn read_text(text: &str) -> Result<Inputs, InputError> {
    let mut inputs = Inputs::default();
    let origin = Origin::Memory { name: "test".to_owned(), bytes: text.to_owned().into() };
    read(&origin, Options::default(), &mut inputs).map(|()| inputs)
}
