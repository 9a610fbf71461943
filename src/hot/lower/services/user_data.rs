//! A server's user data. Heat's default format wraps it in a bundle that runs it as a program, and the provider
//! hands it to cloud-init as it is.

use crate::catalog::IdForm;
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::hot::lower::coerce::unless_null;
use crate::hot::lower::scope::Scope;
use crate::hot::lower::table::Draft;
use crate::model::{Expr, ExprKind, Function, Ignored, Type, Value};

const WRAPPED: &str = "HEAT_CFNTOOLS";

pub const RUN_BY_CLOUD_INIT: &str =
    "cloud-init runs the script instead of Heat's wrapper, and logs to /var/log/cloud-init-output.log";

/// How text starts that cloud-init acts on and that is no program.
const DOCUMENTS: [&str; 7] =
    ["#cloud-", "#include", "#upstart-job", "#part-handler", "## template: jinja", "content-type:", "mime-version:"];

pub fn write(scope: &mut Scope, draft: &mut Draft) {
    let format = draft.take(scope, "user_data_format").unwrap_or_else(Expr::null).or_else(Expr::text(WRAPPED));
    write_update_policy(scope, draft);
    let own = draft.properties.take_config(scope, "user_data").filter(|data| data.as_text() != Some(""));
    if let Some(bundle) = super::deployment::user_data(scope, own.as_ref()) {
        let cause = "Heat deploys only to a server whose `user_data_format` is SOFTWARE_CONFIG";
        let loss = Diagnostic::loss(Code::UserData, format.span, cause).cure("give it that format");
        if scope.known_values(&format).iter().any(|known| known.is_known() && *known != "SOFTWARE_CONFIG".into()) {
            scope.report(loss);
        }
        if draft.resource.lifecycle.ignore_changes.contains(&Ignored::argument("user_data")) {
            let cause = "this server ignores new user data, so a change to one of its deployments does nothing";
            scope.report(Diagnostic::note(Code::Lifecycle, Span::NONE, cause));
        }
        return draft.set("user_data", bundle.commented(own.map(|own| own.comments).unwrap_or_default()));
    }
    let Some(data) = own else { return };

    let formats = scope.known_values(&format);
    if format.literal().is_none() {
        let cause = "the provider has no `user_data_format`: the data goes to cloud-init as it is, whatever this value";
        scope.report(Diagnostic::note(Code::UserData, format.span, cause));
    }
    if formats.contains(&"SOFTWARE_CONFIG".into()) {
        let cause = "the server gets its user data, and no credentials to poll Heat for deployments";
        scope.report(Diagnostic::note(Code::UserData, format.span, cause));
    }
    if formats.contains(&WRAPPED.into()) || formats.contains(&Value::Unknown) {
        scope.guarded(format.equals(Expr::text(WRAPPED)), |scope| judge_wrapped(scope, &data));
    }

    let comments = data.comments.clone();
    let text = config_text(scope, data.clone());
    // The provider sends what happens to be valid base64 as if it were encoded already.
    let is_plain = *data.ty().non_null() == Type::Config || is_never_base64(scope, &data);
    let text = if is_plain { text } else { unless_null(text, |text| text.through(Function::Base64Encode)) };
    draft.set("user_data", text.commented(comments));
}

/// The text for a value that may be a config's id, which Heat replaces by that config's text.
pub fn config_text(scope: &mut Scope, value: Expr) -> Expr {
    scope.refuse_buried_config(&value);
    if scope.known_values(&value).iter().filter_map(Value::as_text).any(|text| IdForm::Uuid.matches(text)) {
        let cause = "this is the id of a config that Heat stores outside the template";
        return scope.lose(Code::ConfigId, value.span, cause, "give the config's text");
    }
    value
}

fn write_update_policy(scope: &mut Scope, draft: &mut Draft) {
    let Some(policy) = draft.take(scope, "user_data_update_policy") else { return };
    match policy.as_text() {
        Some("REPLACE") => {}
        Some("IGNORE") => draft.resource.lifecycle.ignore_changes.push(Ignored::argument("user_data")),
        _ => {
            // Terraform cannot make this depend on a value, and keeping the server is the safe side.
            if scope.known_values(&policy).contains(&"IGNORE".into()) {
                draft.resource.lifecycle.ignore_changes.push(Ignored::argument("user_data"));
                scope.report(Diagnostic::note(
                    Code::Lifecycle,
                    policy.span,
                    "new user data is ignored, whatever this value",
                ));
            } else {
                scope.report(Diagnostic::note(Code::Lifecycle, policy.span, "new user data replaces the server"));
            }
        }
    }
}

