//! What is read of resources and data sources.
//!
//! In AOS an attribute is one value for a node that builds one thing, and a list for one that builds several.

use super::node::{condition_of, guarded_count};
use super::parts::{SERVER, argument_at, dotted};
use super::scope::Scope;
use super::term;
use super::values::Want;
use crate::catalog::huawei::{Attribute, Form};
use crate::diagnostics::{Code, Diagnostic, StandIn};
use crate::maps::HashMap;
use crate::model::{Expr, ExprKind, For, Function as Plain, Input, Reference, Repetition, Type};
use crate::raising::Raising;
use crate::raising::checks::{arguments, only_argument};
use crate::raising::collections::{bind, items};
use crate::raising::lookup::{Lookup, chain, follow};
use crate::raising::simplify::{amount, counted, simplify};
use crate::tosca::template::{Function, Pseudo, Term};

/// A type, an attribute of it, and the one in the catalog that has the same value.
const SYNONYMS: [(&str, &str, &str); 4] = [
    (SERVER, "network.0.fixed_ip_v4", "access_ip_v4"),
    ("huaweicloud_vpc_eip", "publicip.0.ip_address", "address"),
    ("huaweicloud_vpc_subnet", "subnet_id", "ipv4_subnet_id"),
    ("huaweicloud_smn_topic", "id", "topic_urn"),
];

const ACCOUNT: [(&str, Pseudo); 3] =
    [("current_project_id", Pseudo::ProjectId), ("id", Pseudo::DomainId), ("user_id", Pseudo::UserId)];

/// An attribute of one instance.
pub struct Reading {
    pub resource: Reference,
    /// Its index, in a group.
    pub member: Option<Expr>,
    pub path: String,
    /// The type of the data source through which it is read.
    through: Option<String>,
}

impl Reading {
    pub fn of(value: &Expr) -> Option<Self> {
        let (start, mut keys) = chain(value);
        if let Some(lookup) = Lookup::of(start).filter(|lookup| !lookup.has_other(&["public_ip"])) {
            let server = Self::of(lookup.get("public_ip")?).filter(|server| server.path == "public_ip")?;
            return Some(Self { path: dotted(&keys)?, through: Some(lookup.type_name.to_owned()), ..server });
        }
        let resource @ Reference::Resource(address) = start.as_reference()? else { return None };
        let member = keys.first().is_some_and(|key| key.as_text().is_none()).then(|| keys.remove(0));
        let path = dotted(&keys)?;
        let synonym = SYNONYMS.iter().find(|(ty, own, _)| *ty == address.type_name && *own == path);
        Some(Self {
            resource: resource.clone(),
            member,
            path: synonym.map_or(path, |row| row.2.to_owned()),
            through: None,
        })
    }

    /// The attribute that a loop reads of each instance, and the number of its turns.
    pub fn of_all(value: &Expr) -> Option<(Self, &Expr)> {
        let ExprKind::For(each) = &value.kind else { return None };
        let own = Expr::from(Reference::Bound(each.item.clone()));
        Self::of(&each.value).filter(|reading| reading.member == Some(own)).zip(counted(each).map(amount))
    }

    pub fn is_of(&self, type_name: &str) -> bool {
        matches!(&self.resource, Reference::Resource(address) if address.type_name == type_name)
    }
}

/// The `count` of each item that has one, as it was written.
pub type Counts = HashMap<Reference, Expr>;

