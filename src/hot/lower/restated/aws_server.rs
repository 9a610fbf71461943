//! `AWS::EC2::Instance`, which is a server of Nova.

use super::{build, built_so_far, each_map, id, items, list_or_null, map_of, map_or_null, pairs, read, renamed};
use super::{restated, value};
use crate::catalog::cinder;
use crate::catalog::objects::PORT;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hot::lower::properties::Properties;
use crate::hot::lower::resource::{Built, Subject};
use crate::hot::lower::scope::Scope;
use crate::hot::lower::services;
use crate::model::{Body, Expr, Function, Ignored, Item, Type};

pub const INSTANCE: &str = "AWS::EC2::Instance";
/// All four attributes for an address give the server's first.
pub const ADDRESS: &str = "PublicIp";

/// Heat's wrapper gives the image's default account this name, so the key pair opens no other.
pub const LOGIN: &str = "#cloud-config\nuser: ec2-user\n";

pub fn instance(scope: &mut Scope, properties: &mut Properties, _: Span) -> Option<Subject> {
    let names = [
        ("ImageId", "image"),
        ("InstanceType", "flavor"),
        ("KeyName", "key_name"),
        ("AvailabilityZone", "availability_zone"),
    ];
    let mut values = renamed(scope, properties, &names);
    values.extend([
        ("security_groups", security_groups(scope, properties)),
        ("metadata", map_or_null(pairs(scope, properties, "Tags"))),
        ("networks", networks(scope, properties)),
        ("block_device_mapping", disks(scope, properties)),
        ("scheduler_hints", hints(scope, properties)),
        ("user_data", user_data(scope, properties)),
        ("user_data_format", Expr::text("RAW")),
    ]);
    let server = build(scope, "OS::Nova::Server", values)?;
    // Unlike OS::Nova::Server, this type leaves the port that it makes nameless.
    for port in built_so_far(scope, PORT.resource) {
        port.body.remove("name");
    }
    attach_volumes(scope, properties, &server);

    let addresses = [ADDRESS, "PrivateIp", "PublicDnsName", "PrivateDnsName"];
    let zone = ("AvailabilityZone", read(&server, "availability_zone", Type::Text));
    let attributes = addresses.map(|name| (name, services::first_address(&server))).into_iter().chain([zone]);
    restated(read(&server, "id", Type::Id), attributes)
}

fn security_groups(scope: &mut Scope, properties: &mut Properties) -> Expr {
    let (names, ids) = (value(scope, properties, "SecurityGroups"), value(scope, properties, "SecurityGroupIds"));
    match (names.as_list(), ids.as_list()) {
        _ if ids.is_null() => names,
        _ if names.is_null() => ids,
        (Some(names), Some(ids)) => Expr::list([names, ids].concat()),
        _ => Expr::call(Function::Concat, [names, ids].map(|list| list.or_else(Expr::list([])))),
    }
}

fn networks(scope: &mut Scope, properties: &mut Properties) -> Expr {
    let subnet = id(scope, properties, "SubnetId");
    let mut ports = Vec::new();
    if let Some(given) = properties.take_given_rare(scope, "NetworkInterfaces") {
        for (item, comments) in items(scope, &given) {
            let interface = scope.operand(&item);
            let field = |name| interface.entry(name).map(|entry| &entry.value);
            let index = field("DeviceIndex").and_then(Expr::literal);
            let (index, port) =
                match (index.as_ref().and_then(crate::eval::python::integer), field("NetworkInterfaceId")) {
                    (Some(index), Some(port)) => (index, port.clone()),
                    _ if interface.ty().is_text() => (ports.len() as i128, interface.clone()),
                    _ => {
                        let cause = "an interface must be an id, or a map whose `DeviceIndex` is written out";
                        (0, scope.lose(Code::UnsupportedValue, interface.span, cause, "list the ids in their order"))
                    }
                };
            ports.push((index, map_of(vec![("port", port.typed(Type::Id))]).commented(comments)));
        }
    }
    if !ports.is_empty() {
        ports.sort_by_key(|(index, _)| *index);
        return Expr::list(ports.into_iter().map(|(_, port)| port));
    }
    let has_subnet = scope.is_set(&subnet);
    if has_subnet.as_bool() == Some(false) {
        return Expr::null();
    }
    has_subnet.choose(Expr::list([map_of(vec![("subnet", subnet.typed(Type::Id))])]), Expr::list([]))
}

fn disks(scope: &mut Scope, properties: &mut Properties) -> Expr {
    list_or_null(each_map(scope, properties, "BlockDeviceMappings", |scope, mapping, comments| {
        let mut disk = renamed(scope, mapping, &[("DeviceName", "device_name")]);
        if let Some(given) = mapping.take_given(scope, "Ebs") {
            let mut ebs = Properties::new(scope, &given.value, given.fields());
            disk.extend(renamed(scope, &mut ebs, &[("SnapshotId", "snapshot_id"), ("VolumeSize", "volume_size")]));
            let deletes = value(scope, &mut ebs, "DeleteOnTermination").or_else(Expr::bool(true));
            disk.push(("delete_on_termination", deletes));
            ebs.finish(scope);
        }
        map_of(disk).commented(comments)
    }))
}

/// Heat makes a list of the values of a key that is given more than once.
fn hints(scope: &mut Scope, properties: &mut Properties) -> Expr {
    let given = pairs(scope, properties, "NovaSchedulerHints");
    let mut hints = given.clone();
    for hint in &mut hints {
        let values: Vec<Expr> =
            given.iter().filter(|other| other.key == hint.key).map(|other| other.value.clone()).collect();
        if values.len() > 1 {
            hint.value = Expr::list(values);
        }
    }
    map_or_null(hints)
}

/// Heat's wrapper runs the user data as a program whatever it holds, and so does cloud-init with a part of this type.
fn user_data(scope: &mut Scope, properties: &mut Properties) -> Expr {
    let comment = vec!["As under Heat, the account to log in to is ec2-user.".to_owned()];
    let Some(script) = properties.take(scope, "UserData").filter(|script| script.as_text() != Some("")) else {
        return Expr::text(LOGIN).commented(comment);
    };
    if !services::needs_cfn_tools(scope, &script) {
        scope.report(Diagnostic::note(Code::UserData, script.span, services::RUN_BY_CLOUD_INIT));
    }
    // The provider refuses a part without content.
    let may_be_empty = script.ty().may_be_null() || scope.known_values(&script).contains(&"".into());
    let script =
        if may_be_empty { Expr::call(Function::Coalesce, [script, Expr::text("#!/bin/sh\n")]) } else { script };
    let mut parts = Body::default();
    for (subtype, content) in [("cloud-config", Expr::text(LOGIN).commented(comment)), ("x-shellscript", script)] {
        let mut part = Body::default();
        part.set("content_type", Expr::text(format!("text/{subtype}")));
        part.set("content", content);
        parts.add_block("part", part);
    }
    services::bundle(scope, parts.0)
}

fn attach_volumes(scope: &mut Scope, properties: &mut Properties, server: &Built) {
    let Some(given) = properties.take_given_rare(scope, "Volumes") else { return };
    let attachments = scope.companions(cinder::ATTACHMENT, &given, "volume_id", |scope, volume| {
        let mut body = Body::default();
        body.set("instance_id", read(server, "id", Type::Id));
        body.set("volume_id", value(scope, volume, "VolumeId"));
        body.set("device", value(scope, volume, "Device"));
        body
    });
    for mut attachment in attachments {
        attachment.lifecycle.ignore_changes.push(Ignored::argument("device"));
        scope.items.push(Item::Resource(attachment));
    }
}
