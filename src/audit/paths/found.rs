//! Checks each path that has been found in this tick: its steps, its length, and what was logged.

use std::f64::consts::SQRT_2;
use std::mem::take;

use glam::{DVec2, Vec3};

use super::terrain::Flaw;
use super::{Ahead, PathChecker, ShadowPaths, Terrain};
use crate::audit::findings::Findings;
use crate::audit::movement::{goal_of, node_after};
use crate::audit::sample::Sample;
use crate::audit::shadow::ShadowWorld;
use crate::model::{
    Cell, Corner, CornerId, Coverage, EntityId, EventKind, Exhibit, Grid, MoveOrder, Rule, Subject,
    Task, TickView,
};
use crate::scenario::EntityKind;

/// The relative error of a sum of steps.
const SUM_ERROR: f64 = 1e-11;
/// A thread takes the searches for this many goals at a time.
const CHUNK: usize = 16;
/// A violation shows this many of a path's corners.
const CORNERS_SHOWN: usize = 200;

/// A path that was due in this tick.
#[derive(Clone, Copy)]
struct Found {
    agent: EntityId,
    /// The route or waypoint that it leads to.
    target: Subject,
    start: Cell,
    goal: Cell,
    first: CornerId,
    /// Set once its steps have been checked.
    length: f64,
}

impl Found {
    fn exhibit(&self, grid: &Grid, corners: &[Corner]) -> Exhibit {
        let next = |id: CornerId| id.index().map(|index| corners[index]);
        let cells = std::iter::successors(next(self.first), |corner| next(corner.next));
        let mut cells = Vec::from_iter(cells.map(|corner| corner.cell).take(CORNERS_SHOWN));
        let is_found = !cells.is_empty();
        cells.extend([self.start, self.goal].into_iter().filter(|_| !is_found));
        let points = cells.into_iter().map(|cell| grid.centre(cell).as_vec2()).collect();
        Exhibit::Path { points, is_found }
    }
}

impl Flaw {
    fn exhibits(&self, grid: &Grid) -> impl Iterator<Item = Exhibit> {
        let step = self.step.map(|cells| cells.map(|cell| grid.centre(cell).as_vec2()));
        let wall = self.wall.map(|Cell { x, y }| {
            [0.0, 1.0].map(|side| grid.position(DVec2::new(x.into(), y.into()) + side).as_vec2())
        });
        let wall = wall.map(|corners| Exhibit::Wall { corners });
        wall.into_iter().chain(step.map(|[from, to]| Exhibit::Step { from, to }))
    }
}

/// The rest of a path, from one of its corners.
#[derive(Clone, Copy, Default)]
pub(super) struct Traced {
    /// One more than the tick for which this holds.
    stamp: u32,
    length: f64,
    end: Cell,
    /// The first corner from which it goes wrong.
    flawed: Option<u32>,
}

impl PathChecker {
    /// Call it after the grants have been entered.
    pub fn check_found(
        &mut self,
        shadow: &mut ShadowWorld,
        sample: &Sample,
        view: &dyn TickView,
        findings: &mut Findings,
        coverage: &mut Coverage,
    ) {
        let starting = starting(shadow, view);
        let Some(mut paths) = shadow.paths.take() else { return };
        let mut found = paths.take_up(shadow, &starting, view);
        let (terrain, corners) = (&paths.terrain, view.paths().corners());
        self.traced.resize(corners.len(), Traced::default());

        let mut sampled = sample.grants(shadow.tick, found.len()).peekable();
        let mut doubted = Vec::new();
        for (index, path) in found.iter_mut().enumerate() {
            let checked = self.check_steps(terrain, corners, shadow.tick + 1, path);
            let is_sampled = sampled.next_if_eq(&index).is_some();
            let least = terrain.least(path.start.x - path.goal.x, path.start.y - path.goal.y);
            if let Err(flaw) = checked {
                findings.add(shadow, flaw.rule, path.agent, &[path.target], &flaw.detail);
                findings.exhibit(|| [path.exhibit(&terrain.grid, corners)]);
                findings.exhibit(|| flaw.exhibits(&terrain.grid));
            } else if is_sampled && least < self.bound(path) {
                doubted.push(*path);
            }
            coverage.paths_checked += u64::from(is_sampled);
        }
        coverage.paths += found.len() as u64;
        self.check_lengths(shadow, terrain, corners, doubted, findings);
        self.check_events(shadow, &found, view, findings);
        shadow.paths = Some(paths);
    }

