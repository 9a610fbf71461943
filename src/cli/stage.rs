//! Swaps some files of a folder so that no interruption leaves a mixture that can be deployed.
//!
//! The folder itself cannot be exchanged: it may hold a state that is in use, and be somebody's working directory.
//! So the files move one by one, under a journal by which the moves can be undone. Meanwhile a marker stops Terraform,
//! and the file at which any other tool starts is the first to go and the last to come.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use nix::fcntl::{Flock, FlockArg};
use nix::sys::signal::{SigSet, SigmaskHow};
use serde::{Deserialize, Serialize};

const STAGE: &str = ".stackport-stage";
const INCOMING: &str = ".stackport-stage/incoming";
const OUTGOING: &str = ".stackport-stage/outgoing";
const JOURNAL: &str = ".stackport-stage/journal.json";
const MARKER: &str = "stackport-unfinished.tf";
/// It does not parse, and the error shows its line.
const MARKER_TEXT: &str = "A conversion into this folder was cut short. Run `stackport convert --force` again.\n";

/// Paths relative to the folder. In both lists, those at which a tool starts come first.
#[derive(Serialize, Deserialize)]
pub struct Swap {
    pub outgoing: Vec<String>,
    pub incoming: Vec<String>,
}

/// A folder that no other conversion is writing to.
pub struct Stage<'a> {
    folder: &'a Path,
    _lock: Option<Flock<fs::File>>,
}

impl<'a> Stage<'a> {
    pub fn lock(folder: &'a Path) -> io::Result<Self> {
        // Some network file systems have no locks.
        Ok(Self { folder, _lock: Flock::lock(fs::File::open(folder)?, FlockArg::LockExclusive).ok() })
    }

    pub fn was_cut_short(&self) -> anyhow::Result<bool> {
        holds_file(self.folder, JOURNAL)
    }

    /// Puts back what a killed run has moved. Anyone can write a journal, so only the paths that pass `is_ours` count.
    pub fn repair(&self, is_ours: impl Fn(&str) -> bool) -> anyhow::Result<()> {
        if self.was_cut_short()? {
            let mut swap: Swap = serde_json::from_slice(&fs::read(self.folder.join(JOURNAL))?)
                .with_context(|| format!("{JOURNAL} is damaged; remove it"))?;
            swap.outgoing.retain(|path| is_ours(path));
            swap.incoming.retain(|path| is_ours(path));
            self.undo(&swap)?;
        }
        Ok(self.clear()?)
    }

    /// `fill` writes the incoming files into the folder that it is given.
    pub fn swap(&self, swap: &Swap, fill: impl FnOnce(&Path) -> io::Result<()>) -> anyhow::Result<()> {
        let moved = fill(&self.folder.join(INCOMING)).and_then(|()| self.advance(swap));
        if moved.is_err() && self.was_cut_short()? {
            self.undo(swap).context("it is half written; convert again with `--force`")?;
        }
        let cleared = self.clear();
        Ok(moved.and(cleared)?)
    }

    fn advance(&self, swap: &Swap) -> io::Result<()> {
        for (path, bytes) in [(JOURNAL, serde_json::to_vec(swap)?), (MARKER, MARKER_TEXT.into())] {
            let draft = self.folder.join(STAGE).join("draft");
            fs::write(&draft, bytes)?;
            fs::rename(draft, self.folder.join(path))?;
        }
        swap.outgoing.iter().try_for_each(|path| self.shift(path, &format!("{OUTGOING}/{path}")))?;
        swap.incoming.iter().rev().try_for_each(|path| self.shift(&format!("{INCOMING}/{path}"), path))
    }

    /// Goes by where each file is, so it may itself be cut short and run again.
    fn undo(&self, swap: &Swap) -> anyhow::Result<()> {
        let holds = |path: &str| holds_file(self.folder, path);
        for path in &swap.incoming {
            let staged = format!("{INCOMING}/{path}");
            if !holds(&staged)? && holds(path)? {
                self.shift(path, &staged)?;
            }
        }
        for path in swap.outgoing.iter().rev() {
            let staged = format!("{OUTGOING}/{path}");
            if holds(&staged)? && !holds(path)? {
                self.shift(&staged, path)?;
            }
        }
        Ok(())
    }

    /// The marker goes first, so that it never outlives the journal.
    fn clear(&self) -> io::Result<()> {
        let unless_gone = |removed: io::Result<()>| match removed {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        };
        unless_gone(fs::remove_file(self.folder.join(MARKER)))?;
        unless_gone(fs::remove_file(self.folder.join(JOURNAL)))?;
        unless_gone(fs::remove_dir_all(self.folder.join(STAGE)))
    }

    fn shift(&self, from: &str, to: &str) -> io::Result<()> {
        let to = self.folder.join(to);
        create_parent(&to)?;
        fs::rename(self.folder.join(from), to)
    }
}

/// Ctrl-C and the like take effect once the work is done.
pub fn uninterrupted<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    let usual = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let done = work();
    usual.thread_set_mask()?;
    done
}

/// Writes one file in one step. One that exists keeps its permissions, and the links to it.
pub fn replace_file(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let existing = path.metadata().ok();
    let replace = || {
        let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
        create_parent(&path)?;
        let usual = std::os::unix::fs::PermissionsExt::from_mode(0o666);
        let folder = path.parent().unwrap_or(&path);
        let mut file = tempfile::Builder::new().permissions(usual).prefix(".stackport-").tempfile_in(folder)?;
        existing.iter().try_for_each(|existing| file.as_file().set_permissions(existing.permissions()))?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    let is_stream = existing.as_ref().is_some_and(|existing| !existing.is_file());
    let written = if is_stream { fs::write(path, bytes).map_err(Into::into) } else { uninterrupted(replace) };
    written.with_context(|| format!("cannot write {}", path.display()))
}

pub fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Whether a regular file is at `path`. Fails if anything else is in its way, such as a link.
pub fn holds_file(folder: &Path, path: &str) -> anyhow::Result<bool> {
    let mut reached = PathBuf::new();
    for name in Path::new(path) {
        reached.push(name);
        let kind = match folder.join(&reached).symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
            found => found?.file_type(),
        };
        let shown = reached.display();
        ensure!(!kind.is_symlink(), "{shown} is a link, which stackport does not write through; remove it");
        let fits = if reached == Path::new(path) { kind.is_file() } else { kind.is_dir() };
        ensure!(fits, "{shown} is in the way of the file {path}; move it");
    }
    Ok(true)
}