fn judge_wrapped(scope: &mut Scope, data: &Expr) {
    let loss = |cause: &str, cure: &str| {
        Diagnostic::loss(Code::UserData, data.span, cause).cure(cure).stand_in(StandIn::ApplyUserData)
    };
    let raw = "add `user_data_format: RAW` if it is meant to be applied, or remove it";
    if *data.ty().non_null() == Type::Config {
        return scope.report(loss("in the default `user_data_format` Heat passes the config's id and never its text, which Terraform would apply", raw));
    }
    if needs_cfn_tools(scope, data) {
        return;
    }

    let document = loss(
        "in the default `user_data_format` Heat runs this as a program and cloud-init never applies it, which it would under Terraform",
        raw,
    );
    let is_document = |text: &str| DOCUMENTS.iter().any(|start| text.trim_start().to_lowercase().starts_with(start));
    match openings(scope, data) {
        Some(openings) if openings.iter().any(|opening| is_document(opening)) => return scope.report(document),
        Some(_) => {}
        None => {
            let pattern = format!("^\\s*(?i:{})", DOCUMENTS.join("|"));
            let is_document =
                Expr::call(Function::Regex, [Expr::text(pattern), data.clone().uncommented()]).through(Function::Can);
            scope.insist(
                is_document.negated(),
                "Must be a script: Heat did not apply cloud-init's documents.",
                document,
            );
        }
    }
    scope.report(Diagnostic::note(Code::UserData, data.span, RUN_BY_CLOUD_INIT));
}

/// Reports a script that runs the tools which Heat's wrapper serves, and tells whether this is one.
pub fn needs_cfn_tools(scope: &mut Scope, data: &Expr) -> bool {
    let known = scope.known_values(data);
    let texts: Vec<String> =
        known.iter().filter_map(Value::as_text).map(String::from).chain(written_texts(scope, data)).collect();
    let tools = ["cfn-init", "cfn-signal", "cfn-hup", "cfn-get-metadata", "cfn-push-stats"];
    let runs_one = texts.iter().any(|text| tools.iter().any(|tool| text.contains(tool)));
    if runs_one {
        let cause = "this script runs Heat's cfn tools, which need Heat's metadata and API";
        let loss = Diagnostic::loss(Code::UserData, data.span, cause).cure("do their work in the script itself");
        scope.report(loss.stand_in(StandIn::ApplyUserData));
    }
    runs_one
}

/// All literal text that goes into `value`.
pub fn written_texts(scope: &Scope, value: &Expr) -> Vec<String> {
    let parts = scope.known.behind(value).descendants().map(|part| scope.known.behind(part));
    parts
        .flat_map(|part| match &part.kind {
            ExprKind::Text(text) => vec![text.clone()],
            ExprKind::File(file) => vec![file.content.clone()],
            ExprKind::TemplateFile(file) => {
                file.template.descendants().filter_map(Expr::as_text).map(String::from).collect()
            }
            _ => Vec::new(),
        })
        .collect()
}

/// The texts with one of which `value` starts, if the template settles that.
pub fn openings(scope: &Scope, value: &Expr) -> Option<Vec<String>> {
    match &scope.known.behind(value).kind {
        ExprKind::Null => Some(Vec::new()),
        ExprKind::Text(text) => Some(vec![text.clone()]),
        ExprKind::File(file) => Some(vec![file.content.clone()]),
        ExprKind::TemplateFile(file) => openings(scope, &file.template),
        ExprKind::Template(parts) => {
            openings(scope, parts.first()?).filter(|texts| texts.iter().all(|text| !text.trim().is_empty()))
        }
        ExprKind::Conditional(_, then, otherwise) => {
            Some([openings(scope, then)?, openings(scope, otherwise)?].concat())
        }
        ExprKind::Call(Function::Join, arguments) => openings(scope, arguments.get(1)?.as_list()?.first()?),
        _ => None,
    }
}

fn is_never_base64(scope: &Scope, value: &Expr) -> bool {
    let has_other =
        |text: &str| !text.chars().all(|letter| letter.is_ascii_alphanumeric() || "+/=\r\n".contains(letter));
    match &scope.known.behind(value).kind {
        ExprKind::Template(parts) => parts.iter().any(|part| is_never_base64(scope, part)),
        ExprKind::Attribute(_, name) if name == "rendered" => true,
        ExprKind::Call(Function::JsonEncode | Function::YamlEncode, _) => true,
        _ => openings(scope, value).is_some_and(|texts| texts.iter().all(|text| text.is_empty() || has_other(text))),
    }
}
