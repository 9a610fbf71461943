//! One template on its way to a module.

use super::inputs::{Forms, Inputs, Supplied, bilingual};
use super::reading::Built;
use super::services::Cluster;
use super::values::Want;
use crate::diagnostics::cycles::knots;
use crate::diagnostics::{Code, Diagnostic, Diagnostics, Span, Spanned};
use crate::lowering::names::Names;
use crate::maps::{HashMap, IndexMap};
use crate::model::{Address, Body, Expr, Input, Item, Local, Mode, Module, Need, Output, Party, Reference, Repetition};
use crate::model::{Resource, Tie};
use crate::tosca::check::links;
use crate::tosca::schema::Kind;
use crate::tosca::template::{self, Call, Given, Node, Template};

/// What the caller of a module must know. The keys are the template's names.
pub struct Interface {
    pub declared: Forms,
    pub supplied: IndexMap<Supplied, Input>,
    pub outputs: IndexMap<String, String>,
}

/// By template id, with the module's key.
pub type Children = IndexMap<String, (String, Interface)>;

pub struct Scope<'a> {
    pub template: &'a Template,
    pub children: &'a Children,
    pub diagnostics: &'a mut Diagnostics,
    pub inputs: Inputs,
    /// The names of the locals.
    pub mappings: IndexMap<String, String>,
    pub conditions: IndexMap<String, String>,
    /// Those of the nodes.
    pub labels: IndexMap<String, String>,
    pub taken_labels: Names,
    /// The nodes that are lowered already.
    pub built: HashMap<&'a str, Built>,
    /// Where the first Kubernetes object goes.
    pub cluster: Option<Spanned<Cluster>>,
    lookups: IndexMap<Address, Resource>,
}

impl<'a> Scope<'a> {
    pub fn lower(
        template: &'a Template,
        given: &IndexMap<String, Given>,
        children: &'a Children,
        diagnostics: &'a mut Diagnostics,
    ) -> (Module, Interface) {
        let (mut locals, mut taken_labels) = (Names::default(), Names::default());
        let mut scope = Self {
            template,
            children,
            inputs: Inputs::declare(template, given, diagnostics),
            diagnostics,
            mappings: locals.claim_all(template.mappings.keys(), "mapping"),
            conditions: locals.claim_all(template.conditions.keys(), "condition"),
            labels: taken_labels.claim_all(template.nodes.keys(), "node"),
            taken_labels,
            built: HashMap::default(),
            cluster: None,
            lookups: IndexMap::default(),
        };
        let mut items = scope.locals();
        let mut elements = scope.elements();
        let names = Names::default().claim_all(template.outputs.keys(), "output");
        let outputs = scope.outputs(&names);
        scope.tie_gaps(&mut elements, &names);
        items.reserve_exact(elements.iter().map(|(_, items)| items.len()).sum());
        items.extend(elements.into_iter().flat_map(|(_, items)| items));

        let (inputs, declared, supplied) = scope.inputs.finish();
        let described = template.description.iter().flat_map(|text| text.split("##")).flat_map(str::lines);
        let comments = template.comments.iter().cloned().chain(described.map(String::from)).collect();
        let lookups = scope.lookups.into_values().map(Item::Resource).collect();
        let module = Module { comments, inputs, items, lookups, outputs, ..Module::default() };
        (module, Interface { declared, supplied, outputs: names })
    }

    pub fn note(&mut self, span: Span, cause: impl Into<String>) {
        self.diagnostics.push(Diagnostic::note(Code::Handling, span, cause));
    }

    /// Reports what cannot be converted, and gives what stands for it.
    pub fn gap(&mut self, diagnostic: Diagnostic) -> Expr {
        let gap = Expr::gap().at(diagnostic.span);
        self.diagnostics.push(diagnostic);
        gap
    }

    /// Declares a data source, once for each type and label.
    pub fn look_up<const N: usize>(
        &mut self,
        type_name: &str,
        label: &str,
        repetition: Repetition,
        arguments: [(&str, Expr); N],
    ) -> Expr {
        let address = Address::new(Mode::Data, type_name, label);
        let mut body = Body::default();
        arguments.into_iter().for_each(|(name, value)| body.set(name, value));
        let lookup = Resource { repetition, body, ..Resource::new(address.clone(), Span::NONE) };
        self.lookups.entry(address.clone()).or_insert(lookup);
        Reference::Resource(address).into()
    }

