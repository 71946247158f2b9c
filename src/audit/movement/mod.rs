//! The pass over every sampled agent and vehicle, on all threads.
//!
//! Nearly all of them go straight on in a tick. Those are compared with a forecast, which is
//! cheap. The others get the full checks, which also make the next forecast.

mod driver;
mod forecast;
mod placement;
mod vehicle;
mod walk;

use std::mem::take;
use std::ops::Range;

use glam::{DVec3, Quat, Vec3};

pub(super) use self::driver::ShadowDriver;
use self::forecast::Forecasts;
pub(super) use self::placement::Placed;
pub(super) use self::walk::{arrivals, check_arrivals, goal_of, node_after};
use super::findings::Findings;
use super::sample::Sample;
use super::shadow::ShadowWorld;
use super::triggers::TriggerChecker;
use crate::model::{EntityId, Event, EventKind, Pose, PoseColumns, Rule, Status, TickView, Turn};
use crate::scenario::EntityKind;

/// The rows that a thread takes at a time.
const CHUNK: usize = 1024;
const BLOCK: usize = 16;

/// One entity's movement in this tick.
pub(super) struct Move<'a> {
    pub id: EntityId,
    pub before: Pose,
    pub after: Pose,
    /// Its arrivals, credits and entries into triggers, in logged order.
    pub events: &'a [Event],
    /// The corners of its path that it has passed, in order.
    pub corners: &'a [Turn],
    /// Those that it was left with in the last tick.
    pub doubts: &'a [(EntityId, Doubt)],
}

/// A crossing that a mover has begun, but that lay within rounding error when a tick ended. It may
/// be logged in either tick, and must be once the mover is clearly across.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Doubt {
    Gate { node: u32, wheel: usize },
    Trigger(EntityId),
}

/// What the checks of some movers have found.
#[derive(Default)]
pub(super) struct Outcome {
    pub findings: Findings,
    pub doubts: Vec<(EntityId, Doubt)>,
}

type MoveViolation = (Rule, String);

impl Move<'_> {
    pub fn path(&self) -> [DVec3; 2] {
        [self.before.position.as_dvec3(), self.after.position.as_dvec3()]
    }

    pub fn has(&self, doubt: Doubt) -> bool {
        self.doubts.contains(&(self.id, doubt))
    }
}

#[derive(Default)]
pub(super) struct Movers {
    pub agents: Window,
    pub vehicles: Window,
}

/// The sampled entities of one kind, a row each, as they were at the start of the tick.
#[derive(Default)]
pub(super) struct Window {
    slots: Range<usize>,
    ids: Vec<EntityId>,
    positions: Vec<Vec3>,
    /// Empty for agents.
    rotations: Vec<Quat>,
    /// One for each chunk.
    forecasts: Vec<Forecasts>,
    /// For each chunk, whether all of its rows have been removed. It is then left until the last tick.
    is_removed: Vec<bool>,
    /// All three are sorted by entity.
    events: Vec<Event>,
    corners: Vec<Turn>,
    doubts: Vec<(EntityId, Doubt)>,
}

impl Movers {
    pub fn len(&self) -> usize {
        self.agents.ids.len() + self.vehicles.ids.len()
    }

    /// Picks this tick's entities, and checks those that scripts have placed.
    pub fn open(
        &mut self,
        shadow: &mut ShadowWorld,
        sample: &Sample,
        view: &dyn TickView,
        findings: &mut Findings,
    ) {
        let agents = sample.window(shadow.tick, shadow.agents.len());
        self.agents.open(agents, &|slot| shadow.agents[slot].id, false, view);
        let vehicles = sample.window(shadow.tick, shadow.vehicles.len());
        for slot in self.vehicles.open(vehicles, &|slot| shadow.vehicles[slot].id, true, view) {
            if !sample.full || !shadow.drivers[slot].knows_its_way() {
                shadow.drivers[slot].restore(&view.record(shadow.vehicles[slot].id));
            }
        }
        for placed in placement::latest(take(&mut shadow.placed)) {
            let (pose, entry) = (placed.check(shadow, view, findings), shadow.entry(placed.id));
            if let Some((window, row)) = self.find(shadow, placed.id) {
                window.positions[row] = pose.position;
                window.cancel_forecast(row);
                if entry.kind == EntityKind::Vehicle {
                    window.rotations[row] = pose.rotation;
                }
            }
        }
    }

