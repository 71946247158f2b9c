//! The entities and the systems that act on them: all that a script can change.

use std::sync::Arc;

use rayon::prelude::*;

use super::context::TickContext;
use super::engine::Chunks;
use super::entities::{Entities, KeepPrevious, is_flat};
use super::events::Outbox;
use super::options::{Engine, Options};
use super::systems::{Claiming, Pathing, Racing, Statuses, Triggers};
use crate::model::{EntityId, EntityRecord, IdRange, InputError, Role};
use crate::scenario::{EntityKind, Member, Placement, Roster, Scenario};

/// Enough to share among threads, and few enough to stay in the cache.
pub(super) const SPAWNED_TOGETHER: usize = 8192;

pub(super) struct SimState {
    pub cx: TickContext,
    pub entities: Entities,
    pub out: Outbox,
    pub statuses: Statuses,
    pub claiming: Claiming,
    /// Only if some map has walls.
    pub pathing: Option<Pathing>,
    pub racing: Racing,
    pub triggers: Triggers,
}

impl SimState {
    /// Reserves capacity for every entity on the roster, but adds none.
    pub fn new(
        scenario: Arc<Scenario>,
        roster: Roster,
        options: &Options,
    ) -> Result<Self, InputError> {
        options.detection.require(&scenario)?;
        // Only the batch engine's own detection can do without a vehicle's previous position.
        let triggers = scenario.has(EntityKind::Trigger);
        let batch_detects =
            options.engine == Engine::Batch && options.detection.detector().is_none();
        let keep_previous = KeepPrevious { agents: triggers, vehicles: triggers || !batch_detects };
        let mut entities = Entities::new(keep_previous, is_flat(scenario.destinations()));
        for kind in [EntityKind::Agent, EntityKind::Vehicle, EntityKind::Trigger] {
            entities.reserve(kind, roster.count(&scenario.groups, kind));
        }
        let mut state = Self {
            entities,
            out: Outbox::default(),
            statuses: Statuses::new(&scenario),
            claiming: Claiming::new(&options.claims, &scenario)?,
            pathing: scenario
                .has_walls()
                .then(|| Pathing::new(&options.pathfinding))
                .transpose()?,
            racing: Racing::new(&scenario),
            triggers: Triggers::default(),
            cx: TickContext {
                passes: options.engine.passes(),
                chunks: Chunks::new(options.workers()?, options.chunk_rows),
                tick: 0,
                map: 0,
                flags: vec![false; scenario.flag_names.len()],
                roster,
                scenario,
            },
        };
        state.pathing.iter_mut().for_each(|pathing| pathing.on_map_changed(&state.cx));
        Ok(state)
    }

    /// Spawns entities that are already on the roster.
    pub fn populate(&mut self, ids: IdRange, placement: Placement) {
        let mut records = Vec::new();
        for first in (0..ids.count).step_by(SPAWNED_TOGETHER) {
            let context = self.racing.move_context(&self.cx, self.cx.now());
            let record = |offset| {
                let member = Member { group: ids.group, index: ids.first_index + offset };
                context.initial_record(EntityId(ids.first_id + offset), member, placement)
            };
            let offsets = first..ids.count.min(first + SPAWNED_TOGETHER as u32);
            match offsets.len() == SPAWNED_TOGETHER {
                true => self
                    .cx
                    .workers()
                    .install(|| offsets.into_par_iter().map(record).collect_into_vec(&mut records)),
                false => records.extend(offsets.map(record)),
            }
            self.add(&mut records);
        }
    }

    /// Moves `records` into the world, with the next ids, and tells the systems of them.
    pub fn add(&mut self, records: &mut Vec<EntityRecord>) {
        let ids = (self.entities.len() as u32..).map(EntityId);
        self.entities.extend(records);
        for (id, EntityRecord { presence, role }) in ids.zip(records.drain(..)) {
            self.statuses.on_added(&self.cx, &mut self.out, id, presence);
            match role {
                Role::Agent { .. } => {
                    self.claiming.on_added(id);
                    self.pathing.iter_mut().for_each(|pathing| pathing.on_added(id));
                }
                Role::Vehicle(vehicle) => {
                    self.racing.on_added(&self.cx, &mut self.entities, id, vehicle.choices)
                }
                Role::Trigger(_) => self.triggers.on_added(&self.cx, id),
            }
        }
    }

    /// The inverse of [`Self::add`].
    pub fn record(&self, id: EntityId) -> EntityRecord {
        self.racing.with_choices(id, self.entities.record(id))
    }

    /// As [`Self::record`], and quicker for many entities.
    pub fn records(&self) -> impl Fn(EntityId) -> EntityRecord + Sync {
        let (records, racing) = (self.entities.records(), &self.racing);
        move |id| racing.with_choices(id, records.get(id))
    }

    /// Reserves all that a tick without spawns can need, so that it allocates nothing. Pages that
    /// are never written cost only address space, so the amounts are generous.
    pub fn reserve(&mut self) {
        let entities = self.entities.len();
        self.out.reserve(entities, self.racing.vehicle_count());
        self.out.reserve_sorter(entities);
        self.cx.chunks.reserve(entities);
        self.claiming.reserve();
        self.triggers.reserve(entities);
    }
}
