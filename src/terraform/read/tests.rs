use std::path::{Path, PathBuf};

use super::{Request, Root};
use crate::diagnostics::{Diagnostics, Sources, Span};
use crate::files::{File, FileError, Files, Listed};
use crate::model::{ExprKind, Item, Stack};
use crate::terraform::spell;

struct Memory<'a>(&'a [(&'a str, &'a str)]);

impl Files for Memory<'_> {
    fn read(&self, path: &Path) -> Result<File, FileError> {
        let (_, text) = self.0.iter().find(|(name, _)| Path::new(name) == path).ok_or(FileError::NotFound)?;
        Ok(File { identity: path.to_owned(), bytes: text.as_bytes().into() })
    }

    fn list(&self, folder: &Path) -> Result<Vec<Listed>, FileError> {
        let inside = self.0.iter().filter_map(|(name, _)| Path::new(name).strip_prefix(folder).ok());
        let listed = |path: &Path| Listed {
            name: path.iter().next().unwrap().to_string_lossy().into_owned(),
            is_folder: path.iter().count() > 1,
        };
        Some(inside.map(listed).collect::<Vec<_>>()).filter(|names| !names.is_empty()).ok_or(FileError::NotFound)
    }
}

struct Outcome {
    stack: Option<Stack>,
    sources: Sources,
    /// Each diagnostic as `source: cause; cure`.
    said: Vec<String>,
}

fn read(files: &[(&str, &str)]) -> Outcome {
    let (environment, value_files, parameters) = Default::default();
    let request = Request { root: Root::Folder(PathBuf::new()), environment, value_files, parameters };
    let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
    let stack = super::read(&request, &Memory(files), &mut sources, &mut diagnostics);
    let said = diagnostics.into_iter().map(|found| {
        format!("{}: {}; {}", sources.text(found.span).unwrap_or_default(), found.cause, found.cure.unwrap_or_default())
    });
    Outcome { said: said.collect(), stack, sources }
}

fn written(files: &[(&str, &str)]) -> String {
    let Outcome { stack, sources, said } = read(files);
    assert_eq!(said, [""; 0]);
    crate::terraform::write(&stack.unwrap(), &sources, &[]).files.into_iter().map(|file| file.content).collect()
}

