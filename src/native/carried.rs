//! The files inside a graph, in the place of the folder that they came from.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use crate::files::{File, FileError, Files, Listed, USUAL_MODE};
use crate::maps::IndexMap;
use crate::output::Copied;

/// Every path here starts from the root module's folder, which is taken to be the graph's own.
#[derive(Clone, Debug, Default)]
pub struct Carried {
    pub(super) graph: PathBuf,
    pub(super) files: IndexMap<String, Content>,
    /// Those that are there even if no file is in them.
    pub(super) folders: Vec<String>,
    /// Then only the disk can tell what else is there.
    pub(super) is_unpacked: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Content {
    pub bytes: Vec<u8>,
    pub is_private: bool,
    pub is_executable: bool,
}

impl Content {
    fn mode(&self) -> u32 {
        let mode = if self.is_executable { 0o755 } else { 0o644 };
        if self.is_private { mode & 0o700 } else { mode }
    }
}

impl Carried {
    pub fn files(&self) -> impl Iterator<Item = Copied> {
        let copy = |(path, file): (&String, &Content)| Copied {
            path: path.clone(),
            bytes: file.bytes.clone(),
            mode: file.mode(),
        };
        self.files.iter().map(copy)
    }

    /// For a run, which has put the files beside the graph and may write more there.
    pub fn unpacked(self) -> Self {
        Self { is_unpacked: true, ..self }
    }

    pub(super) fn folder(&self) -> &Path {
        let folder = self.graph.parent().unwrap_or(Path::new(""));
        folder.strip_prefix(".").unwrap_or(folder)
    }

    /// The root module's folder has the empty key.
    fn key(&self, path: &Path) -> Result<String, FileError> {
        let mut names = Vec::new();
        for part in path.strip_prefix(self.folder()).map_err(|_| self.outside())?.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir if names.pop_if(|last| *last != "..").is_some() => {}
                Component::ParentDir | Component::Normal(_) => names.push(part.as_os_str().to_string_lossy()),
                Component::RootDir | Component::Prefix(_) => return Err(self.outside()),
            }
        }
        Ok(names.join("/"))
    }

    fn outside(&self) -> FileError {
        FileError::OutsideRoot { root: self.graph.clone() }
    }

    /// What lay above the folder or in a hidden one may have been out of the root's reach, and so may still exist.
    fn missing(&self, folder: &str) -> FileError {
        if self.is_unpacked || folder.split('/').any(|name| name.starts_with('.')) {
            self.outside()
        } else {
            FileError::NotFound
        }
    }
}

impl Files for Carried {
    fn read(&self, path: &Path) -> Result<File, FileError> {
        let key = self.key(path)?;
        let missing = || self.missing(key.rsplit_once('/').map_or("", |(folder, _)| folder));
        let bytes = self.files.get(&key).ok_or_else(missing)?.bytes.clone();
        Ok(File { identity: self.folder().join(key), bytes })
    }

    fn list(&self, folder: &Path) -> Result<Vec<Listed>, FileError> {
        let key = self.key(folder)?;
        if self.is_unpacked && !key.starts_with("..") {
            return Err(self.outside());
        }
        let prefix = if key.is_empty() { String::new() } else { format!("{key}/") };
        let listed = |path: &str, is_folder: bool| {
            let below = path.strip_prefix(&prefix).filter(|below| below.split('/').next() != Some(".."))?;
            let (name, is_folder) = below.split_once('/').map_or((below, is_folder), |(name, _)| (name, true));
            Some(Listed { name: name.to_owned(), is_folder })
        };
        let files = self.files.keys().filter_map(|path| listed(path, false));
        let found: BTreeSet<_> = files.chain(self.folders.iter().filter_map(|path| listed(path, true))).collect();
        let is_there = key.is_empty() || !found.is_empty() || self.folders.contains(&key);
        if is_there { Ok(found.into_iter().collect()) } else { Err(self.missing(&key)) }
    }

    fn mode(&self, path: &Path) -> u32 {
        self.key(path).ok().and_then(|key| self.files.get(&key)).map_or(USUAL_MODE, Content::mode)
    }
}
