//! One configuration of a provider, for as long as it runs.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use super::kind::{Kind, TypeSchema};
use super::plugin::Plugin;
use super::schema::Shape;
use super::value::Path;
use super::{Config, DataSource, EphemeralType, Package, Report, ResourceType, builtin};
use crate::diagnostics::{Code, nearest};
use crate::eval::Val;
use crate::expand::Evaluation;
use crate::maps::HashMap;
use crate::model::{Body, Mode};

/// Its process is killed when the last clone is dropped. Calls may overlap.
#[derive(Clone)]
pub struct Provider(pub(super) Rc<Running>);

/// A function's name and its encoded arguments.
type Call = (String, Vec<Vec<u8>>);

pub(super) struct Running {
    pub package: Package,
    /// `None` for the built-in provider.
    pub plugin: Option<Plugin>,
    pub working_folder: PathBuf,
    pub results: RefCell<HashMap<Call, Val>>,
    shape: Shape,
    config: RefCell<Val>,
    types: RefCell<HashMap<(Mode, String), Rc<TypeSchema>>>,
}

impl Provider {
    /// The provider's relative paths start from `working_folder`.
    pub async fn start(package: &Package, working_folder: &std::path::Path, report: &mut Report) -> Option<Self> {
        let (plugin, shape) = match package.program() {
            Some(program) => {
                let plugin = Plugin::start(program, working_folder, report).await?;
                let schema =
                    plugin.own_schema().or_else(|| report.blame(&Path::default(), "gave a malformed schema"))?;
                (Some(plugin), schema.shape)
            }
            None => (None, Shape::new([])),
        };
        let (package, working_folder) = (package.clone(), working_folder.to_owned());
        let ((results, types), config) = (Default::default(), RefCell::new(Val::null()));
        Some(Self(Rc::new(Running { package, plugin, working_folder, results, shape, config, types })))
    }

    /// Mistakes go to `evaluation`.
    pub fn config(&self, body: &Body, evaluation: &mut Evaluation) -> Config {
        Config::decode(&self.0.shape, &format!("provider.{}", self.0.package.source.name()), body, evaluation)
    }

    /// Once for each process. The configuration may have unknown parts.
    pub async fn configure(&self, config: &Config, report: &mut Report) -> bool {
        report.about(config);
        self.0.config.replace(config.value.clone());
        match &self.0.plugin {
            Some(plugin) => plugin.configure(&config.value, &self.0.shape.ty, report).await.is_some(),
            None => true,
        }
    }

    pub fn resource(&self, type_name: &str, report: &mut Report) -> Option<ResourceType> {
        self.kind(Mode::Managed, type_name, report)
    }

    pub fn data_source(&self, type_name: &str, report: &mut Report) -> Option<DataSource> {
        self.kind(Mode::Data, type_name, report)
    }

    pub fn ephemeral(&self, type_name: &str, report: &mut Report) -> Option<EphemeralType> {
        self.kind(Mode::Ephemeral, type_name, report)
    }

    /// Asks the provider to abandon the calls in flight, which then fail.
    pub async fn interrupt(&self) {
        if let Some(plugin) = &self.0.plugin {
            plugin.interrupt().await;
        }
    }

    /// Lets the provider end by itself.
    pub async fn close(&self) {
        if let Some(plugin) = &self.0.plugin {
            plugin.close().await;
        }
    }

    /// Any message of the provider may quote its login.
    pub(super) fn hide_secrets(&self, report: &mut Report) {
        report.hide(&self.0.config.borrow());
    }

    fn kind<M>(&self, mode: Mode, name: &str, report: &mut Report) -> Option<Kind<M>> {
        let key = (mode, name.to_owned());
        if let Some(known) = self.0.types.borrow().get(&key) {
            return Some(Kind::new(self.clone(), Rc::clone(known)));
        }
        let schema = match &self.0.plugin {
            Some(plugin) => plugin.schema(mode, name),
            None => builtin::schema(mode, name),
        };
        let schema = Rc::new(TypeSchema::new(mode, name, schema.or_else(|| self.lacks(mode, name, report))?));
        self.0.types.borrow_mut().insert(key, Rc::clone(&schema));
        Some(Kind::new(self.clone(), schema))
    }

    fn lacks<T>(&self, mode: Mode, name: &str, report: &mut Report) -> Option<T> {
        let names =
            |mode| self.0.plugin.as_ref().map_or_else(|| builtin::type_names(mode), |plugin| plugin.type_names(mode));
        let words = |mode| match mode {
            Mode::Managed => ("resource", "resource type"),
            Mode::Data => ("data", "data source"),
            Mode::Ephemeral => ("ephemeral", "ephemeral resource type"),
        };
        let mut candidates = names(mode);
        candidates.sort_unstable();
        let other = [Mode::Managed, Mode::Data, Mode::Ephemeral].into_iter().find(|mode| names(*mode).contains(&name));
        let cure = match (nearest(name, candidates), other) {
            (Some(near), _) if near == name => return report.blame(&Path::default(), "gave a malformed schema"),
            (_, Some(other)) => format!("declare it with `{}`", words(other).0),
            (Some(near), None) => format!("did you mean `{near}`?"),
            (None, None) => "correct the name, or use a version of the provider that has it".to_owned(),
        };
        let cause = format!("{} has no {} `{name}`", self.0.package, words(mode).1);
        report.fail(Code::UnknownType, &Path::default(), &cause, &cure)
    }
}
