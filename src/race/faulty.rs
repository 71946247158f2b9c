//! Detectors with the faults that games have shipped, to show that the audit catches them.

use super::detector::{Detector, Sweeps};
use super::sweep::{Sweep, Target};
use crate::model::{Checkpoint, Features};

pub(crate) const PLANTED: &[(&str, DetectorFault)] = &[
    ("faulty-centre", DetectorFault::CentreOnly),
    ("faulty-unswept", DetectorFault::Unswept),
    ("faulty-once", DetectorFault::OnceATick),
    ("faulty-round", DetectorFault::RoundCorners),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DetectorFault {
    /// Sweeps the vehicle's centre instead of its wheels.
    CentreOnly,
    /// Looks only at where the wheels are when the tick ends, and treats a gate as a sphere.
    Unswept,
    /// Stops at the first hit of each tick.
    OnceATick,
    /// Culls with a sphere that reaches the furthest face of a box or edge of a rectangle, but not its corners.
    RoundCorners,
}

impl Detector for DetectorFault {
    fn supports(&self) -> Features {
        Features::SHAPES
    }

    fn detect(&self, chunk: &mut Sweeps<'_>) {
        for row in 0..chunk.len() {
            let mut sweep = chunk.row(row);
            let mut after = 0.0;
            while let Some((target, at)) = self.first_hit(&sweep, after)
                && sweep.credit(target, at)
                && *self != Self::OnceATick
            {
                after = at;
            }
        }
    }
}

impl DetectorFault {
    fn first_hit(self, sweep: &Sweep<'_>, after: f32) -> Option<(Target, f32)> {
        let centre = [sweep.poses()[0].position, sweep.poses()[1].position];
        let hits = sweep.targets().flat_map(|target| {
            let checkpoint = target.checkpoint;
            sweep.corners().into_iter().filter_map(move |path| {
                let at = match self {
                    Self::CentreOnly => checkpoint.hit(centre, after),
                    Self::Unswept => {
                        (path[1].distance(checkpoint.centre) <= checkpoint.radius).then_some(1.0)
                    }
                    Self::OnceATick => checkpoint.hit(path, after),
                    Self::RoundCorners => {
                        let radius =
                            checkpoint.half_size.map_or(checkpoint.radius, |it| it.max_element());
                        let round = Checkpoint { radius, half_size: None, ..checkpoint };
                        round.hit(path, after).and(checkpoint.hit(path, after))
                    }
                };
                Some((target, at?))
            })
        });
        hits.min_by(|one, other| one.1.total_cmp(&other.1))
    }
}
