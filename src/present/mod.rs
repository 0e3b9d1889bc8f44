//! Diffs, chains and fixes as styled lines, masked and escaped.

pub mod fix;
mod line;

pub use line::{Line, Role, Span, escape, is_hidden};
