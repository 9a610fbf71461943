use super::{Bench, module_of};
use crate::hot::write::tests::written;

/// Each output stands under the expression that it was raised from.
#[test]
fn what_each_expression_becomes() {
    let expressions: Vec<_> = include_str!("expressions.txt").lines().collect();
    let module = module_of(&expressions);
    let mut bundle = Bench::new(&module).raise();
    for (output, source) in bundle.root.outputs.values_mut().zip(expressions) {
        output.comments = [source.to_owned()].into();
    }
    insta::assert_snapshot!(written(&bundle).files[0].content);
}
