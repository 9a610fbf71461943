//! Makes Heat let go of an adopted stack, and leaves every resource as it is.
//!
//! No progress is stored: each run sees from Heat how far the last one came. The innermost stacks go first, so that no
//! stack is removed while it has another in it, and the outermost stays in sight until the end.

mod backup;
mod coverage;
mod hazards;
mod remains;
mod retain;
mod shape;
mod template;

use std::fmt;
use std::path::Path;

use super::Record;
use crate::openstack::heat::{self, Stack};
use crate::openstack::{self, Client};
use backup::Backup;
use remains::Remains;

pub use backup::FILE_NAME as BACKUP_FILE_NAME;

/// How many stacks Heat is given to work on at a time.
const AT_ONCE: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Abandon,
    /// Sets `deletion_policy: Retain` on every resource, and then deletes the stacks.
    Retain,
}

pub struct Request<'a> {
    /// The stack's name or id, as the user gave it.
    pub stack: &'a str,
    /// The adoption's folder.
    pub folder: &'a Path,
    pub record: &'a Record,
    /// `None` for abandon where the cloud allows it.
    pub way: Option<Way>,
}

/// The side of the release that is not Heat's. An error is a whole message.
pub trait Operator {
    /// The addresses in the state, if a fresh plan finds every object and would change none.
    fn plan(&mut self) -> Result<Vec<String>, String>;

    fn approve(&mut self, proposal: &Proposal) -> Result<(), String>;

    fn tell(&mut self, progress: &str);
}

pub struct Proposal {
    pub way: Way,
    pub stacks: usize,
    pub resources: usize,
    /// Resources that will stay in the cloud, though nothing in the state stands for them.
    pub unmanaged: Vec<String>,
}

pub struct Released {
    /// `None` if an earlier run had removed the last stack.
    pub way: Option<Way>,
    /// How many objects of the state were seen to exist afterwards.
    pub verified: usize,
}

#[derive(Debug)]
pub struct Stopped {
    reason: Reason,
    /// Whether this run or an earlier one may have changed a stack.
    has_begun: bool,
}

#[derive(Debug)]
struct Reason(String);

impl From<openstack::Error> for Reason {
    fn from(error: openstack::Error) -> Self {
        Self(error.to_string())
    }
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = match self.has_begun {
            true => "The release is not finished. The same command goes on from where it stopped.",
            false => "The stack is as it was.",
        };
        write!(f, "{}. {outcome}", self.reason.0.trim_end().trim_end_matches('.'))
    }
}

impl std::error::Error for Stopped {}

pub fn release(cloud: &Client, request: &Request<'_>, operator: &mut dyn Operator) -> Result<Released, Stopped> {
    Release { cloud, request, operator }
        .run()
        .map_err(|reason| Stopped { reason, has_begun: request.folder.join(BACKUP_FILE_NAME).exists() })
}

struct Release<'a> {
    cloud: &'a Client,
    request: &'a Request<'a>,
    operator: &'a mut dyn Operator,
}

impl Release<'_> {
    fn run(&mut self) -> Result<Released, Reason> {
        let Request { stack, folder, record, .. } = *self.request;
        coverage::check_name(record, stack)?;
        let (mut backup, remains) = match Backup::load(folder, record, self.cloud)? {
            Some(backup) => {
                let remains = Remains::read(self.cloud, record, &backup.stack)?;
                (backup, remains)
            }
            None => {
                let stack = heat::read(self.cloud, stack)?;
                coverage::check_untouched(record, &stack)?;
                (Backup::gather(self.cloud, stack.clone())?, Remains::whole(stack))
            }
        };
        let way = if remains.stacks().is_empty() { None } else { Some(self.let_go(&mut backup, &remains)?) };
        self.operator.tell("Checking that every resource still exists.");
        let verified = self.operator.plan().map_err(|difference| {
            Reason(format!("Heat has let go, but not every resource is confirmed to be as it was: {difference}"))
        })?;
        Ok(Released { way, verified: verified.len() })
    }

    fn let_go(&mut self, backup: &mut Backup, remains: &Remains) -> Result<Way, Reason> {
        let (cloud, record) = (self.cloud, self.request.record);
        let way = self.choose(backup, remains)?;
        remains.stacks().into_iter().try_for_each(|stack| hazards::check_removal(cloud, stack))?;
        if way == Way::Retain {
            hazards::check_restrictions(&backup.stack)?;
            retain::check(remains)?;
        }
        self.check_state()?;
        self.operator.approve(&coverage::proposal(record, remains, way)).map_err(Reason)?;

        // The question may have waited for hours.
        let mut remains = remains.read_unchanged(cloud, record, &backup.stack)?;
        backup.save(self.request.folder)?;
        if way == Way::Retain {
            remains = retain::retain_all(cloud, record, &backup.stack, remains, self.operator)?;
            self.check_state()?;
            remains.stacks().into_iter().try_for_each(retain::check_retained)?;
        }
        for batch in remains.levels().iter().rev().flat_map(|level| level.chunks(AT_ONCE)) {
            batch.iter().try_for_each(|stack| self.remove(stack, way))?;
            remains::wait_until_gone(cloud, batch)?;
        }
        Ok(way)
    }

    fn choose(&self, backup: &Backup, remains: &Remains) -> Result<Way, Reason> {
        let may_abandon = || match remains.stacks().first() {
            Some(stack) if backup.is_saved() => heat::export(self.cloud, stack).map(|export| export.is_some()),
            _ => Ok(backup.export.is_some()),
        };
        match self.request.way {
            Some(Way::Retain) => Ok(Way::Retain),
            _ if may_abandon()? => Ok(Way::Abandon),
            Some(Way::Abandon) => Err(Reason("this cloud does not allow abandoning a stack; leave out `--by`".into())),
            None => Ok(Way::Retain),
        }
    }

    fn check_state(&mut self) -> Result<(), Reason> {
        self.operator.tell("Checking that the plan is empty.");
        coverage::check_addresses(self.request.record, &self.operator.plan().map_err(Reason)?)
    }

    /// Judges the stack once more, by what Heat says at the last moment.
    fn remove(&mut self, stack: &Stack, way: Way) -> Result<(), Reason> {
        let stack = remains::read_alone(self.cloud, self.request.record, stack)?;
        hazards::check_removal(self.cloud, &stack)?;
        match way {
            Way::Abandon => {
                self.operator.tell(&format!("Abandoning `{}`.", stack.name));
                heat::abandon(self.cloud, &stack).map_err(|error| match error {
                    openstack::Error::Refused { status: 403, .. } => Reason(format!("{error}; try `--by retain`")),
                    other => other.into(),
                })
            }
            Way::Retain => {
                retain::check_retained(&stack)?;
                self.operator.tell(&format!("Deleting `{}`, whose resources are all retained.", stack.name));
                Ok(heat::delete(self.cloud, &stack)?)
            }
        }
    }
}
