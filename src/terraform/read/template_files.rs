//! Parses the templates of `template_file`, for a target that has no provider to render them.

use crate::diagnostics::{Diagnostics, Sources, Span};
use crate::model::{BodyItem, Expr, ExprKind, Function, Item, Reference, Resource, Stack, TemplateFile};

/// Gives each the argument `rendered`, if its template and the names of its variables are written out.
pub fn render_template_files(stack: &mut Stack, sources: &mut Sources, diagnostics: &mut Diagnostics) {
    let modules = stack.modules.values_mut().chain([&mut stack.root]);
    for item in modules.flat_map(|module| module.items.iter_mut().chain(&mut module.lookups)) {
        if let Item::Resource(resource) = item
            && resource.address.type_name == "template_file"
            && let Some(rendered) = rendered(resource, sources, diagnostics)
        {
            resource.body.set("rendered", rendered);
        }
    }
}

fn rendered(resource: &Resource, sources: &mut Sources, diagnostics: &mut Diagnostics) -> Option<Expr> {
    let (source, variables) = (resource.body.get("template")?, variables(resource)?);
    let mut parsed = |name: &str, text: &str| {
        let whole = Span::new(sources.add(name.to_owned(), text.to_owned()), 0..text.len());
        super::template(text, whole, diagnostics)
    };
    let rendered = match &source.kind {
        ExprKind::File(file) => {
            let template = parsed(&file.path, &file.content)?;
            ExprKind::TemplateFile(Box::new(TemplateFile { path: file.path.clone(), template, variables })).into()
        }
        ExprKind::Text(text) => {
            let template = parsed(&format!("template_file.{}", resource.address.label), text)?;
            let fill = |text: Expr, (name, value): (String, Expr)| text.substitute(&Reference::Bound(name), &value);
            Expr::template([variables.into_iter().fold(template, fill)])
        }
        _ => return None,
    };
    Some(rendered.at(source.span))
}

/// The provider makes text of each. Before Terraform 0.12 they were a block.
fn variables(resource: &Resource) -> Option<Vec<(String, Expr)>> {
    let as_text = |name: &str, value: &Expr| (name.to_owned(), value.clone().through(Function::ToString).simplified());
    if let Some(map) = resource.body.get("vars") {
        return map.as_map()?.iter().map(|entry| Some(as_text(entry.key.as_text()?, &entry.value))).collect();
    }
    let items = resource.body.blocks("vars").flat_map(|block| &block.body.0);
    items
        .map(|item| match item {
            BodyItem::Argument(argument) => Some(as_text(&argument.name, &argument.value)),
            BodyItem::Block(_) => None,
        })
        .collect()
}
