//! The rows of a vehicle that has no drive, against the course alone: their order and their count.
//!
//! After a wrong row the vehicle may be where it was or where that row says, and may or may not have
//! ended a lap. Both are kept until later rows decide, so that one fault is reported once.

use std::collections::HashMap;

use super::laps::{LapBook, LapLength};
use super::rows::{RaceLog, RaceRow};
use super::{Entrant, Judge, RaceTally};
use crate::audit::log::findings::LogFindings;
use crate::model::{CheckpointId, Logged, Milestone, Rule};
use crate::scenario::{Course, Ends, START};

/// How many rows of one instant are searched for the one that comes next.
const LOOKAHEAD: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Known {
    No,
    Maybe,
    Yes,
}

impl Known {
    fn new(maybe: bool, surely: bool) -> Self {
        if surely {
            Self::Yes
        } else if maybe {
            Self::Maybe
        } else {
            Self::No
        }
    }
}

/// What holds for all vehicles.
pub(super) struct CourseRules<'a> {
    log: &'a RaceLog<'a>,
    course: &'a Course,
    nodes: HashMap<CheckpointId, Vec<u32>>,
    /// By milestone, whether the log has any.
    logs: [bool; 3],
    /// When a vehicle ended all its laps, in order, and when all winners so far had restarted. Empty if
    /// that means nothing to the others.
    wins: Vec<[f64; 2]>,
}

impl<'a> CourseRules<'a> {
    pub fn new(log: &'a RaceLog<'a>, entrants: &mut [Entrant<'_>], tally: &RaceTally) -> Self {
        let (course, mut nodes) = (log.scenario.race(), HashMap::<_, Vec<_>>::new());
        for node in START + 1..course.nodes.len() as u32 {
            nodes.entry(course.node(node).checkpoint.id).or_default().push(node);
        }
        let logs = Milestone::ALL.map(|it| tally.logs(it));
        let mut rules = Self { log, course, nodes, logs, wins: Vec::new() };
        if course.ends != Ends::All {
            let (tally, findings) = (&mut RaceTally::default(), &mut LogFindings::default());
            let mut unheard = Judge { log, vehicle: "", tally, findings };
            let wins = entrants.iter_mut().flat_map(|it| rules.follow(&mut unheard, &mut it.rows));
            rules.wins = wins.collect();
            rules.wins.sort_by(|one, other| one[0].total_cmp(&other[0]));
            for at in 1..rules.wins.len() {
                rules.wins[at][1] = rules.wins[at][1].max(rules.wins[at - 1][1]);
            }
        }
        rules
    }

    pub fn judge(&self, judge: &mut Judge<'_>, rows: &mut [RaceRow]) {
        judge.tally.untimed += rows.iter().filter_map(RaceRow::milestone).count() as u64;
        self.follow(judge, rows);
    }

    /// Returns the times at which the vehicle finished, each with that of its next restart.
    fn follow(&self, judge: &mut Judge<'_>, rows: &mut [RaceRow]) -> Vec<[f64; 2]> {
        let (mut runner, mut book) =
            (Runner::at_start(self, f64::NEG_INFINITY), LapBook::default());
        if self.log.rules.mid_game {
            runner.nodes = (START..self.course.nodes.len() as u32).collect();
            (runner.laps, runner.at_line) = ([0, u32::MAX], Known::Maybe);
            book.add(LapLength::UNKNOWN);
        }
        let mut finishes = Vec::new();
        for at in 0..rows.len() {
            let next = at + runner.next_of(&rows[at..]);
            rows[at..=next].rotate_right(1);
            let row = &rows[at];
            match row.event {
                Logged::Passed(milestone) => runner.take(milestone, row, &mut book, judge),
                Logged::Restart => {
                    finishes.extend(runner.leave_line(judge).map(|win| [win, row.span[0]]));
                    runner = Runner::at_start(self, row.span[0]);
                    book.restart();
                }
                _ if row.checkpoint.is_some() => runner.nodes.extend(self.nodes_of(row)),
                _ => {}
            }
        }
        finishes.extend(runner.leave_line(judge).map(|win| [win, f64::INFINITY]));
        finishes
    }

    fn nodes_of(&self, row: &RaceRow) -> &[u32] {
        row.checkpoint.and_then(|it| self.nodes.get(&it)).map_or(&[], Vec::as_slice)
    }
}

/// Where a vehicle may be, by its rows so far.
struct Runner<'a> {
    rules: &'a CourseRules<'a>,
    /// The time of its last restart.
    since: f64,
    /// The course nodes that it may have been credited last.
    nodes: Vec<u32>,
    /// The least and the most laps that it may have ended.
    laps: [u32; 2],
    /// Whether its last credit ended a lap, and the time of that credit.
    at_line: Known,
    time: f64,
    has_lap_row: bool,
    has_finish_row: bool,
}