/// Simplifying lists the instances of a group whose size is constant. This makes a loop of such a list again.
pub fn regrouped(expr: Expr, counts: &Counts) -> Expr {
    let index = Expr::bound("index", Type::Number);
    let one_of_all = |list: &Expr| {
        let all = list.as_list()?;
        let (first, size) = (Reading::of(all.first()?)?.resource, Expr::integer(i128::try_from(all.len()).ok()?));
        counts.get(&first).filter(|count| **count == size)?;
        let member = |index: Expr| Expr::from(first.clone()).index(index);
        let at = |index: &Expr| {
            let moved = |part: Expr| if part == member(Expr::integer(0)) { member(index.clone()) } else { part };
            all.first().map(|one| one.clone().rewrite(&mut { moved }))
        };
        let is_whole = all.iter().zip(0..).all(|(item, place)| at(&Expr::integer(place)).as_ref() == Some(item));
        let one = at(&index).filter(|one| one.mentions(&Reference::Bound("index".to_owned())))?;
        is_whole.then_some((one, size))
    };
    let regrouped = match &expr.kind {
        ExprKind::Index(list, key) => {
            one_of_all(list).map(|(one, _)| bind(one, &[(Reference::Bound("index".to_owned()), Expr::clone(key))]))
        }
        _ => one_of_all(&expr).map(|(one, size)| For::list("index", size.through(Plain::Range), one).into()),
    };
    match regrouped {
        Some(regrouped) => Expr { kind: regrouped.kind, ..expr },
        None => expr.map_parts(|part| self::regrouped(part, counts)),
    }
}

