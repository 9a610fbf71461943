//! A record of Designate's first API, which is a record set of one.

use super::{build, read, restated, same, value};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hot::lower::properties::Properties;
use crate::hot::lower::resource::Subject;
use crate::hot::lower::scope::Scope;
use crate::hot::template::{Definition, Resource};
use crate::model::{Expr, Type};

pub const RECORD: &str = "OS::Designate::Record";
const RECORD_SET: &str = "OS::Designate::RecordSet";

pub fn record(scope: &mut Scope, properties: &mut Properties, span: Span) -> Option<Subject> {
    let cause = format!("today's Heat builds nothing for {RECORD}; the result builds it as {RECORD_SET}");
    scope.report(Diagnostic::note(Code::Handling, span, cause));
    let (name, kind) = (value(scope, properties, "name"), value(scope, properties, "type"));
    let is_repeated = scope.frame.instances.key().is_some() && scope.frame.loops_over(&[&name]).is_empty();
    if is_repeated || has_sibling(scope) {
        let cause = "records of one name and type are one record set, and this is not the only one";
        scope.lose(Code::UnsupportedValue, span, cause, format!("list them all in an {RECORD_SET}"));
    }

    let mut data = properties.take(scope, "data").unwrap_or_else(Expr::gap);
    if let Some(priority) = properties.take_rare(scope, "priority") {
        let is_ranked = kind.clone().equals(Expr::text("MX")).or(kind.clone().equals(Expr::text("SRV")));
        data = is_ranked.choose(Expr::template([priority, Expr::text(" "), data.clone()]), data);
    }
    let mut values = same(scope, properties, &["description", "ttl"]);
    let zone = value(scope, properties, "domain");
    values.extend([("zone", zone), ("name", name), ("type", kind), ("records", Expr::list([data]))]);
    let set = build(scope, RECORD_SET, values)?;
    let id = scope.table_attribute(&set.mapping.reference, &set.instance);
    restated(id.unwrap_or_else(|| read(&set, "id", Type::Id)), [])
}

/// Whether another record of the template is written with the same name and type.
fn has_sibling(scope: &Scope) -> bool {
    fn key(record: &Definition) -> [Option<&Expr>; 2] {
        ["name", "type"].map(|name| record.properties.entry(name).map(|entry| &entry.value))
    }
    let Some(own) = scope.template.resources.get(&scope.frame.name).and_then(|own| own.definitions().last()) else {
        return false;
    };
    let records = scope.template.resources.values().flat_map(Resource::definitions);
    records.filter(|other| other.builtin_name() == Some(RECORD) && key(other) == key(own)).count() > 1
}
