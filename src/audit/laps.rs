//! Checkpoints come in the course's order, and starts, branches, laps and finishes follow from them.

use super::findings::Findings;
use super::shadow::{ShadowVehicle, ShadowWorld};
use crate::model::{CheckpointId, EntityId, Event, EventKind, Rule, Subject};
use crate::scenario::{Course, START};

/// The checkpoint that an event credits.
pub(super) fn credited(event: &Event) -> Option<CheckpointId> {
    match event.kind {
        EventKind::Start(checkpoint) | EventKind::Checkpoint { checkpoint, .. } => Some(checkpoint),
        _ => None,
    }
}

/// The time at which a finish in this tick ends the race for all.
pub(super) fn race_end(shadow: &ShadowWorld, events: &[Event]) -> Option<f64> {
    let finishes = events.iter().filter(|event| matches!(event.kind, EventKind::Finish(_)));
    finishes.map(|event| event.time).reduce(f64::min).filter(|_| shadow.scenario.race().ends_first)
}

impl ShadowVehicle {
    /// The stations that count for it now. One that would end a second lap in this tick is among them.
    pub fn targets<'a>(&self, course: &'a Course) -> &'a [u32] {
        if self.finished { &[] } else { &course.node(self.node).targets }
    }

    pub fn target(&self, course: &Course, checkpoint: CheckpointId) -> Option<u32> {
        self.targets(course)
            .iter()
            .copied()
            .find(|&target| course.node(target).checkpoint.id == checkpoint)
    }

    /// Moves on to `node`, and says through `expect` what must be logged for it.
    pub fn credit(
        &mut self,
        course: &Course,
        node: u32,
        tick: u32,
        mut expect: impl FnMut(EventKind),
    ) {
        self.node = node;
        let (checkpoint, lap) = (course.node(node).checkpoint.id, self.laps + 1);
        if course.is_rolling_line(node) {
            return expect(EventKind::Start(checkpoint));
        }
        self.cur = self.cur.saturating_add(1);
        course.node(node).enters.iter().for_each(|&branch| expect(EventKind::Branch(branch)));
        expect(EventKind::Checkpoint { checkpoint, lap, place: self.cur });
        if course.node(node).ends_lap {
            (self.laps, self.cur, self.lap_tick, self.finished) =
                (lap, 0, tick, lap == course.laps);
            expect(EventKind::Lap { checkpoint, lap });
            if self.finished {
                expect(EventKind::Finish(checkpoint));
            }
        }
    }
}

pub(super) fn check(
    shadow: &mut ShadowWorld,
    events: &[Event],
    end: Option<f64>,
    findings: &mut Findings,
) {
    let mut expected = Vec::new();
    let together = |one: &Event, next: &Event| (one.entity, one.time) == (next.entity, next.time);
    for instant in events.chunk_by(together) {
        let (vehicle, time) = (instant[0].entity, instant[0].time);
        let logged = instant.iter().map(|event| event.kind).filter(|kind| kind.is_crossing());
        expected.clear();
        let mut in_order = true;
        for checkpoint in instant.iter().filter_map(credited) {
            let void = end.is_some_and(|end| time > end);
            in_order &= book(shadow, vehicle, checkpoint, void, &mut expected, findings);
        }
        if in_order && !logged.clone().eq(expected.iter().copied()) {
            let detail = format_args!(
                "it logged {}, and should have logged {}",
                list(logged),
                list(expected.iter().copied())
            );
            findings.add(shadow, Rule::LapCount, vehicle, &[], detail);
        }
    }
    shadow.race_closed |= end.is_some();
}

