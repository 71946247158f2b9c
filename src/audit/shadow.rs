//! The audit's own copy of the state, built from the scenario and the events alone.

use std::collections::HashMap;
use std::sync::Arc;

use crate::model::{
    Agent, Area, Controller, EntityId, EntityRecord, Event, IdRange, MoveOrder, NEVER, Progress,
    ReleaseReason, Role, Status, Subject, Task, WorldRecord,
};
use crate::scenario::{
    AgentParams, EntityKind, Group, Map, Member, Placement, Roster, START, Scenario,
};

pub(super) struct ShadowWorld {
    pub scenario: Arc<Scenario>,
    /// The tick being judged.
    pub tick: u32,
    pub map: u32,
    pub flags: Vec<bool>,
    pub race_closed: bool,
    pub roster: Roster,
    /// By id.
    pub entities: Vec<ShadowEntity>,
    /// Each kind in id order.
    pub agents: Vec<ShadowAgent>,
    pub vehicles: Vec<ShadowVehicle>,
    pub triggers: Vec<ShadowTrigger>,
    /// The course nodes that each vehicle has taken at forks in its current lap.
    pub forks: HashMap<EntityId, Vec<u32>>,
}

#[derive(Clone, Copy)]
pub(super) struct ShadowEntity {
    pub kind: EntityKind,
    pub status: Status,
    pub hidden: bool,
    pub uncollidable: bool,
    pub removed: bool,
    /// The index into `agents`, `vehicles` or `triggers`.
    pub slot: u32,
}

#[derive(Clone, Copy)]
pub(super) struct ShadowAgent {
    pub id: EntityId,
    pub task: Task,
    /// When its hold, or its rest, ends.
    pub until: u32,
    pub order: MoveOrder,
}

#[derive(Clone, Copy)]
pub(super) struct ShadowVehicle {
    pub id: EntityId,
    pub node: u32,
    pub laps: u32,
    /// Checkpoints credited in this lap.
    pub cur: u16,
    pub finished: bool,
    /// The tick in which it last ended a lap.
    pub lap_tick: u32,
    /// The tick at which its recording would have begun, had it never paused.
    pub start: u32,
    pub inactive_since: u32,
    pub order: MoveOrder,
}

#[derive(Clone, Copy)]
pub(super) struct ShadowTrigger {
    pub id: EntityId,
    /// Relative to the entity that it follows, if there is one.
    pub area: Area,
    pub follows: Option<Member>,
}

impl ShadowAgent {
    pub fn set_task(&mut self, task: Task, until: u32) {
        (self.task, self.until) = (task, until);
    }
}

impl ShadowWorld {
    pub fn new(scenario: Arc<Scenario>) -> Self {
        let roster = scenario.roster();
        let mut shadow = Self {
            tick: 0,
            map: 0,
            flags: vec![false; scenario.flag_names.len()],
            race_closed: false,
            entities: Vec::with_capacity(roster.len() as usize),
            agents: Vec::with_capacity(scenario.count(EntityKind::Agent)),
            vehicles: Vec::with_capacity(scenario.count(EntityKind::Vehicle)),
            triggers: Vec::new(),
            forks: HashMap::new(),
            roster: Roster::of(&scenario.groups, &[]),
            scenario,
        };
        for ids in roster.ranges() {
            shadow.spawn(ids.group, ids.count, shadow.scenario.group(ids.group).placement);
        }
        shadow
    }

    pub fn resumed(
        scenario: Arc<Scenario>,
        world: &WorldRecord,
        record: impl Fn(EntityId) -> EntityRecord,
    ) -> Self {
        let mut shadow = Self::new(scenario);
        for ids in &world.ranges[shadow.roster.ranges().len()..] {
            shadow.spawn(ids.group, ids.count, Placement::Usual);
        }
        (shadow.tick, shadow.map, shadow.race_closed) = (world.tick, world.map, world.race_closed);
        shadow.flags.clone_from(&world.flags);
        for id in (0..shadow.roster.len()).map(EntityId) {
            shadow.restore(id, record(id));
        }
        shadow
    }

    pub fn spawn(&mut self, group: u32, count: u32, placement: Placement) -> IdRange {
        let (ids, scenario) = (self.roster.add(group, count), Arc::clone(&self.scenario));
        let (group, tick, order) = (scenario.group(group), self.tick, MoveOrder::None);
        for (id, index) in ids.members() {
            let kind = group.kind();
            let len = match kind {
                EntityKind::Agent => {
                    self.agents.push(ShadowAgent { id, task: Task::Idle, until: tick, order });
                    self.agents.len()
                }
                EntityKind::Vehicle => {
                    self.vehicles.push(ShadowVehicle {
                        id,
                        node: START,
                        laps: 0,
                        cur: 0,
                        finished: false,
                        lap_tick: NEVER,
                        start: tick,
                        inactive_since: 0,
                        order,
                    });
                    self.vehicles.len()
                }
                EntityKind::Trigger => {
                    let area = scenario
                        .volume(group, group.start_position(index, placement, self.map()))
                        .area;
                    self.triggers.push(ShadowTrigger { id, area, follows: group.followed(index) });
                    self.triggers.len()
                }
            };
            let Group { hidden, uncollidable, .. } = *group;
            let (status, removed, slot) = (Status::Active, false, len as u32 - 1);
            self.entities.push(ShadowEntity { kind, status, hidden, uncollidable, removed, slot });
        }
        ids
    }

