//! The values that cross the cut: into Heat as parameters, and out of it as outputs.

use super::nested::Nested;
use super::reads::{self, REFERENCES, Read};
use super::trace;
use crate::catalog::{self, Form};
use crate::diagnostics::{Code, Diagnostic, Diagnostics};
use crate::eval::python;
use crate::hot::template::{Bundle, Kept, Output, Parameter, ParameterType, Template};
use crate::maps::{IndexMap, IndexSet};
use crate::model::{Comments, Expr, ExprKind, HeatFunction as Heat, Sensitivity, Type};

const STACK_NAMES: [&str; 2] = ["OS::stack_name", "AWS::StackName"];

/// `server_id` for an id, and `server_networks_0` for an attribute with its path.
fn name_for(read: Read) -> String {
    let path = read.path.iter().filter_map(Expr::literal).map(|step| python::text(&step));
    let id = (read.function == Heat::GetResource).then(|| "id".to_owned());
    let words: Vec<_> = read.name.map(String::from).into_iter().chain(path).chain(id).collect();
    words.join("_").replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

pub struct Outward<'a> {
    bundle: &'a Bundle,
    source: &'a Template,
    /// The resource that stands for the stack.
    stack: &'a str,
    outputs: IndexMap<String, Output>,
}

impl<'a> Outward<'a> {
    pub fn new(bundle: &'a Bundle, source: &'a Template, stack: &'a str) -> Self {
        Self { bundle, source, stack, outputs: IndexMap::default() }
    }

    /// Leaves an output that only passes the value on.
    pub fn move_output(&mut self, name: &str, output: &mut Output) {
        output.value = self.add(name, output.clone()).at(output.value.span);
        output.condition = None;
    }

    pub fn reroute(&mut self, expr: &mut Expr, is_kept: &dyn Fn(&str) -> bool) {
        reads::replace(expr, &mut |part| {
            let read = Read::of(part, &REFERENCES).filter(|read| read.name.is_some_and(is_kept))?;
            let value = part.clone().uncommented();
            let output =
                Output { span: part.span, description: None, value, condition: None, comments: Comments::new() };
            let known = self.outputs.iter().find(|(_, own)| own.value == output.value && own.condition.is_none());
            Some(known.map(|(name, _)| self.reading(name)).unwrap_or_else(|| self.add(&name_for(read), output)))
        });
    }

    fn add(&mut self, wanted: &str, output: Output) -> Expr {
        // To the stack round it, `show` and `resource.NAME` are not outputs.
        let name =
            reads::free_name(&wanted.replace('.', "_"), |name| name == "show" || self.outputs.contains_key(name));
        self.outputs.insert(name.clone(), output);
        self.reading(&name)
    }

    fn reading(&self, output: &str) -> Expr {
        Expr::heat(Heat::GetAttr, [self.stack, Kept::ATTRIBUTE, output].map(Expr::text))
    }

    pub fn finish(self) -> (IndexMap<String, Output>, IndexMap<String, (Type, Sensitivity)>) {
        let describe = |(name, output): (&String, &Output)| {
            let ty = self.id_type(&output.value).filter(|_| output.condition.is_none()).unwrap_or(Type::Any);
            (name.clone(), (ty, trace::sensitivity(self.bundle, self.source, &output.value)))
        };
        let results = self.outputs.iter().map(describe).collect();
        (self.outputs, results)
    }

    /// An id that is known as one needs no look-up.
    fn id_type(&self, value: &Expr) -> Option<Type> {
        let resource = self.source.resources.get(Read::of(value, &[Heat::GetResource])?.name?)?;
        let mapping = catalog::mapping(resource.definition.builtin_name()?);
        let ty = if mapping.is_some_and(|it| it.reference.form == Form::Id) { Type::Id } else { Type::Text };
        Some(if resource.condition.is_some() { ty.or_null() } else { ty })
    }
}

pub struct Inward<'a> {
    bundle: &'a Bundle,
    source: &'a Template,
    nested: &'a Nested<'a>,
    /// The new parameters, each with what it stands for.
    added: IndexMap<String, (Expr, Parameter)>,
}

impl<'a> Inward<'a> {
    pub fn new(bundle: &'a Bundle, source: &'a Template, nested: &'a Nested<'a>) -> Self {
        Self { bundle, source, nested, added: IndexMap::default() }
    }