#[test]
fn an_expression_means_what_it_does_to_terraform() {
    for (source, plain) in [
        ("\"${var.x}\"", "var.x"),
        ("var.zones.0.name", "var.zones[0].name"),
        ("a.b.*.c.0", "a.b[*].c[0]"),
        ("a.b.*.c[0]", "(a.b[*].c)[0]"),
        ("a.b[*].c[*].d[0]", "a.b[*].c[*].d[0]"),
        ("resource.a.b.id", "a.b.id"),
        ("core::upper(tofu.workspace)", "upper(terraform.workspace)"),
        ("provider::aws::arn_parse(self.arns...)", "provider::aws::arn_parse(self.arns...)"),
        ("[for var in var.x : var.y]", "[for var in var.x : var.y]"),
        ("{ a = 1, a = 2, \"b\" = 3, \"b\" = 4 }", "{ a = 1, a = 2, b = 3, b = 4 }"),
        ("{ null = 1, (var.k) = 2 }", "{ \"null\" = 1, (var.k) = 2 }"),
        ("12345678901234567890123 - - 0.1", "12345678901234567890123 - -0.1"),
        (r#""\u00e9$${a}%%{b}\\n""#, r#""é$${a}%%{b}\\n""#),
        (r#""%{if var.a}\t%{endif}""#, r#"var.a ? "\t" : """#),
        (r#""a ${~ var.b ~} c""#, r#""a${var.b}c""#),
        ("<<-A\n  a\n\n \n    b\n  A", r#""a\n\n \n  b\n""#),
        ("<<-A\n  a\n${var.b}\n  A", r#""  a\n${var.b}\n""#),
        ("[<<A\nA\n, <<A\n\\n\nA\n]", r#"["", "\\n\n"]"#),
    ] {
        let mut diagnostics = Diagnostics::default();
        let expr = super::expression(source, Span::NONE, &mut diagnostics);
        assert_eq!((expr.as_ref().map(spell).as_deref(), diagnostics.iter().next()), (Some(plain), None), "{source}");
    }
}

#[test]
fn a_mistake_is_placed_and_named() {
    let in_resource = |body: &str| format!("resource \"a\" \"b\" {{\n  {body}\n}}\n");
    let in_variable = |body: &str| format!("variable \"v\" {{\n  {body}\n}}\n");
    for (source, expected) in [
        (in_resource("x = lenght(1)"), "lenght(1): there is no function `lenght`; did you mean `length`?"),
        (in_resource("x = list(1)"), "list(1): the function `list` was replaced in Terraform 0.12"),
        (in_resource("x = True"), "True: this name alone refers to nothing; did you mean `true`?"),
        (in_resource("x = each.item"), "each.item: `each` has no attribute `item`"),
        (in_resource("x = data.a"), "data.a: `data` needs a type and a name"),
        (in_resource("x = 1\n  x = 2"), "x: `x` is set twice"),
        (in_resource("x = \"a\nb\""), "text in quotes cannot take several lines"),
        (in_resource("x = 'a'"), "': text cannot stand in single quotes"),
        (in_resource("x = \u{201c}a\u{201d}"), "this is a typographic quote"),
        (in_resource("x = ${var.a}"), "$: `${` has a meaning only inside quotes"),
        (in_resource("\"x\" = 1"), "\": a name in quotes is syntax that Terraform 0.12 dropped"),
        (in_resource("x = 1,"), ",: a comma after an argument is syntax that Terraform 0.12 dropped"),
        (in_resource("x = 0x1F"), "a hexadecimal number is syntax that Terraform 0.12 dropped"),
        (in_resource("x = 1 y = 2"), "y: a second argument on one line is syntax that Terraform 0.12 dropped"),
        (in_resource("x = { a = 1 b = 2 }"), "b: a second argument on one line"),
        ("variable \"v\"\n{\n}".into(), "a block's brace on the next line is syntax that Terraform 0.12 dropped"),
        (in_resource("x = terraform.env"), "`terraform.env` is syntax that Terraform 0.12 dropped"),
        (in_resource(r#"x = "${f(\"a\")}""#), "takes no backslash"),
        (in_resource(r#"x = "\.""#), "write two backslashes"),
        (in_resource("x = 1 one"), "o: the line must end here"),
        (in_resource("x = 1\0"), "the control character U+0000"),
        (in_resource("x = [1\u{ff0c}2]"), "a full-width character"),
        ("# a\rlocals {\r}\r".into(), "a carriage return alone"),
        (in_resource("tags.a = 1"), "a dot in an argument's name is syntax that Terraform 0.12 dropped"),
        (in_resource("lifecycle = {}"), "lifecycle: `=` after the block `lifecycle` is syntax"),
        (in_resource("lifecycle { ignore_changes = [\"*\"] }"), "write `ignore_changes = all`"),
        (in_resource("lifecycle { prevent_destory = true }"), "did you mean `prevent_destroy`?"),
        (in_resource("lifecycle { prevent_destroy = var.a }"), "var.a: `prevent_destroy` must be a constant"),
        (in_resource("count = 1\n  for_each = {}"), "{}: only one of `count`"),
        (in_resource("depends_on = [1]"), "1: only a reference may stand here"),
        (in_resource("dynamic \"d\" { for_each = [] }"), "this `dynamic` has no `content`"),
        (in_resource(&format!("x = a.b{}", ".c".repeat(500))), "nested too deeply"),
        (in_resource(&format!("x = {}", "[".repeat(500))), "nested too deeply"),
        (in_resource("").repeat(2), "resource `a.b` is declared twice"),
        (in_variable("type = strng"), "strng: this is not a type; did you mean `string`?"),
        (in_variable("type = \"map\""), "a type in quotes is syntax that Terraform 0.12 dropped"),
        (in_variable("default {}"), "default: a block for the argument `default` is syntax"),
        (in_variable("default = upper(\"a\")"), "a default must be a constant"),
        (
            "resorce \"a\" \"b\" {}".into(),
            "resorce: `resorce` cannot stand at the top of a file; did you mean `resource`?",
        ),
        ("resource \"a\" {}".into(), "`resource` takes two labels"),
        ("output \"1st\" { value = 1 }".into(), "`1st` is not a valid name: Terraform 0.12 dropped"),
        ("output \"o\" {}".into(), "this `output` has no `value`"),
        ("locals {\n  a = 1\n".into(), "the text ends before all that it opens is closed"),
        ("module \"m\" { source = \"./gone\" }".into(), "\"./gone\": there is no folder `gone`"),
        ("module \"m\" { source = \"./\" }".into(), "this module calls itself"),
        ("module \"m\" { source = \"a/b/c\" }".into(), "the module `m` is not installed"),
    ] {
        let said = read(&[("main.tf", &source)]).said;
        assert!(matches!(said.as_slice(), [only] if only.contains(expected)), "{source}\n{said:#?}");
    }
}

#[test]
fn reading_goes_on_after_a_mistake() {
    let said = read(&[("a.tf", "locals {"), ("b.tf", "locals {\n a = f(1)\n a = 2\n b = g(2)\n}\n")]).said;
    assert_eq!(said.iter().filter(|line| line.contains("no function") || line.contains("text ends")).count(), 3);
}

#[test]
fn an_override_replaces_arguments_and_blocks_but_merges_a_lifecycle() {
    let base =
        "resource \"a\" \"b\" {\n x = 1\n y = 1\n n { i = 1 }\n n { i = 2 }\n lifecycle { prevent_destroy = true }\n}
        locals { l = 1 }\n terraform {\n backend \"s3\" {}\n}";
    let change = "resource \"a\" \"b\" {\n x = 2\n n { j = 3 }\n lifecycle { create_before_destroy = true }\n}
        locals { l = 2 }\n terraform {\n cloud {}\n}";
    let merged = "resource \"a\" \"b\" {\n x = 2\n y = 1\n n { j = 3 }
        lifecycle {\n prevent_destroy = true\n create_before_destroy = true\n }\n}\n locals { l = 2 }\n terraform {\n cloud {}\n}";
    assert_eq!(written(&[("a_override.tf", change), ("main.tf", base)]), written(&[("main.tf", merged)]));
    assert!(read(&[("override.tf", "output \"o\" { value = 1 }")]).said[0].contains("that no other file has"));
}

#[test]
fn json_says_the_same_as_the_native_syntax() {
    let json = r#"{
        "variable": {"v": {"type": "list(string)", "default": ["${kept}"]}},
        "resource": {"a": {"b": {"count": 2, "x": "${var.v}", "depends_on": ["a.c"]}}},
        "resource": [{"a": {"c": {"provisioner": [{"local-exec": {"when": "destroy", "command": "a${count.index}"}}]}}}]
    }"#;
    let native = "variable \"v\" {\n type = list(string)\n default = [\"$${kept}\"]\n}
        resource \"a\" \"b\" {\n count = 2\n x = var.v\n depends_on = [a.c]\n}
        resource \"a\" \"c\" {\n provisioner \"local-exec\" {\n when = destroy\n command = \"a${count.index}\"\n }\n}";
    assert_eq!(written(&[("main.tf.json", json)]), written(&[("main.tf", native)]));
}

#[test]
fn a_tofu_file_takes_the_place_of_its_twin() {
    let files = [(".#a.tf", "}"), ("a.tf", "locals { a = 1 }"), ("a.tofu", "locals { a = 2 }")];
    assert_eq!(written(&files), "locals {\n  a = 2\n}\n");
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing_but_a_heredoc() {
    let clean = "# About.\nlocals {\n  a = [ # one\n    1,\n  ]\n  b = [for\n x in [] : x]\n}\n";
    assert_eq!(written(&[("a.tf", &format!("\u{feff}{}", clean.replace('\n', "\r\n")))]), written(&[("a.tf", clean)]));
    assert!(read(&[("a.tf", "locals {\r\n  a = <<A\r\nb\r\nA\r\n}\r\n")]).said[0].contains("CRLF"));
}

#[test]
fn a_file_is_embedded_if_its_path_is_constant_and_it_is_there() {
    let module = r#"locals {
        a = file("${path.module}/own.txt")
        b = templatefile("top.txt", { x = 1 })
        c = file("own.txt")
        d = file("${path.module}/${local.a}")
    }"#;
    let files = [
        ("main.tf", "module \"m\" { source = \"./m\" }"),
        ("m/a.tf", module),
        ("m/own.txt", "own"),
        ("top.txt", "${x}!"),
    ];
    let Outcome { stack, sources, .. } = read(&files);
    let shown = |item: &Item| match &item.expressions()[0].kind {
        ExprKind::File(file) => format!("{}: {}", file.path, file.content),
        ExprKind::TemplateFile(file) => {
            format!("{}: {}", file.path, sources.text(file.template.parts()[0].span).unwrap())
        }
        _ => "a call".to_owned(),
    };
    let found: Vec<_> = stack.unwrap().modules["m"].items.iter().map(shown).collect();
    assert_eq!(found, ["m/own.txt: own", "top.txt: x", "a call", "a call"]);
}

#[test]
fn secrets_are_starred_out_even_where_they_do_not_parse() {
    let main = "variable \"key\" {\n sensitive = true\n default = \"tiger\"\n}";
    for values in [
        "key = \"tiger\"",
        "kye = \"tiger\"",
        "key = \"tiger",
        "key: tiger",
        "key = tiger.a.b",
        "key = \"a\"\nkey = \"tiger\"",
    ] {
        let Outcome { stack, sources, said } = read(&[("main.tf", main), ("terraform.tfvars", values)]);
        assert!(stack.is_some() && !format!("{sources:?}{said:?}").contains("tiger"), "{values}");
    }
}

#[test]
fn a_comment_is_kept_wherever_it_stands() {
    let source = "locals {
        a = ( /*?*/ true /*?*/ && false /*?*/ || /*?*/ 4 /*?*/ / /*?*/ (2 /*?*/) > 1 /*?*/) /*?*/
        b = /*?*/ true /*?*/ && /*?*/ !false /*?*/ ? /*?*/ 1 /*?*/ : /*?*/ 2 + 3 /*?*/
        c = merge(/*?*/ {} /*?*/, { /*?*/ k /*?*/ = /*?*/ 1 + 1 /*?*/ }, /*?*/)
        d = [/*?*/ for x in /*?*/ [/*?*/] : /*?*/ x /*?*/ if /*?*/ true /*?*/]
    }
    locals { /*?*/ }
    variable \"v\" { type = object({ /*?*/ a = /*?*/ any }) }";
    let marks = || (0..source.matches("/*?*/").count()).map(|number| format!("c{number}."));
    let result = written(&[(
        "main.tf",
        &marks().fold(source.to_owned(), |text, mark| text.replacen("/*?*/", &format!("/* {mark} */"), 1)),
    )]);
    assert_eq!(marks().filter(|mark| result.matches(mark).count() != 1).collect::<Vec<_>>(), [""; 0], "{result}");
}
