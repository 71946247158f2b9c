//! Runs the scripts again, with a separate interpreter, on the shadow world. The engine must have
//! logged the same events, and the other checkers compare the engine with the resulting state.

use std::collections::BTreeMap;
use std::mem::{replace, take};
use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::claims::ClaimChecker;
use super::findings::Findings;
use super::interaction::{Found, Interactive};
use super::movement::{Placed, ShadowDriver};
use super::paths::ShadowPaths;
use super::race;
use super::shadow::ShadowWorld;
use crate::model::{
    BranchId, CheckpointId, EntityId, Event, EventKind, MoveOrder, Pose, ReleaseReason, Rule,
    ScriptRun, TickView, WaypointId, WorldRecord,
};
use crate::scenario::{Action, Control, Cue, EntityAction, EntityKind, Placement, START, Selector};

#[derive(Default)]
pub(super) struct ScriptChecker {
    /// By the tick in which each next acts, and then by age.
    runs: BTreeMap<(u32, u64), ScriptRun>,
    started: u64,
    cued: Vec<(u32, Option<EntityId>)>,
    /// The events of library calls made just before a snapshot.
    pending: Vec<Event>,
    /// The library calls since the last tick.
    pub calls: Vec<(EntityId, LibraryCall)>,
}

/// What a library user can do to a vehicle between ticks.
pub(crate) enum LibraryCall {
    Reset(Option<CheckpointId>),
    ChooseBranches(Vec<BranchId>),
    Supply { position: DVec3, rotation: Quat, jumps: bool },
}

struct Interpreter<'a> {
    shadow: &'a mut ShadowWorld,
    claims: &'a mut ClaimChecker,
    cued: &'a mut Vec<(u32, Option<EntityId>)>,
    view: &'a dyn TickView,
    /// Made for the tick's first interaction.
    interactive: Option<Interactive<'a>>,
    /// Entities whose status or movement may have to change.
    touched: Vec<EntityId>,
    /// The events that the engine must have logged. `None` is an interaction whose target, if
    /// there is one, the audit cannot determine.
    expected: Vec<(EntityId, Option<EventKind>)>,
}

impl ScriptChecker {
    pub fn resumed(world: WorldRecord) -> Self {
        let mut checker = Self { cued: world.cued, pending: world.pending, ..Self::default() };
        world.runs.into_iter().for_each(|run| checker.start(run, world.tick));
        checker
    }

    fn start(&mut self, run: ScriptRun, tick: u32) {
        self.runs.insert((run.wakes.max(tick), self.started), run);
        self.started += 1;
    }

    /// Returns the entities that were acted on.
    pub fn check(
        &mut self,
        shadow: &mut ShadowWorld,
        claims: &mut ClaimChecker,
        view: &dyn TickView,
        findings: &mut Findings,
    ) -> Vec<EntityId> {
        let (scenario, tick) = (Arc::clone(&shadow.scenario), shadow.tick);
        let mut starting = take(&mut self.cued);
        starting.extend(scenario.scripts.timed.starting_in(tick).map(|script| (script, None)));
        starting.sort();
        starting.dedup();
        for (script, subject) in starting {
            self.start(ScriptRun { script, step: 0, subject, wakes: tick }, tick);
        }

        let expected =
            self.pending.drain(..).map(|event| (event.entity, Some(event.kind))).collect();
        let (cued, touched) = (&mut self.cued, Vec::new());
        let mut interpreter =
            Interpreter { shadow, claims, cued, view, interactive: None, touched, expected };
        self.calls.drain(..).for_each(|(id, call)| interpreter.call(id, call));
        while let Some(next) = self.runs.first_entry().filter(|next| next.key().0 == tick) {
            let ((_, age), mut run) = next.remove_entry();
            let actions = &scenario.scripts.list[run.script as usize].actions[run.step as usize..];
            let completes =
                |&&action: &&Action| run.wakes <= tick && interpreter.act(action, &mut run);
            let done = actions.iter().take_while(completes).count();
            run.step += done as u32;
            if done < actions.len() {
                self.runs.insert((run.wakes.max(tick + 1), age), run);
            }
        }
        interpreter.compare(findings)
    }

