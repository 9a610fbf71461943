//! Prepares a root: installs its providers, and records them in its lock file.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use semver::Version;

use super::cache::{self, Entry};
use super::lock::{self, LOCK_FILE, Lock, Locks};
use super::registry::{Registry, Release};
use super::{Finder, PREPARED, Package, Requirement, Source, Unpacked, Wanted, platform, signature};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::eval::Failure;

pub struct Installation {
    /// Where downloads are kept.
    pub cache: PathBuf,
    /// Whether to choose versions anew, whatever the lock file says.
    pub upgrade: bool,
    /// Whether to take a provider for which its registry has no key.
    pub allow_unsigned: bool,
}

pub struct Installed {
    pub package: Package,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A mirror, the cache or the root had it already.
    Disk,
    /// With the id of the key that signed it, if any did.
    Registry(Option<String>),
}

/// A package with the checksums that vouch for it.
struct Obtained {
    unpacked: Unpacked,
    hashes: BTreeSet<String>,
    origin: Origin,
}

impl Finder {
    /// Takes the providers from the mirrors if there are any, and else from their registries. Unless all can be had,
    /// the root stays as it is.
    pub fn install(&self, requirements: &[Requirement], how: &Installation) -> Result<Vec<Installed>, Vec<Diagnostic>> {
        let before = self.locks().map_err(|failure| vec![*failure])?;
        let (none, mut failures, mut chosen) = (Locks::default(), Vec::new(), Vec::new());
        for requirement in requirements.iter().filter(|requirement| !requirement.source.is_built_in()) {
            let wanted = Wanted::new(requirement, if how.upgrade { &none } else { &before });
            match wanted.and_then(|wanted| Ok((self.obtain(&wanted, how)?, wanted))) {
                Ok(pair) => chosen.push(pair),
                Err(failure) => failures.push(*failure),
            }
        }
        if !failures.is_empty() {
            return Err(failures);
        }
        self.prepare(chosen, &before).map_err(|error| {
            let cause = format!("{} cannot be prepared: {error}", self.root.join(PREPARED).display());
            vec![Diagnostic::error(Code::NotInstalled, Span::NONE, cause).cure("make the stack's folder writable")]
        })
    }

    fn prepare(&self, chosen: Vec<(Obtained, Wanted)>, before: &Locks) -> io::Result<Vec<Installed>> {
        let (mut locks, mut installed) = (before.clone(), Vec::new());
        for (Obtained { unpacked, mut hashes, origin }, Wanted { source, constraints, .. }) in chosen {
            link(&unpacked.folder, &place(&self.root.join(PREPARED), source, &unpacked.version))?;
            // Checksums that were made on other platforms stay.
            let same = before
                .0
                .get(source)
                .filter(|lock| lock.version == unpacked.version && !lock.hashes.is_disjoint(&hashes));
            hashes.extend(same.into_iter().flat_map(|lock| lock.hashes.clone()));
            let lock = Lock { version: unpacked.version.clone(), constraints: constraints.to_string(), hashes };
            locks.0.insert(source.clone(), lock);
            installed.push(Installed { package: Package { source: source.clone(), unpacked: Some(unpacked) }, origin });
        }
        if locks != *before {
            locks.write(&self.root)?;
        }
        Ok(installed)
    }

    fn obtain(&self, wanted: &Wanted, how: &Installation) -> Result<Obtained, Failure> {
        let unpacked = match self.plugin_dirs.is_empty() {
            false => self.search(wanted, &self.plugin_dirs)?,
            true => {
                // Without a checksum, nothing tells that a copy on the disk is the registry's.
                let places = [self.root.join(PREPARED), how.cache.clone()];
                let Some(Ok(present)) = wanted.hashes().map(|_| self.search(wanted, &places)) else {
                    return download(wanted, how);
                };
                present
            }
        };
        let hash = lock::folder_hash(&unpacked.folder).map_err(|error| wanted.unavailable(error))?;
        Ok(Obtained { unpacked, hashes: [hash].into(), origin: Origin::Disk })
    }
}

impl Wanted<'_> {
    fn unavailable(&self, reason: impl std::fmt::Display) -> Failure {
        let cure = "check its `source` and `version`, or name a mirror with `--plugin-dir`";
        self.error(Code::NotInstalled, format!("the provider {self} cannot be installed: {reason}"), cure)
    }

    fn untrusted(&self, reason: &str, cure: &str) -> Failure {
        self.error(Code::Untrusted, format!("the provider {self} is refused: {reason}"), cure)
    }

    fn forged(&self, reason: &str) -> Failure {
        self.untrusted(reason, "try again, and tell its publisher if this stays")
    }
}

