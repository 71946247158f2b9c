//! Detection by a plug-in.

use super::Pass;
use crate::model::Now;
use crate::race::{DetectContext, Detector, Orientation, RaceState, Sweeps};
use crate::scenario::Scenario;
use crate::sim::columns::{POSITION, PREVIOUS};
use crate::sim::rows::{Vectors, active, column, column_mut};

/// Passes every active vehicle to a plug-in, in place of either engine's own detection.
pub(in crate::sim) fn detect_with(
    detector: &dyn Detector,
    Pass { world, chunks, out, .. }: Pass<'_>,
    scenario: &Scenario,
    now: Now,
) {
    for (archetype, len) in active::<RaceState>(world) {
        let (previous, position) =
            (Vectors::<PREVIOUS>::of(archetype), Vectors::<POSITION>::of(archetype));
        let (orientation, mut race_states) =
            (column::<Orientation>(archetype), column_mut::<RaceState>(archetype));
        let rows = (&orientation[..], previous.axes(len), position.axes(len), &mut race_states[..]);
        chunks.each(rows, len, out, |(orientation, before, after, race_states), scratch| {
            let context =
                DetectContext { is_plug_in: true, ..scratch.out.detect_context(scenario, now) };
            detector.detect(&mut Sweeps { before, after, orientation, race_states, context });
        });
    }
}
