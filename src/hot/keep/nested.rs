//! The templates below a kept one. The provider sends files only for a registry, and mangles some, so each template
//! gets a type's name and holds the text of the files that it reads.

use super::choice::{innermost, nested_by};
use super::{reads, roles};
use crate::diagnostics::{Code, Diagnostic, Diagnostics};
use crate::hot::schema;
use crate::hot::template::{Bundle, Definition, Kind, Parameter, Template, TemplateId};
use crate::hot::write::{ENVIRONMENT_FILE, TEMPLATE_FILE};
use crate::maps::{IndexMap, IndexSet};
use crate::model::{Expr, ExprKind, Function, HeatFunction as Heat};

/// The default of Heat's `max_nested_stack_depth`.
const DEEPEST: usize = 5;

pub struct Nested<'a> {
    bundle: &'a Bundle,
    /// The name of each one's type.
    types: IndexMap<TemplateId, String>,
    /// The parameters for which some caller leaves the default in force.
    defaulted: Vec<(&'a String, &'a Parameter)>,
}

impl<'a> Nested<'a> {
    pub fn below(top: &Template, bundle: &'a Bundle, diagnostics: &mut Diagnostics) -> Self {
        let mut nested = Self { bundle, types: IndexMap::default(), defaulted: Vec::new() };
        let (mut next, mut done) = (Some(top), 0);
        while let Some(template) = next {
            for resource in template.resources.values() {
                let definition = innermost(resource);
                if let Some(id) = nested_by(resource) {
                    nested.add(id, definition, resource.definition.member.is_some());
                }
                if bundle.remaps_types && roles::hides_types(definition) {
                    let cause = "stackport cannot tell which of the registry's types this builds, to send them with it";
                    let loss = Diagnostic::loss(Code::UnsupportedType, definition.type_name.span, cause);
                    diagnostics.push(loss.cure("write its resources out, each with its type"));
                }
            }
            next = nested.types.get_index(done).map(|(id, _)| &bundle[*id]);
            done += 1;
        }
        nested.warn_of_depth(top, diagnostics);
        nested
    }

    fn add(&mut self, id: TemplateId, call: &Definition, is_in_group: bool) {
        let template = &self.bundle[id];
        // A group drops a null, and an `if` can drop itself.
        let is_passed = |name: &str| match call.properties.entry(name).map(|entry| &entry.value.kind) {
            None | Some(ExprKind::Heat(Heat::If, _)) => false,
            Some(ExprKind::Heat(Heat::GetParam, path)) if path.len() == 1 => true,
            Some(ExprKind::Null | ExprKind::Heat(..)) => !is_in_group,
            Some(_) => true,
        };
        self.defaulted.extend(template.parameters.iter().filter(|(name, parameter)| {
            (parameter.default.is_some() || parameter.environment_default.is_some()) && !is_passed(name)
        }));
        if !self.types.contains_key(&id) {
            let written = &call.type_name.value;
            let is_own =
                written.contains("::") && !written.contains(['.', '*']) && schema::resource_type(written).is_none();
            let wanted = if is_own { written.clone() } else { format!("Kept::{}", stem(template)) };
            let name = reads::free_name(&wanted, |name| self.types.values().any(|taken| taken == name));
            self.types.insert(id, name);
        }
    }

    fn warn_of_depth(&self, top: &Template, diagnostics: &mut Diagnostics) {
        let mut depths = IndexMap::default();
        let depth_of = |resource, depths: &IndexMap<TemplateId, usize>| {
            let below = nested_by(resource).and_then(|id| depths.get(&id)).map_or(0, |depth| depth + 1);
            resource.definitions().count() - 1 + below
        };
        for (id, template) in self.bundle.nested_with_ids() {
            depths.insert(id, template.resources.values().map(|own| depth_of(own, &depths)).max().unwrap_or(0));
        }
        for resource in top.resources.values().filter(|resource| depth_of(resource, &depths) >= DEEPEST) {
            let cause = format!("kept in Heat, this lies one level deeper, which is more than Heat's usual {DEEPEST}");
            let warning = Diagnostic::warning(Code::KeptInHeat, resource.span, cause);
            diagnostics.push(warning.cure("have the cloud's `max_nested_stack_depth` raised by one"));
        }
    }

    fn parameters(&self) -> impl Iterator<Item = (&'a String, &'a Parameter)> {
        self.types.keys().flat_map(|id| &self.bundle[*id].parameters)
    }

    pub fn declares(&self, name: &str) -> bool {
        self.parameters().any(|(own, _)| own == name)
    }

