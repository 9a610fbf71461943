//! The zones of databases and caches, and a user's rights.

use crate::model::{Body, Expr, Function};
use crate::tosca::lower::element::Draft;
use crate::tosca::lower::scope::Scope;

/// The provider tells a pair of instances by its second zone.
pub fn standby(scope: &mut Scope, draft: &mut Draft) {
    let site = &draft.site;
    let zone = scope.needed(site, "availabilityZone", "availability_zone");
    let is_paired = scope.property(site, "HA.enable").unwrap_or(Expr::bool(false));
    let mut zones = Expr::list([zone.clone()]);
    let mut mode = Expr::null();
    if is_paired.as_bool() != Some(false) {
        let pair = Expr::list([zone, scope.needed(site, "slaveAvailabilityZone", "standby_zone")]);
        zones = is_paired.clone().choose(pair, zones);
        mode = is_paired.choose(scope.property(site, "HA.replicationMode").unwrap_or_else(Expr::null), mode);
    }
    draft.resource.body.set_before_blocks("availability_zone", zones);
    draft.resource.body.set_before_blocks("ha_replication_mode", mode);
}

pub fn privileges<'a>(scope: &mut Scope<'a>, draft: &mut Draft<'a>) {
    for database in scope.items(&draft.site.clone(), "dbUser.userDatabase", "privilege") {
        scope.unlisted(database.fields, "", &["name"]);
        let mut body = Body::default();
        body.set("instance_id", draft.own("instance_id"));
        body.set("db_name", scope.needed(&database, "name", "db_name"));
        body.set_in("users", "name", draft.own("name"));
        let (label, repetition) = (scope.taken_labels.claim(&database.stem), draft.resource.repetition.clone());
        draft.accompany("huaweicloud_rds_mysql_database_privilege", &label, repetition, body);
    }
}

pub fn cache_zones(scope: &mut Scope, draft: &mut Draft) {
    let first = scope.needed(&draft.site, "availablityZone1", "availability_zone");
    let second = scope.property(&draft.site, "availablityZone2");
    let may_be_blank = second.as_ref().is_some_and(|zone| scope.inputs.is_set(zone).as_bool() != Some(true));
    let zones = Expr::list([first].into_iter().chain(second));
    draft.resource.body.set("availability_zones", if may_be_blank { zones.through(Function::Compact) } else { zones });
}
