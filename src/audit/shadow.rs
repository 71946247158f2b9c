//! The audit's own copy of the state, built from the scenario and the events alone.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::movement::{Placed, ShadowDriver};
use super::paths::ShadowPaths;
use crate::model::{
    Agent, AgentRules, Area, BranchId, Controller, EntityId, EntityRecord, Event, IdRange,
    MoveOrder, NEVER, Pose, Progress, ReleaseReason, Role, Status, Subject, Task, TickView,
    Workers, WorldRecord,
};
use crate::scenario::{
    AgentParams, Ends, EntityKind, Group, Map, Member, Placement, Roster, START, Scenario, Selector,
};

pub(super) struct ShadowWorld {
    pub scenario: Arc<Scenario>,
    pub workers: Workers,
    /// The tick being judged.
    pub tick: u32,
    pub map: u32,
    pub flags: Vec<bool>,
    pub race_closed: bool,
    /// A lap that ends from this time on is its vehicle's last. Infinite until the chequered flag is out.
    pub flag_time: f64,
    pub roster: Roster,
    /// By id.
    pub entities: Vec<ShadowEntity>,
    /// By group, in id order. Removed members stay until [`Self::present`] next lists the group.
    members: Vec<Vec<EntityId>>,
    /// Each kind in id order.
    pub agents: Vec<ShadowAgent>,
    pub vehicles: Vec<ShadowVehicle>,
    pub triggers: Vec<ShadowTrigger>,
    /// The course nodes that each vehicle has taken at forks in its current lap.
    pub forks: HashMap<EntityId, Vec<u32>>,
    /// Indexed like `vehicles`.
    pub drivers: Vec<ShadowDriver>,
    /// The branches that the caller has chosen for a driver.
    pub preferred: HashMap<EntityId, Vec<BranchId>>,
    /// The pose that the caller has supplied for a vehicle's next move, and whether it is a jump.
    pub supplied: HashMap<EntityId, (Pose, bool)>,
    /// This tick's starts, teleports and resets, in order.
    pub placed: Vec<Placed>,
    /// The agents that a `move_to` has sent in this tick.
    pub sent: Vec<EntityId>,
    /// `None` on a map with no walls.
    pub paths: Option<ShadowPaths>,
    /// The largest coordinate of the course's centre line, and of an offset from it to an edge.
    pub line_extent: [f64; 2],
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
    /// The tick of its latest grant.
    pub granted: u32,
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
    /// Where it started.
    pub home: Vec3,
    pub clock: RaceClock,
}

/// In seconds from the start of the run, but for `best_lap`.
#[derive(Clone, Copy)]
pub(super) struct RaceClock {
    pub start: f64,
    pub lap_start: f64,
    pub last_credit: f64,
    pub best_lap: Option<f64>,
}

