//! The calls about one instance, with values in place of bytes. What comes back has no marks.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use super::{CAPABILITIES, Plugin, messages, path, received, relay, sent};
use crate::eval::Val;
use crate::model::Mode;
use crate::provider::change::{Outcome, Plan, Transition};
use crate::provider::kind::TypeSchema;
use crate::provider::{Attributes, Lease, Object, Report, Source, Stored};

impl Plugin {
    pub async fn validate(&self, of: &TypeSchema, config: &Val, report: &mut Report) -> Option<()> {
        let (method, capabilities) = match of.mode {
            Mode::Managed => ("ValidateResourceConfig", CAPABILITIES),
            Mode::Data => ("ValidateDataResourceConfig", None),
            Mode::Ephemeral => ("ValidateEphemeralResourceConfig", None),
        };
        let request = messages::Configured { capabilities, ..configured(of, config) };
        relay(&self.call::<messages::Verdict>(method, &request, report).await?.diagnostics, report)
    }

    pub async fn upgrade(&self, of: &TypeSchema, version: i64, state: &Attributes, report: &mut Report) -> Option<Val> {
        let request = messages::Upgrade { type_name: of.name.clone(), version, state: Some(raw(state)) };
        bare_state(self.call("UpgradeResourceState", &request, report).await?, of, report)
    }

    pub async fn move_state(
        &self,
        of: &TypeSchema,
        (provider, type_name): (&Source, &str),
        stored: &Stored,
        report: &mut Report,
    ) -> Option<Object> {
        let request = messages::Move {
            provider: provider.to_string(),
            from: type_name.to_owned(),
            version: stored.schema_version,
            state: Some(raw(&stored.attributes)),
            to: of.name.clone(),
            private: stored.private.clone(),
        };
        state(self.call("MoveResourceState", &request, report).await?, of, report)
    }

    pub async fn read(&self, of: &TypeSchema, prior: &Object, report: &mut Report) -> Option<Object> {
        let (type_name, private) = (of.name.clone(), prior.private.clone());
        let request = messages::Read { type_name, state: sent(&prior.value, &of.shape.ty), private };
        state(self.call("ReadResource", &request, report).await?, of, report)
    }

    pub async fn plan(&self, of: &TypeSchema, transition: Transition<'_>, report: &mut Report) -> Option<Plan> {
        let reply: messages::Planned = self.call("PlanResourceChange", &change(of, transition), report).await?;
        relay(&reply.diagnostics, report)?;
        Some(Plan {
            object: Object { value: received(reply.state, &of.shape.ty, report)?, private: reply.private },
            replace_paths: reply.requires_replace.iter().map(path).collect(),
            is_legacy: reply.is_legacy,
        })
    }

    /// Gives the object also beside errors, since it may have been built.
    pub async fn apply(&self, of: &TypeSchema, transition: Transition<'_>, report: &mut Report) -> Option<Outcome> {
        let reply: messages::Applied = self.call("ApplyResourceChange", &change(of, transition), report).await?;
        let value = super::decoded(reply.state, &of.shape.ty);
        // An error may quote a secret that the provider has just made.
        value.iter().for_each(|value| report.hide(&of.shape.marked(value)));
        let succeeded = relay(&reply.diagnostics, report).is_some();
        let value = value.map_or_else(|path| report.blame(&path, "built an object of the wrong type"), Some)?;
        Some(Outcome { object: Object { value, private: reply.private }, succeeded, is_legacy: reply.is_legacy })
    }

    pub async fn import(&self, of: &TypeSchema, id: &str, report: &mut Report) -> Option<Vec<Object>> {
        let request = messages::Import { type_name: of.name.clone(), id: id.to_owned() };
        let reply: messages::Imported = self.call("ImportResourceState", &request, report).await?;
        relay(&reply.diagnostics, report)?;
        let object = |found: messages::ImportedObject| {
            Some(Object { value: received(found.state, &of.shape.ty, report)?, private: found.private })
        };
        reply.objects.into_iter().map(object).collect()
    }

    pub async fn read_data(&self, of: &TypeSchema, config: &Val, report: &mut Report) -> Option<Val> {
        bare_state(self.call("ReadDataSource", &configured(of, config), report).await?, of, report)
    }

    pub async fn open(&self, of: &TypeSchema, config: &Val, report: &mut Report) -> Option<Lease> {
        let reply: messages::Opened = self.call("OpenEphemeralResource", &configured(of, config), report).await?;
        relay(&reply.diagnostics, report)?;
        let value = received(reply.result, &of.shape.ty, report)?;
        Some(Lease { value, renew_at: time(reply.renew_at), private: reply.private })
    }

    pub async fn renew(&self, of: &TypeSchema, lease: &mut Lease, report: &mut Report) -> Option<()> {
        let reply: messages::Renewed = self.call("RenewEphemeralResource", &held(of, lease), report).await?;
        relay(&reply.diagnostics, report)?;
        (lease.renew_at, lease.private) = (time(reply.renew_at), reply.private);
        Some(())
    }

    pub async fn release(&self, of: &TypeSchema, lease: &Lease, report: &mut Report) -> Option<()> {
        let reply: messages::Verdict = self.call("CloseEphemeralResource", &held(of, lease), report).await?;
        relay(&reply.diagnostics, report)
    }
}

fn configured(of: &TypeSchema, config: &Val) -> messages::Configured {
    messages::Configured { type_name: of.name.clone(), config: sent(config, &of.shape.ty), capabilities: None }
}

fn change(of: &TypeSchema, Transition { prior, wanted, config, private }: Transition) -> messages::Change {
    let [prior, wanted, config] = [prior, wanted, config].map(|value| sent(value, &of.shape.ty));
    messages::Change { type_name: of.name.clone(), prior, wanted, config, private: private.to_vec() }
}

fn held(of: &TypeSchema, lease: &Lease) -> messages::Held {
    messages::Held { type_name: of.name.clone(), private: lease.private.clone() }
}

fn raw(attributes: &Attributes) -> messages::RawState {
    match attributes {
        Attributes::Json(json) => messages::RawState { json: json.get().into(), flat: BTreeMap::new() },
        Attributes::Flat(flat) => messages::RawState { json: Vec::new(), flat: flat.clone() },
    }
}

fn state(reply: messages::State, of: &TypeSchema, report: &mut Report) -> Option<Object> {
    let messages::State { state, diagnostics, private } = reply;
    Some(Object { value: bare_state(messages::BareState { state, diagnostics }, of, report)?, private })
}

fn bare_state(reply: messages::BareState, of: &TypeSchema, report: &mut Report) -> Option<Val> {
    relay(&reply.diagnostics, report)?;
    received(reply.state, &of.shape.ty, report)
}

fn time(stamp: Option<messages::Timestamp>) -> Option<SystemTime> {
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(stamp?.seconds.try_into().ok()?))
}
