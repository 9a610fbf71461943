//! What one deployment runs: its config, with its inputs as Heat's agent would pass them.

use super::super::user_data::{openings, written_texts};
use super::bundle::{quoted, setting};
use super::targets::{self, OnServer};
use super::{Content, refusal};
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::eval::python;
use crate::hot::lower::functions;
use crate::hot::lower::properties::{Given, Operand, Properties};
use crate::hot::lower::scope::Scope;
use crate::hot::schema::{ResourceType, Shape};
use crate::hot::template::{Definition, ParameterType};
use crate::maps::{HashMap, IndexMap};
use crate::model::{Entry, Expr, ExprKind, Function, Type, Value};

const CLOUD_CONFIG: &str = "#cloud-config";
/// How the scripts of Cloudbase-Init start.
pub const WINDOWS: [&str; 3] = ["#ps1", "rem cmd", "<powershell>"];

/// Heat sets these over the template's. The runner sets them too.
const RESERVED: [&str; 4] = ["deploy_action", "deploy_server_id", "deploy_signal_transport", "heat_outputs_path"];
pub const RESOURCE_NAME: &str = "deploy_resource_name";

/// Heat's inputs that have no meaning without it.
const UNSET: [&str; 3] = ["deploy_stack_id", "deploy_signal_id", "deploy_auth_url"];

struct Input<'a> {
    value: Expr,
    /// Whether its type is `String`, as that of an undeclared one is.
    is_text: bool,
    /// Stands in the place of `value`.
    on_server: Option<OnServer<'a>>,
}

pub fn of(
    scope: &mut Scope,
    ty: &ResourceType,
    deployment: &Definition,
    properties: &mut Properties,
) -> Result<Content, Diagnostic> {
    let written = deployment.properties.entry("config").map_or_else(Expr::null, |entry| entry.value.clone());
    let template = scope.template;
    let config = targets::reading(&written).filter(|(_, path)| path.is_empty()).and_then(|(name, _)| {
        let definition = &template.resources.get(name)?.definition;
        Some((name, definition.builtin_name()?, definition)).filter(|_| definition.properties.as_map().is_some())
    });
    let Some((name, kind, config)) = config else {
        let why = "this is not plainly a config of this template, so its group and inputs are not known";
        return Err(refusal(written.span, why, "declare the config beside the deployment"));
    };
    let mut own = |name| config.properties.entry(name).map_or_else(Expr::null, |it| scope.whole_expression(&it.value));
    let (group, declared) = (own("group"), own("inputs"));
    let inputs = inputs(scope, &declared, deployment, properties)?;
    let text = scope.resource_id(name, written.span).typed(Type::Text);
    let starts = |starts: &[&str]| {
        let openings = openings(scope, &text).unwrap_or_default();
        openings.iter().any(|opening| starts.iter().any(|start| opening.starts_with(start)))
    };
    let is_for_cloud_init = matches!(group.as_text(), Some("cloud-init" | "cloud-config"));
    let is_ungrouped = group.is_null() || group.as_text() == Some("Heat::Ungrouped");
    match kind {
        "OS::Heat::CloudConfig" => Ok(Content::CloudConfig(text)),
        "OS::Heat::SoftwareConfig" if starts(&WINDOWS) => {
            Err(refusal(written.span, "it is a script for Windows", "move it into the server's `user_data`"))
        }
        "OS::Heat::SoftwareConfig" if group.as_text() == Some("script") => {
            let transport = properties.take(scope, "signal_transport").unwrap_or_else(Expr::null);
            Ok(command(scope, text, inputs, transport.equals(Expr::text("NO_SIGNAL"))))
        }
        "OS::Heat::SoftwareConfig" if is_for_cloud_init || (is_ungrouped && starts(&[CLOUD_CONFIG])) => {
            Ok(Content::CloudConfig(text))
        }
        "OS::Heat::StructuredConfig" if is_for_cloud_init => {
            let mut data = scope.resource_attribute(name, vec![Expr::text("config")], written.span);
            if ty.name.contains("Structured") {
                data = with_inputs(scope, &data, &inputs, properties)?;
            }
            let text = Expr::template([Expr::text(format!("{CLOUD_CONFIG}\n")), data.through(Function::YamlEncode)]);
            Ok(Content::CloudConfig(text))
        }
        _ => {
            let why = match group.as_text() {
                Some(group) => format!("its config is for the agent's `{group}` hook, and cloud-init has none"),
                None => "its config is not plainly a script or a cloud-config".to_owned(),
            };
            let cure = "use an OS::Heat::SoftwareConfig with `group: script`";
            Err(refusal(deployment.type_name.span, &why, cure))
        }
    }
}

