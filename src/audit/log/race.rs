//! Checks a game's `checkpoint`, `lap` and `finish` rows against the crossings in its recordings.
//!
//! Each row is matched to the nearest crossing in time of the same vehicle and checkpoint, and each
//! crossing keeps its nearest row. So one missed or phantom row does not make later rows look wrong,
//! and the rows may come in any order.

use indexmap::IndexMap;

use super::ROUNDING;
use super::findings::LogFindings;
use crate::model::{CheckpointId, Event, EventKind, LogRow, Milestone, Moment, Rule, suggest};
use crate::scenario::Scenario;

#[derive(Clone, Debug)]
pub(crate) struct RaceRules {
    /// In seconds.
    pub tolerance: f64,
    /// The log's time at the scenario's time 0.
    pub origin: f64,
    /// Crossings before the log's first row do not count as missed.
    pub mid_game: bool,
    /// The milestones that the game logs.
    pub judged: Vec<Milestone>,
}

#[derive(Debug, Default)]
pub(crate) struct RaceTally {
    pub tolerance: f64,
    /// The rows judged, by milestone.
    pub rows: [u64; 3],
    /// The crossings that the drives made, by milestone.
    pub crossings: [u64; 3],
    pub on_time: u64,
    /// The largest error among the rows that were on time, in seconds.
    pub worst: f64,
    /// How many rows name a vehicle that the scenario lacks, and a description of the first.
    pub unknown_vehicles: Option<(u64, String)>,
    /// How late the first row was, assuming that it is for its checkpoint's first crossing.
    pub first_offset: Option<f64>,
}

impl RaceTally {
    /// Laps or finishes with no checkpoint rows mean that the game does not log checkpoints.
    pub fn omits_checkpoints(&self) -> bool {
        matches!(self.rows, [0, laps, finishes] if laps + finishes > 0)
    }
}

/// A lap or a finish has no checkpoint here, since games seldom name one.
type Kind = (Milestone, Option<CheckpointId>);

struct Crossing {
    kind: Kind,
    time: f64,
    lap: Option<u32>,
    row: Option<LoggedCrossing>,
}

/// A log row that was matched to a crossing.
#[derive(Clone, Copy)]
struct LoggedCrossing {
    line: usize,
    at: Moment,
    /// In seconds; negative if it is early.
    late: f64,
    lap: Option<u32>,
}

pub(crate) struct RaceJudge<'a> {
    scenario: &'a Scenario,
    rules: RaceRules,
    checkpoints: IndexMap<&'a str, CheckpointId>,
    /// Each vehicle's crossings, by kind and then time.
    vehicles: IndexMap<String, Vec<Crossing>>,
    tally: RaceTally,
}

impl<'a> RaceJudge<'a> {
    /// `vehicles` gives each one's name and its true events, in order.
    pub fn new(
        scenario: &'a Scenario,
        rules: RaceRules,
        vehicles: impl Iterator<Item = (String, Vec<Event>)>,
    ) -> Self {
        // The table reader trims its cells, so trim the names too.
        let names = scenario.checkpoints.iter().map(|checkpoint| checkpoint.name.trim());
        let vehicles = vehicles.map(|(name, events)| {
            let mut crossings: Vec<_> = events.iter().filter_map(Crossing::of).collect();
            crossings.retain(|crossing| rules.judged.contains(&crossing.kind.0));
            crossings.sort_by_key(|crossing| crossing.kind);
            (name.trim().into(), crossings)
        });
        Self {
            scenario,
            checkpoints: names.zip((0..).map(CheckpointId)).collect(),
            vehicles: vehicles.collect(),
            tally: RaceTally { tolerance: rules.tolerance, ..RaceTally::default() },
            rules,
        }
    }