/// False if the checkpoint was no target.
fn book(
    shadow: &mut ShadowWorld,
    vehicle: EntityId,
    checkpoint: CheckpointId,
    void: bool,
    expected: &mut Vec<EventKind>,
    findings: &mut Findings,
) -> bool {
    let (course, slot, tick) = (shadow.scenario.race(), shadow.slot(vehicle), shadow.tick);
    let mut shadow_vehicle = shadow.vehicles[slot];
    let mut fault = |rule, detail: &str| {
        findings.add(
            shadow,
            rule,
            vehicle,
            &[Subject::Checkpoint(checkpoint)],
            format_args!("{detail}"),
        )
    };
    let target = shadow_vehicle.target(course, checkpoint);
    if void || shadow.race_closed {
        fault(Rule::CheckpointOrder, "it was credited after the race had ended");
    } else if !shadow.is_active(vehicle) {
        fault(Rule::PhantomCheckpoint, "it was credited while not active");
    } else if target.is_none() {
        fault(Rule::CheckpointOrder, "it was credited a checkpoint that is not one of its targets");
    } else if target.is_some_and(|target| course.node(target).ends_lap)
        && shadow_vehicle.lap_tick == tick
    {
        fault(Rule::LapCount, "it ended two laps in one tick");
    }
    // After a wrong credit, go on from there: one fault should not be reported at every later gate.
    let Some(node) = target.or_else(|| first_place(course, checkpoint)) else { return false };
    shadow_vehicle.credit(course, node, tick, |kind| expected.push(kind));
    if course.branching && course.node(node).ends_lap {
        shadow.forks.remove(&vehicle);
    } else if !course.node(node).enters.is_empty() {
        shadow.forks.entry(vehicle).or_default().push(node);
    }
    shadow.vehicles[slot] = shadow_vehicle;
    target.is_some()
}

/// The first station of the lap with this checkpoint, or else the rolling start's line.
fn first_place(course: &Course, checkpoint: CheckpointId) -> Option<u32> {
    let mut nodes = (course.origin() + 1..course.nodes.len() as u32).chain([course.origin()]);
    nodes.find(|&node| node != START && course.node(node).checkpoint.id == checkpoint)
}

/// Makes `checkpoint` a vehicle's last credited one, as a script's `reset_vehicle` must.
pub(super) fn reset(shadow: &mut ShadowWorld, vehicle: EntityId, checkpoint: CheckpointId) {
    let (course, slot) = (shadow.scenario.race(), shadow.slot(vehicle));
    let (shadow_vehicle, forks) =
        (&mut shadow.vehicles[slot], shadow.forks.entry(vehicle).or_default());
    // Back from `node` to the start of the lap, by the vehicle's own branches where it has any.
    let way_back = |node: u32, own: &dyn Fn(u32) -> bool| -> Vec<u32> {
        let back = |&node: &u32| {
            let sources = &course.node(node).sources;
            sources.iter().copied().find(|&source| own(source)).or(sources.first().copied())
        };
        std::iter::successors(Some(node), back).take_while(|&node| node > course.origin()).collect()
    };
    let mut driven = Vec::new();
    for _ in 0..shadow_vehicle.cur {
        let targets = &course.node(driven.last().copied().unwrap_or(course.origin())).targets;
        driven.push(
            targets.iter().copied().find(|target| forks.contains(target)).unwrap_or(targets[0]),
        );
    }
    let latest =
        driven.iter().copied().rfind(|&node| course.node(node).checkpoint.id == checkpoint);
    let Some(node) = latest.or_else(|| first_place(course, checkpoint)) else { return };
    let way = if course.node(node).ends_lap {
        Vec::new()
    } else {
        way_back(node, &|source| driven.contains(&source))
    };
    (shadow_vehicle.node, shadow_vehicle.cur) = (node, way.len() as u16);
    *forks = way.into_iter().filter(|&node| !course.node(node).enters.is_empty()).collect();
}

fn list(kinds: impl Iterator<Item = EventKind>) -> String {
    let words = kinds.map(|kind| match kind {
        EventKind::Checkpoint { lap, place, .. } => format!("checkpoint {place} of lap {lap}"),
        EventKind::Lap { lap, .. } => format!("lap {lap}"),
        other => other.name().into(),
    });
    format!("[{}]", words.collect::<Vec<_>>().join(", "))
}
