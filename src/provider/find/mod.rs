//! Finds a provider's program on this machine, or brings it there.

mod cache;
mod install;
mod lock;
mod registry;
mod signature;
mod source;
mod versions;

use std::collections::BTreeSet;
use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

pub use install::{Installation, Installed, Origin};
pub(crate) use registry::tls;
pub use semver::Version;
pub use source::Source;

use crate::diagnostics::{Code, Diagnostic, Span, Spanned};
use crate::eval::Failure;
use lock::{LOCK_FILE, Lock, Locks};
use versions::Constraints;

/// Where `init` puts providers, below the root.
const PREPARED: &str = ".terraform/providers";

#[derive(Clone, Debug)]
pub struct Requirement {
    pub source: Source,
    /// The constraint of each module that has one.
    pub versions: Vec<Spanned<String>>,
    pub span: Span,
}

pub struct Finder {
    /// Unpacked mirrors. If there are any, nothing else is searched.
    pub plugin_dirs: Vec<PathBuf>,
    /// The folder that has the lock file, and that `init` prepares.
    pub root: PathBuf,
}

/// A provider that is ready to start.
#[derive(Clone, Debug)]
pub struct Package {
    pub source: Source,
    /// `None` for the built-in provider.
    unpacked: Option<Unpacked>,
}

#[derive(Clone, Debug)]
struct Unpacked {
    version: Version,
    folder: PathBuf,
    program: PathBuf,
}

/// A requirement with what the lock file says of it.
struct Wanted<'a> {
    source: &'a Source,
    constraints: Constraints,
    lock: Option<&'a Lock>,
    span: Span,
}

impl Package {
    pub fn version(&self) -> Option<&Version> {
        self.unpacked.as_ref().map(|unpacked| &unpacked.version)
    }

    pub(super) fn program(&self) -> Option<&Path> {
        self.unpacked.as_ref().map(|unpacked| unpacked.program.as_path())
    }
}

impl fmt::Display for Package {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.version() {
            Some(version) => write!(out, "{} {version}", self.source.short()),
            None => out.write_str("the built-in provider"),
        }
    }
}

impl Finder {
    /// The locked version, or else the newest that meets the constraints. This never uses the network.
    pub fn find(&self, requirement: &Requirement) -> Result<Package, Failure> {
        let source = requirement.source.clone();
        if source.is_built_in() {
            return Ok(Package { source, unpacked: None });
        }
        let (locks, prepared) = (self.locks()?, [self.root.join(PREPARED)]);
        let mirrors = if self.plugin_dirs.is_empty() { &prepared } else { self.plugin_dirs.as_slice() };
        Ok(Package { source, unpacked: Some(self.search(&Wanted::new(requirement, &locks)?, mirrors)?) })
    }

    fn locks(&self) -> Result<Locks, Failure> {
        Locks::read(&self.root).map_err(|reason| {
            let cause = format!("{} cannot be read: {reason}", self.root.join(LOCK_FILE).display());
            Diagnostic::error(Code::UnreadableFile, Span::NONE, cause).cure("restore it from version control").into()
        })
    }

    fn search(&self, wanted: &Wanted, mirrors: &[PathBuf]) -> Result<Unpacked, Failure> {
        let mut present: Vec<_> = mirrors.iter().flat_map(|mirror| in_mirror(mirror, wanted.source)).collect();
        present.sort_by(|one, other| other.version.cmp(&one.version));

        let mut fitting = present.iter().filter(|found| wanted.allows(&found.version)).peekable();
        let Some(first) = fitting.peek().copied() else { return Err(self.missing(wanted, mirrors, &present)) };
        let cause = format!("{} matches no checksum in {LOCK_FILE}", first.folder.display());
        let cure = "run `stackport init`; if you trust this copy, remove the provider's block from that file";
        fitting.find(|found| wanted.trusts(found)).cloned().ok_or_else(|| wanted.error(Code::Untrusted, cause, cure))
    }

