//! Checks the order of credits, and the start, branch, lap and finish events that follow from them.

use std::iter::successors;

use super::standings::check_times;
use crate::audit::findings::Findings;
use crate::audit::movement::ShadowDriver;
use crate::audit::shadow::{ShadowVehicle, ShadowWorld};
use crate::model::{CheckpointId, EntityId, Event, EventKind, Rule, Subject, TickView};
use crate::scenario::{Course, Ends, START};

/// The checkpoint that an event credits.
pub(super) fn credited(event: &Event) -> Option<CheckpointId> {
    match event.kind {
        EventKind::Start(checkpoint) | EventKind::Checkpoint { checkpoint, .. } => Some(checkpoint),
        _ => None,
    }
}

/// The time at which a finish in this tick ends the race for all.
pub(in crate::audit) fn race_end(shadow: &ShadowWorld, events: &[Event]) -> Option<f64> {
    let finishes = events.iter().filter(|event| matches!(event.kind, EventKind::Finish(_)));
    finishes
        .map(|event| event.time)
        .reduce(f64::min)
        .filter(|_| shadow.scenario.race().ends == Ends::First)
}

/// Notes the time at which the winner of a race that ends with the flag finishes, if that is in this tick.
pub(in crate::audit) fn note_flag(shadow: &mut ShadowWorld, events: &[Event]) {
    let course = shadow.scenario.course.as_ref().filter(|course| course.ends == Ends::Flag);
    let Some(laps) = course.map(|course| course.laps) else { return };
    let wins =
        events.iter().filter(|it| matches!(it.kind, EventKind::Lap { lap, .. } if lap == laps));
    shadow.flag_time = wins.map(|event| event.time).fold(shadow.flag_time, f64::min);
}

impl ShadowVehicle {
    /// The course nodes that count now, including any that would end a second lap in this tick.
    pub fn targets<'a>(&self, course: &'a Course) -> &'a [u32] {
        if self.finished { &[] } else { &course.node(self.node).targets }
    }

    pub fn target(&self, course: &Course, checkpoint: CheckpointId) -> Option<u32> {
        self.targets(course).iter().copied().find(|&node| is_at(course, node, checkpoint))
    }

    /// Advances to `node`, and calls `expect` with each event that the engine must log.
    pub fn credit(
        &mut self,
        shadow: &ShadowWorld,
        node: u32,
        time: f64,
        mut expect: impl FnMut(EventKind),
    ) {
        let course = shadow.scenario.race();
        (self.node, self.clock.last_credit) = (node, time);
        let (checkpoint, lap) = (course.node(node).checkpoint.id, self.laps + 1);
        if course.is_rolling_line(node) {
            self.clock.restart(time);
            return expect(EventKind::Start(checkpoint));
        }
        self.cur = self.cur.saturating_add(1);
        course.node(node).enters.iter().for_each(|&branch| expect(EventKind::Branch(branch)));
        expect(EventKind::Checkpoint { checkpoint, lap, place: self.cur });
        if course.node(node).ends_lap {
            (self.laps, self.cur, self.lap_tick, self.finished) =
                (lap, 0, shadow.tick, lap == course.laps || time >= shadow.flag_time);
            let taken = time - std::mem::replace(&mut self.clock.lap_start, time);
            self.clock.best_lap = Some(self.clock.best_lap.map_or(taken, |best| best.min(taken)));
            expect(EventKind::Lap { checkpoint, lap });
            if self.finished {
                expect(EventKind::Finish(checkpoint));
            }
        }
    }
}

pub(in crate::audit) fn check_laps(
    shadow: &mut ShadowWorld,
    view: &dyn TickView,
    end: Option<f64>,
    findings: &mut Findings,
) {
    let (events, mut expected, mut strayed) = (view.events(), Vec::new(), Vec::new());
    for instant in events.chunk_by(|a, b| (a.entity, a.time) == (b.entity, b.time)) {
        let (vehicle, time) = (instant[0].entity, instant[0].time);
        let logged = instant.iter().map(|event| event.kind).filter(|kind| kind.is_crossing());
        expected.clear();
        let late = end.is_some_and(|end| time > end);
        let mut in_order = true;
        for checkpoint in instant.iter().filter_map(credited) {
            let ShadowVehicle { laps, node, .. } = *shadow.vehicle(vehicle);
            in_order &=
                check_credit(shadow, &instant[0], checkpoint, late, &mut expected, findings);
            let taken = shadow.vehicle(vehicle).node;
            if !shadow.scenario.race().node(taken).enters.is_empty()
                && taken != ShadowDriver::choose(shadow, vehicle, laps, node)
            {
                strayed.push(vehicle);
            }
        }
        if in_order && !logged.clone().eq(expected.iter().copied()) {
            let (logged, expected) = (list(logged), list(expected.iter().copied()));
            let detail = format_args!("it logged {logged}, and should have logged {expected}");
            findings.add(shadow, Rule::LapCount, vehicle, &[], detail);
        }
    }
    shadow.race_closed |= end.is_some();
    strayed.into_iter().for_each(|vehicle| ShadowDriver::redirect(shadow, vehicle));
    // After a wrong credit, the audit's times need not be the engine's.
    for event in events.iter().filter(|event| matches!(event.kind, EventKind::Lap { .. })) {
        if findings.is_clean() {
            check_times(shadow, shadow.vehicle(event.entity), view, findings);
        }
    }
}

