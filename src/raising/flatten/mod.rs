//! Writes a module's locals and data sources where they are read, and settles how each resource is repeated.
//!
//! Afterwards a body has arguments alone, a block being an item of a list. A resource is built once, or under a
//! condition ([`Repetition::Enabled`]), or is a group ([`Repetition::Count`]). An expression names a resource that is
//! no group as if it were not repeated.

mod blocks;
mod instances;

use petgraph::graph::{DiGraph, NodeIndex};

pub use blocks::to_arguments;
pub use instances::{Labels, comments, repeated, unroll};

use super::Raising;
use super::collections::size;
use super::lookup::Lookup;
use super::simplify::{Simplifier, simplify};
use crate::diagnostics::Code;
use crate::maps::{HashMap, HashSet};
use crate::model::{BodyItem, Expr, ExprKind, Function, Item, Local, Mode, Module, Reference, Repetition, Resource};

/// Bounds on one expression once its locals are written out. A few locals that double each other would fill the memory.
const MOST_NODES: usize = 200_000;
const MOST_DEPTH: usize = 200;
const BYTES_PER_NODE: usize = 64;

/// What takes the place of a reference.
struct Definition {
    value: Expr,
    size: usize,
    /// What a local or a data source waits for without reading it.
    waits: Vec<Expr>,
}

#[derive(Default)]
struct Definitions(HashMap<Reference, Definition>);

/// What a dialect can keep as it is.
pub trait Flattening: Raising {
    /// What `recognise` must know of the module as it was written.
    type Survey;

    fn survey(module: &Module) -> Self::Survey;

    /// Whether the dialect's conditions can say this one.
    fn can_switch(&mut self, item: &Item, condition: &Expr) -> bool;

    /// How many instances to write out, or `None` to keep a group. `number` is the count, if that is constant.
    fn written_out(&mut self, item: &Item, count: &Expr, number: Option<i128>) -> Option<i128>;

    /// Whether the item may keep a `for_each` whose keys are computed, if nothing reads it.
    fn keeps_loop(_: &Item) -> bool {
        false
    }

    /// Meets each expression once its parts are written out.
    fn recognise_part(expr: Expr) -> Expr {
        expr
    }

    /// Meets each whole expression once it is simplified.
    fn recognise(expr: Expr, survey: &Self::Survey) -> Expr;
}

/// Blocks must be arguments already. Gives the locals, written out.
pub fn flatten<F: Flattening>(scope: &mut F, module: &mut Module) -> Vec<Local> {
    let mut locals = Vec::new();
    // Only an item with keys is asked whether it is read.
    let all = module.items.iter().any(has_keys).then(|| module.expressions());
    let is_read = all.into_iter().flatten().flat_map(Expr::references).cloned().collect();
    let mut labels = instances::Labels::new(module, is_read);
    let mut definitions = Definitions::default();
    let (survey, order) = (F::survey(module), order(&module.items));
    // Each holds an item, and later what that has become.
    let mut slots: Vec<Vec<Item>> = std::mem::take(&mut module.items).into_iter().map(|item| vec![item]).collect();
    for place in order {
        let Some(slot) = slots.get_mut(place) else { continue };
        let Some((reference, mut item)) = std::mem::take(slot).pop().and_then(|item| Some((item.reference()?, item)))
        else {
            continue;
        };
        *scope.place() = item.span();
        let waits = definitions.write_out(scope, &mut item, &survey);
        let value = match item {
            Item::Local(local) => {
                locals.push(Local { value: local.value.clone(), ..local.clone() });
                local.value
            }
            Item::Resource(data) if data.address.mode != Mode::Managed => data_value(&data),
            mut item => {
                item.depends_on_mut().into_iter().for_each(|entries| entries.clone_from(&waits));
                let (value, instances) = instances::plan(scope, item, &mut labels);
                *slot = instances;
                definitions.0.insert(reference, Definition { size: weight(&value), value, waits: Vec::new() });
                continue;
            }
        };
        definitions.0.insert(reference, Definition { size: weight(&value), value, waits });
    }
    for mut output in std::mem::take(&mut module.outputs) {
        *scope.place() = output.span;
        output.value = F::recognise(simplify(definitions.expanded(scope, output.value)), &survey);
        module.outputs.push(output);
    }
    module.items.reserve_exact(slots.iter().map(Vec::len).sum());
    module.items.extend(slots.into_iter().flatten());
    locals
}

pub fn has_keys(item: &Item) -> bool {
    matches!(item.repetition(), Repetition::ForEach(_))
}

/// Changes each of an item's expressions.
pub fn change_all(item: &mut Item, mut change: impl FnMut(Expr) -> Expr) {
    for expr in item.expressions_mut() {
        *expr = change(std::mem::replace(expr, Expr::null()));
    }
}

