//! The native graph, as a result and as an input.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::json_schema::Schema;
use super::support::in_repository;
use crate::{NETWORK, PASSWORD, Project, QUEUE};

const SECRET: &str = "correct-horse-battery";

/// The bytes of each file, and whether it is executable.
fn contents(folder: &Path) -> BTreeMap<PathBuf, (String, bool)> {
    let entries = WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let content = |path: &Path| (fs::read(path).unwrap().escape_ascii().to_string(), mode(path) & 0o100 != 0);
    entries.map(|entry| (entry.path().strip_prefix(folder).unwrap().to_owned(), content(entry.path()))).collect()
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

impl Project {
    fn graph(&self, arguments: &str) -> String {
        self.run(&format!("convert {arguments} --to graph -o graph --force")).exits(0);
        self.read("graph/graph.json")
    }

    /// Gives the graph, or `None` if the input does not convert to the target even directly.
    fn assert_same_through_graph(&self, input: &str, target: &str) -> Option<String> {
        if self.run(&format!("convert {input} --to {target} -o direct --force")).status != 0 {
            return None;
        }
        let succeed = |arguments: String| {
            let run = self.run(&format!("convert {arguments} --force"));
            assert_eq!(run.status, 0, "{input}: {arguments}: {}", run.stderr);
        };
        succeed(format!("{input} --to graph -o graph"));
        succeed(format!("graph/graph.json --to {target} -o indirect --allow all"));
        let [direct, indirect] = ["direct", "indirect"].map(|folder| contents(&self.path(folder)));
        assert_eq!(Vec::from_iter(direct.keys()), Vec::from_iter(indirect.keys()), "{input}");
        direct
            .iter()
            .zip(indirect.values())
            .for_each(|((path, one), other)| assert_eq!(one, other, "{input} {path:?}"));
        let graph = self.read("graph/graph.json");
        assert!(!graph.contains(env!("CARGO_MANIFEST_DIR")), "{input}");
        Some(graph)
    }
}

#[test]
fn each_golden_case_has_a_valid_graph_that_gives_what_its_source_does() {
    let (schema, mut converted) = (Schema::of_graphs(), 0);
    for case in fs::read_dir(in_repository("golden")).unwrap().map(|entry| entry.unwrap().path()) {
        let file = ["template.yaml", "blueprint.yaml"].into_iter().map(|name| case.join(name)).find(|it| it.exists());
        let environment = Some(case.join("env.yaml")).filter(|path| path.exists());
        let environment = environment.map(|path| format!("-e {}", path.display())).unwrap_or_default();
        let input = format!("{} {environment} --allow all", file.unwrap_or(case.clone()).display());
        let target = if case.to_string_lossy().contains("/golden/to-hot-") { "hot" } else { "terraform" };
        let project = Project::with(&[]);
        let Some(graph) = project.assert_same_through_graph(&input, target) else { continue };
        assert!(schema.accepts(&graph), "{input}");
        project.run("convert graph/graph.json --to graph -o again").exits(0);
        assert_eq!(project.read("again/graph.json"), graph, "{input}");
        converted += 1;
    }
    assert!(converted > 40, "only {converted} cases were tried");
}

#[test]
fn the_schema_refuses_what_is_no_graph() {
    let (schema, graph) = (Schema::of_graphs(), Project::new(NETWORK).graph("stack.yaml"));
    assert!(schema.accepts(&graph));
    for (right, wrong) in [("\"version\": 1", "\"version\": 2"), ("\"set\"", "\"sit\""), ("\"edges\"", "\"hedges\"")] {
        assert!(!schema.accepts(&graph.replacen(right, wrong, 1)), "{wrong}");
    }
}

/// Never write these files anew: they stand for the graphs that users have stored.
#[test]
fn the_stored_graphs_of_version_1_still_open() {
    for name in ["terraform", "heat"] {
        let stored = fs::read_to_string(in_repository(&format!("tests/graphs/v1-{name}.json"))).unwrap();
        let project = Project::with(&[("graph.json", &stored)]);
        project.run("convert graph.json --to terraform -o out").exits(0);
        let shown = |(path, _): (PathBuf, _)| {
            let content = fs::read(project.path("out").join(&path)).unwrap();
            format!("===== {}\n{}", path.display(), String::from_utf8_lossy(&content))
        };
        let result: String = contents(&project.path("out")).into_iter().skip(1).map(shown).collect();
        insta::assert_snapshot!(format!("v1-{name}"), result);
    }
}

#[test]
fn a_later_version_and_damage_are_refused_at_their_place() {
    let project = Project::new(NETWORK);
    let graph = project.graph("stack.yaml");
    let changed = |right: &str, wrong: &str| graph.replacen(right, wrong, 1);
    let deep = format!("\"to\": {}{}, \"as\":", "[".repeat(50_000), "]".repeat(50_000));
    for (damaged, told) in [
        (changed("\"version\": 1", "\"version\": 2, \"new\": 1"), "of version 2, and this stackport reads up to 1"),
        (graph[..graph.len() / 2].to_owned(), "damaged: EOF while parsing"),
        (changed("\"nodes\"", "\"knots\""), "`knots` does not belong here"),
        (changed("\"to\"", "\"too\""), "this lacks `to`, but has `too`"),
        (changed("\"set\": \"name\"", "\"set\": \"a = 1\\nb\""), "this is not a name"),
        (changed("\"at\": \"stack.yaml:3", "\"at\": \"stack.yaml:33"), "`sources` has no such place"),
        (changed("\"root\"", "\"modules\": {\"../up\": {}}, \"root\""), "not fit for a module's folder"),
        (changed("\"name\": \"stack_name\"", "\"name\": \"other\""), "`stack_name`"),
        (changed("\"to\":", &deep), "more than 300 levels deep"),
    ] {
        project.write("damaged.json", &damaged);
        let run = project.run("convert damaged.json --to terraform -o out").exits(1);
        assert!(run.stderr.contains(told) && run.stderr.contains("-->"), "{told}: {}", run.stderr);
        assert!(!project.path("out").exists());
    }
    assert!(project.run("check stack.yaml --from graph").exits(1).stderr.contains("this graph is damaged"));
}

#[test]
fn what_terraform_cannot_say_is_damage() {
    let project = Project::with(&[]);
    let set = |value: &str| format!(r#""body": [{{"set": "input", "to": {value}}}]"#);
    let looped = |item: &str, value: &str| set(&format!(r#"{{"for": "{item}", "in": [1], "value": {value}}}"#));
    let check = |fields: &str| {
        let root = format!(r#"{{"nodes": [{{"resource": "terraform_data.a", {fields}}}]}}"#);
        project.write(
            "graph.json",
            &format!(r#"{{"format": "stackport-graph", "version": 1, "root": {root}, "edges": []}}"#),
        );
        project.run("check graph.json")
    };
    check(&looped("item", r#"{"bound": "item"}"#)).exits(0);
    check(&looped("path", r#"{"bound": "path"}"#)).exits(0);
    for (fields, told) in [
        (r#""body": [{"set": "input", "to": 1}, {"set": "input", "to": 2}]"#.into(), "`input` is set twice"),
        (r#""body": [{"set": "count", "to": 2}]"#.into(), "`count` does not belong here"),
        (r#""body": [{"block": "lifecycle"}]"#.into(), "`lifecycle` does not belong here"),
        (r#""body": [{"block": "dynamic", "labels": ["a"]}]"#.into(), "a repeated block has its own name"),
        (r#""body": [{"block": "a", "labels": [1]}]"#.into(), "this should be text"),
        (r#""connection": {"block": "link"}"#.into(), "`link` does not belong here"),
        (r#""depends_on": ["b"]"#.into(), "this should be a reference"),
        (r#""lifecycle": {"ignore_changes": [{"input": "a"}]}"#.into(), "this should name an argument"),
        (looped("item", r#"{"bound": "itme"}"#), "nothing round this gives the variable `itme`"),
        (looped("path", r#"{"context": "path.root"}"#), "the variable `path` hides what this names"),
        (looped("item", r#"1, "grouped": true"#), "`grouped` needs a `key`"),
        (set(r#"{"context": "splat.item"}"#), "stands outside a `splat`"),
        (set(r#"{"splat": 3, "of": [1]}"#), "attributes and indexes of `splat.item`"),
        (set(r#"{"resource": "var.a"}"#), "`var` is not a resource's type"),
        (set(r#"{"call": "max", "with": [], "spread": true}"#), "no argument to spread"),
        (set(r#"{"template_file": "a", "content": {"context": "workspace"}}"#), "only its `variables`"),
    ] {
        let run = check(&fields).exits(1);
        assert!(run.stderr.contains(told) && run.stderr.contains("graph.json:1:"), "{told}: {}", run.stderr);
    }
}

#[test]
fn no_change_of_one_line_crashes_a_command() {
    let stored = fs::read_to_string(in_repository("tests/graphs/v1-terraform.json")).unwrap();
    let (project, lines) = (Project::with(&[]), Vec::from_iter(stored.lines()));
    for gone in (0..lines.iter().position(|line| line.contains("\"sources\"")).unwrap()).step_by(7) {
        project.write("graph.json", &[&lines[..gone], &lines[gone + 1..]].concat().join("\n"));
        let run = project.run("check graph.json --to terraform");
        assert!(run.status <= 1, "without line {gone}: {}", run.stderr);
    }
}

#[test]
fn a_given_secret_goes_beside_the_graph_and_never_gives_way_to_the_default() {
    let project = Project::new(&PASSWORD.replace("    hidden", "    default: change-me-soon\n    hidden"));
    let others = "parameter_defaults: {of_another_stack: hunter2} # hunter3";
    project.write("env.yaml", &format!("parameters: {{password: {SECRET}}}\n{others}\n"));
    let graph = project.graph("stack.yaml -e env.yaml");
    assert!(!graph.contains(SECRET) && !graph.contains("hunter"), "{graph}");
    assert_eq!(mode(&project.path("graph/inputs.json")), 0o600);
    assert!(project.run("eval graph/graph.json --format json").exits(0).stdout.contains(SECRET));

    fs::rename(project.path("graph/inputs.json"), project.path("kept.json")).unwrap();
    let bare = project.run("eval graph/graph.json --format json");
    assert!(bare.stderr.contains("was given a secret") && !bare.stdout.contains("change-me"), "{}", bare.stdout);
    assert!(project.run("eval graph/graph.json --var-file kept.json --format json").exits(0).stdout.contains(SECRET));
}

#[test]
fn no_file_of_values_and_no_file_from_outside_the_root_is_in_a_graph() {
    let project = Project::of(
        r#"--- root/main.tf
variable "token" { sensitive = true }
locals {
  key = file("../key")
  all = [for name in fileset(path.module, "*") : file(name)]
}
--- root/terraform.tfvars
token = "hunter1"
--- root/terraform.tfstate
hunter2
--- root/notes.txt
carried
--- key
hunter3
"#,
    );
    let graph = project.graph("root");
    assert!(graph.contains("carried") && !graph.contains("hunter"), "{graph}");
    project.write("root/more.tf", "locals { values = file(\"terraform.tfvars\") }");
    assert!(project.run("convert root --to graph -o other").exits(1).stderr.contains("a file of values"));
}

#[test]
fn a_graph_carries_the_files_that_computed_paths_reach_with_their_permissions() {
    let project = Project::of(
        r#"--- live/main.tf
variable "name" { default = "a" }
module "lib" { source = "../lib" }
output "text" { value = "${file("texts/${var.name}.txt")}${module.lib.text}" }
resource "terraform_data" "run" {
  provisioner "local-exec" { command = "./run.sh" }
}
--- live/texts/a.txt
first
--- live/texts/b.txt
second
--- live/run.sh
true
--- lib/main.tf
output "text" { value = filebase64("${path.module}/blob") }
"#,
    );
    fs::write(project.path("lib/blob"), [0xff, 0]).unwrap();
    fs::set_permissions(project.path("live/run.sh"), fs::Permissions::from_mode(0o700)).unwrap();
    project.assert_same_through_graph("live --root .", "terraform").unwrap();
    assert_eq!(["graph/graph.json", "indirect/run.sh"].map(|name| mode(&project.path(name))), [0o600, 0o700]);
    let alone = Project::with(&[("moved.json", &project.read("graph/graph.json"))]);
    assert!(alone.run("eval moved.json -P name=b --format json").exits(0).stdout.contains(r"second\n/wA="));
}

#[test]
fn the_bytes_do_not_depend_on_where_the_input_lies_or_how_it_was_saved() {
    let write = |ending: &str| {
        let project = Project::with(&[("env/all.yaml", "resource_registry: {My::Net: ../lib/net.yaml}")]);
        project.template("app/stack.yaml", "resources:\n  inner: {type: My::Net}\n");
        project.template("lib/net.yaml", NETWORK);
        project.write("lib/net.yaml", &format!("\u{feff}{}", project.read("lib/net.yaml").replace('\n', ending)));
        project
    };
    let (one, other) = (write("\n"), write("\r\n"));
    let top = other.path("").display().to_string();
    let graph = one.graph("app/stack.yaml -e env/all.yaml --root .");
    assert_eq!(graph, other.graph(&format!("{top}app/stack.yaml -e {top}env/all.yaml --root {top}")));
    assert!(graph.contains("\"../lib/net.yaml:3:3-"), "{graph}");
}

#[test]
fn every_command_takes_a_graph_and_points_into_its_source() {
    let project = Project::new(&format!("parameters:\n  size: {{type: number, default: 1}}\n{NETWORK}"));
    let graph = project.graph("stack.yaml");
    project.run("check graph --to graph").exits(0);
    project.run("diff stack.yaml graph/graph.json").exits(0);
    assert_eq!(project.feed("graph -", &graph).exits(0).stdout, project.run("graph stack.yaml").stdout);
    assert!(project.run("eval graph/graph.json --stack-name other").exits(0).stdout.contains("other-net"));
    assert!(project.run("check graph/graph.json -P sise=2").exits(1).stderr.contains("did you mean `size`?"));
    assert!(project.run("check graph/graph.json -P size=big").exits(0).stderr.contains("stack.yaml:3"));
}

#[test]
fn the_variables_of_a_template_file_are_no_damage() {
    let main = r#"
        output "lacking" { value = try(templatefile("a.tftpl", {}), "none") }
        output "spare" { value = templatefile("a.tftpl", { name = 1, "a b" = 2 }) }"#;
    let project = Project::with(&[("main.tf", main), ("a.tftpl", "Hello, ${name}")]);
    project.run("convert . --to graph -o graph").exits(0);
    project.run("check graph/graph.json").exits(0).prints("valid");

    let graph = project.read("graph/graph.json");
    project.write("graph/graph.json", &graph.replace(r#""bound": "name""#, r#""bound": "nmae""#));
    project.run("check graph/graph.json").exits(1).says("nmae");
}

#[test]
fn a_partial_graph_opens_with_the_mistakes_of_its_source() {
    let project = Project::with(&[("main.tf", "resource \"terraform_data\" \"a\" {\n  input = 1\n  input = 2\n}\n")]);
    project.run("convert . --to graph --partial -o graph").exits(1).says("set twice");
    project.run("check graph/graph.json").exits(0).says("the graph is partial");
}

#[test]
fn a_partial_graph_stays_refused() {
    let project = Project::new(QUEUE);
    project.run("check stack.yaml --to graph").exits(1);
    project.run("convert stack.yaml --to graph --partial -o graph").exits(1);
    assert!(Schema::of_graphs().accepts(&project.read("graph/graph.json")));
    let told = project.run("convert graph/graph.json --to terraform --allow all -o out").exits(1).stderr;
    assert!(told.contains("the graph is partial") && told.contains("stack.yaml:"), "{told}");
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn the_corpus_gives_the_same_terraform_through_its_graphs() {
    let corpus = in_repository("../shared/corpus");
    let index = fs::read_to_string(corpus.join("INDEX.tsv")).unwrap();
    let input = |row: &str| {
        let [_, path, environment, role, ..] = row.split('\t').collect::<Vec<_>>()[..] else { return None };
        let root = corpus.join(path.split('/').take(2).collect::<PathBuf>());
        let environment = (!environment.is_empty()).then(|| format!("-e {}", corpus.join(environment).display()));
        let (path, root, environment) = (corpus.join(path), root.display(), environment.unwrap_or_default());
        (role == "root").then(|| format!("{} --root {root} {environment} --allow all", path.display()))
    };
    let inputs: Vec<_> = index.lines().filter_map(input).collect();
    let converts = |input: &&String| Project::with(&[]).assert_same_through_graph(input, "terraform").is_some();
    let converted: usize = std::thread::scope(|scope| {
        let halves = [0, 1].map(|half| inputs.iter().skip(half).step_by(2));
        halves.map(|half| scope.spawn(|| half.filter(converts).count())).map(|half| half.join().unwrap()).iter().sum()
    });
    assert!(converted > 200, "only {converted} of {} inputs were tried", inputs.len());
}
