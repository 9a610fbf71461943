//! A network ACL as a firewall's group, policies and rules.

use crate::catalog::huawei;
use crate::diagnostics::Span;
use crate::model::{Address, Expr, Mode, Reference};
use crate::raising::collections::{Guarded, each, items};
use crate::tosca::raise::conditions::can_say;
use crate::tosca::raise::fields::{Fields, Properties};
use crate::tosca::raise::node::{Kind, condition_of};
use crate::tosca::raise::scope::Scope;
use crate::tosca::raise::table::Site;
use crate::tosca::schema;

const RULE: &str = "VPC.FirewallRule";
/// The blocks, the type of their policy, and the group's property for it.
const DIRECTIONS: [(&str, &str, &str); 2] = [
    ("ingress_rules", "VPC.FirewallPolicy.Ingress", "ingressFirewallPolicyId"),
    ("egress_rules", "VPC.FirewallPolicy.Egress", "egressFirewallPolicyId"),
];

pub fn group(scope: &mut Scope, site: &Site, fields: &mut Fields, properties: &mut Properties) {
    let subnets = fields.take(scope, "associated_subnets");
    properties.set("subnetId", subnets.map(|blocks| each(blocks, &mut |block| block.attribute("subnet_id"))));
    let mut rules: Vec<(Guarded<Expr>, Expr)> = Vec::new();
    for (name, policy_type, property) in DIRECTIONS {
        let Some(blocks) = fields.take(scope, name) else { continue };
        let stem = format!("{}-{}", site.node, name.trim_end_matches("_rules"));
        let switched = items(&blocks).filter(|all| all.iter().all(|it| it.is_certain() || can_say(&it.condition)));
        let blocks =
            switched.unwrap_or_else(|| scope.written_items(&blocks).into_iter().map(Guarded::always).collect());
        let mut ids = Vec::new();
        for (block, number) in blocks.into_iter().zip(1..) {
            let known =
                rules.iter().find(|(other, _)| other.value == block.value && other.condition == block.condition);
            let id = known.map(|(_, id)| id.clone()).or_else(|| rule(scope, site, &block, &format!("{stem}-{number}")));
            rules.extend(id.clone().map(|id| (block, id)));
            ids.extend(id);
        }
        let mut policy = Properties::default();
        policy.set("firewallRulesIds", Expr::list(ids));
        let name = scope.node_names.claim(&stem);
        properties.set(property, add(scope, name, policy_type, policy, &condition_of(&site.resource)));
    }
}

fn rule(scope: &mut Scope, group: &Site, block: &Guarded<Expr>, stem: &str) -> Option<Expr> {
    // An input that lowering added remembers the rule's name.
    let own = block.value.descendants().find_map(|value| scope.asked_about(value)).unwrap_or(stem).to_owned();
    let site = Site { node: scope.node_names.claim(&own), ty: schema::element_type(RULE)?, ..group.clone() };
    let (rows, mut fields, mut properties) =
        (huawei::mapping(RULE)?.properties, Fields::new(&block.value), Properties::default());
    scope.rows(&site, rows, &mut fields, &mut properties);
    fields.finish(scope, RULE);
    let condition = condition_of(&group.resource).and(block.condition.clone());
    let id = add(scope, site.node.clone(), RULE, properties, &condition);
    scope.template.nodes.get_mut(&site.node)?.comments.clone_from(&block.value.comments);
    id
}

/// Adds a node that no resource stands for, and gives its id.
fn add(scope: &mut Scope, name: String, type_name: &str, properties: Properties, condition: &Expr) -> Option<Expr> {
    let node = scope.element(schema::element_type(type_name)?, properties, condition, &name, Vec::new());
    let reference = Reference::Resource(Address::new(Mode::Managed, "", name.clone()));
    scope.nodes.insert(reference.clone(), (name.clone(), huawei::mapping(RULE).map(Kind::Mapped)));
    scope.template.nodes.insert(name, node);
    Some(Expr::from(reference).attribute("id").at(Span::NONE))
}
