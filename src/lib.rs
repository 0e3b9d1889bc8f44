//! Explore a Terraform or OpenTofu plan: what changes, why, and the command that mends it.
#![allow(dead_code, unused_imports)]

mod cause;
mod config;
mod fix;
#[cfg(fuzzing)]
pub mod fuzzing;
mod hint;
mod input;
mod model;
mod present;
mod report;
mod source;
mod tool;
