//! Explore a Terraform or OpenTofu plan: what changes, why, and the command that mends it.
#![allow(dead_code, unused_imports)]

mod cause;
mod config;
mod fix;
mod input;
mod model;
mod present;
mod report;
mod source;
mod tool;
