//! A blueprint in AOS's own terms. Values stay the YAML that they are written in, and [`Call`] sees the functions in it.

use super::schema::Form;
use crate::diagnostics::{Span, Spanned};
use crate::maps::IndexMap;
use crate::model::{Comments, Number, Sensitivity, Value};
use crate::yaml::Map;

/// A value as it is written, with any calls in it.
pub type Term = crate::yaml::Node;

pub const VERSION_KEY: &str = "tosca_definitions_version";
/// The main edition's, then the Abu Dhabi edition's.
pub const VERSIONS: [&str; 2] = ["huaweicloud_tosca_version_1_0", "cloud_tosca_version_1_0"];
/// What starts the names of types and pseudo-inputs, in the same order.
pub const PREFIXES: [&str; 2] = ["HuaweiCloud.", "Cloud."];
/// The type of a node that nests another template.
pub const NESTED_STACK: &str = "AOS.Stack";

/// A blueprint with all that it needs.
#[derive(Clone, Debug, Default)]
pub struct Bundle {
    pub root: Template,
    /// By template id. Each comes after those that it nests.
    pub nested: IndexMap<String, Template>,
    /// A value for a declared input has that input's form. Others may be meant for inputs that lowering adds.
    pub given: IndexMap<String, Given>,
}

#[derive(Clone, Debug)]
pub struct Given {
    pub name_span: Span,
    pub value: Spanned<Value>,
}

#[derive(Clone, Debug, Default)]
pub struct Template {
    pub comments: Comments,
    pub description: Option<String>,
    pub inputs: IndexMap<String, Input>,
    pub mappings: Map,
    pub conditions: Map,
    pub nodes: IndexMap<String, Node>,
    /// Each has its targets as `requirements`.
    pub policies: IndexMap<String, Node>,
    pub outputs: IndexMap<String, Output>,
}

#[derive(Clone, Debug)]
pub struct Input {
    /// The stated type, or else that of the properties that it feeds, or else that of its default.
    pub form: Form,
    pub states_type: bool,
    pub default: Option<Spanned<Value>>,
    pub description: Option<String>,
    /// The heading of a group of inputs.
    pub label: Option<String>,
    pub constraints: Vec<Spanned<Constraint>>,
    pub sensitivity: Sensitivity,
    /// The place of `immutable: true`.
    pub immutable: Option<Span>,
    pub comments: Comments,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constraint {
    GreaterThan(Number),
    LessThan(Number),
    /// `in_range`, `greater_or_equal` and `less_or_equal`.
    Range(Option<Number>, Option<Number>),
    /// Of text or of a list.
    Length(Option<Number>, Option<Number>),
    /// `valid_values` and `equal`.
    ValidValues(Vec<Value>),
    InvalidValues(Vec<Value>),
    Regex(String),
}

#[derive(Clone, Debug)]
pub struct Node {
    /// Without its prefix, such as `VPC.Subnet`.
    pub type_name: Spanned<String>,
    pub properties: Map,
    pub requirements: Vec<Requirement>,
    pub condition: Option<Spanned<String>>,
    /// For a nested stack whose text is at hand, its key in [`Bundle::nested`].
    pub child: Option<String>,
    pub comments: Comments,
    /// The place of the name.
    pub span: Span,
    /// The name and all below it.
    pub whole: Span,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    /// The path of the property that holds the reference, or `dependency`.
    pub key: String,
    pub node: Spanned<String>,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub description: Option<String>,
    pub value: Term,
    pub comments: Comments,
    pub span: Span,
}

/// The name without `HuaweiCloud.` or `Cloud.`, if it has either.
pub fn unprefixed(name: &str) -> Option<&str> {
    PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix))
}

impl Template {
    /// The nodes, then the policies.
    pub fn elements(&self) -> impl Iterator<Item = (&String, &Node)> {
        self.nodes.iter().chain(&self.policies)
    }
}

impl Node {
    /// Every function call in its properties, outermost first.
    pub fn calls(&self) -> impl Iterator<Item = Call<'_>> {
        self.properties.values().flat_map(|field| Call::all_in(&field.value))
    }

    /// The nodes that must come first: those that its functions read, and those that it requires.
    pub fn needs(&self) -> impl Iterator<Item = Spanned<&str>> {
        let required = self.requirements.iter().map(|each| Spanned::new(each.node.value.as_str(), each.node.span));
        self.calls().filter_map(|call| call.node()).chain(required)
    }
}

macro_rules! spelled {
    ($(#[$about:meta])* $name:ident { $($variant:ident $spelling:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub const NAMES: &[&str] = &[$($spelling,)*];

            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($spelling => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $spelling,)*
                }
            }
        }
    };
}

spelled! {
    Function {
        GetInput "get_input",
        GetAttribute "get_attribute",
        GetReference "get_reference",
        GetInMap "get_in_map",
        Concat "concat",
        Split "split",
        Select "select",
        GetListLength "get_list_length",
        Base64Encode "base64_encode",
        Replace "replace",
        Equal "cond_eq",
        Not "cond_not",
        Or "cond_or",
        And "cond_and",
        If "cond_if",
    }
}

spelled! {
    /// An input that no template declares, named without its prefix.
    Pseudo {
        Region "Region",
        StackName "StackName",
        ProjectId "ProjectId",
        DomainId "DomainId",
        UserId "UserId",
        NoValue "NoValue",
        PeriodType "PeriodType",
        PeriodNum "PeriodNum",
    }
}

impl Pseudo {
    pub fn of(input: &str) -> Option<Self> {
        Self::named(unprefixed(input)?)
    }
}

/// A map with one key that is a function's name.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub function: Function,
    pub arguments: &'a [Term],
    pub span: Span,
}

impl<'a> Call<'a> {
    pub fn of(term: &'a Term) -> Option<Self> {
        let (name, field) = term.as_map().filter(|map| map.len() == 1)?.first()?;
        let function = Function::named(name)?;
        let listed = field.value.as_list().filter(|_| function != Function::GetListLength);
        Some(Self { function, arguments: listed.unwrap_or(std::slice::from_ref(&field.value)), span: term.span })
    }

    /// Outermost first.
    pub fn all_in(term: &'a Term) -> impl Iterator<Item = Self> {
        term.descendants().filter_map(Self::of)
    }

    /// The argument at this place, if it is plain text.
    pub fn name(&self, place: usize) -> Option<Spanned<&'a str>> {
        let argument = self.arguments.get(place)?;
        Some(Spanned::new(argument.as_text()?, argument.span))
    }

    /// The input or pseudo-input that it reads.
    pub fn input(&self) -> Option<&'a str> {
        self.name(0).filter(|_| self.function == Function::GetInput).map(|name| name.value)
    }

    /// The node that it reads.
    pub fn node(&self) -> Option<Spanned<&'a str>> {
        self.name(0).filter(|_| matches!(self.function, Function::GetAttribute | Function::GetReference))
    }
}
