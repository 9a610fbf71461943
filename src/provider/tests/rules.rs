use super::{object, server};
use crate::eval::Val;
use crate::model::Type;
use crate::provider::rules::{Ignoring, broken_promise, invalid_plan, proposed, with_blocks_mended};
use crate::provider::value::{Path, Step};

/// Each `1:a` becomes a rule with that port and that id. `-` is null, and `?` is unknown.
fn with_rules(members: &str) -> Val {
    let rules = regex::Regex::new(r"([\d?]):([a-z?-])").unwrap().replace_all(members, "{port = $1, id = \"$2\"}");
    object(&rules.replace("\"-\"", "null").replace("\"?\"", "?").replace('?', "var.later"))
}

#[test]
fn a_proposal_keeps_what_the_provider_computed() {
    for (prior, config, proposal) in [
        ("id = 1, name = 1, zone = 1", "", "id = 1, zone = 1"),
        ("zone = 1", "zone = 2", "zone = 2"),
        ("single = 1:a", "single = 2:-", "single = 2:a"),
        ("single = 1:a", "", ""),
        ("list = [1:a]", "list = [2:-, 1:-]", "list = [2:a, 1:-]"),
        ("set = [1:a, 2:b]", "set = [2:-, 3:-]", "set = [2:b, 3:-]"),
        ("map = {x = 1:a, y = 2:b}", "map = {y = 3:-, z = 1:-}", "map = {y = 3:b, z = 1:-}"),
        ("nested = [1:a]", "nested = [2:-]", "nested = [2:a]"),
        ("nested = [1:a]", "", ""),
        ("nested = [{port = null, id = 1}]", "", "nested = [{port = null, id = 1}]"),
    ] {
        assert_eq!(
            proposed(&server(), &with_rules(prior), &with_rules(config)),
            with_rules(proposal),
            "{prior} / {config}"
        );
    }
    let deferred = proposed(&server(), &Val::anonymous(&Type::Any), &with_rules("name = 1, list = [1:-]"));
    let expected = with_rules("id = ?, zone = ?, nested = ?, name = 1, list = [1:?]");
    assert_eq!(
        [broken_promise(&server(), &deferred, &expected), broken_promise(&server(), &expected, &deferred)],
        [None, None]
    );
}

#[test]
fn a_plan_must_keep_to_the_configuration() {
    for (prior, config, planned, fault) in [
        ("", "name = ?", "name = ?, id = ?, zone = 1", ""),
        ("name = 1", "name = 2", "name = 1", ""),
        ("", "once = 1", "", ""),
        ("", "set = [1:-], list = [1:-]", "set = [1:?], list = [1:?]", ""),
        ("name = 1", "name = 2", "name = 3", "name"),
        ("name = 1", "", "name = 1", "name"),
        ("", "name = ?", "name = 1", "name"),
        ("", "zone = 1", "zone = ?", "zone"),
        ("", "list = [1:-]", "list = [2:-]", "list[0].port"),
        ("list = [1:a]", "list = []", "list = [1:a]", "list"),
        ("", "", "set = ?", "set"),
        ("", "", "single = 1:a", "single"),
        ("", "map = {x = 1:-}", "map = {y = 1:-}", "map"),
    ] {
        let found = invalid_plan(&server(), &with_rules(prior), &with_rules(config), &with_rules(planned));
        assert_eq!(
            found.map(|path| path.to_string()),
            (!fault.is_empty()).then(|| fault.to_owned()),
            "{config} / {planned}"
        );
    }
    assert_eq!(invalid_plan(&server(), &server().null(), &object(""), &server().null()), Some(Path::default()));
}

#[test]
fn a_result_must_keep_what_the_plan_knew() {
    for (planned, actual, fault) in [
        ("id = ?, list = [1:?], set = ?, tags = {a = ?}", "id = 1, list = [1:a], set = [1:a], tags = {a = 1}", ""),
        ("set = [?:a, 1:a]", "set = [1:a]", ""),
        ("", "list = null", ""),
        ("name = 1", "name = 2", "name"),
        ("name = 1", "name = ?", "name"),
        ("", "tags = {}", "tags"),
        ("tags = {a = 1}", "tags = {a = 2}", "tags[\"a\"]"),
        ("tags = {a = ?}", "tags = {b = 1}", "tags"),
        ("list = [1:?]", "list = [1:a, 2:b]", "list"),
        ("set = [1:?]", "set = [1:a, 1:b]", "set"),
        ("set = [1:?, 2:?]", "set = [1:a, 3:b]", "set"),
    ] {
        let found = broken_promise(&server(), &with_rules(planned), &with_rules(actual));
        assert_eq!(
            found.map(|path| path.to_string()),
            (!fault.is_empty()).then(|| fault.to_owned()),
            "{planned} / {actual}"
        );
    }
}

#[test]
fn what_is_ignored_comes_from_the_prior_object() {
    let path = |steps: &[Step]| Ignoring::Paths(vec![Path(steps.to_vec())]);
    let name = |name: &str| Step::Attribute(name.to_owned());
    let (tag, port) =
        (path(&[name("tags"), Step::Key("a".into())]), path(&[name("list"), Step::Index(1), name("port")]));
    for (ignoring, prior, config, result) in [
        (&tag, "tags = {a = 1, b = 1}", "tags = {a = 2, b = 2}", "tags = {a = 1, b = 2}"),
        (&tag, "tags = {a = 1}", "", "tags = {a = 1}"),
        (&tag, "", "tags = {a = 1}", "tags = {}"),
        (&tag, "tags = {b = 1}", "", ""),
        (&port, "list = [1:a, 2:b]", "list = [3:-, 4:-]", "list = [3:-, 2:-]"),
        (&port, "list = [1:a]", "list = [3:-, 4:-]", "list = [3:-, 4:-]"),
        (&Ignoring::All, "id = 1, zone = 1, list = [1:a]", "name = 1", "zone = 1, list = [1:-]"),
    ] {
        assert_eq!(
            ignoring.config(&server(), &with_rules(prior), &with_rules(config)),
            with_rules(result),
            "{prior} / {config}"
        );
    }
}

#[test]
fn null_in_the_place_of_blocks_becomes_none() {
    assert_eq!(with_blocks_mended(&server(), &object("list = null, set = null, login = null")), object(""));
}
