//! A stack as a tree of modules, whose resources have the Terraform providers' types and arguments.

use indexmap::IndexMap;

use super::{Comments, Expr, Reference, Type, Value};
use crate::diagnostics::Span;

#[derive(Clone, Debug, Default)]
pub struct Stack {
    pub root: Module,
    /// The modules that any module calls, by a name that is fit for a folder.
    pub modules: IndexMap<String, Module>,
    /// Values for the root's inputs, from environments and the command line.
    pub given: Vec<GivenValue>,
}

#[derive(Clone, Debug)]
pub struct GivenValue {
    pub input: String,
    pub value: Value,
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
    pub description: Option<String>,
    /// `None` makes the input required.
    pub default: Option<Value>,
    pub sensitivity: Sensitivity,
    /// Each may refer to this input alone.
    pub validations: Vec<Check>,
    pub comments: Comments,
    pub span: Span,
}

/// A condition that must hold, and the sentence to show when it does not.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub condition: Expr,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub name: String,
    pub description: Option<String>,
    pub value: Expr,
    pub sensitivity: Sensitivity,
    pub preconditions: Vec<Check>,
    pub comments: Comments,
    pub span: Span,
}

#[derive(Clone, Debug)]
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
}

/// A piece of the source that has no counterpart. Only a partial result is written with one.
#[derive(Clone, Debug)]
pub struct Gap {
    pub name: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Managed,
    /// A data source: it reads and builds nothing.
    Data,
}

/// Users' state files hold addresses, so nothing changes one after lowering.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub mode: Mode,
    pub type_name: String,
    pub label: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Repetition {
    #[default]
    Once,
    Count(Expr),
    ForEach(Expr),
}

#[derive(Clone, Debug)]
pub struct Resource {
    pub address: Address,
    pub repetition: Repetition,
    pub body: Body,
    /// Resources and module calls to wait for, beside those that the body refers to.
    pub depends_on: Vec<Reference>,
    pub lifecycle: Lifecycle,
    pub comments: Comments,
    /// The source's resource that this one was lowered from.
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Lifecycle {
    pub prevent_destroy: bool,
    /// Names of arguments.
    pub ignore_changes: Vec<String>,
    pub preconditions: Vec<Check>,
}

#[derive(Clone, Debug)]
pub struct ModuleCall {
    pub label: String,
    /// A key of [`Stack::modules`].
    pub module: String,
    pub repetition: Repetition,
    pub arguments: Vec<Argument>,
    pub depends_on: Vec<Reference>,
    pub comments: Comments,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body(pub Vec<BodyItem>);

#[derive(Clone, Debug, PartialEq)]
pub enum BodyItem {
    Argument(Argument),
    Block(Block),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: String,
    pub value: Expr,
    pub comments: Comments,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub name: String,
    pub dynamic: Option<Dynamic>,
    pub body: Body,
    pub comments: Comments,
}

/// Repeats a block for each item of a collection. The body sees the item through [`Reference::Bound`].
#[derive(Clone, Debug, PartialEq)]
pub struct Dynamic {
    pub iterator: String,
    pub for_each: Expr,
}

impl Resource {
    pub fn new(address: Address, span: Span) -> Self {
        Self {
            address,
            repetition: Repetition::Once,
            body: Body::default(),
            depends_on: Vec::new(),
            lifecycle: Lifecycle::default(),
            comments: Comments::new(),
            span,
        }
    }
}

impl Body {
    /// Adds an argument, unless its value is plainly null, which is the same as leaving it out.
    pub fn set(&mut self, name: &str, mut value: Expr) {
        if !value.is_null() {
            let comments = std::mem::take(&mut value.comments);
            self.0.push(BodyItem::Argument(Argument { name: name.to_owned(), value, comments }));
        }
    }

    pub fn set_before_blocks(&mut self, name: &str, value: Expr) {
        let place = self.0.iter().position(|item| matches!(item, BodyItem::Block(_))).unwrap_or(self.0.len());
        let blocks = self.0.split_off(place);
        self.set(name, value);
        self.0.extend(blocks);
    }

    pub fn get(&self, name: &str) -> Option<&Expr> {
        self.0.iter().find_map(|item| match item {
            BodyItem::Argument(argument) if argument.name == name => Some(&argument.value),
            BodyItem::Argument(_) | BodyItem::Block(_) => None,
        })
    }

    /// Gives an argument another value, in its place.
    pub fn replace(&mut self, name: &str, value: Expr) {
        for item in &mut self.0 {
            if let BodyItem::Argument(argument) = item
                && argument.name == name
            {
                argument.value = value.clone();
            }
        }
    }

    pub fn remove(&mut self, name: &str) -> Option<Expr> {
        let value = self.get(name).cloned();
        self.0.retain(|item| !matches!(item, BodyItem::Argument(argument) if argument.name == name));
        value
    }

    pub fn blocks<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Block> {
        self.0.iter().filter_map(move |item| match item {
            BodyItem::Block(block) if block.name == name => Some(block),
            BodyItem::Argument(_) | BodyItem::Block(_) => None,
        })
    }

    /// Sets an argument of the one block of this name, which is added if need be.
    pub fn set_in(&mut self, block_name: &str, name: &str, value: Expr) {
        if self.blocks(block_name).next().is_none() {
            self.add_block(block_name, Self::default());
        }
        for item in &mut self.0 {
            if let BodyItem::Block(block) = item
                && block.name == block_name
            {
                block.body.set(name, value.clone());
            }
        }
    }

    pub fn add_block(&mut self, name: &str, body: Self) {
        self.0.push(BodyItem::Block(Block { name: name.to_owned(), dynamic: None, body, comments: Comments::new() }));
    }
}
