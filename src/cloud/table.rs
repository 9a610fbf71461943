//! How a cloud's types correspond to the neutral kinds. One table serves both directions.

use super::draft::Draft;
use super::kind::Kind;
use crate::model::{Address, Mode};

/// A cloud, as its Terraform provider names things.
pub struct Vocabulary {
    pub title: &'static str,
    pub provider: &'static str,
    /// Of two tables for one kind, the first is written.
    pub tables: &'static [Table],
    /// Rows that every type has.
    pub common: &'static [Row],
}

/// Code for what rows cannot say. It runs after them.
pub type Hook = fn(&mut Draft);

pub struct Table {
    pub kind: Kind,
    pub mode: Mode,
    pub type_name: &'static str,
    /// An argument that neither a row nor a hook takes is a loss.
    pub rows: &'static [Row],
    pub read: Option<Hook>,
    pub write: Option<Hook>,
}

pub struct Row {
    pub native: &'static str,
    pub role: Role,
}

#[derive(Clone, Copy)]
pub enum Role {
    /// An argument and attribute that is this neutral field.
    Field(&'static str),
    /// The same, where only these values carry over: the cloud's, then the neutral one.
    Choice(&'static str, &'static [(&'static str, &'static str)]),
    Attribute(&'static str),
    /// Says nothing while it has this value, as it would be printed.
    Default(&'static str),
    /// Changes the handling and not what is built, for this reason.
    Handling(&'static str),
    /// Keeps traffic out or data safe, so no stand-in drops it.
    Guard,
}

pub const fn same(name: &'static str) -> Row {
    field(name, name)
}

pub const fn field(native: &'static str, neutral: &'static str) -> Row {
    Row { native, role: Role::Field(neutral) }
}

pub const fn choice(
    native: &'static str,
    neutral: &'static str,
    values: &'static [(&'static str, &'static str)],
) -> Row {
    Row { native, role: Role::Choice(neutral, values) }
}

pub const fn attribute(native: &'static str, neutral: &'static str) -> Row {
    Row { native, role: Role::Attribute(neutral) }
}

pub const fn default(native: &'static str, value: &'static str) -> Row {
    Row { native, role: Role::Default(value) }
}

pub const fn handling(native: &'static str, reason: &'static str) -> Row {
    Row { native, role: Role::Handling(reason) }
}

pub const fn guard(native: &'static str) -> Row {
    Row { native, role: Role::Guard }
}

pub const BILLING: &str = "each cloud bills in its own way";
pub const REGIONAL: &str = "a subnet spans the zones of its region";
pub const PROTOCOLS: &[(&str, &str)] = &[("TCP", "TCP"), ("UDP", "UDP"), ("HTTP", "HTTP")];
pub const METHODS: &[(&str, &str)] =
    &[("ROUND_ROBIN", "ROUND_ROBIN"), ("LEAST_CONNECTIONS", "LEAST_CONNECTIONS"), ("SOURCE_IP", "SOURCE_IP")];

impl Table {
    pub const fn new(kind: Kind, type_name: &'static str, rows: &'static [Row]) -> Self {
        Self { kind, mode: Mode::Managed, type_name, rows, read: None, write: None }
    }

    pub const fn lookup(kind: Kind, type_name: &'static str, rows: &'static [Row]) -> Self {
        Self { mode: Mode::Data, ..Self::new(kind, type_name, rows) }
    }

    pub const fn read(self, hook: Hook) -> Self {
        Self { read: Some(hook), ..self }
    }

    pub const fn write(self, hook: Hook) -> Self {
        Self { write: Some(hook), ..self }
    }
}

impl Role {
    pub fn neutral(self) -> Option<&'static str> {
        match self {
            Self::Field(name) | Self::Choice(name, _) | Self::Attribute(name) => Some(name),
            Self::Default(_) | Self::Handling(_) | Self::Guard => None,
        }
    }
}

impl Vocabulary {
    pub fn reader(&self, address: &Address) -> Option<&'static Table> {
        self.tables.iter().find(|table| table.mode == address.mode && table.type_name == address.type_name)
    }

    pub fn writer(&self, address: &Address) -> Option<&'static Table> {
        let kind = Kind::of(&address.type_name)?;
        self.tables.iter().find(|table| table.mode == address.mode && table.kind == kind)
    }
}
