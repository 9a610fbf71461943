//! The time and memory of a whole process, on Linux.

use std::fs;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// Without the process's children. It is read every 2 ms, so a run of about that length may show none.
    pub megabytes: f64,
}

impl Cost {
    pub fn of(command: &mut Command) -> Result<(Self, ExitStatus)> {
        let start = Instant::now();
        let mut child = command.spawn().with_context(|| format!("cannot start {:?}", command.get_program()))?;
        let ((running, ended), process) = (mpsc::channel::<()>(), child.id());
        let watcher = thread::spawn(move || {
            let mut peak = 0.0;
            while ended.recv_timeout(Duration::from_millis(2)) == Err(RecvTimeoutError::Timeout) {
                peak = peak_megabytes(process).unwrap_or(peak);
            }
            peak
        });
        let (status, seconds) = (child.wait()?, start.elapsed().as_secs_f64());
        drop(running);
        let megabytes = watcher.join().ok().context("cannot read the peak of memory")?;
        Ok((Self { seconds, megabytes }, status))
    }

    pub fn median(mut costs: Vec<Self>) -> Result<Self> {
        costs.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
        costs.get(costs.len() / 2).copied().context("there was no run")
    }
}

/// The kernel's high-water mark. `getrusage` would mix a plugin's in.
fn peak_megabytes(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024.0 / 1e6)
}
