//! An agent's step.

use bevy_ecs::component::Component;

use super::{Event, Leg, Level, Position, Target, advance};

#[derive(Component, Clone, Copy)]
pub struct Patrol {
    pub id: u32,
    pub route: u32,
    pub node: u32,
}

/// `target` and `patrol` are read only at a node.
#[inline(always)]
pub fn walk(
    (position, leg, target, patrol): (&mut Position, &mut Leg, &mut Target, &mut Patrol),
    level: &Level,
    tick: u32,
    log: impl FnMut(Event),
) {
    if leg.ends == tick {
        arrive((position, leg, target, patrol), level, tick, log);
    } else {
        position.0 += leg.velocity;
    }
}

/// Out of line, so that the loop round it keeps its values in registers.
#[cold]
#[inline(never)]
fn arrive(
    (position, leg, target, patrol): (&mut Position, &mut Leg, &mut Target, &mut Patrol),
    level: &Level,
    tick: u32,
    mut log: impl FnMut(Event),
) {
    advance((position, leg, target), tick, |fraction| {
        log(Event::new(tick, fraction, patrol.id, patrol.node));
        let nodes = &level.routes[patrol.route as usize];
        let from = nodes[patrol.node as usize];
        patrol.node = (patrol.node + 1) % nodes.len() as u32;
        (nodes[patrol.node as usize], from.distance(nodes[patrol.node as usize]))
    });
}
