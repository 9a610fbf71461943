//! Operations with Heat's meaning, as the HOT reader leaves them. Lowering turns each into plain expressions.

/// Each variant lists its arguments. The reader has settled what depends on the template's version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HeatFunction {
    /// `name, path...`. Also `Ref` to a parameter. Pseudo-parameters keep their `OS::` names.
    GetParam,
    /// `name`. Also `Ref` to a resource.
    GetResource,
    /// `name`, then the attribute and a path into it, if any.
    GetAttr,
    /// `name`: whether that entry of the `conditions` section holds.
    Condition,
    /// `key`: `metadata`, `deletion_policy` or `update_policy` of the parent's resource.
    ResourceFacade,
    /// `condition, then`, and `otherwise` unless a false condition removes the enclosing item or entry.
    If,
    /// `left, right`.
    Equals,
    /// `condition`.
    Not,
    /// `condition...`.
    And,
    /// `condition...`.
    Or,
    /// `value, sequence`.
    Contains,
    /// `template, params`, as from 2015-10-15: a map or a list is written as JSON.
    StrReplace,
    /// `template, params`, as before 2015-10-15: a map or a list is an error. Also `Fn::Replace`.
    StrReplaceScalars,
    /// `template, params`.
    StrReplaceStrict,
    /// `template, params`.
    StrReplaceVeryStrict,
    /// `delimiter, list...`, as from 2015-10-15: a map or a list among the items is written as JSON.
    ListJoin,
    /// `delimiter, list`, as before 2015-10-15: items are text or null. Also `Fn::Join`.
    ListJoinText,
    /// `delimiter, text`, and an `index` if given.
    StrSplit,
    /// `delimiter, text`: `Fn::Split`.
    Split,
    /// `index, collection`: `Fn::Select`.
    Select,
    /// `text`: `Fn::Base64`, which returns its text unchanged.
    Base64,
    /// No arguments: `Fn::GetAZs`.
    GetAvailabilityZones,
    /// `key name, value name, list`: `Fn::MemberListToMap`.
    MemberListToMap,
    /// `algorithm, text`.
    Digest,
    /// `for_each, template, permutations`.
    Repeat,
    /// `maps`: one list.
    MapMerge,
    /// `map, replacements`.
    MapReplace,
    /// `lists`: one list.
    ListConcat,
    /// `lists`: one list.
    ListConcatUnique,
    /// `values, sequence`.
    Filter,
    /// `components`: one map.
    MakeUrl,
    /// `expression, data`.
    Yaql,
}

impl HeatFunction {
    /// As a template spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::GetParam => "get_param",
            Self::GetResource => "get_resource",
            Self::GetAttr => "get_attr",
            Self::Condition => "condition",
            Self::ResourceFacade => "resource_facade",
            Self::If => "if",
            Self::Equals => "equals",
            Self::Not => "not",
            Self::And => "and",
            Self::Or => "or",
            Self::Contains => "contains",
            Self::StrReplace | Self::StrReplaceScalars => "str_replace",
            Self::StrReplaceStrict => "str_replace_strict",
            Self::StrReplaceVeryStrict => "str_replace_vstrict",
            Self::ListJoin | Self::ListJoinText => "list_join",
            Self::StrSplit => "str_split",
            Self::Split => "Fn::Split",
            Self::Select => "Fn::Select",
            Self::Base64 => "Fn::Base64",
            Self::GetAvailabilityZones => "Fn::GetAZs",
            Self::MemberListToMap => "Fn::MemberListToMap",
            Self::Digest => "digest",
            Self::Repeat => "repeat",
            Self::MapMerge => "map_merge",
            Self::MapReplace => "map_replace",
            Self::ListConcat => "list_concat",
            Self::ListConcatUnique => "list_concat_unique",
            Self::Filter => "filter",
            Self::MakeUrl => "make_url",
            Self::Yaql => "yaql",
        }
    }
}