    pub fn add(&mut self, milestone: Milestone, row: LogRow<'_>, findings: &mut LogFindings) {
        if !self.rules.judged.contains(&milestone) {
            return;
        }
        let [from, to] = self.span(row.at);
        let Some(crossings) = self.vehicles.get_mut(row.entity) else {
            let first = || {
                let help = suggest(row.entity, self.vehicles.keys().map(String::as_str));
                (0, format!("`{}` on line {} ({help})", row.entity, row.line))
            };
            return self.tally.unknown_vehicles.get_or_insert_with(first).0 += 1;
        };
        self.tally.rows[milestone as usize] += 1;
        let mut phantom = |line, at, detail: String| {
            let detail = format!("`{}` row: {detail}", milestone.name());
            let names = [row.entity, row.target];
            findings.add(Rule::PhantomCheckpoint, (Some(line), at), names, detail)
        };
        let kind = match (milestone, self.checkpoints.get(row.target)) {
            (Milestone::Checkpoint, None) => {
                return phantom(row.line, row.at, "the scenario has no such checkpoint".into());
            }
            (Milestone::Checkpoint, checkpoint) => (milestone, checkpoint.copied()),
            _ => (milestone, None),
        };

        let start = crossings.partition_point(|crossing| crossing.kind < kind);
        let end = crossings.partition_point(|crossing| crossing.kind <= kind);
        let same_kind = &mut crossings[start..end];
        let late = |crossing: &Crossing| crossing.time.clamp(from, to) - crossing.time;
        self.tally.first_offset = self.tally.first_offset.or(same_kind.first().map(late));
        let next = same_kind.partition_point(|crossing| crossing.time < from);
        let neighbours = same_kind.iter_mut().skip(next.saturating_sub(1)).take(2);
        let Some(crossing) = neighbours.min_by(|a, b| late(a).abs().total_cmp(&late(b).abs()))
        else {
            return phantom(row.line, row.at, "the drive never earns it".into());
        };
        // A column with gaps comes back from pandas as `1.0`.
        let lap = row.detail.trim_end_matches(".0").trim_end_matches(",0").parse().ok();
        let mut extra = LoggedCrossing { line: row.line, at: row.at, late: late(crossing), lap };
        let Some(kept) = &mut crossing.row else { return crossing.row = Some(extra) };
        if extra.late.abs() < kept.late.abs() {
            std::mem::swap(kept, &mut extra);
        }
        let (time, line) = (crossing.time + self.rules.origin, kept.line);
        let detail = format!("the nearest crossing, at {time:.3} s, is line {line}");
        phantom(extra.line, extra.at, detail);
    }

    /// `log` is the log's first and last moment. A crossing needs a row if it comes no later than
    /// `run_ends` or the end of the log.
    pub fn finish(
        mut self,
        log: Option<[Moment; 2]>,
        run_ends: f64,
        findings: &mut LogFindings,
    ) -> RaceTally {
        let [begins, ends] = log.map_or([0.0; 2], |log| log.map(|at| self.span(at)[0]));
        let due = if self.rules.mid_game { begins } else { 0.0 }..=ends.max(run_ends);
        let omits_checkpoints = self.tally.omits_checkpoints();
        for (vehicle, mut crossings) in std::mem::take(&mut self.vehicles) {
            crossings.sort_by(|one, other| one.time.total_cmp(&other.time));
            let mut laps_off = 0;
            for crossing in crossings {
                let (milestone, checkpoint) = crossing.kind;
                let target = checkpoint.map_or("", |it| self.scenario.checkpoint_name(it));
                let is_due = due.contains(&crossing.time)
                    && !(omits_checkpoints && milestone == Milestone::Checkpoint);
                self.tally.crossings[milestone as usize] += u64::from(is_due);
                let (time, what) = (crossing.time + self.rules.origin, milestone.name());
                let mut report =
                    |rule, place, detail| findings.add(rule, place, [&vehicle, target], detail);
                let Some(row) = crossing.row else {
                    if is_due {
                        let lap = crossing.lap.map(|lap| format!(" in lap {lap}"));
                        let detail = format!("no `{what}` row{}", lap.unwrap_or_default());
                        let at = Moment { tick: None, time: Some(time) };
                        report(Rule::MissedCheckpoint, (None, at), detail);
                    }
                    continue;
                };
                let (place, error) = ((Some(row.line), row.at), row.late.abs());
                if error <= self.rules.tolerance + ROUNDING {
                    self.tally.on_time += 1;
                    self.tally.worst = self.tally.worst.max(error);
                } else {
                    let (ms, direction) =
                        (error * 1e3, if row.late > 0.0 { "late" } else { "early" });
                    let detail = format!("`{what}` row: {ms:.3} ms {direction} for {time:.4} s");
                    report(Rule::MistimedCheckpoint, place, detail);
                }
                // An error in the lap count persists, so report it only where it changes.
                if let Some((logged, lap)) = row.lap.zip(crossing.lap) {
                    let off = i64::from(logged) - i64::from(lap);
                    if std::mem::replace(&mut laps_off, off) != off && off != 0 {
                        report(Rule::LapCount, place, format!("it is lap {lap}, not {logged}"));
                    }
                }
            }
        }
        self.tally
    }

    /// The range of scenario times that a row may mean: its time, or else its whole tick.
    fn span(&self, at: Moment) -> [f64; 2] {
        let tick = |ticks| (at.tick.unwrap_or(0) as f64 + ticks) / self.scenario.tick_rate();
        at.time.map_or([tick(0.0), tick(1.0)], |time| [time; 2]).map(|it| it - self.rules.origin)
    }
}

impl Crossing {
    fn of(event: &Event) -> Option<Self> {
        let (kind, lap) = match event.kind {
            EventKind::Checkpoint { checkpoint, lap, .. } => {
                ((Milestone::Checkpoint, Some(checkpoint)), Some(lap))
            }
            EventKind::Lap { lap, .. } => ((Milestone::Lap, None), Some(lap)),
            EventKind::Finish(_) => ((Milestone::Finish, None), None),
            _ => return None,
        };
        Some(Self { kind, time: event.time, lap, row: None })
    }
}
