//! Downloaded providers, as an unpacked mirror that all of a user's stacks share.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use super::lock::folder_hash;
use super::registry::LARGEST_PACKAGE;

/// The place of one version for this platform.
pub struct Entry(pub PathBuf);

impl Entry {
    /// Lies beside the folder, and has the checksums of the archive and of what was unpacked from it.
    fn receipt(&self) -> PathBuf {
        self.0.with_extension("sums")
    }

    /// The `h1:` checksum, if the entry still holds what the archive with this SHA-256 did.
    pub fn intact(&self, archive_hash: &str) -> Option<String> {
        let (receipt, hash) = (fs::read_to_string(self.receipt()).ok()?, folder_hash(&self.0).ok()?);
        (receipt == format!("zh:{archive_hash} {hash}\n")).then_some(hash)
    }

    /// A folder beside the entry, so that what is made in it can take the entry's place at once.
    pub fn scratch(&self) -> io::Result<tempfile::TempDir> {
        let parent = self.0.parent().unwrap_or(&self.0);
        fs::create_dir_all(parent)?;
        tempfile::tempdir_in(parent)
    }

    pub fn fill(&self, unpacked: &Path, archive_hash: &str, hash: &str) -> io::Result<()> {
        // Another run may have been quicker, and may be using its copy.
        let is_there = || folder_hash(&self.0).is_ok_and(|present| present == hash);
        if !is_there() {
            remove(&self.0)?;
            fs::rename(unpacked, &self.0).or_else(|error| if is_there() { Ok(()) } else { Err(error) })?;
        }
        fs::write(self.receipt(), format!("zh:{archive_hash} {hash}\n"))
    }
}

/// Removes a folder or a link, if there is one.
pub fn remove(path: &Path) -> io::Result<()> {
    fs::remove_dir_all(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

pub fn unpack(archive: File, folder: &Path) -> io::Result<()> {
    let (mut archive, mut room) = (zip::ZipArchive::new(archive)?, LARGEST_PACKAGE);
    for index in 0..archive.len() {
        let member = archive.by_index(index)?;
        let name = member.enclosed_name().filter(|_| !member.is_symlink());
        let name = name.ok_or_else(|| io::Error::other("its archive has a link, or a member that leads outside it"))?;
        if member.is_dir() {
            continue;
        }
        // An archive that was made on Windows has no modes.
        let is_program = name.to_string_lossy().starts_with("terraform-provider-")
            || member.unix_mode().is_some_and(|mode| mode & 0o100 != 0);
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let mut file =
            File::options().write(true).create_new(true).mode(if is_program { 0o755 } else { 0o644 }).open(path)?;
        let length = io::copy(&mut member.take(room + 1), &mut file)?;
        room = room.checked_sub(length).ok_or_else(|| io::Error::other("its archive unpacks to more than 2 GiB"))?;
    }
    Ok(())
}
