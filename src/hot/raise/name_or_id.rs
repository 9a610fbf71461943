//! Heat finds most objects by name or by id itself. Where it does, a look-up gives way to what it looks for, and a
//! pair of arguments such as `image_id` and `image_name` to one value.

use super::collections::each;
use super::functions::Context;
use super::lookup::{AUTH_SCOPE, Lookup, chain};
use super::scope::Scope;
use super::simplify::simplify;
use super::table;
use crate::catalog::neutron::{FLOATING_IP, FLOATING_IP_ASSOCIATION, SECURITY_GROUP_RULE};
use crate::catalog::nova::SERVER;
use crate::catalog::objects::{FLAVOR, IMAGE, NETWORK, PORT, PROJECT, SECURITY_GROUP, SUBNET, USER};
use crate::catalog::{Conversion, IdForm, Object, Property, Target, cinder, designate, keystone, octavia};
use crate::diagnostics::{Code, Diagnostic, StandIn};
use crate::maps::HashMap;
use crate::model::{
    BodyItem, Expr, ExprKind, Function, Input, Item, Module, Reference, Repetition, Resource, Type, Value,
};

/// What a place takes in Heat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Takes {
    NameOrId(&'static Object),
    /// The id of the floating IP whose address the provider takes.
    FloatingIp,
}

/// A type, a block or nothing, and an argument: the places that the tables leave to code.
const STRUCTURAL: [(&str, &str, &str, Takes); 23] = [
    (SERVER, "network", "subnet_id", Takes::NameOrId(&SUBNET)),
    (SERVER, "network", "security_group_ids", Takes::NameOrId(&SECURITY_GROUP)),
    (octavia::POOL.resource, "", "listener_id", Takes::NameOrId(&octavia::LISTENER)),
    ("openstack_dns_recordset_v2", "", "zone_id", Takes::NameOrId(&designate::ZONE)),
    ("openstack_networking_rbac_policy_v2", "", "object_id", Takes::NameOrId(&NETWORK)),
    ("openstack_sharedfilesystem_sharenetwork_v2", "", "neutron_net_id", Takes::NameOrId(&NETWORK)),
    (FLAVOR.resource, "access", "tenant_id", Takes::NameOrId(&PROJECT)),
    (cinder::VOLUME_TYPE.resource, "access", "project_id", Takes::NameOrId(&PROJECT)),
    (USER.resource, "memberships", "group_id", Takes::NameOrId(&keystone::GROUP)),
    (SERVER, "", "image_id", Takes::NameOrId(&IMAGE)),
    (SERVER, "", "flavor_id", Takes::NameOrId(&FLAVOR)),
    (SERVER, "", "security_groups", Takes::NameOrId(&SECURITY_GROUP)),
    (SERVER, "network", "uuid", Takes::NameOrId(&NETWORK)),
    (SERVER, "network", "port", Takes::NameOrId(&PORT)),
    (SERVER, "block_device", "uuid", Takes::NameOrId(&IMAGE)),
    (PORT.resource, "", "security_group_ids", Takes::NameOrId(&SECURITY_GROUP)),
    (PORT.resource, "group_associations", "security_group_ids", Takes::NameOrId(&SECURITY_GROUP)),
    (SECURITY_GROUP_RULE, "", "remote_group_id", Takes::NameOrId(&SECURITY_GROUP)),
    (SECURITY_GROUP.resource, "rule", "remote_group_id", Takes::NameOrId(&SECURITY_GROUP)),
    (octavia::POOL.resource, "", "loadbalancer_id", Takes::NameOrId(&octavia::LOAD_BALANCER)),
    (FLOATING_IP_ASSOCIATION, "", "floating_ip", Takes::FloatingIp),
    (keystone::ROLE_ASSIGNMENT, "", "user_id", Takes::NameOrId(&USER)),
    (keystone::ROLE_ASSIGNMENT, "", "group_id", Takes::NameOrId(&keystone::GROUP)),
];

type Place = (&'static str, &'static str, Takes);

fn table_places(rows: &'static [Property], block: &'static str, found: &mut Vec<Place>) {
    for row in rows {
        match (row.target, row.conversion) {
            (
                Target::Argument(name),
                Conversion::Id(object)
                | Conversion::Ids(object)
                | Conversion::Name(object)
                | Conversion::Identity(object),
            ) => {
                found.push((block, name, Takes::NameOrId(object)));
            }
            (Target::Blocks(name, rows), _) => table_places(rows, name, found),
            (Target::Inline(rows), _) => table_places(rows, block, found),
            _ => {}
        }
    }
}

