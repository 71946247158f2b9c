//! Checks in advance that a job fits in memory, since running out aborts the process.

use std::hint::black_box;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::model::InputError;

/// The size of each trial allocation. Smaller needs are not checked.
const BLOCK: u64 = 64 << 20;

/// Refuses `what` unless `used` bytes are free, and `reserved` more of address space.
pub(crate) fn check_memory(what: &str, used: u64, reserved: u64) -> Result<(), InputError> {
    if used < BLOCK {
        return Ok(());
    }
    let (needed, available) = match free_memory().filter(|&free| free < used) {
        Some(free) => (used, free),
        None => (used + reserved, addressable(used + reserved)),
    };
    if needed <= available {
        return Ok(());
    }
    let [needed, available] = [needed, available].map(|bytes| bytes as f64 / 1e9);
    let cause =
        format!("{what} needs about {needed:.2} GB of memory, and {available:.2} GB is free");
    Err(InputError::new(cause).with_help("make it smaller, or give it more memory"))
}

/// How much of `wanted` can be allocated: less under `ulimit -v`, or where nothing is overcommitted.
fn addressable(wanted: u64) -> u64 {
    let blocks = (0..wanted.div_ceil(BLOCK)).map_while(|_| {
        let mut block = Vec::<u8>::new();
        block.try_reserve_exact(BLOCK as usize).ok().map(|()| black_box(block))
    });
    blocks.collect::<Vec<_>>().len() as u64 * BLOCK
}

/// Asks the system, because Linux overcommits: it grants an allocation and kills the process later.
fn free_memory() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, nothing);
    // Not the cgroup's own free figure, which counts its page cache as used.
    let cap = system.process(own)?.cgroup_limits().map(|it| it.total_memory.saturating_sub(it.rss));
    let free = system.available_memory().min(cap.unwrap_or(u64::MAX));
    (system.total_memory() > 0).then(|| free + system.free_swap())
}

/// As [`check_memory`], for a parser that needs `each` bytes for every `marks` byte in `text`.
pub(crate) fn check_memory_to_parse(text: &str, marks: &[u8], each: u64) -> Result<(), InputError> {
    let count = marks.iter().map(|&mark| text.bytes().filter(|&byte| byte == mark).count() as u64);
    check_memory("reading this file", count.sum::<u64>() * each, 0)
}

/// The most bytes that this process has had resident. Only Linux reports it.
pub(crate) fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim_end_matches("kB").trim().parse::<u64>().ok()? * 1024)
}
