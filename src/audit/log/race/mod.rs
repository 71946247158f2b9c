//! Checks a game's `checkpoint`, `lap` and `finish` rows: against the crossings in a vehicle's drive,
//! or against the course alone if it has none.

mod drive;
mod laps;
mod order;
mod pairing;
mod rows;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

pub(crate) use self::drive::Crossing;
pub(crate) use self::rows::RaceLog;
use self::rows::RaceRow;
use super::findings::LogFindings;
use crate::formats::{LogOutline, WrittenTime};
use crate::model::{Logged, Milestone, Moment, Rule, suggest};

#[derive(Clone, Debug)]
pub(crate) struct RaceRules {
    /// In seconds.
    pub tolerance: f64,
    /// The log's time at the scenario's time 0.
    pub origin: f64,
    /// The same, if it was given as a clock time or a date.
    pub written_origin: Option<WrittenTime>,
    /// Crossings before the log's first row do not count as missed.
    pub mid_game: bool,
    /// The milestones that the game logs.
    pub judged: Vec<Milestone>,
    /// The scenario's vehicles are left out, and the log's are held against the course.
    pub order_only: bool,
}

#[derive(Debug, Default)]
pub(crate) struct RaceTally {
    pub tolerance: f64,
    /// The rows judged, by milestone.
    pub rows: [u64; 3],
    /// How many of those have no drive, so that their times were not judged.
    pub untimed: u64,
    /// The lap numbers, lap times and best laps that were judged.
    pub cells: [u64; 3],
    /// The rows that had no effect, by their event.
    pub unused: BTreeMap<&'static str, u64>,
    /// The crossings that the drives made, by milestone.
    pub crossings: [u64; 3],
    /// By milestone, whether the course called for one, in a log that has none and no drive.
    pub never_logged: [bool; 3],
    pub on_time: u64,
    /// The largest error among the rows that were on time, in seconds.
    pub worst: f64,
    /// How many rows name a vehicle that the scenario lacks, and a description of the first.
    pub unknown_vehicles: Option<(u64, String)>,
    /// Warnings about names that print alike.
    pub lookalikes: Vec<String>,
    /// The first row's line, and how late it was if it is for its checkpoint's first crossing.
    pub first_offset: Option<(usize, f64)>,
}

impl RaceTally {
    /// Laps or finishes with no checkpoint rows mean that the game does not log checkpoints.
    pub fn omits_checkpoints(&self) -> bool {
        matches!(self.rows, [0, laps, finishes] if laps + finishes > 0)
    }

    fn logs(&self, milestone: Milestone) -> bool {
        self.rows[milestone as usize] > 0
    }

    fn leave_out(&mut self, row: &RaceRow) {
        *self.unused.entry(row.word()).or_default() += 1;
    }

    /// Counts a row of a vehicle whose `name` is not among the scenario's.
    fn add_unknown<'a>(&mut self, row: &RaceRow, name: &str, known: impl Iterator<Item = &'a str>) {
        if row.milestone().is_none() {
            return self.leave_out(row);
        }
        let first = || (0, format!("`{name}` on line {} ({})", row.line, suggest(name, known)));
        self.unknown_vehicles.get_or_insert_with(first).0 += 1;
    }
}

/// What the scenario's vehicles really did.
#[derive(Default)]
pub(crate) struct Truth {
    /// Each one's name, and its crossings in order if it has a drive. If there is no vehicle, the log
    /// may name any.
    pub vehicles: Vec<(String, Option<Vec<Crossing>>)>,
    /// The ticks whose crossings need a row, if they lie within the log.
    pub ticks: Range<u32>,
}

/// The judging of one vehicle's rows.
struct Judge<'a> {
    log: &'a RaceLog<'a>,
    vehicle: &'a str,
    tally: &'a mut RaceTally,
    findings: &'a mut LogFindings,
}

impl Judge<'_> {
    fn report(&mut self, rule: Rule, row: &RaceRow, detail: String) {
        let names = [self.vehicle, self.log.target(row)];
        self.findings.add(rule, (Some(row.line), row.at), names, detail);
    }

    /// `time` is the scenario's.
    fn report_missing(&mut self, time: f64, target: &str, detail: String) {
        let at = Moment { tick: None, time: Some(time + self.log.rules.origin) };
        self.findings.add(Rule::MissedCheckpoint, (None, at), [self.vehicle, target], detail);
    }
}

