//! The initial state of each entity.

use glam::{Quat, Vec3};

use super::MoveContext;
use crate::model::{
    Agent, Choices, Controller, Driver, EntityId, EntityRecord, Leg, Locomotion, NEVER, Progress,
    Role, Task, Vehicle,
};
use crate::race::facing;
use crate::scenario::{AgentParams, Control, EntityKind, Group, Member, Placement, START};

impl MoveContext<'_> {
    /// The record of a new entity, which must already be on the roster.
    pub fn initial_record(
        &self,
        id: EntityId,
        member: Member,
        placement: Placement,
    ) -> EntityRecord {
        let (scenario, index) = (self.scenario, member.index);
        let group = scenario.group(member.group);
        let place = group.start_position(index, placement, self.map);
        let at = place.map(|at| scenario.space.to_simulation(at));
        let role = match group.kind() {
            EntityKind::Agent => {
                let AgentParams { speed, hold, rest } = group.agent(index, scenario.tick_rate);
                let (locomotion, position) = (Locomotion::new(speed), at.unwrap_or_default());
                let agent =
                    Agent { locomotion, task: Task::Idle, until: self.now.tick, hold, rest };
                Role::Agent { position, leg: Leg::standing(position), agent }
            }
            EntityKind::Vehicle => Role::Vehicle(self.new_vehicle(id, group, index, at)),
            EntityKind::Trigger => Role::Trigger(scenario.volume(group, place)),
        };
        EntityRecord { presence: group.presence(member.group), role }
    }

    fn new_vehicle(&self, id: EntityId, group: &Group, index: u32, at: Option<Vec3>) -> Vehicle {
        let tick = self.now.tick;
        let mut progress = Progress::new(tick, self.now.time(0.0));
        let (position, rotation, controller, due) = if let Some(recording) = group.recording(index)
        {
            let pose = recording.pose(0, &self.scenario.space);
            (pose.position, pose.rotation, Controller::Recording { index, start: tick }, tick)
        } else {
            let (speed, side) = group.driver(index).unwrap_or_default();
            let (position, next_point) = self.start_point(id, group, side, at);
            let driver = Driver {
                locomotion: Locomotion { starting: true, ..Locomotion::new(speed) },
                next_point,
                laps: 0,
                side,
            };
            let rotation = self.first_facing(id, driver, position).unwrap_or_default();
            if let Some(Control::Caller) = group.control() {
                (position, rotation, Controller::Caller(None), NEVER)
            } else {
                progress.uncredited_since = self.arrival_tick(&driver, position, tick);
                (position, rotation, Controller::Driver(driver), tick)
            }
        };
        let choices = self.scenario.race().branching.then(Choices::default);
        let leg = Leg::standing_until(position, due);
        Vehicle { position, rotation, home: position, leg, controller, progress, choices }
    }

    /// Where a driver starts, and the point that it heads for.
    fn start_point(&self, id: EntityId, group: &Group, side: f32, at: Option<Vec3>) -> (Vec3, u32) {
        let course = self.scenario.race();
        let first = self.next_node(id, 0, START);
        match at {
            Some(at) if course.is_track() && !course.rolling => {
                (at, course.segments.nearest(&course.line, at))
            }
            Some(at) => (at, first),
            None if course.starts_behind_first() => {
                let (line, onward) =
                    (course.node(first).checkpoint, course.node(self.next_node(id, 0, first)));
                let along = line
                    .normal
                    .unwrap_or((onward.checkpoint.centre - line.centre).normalize_or(Vec3::X));
                let forward = group.wheels().map(|wheel| wheel.x);
                let wheelbase = forward.into_iter().fold(f32::MIN, f32::max)
                    - forward.into_iter().fold(f32::MAX, f32::min);
                // A vehicle that is a single point must still start behind the line.
                let back = if wheelbase > 0.0 { 2.0 * wheelbase } else { line.finite_radius() };
                (course.line[first as usize].at(side) - along * back, first)
            }
            None => {
                let mut last = if course.branching { first } else { course.nodes.len() as u32 - 1 };
                while !course.node(last).ends_lap {
                    last = self.next_node(id, 0, last);
                }
                let point = course.line[if course.is_stage { START } else { last } as usize];
                (point.at(side), if course.is_track() { point.next } else { first })
            }
        }
    }

    /// The rotation that faces the first move of a driver standing `at`.
    pub fn first_facing(&self, id: EntityId, mut driver: Driver, at: Vec3) -> Option<Quat> {
        (0..8).find_map(|_| {
            let rotation = facing(self.goal(&driver) - at);
            self.pass_point(id, &mut driver);
            rotation
        })
    }

    /// The tick by which a driver that leaves `from` in `tick` reaches its goal.
    pub fn arrival_tick(&self, driver: &Driver, from: Vec3, tick: u32) -> u32 {
        let ticks =
            f64::from(self.goal(driver).distance(from) / driver.locomotion.speed) * self.now.rate;
        tick.saturating_add(ticks as u32).saturating_add(1)
    }
}
