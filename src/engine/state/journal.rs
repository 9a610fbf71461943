//! The steps of an apply, one JSON value on each line, until they are in the state file.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::format::{Resource, objects};
use super::{Record, State};
use crate::engine::address::ObjectId;
use crate::engine::events::Operation;
use crate::maps::{HashMap, IndexSet};

const VERSION: u32 = 1;

/// One call that changes an object.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Step {
    pub operation: Operation,
    pub object: ObjectId,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    /// The first line names the state that the others build on.
    Journal {
        version: u32,
        lineage: String,
        serial: u64,
    },
    Begin(Step),
    /// A line counts as a whole or not at all. `put` has entries as in a state's `resources`.
    End {
        step: Step,
        remove: Vec<ObjectId>,
        put: Vec<Box<RawValue>>,
    },
}

/// A journal that a run has left behind.
pub struct Journal {
    pub lineage: String,
    pub serial: u64,
    pub changes: Vec<(ObjectId, Option<Record>)>,
    pub in_flight: IndexSet<Step>,
}

impl Entry {
    pub fn header(state: &State) -> Self {
        Self::Journal { version: VERSION, lineage: state.lineage.clone(), serial: state.serial }
    }

    pub fn end(step: &Step, changes: &[(ObjectId, Option<Record>)]) -> io::Result<Self> {
        let (mut remove, mut put) = (Vec::new(), Vec::new());
        for (id, record) in changes {
            match record {
                Some(record) => put.push(to_raw_value(&Resource(&[(id, record)]))?),
                None => remove.push(id.clone()),
            }
        }
        Ok(Self::End { step: step.clone(), remove, put })
    }

    pub fn line(&self) -> io::Result<String> {
        // What is kept unparsed still has the layout of whoever wrote it.
        Ok(serde_json::to_string(self)?.replace('\n', " ") + "\n")
    }
}

impl Journal {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        // A last line without its end was cut short, and nothing has built on it.
        let lines = bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n"));
        let mut entries = lines.map(serde_json::from_slice::<Entry>);
        let Some(Ok(Entry::Journal { version: VERSION, lineage, serial })) = entries.next() else {
            return Err(format!("it is not a journal of version {VERSION}"));
        };
        let mut journal = Self { lineage, serial, changes: Vec::new(), in_flight: IndexSet::default() };
        let mut known = HashMap::default();
        for (entry, line) in entries.zip(2..) {
            let damaged = || format!("line {line} is damaged");
            match entry {
                Ok(Entry::Begin(step)) => drop(journal.in_flight.insert(step)),
                Ok(Entry::End { step, remove, put }) => {
                    journal.in_flight.shift_remove(&step);
                    journal.changes.extend(remove.into_iter().map(|id| (id, None)));
                    for resource in put {
                        let objects = objects(&resource, &mut known).map_err(|_| damaged())?;
                        journal.changes.extend(objects.into_iter().map(|(id, record)| (id, Some(record))));
                    }
                }
                Ok(Entry::Journal { .. }) | Err(_) => return Err(damaged()),
            }
        }
        Ok(journal)
    }
}

impl State {
    pub(super) fn change(&mut self, changes: Vec<(ObjectId, Option<Record>)>) {
        for (id, record) in changes {
            match record {
                Some(record) => self.objects.insert(id, record),
                None => self.objects.remove(&id),
            };
        }
    }
}
