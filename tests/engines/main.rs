//! The engine as a process, on real providers: beside OpenTofu, and under kills.
#![cfg(test)]
#![cfg(target_os = "linux")]

mod differential;
mod kills;
mod outcome;
mod sequence;
mod tools;

use std::sync::Mutex;

use serde_json::Value;

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Does the jobs on a few threads, since each mostly waits for processes.
fn in_parallel<J: Send, R: Send>(jobs: impl Iterator<Item = J> + Send, work: impl Fn(J) -> R + Sync) -> Vec<R> {
    let jobs = Mutex::new(jobs);
    let worker = || std::iter::from_fn(|| jobs.lock().unwrap().next()).map(&work).collect::<Vec<_>>();
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..4).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}