impl<'a> Runner<'a> {
    fn at_start(rules: &'a CourseRules<'a>, since: f64) -> Self {
        // A game need not log the line of a rolling start.
        let nodes = vec![START, rules.course.origin()];
        let (laps, at_line) = ([0; 2], Known::No);
        Self {
            rules,
            since,
            nodes,
            laps,
            at_line,
            time: since,
            has_lap_row: false,
            has_finish_row: false,
        }
    }

    /// The index of the row to take next. Those of one instant may stand in any order.
    fn next_of(&self, rows: &[RaceRow]) -> usize {
        let [from, to] = rows[0].span;
        let is_close = |row: &&RaceRow| {
            row.milestone().is_some() && row.span[0] <= to + self.rules.log.tolerance(to)
        };
        let close = rows.iter().take(LOOKAHEAD).take_while(is_close).enumerate();
        let is_credit = |row: &RaceRow| row.milestone() == Some(Milestone::Checkpoint);
        let sound = close.filter(|(_, row)| {
            !(is_credit(row) && is_credit(&rows[0]) && row.span[0] > from) && self.allows(row)
        });
        // What a lap's end surely calls for comes before the next credit.
        let is_owed = |row: &RaceRow| match row.milestone() {
            Some(Milestone::Lap) => self.at_line == Known::Yes,
            Some(Milestone::Finish) => self.finishes() == Known::Yes,
            _ => false,
        };
        sound.min_by_key(|(_, row)| !is_owed(row)).map_or(0, |(at, _)| at)
    }

    fn allows(&self, row: &RaceRow) -> bool {
        match row.milestone() {
            Some(Milestone::Checkpoint) => {
                self.why_out(row).is_none() && self.credited_by(row).next().is_some()
            }
            Some(Milestone::Lap) if self.rules.logs[0] => {
                self.at_line > Known::No && !self.has_lap_row
            }
            Some(Milestone::Lap) => self.why_out(row).is_none(),
            _ => self.finishes() > Known::No && !self.has_finish_row,
        }
    }

    fn take(
        &mut self,
        milestone: Milestone,
        row: &RaceRow,
        book: &mut LapBook,
        judge: &mut Judge<'_>,
    ) {
        if !self.allows(row) {
            return self.refuse(milestone, row, judge);
        }
        let course = self.rules.course;
        match milestone {
            Milestone::Checkpoint => {
                self.leave_line(judge);
                self.go_to(self.credited_by(row).collect());
                if !self.nodes.iter().any(|&node| course.is_rolling_line(node)) {
                    let lap = book.check_number(judge, row, self.lap_numbers(1));
                    self.laps = lap.map_or(self.laps, |lap| [lap - 1; 2]);
                }
                let ends = || self.nodes.iter().map(|&node| course.node(node).ends_lap);
                self.credit(Known::new(ends().any(|it| it), ends().all(|it| it)), row);
            }
            Milestone::Lap => {
                if !self.rules.logs[0] {
                    self.leave_line(judge);
                    self.credit(Known::Yes, row);
                }
                self.laps[0] = self.laps[0].saturating_add((self.at_line == Known::Maybe).into());
                (self.at_line, self.has_lap_row) = (Known::Yes, true);
                self.laps = book
                    .check_number(judge, row, self.lap_numbers(0))
                    .map_or(self.laps, |lap| [lap; 2]);
                let tolerance = self.rules.log.tolerance(0.0);
                let length = row.cells.lap_time.map(|time| {
                    let seconds = time.nearest(row.cells.best_lap.unwrap_or(time).0[0]);
                    LapLength::new(seconds, tolerance)
                });
                book.add(length.unwrap_or(LapLength::UNKNOWN));
                book.check_times(judge, row, self.laps[0], &[]);
            }
            Milestone::Finish => {
                self.has_finish_row = true;
                book.check_number(judge, row, self.lap_numbers(0));
                if self.has_lap_row {
                    book.check_times(judge, row, self.laps[0], &[]);
                }
            }
        }
    }

