//! The file of a saved plan. It holds secrets, so no message quotes it.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use serde::{Deserialize, Serialize};
use stackport::engine::Plan;
use stackport::engine::state::{Basis, write_private};

const FORMAT: &str = "stackport-plan";
const VERSION: u32 = 1;
const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Deserialize)]
struct Header {
    version: u32,
    release: String,
}

#[derive(Serialize, Deserialize)]
pub struct Saved {
    format: String,
    version: u32,
    /// Only for messages.
    release: String,
    pub origin: Origin,
    pub basis: Basis,
    pub plan: Plan,
}

/// What a plan was made from. The paths are absolute.
#[derive(Serialize, Deserialize)]
pub struct Origin {
    pub folder: PathBuf,
    pub state: PathBuf,
    pub plugin_dirs: Vec<PathBuf>,
    /// Whether the input was a graph, whose files are in it and not in the folder.
    pub carries_files: bool,
    pub graph: String,
    /// The given values that the graph withholds.
    pub secrets: Option<String>,
}

pub fn is_saved_plan(content: &[u8]) -> bool {
    let start = content.iter().filter(|byte| !byte.is_ascii_whitespace()).copied();
    let mark = format!("{{\"format\":\"{FORMAT}\"");
    start.take(mark.len()).eq(mark.bytes())
}

/// Reads only regular files, since a pipe can be read but once.
pub fn is_at(path: &Path) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path).and_then(|file| file.take(100).read_to_end(&mut start)).is_ok()
        && is_saved_plan(&start)
}

pub fn check_place(path: &Path) -> anyhow::Result<()> {
    let is_free = fs::symlink_metadata(path).is_err() || is_at(path);
    ensure!(is_free, "{} exists and is not a saved plan; name another file", path.display());
    Ok(())
}

impl Saved {
    pub fn new(origin: Origin, basis: Basis, plan: Plan) -> Self {
        Self { format: FORMAT.to_owned(), version: VERSION, release: RELEASE.to_owned(), origin, basis, plan }
    }

    pub fn write(&self, path: &Path) -> anyhow::Result<()> {
        check_place(path)?;
        write_private(path, &serde_json::to_vec(self)?).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(())
    }

    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let content = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let damaged = |_| anyhow!("the saved plan {} is damaged; plan again", path.display());
        let Header { version, release } = serde_json::from_slice(&content).map_err(damaged)?;
        ensure!(
            version == VERSION,
            "{} is a plan of version {version}, from stackport {release}; use that release, or plan again",
            path.display()
        );
        serde_json::from_slice(&content).map_err(damaged)
    }
}
