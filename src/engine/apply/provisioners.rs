//! Runs provisioners, and keeps the host keys that they have seen in step with the state.

use std::io;
use std::pin::pin;

use futures_util::future::{Either, select};

use super::Applier;
use crate::diagnostics::{Code, Diagnostic};
use crate::engine::address::{InstanceAddress, ObjectId};
use crate::engine::events::Event;
use crate::engine::provisioning::Provisioning;
use crate::engine::state::beside;
use crate::provider::Report;
use crate::provision::{HostKeys, Surroundings};

impl Applier<'_> {
    fn host_keys(&self) -> HostKeys {
        HostKeys::at(beside(self.store.borrow().path(), "hostkeys"))
    }

    pub(super) fn move_host_keys(&self) -> Option<()> {
        let moves = self.plan.items.iter().filter_map(|item| Some((item.moved_from.clone()?, item.id.to_string())));
        self.kept(self.host_keys().follow(&moves.collect::<Vec<_>>()))
    }

    pub(super) fn forget_host_keys(&self, id: &ObjectId) -> io::Result<()> {
        self.host_keys().forget(&id.to_string())
    }

    /// Stops at the first that fails, unless that one may.
    pub(super) async fn provision(
        &self,
        provisioning: &Provisioning<'_>,
        address: &InstanceAddress,
        report: &mut Report,
    ) -> Option<()> {
        let (engine, address, host_keys) = (self.walk.engine, address.to_string(), self.host_keys());
        for &provisioner in &provisioning.provisioners {
            // Only now, since it may read a file that the one before it has written.
            let (step, mut failures) = provisioning.step(provisioner, &self.walk);
            let sink = |line: &str| {
                let line = engine.secrets.borrow().scrub(line);
                self.tell(Event::Output { address: address.clone(), provisioner: provisioner.kind.clone(), line });
            };
            let around =
                Surroundings { folder: &engine.setup.folder, host_keys: &host_keys, address: &address, sink: &sink };
            if !failures.iter().any(Diagnostic::blocks) {
                failures.extend(match select(pin!(step.run(&around)), pin!(engine.abandoned.notified())).await {
                    Either::Left((ran, _)) => ran.err().map(|failure| *failure),
                    Either::Right(_) => {
                        let cause = format!("{address}: `{}` was given up", provisioner.kind);
                        Some(Diagnostic::error(Code::Stopped, provisioner.span, cause))
                    }
                });
            }
            let is_fatal = failures.iter().any(Diagnostic::blocks);
            report.diagnostics.extend(failures);
            if is_fatal {
                return None;
            }
        }
        Some(())
    }
}
