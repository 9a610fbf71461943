//! The one way in which the core reaches files.

use std::path::{Path, PathBuf};

/// The files that a template may name. An implementation decides what lies inside the root.
pub trait Files {
    /// Reads `path`, which is relative to the working directory unless it is absolute.
    fn read(&self, path: &Path) -> Result<File, FileError>;

    /// What a folder holds directly, sorted by name. A source of single files has no folders.
    fn list(&self, _folder: &Path) -> Result<Vec<Listed>, FileError> {
        Err(FileError::NotFound)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Listed {
    pub name: String,
    /// With links resolved.
    pub is_folder: bool,
}

#[derive(Clone, Debug)]
pub struct File {
    /// The same for every spelling of the path, with links resolved.
    pub identity: PathBuf,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileError {
    NotFound,
    /// The file lies outside this root, or in a hidden folder below it.
    OutsideRoot {
        root: PathBuf,
    },
    TooLarge {
        limit_bytes: u64,
    },
    /// The operating system's reason.
    Unreadable(String),
}

/// A file that the user named, which need not lie under the root.
#[derive(Clone, Debug)]
pub struct Document {
    /// Names the file in messages. The paths inside it are relative to this one's folder.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}
