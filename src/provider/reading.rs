//! Data sources and ephemeral resources, which are read and never planned.

use std::time::SystemTime;

use super::value::Path;
use super::{Config, DataSource, EphemeralType, Object, Report, Stored, builtin};
use crate::eval::Val;

/// An open ephemeral resource.
#[derive(Clone, Debug)]
pub struct Lease {
    /// Sensitive as a whole. It must not be stored.
    pub value: Val,
    pub renew_at: Option<SystemTime>,
    pub(super) private: Vec<u8>,
}

impl DataSource {
    /// The configuration must be known.
    pub async fn read(&self, config: &Config, report: &mut Report) -> Option<Object> {
        self.require_known(config, report)?;
        self.validate(config, report).await.then_some(())?;
        let value = match self.plugin() {
            Some(plugin) => plugin.read_data(&self.schema, &config.value, report).await?,
            None => {
                builtin::remote_state::read(&self.schema.shape, &config.value, &self.provider.0.working_folder, report)?
            }
        };
        if value.is_null() {
            return report.blame(&Path::default(), "read nothing, and gave no reason");
        }
        Some(self.marked_like(&self.settled(value, report)?, &config.value).into())
    }

    /// What was read last time, unless the schema has changed since.
    pub fn load(&self, stored: &Stored) -> Option<Object> {
        let value = stored.attributes.decode(self.ty()).filter(|_| stored.schema_version == self.schema.version)?;
        Some(self.marked(&value, &stored.sensitive_attributes).into())
    }
}

impl EphemeralType {
    /// The configuration must be known.
    pub async fn open(&self, config: &Config, report: &mut Report) -> Option<Lease> {
        self.require_known(config, report)?;
        self.validate(config, report).await.then_some(())?;
        let lease = self.plugin()?.open(&self.schema, &config.value, report).await?;
        Some(Lease { value: self.settled(lease.value, report)?.sensitive_if(true), ..lease })
    }

    /// Does nothing until the lease is due.
    pub async fn renew(&self, lease: &mut Lease, report: &mut Report) -> bool {
        let is_due = lease.renew_at.is_some_and(|due| due <= SystemTime::now());
        let Some(plugin) = self.plugin().filter(|_| is_due) else { return true };
        self.provider.hide_secrets(report);
        report.hide(&lease.value);
        plugin.renew(&self.schema, lease, report).await.is_some()
    }

    pub async fn close(&self, lease: Lease, report: &mut Report) -> bool {
        let Some(plugin) = self.plugin() else { return true };
        self.provider.hide_secrets(report);
        report.hide(&lease.value);
        plugin.release(&self.schema, &lease, report).await.is_some()
    }
}
