//! Finds what must stay for a loss to go.

use super::choice::{Choice, Member, Place, Reason};
use super::reads::{self, REFERENCES};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hot::template::{Bundle, Template};
use crate::model::Expr;

/// Keeps the resource or the output behind each loss, and tells whether that added anything.
pub fn on_parts(bundle: &Bundle, losses: &[&Diagnostic], choice: &mut Choice) -> bool {
    let before = choice.clone();
    for (place, template) in before.converted(bundle) {
        for loss in losses.iter().filter(|loss| is_in(template, loss.span)) {
            for member in culprits(template, place, loss, &before) {
                choice.keep(place, member, reason(loss));
            }
            // The cut drops a condition that nothing uses.
            if template.conditions.values().any(|condition| holds(&[&condition.value], condition.span, loss.span)) {
                choice.parts.entry(place).or_default();
            }
        }
    }
    choice.size() > before.size()
}

/// The last resort for a loss in a nested template is to keep all of it.
pub fn on_templates(bundle: &Bundle, losses: &[&Diagnostic], choice: &mut Choice) -> bool {
    let before = choice.size();
    for (place, template) in choice.converted(bundle) {
        if let Some((id, loss)) = place.zip(losses.iter().find(|loss| is_in(template, loss.span))) {
            choice.whole.entry(id).or_insert_with(|| reason(loss));
        }
    }
    choice.size() > before
}

fn reason(loss: &Diagnostic) -> Reason {
    // Such a loss tells what its stand-in does.
    let otherwise = if loss.code == Code::UnsupportedType && loss.stand_in.is_some() { "otherwise " } else { "" };
    Reason::new(format!("{otherwise}{}", loss.cause), loss.span)
}

fn is_in(template: &Template, span: Span) -> bool {
    let resources = template.resources.values().map(|resource| resource.span);
    let others = template.outputs.values().map(|output| output.span);
    let parameters = template.parameters.values().map(|parameter| parameter.span);
    resources.chain(others).chain(parameters).next().is_some_and(|own| own.file == span.file)
}

fn covers(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.range().start <= inner.range().start && inner.range().end <= outer.range().end
}

/// A YAML alias brings in values that stand elsewhere in the file.
fn holds(exprs: &[&Expr], own: Span, span: Span) -> bool {
    covers(own, span) || exprs.iter().flat_map(|expr| expr.descendants()).any(|part| covers(part.span, span))
}

fn culprits(template: &Template, place: Place, loss: &Diagnostic, choice: &Choice) -> Vec<Member> {
    let conditions = template.conditions.iter();
    let conditions: Vec<_> = conditions.filter(|(_, own)| holds(&[&own.value], own.span, loss.span)).collect();
    let mut found = Vec::new();
    for (member, exprs) in reads::members(template) {
        let own = match &member {
            Member::Resource(name) => template.resources.get(name).map(|resource| resource.whole),
            Member::Output(name) => template.outputs.get(name).map(|output| output.span),
        };
        if !holds(&exprs, own.unwrap_or(Span::NONE), loss.span) {
            let rests_on =
                |(name, _): &(&String, _)| reads::conditions(template, exprs.clone()).contains(name.as_str());
            found.extend(conditions.iter().any(rests_on).then_some(member));
            continue;
        }
        // Where Terraform cannot give a value, it is the resource that has the value which must stay.
        let is_about_value = loss.code == Code::UnsupportedAttribute || choice.keeps(place, &member);
        let read = reads::reads(exprs, &REFERENCES).into_iter().rfind(|read| covers(read.call.span, loss.span));
        let source =
            read.and_then(|read| read.name).filter(|name| is_about_value && template.resources.contains_key(*name));
        found.push(source.map(Member::resource).filter(|source| !choice.keeps(place, source)).unwrap_or(member));
    }
    found
}
