//! The audit's own picture of the world, built from the scenario and the events alone.

use std::collections::HashMap;
use std::sync::Arc;

use crate::model::{
    Area, Controller, EntityId, EntityRecord, Event, IdRange, MoveOrder, NEVER, ReleaseReason,
    Role, Status, Subject, Task, WorldRecord,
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
    /// For a vehicle that has come to a fork in this lap, the stations that it has taken there.
    pub forks: HashMap<EntityId, Vec<u32>>,
}

#[derive(Clone, Copy)]
pub(super) struct ShadowEntity {
    pub kind: EntityKind,
    pub status: Status,
    pub hidden: bool,
    pub uncollidable: bool,
    pub removed: bool,
    /// Its place among those of its kind.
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
    pub cur: u16,
    pub finished: bool,
    /// The tick in which it last ended a lap.
    pub lap_tick: u32,
    /// The tick at which its recording would have begun, had it never paused.
    pub start: u32,
    pub inactive_since: u32,
    pub order: MoveOrder,
}

/// A trigger.
#[derive(Clone, Copy)]
pub(super) struct ShadowTrigger {
    pub id: EntityId,
    /// Relative to the entity that it follows, if there is one.
    pub area: Area,
    pub follows: Option<Member>,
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
            shadow.admit(ids.group, ids.count, shadow.scenario.group(ids.group).placement);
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
            shadow.admit(ids.group, ids.count, Placement::Usual);
        }
        (shadow.tick, shadow.map, shadow.race_closed) = (world.tick, world.map, world.race_closed);
        shadow.flags.clone_from(&world.flags);
        for id in (0..shadow.roster.len()).map(EntityId) {
            shadow.adopt(id, record(id));
        }
        shadow
    }

    pub fn admit(&mut self, number: u32, count: u32, placement: Placement) -> IdRange {
        let (ids, scenario) = (self.roster.add(number, count), Arc::clone(&self.scenario));
        let (group, tick, order) = (scenario.group(number), self.tick, MoveOrder::None);
        for (id, index) in ids.members() {
            let after = match group.kind() {
                EntityKind::Agent => {
                    self.agents.push(ShadowAgent { id, task: Task::Idle, until: tick, order });
                    self.agents.len()
                }
                EntityKind::Vehicle => {
                    let (node, lap_tick, start) = (START, NEVER, tick);
                    let shadow_vehicle = ShadowVehicle {
                        id,
                        node,
                        laps: 0,
                        cur: 0,
                        finished: false,
                        lap_tick,
                        start,
                        inactive_since: 0,
                        order,
                    };
                    self.vehicles.push(shadow_vehicle);
                    self.vehicles.len()
                }
                EntityKind::Trigger => {
                    let area =
                        scenario.volume(group, group.place(index, placement, self.map())).area;
                    self.triggers.push(ShadowTrigger { id, area, follows: group.followed(index) });
                    self.triggers.len()
                }
            };
            let Group { hidden, uncollidable, .. } = *group;
            let (kind, status, slot) = (group.kind(), Status::Active, after as u32 - 1);
            self.entities.push(ShadowEntity {
                kind,
                status,
                hidden,
                uncollidable,
                removed: false,
                slot,
            });
        }
        ids
    }

    fn adopt(&mut self, id: EntityId, EntityRecord { presence, role }: EntityRecord) {
        let entry = &mut self.entities[id.index()];
        (entry.status, entry.hidden) = (presence.status, presence.hidden);
        (entry.uncollidable, entry.removed) = (presence.uncollidable, presence.removed);
        let slot = entry.slot as usize;
        match role {
            Role::Agent { agent, .. } => {
                self.agents[slot] = ShadowAgent {
                    id,
                    task: agent.task,
                    until: agent.until,
                    order: agent.locomotion.order,
                };
            }
            Role::Vehicle(vehicle) => {
                let (shadow_vehicle, progress) = (&mut self.vehicles[slot], vehicle.progress);
                (shadow_vehicle.node, shadow_vehicle.laps, shadow_vehicle.cur) =
                    (progress.node, progress.laps, progress.cur);
                (shadow_vehicle.finished, shadow_vehicle.inactive_since) =
                    (progress.finished, presence.inactive_since);
                match vehicle.controller {
                    Controller::Driver(driver) => shadow_vehicle.order = driver.locomotion.order,
                    Controller::Recording { start, .. } => shadow_vehicle.start = start,
                    Controller::Caller(_) => {}
                }
                let choices = vehicle.choices.filter(|choices| choices.laps == progress.laps);
                self.forks.extend(choices.map(|choices| (id, choices.taken)));
            }
            Role::Trigger(volume) => self.triggers[slot].area = volume.area,
        }
    }

    pub fn map(&self) -> &Map {
        &self.scenario.maps[self.map as usize]
    }

    /// A route of the current map.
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

    /// Why an entity is out of the world altogether, if it is.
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

    /// Whether a vehicle can still be credited, when it is active.
    pub fn is_racing(&self, vehicle: EntityId) -> bool {
        !self.race_closed && !self.vehicles[self.slot(vehicle)].finished
    }

    /// Whether everything ignores this trigger.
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

    /// How far off a position near `at` may be from rounding alone.
    pub fn rounding(&self, at: glam::DVec3) -> f64 {
        16.0 * self
            .scenario
            .space
            .spacing
            .max(f64::from(f32::EPSILON) * at.abs().max_element() / 2.0)
    }
}
