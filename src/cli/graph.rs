//! `stackport graph`.

use anyhow::Context;
use serde_json::{Value, json};
use stackport::diagnostics::{Code, Severity, Sources};
use stackport::graph::draw::{self as picture, MOST_SVG_NODES};
use stackport::graph::{Cycle, Edge, Graph, Link, Node, NodeId, Use};
use stackport::model::{Repetition, Stack};
use stackport::pipeline::{self, Loaded, OnRefusal, Options, Report};
use stackport::terraform::spell;

use super::arguments::{self, Form};
use super::draw::Place;
use super::input::{Opened, Setting};
use super::{Outcome, console, draw, json};

pub fn run(arguments: &arguments::Graph) -> anyhow::Result<Outcome> {
    let (mut report, stack) = load(&Setting::load(&arguments.reading)?.open(&arguments.input)?);
    let graph = drawable(stack.as_ref(), &mut report);
    let outcome = if report.blocks() || graph.is_none() { Outcome::Refused } else { Outcome::Done };

    if arguments.format == Form::Json {
        console::document(&json!({
            "ok": outcome == Outcome::Done,
            "diagnostics": json::diagnostics(&report),
            "graph": graph.map(|graph| document(&graph, &report.sources)),
        }))?;
        return Ok(outcome);
    }
    console::tell(&draw::report(&report));
    if let Some(graph) = graph {
        console::result(&match arguments.format {
            Form::Svg => picture::svg(&graph, &spell)
                .with_context(|| format!("an SVG holds at most {MOST_SVG_NODES} nodes; use `--format dot`"))?,
            Form::Mermaid => picture::mermaid(&graph, &spell),
            Form::Dot | Form::Text | Form::Json | Form::Sarif => picture::dot(&graph, &spell),
        })?;
    }
    Ok(outcome)
}

/// The stack with all that does not convert still in it.
pub fn load(opened: &Opened) -> (Report, Option<Stack>) {
    let stack_name = opened.stack_name.clone();
    let options = Options { stack_name, allowed: Vec::new(), on_refusal: OnRefusal::Partial };
    let Loaded { mut report, stack } = pipeline::load(&opened.request, &*opened.disk, &options);
    // Notes and losses are about converting, which is not asked for.
    report.diagnostics.retain(|found| matches!(found.severity, Severity::Warning | Severity::Error));
    (report, stack)
}

/// `None` after any mistake but a cycle, since edges would be missing.
pub fn drawable<'a>(stack: Option<&'a Stack>, report: &mut Report) -> Option<Graph<'a>> {
    let is_whole = report.diagnostics.iter().all(|found| !found.blocks() || found.code == Code::Cycle);
    let graph = Graph::of(stack.filter(|_| is_whole)?).map_err(|error| report.add([*error], &[])).ok();
    graph.filter(|graph| !report.blocks() || !graph.cycles.is_empty())
}

fn document(graph: &Graph, sources: &Sources) -> Value {
    let place = |span| Place::of(span, sources);
    let address = |id: NodeId| graph.node(id).map(|node| &node.address);
    let node = |node: &Node| {
        let repetition = |kind: &str, expr| json!({ "kind": kind, "expression": spell(expr) });
        json!({
            "address": node.address,
            "kind": node.kind,
            "type": node.type_name,
            "name": node.name,
            "module": node.parent.and_then(address),
            "repetition": match node.repetition {
                Repetition::Once => Value::Null,
                Repetition::Count(expr) => repetition("count", expr),
                Repetition::ForEach(expr) => repetition("for_each", expr),
                Repetition::Enabled(expr) => repetition("enabled", expr),
            },
            "place": place(node.span),
        })
    };
    let usage =
        |each: &Use| json!({ "place": place(each.span), "index": each.index.map(spell), "direct": each.is_direct });
    let edge = |edge: &Edge| {
        json!({
            "user": address(edge.user),
            "needs": address(edge.needed),
            "kind": edge.need,
            "uses": edge.uses.iter().map(usage).collect::<Value>(),
        })
    };
    let link = |link: &Link| json!({ "user": link.user, "needs": link.needed, "place": place(link.span) });
    let cycle = |cycle: &Cycle| cycle.links.iter().map(link).collect::<Value>();
    json!({
        "nodes": graph.nodes.iter().map(node).collect::<Value>(),
        "edges": graph.edges.iter().map(edge).collect::<Value>(),
        "cycles": graph.cycles.iter().map(cycle).collect::<Value>(),
    })
}