/// A body's arguments as a map.
pub fn arguments_of(resource: &Resource) -> Expr {
    let entries = resource.body.0.iter().filter_map(|item| match item {
        BodyItem::Argument(argument) => Some(crate::model::Entry {
            key: Expr::text(&argument.name).at(argument.span).commented(argument.comments.clone()),
            value: argument.value.clone(),
        }),
        BodyItem::Block(_) => None,
    });
    Expr::from(ExprKind::Map(entries.collect())).at(resource.span).commented(resource.comments.clone())
}

/// The places of the items, each after those that it names.
pub fn order(items: &[Item]) -> Vec<usize> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = items.iter().map(|_| graph.add_node(())).collect();
    let by_name: HashMap<Reference, NodeIndex> =
        items.iter().zip(&nodes).filter_map(|(item, node)| Some((item.reference()?, *node))).collect();
    for (item, node) in items.iter().zip(&nodes) {
        for needed in needs(item).filter_map(|reference| by_name.get(reference)) {
            graph.update_edge(*node, *needed, ());
        }
    }
    let mut search = petgraph::visit::DfsPostOrder::empty(&graph);
    let mut order = Vec::new();
    for start in nodes {
        search.move_to(start);
        while let Some(node) = search.next(&graph) {
            order.push(node.index());
        }
    }
    order
}

/// All that an item reads or waits for.
pub fn needs(item: &Item) -> impl Iterator<Item = &Reference> {
    item.expressions().into_iter().flat_map(Expr::references).chain(item.depends_on())
}

fn data_value(data: &Resource) -> Expr {
    let arguments = arguments_of(data).uncommented();
    let one = rendered_template(data).unwrap_or_else(|| Lookup::value(&data.address, arguments).at(data.span));
    simplify(repeated(&data.repetition, one))
}

/// A `template_file`. Its text comes with it, unless the template or its variables' names are computed.
fn rendered_template(data: &Resource) -> Option<Expr> {
    let template = data.body.get("template").filter(|_| data.address.type_name == "template_file")?;
    let variables = data.body.get("vars").cloned().unwrap_or_else(|| Expr::object::<&str>([]));
    let computed = || Expr::call(Function::TemplateString, [template.clone(), variables]).at(template.span);
    let rendered = data.body.get("rendered").cloned().unwrap_or_else(computed);
    Some(Expr::object([("rendered", rendered), ("template", template.clone())]))
}

/// Its parts, where long text counts as many.
fn weight(expr: &Expr) -> usize {
    let bytes = |part: &Expr| match &part.kind {
        ExprKind::Text(text) => text.len(),
        _ => 0,
    };
    size(expr) + expr.descendants().map(bytes).sum::<usize>() / BYTES_PER_NODE
}

fn depth(expr: &Expr) -> usize {
    1 + expr.parts().into_iter().map(depth).max().unwrap_or(0)
}

impl Definitions {
    /// Gives all that the item must wait for beside what it reads.
    fn write_out<F: Flattening>(&self, scope: &mut F, item: &mut Item, survey: &F::Survey) -> Vec<Expr> {
        let carried = needs(item).filter_map(|read| self.0.get(read)).flat_map(|definition| &definition.waits);
        let mut waits: Vec<Expr> = carried.cloned().collect();
        for awaited in item.depends_on() {
            let value = self.0.get(awaited).map_or_else(|| awaited.clone().into(), |known| known.value.clone());
            let built = value.references().filter(|read| read.is_built());
            waits.extend(built.cloned().map(Expr::from));
        }
        let mut seen = HashSet::default();
        waits.retain(|entry| seen.insert(entry.as_reference().cloned()));

        change_all(item, |expr| self.expanded(scope, expr));
        let count = match item.repetition() {
            Repetition::Count(count) => Some(simplify(count.clone())),
            _ => None,
        };
        change_all(item, |expr| F::recognise(Simplifier::below(count.as_ref()).run(expr), survey));
        waits
    }

    fn expanded<F: Flattening>(&self, scope: &mut F, expr: Expr) -> Expr {
        let span = expr.span;
        let added: usize = expr.references().filter_map(|read| self.0.get(read)).map(|known| known.size).sum();
        let expanded = (added <= MOST_NODES).then(|| {
            expr.rewrite(&mut |part| {
                let value = match part.as_reference() {
                    Some(Reference::Input(name)) => scope.inputs().read(name),
                    Some(Reference::Workspace) => Some(scope.workspace(part.span)),
                    Some(other) => self.0.get(other).map(|known| known.value.clone()),
                    None => return F::recognise_part(part),
                };
                match value {
                    Some(value) => Expr { span: value.span.or(part.span), comments: part.comments, ..value },
                    None => part,
                }
            })
        });
        expanded.filter(|expanded| depth(expanded) <= MOST_DEPTH).unwrap_or_else(|| {
            let cause = format!(
                "this has over {MOST_NODES} parts or {MOST_DEPTH} levels once its locals are written out, as {} needs them",
                F::TOOL
            );
            scope.lose(Code::Limit, span, cause, "compute the value outside, and pass it as a variable")
        })
    }
}
