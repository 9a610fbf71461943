//! The zones of databases and caches, and a user's rights.

use crate::diagnostics::{Code, Span};
use crate::model::{Expr, ExprKind};
use crate::raising::Raising;
use crate::raising::guards::assuming;
use crate::tosca::raise::fields::{Fields, Properties, spelt};
use crate::tosca::raise::parts::PRIVILEGE;
use crate::tosca::raise::scope::Scope;
use crate::tosca::raise::table::Site;

/// Sets a property for each of the first two zones.
fn zones(scope: &mut Scope, site: &Site, list: &Expr, names: [&str; 2], properties: &mut Properties) -> usize {
    let zones = scope.written_items(list);
    zones.iter().skip(names.len()).for_each(|zone| scope.drop_argument(zone.span, "AOS takes two zones at most"));
    names.into_iter().zip(&zones).for_each(|(name, zone)| scope.set_said(site, name, Some(zone.clone()), properties));
    zones.len()
}

/// The provider tells a pair of instances by its second zone.
pub fn standby(scope: &mut Scope, site: &Site, fields: &mut Fields, properties: &mut Properties) {
    let all = fields.take(scope, "availability_zone").unwrap_or_else(|| Expr::list([]));
    let (switch, list) = match &all.kind {
        ExprKind::Conditional(test, pair, one) if matches!((pair.as_list(), one.as_list()), (Some([first, _]), Some([only])) if first == only) => {
            (Some(&**test), &**pair)
        }
        _ => (None, &all),
    };
    let is_paired = zones(scope, site, list, ["availabilityZone", "slaveAvailabilityZone"], properties) > 1;
    let flag = |test: &Expr| match test.as_reference() {
        Some(_) => test.clone(),
        None => ExprKind::Conditional(Box::new(test.clone()), Box::new(Expr::bool(true)), Box::new(Expr::bool(false)))
            .into(),
    };
    properties.set("HA.enable", switch.map_or(Expr::bool(is_paired), flag));
    let mode = fields.take(scope, "ha_replication_mode").filter(|_| is_paired);
    let mode = mode.map(|mode| switch.into_iter().fold(mode, |mode, test| assuming(mode, test, true)));
    properties.set("HA.replicationMode", mode);
    if site.ty.name == "RDS.PostgreSQL" && properties.get("backupStrategy.keepDays").is_none() {
        let cause = "without a number of days AOS keeps no backups, where the provider leaves that to the cloud";
        scope.lose(Code::MissingProperty, Span::NONE, cause, "set `keep_days` in `backup_strategy`");
    }
}

pub fn privileges(scope: &mut Scope, site: &Site, properties: &mut Properties) {
    let mut databases = Vec::new();
    for mut part in scope.parts(&site.resource, PRIVILEGE, "db_name") {
        part.take(scope, "instance_id");
        if let Some(flag) = part.take(scope, "users.readonly").filter(|flag| spelt(flag).as_deref() != Some("false")) {
            scope.lose(
                Code::UnsupportedProperty,
                flag.span,
                "AOS cannot limit a user to reading",
                "grant this right by hand",
            );
        }
        databases.extend(part.take(scope, "db_name").map(|name| Expr::object([("name", name)])));
        scope.note(Code::Handling, part.span, "which rights AOS gives a user to a database is not documented");
        part.finish(scope, site.ty.name);
    }
    properties.set("dbUser.userDatabase", Expr::list(databases));
}

pub fn cache_zones(scope: &mut Scope, site: &Site, fields: &mut Fields, properties: &mut Properties) {
    if let Some(list) = fields.take(scope, "availability_zones") {
        zones(scope, site, &list, ["availablityZone1", "availablityZone2"], properties);
    }
}
