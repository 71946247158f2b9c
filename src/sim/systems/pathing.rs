//! Finds a path for each agent that sets off, and for each leg of a route when that is first claimed.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::formats::check_memory;
use crate::model::{
    Cell, Corner, CornerId, EntityId, EventKind, Grid, InputError, MoveOrder, PathView,
    PlugInFault, Task, TickError, TickStats, WaypointId,
};
use crate::path::{Batch, Corners, Question, Searchers};
use crate::plugin::Pathfinding;
use crate::sim::agents::Agents;
use crate::sim::context::TickContext;
use crate::sim::entities::Entities;
use crate::sim::events::Outbox;
use crate::sim::motion::{PathsInUse, goal, node_at};

/// At the peak of a run with the default audit, which has a second simulation.
const CORNER_BYTES: u64 = 200;

pub(in crate::sim) struct Pathing {
    searchers: Searchers,
    name: String,
    factor: f64,
    /// Whether the pathfinder has been given the current map.
    is_loaded: bool,
    corners: Corners,
    /// How many corners there is known to be memory for. How many the paths need shows only as they are found.
    room: usize,
    /// By id, the [`CornerId`] that each agent heads for.
    ahead: Vec<AtomicU32>,
    /// By [`Routes::leg`](crate::Routes::leg). Empty on a map with no walls.
    legs: Vec<CornerId>,
    /// The agents that may set off in this tick.
    starting: Vec<EntityId>,
    /// Freed after each search, since tick 0 asks far more than any other.
    asked: Vec<(Question, Asker)>,
    /// Those under a `move_to` that have set off in this tick.
    sent: Vec<(EntityId, WaypointId)>,
    batch: Batch,
}

#[derive(Clone, Copy)]
enum Asker {
    Agent(EntityId),
    Leg(u32),
}

/// What a snapshot stores. Its bytes never change.
#[derive(Serialize, Deserialize)]
pub(in crate::sim) struct SavedPaths {
    /// Each one's column, row and next, which comes before it.
    corners: Vec<(i32, i32, CornerId)>,
    ahead: Vec<CornerId>,
    legs: Vec<CornerId>,
}

impl Pathing {
    pub fn new(pathfinding: &Pathfinding) -> Result<Self, InputError> {
        let (pathfinder, name) = (pathfinding.make(), pathfinding.name().to_owned());
        let factor = pathfinder.factor();
        if factor.is_nan() || factor < 1.0 {
            let cause = format!("pathfinder `{name}` promises {factor} times the shortest length");
            return Err(InputError::new(cause).with_help("have its `factor` give 1 or more"));
        }
        let (corners, ahead, legs, starting, asked, sent, batch) = Default::default();
        let (searchers, is_loaded) =
            (Searchers::new(pathfinder, pathfinding.program().is_some()), false);
        Ok(Self {
            searchers,
            name,
            factor,
            is_loaded,
            corners,
            room: 0,
            ahead,
            legs,
            starting,
            asked,
            sent,
            batch,
        })
    }

    pub fn factor(&self) -> f64 {
        self.factor
    }

    /// This tick's questions, and the pathfinder's answers.
    pub fn batch(&self) -> &Batch {
        &self.batch
    }

    pub fn in_use<'a>(&'a self, cx: &'a TickContext) -> Option<PathsInUse<'a>> {
        let (grid, corners) = (cx.map().grid.as_ref()?, self.corners.all());
        Some(PathsInUse { grid, corners, legs: &self.legs, ahead: &self.ahead })
    }

    pub fn on_added(&mut self, agent: EntityId) {
        self.ahead.resize_with(agent.index() + 1, || CornerId::GOAL.0.into());
    }

    /// The agent has been given a new goal, or has been teleported.
    pub fn on_restarted(&mut self, agent: EntityId) {
        self.starting.push(agent);
    }

    pub fn on_map_changed(&mut self, cx: &TickContext) {
        (self.is_loaded, self.corners) = (false, Corners::default());
        self.ahead.fill_with(|| CornerId::GOAL.0.into());
        let legs = cx.map().grid.as_ref().map_or(0, |_| cx.map().routes.legs());
        self.legs = vec![CornerId::UNKNOWN; legs];
    }

    /// Gives the pathfinder the current map, unless it has it already.
    pub fn load(&mut self, cx: &TickContext) {
        if let Some(grid) = cx.map().grid.as_ref().filter(|_| !self.is_loaded) {
            self.searchers.load(&grid.walls, cx.workers());
            self.is_loaded = true;
        }
    }

    pub fn run(
        &mut self,
        cx: &TickContext,
        entities: &mut Entities,
        out: &mut Outbox,
        stats: &mut TickStats,
    ) -> Result<(), TickError> {
        self.load(cx);
        self.batch = Batch::default();
        let claims = out.events.iter().filter(|it| matches!(it.kind, EventKind::Claim { .. }));
        self.starting.extend(claims.map(|event| event.entity));
        let Some(grid) = cx.map().grid.as_ref().filter(|_| !self.starting.is_empty()) else {
            self.starting.clear();
            return Ok(());
        };
        Agents::with(entities, |agents| {
            self.ask_all(cx, grid, agents);
            self.search(cx, grid).map(|()| self.log_sent(cx, agents, out))
        })
        .map_err(|error| match error {
            TickError::PlugIn(PlugInFault::BadPath(what)) => {
                let what = format!("in tick {}, pathfinder `{}` {what}", cx.tick, self.name);
                TickError::PlugIn(PlugInFault::BadPath(what))
            }
            other => other,
        })?;
        stats.searches = self.batch.questions.len() as u64;
        if self.corners.has_grown(self.ahead.len() + self.legs.len()) {
            let ahead = self.ahead.iter().map(|ahead| CornerId(ahead.load(Relaxed)));
            self.corners.collect(ahead.chain(self.legs.iter().copied()));
        }
        Ok(())
    }

