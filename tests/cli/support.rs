//! Projects of many files, and the reading of JSON results.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use crate::Project;

/// Contents by relative path.
pub type Files = BTreeMap<String, Vec<u8>>;

impl Project {
    pub fn files_in(&self, folder: &str) -> Files {
        let files = WalkDir::new(self.path(folder)).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let name = |path: &Path| path.strip_prefix(self.path(folder)).unwrap().display().to_string();
        files.map(|file| (name(file.path()), fs::read(file.path()).unwrap())).collect()
    }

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

pub struct Random(pub fastrand::Rng);

impl Random {
    pub fn seeded(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.usize(..limit)
    }

    pub fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }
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
