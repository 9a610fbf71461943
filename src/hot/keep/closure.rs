//! Adds to the choice all that cannot be parted from it.

use super::choice::{Choice, Member, Part, Reason, innermost, nested_by};
use super::order::Order;
use super::reads::{self, REFERENCES, Read};
use super::roles;
use super::trace::{self, Contents};
use crate::diagnostics::Span;
use crate::hot::template::{Bundle, Resource, Template};
use crate::maps::IndexSet;
use crate::model::{Expr, HeatFunction as Heat};

const STACK_IDS: [&str; 2] = ["OS::stack_id", "AWS::StackId"];

pub fn close(bundle: &Bundle, choice: &mut Choice) {
    let contents = Contents::of(bundle);
    loop {
        let before = choice.size();
        for (place, template) in choice.converted(bundle).into_iter().rev() {
            for (name, resource) in &template.resources {
                if let Some(reason) = nested_by(resource).and_then(|id| choice.whole.get(&id)) {
                    let cause = format!("its template cannot be cut in two: {}", reason.value);
                    choice.keep(place, Member::resource(name), Reason::new(cause, reason.span));
                }
            }
            let Some(part) = choice.parts.get_mut(&place) else { continue };
            let mut closing = Closing { bundle, template, contents: &contents, order: Order::of(template), part };
            closing.run();
            if let Some((id, reason)) = place.and_then(|id| Some((id, closing.tie_to_caller()?))) {
                choice.whole.entry(id).or_insert(reason);
            }
        }
        if choice.size() == before {
            return;
        }
    }
}

/// The work on one template.
struct Closing<'a, 'c> {
    bundle: &'a Bundle,
    template: &'a Template,
    contents: &'c Contents<'a>,
    order: Order<'a>,
    part: &'c mut Part,
}

/// If the first stays, so does the second, for this reason.
type Link = (Member, Member, String);

