//! Timing whole processes, and finding their peak memory.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::Result;

const MOST_RUNS: usize = 15;
/// From its third run on, a task is not run again once its runs have taken this long.
const BUDGET: Duration = Duration::from_millis(1500);
/// The same before that.
const SLOW: Duration = Duration::from_secs(15);

/// The variables that would let the user's settings and marks into a run.
pub const USER_FOLDERS: [&str; 2] = ["XDG_CONFIG_HOME", "XDG_STATE_HOME"];

pub struct Task {
    words: Vec<OsString>,
    dir: PathBuf,
}

impl Task {
    pub fn new(program: impl AsRef<OsStr>, arguments: &[&str], dir: &Path) -> Task {
        let arguments = arguments.iter().map(OsString::from);
        let words = [program.as_ref().to_owned()].into_iter().chain(arguments).collect();
        Task { words, dir: dir.to_owned() }
    }

    /// Runs it with its output thrown away, and gives the time from start to exit.
    pub fn run(&self) -> Result<Duration> {
        self.run_under(&[]).map(|(time, _)| time)
    }

    /// In bytes. GNU time is asked, since a child starts with its parent's peak and it is small.
    pub fn peak_memory(&self) -> Result<u64> {
        let (_, report) = self.run_under(&["time", "-f", "%M"])?;
        Ok(report.lines().last().unwrap_or_default().parse::<u64>()? * 1024)
    }

    fn run_under(&self, wrapper: &[&str]) -> Result<(Duration, String)> {
        let home = tempfile::tempdir()?;
        let words: Vec<&OsStr> =
            wrapper.iter().map(OsStr::new).chain(self.words.iter().map(AsRef::as_ref)).collect();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(&self.dir).stdin(Stdio::null()).stdout(Stdio::null());
        command.envs(USER_FOLDERS.map(|name| (name, home.path())));
        let start = Instant::now();
        let output = command.output().map_err(|error| format!("{:?}: {error}", words[0]))?;
        let (time, errors) = (start.elapsed(), String::from_utf8_lossy(&output.stderr));
        if !output.status.success() {
            return Err(format!("{words:?}: {}: {errors}", output.status).into());
        }
        Ok((time, errors.into_owned()))
    }
}

/// The median time of each. They take turns, so that a noisy moment hits all of them alike.
pub fn race(entrants: &[&dyn Fn() -> Result<Duration>]) -> Result<Vec<Duration>> {
    let mut times = vec![Vec::new(); entrants.len()];
    for round in 0..MOST_RUNS {
        for (run, times) in entrants.iter().zip(&mut times) {
            if times.iter().sum::<Duration>() < if round < 3 { SLOW } else { BUDGET } {
                times.push(run()?);
            }
        }
    }
    Ok(times.into_iter().map(|times| percentile(times, 50)).collect())
}

/// By nearest rank.
pub fn percentile(mut times: Vec<Duration>, percent: usize) -> Duration {
    times.sort();
    let rank = (times.len() * percent).div_ceil(100);
    times.get(rank.saturating_sub(1)).copied().unwrap_or_default()
}

/// The first line that a program prints for `--version`; none if it is not installed.
pub fn version(program: &str) -> Option<String> {
    let output = Command::new(program).arg("--version").output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().to_owned())
}