    fn missing(&self, wanted: &Wanted, mirrors: &[PathBuf], present: &[Unpacked]) -> Failure {
        let places: Vec<_> = mirrors.iter().map(|mirror| mirror.display().to_string()).collect();
        let mut versions: Vec<_> = present.iter().map(|found| found.version.to_string()).collect();
        versions.dedup();
        let others = if versions.is_empty() { String::new() } else { format!(", which has {}", versions.join(", ")) };
        let cause = format!("the provider {wanted} is not in {}{others}", places.join(" or "));
        let Source { namespace, name, .. } = wanted.source;
        let cure = match self.plugin_dirs.is_empty() {
            true => "install it with `stackport init`, or name a mirror with `--plugin-dir`".to_owned(),
            false => format!("put its program into HOST/{namespace}/{name}/VERSION/{} there", platform().join("_")),
        };
        wanted.error(Code::NotInstalled, cause, &cure)
    }
}

impl<'a> Wanted<'a> {
    fn new(requirement: &'a Requirement, locks: &'a Locks) -> Result<Self, Failure> {
        let (constraints, locked) = (Constraints::parse(&requirement.versions)?, locks.get(&requirement.source));
        let source = locked.map_or(&requirement.source, |(source, _)| source);
        let wanted = Self { source, constraints, lock: locked.map(|(_, lock)| lock), span: requirement.span };
        match wanted.lock.filter(|lock| !wanted.constraints.allow(&lock.version)) {
            Some(Lock { version, .. }) => {
                let (name, constraints) = (source.short(), &wanted.constraints);
                let cause = format!("{LOCK_FILE} fixes {name} at {version}, which does not meet `{constraints}`");
                Err(wanted.error(Code::BadVersion, cause, "choose anew with `stackport init --upgrade`"))
            }
            None => Ok(wanted),
        }
    }

    fn allows(&self, version: &Version) -> bool {
        self.lock.map_or_else(|| self.constraints.allow(version), |lock| lock.version == *version)
    }

    /// Those of the lock file, if it has any.
    fn hashes(&self) -> Option<&BTreeSet<String>> {
        self.lock.map(|lock| &lock.hashes).filter(|hashes| !hashes.is_empty())
    }

    fn trusts(&self, found: &Unpacked) -> bool {
        self.hashes().is_none_or(|hashes| lock::folder_hash(&found.folder).is_ok_and(|hash| hashes.contains(&hash)))
    }

    fn error(&self, code: Code, cause: String, cure: &str) -> Failure {
        Diagnostic::error(code, self.span, cause).cure(cure).into()
    }
}

impl fmt::Display for Wanted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.source.short())?;
        match self.lock {
            Some(lock) => write!(out, " {} (from {LOCK_FILE})", lock.version),
            None if self.constraints.is_empty() => Ok(()),
            None => write!(out, " `{}`", self.constraints),
        }
    }
}

impl Unpacked {
    fn at(folder: PathBuf, source: &Source, version: Version) -> Option<Self> {
        let is_program = |(name, path): &(String, PathBuf)| {
            let rest = name.strip_prefix("terraform-provider-").and_then(|rest| rest.strip_prefix(source.name()));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['_', '.'])) && path.is_file()
        };
        let (_, program) = entries(&folder).into_iter().find(is_program)?;
        Some(Self { version, folder, program })
    }
}

/// The operating system and the processor, as Go names them.
fn platform() -> [&'static str; 2] {
    [OS, ARCH].map(|name| match name {
        "macos" => "darwin",
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    })
}

/// The versions in `HOST/NAMESPACE/NAME/VERSION/OS_ARCH` under any host, but the source's own first.
fn in_mirror(mirror: &Path, source: &Source) -> Vec<Unpacked> {
    let mut hosts = entries(mirror);
    hosts.sort_by_key(|(host, _)| *host != source.host);
    let named = |folders: Vec<(String, PathBuf)>, wanted: &str| {
        let inner = folders.into_iter().flat_map(|(_, folder)| entries(&folder));
        inner.filter(|(name, _)| name.to_lowercase() == wanted).collect::<Vec<_>>()
    };
    let versions =
        named(named(hosts, &source.namespace), &source.name).into_iter().flat_map(|(_, folder)| entries(&folder));
    let unpacked = |(version, folder): (String, PathBuf)| {
        Unpacked::at(folder.join(platform().join("_")), source, version.parse().ok()?)
    };
    versions.filter_map(unpacked).collect()
}

/// By name. A folder that cannot be read has none.
fn entries(folder: &Path) -> Vec<(String, PathBuf)> {
    let found = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut entries: Vec<_> =
        found.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path()))).collect();
    entries.sort();
    entries
}
