//! Which entities and grants get the costly checks in this tick.

use std::ops::Range;

use glam::{DVec3, Vec3};

use super::shadow::ShadowWorld;
use crate::model::{EntityId, Event, EventKind, Pose, TickView};
use crate::scenario::{EntityKind, RandomStream};

/// The budget for one tick of a sampled audit.
const ENTITIES_OF_EACH_KIND: usize = 256;
const GRANTS: usize = 64;
/// The same entities are sampled for this many ticks, so that jumps between ticks are seen too.
const TICKS_PER_WINDOW: u32 = 8;

/// A window of consecutive entities of each kind. It cycles through them all from a seeded start.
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
    moves: Vec<Move>,
    /// The sampled entities' movement events, sorted by entity and otherwise in logged order.
    events: Vec<Event>,
}

/// One sampled entity's movement in this tick.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub id: EntityId,
    /// The position at the end of the last tick, if the entity was sampled then.
    pub last_position: Option<Vec3>,
    pub before: Pose,
    pub after: Pose,
}

impl Move {
    pub fn path(&self) -> [DVec3; 2] {
        [self.before.position.as_dvec3(), self.after.position.as_dvec3()]
    }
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

    /// Records the sampled entities' poses and events after movement.
    pub fn record_moves(&mut self, shadow: &ShadowWorld, view: &dyn TickView) {
        for (window, kind) in
            [(&mut self.agents, EntityKind::Agent), (&mut self.vehicles, EntityKind::Vehicle)]
        {
            window.moves.iter_mut().for_each(|mover| mover.after = view.pose(mover.id));
            let of_movement = |event: &&Event| {
                use EventKind::{Arrive, Node, Trigger};
                let moved = matches!(event.kind, Node { .. } | Arrive(_) | Trigger(_));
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
        let first = RandomStream::new(self.salt, 0).below(windows);
        let window = (first + (tick / TICKS_PER_WINDOW) as usize) % windows;
        count * window / windows..count * (window + 1) / windows
    }
}

impl Window {
    fn open(&mut self, slots: Range<usize>, id: impl Fn(usize) -> EntityId, view: &dyn TickView) {
        if slots.start != self.slots.start || slots.end < self.slots.end {
            self.moves.clear();
        }
        for mover in &mut self.moves {
            (mover.last_position, mover.before) = (Some(mover.after.position), view.pose(mover.id));
        }
        self.moves.extend(slots.clone().skip(self.moves.len()).map(id).map(|id| {
            let pose = view.pose(id);
            Move { id, last_position: None, before: pose, after: pose }
        }));
        self.slots = slots;
    }

    /// Each sampled entity's move, with its events.
    pub fn iter(&self) -> impl Iterator<Item = (&Move, &[Event])> {
        let mut rest = &self.events[..];
        self.moves.iter().map(move |mover| {
            let own = rest.iter().take_while(|event| event.entity <= mover.id).count();
            (mover, rest.split_off(..own).unwrap_or_default())
        })
    }
}
