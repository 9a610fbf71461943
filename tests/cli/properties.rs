//! What holds for generated text and generated stacks, through every reader and writer.

use serde_json::{Map, Value, json};

use super::support::{Random, in_repository};
use crate::Project;

const TARGETS: [&str; 4] = ["terraform", "hot", "tosca", "graph"];

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "b c", " ", "\t", "\n", "\n", "x\n", "\r", "\r\n", "${", "$${", "%{", "%%{", "$", "%", "}", "{", "~", "\"", "'",
    "\\", "\\n", "`", "EOT", "\nEOT\n", "<<", "#", " #", "//", "/*", ": ", "- ", "---", "|", ">", "&a", "*a", "!", ",", "[",
    "yes", "off", "null", "22:22", "0777", "1e3", "1.10", "2020-01-01", "\0", "\u{1b}", "\u{7f}", "\u{85}", "\u{a0}",
    "\u{2028}", "\u{feff}", "é", "网络", "😀",
];

impl Random {
    fn text(&mut self) -> String {
        (0..=self.below(6)).map(|_| self.pick(PIECES)).collect()
    }

    /// Replaces each `<kind>` by one of that kind's forms. The first two of those hold no other.
    fn expand(&mut self, form: &str, grammar: &[(&str, &[&str])], depth: usize) -> String {
        let places = grammar.iter().filter_map(|(kind, forms)| Some((form.split_once(&format!("<{kind}>"))?, forms)));
        let Some(((before, after), forms)) = places.min_by_key(|((before, _), _)| before.len()) else {
            return form.to_owned();
        };
        let chosen = self.pick(if depth == 0 { &forms[..2] } else { forms });
        [before, &self.expand(chosen, grammar, depth.saturating_sub(1)), &self.expand(after, grammar, depth)].concat()
    }
}

impl Project {
    /// Converts into the folder `to`, and gives the arguments that read the result, unless it is refused.
    fn converted(&self, input: &str, target: &str, to: &str) -> Option<String> {
        let run = self.run(&format!("convert {input} --to {target} -o {to}"));
        if run.status != 0 {
            run.exits(1).says("loss:");
            return None;
        }
        let with = |option: &str, name: &str| {
            if self.path(to).join(name).exists() { format!(" {option} {to}/{name}") } else { String::new() }
        };
        Some(match target {
            "hot" => format!("{to}/template.yaml{}", with("-e", "env.yaml")),
            "tosca" => format!("{to}/blueprint.yaml{}", with("--var-file", "inputs.json")),
            "graph" => format!("{to}/graph.json"),
            _ => to.to_owned(),
        })
    }

    fn evaluated(&self, input: &str) -> Map<String, Value> {
        self.run(&format!("eval {input} --format json")).exits(0).json()["outputs"].as_object().unwrap().clone()
    }
}

/// How a dialect's JSON says the few things that carry text.
struct Dialect {
    file: &'static str,
    whole: fn(Value, Value) -> Value,
    literal: fn(&str) -> Value,
    input: fn(&str) -> Value,
    between: fn(&str, &str, &str) -> Value,
}

fn escaped(text: &str) -> String {
    let hole = |sign| format!("${{\"{sign}\"}}");
    text.chars().map(|sign| if matches!(sign, '$' | '%') { hole(sign) } else { sign.into() }).collect()
}

const DIALECTS: [Dialect; 3] = [
    Dialect {
        file: "hot.json",
        whole: |inputs, outputs| json!({"heat_template_version": "2021-04-16", "parameters": inputs, "outputs": outputs}),
        literal: |text| json!(text),
        input: |name| json!({"get_param": name}),
        between: |before, name, after| json!({"list_join": ["", [before, {"get_param": name}, after]]}),
    },
    Dialect {
        file: "main.tf.json",
        whole: |inputs, outputs| json!({"variable": inputs, "output": outputs}),
        literal: |text| json!(escaped(text)),
        input: |name| json!(format!("${{var.{name}}}")),
        between: |before, name, after| json!(format!("{}${{var.{name}}}{}", escaped(before), escaped(after))),
    },
    Dialect {
        file: "blueprint.json",
        whole: |inputs, outputs| {
            let network = json!({"type": "HuaweiCloud.VPC.VPC", "properties": {"name": "a", "cidr": "10.0.0.0/8"}});
            json!({
                "tosca_definitions_version": "huaweicloud_tosca_version_1_0",
                "inputs": inputs, "node_templates": {"vpc": network}, "outputs": outputs,
            })
        },
        literal: |text| json!(text),
        input: |name| json!({"get_input": name}),
        between: |before, name, after| json!({"concat": [before, {"get_input": name}, after]}),
    },
];

