//! Cuts each template that has a kept part in two: a template for Heat, and the rest with one resource in its place.

use super::choice::{Choice, Member, Part};
use super::crossing::{Inward, Outward};
use super::nested::Nested;
use super::order::Order;
use super::reads::{self, REFERENCES};
use super::{roles, trace};
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span, Spanned};
use crate::hot::template::{Bundle, Definition, Kept, Kind, Output, Resource, Template};
use crate::maps::{IndexMap, IndexSet};
use crate::model::{Comments, Expr, ExprKind, HeatFunction as Heat, Sensitivity};

pub fn split(bundle: &Bundle, choice: &Choice, diagnostics: &mut Diagnostics) -> Bundle {
    let mut rest = bundle.clone();
    let folder = free_folder(bundle);
    for (place, template) in choice.converted(bundle) {
        if let Some(part) = choice.parts.get(&place) {
            let cut = Cut::new(bundle, template, part);
            cut.report(diagnostics);
            *match place {
                Some(id) => &mut rest[id],
                None => &mut rest.root,
            } = cut.apply(&folder, diagnostics);
        }
    }
    rest
}

/// One that holds none of the source's files.
fn free_folder(bundle: &Bundle) -> String {
    let exprs = bundle.templates().flat_map(reads::members).flat_map(|(_, exprs)| exprs);
    let files = exprs.flat_map(Expr::descendants).filter_map(|part| match &part.kind {
        ExprKind::File(file) => crate::output::path_names(&file.path).first().map(|name| name.to_lowercase()),
        _ => None,
    });
    let taken: IndexSet<String> = files.collect();
    reads::free_name("heat", |name| taken.contains(name))
}

struct Cut<'a> {
    bundle: &'a Bundle,
    template: &'a Template,
    part: &'a Part,
    order: Order<'a>,
    /// The resources of each side. A copyable one may be in both.
    in_heat: IndexSet<&'a str>,
    converted: IndexSet<&'a str>,
}

impl<'a> Cut<'a> {
    fn new(bundle: &'a Bundle, template: &'a Template, part: &'a Part) -> Self {
        let (in_heat, converted) = Default::default();
        let mut cut = Self { bundle, template, part, order: Order::of(template), in_heat, converted };
        let all = || template.resources.keys().map(String::as_str);
        let shown = |is_kept: bool| {
            let outputs = template.outputs.iter().filter(move |(name, _)| keeps_output(part, name) == is_kept);
            reads::names(outputs.flat_map(|(_, output)| reads::of_output(output)), &REFERENCES)
        };
        cut.in_heat = cut.with_copies(all().filter(|name| cut.keeps(name)).collect(), shown(true));
        cut.converted = cut.with_copies(all().filter(|name| !cut.in_heat.contains(name)).collect(), shown(false));
        cut
    }

    fn keeps(&self, name: &str) -> bool {
        self.part.contains_key(&Member::resource(name))
    }

