//! Checks that each agent passes the corners of its path in order. When it does so is checked with
//! its movement.

use super::{Ahead, ShadowPaths};
use crate::audit::findings::Findings;
use crate::audit::movement::{goal_of, node_after};
use crate::audit::shadow::ShadowWorld;
use crate::model::{CornerId, Rule, Task, TickView, Turn};

impl ShadowPaths {
    /// Call it before the tick's arrivals are entered.
    pub fn check_turns(shadow: &mut ShadowWorld, view: &dyn TickView, findings: &mut Findings) {
        let Some(mut own) = shadow.paths.take() else { return };
        let (paths, routes) = (view.paths(), &shadow.map().routes);
        for turns in view.turns().chunk_by(|one, next| one.agent == next.agent) {
            let (agent, slot) = (turns[0].agent, shadow.slot(turns[0].agent));
            let (mut task, mut goal) = (shadow.agent(agent).task, goal_of(shadow, agent));
            for &Turn { corner, at, .. } in turns {
                let due = goal.and_then(|goal| own.heading(slot, goal));
                if due != Some(at) || own.ahead[slot].0 != corner {
                    let cell = own.terrain.grid.cell_of(at);
                    let detail =
                        format_args!("it turned in {cell}, which was not next on its path");
                    findings.add(shadow, Rule::OffPath, agent, &[], detail);
                }
                let next = match (corner.index(), &mut task) {
                    (Some(index), _) => paths.corners()[index].next,
                    (None, Task::Patrolling { route, node }) => {
                        let (leg, steps) = (
                            routes.leg(*route as usize, *node as usize),
                            routes.nodes_in_round_trip(*route as usize),
                        );
                        *node = (*node + 1) % steps as u32;
                        goal = Some(node_after(shadow, *route, *node as usize));
                        own.legs[leg]
                    }
                    (None, _) => CornerId::GOAL,
                };
                own.ahead[slot] = Ahead::new(next, paths);
            }
        }
        shadow.paths = Some(own);
    }
}
