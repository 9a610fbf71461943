//! Whether an update with the same inputs could add resources to a nested stack, or delete some.
//!
//! Heat can be told to refuse a change or a replacement, but not that. It takes a `get_attr`, whose value may have
//! moved since the last update, that reaches a condition or a group's size.

use serde_json::Value;

use super::template;
use crate::openstack::heat::Stack;

pub const RESOURCE_GROUP: &str = "OS::Heat::ResourceGroup";
pub const SCALING_GROUP: &str = "OS::Heat::AutoScalingGroup";
const CHAIN: &str = "OS::Heat::ResourceChain";
/// The properties of groups that hold a member's definition, or its properties alone.
const MEMBER: [&str; 3] = ["resource_def", "resource", "resource_properties"];

/// The names of the values that may move, among those that a stack gets from outside.
#[derive(Default)]
struct Moving<'a> {
    parameters: Vec<&'a str>,
    /// In a group's stack, whose template has the values written in.
    member_properties: Vec<&'a str>,
}

/// A stack whose set of resources may move.
pub fn unsteady(root: &Stack) -> Option<&Stack> {
    search(root, &Moving::default())
}

fn search<'a>(stack: &'a Stack, moving: &Moving<'_>) -> Option<&'a Stack> {
    let sections = ["conditions", "Conditions"].into_iter().filter_map(|name| stack.template.get(name));
    let definitions = ["resources", "Resources"].into_iter().filter_map(|name| stack.template.get(name)?.as_object());
    let conditions = definitions.flat_map(|all| all.values()).filter_map(|definition| definition.get("condition"));
    if sections.chain(conditions).any(|condition| moving.reaches(condition)) {
        return Some(stack);
    }
    stack.resources.iter().find_map(|resource| {
        let nested = resource.nested.as_ref()?;
        let properties = template::properties(stack, resource).unwrap_or(&Value::Null);
        let Some(mut names) = moving.fields(properties) else { return Some(nested) };
        names.extend(&moving.member_properties);
        if ![RESOURCE_GROUP, SCALING_GROUP, CHAIN].contains(&template::kind(stack, resource).as_str()) {
            return search(nested, &Moving { parameters: names, ..Moving::default() });
        }
        let mut inner = Moving::default();
        for name in names {
            let member =
                properties.get(name).filter(|_| MEMBER.contains(&name) && !moving.member_properties.contains(&name));
            match member.and_then(|member| moving.member_fields(name, member)) {
                Some(fields) => inner.member_properties.extend(fields),
                None => return Some(nested),
            }
        }
        search(nested, &inner)
    })
}

impl Moving<'_> {
    fn reaches(&self, expression: &Value) -> bool {
        let is_moving = |name: &&Value| name.as_str().is_none_or(|name| self.parameters.contains(&name));
        template::descendants(expression).into_iter().any(|part| {
            let parameter = part.get("get_param").or_else(|| part.get("Ref")).map(|path| path.get(0).unwrap_or(path));
            ["get_attr", "Fn::GetAtt", "resource_facade"].iter().any(|function| part.get(function).is_some())
                || (!self.parameters.is_empty() && parameter.filter(is_moving).is_some())
        })
    }

    /// Those that may move, or `None` if a function that may move gives the whole map.
    fn fields<'a>(&self, map: &'a Value) -> Option<Vec<&'a str>> {
        const FUNCTIONS: [&str; 7] = ["get_attr", "get_param", "if", "map_merge", "map_replace", "repeat", "yaql"];
        if FUNCTIONS.iter().any(|function| map.get(function).is_some()) && self.reaches(map) {
            return None;
        }
        let fields = map.as_object().into_iter().flatten();
        Some(fields.filter(|(_, value)| self.reaches(value)).map(|(name, _)| name.as_str()).collect())
    }

    /// A member's properties that may move, or `None` if more than those may.
    fn member_fields<'a>(&self, holder: &str, member: &'a Value) -> Option<Vec<&'a str>> {
        if holder == "resource_properties" {
            return self.fields(member);
        }
        let has_steady_type = !self.fields(member)?.contains(&"type");
        self.fields(member.get("properties").unwrap_or(&Value::Null)).filter(|_| has_steady_type)
    }
}
