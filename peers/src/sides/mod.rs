//! What takes turns in a contest: waybench, a peer, or the floor.

mod floor;
mod on_bevy;
mod on_hecs;
mod on_rstar;
mod ours;

use std::time::Instant;

use glam::DVec3;

pub use floor::Floor;
pub use on_bevy::OnBevy;
pub use on_hecs::OnHecs;
pub use on_rstar::OnRstar;

/// The rows that a peer's thread takes at a time.
const BATCH: usize = 4096;

pub trait Side: Send {
    fn tick(&mut self) -> Tick;

    /// Where everyone is, in id order. Empty if the side is not meant to know.
    fn positions(&mut self) -> Vec<DVec3>;
}

/// One tick's nanoseconds, and its nodes reached and gates crossed.
#[derive(Clone, Copy, Default)]
pub struct Tick {
    pub patrol: u64,
    pub drive: u64,
    pub detect: u64,
    /// Whatever else there was.
    pub other: u64,
    pub events: usize,
}

fn nanoseconds(work: impl FnOnce()) -> u64 {
    let start = Instant::now();
    work();
    start.elapsed().as_nanos() as u64
}

fn in_id_order(origin: DVec3, mut places: Vec<(u32, glam::Vec3)>) -> Vec<DVec3> {
    places.sort_unstable_by_key(|&(id, _)| id);
    places.into_iter().map(|(_, at)| origin + at.as_dvec3()).collect()
}
