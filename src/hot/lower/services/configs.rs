//! Software configs and their MIME bundles. Heat stores each and passes its id; the model passes its text.

use super::value::keep;
use crate::diagnostics::{Code, Diagnostic};
use crate::hot::lower::coerce::unless_null;
use crate::hot::lower::name_or_id::owner;
use crate::hot::lower::properties::{Given, Properties};
use crate::hot::lower::resource::{Computed, Subject};
use crate::hot::lower::scope::Scope;
use crate::hot::lower::sequence::{Run, Segment};
use crate::hot::schema::ResourceType;
use crate::hot::template::Definition;
use crate::model::{Body, BodyItem, Expr, ExprKind, Function, Item, Mode, Reference, Type};

const BUNDLE: &str = "cloudinit_config";

pub fn software_config(scope: &mut Scope, ty: &'static ResourceType, definition: &Definition) -> Subject {
    let text = content(scope, ty, definition, "config").or_else(Expr::text(""));
    let text = keep(scope, text).typed(Type::Text);
    config(text.clone(), text)
}

pub fn structured_config(scope: &mut Scope, ty: &'static ResourceType, definition: &Definition) -> Subject {
    let data = content(scope, ty, definition, "config");
    let data = keep(scope, data);
    config(data.clone().through(Function::JsonEncode), data)
}

pub fn cloud_config(scope: &mut Scope, ty: &'static ResourceType, definition: &Definition) -> Subject {
    let data = content(scope, ty, definition, "cloud_config");
    let text = Expr::template([Expr::text("#cloud-config\n"), keep(scope, data).through(Function::YamlEncode)]);
    config(text.clone(), text)
}

fn config(text: Expr, value: Expr) -> Subject {
    Subject::Computed(Computed { id: Some(text.typed(Type::Config)), attribute: "config", value, inexact: Vec::new() })
}

fn content(scope: &mut Scope, ty: &'static ResourceType, definition: &Definition, property: &str) -> Expr {
    let mut properties = scope.properties_of(ty, definition);
    let content = properties.take(scope, property).unwrap_or_else(Expr::null);
    finish(scope, properties);
    content
}

fn finish(scope: &mut Scope, mut properties: Properties) {
    // Only a deployment reads these.
    for name in ["group", "inputs", "outputs", "options"] {
        properties.take_given(scope, name);
    }
    properties.finish(scope);
}

pub fn multipart(scope: &mut Scope, ty: &'static ResourceType, definition: &Definition) -> Subject {
    let mut properties = scope.properties_of(ty, definition);
    let mut parts = Vec::new();
    if let Some(given) = properties.take_given(scope, "parts") {
        for segment in scope.segments(&given) {
            match inner_parts(scope, &given, &segment) {
                Some(inner) => parts.extend(inner),
                None => parts.push(scope.block("part", &segment, given.fields(), part)),
            }
        }
    }
    finish(scope, properties);
    if parts.is_empty() {
        // The provider refuses a bundle without parts, and cloud-init does nothing with one.
        return config(Expr::text(""), Expr::text(""));
    }
    let text = bundle(scope, parts);
    config(text.clone(), text)
}

/// The text of a MIME bundle of these parts, which has the label of the resource in hand.
pub fn bundle(scope: &mut Scope, parts: Vec<BodyItem>) -> Expr {
    let mut bundle = scope.new_resource(BUNDLE, &scope.frame.label);
    bundle.address = bundle.address.with_mode(Mode::Data);
    bundle.body.set("gzip", Expr::bool(false));
    bundle.body.set("base64_encode", Expr::bool(false));
    bundle.body.0.extend(parts);
    let instance = scope.frame.instances.current(Reference::Resource(bundle.address.clone()));
    scope.items.push(Item::Resource(bundle));
    instance.attribute("rendered").typed(Type::Text)
}

/// The parts of a bundle of this module that a part of `type: multipart` takes in.
fn inner_parts(scope: &mut Scope, given: &Given, segment: &Segment) -> Option<Vec<BodyItem>> {
    let Run::One(item) = &segment.run else { return None };
    let mut fields = Properties::new(scope, item, given.fields());
    fields
        .take_rare(scope, "type")
        .filter(|kind| kind.as_text() == Some("multipart") && segment.condition.as_bool().is_some())?;
    let config = fields.take_config(scope, "config")?;
    let ExprKind::Attribute(instance, _) = &config.kind else { return None };
    let address = owner(instance).filter(|address| address.type_name == BUNDLE && instance.as_reference().is_some())?;
    scope.lowered.values().flatten().find_map(|item| match item {
        Item::Resource(bundle) if bundle.address == *address => {
            Some(bundle.body.blocks("part").cloned().map(BodyItem::Block).collect())
        }
        _ => None,
    })
}

fn part(scope: &mut Scope, fields: &mut Properties) -> Body {
    if let Some(kind) = fields.take_rare(scope, "type") {
        let cause = "the provider cannot take in the parts of a bundle from elsewhere";
        let loss = Diagnostic::loss(Code::UnsupportedValue, kind.span, cause).cure("list that bundle's parts here");
        scope.insist(kind.differs(Expr::text("multipart")), "Must not be multipart.", loss);
    }
    let content = fields.take_config(scope, "config").unwrap_or_else(Expr::null);
    let filename = fields.take_rare(scope, "filename");
    let subtype = fields.take_rare(scope, "subtype").or_else(|| {
        let filename = filename.clone()?;
        let cause =
            "as in Heat, this part's subtype is its file's stem, and cloud-init skips a subtype that it does not know";
        scope.report(Diagnostic::note(Code::UserData, filename.span, cause));
        Some(stem(filename))
    });
    let mut body = Body::default();
    if let Some(subtype) = subtype.filter(|subtype| subtype.as_text() != Some("")) {
        let subtype = if subtype.ty().may_be_null() {
            Expr::call(Function::Coalesce, [subtype, Expr::text("plain")])
        } else {
            subtype
        };
        body.set("content_type", Expr::template([Expr::text("text/"), subtype]));
    }
    body.set("filename", filename.unwrap_or_else(Expr::null));
    body.set("content", super::user_data::config_text(scope, content));
    body
}

/// Heat takes a part's subtype from its file's name, without the extension.
fn stem(filename: Expr) -> Expr {
    match filename.as_text() {
        Some(name) => Expr::text(std::path::Path::new(name).with_extension("").to_string_lossy()),
        None => unless_null(filename, |name| {
            Expr::call(Function::Replace, [name, Expr::text("/([^./])\\.[^./]*$/"), Expr::text("$1")])
        }),
    }
}
