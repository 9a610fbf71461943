//! `stackport eval`.

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use stackport::eval::{Data, Val};
use stackport::expand::{Expansion, Instance, Setting, Subject};
use stackport::maps::IndexMap;
use stackport::model::{ModuleSource, Type};
use stackport::pipeline::{self, Loaded, Report};

use super::arguments::{Eval, Format};
use super::input::{self, Opened};
use super::{Outcome, console, draw, json};

/// A list or a map that is longer than this gets a line for each part.
const WIDEST: usize = 80;

pub fn run(arguments: &Eval, format: Format) -> anyhow::Result<Outcome> {
    let Opened { request, disk, stack_name } = input::Setting::load(&arguments.reading)?.open(&arguments.input)?;
    let Loaded { mut report, stack } = pipeline::load_values(&request, &*disk, stack_name);
    let expansion =
        stack.as_ref().filter(|_| !report.blocks()).map(|stack| pipeline::expand(stack, &*disk, &mut report));
    let expansion = expansion.filter(|_| !report.blocks());
    // The document usually goes to a program that wants one value, and a person must still see what is wrong.
    console::tell(&draw::report(&report));
    console::result(&match format {
        Format::Json => document(&report, expansion.as_ref())?,
        Format::Text => expansion.as_ref().map(text).unwrap_or_default(),
    })?;
    Ok(if expansion.is_some() { Outcome::Done } else { Outcome::Refused })
}

fn type_name<'a>(instance: &Instance<'a>) -> &'a str {
    match instance.subject {
        Subject::Resource(resource) => &resource.address.type_name,
        Subject::Module(call) => match &call.source {
            ModuleSource::Remote { address, .. } => address,
            ModuleSource::Local => "module",
        },
        Subject::Gap(gap) => &gap.outline.type_name,
    }
}

fn text(expansion: &Expansion) -> String {
    let mut page = Page::default();
    for instance in &expansion.instances {
        if let Subject::Gap(_) = instance.subject {
            page.line(0, &format!("{} ({}, not evaluated)", instance.address, type_name(instance)));
        } else {
            page.line(0, &instance.address);
        }
        page.settings(1, &instance.loops);
        page.settings(1, &instance.settings);
        for (provisioner, settings) in &instance.provisioners {
            page.line(1, &format!("provisioner {}", provisioner.kind));
            page.settings(2, settings);
        }
        page.line(0, "");
    }
    for (output, value) in &expansion.outputs {
        page.value(0, &format!("output.{} = ", output.name), value);
    }
    page.0
}

#[derive(Default)]
struct Page(String);

impl Page {
    fn line(&mut self, depth: usize, text: &str) {
        self.0.extend(["  ".repeat(depth), draw::printable(text), "\n".to_owned()]);
    }

    fn settings(&mut self, depth: usize, settings: &[Setting]) {
        settings.iter().for_each(|setting| self.value(depth, &format!("{} = ", setting.name), &setting.value));
    }

    fn value(&mut self, depth: usize, lead: &str, value: &Val) {
        let short = value.to_string();
        let end = match value.data() {
            _ if value.is_sensitive() || short.len() <= WIDEST => return self.line(depth, &format!("{lead}{short}")),
            Data::Text(text) if text.ends_with('\n') => {
                self.line(depth, &format!("{lead}<<-EOT"));
                text.split_terminator('\n').for_each(|line| self.line(depth + 1, line));
                "EOT"
            }
            Data::Sequence(items) => {
                self.line(depth, &format!("{lead}["));
                items.iter().for_each(|item| self.value(depth + 1, "", item));
                "]"
            }
            Data::Mapping(entries) => {
                self.line(depth, &format!("{lead}{{"));
                entries.iter().for_each(|(key, value)| self.value(depth + 1, &format!("{key} = "), value));
                "}"
            }
            _ => return self.line(depth, &format!("{lead}{short}")),
        };
        self.line(depth, end);
    }
}

#[derive(Serialize)]
struct Document<'a> {
    ok: bool,
    diagnostics: serde_json::Value,
    resources: Option<IndexMap<&'a str, Built<'a>>>,
    outputs: Option<IndexMap<&'a str, Revealed>>,
}

#[derive(Serialize)]
struct Built<'a> {
    #[serde(rename = "type")]
    type_name: &'a str,
    arguments: Revealed,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    repeated: Vec<Revealed>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    provisioners: Vec<Built<'a>>,
}

/// A value as JSON, with its secrets and every digit of its numbers.
struct Revealed(Val);

impl Serialize for Revealed {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0.data() {
            Data::Null(_) => out.serialize_none(),
            Data::Bool(value) => out.serialize_bool(*value),
            Data::Number(number) => match RawValue::from_string(number.to_string()) {
                Ok(digits) => digits.serialize(out),
                // JSON has no infinity.
                Err(_) => out.collect_str(number),
            },
            Data::Text(text) => out.serialize_str(text),
            Data::Sequence(items) => out.collect_seq(items.iter().cloned().map(Self)),
            Data::Mapping(entries) => out.collect_map(entries.iter().map(|(key, value)| (key, Self(value.clone())))),
            Data::Unknown(term) => out.collect_map([("$unknown", term.to_string())]),
        }
    }
}

fn built<'a>(instance: &Instance<'a>) -> Built<'a> {
    let plain = |type_name, arguments| Built {
        type_name,
        arguments: Revealed(arguments),
        repeated: Vec::new(),
        provisioners: Vec::new(),
    };
    let arguments = match instance.subject {
        Subject::Gap(_) => Val::anonymous(&Type::Any),
        Subject::Resource(_) | Subject::Module(_) => Setting::object(&instance.settings),
    };
    let provisioners = instance.provisioners.iter();
    Built {
        repeated: instance.loops.chunks(1).map(Setting::object).map(Revealed).collect(),
        provisioners: provisioners.map(|(written, own)| plain(written.kind.as_str(), Setting::object(own))).collect(),
        ..plain(type_name(instance), arguments)
    }
}

fn document(report: &Report, expansion: Option<&Expansion>) -> serde_json::Result<String> {
    let document = Document {
        ok: expansion.is_some(),
        diagnostics: json::diagnostics(report),
        resources: expansion
            .map(|whole| whole.instances.iter().map(|instance| (instance.address.as_str(), built(instance))).collect()),
        outputs: expansion.map(|whole| {
            whole.outputs.iter().map(|(output, value)| (output.name.as_str(), Revealed(value.clone()))).collect()
        }),
    };
    Ok(serde_json::to_string_pretty(&document)? + "\n")
}
