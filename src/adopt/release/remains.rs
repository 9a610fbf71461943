//! The adopted stacks that Heat still has, and waiting for Heat.

use std::thread::sleep;
use std::time::{Duration, Instant};

use super::{Reason, coverage};
use crate::adopt::Record;
use crate::openstack::heat::{self, Stack, Summary};
use crate::openstack::{self, Client};

/// As long as Heat gives a stack by default.
const PATIENCE: Duration = Duration::from_secs(3600);
const MOST_READS: usize = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Each holds just the resources that were adopted, and Heat is at work on none.
pub struct Remains {
    /// More than one only if somebody else removed a stack that had others in it.
    outermost: Vec<Stack>,
    is_whole: bool,
}

impl Remains {
    pub fn whole(root: Stack) -> Self {
        Self { outermost: vec![root], is_whole: true }
    }

    /// Waits for what an interrupted run left Heat to do. `original` is the stack before the release.
    pub fn read(cloud: &Client, record: &Record, original: &Stack) -> Result<Self, Reason> {
        let ids: Vec<_> = record.stacks.iter().map(|stack| stack.id.as_str()).collect();
        let mut tries = 1..;
        let (present, remains) = loop {
            // A stack is listed as deleted for a moment before it goes.
            let present = wait(cloud, &ids, |stack| stack.status.is_in_progress() || stack.status.is_deleted())?;
            match Self::read_present(cloud, &ids, &present) {
                // The last request of an interrupted run may only now have taken effect.
                Err(openstack::Error::ChangedMeanwhile { .. }) if tries.next() < Some(MOST_READS) => {}
                outcome => break (present, outcome?),
            }
        };
        for stack in remains.stacks() {
            coverage::check_resources(record, stack)?;
            if stack.id == original.id {
                coverage::check_only_retained(original, stack)?;
            }
        }
        match present.iter().find(|listed| remains.stacks().iter().all(|stack| stack.id != listed.id)) {
            Some(lost) => Err(Reason(format!("Heat no longer lists the stack {} in its parent", lost.id))),
            None => Ok(remains),
        }
    }

    fn read_present(cloud: &Client, ids: &[&str], present: &[Summary]) -> Result<Self, openstack::Error> {
        let is_present = |id: &str| present.iter().any(|stack| stack.id == id);
        let gone: Vec<_> = ids.iter().copied().filter(|id| !is_present(id)).collect();
        let outermost = present.iter().filter(|stack| !stack.parent.as_deref().is_some_and(is_present));
        let outermost = outermost.map(|stack| heat::read_as_it_is(cloud, stack, &gone)).collect::<Result<_, _>>()?;
        let remains = Self { outermost, is_whole: gone.is_empty() };
        remains.stacks().into_iter().try_for_each(check_at_rest)?;
        Ok(remains)
    }

    /// Fails if anything has worked on them since they were read.
    pub fn read_unchanged(&self, cloud: &Client, record: &Record, original: &Stack) -> Result<Self, Reason> {
        let stamps = |remains: &Self| -> Vec<_> {
            remains.stacks().into_iter().map(|it| (it.id.clone(), it.status.clone(), it.updated.clone())).collect()
        };
        let now = Self::read(cloud, record, original)?;
        if stamps(self) == stamps(&now) { Ok(now) } else { Err(coverage::updated(original)) }
    }

    pub fn stacks(&self) -> Vec<&Stack> {
        self.outermost.iter().flat_map(Stack::tree).collect()
    }

    /// The outermost stack, while none is removed yet.
    pub fn root(&self) -> Option<&Stack> {
        self.outermost.first().filter(|_| self.is_whole)
    }

    /// The stacks by how deep they are nested, the outermost first.
    pub fn levels(&self) -> Vec<Vec<&Stack>> {
        let first = self.outermost.iter().collect();
        let levels = std::iter::successors(Some(first), |level: &Vec<&Stack>| {
            Some(level.iter().flat_map(|stack| &stack.resources).filter_map(|it| it.nested.as_ref()).collect())
        });
        levels.take_while(|level| !level.is_empty()).collect()
    }
}

fn check_at_rest(stack: &Stack) -> Result<(), openstack::Error> {
    if stack.status.is_in_progress() {
        Err(openstack::Error::ChangedMeanwhile { name: stack.name.clone() })
    } else {
        Ok(())
    }
}

/// The stack as it is now, which must have no other in it any more.
pub fn read_alone(cloud: &Client, record: &Record, stack: &Stack) -> Result<Stack, Reason> {
    let changed = || Reason::from(openstack::Error::ChangedMeanwhile { name: stack.name.clone() });
    let inner = stack.resources.iter().filter_map(|resource| resource.physical_id.as_deref());
    let inner: Vec<_> = inner.filter(|id| record.stacks.iter().any(|stack| stack.id == *id)).collect();
    let present = heat::summaries(cloud, &[&[stack.id.as_str()], inner.as_slice()].concat())?;
    let [only] = present.as_slice() else { return Err(changed()) };
    let now = heat::read_as_it_is(cloud, only, &inner)?;
    check_at_rest(&now)?;
    coverage::check_resources(record, &now)?;
    if now.id == stack.id && now.tree().len() == 1 { Ok(now) } else { Err(changed()) }
}

pub fn wait_until_at_rest(cloud: &Client, stacks: &[&Stack]) -> Result<Vec<Summary>, Reason> {
    wait(cloud, &ids(stacks), |stack| stack.status.is_in_progress())
}

pub fn wait_until_gone(cloud: &Client, stacks: &[&Stack]) -> Result<(), Reason> {
    // Just after an abandon, a stack may still show its old status.
    let left = wait(cloud, &ids(stacks), |stack| !(stack.status.is_of_deletion() && stack.status.is_failed()))?;
    left.first().map_or(Ok(()), |stack| {
        Err(Reason(format!("Heat failed to remove `{}`; `openstack stack show {}` tells why", stack.name, stack.id)))
    })
}

fn ids<'a>(stacks: &[&'a Stack]) -> Vec<&'a str> {
    stacks.iter().map(|stack| stack.id.as_str()).collect()
}

/// Those of the stacks that exist once none is busy.
fn wait(cloud: &Client, ids: &[&str], is_busy: impl Fn(&Summary) -> bool) -> Result<Vec<Summary>, Reason> {
    let (start, mut pause) = (Instant::now(), FIRST_PAUSE);
    loop {
        let present = heat::summaries(cloud, ids)?;
        match present.iter().find(|stack| is_busy(stack)) {
            None => return Ok(present),
            Some(stack) if start.elapsed() > PATIENCE => {
                return Err(Reason(format!("the stack `{}` is still {} after an hour", stack.name, stack.status)));
            }
            Some(_) => sleep(pause),
        }
        pause = LONGEST_PAUSE.min(pause * 4);
    }
}
