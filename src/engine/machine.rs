//! What expressions ask of the machine that runs the stack: files, folders, the time and chance.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::events::now;
use crate::diagnostics::Span;
use crate::eval::{Answer, Failure, Val};
use crate::files::{FileError, unreadable};
use crate::model::Function;

const LARGEST_FILE: u64 = 1 << 30;
const BCRYPT_COSTS: std::ops::RangeInclusive<u32> = 4..=31;
const USUAL_BCRYPT_COST: u32 = 10;

pub fn home_folder() -> Option<String> {
    Some(std::env::home_dir()?.to_str()?.to_owned())
}

/// Relative paths start at `folder`.
pub struct Disk<'a> {
    pub folder: &'a Path,
}

fn failure(path: &str, error: &io::Error, span: Span) -> Failure {
    let error = match error.kind() {
        io::ErrorKind::NotFound => FileError::NotFound,
        io::ErrorKind::FileTooLarge => FileError::TooLarge { limit_bytes: LARGEST_FILE },
        _ => FileError::Unreadable(error.to_string()),
    };
    Box::new(unreadable(Path::new(path), &error, span))
}

impl Disk<'_> {
    fn locate(&self, path: &str) -> PathBuf {
        match path.strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => self.folder.join(path),
        }
    }

    /// Opening a pipe would wait for ever.
    fn regular(&self, path: &str) -> io::Result<PathBuf> {
        let place = self.locate(path);
        if fs::metadata(&place)?.is_file() { Ok(place) } else { Err(io::Error::other("it is not a regular file")) }
    }

    pub fn read(&self, path: &str, span: Span) -> Answer<Vec<u8>> {
        let read = || {
            let (mut file, mut bytes) = (fs::File::open(self.regular(path)?)?, Vec::new());
            if file.metadata()?.len() > LARGEST_FILE {
                return Err(io::ErrorKind::FileTooLarge.into());
            }
            file.read_to_end(&mut bytes).map(|_| Some(bytes))
        };
        read().map_err(|error| failure(path, &error, span))
    }

    pub fn exists(&self, path: &str, span: Span) -> Answer<bool> {
        match self.regular(path) {
            Ok(_) => Ok(Some(true)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Some(false)),
            Err(error) => Err(failure(path, &error, span)),
        }
    }

    pub fn files_under(&self, folder: &str, span: Span) -> Answer<Vec<String>> {
        let (top, mut found) = (self.locate(folder), Vec::new());
        for entry in WalkDir::new(&top).follow_links(true).sort_by_file_name() {
            match entry.map_err(io::Error::from) {
                Ok(entry) if entry.file_type().is_file() => {
                    found.extend(entry.path().strip_prefix(&top).ok().map(|path| path.to_string_lossy().into_owned()));
                }
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(failure(folder, &error, span)),
                Ok(_) | Err(_) => {}
            }
        }
        Ok(Some(found))
    }
}

/// The functions that give another value each time, and so have none in a plan.
pub fn by_chance(function: Function, arguments: &[Val]) -> Option<Val> {
    match function {
        Function::Timestamp => Some(Val::text(now())),
        Function::Uuid => Some(Val::text(uuid::Uuid::new_v4().to_string())),
        Function::Bcrypt => {
            let cost = arguments.get(1).and_then(|cost| u32::try_from(cost.as_number()?.to_i64()?).ok());
            let cost = cost.filter(|cost| BCRYPT_COSTS.contains(cost)).unwrap_or(USUAL_BCRYPT_COST);
            let hash = bcrypt::hash_with_result(arguments.first()?.as_text()?, cost).ok()?;
            Some(Val::text(hash.format_for_version(bcrypt::Version::TwoA)))
        }
        _ => None,
    }
}
