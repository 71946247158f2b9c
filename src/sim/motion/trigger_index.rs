//! The triggers that can fire in this tick, and the rule by which they do.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;

use super::grid::TriggerGrid;
use crate::model::{Area, EntityId, Event, EventKind, Now};

/// A trigger that can fire: it is active, and not `is_ignored`.
#[derive(Clone, Copy)]
pub(in crate::sim) struct ArmedTrigger {
    pub trigger: EntityId,
    pub area: Area,
    /// What `area` is relative to, at the start and at the end of the tick.
    pub origin: [Vec3; 2],
    pub follows: Option<EntityId>,
}

impl ArmedTrigger {
    fn origin_at(&self, fraction: f64) -> Vec3 {
        let [from, to] = self.origin;
        if fraction < 1.0 { from + (to - from) * fraction as f32 } else { to }
    }

    /// The box that the trigger sweeps in this tick, padded for rounding.
    fn swept_area(&self) -> Area {
        let [from, to] = self.origin;
        let slack = (from.abs() + to.abs() + self.area.min.abs() + self.area.max.abs())
            * 4.0
            * f32::EPSILON;
        Area {
            min: self.area.min + from.min(to) - slack,
            max: self.area.max + from.max(to) + slack,
        }
    }
}

#[derive(Default)]
pub(in crate::sim) struct TriggerIndex {
    /// With whether each is still armed as it is here.
    armed: Vec<(ArmedTrigger, bool)>,
    /// How many more triggers may be changed before the grid is built anew.
    changes_left: usize,
    grid: TriggerGrid,
    /// How many more entries this tick may log. Below 0, no more are looked for.
    pub allowance: AtomicI64,
}

impl TriggerIndex {
    pub fn reserve(&mut self, triggers: usize) {
        self.armed.reserve((2 * triggers).saturating_sub(self.armed.len()));
        self.grid.reserve(triggers);
    }

    pub fn is_empty(&self) -> bool {
        self.armed.is_empty()
    }

    pub fn grid(&self) -> &TriggerGrid {
        &self.grid
    }

    pub fn rebuild(&mut self, armed: impl Iterator<Item = ArmedTrigger>, world_edge: f32) {
        self.armed.clear();
        self.armed.extend(armed.map(|armed| (armed, true)));
        self.changes_left = self.armed.len() / 2;
        if !self.is_empty() {
            self.grid.rebuild(self.armed.iter().map(|(armed, _)| armed.swept_area()), world_edge);
        }
    }

    /// The triggers, each at its place.
    pub fn triggers(&self) -> impl Iterator<Item = EntityId> {
        self.armed.iter().map(|(armed, _)| armed.trigger)
    }

    /// Replaces the fixed trigger at `place`, if there is one, with `new`, and updates `place`.
    /// Returns false if the index must be rebuilt instead.
    pub fn replace(&mut self, place: &mut Option<u32>, new: Option<ArmedTrigger>) -> bool {
        if self.changes_left == 0 || new.is_some_and(|new| !self.grid.has_room(new.swept_area())) {
            return false;
        }
        self.changes_left -= 1;
        if let Some((old, is_armed)) = place.map(|place| &mut self.armed[place as usize]) {
            *is_armed = new.is_some_and(|new| new.area == old.area);
            if *is_armed {
                return true;
            }
        }
        if let Some(new) = new {
            self.grid.insert(*place.insert(self.armed.len() as u32), new.swept_area());
            self.armed.push((new, true));
        }
        true
    }

    /// Logs each trigger that a mover's centre enters as it goes straight along `path`.
    #[inline]
    pub fn enter(&self, mover: EntityId, path: [Vec3; 2], now: Now, events: &mut Vec<Event>) {
        let [from, to] = path;
        self.near(path, events, |armed, events| {
            if armed.follows != Some(mover)
                && let Some(at) = entry(armed.area, from - armed.origin[0], to - armed.origin[1])
            {
                events.push(now.event(at, mover, EventKind::Trigger(armed.trigger)));
            }
        });
    }

    /// Like [`enter`](Self::enter), for a `path` that takes only the part of the tick in `times`.
    pub fn enter_between(
        &self,
        mover: EntityId,
        path: [Vec3; 2],
        times: [f64; 2],
        now: Now,
        events: &mut Vec<Event>,
    ) {
        let ([from, to], [start, end]) = (path, times);
        let fractions = times.map(|time| (time - now.time(0.0)) / (now.time(1.0) - now.time(0.0)));
        self.near(path, events, |armed, events| {
            let origin = fractions.map(|fraction| armed.origin_at(fraction));
            if armed.follows != Some(mover)
                && let Some(at) = entry(armed.area, from - origin[0], to - origin[1])
            {
                let time = (end - (end - start) * (1.0 - at)).max(start);
                events.push(Event {
                    time,
                    ..now.event(0.0, mover, EventKind::Trigger(armed.trigger))
                });
            }
        });
    }

    /// Calls `test` on each trigger near `path`, and counts what it logs against the allowance.
    #[inline(always)]
    fn near(
        &self,
        [from, to]: [Vec3; 2],
        events: &mut Vec<Event>,
        test: impl Fn(&ArmedTrigger, &mut Vec<Event>),
    ) {
        let before = events.len();
        if self.allowance.load(Relaxed) >= 0 {
            self.grid.near(from.min(to), from.max(to), |index| {
                if let (armed, true) = &self.armed[index] {
                    test(armed, events);
                }
            });
        }
        if events.len() > before {
            self.allowance.fetch_sub((events.len() - before) as i64, Relaxed);
        }
    }
}

/// The instant at which a point that starts outside `area` first touches it.
fn entry(area: Area, from: Vec3, to: Vec3) -> Option<f64> {
    // Use exact comparisons, so that a point that ends one tick inside also starts the next inside.
    let starts_inside = from.cmpge(area.min).all() && from.cmple(area.max).all();
    let stays_aside = from.max(to).cmplt(area.min).any() || from.min(to).cmpgt(area.max).any();
    if starts_inside || stays_aside {
        return None;
    }
    let (mut enters, mut leaves) = (0.0, 1.0_f64);
    for axis in (0..3).filter(|&axis| from[axis] != to[axis]) {
        let (from, to) = (f64::from(from[axis]), f64::from(to[axis]));
        let [low, high] =
            [area.min, area.max].map(|corner| (f64::from(corner[axis]) - from) / (to - from));
        (enters, leaves) = (
            if low.min(high) > enters { low.min(high) } else { enters },
            leaves.min(low.max(high)),
        );
    }
    (enters <= leaves).then_some(enters)
}