impl RaceClock {
    pub fn restart(&mut self, time: f64) {
        (self.start, self.lap_start) = (time, time);
    }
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
    pub fn new(scenario: Arc<Scenario>, workers: Workers) -> Self {
        let (roster, line) = (scenario.roster(), scenario.course.iter().flat_map(|it| &it.line));
        let sizes = line.map(|point| [point.centre.abs(), point.left.abs().max(point.right.abs())]);
        let largest =
            |side: usize| sizes.clone().fold(0.0, |all, it| it[side].max_element().max(all));
        let mut shadow = Self {
            workers,
            line_extent: [largest(0).into(), largest(1).into()],
            drivers: Vec::with_capacity(scenario.count(EntityKind::Vehicle)),
            preferred: HashMap::new(),
            supplied: HashMap::new(),
            placed: Vec::new(),
            sent: Vec::new(),
            paths: None,
            tick: 0,
            map: 0,
            flags: vec![false; scenario.flag_names.len()],
            race_closed: false,
            flag_time: f64::INFINITY,
            entities: Vec::with_capacity(roster.len() as usize),
            members: vec![Vec::new(); scenario.groups.len()],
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
        shadow.paths = ShadowPaths::of(&shadow);
        shadow
    }

    /// Takes on the state of a run that has been resumed.
    pub fn resume(&mut self, world: &WorldRecord, view: &dyn TickView) {
        for ids in &world.ranges[self.roster.ranges().len()..] {
            self.spawn(ids.group, ids.count, Placement::Usual);
        }
        (self.tick, self.map, self.race_closed) = (world.tick, world.map, world.race_closed);
        (self.flags, self.placed) = (world.flags.clone(), Vec::new());
        (0..self.roster.len())
            .map(EntityId)
            .for_each(|id| self.restore(id, view.record(id), view.granted(id)));
        if self.vehicles.iter().any(|it| it.finished) && self.scenario.race().ends == Ends::Flag {
            self.flag_time = 0.0;
        }
        self.paths = ShadowPaths::resumed(self, view);
    }

    pub fn end_tick(&mut self) {
        self.tick += 1;
        // An inactive vehicle keeps its supplied pose until it next moves.
        self.supplied.retain(|id, _| self.entities[id.index()].status != Status::Active);
    }

    /// Does `work` on each of `parts`, on all threads if there are several. Keeps their order.
    pub fn in_parallel<T: Send, R: Send>(
        &self,
        parts: Vec<T>,
        work: &(dyn Fn(T) -> R + Sync),
    ) -> Vec<R> {
        match parts.len() > 2 && self.workers.threads() > 1 {
            true => self.workers.install(|| parts.into_par_iter().map(work).collect()),
            false => parts.into_iter().map(work).collect(),
        }
    }

    pub fn spawn(&mut self, group: u32, count: u32, placement: Placement) -> IdRange {
        let (ids, scenario) = (self.roster.add(group, count), Arc::clone(&self.scenario));
        if !scenario.scripts.list.is_empty() {
            self.members[group as usize].extend(ids.members().map(|(id, _)| id));
        }
        let (group, tick, order) = (scenario.group(group), self.tick, MoveOrder::None);
        for (id, index) in ids.members() {
            let (kind, place) = (group.kind(), group.start_position(index, placement, self.map()));
            let at = place.map(|at| scenario.space.to_simulation(at));
            let len = match kind {
                EntityKind::Agent => {
                    self.placed.push(Placed { id, at: at.unwrap_or_default(), faces: None });
                    self.agents.push(ShadowAgent {
                        id,
                        task: Task::Idle,
                        until: tick,
                        order,
                        granted: 0,
                    });
                    self.agents.len()
                }
                EntityKind::Vehicle => self.spawn_vehicle(id, at),
                EntityKind::Trigger => {
                    let area = scenario.volume(group, place).area;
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

    /// The entities that a script's `selector` names and that are not removed, in id order.
    pub fn present(&mut self, selector: Selector) -> Vec<EntityId> {
        let is_left = |id: &EntityId| !self.entities[id.index()].removed;
        match selector {
            Selector::One(member) => Vec::from_iter(self.roster.id(member).filter(is_left)),
            Selector::Group(group) => {
                self.members[group as usize].retain(is_left);
                self.members[group as usize].clone()
            }
        }
    }

    /// Returns how many vehicles there are now.
    fn spawn_vehicle(&mut self, id: EntityId, at: Option<Vec3>) -> usize {
        let ((driver, start), (group, index)) = (ShadowDriver::start(self, id, at), self.group(id));
        let recorded = group.recording(index).map(|it| it.pose(0, &self.scenario.space).position);
        let (home, time) =
            (recorded.unwrap_or(start), f64::from(self.tick) / self.scenario.tick_rate);
        self.placed.push(Placed {
            id,
            at: home,
            faces: driver.goal(self).filter(|_| recorded.is_none()),
        });
        self.drivers.push(driver);
        self.vehicles.push(ShadowVehicle {
            id,
            node: START,
            laps: 0,
            cur: 0,
            finished: false,
            lap_tick: NEVER,
            start: self.tick,
            inactive_since: 0,
            order: MoveOrder::None,
            home,
            clock: RaceClock { start: time, lap_start: time, last_credit: time, best_lap: None },
        });
        self.vehicles.len()
    }

    fn restore(&mut self, id: EntityId, record: EntityRecord, granted: u32) {
        if let Role::Vehicle(_) = record.role {
            self.drivers[self.entities[id.index()].slot as usize].restore(&record);
        }
        let EntityRecord { presence, role } = record;
        let entry = &mut self.entities[id.index()];
        (entry.status, entry.hidden) = (presence.status, presence.hidden);
        (entry.uncollidable, entry.removed) = (presence.uncollidable, presence.removed);
        let slot = entry.slot as usize;
        match role {
            Role::Agent { agent: Agent { task, until, locomotion, .. }, .. } => {
                self.agents[slot] =
                    ShadowAgent { id, task, until, order: locomotion.order, granted };
            }
            Role::Vehicle(saved) => {
                let vehicle = &mut self.vehicles[slot];
                let Progress { node, laps, cur, finished, lap_start, last_credit, .. } =
                    saved.progress;
                let best_lap = Some(saved.progress.best_lap).filter(|best| best.is_finite());
                let clock = RaceClock {
                    start: saved.progress.clock_start,
                    lap_start,
                    last_credit,
                    best_lap,
                };
                (vehicle.inactive_since, vehicle.home) = (presence.inactive_since, saved.home);
                *vehicle = ShadowVehicle { node, laps, cur, finished, clock, ..*vehicle };
                match saved.controller {
                    Controller::Driver(driver) => vehicle.order = driver.locomotion.order,
                    Controller::Recording { start, .. } => vehicle.start = start,
                    Controller::Caller(pose) => self.supplied.extend(pose.map(|pose| (id, pose))),
                }
                let preferred = saved.choices.as_ref().and_then(|it| it.preferred.clone());
                self.preferred.extend(preferred.map(|branches| (id, branches)));
                let choices = saved.choices.filter(|choices| choices.laps == laps);
                self.forks.extend(choices.map(|choices| (id, choices.taken)));
            }
            Role::Trigger(volume) => self.triggers[slot].area = volume.area,
        }
    }

    #[inline]
    pub fn map(&self) -> &Map {
        &self.scenario.maps[self.map as usize]
    }

    /// A number that two places share if one can be walked to from the other. `at` is asked for only if
    /// the map has walls.
    #[inline]
    pub fn region(&self, at: impl FnOnce() -> Vec3) -> u32 {
        self.paths.as_ref().map_or(0, |paths| paths.terrain.region_at(at()))
    }

    #[inline]
    pub fn region_of_route(&self, route: u32) -> u32 {
        self.region(|| self.map().routes.nodes(route as usize)[0])
    }

    /// A route of the current map, as the subject of a violation.
    pub fn route(&self, route: u32) -> Subject {
        Subject::Route(self.map().route_id(route))
    }

    pub fn name(&self, id: EntityId) -> String {
        self.roster.name(&self.scenario.groups, id)
    }

    #[inline]
    pub fn entry(&self, id: EntityId) -> ShadowEntity {
        self.entities[id.index()]
    }

    #[inline]
    pub fn slot(&self, id: EntityId) -> usize {
        self.entry(id).slot as usize
    }

    #[inline]
    pub fn agent(&self, id: EntityId) -> &ShadowAgent {
        &self.agents[self.slot(id)]
    }

    pub fn agent_mut(&mut self, id: EntityId) -> &mut ShadowAgent {
        let slot = self.slot(id);
        &mut self.agents[slot]
    }

    #[inline]
    pub fn vehicle(&self, id: EntityId) -> &ShadowVehicle {
        &self.vehicles[self.slot(id)]
    }

    /// An entity's group, and its index there.
    #[inline]
    pub fn group(&self, id: EntityId) -> (&Group, u32) {
        let member = self.roster.member(id);
        (self.scenario.group(member.group), member.index)
    }

    pub fn params(&self, agent: EntityId) -> AgentParams {
        let (group, index) = self.group(agent);
        group.agent(index, self.scenario.tick_rate)
    }

    /// The index of an agent's rules among the scenario's, and those rules.
    #[inline]
    pub fn rules(&self, agent: EntityId) -> (usize, &AgentRules) {
        let all = &self.scenario.agent_rules;
        let index = if all.len() > 1 { self.group(agent).0.rules as usize } else { 0 };
        (index, &all[index])
    }

    #[inline]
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
    #[inline]
    pub fn is_racing(&self, vehicle: EntityId) -> bool {
        !self.race_closed && !self.vehicle(vehicle).finished
    }

    /// Whether a mover's recording, or the caller, has it jump in this tick. A jump is not swept.
    pub fn jumps(&self, mover: EntityId) -> bool {
        let (group, index) = self.group(mover);
        let played = || self.tick - self.vehicle(mover).start;
        group.recording(index).is_some_and(|recording| recording.jumps_after(played()))
            || self.supplied.get(&mover).is_some_and(|&(_, jumps)| jumps)
    }

    /// The entity that a trigger follows, once that has been spawned.
    pub fn followed(&self, trigger: EntityId) -> Option<EntityId> {
        self.roster.id(self.triggers[self.slot(trigger)].follows?)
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
    #[inline]
    pub fn fraction(&self, event: &Event) -> f64 {
        event.time * self.scenario.tick_rate - f64::from(self.tick)
    }

    /// The largest rounding error to allow in a position near `at`.
    #[inline]
    pub fn rounding(&self, at: DVec3) -> f64 {
        let f32_error = f64::from(f32::EPSILON) * at.abs().max_element() / 2.0;
        16.0 * self.scenario.space.spacing.max(f32_error)
    }
}
