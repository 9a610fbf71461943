//! One running plugin, and the calls that concern it as a whole.

mod calls;
mod connection;
mod messages;
mod process;
mod schemas;

use std::path::PathBuf;
use std::thread;

use prost::Message;
use serde_json::value::RawValue;
use tokio::sync::Mutex;

use super::Report;
use super::schema::{Schema, Signature};
use super::value::{Path, Step, json, msgpack};
use crate::diagnostics::{Code, Severity};
use crate::eval::Val;
use crate::model::{Mode, Type};
use connection::{Connection, Fault};
use messages::DynamicValue;
use process::Process;

/// Providers adapt to it. Later versions expect a client to keep resources' identities.
const TERRAFORM_VERSION: &str = "1.11.0";
const CAPABILITIES: Option<messages::ClientCapabilities> =
    Some(messages::ClientCapabilities { write_only_attributes: true });
const WARNING: i32 = 2;

#[derive(Clone, Copy)]
pub enum Protocol {
    Five,
    Six,
}

impl Protocol {
    fn service(self) -> &'static str {
        match self {
            Self::Five => "tfplugin5.Provider",
            Self::Six => "tfplugin6.Provider",
        }
    }

    /// The name of a method that protocol 6 calls so.
    fn method(self, name: &str) -> &str {
        match (self, name) {
            (Self::Five, "GetProviderSchema") => "GetSchema",
            (Self::Five, "ValidateProviderConfig") => "PrepareProviderConfig",
            (Self::Five, "ConfigureProvider") => "Configure",
            (Self::Five, "ValidateResourceConfig") => "ValidateResourceTypeConfig",
            (Self::Five, "ValidateDataResourceConfig") => "ValidateDataSourceConfig",
            (Self::Five, "StopProvider") => "Stop",
            _ => name,
        }
    }
}

pub struct Plugin {
    connection: Connection,
    protocol: Protocol,
    socket: PathBuf,
    schemas: messages::Schemas,
    process: Mutex<Process>,
}

impl Plugin {
    pub async fn start(
        program: &std::path::Path,
        working_folder: &std::path::Path,
        report: &mut Report,
    ) -> Option<Self> {
        let started = async {
            let (process, handshake) = Process::start(program, working_folder).await?;
            let connection = Connection::open(&handshake.socket).await.map_err(|fault| fault.to_string())?;
            tokio::spawn(connection.clone().drain_output());
            let (protocol, socket, process) = (handshake.protocol, handshake.socket, Mutex::new(process));
            Ok::<_, String>(Self { connection, protocol, socket, schemas: messages::Schemas::default(), process })
        };
        let plugin = match started.await {
            Ok(plugin) => plugin,
            Err(reason) => {
                let cause = format!("{} does not start: {reason}", program.display());
                let cure = "install the provider again, in a version that is made for this machine";
                return report.fail(Code::ProviderFault, &Path::default(), &cause, cure);
            }
        };
        let schemas: messages::Schemas = plugin.call("GetProviderSchema", &(), report).await?;
        relay(&schemas.diagnostics, report)?;
        Some(Self { schemas, ..plugin })
    }

    async fn call<R: Message + Default>(&self, method: &str, request: &impl Message, report: &mut Report) -> Option<R> {
        let method = self.protocol.method(method);
        let fault = match self.connection.call(self.protocol.service(), method, request).await {
            Ok(reply) => return Some(reply),
            Err(fault) => fault,
        };
        let obituary = match fault {
            Fault::Broken(_) => self.process.lock().await.obituary().await,
            Fault::Unimplemented | Fault::Refused(_) => None,
        };
        let cause = format!("the provider failed in {method}: {}", obituary.unwrap_or_else(|| fault.to_string()));
        let cure = match method {
            "ApplyResourceChange" => "see whether the change was made all the same, and import what was built",
            _ => "try again, or with another version of the provider",
        };
        report.fail(Code::ProviderFault, &Path::default(), &cause, cure)
    }

    fn types(&self, mode: Mode) -> &std::collections::HashMap<String, Vec<u8>> {
        match mode {
            Mode::Managed => &self.schemas.resources,
            Mode::Data => &self.schemas.data_sources,
            Mode::Ephemeral => &self.schemas.ephemeral,
        }
    }

    pub fn type_names(&self, mode: Mode) -> Vec<&str> {
        self.types(mode).keys().map(String::as_str).collect()
    }

    pub fn schema(&self, mode: Mode, type_name: &str) -> Option<Schema> {
        schemas::schema(self.types(mode).get(type_name)?, self.protocol)
    }