    fn ask_all(&mut self, cx: &TickContext, grid: &Grid, agents: &mut Agents<'_>) {
        let routes = &cx.map().routes;
        self.starting.sort_unstable();
        self.starting.dedup();
        for place in 0..self.starting.len() {
            let id = self.starting[place];
            let (agent, motion, row) = agents.get(id);
            let Some(goal) = goal(agent, cx.map()) else { continue };
            self.ask(grid, [motion.position(row), goal], Asker::Agent(id));
            if let Task::Patrolling { route, .. } = agent.task {
                let route = route as usize;
                if self.legs[routes.leg(route, 0)] == CornerId::UNKNOWN {
                    let steps = routes.nodes_in_round_trip(route);
                    for step in 0..steps {
                        let ends = [step, (step + 1) % steps]
                            .map(|it| node_at(routes.nodes(route), it as u32));
                        self.ask(grid, ends, Asker::Leg(routes.leg(route, step) as u32));
                    }
                }
            } else if let MoveOrder::Going(waypoint) = agent.locomotion.order {
                self.sent.push((id, waypoint));
            }
        }
        self.starting.clear();
    }

    fn ask(&mut self, grid: &Grid, ends: [Vec3; 2], asker: Asker) {
        let [start, goal] = ends.map(|at| grid.cell_of(at));
        self.give(asker, if start == goal { CornerId::GOAL } else { CornerId::NO_WAY });
        if start != goal && grid.walls.is_open(start) && grid.walls.is_open(goal) {
            self.asked.push((Question { goal, start }, asker));
        }
    }

    fn give(&mut self, asker: Asker, first: CornerId) {
        match asker {
            Asker::Agent(id) => *self.ahead[id.index()].get_mut() = first.0,
            Asker::Leg(leg) => self.legs[leg as usize] = first,
        }
    }

    fn search(&mut self, cx: &TickContext, grid: &Grid) -> Result<(), TickError> {
        let mut asked = std::mem::take(&mut self.asked);
        asked.sort_unstable_by_key(|&(question, _)| question.key());
        let alike = || asked.chunk_by(|one, next| one.0 == next.0);
        self.batch.questions.extend(alike().map(|askers| askers[0].0));
        let (stored, room) = (self.corners.all().len(), &mut self.room);
        self.searchers.answer(&grid.walls, cx.workers(), &mut self.batch, &mut |found| {
            if stored + found <= *room {
                return Ok(());
            }
            *room = (stored + found) * 3 / 2;
            let what = format!("in tick {}, storing the agents' paths", cx.tick);
            check_memory(&what, (*room - stored) as u64 * CORNER_BYTES, 0)
        })?;
        for (askers, first) in alike().zip(self.corners.add_batch(&grid.walls, &self.batch)?) {
            askers.iter().for_each(|&(_, asker)| self.give(asker, first));
        }
        Ok(())
    }

    fn log_sent(&mut self, cx: &TickContext, agents: &mut Agents<'_>, out: &mut Outbox) {
        for (id, waypoint) in self.sent.drain(..) {
            let first = CornerId(*self.ahead[id.index()].get_mut());
            let kind = if first == CornerId::NO_WAY {
                let locomotion = &mut agents.get(id).0.locomotion;
                (locomotion.order, locomotion.starting) = (MoveOrder::Staying, false);
                EventKind::Unreachable(waypoint)
            } else {
                EventKind::Path { waypoint, length: self.corners.length(first) as f32 }
            };
            out.events.push(cx.event(id, kind));
        }
    }

    pub fn save(&self) -> SavedPaths {
        let mut ahead = Vec::from_iter(self.ahead.iter().map(|it| CornerId(it.load(Relaxed))));
        let mut legs = self.legs.clone();
        let corners = self.corners.renumbered(ahead.iter_mut().chain(&mut legs));
        let corners = corners.iter().map(|&Corner { cell, next }| (cell.x, cell.y, next)).collect();
        SavedPaths { corners, ahead, legs }
    }

    /// `None` if the paths do not fit the map or the agents.
    pub fn restore(&mut self, cx: &TickContext, saved: SavedPaths) -> Option<()> {
        self.on_map_changed(cx);
        let mut ids = Vec::new();
        let new_id = |ids: &[CornerId], old: CornerId| {
            old.index().map_or(Some(old), |it| ids.get(it).copied())
        };
        for (x, y, next) in saved.corners {
            cx.map().grid.as_ref()?.walls.index(Cell::new(x, y))?;
            ids.push(self.corners.add(Cell::new(x, y), new_id(&ids, next)?));
        }
        let fits = (saved.ahead.len(), saved.legs.len()) == (self.ahead.len(), self.legs.len());
        self.ahead = saved
            .ahead
            .iter()
            .map(|&it| Some(new_id(&ids, it)?.0.into()))
            .collect::<Option<_>>()?;
        self.legs = saved.legs.iter().map(|&it| new_id(&ids, it)).collect::<Option<_>>()?;
        fits.then_some(())
    }
}

impl PathView for Pathing {
    fn corners(&self) -> &[Corner] {
        self.corners.all()
    }

    fn ahead_of(&self, agent: EntityId) -> CornerId {
        CornerId(self.ahead[agent.index()].load(Relaxed))
    }

    fn legs(&self) -> &[CornerId] {
        &self.legs
    }
}
