//! Fuzzes the reader that `$READER` names.
#![no_main]

mod edits;
#[path = "../tests/fuzzing/harness.rs"]
mod harness;

use std::sync::LazyLock;

use harness::{JOBS, Reader};

static READER: LazyLock<Reader> = LazyLock::new(|| match std::env::var("READER").as_deref() {
    Ok("hot") => Reader::Hot,
    Ok("terraform") => Reader::Terraform,
    Ok("tosca") => Reader::Tosca,
    Ok("graph") => Reader::Graph,
    Ok("yaql") => Reader::Yaql,
    _ => panic!("$READER names no reader"),
});

// One job for each input keeps a run short, and any edit that changes the length picks another.
libfuzzer_sys::fuzz_target!(|input: &[u8]| READER.exercise(input, JOBS[input.len() % JOBS.len()]));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let text = str::from_utf8(&data[..size]).ok().filter(|_| random.u8(..5) > 0);
    match text.and_then(|text| edits::edit(text, &mut random)).filter(|edited| edited.len() <= most) {
        Some(edited) => {
            data[..edited.len()].copy_from_slice(edited.as_bytes());
            edited.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
});
