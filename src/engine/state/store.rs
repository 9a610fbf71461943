//! Keeps a state on disk so that a kill at any moment loses no finished step.
//!
//! The lock is on the state file itself, so that file is rewritten in place. `STATE.new` holds a whole copy meanwhile.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::journal::{Entry, Journal, Step};
use super::lock::Lock;
use super::{Output, Record, State};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::engine::address::ObjectId;
use crate::maps::IndexSet;

/// The state file follows the journal as closely as it can in one part in this many of the time.
const CHECKPOINT_SHARE: u32 = 25;

pub enum StoreError {
    Io(io::Error),
    Locked(Option<String>),
    Unreadable(String),
    BadJournal(String),
    /// Another program wrote the state after a run was cut short. These objects are in the journal alone.
    Diverged(Vec<ObjectId>),
}

/// The SHA-256 of a state file.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Basis(String);

pub struct Store {
    path: PathBuf,
    lock: Lock,
    state: State,
    /// The steps that an earlier run began and did not end.
    in_doubt: IndexSet<Step>,
    in_flight: IndexSet<Step>,
    journal: Option<Arc<File>>,
    is_synced: bool,
    is_written: bool,
    is_backed_up: bool,
    next_checkpoint: Instant,
}

struct Recovered {
    state: State,
    in_doubt: IndexSet<Step>,
    /// Whether the state file alone says the same.
    is_written: bool,
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl StoreError {
    pub fn diagnostic(&self, state: &Path) -> Diagnostic {
        let (journal, backup) = (beside(state, "journal"), beside(state, "backup"));
        let (state, journal, backup) = (state.display(), journal.display(), backup.display());
        let (cause, cure) = match self {
            Self::Io(error) => (
                format!("cannot use the state {state}: {error}"),
                "correct the path or its permissions, or name another file with `--state`".to_owned(),
            ),
            Self::Locked(holder) => (
                format!("the state {state} is locked by {}", holder.as_deref().unwrap_or("another program")),
                "wait until that has ended; the lock ends with it".to_owned(),
            ),
            Self::Unreadable(reason) => (
                format!("{state} is not a state that can be read: {reason}"),
                format!("name a plain state of Terraform 0.12 or later, or restore it from {backup}"),
            ),
            Self::BadJournal(reason) => (
                format!("the journal {journal} cannot be read: {reason}"),
                "use the release that wrote it; if you remove it, `import` what it says was built".to_owned(),
            ),
            Self::Diverged(objects) => {
                let names: Vec<_> = objects.iter().map(|id| format!("`{id}`")).collect();
                let names = names.join(", ");
                (
                    format!("{state} was written by another program after a run was cut short that changed {names}"),
                    format!("`import` or delete what {journal} says was built, and then remove that file"),
                )
            }
        };
        Diagnostic::error(Code::State, Span::NONE, cause).cure(cure)
    }
}

/// The file whose name is that of the state with one more ending.
pub fn beside(state: &Path, ending: &str) -> PathBuf {
    state.with_file_name(format!("{}.{ending}", state.file_name().unwrap_or_default().to_string_lossy()))
}

/// Writes a file of mode 0600 as a whole, durably, and gives a handle at its end.
pub fn write_private(path: &Path, content: &[u8]) -> io::Result<File> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    let file = file.persist(path)?;
    File::open(folder)?.sync_all()?;
    Ok(file)
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn parse(bytes: &[u8]) -> Result<State, StoreError> {
    match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii() {
        [] => Ok(State::default()),
        json @ [b'{', ..] => serde_json::from_slice(json).map_err(|error| StoreError::Unreadable(error.to_string())),
        _ => Err(StoreError::Unreadable("it is not a JSON object".to_owned())),
    }
}

fn render(state: &State) -> io::Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(state)?;
    bytes.push(b'\n');
    Ok(bytes)
}

fn recover(path: &Path, content: &[u8]) -> Result<Recovered, StoreError> {
    let copy = if_present(fs::read(beside(path, "new")))?.map(|copy| parse(&copy)).transpose()?;
    // The copy is newer than the journal, which it was to replace.
    let copied_serial = copy.as_ref().map(|copy| copy.serial);
    let is_other = |state: &State, copy: &State| !state.lineage.is_empty() && state.lineage != copy.lineage;
    let (mut state, mut is_written) = match (parse(content), copy) {
        (Ok(state), Some(copy)) if state.serial > copy.serial || is_other(&state, &copy) => (state, true),
        (_, Some(copy)) => (copy, false),
        (state, None) => (state?, true),
    };
    let Some(journal) = if_present(fs::read(beside(path, "journal")))? else {
        return Ok(Recovered { state, in_doubt: IndexSet::default(), is_written });
    };
    let journal = Journal::parse(&journal).map_err(StoreError::BadJournal)?;
    if (&journal.lineage, journal.serial) == (&state.lineage, state.serial) {
        is_written &= journal.changes.is_empty();
        state.change(journal.changes);
    } else if copied_serial != Some(state.serial) && !journal.changes.is_empty() {
        let objects: IndexSet<_> = journal.changes.into_iter().map(|(id, _)| id).collect();
        return Err(StoreError::Diverged(objects.into_iter().collect()));
    }
    Ok(Recovered { state, in_doubt: journal.in_flight, is_written })
}

/// The state with every finished step, without taking the lock.
pub fn read(path: &Path) -> Result<State, StoreError> {
    let read = || Ok(recover(path, &fs::read(path)?)?.state);
    // A run may have replaced the files between the reading of one and of the next.
    read().or_else(|_: StoreError| read())
}