impl Scope<'_> {
    /// `None` if the value is no attribute of a resource or of a data source, and no list of one.
    pub fn reference(&mut self, value: &Expr, want: Want) -> Option<Term> {
        // How lowering reads a node whose number of instances is an input.
        let one = only_argument(Plain::One, value).filter(|_| want.is_scalar()).or_else(|| {
            match arguments(Plain::Try, value)? {
                [one, all] if only_argument(Plain::One, one) == Some(all) => Some(all),
                _ => None,
            }
        });
        if let Some(reading) = one.and_then(|all| self.whole_group(all)) {
            let row = self.row(&reading, Form::Each)?;
            return self.read(&reading, row, want);
        }
        if let Some(reading) = self.whole_group(value) {
            return self.all(&reading, want);
        }
        if let Some([only]) = items(value).as_deref()
            && let Some(reading) = Reading::of(&only.value).filter(|reading| reading.member.is_none())
            && let Some(row) =
                self.row(&reading, Form::List).filter(|row| row.form == Form::List && want.property.is_none())
            && self.resources.get(&reading.resource).is_some_and(|resource| condition_of(resource) == only.condition)
        {
            return self.read(&reading, row, want);
        }
        match Reading::of(value) {
            Some(reading) if reading.through.is_none() || self.row(&reading, Form::Each).is_some() => {
                Some(self.one(&reading, value, want))
            }
            _ => self.looked_up(value, want),
        }
    }

    fn whole_group(&self, value: &Expr) -> Option<Reading> {
        let (reading, turns) = Reading::of_all(value)?;
        matches!(&self.resources.get(&reading.resource)?.repetition, Repetition::Count(count) if amount(count) == turns)
            .then_some(reading)
    }

    /// The row for what is read, in this form if there is a choice.
    fn row(&self, reading: &Reading, form: Form) -> Option<&'static Attribute> {
        let through = |row: &Attribute| if let Form::LookedUp(data) = row.form { Some(data) } else { None };
        let rows = self.nodes.get(&reading.resource)?.1?.attributes().iter();
        rows.filter(|row| row.provider == reading.path && through(row) == reading.through.as_deref())
            .min_by_key(|row| row.form != form)
    }

    fn read(&self, reading: &Reading, row: &Attribute, want: Want) -> Option<Term> {
        let node = term::text(&self.nodes.get(&reading.resource)?.0);
        let wants_id =
            want.property.is_some_and(|property| property.name.to_lowercase().trim_end_matches('s').ends_with("id"));
        Some(if wants_id && row.name == "refID" {
            term::call(Function::GetReference, node)
        } else {
            term::call_with(Function::GetAttribute, [node, term::text(row.name)])
        })
    }

    fn all(&mut self, reading: &Reading, want: Want) -> Option<Term> {
        let row = self.row(reading, Form::List)?;
        let Repetition::Count(count) = &self.resources.get(&reading.resource)?.repetition else { return None };
        if row.form != Form::List && guarded_count(count).1.as_integer().is_none() {
            let cause =
                format!("where the node builds only one thing, AOS gives `{}` as a value and not as a list", row.name);
            self.note(Code::Handling, self.span, cause);
        }
        self.read(reading, row, want)
    }

    fn one(&mut self, reading: &Reading, value: &Expr, want: Want) -> Term {
        let is_member = reading.member.is_some();
        let said = self.row(reading, Form::Each).and_then(|row| {
            if !is_member && row.form != Form::List {
                return self.read(reading, row, want);
            }
            let list = if is_member { self.all(reading, Want::ANY)? } else { self.read(reading, row, Want::ANY)? };
            let index = self.express(reading.member.as_ref().unwrap_or(&Expr::integer(0)), Want::ANY);
            Some(term::call_with(Function::Select, [index, list]))
        });
        if let Some(term) = said {
            return term;
        }
        // An argument reads back as it was given.
        let resource = self.resources.get(&reading.resource).cloned();
        if let Some(own) =
            resource.as_ref().and_then(|resource| argument_at(resource, &reading.path)).filter(|own| !own.is_null())
        {
            self.waits.push(reading.resource.clone());
            let index = Vec::from_iter(reading.member.clone().map(|member| (Reference::CountIndex, member)));
            return self.express(&simplify(bind(own, &index)), want);
        }
        if self.nodes.get(&reading.resource).is_some_and(|(_, kind)| kind.is_none()) {
            return self.express(&Expr::gap().at(value.span), want);
        }
        let type_name = resource.as_ref().map_or("this resource", |resource| &resource.address.type_name);
        let what = if reading.path.is_empty() { "the whole".to_owned() } else { format!("`{}`", reading.path) };
        let loss = Diagnostic::loss(
            Code::UnsupportedAttribute,
            value.span,
            format!("AOS has no known attribute for {what} of {type_name}"),
        );
        self.lost(loss.cure("read another attribute, or pass the value as a variable"))
    }

    fn looked_up(&mut self, value: &Expr, want: Want) -> Option<Term> {
        let (start, keys) = chain(value);
        let (lookup, path) = (Lookup::of(start)?, dotted(&keys));
        let pseudo =
            ACCOUNT.iter().find(|(name, _)| lookup.type_name == "huaweicloud_account" && path.as_deref() == Some(name));
        if let Some((_, pseudo)) = pseudo {
            return Some(term::input(&term::pseudo_name(*pseudo)));
        }
        let (name, rest) = keys.split_first().and_then(|(name, rest)| Some((name.as_text()?, rest)))?;
        if let Some(given) = lookup.get(name).filter(|_| !lookup.has_other(&[name])) {
            return Some(self.express(&follow(given.clone(), rest), want));
        }
        Some(self.as_input(value, lookup, &path.unwrap_or_else(|| name.to_owned()), want))
    }

    /// An input in the place of a value that comes from a look-up. `what` names the value.
    pub fn as_input(&mut self, value: &Expr, lookup: Lookup, what: &str, want: Want) -> Term {
        let cause = format!("AOS cannot look up the `{what}` of {} `{}`", lookup.type_name, lookup.label);
        let loss = Diagnostic::loss(Code::UnsupportedType, value.span, cause).cure("make it a variable");
        if !value.is_closed() || value.references().any(|read| matches!(read, Reference::Resource(_))) {
            return self.lost(loss);
        }
        self.tell(loss.stand_in(StandIn::LookupAsInput));
        let (kind, criteria) =
            (lookup.type_name.trim_start_matches("huaweicloud_"), self.inputs.criteria::<Self>(lookup));
        let description = Some(format!("The {what} of the {kind} that Terraform looked up{criteria}"));
        let ty = if want.form.ty() == Type::Any { Type::Text } else { want.form.ty() };
        let input = Input { description, ..Input::new(format!("{}_{what}", lookup.label), ty, value.span) };
        let input = self.inputs.add(input, value.clone());
        self.express(&input, want)
    }
}
