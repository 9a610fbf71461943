//! The Terraform examples.

use super::support::in_repository;
use crate::{Project, Run};

fn example(arguments: &str) -> Run {
    let run = Project::copy_of(&in_repository("examples")).run(arguments).exits(0);
    assert_eq!(run.stderr, "", "{arguments}");
    run
}

#[test]
fn they_pass_check() {
    example("check tencent rke").prints("2 of 2");
}

#[test]
fn their_graphs() {
    insta::assert_snapshot!("tencent-mermaid", example("graph tencent --format mermaid").stdout);
    insta::assert_snapshot!("rke-dot", example("graph rke").stdout);
}
