//! A server's network interfaces, with the ports that Heat makes for some of them by itself.

use super::{Draft, network};
use crate::catalog::neutron::PORT_EXTRAS;
use crate::catalog::nova::SERVER;
use crate::catalog::objects::PORT;
use crate::diagnostics::Code;
use crate::hot::lower::HIDDEN_PORT_COMMENT;
use crate::hot::raise::collections::{any, joined, single};
use crate::hot::raise::fields::{Fields, Properties, is_set};
use crate::hot::raise::flatten::arguments_of;
use crate::hot::raise::order::redirect_each;
use crate::hot::raise::scope::Scope;
use crate::maps::HashMap;
use crate::model::{BinaryOp, Expr, ExprKind, Item, Module, Reference, Resource};
use crate::raising::Raising;

pub fn read(scope: &mut Scope, draft: &mut Draft) {
    let mut groups = draft.fields.take("security_groups");
    let mode = draft
        .fields
        .take("network_mode")
        .map(|mode| is_set(&mode).choose(Expr::list([Expr::object([("allocate_network", mode)])]), Expr::list([])));
    let interfaces = draft.fields.take("network").unwrap_or_else(|| Expr::list([]));
    let has_port = any(&interfaces, &mut |nic| nic.entry("port").map_or(Expr::bool(false), |port| is_set(&port.value)));
    let interfaces = scope.each_block(interfaces, "networks", |scope, fields| {
        if let Some(own) = fields.take("security_group_ids")
            && *groups.get_or_insert_with(|| own.clone()) != own
        {
            let cause = "the ports that Heat makes for a server all have the server's security groups";
            scope.lose(Code::UnsupportedValue, own.span, cause, "give this port and its server the same groups");
        }
        interface(scope, fields)
    });
    let interfaces = joined(mode.into_iter().chain([interfaces]));
    draft.properties.set("networks", Some(interfaces).filter(|all| all.as_list() != Some(&[])));
    match groups {
        Some(groups) if has_port.as_bool() == Some(true) => {
            scope.drop_argument(groups.span, "Heat takes no security groups for a server that is given a port");
        }
        groups => draft.properties.set("security_groups", groups),
    }
}

fn interface(scope: &mut Scope, fields: &mut Fields) -> Expr {
    let mut nic = Properties::default();
    let (port, network) = (fields.take("port"), fields.take("uuid"));
    // Nova reads neither the network nor the address of an interface that has a port.
    let has_port = port.as_ref().is_some_and(|port| is_set(port).as_bool() == Some(true));
    let address = fields.take("fixed_ip_v4").or_else(|| fields.take("fixed_ip_v6"));
    // An interface with nothing else needs its port, and Heat refuses an empty one even while it only validates.
    let is_needed = network.is_none() && fields.peek("subnet_id").is_none();
    nic.set("port", if is_needed { port.map(never_null) } else { port });
    nic.set("network", network.filter(|_| !has_port));
    nic.set("subnet", fields.take("subnet_id"));
    nic.set("fixed_ip", address.filter(|_| !has_port));
    if let Some(port) = fields.take("port_extras") {
        let (mut port, mut extras) = (Fields::new(port), Properties::default());
        network::binding(scope, &mut port, &mut extras);
        scope.read_rows(PORT_EXTRAS, &mut port, &mut extras);
        port.finish(scope, "Heat's `port_extra_properties`");
        nic.set("port_extra_properties", (!extras.is_empty()).then(|| extras.into()));
    }
    nic.into()
}

fn is_emptiness_test(test: &Expr, value: &Expr) -> bool {
    let differs = |other| value.clone().binary(BinaryOp::NotEqual, other);
    *test == differs(Expr::text("")) || *test == differs(Expr::null()).and(differs(Expr::text("")))
}

/// The value, for a choice that only makes null of empty text.
fn never_null(value: Expr) -> Expr {
    match &value.kind {
        ExprKind::Conditional(test, then, otherwise) if otherwise.is_null() && is_emptiness_test(test, then) => {
            Expr::clone(then).commented(value.comments)
        }
        _ => value,
    }
}

/// Moves each port that stands for one of Heat's own making back into its server's interface.
pub fn take_in_hidden_ports(module: &mut Module) {
    let is_hidden =
        |port: &&Resource| port.address.type_name == PORT.resource && port.comments == [HIDDEN_PORT_COMMENT];
    let hidden = module.items.iter().filter_map(Item::as_resource).filter(is_hidden);
    let mut hidden: HashMap<_, _> =
        hidden.map(|port| (Reference::Resource(port.address.clone()), (port.clone(), 0))).collect();
    if hidden.is_empty() {
        return;
    }
    for read in module.expressions().flat_map(Expr::references) {
        hidden.get_mut(read).into_iter().for_each(|(_, uses)| *uses += 1);
    }
    hidden.retain(|_, (_, uses)| *uses == 1);
    let mut taken = HashMap::default();
    for item in &mut module.items {
        let Item::Resource(server) = item else { continue };
        let interfaces = server.body.get("network").filter(|_| server.address.type_name == SERVER);
        let ports: Vec<_> =
            interfaces.into_iter().flat_map(Expr::references).filter_map(|read| hidden.get_key_value(read)).collect();
        taken.extend(ports.into_iter().filter_map(|(own, (port, _))| Some((own, take_in(server, port)?))));
    }
    module.items.retain(|item| item.reference().is_none_or(|own| !taken.contains_key(&own)));
    redirect_each(&mut module.items, |port| taken.get(port).map(std::slice::from_ref));
}

/// Gives the server, if it took the port.
fn take_in(server: &mut Resource, port: &Resource) -> Option<Reference> {
    let own = Reference::Resource(port.address.clone());
    let mut interfaces = server.body.get("network").filter(|_| server.repetition == port.repetition)?.clone();
    let ExprKind::List(all) = &mut interfaces.kind else { return None };
    let is_it = |nic: &&mut Expr| nic.entry("port").is_some_and(|entry| entry.value.root_reference() == Some(&own));
    let nic = all.iter_mut().find(is_it)?;

    let mut rest = port.clone();
    rest.body.remove("name");
    let address = rest.body.remove("fixed_ip").map_or_else(Expr::null, single);
    let field = |name| address.entry(name).map(|entry| entry.value.clone());
    if !address.is_null() && address.as_map().is_none() {
        return None;
    }
    let mut fields = Properties::default();
    // Heat finds a subnet's network by itself.
    let is_of_subnet = |network: &Expr| matches!(&network.kind, ExprKind::Attribute(_, name) if name == "network_id");
    fields.set(
        "uuid",
        rest.body.remove("network_id").filter(|network| !is_of_subnet(network) || field("subnet_id").is_none()),
    );
    fields.set("subnet_id", field("subnet_id"));
    fields.set("fixed_ip_v4", field("ip_address"));
    fields.set("security_group_ids", rest.body.remove("security_group_ids"));
    if field("subnet_id").is_none() && rest.body.0.is_empty() {
        return None;
    }
    fields.set("port_extras", arguments_of(&rest).uncommented());
    *nic = Expr::from(fields).at(nic.span).commented(nic.comments.clone());
    server.body.replace("network", interfaces);
    server.depends_on.extend(port.depends_on.iter().cloned());
    Some(Reference::Resource(server.address.clone()))
}
