//! Tests that look at the model itself. `tests/inputs.rs` goes through the command line.

mod releases;
mod text;
mod twins;

use std::path::Path;

use crate::model::Plan;

fn plan_in(file: &Path) -> Plan {
    let mut inputs = super::read_file(file).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(inputs.plans.len(), 1, "{}", file.display());
    inputs.plans.remove(0)
}