#[test]
fn any_text_survives_each_writer_and_its_reader() {
    let mut random = Random::seeded(1);
    for dialect in &DIALECTS {
        let [mut inputs, mut given, mut outputs, mut wanted] = [(); 4].map(|()| Map::new());
        for number in 0..50 {
            let (name, mut value) = (format!("i{number}"), random.text());
            inputs.insert(name.clone(), json!({"type": "string", "default": value, "description": random.text()}));
            if number % 2 == 0 {
                value = random.text();
                given.insert(name.clone(), json!(value));
            }
            let [before, after] = [random.text(), random.text()];
            let cases = [
                ((dialect.literal)(&before), before.clone()),
                ((dialect.between)(&before, &name, &after), format!("{before}{value}{after}")),
                ((dialect.input)(&name), value),
            ];
            for (expression, text) in cases {
                let name = format!("o{}", outputs.len());
                outputs.insert(name.clone(), json!({"value": expression}));
                wanted.insert(name, json!(text));
            }
        }
        let source = (dialect.whole)(inputs.into(), outputs.into()).to_string();
        let project = Project::with(&[(dialect.file, &source), ("given.json", &Value::from(given).to_string())]);
        let input = format!("{} --var-file given.json", dialect.file);
        let results = TARGETS.map(|target| project.converted(&format!("{input} --allow all"), target, target).unwrap());
        for result in results.iter().chain([&input]) {
            let found = project.evaluated(result);
            for (name, text) in &wanted {
                assert_eq!(&found[name], text, "{name} of {} in {result}", dialect.file);
            }
        }
    }
}

#[rustfmt::skip]
const TERRAFORM: &[(&str, &[&str])] = &[
    ("text", &[
        "var.text", r#""x-y""#, r#""${<text>}:${<text>}""#, r#""n${<number>}""#, r#"join(",", <list>)"#, "upper(<text>)",
        r#"replace(<text>, "-", "+")"#, "(<test> ? <text> : <text>)", r#"format("%s/%d", <text>, <number>)"#,
        r#"lookup({ a = "1", b = "2" }, <text>, "none")"#, r#""%{ if <test> }on%{ else }off%{ endif }""#,
    ]),
    ("number", &["var.number", "2", "(<number> + <number>)", "(<number> * <number>)", "length(<list>)", "max(<number>, 3)"]),
    ("test", &[
        "var.test", r#"(var.text == "a")"#, "!<test>", "(<test> && <test>)", "(<test> || <test>)", "(<number> > <number>)",
        "contains(<list>, <text>)", "(<text> != <text>)",
    ]),
    ("list", &[
        "var.list", r#"["a", "b"]"#, "[<text>, <text>]", "concat(<list>, <list>)", r#"split("-", <text>)"#,
        r#"[for item in <list> : "${item}!"]"#, "[for item in <list> : item if item != <text>]", "distinct(<list>)",
    ]),
];

const VARIABLES: &str = r#"
variable "text" { type = string }
variable "number" { type = number }
variable "test" { type = bool }
variable "list" { type = list(string) }
output "a" { value = <text> }
output "b" { value = <list> }
output "c" { value = <test> }
"#;

