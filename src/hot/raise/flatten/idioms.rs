//! Recognises the expressions that stand for one of Heat's own notions, most of which lowering writes.
//!
//! A server gains attributes that the provider lacks: `first_address`, `networks`, and `port_id` on each interface.

use crate::catalog::nova::SERVER;
use crate::catalog::objects::PORT;
use crate::hot::raise::lookup::{Lookup, chain, follow};
use crate::hot::raise::scope::get_param;
use crate::model::{Address, BinaryOp, Expr, ExprKind, For, Function, HeatFunction, Item, Module, Reference, Type};

/// The table itself, for a loop that keeps one of each run of equal rules.
pub fn without_repeats(expr: Expr) -> Expr {
    let ExprKind::For(outer) = &expr.kind else { return expr };
    let (ExprKind::For(inner), ExprKind::Index(table, first)) = (&outer.source.kind, &outer.value.kind) else {
        return expr;
    };
    let first_key = Expr::from(Reference::Bound(outer.item.clone())).index(Expr::integer(0));
    let groups_keys = inner.grouped
        && inner.filter.is_none()
        && inner.value.as_reference() == inner.index.clone().map(Reference::Bound).as_ref();
    let tells_rules = inner.source.as_map().is_some_and(|rows| {
        let told = |name: &str| {
            name == "description"
                || inner
                    .key
                    .iter()
                    .flat_map(Expr::descendants)
                    .any(|part| matches!(&part.kind, ExprKind::Attribute(_, read) if read == name))
        };
        rows.iter().all(|row| {
            row.value
                .as_map()
                .is_some_and(|columns| columns.iter().all(|column| column.key.as_text().is_some_and(told)))
        })
    });
    if !groups_keys
        || !tells_rules
        || **table != inner.source
        || **first != first_key
        || outer.key.as_ref() != Some(&first_key)
    {
        return expr;
    }
    match outer.filter.clone() {
        None => Expr::clone(table),
        Some(filter) if filter.is_closed() => filter.choose(Expr::clone(table), Expr::object::<&str>([])),
        Some(_) => expr,
    }
}

pub struct Survey {
    /// The resource that stands for `OS::stack_id`.
    stack_id: Option<Address>,
    /// The labels of the servers that may have several interfaces.
    multihomed: Vec<String>,
}

impl Survey {
    pub fn of(module: &Module) -> Self {
        let of_type = |type_name: &'static str| {
            let all = module.items.iter().filter_map(Item::as_resource);
            all.filter(move |resource| resource.address.type_name == type_name)
        };
        let stack_id = of_type("random_uuid").find(|it| it.address.label == "stack_id" && it.body.0.is_empty());
        let is_one = |interfaces: &Expr| interfaces.as_list().is_some_and(|all| all.len() == 1);
        let multihomed = of_type(SERVER).filter(|server| !server.body.get("network").is_none_or(is_one));
        Self {
            stack_id: stack_id.map(|resource| resource.address.clone()),
            multihomed: multihomed.map(|server| server.address.label.clone()).collect(),
        }
    }
}

pub fn recognise(expr: Expr, survey: &Survey) -> Expr {
    let known = stack_id(&expr, survey)
        .or_else(|| port_of_server(&expr, survey))
        .or_else(|| parameter_path(&expr))
        .or_else(|| first_address(&expr))
        .or_else(|| address_on_network(&expr))
        .or_else(|| all_addresses(&expr));
    match known {
        Some(known) => {
            Expr { span: expr.span, comments: expr.comments, ..known }.map_parts(|part| recognise(part, survey))
        }
        None => expr.map_parts(|part| recognise(part, survey)),
    }
}

fn stack_id(expr: &Expr, survey: &Survey) -> Option<Expr> {
    let ExprKind::Attribute(base, _) = &expr.kind else { return None };
    let Reference::Resource(address) = base.as_reference()? else { return None };
    (survey.stack_id.as_ref() == Some(address)).then(|| get_param("OS::stack_id").typed(Type::Text))
}

/// `get_param` with a path, for `try(var.list[index < 0 ? length(var.list) + index : index], "")`.
fn parameter_path(expr: &Expr) -> Option<Expr> {
    let ExprKind::Call(Function::Try, arguments) = &expr.kind else { return None };
    let [attempt, miss] = arguments.as_slice() else { return None };
    let (input, keys) = chain(attempt);
    let mut path = vec![input.clone()];
    for (place, key) in keys.iter().enumerate() {
        let list = follow(input.clone(), keys.get(..place)?);
        let wrapped = |index: &&Expr| {
            let from_end = list.clone().through(Function::Length).binary(BinaryOp::Add, Expr::clone(index));
            *key == Expr::clone(index).binary(BinaryOp::Less, Expr::integer(0)).choose(from_end, Expr::clone(index))
        };
        let index = key.parts().last().copied().filter(wrapped);
        path.push(index.or(key.as_text().map(|_| key))?.clone());
    }
    let is_it = matches!(input.as_reference(), Some(Reference::Input(_)))
        && miss.as_text() == Some("")
        && path.get(1..) != Some(&keys);
    is_it.then(|| Expr::heat(HeatFunction::GetParam, path).typed(attempt.ty().join(&Type::Text)))
}

