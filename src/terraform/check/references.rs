//! Names that nothing declares, or that stand where they mean nothing.

use super::parts::{Reach, parts};
use super::places::{Instance, Own, Place, Role, Setting};
use crate::diagnostics::{Code, Diagnostic, Span, nearest};
use crate::maps::IndexMap;
use crate::model::{Dynamic, Expr, ExprKind, Item, Mode, Module, Reference, Repetition, Stack};
use crate::terraform::read::dropped;
use crate::terraform::{names, spell};

/// What one module declares.
pub struct Names<'a> {
    stack: &'a Stack,
    /// An input has no item.
    declared: IndexMap<Reference, Option<&'a Item>>,
}

impl<'a> Names<'a> {
    pub fn of(module: &'a Module, stack: &'a Stack) -> Self {
        let inputs = module.inputs.iter().map(|input| (Reference::Input(input.name.clone()), None));
        let items = module.items.iter().filter_map(|item| Some((item.reference()?, Some(item))));
        Self { stack, declared: inputs.chain(items).collect() }
    }

    pub fn mistakes(&self, place: &Place) -> Vec<Diagnostic> {
        let mut found = Vec::from_iter(matches!(place.role, Role::Awaited).then(|| awaited(place.expr)).flatten());
        for (part, reach) in parts(place.expr) {
            match &part.kind {
                ExprKind::Reference(reference) => {
                    let misplaced = misplaced(reference, part.span, &place.setting);
                    found.extend(misplaced.or_else(|| self.undeclared(reference, part.span, &place.setting)));
                }
                ExprKind::Attribute(base, name) if name == "count" && self.has_no_keys(base) => {
                    let cure = format!("write `length({})`", spell(base));
                    found.push(dropped(part.span, "the attribute `count` of a resource", &cure));
                }
                // No provider has such a name, and written as an index it would mean an instance.
                ExprKind::Attribute(base, name) if self.has_no_keys(base) && !names::is_bare(name) => {
                    let cause = format!("`{}` has no attribute `{name}`", spell(base));
                    let error = Diagnostic::error(Code::UnknownAttribute, part.span, cause);
                    found.push(reach.weigh(error.cure("name one of the provider's attributes")));
                }
                ExprKind::Attribute(base, name) => {
                    // An address may name an attribute of all the instances.
                    let reads = !matches!(place.role, Role::Address | Role::Awaited);
                    found.extend(self.missing_key(base, name, part.span, reach).filter(|_| reads));
                    let weight = if reads { reach } else { Reach::Sometimes };
                    found.extend(self.missing_output(base, name, part.span, weight));
                    found.extend(iterator_attribute(base, name, part.span, place).map(|error| reach.weigh(error)));
                }
                ExprKind::Index(base, key) => found.extend(self.needless_key(base, key, part.span)),
                ExprKind::Splat(base, each) => found.extend(self.splat_output(base, each, part.span, reach)),
                _ => {}
            }
        }
        found
    }

