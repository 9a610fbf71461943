//! One row of a table: where a Heat attribute comes from.

#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub heat: &'static str,
    pub provider: &'static str,
    pub form: Form,
}

/// What the provider's attribute holds, and what it takes to make it Heat's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Text,
    Id,
    Number,
    Bool,
    TextList,
    TextMap,
    /// A set in the provider, and a list in Heat.
    TextSet,
    /// Empty in the provider where it is null in Heat.
    OptionalText,
    /// Heat gives `"10"`.
    NumberAsText,
    /// Heat gives `"True"`.
    BoolAsText,
    /// The provider's id is `<parent>/<id>`.
    ChildId,
    /// A set of one block in the provider, and a map in Heat.
    Block,
    /// Code beside the table builds it.
    Structural,
}

impl Attribute {
    pub const fn new(name: &'static str, form: Form) -> Self {
        Self { heat: name, provider: name, form }
    }

    pub const fn text(name: &'static str) -> Self {
        Self::new(name, Form::Text)
    }

    pub const fn structural(name: &'static str) -> Self {
        Self::new(name, Form::Structural)
    }

    /// Names the provider's attribute, where that differs.
    pub const fn from(self, provider: &'static str) -> Self {
        Self { provider, ..self }
    }
}
