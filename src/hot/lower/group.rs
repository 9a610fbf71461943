//! `OS::Heat::ResourceGroup`: its member, repeated with `count`, or with `for_each` if some names are skipped.

use std::borrow::Cow;

use super::attributes::Query;
use super::instances::Instances;
use super::properties::Properties;
use super::resource::Handle;
use super::scaling;
use super::scope::Scope;
use super::sequence::Run;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hot::template::{Definition, Kind, Resource};
use crate::model::{BinaryOp, Expr, For, Function, Type};

pub const GROUP: &str = "OS::Heat::ResourceGroup";

pub struct Group<'a> {
    /// `None` if it was reported as a loss.
    pub member: Option<Cow<'a, Definition>>,
    /// The names that the group skips.
    pub removed: Expr,
}

pub fn size_of(given: Expr) -> Expr {
    if given.ty().is_text() { given.through(Function::ToNumber) } else { given.uncommented() }
}

fn is_group(definition: &Definition) -> bool {
    definition.builtin_name() == Some(GROUP) || scaling::is_group(definition)
}

impl Scope<'_> {
    /// Sets the frame up for the group's member, if `resource` is a group.
    pub fn enter_group<'a>(&mut self, resource: &'a Resource) -> Option<Group<'a>> {
        let definition = Some(&resource.definition).filter(|definition| is_group(definition))?;
        let Kind::Builtin(ty) = definition.kind else { return None };
        if let Some(id) = &resource.external_id {
            self.refuse_external(id);
            return Some(Group { member: None, removed: Expr::list([]) });
        }
        if let Some(group) = scaling::group(ty.name) {
            return Some(self.enter_scaling_group(group, ty, definition));
        }
        let mut properties = self.properties_of(ty, definition);
        let size = size_of(properties.take(self, "count").unwrap_or_else(Expr::null).or_else(Expr::integer(1)));
        let placeholder = properties.take(self, "index_var").unwrap_or_else(|| Expr::text("%index%"));
        let removed = self.removed_names(&mut properties);
        // It says how later updates combine their lists of names, and Terraform has only the present list.
        properties.take_given(self, "removal_policies_mode");
        let mut member = self.written_member(definition, &mut properties, "resource_def");
        properties.finish(self);
        if member.is_some() && placeholder.as_text().is_none() {
            self.lose(
                Code::UnsupportedValue,
                placeholder.span,
                "a computed `index_var` cannot be converted",
                "write it out",
            );
            member = None;
        }

        let members = match removed.as_list() {
            Some([]) => Instances::Counted(size),
            _ => Instances::Named(self.member_names(size, &removed)),
        };
        self.frame.instances = members.only_if(self.frame.instances.condition());
        self.frame.placeholder = placeholder.as_text().map(String::from);
        Some(Group { member: member.map(Cow::Borrowed), removed })
    }

    /// Takes the property that holds the group's member.
    pub fn written_member<'a>(
        &mut self,
        group: &'a Definition,
        properties: &mut Properties,
        property: &str,
    ) -> Option<&'a Definition> {
        let written = properties.take_given(self, property).map_or(Span::NONE, |given| given.span);
        let (span, what, cure) = match group.member.as_deref() {
            None => (written, format!("a computed `{property}`"), "write the member out"),
            Some(member) if is_group(member) => (
                member.type_name.span,
                "a group directly inside a group".to_owned(),
                "move the inner group into a nested template",
            ),
            Some(member) => return Some(member),
        };
        self.lose(Code::UnsupportedValue, span, format!("{what} cannot be converted"), cure);
        None
    }

    fn removed_names(&mut self, properties: &mut Properties) -> Expr {
        let Some(policies) = properties.take_given(self, "removal_policies") else { return Expr::list([]) };
        let mut lists = Vec::new();
        for segment in self.segments(&policies) {
            let list = match &segment.run {
                Run::One(policy) => {
                    let list = Properties::new(self, policy, policies.fields()).take(self, "resource_list");
                    list.unwrap_or_else(Expr::null).or_else(Expr::list([]))
                }
                Run::Each { source, item, value } => {
                    let list = value.clone().attribute("resource_list").try_or(Expr::list([]));
                    Expr::from(For::list(item, source.clone(), list)).through(Function::Flatten)
                }
            };
            let as_text = |name: Expr| Expr::template([name]);
            let names = if list.ty().item().is_text() { list } else { list.each("name", as_text) };
            lists.push(segment.source(&names.uncommented()));
        }
        lists.retain(|list| list.as_list().is_none_or(|names| !names.is_empty()));
        let removed = match lists.as_slice() {
            [] => return Expr::list([]),
            [only] => only.clone(),
            _ => Expr::call(Function::Concat, lists),
        };
        let is_index = |name| Expr::call(Function::Regex, [Expr::text("^[0-9]+$"), name]).through(Function::Can);
        let cause = "Terraform removes a member by its index, and not by its id";
        let loss = Diagnostic::loss(Code::UnsupportedValue, policies.span, cause).cure("list the members' indexes");
        self.insist(
            removed.clone().each("name", is_index).through(Function::AllTrue),
            "Must list members by index.",
            loss,
        );
        let cause =
            "Heat remembers the members that it has removed, and Terraform does not: keep their names in the list";
        self.report(Diagnostic::note(Code::Handling, policies.span, cause));
        removed
    }

    /// The first `size` indexes that are not removed.
    fn member_names(&mut self, size: Expr, removed: &Expr) -> Expr {
        let skipped = match removed.as_list() {
            Some(names) => Expr::integer(names.len() as i128),
            None => removed.clone().through(Function::Length),
        };
        let candidates = size.clone().binary(BinaryOp::Add, skipped).through(Function::Range);
        let name = Expr::bound("index", Type::Number).through(Function::ToString);
        let is_kept = Expr::call(Function::Contains, [removed.clone(), name.clone()]).negated();
        let kept = For::list("index", candidates, name).only_if(is_kept);
        let names = Expr::call(Function::Slice, [kept.into(), Expr::integer(0), size]);
        let local = self.names.claim(&format!("{}_members", self.frame.label));
        self.define(&local, names, ["A removed member's index is not used again.".to_owned()].into())
    }

    pub fn group_attribute(&mut self, handle: &Handle, removed: &Expr, query: Query) -> Expr {
        let instances = &handle.instances;
        let Query { resource, span, .. } = query;
        if let Some(member) = query.attribute.strip_prefix("resource.") {
            let (name, attribute) = member.split_once('.').map_or((member, None), |(name, rest)| (name, Some(rest)));
            let (attribute, path) = match (attribute, query.path.split_first()) {
                (None, Some((first, rest))) => (first.as_text(), rest),
                _ => (attribute, query.path),
            };
            let each = match attribute {
                Some(attribute) => self.member_attribute(handle, Query { attribute, path, ..query }),
                None => self.member_id(resource, handle, span),
            };
            let key = match (instances, name.parse()) {
                (Instances::Counted(_), Ok(index)) => Expr::integer(index),
                _ => Expr::text(name),
            };
            return instances.member(each, &key);
        }
        match (query.attribute, query.path.split_first()) {
            ("refs", _) => {
                let all = instances.list(self.member_id(resource, handle, span));
                self.follow(all, query.path)
            }
            ("refs_map", _) => {
                let all = instances.map(self.member_id(resource, handle, span));
                self.follow(all, query.path)
            }
            ("removed_rsrc_list", _) => self.follow(removed.clone(), query.path),
            ("attributes", Some((attribute, path))) if attribute.as_text().is_some() => {
                let attribute = attribute.as_text().unwrap_or_default();
                instances.map(self.member_attribute(handle, Query { attribute, path, ..query }))
            }
            ("attributes", _) => {
                let cause = "`attributes` needs the name of the members' attribute, written out";
                self.lose(Code::UnsupportedAttribute, span, cause, "add the name after `attributes`")
            }
            _ => instances.list(self.member_attribute(handle, query)),
        }
    }
}
