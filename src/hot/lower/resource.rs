//! Lowers one resource: what every type has in common, and the choice of the code for its type.

use std::borrow::Cow;
use std::rc::Rc;

use super::frame::Frame;
use super::instances::Instances;
use super::interface::{Callee, Inexact};
use super::properties::{Operand, Properties};
use super::scope::Scope;
use super::table::Draft;
use super::{restated, scaling, services};
use crate::catalog::{self, Mapping};
use crate::diagnostics::{Code, Diagnostic, Span, StandIn};
use crate::hot::schema::{self, ResourceType};
use crate::hot::template::{self, Definition, Kind, TemplateId};
use crate::maps::IndexSet;
use crate::model::{Expr, Function, Gap, Item, Mode, Outline, Reference, Resource, Value};

/// How the rest of the module refers to a lowered resource.
#[derive(Debug)]
pub struct Handle {
    pub instances: Instances,
    /// The names that a group skips, or `None` for a resource that is no group.
    pub removed: Option<Expr>,
    pub subject: Subject,
    /// What must be built before the resource counts as complete.
    pub waits: Vec<Reference>,
}

/// A resource, or the member in hand of a group.
#[derive(Debug)]
pub enum Subject {
    Built(Box<Built>),
    /// An object that `external_id` names, with its data source if the provider has one.
    External {
        mapping: &'static Mapping,
        id: Expr,
        found: Option<Box<Built>>,
    },
    Module {
        template: TemplateId,
        callee: Rc<Callee>,
        instance: Expr,
    },
    Computed(Computed),
    Offered(Offered),
    /// The stand-in leaves it out, and gives empty text for all that is read of it.
    Dropped(StandIn),
    Lost(Lost),
    /// `OS::Heat::None`.
    Nothing,
    /// It was reported as an error or a loss.
    Missing,
}

#[derive(Debug)]
pub struct Built {
    pub mapping: &'static Mapping,
    pub resource: Resource,
    pub instance: Expr,
    pub companions: Vec<Resource>,
}

