//! What one tick cost and did.

/// One tick's timings and counts: a row of `ticks.csv`. Timings cover the simulation alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TickStats {
    /// The tick, from 0.
    pub tick: u32,
    /// The whole tick: the sum of the phases.
    pub total_ns: u64,
    /// Running scripts.
    pub script_ns: u64,
    /// Testing observers' ranges and settling status.
    pub status_ns: u64,
    /// Releases and claims.
    pub claim_ns: u64,
    /// Moving agents.
    pub patrol_ns: u64,
    /// Moving vehicles.
    pub drive_ns: u64,
    /// Detecting checkpoints.
    pub detect_ns: u64,
    /// Detecting entries into triggers.
    pub trigger_ns: u64,
    /// Putting the tick's events in order and hashing them.
    pub event_ns: u64,
    /// Active entities of every kind.
    pub active: u64,
    /// Agents still waiting after the tick's claims.
    pub waiting: u64,
    /// Routes granted.
    pub grants: u64,
    /// Claim attempts that had to wait or be made again because of another thread.
    pub conflicts: u64,
    /// Checkpoints credited.
    pub checkpoints: u64,
    /// Laps ended.
    pub laps: u64,
    /// Triggers entered.
    pub triggers: u64,
}

impl TickStats {
    /// Each phase's name and time, in the order in which they run.
    pub fn phases(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
        [
            ("script", self.script_ns),
            ("status", self.status_ns),
            ("claim", self.claim_ns),
            ("patrol", self.patrol_ns),
            ("drive", self.drive_ns),
            ("detect", self.detect_ns),
            ("trigger", self.trigger_ns),
            ("event", self.event_ns),
        ]
        .into_iter()
    }

    /// Adds a later tick to a running total. `tick` becomes that tick's.
    pub(crate) fn add(&mut self, later: &Self) {
        self.tick = later.tick;
        self.total_ns += later.total_ns;
        self.script_ns += later.script_ns;
        self.status_ns += later.status_ns;
        self.claim_ns += later.claim_ns;
        self.patrol_ns += later.patrol_ns;
        self.drive_ns += later.drive_ns;
        self.detect_ns += later.detect_ns;
        self.trigger_ns += later.trigger_ns;
        self.event_ns += later.event_ns;
        self.active += later.active;
        self.waiting += later.waiting;
        self.grants += later.grants;
        self.conflicts += later.conflicts;
        self.checkpoints += later.checkpoints;
        self.laps += later.laps;
        self.triggers += later.triggers;
    }
}