    /// Gives `kept` the parameters that it needs and no others. Returns the value of each, and which ones are new.
    pub fn reroute(
        mut self,
        kept: &mut Template,
        diagnostics: &mut Diagnostics,
    ) -> (IndexMap<String, Expr>, IndexSet<String>) {
        let inside: IndexSet<String> = kept.resources.keys().cloned().collect();
        for resource in kept.resources.values_mut() {
            // `cfn-init` and its kin ask Heat about the stack by its name, so they need the real one.
            let texts = reads::of_resource(resource).into_iter().flat_map(Expr::descendants);
            let asks_heat = { texts }.any(|part| match &part.kind {
                ExprKind::File(file) => file.content.contains("cfn-"),
                _ => part.as_text().is_some_and(|text| text.contains("cfn-")),
            });
            reads::of_resource_mut(resource).into_iter().for_each(|expr| self.pass(expr, &inside, asks_heat));
        }
        let conditions = kept.conditions.values_mut().map(|condition| &mut condition.value);
        for expr in kept.outputs.values_mut().flat_map(reads::of_output_mut).chain(conditions) {
            self.pass(expr, &inside, false);
        }

        let mut values = self.keep_own_parameters(kept, diagnostics);
        let untyped = self.added.keys().cloned().collect();
        for (name, (read, parameter)) in self.added {
            // Lowering takes a reference to a resource that is switched off for a mistake. Heat gives null.
            let resource = Read::of(&read, &REFERENCES).and_then(|read| self.source.resources.get(read.name?));
            let value = match resource.and_then(|resource| resource.condition.clone()) {
                Some(condition) => Expr::heat(Heat::If, [condition, read.clone(), Expr::null()]).at(read.span),
                None => read,
            };
            values.insert(name.clone(), value);
            kept.parameters.insert(name, parameter);
        }
        (values, untyped)
    }

    fn pass(&mut self, expr: &mut Expr, inside: &IndexSet<String>, asks_heat: bool) {
        reads::replace(expr, &mut |part| {
            let read = Read::of(part, &[Heat::GetResource, Heat::GetAttr, Heat::GetParam, Heat::ResourceFacade])?;
            let name = read.name?;
            let (wanted, description) = match read.function {
                Heat::GetParam if STACK_NAMES.contains(&name) && !asks_heat => {
                    ("stack_name".to_owned(), "The name of the whole stack".to_owned())
                }
                Heat::GetParam => return None,
                Heat::ResourceFacade => (format!("resource_{name}"), format!("The {name} of the module's resource")),
                _ if inside.contains(name) || !self.source.resources.contains_key(name) => return None,
                _ => (name_for(read), format!("From {name}, which Terraform manages")),
            };
            let known = self.added.iter().find(|(_, (own, _))| own == part).map(|(name, _)| name.clone());
            Some(Expr::heat(
                Heat::GetParam,
                [Expr::text(known.unwrap_or_else(|| self.add(&wanted, description, part)))],
            ))
        });
    }

    fn add(&mut self, wanted: &str, description: String, read: &Expr) -> String {
        let parameter = Parameter {
            span: read.span,
            kind: ParameterType::Json,
            label: None,
            description: Some(description),
            default: None,
            environment_default: None,
            sensitivity: trace::sensitivity(self.bundle, self.source, read),
            immutable: None,
            constraints: Vec::new(),
            comments: Comments::new(),
        };
        let name = reads::free_name(wanted, |name| self.is_taken(name));
        self.added.insert(name.clone(), (read.clone().uncommented(), parameter));
        name
    }

    fn is_taken(&self, name: &str) -> bool {
        self.source.parameters.contains_key(name) || self.added.contains_key(name) || self.nested.declares(name)
    }

    /// Values go in as `parameter_defaults`, which reach every level, so one that would disturb a level is renamed.
    fn keep_own_parameters(&self, kept: &mut Template, diagnostics: &mut Diagnostics) -> IndexMap<String, Expr> {
        let exprs: Vec<Expr> = reads::of_template_mut(kept).into_iter().map(|expr| expr.clone()).collect();
        let read = reads::reads(&exprs, &[Heat::GetParam]);
        let computed = read.iter().find(|read| read.name.is_none());
        let (mut names, mut values) = (IndexMap::<String, String>::default(), IndexMap::default());
        for (name, mut parameter) in std::mem::take(&mut kept.parameters) {
            if computed.is_none() && read.iter().all(|read| read.name != Some(&name)) {
                continue;
            }
            let mut own = name.clone();
            if self.nested.clashes(&name, &parameter) {
                own = reads::free_name(&format!("top_{name}"), |it| self.is_taken(it) || values.contains_key(it));
                diagnostics.extend(computed.map(|read| {
                    let cause = format!("`{name}` must be renamed to be passed, and this may name it");
                    Diagnostic::loss(Code::UnsupportedFunction, read.call.span, cause).cure("write the name out")
                }));
            }
            parameter.default.take_if(|_| parameter.sensitivity == Sensitivity::Secret);
            values.insert(own.clone(), Expr::heat(Heat::GetParam, [Expr::text(&name)]).at(parameter.span));
            kept.parameters.insert(own.clone(), parameter);
            names.insert(name, own);
        }

        for group in &mut kept.parameter_groups {
            group.parameters.retain_mut(|name| names.get(&name.value).map(|own| name.value.clone_from(own)).is_some());
        }
        kept.parameter_groups.retain(|group| !group.parameters.is_empty());
        let mut rename = |mut part: Expr| {
            if let ExprKind::Heat(Heat::GetParam, path) = &mut part.kind
                && let Some(first) = path.first_mut()
                && let Some(own) = first.as_text().and_then(|name| names.get(name))
            {
                *first = Expr::text(own);
            }
            part
        };
        reads::of_template_mut(kept).into_iter().for_each(|expr| *expr = expr.clone().rewrite(&mut rename));
        values
    }
}
