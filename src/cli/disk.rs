//! The files that a template may name: the regular ones under its root.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use stackport::files::{File, FileError, Files, Listed};

/// Heat itself takes no request over 1 MiB unless its operator raises the limit.
const LIMIT_BYTES: u64 = 8 << 20;
/// Most files then take one read.
const USUAL_BYTES: usize = 8 << 10;
/// A graph holds all the files of its source.
const GRAPH_LIMIT_BYTES: u64 = stackport::native::MOST_BYTES as u64;

pub struct Disk {
    /// With links resolved.
    root: PathBuf,
}

impl Disk {
    pub fn under(root: &Path) -> anyhow::Result<Self> {
        let resolved = root.canonicalize().with_context(|| format!("cannot use {} as the root", root.display()))?;
        ensure!(resolved.is_dir(), "cannot use {} as the root: it is not a folder", root.display());
        Ok(Self { root: resolved })
    }

    /// Rooted at the folder's Git work tree, or at the folder if no work tree has it in view.
    pub fn around(folder: &Path) -> anyhow::Result<Self> {
        let own = Self::under(folder)?;
        let work_tree = own.root.ancestors().find(|folder| folder.join(".git").exists());
        Ok(work_tree.map(|root| Self { root: root.to_owned() }).filter(|tree| tree.holds(&own.root)).unwrap_or(own))
    }

    fn holds(&self, folder: &Path) -> bool {
        let Ok(below) = folder.strip_prefix(&self.root) else { return false };
        let names: Vec<_> = below.iter().collect();
        let holds_modules =
            |place: usize| names.get(place..place + 2).is_some_and(|pair| pair == [".terraform", "modules"]);
        names.iter().enumerate().all(|(place, name)| !is_hidden(name) || holds_modules(place))
    }
}

impl Files for Disk {
    fn read(&self, path: &Path) -> Result<File, FileError> {
        let identity = path.canonicalize().map_err(file_error)?;
        if identity != self.root && !identity.parent().is_some_and(|folder| self.holds(folder)) {
            return Err(FileError::OutsideRoot { root: self.root.clone() });
        }
        // Opening a pipe would wait for ever.
        if !identity.is_file() {
            return Err(FileError::Unreadable("it is not a regular file".to_owned()));
        }
        Ok(File { bytes: read_file(&identity)?, identity })
    }

    fn list(&self, folder: &Path) -> Result<Vec<Listed>, FileError> {
        let folder = Path::new(".").join(folder).canonicalize().map_err(file_error)?;
        if !self.holds(&folder) {
            return Err(FileError::OutsideRoot { root: self.root.clone() });
        }
        let listed = |entry: io::Result<fs::DirEntry>| {
            let entry = entry.map_err(file_error)?;
            Ok(Listed { name: entry.file_name().to_string_lossy().into_owned(), is_folder: entry.path().is_dir() })
        };
        let mut entries = fs::read_dir(folder).map_err(file_error)?.map(listed).collect::<Result<Vec<_>, _>>()?;
        entries.sort();
        Ok(entries)
    }

    #[cfg(unix)]
    fn mode(&self, path: &Path) -> u32 {
        path.metadata().map_or(stackport::files::USUAL_MODE, |found| std::os::unix::fs::MetadataExt::mode(&found))
    }
}

pub fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

pub fn read_file(path: &Path) -> Result<Vec<u8>, FileError> {
    read_limited(fs::File::open(path).map_err(file_error)?)
}

pub fn read_limited(reader: impl Read) -> Result<Vec<u8>, FileError> {
    let (mut bytes, mut limit_bytes) = (Vec::with_capacity(USUAL_BYTES), LIMIT_BYTES);
    let mut reader = reader.take(limit_bytes + 1);
    reader.read_to_end(&mut bytes).map_err(file_error)?;
    if reader.limit() == 0 && stackport::native::read::recognise(&bytes) {
        limit_bytes = GRAPH_LIMIT_BYTES;
        reader.set_limit(GRAPH_LIMIT_BYTES - LIMIT_BYTES);
        reader.read_to_end(&mut bytes).map_err(file_error)?;
    }
    if reader.limit() == 0 { Err(FileError::TooLarge { limit_bytes }) } else { Ok(bytes) }
}

fn file_error(error: io::Error) -> FileError {
    if error.kind() == io::ErrorKind::NotFound { FileError::NotFound } else { FileError::Unreadable(error.to_string()) }
}
