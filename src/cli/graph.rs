//! `stackport graph`.

use anyhow::Context;
use serde_json::{Value, json};
use stackport::diagnostics::{Code, Severity, Sources};
use stackport::graph::draw::{self as picture, MOST_SVG_NODES};
use stackport::graph::{Cycle, Edge, Graph, Link, Node, NodeId, Use};
use stackport::model::Repetition;
use stackport::pipeline::{self, Loaded, OnRefusal, Options};
use stackport::terraform::spell;

use super::arguments::{self, Form};
use super::draw::Place;
use super::input::{Opened, Setting};
use super::{Outcome, console, draw, json};

pub fn run(arguments: &arguments::Graph) -> anyhow::Result<Outcome> {
    let Opened { request, disk, stack_name } = Setting::load(&arguments.reading)?.open(&arguments.input)?;
    let options = Options { stack_name, allowed: Vec::new(), on_refusal: OnRefusal::Partial };
    let Loaded { mut report, stack } = pipeline::load(&request, &*disk, &options);
    // Notes and losses are about converting, which is not asked for.
    report.diagnostics.retain(|found| matches!(found.severity, Severity::Warning | Severity::Error));

    // After any mistake but a cycle, edges would be missing.
    let is_whole = report.diagnostics.iter().all(|found| !found.blocks() || found.code == Code::Cycle);
    let graph = stack.as_ref().filter(|_| is_whole).map(Graph::of);
    let graph = graph.and_then(|graph| graph.map_err(|error| report.add([*error], &[])).ok());
    let graph = graph.filter(|graph| !report.blocks() || !graph.cycles.is_empty());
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
            Form::Dot | Form::Text | Form::Json => picture::dot(&graph, &spell),
        })?;
    }
    Ok(outcome)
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
