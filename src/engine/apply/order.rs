//! Where deletions go among the other steps. The stack no longer tells, so the state's `dependencies` do.
//!
//! The rules are Terraform's. They speak of blocks, so steps meet at one barrier for each block, and not in pairs.

use std::rc::Rc;

use crate::engine::plan::{Action, Item, Plan};
use crate::engine::program::Program;
use crate::engine::schedule::Hold;
use crate::engine::walk::Job;
use crate::maps::{HashMap, IndexMap};

pub type Waits = Vec<(Job, Hold)>;

/// The steps that a barrier stands for, as they relate to its block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Group {
    DependantsDeleted,
    DependantsDeletedEarly,
    DependantsBuilt,
    DeletedEarly,
    Built,
}

/// What a step does. A deletion is late if it comes after what is built, as `create_before_destroy` asks.
#[derive(Clone, Copy)]
enum Role {
    Early,
    Late,
    Build,
}

#[derive(Default)]
pub struct Order {
    barriers: IndexMap<(Group, Rc<str>), Waits>,
    /// By a departure, or by the arrival of the instance that is to wait.
    steps: HashMap<Job, Waits>,
}

/// Groups of the step's own block, and groups of each block that it depends on.
type Groups = [&'static [Group]; 2];

impl Role {
    fn joins(self) -> Groups {
        match self {
            Self::Early => [&[Group::DeletedEarly], &[Group::DependantsDeleted, Group::DependantsDeletedEarly]],
            Self::Late => [&[], &[Group::DependantsDeleted]],
            Self::Build => [&[Group::Built], &[Group::DependantsBuilt]],
        }
    }

    fn awaits(self) -> Groups {
        match self {
            Self::Early => [&[Group::DependantsDeleted], &[]],
            Self::Late => [&[Group::DependantsDeleted, Group::DependantsBuilt], &[Group::Built]],
            Self::Build => [&[Group::DependantsDeletedEarly], &[Group::DeletedEarly]],
        }
    }
}

fn barriers([own, needed]: Groups, item: &Item, plan: &Plan, program: &Program) -> Vec<(Group, Rc<str>)> {
    let block: Rc<str> = item.id.address.block().into();
    // What is new has no record, yet an old object must outlast the building of what is to use its successor.
    let recorded = plan.prior.objects.get(&item.id).map(|record| &record.dependencies);
    let known = recorded.or_else(|| program.block_of(&item.id.address).map(|block| &block.dependencies));
    let dependencies = known.into_iter().flat_map(|names| names.iter());
    let needed =
        dependencies.filter(|name| **name != block).flat_map(|name| needed.iter().map(move |group| (*group, name)));
    own.iter().map(|group| (*group, &block)).chain(needed).map(|(group, name)| (group, Rc::clone(name))).collect()
}

fn steps(plan: &Plan) -> impl Iterator<Item = (Job, Role, &Item)> {
    plan.items.iter().enumerate().flat_map(|(place, item)| {
        let is_flagged = || plan.prior.objects.get(&item.id).is_some_and(|record| record.create_before_destroy);
        let deletion = match item.action {
            Action::AddThenDelete => Some(Role::Late),
            Action::Delete if item.id.deposed.is_some() || is_flagged() => Some(Role::Late),
            Action::Delete | Action::DeleteThenAdd => Some(Role::Early),
            Action::None | Action::Add | Action::Update | Action::Read | Action::Forget => None,
        };
        let build = item.action.builds().then_some((Job::Arrival(place), Role::Build, item));
        deletion.map(|role| (Job::Departure(place), role, item)).into_iter().chain(build)
    })
}

impl Order {
    pub fn of(plan: &Plan, program: &Program) -> Self {
        let mut order = Self::default();
        if !plan.items.iter().any(|item| item.action.deletes()) {
            return order;
        }
        for (job, role, item) in steps(plan) {
            for barrier in barriers(role.joins(), item, plan, program) {
                let hold = if barrier.0 == Group::DependantsDeleted { Hold::Recorded } else { Hold::Preferred };
                order.barriers.entry(barrier).or_default().push((job, hold));
            }
        }
        // Where `dependencies` name only the nearest, the order must pass through what is not deleted.
        for (_, block) in program.blocks().filter(|_| program.is_abridged) {
            let own = order.barriers.entry((Group::DependantsDeleted, Rc::clone(&block.name)));
            let wait = (Job::Barrier(own.index()), Hold::Preferred);
            own.or_default();
            for needed in block.dependencies.iter() {
                order.barriers.entry((Group::DependantsDeleted, Rc::clone(needed))).or_default().push(wait);
            }
        }
        for (job, role, item) in steps(plan) {
            let awaited = barriers(role.awaits(), item, plan, program);
            let awaited = awaited.iter().filter_map(|barrier| order.barriers.get_index_of(barrier));
            let waits =
                awaited.map(|place| (Job::Barrier(place), Hold::Firm)).chain(own_wait(job, item, plan)).collect();
            order.steps.insert(job, waits);
        }
        order
    }

    pub fn waits(&self, job: Job) -> &[(Job, Hold)] {
        let waits = match job {
            Job::Barrier(place) => self.barriers.get_index(place).map(|(_, waits)| waits),
            _ => self.steps.get(&job),
        };
        waits.map_or(&[], Vec::as_slice)
    }
}

/// The order of the steps at one address.
fn own_wait(job: Job, item: &Item, plan: &Plan) -> Option<(Job, Hold)> {
    match (job, item.action) {
        (Job::Arrival(place), Action::DeleteThenAdd) => Some((Job::Departure(place), Hold::Firm)),
        (Job::Departure(place), Action::AddThenDelete) => Some((Job::Arrival(place), Hold::Firm)),
        (Job::Departure(_), Action::Delete) if item.id.deposed.is_some() => {
            let (place, current) = plan.item(&item.id.address)?;
            current.action.builds().then_some((Job::Arrival(place), Hold::Preferred))
        }
        _ => None,
    }
}