    /// Has an entity checked in full in the next pass, because its state has changed.
    pub fn on_changed(&mut self, shadow: &ShadowWorld, id: EntityId) {
        if let Some((window, row)) = self.find(shadow, id) {
            window.cancel_forecast(row);
        }
    }

    pub fn on_race_closed(&mut self) {
        self.vehicles.forecasts.fill(Forecasts::NONE);
    }

    /// Has the next pass check that removed entities are still where they were removed.
    pub fn include_removed(&mut self) {
        self.agents.is_removed.fill(false);
        self.vehicles.is_removed.fill(false);
    }

    /// Drops the doubts for which `is_void` is true, as after a teleport.
    pub fn drop_doubts(&mut self, is_void: impl Fn(EntityId, Doubt) -> bool) {
        for window in [&mut self.agents, &mut self.vehicles] {
            window.doubts.retain(|&(id, doubt)| !is_void(id, doubt));
        }
    }

    fn find(&mut self, shadow: &ShadowWorld, id: EntityId) -> Option<(&mut Window, usize)> {
        let window = match shadow.entry(id).kind {
            EntityKind::Agent => &mut self.agents,
            EntityKind::Vehicle => &mut self.vehicles,
            EntityKind::Trigger => return None,
        };
        let row = shadow.slot(id).checked_sub(window.slots.start)?;
        (row < window.ids.len()).then_some((window, row))
    }

    /// Call this after [`check_arrivals`], and before the tick's credits are applied. Crossings after
    /// the time `race_end` do not count.
    pub fn check(
        &mut self,
        shadow: &mut ShadowWorld,
        triggers: &TriggerChecker,
        race_end: Option<f64>,
        view: &dyn TickView,
        findings: &mut Findings,
    ) {
        use EventKind::{Arrive, Node, Trigger};
        for event in view.events() {
            if (matches!(event.kind, Node { .. } | Arrive(_) | Trigger(_))
                || event.kind.is_crossing())
                && let Some((window, row)) = self.find(shadow, event.entity)
            {
                window.events.push(*event);
                window.cancel_forecast(row);
            }
        }
        for turn in view.turns().iter().filter(|turn| turn.corner.index().is_some()) {
            if let Some((window, row)) = self.find(shadow, turn.agent) {
                window.corners.push(*turn);
                window.cancel_forecast(row);
            }
        }
        let (mut drivers, mut outcomes) = (take(&mut shadow.drivers), Vec::new());
        let agent_chunks = self.agents.is_removed.iter().filter(|&&is_removed| !is_removed).count();
        view.with_columns(&mut |columns| {
            let pass = Pass { shadow, triggers, race_end, columns };
            let drivers = &mut drivers[self.vehicles.slots.clone()];
            let chunks = self.agents.chunks(&mut []).chain(self.vehicles.chunks(drivers));
            let chunks = chunks.filter(|chunk| !*chunk.is_removed).collect();
            outcomes = shadow.in_parallel(chunks, &|chunk| pass.check(chunk));
        });
        shadow.drivers = drivers;

        for window in [&mut self.agents, &mut self.vehicles] {
            window.events.clear();
            window.corners.clear();
            window.doubts.clear();
        }
        for (chunk, outcome) in outcomes.into_iter().enumerate() {
            let window = if chunk < agent_chunks { &mut self.agents } else { &mut self.vehicles };
            window.doubts.extend(outcome.doubts);
            findings.append(outcome.findings);
        }
    }
}

