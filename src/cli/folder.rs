//! Puts a configuration into a folder: all of it, or nothing.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, bail, ensure};
use stackport::model::Sensitivity;
use stackport::output::Copied;
use stackport::terraform::{self, Configuration, Role};

use super::stage::{Stage, Swap, create_parent, holds_file, uninterrupted};

/// Lists what a conversion wrote, so that the next can tell those files from the user's.
const MANIFEST: &str = ".stackport-files";
const MANIFEST_HEADER: &str = "# Written by stackport. `convert --force` removes those that it no longer writes.\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Existing {
    Keep,
    Replace,
}

/// Paths relative to the folder.
#[derive(Debug, Default, serde::Serialize)]
pub struct Written {
    pub files: Vec<String>,
    /// Those of an earlier conversion that this one has no use for.
    pub removed: Vec<String>,
    /// The user's own files that Terraform will load too.
    pub foreign: Vec<String>,
}

struct File<'a> {
    path: &'a str,
    bytes: &'a [u8],
    access: Access,
    /// Whether an expression reads it.
    is_read: bool,
}

#[derive(Clone, Copy)]
enum Access {
    Usual,
    Private,
    /// A key stays private, and a script executable.
    Like(u32),
}

/// Those of the root come first.
fn files_of(configuration: &Configuration) -> Vec<File<'_>> {
    let (roots, others): (Vec<_>, Vec<_>) = configuration.files.iter().partition(|file| file.role == Role::Root);
    let written = roots.into_iter().chain(others).map(|file| File {
        path: &file.path,
        bytes: file.content.as_bytes(),
        access: if file.role == Role::Values(Sensitivity::Secret) { Access::Private } else { Access::Usual },
        is_read: file.role == Role::Embedded,
    });
    let copied = configuration.copies.iter().map(|copy| File {
        path: &copy.path,
        bytes: &copy.bytes,
        access: Access::Like(copy.mode),
        is_read: true,
    });
    written.chain(copied).collect()
}

/// `archive` is the name and the content of one more file.
pub fn write(
    folder: &Path,
    configuration: &Configuration,
    archive: Option<(&str, &[u8])>,
    existing: Existing,
) -> anyhow::Result<Written> {
    let mut files = files_of(configuration);
    files.extend(archive.map(|(path, bytes)| File { path, bytes, access: Access::Usual, is_read: false }));
    let exists = folder.symlink_metadata().is_ok();
    let written = if exists { update(folder, files, existing) } else { uninterrupted(|| create(folder, &files)) };
    written.with_context(|| format!("cannot write to {}", folder.display()))
}

/// Adds files that are not there yet. If a conversion wrote the folder, they count as part of it.
pub fn add(folder: &Path, copies: &[Copied]) -> anyhow::Result<()> {
    for Copied { path, bytes, mode } in copies {
        ensure!(!holds_file(folder, path)?, "{path} cannot be read");
        create_file(&folder.join(path), bytes, Access::Like(*mode))?;
        if holds_file(folder, MANIFEST)? {
            writeln!(fs::OpenOptions::new().append(true).open(folder.join(MANIFEST))?, "{path}")?;
        }
    }
    Ok(())
}

fn create(folder: &Path, files: &[File]) -> anyhow::Result<Written> {
    let folder: PathBuf = std::path::absolute(folder)?.components().collect();
    let parent = folder.parent().unwrap_or(&folder);
    fs::create_dir_all(parent)?;
    let stage = tempfile::Builder::new().prefix(".stackport-").tempdir_in(parent)?;
    let incoming = stage.path().join("incoming");
    fill(&incoming, files)?;
    fs::rename(incoming, &folder)?;
    Ok(Written { files: paths(files), ..Written::default() })
}

