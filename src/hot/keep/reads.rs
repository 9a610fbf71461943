//! What the expressions of a template name.

use super::choice::Member;
use super::roles;
use crate::hot::template::{Definition, Output, Resource, Template};
use crate::maps::IndexSet;
use crate::model::{Expr, ExprKind, HeatFunction as Heat};

pub const REFERENCES: [Heat; 2] = [Heat::GetResource, Heat::GetAttr];

/// A call of a function whose first argument is a name.
#[derive(Clone, Copy)]
pub struct Read<'a> {
    pub call: &'a Expr,
    pub function: Heat,
    /// `None` if it is computed.
    pub name: Option<&'a str>,
    pub path: &'a [Expr],
}

impl<'a> Read<'a> {
    pub fn of(call: &'a Expr, functions: &[Heat]) -> Option<Self> {
        let ExprKind::Heat(function, arguments) = &call.kind else { return None };
        let (name, path) = arguments.split_first().filter(|_| functions.contains(function))?;
        Some(Self { call, function: *function, name: name.as_text(), path })
    }

    pub fn attribute(self) -> Option<&'a str> {
        self.path.first()?.as_text()
    }

    /// Whether it is evaluated only with other resources at hand, so that its value alone cannot be passed.
    pub fn is_entangled(self) -> bool {
        !reads(self.path, &REFERENCES).is_empty()
    }
}

/// Outermost first.
pub fn reads<'a>(exprs: impl IntoIterator<Item = &'a Expr>, functions: &[Heat]) -> Vec<Read<'a>> {
    exprs.into_iter().flat_map(Expr::descendants).filter_map(|call| Read::of(call, functions)).collect()
}

pub fn names<'a>(exprs: impl IntoIterator<Item = &'a Expr>, functions: &[Heat]) -> IndexSet<&'a str> {
    reads(exprs, functions).into_iter().filter_map(|read| read.name).collect()
}

/// A group's member is a part of its properties.
pub fn of_resource(resource: &Resource) -> Vec<&Expr> {
    let Resource { definition, condition, deletion_policy, update_policy, external_id, .. } = resource;
    let others = [&definition.metadata, condition, deletion_policy, update_policy, external_id];
    std::iter::once(&definition.properties).chain(others.into_iter().flatten()).collect()
}

pub fn of_output(output: &Output) -> Vec<&Expr> {
    std::iter::once(&output.value).chain(&output.condition).collect()
}

/// With the copies that a group's member has.
pub fn of_resource_mut(resource: &mut Resource) -> Vec<&mut Expr> {
    let Resource { definition, condition, deletion_policy, update_policy, external_id, .. } = resource;
    let mut all: Vec<_> = [condition, deletion_policy, update_policy, external_id].into_iter().flatten().collect();
    let mut next = Some(definition);
    while let Some(Definition { properties, metadata, member, .. }) = next {
        all.extend(std::iter::once(properties).chain(metadata));
        next = member.as_deref_mut();
    }
    all
}

pub fn of_output_mut(output: &mut Output) -> Vec<&mut Expr> {
    std::iter::once(&mut output.value).chain(&mut output.condition).collect()
}

pub fn of_template_mut(template: &mut Template) -> Vec<&mut Expr> {
    let resources = template.resources.values_mut().flat_map(of_resource_mut);
    let conditions = template.conditions.values_mut().map(|condition| &mut condition.value);
    resources.chain(template.outputs.values_mut().flat_map(of_output_mut)).chain(conditions).collect()
}

/// Each resource and output, with its expressions.
pub fn members(template: &Template) -> Vec<(Member, Vec<&Expr>)> {
    let resources = template.resources.iter().map(|(name, resource)| (Member::resource(name), of_resource(resource)));
    let outputs = template.outputs.iter().map(|(name, output)| (Member::Output(name.clone()), of_output(output)));
    resources.chain(outputs).collect()
}

/// These, and those of every copyable resource that they reach.
pub fn with_copies<'a>(template: &'a Template, mut exprs: Vec<&'a Expr>) -> Vec<&'a Expr> {
    let (mut seen, mut done) = (IndexSet::default(), 0);
    while let Some(expr) = exprs.get(done).copied() {
        let fresh = names([expr], &REFERENCES).into_iter().filter(|name| seen.insert(*name));
        let copies = fresh.filter_map(|name| template.resources.get(name)).filter(|read| roles::is_copyable(read));
        exprs.extend(copies.flat_map(of_resource));
        done += 1;
    }
    exprs
}

/// The names that these give to `functions`, and the texts that stand in them as data.
pub fn mentions<'a>(template: &'a Template, exprs: Vec<&'a Expr>, functions: &[Heat]) -> IndexSet<&'a str> {
    let mut pending = with_copies(template, exprs);
    let mut found = names(pending.clone(), functions);
    while let Some(expr) = pending.pop() {
        found.extend(expr.as_text());
        pending.extend(expr.as_list().into_iter().flatten());
        pending.extend(expr.as_map().into_iter().flatten().map(|entry| &entry.value));
    }
    found
}

/// The conditions that these rest on, at any depth.
pub fn conditions<'a>(template: &'a Template, exprs: impl IntoIterator<Item = &'a Expr>) -> IndexSet<&'a str> {
    let (mut found, mut done) = (names(exprs, &[Heat::Condition]), 0);
    while let Some(name) = found.get_index(done) {
        found.extend(names(template.conditions.get(*name).map(|condition| &condition.value), &[Heat::Condition]));
        done += 1;
    }
    found
}

/// What a definition gives for a property: all its properties, if they are computed.
pub fn property<'a>(definition: &'a Definition, name: &str) -> Option<&'a Expr> {
    match definition.properties.as_map() {
        Some(_) => definition.properties.entry(name).map(|entry| &entry.value),
        None => Some(&definition.properties),
    }
}

/// Replaces the outermost parts for which `change` has a replacement.
pub fn replace(expr: &mut Expr, change: &mut impl FnMut(&Expr) -> Option<Expr>) {
    match change(expr) {
        Some(changed) => *expr = changed.at(expr.span).commented(std::mem::take(&mut expr.comments)),
        None => expr.parts_mut().into_iter().for_each(|part| replace(part, change)),
    }
}

/// `wanted`, with a number after it if need be.
pub fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = std::iter::once(wanted.to_owned()).chain((2_usize..).map(|number| format!("{wanted}_{number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}