impl Window {
    /// The ids and positions of each chunk that has an entity left.
    pub fn live_chunks(&self) -> impl Iterator<Item = (&[EntityId], &[Vec3])> {
        let chunks = self.ids.chunks(CHUNK).zip(self.positions.chunks(CHUNK));
        chunks.zip(&self.is_removed).filter(|(_, is_removed)| !**is_removed).map(|(it, _)| it)
    }

    fn cancel_forecast(&mut self, row: usize) {
        self.forecasts[row / CHUNK].cancel(row % CHUNK);
        self.is_removed[row / CHUNK] = false;
    }

    /// Moves the window to `slots`. Returns those that are new to it.
    fn open(
        &mut self,
        slots: Range<usize>,
        id: &dyn Fn(usize) -> EntityId,
        has_rotations: bool,
        view: &dyn TickView,
    ) -> Range<usize> {
        if slots.start != self.slots.start || slots.end < self.slots.end {
            *self = Self::default();
        }
        let (old, new) = (self.ids.len(), slots.start + self.ids.len()..slots.end);
        if !new.is_empty() {
            self.ids.extend(new.clone().map(id));
            self.positions.resize(slots.len(), Vec3::ZERO);
            self.forecasts.resize(slots.len().div_ceil(CHUNK), Forecasts::NONE);
            self.is_removed.resize(slots.len().div_ceil(CHUNK), false);
            view.with_columns(&mut |columns| {
                columns.positions(&self.ids[old..], &mut self.positions[old..]);
                if has_rotations {
                    self.rotations.resize(slots.len(), Quat::IDENTITY);
                    columns.rotations(&self.ids[old..], &mut self.rotations[old..]);
                }
            });
        }
        self.slots = slots;
        new
    }

    fn chunks<'a>(
        &'a mut self,
        drivers: &'a mut [ShadowDriver],
    ) -> impl Iterator<Item = Chunk<'a>> {
        self.events.sort_by_key(|event| event.entity);
        self.corners.sort_by_key(|turn| turn.agent);
        let (events, corners, doubts) = (&self.events[..], &self.corners[..], &self.doubts[..]);
        let (mut rotations, mut drivers) =
            (self.rotations.chunks_mut(CHUNK), drivers.chunks_mut(CHUNK));
        let rows = self.positions.chunks_mut(CHUNK).zip(&mut self.forecasts);
        let ids = self.ids.chunks(CHUNK).zip(&mut self.is_removed);
        ids.zip(rows).map(move |((ids, is_removed), (positions, forecasts))| Chunk {
            ids,
            is_removed,
            positions,
            forecasts,
            rotations: rotations.next().unwrap_or_default(),
            drivers: drivers.next().unwrap_or_default(),
            events: &events[events.partition_point(|event| event.entity < ids[0])..],
            corners: &corners[corners.partition_point(|turn| turn.agent < ids[0])..],
            doubts: &doubts[doubts.partition_point(|&(id, _)| id < ids[0])..],
        })
    }
}

/// Some rows of a [`Window`]. `events`, `corners` and `doubts` begin with these rows' own.
struct Chunk<'a> {
    ids: &'a [EntityId],
    is_removed: &'a mut bool,
    positions: &'a mut [Vec3],
    forecasts: &'a mut Forecasts,
    rotations: &'a mut [Quat],
    drivers: &'a mut [ShadowDriver],
    events: &'a [Event],
    corners: &'a [Turn],
    doubts: &'a [(EntityId, Doubt)],
}

/// What every chunk reads.
struct Pass<'a> {
    shadow: &'a ShadowWorld,
    triggers: &'a TriggerChecker,
    race_end: Option<f64>,
    columns: &'a dyn PoseColumns,
}

