//! The lock that Terraform and OpenTofu take on a local state file.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};
use nix::libc;

use super::store::{StoreError, write_private};
use crate::engine::events::now;

pub struct Lock {
    pub file: File,
    path: PathBuf,
}

impl Lock {
    pub fn take(path: &Path, operation: &str) -> Result<Self, StoreError> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        let file = OpenOptions::new().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file").into());
        }
        let whole = libc::flock { l_type: libc::F_WRLCK as _, l_whence: 0, l_start: 0, l_len: 0, l_pid: 0 };
        // Both kinds exclude each other, but this one survives when `file()` opens and closes the same file.
        #[cfg(target_os = "linux")]
        let request = FcntlArg::F_OFD_SETLK(&whole);
        #[cfg(not(target_os = "linux"))]
        let request = FcntlArg::F_SETLK(&whole);
        match fcntl(&file, request) {
            Err(Errno::EAGAIN | Errno::EACCES) => return Err(StoreError::Locked(holder(path))),
            taken => taken.map_err(io::Error::from)?,
        };
        // The last holder removes a file that is still empty.
        if file.metadata()?.nlink() == 0 {
            return Self::take(path, operation);
        }
        let lock = Self { file, path: path.to_owned() };
        let info = serde_json::json!({
            "ID": uuid::Uuid::new_v4().to_string(),
            "Operation": operation,
            "Info": "",
            "Who": format!("stackport, process {}", std::process::id()),
            "Version": env!("CARGO_PKG_VERSION"),
            "Created": now(),
            "Path": path.to_string_lossy(),
        });
        write_private(&info_path(path), info.to_string().as_bytes())?;
        Ok(lock)
    }

    /// Read through the locked handle, since closing another would end the lock on some systems.
    pub fn content(&self) -> io::Result<Vec<u8>> {
        let mut content = vec![0; usize::try_from(self.file.metadata()?.len()).map_err(io::Error::other)?];
        self.file.read_exact_at(&mut content, 0).map(|()| content)
    }
}

impl Drop for Lock {
    /// What stays behind does no harm: the lock ends with the handle.
    fn drop(&mut self) {
        let _ = fs::remove_file(info_path(&self.path));
        if fs::symlink_metadata(&self.path).is_ok_and(|found| found.is_file() && found.len() == 0) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

fn info_path(state: &Path) -> PathBuf {
    let name = state.file_name().unwrap_or_default().to_string_lossy();
    state.with_file_name(format!(".{}.lock.info", name.strip_prefix('.').unwrap_or(&name)))
}

fn holder(state: &Path) -> Option<String> {
    let info: serde_json::Value = serde_json::from_slice(&fs::read(info_path(state)).ok()?).ok()?;
    let field = |name: &str| info.get(name)?.as_str();
    Some(format!("{} since {}", field("Who")?, field("Created")?))
}
