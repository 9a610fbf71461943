use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

use super::write;
use crate::diagnostics::{Diagnostics, Span, Spanned};
use crate::eval::{self, NoScope, python};
use crate::files::{Document, File, FileError, Files};
use crate::hot::read::{Request, read};
use crate::hot::template::{Bundle, Output, Version};
use crate::model::{Comments, EmbeddedFile, Expr, ExprKind, Sensitivity, Value};
use crate::output::{Configuration, Role};
use crate::yaml::write::tests::Awkward;

struct Written<'a>(&'a [(&'a str, &'a str)]);

impl Files for Written<'_> {
    fn read(&self, path: &Path) -> Result<File, FileError> {
        let (_, text) = self.0.iter().find(|(name, _)| Path::new(name) == path).ok_or(FileError::NotFound)?;
        Ok(File { identity: path.to_owned(), bytes: text.as_bytes().to_vec() })
    }
}

/// The first file is the template.
pub fn bundle(files: &[(&str, &str)]) -> Bundle {
    let template = Document { path: files[0].0.into(), bytes: files[0].1.into() };
    let request = Request {
        template,
        environments: Vec::new(),
        value_files: Vec::new(),
        parameters: Vec::new(),
        audience: Default::default(),
    };
    let (mut sources, mut diagnostics) = Default::default();
    let bundle = read(&request, &Written(files), &mut sources, &mut diagnostics);
    assert!(!diagnostics.has_errors(), "{diagnostics:?}\n{}", files[0].1);
    bundle.unwrap()
}

pub fn read_back(written: &Configuration) -> Bundle {
    bundle(&written.files.iter().map(|file| (file.path.as_str(), file.content.as_str())).collect::<Vec<_>>())
}

pub fn with_outputs(values: impl IntoIterator<Item = Expr>) -> Bundle {
    let mut bundle = template("");
    let output =
        |value| Output { span: Span::NONE, description: None, value, condition: None, comments: Comments::new() };
    bundle
        .root
        .outputs
        .extend(values.into_iter().enumerate().map(|(index, value)| (format!("o{index}"), output(value))));
    bundle
}

pub fn written(bundle: &Bundle) -> Configuration {
    let mut diagnostics = Diagnostics::default();
    let written = write(bundle, None, &mut diagnostics);
    assert!(!diagnostics.blocks(), "{diagnostics:?}");
    written
}

/// What `heat-check --resolve` says.
pub fn resolved_by_heat(written: &Configuration) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let mut heat = Command::new(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared/oracle/heat-check"));
    for file in &written.files {
        let path = folder.path().join(&file.path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, &file.content).unwrap();
        match file.role {
            Role::Root => heat.arg("--resolve").arg(path),
            Role::Values(_) => heat.arg("-e").arg(path),
            Role::Module | Role::Embedded => continue,
        };
    }
    let output = heat.output().unwrap();
    let said = String::from_utf8([output.stdout.as_slice(), &output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{said}");
    eval::json::decode(str::from_utf8(&output.stdout).unwrap()).unwrap()
}

fn template(body: &str) -> Bundle {
    bundle(&[("template.yaml", &format!("heat_template_version: wallaby\n{body}"))])
}

fn awkward_values() -> Vec<Value> {
    let mut awkward = Awkward(fastrand::Rng::with_seed(2));
    (0..1500).map(|_| awkward.value(3)).collect()
}

#[test]
fn a_template_in_our_own_layout_comes_back_as_it_was() {
    let text = "\
# Two servers.

heat_template_version: 2016-10-14

description: Web tier

parameters:
  # In GB.
  size:
    type: number
    default: 2
    constraints:
      - range: {min: 1}
        description: At least 1.

conditions:
  size_is_2:
    equals: [{get_param: size}, 2]

resources:
  server:
    type: OS::Nova::Server
    condition: size_is_2
    properties:
      flavor: m1.small
      networks:
        - network: private
      user_data:
        str_replace:
          template: |
            #!/bin/sh
            echo $size
          params:
            $size: {get_param: size}
";
    assert_eq!(written(&bundle(&[("template.yaml", text)])).files[0].content, text);
}

#[test]
fn the_oldest_version_that_suffices_is_written_and_an_older_one_refused() {
    for (value, version) in [
        ("{get_attr: [r, value, 0]}", Version::Juno),
        ("{digest: [md5, a]}", Version::Kilo),
        ("{list_join: [',', [a], [b]]}", Version::Liberty),
        ("{if: [{equals: [1, 2]}, a, b]}", Version::Newton),
        ("{if: [{contains: [1, [2]]}, a, b]}", Version::Pike),
        ("{repeat: {for_each: {a: [b]}, template: a, permutations: false}}", Version::Pike),
        ("[{if: [true, a]}]", Version::Wallaby),
    ] {
        let bundle =
            template(&format!("resources: {{r: {{type: 'OS::Heat::Value'}}}}\noutputs: {{o: {{value: {value}}}}}"));
        assert_eq!(read_back(&written(&bundle)).root.version, version, "{value}");
        let mut diagnostics = Diagnostics::default();
        write(&bundle, Some(Version::Icehouse), &mut diagnostics);
        assert!(diagnostics.blocks(), "{value}");
    }
}

#[test]
fn a_file_takes_the_place_of_no_other() {
    let file = |path: &str, content: &str| {
        Expr::from(ExprKind::File(Rc::new(EmbeddedFile { path: path.into(), content: content.into() })))
    };
    let files = [file("../env.yaml", "a"), file("/etc/my #1.sh", "b"), file("t.yaml", "heat_template_version: rocky")];
    let written = written(&with_outputs(files));
    let paths: Vec<_> = written.files.iter().map(|file| file.path.as_str()).collect();
    assert_eq!(paths, ["template.yaml", "env-2.yaml", "my__1.sh"]);
}

#[test]
fn a_hidden_value_makes_the_environment_secret() {
    let mut bundle = template("parameters: {key: {type: string, hidden: true}}");
    bundle.given.insert("key".to_owned(), Spanned::new("0123".into(), Span::NONE));
    let environment = written(&bundle).files.pop().unwrap();
    assert_eq!(environment.role, Role::Values(Sensitivity::Secret));
    assert_eq!(environment.content, "parameters:\n  key: '0123'\n");
}

#[test]
fn a_gap_that_nobody_reported_is_a_loss() {
    let mut diagnostics = Diagnostics::default();
    write(&with_outputs([Expr::gap()]), None, &mut diagnostics);
    assert!(diagnostics.blocks());
}

#[test]
fn any_value_stays_data() {
    let values = awkward_values();
    let read = read_back(&written(&with_outputs(values.iter().cloned().map(Expr::from))));
    for (value, output) in values.iter().zip(read.root.outputs.values()) {
        assert_eq!(python::json(&eval::evaluate(&output.value, &NoScope).unwrap()), python::json(value));
    }
}

#[test]
#[ignore = "needs Heat, from ../shared"]
fn any_value_stays_data_in_heat() {
    let values = awkward_values();
    let resolved = resolved_by_heat(&written(&with_outputs(values.iter().cloned().map(Expr::from))));
    for (index, value) in values.iter().enumerate() {
        let found = &resolved.as_map().unwrap()["outputs"].as_map().unwrap()[&format!("o{index}")];
        assert!(python::equal(found, value), "{found:?} is not {value:?}");
    }
}