/// A resource with no table. What is not listed here is a loss to read.
#[derive(Debug, Default)]
pub struct Offered {
    pub id: Option<Expr>,
    pub attributes: Vec<(&'static str, Expr)>,
}

impl Offered {
    /// `None` also for a field that a map among the attributes had in Heat and lacks here.
    pub fn attribute(&self, name: &str, path: &[Expr]) -> Option<Expr> {
        let (_, value) = self.attributes.iter().find(|(known, _)| *known == name)?;
        let field = path.first().and_then(Expr::as_text).filter(|_| value.as_map().is_some());
        field.is_none_or(|field| value.entry(field).is_some()).then(|| value.clone())
    }
}

/// A resource whose attributes came from a server, and are gone. No stand-in lets another resource read them.
#[derive(Debug)]
pub struct Lost {
    pub loss: Diagnostic,
    /// What an output shows instead.
    pub nearest: Expr,
}

/// A resource that exists inside Heat alone, and has one attribute.
#[derive(Debug)]
pub struct Computed {
    /// What `get_resource` gives, or `None` for a generated name.
    pub id: Option<Expr>,
    pub attribute: &'static str,
    pub value: Expr,
    /// Why the value is only near Heat's.
    pub inexact: Vec<Diagnostic>,
}

impl Scope<'_> {
    pub fn lower_resource(&mut self, name: &str, resource: &template::Resource) {
        let label = self.labels.get(name).cloned().unwrap_or_default();
        self.enter(Frame::new(name, &label, resource.span));
        if label != name {
            let cause = format!("Terraform does not allow the label `{name}`, so it is `{label}`");
            self.report(Diagnostic::note(Code::Renamed, resource.span, cause));
        }
        let condition = resource.condition.as_ref().map_or(Expr::bool(true), |condition| self.expression(condition));
        self.frame.instances = Instances::One.only_if(condition);

        let (definition, removed) = match self.enter_group(resource) {
            Some(group) => (group.member, Some(group.removed)),
            None => (Some(Cow::Borrowed(&resource.definition)), None),
        };
        let definition = definition.as_deref();
        let subject = match self.template.kept.as_deref().filter(|kept| kept.resource == name) {
            Some(kept) => self.keep_in_heat(kept, resource),
            None => definition.map_or(Subject::Missing, |definition| self.subject(definition, resource)),
        };
        if scaling::is_group(&resource.definition) {
            restated::join_load_balancers(self, &resource.definition, &subject);
        }
        if matches!(subject, Subject::Missing) {
            let typed = definition.filter(|member| !member.type_name.value.is_empty()).unwrap_or(&resource.definition);
            let outline = Outline {
                name: name.to_owned(),
                type_name: typed.type_name.value.clone(),
                repetition: self.frame.instances.repetition(),
                ..Outline::default()
            };
            self.items.push(Item::Gap(Gap { name: label.clone(), outline, span: resource.whole }));
        }
        for inexact in std::mem::take(&mut self.frame.inexact) {
            self.report(inexact);
        }
        self.apply_policies(resource);
        self.settle_checks();
        let waits = self.add_waits(name);

        let mut items = std::mem::take(&mut self.items);
        let own_comments = items.iter_mut().find_map(|item| match item {
            Item::Resource(built) if built.address.label == label => Some(&mut built.comments),
            Item::Call(call) => Some(&mut call.comments),
            Item::Local(local) if local.name == label => Some(&mut local.comments),
            Item::Resource(_) | Item::Local(_) | Item::Gap(_) => None,
        });
        if let Some(comments) = own_comments {
            let description = resource.description.iter().flat_map(|text| text.trim().lines()).map(String::from);
            comments.splice(0..0, resource.comments.iter().cloned().chain(description));
        }
        items.shrink_to_fit();
        self.lowered.insert(name.to_owned(), items);
        let handle = Handle { instances: self.frame.instances.clone(), removed, subject, waits };
        self.handles.insert(name.to_owned(), Rc::new(handle));
    }

    fn subject(&mut self, definition: &Definition, resource: &template::Resource) -> Subject {
        let span = definition.type_name.span;
        let ty = match definition.kind {
            Kind::Builtin(ty) => ty,
            Kind::Nested(template) if resource.external_id.is_none() => {
                return self.call(template, definition, resource);
            }
            Kind::Nested(_) => {
                let cause = "Terraform cannot read the outputs of a stack that Heat manages through a module";
                self.lose(Code::UnsupportedType, span, cause, "pass what is needed of that stack as parameters");
                return Subject::Missing;
            }
            Kind::Unresolved => {
                let cause = "Terraform needs every resource's type written out, also under a false condition";
                self.lose(Code::UnsupportedType, span, cause, "name one type or template here, or remove the resource");
                return Subject::Missing;
            }
        };
        match (catalog::mapping(ty.name), &resource.external_id) {
            (Some(mapping), Some(id)) => self.external(mapping, id),
            (Some(mapping), None) => self.build(mapping, ty, definition, resource),
            (None, id) => match (restated::restatement(ty.name), id) {
                (Some(_), Some(id)) => {
                    self.refuse_external(id);
                    Subject::Missing
                }
                (Some(how), None) => restated::lower(self, how, ty, definition),
                (None, _) => scaling::lower_part(self, definition)
                    .unwrap_or_else(|| services::lower_unmapped(self, ty, definition)),
            },
        }
    }

    pub fn refuse_external(&mut self, id: &Expr) {
        let cause = "an existing resource of this type cannot be converted";
        self.lose(Code::UnsupportedValue, id.span, cause, "pass what is needed of it as parameters");
    }

