//! Heat takes an object's name or its id where the provider takes one of the two. Only what is in doubt is looked up.

use super::frame::Loop;
use super::functions::{self, Context};
use super::inputs::Supplied;
use super::instances::Instances;
use super::scope::Scope;
use crate::catalog::objects::SECURITY_GROUP;
use crate::catalog::{self, IdForm, Object};
use crate::diagnostics::{Code, Diagnostic};
use crate::model::{Address, Expr, ExprKind, For, Function, HeatFunction, Mode, Reference, Type, Value};

/// Which of the two the provider takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Id,
    Name,
}

impl Wanted {
    pub fn word(self) -> &'static str {
        match self {
            Self::Id => "id",
            Self::Name => "name",
        }
    }
}

impl Scope<'_> {
    /// Whether `value` is an id, as a condition: plainly true or false unless only running can tell.
    pub fn is_id(&mut self, object: &Object, value: &Expr) -> Expr {
        if *value.ty().non_null() == Type::Id || value.has_gap() {
            return Expr::bool(true);
        }
        let is_id_letter = |letter: char| letter.is_ascii_hexdigit() || letter == '-';
        match &self.known.behind(value).kind {
            ExprKind::Text(text) => return Expr::bool(object.ids.matches(text)),
            ExprKind::Template(parts)
                if parts.iter().filter_map(Expr::as_text).any(|text| !text.chars().all(is_id_letter)) =>
            {
                return Expr::bool(false);
            }
            ExprKind::Attribute(base, name) if name == "name" && owner(base).is_some() => return Expr::bool(false),
            _ => {}
        }
        let pattern_name = match object.ids {
            IdForm::Uuid => "uuid",
            IdForm::Hex => "keystone_id",
            IdForm::UuidOrDigits => "flavor_id",
        };
        let pattern = self.lookup_local(pattern_name, Expr::text(object.ids.pattern()));
        let test = Expr::call(Function::Regex, [pattern, value.clone().uncommented()]).through(Function::Can);
        match value.as_reference() {
            Some(Reference::Input(name)) => self.lookup_local(&format!("{name}_is_id"), test),
            _ => test,
        }
    }

    /// The id or the name of the object that `value` gives by either. `value` is never empty.
    pub fn resolve(&mut self, object: &'static Object, wanted: Wanted, value: Expr) -> Expr {
        let (span, comments) = (value.span, value.comments.clone());
        let resolved = match value.kind {
            ExprKind::Null | ExprKind::Gap => value,
            ExprKind::Conditional(test, then, otherwise)
                if wanted == Wanted::Name || *value.ty().non_null() != Type::Id =>
            {
                let then = self.guarded(Expr::clone(&test), |scope| scope.resolve(object, wanted, *then));
                let otherwise = self.guarded(test.clone().negated(), |scope| scope.resolve(object, wanted, *otherwise));
                test.choose(then, otherwise)
            }
            _ => self.resolve_one(object, wanted, value),
        };
        resolved.at(span).commented(comments)
    }

    /// The same for a property that may be left empty or null, which gives null.
    pub fn resolve_optional(&mut self, object: &'static Object, wanted: Wanted, value: Expr) -> Expr {
        let ty = value.ty();
        if wanted == Wanted::Id && *ty.non_null() == Type::Id {
            return value;
        }
        if let ExprKind::Conditional(test, then, otherwise) = value.kind {
            let then = self.guarded(Expr::clone(&test), |scope| scope.resolve_optional(object, wanted, *then));
            let otherwise =
                self.guarded(test.clone().negated(), |scope| scope.resolve_optional(object, wanted, *otherwise));
            return test.choose(then, otherwise);
        }
        let is_set = self.is_set(&value);
        if is_set.as_bool() == Some(false) {
            return Expr::null();
        }
        let value = value.typed(ty.non_null().clone());
        let resolved = self.guarded(is_set.clone(), |scope| scope.resolve(object, wanted, value));
        is_set.choose(resolved, Expr::null())
    }

    pub fn resolve_list(&mut self, object: &'static Object, wanted: Wanted, list: Expr) -> Expr {
        let (span, comments) = (list.span, list.comments.clone());
        let resolved = match list.kind {
            ExprKind::Null | ExprKind::Gap => list,
            _ if wanted == Wanted::Id && list.ty().item() == Type::Id => list,
            ExprKind::List(items) => Expr::list(items.into_iter().map(|item| self.resolve(object, wanted, item))),
            ExprKind::Call(function @ (Function::Concat | Function::Distinct), lists) => {
                Expr::call(function, lists.into_iter().map(|list| self.resolve_list(object, wanted, list)))
            }
            _ => match functions::branches(&list) {
                Some((test, then, otherwise)) => {
                    let then = self.guarded(test.clone(), |scope| scope.resolve_list(object, wanted, then));
                    let otherwise =
                        self.guarded(test.clone().negated(), |scope| scope.resolve_list(object, wanted, otherwise));
                    test.choose(then, otherwise)
                }
                None => {
                    let list = self.named(object, list);
                    self.resolve_each(object, wanted, list.or_else(Expr::list([])))
                }
            },
        };
        resolved.at(span).commented(comments)
    }

    fn resolve_each(&mut self, object: &'static Object, wanted: Wanted, list: Expr) -> Expr {
        let item = self.variable(object.noun.rsplit(' ').next().unwrap_or("item"));
        let ty = if list.ty().item() == Type::Id { Type::Id } else { Type::Text };
        let value = Expr::bound(&item, ty);
        // The keys of a `for_each` must be known when planning.
        let index = self.known.is_late(&list).then(|| self.variable("position"));
        let each = match &index {
            Some(index) => Loop { source: list.clone(), key: Expr::bound(index, Type::Number), value: value.clone() },
            None => Loop { source: list.clone().through(Function::ToSet), key: value.clone(), value: value.clone() },
        };
        let resolved = self.looping(each, |scope| scope.resolve(object, wanted, value));
        For { index, ..For::list(&item, list, resolved) }.into()
    }

    fn resolve_one(&mut self, object: &'static Object, wanted: Wanted, value: Expr) -> Expr {
        let pick = |found: Expr| match wanted {
            Wanted::Id => found.attribute("id").typed(Type::Id),
            Wanted::Name => found.attribute("name").typed(Type::Text),
        };
        if let Some(built) = self.built_here(object, &value) {
            return pick(built);
        }
        if let Some(resolved) = self.resolved_by_caller(object, wanted, &value) {
            return resolved;
        }
        let value = self.named(object, value);
        let is_id = self.is_id(object, &value);
        let is_wanted = if wanted == Wanted::Id { is_id.clone() } else { is_id.clone().negated() };
        if is_wanted.as_bool() == Some(true) {
            return value;
        }
        // A data source that most providers lack is used only if a known value needs it.
        let is_name = |known: &Value| known.as_text().is_some_and(|text| !text.is_empty() && !object.ids.matches(text));
        let is_avoided = |data_source: &&str| {
            wanted == Wanted::Id
                && catalog::least_release(Mode::Data, data_source).is_some()
                && !self.known_values(&value).iter().any(is_name)
        };
        match (object.data_source.filter(|data_source| !is_avoided(data_source)), object.id_argument, wanted) {
            (Some(_), Some(_), _) => pick(self.find(object, value)),
            (Some(data_source), None, Wanted::Id) => {
                let label = self.lookup_label(&value);
                let arguments = vec![("name", value.clone())];
                let found = self.guarded(is_id.clone().negated(), |scope| scope.lookup(data_source, &label, arguments));
                is_id.choose(value, pick(found)).typed(Type::Id)
            }
            _ => {
                let takes = wanted.word();
                let noun = object.noun;
                let cause = format!("the result takes this {noun} by its {takes} alone");
                let loss =
                    Diagnostic::loss(Code::NameOrId, value.span, cause).cure(format!("give the {noun}'s {takes}"));
                // A validation can read its own variable alone, and so cannot use the shared test.
                let is_id = Expr::call(Function::Regex, [Expr::text(object.ids.pattern()), value.clone()])
                    .through(Function::Can);
                let holds = if is_wanted.as_bool().is_some() {
                    is_wanted
                } else if wanted == Wanted::Id {
                    is_id
                } else {
                    is_id.negated()
                };
                self.insist(holds, &format!("Must be the {noun}'s {takes}."), loss);
                value
            }
        }
    }

    /// Puts a long value into a local, since a look-up reads it several times.
    fn named(&mut self, object: &Object, value: Expr) -> Expr {
        if !matches!(value.kind, ExprKind::Call(..) | ExprKind::For(_)) || value.ty() == Type::Id {
            return value;
        }
        self.share(&format!("{} {}", self.frame.label, object.noun), value)
    }

    /// Leaves the look-up of a module's input to the caller, if the module needs it whatever its conditions.
    fn resolved_by_caller(&mut self, object: &'static Object, wanted: Wanted, value: &Expr) -> Option<Expr> {
        let is_conditional =
            matches!(self.frame.instances, Instances::When(_)) || self.frame.guard().as_bool().is_none();
        if self.is_root()
            || is_conditional
            || object.data_source.is_none()
            || (wanted == Wanted::Id && value.ty() == Type::Id)
        {
            return None;
        }
        let parameter = self.inputs.parameter_of(value)?;
        let resolved = self.inputs.supply(Supplied::Resolved { parameter, object, wanted });
        self.known.mark_late(&resolved);
        Some(resolved.typed(if wanted == Wanted::Id { Type::Id } else { Type::Text }))
    }

    /// The object that `value` gives by name or id, with all its attributes. The kind must have an `id_argument`.
    pub fn find(&mut self, object: &'static Object, value: Expr) -> Expr {
        if let Some(built) = self.built_here(object, &value) {
            return built;
        }
        let (Some(data_source), Some(id_argument)) = (object.data_source, object.id_argument) else {
            let cause = format!("the provider cannot look up a {} by id", object.noun);
            return self.lose(Code::NameOrId, value.span, cause, "pass what is needed of it as a parameter");
        };
        let is_id = self.is_id(object, &value);
        let label = self.lookup_label(&value);
        let by_id = is_id.clone().choose(value.clone(), Expr::null());
        // Every project has a group of this name, and an administrator sees them all.
        let project =
            (*object == SECURITY_GROUP && value.as_text() == Some("default")).then(|| ("tenant_id", self.project_id()));
        let arguments = [(id_argument, by_id), ("name", is_id.choose(Expr::null(), value))];
        self.lookup(data_source, &label, arguments.into_iter().chain(project).collect())
    }

    /// The resource of this module that `value` is the id or the given name of. A data source would not find it
    /// before it is built.
    pub fn built_here(&mut self, object: &Object, value: &Expr) -> Option<Expr> {
        if let ExprKind::Attribute(base, name) = &value.kind
            && (name == "id" || name == "name")
            && owner(base).is_some_and(|address| address.type_name == object.resource)
        {
            return Some(Expr::clone(base));
        }
        let is_value = |name: &Expr| match &name.kind {
            ExprKind::Heat(HeatFunction::GetParam, path) => {
                matches!(path.as_slice(), [name] if name.as_text().and_then(|name| self.inputs.value(name)).as_ref() == Some(value))
            }
            _ => name == value,
        };
        let places = self.named.candidates(object, value);
        let (name, _) =
            places.filter_map(|place| self.template.resources.get_index(place)).find(|(name, resource)| {
                resource.definition.properties.entry("name").is_some_and(|entry| is_value(&entry.value))
                    && **name != self.frame.name
                    && (self.handles.contains_key(*name) || super::order::prerequisites(resource).is_empty())
            })?;
        let label = self.labels.get(name)?.clone();
        Some(Reference::Resource(Address::new(Mode::Managed, object.resource, label)).into())
    }

    /// A look-up is named after what it looks up.
    pub fn lookup_label(&self, value: &Expr) -> String {
        let source = self.frame.loops.last().filter(|each| each.varies(value)).map_or(value, |each| &each.source);
        let named = source.references().find_map(|reference| match reference {
            Reference::Input(name) => Some(name.as_str()),
            Reference::Local(name) if !self.conditions.values().any(|condition| condition == name) => {
                Some(name.as_str())
            }
            _ => None,
        });
        let literal = value.as_text().filter(|text| !IdForm::Uuid.matches(text));
        literal.or(named).unwrap_or(&self.frame.label).to_owned()
    }
}

/// The resource or data source of which `instance` is one.
pub fn owner(instance: &Expr) -> Option<&Address> {
    match &instance.kind {
        ExprKind::Reference(Reference::Resource(address)) => Some(address),
        ExprKind::Index(base, _) if base.as_reference().is_some() => owner(base),
        _ => None,
    }
}
