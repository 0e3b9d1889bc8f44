//! Regular expressions that are compiled when first used, so that plain JSON pays for none.

use std::borrow::Cow;
use std::sync::OnceLock;

use regex::{Captures, Regex, Replacer};

pub struct Pattern {
    source: &'static str,
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Pattern {
        Pattern { source, compiled: OnceLock::new() }
    }

    pub fn captures<'a>(&self, text: &'a str) -> Option<Captures<'a>> {
        self.regex()?.captures(text)
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_some_and(|regex| regex.is_match(text))
    }

    /// What follows the first match.
    pub fn after<'a>(&self, text: &'a str) -> Option<&'a str> {
        Some(&text[self.regex()?.find(text)?.end()..])
    }

    pub fn replace_all<'a>(&self, text: &'a str, with: impl Replacer) -> Cow<'a, str> {
        self.regex().map_or(text.into(), |regex| regex.replace_all(text, with))
    }

    fn regex(&self) -> Option<&Regex> {
        let compiled = self.compiled.get_or_init(|| Regex::new(self.source).ok());
        debug_assert!(compiled.is_some(), "{} does not compile", self.source);
        compiled.as_ref()
    }
}