impl RaceLog<'_> {
    pub fn judge(
        mut self,
        truth: &Truth,
        outline: &LogOutline,
        findings: &mut LogFindings,
    ) -> RaceTally {
        let mut tally = RaceTally { tolerance: self.rules.tolerance, ..RaceTally::default() };
        tally.lookalikes = self.lookalikes(truth.vehicles.iter().map(|(name, _)| name.as_str()));
        for RaceRow { cells, .. } in self.vehicles.values_mut().flatten() {
            let mut noted = cells.noted.into_iter().zip(outline.noted_laps).filter(|it| it.1);
            cells.lap = cells.lap.or_else(|| noted.find_map(|it| it.0));
        }
        let mut entrants = self.entrants(truth, &mut tally);
        let milestones = entrants.iter().flat_map(|it| &it.rows).filter_map(RaceRow::milestone);
        milestones.for_each(|milestone| tally.rows[milestone as usize] += 1);

        let (log, span) = (&self, outline.span.map(|span| span.map(|at| self.span(at)[0])));
        for Entrant { name, rows, .. } in &mut entrants {
            let mut judge = Judge { log, vehicle: name, tally: &mut tally, findings };
            for row in rows.extract_if(.., |row| row.lacks_checkpoint()) {
                let detail = "`checkpoint` row: the scenario has no such checkpoint";
                judge.report(Rule::PhantomCheckpoint, &row, detail.into());
            }
        }
        let course = entrants.iter().any(|it| it.crossings.is_none());
        let course = course.then(|| order::CourseRules::new(log, &mut entrants, &tally));
        for Entrant { name, rows, crossings } in &mut entrants {
            let mut judge = Judge { log, vehicle: name, tally: &mut tally, findings };
            match (crossings, &course) {
                (Some(crossings), _) => {
                    drive::judge(&mut judge, rows, crossings, &truth.ticks, span)
                }
                (None, course) => course.iter().for_each(|course| course.judge(&mut judge, rows)),
            }
        }
        tally
    }

    /// Gives each of the scenario's vehicles its rows, in order of time.
    fn entrants<'t>(&mut self, truth: &'t Truth, tally: &mut RaceTally) -> Vec<Entrant<'t>> {
        let mut logged = std::mem::take(&mut self.vehicles);
        let by_time = |one: &RaceRow, other: &RaceRow| {
            one.span[0].total_cmp(&other.span[0]).then(one.line.cmp(&other.line))
        };
        let mut for_all = logged.shift_remove("").unwrap_or_default();
        for_all.sort_by(by_time);
        let mut entrants = Vec::from_iter(truth.vehicles.iter().map(|(name, crossings)| Entrant {
            name: name.clone(),
            rows: Vec::new(),
            crossings: crossings.as_deref(),
        }));
        let names = || truth.vehicles.iter().map(|(name, _)| name.as_str());
        let known = rows::by_name(names().zip(0_usize..));
        for (name, rows) in logged {
            let is_racing = rows.iter().any(|row| row.milestone().is_some());
            match known.get(name.as_str()) {
                Some(&at) => entrants[at].rows.extend(rows),
                None if is_racing && known.is_empty() => {
                    entrants.push(Entrant { name, rows, crossings: None })
                }
                None => rows.iter().for_each(|row| tally.add_unknown(row, &name, names())),
            }
        }
        let is_judged = |milestone: &Milestone| self.rules.judged.contains(milestone);
        let milestones = entrants.iter().flat_map(|it| &it.rows).filter_map(RaceRow::milestone);
        let is_ordered = milestones.filter(is_judged).any(|it| it != Milestone::Finish);
        for Entrant { rows, crossings, .. } in &mut entrants {
            // Without a drive, a finish can be held only against the rows that lead to it.
            let is_unused = |row: &mut RaceRow| match row.event {
                Logged::Passed(it) => !is_judged(&it) || crossings.is_none() && !is_ordered,
                event => event == Logged::Reset && crossings.is_some(),
            };
            rows.extract_if(.., is_unused).for_each(|row| tally.leave_out(&row));
            // Only the restarts next to one of its rows matter to it, and all could fill the memory.
            let next =
                rows.iter().map(|row| for_all.partition_point(|it| by_time(it, row).is_lt()));
            let near = BTreeSet::from_iter(next.flat_map(|at| [at.saturating_sub(1), at]));
            rows.extend(near.into_iter().filter_map(|at| for_all.get(at)));
            rows.sort_by(by_time);
        }
        entrants
    }
}

struct Entrant<'a> {
    name: String,
    rows: Vec<RaceRow>,
    crossings: Option<&'a [Crossing]>,
}