impl Store {
    /// Takes the lock, and brings into the state what a run that was cut short has left in the journal.
    pub fn open(path: &Path, operation: &str) -> Result<Self, StoreError> {
        let lock = Lock::take(path, operation)?;
        let Recovered { state, in_doubt, is_written } = recover(path, &lock.content()?)?;
        let mut store = Self {
            path: path.to_owned(),
            lock,
            state,
            in_flight: in_doubt.clone(),
            in_doubt,
            journal: None,
            is_synced: true,
            is_written,
            is_backed_up: !is_written,
            next_checkpoint: Instant::now(),
        };
        if !is_written {
            store.close()?;
        }
        Ok(store)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn in_doubt(&self) -> impl Iterator<Item = &Step> {
        self.in_doubt.iter()
    }

    pub fn basis(&self) -> io::Result<Basis> {
        Ok(Basis(hex::encode(Sha256::digest(self.lock.content()?))))
    }

    /// Starts an apply from what its plan has found: the state refreshed, moved and imported into.
    pub fn start(&mut self, prior: State) -> io::Result<()> {
        self.is_written = !self.state.lineage.is_empty() && render(&prior)? == render(&self.state)?;
        self.state = prior;
        self.in_flight.clear();
        self.checkpoint()
    }

    pub fn begin(&mut self, step: &Step) -> io::Result<()> {
        self.append(&Entry::Begin(step.clone()))?;
        self.in_flight.insert(step.clone());
        Ok(())
    }

    /// `None` removes an object. The state in memory changes even if the journal cannot be written.
    pub fn end(&mut self, step: &Step, changes: Vec<(ObjectId, Option<Record>)>) -> io::Result<()> {
        let entry = Entry::end(step, &changes);
        self.in_flight.shift_remove(step);
        self.is_written &= changes.is_empty();
        self.is_synced = false;
        self.state.change(changes);
        self.append(&entry?)
    }

    pub fn set_output(&mut self, name: &str, output: Option<Output>) {
        let meaning = |output: &Output| (output.decoded(), output.ty.clone(), output.sensitive);
        if self.state.outputs.get(name).map(meaning) != output.as_ref().map(meaning) {
            self.is_written = false;
            match output {
                Some(output) => self.state.outputs.insert(name.to_owned(), output),
                None => self.state.outputs.remove(name),
            };
        }
    }

    /// The file to sync so that every step that has ended is durable, if any is not.
    pub fn unsynced(&mut self) -> io::Result<Option<Arc<File>>> {
        if std::mem::replace(&mut self.is_synced, true) {
            return Ok(None);
        }
        if Instant::now() < self.next_checkpoint {
            return Ok(self.journal.clone());
        }
        self.checkpoint().map(|()| None)
    }

    /// Leaves everything in the state file. A journal stays only to name steps that never ended.
    pub fn close(&mut self) -> io::Result<()> {
        self.checkpoint()?;
        self.journal = None;
        if self.in_flight.is_empty() { fs::remove_file(beside(&self.path, "journal")) } else { Ok(()) }
    }

    /// Saves the state somewhere else, when its own place fails.
    pub fn rescue(&self) -> io::Result<PathBuf> {
        let mut file = tempfile::Builder::new().prefix("stackport-").suffix(".tfstate").tempfile()?;
        file.write_all(&render(&self.state)?)?;
        Ok(file.keep()?.1)
    }

    fn append(&mut self, entry: &Entry) -> io::Result<()> {
        let journal = self.journal.take().ok_or_else(|| io::Error::other("an earlier write of its journal failed"))?;
        // After a failure the last line may be cut short, so nothing may follow it.
        (&*journal).write_all(entry.line()?.as_bytes())?;
        self.journal = Some(journal);
        Ok(())
    }

    fn checkpoint(&mut self) -> io::Result<()> {
        let started = Instant::now();
        if !self.is_written {
            self.write()?;
        }
        let entries = [Entry::header(&self.state)].into_iter().chain(self.in_flight.iter().cloned().map(Entry::Begin));
        let lines = entries.map(|entry| entry.line()).collect::<io::Result<String>>()?;
        self.journal = Some(Arc::new(write_private(&beside(&self.path, "journal"), lines.as_bytes())?));
        if_present(fs::remove_file(beside(&self.path, "new")))?;
        let pause = (started.elapsed() * CHECKPOINT_SHARE).max(Duration::from_millis(200));
        self.next_checkpoint = Instant::now() + pause;
        Ok(())
    }

    fn write(&mut self) -> io::Result<()> {
        let (file, old) = (&self.lock.file, self.lock.content()?);
        if !self.is_backed_up && !old.is_empty() {
            write_private(&beside(&self.path, "backup"), &old)?;
        }
        self.is_backed_up = true;
        if self.state.lineage.is_empty() {
            self.state.lineage = uuid::Uuid::new_v4().to_string();
        }
        self.state.serial += 1;
        let mut content = render(&self.state)?;
        write_private(&beside(&self.path, "new"), &content)?;

        // Padding keeps the file valid between the write and the cut.
        let length = content.len();
        content.resize(length.max(old.len()), b' ');
        file.set_permissions(Permissions::from_mode(0o600))?;
        file.write_all_at(&content, 0)?;
        file.set_len(length as u64)?;
        file.sync_all()?;
        self.is_written = true;
        Ok(())
    }
}