    /// Whether a value of `parameter_defaults` for this parameter of the top would disturb one of its name below.
    pub fn clashes(&self, name: &str, parameter: &Parameter) -> bool {
        let differs = |other: &Parameter| {
            let rules = |own: &Parameter| own.constraints.iter().map(|it| it.rule.clone()).collect::<Vec<_>>();
            other.kind != parameter.kind || !rules(other).iter().all(|rule| rules(parameter).contains(rule))
        };
        self.defaulted.iter().any(|(own, _)| *own == name)
            || self.parameters().any(|(own, other)| own == name && differs(other))
    }

    /// The parameters that take their values from the source's `parameter_defaults`.
    pub fn environment_defaults(&self, diagnostics: &mut Diagnostics) -> IndexMap<String, Parameter> {
        let mut found = IndexMap::<String, Parameter>::default();
        for (name, parameter) in self.defaulted.iter().filter(|(_, own)| own.environment_default.is_some()) {
            let first = found.entry((*name).clone()).or_insert_with(|| (*parameter).clone());
            if first.kind != parameter.kind {
                let cause = format!("`parameter_defaults` gives `{name}` to parameters of different types");
                let loss = Diagnostic::loss(Code::UnsupportedValue, parameter.span, cause);
                diagnostics.push(loss.related(first.span, "the other").cure("pass one of them as a property"));
            }
        }
        found
    }

    /// Each by the name of its type, with the name of its file as its path.
    pub fn templates(&self) -> IndexMap<String, Template> {
        let mut taken = IndexSet::from_iter([TEMPLATE_FILE.to_owned(), ENVIRONMENT_FILE.to_owned()]);
        let detach = |(id, type_name): (&TemplateId, &String)| {
            let mut template = self.bundle[*id].clone();
            let stem =
                reads::free_name(&stem(&template).to_lowercase(), |stem| taken.contains(&format!("{stem}.yaml")));
            taken.insert(format!("{stem}.yaml"));
            template.path = format!("{stem}.yaml").into();
            self.detach(&mut template);
            (type_name.clone(), template)
        };
        self.types.iter().map(detach).collect()
    }

    /// Frees a template from the source's files and environments.
    pub fn detach(&self, template: &mut Template) {
        template.parameters.values_mut().for_each(|parameter| parameter.environment_default = None);
        template.resources.values_mut().for_each(|resource| self.resolve_type(&mut resource.definition));
        for expr in reads::of_template_mut(template) {
            reads::replace(expr, &mut |part| match &part.kind {
                ExprKind::File(file) => Some(Expr::text(&file.content)),
                ExprKind::Call(Function::Try, tries) => tries.first().map(path_as_written),
                _ => None,
            });
        }
    }

    fn resolve_type(&self, definition: &mut Definition) {
        let written = &mut definition.type_name.value;
        match definition.kind {
            // An older cloud may know only the older of two names.
            Kind::Builtin(ty) if schema::resource_type(written).is_none_or(|own| own.name != ty.name) => {
                ty.name.clone_into(written);
            }
            Kind::Nested(id) => *written = self.types.get(&id).cloned().unwrap_or_default(),
            Kind::Builtin(_) | Kind::Unresolved => {}
        }
        let Some(member) = &mut definition.member else { return };
        self.resolve_type(member);
        let holder = ["resource_def", "resource"].into_iter().find(|key| definition.properties.entry(key).is_some());
        let Some(written) = holder.and_then(|key| entry_mut(&mut definition.properties, key)) else { return };
        for (key, value) in [("type", Expr::text(&member.type_name.value)), ("properties", member.properties.clone())] {
            entry_mut(written, key).into_iter().for_each(|own| own.kind = value.kind.clone());
        }
    }
}

fn entry_mut<'e>(map: &'e mut Expr, key: &str) -> Option<&'e mut Expr> {
    let ExprKind::Map(entries) = &mut map.kind else { return None };
    entries.iter_mut().rfind(|entry| entry.key.as_text() == Some(key)).map(|entry| &mut entry.value)
}

/// The reader takes the path off a `get_attr` on a group in HOT's first version.
fn path_as_written(indexed: &Expr) -> Expr {
    let ExprKind::Index(base, key) = &indexed.kind else { return indexed.clone() };
    let mut call = path_as_written(base);
    if let ExprKind::Heat(_, path) = &mut call.kind {
        path.push(Expr::clone(key));
    }
    call
}

/// The same in a URL, in a file's name and in a type's.
fn stem(template: &Template) -> String {
    let stem = template.path.file_stem().unwrap_or_default().to_string_lossy();
    stem.chars().take(50).map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect()
}
