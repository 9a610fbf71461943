//! The files that a writer gives, whatever its dialect.

use crate::maps::IndexMap;
use crate::model::Sensitivity;

#[derive(Clone, Debug, Default)]
pub struct Configuration {
    pub files: Vec<File>,
    pub copies: Vec<Copied>,
}

/// A file of the input that goes into the result as it is, with its permissions.
#[derive(Clone, Debug)]
pub struct Copied {
    /// As that of a [`File`].
    pub path: String,
    pub bytes: Vec<u8>,
    pub mode: u32,
}

#[derive(Clone, Debug)]
pub struct File {
    /// Relative to the configuration's folder, with `/` between plain names.
    pub path: String,
    pub content: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A file of the root module, or the root template.
    Root,
    /// A file of a called module, or a nested template.
    Module,
    /// A file that an expression reads.
    Embedded,
    /// The given values.
    Values(Sensitivity),
}

/// Each file's place, by the place that it asked for and its content.
#[derive(Debug, Default)]
pub struct Places {
    files: IndexMap<(String, String), String>,
    reserved: Vec<String>,
}

impl Places {
    /// Keeps clear of these paths.
    pub fn around(reserved: impl IntoIterator<Item = String>) -> Self {
        Self { files: IndexMap::default(), reserved: reserved.into_iter().collect() }
    }

    /// `wanted` if it is free. The same file always gets the same place.
    pub fn place(&mut self, wanted: String, content: &str) -> &str {
        let key = (wanted, content.to_owned());
        let place = self.files.get(&key).cloned().unwrap_or_else(|| self.free_place(&key.0));
        self.files.entry(key).or_insert(place)
    }

    /// Places and contents.
    pub fn into_files(self) -> impl Iterator<Item = (String, String)> {
        self.files.into_iter().map(|((_, content), place)| (place, content))
    }

    fn free_place(&self, wanted: &str) -> String {
        let name = wanted.rsplit('/').next().unwrap_or(wanted);
        let (stem, extensions) = name.split_at(name.find('.').unwrap_or(name.len()));
        let mut place = wanted.to_owned();
        for number in 2.. {
            if !self.files.values().chain(&self.reserved).any(|taken| clash(taken, &place)) {
                break;
            }
            place = format!("{stem}-{number}{extensions}");
        }
        place
    }
}

/// Whether one is the other or a folder of it, on a file system that ignores case.
fn clash(left: &str, right: &str) -> bool {
    left.split('/').zip(right.split('/')).all(|(left, right)| left.to_lowercase() == right.to_lowercase())
}

/// The names in a path that are worth keeping. None of them leads out of a folder.
pub fn path_names(path: &str) -> Vec<&str> {
    let mut names: Vec<_> = path.split(['/', '\\']).filter(|name| !matches!(*name, "" | "." | "..")).collect();
    // The folders of an absolute path describe the author's machine.
    if path.starts_with('/') || path.contains(':') {
        names.drain(..names.len().saturating_sub(1));
    }
    names
}
