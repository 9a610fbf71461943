//! Turns the messages that describe a provider into schemas. `None` stands for a malformed one.

use prost::Message;

use super::{Protocol, messages};
use crate::provider::schema::{Bounds, Member, Nested, Nesting, Parameter, Schema, Shape, Signature, Traits};
use crate::provider::value::json::parse_type;

pub fn schema(encoded: &[u8], protocol: Protocol) -> Option<Schema> {
    let schema = messages::Schema::decode(encoded).ok()?;
    Some(Schema { version: schema.version, shape: shape(schema.block.unwrap_or_default(), protocol)? })
}

fn shape(block: messages::Block, protocol: Protocol) -> Option<Shape> {
    let attributes = block.attributes.iter().map(|encoded| attribute(encoded, protocol));
    let blocks = block.blocks.into_iter().map(|inner| {
        let nested =
            Nested { nesting: nesting(inner.nesting)?, shape: shape(inner.block.unwrap_or_default(), protocol)? };
        let most = usize::try_from(inner.most).ok().filter(|most| *most > 0);
        Some((inner.name, Member::block(nested, Bounds { least: inner.least.try_into().ok()?, most })))
    });
    attributes.chain(blocks).collect::<Option<Vec<_>>>().map(Shape::new)
}

fn attribute(encoded: &[u8], protocol: Protocol) -> Option<(String, Member)> {
    let messages::Attribute { name, ty, required, optional, computed, sensitive } = Message::decode(encoded).ok()?;
    let (write_only, nested) = match protocol {
        Protocol::Five => (messages::AttributeOfFive::decode(encoded).ok()?.write_only, None),
        Protocol::Six => messages::AttributeOfSix::decode(encoded).ok().map(|more| (more.write_only, more.nested))?,
    };
    let traits = Traits { required, optional, computed, sensitive, write_only };
    let Some(nested) = nested else { return Some((name, Member::plain(parse_type(&ty)?, traits))) };
    let shape = shape(messages::Block { attributes: nested.attributes, blocks: Vec::new() }, protocol)?;
    Some((name, Member::nested_attribute(Nested { nesting: nesting(nested.nesting)?, shape }, traits)))
}

fn nesting(number: i32) -> Option<Nesting> {
    Some(match number {
        1 => Nesting::Single,
        2 => Nesting::List,
        3 => Nesting::Set,
        4 => Nesting::Map,
        5 => Nesting::Group,
        _ => return None,
    })
}

pub fn signature(function: &messages::Function) -> Option<Signature> {
    let parameter = |given: &messages::Parameter| {
        Some(Parameter { name: given.name.clone(), ty: parse_type(&given.ty)?, allows_null: given.allows_null })
    };
    let variadic = match &function.variadic {
        Some(given) => Some(parameter(given)?),
        None => None,
    };
    let parameters = function.parameters.iter().map(parameter).collect::<Option<_>>()?;
    Some(Signature { parameters, variadic, result: parse_type(&function.result.as_ref()?.ty)? })
}
