//! Rules for traffic. A firewall's group, policies and rules are one network ACL in the provider.

use crate::catalog::huawei::{self, SubnetId};
use crate::diagnostics::{Code, Diagnostic};
use crate::model::{Block, Body, BodyItem, Dynamic, Expr, ExprKind, Function, Type};
use crate::tosca::lower::conversion::subnet_id;
use crate::tosca::lower::element::Draft;
use crate::tosca::lower::scope::Scope;
use crate::tosca::lower::table::Site;
use crate::tosca::schema;
use crate::tosca::template::{Node, Term};

const GROUP: &str = "VPC.FirewallGroup";
const RULE: &str = "VPC.FirewallRule";
const POLICIES: [&str; 2] = ["VPC.FirewallPolicy.Ingress", "VPC.FirewallPolicy.Egress"];
/// A group's property, and the blocks for that policy's rules.
const DIRECTIONS: [(&str, &str); 2] =
    [("ingressFirewallPolicyId", "ingress_rules"), ("egressFirewallPolicyId", "egress_rules")];

/// Whether the node is a policy, or a rule of one, and so has no resource of its own.
pub fn is_folded<'a>(scope: &mut Scope<'a>, name: &str, site: &Site<'a>) -> bool {
    let is_named_by = |types: &[&str]| {
        let mut owners = scope.template.nodes.values().filter(|node| types.contains(&node.type_name.value.as_str()));
        owners.any(|owner| owner.calls().any(|call| call.node().is_some_and(|node| node.value == name)))
    };
    if !POLICIES.contains(&site.ty.name) {
        return site.ty.name == RULE && is_named_by(&POLICIES);
    }
    if !is_named_by(&[GROUP]) {
        let loss =
            Diagnostic::loss(Code::UnsupportedType, site.span, "Terraform has no firewall policy outside a group");
        scope.diagnostics.push(loss.cure(format!("name it in a {GROUP}, or remove it")));
    }
    rows(scope, site);
    true
}

/// A rule whose peer is a skipped node would hold for every address, so the plan fails then.
pub fn keep_narrow(rule: &mut Body) {
    for argument in ["remote_group_id", "source_ip_address", "destination_ip_address"] {
        if let Some(peer) = rule.get(argument).filter(|peer| matches!(peer.kind, ExprKind::Call(Function::One, _))) {
            rule.replace(argument, peer.clone().through(Function::Coalesce));
        }
    }
}

fn rows<'a>(scope: &mut Scope<'a>, site: &Site<'a>) -> Body {
    huawei::mapping(site.ty.name).map(|mapping| scope.body(site, mapping.properties)).unwrap_or_default()
}

pub fn group<'a>(scope: &mut Scope<'a>, draft: &mut Draft<'a>) {
    if let Some(subnets) = scope.property_reading(&draft.site, "subnetId", subnet_id(SubnetId::Network)) {
        let block = |id: Expr, dynamic| {
            let mut body = Body::default();
            body.set("subnet_id", id);
            BodyItem::Block(Block { dynamic, ..Block::new("associated_subnets", body) })
        };
        let blocks = &mut draft.resource.body.0;
        match subnets.as_list() {
            Some(ids) => blocks.extend(ids.iter().map(|id| block(id.clone(), None))),
            None => blocks.push(block(
                Expr::bound("subnet", Type::Any).attribute("value"),
                Some(Box::new(Dynamic { iterator: "subnet".to_owned(), for_each: subnets })),
            )),
        }
    }
    for (property, block) in DIRECTIONS {
        let Some((policy, site)) = draft.site.get(property).and_then(|field| part(scope, &field.value, &POLICIES))
        else {
            continue;
        };
        let Some(rules) = site.get("firewallRulesIds").map(|field| &field.value) else { continue };
        for term in rules.as_list().unwrap_or(std::slice::from_ref(rules)) {
            let Some((rule, site)) = part(scope, term, &[RULE]) else { continue };
            let mut body = rows(scope, &site);
            keep_narrow(&mut body);
            let is_enabled = body.remove("enabled").unwrap_or(Expr::bool(true));
            let is_active = scope.is_built(policy).and(scope.is_built(rule)).and(is_enabled);
            if is_active.as_bool() == Some(false) {
                scope.note(rule.span, "the provider cannot switch a rule off, so this one is left out");
                continue;
            }
            let for_each = is_active.clone().choose(Expr::list([Expr::integer(1)]), Expr::list([]));
            let dynamic =
                is_active.as_bool().is_none().then(|| Box::new(Dynamic { iterator: block.to_owned(), for_each }));
            let comments = rule.comments.clone();
            draft.resource.body.0.push(BodyItem::Block(Block { dynamic, comments, ..Block::new(block, body) }));
        }
    }
}

/// The policy or rule that a term names. One that exists outside the blueprint cannot be folded in.
fn part<'a>(scope: &mut Scope<'a>, term: &Term, types: &[&str]) -> Option<(&'a Node, Site<'a>)> {
    let Some((name, node)) = types.iter().find_map(|ty| scope.identified(term, ty)) else {
        let cause = "a network ACL holds its rules itself, and cannot take a policy or a rule by id";
        let loss = Diagnostic::loss(Code::UnsupportedValue, term.span, cause);
        scope.diagnostics.push(loss.cure("declare it as a node, and name that with `get_reference`"));
        return None;
    };
    let (stem, ty) = (scope.labels.get(name)?.clone(), schema::element_type(&node.type_name.value)?);
    Some((node, Site { node: name, stem, span: node.span, ty, fields: &node.properties }))
}
