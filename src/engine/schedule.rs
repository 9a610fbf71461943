//! Runs jobs as soon as what they need is done. A job exists from the moment that another asks for it.
//!
//! A job states its needs anew each time it is looked at, so they may depend on the results of earlier needs.

use std::collections::VecDeque;
use std::hash::Hash;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};

use crate::maps::{HashMap, HashSet, IndexMap};

/// How much a wait matters. In a cycle, the weakest is given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hold {
    Preferred,
    Recorded,
    /// Never given up.
    Firm,
}

pub enum Next {
    Done,
    /// The job has slow work, which counts against the parallelism.
    Perform,
    /// The job waits for what other jobs bring about, so it must not take a place from them.
    Await,
}

pub trait Jobs<J> {
    /// `None` if the job has failed, or if the gate is not open yet.
    fn advance(&self, job: J, gate: &mut Gate<J>) -> Option<Next>;

    async fn perform(&self, job: J) -> Option<()>;

    /// Makes the results of the jobs performed so far durable. Their dependants start only after this.
    async fn settle(&self) -> Option<()> {
        Some(())
    }

    /// Whether to start no more work.
    fn is_stopping(&self) -> bool;
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Status {
    #[default]
    Open,
    Done,
    Failed,
}

#[derive(Default)]
struct Node {
    status: Status,
    awaited: Vec<(usize, Hold)>,
    /// How many of `awaited` are still open.
    pending: usize,
    dependants: Vec<usize>,
}

/// A wait that was part of a cycle.
pub struct GivenUp<J> {
    pub cycle: Vec<J>,
    pub hold: Hold,
}

pub struct Schedule<J> {
    nodes: IndexMap<J, Node>,
    ready: VecDeque<usize>,
    dropped: HashSet<(usize, usize)>,
    /// No node before this one is open.
    first_open: usize,
    pub given_up: Vec<GivenUp<J>>,
}

/// Collects what one job needs.
pub struct Gate<'a, J> {
    schedule: &'a mut Schedule<J>,
    node: usize,
    awaited: Vec<(usize, Hold)>,
    is_blocked: bool,
    /// The needs that are done.
    pub met: Vec<J>,
}

enum Finished {
    Job { node: usize, places: usize, result: Option<()> },
    Settling(Vec<usize>, Option<()>),
}

impl<J: Copy + Eq + Hash> Gate<'_, J> {
    pub fn need(&mut self, job: J) {
        self.hold(job, Hold::Firm);
    }

    pub fn hold(&mut self, job: J, hold: Hold) {
        let other = self.schedule.enter(job);
        match self.schedule.status(other) {
            _ if self.schedule.dropped.contains(&(self.node, other)) => {}
            Status::Open => self.awaited.push((other, hold)),
            Status::Done => self.met.push(job),
            Status::Failed => self.is_blocked = true,
        }
    }

    /// Has a job done, without waiting for it.
    pub fn ask(&mut self, job: J) {
        self.schedule.enter(job);
    }

    /// `None` unless all needs so far are met.
    pub fn pass(&self) -> Option<()> {
        (self.awaited.is_empty() && !self.is_blocked).then_some(())
    }
}

impl<J> Default for Schedule<J> {
    fn default() -> Self {
        let (nodes, ready, dropped, first_open, given_up) = Default::default();
        Self { nodes, ready, dropped, first_open, given_up }
    }
}

impl<J: Copy + Eq + Hash> Schedule<J> {
    /// Whether every job so far is done.
    pub async fn run(&mut self, roots: impl IntoIterator<Item = J>, jobs: &impl Jobs<J>, parallelism: usize) -> bool {
        for root in roots {
            self.enter(root);
        }
        let (mut queued, mut running) = (VecDeque::new(), FuturesUnordered::new());
        let (mut performing, mut unsettled, mut is_settling) = (0, Vec::new(), false);
        let start = |node, job, places| {
            jobs.perform(job).map(move |result| Finished::Job { node, places, result }).boxed_local()
        };
        loop {
            while let Some(node) = self.ready.pop_front() {
                match self.look_at(node, jobs) {
                    Some((job, Next::Await)) if !jobs.is_stopping() => running.push(start(node, job, 0)),
                    Some((job, _)) => queued.push_back((node, job)),
                    None => {}
                }
            }
            while performing < parallelism
                && !jobs.is_stopping()
                && let Some((node, job)) = queued.pop_front()
            {
                performing += 1;
                running.push(start(node, job, 1));
            }
            if !is_settling && !unsettled.is_empty() {
                is_settling = true;
                let nodes = std::mem::take(&mut unsettled);
                running.push(jobs.settle().map(|result| Finished::Settling(nodes, result)).boxed_local());
            }
            // Jobs that never wait would otherwise keep signals from being seen.
            tokio::task::consume_budget().await;
            match running.next().await {
                Some(Finished::Job { node, places, result }) => {
                    performing -= places;
                    if result.is_some() { unsettled.push(node) } else { self.finish(node, Status::Failed) }
                }
                Some(Finished::Settling(nodes, result)) => {
                    is_settling = false;
                    let status = result.map_or(Status::Failed, |()| Status::Done);
                    nodes.into_iter().for_each(|node| self.finish(node, status));
                }
                None if jobs.is_stopping() || self.break_cycle().is_none() => break,
                None => {}
            }
        }
        self.nodes.values().all(|node| node.status == Status::Done)
    }

