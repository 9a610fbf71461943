//! Plans the objects of the state that the stack does not claim. In a destroy, that is all of them.

use std::rc::Rc;

use super::planner::Planner;
use super::{Action, Goal, Item, Reason};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::engine::address::ObjectId;
use crate::engine::schedule::{Gate, Next};
use crate::engine::walk::Job;
use crate::maps::{HashMap, HashSet};
use crate::provider::Report;

impl Planner<'_> {
    /// Data sources among them just leave the prior state.
    pub fn find_leftovers(&self) -> Vec<ObjectId> {
        let (program, items) = (&self.walk.engine.program, self.items.borrow());
        let dependants = if self.wish.goal == Goal::Destroy { self.dependants() } else { HashSet::default() };
        let is_left = |id: &&ObjectId| match self.wish.goal {
            Goal::Build => {
                !items.contains_key(id) && self.walk.selection.has(&id.address, program.place_of(&id.address.block()))
            }
            Goal::Destroy | Goal::Drift => self.is_targeted(id) || dependants.contains(&*id.address.block()),
        };
        let mut state = self.state.borrow_mut();
        let (managed, data): (Vec<_>, Vec<_>) =
            state.objects.keys().filter(is_left).cloned().partition(|id| id.address.is_managed());
        for id in data.iter().filter(|_| self.wish.goal != Goal::Drift) {
            state.objects.remove(id);
        }
        managed
    }

    fn is_targeted(&self, id: &ObjectId) -> bool {
        self.wish.targets.is_empty() || self.wish.targets.iter().any(|target| target.covers(&id.address))
    }

    /// The blocks that depend on a target, directly or not.
    fn dependants(&self) -> HashSet<Rc<str>> {
        let (mut needed_by, mut pending) = (HashMap::<_, HashSet<_>>::default(), Vec::new());
        for (id, record) in self.state.borrow().objects.iter().filter(|_| !self.wish.targets.is_empty()) {
            let (name, block) = (Rc::<str>::from(id.address.block()), self.walk.engine.program.block_of(&id.address));
            let all = block.map_or_else(|| Rc::clone(&record.dependencies), |block| self.dependencies(record, block));
            for needed in all.iter() {
                needed_by.entry(Rc::clone(needed)).or_default().insert(Rc::clone(&name));
            }
            pending.extend(self.is_targeted(id).then_some(name));
        }
        let mut found = HashSet::default();
        while let Some(name) = pending.pop() {
            let dependants = needed_by.remove(&name).unwrap_or_default();
            pending.extend(dependants.into_iter().filter(|dependant| found.insert(Rc::clone(dependant))));
        }
        found
    }

    fn provider_for(&self, id: &ObjectId) -> Option<usize> {
        let program = &self.walk.engine.program;
        let stored = Rc::clone(&self.state.borrow().objects.get(id)?.provider);
        let declared = program.block_of(&id.address).map(|block| block.provider);
        declared.or_else(|| program.configuration_at(&stored)).or_else(|| {
            let cause = format!("`{}` was built with `{stored}`, which is no longer configured", id.address.block());
            let error = Diagnostic::error(Code::UnknownProvider, Span::NONE, cause);
            self.walk.fail(error.cure("bring that `provider` block back until its resources are deleted"))
        })
    }

    pub fn approach_departure(&self, place: usize, gate: &mut Gate<Job>) -> Option<Next> {
        let id = self.leftovers.get(place)?;
        if self.wish.goal != Goal::Drift && self.moves.removal(&id.address) == Some(false) {
            self.items
                .borrow_mut()
                .insert(id.clone(), Item::new(id.clone(), Action::Forget, None, vec![Reason::Removed]));
            return Some(Next::Done);
        }
        gate.need(Job::Provider(self.provider_for(id)?));
        gate.pass().map(|()| Next::Perform)
    }

    pub async fn departure(&self, id: &ObjectId, report: &mut Report) -> Option<()> {
        let (provider, block) = (self.provider_for(id)?, self.walk.engine.program.block_of(&id.address));
        let kind = self.walk.resource_type(provider, &id.address, report)?;
        let prior = self.refreshed(id, provider, &kind, report).await?;
        let Some(prior) = prior.filter(|_| self.wish.goal != Goal::Drift) else { return Some(()) };
        if let Some(block) = block.filter(|_| id.deposed.is_none()) {
            self.allow_deletion(block, &id.address)?;
        }
        let reason = match block {
            _ if id.deposed.is_some() => Reason::Deposed,
            _ if self.wish.goal == Goal::Destroy => Reason::Destroying,
            _ if self.moves.removal(&id.address).is_some() => Reason::Removed,
            Some(_) => Reason::NoSuchKey,
            None => Reason::NotDeclared,
        };
        let reasons = self.moves.origins.get(&id.address).cloned().map(Reason::Moved).into_iter().chain([reason]);
        let item =
            Item::new(id.clone(), Action::Delete, Some(kind.plan_destroy(&prior, report).await?), reasons.collect());
        let provisioners = self.list_before_deleting(id, &prior.value)?;
        self.items.borrow_mut().insert(id.clone(), Item { provisioners, ..item });
        Some(())
    }
}
