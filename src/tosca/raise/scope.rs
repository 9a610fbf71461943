//! What is known while a stack becomes a blueprint.

use std::rc::Rc;

use super::names::Names;
use super::node::Kind;
use super::references::Counts;
use super::{inputs, parts, services};
use crate::diagnostics::{Code, Diagnostics, Span};
use crate::maps::{HashMap, HashSet, IndexMap};
use crate::model::{Expr, Function, Item, Local, Module, Reference, Repetition, Resource, Stack, Value};
use crate::raising::Raising;
use crate::raising::flatten::Flattening;
use crate::raising::inputs::{Arguments, Inputs};
use crate::tosca::template::Template;

pub struct Scope<'a> {
    /// Without the items of its root.
    pub stack: &'a Stack,
    pub inputs: Inputs,
    pub diagnostics: Diagnostics,
    pub template: Template,
    pub gaps: Vec<Span>,
    /// The locals, written out. They lend their names to conditions and mappings.
    pub locals: Vec<Local>,
    /// Every resource that flattening has left.
    pub resources: HashMap<Reference, Rc<Resource>>,
    /// The name and the kind of each that becomes a node.
    pub nodes: IndexMap<Reference, (String, Option<Kind>)>,
    /// The node that each of the others is a part of.
    pub owners: IndexMap<Reference, Reference>,
    /// The resources whose instances have parts that differ.
    pub singled: HashSet<Reference>,
    pub node_names: Names,
    pub input_names: Names,
    /// The blueprint's name for each input that has one so far.
    pub legal_inputs: HashMap<String, String>,
    /// The inputs that are read, each with whether that is only as a password.
    pub read: HashMap<String, bool>,
    pub has_respelt: bool,

    /// The place of the node or output in hand, for what has no place of its own.
    pub span: Span,
    pub is_in_output: bool,
    /// What it reads in Terraform, and may no longer read in the blueprint.
    pub waits: Vec<Reference>,
}

impl<'a> Scope<'a> {
    pub fn new(stack: &'a Stack, root: &Module, fixed: IndexMap<String, (Value, Span)>) -> Self {
        let built_in = |input: &_| inputs::pseudo_input(input, stack);
        let (mut input_names, own) = (Names::for_interface(), stack.root.inputs.iter().map(|input| &input.name));
        let legal = input_names.claim_all(own.clone().map(String::as_str));
        Self {
            stack,
            inputs: Inputs::new(root, &Arguments::given(stack), fixed, built_in),
            diagnostics: Diagnostics::default(),
            template: Template::default(),
            gaps: Vec::new(),
            locals: Vec::new(),
            resources: HashMap::default(),
            nodes: IndexMap::default(),
            owners: IndexMap::default(),
            singled: HashSet::default(),
            node_names: Names::for_nodes(),
            input_names,
            legal_inputs: own.cloned().zip(legal).collect(),
            read: HashMap::default(),
            has_respelt: false,
            span: Span::NONE,
            is_in_output: false,
            waits: Vec::new(),
        }
    }

    /// Starts on a node or an output.
    pub fn enter(&mut self, span: Span) {
        self.span = span;
        self.waits.clear();
    }
}

impl Raising for Scope<'_> {
    const TOOL: &'static str = "AOS";
    const INPUT: &'static str = "input";
    const PROVIDER: &'static str = "huaweicloud";

    fn inputs(&mut self) -> &mut Inputs {
        &mut self.inputs
    }

    fn place(&mut self) -> &mut Span {
        &mut self.span
    }

    fn findings(&mut self) -> &mut Diagnostics {
        &mut self.diagnostics
    }
}

impl Flattening for Scope<'_> {
    type Survey = Counts;

    fn survey(module: &Module) -> Counts {
        let count = |item: &Item| match item.repetition() {
            Repetition::Count(count) => Some((item.reference()?, count.clone())),
            _ => None,
        };
        module.items.iter().filter_map(count).collect()
    }

    fn can_switch(&mut self, _: &Item, condition: &Expr) -> bool {
        super::conditions::can_say(condition)
    }

    fn keeps_loop(item: &Item) -> bool {
        matches!(item, Item::Resource(resource) if resource.address.type_name == parts::NAMESPACE)
    }

    fn recognise(expr: Expr, counts: &Counts) -> Expr {
        super::references::regrouped(expr, counts)
    }

    fn written_out(&mut self, item: &Item, count: &Expr, number: Option<i128>) -> Option<i128> {
        let is_singled = item.reference().is_some_and(|own| self.singled.contains(&own));
        let stays = matches!(item, Item::Resource(resource) if services::is_one_node(resource, count) || parts::follows_group(resource));
        if stays && !is_singled && !matches!(number, Some(0 | 1)) {
            return None;
        }
        let settled = number.or_else(|| {
            Expr::from(self.settle(&count.clone().through(Function::ToNumber).at(count.span))?).as_integer()
        });
        if settled.is_none() && !count.has_gap() {
            let cause = "AOS needs a node for each of these instances, and their number is not known";
            self.lose(Code::UnsupportedValue, count.span, cause, "give values to the variables that it reads");
        }
        settled.or(Some(1))
    }
}
