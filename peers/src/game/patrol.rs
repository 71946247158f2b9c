//! An agent's step.

use bevy_ecs::component::Component;

use super::{Event, Level, Position, Target, advance};

#[derive(Component, Clone, Copy)]
pub struct Patrol {
    pub id: u32,
    pub route: u32,
    pub node: u32,
}

/// `patrol` is read only at a node.
#[inline(always)]
pub fn walk(
    (position, target, patrol): (&mut Position, &mut Target, &mut Patrol),
    level: &Level,
    tick: u32,
    mut log: impl FnMut(Event),
) {
    advance(&mut position.0, target, |fraction| {
        log(Event::new(tick, fraction, patrol.id, patrol.node));
        let nodes = &level.routes[patrol.route as usize];
        patrol.node = (patrol.node + 1) % nodes.len() as u32;
        nodes[patrol.node as usize]
    });
}
