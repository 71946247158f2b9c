//! Detection by a plug-in.

use super::Pass;
use crate::race::{Card, Chassis, Detector, Sweeps};
use crate::sim::columns::{LAST, POSITION};
use crate::sim::rows::{Vectors, active, column, column_mut};

/// Hands every active vehicle to a plug-in, in place of either engine's own detection.
pub(in crate::sim) fn detect_with(
    detector: &dyn Detector,
    Pass { world, scene, chunks, out, .. }: Pass<'_>,
) {
    for (archetype, len) in active::<Card>(world) {
        let (last, position) = (Vectors::<LAST>::of(archetype), Vectors::<POSITION>::of(archetype));
        let (chassis, mut cards) = (column::<Chassis>(archetype), column_mut::<Card>(archetype));
        let rows = (&chassis[..], [last.lanes(), position.lanes()], &mut cards[..]);
        chunks.each(rows, len, out, |(chassis, [before, after], cards), scratch| {
            let referee = scratch.out.referee(scene.scenario, scene.now);
            detector.detect(&mut Sweeps { before, after, chassis, cards, referee });
        });
    }
}
