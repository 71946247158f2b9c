//! What takes turns in a workload: waybench, a peer, or the floor.

mod floor;
mod on_bevy;
mod on_hecs;
mod ours;

use std::time::Instant;

use glam::DVec3;

pub use floor::Floor;
pub use on_bevy::OnBevy;
pub use on_hecs::OnHecs;

use crate::game::Event;

/// The rows that a peer's thread takes at a time.
const BATCH: usize = 4096;

/// The floor has no events and no positions.
pub trait Side: Send {
    fn tick(&mut self) -> Tick;

    /// The last tick's, in any order.
    fn events(&mut self) -> Vec<Event>;

    /// Where everyone is, in id order.
    fn positions(&mut self) -> Vec<DVec3>;
}

/// One tick's nanoseconds. A side that detects as it drives counts both as driving.
#[derive(Clone, Copy, Default)]
pub struct Tick {
    pub patrol: u64,
    pub drive: u64,
    pub detect: u64,
    /// Whatever else there was.
    pub other: u64,
}

pub fn nanoseconds(work: impl FnOnce()) -> u64 {
    let start = Instant::now();
    work();
    start.elapsed().as_nanos() as u64
}

fn in_id_order(origin: DVec3, mut places: Vec<(u32, glam::Vec2)>) -> Vec<DVec3> {
    places.sort_unstable_by_key(|&(id, _)| id);
    places.into_iter().map(|(_, at)| origin + at.extend(0.0).as_dvec3()).collect()
}
