//! Detection by a plug-in.

use super::Pass;
use crate::model::Now;
use crate::plugin::Detection;
use crate::race::{DetectContext, Orientation, RaceState, Sweeps};
use crate::scenario::Scenario;
use crate::sim::columns::{POSITION, PREVIOUS};
use crate::sim::events::Outbox;
use crate::sim::rows::{Vectors, active, column, column_mut};

type Columns<'a> = (&'a [Orientation], [&'a [f32]; 3], [&'a [f32]; 3], &'a mut [RaceState]);

/// Passes every active vehicle to a plug-in, in place of either engine's own detection.
pub(in crate::sim) fn detect_with(
    detection: &Detection,
    Pass { world, chunks, out, .. }: Pass<'_>,
    scenario: &Scenario,
    now: Now,
) {
    let Some(detector) = detection.detector() else { return };
    let threads = chunks.workers.threads();
    for (archetype, len) in active::<RaceState>(world) {
        let (previous, position) =
            (Vectors::<PREVIOUS>::of(archetype), Vectors::<POSITION>::of(archetype));
        let (orientation, mut race_states) =
            (column::<Orientation>(archetype), column_mut::<RaceState>(archetype));
        let rows = (&orientation[..], previous.axes(len), position.axes(len), &mut race_states[..]);
        let detect = |(orientation, before, after, race_states): Columns<'_>, out: &mut Outbox| {
            let context = DetectContext { is_plug_in: true, ..out.detect_context(scenario, now) };
            detector.detect(&mut Sweeps {
                before,
                after,
                orientation,
                race_states,
                context,
                threads,
            });
        };
        match detection.program() {
            // In one message, and on this thread, whose clock it corrects.
            Some(_) => detect(rows, out),
            None => chunks.each(rows, len, out, |rows, scratch| detect(rows, &mut scratch.out)),
        }
    }
}
