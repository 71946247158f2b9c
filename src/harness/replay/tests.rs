use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Recorder, Unrecorded};
use crate::harness::Run;
use crate::plugin::Detection;
use crate::race::{Detector, Sweeps};
use crate::scenario::Blueprint;
use crate::sim::Options;

/// Credits every vehicle's next target while the flag is set, and nothing otherwise.
struct Switchable(Arc<AtomicBool>);

impl Detector for Switchable {
    fn detect(&self, chunk: &mut Sweeps<'_>) {
        for row in (0..chunk.len()).filter(|_| self.0.load(Ordering::Relaxed)) {
            let mut sweep = chunk.row(row);
            let target = sweep.targets().next();
            if let Some(target) = target {
                sweep.credit(target, 0.5);
            }
        }
    }
}

fn why_unrecorded(diverges: bool, last_tick: u32) -> Option<Unrecorded> {
    let blueprint = Blueprint::open("race").unwrap().vehicle_count(2).ticks(5);
    let (scenario, flag) = (Arc::new(blueprint.build().unwrap()), Arc::new(AtomicBool::new(false)));
    let detection = Detection::new("switchable", Switchable(Arc::clone(&flag)));
    let options = Options { detection, ..Options::default() };
    let mut recorder = Recorder::new(Arc::clone(&scenario), &options, None, false).unwrap();
    let run = Run::new(scenario).options(options);
    let summary = run.observe(&mut |observed| recorder.note(&observed)).unwrap();
    flag.store(diverges, Ordering::Relaxed);
    recorder.record(&summary, |tick| tick < last_tick).unwrap().err()
}

#[test]
fn the_second_pass_never_asks_the_plug_ins_again_and_can_be_stopped() {
    assert_eq!(why_unrecorded(false, 9), None);
    assert_eq!(why_unrecorded(true, 9), None);
    assert_eq!(why_unrecorded(false, 2), Some(Unrecorded::Stopped));
}
