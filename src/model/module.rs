//! A stack as a tree of modules, whose resources have the Terraform providers' types and arguments.

use std::path::PathBuf;

use super::{
    Address, Argument, Block, Body, CheckGroup, Comments, Expr, Lifecycle, Outline, PassedProvider, Provider,
    ProviderName, Provisioner, Settings, StateChange, Type, Value,
};
use crate::diagnostics::{Span, Spanned};
use crate::maps::IndexMap;

#[derive(Clone, Debug, Default)]
pub struct Stack {
    pub root: Module,
    /// The modules that any module calls, by a name that is fit for a folder.
    pub modules: IndexMap<String, Module>,
    /// Values for the root's inputs, from environments and the command line.
    pub given: Vec<GivenValue>,
    /// The root's input that lowering made for the stack's name.
    pub name_input: Option<String>,
}

#[derive(Clone, Debug)]
pub struct GivenValue {
    pub input: String,
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The source's opening comments and its description.
    pub comments: Comments,
    pub inputs: Vec<Input>,
    /// In the author's order.
    pub items: Vec<Item>,
    /// What lowering added to find existing objects by name or id.
    pub lookups: Vec<Item>,
    pub outputs: Vec<Output>,
    pub settings: Vec<Settings>,
    pub providers: Vec<Provider>,
    pub state_changes: Vec<StateChange>,
    pub checks: Vec<CheckGroup>,
    /// `None` for a module that was lowered from another dialect.
    pub home: Option<Home>,
}

/// Where a module that was written in Terraform lies. The span of each of its parts tells the file.
#[derive(Clone, Debug, Default)]
pub struct Home {
    /// The folder as `Files` takes it. The root's is the one that relative paths start from, in every module.
    pub folder: PathBuf,
    /// `path.module`: the folder as seen from the root's, such as `.` or `../modules/network`.
    pub path: String,
    /// The comments that belong to no block, each with the place of what follows it.
    pub remarks: Vec<Spanned<Comments>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sensitivity {
    #[default]
    Plain,
    Secret,
}

#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub ty: Type,
    /// Without a stated type, a value from the command line is text, and not an expression.
    pub states_type: bool,
    pub description: Option<String>,
    /// `None` makes the input required.
    pub default: Option<Value>,
    pub default_span: Span,
    pub sensitivity: Sensitivity,
    /// Whether a null that is given stays null. If not, the default takes its place.
    pub nullable: bool,
    /// Whether the value is kept out of plans and state.
    pub ephemeral: bool,
    /// What to tell those who still give it.
    pub deprecated: Option<String>,
    /// Those that lowering makes refer to this input alone.
    pub validations: Vec<Check>,
    pub comments: Comments,
    pub span: Span,
}

/// A condition that must hold, and the sentence to show when it does not.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub condition: Expr,
    pub message: Expr,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub name: String,
    pub description: Option<String>,
    pub value: Expr,
    pub sensitivity: Sensitivity,
    pub ephemeral: bool,
    pub deprecated: Option<String>,
    pub depends_on: Vec<Expr>,
    pub preconditions: Vec<Check>,
    pub comments: Comments,
    pub span: Span,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "most items are resources, so a box would save nothing")]
pub enum Item {
    Local(Local),
    Resource(Resource),
    Call(ModuleCall),
    Gap(Gap),
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: String,
    pub value: Expr,
    pub comments: Comments,
    pub span: Span,
}

