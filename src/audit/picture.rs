//! The audit's own picture of the world, built from the scenario and the events alone.

use std::collections::HashMap;
use std::sync::Arc;

use crate::model::{
    Area, EntityId, EntityRecord, Errand, Event, NEVER, Pilot, ReleaseReason, Role, Span, Status,
    Task, WorldRecord,
};
use crate::scenario::{
    AgentDraw, EntityKind, Group, Map, Member, Placement, Roster, START, Scenario,
};

pub(super) struct Picture {
    pub scenario: Arc<Scenario>,
    /// The tick being judged.
    pub tick: u32,
    pub map: u32,
    pub flags: Vec<bool>,
    pub race_closed: bool,
    pub roster: Roster,
    /// By id.
    pub entries: Vec<Entry>,
    /// Each kind in id order.
    pub walkers: Vec<Walker>,
    pub racers: Vec<Racer>,
    pub traps: Vec<Trap>,
    /// For a vehicle that has come to a fork in this lap, the stations that it has taken there.
    pub forks: HashMap<EntityId, Vec<u32>>,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub kind: EntityKind,
    pub status: Status,
    pub hidden: bool,
    pub uncollidable: bool,
    pub removed: bool,
    /// Its place among those of its kind.
    pub slot: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Walker {
    pub id: EntityId,
    pub task: Task,
    /// When its hold, or its rest, ends.
    pub until: u32,
    pub errand: Errand,
}

#[derive(Clone, Copy)]
pub(super) struct Racer {
    pub id: EntityId,
    pub station: u32,
    pub laps: u32,
    pub cur: u16,
    pub finished: bool,
    /// The tick in which it last ended a lap.
    pub lap_tick: u32,
    /// The tick at which its recording would have begun, had it never paused.
    pub start: u32,
    pub asleep_since: u32,
    pub errand: Errand,
}

/// A trigger.
#[derive(Clone, Copy)]
pub(super) struct Trap {
    pub id: EntityId,
    /// Relative to the entity that it follows, if there is one.
    pub area: Area,
    pub follows: Option<Member>,
}

impl Picture {
    pub fn new(scenario: Arc<Scenario>) -> Self {
        let roster = scenario.roster();
        let mut picture = Self {
            tick: 0,
            map: 0,
            flags: vec![false; scenario.flag_names.len()],
            race_closed: false,
            entries: Vec::with_capacity(roster.len() as usize),
            walkers: Vec::with_capacity(scenario.count(EntityKind::Agent)),
            racers: Vec::with_capacity(scenario.count(EntityKind::Vehicle)),
            traps: Vec::new(),
            forks: HashMap::new(),
            roster: Roster::of(&scenario.groups, &[]),
            scenario,
        };
        for span in roster.spans() {
            picture.admit(span.group, span.count, picture.scenario.group(span.group).placement);
        }
        picture
    }

    pub fn resumed(
        scenario: Arc<Scenario>,
        world: &WorldRecord,
        record: impl Fn(EntityId) -> EntityRecord,
    ) -> Self {
        let mut picture = Self::new(scenario);
        for span in &world.spans[picture.roster.spans().len()..] {
            picture.admit(span.group, span.count, Placement::Usual);
        }
        (picture.tick, picture.map, picture.race_closed) =
            (world.tick, world.map, world.race_closed);
        picture.flags.clone_from(&world.flags);
        for id in (0..picture.roster.len()).map(EntityId) {
            picture.adopt(id, record(id));
        }
        picture
    }

