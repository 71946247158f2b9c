//! Whether a job will fit in memory. Running out aborts the process, so the question comes first.

use std::hint::black_box;
use std::path::Path;

use crate::model::InputError;

/// Less than this is not worth asking about.
const PIECE: u64 = 64 << 20;

/// Refuses `what` unless it can have `used` bytes, and `reserved` more that it never writes to.
pub(crate) fn check_memory(what: &str, used: u64, reserved: u64) -> Result<(), InputError> {
    if used < PIECE {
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
    let pieces = (0..wanted.div_ceil(PIECE)).map_while(|_| {
        let mut piece = Vec::<u8>::new();
        piece.try_reserve_exact(PIECE as usize).ok().map(|()| black_box(piece))
    });
    pieces.collect::<Vec<_>>().len() as u64 * PIECE
}

/// Linux grants any allocation and kills later, so it is asked what it has, and what it allows.
fn free_memory() -> Option<u64> {
    free_by(|path| std::fs::read_to_string(path).ok())
}

pub(super) fn free_by(read: impl Fn(&Path) -> Option<String>) -> Option<u64> {
    let machine = read(Path::new("/proc/meminfo"))?;
    let bytes = |key: &str| {
        let value = machine.lines().find_map(|line| line.strip_prefix(key))?;
        Some(value.trim_end_matches("kB").trim().parse::<u64>().ok()? << 10)
    };
    let groups = read(Path::new("/proc/self/cgroup")).unwrap_or_default();
    let own_group = groups.lines().find_map(|line| line.strip_prefix("0::/")).unwrap_or_default();
    let caps = Path::new(own_group).ancestors().filter_map(|group| {
        read(&Path::new("/sys/fs/cgroup").join(group).join("memory.max"))?.trim().parse().ok()
    });
    Some(caps.fold(bytes("MemAvailable:")?, u64::min) + bytes("SwapFree:")?)
}

/// As [`check_memory`], for parsing a text that takes `each` bytes for every one of its `marks`.
pub(crate) fn check_memory_to_parse(text: &str, marks: &[u8], each: u64) -> Result<(), InputError> {
    let count = marks.iter().map(|&mark| text.bytes().filter(|&byte| byte == mark).count() as u64);
    check_memory("reading this file", count.sum::<u64>() * each, 0)
}
