//! Puts a configuration into a folder: all of it, or nothing.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, bail, ensure};
use stackport::model::Sensitivity;
use stackport::output::Copied;
use stackport::terraform::{self, Configuration, Role};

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

fn files_of(configuration: &Configuration) -> Vec<File<'_>> {
    let written = configuration.files.iter().map(|file| File {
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
    let written =
        if folder.symlink_metadata().is_ok() { update(folder, files, existing) } else { create(folder, &files) };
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
    let stage = Stage::fill(parent, files)?;
    fs::rename(stage.incoming(), &folder)?;
    Ok(Written { files: paths(files), ..Written::default() })
}

fn update(folder: &Path, all: Vec<File>, existing: Existing) -> anyhow::Result<Written> {
    ensure!(folder.is_dir(), "it is not a folder");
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
    let stage = Stage::fill(folder, &files)?;
    let out = outgoing.iter().map(|path| (folder.join(path), stage.outgoing().join(path)));
    let names = incoming.iter().map(String::as_str).chain([MANIFEST]);
    let moves: Vec<_> = out.chain(names.map(|path| (stage.incoming().join(path), folder.join(path)))).collect();
    move_all(&moves)?;
    for path in &removed {
        remove_empty_parents(folder, Path::new(path));
    }
    Ok(Written { files: incoming, removed, foreign })
}

/// A temporary folder on the destination's file system, so that moving out of it is one rename.
struct Stage(tempfile::TempDir);

impl Stage {
    fn fill(parent: &Path, files: &[File]) -> io::Result<Self> {
        let stage = Self(tempfile::Builder::new().prefix(".stackport-").tempdir_in(parent)?);
        let mut manifest = MANIFEST_HEADER.to_owned();
        for file in files {
            create_file(&stage.incoming().join(file.path), file.bytes, file.access)?;
            manifest.extend([file.path, "\n"]);
        }
        create_file(&stage.incoming().join(MANIFEST), manifest.as_bytes(), Access::Usual)?;
        Ok(stage)
    }

    fn incoming(&self) -> PathBuf {
        self.0.path().join("incoming")
    }

    fn outgoing(&self) -> PathBuf {
        self.0.path().join("outgoing")
    }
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

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Undoes the earlier moves if one fails.
fn move_all(moves: &[(PathBuf, PathBuf)]) -> io::Result<()> {
    for (done, (from, to)) in moves.iter().enumerate() {
        if let Err(error) = create_parent(to).and_then(|()| fs::rename(from, to)) {
            moves.iter().take(done).rev().try_for_each(|(from, to)| fs::rename(to, from))?;
            return Err(error);
        }
    }
    Ok(())
}

fn remove_empty_parents(folder: &Path, path: &Path) {
    for parent in path.ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty()) {
        if fs::remove_dir(folder.join(parent)).is_err() {
            return;
        }
    }
}

/// Whether a regular file is at `path`. Fails if anything else is in its way, such as a link.
fn holds_file(folder: &Path, path: &str) -> anyhow::Result<bool> {
    let mut reached = PathBuf::new();
    for name in Path::new(path) {
        reached.push(name);
        let kind = match folder.join(&reached).symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
            found => found?.file_type(),
        };
        let shown = reached.display();
        ensure!(!kind.is_symlink(), "{shown} is a link, which stackport does not write through; remove it");
        let fits = if reached == Path::new(path) { kind.is_file() } else { kind.is_dir() };
        ensure!(fits, "{shown} is in the way of the file {path}; move it");
    }
    Ok(true)
}

/// Anyone can edit the manifest, so a line counts only if the writer could have made it.
fn earlier_files(folder: &Path) -> anyhow::Result<Vec<String>> {
    if !holds_file(folder, MANIFEST)? {
        return Ok(Vec::new());
    }
    let is_plain = |part: Component| matches!(part, Component::Normal(name) if !super::disk::is_hidden(name));
    let could_be_ours = |line: &&str| {
        !line.is_empty()
            && !line.starts_with('#')
            && !terraform::is_state(line)
            && Path::new(line).components().all(is_plain)
    };
    let manifest = fs::read_to_string(folder.join(MANIFEST)).with_context(|| format!("cannot read {MANIFEST}"))?;
    Ok(manifest.lines().filter(could_be_ours).map(str::to_owned).collect())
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
