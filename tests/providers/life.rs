//! The life of an instance, on real providers.

use std::fs;

use stackport::diagnostics::Span;
use stackport::provider::{Action, Force, Path, Source, marks};

use super::builtin::stored;
use super::support::{Bench, part, run, value};

#[test]
#[ignore = "needs $STACKPORT_TEST_PLUGINS"]
fn a_file_is_built_replaced_lost_and_destroyed() {
    run(async {
        let mut bench = Bench::new("local").await;
        let (file, kind) =
            (bench.folder.path().join("a"), bench.provider.resource("local_file", &mut bench.report).unwrap());
        let body = |content: &str| format!("filename = \"a\"\ncontent = {content}");
        let object = bench.build("local_file", &body("5"), None).await;
        assert_eq!(fs::read_to_string(&file).unwrap(), "5");
        assert_eq!(bench.change("local_file", &body("\"5\""), Some(&object)).await.action, Action::None);

        let change = bench.change("local_file", &body("var.later"), Some(&object)).await;
        assert_eq!((change.action, &change.replace_paths[..]), (Action::Replace, &[Path::attribute("content")][..]));
        let doomed = kind.plan_destroy(&object, &mut bench.report).await.unwrap();
        assert!(kind.destroy(&doomed, &mut bench.report).await.succeeded && !file.exists());
        assert!(kind.refresh(&object, &mut bench.report).await.unwrap().is_none());

        let large = body(r#"join("", [for n in range(1000) : format("%6000d", n)])"#);
        assert!(bench.apply("local_file", &large, Some(&object), &change).await.succeeded, "{}", bench.said());
        let read = bench.read("local_file", "filename = \"a\"").await.unwrap();
        assert_eq!(part(&read, "content").as_text().unwrap().len(), 6_000_000);
        bench.provider.close().await;
    });
}

#[test]
#[ignore = "needs $STACKPORT_TEST_PLUGINS"]
fn a_providers_error_points_at_the_argument_and_quotes_no_secret() {
    run(async {
        let mut bench = Bench::new("local").await;
        let body = "filename = \"a\"\ncontent = \"\"\nfile_permission = \"rwx\"";
        assert!(bench.plan("local_file", body, None, Force::No).await.is_none());
        bench.expect("[file_permission] it: `file_permission`: ");

        fs::write(bench.folder.path().join("hunter2"), "").unwrap();
        let body = "filename = sensitive(\"hunter2/a\")\ncontent = \"\"";
        let change = bench.change("local_file", body, None).await;
        let applied = bench.apply("local_file", body, None, &change).await;
        assert!(!applied.succeeded && applied.object.is_none());
        bench.expect("open (sensitive): not a directory");
    });
}

#[test]
#[ignore = "needs $STACKPORT_TEST_PLUGINS"]
fn one_key_of_a_map_can_be_ignored() {
    run(async {
        let mut bench = Bench::new("null").await;
        let object = bench.build("null_resource", "triggers = {a = 1, b = 1}", None).await;
        for (triggers, action) in
            [("{a = 2, b = 1}", Action::None), ("{b = 1, c = 1}", Action::None), ("{a = 1, b = 2}", Action::Replace)]
        {
            let body =
                format!("triggers = {triggers}\nlifecycle {{ ignore_changes = [triggers[\"a\"], triggers[\"c\"]] }}");
            assert_eq!(bench.change("null_resource", &body, Some(&object)).await.action, action, "{body}");
        }
        let dotted = "triggers = {a = 2, b = 1}\nlifecycle { ignore_changes = [triggers.a] }";
        assert_eq!(bench.change("null_resource", dotted, Some(&object)).await.action, Action::Replace);
        bench.expect("[triggers.a] `ignore_changes` ignores nothing here");
    });
}

#[test]
#[ignore = "needs $STACKPORT_TEST_PLUGINS"]
fn old_states_are_upgraded_and_objects_imported() {
    run(async {
        let mut bench = Bench::new("random").await;
        let kind = bench.provider.resource("random_password", &mut bench.report).unwrap();
        let old = stored(0, r#"{"id": "none", "length": 3, "number": true, "result": "abc"}"#);
        let upgraded = kind.upgrade(&old, &mut bench.report).await.unwrap();
        assert_eq!(part(&upgraded.value, "numeric"), value("true"));
        assert_eq!(marks::paths(&upgraded.value), ["bcrypt_hash", "result"].map(Path::attribute));

        let kind = bench.provider.resource("random_integer", &mut bench.report).unwrap();
        let imported = kind.import("9007199254740993,1,9007199254740999", &mut bench.report).await.unwrap();
        assert_eq!(part(&imported.value, "result"), value("9007199254740993"));
        assert!(kind.import("nonsense", &mut bench.report).await.is_none());
        bench.expect("Import Random Integer Error");
        assert!(kind.moved_from(&Source::implied("null"), "null_resource", &old, &mut bench.report).await.is_none());
        bench.expect("Unable to Move Resource State");
    });
}

#[test]
#[ignore = "needs $STACKPORT_TEST_PLUGINS"]
fn an_update_keeps_the_object_and_blocks_reach_the_provider() {
    run(async {
        let mut bench = Bench::new("time").await;
        let before = bench.build("time_sleep", "create_duration = \"1ms\"", None).await;
        assert_eq!(bench.change("time_sleep", "create_duration = \"2ms\"", Some(&before)).await.action, Action::Update);
        let after = bench.build("time_sleep", "create_duration = \"2ms\"", Some(&before)).await;
        assert_eq!(part(&after.value, "id"), part(&before.value, "id"));

        let mut bench = Bench::new("tls").await;
        let key = part(&bench.build("tls_private_key", "algorithm = \"ED25519\"", None).await.value, "private_key_pem");
        let subject = "dynamic subject {\nfor_each = [\"x\"]\ncontent { common_name = subject.value }\n}";
        let body = format!("private_key_pem = {}\n{subject}", key.revealed());
        let request = bench.build("tls_cert_request", &body, None).await;
        assert_eq!(part(&request.value, "subject.0.common_name"), value("\"x\""));
        assert_eq!(bench.change("tls_cert_request", &body, Some(&request)).await.action, Action::None);
    });
}

#[test]
#[ignore = "needs $STACKPORT_TEST_PLUGINS"]
fn an_ephemeral_value_is_sensitive_as_a_whole() {
    run(async {
        let mut bench = Bench::new("random").await;
        let kind = bench.provider.ephemeral("random_password", &mut bench.report).unwrap();
        let (config, _) = bench.decode("length = 12", |block, evaluation| kind.config(&block.body, evaluation));
        assert!(part(&kind.deferred(&config), "result").is_unknown());
        let mut lease = kind.open(&config, &mut bench.report).await.unwrap();
        assert!(lease.value.is_sensitive() && part(&lease.value, "result").as_text().unwrap().len() == 12);
        assert!(kind.renew(&mut lease, &mut bench.report).await);
        lease.renew_at = Some(std::time::SystemTime::UNIX_EPOCH);
        assert!(!kind.renew(&mut lease, &mut bench.report).await);
        bench.expect("Renew Not Implemented");
        assert!(kind.close(lease, &mut bench.report).await);
    });
}

#[test]
#[ignore = "needs $STACKPORT_TEST_PLUGINS"]
fn functions_are_called_from_within_the_runtime() {
    run(async {
        let bench = Bench::unconfigured("time").await;
        let call = |name, arguments| bench.provider.call(name, value(arguments).as_items().unwrap(), Span::NONE);
        let parsed = call("rfc3339_parse", r#"[sensitive("2024-02-29T00:00:00Z")]"#).unwrap();
        assert!(parsed.is_sensitive() && part(&parsed, "year_day") == value("60"));
        for (name, arguments, said) in [
            ("rfc3339_pars", "[]", "did you mean `rfc3339_parse`?"),
            ("rfc3339_parse", "[]", "must be 1, but is 0"),
            ("rfc3339_parse", "[[]]", "needs text"),
            ("rfc3339_parse", "[null]", "must not be null"),
            ("rfc3339_parse", r#"[sensitive("hunter2")]"#, r#""(sensitive)" is not a valid"#),
        ] {
            let words = super::support::words(&call(name, arguments).unwrap_err());
            assert!(words.contains(said), "{words}");
        }
    });
}
