//! How an agent walks from node to node, by way of the corners of its path.

use std::hint::select_unpredictable;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;

use super::MoveContext;
use crate::model::{
    Agent, Corner, CornerId, EntityId, EventKind, Grid, Leg, MoveOrder, Task, Turn,
};
use crate::scenario::Map;
use crate::sim::events::Outbox;

/// The paths round the current map's walls.
pub(in crate::sim) struct PathsInUse<'a> {
    pub grid: &'a Grid,
    pub corners: &'a [Corner],
    pub legs: &'a [CornerId],
    /// By id, the corner that each agent heads for. Only the thread that moves an agent touches its own.
    pub ahead: &'a [AtomicU32],
}

impl PathsInUse<'_> {
    #[inline(always)]
    pub fn ahead_of(&self, agent: EntityId) -> CornerId {
        CornerId(self.ahead[agent.index()].load(Relaxed))
    }

    /// Where a corner is, on the way to `goal`, and the one after it.
    #[inline(always)]
    pub fn corner(&self, id: CornerId, goal: Vec3) -> Option<(Vec3, CornerId)> {
        let Corner { cell, next } = self.corners[id.index()?];
        Some((self.grid.centre(cell).as_vec2().extend(goal.z), next))
    }
}

/// Takes an agent whose leg is due past every corner and node that it reaches in this tick. Returns its
/// new leg.
#[inline(always)]
pub(in crate::sim) fn walk(
    id: EntityId,
    agent: &mut Agent,
    leg: Leg,
    context: &MoveContext<'_>,
    out: &mut Outbox,
) -> Leg {
    // Compiled twice, so that a map with no walls pays nothing for them.
    match context.paths {
        None => walk_along(None, id, agent, leg, context, out),
        paths => walk_along(paths, id, agent, leg, context, out),
    }
}

#[inline(always)]
fn walk_along(
    paths: Option<&PathsInUse<'_>>,
    id: EntityId,
    agent: &mut Agent,
    mut leg: Leg,
    context: &MoveContext<'_>,
    out: &mut Outbox,
) -> Leg {
    let (map, now) = (context.map, context.now);
    while leg.due == now.tick {
        let Some(mut to) = goal(agent, map) else { return Leg::standing(leg.anchor) };
        let (mut from, mut ahead) =
            (leg.anchor, paths.map_or(CornerId::GOAL, |it| it.ahead_of(id)));
        if !agent.locomotion.take_start() {
            let (corner, fraction) =
                (paths.and_then(|it| it.corner(ahead, to)), agent.locomotion.fraction);
            from = corner.map_or(to, |(at, _)| at);
            if context.notes_turns {
                out.turns.push(Turn { agent: id, corner: ahead, at: from, fraction });
            }
            if let Some((_, next)) = corner {
                ahead = next;
            } else {
                if let (Some(paths), Task::Patrolling { route, node }) = (paths, agent.task) {
                    ahead = paths.legs[map.routes.leg(route as usize, node as usize)];
                }
                out.events.push(now.event(fraction, id, arrive(agent, context)));
                let Some(next) = goal(agent, map) else { return Leg::standing(from) };
                to = next;
            }
            paths.inspect(|paths| paths.ahead[id.index()].store(ahead.0, Relaxed));
        }
        match paths.and_then(|paths| paths.corner(ahead, to)) {
            Some((corner, _)) => to = corner,
            None if ahead != CornerId::GOAL => return Leg::standing(from),
            None => {}
        }
        leg = agent.locomotion.head_for(from, to, now);
    }
    leg
}

/// The node or waypoint that an agent is on its way to.
#[inline(always)]
pub(in crate::sim) fn goal(agent: &Agent, map: &Map) -> Option<Vec3> {
    match (agent.task, agent.locomotion.order) {
        (Task::Patrolling { route, node }, _) => {
            Some(node_at(map.routes.nodes(route as usize), node))
        }
        (_, MoveOrder::Going(waypoint)) => map.waypoint_position(waypoint),
        _ => None,
    }
}

/// Advances the agent's goal, and returns the event for what it has reached.
#[inline(always)]
fn arrive(agent: &mut Agent, context: &MoveContext<'_>) -> EventKind {
    match (agent.task, agent.locomotion.order) {
        (Task::Patrolling { route, node }, _) => {
            let nodes = context.map.routes.nodes(route as usize);
            let is_last =
                node as usize + 1 == context.map.routes.nodes_in_round_trip(route as usize);
            let (node, next) = (folded(node, nodes), select_unpredictable(is_last, 0, node + 1));
            // The first test is nearly always false, which avoids a cache miss on `posts`.
            let is_post = nodes[folded(next, nodes) as usize] == nodes[node as usize]
                && context.map.posts[route as usize];
            agent.task = if is_post {
                Task::Posted { route }
            } else {
                Task::Patrolling { route, node: next }
            };
            EventKind::Node { route: context.map.route_id(route), node }
        }
        (_, MoveOrder::Going(waypoint)) => {
            agent.locomotion.order = MoveOrder::Staying;
            EventKind::Arrive(waypoint)
        }
        _ => unreachable!("an agent with no goal arrives nowhere"),
    }
}

/// The node that is `step` nodes into a route's round trip.
#[inline(always)]
pub(in crate::sim) fn node_at(nodes: &[Vec3], step: u32) -> Vec3 {
    nodes[folded(step, nodes) as usize]
}

/// The index in `nodes` of a task's node, which may be on the way back.
#[inline(always)]
fn folded(node: u32, nodes: &[Vec3]) -> u32 {
    if (node as usize) < nodes.len() {
        return node;
    }
    std::hint::cold_path();
    2 * (nodes.len() as u32 - 1) - node
}
