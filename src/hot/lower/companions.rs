//! Resources for the items of a list, where the provider has a resource for what is a mere item in Heat.

use super::frame::Loop;
use super::properties::{Given, Operand, Properties};
use super::scope::Scope;
use super::sequence::{Run, Segment, item_in};
use crate::diagnostics::Code;
use crate::hot::schema;
use crate::lowering::names::legal;
use crate::model::{Body, Expr, For, Function, Reference, Repetition, Resource, Type};

/// What tells the instances for a computed list apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keys {
    /// Adding an item replaces no other, and equal items count once.
    Content,
    Position,
}

impl Scope<'_> {
    /// The resource for one run of a list. `fill` gets the item in hand.
    pub fn companion(
        &mut self,
        type_name: &str,
        label: &str,
        segment: &Segment,
        keys: Keys,
        fill: impl FnOnce(&mut Self, &Operand) -> Body,
    ) -> Resource {
        let (repetition, body) = match &segment.run {
            Run::One(item) => {
                let instances = self.frame.instances.only_if(segment.condition.clone());
                (instances.repetition(), self.guarded(segment.condition.clone(), |scope| fill(scope, item)))
            }
            Run::Each { source, .. } if self.frame.instances.key().is_some() => {
                let cause = "each member of this group needs a resource for each item of this computed list";
                let gap =
                    self.lose(Code::UnsupportedValue, source.span, cause, "move the member into a nested template");
                (Repetition::ForEach(gap), Body::default())
            }
            Run::Each { source, item, value } => {
                let condition = self.frame.instances.condition().and(segment.condition.clone());
                let source = Segment { condition, ..segment.clone() }.source(source);
                let keys = if self.known.is_late(&source) { Keys::Position } else { keys };
                let each = Loop::for_each(keyed(source, keys));
                let item = item_in(&each, item, value);
                (Repetition::ForEach(each.source.clone()), self.looping(each, |scope| fill(scope, &item)))
            }
        };
        Resource { repetition, body, comments: segment.comments.clone(), ..self.new_resource(type_name, label) }
    }

    /// The same for a list of maps: `fill` takes what it can of the fields, and the rest is reported.
    pub fn companion_of_map(
        &mut self,
        type_name: &str,
        label: &str,
        segment: &Segment,
        schema: Option<&'static schema::Properties>,
        fill: impl FnOnce(&mut Self, &mut Properties) -> Body,
    ) -> Resource {
        self.companion(type_name, label, segment, Keys::Content, |scope, item| {
            let mut fields = Properties::new(scope, item, schema);
            let body = fill(scope, &mut fields);
            fields.finish(scope);
            body
        })
    }

    /// A resource for each run of a list of maps. Each is labelled by its `telling` argument, and not by its position,
    /// so that adding an item replaces no other.
    pub fn companions(
        &mut self,
        type_name: &str,
        given: &Given,
        telling: &str,
        mut fill: impl FnMut(&mut Self, &mut Properties) -> Body,
    ) -> Vec<Resource> {
        let segments = self.segments(given);
        let own = self.frame.label.clone();
        let mut companions = Vec::new();
        for segment in &segments {
            let mut companion = self.companion_of_map(type_name, &own, segment, given.fields(), &mut fill);
            if segments.len() > 1 {
                let words = companion.body.get(telling).and_then(words_for).unwrap_or_else(|| given.name.clone());
                companion.address = companion.address.with_label(self.names.claim(&legal(&format!("{own}_{words}"))));
            }
            companions.push(companion);
        }
        companions
    }

    /// Refers from a dynamic block over `segment` to the instance of `companion` for the same item.
    pub fn companion_instance(&self, companion: &Resource, segment: &Segment) -> Expr {
        let all = Reference::Resource(companion.address.clone());
        match (&segment.run, self.frame.loops.last()) {
            (Run::Each { .. }, Some(each)) => Expr::from(all).index(each.key.clone()),
            _ => self.frame.instances.only_if(segment.condition.clone()).current(all),
        }
    }
}

/// A few words that say where a value comes from: the literal itself, or the name of what it reads.
pub fn words_for(value: &Expr) -> Option<String> {
    if let Some(literal) = value.literal().filter(|_| !value.is_null()) {
        return Some(crate::eval::python::text(&literal));
    }
    value.references().find_map(|reference| match reference {
        Reference::Input(name) | Reference::Module(name) => Some(name.clone()),
        Reference::Resource(address) => Some(address.label.clone()),
        _ => None,
    })
}

fn keyed(source: Expr, keys: Keys) -> Expr {
    let ty = source.ty().item();
    let entry = Expr::bound("entry", ty.clone());
    let joined = |list| Expr::call(Function::Join, [Expr::text(" "), list]);
    let is_scalar = |ty: &Type| ty.non_null().is_text() || matches!(ty.non_null(), Type::Number | Type::Bool);
    let key = match &ty {
        _ if keys == Keys::Position => {
            return For::map("entry", source, Expr::bound("key", Type::Number), entry).indexed("key").into();
        }
        _ if ty.is_text() => return source.through(Function::ToSet),
        _ if is_scalar(&ty) => entry.clone(),
        Type::List(item) if is_scalar(item) => joined(entry.clone()),
        Type::Object(fields) if fields.values().all(|field| is_scalar(&field.ty)) => {
            joined(entry.clone().through(Function::Values).through(Function::Compact))
        }
        // `distinct` would convert the items to one type, so equal ones are grouped instead.
        _ => {
            let groups =
                For { grouped: true, ..For::map("entry", source, entry.clone().through(Function::JsonEncode), entry) };
            let first = Expr::bound("entries", Type::list(ty)).index(Expr::integer(0));
            return For::map("entries", groups.into(), Expr::bound("key", Type::Text), first).indexed("key").into();
        }
    };
    For::map("entry", source.through(Function::Distinct), key, entry).into()
}