    /// Also sets the path's length.
    fn check_steps(
        &mut self,
        terrain: &Terrain,
        corners: &[Corner],
        stamp: u32,
        path: &mut Found,
    ) -> Result<(), Flaw> {
        let Found { start, goal, first, .. } = *path;
        let whole = |rule, detail| Err(Flaw { rule, detail, step: None, wall: None });
        let Some(index) = first.index() else {
            let is_joined = start == goal
                || terrain.region(start).is_some_and(|it| Some(it) == terrain.region(goal));
            return match first {
                CornerId::GOAL if start == goal => Ok(()),
                CornerId::GOAL => {
                    whole(Rule::ThroughWall, format!("it goes from {start} to {goal} by no path"))
                }
                _ if is_joined => {
                    let detail =
                        format!("no path from {start} to {goal} was found, and there is one");
                    whole(Rule::FalseUnreachable, detail)
                }
                _ => Ok(()),
            };
        };
        let (Traced { length, end, flawed, .. }, from) =
            (self.trace(terrain, corners, stamp, first), corners[index].cell);
        path.length = length;
        if (from, end) != (start, goal) {
            let detail =
                format!("its path is from {from} to {end}, and not from {start} to {goal}");
            return whole(Rule::OffPath, detail);
        }
        let flaw = flawed
            .map(|it| corners[it as usize])
            .and_then(|Corner { cell, next }| terrain.flaw(cell, corners[next.index()?].cell));
        flaw.map_or(Ok(()), |flaw| {
            Err(Flaw {
                detail: format!("on the path from {start} to {goal}, {}", flaw.detail),
                ..flaw
            })
        })
    }

    fn trace(
        &mut self,
        terrain: &Terrain,
        corners: &[Corner],
        stamp: u32,
        first: CornerId,
    ) -> Traced {
        let (mut pending, mut at) = (Vec::new(), first);
        while let Some(index) = at.index().filter(|&index| self.traced[index].stamp != stamp) {
            pending.push(index);
            at = corners[index].next;
        }
        for &index in pending.iter().rev() {
            let Corner { cell, next } = corners[index];
            self.traced[index] = match next.index() {
                None => Traced { stamp, length: 0.0, end: cell, flawed: None },
                Some(next) => {
                    let (rest, to) = (self.traced[next], corners[next].cell);
                    let (x, y) = (f64::from(to.x - cell.x).abs(), f64::from(to.y - cell.y).abs());
                    let length =
                        rest.length + if x == y { x * SQRT_2 } else { (x * x + y * y).sqrt() };
                    let flawed = terrain.flaw(cell, to).map(|_| index as u32).or(rest.flawed);
                    Traced { length, flawed, ..rest }
                }
            };
        }
        self.traced[first.0 as usize]
    }

    /// A path that is shorter than this shows that the promise was broken.
    fn bound(&self, path: &Found) -> f64 {
        path.length / self.factor * (1.0 - SUM_ERROR)
    }

    /// One search serves all the paths to a goal.
    fn check_lengths(
        &self,
        shadow: &ShadowWorld,
        terrain: &Terrain,
        corners: &[Corner],
        mut paths: Vec<Found>,
        findings: &mut Findings,
    ) {
        paths.sort_by_key(|path| path.goal);
        let crowds = Vec::from_iter(paths.chunk_by(|one, next| one.goal == next.goal));
        let pool = || self.scratch_pool.lock().expect("no search panics");
        let shorter =
            shadow.in_parallel(crowds.chunks(CHUNK).collect(), &|crowds: &[&[Found]]| {
                let (mut scratch, mut shorter) = (pool().pop().unwrap_or_default(), Vec::new());
                for crowd in crowds {
                    let starts =
                        Vec::from_iter(crowd.iter().map(|path| (path.start, self.bound(path))));
                    let lengths = terrain.shorter(crowd[0].goal, &starts, &mut scratch);
                    shorter.extend(
                        crowd.iter().zip(lengths).filter_map(|(&path, it)| Some((path, it?))),
                    );
                }
                pool().push(scratch);
                shorter
            });
        let mut shorter = shorter.concat();
        shorter.sort_by_key(|(path, _)| path.agent);
        for (path @ Found { agent, target, start, goal, length, .. }, shortest) in shorter {
            let detail = format_args!(
                "the path from {start} to {goal} is {length:.6} long, and the shortest is {shortest:.6}{}",
                self.promise()
            );
            findings.add(shadow, Rule::NotShortest, agent, &[target], detail);
            findings.exhibit(|| [path.exhibit(&terrain.grid, corners)]);
        }
    }

    fn promise(&self) -> String {
        let promise = || format!("; the pathfinder promises at most {} times that", self.factor);
        if self.factor > 1.0 { promise() } else { String::new() }
    }

