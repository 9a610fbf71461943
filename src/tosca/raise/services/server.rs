//! Servers.

use base64::Engine;

use super::network::bound_address;
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::model::{Expr, ExprKind, Function, Input, Repetition, Type, Value};
use crate::raising::Raising;
use crate::raising::checks::only_argument;
use crate::raising::lookup::Lookup;
use crate::tosca::raise::fields::{Fields, Properties};
use crate::tosca::raise::parts::{PORT_ADDRESS, SERVER_ADDRESS};
use crate::tosca::raise::references::Reading;
use crate::tosca::raise::scope::Scope;
use crate::tosca::raise::table::Site;

pub fn prepare(scope: &mut Scope, site: &Site, fields: &mut Fields) {
    if matches!(site.resource.repetition, Repetition::Count(_)) {
        scope.note(Code::Handling, Span::NONE, "how AOS names the servers of one node is not documented");
    }
    // A flavor's name is its id.
    if let Some(name) = name_without_id(scope, fields, "flavor") {
        fields.put("flavor_id", name);
    }
    if let Some(name) = name_without_id(scope, fields, "image") {
        let loss = Diagnostic::loss(Code::NameOrId, name.span, "AOS takes an image by its id alone");
        scope.tell(loss.cure("use `image_id`").stand_in(StandIn::LookupAsInput));
        let known = scope.inputs.known(&name);
        let description = Some(format!("The id of the image {}", known.as_text().unwrap_or("that was given by name")));
        let input = Input { description, ..Input::new("image_id", Type::Text, name.span) };
        fields.put("image_id", scope.inputs.add(input, Expr::object([("image_name", name)])));
    }
    if let Some(data) = fields.take(scope, "user_data") {
        let encoded = encoded(scope, &data);
        fields.put("user_data", encoded.at(data.span));
    }
    // An address that is bound by its id is not the server's to delete.
    if fields.peek("eip_type").is_none() {
        fields.take(scope, "delete_eip_on_termination");
    }
    if fields.peek("eip_id").or(fields.peek("eip_type")).is_none() {
        bound_address(scope, site, &[SERVER_ADDRESS, PORT_ADDRESS]).into_iter().for_each(|id| fields.put("eip_id", id));
    } else if let Some(id) = bound_address(scope, site, &[SERVER_ADDRESS, PORT_ADDRESS]) {
        scope.drop_argument(id.span, "AOS gives a server one public address");
    }
}

/// Takes the argument that gives a thing by its name, which counts only where none gives its id. A value that may be
/// either, and is not known yet, becomes the id.
fn name_without_id(scope: &mut Scope, fields: &mut Fields, thing: &str) -> Option<Expr> {
    let (name, argument) = (fields.take(scope, &format!("{thing}_name"))?, format!("{thing}_id"));
    let Some(id) = fields.take(scope, &argument) else { return Some(name) };
    let either = match &id.kind {
        ExprKind::Conditional(test, value, none)
            if none.is_null() && name == Expr::clone(test).choose(Expr::null(), Expr::clone(value)) =>
        {
            Some(Expr::clone(value))
        }
        _ => None,
    };
    match (either, scope.inputs.known(&id)) {
        (Some(value), Value::Null) => return Some(value.at(name.span)),
        (Some(value), _) => {
            scope.note(Code::NameOrId, name.span, format!("AOS takes the {thing} by its id alone, so give no name"));
            fields.put(&argument, value.at(id.span));
        }
        (None, _) => {
            if matches!(id.kind, ExprKind::Conditional(..)) || matches!(id.ty(), Type::Nullable(_)) {
                scope.drop_argument(name.span, format!("AOS takes the {thing} by its id alone"));
            }
            fields.put(&argument, id);
        }
    }
    None
}

/// The provider encodes what is not Base64 already, and AOS takes nothing else.
fn encoded(scope: &mut Scope, data: &Expr) -> Expr {
    let is_encoded = |text: &str| base64::engine::general_purpose::STANDARD.decode(text).is_ok();
    match (&data.kind, scope.inputs.known(data)) {
        (ExprKind::Conditional(test, then, otherwise), _) => {
            Expr::clone(test).choose(encoded(scope, then), encoded(scope, otherwise))
        }
        _ if data.is_null() || only_argument(Function::Base64Encode, data).is_some() => data.clone(),
        _ if data.as_text().is_some_and(is_encoded) => data.clone(),
        (ExprKind::Reference(_), known) if known.as_text().is_none_or(is_encoded) || known == Value::Null => {
            scope.note(
                Code::UserData,
                data.span,
                "AOS takes this input's value in Base64 only, where the provider also takes plain text",
            );
            data.clone()
        }
        _ => only_part(scope, data).unwrap_or_else(|| data.clone()).through(Function::Base64Encode),
    }
}

/// A cloud-init bundle of one part, which tells its type by its first line, does what that part does alone.
fn only_part(scope: &mut Scope, data: &Expr) -> Option<Expr> {
    let (bundle, _) =
        Lookup::read_by(data).filter(|(bundle, name)| bundle.type_name == "cloudinit_config" && *name == "rendered")?;
    let [part] = bundle.get("part")?.as_list()? else { return None };
    let content = &part.entry("content")?.value;
    let start = content.descendants().find_map(|part| match &part.kind {
        ExprKind::File(file) => Some(file.content.as_str()),
        _ => part.as_text(),
    })?;
    (start.starts_with("#!") || start.starts_with("#cloud-config")).then(|| {
        scope.note(Code::UserData, data.span, "the bundle's one part is passed alone");
        content.clone()
    })
}

/// The provider finds the VPC from the first subnet.
pub fn vpc(scope: &mut Scope, properties: &mut Properties) {
    let subnet =
        properties.get("nics").and_then(|nics| Reading::of(&nics.as_list()?.first()?.entry("subnetId")?.value));
    let subnet =
        subnet.filter(|read| read.is_of("huaweicloud_vpc_subnet")).and_then(|read| scope.resources.get(&read.resource));
    properties.set("vpcId", subnet.and_then(|subnet| subnet.body.get("vpc_id")).map(|id| id.clone().uncommented()));
}
