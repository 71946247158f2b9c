//! Which situations a run reached, judged from what its plug-in was asked and not from what the
//! generators meant to make.

mod rounds;
mod searches;
mod sweeps;

use glam::Vec3;

use crate::model::{Event, EventKind, ReleaseReason, Walls};
use crate::results::{Situation, Situations};

/// The largest number that 16 bits hold.
const U16: usize = 65_535;
/// Beyond this, neighbouring f32 values are a thousandth of a unit apart.
const FAR: f32 = 8192.0;

#[derive(Default)]
pub(super) struct Reached {
    pub situations: Situations,
    has_race: bool,
    has_resumed: bool,
    /// Those of the latest search.
    walls: Option<Walls>,
    /// By route, how many more may hold it. `None` until the case's first map.
    seats: Option<Vec<i64>>,
    free_count: usize,
    bounds: [Vec3; 2],
    /// Those released since the last round.
    released: Vec<usize>,
    grants: usize,
}

impl Reached {
    pub fn begin_case(&mut self, has_race: bool) {
        *self = Self { situations: self.situations, has_race, ..Self::default() };
    }

    pub fn on_events(&mut self, events: &[Event]) {
        let mut credited = Vec::new();
        for event in events {
            let situation = match event.kind {
                EventKind::Release { reason: ReleaseReason::Hidden, .. } => Situation::HolderHidden,
                EventKind::Release { reason: ReleaseReason::Removed, .. } => {
                    Situation::HolderRemoved
                }
                EventKind::Release { reason: ReleaseReason::Script, .. } => {
                    Situation::HolderSentAway
                }
                EventKind::Spawn if !self.has_race => Situation::AgentSpawned,
                EventKind::Spawn => Situation::VehicleSpawned,
                EventKind::Start(_) => Situation::RollingStart,
                EventKind::Lap { .. } => Situation::Lap,
                EventKind::Finish(_) => Situation::Finish,
                EventKind::Reset(_) => Situation::Reset,
                EventKind::Checkpoint { .. } => {
                    credited.push(event.entity);
                    continue;
                }
                _ => continue,
            };
            self.note(situation, true);
        }
        credited.sort_unstable();
        self.note(Situation::SeveralCredits, credited.windows(2).any(|pair| pair[0] == pair[1]));
    }

    fn note(&mut self, situation: Situation, holds: bool) {
        if holds {
            self.situations.insert(situation);
        }
    }
}