fn places(type_name: &str) -> Vec<Place> {
    let own = STRUCTURAL.iter().filter(|(owner, ..)| *owner == type_name);
    let mut found: Vec<Place> = own.map(|(_, block, name, takes)| (*block, *name, *takes)).collect();
    table_places(table::mapping_for(type_name).map_or(&[], |mapping| mapping.properties), "", &mut found);
    table_places(keystone::GRANT, if type_name == keystone::ROLE_ASSIGNMENT { "" } else { "roles" }, &mut found);
    found
}

/// Whether Heat may be given something else than the provider is for this argument.
pub fn is_place(type_name: &str, argument: &str) -> bool {
    places(type_name).iter().any(|(block, name, _)| block.is_empty() && *name == argument)
}

/// Changes the value in each such place, or each item of a list there.
fn visit(item: &mut Item, scope_uses: &Uses, change: &mut dyn FnMut(Expr, Takes) -> Expr) {
    match item {
        Item::Resource(resource) => {
            for (block, name, takes) in places(&resource.address.type_name) {
                let Some(value) = resource.body.get(if block.is_empty() { name } else { block }).cloned() else {
                    continue;
                };
                if block.is_empty() {
                    resource.body.replace(name, change(value, takes));
                    continue;
                }
                let changed = each(value, &mut |mut map| {
                    if let ExprKind::Map(entries) = &mut map.kind {
                        for entry in entries.iter_mut().filter(|entry| entry.key.as_text() == Some(name)) {
                            entry.value = change(entry.value.clone(), takes);
                        }
                    }
                    map
                });
                resource.body.replace(block, changed);
            }
        }
        Item::Call(call) => {
            let uses = scope_uses.get(&Reference::Module(call.label.clone()));
            for argument in &mut call.arguments {
                if let Some(takes) = uses.and_then(|uses| uses.get(&argument.name)) {
                    argument.value = change(argument.value.clone(), *takes);
                }
            }
        }
        Item::Local(_) | Item::Gap(_) => {}
    }
}

/// For each call, the inputs that its template uses only in such places.
type Uses = HashMap<Reference, HashMap<String, Takes>>;

/// Applies `change` to each value that an expression may give, or may have in the list that it gives.
fn leaves(value: Expr, change: &mut dyn FnMut(Expr) -> Expr) -> Expr {
    use Function as F;
    match value.kind {
        ExprKind::Conditional(test, then, otherwise) => {
            test.choose(leaves(*then, change), leaves(*otherwise, change)).at(value.span)
        }
        ExprKind::List(_)
        | ExprKind::Call(
            F::Concat | F::Distinct | F::Compact | F::Coalesce | F::Flatten | F::ToList | F::ToSet | F::Try,
            _,
        ) => value.map_parts(|part| leaves(part, change)),
        ExprKind::For(mut each) if each.key.is_none() => {
            each.value = leaves(each.value, change);
            let is_identity =
                each.filter.is_none() && each.value.as_reference() == Some(&Reference::Bound(each.item.clone()));
            if is_identity && matches!(each.source.ty().non_null(), Type::List(_)) {
                return leaves(each.source, change);
            }
            Expr { kind: ExprKind::For(each), ..value }
        }
        _ => {
            let (span, comments) = (value.span, value.comments.clone());
            change(value).at(span).commented(comments)
        }
    }
}

fn is_id_test(expr: &Expr) -> bool {
    let ExprKind::Call(Function::Can, tried) = &expr.kind else { return false };
    let Some(ExprKind::Call(Function::Regex, arguments)) = tried.first().map(|tried| &tried.kind) else { return false };
    let patterns = [IdForm::Uuid, IdForm::Hex, IdForm::UuidOrDigits].map(IdForm::pattern);
    arguments.first().and_then(Expr::as_text).is_some_and(|pattern| patterns.contains(&pattern))
}

/// What `make` gives of these values, without each test for an id that makes no difference to it.
fn whichever(mut values: Vec<Expr>, make: &dyn Fn(&[Expr]) -> Expr) -> Expr {
    let tests: Vec<Expr> = values.iter().flat_map(Expr::descendants).filter(|part| is_id_test(part)).cloned().collect();
    for test in tests {
        let assume = |holds| -> Vec<Expr> {
            let answer =
                |value: &Expr| value.clone().rewrite(&mut |part| if part == test { Expr::bool(holds) } else { part });
            values.iter().map(|value| simplify(answer(value))).collect()
        };
        let by_id = assume(true);
        if make(&by_id) == make(&assume(false)) {
            values = by_id;
        }
    }
    make(&values)
}

