//! A HOT template as it was read, in Heat's own vocabulary. Functions are [`crate::model::ExprKind::Heat`] nodes.

use std::ops::{Index, IndexMut};
use std::path::PathBuf;

use super::schema::ResourceType;
use crate::diagnostics::{Span, Spanned};
use crate::maps::{IndexMap, IndexSet};
use crate::model::{Comments, Expr, Number, Sensitivity, Type, Value};

/// A template with all that it reaches.
#[derive(Clone, Debug)]
pub struct Bundle {
    pub root: Template,
    /// A file stands here once for each way in which the registry resolves its types. None includes itself.
    pub nested: Vec<Template>,
    /// Values for the root's parameters, converted to their types: `-P` over `parameters` over `parameter_defaults`.
    pub given: IndexMap<String, Spanned<Value>>,
    /// Whether an environment's `resource_registry` maps any type.
    pub remaps_types: bool,
}

impl Bundle {
    /// Each comes after those that it nests.
    pub fn nested_with_ids(&self) -> impl Iterator<Item = (TemplateId, &Template)> {
        (0..).map(TemplateId).zip(&self.nested)
    }

    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        std::iter::once(&self.root).chain(&self.nested)
    }

    /// Those of all resources and of all members of groups.
    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.templates().flat_map(|template| template.resources.values()).flat_map(Resource::definitions)
    }
}

/// A place in [`Bundle::nested`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TemplateId(pub(super) usize);

impl Index<TemplateId> for Bundle {
    type Output = Template;

    #[expect(clippy::indexing_slicing, reason = "the reader makes an id only for a template that it has stored")]
    fn index(&self, id: TemplateId) -> &Template {
        &self.nested[id.0]
    }
}

impl IndexMut<TemplateId> for Bundle {
    #[expect(clippy::indexing_slicing, reason = "the reader makes an id only for a template that it has stored")]
    fn index_mut(&mut self, id: TemplateId) -> &mut Template {
        &mut self.nested[id.0]
    }
}

/// The values of `heat_template_version`, oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Version {
    /// 2013-05-23
    Icehouse,
    /// 2014-10-16
    Juno,
    /// 2015-04-30
    Kilo,
    /// 2015-10-15
    Liberty,
    /// 2016-04-08
    Mitaka,
    /// 2016-10-14
    Newton,
    /// 2017-02-24
    Ocata,
    /// 2017-09-01
    Pike,
    /// 2018-03-02
    Queens,
    /// 2018-08-31
    Rocky,
    /// 2021-04-16
    Wallaby,
}

#[derive(Clone, Debug)]
pub struct Template {
    pub path: PathBuf,
    pub version: Version,
    /// Those that open the file.
    pub comments: Comments,
    pub description: Option<String>,
    pub parameter_groups: Vec<ParameterGroup>,
    pub parameters: IndexMap<String, Parameter>,
    pub conditions: IndexMap<String, Condition>,
    pub resources: IndexMap<String, Resource>,
    pub outputs: IndexMap<String, Output>,
    /// What [`super::keep`] has cut out of it.
    pub kept: Option<Box<Kept>>,
}

/// The part of a template that stays in Heat.
#[derive(Clone, Debug)]
pub struct Kept {
    /// The resource in its place, whose properties are the values of its parameters.
    pub resource: String,
    /// Where its files go, in the module's folder.
    pub folder: String,
    pub template: Template,
    /// The parameters that the cut has added, which take the types of their values.
    pub untyped: IndexSet<String>,
    /// What is known of each output.
    pub results: IndexMap<String, (Type, Sensitivity)>,
    /// The templates below it, by the names of their types.
    pub nested: IndexMap<String, Template>,
    /// The parameters of those that take their values from the source's `parameter_defaults`.
    pub defaults: IndexMap<String, Parameter>,
}

impl Kept {
    /// The resource's only attribute: a map of the outputs.
    pub const ATTRIBUTE: &str = "outputs";
}

#[derive(Clone, Debug)]
pub struct ParameterGroup {
    pub label: Option<String>,
    pub description: Option<String>,
    pub parameters: Vec<Spanned<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterType {
    String,
    Number,
    Boolean,
    Json,
    CommaDelimitedList,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    /// The span of its name.
    pub span: Span,
    pub kind: ParameterType,
    pub label: Option<String>,
    pub description: Option<String>,
    /// The template's default, converted to the parameter's type.
    pub default: Option<Spanned<Value>>,
    /// What an environment's `parameter_defaults` puts in the default's place, converted likewise.
    pub environment_default: Option<Spanned<Value>>,
    pub sensitivity: Sensitivity,
    /// The span of `immutable: true`.
    pub immutable: Option<Span>,
    pub constraints: Vec<Constraint>,
    pub comments: Comments,
}

#[derive(Clone, Debug)]
pub struct Constraint {
    pub rule: Rule,
    pub description: Option<String>,
    pub span: Span,
}

/// What a parameter's or a property's value must satisfy.
#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    Length {
        min: Option<Number>,
        max: Option<Number>,
    },
    Range {
        min: Option<Number>,
        max: Option<Number>,
    },
    Modulo {
        step: Number,
        offset: Number,
    },
    /// Converted to the type of the value, or of its items if it is a list.
    AllowedValues(Vec<Value>),
    /// A Python regular expression.
    AllowedPattern(String),
    Custom(String),
}

#[derive(Clone, Debug)]
pub struct Condition {
    /// The span of its name.
    pub span: Span,
    pub value: Expr,
    pub comments: Comments,
}

#[derive(Clone, Debug)]
pub struct Resource {
    /// The span of its name.
    pub span: Span,
    /// The span of its name and all below it.
    pub whole: Span,
    pub definition: Definition,
    pub description: Option<String>,
    pub condition: Option<Expr>,
    pub depends_on: Vec<Spanned<String>>,
    pub deletion_policy: Option<Expr>,
    pub update_policy: Option<Expr>,
    pub external_id: Option<Expr>,
    pub comments: Comments,
}

/// What a resource shares with the member of a group.
#[derive(Clone, Debug)]
pub struct Definition {
    /// As written, before the registry is applied. Empty if the reader has reported why it leads nowhere.
    pub type_name: Spanned<String>,
    pub kind: Kind,
    /// A map, or a function that gives one. Old spellings stand as written.
    pub properties: Expr,
    pub metadata: Option<Expr>,
    /// The `resource_def` of a ResourceGroup or the `resource` of an AutoScalingGroup, if it is written in place.
    /// It stays in `properties` too.
    pub member: Option<Box<Definition>>,
}

impl Resource {
    /// Its own, and that of its member if it is a group.
    pub fn definitions(&self) -> impl Iterator<Item = &Definition> {
        std::iter::successors(Some(&self.definition), |definition| definition.member.as_deref())
    }
}

impl Definition {
    /// The name of Heat's own type that this resolves to.
    pub fn builtin_name(&self) -> Option<&'static str> {
        if let Kind::Builtin(ty) = self.kind { Some(ty.name) } else { None }
    }
}

/// What the registry makes of a type's name.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Builtin(&'static ResourceType),
    Nested(TemplateId),
    /// Reported already, unless the resource has a condition that holds: that is left to the checker.
    Unresolved,
}

#[derive(Clone, Debug)]
pub struct Output {
    /// The span of its name.
    pub span: Span,
    pub description: Option<String>,
    pub value: Expr,
    pub condition: Option<Expr>,
    pub comments: Comments,
}
