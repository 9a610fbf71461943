//! Holds provisioners and connections to their arguments, which are built in and so need no plugin.

use crate::diagnostics::{Code, Diagnostic, Span, nearest};
use crate::model::{Block, Body, BodyItem, Provisioner};
use crate::terraform::read::block_for_argument;

struct Schema {
    required: Option<&'static str>,
    /// With spaces between them.
    optional: &'static str,
}

const CONNECTION: Schema = Schema {
    required: Some("host"),
    optional: "type user password port timeout script_path target_platform private_key certificate host_key agent \
        agent_identity proxy_scheme proxy_host proxy_port proxy_user_name proxy_user_password bastion_host \
        bastion_host_key bastion_port bastion_user bastion_password bastion_private_key bastion_certificate https \
        insecure cacert use_ntlm",
};

/// `shared` is the resource's connection, which counts only where a provisioner uses it.
pub fn mistakes(provisioner: &Provisioner, shared: Option<&Block>) -> Vec<Diagnostic> {
    let Provisioner { kind, body, span, .. } = provisioner;
    let schema = match kind.as_str() {
        "local-exec" => Schema { required: Some("command"), optional: "interpreter working_dir environment quiet" },
        "remote-exec" => Schema { required: None, optional: "inline script scripts" },
        "file" => Schema { required: Some("destination"), optional: "source content" },
        "chef" | "habitat" | "puppet" | "salt-masterless" => {
            let cause = format!("the provisioner `{kind}` was removed in Terraform 0.15");
            return vec![Diagnostic::error(Code::UnknownType, *span, cause).cure("run the tool with `remote-exec`")];
        }
        _ => {
            let cause = format!("the provisioner `{kind}` is not built in");
            let cure = "write `local-exec`, `remote-exec` or `file`, or install its plugin";
            return vec![Diagnostic::warning(Code::UnknownType, *span, cause).cure(cure)];
        }
    };
    let mut found = schema.mistakes(kind, &[body], *span);
    let connections: Vec<_> = provisioner.connection.iter().chain(shared).collect();
    if let Some(nearest) = connections.first() {
        let bodies: Vec<_> = connections.iter().map(|connection| &connection.body).collect();
        found.extend(CONNECTION.mistakes("connection", &bodies, nearest.span));
    }
    found
}

impl Schema {
    fn mistakes(&self, kind: &str, bodies: &[&Body], span: Span) -> Vec<Diagnostic> {
        let known = || self.required.into_iter().chain(self.optional.split(' '));
        let mut absent = self.required;
        let mut found = Vec::new();
        for item in bodies.iter().flat_map(|body| &body.0) {
            let (name, span) = match item {
                BodyItem::Argument(argument) => (argument.name.as_str(), argument.span),
                BodyItem::Block(block) => (block.name.as_str(), block.span),
            };
            let near = known().find(|known| *known == name).or_else(|| nearest(name, known()));
            // A misspelt argument is one mistake, not also a missing one.
            absent = absent.filter(|absent| Some(*absent) != near);
            let unknown = || Diagnostic::error(Code::UnknownKey, span, format!("`{kind}` takes no `{name}`"));
            found.push(match (item, near) {
                (BodyItem::Argument(_), Some(near)) if near == name => continue,
                (BodyItem::Block(_), Some(near)) if near == name => block_for_argument(name, span),
                (_, Some(near)) => unknown().cure(format!("did you mean `{near}`?")),
                (_, None) => unknown().cure("remove it"),
            });
        }
        found.extend(absent.map(|name| {
            let cure = match kind {
                "connection" => "add `host = ...`; since Terraform 0.12 no provider fills it in".to_owned(),
                _ => format!("add `{name} = ...`"),
            };
            Diagnostic::error(Code::MissingProperty, span, format!("this `{kind}` has no `{name}`")).cure(cure)
        }));
        found
    }
}
