//! Terraform that is read and written again is the same, to us and to OpenTofu.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use fancy_regex::Regex;
use stackport::diagnostics::{Diagnostics, Sources};
use stackport::files::{File, FileError, Files, Listed};
use stackport::model::{BinaryOp, Expr, ExprKind};
use stackport::terraform::read::{self, Request, Root};

use super::support::Random;
use super::support::{corpus_roots, in_repository};

struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> Result<File, FileError> {
        Ok(File { bytes: fs::read(path).map_err(|_| FileError::NotFound)?, identity: path.to_owned() })
    }

    fn list(&self, folder: &Path) -> Result<Vec<Listed>, FileError> {
        let entries = fs::read_dir(folder).map_err(|_| FileError::NotFound)?.map(|entry| entry.unwrap());
        let listed = |entry: fs::DirEntry| Listed {
            name: entry.file_name().into_string().unwrap(),
            is_folder: entry.path().is_dir(),
        };
        let mut names: Vec<_> = entries.map(listed).collect();
        names.sort();
        Ok(names)
    }
}

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    assert!(output.status.success(), "{command:?}\n{stdout}{stderr}");
    stdout
}

fn convert(folder: &Path, root: &Path, result: &Path) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stackport"));
    succeed(command.arg("convert").arg(folder).args(["--to", "terraform", "--root"]).arg(root).arg("-o").arg(result));
}

/// `a || (b || c)` is written without its brackets.
fn regroup(expr: &mut Expr) {
    while let ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) = &mut expr.kind
        && let ExprKind::Binary(inner, middle, last) = right.kind.clone()
        && inner == *op
    {
        (**left, *right) = (ExprKind::Binary(inner, left.clone(), middle).into(), last);
    }
    expr.parts_mut().into_iter().for_each(regroup);
}

/// Each module's model as text, without the places of its parts, its folder and its files.
fn model(folder: &Path) -> Vec<String> {
    let (environment, value_files, parameters) = Default::default();
    let request = Request { root: Root::Folder(folder.to_owned()), environment, value_files, parameters };
    let mut stack = read::read(&request, &Disk, &mut Sources::default(), &mut Diagnostics::default()).unwrap();
    for module in stack.modules.values_mut().chain([&mut stack.root]) {
        module.expressions_mut().for_each(regroup);
        module
            .inputs
            .iter_mut()
            .flat_map(|input| &mut input.validations)
            .for_each(|check| regroup(&mut check.condition));
    }
    let places = Regex::new(r#"Span \{[^}]*\}|(path|folder): "[^"]*"|module: Some\("[^"]*"\)"#).unwrap();
    let modules = stack.modules.values().chain([&stack.root]).map(|module| format!("{module:?}"));
    // A template of one hole can only be spelt as a call.
    let plain = |text: String| places.replace_all(&text, "").replace("Call(ToString, [", "Template([");
    modules.chain([format!("{:?}", stack.given)]).map(plain).collect()
}

/// The words of a folder's `.tf` files, comments included, counted without our reader.
fn words(folder: &Path) -> HashMap<String, usize> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut counts = HashMap::new();
    for path in paths.filter(|path| path.extension() == Some("tf".as_ref())) {
        let text = fs::read_to_string(path).unwrap().replace("\\n", " ").replace("\\t", " ");
        let all = text.split(|each: char| !each.is_alphanumeric() && each != '_');
        let markers: Vec<_> =
            text.lines().filter_map(|line| Some(line.split_once("<<")?.1.trim_matches(['-', ' ']))).collect();
        for word in all.filter(|word| !word.is_empty() && !markers.contains(word)) {
            *counts.entry(word.to_owned()).or_default() += 1;
        }
    }
    counts
}

/// Models cannot show what the reader dropped.
fn assert_no_word_is_lost(original: &Path, result: &Path) {
    // Directives become conditionals, blocks of locals merge, and a stated default is left out.
    let respelt = ["if", "else", "endif", "locals", "null", "nullable", "true"];
    let (mut lost, kept) = (words(original), words(result));
    lost.retain(|word, count| kept.get(word).is_none_or(|kept| kept < count) && !respelt.contains(&word.as_str()));
    assert!(lost.is_empty(), "{}: {lost:?}", original.display());
}

