//! Why an input could not be read. Each message gives the cause and the next step, and never
//! quotes the input, which holds secrets.

use super::Syntax;
use crate::model::limits;

#[derive(Debug, thiserror::Error)]
#[error("{name}: {problem}")]
pub struct InputError {
    pub name: String,
    pub problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("cannot be read: {0}.\nCheck the path and its permissions.")]
    Io(#[from] std::io::Error),
    #[error(
        "is empty.\nIf a command wrote it, that command probably failed: run it alone and read its error."
    )]
    Empty,
    #[error("is larger than {} GiB.\nPlan a part of the configuration with -target.", limits::INPUT_BYTES >> 30)]
    TooLarge,
    #[error("{0}")]
    Json(Syntax),
    #[error(
        "is JSON, but neither a plan nor a state.\nMake one with `terraform show -json plan.tfplan` or `terraform state pull`."
    )]
    OtherJson,
    #[error(
        "has format version {0}, which is newer than this whyplan reads.\nUpdate whyplan, or open the plan's text from `terraform show`."
    )]
    NewerFormat(u64),
}
