//! The proposed new state: the configuration, with the prior values of what the provider computes.

use crate::eval::Val;
use crate::model::Type;
use crate::provider::schema::{Form, Member, Nested, Nesting, Shape};
use crate::provider::value::{attribute, parts};

/// With an unknown prior, everything that the provider computes is unknown.
pub fn proposed(shape: &Shape, prior: &Val, config: &Val) -> Val {
    if config.as_entries().is_none() {
        return config.clone();
    }
    shape.object(|name, member| {
        let (prior, config) = (attribute(prior, name, &member.ty), attribute(config, name, &member.ty));
        match member.nested() {
            _ if member.traits.computed && config.is_null() && !was_configured(member, &prior) => prior,
            Some(nested) => objects(nested, &prior, &config),
            None => config,
        }
    })
}

fn objects(nested: &Nested, prior: &Val, config: &Val) -> Val {
    let mut unused = if nested.nesting == Nesting::Set { nested.objects(prior) } else { Vec::new() };
    let null = nested.shape.null();
    nested.each(config, |step, object| {
        let partner = match step {
            Some(_) if nested.nesting == Nesting::Set => {
                let place = unused.iter().position(|candidate| could_stem_from(&nested.shape, candidate, object));
                place.map(|place| unused.remove(place))
            }
            Some(step) if !prior.is_unknown() => step.of(prior),
            _ => Some(prior),
        };
        proposed(&nested.shape, partner.unwrap_or(&null), object)
    })
}

/// Whether a nested attribute holds something that only a configuration can have put there.
fn was_configured(member: &Member, prior: &Val) -> bool {
    member.traits.optional && matches!(&member.form, Form::Nested(nested) if holds_settings(nested, prior))
}

fn holds_settings(nested: &Nested, held: &Val) -> bool {
    let is_setting = |(name, part): (&String, &Val)| {
        nested.shape.members.get(name).filter(|_| !part.is_null()).is_some_and(|member| {
            !member.traits.computed || member.nested().is_some_and(|inner| holds_settings(inner, part))
        })
    };
    nested.objects(held).into_iter().filter_map(Val::as_entries).flatten().any(is_setting)
}

/// Whether a prior item of a set differs from a configured one only in what the provider computes.
fn could_stem_from(shape: &Shape, prior: &Val, config: &Val) -> bool {
    if prior.as_entries().is_none() || config.as_entries().is_none() {
        return prior == config;
    }
    shape.members.iter().all(|(name, member)| {
        let (prior, config) = (attribute(prior, name, &member.ty), attribute(config, name, &member.ty));
        match member.nested() {
            _ if prior == config => true,
            // Terraform does not pair the items of sets within sets.
            _ if matches!(member.ty, Type::Set(_)) => false,
            Some(nested) if nested.nesting.is_single() => {
                prior.is_null() || could_stem_from(&nested.shape, &prior, &config)
            }
            Some(nested) => parts(&prior).into_iter().all(|(step, object)| {
                step.of(&config).is_some_and(|configured| could_stem_from(&nested.shape, object, configured))
            }),
            None => member.traits.computed && config.is_null(),
        }
    })
}
