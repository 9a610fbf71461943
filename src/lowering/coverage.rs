//! What becomes of a type, down to its properties and attributes.

use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Coverage {
    #[serde(rename = "type")]
    pub name: String,
    /// `None` for a loss.
    pub becomes: Option<&'static str>,
    /// The type that a retired one is converted as.
    pub converted_as: Option<&'static str>,
    /// The name that `--allow` needs for it.
    pub stand_in: Option<&'static str>,
}

/// A property, a field of one (`parent.field`), or an attribute.
#[derive(Debug, Serialize)]
pub struct Part {
    pub name: String,
    #[serde(flatten)]
    pub fate: Fate,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "fate", content = "detail", rename_all = "kebab-case")]
pub enum Fate {
    /// The provider's argument, block or attribute of this name.
    Direct(String),
    /// It is rewritten in other terms, and some of its values or uses may be losses.
    Rewritten,
    /// The name of the property that it stands for.
    OldSpelling(&'static str),
    /// It changes nothing that is built. The text says what happens instead.
    LeftOut(&'static str),
    Loss,
}

#[derive(Debug, Serialize)]
pub struct Parts {
    pub properties: Vec<Part>,
    pub attributes: Vec<Part>,
}