fn download(wanted: &Wanted, how: &Installation) -> Result<Obtained, Failure> {
    let registry = Registry::discover(wanted.source).map_err(|reason| wanted.unavailable(reason))?;
    let version = choose(&registry, wanted).map_err(|reason| wanted.unavailable(reason))?;
    let release = registry.release(&version).map_err(|reason| wanted.unavailable(reason))?;
    let (mut hashes, signer) = checksums(&registry, &release, wanted, how)?;

    let entry = Entry(place(&how.cache, wanted.source, &version));
    let hash = match entry.intact(&release.shasum) {
        Some(hash) => locked(wanted, &release, hash)?,
        None => fetch(&registry, &release, &entry, wanted)?,
    };
    hashes.insert(hash);
    let unpacked = Unpacked::at(entry.0, wanted.source, version);
    let unpacked = unpacked.ok_or_else(|| wanted.unavailable("its archive has no program of its name"))?;
    Ok(Obtained { unpacked, hashes, origin: Origin::Registry(signer) })
}

fn choose(registry: &Registry, wanted: &Wanted) -> Result<Version, String> {
    let versions = registry.versions()?;
    versions.iter().rfind(|version| wanted.allows(version)).cloned().ok_or_else(|| match versions.last() {
        Some(newest) => format!("its registry has no such version, and the newest is {newest}"),
        None => "its registry has no version that speaks protocol 5 or 6".to_owned(),
    })
}

/// The `zh:` checksums to record, and the key that signed them.
fn checksums(
    registry: &Registry,
    release: &Release,
    wanted: &Wanted,
    how: &Installation,
) -> Result<(BTreeSet<String>, Option<String>), Failure> {
    let document = |address: &str| registry.document(address).map_err(|reason| wanted.unavailable(reason));
    let (list, keys) = (document(&release.shasums_url)?, release.keys());
    let signer =
        if keys.is_empty() {
            if !how.allow_unsigned && wanted.hashes().is_none() {
                return Err(wanted.untrusted("its registry has no key for it", "accept that with `--allow-unsigned`"));
            }
            None
        } else {
            let signer = signature::signer(&list, &document(&release.shasums_signature_url)?, keys);
            Some(signer.ok_or_else(|| {
                wanted.forged("no key in its registry has made a signature of its checksums that holds")
            })?)
        };
    let list = String::from_utf8_lossy(&list);
    let lines: Vec<_> =
        list.lines().filter_map(|line| line.split_once(' ')).map(|(hash, name)| (hash, name.trim())).collect();
    if !lines.iter().any(|(hash, name)| *hash == release.shasum && name.trim_start_matches('*') == release.filename) {
        return Err(wanted.forged("its publisher's checksums do not list the archive that its registry offers"));
    }
    // Only a signature vouches for the archives of other platforms.
    let hashes = lines.into_iter().map(|(hash, _)| hash).filter(|hash| signer.is_some() || *hash == release.shasum);
    Ok((hashes.filter(|hash| hex::decode(hash).is_ok()).map(|hash| format!("zh:{hash}")).collect(), signer))
}

/// Gives the `h1:` checksum. Nothing enters the cache before it has passed every check.
fn fetch(registry: &Registry, release: &Release, entry: &Entry, wanted: &Wanted) -> Result<String, Failure> {
    let failed = |error: io::Error| wanted.unavailable(error);
    let scratch = entry.scratch().map_err(failed)?;
    let (archive, unpacked) = (scratch.path().join("archive"), scratch.path().join("unpacked"));
    let mut file = File::create(&archive).map_err(failed)?;
    registry.download(&release.download_url, &mut file).map_err(|reason| wanted.unavailable(reason))?;
    if lock::file_hash(&archive).map_err(failed)? != release.shasum {
        return Err(wanted.forged("its archive does not have the checksum that its publisher gives"));
    }
    File::open(&archive).and_then(|file| cache::unpack(file, &unpacked)).map_err(failed)?;
    let hash = locked(wanted, release, lock::folder_hash(&unpacked).map_err(failed)?)?;
    entry.fill(&unpacked, &release.shasum, &hash).map_err(failed)?;
    Ok(hash)
}

/// Passes the `h1:` checksum on, if the lock file knows it or the archive's.
fn locked(wanted: &Wanted, release: &Release, hash: String) -> Result<String, Failure> {
    let archive = format!("zh:{}", release.shasum);
    if wanted.hashes().is_none_or(|hashes| hashes.contains(&hash) || hashes.contains(&archive)) {
        return Ok(hash);
    }
    let cure = "find out why it changed; if you trust it, remove the provider's block from that file";
    Err(wanted.untrusted(&format!("it matches no checksum in {LOCK_FILE}"), cure))
}

fn place(mirror: &Path, source: &Source, version: &Version) -> PathBuf {
    mirror.join(source.to_string()).join(version.to_string()).join(platform().join("_"))
}

fn link(folder: &Path, place: &Path) -> io::Result<()> {
    let folder = folder.canonicalize()?;
    if place.canonicalize().is_ok_and(|present| present == folder) {
        return Ok(());
    }
    cache::remove(place)?;
    fs::create_dir_all(place.parent().unwrap_or(place))?;
    symlink(folder, place)
}
