//! One module, from the blocks of its files.

use super::fields::wrong_form;
use super::resource::Call;
use super::syntax::{self, Block};
use super::{Reader, overrides};
use crate::diagnostics::{Code, Diagnostic, Span, Spanned, nearest};
use crate::files::Document;
use crate::maps::HashMap;
use crate::model::{Comments, Home, Item, Local, Mode, Module, Sensitivity};
use crate::terraform::names;

pub const BLOCK_KINDS: [&str; 13] = [
    "resource",
    "data",
    "ephemeral",
    "variable",
    "output",
    "locals",
    "module",
    "provider",
    "terraform",
    "moved",
    "import",
    "removed",
    "check",
];

#[derive(Default)]
struct Draft {
    module: Module,
    /// Where each thing is declared, by how a message names it.
    declared: HashMap<String, Span>,
    /// The comments of blocks that declare nothing.
    remarks: Vec<Spanned<Comments>>,
}

impl Reader<'_> {
    /// `None` if a file does not parse, since all that it declares would be missed.
    pub fn module(&mut self, documents: &[Document]) -> Option<Module> {
        let (mut blocks, mut changes, mut remarks) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_whole = true;
        for document in documents {
            let Some(parsed) = self.configuration(document) else {
                is_whole = false;
                continue;
            };
            let list = if names::is_override(&document.path) { &mut changes } else { &mut blocks };
            list.extend(parsed.items.into_iter().filter_map(|item| self.top_level(item)));
            remarks.extend(parsed.remarks);
        }
        let defaults: Vec<_> = blocks.iter().chain(&changes).filter_map(default_of).collect();
        for change in changes.into_iter().filter(|_| is_whole) {
            overrides::apply(&mut blocks, change, self.diagnostics);
        }
        let mut draft = Draft::default();
        for block in blocks {
            self.add(block, &mut draft);
        }
        let inputs = &draft.module.inputs;
        let is_plain =
            |name: &String| inputs.iter().any(|input| input.name == *name && input.sensitivity == Sensitivity::Plain);
        defaults.iter().filter(|(name, _)| !is_plain(name)).for_each(|(_, span)| self.sources.conceal(*span));
        remarks.extend(draft.remarks);
        draft.module.home = Some(Home { remarks, ..self.home.clone() });
        is_whole.then_some(draft.module)
    }

    fn top_level(&mut self, item: syntax::Item) -> Option<Block> {
        let name = item.name().clone();
        let kind = BLOCK_KINDS.into_iter().find(|kind| *kind == name.value);
        let cure = match (item, kind.or_else(|| nearest(&name.value, BLOCK_KINDS))) {
            (syntax::Item::Block(block), Some(kind)) if kind == name.value => return Some(block),
            (item, Some(kind)) if kind == name.value => {
                self.diagnostics.push(wrong_form(&item));
                return None;
            }
            (syntax::Item::Attribute(attribute), _) => {
                self.sources.conceal(attribute.value.span);
                "put it inside a block; values for variables go in a `.tfvars` file".to_owned()
            }
            (_, Some(near)) => format!("did you mean `{near}`?"),
            (_, None) => format!("a file holds the blocks `{}`", BLOCK_KINDS.join("`, `")),
        };
        self.error(Code::UnknownKey, name.span, format!("`{}` cannot stand at the top of a file", name.value), cure);
        None
    }

    fn add(&mut self, block: Block, draft: &mut Draft) {
        let kind = block.kind.value.clone();
        let alias = block.attribute("alias").filter(|_| kind == "provider").and_then(|alias| alias.as_text());
        let name = block.labels.iter().map(|label| label.value.as_str()).chain(alias).collect::<Vec<_>>().join(".");
        if !name.is_empty() && !self.declare(draft, format!("{kind} `{name}`"), block.span) {
            return;
        }
        let module = &mut draft.module;
        match kind.as_str() {
            "resource" => module.items.extend(self.resource(block, Mode::Managed).map(Item::Resource)),
            "data" => module.items.extend(self.resource(block, Mode::Data).map(Item::Resource)),
            "ephemeral" => module.items.extend(self.resource(block, Mode::Ephemeral).map(Item::Resource)),
            "variable" => module.inputs.extend(self.variable(block)),
            "output" => module.outputs.extend(self.output(block)),
            "module" => {
                if let Some(Call { mut call, source, source_span }) = self.module_call(block) {
                    call.module = source.and_then(|source| self.called(&call, &source, source_span));
                    module.items.push(Item::Call(call));
                }
            }
            "provider" => module.providers.extend(self.provider(block)),
            "check" => module.checks.extend(self.check_group(block)),
            "moved" => module.state_changes.push(self.state_change(block, Self::moved)),
            "import" => module.state_changes.push(self.state_change(block, Self::import)),
            "removed" => module.state_changes.push(self.state_change(block, Self::removed)),
            "terraform" => {
                let settings = self.settings(block);
                for required in &settings.required_providers {
                    self.declare(draft, format!("the required provider `{}`", required.name), required.span);
                }
                if let Some(backend) = &settings.backend {
                    self.declare(draft, "the backend".to_owned(), backend.span);
                }
                draft.module.settings.push(settings);
            }
            _ => self.locals(block, draft),
        }
    }

    fn locals(&mut self, mut block: Block, draft: &mut Draft) {
        self.labels(&block, []);
        if let Some(first) = block.items.first_mut() {
            first.comments_mut().splice(..0, block.comments);
        } else if !block.comments.is_empty() {
            draft.remarks.push(Spanned::new(block.comments, block.span));
        }
        for argument in self.arguments(block.items) {
            if self.declare(draft, format!("the local value `{}`", argument.name), argument.span) {
                let (name, value, comments, span) = (argument.name, argument.value, argument.comments, argument.span);
                draft.module.items.push(Item::Local(Local { name, value, comments, span }));
            }
        }
    }

    /// Whether this is the first declaration of `what`.
    fn declare(&mut self, draft: &mut Draft, what: String, span: Span) -> bool {
        let Some(&first) = draft.declared.get(&what) else { return draft.declared.insert(what, span).is_none() };
        let error = Diagnostic::error(Code::DuplicateKey, span, format!("{what} is declared twice"));
        self.diagnostics.push(error.related(first, "it is first declared here").cure("rename or remove one of them"));
        false
    }
}

fn default_of(block: &Block) -> Option<(String, Span)> {
    let name = block.labels.first().filter(|_| block.kind.value == "variable")?;
    Some((name.value.clone(), block.attribute("default")?.span))
}
