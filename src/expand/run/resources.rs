//! The instances of resources and data sources.

use std::borrow::Cow;

use super::{Place, Run};
use crate::diagnostics::{Severity, Span};
use crate::expand::offline::mark_sensitive;
use crate::expand::settings::first_span;
use crate::expand::{Evaluation, Key, Setting, Subject, Turn};
use crate::maps::HashMap;
use crate::model::{Block, Expr, Provisioner, Reference, Repetition, Resource};

impl<'a> Run<'a, '_> {
    pub(super) fn resource(&mut self, site: usize, place: Place, resource: &'a Resource) {
        let turns = self.turns(place, &resource.repetition);
        let (body, shared) = match turns.each.len() {
            0 | 1 => (Cow::Borrowed(&resource.body), Vec::new()),
            _ => {
                let (body, shared) = self.evaluate(place, |evaluation| evaluation.hoisted(&resource.body));
                (Cow::Owned(body), shared)
            }
        };
        let (name, place) = (resource.address.to_string(), place.within(&turns));
        let (first, rows, mut values) = (self.expansion.instances.len(), rows(resource), Vec::new());
        for turn in &turns.each {
            let location = self.locate(place.frame, &name, &turns, turn);
            let (settings, value) = self.evaluate(place, |evaluation| {
                evaluation.bound.extend(shared.iter().chain(&turn.names).cloned());
                let subject = format!("a precondition of `{name}` fails");
                for check in &resource.lifecycle.preconditions {
                    evaluation.check(check, Severity::Error, &subject, Span::NONE);
                }
                let mut settings = evaluation.settings(&body);
                mark_sensitive(resource, &mut settings);
                let value = evaluation.offline_value(&location.0, resource, &settings);
                (settings, value)
            });
            values.push(value);
            self.add_instance(location, Subject::Resource(resource), settings);
        }
        self.define(place.frame, Reference::Resource(resource.address.clone()), turns.gather(values.clone()));

        for ((turn, value), instance) in turns.each.iter().zip(values).zip(first..) {
            let provisioners = self.evaluate(place, |evaluation| {
                evaluation.bound.extend(turn.names.iter().cloned().chain([(Reference::SelfValue, value)]));
                evaluation.once_built(resource)
            });
            let provider = self.configuration(site, place, resource, turn);
            let Some(instance) = self.expansion.instances.get_mut(instance) else { continue };
            (instance.provisioners, instance.provider) = (provisioners, provider);
            if let Key::Name(key) = &turn.key {
                instance.span = rows.get(key.as_str()).map_or(instance.span, |row| row.or(instance.span));
            }
        }
    }

    fn configuration(&mut self, site: usize, place: Place, resource: &'a Resource, turn: &Turn) -> Option<usize> {
        let (home, provider, keyed) = self.order.provider(site, resource)?;
        let (mut site, mut frame, mut turn, mut key) = (site, place.frame, turn.clone(), None);
        loop {
            if let Some((_, expr)) = keyed.filter(|(holder, _)| *holder == site) {
                let value = |evaluation: &mut Evaluation| evaluation.with(&turn.names, |inner| inner.value(expr));
                key = self.evaluate(Place { frame, ..place }, value).as_text().map(|key| Key::Name(key.to_owned()));
            }
            if site == home {
                break;
            }
            (frame, turn) = self.frames.get(frame)?.caller.clone()?;
            site = self.order.sites.get(site)?.caller?.0;
        }
        let configured = self.frames.get(frame)?.providers.get(&(provider.name.as_str(), provider.alias.as_deref()))?;
        let fits = |own: &Key| matches!(own, Key::None | Key::Unknown) || Some(own) == key.as_ref();
        configured.iter().find(|(own, _)| fits(own)).map(|(_, place)| *place)
    }
}

/// Where each instance is written, if `for_each` is a table.
fn rows(resource: &Resource) -> HashMap<&str, Span> {
    let Repetition::ForEach(table) = &resource.repetition else { return HashMap::default() };
    let entries = table.descendants().find_map(Expr::as_map).unwrap_or_default().iter();
    entries.filter_map(|row| Some((row.key.as_text()?, first_span([&row.key, &row.value])))).collect()
}

impl Evaluation<'_> {
    /// Checks the postconditions, and gives the provisioners' arguments.
    fn once_built<'a>(&mut self, resource: &'a Resource) -> Vec<(&'a Provisioner, Vec<Setting>)> {
        for check in &resource.lifecycle.postconditions {
            self.check(check, Severity::Error, &format!("a postcondition of `{}` fails", resource.address), Span::NONE);
        }
        let shared = self.connection(resource.connection.as_ref());
        let provisioner = |provisioner: &'a Provisioner| {
            let mut settings = self.settings(&provisioner.body);
            let connection = [shared.clone(), self.connection(provisioner.connection.as_ref())].concat();
            if let Some(span) = connection.last().map(|last| last.span) {
                settings.push(Setting { name: "connection".to_owned(), value: Setting::object(&connection), span });
            }
            (provisioner, settings)
        };
        resource.provisioners.iter().map(provisioner).collect()
    }

    fn connection(&mut self, block: Option<&Block>) -> Vec<Setting> {
        let mut settings = block.map(|block| self.settings(&block.body)).unwrap_or_default();
        for setting in &mut settings {
            let is_secret = setting.name.ends_with("password") || setting.name.ends_with("private_key");
            setting.value = setting.value.clone().sensitive_if(is_secret);
        }
        settings
    }
}
