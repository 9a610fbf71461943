//! The services that need only a little code.

use crate::model::{Body, Expr, Function, Reference};
use crate::tosca::lower::element::{Draft, repetition};
use crate::tosca::lower::inputs::Supplied;
use crate::tosca::lower::reading::{Copies, Source};
use crate::tosca::lower::scope::Scope;

pub fn server(scope: &mut Scope, draft: &mut Draft) {
    if matches!(draft.copies, Copies::Several | Copies::Varying) {
        scope.note(draft.node.span, "all the servers get the same name; how AOS names them is not documented");
    }
    if draft.site.get("publicIP.eip").or(draft.site.get("publicIP.id")).is_none() {
        draft.attributes.insert("floatingIpId".to_owned(), Source::Empty);
        return;
    }
    // The provider does not tell the id of a server's own address. Tidying drops the look-up unless it is read.
    let arguments = [("public_ip", draft.own("public_ip"))];
    scope.look_up("huaweicloud_vpc_eip", draft.label(), draft.resource.repetition.clone(), arguments);
}

pub fn public_address(scope: &mut Scope, draft: &mut Draft) {
    for required in draft.node.requirements.iter().map(|requirement| &requirement.node) {
        let node = scope.template.nodes.get(&required.value);
        if node.is_some_and(|node| matches!(node.type_name.value.as_str(), "VPC.VIP" | "ECS.CloudServer")) {
            let cause = "this only sets the order; whether AOS also binds the address to the node is not documented";
            scope.note(required.span, cause);
        }
    }
}

/// The provider takes the topic's URN, where AOS has its name.
pub fn topic_trigger(scope: &mut Scope, draft: &mut Draft) {
    let name = scope.needed(&draft.site, "topicName", "topic_name");
    // A look-up would not find a topic that the same stack builds.
    let region = scope.inputs.supply(Supplied::Region);
    let urn = Expr::template([
        Expr::text("urn:smn:"),
        region,
        Expr::text(":"),
        scope.account("current_project_id"),
        Expr::text(":"),
        name,
    ]);
    draft.resource.body.set("event_data", Expr::object([("topic_urn", urn)]).through(Function::JsonEncode));
}

/// Each host takes one of the quotas that the node buys.
pub fn protected_hosts(scope: &mut Scope, draft: &mut Draft) {
    let Some(hosts) = scope.property(&draft.site, "hostIds") else { return };
    let mut body = Body::default();
    body.set("host_id", hosts.clone().index(Reference::CountIndex.into()));
    body.set("version", draft.own("version"));
    body.set("charging_mode", Expr::text("prePaid"));
    body.set("quota_id", draft.own("id"));
    let repetition = repetition(draft.condition.clone(), hosts.through(Function::Length)).0;
    draft.accompany("huaweicloud_hss_host_protection", &draft.site.stem.clone(), repetition, body);
}
