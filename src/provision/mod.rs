//! Runs provisioners: `local-exec` here, and `file` and `remote-exec` over SSH.
//!
//! SSH goes through this machine's OpenSSH client, so that no cryptography is built in and its updates reach us.

mod arguments;
mod connection;
mod copy;
mod host_keys;
mod lines;
mod local;
mod proxy;
mod remote;
mod session;

use std::path::Path;

pub use host_keys::HostKeys;

use crate::diagnostics::{Code, Diagnostic, Span};
use crate::eval::{Failure, Val};
use crate::expand::Evaluation;
use crate::maps::IndexMap;
use crate::model::{Block, Body, BodyItem, OnFailure, Provisioner};
use arguments::Arguments;
use connection::Connection;

const SENSITIVE: &str = "(sensitive value)";
const UNKNOWN: &str = "(known after apply)";

/// A provisioner with the values of its arguments. Those of a plan may be unknown.
pub struct Step<'a> {
    provisioner: &'a Provisioner,
    arguments: Arguments,
    /// The resource's arguments, overridden by the provisioner's own.
    connection: Arguments,
}

/// What a step runs in.
pub struct Surroundings<'a> {
    /// Absolute. Relative paths start here.
    pub folder: &'a Path,
    pub host_keys: &'a HostKeys,
    /// The resource instance, for which host keys are remembered.
    pub address: &'a str,
    /// Takes each line as it comes.
    pub sink: &'a dyn Fn(&str),
}

/// Why a step failed. It holds no sensitive value.
struct Fault {
    cause: String,
    cure: Option<String>,
}

type Outcome<T = ()> = Result<T, Fault>;

impl Fault {
    fn new(cause: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { cause: cause.into(), cure: Some(cure.into()) }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self { cause: error.to_string(), cure: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    LocalExec,
    RemoteExec,
    File,
}

impl Kind {
    fn of(provisioner: &Provisioner) -> Outcome<Self> {
        match provisioner.kind.as_str() {
            "local-exec" => Ok(Self::LocalExec),
            "remote-exec" => Ok(Self::RemoteExec),
            "file" => Ok(Self::File),
            _ => Err(Fault::new("it is not built in", "use `local-exec`, `remote-exec` or `file`")),
        }
    }
}

impl<'a> Step<'a> {
    /// `shared` is the resource's `connection`. `mark` marks the secrets that have lost their mark.
    pub fn new(
        provisioner: &'a Provisioner,
        shared: Option<&Block>,
        evaluation: &mut Evaluation,
        mark: &dyn Fn(Val) -> Val,
    ) -> Self {
        let mut evaluate = |bodies: &[&Body]| {
            let written = bodies.iter().flat_map(|body| &body.0).filter_map(|item| match item {
                BodyItem::Argument(argument) => Some((argument.name.clone(), &argument.value)),
                BodyItem::Block(_) => None,
            });
            let last: IndexMap<_, _> = written.collect();
            last.into_iter().map(|(name, expr)| (name, mark(evaluation.value(expr)))).collect()
        };
        let blocks = shared.into_iter().chain(&provisioner.connection).map(|block| &block.body);
        let is_remote = matches!(Kind::of(provisioner), Ok(Kind::RemoteExec | Kind::File));
        let connection = evaluate(&blocks.filter(|_| is_remote).collect::<Vec<_>>());
        Self { provisioner, arguments: evaluate(&[&provisioner.body]), connection }
    }

    /// What it would do, line by line.
    pub fn describe(&self) -> Vec<String> {
        let (own, host) = (&self.arguments, self.connection.shown("host").concat());
        let lines = match Kind::of(self.provisioner) {
            Ok(Kind::LocalExec) => own.shown("command"),
            Ok(Kind::RemoteExec) => {
                let scripts = ["script", "scripts"].into_iter().flat_map(|name| own.shown(name));
                let lines = own.shown("inline").into_iter().chain(scripts.map(|path| format!("the script {path}")));
                lines.map(|line| format!("on {host}: {line}")).collect()
            }
            Ok(Kind::File) => {
                let source = own.shown("source").pop().unwrap_or_else(|| "the content".to_owned());
                vec![format!("on {host}: copy {source} to {}", own.shown("destination").concat())]
            }
            Err(_) => Vec::new(),
        };
        lines.iter().flat_map(|line| line.lines()).map(str::to_owned).collect()
    }

    /// Finds what must fail whatever the unknown values turn out to be, so that a plan can refuse it.
    pub fn check(&self, address: &str) -> Result<(), Failure> {
        let checked = Kind::of(self.provisioner).and_then(|kind| {
            match kind {
                Kind::LocalExec => return self.arguments.one_of(&["command"]).map(drop),
                Kind::RemoteExec => self.arguments.one_of(&["inline", "script", "scripts"])?,
                Kind::File => self.arguments.one_of(&["source", "content"])?,
            };
            Connection::check(&self.connection)
        });
        checked.map_err(|fault| Box::new(self.diagnostic(Diagnostic::error, address, fault)))
    }

    /// A failure is a warning if the provisioner has `on_failure = continue`, and else an error.
    /// Dropping the future ends what it has started on this machine.
    pub async fn run(&self, around: &Surroundings<'_>) -> Result<(), Failure> {
        self.check(around.address)?;
        let weigh = match self.provisioner.on_failure {
            OnFailure::Fail => Diagnostic::error,
            OnFailure::Continue => Diagnostic::warning,
        };
        self.attempt(around).await.map_err(|fault| Box::new(self.diagnostic(weigh, around.address, fault)))
    }

    async fn attempt(&self, around: &Surroundings<'_>) -> Outcome {
        // A command can print a secret in any encoding, so no filter would do.
        let is_silent = self.arguments.has_sensitive();
        if is_silent {
            (around.sink)("(the command and its output are not shown, since it has a sensitive value)");
        }
        let sink = |line: &str| {
            if !is_silent {
                (around.sink)(&self.connection.scrub(line));
            }
        };
        let around = Surroundings { sink: &sink, ..*around };
        match Kind::of(self.provisioner)? {
            Kind::LocalExec => local::run(&self.arguments, &around).await,
            Kind::RemoteExec => remote::run(&self.arguments, &Connection::of(&self.connection)?, &around).await,
            Kind::File => remote::put(&self.arguments, &Connection::of(&self.connection)?, &around).await,
        }
    }

    fn diagnostic(&self, weigh: fn(Code, Span, String) -> Diagnostic, address: &str, fault: Fault) -> Diagnostic {
        let scrub = |text: &str| self.connection.scrub(&self.arguments.scrub(text));
        let cause = format!("{address}: `{}` fails: {}", self.provisioner.kind, scrub(&fault.cause));
        Diagnostic { cure: fault.cure.as_deref().map(scrub), ..weigh(Code::Provisioner, self.provisioner.span, cause) }
    }
}

/// How a command ended, if not well.
fn judge(subject: &str, status: std::process::ExitStatus) -> Outcome {
    let cause = match status.code() {
        Some(0) => return Ok(()),
        Some(code) => format!("{subject} exited with status {code}"),
        None => format!("{subject} was ended by {status}"),
    };
    Err(Fault::new(cause, "mend it, or add `on_failure = continue`"))
}
