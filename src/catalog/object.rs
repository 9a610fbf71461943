//! The kinds of cloud object that a Heat property may give by name or by id.

#[derive(Debug, PartialEq, Eq)]
pub struct Object {
    pub noun: &'static str,
    /// The resource type that builds one.
    pub resource: &'static str,
    /// The data source that finds one by `name`.
    pub data_source: Option<&'static str>,
    /// The data source's argument that takes an id.
    pub id_argument: Option<&'static str>,
    pub ids: IdForm,
}

/// How an id is told from a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdForm {
    Uuid,
    /// A UUID without hyphens, as Keystone makes them.
    Hex,
    /// Nova's flavors have a UUID or a number.
    UuidOrDigits,
}

impl Object {
    /// A kind whose data source has the resource's name and takes no id.
    pub const fn new(noun: &'static str, resource: &'static str) -> Self {
        Self { noun, resource, data_source: Some(resource), id_argument: None, ids: IdForm::Uuid }
    }

    pub const fn found_by(self, id_argument: &'static str) -> Self {
        Self { id_argument: Some(id_argument), ..self }
    }

    pub const fn without_data_source(self) -> Self {
        Self { data_source: None, ..self }
    }

    pub const fn with_ids(self, ids: IdForm) -> Self {
        Self { ids, ..self }
    }
}

impl IdForm {
    pub fn pattern(self) -> &'static str {
        match self {
            Self::Uuid => "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$",
            Self::Hex => "^[0-9a-f]{32}$",
            Self::UuidOrDigits => "^([0-9]+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$",
        }
    }

    /// Whether [`Self::pattern`] matches.
    pub fn matches(self, text: &str) -> bool {
        let has_groups = |lengths: &[usize]| {
            text.split('-').map(str::len).eq(lengths.iter().copied())
                && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-'))
        };
        match self {
            Self::Uuid => has_groups(&[8, 4, 4, 4, 12]),
            Self::Hex => has_groups(&[32]),
            Self::UuidOrDigits => {
                Self::Uuid.matches(text) || (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()))
            }
        }
    }
}
