//! What each action of a script does.

use glam::Vec3;

use super::ScriptState;
use crate::model::{
    Agent, Controller, EntityId, EventKind, InputError, Leg, Locomotion, MoveOrder, Presence,
    ReleaseReason, ScriptRun, Task, Volume, WaypointId,
};
use crate::scenario::{Action, Cue, EntityAction, EntityKind, Placement, Selector, limits};
use crate::sim::agents::Agents;
use crate::sim::columns::Due;
use crate::sim::context::TickContext;
use crate::sim::state::SimState;

/// Carries out one tick's actions.
pub(super) struct Executor<'a> {
    pub state: &'a mut SimState,
    pub shared: &'a mut ScriptState,
    /// How many entities this tick's actions have changed or examined.
    pub work: u64,
}

impl Executor<'_> {
    /// False if the script must try this action again in the next tick.
    pub fn attempt(
        &mut self,
        action: Action,
        run: &mut ScriptRun,
        selected: &mut Vec<EntityId>,
    ) -> Result<bool, InputError> {
        self.add_work(1, run)?;
        match action {
            Action::SetFlag(flag, set) => self.set_flag(flag, set, run.subject),
            Action::Wait(ticks) => run.wakes = self.state.cx.tick.saturating_add(ticks),
            Action::Spawn { group, count, placement } => {
                self.spawn(group, count, placement, run)?
            }
            Action::ChangeMap { map, spawn } => self.change_map(map, spawn),
            Action::WaitForMovement(selector) => {
                self.select(selector, run, selected);
                let is_going = |&id: &EntityId| matches!(self.order(id), Some(MoveOrder::Going(_)));
                return Ok(!selected.iter().any(is_going));
            }
            Action::Each(selector, action) => {
                self.select(selector, run, selected);
                if selected.is_empty() {
                    self.skip(run, |_| "its entity is not there".into());
                }
                // A crowd is sent all at once, which borrows the agents' columns only once.
                let cx = &self.state.cx;
                if let EntityAction::MoveTo(waypoint) = action
                    && cx.map().waypoint_position(waypoint).is_some()
                    && selected.first().is_some_and(|&id| cx.kind(id) == EntityKind::Agent)
                {
                    self.order_agents(selected, MoveOrder::Going(waypoint));
                    selected
                        .iter()
                        .for_each(|&id| self.shared.interactions.on_changed(&self.state.cx, id));
                    return self.add_work(0, run).map(|()| true);
                }
                for &id in &*selected {
                    self.apply(action, id, run);
                    self.add_work(0, run)?;
                }
            }
        }
        Ok(true)
    }

    /// Lists the entities that an action applies to, without the removed ones.
    fn select(&mut self, selector: Option<Selector>, run: &ScriptRun, ids: &mut Vec<EntityId>) {
        ids.clear();
        let SimState { cx, entities, .. } = &*self.state;
        match selector {
            Some(selector) => self.shared.members.list((cx, entities), selector, ids),
            None => ids.extend(run.subject.filter(|&id| !entities.read::<Presence>(id).removed)),
        }
        self.work += ids.len() as u64;
    }

    fn add_work(&mut self, work: u64, run: &ScriptRun) -> Result<(), InputError> {
        self.work += work;
        let most = limits::SCRIPT_WORK + 16 * self.state.entities.len() as u64;
        if self.work <= most {
            return Ok(());
        }
        Err(self.over_limit(run, &format!("scripts touch more than {most} entities in one tick")))
    }

    pub fn over_limit(&self, run: &ScriptRun, what: &str) -> InputError {
        let TickContext { tick, scenario, .. } = &self.state.cx;
        let error =
            InputError::new(format!("in tick {tick}, at script {}, {what}", run.script + 1));
        error.in_file(&scenario.name).with_help("look for a script that sets itself off")
    }

    fn skip(&mut self, run: &ScriptRun, why: impl FnOnce(&TickContext) -> String) {
        let cx = &self.state.cx;
        let first = || (format!("in tick {}: {}", cx.tick, why(cx)), 0);
        self.shared.skipped.entry((run.script, run.step)).or_insert_with(first).1 += 1;
    }

    fn set_flag(&mut self, flag: u32, set: bool, subject: Option<EntityId>) {
        let SimState { cx, entities, out, .. } = self.state;
        if std::mem::replace(&mut cx.flags[flag as usize], set) == set {
            return;
        }
        for &group in &self.shared.flagged[flag as usize] {
            let members = self.shared.members.roughly((cx, entities), group);
            out.dirty.extend_from_slice(members);
            self.work += members.len() as u64;
            self.shared.interactions.close();
        }
        if set {
            let by = subject.map(|id| cx.roster.member(id));
            let scripts = cx.scenario.scripts.cued_by(Cue::Flag(flag), by);
            self.shared.cued.extend(scripts.map(|script| (script, subject)));
        }
    }

    fn spawn(
        &mut self,
        group: u32,
        count: u32,
        placement: Placement,
        run: &ScriptRun,
    ) -> Result<(), InputError> {
        if let Placement::Waypoint(waypoint) = placement
            && self.waypoint(waypoint, run).is_none()
        {
            return Ok(());
        }
        if u64::from(self.state.cx.roster.len()) + u64::from(count) > self.shared.most_entities {
            let what = format!("scripts spawn more than {} entities", limits::SPAWNED);
            return Err(self.over_limit(run, &what));
        }
        let ids = self.state.cx.roster.add(group, count);
        self.state.populate(ids, placement);
        for (id, _) in ids.members() {
            self.log(id, EventKind::Spawn);
            self.shared.interactions.on_changed(&self.state.cx, id);
        }
        self.state.reserve();
        Ok(())
    }

    fn change_map(&mut self, map: u32, spawn: WaypointId) {
        let everyone = (0..self.state.cx.roster.len()).map(EntityId);
        let nodes = self.state.cx.scenario.maps[map as usize].routes.all_nodes().len();
        self.work += (everyone.len() + nodes) as u64;
        let SimState { cx, entities, out, claiming, .. } = self.state;
        Agents::with(entities, |agents| {
            let ids = everyone.clone().filter(|&id| cx.kind(id) == EntityKind::Agent);
            ids.for_each(|id| claiming.release(cx, agents, out, id, ReleaseReason::Map));
        });
        for id in everyone.clone() {
            if let Some(MoveOrder::Going(_)) = self.order(id) {
                self.set_order(id, MoveOrder::Staying);
            }
        }
        let SimState { cx, entities, claiming, pathing, .. } = self.state;
        cx.map = map;
        pathing.iter_mut().for_each(|pathing| pathing.on_map_changed(cx));
        self.shared.interactions.close();
        claiming.load_routes(cx, entities);
        let at = cx.map().waypoint_position(spawn).expect("it was checked at load");
        for id in everyone {
            let SimState { cx, entities, .. } = self.state;
            if cx.kind(id) == EntityKind::Agent && !entities.read::<Presence>(id).removed {
                self.teleport(id, spawn, at);
            }
        }
    }

    fn apply(&mut self, action: EntityAction, id: EntityId, run: &ScriptRun) {
        let SimState { cx, entities, out, racing, triggers, .. } = self.state;
        let is_out_of_race = matches!(action, EntityAction::MoveTo(_) | EntityAction::Reset(_))
            && cx.kind(id) == EntityKind::Vehicle
            && racing.is_out(entities, id);
        let refusal = action.refusal(cx.group(id));
        if let Some(reason) = refusal.or(is_out_of_race.then_some("is no longer racing")) {
            return self.skip(run, |cx| format!("`{}` {reason}", cx.name(id)));
        }
        match action {
            EntityAction::SetHidden(hidden) => {
                entities.get::<&mut Presence>(id).hidden = hidden;
                out.dirty.push(id);
            }
            EntityAction::Remove => {
                let presence = entities.get::<&mut Presence>(id);
                presence.removed = true;
                self.shared.members.on_removed(presence.group);
                out.dirty.push(id);
            }
            EntityAction::SetUncollidable(uncollidable) => {
                entities.get::<&mut Presence>(id).uncollidable = uncollidable;
                if cx.kind(id) == EntityKind::Trigger {
                    triggers.on_changed(id);
                }
            }
            EntityAction::MoveTo(waypoint) => {
                if self.waypoint(waypoint, run).is_some() {
                    self.set_order(id, MoveOrder::Going(waypoint));
                }
            }
            EntityAction::Resume => {
                if self.order(id).is_some_and(|order| order != MoveOrder::None) {
                    self.set_order(id, MoveOrder::None);
                }
            }
            EntityAction::Teleport(waypoint) => {
                if let Some(at) = self.waypoint(waypoint, run) {
                    self.teleport(id, waypoint, at);
                }
            }
            EntityAction::Interact { reach } => return self.interact(id, reach),
            EntityAction::Reset(at) => out.events.push(racing.reset(cx, entities, id, at)),
        }
        self.shared.interactions.on_changed(&self.state.cx, id);
    }

    /// The waypoint's position. If the current map lacks it, records the action as skipped.
    fn waypoint(&mut self, waypoint: WaypointId, run: &ScriptRun) -> Option<Vec3> {
        let at = self.state.cx.map().waypoint_position(waypoint);
        if at.is_none() {
            self.skip(run, |cx| {
                format!("this map has no waypoint `{}`", cx.scenario.waypoint_name(waypoint))
            });
        }
        at
    }

    /// `None` for an entity that cannot be sent anywhere.
    fn order(&mut self, id: EntityId) -> Option<MoveOrder> {
        self.locomotion(id).map(|locomotion| locomotion.order)
    }

    fn locomotion(&mut self, id: EntityId) -> Option<&mut Locomotion> {
        match self.state.entities.get::<(Option<&mut Agent>, Option<&mut Controller>)>(id) {
            (Some(agent), _) => Some(&mut agent.locomotion),
            (_, Some(Controller::Driver(driver))) => Some(&mut driver.locomotion),
            _ => None,
        }
    }

    fn set_order(&mut self, id: EntityId, order: MoveOrder) {
        if self.state.cx.kind(id) == EntityKind::Agent {
            return self.order_agents(&[id], order);
        }
        self.locomotion(id).expect("it can be sent").order = order;
        let SimState { cx, entities, racing, .. } = self.state;
        racing.redirect(cx, entities, id, None);
    }

    fn order_agents(&mut self, ids: &[EntityId], order: MoveOrder) {
        let SimState { cx, entities, out, claiming, .. } = self.state;
        Agents::with(entities, |agents| {
            for &id in ids {
                agents.get(id).0.locomotion.order = order;
                claiming.release(cx, agents, out, id, ReleaseReason::Script);
                claiming.leave_queue(cx, agents.get(id).0, id);
                claiming.on_ready(id);
            }
        });
        self.restart_walks(ids, None);
    }

    fn teleport(&mut self, id: EntityId, waypoint: WaypointId, at: Vec3) {
        let SimState { cx, entities, racing, triggers, .. } = self.state;
        match cx.kind(id) {
            EntityKind::Agent => {
                self.restart_walks(&[id], Some(at));
                self.state.claiming.on_moved(&self.state.cx, &self.state.entities, id);
            }
            EntityKind::Vehicle => racing.redirect(cx, entities, id, Some(at)),
            EntityKind::Trigger => {
                let at = cx.group(id).start_position(0, Placement::Waypoint(waypoint), cx.map());
                *entities.get::<&mut Volume>(id) = cx.scenario.volume(cx.group(id), at);
                triggers.on_changed(id);
            }
        }
        self.log(id, EventKind::Teleport(waypoint));
    }

    /// Restarts each agent towards its goal, if it has one. Given `from`, teleports it there first.
    fn restart_walks(&mut self, ids: &[EntityId], from: Option<Vec3>) {
        let SimState { cx, entities, pathing, .. } = self.state;
        let mut inactive = Vec::new();
        Agents::with(entities, |agents| {
            for &id in ids {
                let is_active = agents.is_active(id);
                let (agent, motion, row) = agents.get(id);
                agent.locomotion.starting = matches!(
                    (agent.task, agent.locomotion.order),
                    (Task::Patrolling { .. }, _) | (_, MoveOrder::Going(_))
                );
                let mut leg = Leg::standing(from.unwrap_or(motion.position(row)));
                if agent.locomotion.starting {
                    leg.due = cx.tick;
                    inactive.extend((!is_active).then_some(id));
                    pathing.iter_mut().for_each(|pathing| pathing.on_restarted(id));
                }
                motion.set_position(row, leg.anchor);
                motion.set_leg(row, leg);
            }
        });
        // Their clocks have stopped.
        for id in inactive {
            entities.get::<&mut Due>(id).0 = entities.local_tick(id, cx.tick);
        }
    }

    fn interact(&mut self, id: EntityId, reach: f32) {
        let ScriptState { interactions, members, .. } = self.shared;
        let world = (&self.state.cx, &self.state.entities);
        if let Some(other) = interactions.nearest(world, members, (id, reach), &mut self.work) {
            self.log(id, EventKind::Interact(other));
        }
    }

    fn log(&mut self, id: EntityId, kind: EventKind) {
        self.state.out.events.push(self.state.cx.event(id, kind));
    }
}
