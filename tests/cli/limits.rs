//! An input on each side of each limit in `docs/limits.md`.

use crate::{HEADER, NETWORK, Project};

const EVERY_COMMAND: &[&str] = &["check", "eval", "convert --to terraform -o .out"];
const BLUEPRINT: &str = "tosca_definitions_version: huaweicloud_tosca_version_1_0
node_templates:
  vpc: {type: HuaweiCloud.VPC.VPC, properties: {name: a, cidr: 10.0.0.0/8}}
";

/// `files` gives the text of a project for a size. Its first file is the input, or the folder if that is Terraform.
#[track_caller]
fn assert_limit(commands: &[&str], [within, past]: [usize; 2], named: &str, files: impl Fn(usize) -> String) {
    let [within, past] = [within, past].map(|size| Project::of(&files(size)));
    let input = if within.path("input").exists() { "input" } else { "." };
    for command in commands {
        within.run(&format!("{command} {input}")).exits(0).hides("[limit]");
        past.run(&format!("{command} {input}")).exits(1).says(named);
    }
}

fn nested(levels: usize, open: &str, inside: &str, close: &str) -> String {
    format!("{}{inside}{}", open.repeat(levels), close.repeat(levels))
}

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn heat(value: &str) -> String {
    format!("--- input\n{HEADER}outputs:\n  o:\n    value: {value}\n")
}

fn blueprint(value: &str) -> String {
    format!("--- input\n{BLUEPRINT}outputs:\n  o:\n    value: {value}\n")
}

fn terraform(value: &str) -> String {
    format!("variable \"v\" {{}}\nlocals {{\n  a = {value}\n}}\n")
}

/// Text of this many megabytes.
fn spaces(megabytes: usize) -> String {
    format!("format(\"%{megabytes}000000s\", \"\")")
}

#[test]
fn the_size_of_a_file() {
    let sizes = [8 << 20, (8 << 20) + 1];
    let padded = |text: &str, size: usize| format!("{text}{}", " ".repeat(size - text.len()));
    let read = |size| format!("{}--- data\n{}", heat("{get_file: data}"), padded("", size));
    assert_limit(&["check"], sizes, "larger than 8388608 bytes", read);
    assert_limit(&["check"], sizes, "8 MiB", |size| format!("--- input\n{}", padded(HEADER, size)));
}

#[test]
fn the_depth_of_yaml_and_json() {
    let list = |levels: usize| nested(levels - 3, "[", "1", "]");
    let json = |start: &str, levels| format!("{start}: {{\"o\": {{\"value\": {}}}}}}}", list(levels));
    let forms: [&dyn Fn(usize) -> String; 4] = [
        &|levels| heat(&list(levels)),
        &|levels| blueprint(&list(levels)),
        &|levels| json("--- input\n{\"heat_template_version\": \"rocky\", \"outputs\"", levels),
        &|levels| json("--- main.tf.json\n{\"output\"", levels),
    ];
    for form in forms {
        assert_limit(EVERY_COMMAND, [100, 101], "more than 100 levels", form);
        assert_limit(&["check"], [4, 100_000], "more than 100 levels", form);
    }
    let decoded = |function: &str, levels| terraform(&format!("{function}(\"{}\")", nested(levels, "[", "", "]")));
    assert_limit(&["eval"], [100, 101], "more than 100 levels", |levels| decoded("yamldecode", levels));
    assert_limit(&["eval"], [250, 260], "256 levels", |levels| decoded("jsondecode", levels));
}

#[test]
fn the_growth_of_aliases() {
    let copies = |count| format!("[&a {}{}]", "x".repeat(1 << 16), ", *a".repeat(count));
    assert_limit(&["check"], [500, 520], "more than 32 MiB", |count| heat(&copies(count)));
    let doubled =
        |count| format!("[&a0 x{}]", each(count, |level| format!(", &a{} [*a{level}, *a{level}]", level + 1)));
    for dialect in [heat, blueprint] {
        assert_limit(EVERY_COMMAND, [8, 60], "more than 32 MiB", |count| dialect(&doubled(count)));
    }
}

