//! What is known of an instance before it is built.

use super::{Evaluation, Setting};
use crate::catalog;
use crate::eval::Val;
use crate::model::{BodyItem, Expr, Function, Mode, Resource, Type};

impl Evaluation<'_> {
    /// An unknown object that gives back the arguments, and what needs no cloud to compute.
    pub(super) fn offline_value(&mut self, address: &str, resource: &Resource, settings: &[Setting]) -> Val {
        let type_name = resource.address.type_name.as_str();
        let given = |name: &str| settings.iter().find(|setting| setting.name == name).map(|setting| &setting.value);
        let computed = match (resource.address.mode, type_name) {
            (Mode::Managed, "terraform_data") => {
                let input = given("input").cloned().unwrap_or_else(Val::null);
                vec![("input", input.clone()), ("output", input)]
            }
            (Mode::Managed | Mode::Data, "template_file") => {
                Vec::from_iter(given("template").map(|template| ("rendered", self.rendered(template, given("vars")))))
            }
            (Mode::Data, "null_data_source") => {
                Vec::from_iter(given("inputs").map(|inputs| ("outputs", self.texts(inputs, "`inputs`"))))
            }
            _ => Vec::new(),
        };
        let echoes = settings.iter().filter(|setting| is_echoed(resource, setting));
        let echoes = echoes.map(|setting| (setting.name.clone(), setting.value.clone()));
        Val::root(address, &Type::Any)
            .open(echoes.chain(computed.into_iter().map(|(name, value)| (name.into(), value))))
    }

    fn texts(&mut self, map: &Val, subject: &str) -> Val {
        self.converted(map, &Type::map(Type::Text), subject, self.span)
    }

    fn rendered(&mut self, template: &Val, variables: Option<&Val>) -> Val {
        let variables = variables.map_or_else(|| Val::object([]), |variables| self.texts(variables, "`vars`"));
        self.apply(&[template.clone(), variables], |arguments| Expr::call(Function::TemplateString, arguments))
    }
}

/// Only the provider's schema tells whether a list comes back as a set, and what a block gains.
fn is_echoed(resource: &Resource, setting: &Setting) -> bool {
    let is_block = |item: &BodyItem| matches!(item, BodyItem::Block(block) if block.name == setting.name);
    !matches!(setting.value.ty(), Type::List(_) | Type::Set(_) | Type::Tuple(_))
        && !resource.body.0.iter().any(is_block)
        // Providers keep a digest of it.
        && setting.name != "user_data"
}

/// Marks the arguments that the provider calls sensitive.
pub(super) fn mark_sensitive(resource: &Resource, settings: &mut [Setting]) {
    let sensitive = catalog::sensitive_attributes(&resource.address.type_name);
    for setting in settings.iter_mut().filter(|setting| sensitive.contains(&setting.name.as_str())) {
        setting.value = setting.value.clone().sensitive_if(true);
    }
}