    /// Each `move_to` must have logged its path's length, or that it has none. It then stays.
    fn check_events(
        &self,
        shadow: &mut ShadowWorld,
        found: &[Found],
        view: &dyn TickView,
        findings: &mut Findings,
    ) {
        let events = view.events().iter();
        let mut logged = events
            .filter(|it| matches!(it.kind, EventKind::Path { .. } | EventKind::Unreachable(_)))
            .peekable();
        for &Found { agent, target, first, length, .. } in found {
            let Subject::Waypoint(waypoint) = target else { continue };
            let has_path = first != CornerId::NO_WAY;
            match logged.next_if(|event| event.entity == agent).map(|event| event.kind) {
                Some(EventKind::Unreachable(to)) if to == waypoint && !has_path => {}
                Some(EventKind::Path { waypoint: to, length: told })
                    if to == waypoint && has_path =>
                {
                    if told.is_nan()
                        || (f64::from(told) - length).abs() > length * f64::from(f32::EPSILON)
                    {
                        let detail =
                            format_args!("its path is {length:.6} long, and {told} was logged");
                        findings.add(shadow, Rule::PathLength, agent, &[target], detail);
                    }
                }
                other => {
                    let (due, other) = (
                        if has_path { "path" } else { "unreachable" },
                        other.map_or("nothing", EventKind::name),
                    );
                    let detail =
                        format_args!("its `move_to` calls for {due}, and the run has {other}");
                    findings.add(shadow, Rule::Script, agent, &[target], detail);
                }
            }
            if !has_path {
                shadow.set_order(agent, MoveOrder::Staying);
            }
            self.check_known_length(shadow, agent, target, has_path.then_some(length), findings);
        }
        for event in logged {
            let detail =
                format_args!("its scripts call for nothing, and the run has {}", event.kind.name());
            findings.add(shadow, Rule::Script, event.entity, &[], detail);
        }
    }

    /// Holds a path against the length that a `.scen` file gives for it.
    fn check_known_length(
        &self,
        shadow: &ShadowWorld,
        agent: EntityId,
        target: Subject,
        length: Option<f64>,
        findings: &mut Findings,
    ) {
        let Some(&[known, error]) = shadow.scenario.known_lengths.get(agent.index()) else {
            return;
        };
        let allowed = known - error..=(known + error) * self.factor.min(f64::MAX);
        let detail = match length {
            Some(length) if allowed.contains(&length) => return,
            Some(length) => format!(
                "its path is {length:.6} long, and the file gives {known}{}",
                self.promise()
            ),
            // That is how the files say that there is none.
            None if known == 0.0 => return,
            None => format!("it has no path, and the file gives one of {known}"),
        };
        findings.add(shadow, Rule::PathLength, agent, &[target], detail);
    }
}

/// The agents that have been given a goal or been teleported in this tick, in id order.
fn starting(shadow: &mut ShadowWorld, view: &dyn TickView) -> Vec<EntityId> {
    let mut agents = take(&mut shadow.sent);
    if shadow.paths.is_some() {
        let events = view.events().iter();
        let starts =
            events.filter(|it| matches!(it.kind, EventKind::Claim { .. } | EventKind::Teleport(_)));
        agents.extend(
            starts.map(|it| it.entity).filter(|&id| shadow.entry(id).kind == EntityKind::Agent),
        );
        agents.sort_unstable();
        agents.dedup();
    }
    agents
}

impl ShadowPaths {
    /// Notes the path of each agent that sets off, and the legs of each route that is new.
    fn take_up(
        &mut self,
        shadow: &ShadowWorld,
        starting: &[EntityId],
        view: &dyn TickView,
    ) -> Vec<Found> {
        let (paths, routes, mut found) = (view.paths(), &shadow.map().routes, Vec::new());
        self.ahead.resize(shadow.agents.len(), Ahead::new(CornerId::GOAL, paths));
        let mut positions = vec![Vec3::ZERO; starting.len()];
        view.with_columns(&mut |columns| columns.positions(starting, &mut positions));
        for (&agent, position) in starting.iter().zip(positions) {
            let Some(goal) = goal_of(shadow, agent) else { continue };
            let (task, order) = (shadow.agent(agent).task, shadow.agent(agent).order);
            let target = match (task, order) {
                (Task::Patrolling { route, .. }, _) => shadow.route(route),
                (_, MoveOrder::Going(waypoint)) => Subject::Waypoint(waypoint),
                _ => Subject::Nothing,
            };
            let mut add = |ends: [Vec3; 2], first| {
                let [start, goal] = ends.map(|at| self.terrain.grid.cell_of(at));
                found.push(Found { agent, target, start, goal, first, length: 0.0 });
            };
            add([position, goal], paths.ahead_of(agent));
            self.ahead[shadow.slot(agent)] = Ahead::new(paths.ahead_of(agent), paths);
            let Task::Patrolling { route, .. } = task else { continue };
            if self.legs[routes.leg(route as usize, 0)] == CornerId::UNKNOWN {
                for step in 0..routes.nodes_in_round_trip(route as usize) {
                    let leg = routes.leg(route as usize, step);
                    self.legs[leg] = paths.legs()[leg];
                    add(
                        [step, step + 1].map(|step| node_after(shadow, route, step)),
                        self.legs[leg],
                    );
                }
            }
        }
        found
    }
}