    fn item(&self, expr: &Expr) -> Option<&'a Item> {
        *self.declared.get(expr.as_reference()?)?
    }

    /// Whether this is a resource without `for_each`, where an attribute cannot be a key.
    fn has_no_keys(&self, expr: &Expr) -> bool {
        matches!(self.item(expr), Some(Item::Resource(resource)) if !matches!(resource.repetition, Repetition::ForEach(_)))
    }

    fn undeclared(&self, reference: &Reference, span: Span, setting: &Setting) -> Option<Diagnostic> {
        let (code, noun, name, declaration) = match reference {
            _ if self.declared.contains_key(reference) => return None,
            Reference::Resource(address) if setting.private.is_some_and(|data| data.address == *address) => {
                return None;
            }
            Reference::Input(name) => {
                (Code::UnknownParameter, "variable", name.clone(), format!("variable \"{name}\" {{}}"))
            }
            Reference::Local(name) => (Code::UnknownLocal, "local", name.clone(), format!("locals {{ {name} = ... }}")),
            Reference::Module(name) => {
                (Code::UnknownModule, "module", name.clone(), format!("module \"{name}\" {{ ... }}"))
            }
            Reference::Resource(address) => {
                let (noun, keyword) = match address.mode {
                    Mode::Managed => ("resource", "resource"),
                    Mode::Data => ("data source", "data"),
                    Mode::Ephemeral => ("ephemeral resource", "ephemeral"),
                };
                let declaration = format!("{keyword} \"{}\" \"{}\" {{ ... }}", address.type_name, address.label);
                (Code::UnknownResource, noun, address.to_string(), declaration)
            }
            _ => return None,
        };
        let cure = match self.meant(reference) {
            Some(meant) => format!("did you mean `{}`?", spell(&meant.clone().into())),
            None => format!("declare it in this module: `{declaration}`"),
        };
        Some(Diagnostic::error(code, span, format!("there is no {noun} `{name}`")).cure(cure))
    }

    /// The nearest name of the same kind, or else the same name of the nearest kind.
    fn meant(&self, reference: &Reference) -> Option<&Reference> {
        let (kind, name) = split(reference)?;
        let known = || self.declared.keys().filter_map(|known| Some((known, split(known)?)));
        let near_name = nearest(name, known().filter(|(_, known)| known.0 == kind).map(|(_, known)| known.1));
        let same_kind = known().find(|(_, known)| known.0 == kind && Some(known.1) == near_name);
        let same_name = || {
            known().filter(|(_, known)| known.1 == name).min_by_key(|(_, known)| strsim::osa_distance(&known.0, &kind))
        };
        same_kind.or_else(same_name).map(|(known, _)| known)
    }

    fn missing_key(&self, base: &Expr, attribute: &str, span: Span, reach: Reach) -> Option<Diagnostic> {
        let item = self.item(base)?;
        let (keyword, one, all) = match (item, item.repetition()) {
            (_, Repetition::Count(_)) => ("count", "[0]", format!("{}[*]", spell(base))),
            // The instances of a module are a map, so the attribute may be a key.
            (Item::Call(call), Repetition::ForEach(_))
                if !self.stack.called(call)?.outputs.iter().any(|output| output.name == attribute) =>
            {
                return None;
            }
            (_, Repetition::ForEach(_)) => ("for_each", "[\"KEY\"]", format!("values({})[*]", spell(base))),
            (_, Repetition::Once | Repetition::Enabled(_)) => return None,
        };
        let name = spell(base);
        let error = Diagnostic::error(
            Code::InstanceKey,
            span,
            format!("`{name}` has `{keyword}`, so an instance must be chosen"),
        )
        .cure(format!("write `{name}{one}.{attribute}` for one, or `{all}.{attribute}` for all"))
        .related(item.repetition().expressions()?.span, "it is repeated here");
        Some(match (item, keyword) {
            (Item::Call(_), "count") => reach.weigh(error),
            (Item::Call(_), _) => Reach::Sometimes.weigh(error),
            _ => error,
        })
    }

    fn needless_key(&self, base: &Expr, key: &Expr, span: Span) -> Option<Diagnostic> {
        let Item::Resource(resource) = self.item(base)? else { return None };
        let is_written_out = matches!(key.kind, ExprKind::Number(_) | ExprKind::Text(_));
        let is_counter = key.as_reference() == Some(&Reference::CountIndex);
        (resource.repetition == Repetition::Once && (is_written_out || is_counter)).then(|| {
            let cause = format!("`{}` has neither `count` nor `for_each`, so it takes no index", resource.address);
            let reach = if is_written_out { Reach::Always } else { Reach::Sometimes };
            reach.weigh(Diagnostic::error(Code::InstanceKey, span, cause).cure("remove the index"))
        })
    }

    fn missing_output(&self, instance: &Expr, name: &str, span: Span, reach: Reach) -> Option<Diagnostic> {
        let (base, is_indexed) = match &instance.kind {
            ExprKind::Index(base, _) => (&**base, true),
            _ => (instance, false),
        };
        let item = self.item(base)?;
        let is_repeated = matches!(item.repetition(), Repetition::Count(_) | Repetition::ForEach(_));
        self.output_of(item, name, span, reach).filter(|_| is_indexed == is_repeated)
    }

    fn splat_output(&self, base: &Expr, each: &Expr, span: Span, reach: Reach) -> Option<Diagnostic> {
        let item = self.item(base).filter(|item| !matches!(item.repetition(), Repetition::ForEach(_)))?;
        self.output_of(item, each.splat_attribute()?, span, reach.max(Reach::Sometimes))
    }

    fn output_of(&self, item: &Item, name: &str, span: Span, reach: Reach) -> Option<Diagnostic> {
        let Item::Call(call) = item else { return None };
        let outputs = self.stack.called(call)?.outputs.iter().map(|output| output.name.as_str());
        if reach == Reach::Caught || outputs.clone().any(|output| output == name) {
            return None;
        }
        let cure = match nearest(name, outputs) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("add `output \"{name}\" {{ ... }}` to the module"),
        };
        let cause = format!("`module.{}` has no output `{name}`", call.label);
        Some(reach.weigh(Diagnostic::error(Code::UnknownAttribute, span, cause).cure(cure)))
    }
}