/// Checks one credit and applies it. Returns false if the checkpoint was not a target.
fn check_credit(
    shadow: &mut ShadowWorld,
    &Event { entity: vehicle, time, .. }: &Event,
    checkpoint: CheckpointId,
    too_late: bool,
    expected: &mut Vec<EventKind>,
    findings: &mut Findings,
) -> bool {
    let (course, slot, tick) = (shadow.scenario.race(), shadow.slot(vehicle), shadow.tick);
    let mut state = shadow.vehicles[slot];
    let about = [Subject::Checkpoint(checkpoint)];
    let mut report = |rule, detail: &str| findings.add(shadow, rule, vehicle, &about, detail);
    let target = state.target(course, checkpoint);
    if too_late || shadow.race_closed {
        report(Rule::CheckpointOrder, "it was credited after the race had ended");
    } else if !shadow.is_active(vehicle) {
        report(Rule::PhantomCheckpoint, "it was credited while not active");
    } else if target.is_none() {
        let detail = "it was credited a checkpoint that is not one of its targets";
        report(Rule::CheckpointOrder, detail);
    } else if target.is_some_and(|target| course.node(target).ends_lap) && state.lap_tick == tick {
        report(Rule::LapCount, "it ended two laps in one tick");
    }
    // Apply a wrong credit too, so that one fault is not reported again at every later gate.
    let Some(node) = target.or_else(|| first_node(course, checkpoint)) else { return false };
    state.credit(shadow, node, time, |kind| expected.push(kind));
    if course.branching && course.node(node).ends_lap {
        shadow.forks.remove(&vehicle);
    } else if !course.node(node).enters.is_empty() {
        shadow.forks.entry(vehicle).or_default().push(node);
    }
    shadow.vehicles[slot] = state;
    target.is_some()
}

fn is_at(course: &Course, node: u32, checkpoint: CheckpointId) -> bool {
    course.node(node).checkpoint.id == checkpoint
}

/// The lap's first course node with this checkpoint, or else the rolling start's line.
fn first_node(course: &Course, checkpoint: CheckpointId) -> Option<u32> {
    let mut nodes = (course.origin() + 1..course.nodes.len() as u32).chain([course.origin()]);
    nodes.find(|&node| node != START && is_at(course, node, checkpoint))
}

/// Makes `checkpoint` a vehicle's last credited one, as a script's `reset_vehicle` must.
pub(in crate::audit) fn reset(
    shadow: &mut ShadowWorld,
    vehicle: EntityId,
    checkpoint: CheckpointId,
) {
    let (course, slot) = (shadow.scenario.race(), shadow.slot(vehicle));
    let (state, forks) = (&mut shadow.vehicles[slot], shadow.forks.entry(vehicle).or_default());
    let mut driven = Vec::new();
    for _ in 0..state.cur {
        let targets = &course.node(driven.last().copied().unwrap_or(course.origin())).targets;
        let taken = targets.iter().copied().find(|target| forks.contains(target));
        driven.push(taken.unwrap_or(targets[0]));
    }
    let latest = driven.iter().copied().rfind(|&node| is_at(course, node, checkpoint));
    let Some(node) = latest.or_else(|| first_node(course, checkpoint)) else { return };
    // Back from `node` to the start of the lap, by the vehicle's own branches where it has any.
    let previous = |&node: &u32| {
        let sources = &course.node(node).sources;
        sources.iter().find(|source| driven.contains(source)).or(sources.first()).copied()
    };
    let in_lap = Some(node).filter(|&node| !course.node(node).ends_lap);
    let path: Vec<_> =
        successors(in_lap, previous).take_while(|&node| node > course.origin()).collect();
    if course.rolling && state.node == START {
        state.clock.restart(f64::from(shadow.tick) / shadow.scenario.tick_rate);
    }
    (state.node, state.cur) = (node, path.len() as u16);
    *forks = path.into_iter().filter(|&node| !course.node(node).enters.is_empty()).collect();
}

fn list(kinds: impl Iterator<Item = EventKind>) -> String {
    let words = kinds.map(|kind| match kind {
        EventKind::Checkpoint { lap, place, .. } => format!("checkpoint {place} of lap {lap}"),
        EventKind::Lap { lap, .. } => format!("lap {lap}"),
        other => other.name().into(),
    });
    format!("[{}]", words.collect::<Vec<_>>().join(", "))
}
