//! `terraform_data` and `terraform_remote_state`, and with them the rules that need no plugin.

use std::fs;

use serde_json::value::RawValue;
use stackport::provider::{Action, Attributes, Change, Force, Path, Source, Stored, marks};

use super::support::{Bench, part, run, value};

const DATA: &str = "terraform_data";

pub fn stored(version: i64, attributes: &str) -> Stored {
    let attributes = Attributes::Json(RawValue::from_string(attributes.to_owned()).unwrap());
    Stored { schema_version: version, attributes, sensitive_attributes: Vec::new(), private: Vec::new() }
}

#[test]
fn each_edit_gives_the_action_that_terraform_takes() {
    run(async {
        let mut bench = Bench::new("terraform").await;
        let object = bench.build(DATA, "input = {a = 1}\ntriggers_replace = [1]", None).await;
        assert_eq!(part(&object.value, "output"), value("{a = 1}"));
        for (input, trigger, lifecycle, action) in [
            ("{a = 1}", "[1]", "", Action::None),
            ("{a = 2}", "[1]", "", Action::Update),
            ("var.later", "[1]", "", Action::Update),
            ("{a = sensitive(1)}", "[1]", "", Action::Update),
            ("{a = 1}", "[2]", "", Action::Replace),
            ("{a = 1}", "tolist([1])", "", Action::Replace),
            ("{a = 1}", "var.later", "", Action::Replace),
            ("{a = 2}", "[1]", "ignore_changes = [input.a]", Action::None),
            ("{a = 2, b = 1}", "[1]", "ignore_changes = [input.a]", Action::Update),
            ("{a = 2, b = 1}", "[1]", "ignore_changes = [input[\"a\"]]", Action::None),
            ("{a = 2}", "[2]", "ignore_changes = all", Action::None),
        ] {
            let body = format!("input = {input}\ntriggers_replace = {trigger}\nlifecycle {{\n{lifecycle}\n}}");
            assert_eq!(bench.change(DATA, &body, Some(&object)).await.action, action, "{body}");
        }
    });
}

#[test]
fn a_replacement_is_built_from_the_configuration_alone() {
    run(async {
        let mut bench = Bench::new("terraform").await;
        let old = bench.build(DATA, "input = 1", None).await;
        let body = "input = 2\ntriggers_replace = 1\nlifecycle { ignore_changes = [input] }";
        assert_eq!(bench.change(DATA, body, Some(&old)).await.replace_paths, [Path::attribute("triggers_replace")]);
        let new = bench.build(DATA, body, Some(&old)).await;
        assert_eq!(part(&new.value, "output"), value("2"));
        assert_ne!(part(&new.value, "id"), part(&old.value, "id"));

        for force in [Force::Replace, Force::Tainted] {
            let change = bench.plan(DATA, "input = 1", Some(&old), force).await.unwrap();
            assert_eq!((change.action, &change.before), (Action::Replace, &old.value));
            assert!(part(&change.after, "id").is_unknown());
        }
    });
}

#[test]
fn a_saved_change_applies_only_what_it_showed() {
    run(async {
        let mut bench = Bench::new("terraform").await;
        let change = bench.change(DATA, "input = [sensitive(1), var.later]", None).await;
        let change: Change = serde_json::from_str(&serde_json::to_string(&change).unwrap()).unwrap();
        assert_eq!(marks::paths(&change.after)[0].to_string(), "input[0]");

        let built = bench.apply(DATA, "input = [sensitive(1), true]", None, &change).await.object.unwrap();
        assert_eq!(part(&built.value, "output"), value("[1, true]"));
        for (body, said) in [
            ("input = [2, true]", "[input] it: `input` is no longer what the plan showed"),
            ("input = [1, var.later]", "[input] it: `input` is still unknown"),
        ] {
            let applied = bench.apply(DATA, body, None, &change).await;
            assert!(!applied.succeeded && applied.object.is_none());
            bench.expect(said);
        }
    });
}

