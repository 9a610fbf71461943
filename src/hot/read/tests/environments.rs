use super::*;
use crate::diagnostics::Span;
use crate::hot::template::{Kind, Template};

/// What the resource `r` resolves to, through every level.
fn resolved(bundle: &Bundle, template: &Template) -> String {
    match template.resources["r"].definition.kind {
        Kind::Builtin(builtin) => builtin.name.to_owned(),
        Kind::Nested(id) => format!("{} {}", bundle[id].path.display(), resolved(bundle, &bundle[id])),
        Kind::Unresolved => "unresolved".to_owned(),
    }
}

#[test]
fn the_registry_resolves_as_in_heat() {
    let template = hot("resources: {r: {type: OS::Nova::Server}}");
    let cases = [
        ("OS::Nova::Server: My::A, My::A: OS::Heat::None", "OS::Heat::None"),
        ("OS::Nova::Server: My::Nothing", "OS::Nova::Server"),
        ("'OS::Nova::*': 'My::*', My::Server: OS::Heat::Value", "OS::Heat::Value"),
        ("OS::Nova::Server: OS::Heat::Value, 'OS::*': OS::Heat::None", "OS::Heat::None"),
        ("OS::Nova::Server: ../lib/wrap.yaml", "lib/wrap.yaml OS::Nova::Server"),
        ("base_url: ../lib, OS::Nova::Server: wrap.yaml", "lib/wrap.yaml OS::Nova::Server"),
        ("OS::Nova::Server: OS::Heat::None, resources: {r: {OS::Nova::Server: OS::Heat::Value}}", "OS::Heat::Value"),
        ("resources: {other: {OS::Nova::Server: OS::Heat::Value}}", "OS::Nova::Server"),
        (
            "OS::Nova::Server: ../lib/wrap.yaml, resources: {'*': {r: {OS::Nova::Server: OS::Heat::None}}}",
            "lib/wrap.yaml OS::Heat::None",
        ),
        ("OS::Nova::Server: My::A, My::A: OS::Nova::Server", "unresolved"),
    ];
    for (registry, expected) in cases {
        let environment = format!("resource_registry: {{{registry}}}");
        let outcome = read_files(&[("t.yaml", &template), ("lib/wrap.yaml", &template), ("env/a.yaml", &environment)]);
        assert_eq!(resolved(outcome.bundle(), &outcome.bundle().root), expected, "{registry}");
        assert_eq!(outcome.diagnostics.has_errors(), expected == "unresolved", "{registry}");
    }
}

fn given(outcome: &Outcome) -> Vec<String> {
    outcome.bundle().given.values().map(|given| python::json(&given.value)).collect()
}

#[test]
fn later_and_nearer_values_win() {
    let template = hot("parameters: {a: &n {type: number}, b: *n, c: *n, d: *n, e: *n}");
    let files: [(&str, &[u8]); 4] = [
        ("t.yaml", template.as_bytes()),
        ("env1", b"parameters: {b: 2, c: 2, d: 2, e: 2}"),
        ("env2", b"parameter_defaults: {a: 1, b: 1}\nparameters: {b: null, c: 3}"),
        ("values", br#"{"d": 4, "e": 4}"#),
    ];
    assert_eq!(given(&read_bytes(&files, &[("e", "5")])), ["1", "2", "3", "4", "5"]);
}

#[test]
fn strategies_merge_the_environments() {
    let outcome = read_files(&[
        ("t.yaml", &hot("parameters: {l: {type: comma_delimited_list}, m: {type: json}, d: {type: json}}")),
        (
            "env1",
            "parameter_merge_strategies: {default: merge, d: deep_merge}\n\
             parameters: {l: a, m: &m {x: [1], y: 1}, d: *m}",
        ),
        ("env2", "parameters: {l: b, m: &m {x: [2]}, d: *m}"),
    ]);
    assert_eq!(given(&outcome), [r#"["a", "b"]"#, r#"{"x": [2], "y": 1}"#, r#"{"x": [1, 2], "y": 1}"#]);
}

#[test]
fn mistakes_in_environments_are_located() {
    let cases = [
        ("parameters: {sise: 1}", "Error unknown-parameter sise"),
        ("parameter_defaults: {sise: 1, unrelated: 1}", "Warning no-effect sise"),
        ("parameters: {size: big}", "Error bad-value big"),
        ("parameter: {}", "Error unknown-key parameter"),
        ("parameters:", "Error bad-structure parameters"),
        ("resource_registry: {My::A: gone.yaml}", "Error unreadable-file gone.yaml"),
        ("resource_registry: {resources: {r: {hooks: pre-create}}}", "Note lifecycle hooks"),
    ];
    for (environment, finding) in cases {
        let outcome = read_files(&[("t.yaml", &hot("parameters: {size: {type: number}}")), ("env", environment)]);
        assert_eq!(outcome.findings(), [finding], "{environment}");
    }
}

#[test]
fn no_secret_stays_in_sources_or_messages() {
    let template = hot("parameters:\n  pin: {type: number, hidden: true, default: s3cret, default: s3cret}");
    let cases = [
        ("env", "parameters: {pin: s3cret}\nparameter_defaults: {pin: s3cret}"),
        ("env", "parameters: {pin: s3cret, pin: s3cret}"),
        ("env", "parameters: {pim: s3cret}"),
        ("env", "parameter: {pin: s3cret}"),
        ("env", "parameter_defaults: {a: &a s3cret}\nparameters: {pin: [*a]}"),
        ("env", "parameters:\n  pin: *s3cret"),
        ("env", "parameters:\n  pin: \"a\n  s3cret: b"),
        ("env", "parameters:\n  pin:s3cret"),
        ("env", "parameters:\n  pin: a #s3cret"),
        ("values", "pin=s3cret"),
        ("values", r#"{"pin": "s3cret",, }"#),
    ];
    for (name, text) in cases {
        let outcome = read_bytes(&[("t.yaml", template.as_bytes()), (name, text.as_bytes())], &[("pin", "s3cret")]);
        let shown = format!("{:?} {:?}", outcome.sources, outcome.diagnostics);
        assert!(outcome.diagnostics.has_errors() && !shown.contains("s3cret"), "{text}: {shown}");
        assert!(
            outcome
                .diagnostics
                .iter()
                .all(|found| found.span == Span::NONE || outcome.sources.text(found.span).is_some())
        );
    }
}
