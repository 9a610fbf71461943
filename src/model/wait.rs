//! Wait conditions and their handles. Each is a `terraform_data` whose `input` names its role, and whose `output` the
//! engine fills in. So OpenTofu can read a state that has them, and delete them.

use super::{Item, Module, Resource, Stack};

pub const TYPE: &str = "terraform_data";

/// The fields of `input`, which `output` has too.
pub mod field {
    pub const ROLE: &str = "stackport_wait";

    pub const FORMAT: &str = "format";
    pub const URL: &str = "url";
    pub const TOKEN: &str = "token";

    /// The id of a handle, or its URL.
    pub const HANDLE: &str = "handle";
    pub const COUNT: &str = "count";
    pub const TIMEOUT: &str = "timeout";
    pub const DATA: &str = "data";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Takes signals.
    Handle,
    /// Is complete once its handle has enough of them.
    Condition,
}

/// What the body of a signal looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Heat,
    CloudFormation,
    Swift,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Handle => "handle",
            Self::Condition => "condition",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Handle, Self::Condition].into_iter().find(|role| role.name() == name)
    }

    pub fn of(resource: &Resource) -> Option<Self> {
        let input = resource.body.get("input").filter(|_| resource.address.type_name == TYPE)?;
        Self::named(input.entry(field::ROLE)?.value.as_text()?)
    }
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Heat => "heat",
            Self::CloudFormation => "cloudformation",
            Self::Swift => "swift",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Heat, Self::CloudFormation, Self::Swift].into_iter().find(|format| format.name() == name)
    }
}

/// The handles and conditions of all modules.
pub fn all(stack: &Stack) -> impl Iterator<Item = &Resource> {
    let items = [&stack.root].into_iter().chain(stack.modules.values()).flat_map(|module: &Module| &module.items);
    items.filter_map(|item| match item {
        Item::Resource(resource) => Role::of(resource).map(|_| resource),
        Item::Local(_) | Item::Call(_) | Item::Gap(_) => None,
    })
}
