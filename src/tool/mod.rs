//! Running `terraform`, `tofu` or `terragrunt`.
