use super::{Bounds, Member, Nesting, decode, object, rule, server, shape};
use crate::provider::value::{Path, first_unknown, is_same, marks};

#[test]
fn a_body_becomes_an_object_with_every_member() {
    for (body, members) in [
        ("", ""),
        ("name = 5\ntags = {a = true}\nid = null", r#"name = "5", tags = {a = "true"}"#),
        ("single { port = \"1\" }", "single = {port = 1, id = null}"),
        ("set { port = 2 }\nset { port = 2 }", "set = [{port = 2, id = null}]"),
        ("map a { port = 1 }", "map = {a = {port = 1, id = null}}"),
        ("nested = [{port = 1}]", "nested = [{port = 1, id = null}]"),
        ("route { to = 1 }", "route = [{to = 1, via = null}]"),
        ("route = []", "route = []"),
        ("dynamic single {\nfor_each = []\ncontent { port = 1 }\n}", ""),
        (
            "list { port = 9 }\ndynamic list {\nfor_each = {b = 2, a = 1}\niterator = it\ncontent { port = it.value }\n}",
            "list = [for port in [9, 1, 2] : {port = port, id = null}]",
        ),
        // As JSON gives them.
        (
            "list = [{port = 1}]\nmap = {a = {port = 2}}",
            "list = [{port = 1, id = null}], map = {a = {port = 2, id = null}}",
        ),
    ] {
        let decoded = decode(&server(), body).unwrap();
        assert!(is_same(&decoded, &object(members)), "{body}");
    }
}

#[test]
fn blocks_of_unknown_number_are_unknown_as_a_whole() {
    let body = "list { port = 1 }\ndynamic list {\nfor_each = var.later\ncontent { port = list.value.port }\n}";
    assert_eq!(first_unknown(&decode(&server(), body).unwrap()), Path::attribute("list"));
}

#[test]
fn the_schemas_marks_join_those_of_the_values() {
    let decoded = decode(&server(), "set { port = sensitive(1) }\nlist { port = sensitive(1) }").unwrap();
    assert_eq!(
        marks::paths(&decoded).iter().map(Path::to_string).collect::<Vec<_>>(),
        ["list[0].port", "login.key", "set"]
    );
}

#[test]
fn each_mistake_is_located() {
    for (body, said) in [
        ("nmae = 1", "[nmae] `server` has no argument `nmae` / did you mean `name`?"),
        ("lists {}", "[lists] `server` has no block `lists` / did you mean `list`?"),
        ("name = []", "[[]] `name` needs text, but gets a list"),
        ("id = 1", "[id] `id` cannot be set"),
        ("single {}", "[single] `single` needs the argument `port`"),
        ("nested = [{}]", "needs the attribute `port`"),
        ("login {}\nlogin {}", "the number of `login` blocks must be at most 1, but is 2"),
        ("dynamic list {\nfor_each = range(4)\ncontent { port = 1 }\n}", "must be at most 3, but is 4"),
        ("dynamic list {\nfor_each = var.later\ncontent { prot = 1 }\n}", "did you mean `port`?"),
        ("dynamic list {\nfor_each = null\ncontent { port = 1 }\n}", "needs a list or a map"),
        ("list = var.later", "`list` is a block, not an argument"),
        ("tags {}", "`tags` is an argument, not a block"),
        ("nested { port = 1 }", "`nested` is an argument, not a block"),
        ("route = []\nroute {}", "both as an argument and as a block"),
        ("map { port = 1 }", "takes one label"),
        ("list a { port = 1 }", "takes no label"),
        ("map a { port = 1 }\nmap a { port = 2 }", "has no label of its own"),
    ] {
        let mistakes = decode(&server(), body).unwrap_err();
        assert!(mistakes.contains(said), "{body}: {mistakes}");
    }
    let needy = shape([("list", Member::block(rule(Nesting::List), Bounds { least: 1, most: None }))]);
    assert!(decode(&needy, "").unwrap_err().contains("must be at least 1, but is 0"));
}
