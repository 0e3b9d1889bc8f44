//! Running `terraform`, `tofu` or `terragrunt`.

pub mod plan;
pub mod show;