/// What stands before the last dot, and after it.
fn split(reference: &Reference) -> Option<(String, &str)> {
    Some(match reference {
        Reference::Input(name) => ("var".to_owned(), name),
        Reference::Local(name) => ("local".to_owned(), name),
        Reference::Module(name) => ("module".to_owned(), name),
        Reference::Resource(address) => (address.to_string().rsplit_once('.')?.0.to_owned(), &address.label),
        _ => return None,
    })
}

fn misplaced(reference: &Reference, span: Span, setting: &Setting) -> Option<Diagnostic> {
    let (cause, cure) = match (reference, setting.instance) {
        (Reference::CountIndex, Instance::Keyed) => {
            ("`count.index` stands in a block with `for_each`", "use `each.key`")
        }
        (Reference::CountIndex, Instance::None) => (
            "`count.index` has no meaning here",
            "use it in a block that has `count`, and not in `count` itself or in `depends_on`",
        ),
        (Reference::EachKey | Reference::EachValue, Instance::Counted) => {
            ("`each` stands in a block with `count`", "use `count.index`")
        }
        (Reference::EachKey | Reference::EachValue, Instance::None) => match setting.dynamics.last() {
            Some(Dynamic { iterator, .. }) => {
                let cure = format!("a dynamic block's item is `{iterator}.key` and `{iterator}.value`");
                return Some(Diagnostic::error(Code::OutOfPlace, span, "`each` has no meaning here").cure(cure));
            }
            None => (
                "`each` has no meaning here",
                "use it in a block that has `for_each`, and not in `for_each` itself or in `depends_on`",
            ),
        },
        (Reference::SelfValue, _) if setting.own == Own::Absent => {
            ("`self` has no meaning here", "use it in a provisioner, a `connection` or a `postcondition`")
        }
        (
            Reference::Input(_)
            | Reference::Local(_)
            | Reference::Module(_)
            | Reference::Resource(_)
            | Reference::EachValue,
            _,
        ) if setting.own == Own::Alone => (
            "a provisioner with `when = destroy`, and its connection, see only `self`, `count.index` and `each.key`",
            "put the value in an argument of the resource, such as `triggers` or `input`, and read it through `self`",
        ),
        _ => return None,
    };
    Some(Diagnostic::error(Code::OutOfPlace, span, cause).cure(cure))
}

fn iterator_attribute(base: &Expr, name: &str, span: Span, place: &Place) -> Option<Diagnostic> {
    let Reference::Bound(iterator) = base.as_reference()? else { return None };
    let shadows = |part: &Expr| matches!(&part.kind, ExprKind::For(each) if each.item == *iterator || each.index.as_ref() == Some(iterator));
    let is_wrong =
        !matches!(name, "key" | "value") && place.setting.dynamics.iter().any(|each| each.iterator == *iterator);
    (is_wrong && !place.expr.descendants().any(shadows)).then(|| {
        Diagnostic::error(Code::UnknownAttribute, span, format!("`{iterator}` has only `key` and `value`"))
            .cure(format!("write `{iterator}.value.{name}`"))
    })
}

fn awaited(entry: &Expr) -> Option<Diagnostic> {
    let whole @ Reference::Resource(_) = entry.root_reference()? else { return None };
    matches!(entry.kind, ExprKind::Attribute(..)).then(|| {
        Diagnostic::error(Code::BadValue, entry.span, "`depends_on` takes a whole resource, not an attribute")
            .cure(format!("write `{}`", spell(&whole.clone().into())))
    })
}
