//! Projects of many files, and the reading of JSON results.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use crate::Project;

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| project.write(name, content));
        project
    }

    /// The [`files`] of a text.
    pub fn of(text: &str) -> Self {
        Self::with(&files(text))
    }

    pub fn copy_of(folder: &Path) -> Self {
        let project = Self::with(&[]);
        project.copy_in(folder, "");
        project
    }

    pub fn copy_in(&self, folder: &Path, name: &str) {
        for entry in WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file()) {
            let path = self.path(name).join(entry.path().strip_prefix(folder).unwrap());
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, fs::read(entry.path()).unwrap()).unwrap();
        }
    }
}

/// A line `--- NAME` starts a file. What comes before the first is `main.tf`.
pub fn files(text: &str) -> Vec<(&str, &str)> {
    let mut parts = text.split("--- ");
    let main = parts.next().filter(|main| !main.is_empty()).map(|main| ("main.tf", main));
    main.into_iter().chain(parts.map(|part| part.split_once('\n').unwrap())).collect()
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Each Terraform root of the corpus, as the folder of its repository and its path in that.
pub fn corpus_roots() -> Vec<(PathBuf, String)> {
    let corpus = in_repository("../shared/corpus");
    let index = fs::read_to_string(corpus.join("INDEX.tsv")).unwrap();
    let paths = index.lines().filter_map(|row| row.strip_prefix("terraform\tterraform/")?.split('\t').next());
    let split = paths.map(|path| path.split_once('/').unwrap_or((path, ".")));
    let roots: Vec<_> = split.map(|(top, inside)| (corpus.join("terraform").join(top), inside.to_owned())).collect();
    assert!(!roots.is_empty());
    roots
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