    fn refuse(&mut self, milestone: Milestone, row: &RaceRow, judge: &mut Judge<'_>) {
        let rule =
            if milestone == Milestone::Checkpoint { Rule::CheckpointOrder } else { Rule::LapCount };
        let (out, course) = (self.why_out(row), self.rules.course);
        let why = match (out, milestone) {
            (Some(why), _) => why.into(),
            (_, Milestone::Checkpoint) => format!("{} comes next", self.targets()),
            (_, Milestone::Lap) => {
                format!("no lap has just ended, and {} comes next", self.targets())
            }
            _ if course.laps == 0 => "the race is endless".into(),
            _ => format!("it has ended {} of {} laps", self.laps[0], course.laps),
        };
        judge.report(rule, row, format!("`{}` row: {why}", milestone.name()));
        if out.is_none() && milestone != Milestone::Finish {
            self.leave_line(judge);
            let origin = [course.origin()];
            let claimed =
                if milestone == Milestone::Lap { &origin } else { self.rules.nodes_of(row) };
            self.go_to([&self.nodes, claimed].concat());
            self.credit(Known::Maybe, row);
            self.has_lap_row = milestone == Milestone::Lap;
        }
    }

    /// The least and the most that a row may say, `ahead` of the laps that have ended.
    fn lap_numbers(&self, ahead: u32) -> [u32; 2] {
        let [least, most] = self.laps.map(|laps| laps.saturating_add(ahead));
        let last = self.rules.course.laps;
        [least, if last == 0 { most } else { most.min(last).max(least) }]
    }

    fn go_to(&mut self, nodes: Vec<u32>) {
        self.nodes = nodes;
        self.nodes.sort_unstable();
        self.nodes.dedup();
    }

    fn credit(&mut self, ends_lap: Known, row: &RaceRow) {
        let [least, most] = self.laps;
        self.laps = [
            least.saturating_add((ends_lap == Known::Yes).into()),
            most.saturating_add((ends_lap > Known::No).into()),
        ];
        (self.at_line, self.time, self.has_lap_row) = (ends_lap, row.span[0], false);
    }

    /// Reports the rows that its last credit called for and did not get. Returns its time, if it was a finish.
    fn leave_line(&self, judge: &mut Judge<'_>) -> Option<f64> {
        let owed = [
            (Milestone::Lap, self.at_line == Known::Yes && !self.has_lap_row),
            (Milestone::Finish, self.finishes() == Known::Yes && !self.has_finish_row),
        ];
        for (milestone, _) in owed.into_iter().filter(|&(_, is_owed)| is_owed) {
            if self.rules.logs[milestone as usize] {
                let detail = format!("no `{}` row for lap {}", milestone.name(), self.laps[0]);
                judge.report_missing(self.time, "", detail);
            } else {
                judge.tally.never_logged[milestone as usize] = true;
            }
        }
        self.has_finished().then_some(self.time)
    }

    fn next_nodes(&self) -> impl Iterator<Item = u32> {
        self.nodes.iter().flat_map(|&node| &self.rules.course.node(node).targets).copied()
    }

    fn credited_by(&self, row: &RaceRow) -> impl Iterator<Item = u32> {
        self.next_nodes()
            .filter(|&node| Some(self.rules.course.node(node).checkpoint.id) == row.checkpoint)
    }

    /// The first few, by name.
    fn targets(&self) -> String {
        let CourseRules { log, course, .. } = self.rules;
        let names = self
            .next_nodes()
            .map(|node| log.scenario.checkpoint_name(course.node(node).checkpoint.id));
        let names = indexmap::IndexSet::<_>::from_iter(names.take(4));
        format!("`{}`", Vec::from_iter(names).join("` or `"))
    }

    /// Whether its last credit ended its race.
    fn finishes(&self) -> Known {
        let CourseRules { log, course, wins, .. } = self.rules;
        let [surely, maybe] = self.laps.map(|laps| course.laps > 0 && laps >= course.laps);
        // A win before its restart is of an earlier race, unless the winner has not restarted.
        let earlier =
            &wins[..wins.partition_point(|&[win, _]| win <= self.time + log.tolerance(win))];
        let may_be_out = log.rules.mid_game
            || earlier.last().is_some_and(|&[win, until]| win > self.since || until > self.time);
        let flag = Known::new(may_be_out, self.is_won(self.time));
        let flag = if course.ends == Ends::Flag { flag } else { Known::No };
        self.at_line.min(Known::new(maybe, surely).max(flag))
    }

    fn has_finished(&self) -> bool {
        self.has_finish_row || self.finishes() == Known::Yes
    }

    /// Whether its race was won clearly before `time`.
    fn is_won(&self, time: f64) -> bool {
        let wins = &self.rules.wins;
        let win = wins.get(wins.partition_point(|&[win, _]| win <= self.since));
        win.is_some_and(|&[win, _]| time > win + self.rules.log.tolerance(win))
    }

    fn why_out(&self, row: &RaceRow) -> Option<&'static str> {
        if self.has_finished() {
            return Some("it has already finished");
        }
        (self.rules.course.ends == Ends::First && self.is_won(row.span[0]))
            .then_some("the race has ended")
    }
}