#[test]
fn the_depth_of_hcl() {
    let forms: [&dyn Fn(usize) -> String; 6] = [
        &|levels| terraform(&nested(levels, "[", "1", "]")),
        &|levels| terraform(&nested(levels, "lower(", "var.v", ")")),
        &|levels| terraform(&nested(levels, "\"a${", "1", "}\"")),
        &|levels| terraform(&format!("\"{}\"", nested(levels, "%{if true}", "a", "%{endif}"))),
        &|levels| format!("variable \"v\" {{\ntype = {}\n}}\n", nested(levels, "list(", "string", ")")),
        &|levels| format!("resource \"a_b\" \"c\" {{\n{}}}\n", nested(levels, "d {\n", "", "}\n")),
    ];
    for form in forms {
        assert_limit(EVERY_COMMAND, [60, 65], "the limit is 64 levels", form);
        Project::of(&form(20_000)).run("check .").exits(1).says("the limit is 64 levels");
    }
    assert_limit(&["eval"], [60, 65], "the limit is 64 levels", |levels| {
        format!("{}--- t\n${{{}}}", terraform("try(templatefile(\"t\", {}), 0)"), nested(levels, "(", "1", ")"))
    });
    let chain = |link: &'static str| move |count| terraform(&format!("var.v{}", link.repeat(count)));
    assert_limit(EVERY_COMMAND, [128, 129], "the limit is 128 operators", chain(" + 1"));
    assert_limit(EVERY_COMMAND, [190, 201], "the limit is 200 steps", chain(".a"));
}

#[test]
fn the_depth_of_templates_and_modules() {
    assert_limit(EVERY_COMMAND, [10, 11], "more than 10 levels", |levels| {
        let calls = each(levels, |next| format!("{HEADER}resources:\n  a: {{type: {next}.yaml}}\n--- {next}.yaml\n"));
        format!("--- input\n{calls}{HEADER}{NETWORK}")
    });
    assert_limit(EVERY_COMMAND, [10, 11], "more than 10 deep", |levels| {
        let call = |next| format!("  a: {{type: HuaweiCloud.AOS.Stack, properties: {{templateId: t{next}}}}}\n");
        format!("--- input\n{}{BLUEPRINT}", each(levels, |next| format!("{BLUEPRINT}{}--- t{next}.yaml\n", call(next))))
    });
    assert_limit(EVERY_COMMAND, [32, 33], "more than 32 levels", |levels| {
        each(levels, |level| format!("module \"m\" {{ source = \"./m\" }}\n--- {}main.tf\n", "m/".repeat(level + 1)))
    });
}

#[test]
fn the_number_of_nested_templates() {
    assert_limit(&["check"], [2000, 2001], "more than 2000 nested templates", |count| {
        let calls = each(count, |number| format!("  r{number}: {{type: {number}.yaml}}\n"));
        format!(
            "--- input\n{HEADER}resources:\n{calls}{}",
            each(count, |number| format!("--- {number}.yaml\n{HEADER}"))
        )
    });
}

#[test]
fn the_size_of_a_value() {
    assert_limit(&["check"], [33, 34], "the limit of 32 MiB", |size| terraform(&spaces(size)));
    let grown = |levels| heat(&nested(levels, "{str_replace: {params: {a: aaaaaaaaaa}, template: ", "a", "}}"));
    assert_limit(&["convert --to terraform"], [4, 20], "the limit of 32 MiB", grown);
    assert_limit(EVERY_COMMAND, [30, 50], "12,000 digits", |count| {
        terraform(&format!("1{}", " * 1e300".repeat(count)))
    });
}

#[test]
fn the_work_of_one_expression() {
    let work = |count| terraform(&format!("[for turn in range({count}) : {} == \"\"]", spaces(30)));
    assert_limit(&["eval"], [1, 9], "goes through more than 256 MiB", work);
}

#[test]
fn the_values_of_a_whole_stack() {
    let named = "values take more than 256 MiB";
    let locals = |count| format!("locals {{\n{}}}\n", each(count, |number| format!("a{number} = {}\n", spaces(30))));
    assert_limit(&["check"], [1, 1000], named, locals);
    let resource = |count| format!("resource \"a_b\" \"c\" {{\ncount = {count}\nd = sensitive({})\n}}\n", spaces(10));
    assert_limit(&["eval"], [2, 1000], named, resource);
}

#[test]
fn templates_that_use_one_another() {
    assert_limit(&["eval"], [25, 200], "nest more than 120 expressions", |levels| {
        let call = |left: &str| format!("try(templatefile(\"t\", {{ n = {left} }}), \"caught\")");
        format!("{}--- t\n%{{ if n > 0 }}${{{}}}%{{ endif }}", terraform(&call(&levels.to_string())), call("n - 1"))
    });
}

#[test]
fn regular_expressions() {
    let matched = |pattern: String| terraform(&format!("can(regex(\"{pattern}\", \"a\"))"));
    assert_limit(EVERY_COMMAND, [200, 300], "more than 250 levels", |levels| matched(nested(levels, "(", "a", ")")));
    assert_limit(&["eval"], [10, 1000], "more than 10 MiB", |count| matched("a{1000}".repeat(count)));
    let backtracking = format!(
        "parameters:\n  p: {{type: string, default: {}, constraints: [allowed_pattern: '(a*)*\\1b']}}\n",
        "a".repeat(60)
    );
    Project::new(&backtracking).run("check stack.yaml").exits(0);
}

