//! Which entities and grants get the costly checks in this tick.

use std::ops::Range;

use glam::Vec3;

use super::shadow::ShadowWorld;
use crate::model::{EntityId, Event, EventKind, Pose, TickView};
use crate::scenario::{EntityKind, RandomStream};

/// The budget for one tick of a sampled audit.
const ENTITIES_OF_EACH_KIND: usize = 256;
const GRANTS: usize = 64;
/// A window stays this long, so that what happens between ticks is seen too.
const TICKS_A_WINDOW: u32 = 8;

/// Windows of neighbouring entities go round from a seeded start, so that each has its turn.
pub(super) struct Sample {
    salt: u64,
    full: bool,
    pub agents: Window,
    pub vehicles: Window,
    pub triggers: Range<usize>,
}

#[derive(Default)]
pub(super) struct Window {
    slots: Range<usize>,
    watched: Vec<Move>,
    /// The events of the watched entities' movement, each entity's together and in order.
    events: Vec<Event>,
}

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub id: EntityId,
    /// Where the last tick left it, if it was watched then.
    pub left_at: Option<Vec3>,
    pub before: Pose,
    pub after: Pose,
}

impl Sample {
    pub fn new(seed: u64, full: bool) -> Self {
        let (agents, vehicles) = Default::default();
        Self { salt: RandomStream::salt(seed, "audit", ""), full, agents, vehicles, triggers: 0..0 }
    }

    /// Picks this tick's entities, and notes where they are before they move.
    pub fn choose(&mut self, shadow: &ShadowWorld, view: &dyn TickView) {
        let agents = self.window(shadow.agents.len(), shadow.tick);
        self.agents.open(agents, |slot| shadow.agents[slot].id, view);
        let vehicles = self.window(shadow.vehicles.len(), shadow.tick);
        self.vehicles.open(vehicles, |slot| shadow.vehicles[slot].id, view);
        self.triggers = self.window(shadow.triggers.len(), shadow.tick);
    }

    /// Notes where they have got to, and what they logged on the way.
    pub fn follow(&mut self, shadow: &ShadowWorld, view: &dyn TickView) {
        for (window, kind) in
            [(&mut self.agents, EntityKind::Agent), (&mut self.vehicles, EntityKind::Vehicle)]
        {
            window.watched.iter_mut().for_each(|watched| watched.after = view.pose(watched.id));
            let of_movement = |event: &&Event| {
                let moved = matches!(
                    event.kind,
                    EventKind::Node { .. } | EventKind::Arrive(_) | EventKind::Trigger(_)
                );
                let entry = shadow.entry(event.entity);
                (moved || event.kind.is_crossing())
                    && entry.kind == kind
                    && window.slots.contains(&(entry.slot as usize))
            };
            window.events.clear();
            window.events.extend(view.events().iter().filter(of_movement));
            window.events.sort_by_key(|event| event.entity);
        }
    }

    pub fn movers(&self) -> impl Iterator<Item = (&Move, &[Event])> {
        self.agents.iter().chain(self.vehicles.iter())
    }

    /// For each of a tick's `count` grants in turn, whether to check it.
    pub fn grants(&self, tick: u32, count: usize) -> impl Iterator<Item = bool> + use<> {
        let stride = if self.full { 1 } else { count.div_ceil(GRANTS).max(1) };
        let chosen = RandomStream::new(self.salt, u64::from(tick) + 1).below(stride);
        (0..count).map(move |grant| grant % stride == chosen)
    }

    fn window(&self, count: usize, tick: u32) -> Range<usize> {
        let windows = if self.full { 1 } else { count.div_ceil(ENTITIES_OF_EACH_KIND).max(1) };
        let window = (RandomStream::new(self.salt, 0).below(windows)
            + (tick / TICKS_A_WINDOW) as usize)
            % windows;
        count * window / windows..count * (window + 1) / windows
    }
}

impl Window {
    fn open(
        &mut self,
        slots: Range<usize>,
        id_of: impl Fn(usize) -> EntityId,
        view: &dyn TickView,
    ) {
        if slots.start != self.slots.start || slots.end < self.slots.end {
            self.watched.clear();
        }
        for watched in &mut self.watched {
            (watched.left_at, watched.before) =
                (Some(watched.after.position), view.pose(watched.id));
        }
        self.watched.extend(slots.clone().skip(self.watched.len()).map(|slot| {
            let (id, pose) = (id_of(slot), view.pose(id_of(slot)));
            Move { id, left_at: None, before: pose, after: pose }
        }));
        self.slots = slots;
    }

    /// Each watched entity, with its events.
    pub fn iter(&self) -> impl Iterator<Item = (&Move, &[Event])> {
        let mut rest = &self.events[..];
        self.watched.iter().map(move |watched| {
            let own = rest.iter().take_while(|event| event.entity <= watched.id).count();
            (watched, rest.split_off(..own).unwrap_or_default())
        })
    }
}