/// The id if one is given, and else the name.
fn either(id: Option<&Expr>, name: Option<&Expr>) -> Expr {
    let first_set = |values: &[Expr]| match values {
        [id, name] if name.is_null() || name.as_text() == Some("") => id.clone(),
        [id, name] if id.is_null() || id.as_text() == Some("") => name.clone(),
        [id, name] => {
            let is_empty = id.clone().equals(Expr::null()).or(id.clone().equals(Expr::text("")));
            simplify(is_empty.choose(name.clone(), id.clone()))
        }
        _ => Expr::null(),
    };
    whichever([id, name].map(|value| value.cloned().unwrap_or_else(Expr::null)).into(), &first_set)
}

/// Leaves one argument of each of a server's pairs.
fn join_pairs(server: &mut Resource) {
    for (id, name) in [("image_id", "image_name"), ("flavor_id", "flavor_name")] {
        let value = either(server.body.get(id), server.body.get(name));
        if server.body.get(id).is_some() {
            server.body.remove(name);
        }
        for item in &mut server.body.0 {
            if let BodyItem::Argument(argument) = item
                && [id, name].contains(&argument.name.as_str())
            {
                (argument.name, argument.value) = (id.to_owned(), value.clone());
            }
        }
    }
    let Some(interfaces) = server.body.get("network").cloned() else { return };
    let joined = each(interfaces, &mut |mut nic| {
        let network = either(nic.entry("uuid").map(|entry| &entry.value), nic.entry("name").map(|entry| &entry.value));
        if let ExprKind::Map(entries) = &mut nic.kind
            && let Some(place) = entries.iter().position(|entry| matches!(entry.key.as_text(), Some("uuid" | "name")))
        {
            let mut entry = entries.remove(place);
            entries.retain(|entry| !matches!(entry.key.as_text(), Some("uuid" | "name")));
            (entry.key.kind, entry.value) = (ExprKind::Text("uuid".to_owned()), network);
            entries.insert(0, entry);
        }
        nic
    });
    server.body.replace("network", joined);
}

/// The id of the object, for the name or the address of one that the module builds.
fn built(value: &Expr, attribute: &str, type_name: &str) -> Option<Expr> {
    let ExprKind::Attribute(instance, name) = &value.kind else { return None };
    let Reference::Resource(address) = chain(instance).0.as_reference()? else { return None };
    let is_instance = instance.as_reference().is_some()
        || matches!(&instance.kind, ExprKind::Index(all, _) if all.as_reference().is_some());
    (name == attribute && address.type_name == type_name && is_instance).then(|| Expr::clone(instance).attribute("id"))
}

/// The name and the id of each object that the module always builds under a name, by its type and, unless that is
/// computed, by the name.
type Named = HashMap<(String, Option<String>), Vec<(Expr, Expr)>>;

struct Finder<'a, 'b, 'stack> {
    scope: &'a mut Scope<'b, 'stack>,
    named: Named,
}

impl Finder<'_, '_, '_> {
    fn name_or_id(&self, object: &Object, value: Expr) -> Expr {
        let make = |values: &[Expr]| {
            let value = values.first().cloned().unwrap_or_else(Expr::null);
            leaves(value, &mut |leaf| self.leaf(object, leaf))
        };
        whichever(vec![value], &make)
    }

    fn leaf(&self, object: &Object, value: Expr) -> Expr {
        if let Some(id) = built(&value, "name", object.resource) {
            return id;
        }
        if let Some((lookup, "id" | "name")) = Lookup::read_by(&value)
            && let Some(sought) = self.sought(object, lookup)
        {
            return leaves(sought, &mut |leaf| self.leaf(object, leaf));
        }
        // Heat checks that a name exists before it builds anything.
        let alike = self.named.get(&(object.resource.to_owned(), value.as_text().map(str::to_owned)));
        let own = alike.into_iter().flatten().find(|(name, _)| *name == value);
        own.map_or(value, |(_, id)| id.clone())
    }

    /// Heat finds the same object by this name or id, or fails because several have that name.
    fn sought(&self, object: &Object, lookup: Lookup) -> Option<Expr> {
        let id_argument = object.id_argument.unwrap_or("id");
        if object.data_source != Some(lookup.type_name)
            || super::fields::flag(lookup.get("most_recent").cloned()).as_bool() != Some(false)
        {
            return None;
        }
        let sought = either(lookup.get(id_argument), lookup.get("name"));
        let is_own_project =
            lookup.get("tenant_id").and_then(Lookup::read_by).is_some_and(|(found, _)| found.type_name == AUTH_SCOPE);
        let is_filtered =
            lookup.has_other(&[id_argument, "name", "most_recent", if is_own_project { "tenant_id" } else { "" }]);
        let may_be_empty = sought.ty().may_be_null() || self.scope.inputs.known(&sought) == Value::from("");
        if sought.is_null() || (is_filtered && may_be_empty) {
            return None;
        }
        match lookup.get("domain_id") {
            Some(domain) => Some(Expr::template([
                sought,
                Expr::text("{"),
                self.name_or_id(&keystone::DOMAIN, domain.clone()),
                Expr::text("}"),
            ])),
            None => Some(sought),
        }
    }

    fn floating_ip(&mut self, address: Expr, passed_on: &HashMap<String, Takes>) -> Expr {
        let is_passed = matches!(address.as_reference(), Some(Reference::Input(name)) if passed_on.contains_key(name));
        if address.is_null() || address.as_text() == Some("") || address.has_gap() || is_passed {
            return address;
        }
        if let Some(id) = built(&address, "address", FLOATING_IP) {
            return id;
        }
        if let Some((_, "address")) = Lookup::read_by(&address)
            && let ExprKind::Attribute(found, _) = address.kind
        {
            return found.attribute("id");
        }
        let cause = "Heat associates a floating IP by its id, and cannot look one up by its address";
        let loss = Diagnostic::loss(Code::NameOrId, address.span, cause).cure("declare the floating IP beside this");
        if !address.is_closed() {
            self.scope.report(loss);
            return Expr::gap();
        }
        self.scope.report(loss.stand_in(StandIn::LookupAsInput));
        let stem = if let Some(Reference::Input(name)) = address.as_reference() { name } else { "floating_ip" };
        let description = Some("The id of the floating IP".to_owned());
        self.scope
            .inputs
            .add(Input { description, ..Input::new(format!("{stem}_id"), Type::Text, address.span) }, address)
    }
}