/// The declared inputs with their values or defaults, and then the other values.
fn inputs<'a>(
    scope: &mut Scope,
    declared: &Expr,
    deployment: &'a Definition,
    properties: &mut Properties,
) -> Result<IndexMap<String, Input<'a>>, Diagnostic> {
    let computed = |span: Span| refusal(span, "the names or types of its inputs are computed", "write them out");
    let field = |map: &Expr, name| map.entry(name).map_or_else(Expr::null, |entry| entry.value.clone());
    let mut inputs = IndexMap::default();
    for input in declared.as_list().or(declared.is_null().then_some(&[])).ok_or_else(|| computed(declared.span))? {
        let name = field(input, "name").as_text().ok_or_else(|| computed(input.span))?.to_owned();
        let ty = field(input, "type").or_else(Expr::text("String"));
        let ty = ty.as_text().ok_or_else(|| computed(input.span))?;
        let value = default_of(scope, ty, field(input, "default"));
        inputs.insert(name, Input { value, is_text: ty == "String", on_server: None });
    }
    let mut given = properties.take_given(scope, "input_values");
    let found = given.as_mut().map(|given| set_aside(scope, deployment, given)).unwrap_or_default();
    let given = given.map(|given| given.lower(scope)).filter(|given| !given.is_null());
    let given = given.unwrap_or_else(|| Expr::object::<&str>([]));
    scope.refuse_config(&given);
    for Entry { key, value } in given.as_map().ok_or_else(|| computed(given.span))? {
        let name = key.as_text().ok_or_else(|| computed(key.span))?;
        let is_text = inputs.get(name).is_none_or(|input: &Input| input.is_text);
        inputs.insert(name.to_owned(), Input { value: value.clone(), is_text, on_server: found.get(name).copied() });
    }
    if let Some(name) = inputs.keys().find(|name| name.is_empty() || name.contains(['=', '\0'])) {
        return Err(refusal(given.span, &format!("no environment variable can be named `{name}`"), "rename the input"));
    }
    inputs.retain(|name, _| !RESERVED.contains(&name.as_str()));
    inputs.insert(
        RESOURCE_NAME.to_owned(),
        Input { value: Expr::text(&scope.frame.name), is_text: true, on_server: None },
    );
    Ok(inputs)
}

/// Heat stores a default as a value of the input's type, and that type's empty value in the place of none.
fn default_of(scope: &mut Scope, ty: &str, written: Expr) -> Expr {
    let is_text = written.ty().non_null().is_text();
    match ty {
        _ if written.as_text() == Some("") => written,
        "Number" => match written.as_text().and_then(python::number) {
            Some(number) => Value::Number(number).into(),
            None => written.or_else(Expr::integer(0)),
        },
        "Boolean" => scope.coerce(written, &Shape::Bool).or_else(Expr::bool(false)),
        "CommaDelimitedList" if is_text => {
            scope.as_parameter(written, ParameterType::CommaDelimitedList).or_else(Expr::list([]))
        }
        "CommaDelimitedList" => written.or_else(Expr::list([])),
        "Json" => written.or_else(Expr::object::<&str>([])),
        _ => scope.coerce(written, &Shape::Text).or_else(Expr::text("")),
    }
}

/// Leaves null in the place of each value that the server finds by itself, and gives those by name.
fn set_aside<'a>(scope: &Scope, deployment: &'a Definition, given: &mut Given) -> HashMap<&'a str, OnServer<'a>> {
    let written = deployment.properties.entry("input_values").and_then(|entry| entry.value.as_map());
    let found =
        |entry: &'a Entry| Some((entry.key.as_text()?, targets::on_server(scope.template, deployment, &entry.value)?));
    let found: HashMap<_, _> = written.into_iter().flatten().filter_map(found).collect();
    if let Operand::Written(Expr { kind: ExprKind::Map(entries), .. }) = &mut given.value {
        let is_found = |entry: &&mut Entry| entry.key.as_text().is_some_and(|name| found.contains_key(name));
        entries.iter_mut().filter(is_found).for_each(|entry| entry.value = Expr::null());
    }
    found
}

