//! `.terraform.lock.hcl`, which fixes the version and the checksums of each provider.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use hcl_edit::structure::Block;
use semver::Version;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::Source;
use crate::eval::Val;

pub const LOCK_FILE: &str = ".terraform.lock.hcl";

#[derive(Clone, Default, PartialEq)]
pub struct Locks(pub BTreeMap<Source, Lock>);

#[derive(Clone, PartialEq)]
pub struct Lock {
    pub version: Version,
    /// Those under which the version was chosen. They only inform.
    pub constraints: String,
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

    /// All at once or not at all, laid out as OpenTofu does.
    pub fn write(&self, root: &Path) -> io::Result<()> {
        let mut file = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o666)).tempfile_in(root)?;
        writeln!(file, "# `stackport init` and `tofu init` keep this file. It belongs in version control.")?;
        for (source, Lock { version, constraints, hashes }) in &self.0 {
            writeln!(file, "\nprovider \"{source}\" {{")?;
            match constraints.as_str() {
                "" => writeln!(file, "  version = \"{version}\"")?,
                _ => writeln!(file, "  version     = \"{version}\"\n  constraints = {}", Val::verbatim(constraints))?,
            }
            let hashes: String = hashes.iter().map(|hash| format!("    {},\n", Val::verbatim(hash))).collect();
            writeln!(file, "  hashes = [\n{hashes}  ]\n}}")?;
        }
        file.persist(root.join(LOCK_FILE))?;
        Ok(())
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
    let version = value("version")?.as_str()?.parse().ok()?;
    let constraints = value("constraints").and_then(|text| text.as_str()).unwrap_or_default().to_owned();
    Some((Source::parse(block.labels.first()?)?, Lock { version, constraints, hashes }))
}

/// The `h1:` checksum of a folder, which is Go's for a module: that of the sorted list of its files' checksums.
pub fn folder_hash(folder: &Path) -> io::Result<String> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if !entry.path().is_dir() {
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            files.insert(name.to_string_lossy().into_owned(), file_hash(entry.path())?);
        }
    }
    let list: String = files.iter().map(|(name, hash)| format!("{hash}  {name}\n")).collect();
    Ok(format!("h1:{}", BASE64_STANDARD.encode(Sha256::digest(list))))
}

/// SHA-256, in hexadecimal.
pub fn file_hash(path: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut File::open(path)?, &mut hasher)?;
    Ok(hex::encode(hasher.finalize()))
}