/// The server, if this is its attribute of that name.
fn server_of<'a>(expr: &'a Expr, attribute: &str) -> Option<&'a Expr> {
    let ExprKind::Attribute(server, name) = &expr.kind else { return None };
    let instance = if let ExprKind::Index(all, _) = &server.kind { all } else { server };
    let is_server = match instance.as_reference() {
        Some(Reference::Resource(address)) => address.type_name == SERVER,
        _ => Lookup::of(instance).is_some_and(|lookup| lookup.type_name == SERVER),
    };
    (is_server && name == attribute).then_some(server)
}

/// The id of the port that is looked up by its server.
fn port_of_server(expr: &Expr, survey: &Survey) -> Option<Expr> {
    let (lookup, "id") = Lookup::read_by(expr).filter(|(lookup, _)| lookup.type_name == PORT.resource)? else {
        return None;
    };
    let server = server_of(lookup.get("device_id")?, "id")?;
    if lookup.has_other(&["device_id", "network_id", "mac_address", "fixed_ip"]) {
        return None;
    }
    let by_mac = lookup.get("mac_address");
    let told = by_mac.or(lookup.get("fixed_ip")).or(lookup.get("network_id"));
    let interfaces = server.clone().attribute("network");
    let named = told.and_then(|told| {
        told.descendants().find(|part| matches!(&part.kind, ExprKind::Index(all, _) if **all == interfaces))
    });
    let Reference::Resource(address) = chain(server).0.as_reference()? else { return None };
    // Servers that are written out one by one have the label of their `count` at the start of their own.
    let has_one = !survey.multihomed.iter().any(|label| address.label.starts_with(label));
    let interface = named.cloned().or_else(|| has_one.then(|| interfaces.clone().index(Expr::integer(0))))?;
    Some(interface.attribute("port_id").typed(Type::Text))
}

fn nic_field<'a>(each: &For, expr: &'a Expr) -> Option<&'a str> {
    let ExprKind::Attribute(base, name) = &expr.kind else { return None };
    (base.as_reference() == Some(&Reference::Bound(each.item.clone()))).then_some(name)
}

/// `reverse(values({ for nic in server.network : nic.name => nic.fixed_ip_v4... }))[0][0]`.
fn first_address(expr: &Expr) -> Option<Expr> {
    let (start, path) = chain(expr);
    let ExprKind::Call(Function::Reverse, reversed) = &start.kind else { return None };
    let ExprKind::Call(Function::Values, values) = &reversed.first()?.kind else { return None };
    let ExprKind::For(each) = &values.first()?.kind else { return None };
    let is_it = path == [Expr::integer(0), Expr::integer(0)]
        && each.grouped
        && each.filter.is_none()
        && nic_field(each, each.key.as_ref()?) == Some("name")
        && nic_field(each, &each.value) == Some("fixed_ip_v4");
    Some(server_of(&each.source, "network").filter(|_| is_it)?.clone().attribute("first_address").typed(Type::Text))
}

/// The network, if the loop keeps the interfaces for which `contains([nic.name, nic.uuid], network)` holds.
fn network_of(each: &For) -> Option<&Expr> {
    let ExprKind::Call(Function::Contains, arguments) = &each.filter.as_ref()?.kind else { return None };
    let [keys, network] = arguments.as_slice() else { return None };
    keys.as_list()?.iter().map(|key| nic_field(each, key)).eq([Some("name"), Some("uuid")]).then_some(network)
}

/// `try([for nic in server.network : nic.fixed_ip_v4 if ...][0], null)`.
fn address_on_network(expr: &Expr) -> Option<Expr> {
    let ExprKind::Call(Function::Try, arguments) = &expr.kind else { return None };
    let [first, fallback] = arguments.as_slice() else { return None };
    let (start, path) = chain(first);
    let ExprKind::For(each) = &start.kind else { return None };
    let server =
        server_of(&each.source, "network").filter(|_| fallback.is_null() && path == [Expr::integer(0)])?.clone();
    let on =
        |attribute| server.clone().attribute(attribute).index(network_of(each)?.clone()).index(Expr::integer(0)).into();
    let value: Option<Expr> = match nic_field(each, &each.value)? {
        "fixed_ip_v4" => on("networks"),
        "mac" => on("addresses").map(|address| follow(address, &[Expr::text("OS-EXT-IPS-MAC:mac_addr")])),
        "port" => on("addresses").map(|address| address.attribute("port")),
        _ => None,
    };
    Some(value?.typed(Type::Text.or_null()))
}

/// `{ for network in distinct(concat(names, ids)) : network => flatten([for nic in server.network : ... if ...]) }`.
fn all_addresses(expr: &Expr) -> Option<Expr> {
    let ExprKind::For(networks) = &expr.kind else { return None };
    let ExprKind::Call(Function::Flatten, lists) = &networks.value.kind else { return None };
    let ExprKind::For(each) = &lists.first()?.kind else { return None };
    let ExprKind::Call(Function::Compact, addresses) = &each.value.kind else { return None };
    let server = server_of(&each.source, "network")?;
    let keys = Expr::call(Function::Concat, ["name", "uuid"].map(|field| each.source.clone().splat(field)));
    let is_it = networks.source == keys.through(Function::Distinct)
        && networks.key.as_ref() == network_of(each)
        && nic_field(each, addresses.first()?.as_list()?.first()?) == Some("fixed_ip_v4");
    is_it.then(|| server.clone().attribute("networks").typed(Type::map(Type::list(Type::Text))))
}