    fn locals(&mut self) -> Vec<Item> {
        let template = self.template;
        let mut locals = Vec::new();
        for (field, name) in template.mappings.values().zip(self.mappings.clone().into_values()) {
            let value = self.value(&field.value, Want::of(Kind::Any.one()));
            locals.push(Local { name, value, comments: field.comments.clone(), span: field.key });
        }
        for (field, name) in template.conditions.values().zip(self.conditions.clone().into_values()) {
            let comments = [field.comments.clone(), field.value.inner_comments()].concat().into();
            locals.push(Local { name, value: self.condition(&field.value), comments, span: field.key });
        }
        locals.into_iter().map(Item::Local).collect()
    }

    /// Each node is lowered after those that it needs, and keeps its place in the result.
    fn elements(&mut self) -> Vec<(&'a Node, Vec<Item>)> {
        let template = self.template;
        let mut lowered = HashMap::default();
        for name in knots(template.nodes.keys(), &links(template)).into_iter().flat_map(|knot| knot.names) {
            let Some((node, label)) = template.nodes.get(name).zip(self.labels.get(name).cloned()) else { continue };
            let (mut items, built) = self.element(name, label, node);
            items.shrink_to_fit();
            self.built.insert(name, built);
            lowered.insert(name, items);
        }
        let items = |(name, node): (&String, &'a Node)| (node, lowered.remove(name.as_str()).unwrap_or_default());
        let mut elements: Vec<_> = template.nodes.iter().map(items).collect();
        for (name, policy) in &template.policies {
            let label = self.taken_labels.claim(name);
            elements.push((policy, self.element(name, label, policy).0));
        }
        elements
    }

    fn outputs(&mut self, names: &IndexMap<String, String>) -> Vec<Output> {
        let template = self.template;
        let lower = |(output, name): (&template::Output, &String)| {
            let value = self.value(&output.value, Want { is_output: true, ..Want::of(Kind::Any.one()) });
            let (description, other_language) = bilingual(output.description.as_deref());
            let comments = [output.comments.clone(), other_language].concat().into();
            Output { description, comments, ..Output::new(name, value, output.span) }
        };
        template.outputs.values().zip(names.values()).map(lower).collect()
    }

    /// Keeps the references from and to the nodes that became gaps, which no expression holds.
    fn tie_gaps(&self, elements: &mut [(&Node, Vec<Item>)], outputs: &IndexMap<String, String>) {
        let tie = |name: Spanned<&str>, need| {
            Some(Tie { party: self.built.get(name.value)?.parties.first()?.clone(), need, span: name.span })
        };
        let mut users: Vec<(Party, Vec<Tie>)> = Vec::new();
        for (node, items) in elements.iter() {
            let reads = node.calls().filter_map(|call| call.node()).count();
            let need = |place| if place < reads { Need::Value } else { Need::Order };
            let ties = node.needs().enumerate().filter_map(|(place, name)| tie(name, need(place))).collect();
            users.extend(items.first().and_then(Party::of).map(|user| (user, ties)));
        }
        for (output, name) in self.template.outputs.values().zip(outputs.values()) {
            let ties = Call::all_in(&output.value).filter_map(|call| tie(call.node()?, Need::Value));
            users.push((Party::Output(name.clone()), ties.collect()));
        }
        for item in elements.iter_mut().flat_map(|(_, items)| items) {
            let Item::Gap(gap) = item else { continue };
            let own = Party::Gap(gap.name.clone());
            for (user, ties) in &users {
                if *user == own {
                    gap.outline.needs = ties.clone();
                } else if !matches!(user, Party::Gap(_)) {
                    let to_gap = ties.iter().filter(|tie| tie.party == own);
                    gap.outline.needed_by.extend(to_gap.map(|tie| Tie { party: user.clone(), ..tie.clone() }));
                }
            }
        }
    }
}
