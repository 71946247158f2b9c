//! What each action of a script does.

use std::sync::Arc;

use glam::Vec3;

use crate::model::{
    Agent, Controller, EntityId, Error, EventKind, Locomotion, MoveOrder, Presence, ReleaseReason,
    ScriptRun, Status, Task, Volume, WaypointId,
};
use crate::scenario::{Cue, EntityAction, EntityKind, Placement, Selector, limits};
use crate::sim::columns::Due;
use crate::sim::simulation::Simulation;

impl Simulation {
    pub(super) fn set_flag(&mut self, flag: u32, set: bool, subject: Option<EntityId>) {
        if std::mem::replace(&mut self.flags[flag as usize], set) == set {
            return;
        }
        let before = self.out.dirty.len();
        for &group in &self.scripting.flagged[flag as usize] {
            self.out.dirty.extend(self.roster.ids(Selector::Group(group)));
        }
        self.scripting.work += (self.out.dirty.len() - before) as u64;
        if set {
            let scripts = self
                .scenario
                .scripts
                .cued_by(Cue::Flag(flag), subject.map(|id| self.roster.member(id)));
            self.scripting.cued.extend(scripts.map(|script| (script, subject)));
        }
    }

    pub(super) fn spawn(
        &mut self,
        group: u32,
        count: u32,
        placement: Placement,
        run: &ScriptRun,
    ) -> Result<(), Error> {
        if let Placement::Waypoint(waypoint) = placement
            && self.find(waypoint, run).is_none()
        {
            return Ok(());
        }
        if u64::from(self.roster.len()) + u64::from(count) > self.scripting.most_entities {
            return Err(
                self.runaway(run, &format!("scripts spawn more than {} entities", limits::SPAWNED))
            );
        }
        let span = self.roster.add(group, count);
        self.populate(span, placement);
        span.members().for_each(|(id, _)| self.log(id, EventKind::Spawn));
        self.reserve();
        Ok(())
    }

    pub(super) fn change_map(&mut self, map: u32, spawn: WaypointId) {
        let everyone = (0..self.roster.len()).map(EntityId);
        self.scripting.work += everyone.len() as u64
            + self.scenario.maps[map as usize].routes.all_nodes().len() as u64;
        for id in everyone.clone() {
            if self.kind(id) == EntityKind::Agent {
                self.release(id, ReleaseReason::Map);
            }
            if let Some(MoveOrder::Going(_)) = self.order(id) {
                self.set_order(id, MoveOrder::Staying);
            }
        }
        self.map = map;
        self.load_routes();
        let at = self.map().waypoint_position(spawn).expect("it was checked at load");
        for id in everyone {
            if self.kind(id) == EntityKind::Agent && !self.entities.read::<Presence>(id).removed {
                self.teleport(id, spawn, at);
            }
        }
    }

    pub(super) fn apply(&mut self, verb: EntityAction, id: EntityId, run: &ScriptRun) {
        let mut refusal =
            verb.refusal(self.scenario.group(self.entities.read::<Presence>(id).group));
        if matches!(verb, EntityAction::MoveTo(_) | EntityAction::Reset(_))
            && self.kind(id) == EntityKind::Vehicle
            && self.is_out_of_race(id)
        {
            refusal = refusal.or(Some("is no longer racing"));
        }
        if let Some(reason) = refusal {
            return self.skip(run, |simulation| format!("`{}` {reason}", simulation.name(id)));
        }
        match verb {
            EntityAction::SetHidden(hidden) => {
                self.change_presence(id, |presence| presence.hidden = hidden)
            }
            EntityAction::Remove => self.change_presence(id, |presence| presence.removed = true),
            EntityAction::SetUncollidable(uncollidable) => {
                self.entities.get::<&mut Presence>(id).uncollidable = uncollidable;
                self.triggers.stale |= self.kind(id) == EntityKind::Trigger;
            }
            EntityAction::MoveTo(waypoint) => {
                if self.find(waypoint, run).is_some() {
                    self.set_order(id, MoveOrder::Going(waypoint));
                }
            }
            EntityAction::Resume
                if self.order(id).is_some_and(|order| order != MoveOrder::None) =>
            {
                self.set_order(id, MoveOrder::None)
            }
            EntityAction::Resume => {}
            EntityAction::Teleport(waypoint) => {
                if let Some(at) = self.find(waypoint, run) {
                    self.teleport(id, waypoint, at);
                }
            }
            EntityAction::Interact { reach } => self.interact(id, reach),
            EntityAction::Reset(checkpoint) => self.reset(id, checkpoint),
        }
    }

