//! How an agent walks from node to node.

use std::hint::select_unpredictable;

use glam::Vec3;

use super::MoveContext;
use crate::model::{Agent, EntityId, Event, EventKind, Leg, MoveOrder, Task};

/// Takes an agent whose leg is due past every node that it reaches in this tick. Returns its new leg.
#[inline(always)]
pub(in crate::sim) fn walk(
    id: EntityId,
    agent: &mut Agent,
    mut leg: Leg,
    context: &MoveContext<'_>,
    events: &mut Vec<Event>,
) -> Leg {
    while leg.due == context.now.tick {
        let Some(mut to) = goal(agent, context) else { return Leg::standing(leg.anchor) };
        let mut from = leg.anchor;
        if !agent.locomotion.take_start() {
            from = to;
            let kind = arrive(agent, context);
            events.push(context.now.event(agent.locomotion.fraction, id, kind));
            let Some(next) = goal(agent, context) else { return Leg::standing(from) };
            to = next;
        }
        leg = agent.locomotion.head_for(from, to, context.now);
    }
    leg
}

#[inline(always)]
fn goal(agent: &Agent, context: &MoveContext<'_>) -> Option<Vec3> {
    match (agent.task, agent.locomotion.order) {
        (Task::Patrolling { route, node }, _) => {
            let nodes = context.map.routes.nodes(route as usize);
            Some(nodes[folded(node, nodes) as usize])
        }
        (_, MoveOrder::Going(waypoint)) => context.map.waypoint_position(waypoint),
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

/// The index in `nodes` of a task's node, which may be on the way back.
#[inline(always)]
fn folded(node: u32, nodes: &[Vec3]) -> u32 {
    if (node as usize) < nodes.len() {
        return node;
    }
    std::hint::cold_path();
    2 * (nodes.len() as u32 - 1) - node
}
