//! Remedies at the root cause of a replacement.

use super::catalog::Found;
use super::unit::Unit;

pub fn suggest(_unit: &Unit, _found: &mut Found) {}
