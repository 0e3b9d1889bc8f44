//! Running `terraform`, `tofu` or `terragrunt`.

pub mod show;
