//! Holds the library to the rule in `src/lib.rs`: a stage imports only the stages before it, and does no I/O
//! unless it is at the edge.

#![expect(clippy::unwrap_used, reason = "a helper that fails is a test that fails")]

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// The stages that drive the outside world.
const EDGE: [&str; 5] = ["adopt", "openstack", "provider", "provision", "engine"];
const IO_MODULES: [&str; 5] = ["env", "fs", "io", "os", "process"];
/// What reaches the outside without naming one of those modules.
const IO_WORDS: [&str; 13] = [
    "print!",
    "println!",
    "dbg!",
    "TcpStream",
    "UdpSocket",
    ".canonicalize()",
    ".exists()",
    ".is_dir()",
    ".is_file()",
    ".read_dir()",
    "glob::glob",
    "tempfile::",
    "walkdir::",
];

struct Source {
    /// Relative to `src`.
    path: PathBuf,
    /// Without comments and unit tests.
    code: String,
}

impl Source {
    fn stages_used(&self) -> Vec<String> {
        let depth = self.path.iter().count() - usize::from(self.path.ends_with("mod.rs"));
        names_after("crate::", &self.code.replace(&"super::".repeat(depth), "crate::"))
    }

    fn io_used(&self) -> Vec<String> {
        let mut used = names_after("std::", &self.code);
        used.retain(|name| IO_MODULES.contains(&name.as_str()));
        used.extend(IO_WORDS.into_iter().filter(|word| self.code.contains(word)).map(String::from));
        used
    }
}

fn src() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The stages from the bottom up. Those that no blank line parts, as the dialects, are one layer.
fn layers() -> Vec<Vec<String>> {
    let stage = |line: &str| Some(line.strip_prefix("pub mod ")?.trim_end_matches(';').to_owned());
    let lib = fs::read_to_string(src().join("lib.rs")).unwrap();
    let lines: Vec<_> = lib.lines().collect();
    lines.split(|line| line.is_empty()).map(|lines| lines.iter().copied().filter_map(stage).collect()).collect()
}

fn sources(stage: &str) -> Vec<Source> {
    let is_for_tests = |path: &Path| path.with_extension("").iter().any(|name| name == "tests" || name == "fixtures");
    let mut sources = Vec::new();
    for entry in WalkDir::new(src()).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(src()).unwrap().to_owned();
        if path.extension() == Some("rs".as_ref()) && path.with_extension("").starts_with(stage) && !is_for_tests(&path)
        {
            let text = fs::read_to_string(entry.path()).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
            sources.push(Source { path, code: code.join("\n") });
        }
    }
    assert!(!sources.is_empty(), "{stage} has no files");
    sources
}

/// The names that follow `prefix` in paths: `a` in `prefix::a::b`, and `a` and `c` in `prefix::{a::{b}, c}`.
fn names_after(prefix: &str, code: &str) -> Vec<String> {
    let name = |text: &str| text.trim_start().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let mut names: Vec<String> = Vec::new();
    for rest in code.split(prefix).skip(1) {
        names.push(name(rest));
        let mut depth = 0;
        for (offset, letter) in rest.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            match (depth, letter) {
                (0, _) => break,
                (1, '{' | ',') => names.push(name(&rest[offset + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn a_stage_imports_only_from_the_layers_below_it() {
    let mut below = Vec::new();
    for layer in layers() {
        for stage in &layer {
            for source in sources(stage) {
                for used in source.stages_used() {
                    assert!(used == *stage || below.contains(&used), "{} imports {used}", source.path.display());
                }
            }
        }
        below.extend(layer);
    }
}

#[test]
fn the_dialects_are_one_layer() {
    assert!(layers().iter().any(|layer| ["hot", "terraform"].iter().all(|dialect| layer.iter().any(|s| s == dialect))));
}

#[test]
fn no_stage_but_those_at_the_edge_does_io() {
    let inner = layers().into_iter().flatten().filter(|stage| !EDGE.contains(&stage.as_str()));
    for source in inner.flat_map(|stage| sources(&stage)) {
        assert_eq!(source.io_used(), [""; 0], "{} does I/O", source.path.display());
    }
}

#[test]
fn each_way_to_write_an_import_is_seen() {
    let source = |path: &str, code: &str| Source { path: path.into(), code: code.to_owned() };
    assert_eq!(source("a/mod.rs", "use crate::{b::{c, d}, e}; super::f::g()").stages_used(), ["b", "e", "f"]);
    assert_eq!(source("a/b.rs", "use super::c; use super::super::d;").stages_used(), ["d"]);
    assert_eq!(source("a.rs", "use std::{fmt, fs}; path.exists()").io_used(), ["fs", ".exists()"]);
}
