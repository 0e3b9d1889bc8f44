//! whyplan in a pseudo-terminal: keys go in, and timed frames come out. It reads `/proc`.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::process::USER_FOLDERS;
use crate::{Result, whyplan};

const ROWS: u16 = 45;
const COLUMNS: u16 = 160;
/// Ends a synchronized update, and so each frame.
const END_OF_FRAME: &[u8] = b"\x1b[?2026l";
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    frames: Receiver<(Instant, Vec<u8>)>,
    parser: vt100::Parser,
    process: PathBuf,
    pub started: Instant,
    _keeps_open: (Box<dyn MasterPty + Send>, tempfile::TempDir),
}

impl Terminal {
    /// Opens the `plan.json` of a folder.
    pub fn open(dir: &Path) -> Result<Terminal> {
        let size = PtySize { rows: ROWS, cols: COLUMNS, ..PtySize::default() };
        let (pair, home) = (native_pty_system().openpty(size)?, tempfile::tempdir()?);
        let mut command = CommandBuilder::new(whyplan());
        command.arg("plan.json");
        command.cwd(dir);
        command.env_clear();
        command.env("TERM", "xterm-256color");
        command.env("LANG", "C.UTF-8");
        USER_FOLDERS.into_iter().for_each(|name| command.env(name, home.path()));
        let (output, (sender, frames)) = (pair.master.try_clone_reader()?, mpsc::channel());
        std::thread::spawn(move || split_frames(output, &sender));
        let keys = pair.master.take_writer()?;
        let started = Instant::now();
        let child = pair.slave.spawn_command(command)?;
        Ok(Terminal {
            process: format!("/proc/{}", child.process_id().ok_or("no process")?).into(),
            child,
            keys,
            frames,
            parser: vt100::Parser::new(ROWS.try_into()?, COLUMNS.try_into()?, 0),
            started,
            _keeps_open: (pair.master, home),
        })
    }

    pub fn send(&mut self, keys: &str) -> Result<Instant> {
        let sent = Instant::now();
        self.keys.write_all(keys.as_bytes())?;
        Ok(sent)
    }

    pub fn screen(&self) -> String {
        self.parser.screen().contents()
    }

    /// When the first further frame that passes the test arrived.
    pub fn wait_for(&mut self, test: impl Fn(&str) -> bool) -> Result<Instant> {
        loop {
            let (arrived, frame) = self
                .frames
                .recv_timeout(PATIENCE)
                .map_err(|error| format!("{error}, with this on the screen:\n{}", self.screen()))?;
            self.parser.process(&frame);
            if test(&self.screen()) {
                return Ok(arrived);
            }
        }
    }

    /// Takes in the frames that have arrived, and counts them.
    pub fn catch_up(&mut self) -> usize {
        self.frames.try_iter().map(|(_, frame)| self.parser.process(&frame)).count()
    }

    /// Waits until every thread sleeps and no frame is on its way, so that the next frame can only
    /// be the answer to the next key.
    pub fn settle(&mut self) -> Result<()> {
        let mut used = None;
        while used.replace(self.processor_time()?) != used
            || self.catch_up() > 0
            || self.is_busy()?
        {
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }

    fn is_busy(&self) -> Result<bool> {
        Ok(self.of_threads("status")?.iter().any(|status| status.contains("State:\tR")))
    }

    /// Of the threads that are alive, to the nanosecond.
    pub fn processor_time(&self) -> Result<Duration> {
        let threads = self.of_threads("schedstat")?;
        let each = threads.iter().map(|line| line.split(' ').next().unwrap_or("").parse::<u64>());
        Ok(Duration::from_nanos(each.sum::<std::result::Result<_, _>>()?))
    }

    fn of_threads(&self, file: &str) -> Result<Vec<String>> {
        let threads = self.process.join("task").read_dir()?.flatten();
        Ok(threads.filter_map(|it| std::fs::read_to_string(it.path().join(file)).ok()).collect())
    }

    /// In bytes.
    pub fn peak_memory(&self) -> Result<u64> {
        let status = std::fs::read_to_string(self.process.join("status"))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        Ok(line.ok_or("whyplan has ended")?.trim_end_matches("kB").trim().parse::<u64>()? * 1024)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Stamps each frame as its last byte is read, before anything is spent on parsing it.
fn split_frames(mut output: impl Read, frames: &Sender<(Instant, Vec<u8>)>) {
    let (mut pending, mut chunk) = (Vec::new(), [0; 1 << 16]);
    while let Ok(length @ 1..) = output.read(&mut chunk) {
        let arrived = Instant::now();
        pending.extend_from_slice(&chunk[..length]);
        while let Some(at) = memchr::memmem::find(&pending, END_OF_FRAME) {
            let _ = frames.send((arrived, pending.drain(..at + END_OF_FRAME.len()).collect()));
        }
    }
}
