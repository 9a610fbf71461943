//! Turns an expansion into the things that are compared, in a form that hides how they were written.

use super::forest::{Forest, Head, Id};
use super::values::{Position, Values};
use super::{Built, Kind, Side};
use crate::catalog::{self, Equivalence};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::eval::Val;
use crate::expand::{Expansion, Instance, Setting, Subject};
use crate::maps::HashSet;
use crate::model::{Mode, ModuleSource, Moment, OnFailure, Provisioner};

/// These build nothing, and matter only for their provisioners or their ids.
const INERT_TYPES: [&str; 3] = ["null_resource", "template_file", "terraform_data"];

pub struct Thing {
    pub side: Side,
    pub kind: Kind,
    /// Only things of one kind and one type are compared with each other.
    pub type_name: String,
    pub address: String,
    pub arguments: Vec<Argument>,
    pub span: Span,
}

pub struct Argument {
    pub name: String,
    pub value: Id,
    pub span: Span,
}

pub struct Collector<'a> {
    expansion: &'a Expansion<'a>,
    values: Values<'a>,
    things: &'a mut Vec<Thing>,
}

impl<'a> Collector<'a> {
    pub fn new(side: Side, built: Built<'a>, forest: &'a mut Forest, things: &'a mut Vec<Thing>) -> Self {
        Self { expansion: built.expansion, values: Values::new(side, forest, built.outside), things }
    }

    /// `providers` names those whose default configuration is compared. Gives a warning for each thing that may depend
    /// on more than is compared.
    pub fn collect(mut self, providers: &HashSet<&str>) -> Vec<Diagnostic> {
        let expansion = self.expansion;
        let read = read_addresses(expansion);
        for instance in &expansion.instances {
            self.instance(instance, &read);
        }
        for configuration in expansion.providers.iter().filter(|configuration| configuration.is_default) {
            let name = &configuration.provider.name;
            if providers.contains(name.as_str()) {
                let arguments = self.arguments("", None, &hidden(&configuration.settings));
                self.add(Kind::Provider, name, name, arguments, configuration.provider.span);
            }
        }
        for (output, value) in &expansion.outputs {
            let value = self.values.exact(value);
            let argument = Argument { name: "value".to_owned(), value, span: output.value.span };
            self.add(Kind::Output, &output.name, &output.name, vec![argument], output.span);
        }
        expansion.instances.iter().flat_map(unseen).collect()
    }

    fn add(&mut self, kind: Kind, type_name: &str, address: &str, arguments: Vec<Argument>, span: Span) {
        let (type_name, address) = (type_name.to_owned(), address.to_owned());
        self.things.push(Thing { side: self.values.side, kind, type_name, address, arguments, span });
    }

