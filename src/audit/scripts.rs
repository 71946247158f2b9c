//! The understudy: a second, plain run of the scripts on the audit's own picture. What it logs must
//! be what the engine logged, and what it changes is what the other checkers then hold the engine to.

use std::mem::{replace, take};
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::claims::ClaimChecker;
use super::findings::Findings;
use super::laps;
use super::shadow::ShadowWorld;
use crate::model::{
    EntityId, Event, EventKind, MoveOrder, ReleaseReason, Rule, ScriptRun, TickView, WaypointId,
    WorldRecord,
};
use crate::scenario::{Action, Cue, EntityAction, EntityKind, Placement, START, Selector};

#[derive(Default)]
pub(super) struct ScriptChecker {
    runs: Vec<ScriptRun>,
    cued: Vec<(u32, Option<EntityId>)>,
    /// What library calls did just before a snapshot.
    pending: Vec<Event>,
}

/// What one tick's scripts have done.
#[derive(Default)]
pub(super) struct Changes {
    /// Entities whose status may have to change.
    pub touched: Vec<EntityId>,
    /// Where each entity that was moved ended up, in id order.
    pub placed: Vec<(EntityId, Option<Vec3>)>,
}

struct Interpreter<'a> {
    shadow: &'a mut ShadowWorld,
    claims: &'a mut ClaimChecker,
    cued: &'a mut Vec<(u32, Option<EntityId>)>,
    view: &'a dyn TickView,
    changes: Changes,
    /// The events that the engine must have logged. An interaction is `None` where the audit cannot
    /// tell with whom, if anyone.
    expected: Vec<(EntityId, Option<EventKind>)>,
}

impl ScriptChecker {
    pub fn resumed(world: WorldRecord) -> Self {
        Self { runs: world.runs, cued: world.cued, pending: world.pending }
    }

    pub fn check(
        &mut self,
        shadow: &mut ShadowWorld,
        claims: &mut ClaimChecker,
        view: &dyn TickView,
        findings: &mut Findings,
    ) -> Changes {
        let (scenario, tick) = (Arc::clone(&shadow.scenario), shadow.tick);
        let mut starting = take(&mut self.cued);
        starting.extend(
            scenario
                .scripts
                .timed
                .iter()
                .filter(|timed| timed.starts_in(tick))
                .map(|timed| (timed.script, None)),
        );
        starting.sort();
        starting.dedup();
        self.runs.extend(starting.into_iter().map(|(script, subject)| ScriptRun {
            script,
            step: 0,
            subject,
            wakes: tick,
        }));

        let expected =
            self.pending.drain(..).map(|event| (event.entity, Some(event.kind))).collect();
        let mut interpreter = Interpreter {
            shadow,
            claims,
            cued: &mut self.cued,
            view,
            changes: Changes::default(),
            expected,
        };
        self.runs.retain_mut(|run| {
            let actions = &scenario.scripts.list[run.script as usize].actions[run.step as usize..];
            let done = actions
                .iter()
                .take_while(|&&action| run.wakes <= tick && interpreter.act(action, run))
                .count();
            run.step += done as u32;
            done < actions.len()
        });
        interpreter.compare(findings)
    }

    pub fn take_cues(&mut self, shadow: &ShadowWorld, events: &[Event]) {
        for event in events.iter().filter(|_| shadow.scenario.scripts.listen()) {
            if let Some(cue) = Cue::of(event.kind, &shadow.roster) {
                let scripts =
                    shadow.scenario.scripts.cued_by(cue, Some(shadow.roster.member(event.entity)));
                self.cued.extend(scripts.map(|script| (script, Some(event.entity))));
            }
        }
    }
}

