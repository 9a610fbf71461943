//! Gives a module that was written in Terraform its own files again, each with its blocks in their order.

use std::collections::BTreeMap;
use std::path::Path;

use super::doc::Doc;
use super::expr::Printer;
use super::{Location, names};
use crate::diagnostics::{Sources, Span};
use crate::model::{Home, Item, Module};

const MAIN_FILE: &str = "main.tf";

impl Printer<'_> {
    /// The blocks of each file.
    pub(super) fn as_read(&mut self, module: &Module, home: &Home, location: &Location) -> BTreeMap<String, Vec<Doc>> {
        let mut blocks: Vec<(Span, Doc)> = Vec::new();
        blocks.extend(home.remarks.iter().map(|remark| (remark.span, Doc::comments(&remark.value))));
        blocks.extend(module.settings.iter().map(|each| (each.span, self.settings(each))));
        blocks.extend(module.providers.iter().map(|each| (each.span, self.provider(each))));
        blocks.extend(module.inputs.iter().map(|each| (each.span, self.variable(each))));
        blocks.extend(module.outputs.iter().map(|each| (each.span, self.output(each))));
        blocks.extend(module.checks.iter().map(|each| (each.span, self.check_group(each))));
        blocks.extend(module.state_changes.iter().map(|each| (each.span, self.state_change(each))));
        let others: Vec<_> = blocks.iter().map(|(span, _)| *span).collect();
        let share_a_block = |above: &Item, below: &Item| match (above, below) {
            (Item::Local(above), Item::Local(below)) => {
                above.span.file == below.span.file && !others.iter().any(|span| (above.span..below.span).contains(span))
            }
            _ => false,
        };
        for run in module.items.chunk_by(share_a_block) {
            blocks.extend(run.iter().map(Item::span).zip(self.items(run, location)));
        }
        blocks.sort_by_key(|(span, _)| (span.file, span.range().start));

        let mut files = BTreeMap::<_, Vec<_>>::new();
        for (span, block) in blocks {
            files.entry(file_name(span, self.sources)).or_default().push(block);
        }
        if files.is_empty() {
            files.insert(MAIN_FILE.to_owned(), vec![Doc::EMPTY]);
        }
        files
    }
}

/// Overrides are merged by now, so what is left of them is no override.
fn file_name(span: Span, sources: &Sources) -> String {
    let path = sources.get(span.file).map(|file| Path::new(&file.name)).filter(|path| !names::is_override(path));
    let name =
        path.and_then(Path::file_name).and_then(|name| name.to_str()).filter(|name| names::is_configuration(name));
    name.map_or_else(|| MAIN_FILE.to_owned(), |name| format!("{}.tf", names::stem(name)))
}
