//! What happens during an apply, as data, and the log of past runs. No event holds a sensitive value.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::SystemTime;

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Serialize};

use super::state::beside;

const VERSION: u32 = 1;
/// A longer log is set aside at the start of a run, in place of the one before it.
const LONGEST_LOG: u64 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Operation {
    Add,
    Update,
    Delete,
    Read,
    Forget,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Event {
    /// `steps` is how many there are to do.
    Start {
        version: u32,
        command: String,
        steps: usize,
    },
    Begin {
        address: String,
        operation: Operation,
    },
    /// A line from a provisioner of the step.
    Output {
        address: String,
        provisioner: String,
        line: String,
    },
    Done {
        address: String,
        operation: Operation,
        seconds: f64,
        id: Option<String>,
    },
    Failed {
        address: String,
        operation: Operation,
        seconds: f64,
        cause: String,
    },
    /// Not begun, since something that it needs has failed, or since the run was stopped.
    Skipped {
        address: String,
        operation: Operation,
    },
    End {
        ok: bool,
        added: usize,
        updated: usize,
        deleted: usize,
        failed: usize,
        skipped: usize,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timed {
    pub time: String,
    #[serde(flatten)]
    pub event: Event,
}

impl Operation {
    /// Such as `add`, `adding` and `added`.
    pub fn words(self) -> [&'static str; 3] {
        match self {
            Self::Add => ["add", "adding", "added"],
            Self::Update => ["update", "updating", "updated"],
            Self::Delete => ["delete", "deleting", "deleted"],
            Self::Read => ["read", "reading", "read"],
            Self::Forget => ["forget", "forgetting", "forgotten"],
        }
    }
}

impl Event {
    pub(super) fn start(command: &str, steps: usize) -> Self {
        Self::Start { version: VERSION, command: command.to_owned(), steps }
    }
}

/// As Terraform's `timestamp` gives it.
pub fn now() -> String {
    DateTime::<Utc>::from(SystemTime::now()).to_rfc3339_opts(SecondsFormat::Secs, true)
}

pub(super) struct Log(File);

impl Log {
    pub fn open(state: &Path) -> io::Result<Self> {
        let path = beside(state, "events");
        if fs::metadata(&path).is_ok_and(|found| found.len() > LONGEST_LOG) {
            fs::rename(&path, beside(state, "events.old"))?;
        }
        let mut file = OpenOptions::new().append(true).create(true).mode(0o600).open(path)?;
        // A kill may have cut the last line short.
        if file.metadata()?.len() > 0 {
            file.write_all(b"\n")?;
        }
        Ok(Self(file))
    }

    pub fn write(&self, event: &Timed) -> io::Result<()> {
        (&self.0).write_all((serde_json::to_string(event)? + "\n").as_bytes())
    }
}

/// The events of each past run, the oldest first. A line that is cut short or of a later version is passed over.
pub fn past_runs(state: &Path) -> io::Result<Vec<Vec<Timed>>> {
    let log = fs::read(beside(state, "events"))?;
    let events: Vec<Timed> =
        log.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect();
    Ok(events.chunk_by(|_, next| !matches!(next.event, Event::Start { .. })).map(<[Timed]>::to_vec).collect())
}
