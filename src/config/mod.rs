//! The user's settings, resolved once.

mod shell;

pub use shell::Shell;

pub use crate::model::Tool;
