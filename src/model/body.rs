//! The arguments and nested blocks that a provider gives meaning to.

use super::{Comments, Expr};
use crate::diagnostics::Span;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body(pub Vec<BodyItem>);

#[derive(Clone, Debug, PartialEq)]
pub enum BodyItem {
    Argument(Argument),
    Block(Block),
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: String,
    pub value: Expr,
    pub comments: Comments,
    /// The place of the name.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub name: String,
    /// Text, apart from those of a dynamic block, which may be computed.
    pub labels: Vec<Expr>,
    /// Boxed, since it would make every item of every body half as large again.
    pub dynamic: Option<Box<Dynamic>>,
    pub body: Body,
    pub comments: Comments,
    /// The place of the name.
    pub span: Span,
}

/// Repeats a block for each item of a collection. The body sees the item through [`super::Reference::Bound`].
#[derive(Clone, Debug, PartialEq)]
pub struct Dynamic {
    pub iterator: String,
    pub for_each: Expr,
}

impl Argument {
    pub fn new(name: impl Into<String>, value: Expr) -> Self {
        Self { name: name.into(), value, comments: Comments::new(), span: Span::NONE }
    }
}

impl PartialEq for Argument {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.value, &self.comments) == (&other.name, &other.value, &other.comments)
    }
}

impl Block {
    pub fn new(name: &str, body: Body) -> Self {
        let (labels, comments) = Default::default();
        Self { name: name.to_owned(), labels, dynamic: None, body, comments, span: Span::NONE }
    }
}

impl PartialEq for Block {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.labels, &self.dynamic, &self.body, &self.comments)
            == (&other.name, &other.labels, &other.dynamic, &other.body, &other.comments)
    }
}

impl Body {
    /// Adds an argument, unless its value is plainly null, which is the same as leaving it out.
    pub fn set(&mut self, name: &str, mut value: Expr) {
        if !value.is_null() {
            let comments = std::mem::take(&mut value.comments);
            // Bodies are small and many, so spare room in each would be a third of a large stack.
            self.0.reserve_exact(1);
            self.0.push(BodyItem::Argument(Argument { comments, ..Argument::new(name, value) }));
        }
    }

    pub fn set_before_blocks(&mut self, name: &str, value: Expr) {
        let place = self.0.iter().position(|item| matches!(item, BodyItem::Block(_))).unwrap_or(self.0.len());
        let blocks = self.0.split_off(place);
        self.set(name, value);
        self.0.reserve_exact(blocks.len());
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
        self.0.reserve_exact(1);
        self.0.push(BodyItem::Block(Block::new(name, body)));
    }
}