    /// Like Heat, the result fails if the object is not there, where the provider can look for it.
    fn external(&mut self, mapping: &'static Mapping, id: &Expr) -> Subject {
        let id = self.whole_expression(id);
        let object = catalog::objects::READABLE.iter().find(|object| object.resource == mapping.provider);
        let found =
            object.and_then(|object| object.data_source.zip(object.id_argument)).map(|(data_source, argument)| {
                let mut resource = self.new_resource(data_source, &self.frame.label);
                resource.address = resource.address.with_mode(Mode::Data);
                resource.body.set(argument, id.clone());
                self.items.push(Item::Resource(resource.clone()));
                let instance = self.frame.instances.current(Reference::Resource(resource.address.clone()));
                Box::new(Built { mapping, resource, instance, companions: Vec::new() })
            });
        Subject::External { mapping, id, found }
    }

    pub fn properties_of(&mut self, ty: &'static ResourceType, definition: &Definition) -> Properties {
        Properties::new(self, &Operand::Written(definition.properties.clone()), Some(&ty.properties))
    }

    fn build(
        &mut self,
        mapping: &'static Mapping,
        ty: &'static ResourceType,
        definition: &Definition,
        source: &template::Resource,
    ) -> Subject {
        if ty.name != mapping.heat {
            let cause =
                format!("today's Heat builds nothing for {}; the result builds it as {}", ty.name, mapping.heat);
            self.report(Diagnostic::note(Code::Handling, definition.type_name.span, cause));
        }
        let mut properties = self.properties_of(schema::resource_type(mapping.heat).unwrap_or(ty), definition);
        if ty.name != mapping.heat {
            properties.demand_required(self);
        }
        let is_group = self.frame.instances.key().is_some();
        if let Some(description) = source.description.as_ref().filter(|_| !is_group) {
            properties.default_to("description", Expr::text(description));
        }
        self.note_metadata(definition);
        Subject::Built(Box::new(self.build_from(mapping, properties)))
    }

    pub fn note_metadata(&mut self, definition: &Definition) {
        if let Some(metadata) = &definition.metadata {
            let cause = "a resource's `metadata` is kept by Heat and never reaches the cloud, so it is left out";
            self.report(Diagnostic::note(Code::Handling, metadata.span, cause));
        }
    }

    pub fn build_from(&mut self, mapping: &'static Mapping, properties: Properties) -> Built {
        let mut draft = Draft::new(self, mapping, properties);
        if let Some(structure) = services::structure(mapping) {
            (structure.build)(self, &mut draft);
        }
        draft.write_rest(self);
        for (argument, constant) in mapping.fixed {
            draft.resource.body.set_before_blocks(argument, (*constant).into());
        }
        let Draft { properties, resource, instance, companions, .. } = draft;
        properties.finish(self);
        self.items.extend(std::iter::once(&resource).chain(&companions).cloned().map(Item::Resource));
        Built { mapping, resource, instance, companions }
    }

    fn managed_mut(&mut self) -> impl Iterator<Item = &mut Resource> {
        self.items.iter_mut().filter_map(|item| match item {
            Item::Resource(resource) if resource.address.mode == Mode::Managed => Some(resource),
            _ => None,
        })
    }

    fn apply_policies(&mut self, resource: &template::Resource) {
        if let Some(policy) = &resource.update_policy {
            let cause = "`update_policy` is left out: Terraform changes all members at once, in no batches";
            self.report(Diagnostic::note(Code::Lifecycle, policy.span, cause));
        }
        let Some(written) = resource.deletion_policy.as_ref().filter(|_| resource.external_id.is_none()) else {
            return;
        };
        let policy = self.whole_expression(written).or_else(Expr::text("Delete"));
        let deletes = policy.through(Function::Lower).equals(Expr::text("delete"));
        let cause = "Terraform cannot keep or back up a resource while it destroys the rest";
        let loss = Diagnostic::loss(Code::Lifecycle, written.span, cause).cure("use `deletion_policy: Delete`");
        if !self.known_values(&deletes).contains(&Value::Bool(false)) {
            return self.insist(deletes, "Must be Delete.", loss);
        }
        if self.items.iter().any(|item| matches!(item, Item::Call(_))) {
            return self.report(loss.cure("set the policy on the resources inside the nested template"));
        }
        self.managed_mut().for_each(|managed| managed.lifecycle.prevent_destroy = true);
        self.report(loss.stand_in(StandIn::PreventDestroy));
    }

