//! The arguments and blocks of a declaration.

use super::Reader;
use super::json::{Fields, Json, Read};
use crate::diagnostics::Span;
use crate::maps::HashSet;
use crate::model::{Argument, Block, Body, BodyItem, Dynamic};

/// Which names a body may have. A graph has keys of their own for those that mean something to Terraform.
#[derive(Clone, Copy)]
pub enum Takes {
    AllBut(&'static [&'static str]),
    Only(&'static [&'static str]),
}

impl Takes {
    pub const ALL: Self = Self::AllBut(&[]);

    fn has(self, name: &str) -> bool {
        match self {
            Self::AllBut(names) => !names.contains(&name),
            Self::Only(names) => names.contains(&name),
        }
    }
}

impl Reader<'_> {
    pub fn body<'a>(&self, fields: &mut Fields<'a>, takes: Takes, within: Span) -> Read<'a, Body> {
        let mut set = HashSet::default();
        fields.list("body", |json| self.body_item(json, takes, &mut set, within)).map(Body)
    }

    pub fn arguments<'a>(&self, fields: &mut Fields<'a>, takes: Takes, within: Span) -> Read<'a, Vec<Argument>> {
        let mut set = HashSet::default();
        fields.list("arguments", |json| match self.body_item(json, takes, &mut set, within)? {
            BodyItem::Argument(argument) => Ok(argument),
            BodyItem::Block(_) => Err(json.damage("this should have `set`")),
        })
    }

    /// A block that stands once.
    pub fn block<'a>(&self, json: Json<'a>, takes: Takes, within: Span) -> Read<'a, Block> {
        match self.body_item(json, takes, &mut HashSet::default(), within)? {
            BodyItem::Block(block) if block.dynamic.is_none() => Ok(block),
            _ => Err(json.damage("this should have `block`, and no `for_each`")),
        }
    }

    fn body_item<'a>(
        &self,
        json: Json<'a>,
        takes: Takes,
        set: &mut HashSet<String>,
        within: Span,
    ) -> Read<'a, BodyItem> {
        let (mut fields, span) = self.open(json, within)?;
        let (kind, named) = fields.kind(&["set", "block"])?;
        let (name, comments, within) = (named.name()?, fields.comments()?, span.or(within));
        let item = match kind {
            _ if !takes.has(&name) && !self.is_partial => {
                return Err(named.damage(format!("`{name}` does not belong here")));
            }
            "set" if !set.insert(name.clone()) && !self.is_partial => {
                return Err(named.damage(format!("`{name}` is set twice")));
            }
            "set" => {
                BodyItem::Argument(Argument { name, value: self.expr(fields.need("to")?, within)?, comments, span })
            }
            _ if name == "dynamic" => return Err(named.damage("a repeated block has its own name, and `for_each`")),
            _ => BodyItem::Block(Block { comments, span, ..self.block_content(&name, &mut fields, within)? }),
        };
        fields.done(item)
    }

    fn block_content<'a>(&self, name: &str, fields: &mut Fields<'a>, within: Span) -> Read<'a, Block> {
        let dynamic = fields.take("for_each").map(|for_each| {
            Ok(Box::new(Dynamic { iterator: fields.need("iterator")?.name()?, for_each: self.expr(for_each, within)? }))
        });
        let dynamic = dynamic.transpose()?;
        let label = |json: Json<'a>| match self.expr(json, within)? {
            label if dynamic.is_some() || label.as_text().is_some() => Ok(label),
            _ => Err(json.damage("this should be text")),
        };
        let (labels, body) = self.seeing(dynamic.iter().map(|dynamic| dynamic.iterator.as_str()), || {
            Ok((fields.list("labels", label)?, self.body(fields, Takes::ALL, within)?))
        })?;
        Ok(Block { labels, dynamic, ..Block::new(name, body) })
    }
}
