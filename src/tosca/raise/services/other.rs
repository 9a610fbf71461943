//! The services that need only a little code.

use crate::diagnostics::{Code, Span};
use crate::model::{Expr, ExprKind};
use crate::raising::Raising;
use crate::tosca::raise::fields::{Fields, Properties};
use crate::tosca::raise::parts::PROTECTION;
use crate::tosca::raise::references::Reading;
use crate::tosca::raise::scope::Scope;
use crate::tosca::raise::table::Site;

pub fn key_pair(scope: &mut Scope) {
    scope.note(Code::Handling, Span::NONE, "AOS makes a new key pair, and seems to put its private key into a bucket");
}

/// AOS takes the topic's name, which ends its URN.
pub fn topic_trigger(scope: &mut Scope, site: &Site, fields: &mut Fields, properties: &mut Properties) {
    scope.open_document(fields, "event_data");
    let name = fields.take(scope, "event_data.topic_urn").map(|urn| {
        let built = Reading::of(&urn)
            .filter(|read| read.path == "topic_urn")
            .map(|read| Expr::from(read.resource).attribute("name"));
        built.or_else(|| last_field(&urn)).unwrap_or_else(|| {
            scope.lose(
                Code::NameOrId,
                urn.span,
                "AOS takes a topic by its name",
                "write the URN with the name as its last part",
            )
        })
    });
    scope.set_said(site, "topicName", name, properties);
}

fn last_field(urn: &Expr) -> Option<Expr> {
    let parts = if let ExprKind::Template(parts) = &urn.kind { parts.as_slice() } else { std::slice::from_ref(urn) };
    let (place, (_, start)) =
        parts.iter().enumerate().rev().find_map(|(place, part)| Some((place, part.as_text()?.rsplit_once(':')?)))?;
    Some(match parts.get(place + 1..)? {
        [only] if start.is_empty() => only.clone(),
        rest => Expr::template([Expr::text(start)].into_iter().chain(rest.iter().cloned())),
    })
}

/// Each host takes one of the quotas that the node buys.
pub fn protected_hosts(scope: &mut Scope, site: &Site, properties: &mut Properties) {
    let mut hosts = Vec::new();
    for mut part in scope.parts(&site.resource, PROTECTION, "") {
        hosts.extend(part.take(scope, "host_id"));
        // The quota decides both.
        part.take(scope, "version");
        part.take(scope, "charging_mode");
        part.finish(scope, site.ty.name);
    }
    properties.set("hostIds", Expr::list(hosts));
}