    /// Makes the frame's checks preconditions of its resource, or of one that builds nothing if it has none.
    pub fn settle_checks(&mut self) {
        let checks = std::mem::take(&mut self.frame.checks);
        if checks.is_empty() {
            return;
        }
        let (label, repetition) = (self.frame.label.clone(), self.frame.instances.repetition());
        if let Some(own) = self.managed_mut().find(|own| own.address.label == label && own.repetition == repetition) {
            return own.lifecycle.preconditions.extend(checks);
        }
        let name = self.names.claim(&format!("{label}_checks"));
        let mut holder = self.new_resource("terraform_data", &name);
        holder.lifecycle.preconditions = checks;
        self.items.push(Item::Resource(holder));
    }

    /// Makes the new items wait for all that the resource's prerequisites became, and tells what its own users wait for.
    fn add_waits(&mut self, name: &str) -> Vec<Reference> {
        let needed: Vec<Rc<Handle>> = self.needs.of(name).filter_map(|name| self.handles.get(name).cloned()).collect();
        let is_built = |item: &&Item| match item {
            Item::Resource(resource) => resource.address.mode == Mode::Managed,
            Item::Call(_) => true,
            Item::Local(_) | Item::Gap(_) => false,
        };
        let own: Vec<Reference> = self.items.iter().filter(is_built).filter_map(Item::reference).collect();
        let read_by = |item: &Item| item.expressions().into_iter().flat_map(Expr::references).cloned().collect();
        let reads: Vec<IndexSet<Reference>> = self.items.iter().map(read_by).collect();
        let reads_any =
            |read: &IndexSet<Reference>, wanted: &[Reference]| wanted.iter().any(|each| read.contains(each));

        for handle in &needed {
            let is_user =
                |(item, read): &(&Item, &IndexSet<Reference>)| is_built(item) && reads_any(read, &handle.waits);
            let has_user = self.items.iter().zip(&reads).any(|pair| is_user(&pair));
            for (item, read) in self.items.iter_mut().zip(&reads).filter(|(item, _)| is_built(&&**item)) {
                // A module that waits reads its data sources late, so it is spared a wait that its arguments make.
                let is_passed = matches!((&*item, handle.waits.as_slice()), (Item::Call(call), [only @ Reference::Resource(_)]) if self.run.uses(call, only));
                let must_wait = if is_passed {
                    false
                } else if has_user {
                    reads_any(read, &handle.waits)
                } else {
                    !reads_any(read, &own)
                };
                if let Some(depends_on) = item.depends_on_mut().filter(|_| must_wait) {
                    depends_on.extend(handle.waits.iter().cloned().map(Expr::from));
                }
            }
        }
        if !own.is_empty() {
            return own;
        }
        let passed_on: IndexSet<Reference> = needed.iter().flat_map(|handle| handle.waits.iter().cloned()).collect();
        passed_on.into_iter().collect()
    }

    /// A value that is only near Heat's. That is a loss whose stand-in applies if only outputs read it.
    pub fn inexact(&mut self, span: Span, cause: String, nearest: Expr) -> Expr {
        let loss = Diagnostic::loss(Code::UnsupportedAttribute, span, cause)
            .cure("read an attribute that `stackport types` lists");
        self.only_near(loss, nearest)
    }

    pub fn only_near(&mut self, loss: Diagnostic, nearest: Expr) -> Expr {
        let span = loss.span;
        self.frame.inexact.push(loss);
        match self.run.inexact {
            Inexact::Nearest => nearest,
            Inexact::Gap => Expr::gap().at(span),
        }
    }
}
