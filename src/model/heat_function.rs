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