fn command(scope: &mut Scope, script: Expr, inputs: IndexMap<String, Input>, is_unheard: Expr) -> Content {
    let texts = written_texts(scope, &script);
    for name in UNSET.iter().filter(|name| texts.iter().any(|text| text.contains(*name))) {
        let cause = format!("the script of this deployment reads `{name}`, which is unset without Heat");
        scope.report(Diagnostic::loss(Code::UserData, Span::NONE, cause).stand_in(StandIn::DeploymentsAsCloudInit));
    }
    let mut before = Vec::new();
    let unheard = is_unheard.choose(Expr::text("unheard "), Expr::text(""));
    let mut parts = vec![unheard, Expr::text(format!("deploy {} ", scope.frame.label)), quoted(script)];
    for (place, (name, Input { value, is_text, on_server })) in inputs.into_iter().enumerate() {
        let is_scalar = value.ty().non_null().is_text() || matches!(value.ty().non_null(), Type::Bool | Type::Number);
        let word = match on_server {
            Some(OnServer::OwnId) => Expr::text("\"$server\""),
            Some(OnServer::Output { deployment, name }) => {
                let file = format!("{}.{name}", scope.labels.get(deployment).map_or(deployment, String::as_str));
                before.extend([
                    Expr::text(format!("input_{place}=$(output ")),
                    quoted(Expr::text(file)),
                    Expr::text(")\n"),
                ]);
                Expr::text(format!("\"${{input_{place}%.}}\""))
            }
            None if is_text || is_scalar || value.is_null() => {
                quoted(functions::python_text(value, scope).or_else(Expr::text("None")))
            }
            None => quoted(functions::json_text(value, scope)),
        };
        parts.extend([Expr::text(" \\\n  "), setting(&name, word)]);
    }
    Content::Command(Expr::template(before.into_iter().chain(parts).chain([Expr::text("\n")])))
}

/// A structured config with each `get_input` replaced.
fn with_inputs(
    scope: &mut Scope,
    data: &Expr,
    inputs: &IndexMap<String, Input>,
    properties: &mut Properties,
) -> Result<Expr, Diagnostic> {
    let key = properties.take(scope, "input_key").unwrap_or_else(|| Expr::text("get_input"));
    let key = key.as_text().ok_or_else(|| refusal(key.span, "its `input_key` is computed", "write it out"))?;
    let is_strict = properties.take(scope, "input_values_validate").is_some_and(|it| it.as_text() == Some("STRICT"));
    let mut lacking = None;
    let filled = scope.known.behind(data).clone().rewrite(&mut |part| {
        let Some([Entry { key: found, value }]) = part.as_map() else { return part };
        let Some(name) = value.as_text().filter(|_| found.as_text() == Some(key)) else { return part };
        match inputs.get(name) {
            Some(Input { value, on_server: None, .. }) => value.clone(),
            None if name == "deploy_action" => Expr::text("CREATE"),
            other => {
                if other.is_some() || is_strict || name.starts_with("deploy_") {
                    let why = format!("its input `{name}` is not known before the server boots");
                    lacking = Some(refusal(value.span, &why, "give that input a plain value"));
                }
                Expr::null()
            }
        }
    });
    if scope.known_values(&filled).iter().any(|value| asks_for_input(value, key)) {
        return Err(refusal(data.span, &format!("a `{key}` in its config is computed"), "write it out"));
    }
    lacking.map_or(Ok(filled), Err)
}

fn asks_for_input(value: &Value, key: &str) -> bool {
    match value {
        Value::Map(entries) if entries.len() == 1 && entries.contains_key(key) => true,
        Value::Map(entries) => entries.values().any(|entry| asks_for_input(entry, key)),
        Value::List(items) => items.iter().any(|item| asks_for_input(item, key)),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::Text(_) | Value::Unknown => false,
    }
}
