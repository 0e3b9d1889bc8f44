//! Paths into a value, printed as HCL traversals: `ingress[0].cidr_blocks`, `tags["a/b"]`.

use std::fmt;

use smol_str::SmolStr;

use super::quote;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path(pub Vec<Step>);

/// Plans do not tell an object's attribute from a map's key, so neither does a step.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Name(SmolStr),
    Index(usize),
}

impl Path {
    pub fn attribute(name: &str) -> Path {
        Path(vec![Step::Name(name.into())])
    }

    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The top-level attribute.
    pub fn first_name(&self) -> Option<&str> {
        self.0.first().and_then(Step::name)
    }

    pub fn child(&self, step: Step) -> Path {
        Path(self.0.iter().cloned().chain([step]).collect())
    }
}

impl Step {
    pub fn name(&self) -> Option<&str> {
        match self {
            Step::Name(name) => Some(name),
            Step::Index(_) => None,
        }
    }

    /// Whether HCL can write the name without quotes.
    pub fn is_identifier(name: &str) -> bool {
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Name(name) if !Step::is_identifier(name) => write!(f, "[{}]", quote(name))?,
                Step::Name(name) if position == 0 => f.write_str(name)?,
                Step::Name(name) => write!(f, ".{name}")?,
            }
        }
        Ok(())
    }
}
