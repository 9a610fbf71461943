#[test]
fn dump() {
    let expressions: Vec<_> = include_str!("expressions.txt").lines().collect();
    let module = super::module_of(&expressions);
    let mut bundle = super::Bench::new(&module).raise();
    for (o, e) in bundle.root.outputs.values_mut().zip(&expressions) {
        o.comments = vec![e.to_string()];
    }
    std::fs::write(
        "/tmp/hx_dump.yaml",
        &crate::hot::write::write(&bundle, None, &mut Default::default()).files[0].content,
    )
    .unwrap();
}
