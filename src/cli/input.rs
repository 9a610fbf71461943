//! Turns the arguments about reading into what the pipeline takes.

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use stackport::files::{Document, FileError};
use stackport::hot::lower::StackName;
use stackport::hot::read::Request;

use super::arguments::Reading;
use super::disk::{self, Disk};

const STANDARD_INPUT: &str = "<stdin>";

/// Reads a file that the user named. It may be a pipe, as with `-e <(decrypt secrets.yaml)`.
pub fn document(path: &Path) -> anyhow::Result<Document> {
    let (path, bytes) = if path == Path::new("-") {
        (PathBuf::from(STANDARD_INPUT), disk::read_limited(std::io::stdin().lock()))
    } else {
        (path.to_owned(), disk::read_file(path))
    };
    let bytes = bytes.map_err(|error| {
        let reason = match error {
            FileError::NotFound => "there is no such file".to_owned(),
            FileError::OutsideRoot { root } => format!("it is outside {}", root.display()),
            FileError::TooLarge { limit_bytes } => format!("it is larger than {} MiB", limit_bytes >> 20),
            FileError::Unreadable(reason) => reason,
        };
        anyhow!("cannot read {}: {reason}", path.display())
    })?;
    Ok(Document { path, bytes })
}

/// What all the templates of one run are read with.
pub struct Setting<'a> {
    reading: &'a Reading,
    environments: Vec<Document>,
    value_files: Vec<Document>,
}

impl<'a> Setting<'a> {
    pub fn load(reading: &'a Reading) -> anyhow::Result<Self> {
        let documents = |paths: &[PathBuf]| paths.iter().map(|path| document(path)).collect::<anyhow::Result<_>>();
        Ok(Self {
            reading,
            environments: documents(&reading.environments)?,
            value_files: documents(&reading.value_files)?,
        })
    }

    pub fn request(&self, template: Document) -> Request {
        Request {
            template,
            environments: self.environments.clone(),
            value_files: self.value_files.clone(),
            parameters: self.reading.parameters.clone(),
        }
    }

    /// An environment adds no root of its own: one kept in a home folder would open all of that to the template.
    pub fn disk(&self, template: &Path) -> anyhow::Result<Disk> {
        self.reading.root.as_deref().map_or_else(|| Disk::around(template), Disk::under)
    }

    pub fn stack_name(&self, template: &Path) -> StackName {
        let stem = template.file_stem().filter(|_| template != Path::new(STANDARD_INPUT));
        let default = stem.map_or_else(|| "stack".to_owned(), |stem| stem.to_string_lossy().into_owned());
        StackName { default, given: self.reading.stack_name.clone() }
    }
}
