//! The keys that hosts showed at the first login, for each resource instance.
//!
//! They are not kept by host alone, since a cloud gives an address to one new server after another.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// By the instance's address, then by `host:port`.
type Table = BTreeMap<String, BTreeMap<String, String>>;

/// A file beside the state, whose lock also guards it.
pub struct HostKeys(PathBuf);

impl HostKeys {
    pub fn at(path: PathBuf) -> Self {
        Self(path)
    }

    pub(super) fn path(&self) -> &Path {
        &self.0
    }

    pub(super) fn recall(&self, address: &str, endpoint: &str) -> io::Result<Option<String>> {
        Ok(self.read()?.remove(address).and_then(|mut keys| keys.remove(endpoint)))
    }

    pub(super) fn remember(&self, address: &str, endpoint: &str, key: &str) -> io::Result<()> {
        self.change(|table| {
            drop(table.entry(address.to_owned()).or_default().insert(endpoint.to_owned(), key.to_owned()))
        })
    }

    /// For an instance whose object is gone or new.
    pub fn forget(&self, address: &str) -> io::Result<()> {
        self.change(|table| drop(table.remove(address)))
    }

    /// Takes pairs of an old address and a new one.
    pub fn follow(&self, moves: &[(String, String)]) -> io::Result<()> {
        self.change(|table| {
            let moved: Vec<_> = moves.iter().filter_map(|(from, to)| Some((to.clone(), table.remove(from)?))).collect();
            table.extend(moved);
        })
    }

    fn read(&self) -> io::Result<Table> {
        let named = |error: &dyn std::fmt::Display| io::Error::other(format!("{}: {error}", self.0.display()));
        match std::fs::read(&self.0) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|error| named(&error)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Table::new()),
            Err(error) => Err(named(&error)),
        }
    }

    fn change(&self, edit: impl FnOnce(&mut Table)) -> io::Result<()> {
        let before = self.read()?;
        let mut table = before.clone();
        edit(&mut table);
        if table == before {
            return Ok(());
        } else if table.is_empty() {
            return std::fs::remove_file(&self.0);
        }
        let mut file = tempfile::NamedTempFile::new_in(self.0.parent().unwrap_or(Path::new(".")))?;
        file.write_all((serde_json::to_string_pretty(&table)? + "\n").as_bytes())?;
        file.as_file().sync_data()?;
        file.persist(&self.0).map(drop).map_err(io::Error::from)
    }
}