    /// `side`, and the copyable resources that it or its outputs need.
    fn with_copies(&self, mut side: IndexSet<&'a str>, shown: IndexSet<&'a str>) -> IndexSet<&'a str> {
        let is_copy =
            |name: &&str| !self.keeps(name) && self.template.resources.get(*name).is_some_and(roles::is_copyable);
        side.extend(shown.into_iter().filter(is_copy));
        let mut done = 0;
        while let Some(name) = side.get_index(done).copied() {
            side.extend(self.order.needs(name).filter(is_copy));
            done += 1;
        }
        side
    }

    fn report(&self, diagnostics: &mut Diagnostics) {
        let resources = self.template.resources.iter().filter(|(name, _)| self.in_heat.contains(name.as_str()));
        let resources = resources.map(|(name, own)| (Member::resource(name), format!("`{name}`"), own.span));
        let outputs = self.template.outputs.iter().filter(|(name, _)| keeps_output(self.part, name));
        let outputs = outputs.map(|(name, own)| (Member::Output(name.clone()), format!("output `{name}`"), own.span));
        for (member, subject, span) in resources.chain(outputs) {
            let reason = self.part.get(&member);
            let cause = match (reason, &member) {
                (Some(reason), _) => format!("{subject} stays in Heat: {}", reason.value),
                (None, Member::Resource(name)) if self.converted.contains(name.as_str()) => {
                    format!("{subject} is converted and also stays in Heat: both sides use it")
                }
                (None, _) => format!("{subject} stays in Heat: only what stays uses it"),
            };
            let note = Diagnostic::note(Code::KeptInHeat, span, cause);
            let elsewhere = reason.map(|reason| reason.span).filter(|at| *at != Span::NONE && *at != span);
            diagnostics.push(elsewhere.into_iter().fold(note, |note, at| note.related(at, "because of this")));
        }
    }

    /// An output that reads only what stays keeps its name and its place there. A secret would show on its way out.
    fn is_in_heat(&self, name: &str, output: &Output) -> bool {
        let read = reads::names(reads::of_output(output), &REFERENCES);
        let is_all_kept = !read.is_empty() && read.iter().all(|name| self.keeps(name));
        let is_plain = || trace::sensitivity(self.bundle, self.template, &output.value) == Sensitivity::Plain;
        let reads_only_resources = || reads::names(reads::of_output(output), &[Heat::GetParam]).is_empty();
        keeps_output(self.part, name) || is_all_kept && (reads_only_resources() || is_plain())
    }

    fn apply(&self, folder: &str, diagnostics: &mut Diagnostics) -> Template {
        let mut rest = self.template.clone();
        rest.resources.retain(|name, _| self.converted.contains(name.as_str()));
        if !self.part.is_empty() {
            self.replace_part(&mut rest, folder, diagnostics);
        }
        drop_unused_conditions(&mut rest);
        rest
    }

    fn replace_part(&self, rest: &mut Template, folder: &str, diagnostics: &mut Diagnostics) {
        let name = reads::free_name("kept", |name| self.template.resources.contains_key(name));
        let mut kept = self.template.clone();
        kept.resources.retain(|name, _| self.in_heat.contains(name.as_str()));
        for resource in kept.resources.values_mut() {
            resource.depends_on.retain(|needed| self.in_heat.contains(needed.value.as_str()));
        }

        let mut outward = Outward::new(self.bundle, self.template, &name);
        for (own, output) in rest.outputs.iter_mut().filter(|(own, output)| self.is_in_heat(own, output)) {
            outward.move_output(own, output);
        }
        let read_by_rest = rest.resources.values_mut().flat_map(reads::of_resource_mut);
        for expr in read_by_rest.chain(rest.outputs.values_mut().flat_map(reads::of_output_mut)) {
            outward.reroute(expr, &|name| self.keeps(name));
        }
        for (own, resource) in &mut rest.resources {
            self.await_stack(own, resource, &name);
        }
        let (outputs, results) = outward.finish();
        kept.outputs = outputs;
        drop_unused_conditions(&mut kept);

        let nested = Nested::below(&kept, self.bundle, diagnostics);
        let (values, untyped) = Inward::new(self.bundle, self.template, &nested).reroute(&mut kept, diagnostics);
        nested.detach(&mut kept);

        let place = self.template.resources.keys().take_while(|name| !self.keeps(name));
        let place = place.filter(|name| self.converted.contains(name.as_str())).count();
        let span = self.span();
        rest.resources.shift_insert(place, name.clone(), self.stack(values, span));
        rest.kept = Some(Box::new(Kept {
            resource: name,
            folder: folder.to_owned(),
            template: kept,
            untyped,
            results,
            defaults: nested.environment_defaults(diagnostics),
            nested: nested.templates(),
        }));
    }

    fn await_stack(&self, name: &str, resource: &mut Resource, stack: &str) {
        resource.depends_on.retain(|needed| !self.keeps(&needed.value));
        if self.converted.get(name).is_some_and(|name| self.order.needs(name).any(|needed| self.keeps(needed))) {
            resource.depends_on.push(Spanned::new(stack.to_owned(), resource.span));
        }
    }

    /// That of the first thing that stays.
    fn span(&self) -> Span {
        let resources = self.template.resources.iter().filter(|(name, _)| self.keeps(name)).map(|(_, own)| own.span);
        let outputs = self.template.outputs.iter().filter(|(name, _)| keeps_output(self.part, name));
        resources.chain(outputs.map(|(_, own)| own.span)).next().unwrap_or(Span::NONE)
    }

    fn stack(&self, values: IndexMap<String, Expr>, span: Span) -> Resource {
        let needed = self.in_heat.iter().flat_map(|name| self.order.needs(name));
        let needed: IndexSet<_> = needed.filter(|name| !self.in_heat.contains(name)).collect();
        let (type_name, properties) = (Spanned::new(String::new(), span), Expr::object(values));
        Resource {
            span,
            whole: span,
            definition: Definition { type_name, kind: Kind::Unresolved, properties, metadata: None, member: None },
            description: None,
            condition: None,
            depends_on: needed.into_iter().map(|name| Spanned::new(name.to_owned(), span)).collect(),
            deletion_policy: None,
            update_policy: None,
            external_id: None,
            comments: Comments::new(),
        }
    }
}

fn keeps_output(part: &Part, name: &str) -> bool {
    part.contains_key(&Member::Output(name.to_owned()))
}

fn drop_unused_conditions(template: &mut Template) {
    let exprs = reads::members(template).into_iter().flat_map(|(_, exprs)| exprs);
    let used: IndexSet<String> = reads::conditions(template, exprs).into_iter().map(String::from).collect();
    template.conditions.retain(|name, _| used.contains(name));
}