    pub fn own_schema(&self) -> Option<Schema> {
        schemas::schema(&self.schemas.provider, self.protocol)
    }

    pub fn function_names(&self) -> Vec<&str> {
        self.schemas.functions.keys().map(String::as_str).collect()
    }

    pub fn signature(&self, name: &str) -> Option<Signature> {
        schemas::signature(self.schemas.functions.get(name)?)
    }

    pub fn plans_destroy(&self) -> bool {
        self.schemas.capabilities.as_ref().is_some_and(|capabilities| capabilities.plan_destroy)
    }

    pub async fn configure(&self, config: &Val, ty: &Type, report: &mut Report) -> Option<()> {
        let request = messages::ValidateProvider { config: sent(config, ty) };
        let reply: messages::ProviderValidated = self.call("ValidateProviderConfig", &request, report).await?;
        relay(&reply.diagnostics, report)?;
        let terraform_version = TERRAFORM_VERSION.to_owned();
        let request = messages::Configure { terraform_version, config: request.config, capabilities: CAPABILITIES };
        relay(&self.call::<messages::Verdict>("ConfigureProvider", &request, report).await?.diagnostics, report)
    }

    /// Blocks, since the evaluator cannot wait. The runtime of the usual connection stands still meanwhile, so this
    /// makes one of its own. The error is the provider's words.
    pub fn call_function(&self, name: &str, arguments: Vec<Vec<u8>>, result: &Type) -> Result<Val, String> {
        let arguments = arguments.into_iter().map(|msgpack| DynamicValue { msgpack, json: Vec::new() }).collect();
        let request = messages::Call { name: name.to_owned(), arguments };
        let (socket, service) = (&self.socket, self.protocol.service());
        let call = || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            runtime.block_on(async { Connection::open(socket).await?.call(service, "CallFunction", &request).await })
        };
        let reply = thread::scope(|scope| scope.spawn(call).join()).map_err(|_| "the call broke off".to_owned())?;
        match reply.map_err(|fault: Fault| fault.to_string())? {
            messages::Called { error: Some(error), .. } => Err(error.text),
            reply => decoded(reply.result, result).map_err(|_| "its result has the wrong type".to_owned()),
        }
    }

    pub async fn interrupt(&self) {
        // The calls in flight report what came of it.
        let _ = self.connection.call::<()>(self.protocol.service(), self.protocol.method("StopProvider"), &()).await;
    }

    pub async fn close(&self) {
        // The plugin ends before it answers.
        let (connection, mut process) = (self.connection.clone(), self.process.lock().await);
        tokio::spawn(async move { connection.call::<()>("plugin.GRPCController", "Shutdown", &()).await });
        process.obituary().await;
    }
}

fn sent(value: &Val, ty: &Type) -> Option<DynamicValue> {
    Some(DynamicValue { msgpack: msgpack::encode(value, ty), json: Vec::new() })
}

fn decoded(value: Option<DynamicValue>, ty: &Type) -> Result<Val, Path> {
    match value.unwrap_or_default() {
        value if !value.msgpack.is_empty() => msgpack::decode(&value.msgpack, ty),
        value if value.json.is_empty() => Ok(Val::null_of(ty)),
        value => {
            let text = serde_json::from_slice::<&RawValue>(&value.json).ok();
            text.and_then(|text| json::decode(text, ty)).ok_or_else(Path::default)
        }
    }
}

fn received(value: Option<DynamicValue>, ty: &Type, report: &mut Report) -> Option<Val> {
    decoded(value, ty).map_or_else(|path| report.blame(&path, "gave a value of the wrong type"), Some)
}

fn path(path: &messages::AttributePath) -> Path {
    let step = |step: &messages::PathStep| {
        let index = || Some(Step::Index(step.index?.try_into().ok()?));
        step.attribute.clone().map(Step::Attribute).or_else(|| step.key.clone().map(Step::Key)).or_else(index)
    };
    Path(path.steps.iter().map_while(step).collect())
}

/// `None` if there is an error among them.
fn relay(diagnostics: &[messages::Diagnostic], report: &mut Report) -> Option<()> {
    for said in diagnostics {
        let severity = if said.severity == WARNING { Severity::Warning } else { Severity::Error };
        let texts = [&said.summary, &said.detail].map(|text| String::from_utf8_lossy(text));
        let texts: Vec<_> = texts.iter().map(|text| text.trim()).filter(|text| !text.is_empty()).collect();
        report.relay(severity, &said.path.as_ref().map(path).unwrap_or_default(), &texts.join(": "));
    }
    diagnostics.iter().all(|said| said.severity == WARNING).then_some(())
}
