//! The terminal UI.

use crate::analysis::{Job, Preferences};
use crate::config::Config;
use crate::query::Query;

pub struct Launch {
    pub job: Job,
    pub preferences: Preferences,
    pub config: Config,
    pub filter: Query,
}
pub struct Ending {
    pub copied: String,
    pub errored: bool,
}

pub fn run(_launch: Launch) -> std::io::Result<Ending> {
    Err(std::io::Error::other("the terminal UI is not built yet"))
}
