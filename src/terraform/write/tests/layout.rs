//! How the result reads.

use super::{content, written};
use crate::diagnostics::{Code, Diagnostic, Sources, Span};
use crate::maps::IndexMap;
use crate::model::{
    BinaryOp, Block, Body, BodyItem, Check, Dynamic, Expr, ExprKind, Field, For, Function, Gap, GivenValue, Ignored,
    Input, Item, Module, Number, Presence, Reference, Repetition, Sensitivity, Stack, TemplateFile, Type,
};
use crate::terraform::write::expr::Printer;
use crate::terraform::write::{Role, gaps, page, write};
use crate::tidy::fixtures::{input, item, local, output, read};

fn a() -> Expr {
    read("var.a")
}

fn b() -> Expr {
    read("var.b")
}

fn long(name: &str) -> Expr {
    read(&format!("openstack_networking_secgroup_v2.{name}")).attribute("id")
}

fn printed(expr: &Expr) -> String {
    page::render(&Printer::new(&Sources::default()).argument_value(expr)).trim_end().to_owned()
}

#[test]
fn parentheses_and_quotes_stand_only_where_they_are_needed() {
    use BinaryOp::{Add, Multiply, Subtract};
    for (expr, wanted) in [
        (a().binary(Multiply, b()).binary(Add, a()), "var.a * var.b + var.a"),
        (a().binary(Add, b()).binary(Multiply, a()), "(var.a + var.b) * var.a"),
        (a().binary(Subtract, b().binary(Subtract, a())), "var.a - (var.b - var.a)"),
        (a().or(b()).negated(), "!(var.a || var.b)"),
        (a().choose(b(), a()).attribute("id"), "(var.a ? var.b : var.a).id"),
        (a().splat("id").index(Expr::integer(0)), "(var.a[*].id)[0]"),
        (a().attribute("two words"), r#"var.a["two words"]"#),
        (Expr::template([a()]), "tostring(var.a)"),
        (Expr::template([Expr::text("${x} %{y} $"), a()]), r#""$${x} %%{y} ${"$"}${var.a}""#),
        (Expr::text("a\r\nb\r\nc\u{1b}\r\n"), r#""a\r\nb\r\nc\u001b\r\n""#),
        (
            Expr::list([Expr::object([("for", a()), ("a-b", b()), ("1", a())])]),
            r#"[{ "for" = var.a, a-b = var.b, "1" = var.a }]"#,
        ),
        (ExprKind::SpreadCall(Function::Merge, vec![a()]).into(), "merge(var.a...)"),
    ] {
        assert_eq!(printed(&expr), wanted);
    }
}

#[test]
fn a_heredoc_keeps_its_text() {
    for (expr, wanted) in [
        (Expr::text("a\n\n  b\n"), "<<-EOT\n  a\n\n    b\nEOT"),
        (Expr::text("  a\n  b\n"), "<<EOT\n  a\n  b\nEOT"),
        (Expr::text("cat <<EOT\nEOT\n"), "<<-EOT2\n  cat <<EOT\n  EOT\nEOT2"),
        (Expr::text("a\nb\nc"), "chomp(<<-EOT\n  a\n  b\n  c\nEOT\n)"),
    ] {
        assert_eq!(printed(&expr), wanted);
    }
}

#[test]
fn long_values_break_where_a_person_would_break_them() {
    let row = |port| Expr::object([("protocol", Expr::text("tcp")), ("port", Expr::integer(port))]);
    let bound = || Expr::from(Reference::Bound("group".to_owned()));
    let groups = || Expr::list([long("first"), long("second"), long("third")]);
    let items = vec![
        local("short", a()),
        local("neighbour", b()),
        local(
            "table",
            Expr::object([
                ("ssh", row(22).commented(["Operators only.".to_owned()])),
                ("web", row(80)),
                ("secure", row(443)),
            ]),
        ),
        local("rows", Expr::list([row(1), row(2)])),
        local("choice", long("first").equals(a()).choose(long("second"), long("third"))),
        local("chain", a().choose(long("first"), b().choose(long("second"), long("third")))),
        local("all", long("first").and(long("second")).and(long("third"))),
        local("hugged", Expr::call(Function::Join, [Expr::text(","), groups()])),
        local("spread", Expr::call(Function::Coalesce, [long("first"), long("second"), long("third")])),
        local(
            "each",
            For::map("group", long("first"), bound(), long("second")).only_if(bound().differs(long("third"))).into(),
        ),
    ];
    insta::assert_snapshot!(content(&written(Module { items, ..Module::default() }), "main.tf"), @r#"
    locals {
      short     = var.a
      neighbour = var.b

      table = {
        # Operators only.
        ssh    = { protocol = "tcp", port = 22 }
        web    = { protocol = "tcp", port = 80 }
        secure = { protocol = "tcp", port = 443 }
      }

      rows = [
        { protocol = "tcp", port = 1 },
        { protocol = "tcp", port = 2 },
      ]

      choice = (
        openstack_networking_secgroup_v2.first.id == var.a
        ? openstack_networking_secgroup_v2.second.id
        : openstack_networking_secgroup_v2.third.id
      )

      chain = (
        var.a ? openstack_networking_secgroup_v2.first.id :
        var.b ? openstack_networking_secgroup_v2.second.id :
        openstack_networking_secgroup_v2.third.id
      )

      all = (
        openstack_networking_secgroup_v2.first.id
        && openstack_networking_secgroup_v2.second.id
        && openstack_networking_secgroup_v2.third.id
      )

      hugged = join(",", [
        openstack_networking_secgroup_v2.first.id,
        openstack_networking_secgroup_v2.second.id,
        openstack_networking_secgroup_v2.third.id,
      ])

      spread = coalesce(
        openstack_networking_secgroup_v2.first.id,
        openstack_networking_secgroup_v2.second.id,
        openstack_networking_secgroup_v2.third.id
      )

      each = {
        for group in openstack_networking_secgroup_v2.first.id :
        group => openstack_networking_secgroup_v2.second.id
        if group != openstack_networking_secgroup_v2.third.id
      }
    }
    "#);
}

#[test]
fn meta_arguments_frame_a_block() {
    let arguments = [("name", a()), ("user_data", Expr::text("#!/bin/sh\ntrue\n")), ("key_pair", b())];
    let Item::Resource(mut server) = item("openstack_compute_instance_v2.web", arguments, &["module.db"]) else {
        unreachable!()
    };
    server.comments = ["One line,\nthen another.".to_owned()].into();
    server.repetition = Repetition::Count(Expr::integer(2));
    server.lifecycle.ignore_changes = vec![Ignored::argument("user_data")];
    server.lifecycle.preconditions = vec![Check::new(a(), "Needs \"${a}\".")];
    for iterator in ["network", "nic"] {
        let mut body = Body::default();
        body.set("port", Expr::bound(iterator, Type::Any).attribute("value"));
        let dynamic = Some(Box::new(Dynamic { iterator: iterator.to_owned(), for_each: b() }));
        server.body.0.push(BodyItem::Block(Block { dynamic, ..Block::new("network", body) }));
    }
    let items = vec![Item::Resource(server), item("module.db", [("size", a())], &[])];
    insta::assert_snapshot!(content(&written(Module { items, ..Module::default() }), "main.tf"), @r#"
    # One line,
    # then another.
    resource "openstack_compute_instance_v2" "web" {
      count = 2

      name = var.a

      user_data = <<-EOT
        #!/bin/sh
        true
      EOT

      key_pair = var.b

      dynamic "network" {
        for_each = var.b

        content {
          port = network.value
        }
      }

      dynamic "network" {
        for_each = var.b
        iterator = nic

        content {
          port = nic.value
        }
      }

      depends_on = [module.db]

      lifecycle {
        ignore_changes = [user_data]

        precondition {
          condition     = var.a
          error_message = "Needs \"$${a}\"."
        }
      }
    }

    module "db" {
      source = "./modules/db"

      size = var.a
    }
    "#);
}

#[test]
fn a_constraint_never_converts_what_the_source_would_keep() {
    let optional = |ty, default| Field { ty, presence: Presence::Optional(default) };
    let fields = [
        ("port".to_owned(), optional(Type::Number, 22.into())),
        ("label".to_owned(), optional(Type::Text, crate::model::Value::Null)),
    ];
    for (ty, wanted) in [
        (Type::list(Type::Id.or_null()), "list(string)"),
        (Type::map(Type::list(Type::Any)), "any"),
        (Type::object([("a b".to_owned(), Type::Text)]), "any"),
        (
            Type::Object(IndexMap::from_iter(fields).into()),
            "object({\n  port  = optional(number, 22)\n  label = optional(string)\n})",
        ),
    ] {
        assert_eq!(page::render(&Printer::new(&Sources::default()).constraint(&ty)).trim_end(), wanted);
    }
}

#[test]
fn each_module_has_its_own_files_and_providers() {
    let template = Expr::template([Expr::text("echo ${HOME} "), Expr::bound("who", Type::Text)]);
    let script = TemplateFile { path: "../boot.sh".to_owned(), template, variables: vec![("who".to_owned(), a())] };
    let mut stack = Stack::default();
    stack.root.inputs = vec![input("password", Sensitivity::Secret)];
    stack.given = vec![GivenValue { input: "password".to_owned(), value: "x".into(), span: Span::NONE }];
    let items = vec![item("random_password.p", [], &[]), item("module.leaf", [], &[])];
    let outputs = vec![output("script", ExprKind::TemplateFile(script.into()).into())];
    stack.modules.insert("node".to_owned(), Module { items, outputs, ..Module::default() });

    let configuration = write(&stack, &Sources::default(), &[]);
    let file = |name: &str| content(&configuration, &format!("modules/node/{name}"));
    assert_eq!(file("boot.sh.tftpl"), "echo $${HOME} ${who}");
    assert!(file("outputs.tf").contains(r#"templatefile("${path.module}/boot.sh.tftpl", { who = var.a })"#));
    assert!(file("main.tf").contains(r#"source = "../leaf""#));
    assert!(file("versions.tf").contains("hashicorp/random") && !file("versions.tf").contains("openstack"));
    let values = configuration.files.iter().find(|file| file.path == "terraform.tfvars").unwrap();
    assert_eq!((values.content.as_str(), values.role), ("password = \"x\"\n", Role::Values(Sensitivity::Secret)));
}

#[test]
fn a_gap_quotes_its_source() {
    let mut sources = Sources::default();
    let file = sources.add("a.yaml".to_owned(), "resources:\n  wait:\n    type: Wait\nvalue: {yaql: x}\n".to_owned());
    let (resource, function) = (Span::new(file, 13..33), Span::new(file, 41..50));
    let mut stack = Stack::default();
    stack.root.items = vec![
        Item::Gap(Gap { name: "wait".to_owned(), outline: Default::default(), span: resource }),
        local("value", Expr::gap().at(function)),
    ];
    let infinity = Some(crate::model::Value::Number(Number::Float(f64::INFINITY)));
    stack.root.inputs = vec![Input { default: infinity, ..input("limit", Sensitivity::Plain) }];
    assert_eq!(gaps(&stack), [resource, function, Span::NONE]);

    let loss = Diagnostic::loss(Code::UnsupportedType, resource, "`Wait` is lost").cure("remove it");
    let configuration = write(&stack, &sources, &[loss]);
    insta::assert_snapshot!(["main.tf", "unconverted.tf"].map(|path| content(&configuration, path)).join("\n"), @r#"
    # Not converted:
    #   wait:
    #     type: Wait
    locals {
      unconverted_wait_13 = unconverted("a.yaml:2")
    }

    locals {
      # Not converted:
      #   value: {yaql: x}
      value = unconverted("a.yaml:4")
    }

    # This conversion is partial, and would not build what its source builds.
    # Deal with each point, then remove its marker. Terraform plans nothing while one is left.

    locals {
      # `Wait` is lost
      # help: remove it
      unconverted_1 = unconverted("a.yaml:2")
    }
    "#);
}
