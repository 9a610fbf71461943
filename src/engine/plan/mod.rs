//! Finds what must be done to make the world match a stack.

mod departures;
mod explain;
mod imports;
mod instances;
mod moves;
mod planner;
mod provisioners;
mod selection;

pub use explain::{Difference, Explained, Explanation, Shown};
pub use provisioners::Listed;
pub use selection::Selection;

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use super::address::{InstanceAddress, ObjectId, Pattern};
use super::events::Operation;
use super::state::State;
use crate::eval::Val;
use crate::provider::{Change, Object, packed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    Build,
    Destroy,
    /// Only to learn what has changed outside.
    Drift,
}

/// What the user asks a plan for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wish {
    pub goal: Goal,
    /// None means everything.
    pub targets: Vec<Pattern>,
    /// Each must name one instance.
    pub replace: Vec<Pattern>,
}

/// Holds secrets. [`Explanation`] is what may be shown of it.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub(super) wish: Wish,
    pub(super) timestamp: String,
    /// The version of each provider.
    pub(super) versions: BTreeMap<String, String>,
    /// The state refreshed, with the moves and imports made.
    pub(super) prior: State,
    /// In the order of their addresses.
    pub(super) items: Vec<Item>,
    /// Where nothing is built, the values of the instances that providers' configurations read.
    pub(super) recalled: Vec<Recalled>,
    pub(super) dropped_outputs: Vec<String>,
    #[serde(skip)]
    drift: Vec<Delta<ObjectId>>,
    #[serde(skip)]
    outputs: Vec<Delta<String>>,
}

#[derive(Serialize, Deserialize)]
pub struct Recalled(pub InstanceAddress, #[serde(with = "packed")] pub Val);

/// Null stands for what does not exist.
struct Delta<T> {
    subject: T,
    before: Val,
    after: Val,
}

#[derive(Serialize, Deserialize)]
pub struct Item {
    pub id: ObjectId,
    pub action: Action,
    pub prior: Option<Object>,
    /// What the provider plans, for an instance that stays or comes.
    pub change: Option<Change>,
    /// Its address until now.
    pub moved_from: Option<String>,
    #[serde(skip)]
    reasons: Vec<Reason>,
    #[serde(skip)]
    provisioners: Vec<Listed>,
    /// What is known of a data source that is read later.
    #[serde(skip)]
    expected: Option<Val>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    None,
    Add,
    Update,
    Delete,
    DeleteThenAdd,
    AddThenDelete,
    /// A data source that can be read only during the apply.
    Read,
    /// The object stays, and leaves the state.
    Forget,
}

#[derive(Clone, Debug, PartialEq)]
enum Reason {
    New,
    GoneOutside,
    Differs,
    CannotUpdate(Vec<String>),
    Tainted,
    Requested,
    Triggered(String),
    Moved(InstanceAddress),
    Imported(String),
    NotDeclared,
    NoSuchKey,
    Deposed,
    Destroying,
    Removed,
    UnknownArguments,
    AwaitsChanges,
}

impl Item {
    fn new(id: ObjectId, action: Action, prior: Option<Object>, reasons: Vec<Reason>) -> Self {
        let origin = |reason: &Reason| if let Reason::Moved(from) = reason { Some(from.to_string()) } else { None };
        let moved_from = reasons.iter().find_map(origin);
        Self { id, action, prior, change: None, moved_from, reasons, provisioners: Vec::new(), expected: None }
    }
}

impl Action {
    pub fn operations(self) -> &'static [Operation] {
        match self {
            Self::None => &[],
            Self::Add => &[Operation::Add],
            Self::Update => &[Operation::Update],
            Self::Delete => &[Operation::Delete],
            Self::DeleteThenAdd => &[Operation::Delete, Operation::Add],
            Self::AddThenDelete => &[Operation::Add, Operation::Delete],
            Self::Read => &[Operation::Read],
            Self::Forget => &[Operation::Forget],
        }
    }

    pub(super) fn builds(self) -> bool {
        matches!(self, Self::Add | Self::Update | Self::DeleteThenAdd | Self::AddThenDelete)
    }

    pub(super) fn deletes(self) -> bool {
        self.operations().contains(&Operation::Delete)
    }
}

impl Display for Reason {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::New => out.write_str("it is not in the state"),
            Self::GoneOutside => out.write_str("it was deleted outside"),
            Self::Differs => out.write_str("it differs from the template"),
            Self::CannotUpdate(paths) => write!(out, "`{}` cannot change in place", paths.join("`, `")),
            Self::Tainted => out.write_str("it is tainted: its creation did not finish"),
            Self::Requested => out.write_str("`--replace` names it"),
            Self::Triggered(by) => write!(out, "`{by}` changes, which is in its `replace_triggered_by`"),
            Self::Moved(from) => write!(out, "it was `{from}`"),
            Self::Imported(id) => write!(out, "it is imported from {id}"),
            Self::NotDeclared => out.write_str("it is no longer in the template"),
            Self::NoSuchKey => out.write_str("`count`, `for_each` or a condition no longer gives this instance"),
            Self::Deposed => out.write_str("it is left from a replacement that did not finish"),
            Self::Destroying => out.write_str("the stack is destroyed"),
            Self::Removed => out.write_str("a `removed` block names it"),
            Self::UnknownArguments => out.write_str("its arguments are not known yet"),
            Self::AwaitsChanges => out.write_str("it waits for something that changes"),
        }
    }
}

impl Plan {
    pub fn goal(&self) -> Goal {
        self.wish.goal
    }

    /// The item of an instance's current object, with its place.
    pub(super) fn item(&self, address: &InstanceAddress) -> Option<(usize, &Item)> {
        let place = self.items.partition_point(|item| item.id.address < *address);
        let item = self.items.get(place).filter(|item| item.id.address == *address && item.id.deposed.is_none())?;
        Some((place, item))
    }
}
