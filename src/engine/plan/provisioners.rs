//! Lists what the provisioners of a plan would run.

use super::planner::Planner;
use crate::engine::address::{InstanceAddress, ObjectId};
use crate::engine::provisioning::Provisioning;
use crate::eval::Val;
use crate::model::Moment;

#[derive(Clone)]
pub struct Listed {
    /// Such as `local-exec`.
    pub kind: String,
    pub when: Moment,
    /// Without any secret.
    pub lines: Vec<String>,
}

impl Planner<'_> {
    /// What fails to evaluate is only unknown here, since it may be a file that the apply writes.
    pub fn list(&self, provisioning: &Provisioning, address: &InstanceAddress) -> Option<Vec<Listed>> {
        let mut listed = Vec::new();
        for &provisioner in &provisioning.provisioners {
            let (step, _) = provisioning.step(provisioner, &self.walk);
            if let Err(refusal) = step.check(&address.to_string()) {
                return self.walk.fail(*refusal);
            }
            listed.push(Listed { kind: provisioner.kind.clone(), when: provisioner.when, lines: step.describe() });
        }
        Some(listed)
    }

    pub fn list_before_deleting(&self, id: &ObjectId, value: &Val) -> Option<Vec<Listed>> {
        let (state, program) = (self.state.borrow(), &self.walk.engine.program);
        let record = state.objects.get(id);
        let provisioning = record.and_then(|record| Provisioning::before_deleting(program, id, record, value));
        provisioning.map_or(Some(Vec::new()), |provisioning| self.list(&provisioning, &id.address))
    }
}