#[test]
fn instances() {
    let counted = |count| format!("resource \"a_b\" \"c\" {{ count = {count} }}\n");
    assert_limit(&["eval"], [20_000, 200_001], "more than 200000 instances", counted);
    assert_limit(&["eval"], [10, 1000], "more than 200000 instances", |count| {
        format!("module \"m\" {{\nsource = \"./m\"\ncount = 2\n}}\n--- m/main.tf\n{}", counted(count * 201))
    });
    Project::of(&counted(1 << 40)).run("convert . --to terraform").exits(0);
}

#[test]
fn yaql() {
    let query = |expression: String| heat(&format!("{{yaql: {{data: {{}}, expression: '{expression}'}}}}"));
    let convert = &["convert --to terraform"];
    assert_limit(convert, [24, 25], "more than 24 deep", |levels| query(nested(levels, "(", "1", ")")));
    assert_limit(convert, [100, 101], "more than 100 operators", |count| query(format!("1{}", " + 1".repeat(count))));
    let loops = |levels| query(nested(levels, "range(150).select(", "1", ").sum()"));
    assert_limit(convert, [2, 5], "over 2000000 steps", loops);
}

#[test]
fn an_expression_with_its_locals_written_out() {
    assert_limit(&["convert --to hot"], [4, 12], "over 200000 parts", |levels| {
        let doubled = each(levels, |level| format!("a{} = [local.a{level}, local.a{level}]\n", level + 1));
        let text = "x".repeat(6400);
        format!("locals {{\na0 = \"{text}\"\n{doubled}}}\noutput \"o\" {{ value = local.a{levels} }}\n")
    });
}

#[test]
fn a_very_long_line_is_placed_and_not_quoted() {
    let line = |length| heat(&format!("[{}, {{get_resource: absent}}]", "x".repeat(length)));
    Project::of(&line(9000)).run("check input").exits(0).says("{get_resource: absent}");
    Project::of(&line(11_000)).run("check input").exits(0).says("input:4:110").hides("get_resource: absent");
}

#[test]
fn the_size_and_depth_of_a_graph() {
    let graph = Project::of(&terraform("[1]")).run("convert . --to graph").exits(0).stdout;
    let padded = |size: usize| format!("--- input\n{graph}{}", " ".repeat(size - graph.len()));
    assert_limit(&["check"], [9 << 20, (128 << 20) + 1], "128 MiB", padded);
    let typed = |levels| graph.replacen("\"nodes\"", &format!("\"x\": {}, \"nodes\"", nested(levels, "[", "", "]")), 1);
    let [within, past] = [290, 310].map(|levels| Project::of(&format!("--- input\n{}", typed(levels))));
    within.run("check input").exits(1).says("`x` does not belong here").hides("[limit]");
    past.run("check input").exits(1).says("more than 300 levels");
}

#[test]
fn dynamic_blocks() {
    assert_limit(&["eval"], [10, 500], "more than 200000", |count| {
        let all = format!("flatten([for turn in range({count}) : range(500)])");
        format!("resource \"a_b\" \"c\" {{\ndynamic \"d\" {{\nfor_each = {all}\ncontent {{}}\n}}\n}}\n")
    });
}

#[test]
fn declarations_along_every_chain_of_calls() {
    assert_limit(&["eval", "graph"], [4, 30], "over 500000 declarations", |levels| {
        let calls = "module \"a\" { source = \"./m\" }\nmodule \"b\" { source = \"./m\" }\n";
        each(levels, |level| format!("{calls}--- {}main.tf\n", "m/".repeat(level + 1)))
    });
}

#[test]
fn the_depth_of_an_expression_in_hot() {
    assert_limit(&["convert --to hot"], [20, 180], "150 levels", |levels| {
        let chain = each(levels, |level| format!("a{} = [local.a{level}]\n", level + 1));
        format!("variable \"v\" {{}}\nlocals {{\na0 = var.v\n{chain}}}\noutput \"o\" {{ value = local.a{levels} }}\n")
    });
}

#[test]
fn the_growth_of_a_function_in_terraform() {
    assert_limit(&["convert --to terraform"], [2, 20], "more than 200000 parts", |levels| {
        let value = nested(levels, "{str_replace: {template: a-a-a, params: {a: ", "{get_param: p}", "}}}");
        format!("{}parameters:\n  p: {{type: string}}\n", heat(&value))
    });
}

#[test]
fn the_files_that_a_computed_path_reaches() {
    assert_limit(&["convert --to terraform -o .out"], [2000, 2001], "more than 2000 files", |count| {
        terraform("file(\"${path.module}/data/${var.v}\")") + &each(count, |number| format!("--- data/{number}\n"))
    });
}

#[test]
fn the_nodes_of_a_picture() {
    let resources = |count| each(count, |number| format!("resource \"a_b\" \"r{number}\" {{}}\n"));
    assert_limit(&["graph --format svg"], [1500, 1501], "at most 1500 nodes", resources);
}