#[rustfmt::skip]
const HEAT: &[(&str, &[&str])] = &[
    ("text", &[
        "{get_param: text}", "x-y", "{list_join: [',', <list>]}", "{if: [<condition>, <text>, <text>]}",
        "{str_replace: {template: $a/$ab, params: {$a: <text>, $ab: <text>}}}", "{str_split: ['-', <text>, 0]}",
        "{str_replace: {template: <text>, params: {a: {get_param: number}}}}", "{digest: [md5, <text>]}",
    ]),
    ("condition", &["on_test", "on_text", "{not: <condition>}", "{and: [<condition>, <condition>]}", "{or: [<condition>, <condition>]}"]),
    ("list", &[
        "{get_param: list}", "[a, b]", "[<text>, <text>]", "{list_concat: [<list>, <list>]}", "{str_split: ['-', <text>]}",
        "{list_concat_unique: [<list>, <list>]}", "{filter: [[a], <list>]}", "{if: [<condition>, <list>, <list>]}",
        "{repeat: {for_each: {ITEM: <list>}, template: ITEM!}}",
    ]),
];

const PARAMETERS: &str = "heat_template_version: 2021-04-16
parameters:
  text: {type: string}
  number: {type: number}
  test: {type: boolean}
  list: {type: comma_delimited_list}
conditions:
  on_test: {get_param: test}
  on_text: {equals: [{get_param: text}, a]}
outputs:
  a: {value: <text>}
  b: {value: <list>}
  c: {value: {contains: [<text>, <list>]}}
";

const VALUES: [(&str, &str); 2] = [
    ("1.json", r#"{"text": "a", "number": 0, "test": true, "list": []}"#),
    ("2.json", r#"{"text": "b-a-", "number": 5, "test": false, "list": ["a", "x-y", "a"]}"#),
];

/// Takes generated stacks along `route`. They have no values on the way, so that nothing can be folded.
fn assert_alike_along(file: &str, form: &str, grammar: &[(&str, &[&str])], route: [&str; 3]) {
    let seeds = std::env::var("STACKPORT_TEST_SEEDS").map_or(20, |count| count.parse().unwrap());
    let mut arrived = 0;
    for seed in 0..seeds {
        let source = Random::seeded(seed).expand(form, grammar, 3);
        let project = Project::with(&[(file, &source), VALUES[0], VALUES[1]]);
        let outputs = |input: &str| VALUES.map(|(name, _)| project.evaluated(&format!("{input} --var-file {name}")));
        let (wanted, mut input) = (outputs(file), file.to_owned());
        for (step, target) in route.into_iter().enumerate() {
            let Some(result) = project.converted(&input, target, target) else { break };
            let is_told = |value: &&Value| !value.to_string().contains("$unknown");
            for (found, wanted) in outputs(&result).iter().zip(&wanted) {
                for (name, value) in found.iter().filter(|(_, value)| is_told(value)) {
                    assert_eq!(value, &wanted[name], "`{name}` as {target}, from seed {seed}:\n{source}");
                    arrived += u64::from(step == 2);
                }
            }
            input = result;
        }
    }
    assert!(arrived >= 3 * seeds, "only {arrived} of {} values came to the end", 6 * seeds);
}

#[test]
fn generated_terraform_evaluates_alike_after_a_round_trip() {
    assert_alike_along("main.tf", VARIABLES, TERRAFORM, ["graph", "hot", "terraform"]);
}

#[test]
fn generated_templates_evaluate_alike_after_a_round_trip() {
    assert_alike_along("stack.yaml", PARAMETERS, HEAT, ["terraform", "graph", "hot"]);
}

/// Each process seeds its hash tables anew, so an order that comes from one would show.
#[test]
fn results_are_the_same_from_run_to_run() {
    let conversions = TARGETS.map(|target| format!("convert --partial -o out --to {target}"));
    let commands = conversions.iter().map(String::as_str).chain(["check --format json", "eval", "graph --format svg"]);
    for command in commands {
        for input in ["cluster/cluster.yaml -e cluster/env.yaml", "blueprint.yaml", "rke", "tencent"] {
            let [first, second] = [(); 2].map(|()| {
                let project = Project::copy_of(&in_repository("examples"));
                let run = project.run(&format!("{command} {input}"));
                assert!(run.status < 2, "{}", run.stderr);
                (run.status, run.stdout, run.stderr, project.files_in("out"))
            });
            assert!(first == second, "{command} {input}");
        }
    }
}
