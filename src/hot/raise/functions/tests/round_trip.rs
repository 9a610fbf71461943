//! HOT to Terraform and back gives functions that lower to the same expressions again.

use std::fs;
use std::path::{Path, PathBuf};

use super::super::expansions::canonical;
use super::{Bench, local, module};
use crate::diagnostics::{Diagnostics, Sources};
use crate::hot::lower::{StackName, lower};
use crate::hot::template::Bundle;
use crate::hot::write::tests::{bundle, read_back, written};
use crate::model::{Expr, ExprKind, Item, Module, Output, Stack};
use crate::output::Role;
use crate::terraform;

fn stack_name() -> StackName {
    StackName { default: "stack".to_owned(), given: None }
}

fn lowered(bundle: &Bundle) -> Option<Stack> {
    let mut diagnostics = Diagnostics::default();
    let stack = lower(bundle, &stack_name(), &mut diagnostics);
    let has_resources = stack.root.items.iter().any(|item| !matches!(item, Item::Local(_)));
    (!diagnostics.blocks() && !has_resources).then_some(stack)
}

/// The module as it is read from the text that it is written as.
fn through_terraform(stack: &Stack) -> Module {
    let files = terraform::write(stack, &Sources::default(), &[]).files;
    let source: String =
        files.iter().filter(|file| file.role == Role::Root).map(|file| file.content.as_str()).collect();
    module(&source, &files.iter().map(|file| (file.path.as_str(), file.content.as_str())).collect::<Vec<_>>())
}

fn written_out(expr: &Expr, module: &Module) -> Expr {
    expr.clone().rewrite(&mut |part| match (part.as_reference().and_then(|name| local(module, name)), &part.kind) {
        (Some(value), _) => written_out(value, module),
        (_, ExprKind::Template(parts)) => Expr::template(parts.clone()),
        _ => part,
    })
}

/// The outputs that come back as other expressions, and the number of the rest.
fn changed_outputs(path: &Path) -> (Vec<String>, usize) {
    let (text, script) = (fs::read_to_string(path).unwrap(), fs::read_to_string(path.with_file_name("boot.sh")));
    let Some(stack) = lowered(&bundle(&[("template.yaml", &text), ("boot.sh", &script.unwrap_or_default())])) else {
        return (Vec::new(), 0);
    };
    let read = through_terraform(&stack);
    let raised = Bench::new(&read).raise();
    let hot = written(&raised);
    let again = lower(&read_back(&hot), &stack_name(), &mut Diagnostics::default()).root;
    let form = |output: &Output, module| canonical(written_out(&output.value, module));
    let pairs = stack.root.outputs.iter().zip(&again.outputs);
    let changed = pairs.filter(|(first, second)| form(first, &stack.root) != form(second, &again));
    let changed: Vec<_> = changed.map(|(first, _)| first.name.clone()).collect();
    let same = again.outputs.len() - changed.len();
    (changed, same)
}

fn project() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn each_function_comes_back() {
    let paths = ["choices", "collections", "text"].map(|name| project().join(format!("tests/functions/{name}.yaml")));
    let (changed, same): (Vec<_>, Vec<_>) = paths.iter().map(|path| changed_outputs(path)).unzip();
    let in_other_words = ["verdicts", "entries", "filtered", "paired", "script_per_zone", "json", "url_without_host"];
    assert_eq!(changed.concat(), in_other_words);
    assert!(same.iter().sum::<usize>() > 20);
}

#[test]
#[ignore = "needs the cases in ../shared"]
fn each_shared_case_comes_back() {
    let templates = glob::glob(&project().join("../shared/cases/*/template.yaml").to_string_lossy()).unwrap();
    let (changed, same): (Vec<_>, Vec<_>) = templates.map(|path| changed_outputs(&path.unwrap())).unzip();
    // These are folded, or were yaql.
    assert_eq!(changed.concat(), ["nodes", "members", "paired", "chosen", "quorum"]);
    assert!(same.iter().sum::<usize>() > 30);
}
