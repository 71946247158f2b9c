//! The sound claim strategies, by pattern of contention and thread count.

mod common;

use std::time::Duration;

use waybench::{Claims, bench_claims};

fn main() {
    // Dozens of benchmarks, each of whole runs, so each is kept short.
    let mut criterion = common::criterion()
        .sample_size(10)
        .nresamples(2000)
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(300))
        .configure_from_args();
    let named = |name| Claims::named(name).unwrap();
    let mut threads =
        vec![1, 2, std::thread::available_parallelism().map_or(2, usize::from).max(2)];
    threads.dedup();
    bench_claims(&mut criterion, &["scan", "indexed"].map(named), &[1]);
    bench_claims(&mut criterion, &["parallel", "mutex", "atomic"].map(named), &threads);
    criterion.final_summary();
    common::save_csv("contention");
}
