//! What JSON can say of an expression and Terraform cannot. Printed, it would be refused or mean something else.

use crate::model::{Expr, ExprKind, Mode, Reference};

/// The words with which Terraform's references and literals start. No resource's type is one.
const OPENINGS: [&str; 15] = [
    "var",
    "local",
    "module",
    "count",
    "each",
    "path",
    "terraform",
    "tofu",
    "self",
    "data",
    "ephemeral",
    "resource",
    "null",
    "true",
    "false",
];

/// The names that an expression sees.
#[derive(Clone, Default)]
pub struct Scope {
    variables: Vec<String>,
    /// Every name in a template file is a variable. One that is not given fails when it is evaluated, which `try` may mean.
    is_template: bool,
}

impl Scope {
    pub fn with<'a>(&self, variables: impl IntoIterator<Item = &'a str>) -> Self {
        let variables = self.variables.iter().cloned().chain(variables.into_iter().map(str::to_owned));
        Self { variables: variables.collect(), is_template: self.is_template }
    }

    /// The error is the cause.
    pub fn check(&self, expr: &Expr) -> Result<(), String> {
        match &expr.kind {
            ExprKind::Reference(reference) => self.reference(reference),
            ExprKind::Splat(base, each) => self.check(base).and_then(|()| self.chain(each)),
            ExprKind::For(each) if each.grouped && each.key.is_none() => Err("`grouped` needs a `key`".to_owned()),
            ExprKind::For(each) => {
                self.check(&each.source)?;
                let inner = self.with(each.index.as_deref().into_iter().chain([each.item.as_str()]));
                each.key.iter().chain([&each.value]).chain(&each.filter).try_for_each(|part| inner.check(part))
            }
            ExprKind::TemplateFile(file) => {
                Self { variables: Vec::new(), is_template: true }.check(&file.template)?;
                file.variables.iter().try_for_each(|(_, value)| self.check(value))
            }
            _ => expr.parts().into_iter().try_for_each(|part| self.check(part)),
        }
    }

    fn chain(&self, each: &Expr) -> Result<(), String> {
        match &each.kind {
            ExprKind::Reference(Reference::SplatItem) => Ok(()),
            ExprKind::Attribute(base, _) => self.chain(base),
            ExprKind::Index(base, key) => self.chain(base).and_then(|()| self.check(key)),
            ExprKind::Splat(base, each) => self.chain(base).and_then(|()| self.chain(each)),
            _ => Err("a `splat` should be attributes and indexes of `splat.item`".to_owned()),
        }
    }

    fn reference(&self, reference: &Reference) -> Result<(), String> {
        let is_bound = |name: &str| self.is_template || self.variables.iter().any(|variable| variable == name);
        let opening = match reference {
            Reference::Bound(name) if is_bound(name) && !matches!(name.as_str(), "null" | "true" | "false") => {
                return Ok(());
            }
            Reference::Bound(name) => return Err(format!("nothing round this gives the variable `{name}`")),
            Reference::SplatItem => return Err("`splat.item` stands outside a `splat`".to_owned()),
            _ if self.is_template => return Err("a template file may name only its `variables`".to_owned()),
            Reference::Input(_) => "var",
            Reference::Local(_) => "local",
            Reference::Module(_) => "module",
            Reference::CountIndex => "count",
            Reference::EachKey | Reference::EachValue => "each",
            Reference::Path(_) => "path",
            Reference::Workspace => "terraform",
            Reference::SelfValue => "self",
            Reference::Resource(address) => match address.mode {
                Mode::Managed if OPENINGS.contains(&address.type_name.as_str()) => {
                    return Err(format!("`{}` is not a resource's type", address.type_name));
                }
                Mode::Managed => &address.type_name,
                Mode::Data => "data",
                Mode::Ephemeral => "ephemeral",
            },
        };
        if is_bound(opening) { Err(format!("the variable `{opening}` hides what this names")) } else { Ok(()) }
    }
}