#[test]
fn an_object_is_stored_as_opentofu_stores_it() {
    run(async {
        let mut bench = Bench::new("terraform").await;
        let kind = bench.provider.resource(DATA, &mut bench.report).unwrap();
        let imported = kind.import("x", &mut bench.report).await.unwrap();
        let object = bench.build(DATA, "input = [tomap({k = sensitive(2.5)}), null]", Some(&imported)).await;
        let Stored { attributes: Attributes::Json(json), sensitive_attributes, .. } = kind.store(&object) else {
            panic!()
        };
        let kept = r#"{"value":[{"k":2.5},null],"type":["tuple",[["map","number"],"dynamic"]]}"#;
        assert_eq!(json.get(), format!(r#"{{"id":"x","input":{kept},"output":{kept},"triggers_replace":null}}"#));
        let steps = [
            r#"{"type":"get_attr","value":"input"}"#,
            r#"{"type":"index","value":{"value":0,"type":"number"}}"#,
            r#"{"type":"index","value":{"value":"k","type":"string"}}"#,
        ];
        assert_eq!(serde_json::to_string(&sensitive_attributes).unwrap(), format!("[[{}]]", steps.join(",")));

        let applied = kind.destroy(&object, &mut bench.report).await;
        assert!(applied.succeeded && applied.object.is_none());
    });
}

#[test]
fn a_null_resource_moves_in_and_a_bad_state_is_refused() {
    run(async {
        let mut bench = Bench::new("terraform").await;
        let kind = bench.provider.resource(DATA, &mut bench.report).unwrap();
        let (null, old) = (Source::implied("null"), stored(0, r#"{"id": "7", "triggers": {"a": "b"}}"#));
        let moved = kind.moved_from(&null, "null_resource", &old, &mut bench.report).await.unwrap();
        assert_eq!(bench.change(DATA, r#"triggers_replace = {a = "b"}"#, Some(&moved)).await.action, Action::None);

        assert!(kind.moved_from(&null, "other", &old, &mut bench.report).await.is_none());
        bench.expect("only a `null_resource` can become");
        assert!(kind.upgrade(&stored(1, "{}"), &mut bench.report).await.is_none());
        bench.expect("a newer provider");
        assert!(kind.upgrade(&stored(0, r#"{"id": []}"#), &mut bench.report).await.is_none());
        bench.expect("do not fit its type");
    });
}

#[test]
fn a_wrong_name_gets_the_nearest() {
    run(async {
        let mut bench = Bench::new("terraform").await;
        for (type_name, body, said) in [
            ("terraform_date", "", "has no resource type `terraform_date` / did you mean `terraform_data`?"),
            ("terraform_remote_state", "", "declare it with `data`"),
            (
                DATA,
                "lifecycle { ignore_changes = [imput] }",
                "`imput`, which the resource does not have / did you mean `input`?",
            ),
        ] {
            assert!(bench.plan(type_name, body, None, Force::No).await.is_none());
            bench.expect(said);
        }
    });
}

#[test]
fn the_outputs_of_another_state_are_read() {
    run(async {
        let mut bench = Bench::new("terraform").await;
        let state = r#"{"version": 4, "outputs": {"ids": {"value": ["b", "a"], "type": ["set", "string"]}}}"#;
        fs::write(bench.folder.path().join("other.tfstate"), state).unwrap();
        let body = "backend = \"local\"\nconfig = {path = \"other.tfstate\"}\ndefaults = {ids = 0, more = 1}";
        let read = bench.read("terraform_remote_state", body).await.unwrap();
        assert_eq!(part(&read, "outputs"), value(r#"{ids = ["a", "b"], more = 1}"#));

        for (body, said) in [
            ("backend = \"s3\"", "[backend] it: only a state in a local file"),
            ("backend = \"local\"\nworkspace = \"w\"", "terraform.tfstate.d/w/terraform.tfstate cannot be read"),
            ("backend = \"local\"\nconfig = {pth = \"x\"}", "[config] it: `config` takes only"),
        ] {
            assert!(bench.read("terraform_remote_state", body).await.is_none());
            bench.expect(said);
        }
    });
}
