//! A row of an event log, which any engine may have written.

/// The events that are judged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Logged {
    Claim,
    Release,
    /// The agent asks for the target.
    Wait,
    Cancel,
    /// The agent is at the target.
    Use,
    /// With no entity, it is the target that is removed.
    Removed,
    /// An entity appears. Its name may be a removed entity's, as with pooled objects.
    Spawned,
    Passed(Milestone),
    /// The vehicle is back at the start of lap 1. With no entity, all are.
    Restart,
    /// The vehicle is put back at the target, and keeps its laps.
    Reset,
}

impl Logged {
    pub fn is_of_race(self) -> bool {
        matches!(self, Self::Passed(_) | Self::Restart | Self::Reset)
    }
}

/// What a vehicle is credited with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Milestone {
    Checkpoint,
    Lap,
    Finish,
}

impl Milestone {
    pub const ALL: [Self; 3] = [Self::Checkpoint, Self::Lap, Self::Finish];

    /// The word in the `event` column.
    pub fn name(self) -> &'static str {
        ["checkpoint", "lap", "finish"][self as usize]
    }
}

/// When a row was written. A log gives one of the two, or both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Moment {
    pub tick: Option<u64>,
    pub time: Option<f64>,
}

impl Moment {
    /// The time, or else the start of the tick.
    pub fn seconds(self, tick_rate: Option<f64>) -> Option<f64> {
        self.time.or_else(|| Some(self.tick? as f64 / tick_rate?))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LogRow<'a> {
    pub line: usize,
    pub at: Moment,
    pub event: Logged,
    pub entity: &'a str,
    pub target: &'a str,
    pub cells: LapCells,
    /// The target's.
    pub capacity: Option<usize>,
}

/// What a race row says of the vehicle's laps.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LapCells {
    pub lap: Option<u32>,
    /// The number in a checkpoint's `detail`, a lap's `detail` and a lap's `target`. Only the whole log
    /// shows whether those are lap numbers.
    pub noted: [Option<u32>; 3],
    pub lap_time: Option<LapSeconds>,
    pub best_lap: Option<LapSeconds>,
}

/// The two readings of a length of time. They differ if its column names no unit and `time` does.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LapSeconds(pub [f64; 2]);

impl LapSeconds {
    /// The reading that is off by the smaller factor.
    pub fn nearest(self, seconds: f64) -> f64 {
        let [one, other] = self.0.map(|it| (it / seconds).max(seconds / it));
        self.0[usize::from(other < one)]
    }
}