impl Pass<'_> {
    fn check(&self, mut chunk: Chunk<'_>) -> Outcome {
        let (rows, tick, mut outcome) = (chunk.ids.len(), self.shadow.tick, Outcome::default());
        let (mut positions, mut rotations) = ([Vec3::ZERO; CHUNK], Vec::new());
        let (positions, has_triggers) = (&mut positions[..rows], !self.shadow.triggers.is_empty());
        self.columns.positions(chunk.ids, positions);
        if !chunk.rotations.is_empty() {
            rotations.resize(rows, Quat::IDENTITY);
            self.columns.rotations(chunk.ids, &mut rotations);
        }
        let mut is_as_forecast = chunk.forecasts.hold(tick, positions);
        for (row, (before, after)) in chunk.rotations.iter().zip(&rotations).enumerate() {
            is_as_forecast[row] &= before == after;
        }
        // Nearly every block of rows needs no second look.
        for (block, as_forecast) in is_as_forecast[..rows].chunks(BLOCK).enumerate() {
            if !has_triggers && as_forecast.as_array() == Some(&[true; BLOCK]) {
                continue;
            }
            for (row, &is_as_forecast) in (block * BLOCK..).zip(as_forecast) {
                let position = positions[row];
                if !is_as_forecast
                    || has_triggers && self.triggers.is_near(chunk.positions[row], position)
                {
                    let after = Pose {
                        position,
                        rotation: rotations.get(row).copied().unwrap_or_default(),
                    };
                    self.check_row(&mut chunk, row, after, is_as_forecast, &mut outcome);
                }
            }
        }
        chunk.positions.copy_from_slice(positions);
        chunk.rotations.copy_from_slice(&rotations);
        let is_removed = |&id: &EntityId| self.shadow.entry(id).status == Status::Removed;
        *chunk.is_removed = rows == CHUNK && chunk.ids.iter().rev().all(is_removed);
        outcome
    }

    #[inline(never)]
    fn check_row(
        &self,
        chunk: &mut Chunk<'_>,
        row: usize,
        after: Pose,
        is_as_forecast: bool,
        outcome: &mut Outcome,
    ) {
        let (shadow, id) = (self.shadow, chunk.ids[row]);
        let rotation = chunk.rotations.get(row).copied().unwrap_or_default();
        let mover = &Move {
            id,
            before: Pose { position: chunk.positions[row], rotation },
            after,
            events: take_own(&mut chunk.events, id, |event| event.entity),
            corners: take_own(&mut chunk.corners, id, |turn| turn.agent),
            doubts: take_own(&mut chunk.doubts, id, |doubt| doubt.0),
        };
        if !is_as_forecast {
            let next = match chunk.drivers.get_mut(row) {
                None => walk::check_agent(shadow, mover),
                Some(driver) => vehicle::check(shadow, mover, driver, self.race_end, outcome),
            };
            let old = chunk.forecasts.take(row);
            match next {
                Err((rule, detail)) => outcome.findings.add(shadow, rule, id, &[], detail),
                // Each step was within rounding error, but their sum is not.
                Ok(_) if old.covers(shadow.tick) && !old.holds(shadow.tick, after.position) => {
                    let off = old.position(shadow.tick).distance(after.position);
                    let detail = format_args!("it has drifted {off:.6} from where it should be");
                    outcome.findings.add(shadow, Rule::OffPath, id, &[], detail);
                }
                Ok(next) => chunk.forecasts.set(row, next),
            }
        }
        self.triggers.check(shadow, mover, outcome);
    }
}

/// Takes an entity's items from the front of a sorted list, skipping those of earlier entities.
#[inline]
fn take_own<'a, T>(list: &mut &'a [T], id: EntityId, owner: impl Fn(&T) -> EntityId) -> &'a [T] {
    *list = &list[list.iter().take_while(|item| owner(item) < id).count()..];
    let own = list.iter().take_while(|item| owner(item) == id).count();
    list.split_off(..own).unwrap_or_default()
}
