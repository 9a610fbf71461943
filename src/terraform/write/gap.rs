//! What a partial result has in place of the parts that did not convert.
//!
//! A marker is a call of `unconverted`. No such function exists, so `terraform validate` and `plan` list every one.

use std::path::Path;

use super::block::Lines;
use super::doc::{Doc, seq};
use super::text::quote;
use crate::diagnostics::{Diagnostic, Sources, Span};
use crate::maps::IndexSet;
use crate::model::{Expr, ExprKind, Gap, Item, Stack};

const MARKER: &str = "unconverted";

/// The bytes that a quotation may have beside what it is about.
const MOST_BESIDE: usize = 500;
const MARKERS_HEADING: &str = "This conversion is partial, and would not build what its source builds.
Deal with each point, then remove its marker. Terraform plans nothing while one is left.";

/// The places in the source of all that would be written as a marker.
pub fn gaps(stack: &Stack) -> Vec<Span> {
    let mut spans = Vec::new();
    for module in [&stack.root].into_iter().chain(stack.modules.values()) {
        for item in module.items.iter().chain(&module.lookups) {
            spans.extend(if let Item::Gap(gap) = item { Some(gap.span) } else { None });
        }
        spans.extend(module.expressions().flat_map(gaps_in));
        for input in &module.inputs {
            let given =
                stack.given.iter().filter(|given| std::ptr::eq(module, &stack.root) && given.input == input.name);
            let values = input.default.iter().chain(given.map(|given| &given.value)).cloned().map(Expr::from);
            for expr in values.chain(input.validations.iter().map(|check| check.condition.clone())) {
                spans.extend(gaps_in(&expr).map(|span| span.or(input.span)));
            }
        }
    }
    spans
}

pub fn is_gap(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Gap | ExprKind::Heat(..) => true,
        ExprKind::Number(number) => !number.as_f64().is_finite(),
        _ => false,
    }
}

fn gaps_in(expr: &Expr) -> impl Iterator<Item = Span> {
    expr.descendants().filter(|part| is_gap(part)).map(|gap| gap.span.or(expr.span))
}

pub fn marker(span: Span, sources: &Sources) -> Doc {
    let place = sources.get(span.file).and_then(|file| {
        let (line, _) = file.lines().position(span.range().start);
        // The folders would tie the result to the machine that made it.
        let name = Path::new(&file.name).file_name()?;
        Some(quote(&format!("{}:{line}", name.display())))
    });
    seq![MARKER, Doc::from(place).parenthesised()]
}

/// Comments that quote the source of each gap in `expr`.
pub fn quotations(expr: &Expr, sources: &Sources) -> Vec<String> {
    let spans: IndexSet<_> = gaps_in(expr).collect();
    spans.into_iter().flat_map(|span| quotation(span, sources)).collect()
}

pub fn item(gap: &Gap, sources: &Sources) -> Doc {
    let name = gap.name.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
    let mut lines = Lines::default();
    lines.argument(&format!("{MARKER}_{name}_{}", gap.span.range().start), marker(gap.span, sources));
    seq![Doc::comments(&quotation(gap.span, sources)), lines.into_block("locals", &[])]
}

/// A marker for each diagnostic that blocks. Those in place are not enough: a dropped property leaves none, and
/// `try` hides one.
pub fn markers(diagnostics: &[Diagnostic], sources: &Sources) -> Vec<Doc> {
    let mut lines = Lines::default();
    for (number, diagnostic) in (1..).zip(diagnostics.iter().filter(|diagnostic| diagnostic.blocks())) {
        let cure = diagnostic.cure.iter().map(|cure| format!("help: {cure}"));
        let comments: Vec<_> = [diagnostic.cause.clone()].into_iter().chain(cure).collect();
        lines.commented_argument(&comments, &format!("{MARKER}_{number}"), marker(diagnostic.span, sources));
    }
    if lines.is_empty() {
        return Vec::new();
    }
    vec![Doc::comments([&MARKERS_HEADING.to_owned()]), lines.into_block("locals", &[])]
}

/// The whole lines that `span` touches, unless they hold much else, as in JSON on one line.
fn quotation(span: Span, sources: &Sources) -> Vec<String> {
    let (Some(file), Some(quoted)) = (sources.get(span.file), sources.text(span)) else { return Vec::new() };
    let start = file.text.get(..span.range().start).and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1);
    let whole = |text| str::lines(text).take(quoted.trim_end().lines().count());
    let mut lines = whole(file.text.get(start..).unwrap_or_default());
    if lines.clone().map(str::len).sum::<usize>() > quoted.len() + MOST_BESIDE {
        lines = whole(quoted);
    }
    let margin = lines
        .clone()
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_start_matches(' ').len())
        .min();
    let lines = lines.map(|line| format!("  {}", line.get(margin.unwrap_or(0)..).unwrap_or_default()));
    ["Not converted:".to_owned()].into_iter().chain(lines).collect()
}
