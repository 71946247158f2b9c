//! One entity or route, recorded over a range of frames.

use glam::Vec3;
use indexmap::IndexSet;

use super::poses::{Poses, Quantised};
use crate::model::{CornerId, EntityId, Event, MoveOrder, Role, RouteId, Task, TickView};
use crate::results::DisplayState;
use crate::scenario::EntityKind;
use crate::sim::Simulation;

/// The most events kept for one entity in one tick.
const MAX_EVENTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Tracked {
    Entity(EntityId),
    Route(RouteId),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Entity { display: u32, route: Option<RouteId> },
    Route { holders: u32 },
}

pub(super) struct TrackBuilder {
    pub subject: Tracked,
    /// The first and the last frame.
    pub frames: [u32; 2],
    pub poses: Poses,
    /// Each state, with the frame in which it begins.
    pub states: Vec<(u32, State)>,
    pub events: Vec<Event>,
    /// Each first row of an agent's path, with the frame in which it begins.
    pub paths: Vec<(u32, u32)>,
    /// The frames to which a vehicle's recording has it jump.
    pub jumps: Vec<u32>,
    /// How many of the path points it has added.
    points: usize,
    heading: Option<(CornerId, Vec3)>,
    kind: Option<EntityKind>,
    /// The agent's task when it was last read.
    task: &'static str,
}

/// The world after a tick.
pub(super) struct Frame<'a> {
    pub simulation: &'a Simulation,
    /// Sorted by entity, and otherwise in their original order.
    pub events: &'a [Event],
    /// How many agents hold each route.
    pub holders: &'a [u32],
    /// Whether a finish has just ended the race, which may change every vehicle's markers.
    pub race_closed: bool,
    pub unit: f64,
    pub display_states: &'a mut IndexSet<DisplayState>,
    /// The rows of [`Replay::path_points`](crate::results::Replay::path_points).
    pub path_points: &'a mut IndexSet<[i64; 3]>,
}

impl TrackBuilder {
    pub fn new(subject: Tracked, frames: [u32; 2], slack: f64) -> Self {
        let (poses, states, events) = (Poses::new(slack), Vec::new(), Vec::new());
        let (paths, jumps, points, heading) = Default::default();
        Self {
            subject,
            frames,
            poses,
            states,
            events,
            paths,
            jumps,
            points,
            heading,
            kind: None,
            task: "",
        }
    }

    /// Roughly how many bytes the track adds to the file.
    pub fn bytes(&self) -> usize {
        match self.subject {
            Tracked::Entity(_) => {
                let paths = 9 * self.paths.len() + 18 * self.points;
                110 + 16 * self.poses.len()
                    + 12 * self.states.len()
                    + 28 * self.events.len()
                    + 6 * self.jumps.len()
                    + paths
            }
            Tracked::Route(_) => 130 + 6 * self.states.len(),
        }
    }

    pub fn add(&mut self, frame: &mut Frame<'_>) {
        let (simulation, now) = (frame.simulation, frame.simulation.tick());
        let state = match self.subject {
            Tracked::Route(route) => Some(State::Route { holders: frame.holders[route.index()] }),
            Tracked::Entity(id) if id.index() < simulation.entities().len() => {
                self.add_entity(id, frame)
            }
            // The entity has not been spawned yet.
            Tracked::Entity(_) => return self.frames[0] = now + 1,
        };
        let before = self.states.last().map(|&(_, state)| state);
        self.states.extend(state.filter(|_| state != before).map(|state| (now, state)));
    }

