//! One row of a table: where a Heat property goes.

use super::Object;
use crate::model::Expr;

#[derive(Clone, Copy, Debug)]
pub struct Property {
    pub heat: &'static str,
    pub target: Target,
    pub conversion: Conversion,
    pub absent: Absent,
}

#[derive(Clone, Copy, Debug)]
pub enum Target {
    Argument(&'static str),
    /// A map is one block of this name, and a list of maps one block each.
    Blocks(&'static str, &'static [Property]),
    /// A map whose fields are arguments of the enclosing body.
    Inline(&'static [Property]),
    /// Neutron's `value_specs`. The listed keys have arguments of their own.
    ValueSpecs(&'static [&'static str]),
    /// Code beside the table converts it.
    Structural,
    /// It changes how Heat works and not what is built. The text says what happens instead.
    Handling(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub enum Conversion {
    Same,
    /// Empty text means "not set" in Heat, and the provider wants null for that.
    UnlessEmpty,
    /// Heat takes a name or an id, and the provider the id.
    Id(&'static Object),
    /// A list of those.
    Ids(&'static Object),
    /// Heat takes a name or an id, and the provider the name.
    Name(&'static Object),
    /// Heat takes one of Keystone's objects by id, by name or as `name{domain}`, and the provider the id.
    Identity(&'static Object),
    /// The same value, which is a secret and stays in Terraform's state.
    Secret,
    /// ISO 8601 in Heat, and RFC 3339 in the provider.
    Timestamp,
    /// Heat's spelling, then the provider's. Other values stay.
    Spelling(&'static [(&'static str, &'static str)]),
    /// The provider takes only these of Heat's values.
    OneOf(&'static [&'static str]),
    /// A map whose values Heat writes as JSON unless they are text.
    JsonValues,
    /// A map whose values the service keeps as Python writes them.
    TextValues,
}

/// What is written when the template leaves the property out.
#[derive(Clone, Copy, Debug)]
pub enum Absent {
    Nothing,
    /// Heat's default differs from the provider's, or the provider has none.
    Default(Constant),
    /// Heat makes a name from those of the stack and the resource.
    GeneratedName,
    /// Heat leaves the object nameless, and the provider needs a name.
    RequiredName,
    /// The same, but an empty name stays empty.
    GeneratedUnlessGiven,
    /// Heat can do without, and the provider cannot.
    Loss,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    Bool(bool),
    Integer(i128),
    Text(&'static str),
    TextList(&'static [&'static str]),
}

impl From<Constant> for Expr {
    fn from(constant: Constant) -> Self {
        match constant {
            Constant::Bool(value) => Self::bool(value),
            Constant::Integer(value) => Self::integer(value),
            Constant::Text(text) => Self::text(text),
            Constant::TextList(items) => Self::list(items.iter().copied().map(Self::text)),
        }
    }
}

impl Property {
    /// The usual `name`.
    pub const NAME: Self = Self::same("name").when_absent(Absent::GeneratedName);

    /// The `name` of a Neutron object.
    pub const NEUTRON_NAME: Self = Self::same("name").when_absent(Absent::GeneratedUnlessGiven);

    const fn new(heat: &'static str, target: Target) -> Self {
        Self { heat, target, conversion: Conversion::Same, absent: Absent::Nothing }
    }

    pub const fn same(name: &'static str) -> Self {
        Self::renamed(name, name)
    }

    pub const fn renamed(heat: &'static str, argument: &'static str) -> Self {
        Self::new(heat, Target::Argument(argument))
    }

    pub const fn unless_empty(name: &'static str) -> Self {
        Self::same(name).converted(Conversion::UnlessEmpty)
    }

    pub const fn id(heat: &'static str, argument: &'static str, object: &'static Object) -> Self {
        Self::renamed(heat, argument).converted(Conversion::Id(object))
    }

    pub const fn blocks(heat: &'static str, block: &'static str, fields: &'static [Self]) -> Self {
        Self::new(heat, Target::Blocks(block, fields))
    }

    pub const fn inline(heat: &'static str, fields: &'static [Self]) -> Self {
        Self::new(heat, Target::Inline(fields))
    }

    pub const fn value_specs(arguments: &'static [&'static str]) -> Self {
        Self::new("value_specs", Target::ValueSpecs(arguments))
    }

    pub const fn structural(heat: &'static str) -> Self {
        Self::new(heat, Target::Structural)
    }

    pub const fn handling(heat: &'static str, instead: &'static str) -> Self {
        Self::new(heat, Target::Handling(instead))
    }

    pub const fn converted(self, conversion: Conversion) -> Self {
        Self { conversion, ..self }
    }

    pub const fn when_absent(self, absent: Absent) -> Self {
        Self { absent, ..self }
    }

    pub const fn default(self, constant: Constant) -> Self {
        self.when_absent(Absent::Default(constant))
    }
}
