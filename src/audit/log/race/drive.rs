//! One vehicle's rows, against the crossings of its drive.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Judge;
use super::laps::{LapBook, LapLength};
use super::pairing::crossings_of;
use super::rows::RaceRow;
use crate::audit::log::rounding;
use crate::model::{CheckpointId, Event, EventKind, Milestone, Rule};

/// A lap or a finish has no checkpoint here, since games seldom name one.
type Kind = (Milestone, Option<CheckpointId>);

pub(crate) struct Crossing {
    kind: Kind,
    tick: u32,
    time: f64,
    lap: u32,
    /// When the vehicle's first lap began.
    clock_start: f64,
}

impl Crossing {
    /// Appends `event` to a vehicle's `crossings`, if it is one that games log.
    pub fn note(crossings: &mut Vec<Self>, event: &Event, clock_start: f64) {
        let (kind, lap) = match event.kind {
            EventKind::Checkpoint { checkpoint, lap, .. } => {
                ((Milestone::Checkpoint, Some(checkpoint)), lap)
            }
            EventKind::Lap { lap, .. } => ((Milestone::Lap, None), lap),
            EventKind::Finish(_) => {
                ((Milestone::Finish, None), crossings.last().map_or(1, |it| it.lap))
            }
            _ => return,
        };
        crossings.push(Self { kind, tick: event.tick, time: event.time, lap, clock_start });
    }
}

/// A crossing needs a row if it lies within the log's `span`, or later but within `ticks`.
pub(super) fn judge(
    judge: &mut Judge<'_>,
    rows: &[RaceRow],
    crossings: &[Crossing],
    ticks: &Range<u32>,
    span: Option<[f64; 2]>,
) {
    let (log, [begins, ends]) = (judge.log, span.unwrap_or_default());
    let (mut book, mut lap_start, mut lap) = (LapBook::default(), (0.0, 0.0), LapLength::UNKNOWN);
    for (crossing, row) in crossings.iter().zip(pair(judge, rows, crossings)) {
        let (&Crossing { kind: (milestone, checkpoint), time, .. }, what) =
            (crossing, crossing.kind.0.name());
        let (late, tolerance) = (row.map_or(0.0, |row| row.lateness(time)), log.tolerance(time));
        // The log may have been cut between two rows of one instant.
        let slack = rounding(time + log.rules.origin);
        let is_due = (!log.rules.mid_game || time > begins + slack)
            && (ticks.contains(&crossing.tick)
                || crossing.tick >= ticks.end && time < ends - slack)
            && log.rules.judged.contains(&milestone)
            && !(judge.tally.omits_checkpoints() && milestone == Milestone::Checkpoint);
        judge.tally.crossings[milestone as usize] += u64::from(is_due);
        if milestone == Milestone::Lap {
            if crossing.lap == 1 {
                lap_start = (crossing.clock_start, 0.0);
                book.restart();
            }
            let (start, start_late) = std::mem::replace(&mut lap_start, (time, late));
            lap = LapLength::new(time - start, tolerance).or_off_by(late - start_late);
            book.add(lap);
        }
        let Some(row) = row else {
            if is_due {
                let lap = Some(crossing.lap).filter(|_| milestone != Milestone::Finish);
                let lap = lap.map(|lap| format!(" in lap {lap}")).unwrap_or_default();
                let target = checkpoint.map_or("", |it| log.scenario.checkpoint_name(it));
                judge.report_missing(time, target, format!("no `{what}` row{lap}"));
            }
            continue;
        };
        if late.abs() <= tolerance {
            judge.tally.on_time += 1;
            judge.tally.worst = judge.tally.worst.max(late.abs());
        } else {
            let (ms, direction) = (late.abs() * 1e3, if late > 0.0 { "late" } else { "early" });
            let detail = format!(
                "`{what}` row: {ms:.3} ms {direction} for {:.4} s",
                time + log.rules.origin
            );
            judge.report(Rule::MistimedCheckpoint, row, detail);
        }
        book.check_number(judge, row, [crossing.lap; 2]);
        let race = LapLength::new(time - crossing.clock_start, tolerance).or_off_by(late);
        match milestone {
            Milestone::Checkpoint => {}
            Milestone::Lap => book.check_times(judge, row, crossing.lap, &[lap]),
            Milestone::Finish => book.check_times(judge, row, crossing.lap, &[lap, race]),
        }
    }
}

/// Each crossing's row. The rows that are left over are reported.
fn pair<'r>(
    judge: &mut Judge<'_>,
    rows: &'r [RaceRow],
    crossings: &[Crossing],
) -> Vec<Option<&'r RaceRow>> {
    let mut kinds = BTreeMap::<Kind, (Vec<&RaceRow>, Vec<usize>)>::new();
    for (row, milestone) in rows.iter().filter_map(|row| Some((row, row.milestone()?))) {
        let checkpoint = row.checkpoint.filter(|_| milestone == Milestone::Checkpoint);
        kinds.entry((milestone, checkpoint)).or_default().0.push(row);
    }
    for (at, crossing) in crossings.iter().enumerate() {
        kinds.entry(crossing.kind).or_default().1.push(at);
    }
    let mut paired = vec![None; crossings.len()];
    for (mut rows, places) in kinds.into_values() {
        let times = Vec::from_iter(places.iter().map(|&at| crossings[at].time));
        let Some(&last) = times.last() else {
            rows.into_iter().for_each(|row| phantom(judge, row, "the drive never earns it"));
            continue;
        };
        let offsets = rows.iter().map(|row| (row.line, row.lateness(times[0])));
        judge.tally.first_offset = offsets.chain(judge.tally.first_offset).min_by_key(|it| it.0);
        rows.chunk_by_mut(|one, next| one.span == next.span)
            .for_each(|it| it.sort_by_key(|row| row.cells.lap));
        for (&row, at) in rows.iter().zip(crossings_of(&rows, &times, judge.log.tolerance(last))) {
            let (slot, time) = (&mut paired[places[at]], times[at]);
            let Some(other) = slot.replace(row) else { continue };
            let is_nearer = row.lateness(time).abs() < other.lateness(time).abs();
            let (kept, extra) = if is_nearer { (row, other) } else { (other, row) };
            *slot = Some(kept);
            let time = time + judge.log.rules.origin;
            phantom(
                judge,
                extra,
                &format!("the nearest crossing, at {time:.3} s, is line {}", kept.line),
            );
        }
    }
    paired
}

fn phantom(judge: &mut Judge<'_>, row: &RaceRow, why: &str) {
    judge.report(Rule::PhantomCheckpoint, row, format!("`{}` row: {why}", row.word()));
}
