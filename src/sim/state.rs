//! The entities and the systems that act on them: all that a script can change.

use std::sync::Arc;

use super::context::TickContext;
use super::engine::Chunks;
use super::entities::{Entities, KeepPrevious, is_flat};
use super::events::Outbox;
use super::options::{Engine, Options};
use super::systems::{Claiming, Racing, Statuses, Triggers};
use crate::model::{EntityId, EntityRecord, IdRange, InputError, Role};
use crate::scenario::{EntityKind, Member, Placement, Roster, Scenario};

pub(super) struct SimState {
    pub cx: TickContext,
    pub entities: Entities,
    pub out: Outbox,
    pub statuses: Statuses,
    pub claiming: Claiming,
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
        // Only the batch engine's own detection can do without a vehicle's previous position.
        let triggers = scenario.has(EntityKind::Trigger);
        let batch_detects =
            options.engine == Engine::Batch && options.detection.detector().is_none();
        let keep_previous = KeepPrevious { agents: triggers, vehicles: triggers || !batch_detects };
        let mut entities = Entities::new(keep_previous, is_flat(scenario.destinations()));
        for kind in [EntityKind::Agent, EntityKind::Vehicle, EntityKind::Trigger] {
            entities.reserve(kind, roster.count(&scenario.groups, kind));
        }
        Ok(Self {
            entities,
            out: Outbox::default(),
            statuses: Statuses::new(&scenario),
            claiming: Claiming::new(&options.claims),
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
        })
    }

    /// Spawns entities that are already on the roster.
    pub fn populate(&mut self, ids: IdRange, placement: Placement) {
        for (id, index) in ids.members() {
            let context = self.racing.move_context(&self.cx, self.cx.now());
            self.add(context.initial_record(id, Member { group: ids.group, index }, placement));
        }
    }

    /// Adds the entity with the next id to the world, and tells the systems of it.
    pub fn add(&mut self, record: EntityRecord) {
        let id = EntityId(self.entities.len() as u32);
        self.entities.push(&record);
        self.statuses.on_added(&self.cx, &mut self.out, id, record.presence);
        match record.role {
            Role::Agent { .. } => self.claiming.on_added(id),
            Role::Vehicle(vehicle) => {
                self.racing.on_added(&self.cx, &mut self.entities, id, vehicle.choices)
            }
            Role::Trigger(_) => self.triggers.on_added(&self.cx, id),
        }
    }

    /// The inverse of [`Self::add`].
    pub fn record(&self, id: EntityId) -> EntityRecord {
        let mut record = self.entities.record(id);
        if let Role::Vehicle(vehicle) = &mut record.role {
            vehicle.choices = self.racing.choices(id).cloned();
        }
        record
    }

    /// Reserves all that a tick without spawns can need, so that it allocates nothing. Pages that
    /// are never written cost only address space, so the amounts are generous.
    pub fn reserve(&mut self) {
        let entities = self.entities.len();
        self.out.reserve(entities, self.racing.vehicle_count());
        self.out.reserve_sorter(entities);
        self.cx.chunks.reserve(entities);
        self.claiming.reserve();
        self.triggers.reserve();
    }
}
