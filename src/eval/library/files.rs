use std::rc::Rc;

use super::*;
use crate::model::Expr;

impl Call<'_> {
    pub fn file(&self) -> Outcome<Val> {
        let bytes = self.scope.read_file(self.text(0)?, self.span).map_err(Stop::Failed)?.ok_or(Stop::Unknown)?;
        let text =
            String::from_utf8(bytes).map_err(|_| Stop::fault("reads a file that is not UTF-8", "use `filebase64`"))?;
        Ok(Val::text(text).sensitive_if(self.is_sensitive()))
    }

    pub fn template(&self) -> Outcome<(Rc<Expr>, Vec<(String, Val)>)> {
        let is_file = self.function == Function::TemplateFile;
        let text = if is_file { self.file()? } else { self.get(0)?.clone() };
        let path = if is_file { Some(self.text(0)?) } else { None };
        let template =
            self.scope.template(text.as_text().ok_or(Stop::Unknown)?, path, self.span).map_err(Stop::Failed)?;
        let variables = operators::elements(self.get(1)?)?.into_iter();
        let variables = variables.filter_map(|(name, value)| Some((name.as_text()?.to_owned(), value)));
        Ok((template.ok_or(Stop::Unknown)?, variables.collect()))
    }
}