/// A piece of the source that has no counterpart. Only a partial result is written with one.
#[derive(Clone, Debug)]
pub struct Gap {
    pub name: String,
    pub outline: Outline,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Repetition {
    #[default]
    Once,
    Count(Expr),
    ForEach(Expr),
    /// OpenTofu's `enabled`: one instance with no key, or none, and then a reference gives null.
    Enabled(Expr),
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub address: Address,
    pub repetition: Repetition,
    /// `None` takes the provider whose name starts the type's.
    pub provider: Option<ProviderName>,
    pub body: Body,
    /// What to wait for, beside what the body refers to. Each has an [`Expr::root_reference`].
    pub depends_on: Vec<Expr>,
    pub lifecycle: Lifecycle,
    /// Serves each provisioner, which may override its arguments.
    pub connection: Option<Block>,
    pub provisioners: Vec<Provisioner>,
    pub comments: Comments,
    /// The source's resource that this one was lowered from.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ModuleSource {
    /// A folder that travels with the stack.
    Local,
    /// What `init` fetches: a registry's address or a URL.
    Remote { address: String, version: Option<String> },
}

#[derive(Clone, Debug)]
pub struct ModuleCall {
    pub label: String,
    pub source: ModuleSource,
    /// A key of [`Stack::modules`]. `None` if the module is not installed, or could not be read.
    pub module: Option<String>,
    pub repetition: Repetition,
    pub providers: Vec<PassedProvider>,
    pub arguments: Vec<Argument>,
    pub depends_on: Vec<Expr>,
    pub comments: Comments,
    pub span: Span,
}

impl Item {
    pub fn span(&self) -> Span {
        match self {
            Self::Local(local) => local.span,
            Self::Resource(resource) => resource.span,
            Self::Call(call) => call.span,
            Self::Gap(gap) => gap.span,
        }
    }
}

impl Input {
    /// A module call has arguments and blocks of these names for itself.
    pub const RESERVED_NAMES: [&str; 9] =
        ["source", "version", "providers", "count", "for_each", "lifecycle", "depends_on", "locals", "provider"];

    /// A required input with no description.
    pub fn new(name: impl Into<String>, ty: Type, span: Span) -> Self {
        Self {
            name: name.into(),
            ty,
            states_type: true,
            description: None,
            default: None,
            default_span: Span::NONE,
            sensitivity: Sensitivity::Plain,
            nullable: true,
            ephemeral: false,
            deprecated: None,
            validations: Vec::new(),
            comments: Comments::new(),
            span,
        }
    }

    /// Whether its value belongs only in a file that others cannot read.
    pub fn is_secret(&self) -> bool {
        self.sensitivity == Sensitivity::Secret || self.ephemeral
    }
}

impl Check {
    pub fn new(condition: Expr, message: impl Into<String>) -> Self {
        Self { condition, message: Expr::text(message) }
    }
}

impl Output {
    pub fn new(name: impl Into<String>, value: Expr, span: Span) -> Self {
        Self {
            name: name.into(),
            description: None,
            value,
            sensitivity: Sensitivity::Plain,
            ephemeral: false,
            deprecated: None,
            depends_on: Vec::new(),
            preconditions: Vec::new(),
            comments: Comments::new(),
            span,
        }
    }
}

impl ModuleCall {
    /// A call, with no arguments, of the module that has this key in [`Stack::modules`].
    pub fn new(label: impl Into<String>, module: impl Into<String>, span: Span) -> Self {
        Self {
            label: label.into(),
            source: ModuleSource::Local,
            module: Some(module.into()),
            repetition: Repetition::Once,
            providers: Vec::new(),
            arguments: Vec::new(),
            depends_on: Vec::new(),
            comments: Comments::new(),
            span,
        }
    }
}

impl Stack {
    /// Gives one of the root's inputs a value that wins over any other. Does nothing if there is no such input.
    pub fn give(&mut self, input: &str, value: Value) {
        if self.root.inputs.iter().any(|declared| declared.name == input) {
            self.given.retain(|given| given.input != input);
            self.given.push(GivenValue { input: input.to_owned(), value, span: Span::NONE });
        }
    }

    /// The root's input that takes the stack's name. In Terraform it is the variable that a conversion would write.
    pub fn naming_input(&self) -> Option<&str> {
        self.name_input.as_deref().or(self.root.home.as_ref().map(|_| "stack_name"))
    }

    /// `None` for a module that is not installed, or could not be read.
    pub fn called(&self, call: &ModuleCall) -> Option<&Module> {
        self.modules.get(call.module.as_ref()?)
    }
}

impl Resource {
    /// The name and alias of the provider's configuration that it uses.
    pub fn provider_name(&self) -> (&str, Option<&str>) {
        let implied = || (self.address.type_name.split('_').next().unwrap_or_default(), None);
        self.provider.as_ref().map_or_else(implied, |provider| (&provider.name, provider.alias.as_deref()))
    }

    pub fn new(address: Address, span: Span) -> Self {
        Self {
            address,
            repetition: Repetition::Once,
            provider: None,
            body: Body::default(),
            depends_on: Vec::new(),
            lifecycle: Lifecycle::default(),
            connection: None,
            provisioners: Vec::new(),
            comments: Comments::new(),
            span,
        }
    }
}
