//! Which versions have which function, and where. The facts are those of Heat 27's `engine/hot/template.py`.

use crate::hot::template::Version::{self, Icehouse, Juno, Kilo, Liberty, Mitaka, Newton, Ocata, Pike};
use crate::model::HeatFunction as Heat;

#[derive(Clone, Copy)]
pub struct Function {
    pub name: &'static str,
    pub form: Form,
    /// A call with the right arguments, for messages.
    pub usage: &'static str,
    /// The first version that has it in values.
    pub in_values: Option<Version>,
    /// The first version that has it in conditions.
    pub in_conditions: Option<Version>,
    /// The first version that refuses it, and what takes its place.
    pub removed: Option<(Version, &'static str)>,
}

/// How a function's arguments are written.
#[derive(Clone, Copy)]
pub enum Form {
    /// One argument, of any shape.
    Whole(Heat),
    /// A list of at least and at most so many.
    Listed(Heat, usize, usize),
    Replace(Heat),
    GetParam,
    GetResource,
    GetAttr,
    GetFile,
    If,
    Not,
    ListJoin,
    Repeat,
    Yaql,
    MakeUrl,
    Facade([&'static str; 3]),
    Ref,
    ReplaceListed,
    AvailabilityZones,
}

pub const FACADE_KEYS: [&str; 3] = ["metadata", "deletion_policy", "update_policy"];
const EARLY_FACADE_KEYS: [&str; 3] = ["Metadata", "DeletionPolicy", "UpdatePolicy"];
const REPLACE_USAGE: &str = "{template: text, params: {key: value}}";

const fn value(name: &'static str, since: Version, form: Form, usage: &'static str) -> Function {
    Function { name, form, usage, in_values: Some(since), in_conditions: None, removed: None }
}

const fn condition(name: &'static str, form: Form, usage: &'static str) -> Function {
    Function { name, form, usage, in_values: None, in_conditions: Some(Newton), removed: None }
}

const fn early(name: &'static str, form: Form, usage: &'static str, successor: &'static str) -> Function {
    Function { removed: Some((Juno, successor)), ..value(name, Icehouse, form, usage) }
}

impl Function {
    const fn also_in_conditions(self, since: Version) -> Self {
        Self { in_conditions: Some(since), ..self }
    }

    const fn removed_in(self, version: Version, successor: &'static str) -> Self {
        Self { removed: Some((version, successor)), ..self }
    }
}

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    value("get_param", Icehouse, Form::GetParam, "parameter").also_in_conditions(Newton),
    value("get_resource", Icehouse, Form::GetResource, "resource"),
    value("get_attr", Icehouse, Form::GetAttr, "[resource, attribute]"),
    value("get_file", Icehouse, Form::GetFile, "path/to/file"),
    value("list_join", Icehouse, Form::ListJoin, "[delimiter, list]"),
    value("str_replace", Icehouse, Form::Replace(Heat::StrReplace), REPLACE_USAGE),
    value("resource_facade", Icehouse, Form::Facade(FACADE_KEYS), "metadata"),
    value("repeat", Kilo, Form::Repeat, "{for_each: {key: list}, template: value}"),
    value("digest", Kilo, Form::Listed(Heat::Digest, 2, 2), "[algorithm, text]"),
    value("str_split", Liberty, Form::Listed(Heat::StrSplit, 2, 3), "[delimiter, text]"),
    value("map_merge", Mitaka, Form::Whole(Heat::MapMerge), "[map, map]"),
    value("map_replace", Newton, Form::Listed(Heat::MapReplace, 2, 2), "[map, {keys: map, values: map}]"),
    value("yaql", Newton, Form::Yaql, "{expression: text, data: value}").also_in_conditions(Pike),
    value("if", Newton, Form::If, "[condition, value if true, value if false]"),
    value("filter", Ocata, Form::Listed(Heat::Filter, 2, 2), "[values, list]"),
    value("str_replace_strict", Ocata, Form::Replace(Heat::StrReplaceStrict), REPLACE_USAGE),
    value("str_replace_vstrict", Pike, Form::Replace(Heat::StrReplaceVeryStrict), REPLACE_USAGE),
    value("make_url", Pike, Form::MakeUrl, "{scheme: text, host: text, port: number, path: text}"),
    value("list_concat", Pike, Form::Whole(Heat::ListConcat), "[list, list]"),
    value("list_concat_unique", Pike, Form::Whole(Heat::ListConcatUnique), "[list, list]"),
    value("contains", Pike, Form::Listed(Heat::Contains, 2, 2), "[value, list]").also_in_conditions(Pike),
    condition("equals", Form::Listed(Heat::Equals, 2, 2), "[value, value]"),
    condition("not", Form::Not, "condition"),
    condition("and", Form::Listed(Heat::And, 2, usize::MAX), "[condition, condition]"),
    condition("or", Form::Listed(Heat::Or, 2, usize::MAX), "[condition, condition]"),
    value("Fn::Select", Icehouse, Form::Listed(Heat::Select, 2, 2), "[index, collection]")
        .removed_in(Liberty, "a path in `get_param` or `get_attr`"),
    early("Ref", Form::Ref, "name", "`get_param` or `get_resource`"),
    early("Fn::Join", Form::Listed(Heat::ListJoinText, 2, 2), "[delimiter, list]", "`list_join`"),
    early("Fn::Split", Form::Listed(Heat::Split, 2, 2), "[delimiter, text]", "`str_split`"),
    early("Fn::Replace", Form::ReplaceListed, "[{key: value}, text]", "`str_replace`"),
    early("Fn::Base64", Form::Whole(Heat::Base64), "text", "the text itself"),
    early("Fn::GetAZs", Form::AvailabilityZones, "''", "a parameter"),
    early("Fn::MemberListToMap", Form::Listed(Heat::MemberListToMap, 3, 3), "[key name, value name, list]", "a map"),
    early("Fn::ResourceFacade", Form::Facade(EARLY_FACADE_KEYS), "Metadata", "`resource_facade`"),
];

pub fn named(name: &str) -> Option<Function> {
    FUNCTIONS.iter().find(|function| function.name == name).copied()
}