    fn restore(&mut self, id: EntityId, EntityRecord { presence, role }: EntityRecord) {
        let entry = &mut self.entities[id.index()];
        (entry.status, entry.hidden) = (presence.status, presence.hidden);
        (entry.uncollidable, entry.removed) = (presence.uncollidable, presence.removed);
        let slot = entry.slot as usize;
        match role {
            Role::Agent { agent: Agent { task, until, locomotion, .. }, .. } => {
                self.agents[slot] = ShadowAgent { id, task, until, order: locomotion.order };
            }
            Role::Vehicle(saved) => {
                let vehicle = &mut self.vehicles[slot];
                let Progress { node, laps, cur, finished, .. } = saved.progress;
                let inactive_since = presence.inactive_since;
                *vehicle = ShadowVehicle { node, laps, cur, finished, inactive_since, ..*vehicle };
                match saved.controller {
                    Controller::Driver(driver) => vehicle.order = driver.locomotion.order,
                    Controller::Recording { start, .. } => vehicle.start = start,
                    Controller::Caller(_) => {}
                }
                let choices = saved.choices.filter(|choices| choices.laps == laps);
                self.forks.extend(choices.map(|choices| (id, choices.taken)));
            }
            Role::Trigger(volume) => self.triggers[slot].area = volume.area,
        }
    }

    pub fn map(&self) -> &Map {
        &self.scenario.maps[self.map as usize]
    }

    /// A route of the current map, as the subject of a violation.
    pub fn route(&self, route: u32) -> Subject {
        Subject::Route(self.map().route_id(route))
    }

    pub fn name(&self, id: EntityId) -> String {
        self.roster.name(&self.scenario.groups, id)
    }

    pub fn entry(&self, id: EntityId) -> ShadowEntity {
        self.entities[id.index()]
    }

    pub fn slot(&self, id: EntityId) -> usize {
        self.entry(id).slot as usize
    }

    pub fn agent(&self, id: EntityId) -> &ShadowAgent {
        &self.agents[self.slot(id)]
    }

    pub fn agent_mut(&mut self, id: EntityId) -> &mut ShadowAgent {
        let slot = self.slot(id);
        &mut self.agents[slot]
    }

    pub fn vehicle(&self, id: EntityId) -> &ShadowVehicle {
        &self.vehicles[self.slot(id)]
    }

    /// An entity's group, and its index there.
    pub fn group(&self, id: EntityId) -> (&Group, u32) {
        let member = self.roster.member(id);
        (self.scenario.group(member.group), member.index)
    }

    pub fn params(&self, agent: EntityId) -> AgentParams {
        let (group, index) = self.group(agent);
        group.agent(index, self.scenario.tick_rate)
    }

    pub fn is_active(&self, id: EntityId) -> bool {
        self.entry(id).status == Status::Active
    }

    /// Why an entity is absent whatever the observers' ranges, if it is.
    pub fn absence(&self, id: EntityId) -> Option<ReleaseReason> {
        let entry = self.entry(id);
        let flagged = self.group(id).0.existence_flag.is_some_and(|flag| self.flags[flag as usize]);
        let reasons = [
            (entry.removed, ReleaseReason::Removed),
            (entry.hidden, ReleaseReason::Hidden),
            (flagged, ReleaseReason::Flag),
        ];
        reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
    }

    pub fn order(&mut self, id: EntityId) -> Option<&mut MoveOrder> {
        let slot = self.slot(id);
        match self.entry(id).kind {
            EntityKind::Agent => Some(&mut self.agents[slot].order),
            EntityKind::Vehicle => Some(&mut self.vehicles[slot].order),
            EntityKind::Trigger => None,
        }
    }

    /// Returns the old order, or `None` for a trigger, which takes no orders.
    pub fn set_order(&mut self, id: EntityId, order: MoveOrder) -> Option<MoveOrder> {
        self.order(id).map(|old| std::mem::replace(old, order))
    }

    /// Whether a vehicle can still be credited, when it is active.
    pub fn is_racing(&self, vehicle: EntityId) -> bool {
        !self.race_closed && !self.vehicle(vehicle).finished
    }

    /// Whether a mover follows a recording that jumps in this tick. A jump is not swept.
    pub fn jumps(&self, mover: EntityId) -> bool {
        let (group, index) = self.group(mover);
        let played = || self.tick - self.vehicle(mover).start;
        group.recording(index).is_some_and(|recording| recording.jumps_after(played()))
    }

    /// Whether a trigger is uncollidable, or follows an uncollidable, removed or unspawned entity.
    pub fn is_ignored(&self, trigger: EntityId) -> bool {
        let lost = |followed| {
            let followed = self.roster.id(followed).map(|id| self.entry(id));
            followed.is_none_or(|entry| entry.uncollidable || entry.removed)
        };
        self.entry(trigger).uncollidable
            || self.triggers[self.slot(trigger)].follows.is_some_and(lost)
    }

    /// How far through the tick an event is.
    pub fn fraction(&self, event: &Event) -> f64 {
        event.time * self.scenario.tick_rate - f64::from(self.tick)
    }

    /// The largest rounding error to allow in a position near `at`.
    pub fn rounding(&self, at: glam::DVec3) -> f64 {
        let f32_error = f64::from(f32::EPSILON) * at.abs().max_element() / 2.0;
        16.0 * self.scenario.space.spacing.max(f32_error)
    }
}