    /// Queues the scripts that this tick's events start in the next tick.
    pub fn collect_cues(&mut self, shadow: &ShadowWorld, events: &[Event]) {
        for event in events.iter().filter(|_| shadow.scenario.scripts.has_cues()) {
            if let Some(cue) = Cue::of(event.kind, &shadow.roster) {
                let scripts =
                    shadow.scenario.scripts.cued_by(cue, Some(shadow.roster.member(event.entity)));
                self.cued.extend(scripts.map(|script| (script, Some(event.entity))));
            }
        }
    }
}

impl Interpreter<'_> {
    fn call(&mut self, id: EntityId, call: LibraryCall) {
        self.touched.push(id);
        match call {
            LibraryCall::Reset(checkpoint) => self.apply(EntityAction::Reset(checkpoint), id),
            LibraryCall::ChooseBranches(branches) if self.shadow.scenario.race().branching => {
                self.shadow.preferred.insert(id, branches);
                ShadowDriver::redirect(self.shadow, id);
            }
            LibraryCall::ChooseBranches(_) => {}
            LibraryCall::Supply { position, rotation, jumps } => {
                let position = self.shadow.scenario.space.to_simulation(position);
                let pose = Pose { position, rotation: rotation.normalize() };
                self.shadow.supplied.insert(id, (pose, jumps || self.shadow.jumps(id)));
            }
        }
    }

    /// Returns false if the script must wait at this action.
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
                for (id, _) in self.shadow.spawn(group, count, placement).members() {
                    self.touched.push(id);
                    self.expected.push((id, Some(EventKind::Spawn)));
                }
            }
            Action::ChangeMap { map, spawn } => self.change_map(map, spawn),
            Action::Each(who, action) => {
                self.present(who, run).into_iter().for_each(|id| self.apply(action, id))
            }
        }
        true
    }

    fn present(&mut self, who: Option<Selector>, run: &ScriptRun) -> Vec<EntityId> {
        match who {
            Some(who) => self.shadow.present(who),
            None => Vec::from_iter(run.subject.filter(|&id| !self.shadow.entry(id).removed)),
        }
    }

    fn set_flag(&mut self, flag: u32, set: bool, subject: Option<EntityId>) {
        let scenario = Arc::clone(&self.shadow.scenario);
        if replace(&mut self.shadow.flags[flag as usize], set) == set {
            return;
        }
        for (number, group) in (0..).zip(&scenario.groups) {
            if group.existence_flag == Some(flag) {
                self.touched.extend(self.shadow.present(Selector::Group(number)));
            }
        }
        let member = subject.map(|id| self.shadow.roster.member(id));
        let scripts = scenario.scripts.cued_by(Cue::Flag(flag), member);
        self.cued.extend(scripts.filter(|_| set).map(|script| (script, subject)));
    }

    fn change_map(&mut self, map: u32, spawn: WaypointId) {
        let agents: Vec<EntityId> = self.shadow.agents.iter().map(|agent| agent.id).collect();
        agents.iter().for_each(|&agent| self.release(agent, ReleaseReason::Map));
        for id in (0..self.shadow.roster.len()).map(EntityId) {
            if let Some(order @ MoveOrder::Going(_)) = self.shadow.order(id) {
                *order = MoveOrder::Staying;
                self.touched.push(id);
            }
        }
        self.shadow.map = map;
        self.shadow.paths = ShadowPaths::of(self.shadow);
        self.claims.load_map(self.shadow);
        for agent in agents {
            if !self.shadow.entry(agent).removed {
                self.apply(EntityAction::Teleport(spawn), agent);
            }
        }
    }

    fn release(&mut self, agent: EntityId, reason: ReleaseReason) {
        if let Some(route) = self.claims.release(self.shadow, agent, reason) {
            let route = self.shadow.map().route_id(route);
            self.expected.push((agent, Some(EventKind::Release { route, reason })));
        }
    }

    fn apply(&mut self, action: EntityAction, id: EntityId) {
        let (kind, slot) = (self.shadow.entry(id).kind, self.shadow.slot(id));
        let done_racing = kind == EntityKind::Vehicle && !self.shadow.is_racing(id);
        let is_missing = |waypoint| self.shadow.map().waypoint_position(waypoint).is_none();
        let skipped = match action {
            EntityAction::MoveTo(waypoint) => done_racing || is_missing(waypoint),
            EntityAction::Teleport(waypoint) => is_missing(waypoint),
            EntityAction::Reset(_) => done_racing,
            _ => false,
        };
        if skipped || action.refusal(self.shadow.group(id).0).is_some() {
            return;
        }
        self.touched.push(id);
        let entry = &mut self.shadow.entities[id.index()];
        match action {
            EntityAction::SetHidden(hidden) => entry.hidden = hidden,
            EntityAction::SetUncollidable(uncollidable) => entry.uncollidable = uncollidable,
            EntityAction::Remove => entry.removed = true,
            EntityAction::Resume => {
                let was = self.shadow.set_order(id, MoveOrder::None);
                if kind == EntityKind::Vehicle && was != Some(MoveOrder::None) {
                    ShadowDriver::redirect(self.shadow, id);
                }
            }
            EntityAction::MoveTo(waypoint) => {
                self.shadow.set_order(id, MoveOrder::Going(waypoint));
                if kind == EntityKind::Agent {
                    self.release(id, ReleaseReason::Script);
                    self.claims.leave_queue(self.shadow, id);
                    self.shadow.sent.push(id);
                }
            }
            EntityAction::Teleport(waypoint) => {
                if kind == EntityKind::Trigger {
                    let group = self.shadow.group(id).0;
                    let at =
                        group.start_position(0, Placement::Waypoint(waypoint), self.shadow.map());
                    self.shadow.triggers[slot].area = self.shadow.scenario.volume(group, at).area;
                } else if let Some(at) = self.shadow.map().waypoint_position(waypoint) {
                    self.place(id, at);
                }
                self.expected.push((id, Some(EventKind::Teleport(waypoint))));
            }
            EntityAction::Reset(checkpoint) => {
                if let Some(checkpoint) = checkpoint {
                    race::reset(self.shadow, id, checkpoint);
                }
                let node = Some(self.shadow.vehicle(id).node).filter(|&node| node != START);
                let last = node.map(|node| self.shadow.scenario.race().node(node).checkpoint);
                self.place(id, last.map_or(self.shadow.vehicle(id).home, |last| last.centre));
                self.expected.push((id, Some(EventKind::Reset(last.map(|last| last.id)))));
            }
            EntityAction::Interact { reach } => self.interact(id, reach.into()),
        }
    }

    fn place(&mut self, id: EntityId, at: Vec3) {
        let (shadow, mut faces) = (&mut *self.shadow, None);
        shadow.supplied.remove(&id);
        if let Some(Control::Driver { .. }) = shadow.group(id).0.control()
            && shadow.is_racing(id)
        {
            ShadowDriver::redirect(shadow, id);
            faces = match shadow.vehicle(id).order {
                MoveOrder::None => shadow.drivers[shadow.slot(id)].goal(shadow),
                MoveOrder::Going(waypoint) => shadow.map().waypoint_position(waypoint),
                MoveOrder::Staying => None,
            };
        }
        shadow.placed.push(Placed { id, at, faces });
    }

    fn interact(&mut self, id: EntityId, reach: f64) {
        let interactive = self.interactive.get_or_insert_with(|| Interactive::new(self.view));
        match interactive.find(self.shadow, id, reach) {
            Found::Nothing => {}
            Found::Entity(other) => self.expected.push((id, Some(EventKind::Interact(other)))),
            Found::Unsure => self.expected.push((id, None)),
        }
    }

    fn compare(mut self, findings: &mut Findings) -> Vec<EntityId> {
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
        let pairs = std::iter::repeat_with(|| (logged.next(), expected.next()));
        let mut pairs = pairs.take_while(|&pair| pair != (None, None));
        // Report only the first difference: one extra or missing event shifts all the later pairs.
        if let Some((logged, expected)) = pairs.find(|(logged, expected)| logged != expected) {
            let id =
                logged.into_iter().chain(expected).map(|(id, _)| id).min().expect("they differ");
            let word = |event: Option<(EntityId, EventKind)>| {
                event.filter(|event| event.0 == id).map_or("nothing", |event| event.1.name())
            };
            let (expected, logged) = (word(expected), word(logged));
            let detail = format_args!("its scripts call for {expected}, and the run has {logged}");
            findings.add(self.shadow, Rule::Script, id, &[], detail);
        }
        self.touched
    }
}