/// Gives the inputs that the module uses only in such places, for which its callers need no look-up either.
pub fn resolve(scope: &mut Scope, module: &mut Module) -> HashMap<String, Takes> {
    let uses: Uses = scope.callees.iter().map(|(call, callee)| (call.clone(), callee.interface.uses.clone())).collect();
    let mut named = Named::default();
    for item in &mut module.items {
        let Item::Resource(resource) = item else { continue };
        if resource.address.type_name == SERVER {
            join_pairs(resource);
        }
        if let (Repetition::Once, Some(name)) = (&resource.repetition, resource.body.get("name")) {
            let id = Expr::from(Reference::Resource(resource.address.clone())).attribute("id");
            let key = (resource.address.type_name.clone(), name.as_text().map(str::to_owned));
            named.entry(key).or_default().push((name.clone(), id));
        }
    }
    let mut finder = Finder { scope, named };
    for item in &mut module.items {
        let own = item.reference();
        visit(item, &uses, &mut |value, takes| match takes {
            Takes::NameOrId(object) => {
                let found = finder.name_or_id(object, value.clone());
                if own.as_ref().is_some_and(|own| found.mentions(own)) { value } else { found }
            }
            Takes::FloatingIp => value,
        });
    }
    let passed_on = if finder.scope.inputs.is_root { HashMap::default() } else { only_in_places(module, &uses) };
    let may_associate =
        |item: &&mut Item| item.as_resource().is_none_or(|it| it.address.type_name == FLOATING_IP_ASSOCIATION);
    for item in module.items.iter_mut().filter(may_associate) {
        finder.scope.span = item.span();
        visit(item, &uses, &mut |value, takes| match takes {
            Takes::NameOrId(_) => value,
            Takes::FloatingIp => leaves(value, &mut |leaf| finder.floating_ip(leaf, &passed_on)),
        });
    }
    passed_on
}

fn only_in_places(module: &Module, uses: &Uses) -> HashMap<String, Takes> {
    let (mut rest, mut found) = (module.clone(), HashMap::default());
    for item in &mut rest.items {
        visit(item, uses, &mut |value, takes| {
            leaves(value, &mut |leaf| match leaf.as_reference() {
                Some(Reference::Input(name)) if *found.entry(name.clone()).or_insert(takes) == takes => Expr::gap(),
                _ => leaf,
            })
        });
    }
    // Whether the value is empty comes out the same for a name and for an id.
    let is_blank = |part: &Expr| part.is_null() || part.as_text() == Some("");
    for expr in rest.expressions() {
        let expr = expr.clone().rewrite(&mut |part| match &part.kind {
            ExprKind::Binary(_, left, right) if left.as_reference().is_some() && is_blank(right) => Expr::gap(),
            _ => part,
        });
        found.retain(|name, _| !expr.mentions(&Reference::Input(name.clone())));
    }
    found
}
