//! `.terraform.lock.hcl`, which fixes the version and the checksums of each provider.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use hcl_edit::structure::Block;
use semver::Version;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::Source;

pub const LOCK_FILE: &str = ".terraform.lock.hcl";

#[derive(Default)]
pub struct Locks(pub BTreeMap<Source, Lock>);

#[derive(Clone)]
pub struct Lock {
    pub version: Version,
    /// `h1:` is that of an unpacked package, and `zh:` that of an archive.
    pub hashes: BTreeSet<String>,
}

impl Locks {
    /// There are none if there is no file. The error is the reason.
    pub fn read(root: &Path) -> Result<Self, String> {
        let text = match fs::read_to_string(root.join(LOCK_FILE)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            text => text.map_err(|error| error.to_string())?,
        };
        let body = hcl_edit::parser::parse_body(text.trim_start_matches('\u{feff}'))
            .map_err(|error| format!("line {} is not HCL", error.location().line()))?;
        let locks = body.get_blocks("provider").map(lock).collect::<Option<_>>();
        locks.map(Self).ok_or_else(|| "a `provider` block has no proper address, version or hashes".to_owned())
    }

    /// With the address under which it is locked.
    pub fn get(&self, source: &Source) -> Option<(&Source, &Lock)> {
        self.0.get_key_value(source).or_else(|| self.0.iter().find(|(locked, _)| locked.is_same(source)))
    }
}

fn lock(block: &Block) -> Option<(Source, Lock)> {
    let value = |name| block.body.get_attribute(name).map(|attribute| &attribute.value);
    let hashes = match value("hashes") {
        Some(hashes) => hashes.as_array()?.iter().map(|hash| hash.as_str().map(String::from)).collect::<Option<_>>()?,
        None => BTreeSet::new(),
    };
    Some((Source::parse(block.labels.first()?)?, Lock { version: value("version")?.as_str()?.parse().ok()?, hashes }))
}

/// The `h1:` checksum of a folder, which is Go's for a module: that of the sorted list of its files' checksums.
pub fn folder_hash(folder: &Path) -> io::Result<String> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if !entry.path().is_dir() {
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            files.insert(name.to_string_lossy().into_owned(), file_hash(&mut File::open(entry.path())?)?);
        }
    }
    let list: String = files.iter().map(|(name, hash)| format!("{hash}  {name}\n")).collect();
    Ok(format!("h1:{}", BASE64_STANDARD.encode(Sha256::digest(list))))
}

/// SHA-256, in hexadecimal.
pub fn file_hash(file: &mut File) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(file, &mut hasher)?;
    Ok(hex::encode(hasher.finalize()))
}
