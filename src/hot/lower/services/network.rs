//! Networks and subnets.

use super::Structure;
use crate::catalog::neutron::SUBNET_ROUTE;
use crate::catalog::objects;
use crate::hot::lower::attributes::Query;
use crate::hot::lower::properties::Operand;
use crate::hot::lower::resource::{Built, Subject};
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::{Draft, null_if_empty};
use crate::model::{Body, Expr, For, Function, Reference, Repetition, Resource, Type};

pub const NET: Structure = Structure { attribute: net_attribute, ..Structure::NONE };
pub const PROVIDER_NET: Structure = Structure { build: build_provider_net, attribute: net_attribute };
pub const SUBNET: Structure = Structure { build: build_subnet, attribute: subnet_attribute };

fn build_provider_net(scope: &mut Scope, draft: &mut Draft) {
    draft.write_rest(scope);
    let mut segment = Body::default();
    for name in ["network_type", "physical_network", "segmentation_id"] {
        segment.set(name, draft.take(scope, name).unwrap_or_else(Expr::null));
    }
    draft.resource.body.add_block("segments", segment);
}

fn net_attribute(scope: &mut Scope, network: &Built, query: Query) -> Option<Expr> {
    if query.attribute != "subnets" {
        return None;
    }
    // Heat reads the list when it is asked, and so sees the subnets that exist by then, in Neutron's order.
    let id = network.instance.clone().attribute("id");
    let mut subnets: Vec<(&str, Expr)> = Vec::new();
    for handle in scope.handles.values() {
        if let Subject::Built(subnet) = &handle.subject
            && subnet.mapping.provider == objects::SUBNET.resource
            && subnet.resource.repetition == Repetition::Once
            && subnet.resource.body.get("network_id") == Some(&id)
        {
            subnets.push((&subnet.resource.address.label, subnet.instance.clone().attribute("id").typed(Type::Id)));
        }
    }
    subnets.sort_by_key(|(label, _)| *label);
    let subnets = Expr::list(subnets.into_iter().map(|(_, id)| id));
    let nearest = scope.follow(subnets, query.path);
    Some(scope.inexact(
        query.span,
        "Terraform knows only those subnets of a network that it has built".to_owned(),
        nearest,
    ))
}

fn build_subnet(scope: &mut Scope, draft: &mut Draft) {
    draft.write_until(scope, "gateway_ip");
    if let Some(given) = draft.properties.take_given(scope, "gateway_ip") {
        // Null asks for no gateway, where leaving the property out asks for the default one.
        let null_is_absent = scope.frame.placeholder.is_some()
            || !matches!(&given.value, Operand::Written(value) if !crate::eval::may_be_removed(value));
        let gateway = given.lower(scope).or_else(Expr::text(if null_is_absent { "auto" } else { "" }));
        let is = |word| gateway.clone().uncommented().equals(Expr::text(word));
        let is_address = is("").or(is("auto")).negated();
        let is_address = match is_address.as_bool() {
            Some(_) => is_address,
            None => {
                Expr::call(Function::Contains, [Expr::list(["", "auto"].map(Expr::text)), gateway.clone()]).negated()
            }
        };
        // The two conflict even if `no_gateway` is false.
        draft.set("gateway_ip", is_address.choose(gateway.clone(), Expr::null()).commented(given.comments));
        draft.set("no_gateway", is("").choose(Expr::bool(true), Expr::null()));
    }
    if let Some(cidr) =
        draft.resource.body.get("cidr").and_then(Expr::as_text).and_then(|cidr| cidr.parse::<ipnet::IpNet>().ok())
    {
        // Neutron clears the host bits, and the provider refuses them.
        draft.resource.body.replace("cidr", Expr::text(cidr.trunc().to_string()));
    }
    if let Some(routes) = draft.properties.take_given(scope, "host_routes") {
        let subnet = draft.id();
        draft.companions = scope.companions(SUBNET_ROUTE, &routes, "destination_cidr", |scope, route| {
            let mut body = Body::default();
            body.set("subnet_id", subnet.clone());
            body.set("destination_cidr", route.take(scope, "destination").unwrap_or_else(Expr::null));
            body.set("next_hop", route.take(scope, "nexthop").unwrap_or_else(Expr::null));
            body
        });
    }
}

fn subnet_attribute(scope: &mut Scope, subnet: &Built, query: Query) -> Option<Expr> {
    let read = |name, ty| subnet.instance.clone().attribute(name).typed(ty);
    let value = match query.attribute {
        "gateway_ip" if subnet.resource.body.get("no_gateway").is_some() => {
            null_if_empty(read("gateway_ip", Type::Text))
        }
        "gateway_ip" => read("gateway_ip", Type::Text),
        "allocation_pools" => {
            let pool = Type::object(["start", "end"].map(|name| (name.to_owned(), Type::Text)));
            read("allocation_pool", Type::list(pool)).through(Function::ToList)
        }
        "host_routes" => {
            let route = |route: Expr| {
                let field = |name| route.clone().attribute(name).typed(Type::Text);
                Expr::object([("destination", field("destination_cidr")), ("nexthop", field("next_hop"))])
            };
            let all = |companion: &Resource| -> Option<Expr> {
                let routes = Expr::from(Reference::Resource(companion.address.clone()));
                Some(match companion.repetition {
                    Repetition::Once => Expr::list([route(routes)]),
                    _ if scope.frame.instances.key().is_some() => return None,
                    _ => For::list("route", routes, route(Expr::bound("route", Type::Any))).into(),
                })
            };
            let lists: Vec<Expr> = subnet.companions.iter().map(all).collect::<Option<_>>()?;
            match lists.iter().map(|list| list.as_list()).collect::<Option<Vec<_>>>() {
                Some(literal) => Expr::list(literal.concat()),
                None => Expr::call(Function::Concat, lists),
            }
        }
        _ => return None,
    };
    Some(scope.follow(value, query.path))
}