    fn instance(&mut self, instance: &Instance, read: &HashSet<&str>) {
        let mut settings = instance.settings.clone();
        let more = |name: &str, value| Setting { name: name.to_owned(), value, span: Span::NONE };
        let configuration = instance.provider.and_then(|place| self.expansion.providers.get(place));
        let own_provider = configuration.filter(|configuration| !configuration.is_default);
        settings.extend(own_provider.map(|own| more("provider", Setting::object(&hidden(&own.settings)))));
        if let Subject::Resource(resource) = instance.subject {
            let (provider, _) = resource.provider_name();
            let is_implied = resource.address.type_name.split('_').next() == Some(provider);
            settings.extend((!is_implied).then(|| more("(provider)", Val::text(provider))));
            settings.extend((resource.address.mode == Mode::Ephemeral).then(|| more("(ephemeral)", true.into())));
        }
        let (kind, type_name) = match instance.subject {
            Subject::Resource(resource) if resource.address.mode == Mode::Data => {
                let type_name = &resource.address.type_name;
                if let ("local_file" | "local_sensitive_file", [path]) = (type_name.as_str(), settings.as_mut_slice()) {
                    "source".clone_into(&mut path.name);
                }
                // In a search, an argument at a resource's default still narrows the result.
                let facts = catalog::equivalence(type_name).filter(|_| type_name.ends_with("cloudinit_config"));
                let question =
                    self.arguments(type_name, facts, &settings).into_iter().map(|each| (each.name, each.value));
                let question = self.values.forest.map(question.collect());
                let lookup = self.values.forest.add(Head::Operation(format!("data.{type_name}")), vec![question]);
                self.values.roots.insert(instance.address.clone(), lookup);
                return;
            }
            Subject::Resource(resource) => (Kind::Resource, resource.address.type_name.as_str()),
            Subject::Module(call) => {
                let ModuleSource::Remote { address, version } = &call.source else { return };
                settings.extend(version.iter().map(|version| more("version", Val::text(version))));
                (Kind::Module, address.as_str())
            }
            Subject::Gap(_) => return,
        };
        if INERT_TYPES.contains(&type_name) && instance.provisioners.is_empty() && !read.contains(&*instance.address) {
            return;
        }
        let link = self.values.forest.leaf(Head::Link(self.things.len()));
        self.values.roots.insert(instance.address.clone(), link);
        let depth =
            |(depth, each): (usize, &Setting)| Setting { name: each.name.clone() + &"'".repeat(depth), ..each.clone() };
        settings.extend(instance.loops.iter().enumerate().map(depth));
        if let Some((first, _)) = instance.provisioners.first() {
            let all =
                Val::tuple(instance.provisioners.iter().map(|(written, settings)| provisioner(written, settings)));
            settings.push(Setting { span: first.span, ..more("provisioner", all) });
        }
        let arguments = self.arguments(type_name, catalog::equivalence(type_name), &settings);
        self.add(kind, type_name, &instance.address, arguments, instance.span);
    }

    fn arguments(
        &mut self,
        type_name: &str,
        facts: Option<&'static Equivalence>,
        settings: &[Setting],
    ) -> Vec<Argument> {
        let argument = |setting: &Setting| {
            let position = Position { type_name, facts, path: &setting.name };
            let counts = setting.name != "timeouts" && !position.is_implied(&setting.value);
            counts.then(|| Argument {
                name: setting.name.clone(),
                value: self.values.setting(&setting.value, position),
                span: setting.span,
            })
        };
        settings.iter().filter_map(argument).collect()
    }
}

/// What runs a program where Terraform runs can read any file there.
fn unseen(instance: &Instance) -> Vec<Diagnostic> {
    let is_external = matches!(instance.subject, Subject::Resource(data) if data.address.type_name == "external");
    let local = instance.provisioners.iter().filter(|(written, _)| written.kind == "local-exec");
    let warning = |span| {
        Diagnostic::warning(Code::NotCompared, span, "this command is compared as text, without the files that it uses")
            .cure("compare those files yourself")
    };
    local.map(|(written, _)| written.span).chain(is_external.then_some(instance.span)).map(warning).collect()
}

/// A provider's arguments are often credentials that nobody has marked.
fn hidden(settings: &[Setting]) -> Vec<Setting> {
    settings.iter().map(|each| Setting { value: each.value.clone().sensitive_if(true), ..each.clone() }).collect()
}

fn provisioner(written: &Provisioner, settings: &[Setting]) -> Val {
    let when = (written.when == Moment::Destroy).then_some(("when", "destroy"));
    let on_failure = (written.on_failure == OnFailure::Continue).then_some(("on_failure", "continue"));
    let manner = when.into_iter().chain(on_failure).map(|(name, word)| (name.to_owned(), Val::text(word)));
    Val::object(manner.chain([(written.kind.clone(), Setting::object(settings))]))
}

/// The instances of which some value reads an attribute that is not known.
fn read_addresses<'e>(expansion: &'e Expansion) -> HashSet<&'e str> {
    let of_instance = |instance: &'e Instance| {
        let provisioned = instance.provisioners.iter().flat_map(|(_, settings)| settings);
        instance.settings.iter().chain(&instance.loops).chain(provisioned).map(|setting| &setting.value)
    };
    let values =
        expansion.instances.iter().flat_map(of_instance).chain(expansion.outputs.iter().map(|(_, value)| value));
    let configured = expansion.providers.iter().flat_map(|each| &each.settings).map(|setting| &setting.value);
    values.chain(configured).flat_map(Val::roots).collect()
}
