//! Suggestions for small plans.