fn update(folder: &Path, all: Vec<File>, existing: Existing) -> anyhow::Result<Written> {
    ensure!(folder.is_dir(), "it is not a folder");
    let stage = Stage::lock(folder)?;
    ensure!(
        existing == Existing::Replace || !stage.was_cut_short()?,
        "a conversion into it was cut short; use `--force` to write it again"
    );
    uninterrupted(|| stage.repair(|path| path == MANIFEST || could_be_ours(path)))?;
    let earlier = earlier_files(folder)?;
    let mut files = Vec::new();
    let mut outgoing = Vec::new();
    for file in all {
        if holds_file(folder, file.path)? {
            // A script that is already in its place, as when converting into the template's folder, stays the user's.
            let is_the_users = file.is_read && !earlier.iter().any(|path| path == file.path);
            if is_the_users && fs::read(folder.join(file.path))? == file.bytes {
                continue;
            }
            outgoing.push(file.path);
        }
        files.push(file);
    }
    let incoming = paths(&files);
    let is_stale = |path: &&String| !incoming.contains(path) && holds_file(folder, path).unwrap_or(false);
    let removed: Vec<_> = earlier.iter().filter(is_stale).cloned().collect();
    outgoing.extend(removed.iter().map(String::as_str));
    if let (Existing::Keep, Some(path)) = (existing, outgoing.first()) {
        bail!("it already has {path}; use `--force` to overwrite, or choose another folder");
    }
    outgoing.extend(holds_file(folder, MANIFEST)?.then_some(MANIFEST));

    let foreign = foreign_files(folder, &outgoing)?;
    let is_first = |path: &str| [&earlier, &incoming].iter().any(|all| all.first().is_some_and(|first| first == path));
    outgoing.sort_by_key(|path| !is_first(path));
    let swap = Swap {
        outgoing: outgoing.into_iter().map(str::to_owned).collect(),
        incoming: incoming.iter().cloned().chain([MANIFEST.to_owned()]).collect(),
    };
    uninterrupted(|| {
        stage.swap(&swap, |staged| fill(staged, &files))?;
        removed.iter().for_each(|path| remove_empty_parents(folder, Path::new(path)));
        Ok(())
    })?;
    Ok(Written { files: incoming, removed, foreign })
}

fn fill(folder: &Path, files: &[File]) -> io::Result<()> {
    let mut manifest = MANIFEST_HEADER.to_owned();
    for file in files {
        create_file(&folder.join(file.path), file.bytes, file.access)?;
        manifest.extend([file.path, "\n"]);
    }
    create_file(&folder.join(MANIFEST), manifest.as_bytes(), Access::Usual)
}

fn paths(files: &[File]) -> Vec<String> {
    files.iter().map(|file| file.path.to_owned()).collect()
}

fn create_file(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    create_parent(path)?;
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        options.mode(match access {
            Access::Usual => 0o666,
            Access::Private => 0o600,
            Access::Like(mode) => mode & 0o777 | 0o600,
        });
    }
    options.write(true).create_new(true).open(path)?.write_all(bytes)
}

fn remove_empty_parents(folder: &Path, path: &Path) {
    for parent in path.ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty()) {
        if fs::remove_dir(folder.join(parent)).is_err() {
            return;
        }
    }
}

/// Anyone can edit the manifest, so a line counts only if the writer could have made it.
fn earlier_files(folder: &Path) -> anyhow::Result<Vec<String>> {
    if !holds_file(folder, MANIFEST)? {
        return Ok(Vec::new());
    }
    let manifest = fs::read_to_string(folder.join(MANIFEST)).with_context(|| format!("cannot read {MANIFEST}"))?;
    Ok(manifest.lines().filter(|line| could_be_ours(line)).map(str::to_owned).collect())
}

fn could_be_ours(path: &str) -> bool {
    let is_plain = |part: Component| matches!(part, Component::Normal(name) if !super::disk::is_hidden(name));
    !path.is_empty()
        && !path.starts_with('#')
        && !terraform::is_state(path)
        && Path::new(path).components().all(is_plain)
}

fn foreign_files(folder: &Path, outgoing: &[&str]) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| terraform::is_loaded(name) && !outgoing.contains(&name.as_str()));
    names.sort();
    Ok(names)
}
