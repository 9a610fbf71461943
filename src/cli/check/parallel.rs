//! Works through many templates at once, with a bar on a terminal.

use std::num::NonZeroUsize;

use indicatif::{ProgressBar, ProgressStyle};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

/// As much as the main thread has, for which the limits on nesting are set.
const STACK_BYTES: usize = 8 << 20;

/// The results are in the order of the inputs.
pub fn on_all_cores<T: Send, R: Send>(inputs: Vec<T>, work: impl Fn(T) -> R + Sync) -> anyhow::Result<Vec<R>> {
    if inputs.len() < 2 {
        return Ok(inputs.into_iter().map(work).collect());
    }
    let threads = std::thread::available_parallelism().map_or(1, NonZeroUsize::get).min(inputs.len());
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build()?;
    let bar = ProgressBar::new(inputs.len() as u64).with_style(ProgressStyle::with_template("{pos}/{len} {wide_bar}")?);
    let results = pool.install(|| inputs.into_par_iter().map(&work).inspect(|_| bar.inc(1)).collect());
    bar.finish_and_clear();
    Ok(results)
}
