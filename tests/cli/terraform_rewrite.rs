//! Terraform that is read and written again is the same, to us and to OpenTofu.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use fancy_regex::Regex;
use stackport::diagnostics::{Diagnostics, Sources};
use stackport::files::{File, FileError, Files, Listed};
use stackport::terraform::read::{self, Request, Root};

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

/// Each module's model as text, without the places of its parts, its folder and its files.
fn model(folder: &Path) -> Vec<String> {
    let (environment, value_files, parameters) = Default::default();
    let request = Request { root: Root::Folder(folder.to_owned()), environment, value_files, parameters };
    let stack = read::read(&request, &Disk, &mut Sources::default(), &mut Diagnostics::default()).unwrap();
    let places = Regex::new(r#"Span \{[^}]*\}|(path|folder): "[^"]*"|module: Some\("[^"]*"\)"#).unwrap();
    let modules = stack.modules.values().chain([&stack.root]).map(|module| format!("{module:?}"));
    modules.chain([format!("{:?}", stack.given)]).map(|text| places.replace_all(&text, "").into_owned()).collect()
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
    }
    succeed(tofu().args(["fmt", "-check", "-diff", "-recursive"]).arg(scratch.path()));
}

fn tofu() -> Command {
    let mut command = Command::new(std::env::var("TOFU").unwrap());
    command.env("TF_CLI_ARGS", "-no-color");
    command
}

/// Templates of lines, margins, holes, directives and strip markers, from a fixed seed.
struct Templates(u64);

impl Templates {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        choices[(self.0 >> 33) as usize % choices.len()]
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
    let mut templates = Templates(1);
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