    fn enter(&mut self, job: J) -> usize {
        self.nodes.get_index_of(&job).unwrap_or_else(|| {
            self.ready.push_back(self.nodes.len());
            self.nodes.insert_full(job, Node::default()).0
        })
    }

    fn node(&mut self, node: usize) -> Option<&mut Node> {
        self.nodes.get_index_mut(node).map(|(_, node)| node)
    }

    fn status(&self, node: usize) -> Status {
        self.nodes.get_index(node).map_or(Status::Failed, |(_, node)| node.status)
    }

    /// Gives the job if it is to be performed.
    fn look_at(&mut self, node: usize, jobs: &impl Jobs<J>) -> Option<(J, Next)> {
        let job = *self.nodes.get_index(node)?.0;
        let mut gate = Gate { schedule: self, node, awaited: Vec::new(), is_blocked: false, met: Vec::new() };
        let next = jobs.advance(job, &mut gate);
        let Gate { awaited, is_blocked, .. } = gate;
        match next {
            Some(next @ (Next::Perform | Next::Await)) => return Some((job, next)),
            Some(Next::Done) => self.finish(node, Status::Done),
            None if is_blocked || awaited.is_empty() => self.finish(node, Status::Failed),
            None => {
                for (other, _) in &awaited {
                    self.node(*other)?.dependants.push(node);
                }
                let own = self.node(node)?;
                (own.pending, own.awaited) = (awaited.len(), awaited);
            }
        }
        None
    }

    fn finish(&mut self, first: usize, status: Status) {
        let mut finished = vec![first];
        while let Some(node) = finished.pop() {
            let Some(own) = self.node(node) else { continue };
            let dependants = std::mem::replace(own, Node { status, ..Node::default() }).dependants;
            for dependant in dependants {
                match status {
                    _ if self.status(dependant) != Status::Open || self.dropped.contains(&(dependant, node)) => {}
                    Status::Failed => finished.push(dependant),
                    Status::Done | Status::Open => self.release(dependant, 1),
                }
            }
        }
    }

    fn release(&mut self, node: usize, waits: usize) {
        let Some(own) = self.node(node) else { return };
        own.pending = own.pending.saturating_sub(waits);
        if own.pending == 0 {
            self.ready.push_back(node);
        }
    }

    /// With nothing ready and nothing running, every open job leads into a cycle. `None` if there is no open job.
    fn break_cycle(&mut self) -> Option<()> {
        while self.nodes.get_index(self.first_open)?.1.status != Status::Open {
            self.first_open += 1;
        }
        let (mut node, mut path, mut seen) = (self.first_open, Vec::new(), HashMap::default());
        let start = loop {
            if let Some(start) = seen.insert(node, path.len()) {
                break start;
            }
            let (next, hold) = *self.node(node)?.awaited.last()?;
            if self.status(next) == Status::Open && !self.dropped.contains(&(node, next)) {
                path.push((hold, node, next));
                node = next;
            } else {
                self.node(node)?.awaited.pop();
                seen.remove(&node);
            }
        };
        let cycle = path.get(start..)?;
        let (hold, from, to) = *cycle.iter().min()?;
        let cycle = cycle.iter().filter_map(|(_, node, _)| Some(*self.nodes.get_index(*node)?.0)).collect();
        self.given_up.push(GivenUp { cycle, hold });
        if hold == Hold::Firm {
            self.finish(from, Status::Failed);
        } else {
            let waits = self.node(from)?.awaited.iter().filter(|(other, _)| *other == to).count();
            self.dropped.insert((from, to));
            self.release(from, waits);
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    /// Job 13 fails.
    struct Toy<F>(F, RefCell<Vec<usize>>);

    impl<F: Fn(usize) -> Vec<(usize, Hold)>> Jobs<usize> for Toy<F> {
        fn advance(&self, job: usize, gate: &mut Gate<usize>) -> Option<Next> {
            self.0(job).into_iter().for_each(|(other, hold)| gate.hold(other, hold));
            gate.pass().map(|()| Next::Perform)
        }

        async fn perform(&self, job: usize) -> Option<()> {
            self.1.borrow_mut().push(job);
            (job != 13).then_some(())
        }

        fn is_stopping(&self) -> bool {
            false
        }
    }

    fn run(roots: &[usize], needs: impl Fn(usize) -> Vec<(usize, Hold)>) -> (bool, Vec<usize>) {
        let toy = Toy(needs, RefCell::default());
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        (runtime.block_on(Schedule::default().run(roots.iter().copied(), &toy, 2)), toy.1.take())
    }

    #[test]
    fn a_failure_stops_a_long_chain_of_dependants_and_nothing_else() {
        let needs = |job| Vec::from_iter((job > 10).then(|| (job - 1, Hold::Firm)));
        assert_eq!(run(&[50_000, 1], needs), (false, vec![1, 10, 11, 12, 13]));
    }

    #[test]
    fn a_cycle_gives_up_its_weakest_wait_and_never_a_firm_one() {
        let holds = [Hold::Firm, Hold::Preferred, Hold::Recorded];
        assert_eq!(run(&[0], |job| vec![((job + 1) % 3, holds[job]); 2]), (true, vec![1, 0, 2]));
        assert_eq!(run(&[0], |job| vec![((job + 1) % 3, Hold::Firm)]), (false, vec![]));
    }
}
