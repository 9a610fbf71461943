//! Reading a live stack and releasing it: against a mock of Keystone and Heat, and on a real cloud.

#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "a helper that fails is a test that fails")]

#[path = "release/client.rs"]
mod client;
#[path = "release/command.rs"]
mod command;
#[path = "release/heat.rs"]
mod heat;
#[path = "release/live.rs"]
mod live;
#[path = "release/mock.rs"]
mod mock;
#[path = "release/refusals.rs"]
mod refusals;
#[path = "release/ways.rs"]
mod ways;

use stackport::adopt::release::{self, Operator, Proposal, Released, Request, Way};
use stackport::adopt::{Record, RecordedResource, RecordedStack};
use stackport::openstack::{self, Client};
use tempfile::TempDir;

/// An adoption's folder, as far as the release looks into it.
struct Adoption {
    folder: TempDir,
    record: Record,
}

/// Stands for the engine and for the user.
struct Script<'a> {
    /// What a plan would find amiss.
    difference: &'a dyn Fn() -> Option<String>,
    answer: &'a dyn Fn(&Proposal) -> Result<(), String>,
    addresses: Vec<String>,
}

impl Operator for Script<'_> {
    fn plan(&mut self) -> Result<Vec<String>, String> {
        (self.difference)().map_or_else(|| Ok(self.addresses.clone()), Err)
    }

    fn approve(&mut self, proposal: &Proposal) -> Result<(), String> {
        (self.answer)(proposal)
    }

    fn tell(&mut self, _: &str) {}
}

impl Adoption {
    fn of(cloud: &Client) -> Self {
        let root = openstack::heat::read(cloud, "shop").unwrap();
        let tree = root.tree();
        let stacks = tree.iter().map(|stack| RecordedStack { id: stack.id.clone(), updated: stack.updated.clone() });
        let resources = tree.iter().flat_map(|stack| {
            stack.resources.iter().map(|resource| RecordedResource {
                stack_id: stack.id.clone(),
                name: resource.name.clone(),
                physical_id: resource.physical_id.clone(),
                addresses: resource.physical_id.iter().filter(|_| resource.nested.is_none()).cloned().collect(),
            })
        });
        let (stacks, resources) = (stacks.collect(), resources.collect());
        let record = Record { stack_id: root.id.clone(), stack_name: root.name.clone(), stacks, resources };
        Self { folder: tempfile::tempdir().unwrap(), record }
    }

    fn script<'a>(&self, difference: &'a dyn Fn() -> Option<String>) -> Script<'a> {
        let addresses = self.record.resources.iter().flat_map(|resource| resource.addresses.clone()).collect();
        Script { difference, answer: &|_| Ok(()), addresses }
    }

    fn release_with(&self, cloud: &Client, way: Option<Way>, mut script: Script<'_>) -> Result<Released, String> {
        let request = Request { stack: "shop", folder: self.folder.path(), record: &self.record, way };
        release::release(cloud, &request, &mut script).map_err(|stopped| stopped.to_string())
    }

    fn backup(&self) -> std::path::PathBuf {
        self.folder.path().join(release::BACKUP_FILE_NAME)
    }
}

#[track_caller]
fn assert_says<T>(outcome: Result<T, impl ToString>, words: &str) {
    let said = outcome.err().map(|error| error.to_string()).unwrap_or_default();
    assert!(said.contains(words), "`{words}` is not in: {said}");
    assert!(![mock::PASSWORD, mock::TOKEN, heat::HIDDEN].iter().any(|secret| said.contains(secret)), "{said}");
}