    /// Skips the action if the waypoint is not on the current map.
    fn find(&mut self, waypoint: WaypointId, run: &ScriptRun) -> Option<Vec3> {
        let waypoint_position = self.map().waypoint_position(waypoint);
        if waypoint_position.is_none() {
            self.skip(run, |simulation| {
                format!(
                    "this map has no waypoint `{}`",
                    simulation.scenario.waypoint_name(waypoint)
                )
            });
        }
        waypoint_position
    }

    fn change_presence(&mut self, id: EntityId, change: impl FnOnce(&mut Presence)) {
        change(self.entities.get::<&mut Presence>(id));
        self.out.dirty.push(id);
    }

    /// `None` for an entity that cannot be sent anywhere.
    pub(super) fn order(&mut self, id: EntityId) -> Option<MoveOrder> {
        self.locomotion(id).map(|locomotion| locomotion.order)
    }

    fn locomotion(&mut self, id: EntityId) -> Option<&mut Locomotion> {
        match self.entities.get::<(Option<&mut Agent>, Option<&mut Controller>)>(id) {
            (Some(agent), _) => Some(&mut agent.locomotion),
            (_, Some(Controller::Driver(driver))) => Some(&mut driver.locomotion),
            _ => None,
        }
    }

    fn set_order(&mut self, id: EntityId, order: MoveOrder) {
        self.locomotion(id).expect("it can be sent").order = order;
        if self.kind(id) == EntityKind::Vehicle {
            return self.redirect(id, None);
        }
        self.release(id, ReleaseReason::Script);
        self.leave_queue(id);
        self.claiming.joining.push(id);
        self.restart_walk(id, None);
    }

    fn teleport(&mut self, id: EntityId, waypoint: WaypointId, at: Vec3) {
        match self.kind(id) {
            EntityKind::Agent => self.restart_walk(id, Some(at)),
            EntityKind::Vehicle => self.redirect(id, Some(at)),
            EntityKind::Trigger => {
                let group = self.scenario.group(self.roster.member(id).group);
                let at = group.place(0, Placement::Waypoint(waypoint), self.map());
                *self.entities.get::<&mut Volume>(id) = self.scenario.zone(group, at);
                self.triggers.stale = true;
            }
        }
        self.log(id, EventKind::Teleport(waypoint));
    }

    /// An agent walks on to its goal, if it has one, from where it stands or `from` somewhere else.
    fn restart_walk(&mut self, id: EntityId, from: Option<Vec3>) {
        self.entities.stand(id, from);
        let tick = self.own_tick(id);
        let (agent, due) = self.entities.get::<(&mut Agent, &mut Due)>(id);
        agent.locomotion.starting = matches!(
            (agent.task, agent.locomotion.order),
            (Task::Patrolling { .. }, _) | (_, MoveOrder::Going(_))
        );
        if agent.locomotion.starting {
            due.0 = tick;
        }
        if let Task::Waiting { since } = agent.task {
            self.move_waiter(id, since);
        }
    }

    /// Finds the nearest entity within reach that has an interact script. Ties go by id.
    fn interact(&mut self, id: EntityId, reach: f32) {
        if !self.can_interact(id) {
            return;
        }
        self.move_followers();
        let (scenario, at) = (Arc::clone(&self.scenario), self.entities.centre(id));
        let mut looked_at = 0;
        let others = scenario
            .scripts
            .interactive()
            .flat_map(|who| self.roster.ids(who))
            .inspect(|_| looked_at += 1);
        let near = others.filter(|&other| other != id).filter_map(|other| {
            let distance = self.entities.centre(other).distance_squared(at);
            (distance <= reach * reach && self.can_interact(other))
                .then_some((distance.to_bits(), other))
        });
        if let Some((_, other)) = near.min() {
            self.log(id, EventKind::Interact(other));
        }
        self.scripting.work += looked_at;
    }

    /// Active, and not on its way out by an earlier action of this tick.
    fn can_interact(&self, id: EntityId) -> bool {
        let presence: Presence = self.entities.read(id);
        let ignored = self.kind(id) == EntityKind::Trigger && self.is_ignored(id);
        presence.status == Status::Active && self.absence(presence).is_none() && !ignored
    }
}