impl<'a> Closing<'a, '_> {
    fn run(&mut self) {
        let links = self.links();
        loop {
            let before = self.part.len();
            for (cause, effect, reason) in &links {
                if self.part.contains_key(cause) {
                    self.keep(effect.clone(), reason);
                }
            }
            if self.part.len() == before {
                self.keep_paths();
            }
            if self.part.len() == before {
                self.keep_what_waits_may_need();
            }
            if self.part.len() == before {
                return;
            }
        }
    }

    /// A copyable resource goes wherever it is read.
    fn keep(&mut self, member: Member, reason: &str) {
        if !self.resource(&member).is_some_and(roles::is_copyable) {
            self.part.entry(member).or_insert_with(|| Reason::new(reason.to_owned(), Span::NONE));
        }
    }

    fn resource(&self, member: &Member) -> Option<&'a Resource> {
        if let Member::Resource(name) = member { self.template.resources.get(name) } else { None }
    }

    fn kept(&self) -> impl Iterator<Item = (&'a str, &'a Resource)> {
        let all = self.template.resources.iter().map(|(name, resource)| (name.as_str(), resource));
        all.filter(|(name, _)| self.part.contains_key(&Member::resource(name)))
    }

    fn links(&self) -> Vec<Link> {
        let (mut links, mut matching) = (Vec::new(), Vec::new());
        for (member, exprs) in reads::members(self.template) {
            let exprs = reads::with_copies(self.template, exprs);
            for read in reads::reads(exprs.clone(), &REFERENCES) {
                self.link_read(&member, read, &mut links);
            }
            if reads::names(exprs, &[Heat::GetParam]).iter().any(|name| STACK_IDS.contains(name)) {
                matching.push(member);
            }
        }
        for (one, next) in matching.iter().zip(matching.iter().cycle().skip(1)) {
            let reason = "it reads the stack's id, which must be the one that the kept part has";
            links.push((one.clone(), next.clone(), reason.to_owned()));
        }

        for (name, resource) in &self.template.resources {
            let ties = reads::with_copies(self.template, self.contents.ties(resource));
            let named = reads::mentions(self.template, ties, &REFERENCES);
            for tied in named.into_iter().filter(|tied| self.template.resources.contains_key(*tied)) {
                let (user, tied_member) = (Member::resource(name), Member::resource(tied));
                links.push((user.clone(), tied_member.clone(), format!("`{name}` works only on what Heat manages")));
                links.push((tied_member, user, format!("it works on `{tied}` through Heat")));
            }
            let counts = roles::counting_properties(&resource.definition).iter();
            let counts = counts.filter_map(|property| reads::property(&resource.definition, property)).collect();
            for source in reads::names(reads::with_copies(self.template, counts), &REFERENCES) {
                let reason = format!("its size comes from `{source}`, and Terraform needs a size while it plans");
                links.push((Member::resource(source), Member::resource(name), reason));
            }
        }
        self.link_addresses(&mut links);
        links
    }

    /// Lowering finds a server's floating addresses among the resources of its own side.
    fn link_addresses(&self, links: &mut Vec<Link>) {
        let named = |resource| reads::names(reads::of_resource(resource), &REFERENCES);
        let everything = reads::members(self.template).into_iter().flat_map(|(_, exprs)| exprs);
        let read = reads::reads(everything, &[Heat::GetAttr]).into_iter();
        let read = read.filter(|read| matches!(read.attribute(), Some("networks" | "addresses")));
        for (name, server) in read.filter_map(|read| self.template.resources.get_key_value(read.name?)) {
            let mut own = named(server);
            own.retain(|port| self.type_of(port) == Some("OS::Neutron::Port"));
            own.insert(name);
            for (other, resource) in &self.template.resources {
                if roles::is_floating_ip(&resource.definition) && !named(resource).is_disjoint(&own) {
                    let reason = format!("its addresses are read, and `{other}` gives it one");
                    links.push((Member::resource(other), Member::resource(name), reason));
                }
            }
        }
    }

    fn type_of(&self, name: &str) -> Option<&'static str> {
        self.template.resources.get(name)?.definition.builtin_name()
    }

    fn link_read(&self, reader: &Member, read: Read<'a>, links: &mut Vec<Link>) {
        let (Member::Resource(reader_name) | Member::Output(reader_name)) = reader;
        let Some(name) = read.name else {
            for name in self.template.resources.keys() {
                let reason = format!("`{reader_name}` names a resource by a computed name");
                links.push((reader.clone(), Member::resource(name), reason));
            }
            return;
        };
        let (source, Some(resource)) = (Member::resource(name), self.template.resources.get(name)) else { return };
        let reading = self.resource(reader);
        if read.is_entangled() || reading.is_some() && roles::works_through_heat(innermost(resource)) {
            links.push((reader.clone(), source.clone(), format!("`{reader_name}` needs it in its own stack")));
        }
        let follows = read.is_entangled()
            || reading.is_some_and(|reading| {
                roles::works_through_heat(innermost(reading))
                    || trace::serves_only_in_heat(self.bundle, self.template, read.call)
            });
        if follows {
            links.push((source, reader.clone(), format!("what it reads of `{name}` serves only inside Heat")));
        }
    }

    /// Terraform builds the stack in one step, so nothing can come between two of its resources.
    fn keep_paths(&mut self) {
        let outputs = self.template.outputs.iter();
        let outputs = outputs.filter(|(name, _)| self.part.contains_key(&Member::Output((*name).clone())));
        let shown = reads::names(outputs.flat_map(|(_, output)| reads::of_output(output)), &REFERENCES);
        let shown = shown.into_iter().filter(|name| self.template.resources.contains_key(*name));
        let kept: Vec<_> = self.kept().map(|(name, _)| name).collect();
        let (before, after) = (self.order.before(kept.iter().copied().chain(shown)), self.order.after(kept));
        for name in before.intersection(&after) {
            self.keep(Member::resource(name), "it needs what stays, and what stays needs it");
        }
    }

    /// A server may need its floating IP or its volume before it can signal. Terraform would add those after the wait.
    fn keep_what_waits_may_need(&mut self) {
        let later = self.order.after(self.kept().map(|(name, _)| name));
        let waits: Vec<_> = self.kept().filter(|(_, kept)| self.contents.waits(kept)).map(|(name, _)| name).collect();
        for wait in waits {
            for name in later.difference(&self.order.after([wait])) {
                let reason = format!("Heat builds it while `{wait}` waits, and the wait may not end without it");
                self.keep(Member::resource(name), &reason);
            }
        }
    }

    /// Why the part cannot be a stack of its own inside a module.
    fn tie_to_caller(&self) -> Option<Reason> {
        let reason = |cause, expr: &Expr| Some(Reason::new(cause, expr.span));
        for (name, resource) in self.kept() {
            let ties = reads::with_copies(self.template, self.contents.ties(resource));
            if let Some(read) = reads::reads(ties, &[Heat::GetParam]).first() {
                return reason(format!("`{name}` works on a resource from outside it"), read.call);
            }
        }
        let kept: IndexSet<_> = self.kept().map(|(name, _)| name).collect();
        for (name, output) in &self.template.outputs {
            let is_kept = self.part.contains_key(&Member::Output(name.clone()));
            let mut read =
                reads::reads(reads::with_copies(self.template, vec![&output.value]), &REFERENCES).into_iter();
            let is_stuck = |read: Read| {
                (is_kept || read.name.is_some_and(|name| kept.contains(name)))
                    && trace::serves_only_in_heat(self.bundle, self.template, read.call)
            };
            if read.any(is_stuck) {
                return reason(format!("its output `{name}` serves only inside Heat"), &output.value);
            }
        }
        let everything = self.bundle.templates().flat_map(reads::members).flat_map(|(_, exprs)| exprs);
        reads::reads(everything, &[Heat::GetAttr]).into_iter().find_map(|read| {
            let name = read.attribute()?.strip_prefix("resource.")?.split('.').find(|name| kept.contains(name))?;
            reason(format!("`{name}` is read from outside it"), read.call)
        })
    }
}
