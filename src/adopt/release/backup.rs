//! What Heat knew before the release. The file's presence also says that a release has begun.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Reason, coverage, template};
use crate::adopt::Record;
use crate::engine::state::write_private;
use crate::openstack::Client;
use crate::openstack::heat::{self, Stack};

pub const FILE_NAME: &str = "heat-release.json";
const FORMAT: u32 = 1;
/// Types whose attributes exist nowhere but in Heat.
const GENERATORS: [&str; 2] = ["OS::Heat::RandomString", "OS::Nova::KeyPair"];

#[derive(Deserialize, Serialize)]
pub struct Backup {
    format: u32,
    project_id: String,
    region: Option<String>,
    pub stack: Stack,
    /// By `STACK_ID/RESOURCE`.
    attributes: BTreeMap<String, Map<String, Value>>,
    /// What `openstack stack adopt` takes, where the cloud gives it.
    pub export: Option<Value>,
    #[serde(skip)]
    is_new: bool,
}

impl Backup {
    pub fn gather(cloud: &Client, stack: Stack) -> Result<Self, Reason> {
        let mut attributes = BTreeMap::new();
        for holder in stack.tree() {
            let generators = holder.resources.iter().filter(|it| GENERATORS.contains(&&*template::kind(holder, it)));
            for resource in generators {
                let values = heat::attributes(cloud, holder, &resource.name)?;
                attributes.insert(format!("{}/{}", holder.id, resource.name), values);
            }
        }
        let export = heat::export(cloud, &stack)?;
        let (project_id, region) = (cloud.project_id().to_owned(), cloud.region().map(str::to_owned));
        Ok(Self { format: FORMAT, project_id, region, stack, attributes, export, is_new: true })
    }

    pub fn load(folder: &Path, record: &Record, cloud: &Client) -> Result<Option<Self>, Reason> {
        let path = folder.join(FILE_NAME);
        let refused = |fault: &str| Reason(format!("`{}` {fault}", path.display()));
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            outcome => outcome.map_err(|error| refused(&format!("cannot be read: {error}")))?,
        };
        // The parser's own message could quote a secret.
        let backup = serde_json::from_slice::<Self>(&bytes).ok().filter(|backup| backup.format == FORMAT);
        let backup = backup.ok_or_else(|| refused("is damaged, or from a newer stackport; restore it, or upgrade"))?;
        coverage::check_untouched(record, &backup.stack)
            .map_err(|_| refused("is from another adoption than the one beside it; move it to a safe place"))?;
        // Anywhere else, the stacks would seem to be gone.
        if (backup.project_id.as_str(), backup.region.as_deref()) != (cloud.project_id(), cloud.region()) {
            let region = backup.region.map_or("no region set".to_owned(), |region| format!("the region `{region}`"));
            return Err(refused(&format!("is of the project {} with {region}; use the same again", backup.project_id)));
        }
        Ok(Some(backup))
    }

    pub fn is_saved(&self) -> bool {
        !self.is_new
    }

    /// Once only: a later run sees stacks that the release has changed.
    pub fn save(&mut self, folder: &Path) -> Result<(), Reason> {
        if self.is_new {
            let path = folder.join(FILE_NAME);
            let written =
                serde_json::to_vec(self).map_err(io::Error::from).and_then(|json| write_private(&path, &json));
            written.map_err(|error| Reason(format!("`{}` cannot be written: {error}", path.display())))?;
            self.is_new = false;
        }
        Ok(())
    }
}