fn assert_same_model(original: &Path, result: &Path) {
    let [before, after] = [original, result].map(|folder| model(folder).join("\n"));
    let same = before.chars().zip(after.chars()).take_while(|(left, right)| left == right).count();
    let near = |text: &str| text.chars().skip(same.saturating_sub(200)).take(400).collect::<String>();
    assert_eq!(near(&before), near(&after), "{}", original.display());
}

#[test]
fn every_kind_of_block_reads_back_the_same() {
    let (original, scratch) = (in_repository("golden/terraform-every-block"), tempfile::tempdir().unwrap());
    convert(&original, &original, scratch.path());
    assert_same_model(&original, scratch.path());
}

#[test]
#[ignore = "needs ../shared/corpus, and OpenTofu named by $TOFU"]
fn each_root_of_the_corpus_reads_back_the_same_and_is_formatted() {
    let scratch = tempfile::tempdir().unwrap();
    for (number, (repository, inside)) in corpus_roots().iter().enumerate() {
        let (root, result) = (repository.join(inside), scratch.path().join(number.to_string()));
        convert(&root, repository, &result);
        assert_same_model(&root, &result);
        assert_no_word_is_lost(&root, &result);
    }
    succeed(tofu().args(["fmt", "-check", "-diff", "-recursive"]).arg(scratch.path()));
}

fn tofu() -> Command {
    let mut command = Command::new(std::env::var("TOFU").unwrap());
    command.env("TF_CLI_ARGS", "-no-color");
    command
}

/// Templates of lines, margins, holes, directives and strip markers, from a fixed seed.
struct Templates(Random);

impl Templates {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        self.0.pick(choices)
    }

    fn marker(&mut self, sign: char, inside: &str) -> String {
        format!("{sign}{{{}{inside}{}}}", self.pick(&["", " ", "~ "]), self.pick(&["", " ", " ~"]))
    }

    fn body(&mut self, depth: u8) -> String {
        let mut text = String::new();
        for _ in 0..4 {
            text += &match self.pick(&["text", "text", "text", "hole", "if", "for"]) {
                "hole" => self.marker('$', "local.word"),
                "if" if depth > 0 => {
                    let test = self.pick(&["if local.word == \"\"", "if local.word != \"\""]);
                    [
                        self.marker('%', test),
                        self.body(depth - 1),
                        self.marker('%', "else"),
                        self.body(0),
                        self.marker('%', "endif"),
                    ]
                    .concat()
                }
                "for" if depth > 0 => {
                    [self.marker('%', "for i, x in [1, 2]"), self.body(depth - 1), self.marker('%', "endfor")].concat()
                }
                _ => self
                    .pick(&["a", " ", "\n  ", "\n    b", "\n\n  ", " \n   ", "$${c}", "%%{d}", "\\t", "é"])
                    .to_owned(),
            };
        }
        text
    }
}

#[test]
#[ignore = "needs OpenTofu named by $TOFU"]
fn opentofu_gives_a_template_and_its_result_the_same_text() {
    let mut templates = Templates(Random::seeded(1));
    let template = |number| match (number % 3, templates.body(2)) {
        (0, body) => format!("<<-END\n  {body}\n  END\n,\n"),
        (1, body) => format!("<<END\n{body}\nEND\n,\n"),
        (_, body) => format!("\"{}\",\n", body.replace('\n', "\\n")),
    };
    let all: String = (0..600).map(template).collect();
    let [original, result] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    fs::write(original.path().join("main.tf"), format!("locals {{\nword = \" w \"\nall = [\n{all}]\n}}\n")).unwrap();
    convert(original.path(), original.path(), result.path());
    let [before, after] = [&original, &result].map(|folder| {
        fs::write(folder.path().join("question"), "base64encode(jsonencode(local.all))").unwrap();
        let question = Stdio::from(fs::File::open(folder.path().join("question")).unwrap());
        let answer = succeed(tofu().arg("console").current_dir(folder).stdin(question));
        let encoded = answer.lines().last().unwrap().trim_matches('"');
        let json = base64::Engine::decode(&base64::engine::general_purpose::STANDARD, encoded).unwrap();
        serde_json::from_slice::<Vec<String>>(&json).unwrap()
    });
    assert_eq!((before.len(), after.len()), (600, 600));
    for ((before, after), source) in before.iter().zip(&after).zip(all.split_inclusive(",\n")) {
        assert_eq!(before, after, "{source}");
    }
    succeed(tofu().args(["fmt", "-check", "-diff"]).arg(result.path()));
}
