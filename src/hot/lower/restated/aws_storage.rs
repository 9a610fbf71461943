//! The AWS types that are Cinder's volumes and Swift's containers.

use super::{build, map_or_null, pairs, read, renamed, restated, value};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hot::lower::properties::Properties;
use crate::hot::lower::resource::Subject;
use crate::hot::lower::scope::Scope;
use crate::model::{Entry, Expr, Type};

pub fn volume(scope: &mut Scope, properties: &mut Properties, _: Span) -> Option<Subject> {
    let mut values = renamed(scope, properties, &[("Size", "size"), ("AvailabilityZone", "availability_zone")]);
    values.push(("description", scope.physical_name()));
    values.push(("metadata", map_or_null(pairs(scope, properties, "Tags"))));
    let volume = build(scope, "OS::Cinder::Volume", values)?;
    restated(read(&volume, "id", Type::Id), [])
}

pub fn attachment(scope: &mut Scope, properties: &mut Properties, _: Span) -> Option<Subject> {
    let names = [("InstanceId", "instance_uuid"), ("VolumeId", "volume_id"), ("Device", "mountpoint")];
    let values = renamed(scope, properties, &names);
    let attachment = build(scope, "OS::Cinder::VolumeAttachment", values)?;
    restated(read(&attachment, "volume_id", Type::Id), [])
}

pub fn bucket(scope: &mut Scope, properties: &mut Properties, span: Span) -> Option<Subject> {
    let mut metadata = pairs(scope, properties, "Tags");
    for tag in &mut metadata {
        tag.key = Expr::template([Expr::text("S3-Tag-"), tag.key.clone()]);
    }
    if let Some(given) = properties.take_given_rare(scope, "WebsiteConfiguration") {
        let mut website = Properties::new(scope, &given.value, given.fields());
        for (field, key) in [("IndexDocument", "Web-Index"), ("ErrorDocument", "Web-Error")] {
            metadata.extend(website.take(scope, field).map(|value| Entry { key: Expr::text(key), value }));
        }
        website.finish(scope);
    }

    let access = value(scope, properties, "AccessControl");
    let is = |name| access.clone().equals(Expr::text(name));
    let session = scope.auth_scope();
    let [project, user] = ["project_name", "user_name"].map(|name| session.clone().attribute(name).typed(Type::Text));
    let (owner, anyone) = (Expr::template([project.clone(), Expr::text(":"), user]), Expr::text(".r:*"));
    let signed_in = is("AuthenticatedRead").choose(project, owner.clone());
    let readers = is("PublicRead").or(is("PublicReadWrite")).choose(anyone.clone(), signed_in);
    if is("PublicReadWrite").as_bool() != Some(true) {
        let cause = "the bucket's access lists name the user who applies the result, as Heat's named the stack's owner";
        scope.report(Diagnostic::note(Code::Handling, span, cause));
    }
    let values = vec![
        ("X-Container-Read", readers),
        ("X-Container-Write", is("PublicReadWrite").choose(anyone, owner)),
        ("X-Container-Meta", map_or_null(metadata)),
    ];
    let container = build(scope, "OS::Swift::Container", values)?;
    restated(read(&container, "name", Type::Text), [])
}
