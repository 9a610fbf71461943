//! A server's user data with its deployments: a MIME bundle of its own data, the cloud-configs and one script.
//!
//! It is text and no `cloudinit_config`, which a plan may read late and so replace the server. Each part is in base64,
//! so that no value can end it.

use super::super::user_data::{config_text, openings, written_texts};
use super::content::{RESOURCE_NAME, WINDOWS};
use super::size::refuse_excess;
use super::targets::Member;
use super::{Content, Step, refusal};
use crate::hot::lower::scope::Scope;
use crate::lowering::pattern::matches;
use crate::model::{Comments, Expr, ExprKind, Function, Type, Value};

const BOUNDARY: &str = "=_deployments";

/// The places and the variables are those of Heat's agent. cloud-init keeps the server's id in that file.
const RUNNER: &str = r#"#!/bin/sh
# Runs what were Heat's software deployments, in order, until one fails.
set -e
scripts=${HEAT_SCRIPT_WORKING:-/var/lib/heat-config/heat-config-script}
outputs=${HEAT_SCRIPT_OUTPUTS:-/var/run/heat-config/heat-config-script}
server=$(cat /var/lib/cloud/data/instance-id) || true
mkdir -p "$scripts" "$outputs"
chmod 700 "$scripts" "$outputs"
cd "$scripts"

# deploy NAME SCRIPT INPUT=VALUE...
deploy() {
  printf %s "$2" > "./$1"
  chmod 700 "./$1"
  deployment=$1
  out=$outputs/$1
  shift 2
  rm -f "$out".*
  status=0
  env deploy_action=CREATE deploy_server_id="$server" deploy_signal_transport=NO_SIGNAL heat_outputs_path="$out" \
    "$@" "./$deployment" > "$out.deploy_stdout" 2> "$out.deploy_stderr" || status=$?
  printf %s "$status" > "$out.deploy_status_code"
  cat "$out.deploy_stdout"
  cat "$out.deploy_stderr" >&2
  return "$status"
}

# Heat did not hear of a failure under NO_SIGNAL, and went on.
unheard() {
  "$@" || true
}

# output NAME.OUTPUT prints it and a dot, which keeps its last newlines.
output() {
  cat "$outputs/$1" 2> /dev/null || printf None
  printf .
}

"#;

/// cloud-init runs scripts by name, and those of a server's own data are `part-001`, `runcmd` and the like.
const SCRIPT: &str = "Content-Type: text/x-shellscript\nContent-Disposition: attachment; filename=\"zz-deployments\"";
/// By default, a document's lists would replace those of the documents before it.
const DOCUMENT: &str = "Content-Type: text/cloud-config\nMerge-Type: list(append)+dict(no_replace,recurse_list)+str()";
/// cloud-init tells the kind of such a part by its first line.
const OWN: &str = "Content-Type: text/plain; charset=\"utf-8\"";
const MULTIPART: &str = r"^(?i)(?:[\w-]+:.*\n)*content-type: *multipart/";

/// One word of the shell that stands for exactly this text.
pub fn quoted(text: Expr) -> Expr {
    let (quote, escaped) = ("'", r"'\''");
    let inner = match text.as_text() {
        Some(text) => Expr::text(text.replace(quote, escaped)),
        None => Expr::call(Function::Replace, [text, Expr::text(quote), Expr::text(escaped)]),
    };
    Expr::template([Expr::text(quote), inner, Expr::text(quote)])
}

/// An argument of `env`.
pub fn setting(name: &str, word: Expr) -> Expr {
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let name = if is_plain { Expr::text(name) } else { quoted(Expr::text(name)) };
    Expr::template([name, Expr::text("="), word])
}