    pub fn admit(&mut self, number: u32, count: u32, placement: Placement) -> Span {
        let (span, scenario) = (self.roster.add(number, count), Arc::clone(&self.scenario));
        let (group, tick, errand) = (scenario.group(number), self.tick, Errand::None);
        for (id, index) in span.members() {
            let after = match group.kind() {
                EntityKind::Agent => {
                    self.walkers.push(Walker { id, task: Task::Idle, until: tick, errand });
                    self.walkers.len()
                }
                EntityKind::Vehicle => {
                    let (station, lap_tick, start) = (START, NEVER, tick);
                    let racer = Racer {
                        id,
                        station,
                        laps: 0,
                        cur: 0,
                        finished: false,
                        lap_tick,
                        start,
                        asleep_since: 0,
                        errand,
                    };
                    self.racers.push(racer);
                    self.racers.len()
                }
                EntityKind::Trigger => {
                    let area = scenario.zone(group, group.place(index, placement, self.map())).area;
                    self.traps.push(Trap { id, area, follows: group.followed(index) });
                    self.traps.len()
                }
            };
            let Group { hidden, uncollidable, .. } = *group;
            let (kind, status, slot) = (group.kind(), Status::Active, after as u32 - 1);
            self.entries.push(Entry { kind, status, hidden, uncollidable, removed: false, slot });
        }
        span
    }

    fn adopt(&mut self, id: EntityId, EntityRecord { presence, role }: EntityRecord) {
        let entry = &mut self.entries[id.index()];
        (entry.status, entry.hidden) = (presence.status, presence.hidden);
        (entry.uncollidable, entry.removed) = (presence.uncollidable, presence.removed);
        let slot = entry.slot as usize;
        match role {
            Role::Agent { agent, .. } => {
                self.walkers[slot] = Walker {
                    id,
                    task: agent.task,
                    until: agent.until,
                    errand: agent.stride.errand,
                };
            }
            Role::Vehicle(vehicle) => {
                let (racer, progress) = (&mut self.racers[slot], vehicle.progress);
                (racer.station, racer.laps, racer.cur) =
                    (progress.station, progress.laps, progress.cur);
                (racer.finished, racer.asleep_since) = (progress.finished, presence.asleep_since);
                match vehicle.pilot {
                    Pilot::Driver(driver) => racer.errand = driver.stride.errand,
                    Pilot::Recording { start, .. } => racer.start = start,
                    Pilot::Caller(_) => {}
                }
                let choices = vehicle.choices.filter(|choices| choices.laps == progress.laps);
                self.forks.extend(choices.map(|choices| (id, choices.taken)));
            }
            Role::Trigger(zone) => self.traps[slot].area = zone.area,
        }
    }

    pub fn map(&self) -> &Map {
        &self.scenario.maps[self.map as usize]
    }

    pub fn name(&self, id: EntityId) -> String {
        self.roster.name(&self.scenario.groups, id)
    }

    pub fn entry(&self, id: EntityId) -> Entry {
        self.entries[id.index()]
    }

    pub fn slot(&self, id: EntityId) -> usize {
        self.entry(id).slot as usize
    }

    /// An entity's group, and its index there.
    pub fn group(&self, id: EntityId) -> (&Group, u32) {
        let member = self.roster.member(id);
        (self.scenario.group(member.group), member.index)
    }

    pub fn draw(&self, agent: EntityId) -> AgentDraw {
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

    pub fn errand(&mut self, id: EntityId) -> Option<&mut Errand> {
        let slot = self.slot(id);
        match self.entry(id).kind {
            EntityKind::Agent => Some(&mut self.walkers[slot].errand),
            EntityKind::Vehicle => Some(&mut self.racers[slot].errand),
            EntityKind::Trigger => None,
        }
    }

    /// Whether a vehicle can still be credited, when it is active.
    pub fn is_racing(&self, vehicle: EntityId) -> bool {
        !self.race_closed && !self.racers[self.slot(vehicle)].finished
    }

    /// Whether everything ignores this trigger.
    pub fn is_ignored(&self, trigger: EntityId) -> bool {
        let lost = |followed| {
            let followed = self.roster.id(followed).map(|id| self.entry(id));
            followed.is_none_or(|entry| entry.uncollidable || entry.removed)
        };
        self.entry(trigger).uncollidable || self.traps[self.slot(trigger)].follows.is_some_and(lost)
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