    /// Records the entity's pose and events. Returns its state if that may have changed.
    fn add_entity(&mut self, id: EntityId, frame: &mut Frame<'_>) -> Option<State> {
        let simulation = frame.simulation;
        let kind = *self.kind.get_or_insert_with(|| simulation.state(id).kind);
        self.poses.add(simulation.tick(), pose(simulation, id, kind, frame.unit));
        if kind == EntityKind::Agent && simulation.scenario().has_walls() {
            self.add_path(id, frame);
        } else if kind == EntityKind::Vehicle && simulation.has_jumped(id) {
            self.jumps.push(simulation.tick());
        }

        let own = &frame.events[frame.events.partition_point(|event| event.entity < id)..];
        let before = self.events.len();
        self.events.extend(own.iter().take_while(|event| event.entity == id).take(MAX_EVENTS));
        let has_events = self.events.len() > before;
        if has_events {
            self.poses.keep_latest();
        }
        // No event marks an agent joining the queue or getting a move order, so poll its task.
        let is_routeless =
            matches!(self.states.last(), Some((_, State::Entity { route: None, .. })));
        let is_stale = has_events || is_routeless || self.task.is_empty();
        let task = (kind == EntityKind::Agent && is_stale).then(|| task(simulation, id));
        let has_new_task = task.is_some_and(|task| std::mem::replace(&mut self.task, task) != task);
        (has_events || has_new_task || frame.race_closed || self.states.is_empty()).then(|| {
            let state = display_state(simulation, id, self.task);
            let display = frame.display_states.insert_full(state).0 as u32;
            State::Entity { display, route: simulation.state(id).route }
        })
    }

    fn add_path(&mut self, agent: EntityId, frame: &mut Frame<'_>) {
        let (simulation, before) = (frame.simulation, frame.path_points.len());
        let heading = simulation.heading(agent);
        if std::mem::replace(&mut self.heading, heading) == heading {
            return;
        }
        let points = heading.map_or(Vec::new(), |heading| simulation.points_ahead(heading));
        let first = points.into_iter().rev().fold(0, |next, at| {
            let [x, y] = [at.x, at.y].map(|value| (f64::from(value) / frame.unit).round() as i64);
            frame.path_points.insert_full([x, y, next]).0 as i64 + 1
        });
        self.paths.push((simulation.tick(), first as u32));
        self.points += frame.path_points.len() - before;
    }
}

fn pose(simulation: &Simulation, id: EntityId, kind: EntityKind, unit: f64) -> Quantised {
    let (position, heading) = match kind {
        EntityKind::Trigger => {
            (simulation.scenario().space.to_simulation(simulation.state(id).position.into()), 0.0)
        }
        EntityKind::Agent => (simulation.pose(id).position, 0.0),
        EntityKind::Vehicle => {
            let pose = simulation.pose(id);
            let forward = pose.rotation * Vec3::X;
            (pose.position, libm::atan2f(forward.y, forward.x).to_degrees())
        }
    };
    // Stay within the integers that JavaScript represents exactly.
    let [x, y, z] = position.to_array().map(|value| (f64::from(value) / unit).clamp(-1e15, 1e15));
    [x, y, z, f64::from(heading) * 10.0].map(|value| value.round() as i64)
}

fn task(simulation: &Simulation, id: EntityId) -> &'static str {
    let Role::Agent { agent, .. } = simulation.record(id).role else { return "" };
    match (agent.task, agent.locomotion.order) {
        (Task::Patrolling { .. } | Task::Posted { .. }, _) => "patrolling",
        (Task::Waiting { .. }, _) => "waiting",
        (Task::Idle, MoveOrder::None) => "idle",
        (Task::Idle, _) => "errand",
    }
}

fn display_state(simulation: &Simulation, id: EntityId, task: &str) -> DisplayState {
    let progress = simulation.progress(id);
    let markers = progress.iter().flat_map(|progress| &progress.markers);
    let task = match &progress {
        Some(progress) if progress.total_time.is_some() => "finished",
        Some(_) => "racing",
        None => task,
    };
    DisplayState {
        status: simulation.state(id).status.name().into(),
        task: task.into(),
        progress: progress.as_ref().map(|progress| (progress.lap, progress.cur)),
        markers: markers.map(|(at, marker)| (at.index(), marker.name().into())).collect(),
    }
}
