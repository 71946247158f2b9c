//! A tick without spawns or status changes allocates nothing.
//!
//! The count is the whole process's, so this is a binary of its own with a single test.

use std::alloc::System;
use std::collections::BTreeSet;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use waybench::{Blueprint, Claims, Options, Simulation};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const WORLD: &str = r#"
tick_rate = 10
waypoints = { gate = [0, 0] }
routes = [{ name = "block", count = 700, area = [[0, 0], [400, 400]] }]
agents = [
  { name = "guard", count = 1000, area = [[0, 0], [400, 400]], speed = [10, 30], hold = [1, 4], rest = [0, 1] },
  { name = "crowd", count = 300, at = "gate", speed = 20, hold = 3 },
]
checkpoints = [
  { name = "A", at = [200, 0], radius = 9, normal = [1, 0] },
  { name = "B", at = [300, 100], radius = 9 },
  { name = "C", at = [200, 200], radius = 9 },
  { name = "S", at = [0, 100], radius = 9 },
]
race = { lap = ["A", ["left", "right"], "S"], laps = 2, branches = { left = ["B"], right = ["C"] } }
vehicles = [{ name = "car", count = 500, speed = [60, 120], spread = 0.5 }]
observers = [{ area = [[-50, -50], [450, 450]] }, { follow = "car#0", size = [80, 80] }]
triggers = [
  { name = "portal", count = 30, area = [[50, 250], [400, 400]], size = [8, 8] },
  { name = "ditch", area = [[240, 40], [260, 42]] },
  { name = "halo", count = 5, follow = "guard", size = [10, 10] },
]
scripts = [
  { on = { trigger = "portal" }, do = [{ action = "wait", ticks = 2 }, { action = "teleport", waypoint = "gate" }] },
  { on = { tick = 50, every = 40 }, do = [{ action = "reset_vehicle", entity = "car#1", checkpoint = "A" }] },
]
"#;

/// The first ticks start the threads, which allocates.
const WARM_UP: u32 = 2;

fn allocations(work: impl FnOnce()) -> usize {
    let region = Region::new(ALLOCATOR);
    work();
    let change = region.change();
    change.allocations + change.reallocations
}

#[test]
fn a_tick_without_spawns_or_status_changes_allocates_nothing() {
    assert!(allocations(|| drop(std::hint::black_box(vec![1]))) > 0);

    for (threads, claims) in [(1, "indexed"), (2, "indexed"), (1, "scan"), (2, "parallel")] {
        let mut options = Options::default();
        (options.threads, options.chunk_rows) = (threads, 64);
        options.claims = Claims::named(claims).unwrap();
        let scenario = Blueprint::from_toml(WORLD).unwrap().build().unwrap();
        let mut simulation = Simulation::new(scenario, &options).unwrap();
        let (mut seen, mut allocating) = (BTreeSet::new(), Vec::new());
        simulation.workers().clone().install(|| {
            rayon::broadcast(|_| {});
            for tick in 0..300 {
                let count = allocations(|| assert!(simulation.step().is_ok()));
                if tick >= WARM_UP {
                    seen.extend(simulation.events().iter().map(|event| event.kind.name()));
                    allocating.extend((count > 0).then_some((tick, count)));
                }
            }
        });
        assert_eq!(allocating, [], "{claims} on {threads} threads");
        let expected = "claim node release branch checkpoint lap finish trigger teleport reset";
        assert_eq!(seen, expected.split(' ').collect());
    }
}
