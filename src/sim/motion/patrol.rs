//! An agent's way from node to node.

use std::hint::select_unpredictable;

use glam::Vec3;

use super::Scene;
use crate::model::{Agent, EntityId, Errand, Event, EventKind, Leg, Task};

/// Takes an agent whose leg is due past every node that it reaches in this tick. Returns its new leg.
pub(in crate::sim) fn walk(
    id: EntityId,
    agent: &mut Agent,
    mut leg: Leg,
    scene: &Scene<'_>,
    events: &mut Vec<Event>,
) -> Leg {
    while leg.due == scene.now.tick {
        let Some(mut to) = goal(agent, scene) else { return Leg::standing(leg.anchor) };
        let mut from = leg.anchor;
        if !agent.stride.sets_off() {
            from = to;
            let kind = arrive(agent, scene);
            events.push(scene.now.event(agent.stride.fraction, id, kind));
            let Some(next) = goal(agent, scene) else { return Leg::standing(from) };
            to = next;
        }
        leg = agent.stride.head_for(from, to, scene.now);
    }
    leg
}

#[inline(always)]
fn goal(agent: &Agent, scene: &Scene<'_>) -> Option<Vec3> {
    match (agent.task, agent.stride.errand) {
        (Task::Patrolling { route, node }, _) => {
            Some(scene.map.routes.nodes(route as usize)[node as usize])
        }
        (_, Errand::Going(waypoint)) => scene.map.spot(waypoint),
        _ => None,
    }
}

/// Moves the agent's goal on, and says what it has reached.
#[inline(always)]
fn arrive(agent: &mut Agent, scene: &Scene<'_>) -> EventKind {
    match (agent.task, agent.stride.errand) {
        (Task::Patrolling { route, node }, _) => {
            let nodes = scene.map.routes.nodes(route as usize);
            let next = after(node, nodes);
            // The first test spares nearly every arrival the second's cache miss.
            let is_post =
                nodes[next as usize] == nodes[node as usize] && scene.map.posts[route as usize];
            agent.task = if is_post {
                Task::Posted { route }
            } else {
                Task::Patrolling { route, node: next }
            };
            EventKind::Node { route: scene.map.route_id(route), node }
        }
        (_, Errand::Going(waypoint)) => {
            agent.stride.errand = Errand::Staying;
            EventKind::Arrive(waypoint)
        }
        _ => unreachable!("an agent with no goal arrives nowhere"),
    }
}

#[inline(always)]
fn after(node: u32, nodes: &[Vec3]) -> u32 {
    select_unpredictable(node as usize + 1 == nodes.len(), 0, node + 1)
}