/// The user data of the server in hand, if it has deployments. `own` is what it has without them.
pub fn user_data(scope: &mut Scope, own: Option<&Expr>) -> Option<Expr> {
    let steps = steps_of(scope, None);
    steps.first()?;
    let mut parts =
        vec![Expr::text(format!("Content-Type: multipart/mixed; boundary=\"{BOUNDARY}\"\nMIME-Version: 1.0\n\n"))];
    if let Some(own) = own {
        let text = config_text(scope, own.clone()).or_else(Expr::text("")).typed(Type::Text);
        parts.push(delimited(own_part(scope, text.uncommented())));
    }
    for step in &steps {
        if let Content::CloudConfig(text) = &step.content {
            parts.push(step.condition.clone().choose(delimited(encoded(DOCUMENT, text.clone())), Expr::text("")));
        }
    }
    let commands = commands(scope, &steps);
    if commands.as_text() != Some("") {
        parts.push(delimited(encoded(SCRIPT, Expr::template([runner(scope), commands]))));
    }
    let bundle = Expr::template(parts.into_iter().chain([Expr::text(format!("--{BOUNDARY}--\n"))]));
    refuse_excess(scope, &bundle);
    Some(bundle)
}

/// The commands that the call in hand passes for the server behind this output.
pub fn steps_for_module(scope: &mut Scope, output: &str) -> Expr {
    let steps = steps_of(scope, Some(output));
    let commands = commands(scope, &steps);
    refuse_excess(scope, &encoded(SCRIPT, Expr::template([Expr::text(RUNNER), commands.clone()])));
    commands
}

fn steps_of(scope: &Scope, output: Option<&str>) -> Vec<Step> {
    let is_own = |step: &&Step| step.resource == scope.frame.name && step.output.as_deref() == output;
    let mut steps: Vec<Step> = scope.deployments.steps.iter().filter(is_own).cloned().collect();
    steps.sort_by_key(|step| step.rank);
    steps
}

fn commands(scope: &Scope, steps: &[Step]) -> Expr {
    Expr::template(steps.iter().filter_map(|step| {
        let Content::Command(command) = &step.content else { return None };
        let member = match &step.member {
            Member::NoGroup => None,
            Member::Named(name) => Some(Expr::text(name)),
            Member::LikeServer => scope.frame.instances.key().map(|key| Expr::template([key])),
        };
        // Of two settings of one variable, the later counts.
        let named = |name| {
            let open = command.clone().through(Function::Chomp);
            Expr::template([open, Expr::text(" "), setting(RESOURCE_NAME, quoted(name)), Expr::text("\n")])
        };
        Some(step.condition.clone().choose(member.map_or(command.clone(), named), Expr::text("")))
    }))
}

fn runner(scope: &mut Scope) -> Expr {
    let runner = scope.deployments.runner.take().unwrap_or_else(|| {
        let name = scope.names.claim("deployment_runner");
        scope.define(&name, Expr::text(RUNNER), Comments::new())
    });
    scope.deployments.runner.insert(runner).clone()
}

fn delimited(part: Expr) -> Expr {
    Expr::template([Expr::text(format!("--{BOUNDARY}\n")), part, Expr::text("\n")])
}

fn encoded(headers: &str, content: Expr) -> Expr {
    let headers = Expr::text(format!("{headers}\nContent-Transfer-Encoding: base64\n\n"));
    Expr::template([headers, content.through(Function::Base64Encode)])
}

/// A bundle is a part as it stands, since it starts with its headers.
fn own_part(scope: &mut Scope, own: Expr) -> Expr {
    let known = scope.known_values(&own);
    let mut texts = known.iter().filter_map(Value::as_text).map(String::from).chain(written_texts(scope, &own));
    if texts.any(|text| text.trim_start().starts_with('{') && text.contains("\"ignition\"")) {
        let why = "its server boots with Ignition, and not with cloud-init";
        scope.report(refusal(own.span, why, "run the config from a unit in this user data"));
    }
    let mut starts =
        known.iter().filter_map(Value::as_text).map(String::from).chain(openings(scope, &own).unwrap_or_default());
    if starts.any(|text| WINDOWS.iter().any(|start| text.starts_with(start))) {
        let why = "its server boots with a script for Windows, and not with cloud-init";
        scope.report(refusal(own.span, why, "move the config into this user data"));
    }
    if matches!(&scope.known.behind(&own).kind, ExprKind::Attribute(_, name) if name == "rendered") {
        return own;
    }
    let is_never_bundle = |opening: &String| opening.is_empty() || opening.starts_with('#');
    if openings(scope, &own).is_some_and(|openings| openings.iter().all(is_never_bundle)) {
        return encoded(OWN, own);
    }
    matches(MULTIPART, own.clone()).choose(own.clone(), encoded(OWN, own))
}