impl Interpreter<'_> {
    /// False if the script must wait here.
    fn act(&mut self, action: Action, run: &mut ScriptRun) -> bool {
        match action {
            Action::Wait(ticks) => run.wakes = self.shadow.tick.saturating_add(ticks),
            Action::WaitForMovement(who) => {
                let mut awaited = self.present(who, run).into_iter();
                return !awaited
                    .any(|id| matches!(self.shadow.order(id), Some(MoveOrder::Going(_))));
            }
            Action::SetFlag(flag, set) => self.set_flag(flag, set, run.subject),
            Action::Spawn { placement: Placement::Waypoint(waypoint), .. }
                if self.shadow.map().waypoint_position(waypoint).is_none() => {}
            Action::Spawn { group, count, placement } => {
                for (id, _) in self.shadow.admit(group, count, placement).members() {
                    self.changes.touched.push(id);
                    self.expected.push((id, Some(EventKind::Spawn)));
                }
            }
            Action::ChangeMap { map, spawn } => self.change_map(map, spawn),
            Action::Each(who, verb) => {
                self.present(who, run).into_iter().for_each(|id| self.apply(verb, id))
            }
        }
        true
    }

    fn present(&self, who: Option<Selector>, run: &ScriptRun) -> Vec<EntityId> {
        let ids: Vec<_> = who
            .map_or(run.subject.into_iter().collect(), |who| self.shadow.roster.ids(who).collect());
        ids.into_iter().filter(|&id| !self.shadow.entry(id).removed).collect()
    }

    fn set_flag(&mut self, flag: u32, set: bool, subject: Option<EntityId>) {
        let ShadowWorld { scenario, roster, flags, .. } = self.shadow;
        if replace(&mut flags[flag as usize], set) == set {
            return;
        }
        let groups =
            (0..).zip(&scenario.groups).filter(|(_, group)| group.existence_flag == Some(flag));
        self.changes
            .touched
            .extend(groups.flat_map(|(group, _)| roster.ids(Selector::Group(group))));
        let scripts =
            scenario.scripts.cued_by(Cue::Flag(flag), subject.map(|id| roster.member(id)));
        self.cued.extend(scripts.filter(|_| set).map(|script| (script, subject)));
    }

    fn change_map(&mut self, map: u32, spawn: WaypointId) {
        let agents: Vec<EntityId> =
            self.shadow.agents.iter().map(|shadow_agent| shadow_agent.id).collect();
        agents.iter().for_each(|&agent| self.release(agent, ReleaseReason::Map));
        for id in (0..self.shadow.roster.len()).map(EntityId) {
            if let Some(order @ MoveOrder::Going(_)) = self.shadow.order(id) {
                *order = MoveOrder::Staying;
            }
        }
        self.shadow.map = map;
        self.claims.load_map(self.shadow);
        for agent in agents {
            if !self.shadow.entry(agent).removed {
                self.apply(EntityAction::Teleport(spawn), agent);
            }
        }
    }

    fn release(&mut self, agent: EntityId, reason: ReleaseReason) {
        if let Some(route) = self.claims.release(self.shadow, agent, reason) {
            self.expected.push((
                agent,
                Some(EventKind::Release { route: self.shadow.map().route_id(route), reason }),
            ));
        }
    }

    fn apply(&mut self, verb: EntityAction, id: EntityId) {
        let (kind, slot) = (self.shadow.entry(id).kind, self.shadow.slot(id));
        let raced_out = kind == EntityKind::Vehicle && !self.shadow.is_racing(id);
        let skipped = match verb {
            EntityAction::MoveTo(waypoint) => {
                raced_out || self.shadow.map().waypoint_position(waypoint).is_none()
            }
            EntityAction::Teleport(waypoint) => {
                self.shadow.map().waypoint_position(waypoint).is_none()
            }
            EntityAction::Reset(_) => raced_out,
            _ => false,
        };
        if skipped || verb.refusal(self.shadow.group(id).0).is_some() {
            return;
        }
        self.changes.touched.push(id);
        let entry = &mut self.shadow.entities[id.index()];
        match verb {
            EntityAction::SetHidden(hidden) => entry.hidden = hidden,
            EntityAction::SetUncollidable(uncollidable) => entry.uncollidable = uncollidable,
            EntityAction::Remove => entry.removed = true,
            EntityAction::Resume => {
                self.shadow.order(id).into_iter().for_each(|order| *order = MoveOrder::None)
            }
            EntityAction::MoveTo(waypoint) => {
                self.shadow
                    .order(id)
                    .into_iter()
                    .for_each(|order| *order = MoveOrder::Going(waypoint));
                if kind == EntityKind::Agent {
                    self.release(id, ReleaseReason::Script);
                    self.claims.leave_queue(self.shadow, id);
                }
            }
            EntityAction::Teleport(waypoint) => {
                if kind == EntityKind::Trigger {
                    let group = self.shadow.group(id).0;
                    let at = group.place(0, Placement::Waypoint(waypoint), self.shadow.map());
                    self.shadow.triggers[slot].area = self.shadow.scenario.volume(group, at).area;
                } else {
                    self.changes.placed.push((id, self.shadow.map().waypoint_position(waypoint)));
                }
                self.expected.push((id, Some(EventKind::Teleport(waypoint))));
            }
            EntityAction::Reset(checkpoint) => {
                checkpoint
                    .into_iter()
                    .for_each(|checkpoint| laps::reset(self.shadow, id, checkpoint));
                let node = Some(self.shadow.vehicles[slot].node).filter(|&node| node != START);
                let checkpoint = node.map(|node| self.shadow.scenario.race().node(node).checkpoint);
                self.changes.placed.push((id, checkpoint.map(|checkpoint| checkpoint.centre)));
                self.expected
                    .push((id, Some(EventKind::Reset(checkpoint.map(|checkpoint| checkpoint.id)))));
            }
            EntityAction::Interact { reach } => self.interact(id, reach.into()),
        }
    }

    fn interact(&mut self, id: EntityId, reach: f64) {
        let shadow = &*self.shadow;
        let able = |id| {
            let ignored = shadow.entry(id).kind == EntityKind::Trigger && shadow.is_ignored(id);
            shadow.is_active(id) && shadow.absence(id).is_none() && !ignored
        };
        if !able(id) {
            return;
        }
        // The poses are those after all of this tick's scripts, so a later move hides the ones needed.
        let moves =
            |event: &&Event| matches!(event.kind, EventKind::Teleport(_) | EventKind::Reset(_));
        let mut moved: Vec<EntityId> =
            self.view.events().iter().filter(moves).map(|event| event.entity).collect();
        moved.sort();
        let centre = |id: EntityId| {
            let trigger = (shadow.entry(id).kind == EntityKind::Trigger)
                .then(|| shadow.triggers[shadow.slot(id)]);
            let mover = trigger.map_or(Some(id), |trigger| shadow.roster.id(trigger.follows?));
            let at = mover.map_or(Vec3::ZERO, |mover| self.view.pose(mover).position);
            let known = moved.binary_search(&mover.unwrap_or(id)).is_err();
            known.then(|| {
                trigger.map_or(DVec3::ZERO, |trigger| trigger.area.centre().as_dvec3())
                    + at.as_dvec3()
            })
        };
        let others = shadow.scenario.scripts.interactive().flat_map(|who| shadow.roster.ids(who));
        let distances = others
            .filter(|&other| other != id && able(other))
            .map(|other| Some((centre(other)?.distance(centre(id)?), other)));
        let Some(mut near) = distances.collect::<Option<Vec<_>>>() else {
            return self.expected.push((id, None));
        };
        let slack = shadow.rounding(DVec3::splat(reach));
        near.retain(|&(distance, _)| distance <= reach + slack);
        near.sort_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
        near.dedup();
        if let Some(&(nearest, other)) = near.first() {
            let clear = nearest < reach - slack
                && near.get(1).is_none_or(|second| second.0 > nearest + slack);
            self.expected.push((id, clear.then_some(EventKind::Interact(other))));
        }
    }

    fn compare(mut self, findings: &mut Findings) -> Changes {
        use EventKind::{Interact, Release, Reset, Spawn, Teleport};
        self.expected.sort_by_key(|&(id, _)| id);
        let unsure: Vec<EntityId> =
            self.expected.iter().filter(|(_, kind)| kind.is_none()).map(|&(id, _)| id).collect();
        let scripted = |&(id, kind): &(EntityId, EventKind)| match kind {
            Interact(_) => unsure.binary_search(&id).is_err(),
            Release { reason, .. } => matches!(reason, ReleaseReason::Script | ReleaseReason::Map),
            _ => matches!(kind, Spawn | Teleport(_) | Reset(_)),
        };
        let mut logged =
            self.view.events().iter().map(|event| (event.entity, event.kind)).filter(scripted);
        let mut expected =
            self.expected.iter().filter_map(|&(id, kind)| Some((id, kind?))).filter(scripted);
        let pairs = std::iter::from_fn(|| {
            Some((logged.next(), expected.next())).filter(|&pair| pair != (None, None))
        });
        // Only the first difference: all after it may be the same one, a place further on.
        if let Some((logged, expected)) =
            pairs.into_iter().find(|(logged, expected)| logged != expected)
        {
            let id =
                logged.into_iter().chain(expected).map(|(id, _)| id).min().expect("they differ");
            let word = |event: Option<(EntityId, EventKind)>| {
                event.filter(|event| event.0 == id).map_or("nothing", |event| event.1.name())
            };
            let detail = format_args!(
                "its scripts call for {}, and the run has {}",
                word(expected),
                word(logged)
            );
            findings.add(self.shadow, Rule::Script, id, &[], detail);
        }

        // The last placing of each entity is the one that shows.
        self.changes.placed.reverse();
        self.changes.placed.sort_by_key(|&(id, _)| id);
        self.changes.placed.dedup_by_key(|&mut (id, _)| id);
        self.changes
    }
}
