//! Where and how a JSON document is broken.

use std::fmt;

use serde_json::error::Category;

use crate::input::Problem;

#[derive(Debug, PartialEq, Eq)]
pub struct Syntax {
    kind: Kind,
    line: usize,
    column: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    CutOff,
    NotJson,
    NotUtf8,
    WrongShape,
    TooDeep,
}

impl Kind {
    pub fn at(self, input: &[u8], offset: usize) -> Problem {
        let before = &input[..offset.min(input.len())];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        Problem::Json(Syntax { kind: self, line, column: before.len() - line_start + 1 })
    }
}

/// Places an error from parsing at `start`. Its own message quotes the input, so it is dropped.
pub fn locate(error: &serde_json::Error, input: &[u8], start: usize) -> Problem {
    let kind = match error.classify() {
        Category::Eof => return Kind::CutOff.at(input, input.len()),
        Category::Data => Kind::WrongShape,
        _ if error.to_string().starts_with("recursion limit") => Kind::TooDeep,
        Category::Syntax | Category::Io => Kind::NotJson,
    };
    let line_start = match error.line() {
        0 | 1 => 0,
        line => memchr::memchr_iter(b'\n', &input[start..]).nth(line - 2).map_or(0, |at| at + 1),
    };
    kind.at(input, start + line_start + error.column().saturating_sub(1))
}

impl fmt::Display for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const REMAKE: &str = "Make it again with `terraform show -json plan.tfplan > plan.json`.";
        let (what, next) = match self.kind {
            Kind::CutOff => (
                "is cut off: its JSON ends early,",
                "Check that it was written or downloaded whole, or make it again.",
            ),
            Kind::NotJson => ("is not valid JSON", REMAKE),
            Kind::NotUtf8 => (
                "is not valid UTF-8",
                "Save it again as UTF-8, or make it again with `terraform show -json`.",
            ),
            Kind::WrongShape => ("has a value that Terraform would not write", REMAKE),
            Kind::TooDeep => {
                ("nests modules more than 60 deep", "Check that no module calls itself.")
            }
        };
        write!(f, "{what} at line {}, column {}.\n{next}", self.line, self.column)
    }
}
