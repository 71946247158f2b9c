//! Jobs that are too large as a whole, though each of their numbers is within its limit.

use super::{Compiled, Compiler};
use crate::formats::check_memory;
use crate::model::Features;
use crate::scenario::blueprint::Key;
use crate::scenario::group::{EntityKind, Group, GroupKind, Placement, Selector};
use crate::scenario::limits;
use crate::scenario::resolved::Scenario;
use crate::scenario::script::{Action, Scripts};

// Bytes at the peak of a run with the default audit, measured with a million of each.
const AGENT: u64 = 340;
const VEHICLE: u64 = 490;
const TRIGGER: u64 = 470;
const ROUTE: u64 = 10;
const NODE: u64 = 75;
// With walls: for each cell, and more for each agent and node.
const CELL: u64 = 80;
const PATH: u64 = 350;
// Address space that is reserved but not written: for each entity's events, and for the threads.
const RESERVED_EACH: u64 = 200;
const RESERVED: u64 = 320 << 20;

impl Compiler<'_> {
    /// Runs before any route is generated. Returns each group's size, counting each `spawn` once.
    pub(super) fn check_budget(
        &self,
        scripts: &Scripts,
        observers: usize,
        features: Features,
    ) -> Compiled<Vec<u64>> {
        let mut members: Vec<u64> = self.groups.iter().map(|group| group.count.into()).collect();
        let mut spawnable = limits::SPAWNED;
        for (group, count, _) in scripts.spawns() {
            let count = spawnable.min(count.into());
            members[group as usize] += count;
            spawnable -= count;
        }
        let [agents, vehicles, triggers] =
            [EntityKind::Agent, EntityKind::Vehicle, EntityKind::Trigger].map(|kind| {
                let of_kind = self.groups.iter().zip(&members).filter(|(it, _)| it.kind() == kind);
                of_kind.map(|(_, count)| count).sum::<u64>()
            });
        let entities = agents + vehicles + triggers;

        if observers as u64 * entities > limits::RANGE_TESTS {
            let cause = format!("{observers} observers of {entities} entities are too many");
            let help = format!("the limit for the two multiplied is {}", limits::RANGE_TESTS);
            return self.root.field("observers").fail(cause, &help);
        }
        let movers = (agents + vehicles) as f64;
        for ((group, &count), key) in self.groups.iter().zip(&members).zip(&self.group_keys) {
            let depth = count as f64 * overlap(group);
            if (depth - 16.0) * movers > limits::TRIGGER_ENTRIES {
                let cause = format!("{movers} movers could each enter {depth:.0} triggers at once");
                let help = "scatter the triggers, with a `size` and a larger `area`";
                return key.field("count").fail(cause, help);
            }
        }

        // Only one map at a time is indexed.
        let sizes = self.raw_maps.iter().map(|map| match (map.size(), features) {
            (size, Features::NONE) => size,
            ((routes, nodes), _) => (routes, nodes + 2 * self.agent_rules.indexed_nodes(map)),
        });
        let (routes, nodes) = sizes.max_by_key(|&(_, nodes)| nodes).unwrap_or_default();
        let for_entities = agents * AGENT + vehicles * VEHICLE + triggers * TRIGGER;
        let for_walls = self.raw_maps.iter().filter_map(|map| {
            let cells = map.walls.as_ref()?.grid.walls.open_cells().len() as u64;
            Some(cells * CELL + (agents + map.size().1) * PATH)
        });
        let used = for_entities + routes * ROUTE + nodes * NODE + for_walls.max().unwrap_or(0);
        check_memory("this run", used, RESERVED + entities * RESERVED_EACH)
            .map_err(|error| self.root.blame(error))?;
        Ok(members)
    }
}

/// The fraction of a group's triggers that cover any one point, on average.
fn overlap(group: &Group) -> f64 {
    match (&group.params, group.placement) {
        (GroupKind::Trigger { follow: Some(Selector::Group(_)), .. }, _) => 0.0,
        (GroupKind::Trigger { area, follow: None }, Placement::Within(within)) => {
            let (size, span) = (area.size().to_array(), within.size().to_array());
            let shares = size.into_iter().zip(span).filter(|&(size, span)| size < span);
            shares.map(|(size, span)| size / span).product()
        }
        (GroupKind::Trigger { .. }, _) => 1.0,
        _ => 0.0,
    }
}

/// Refuses timed scripts that are certain to exceed the spawn limit, before the run starts.
pub(super) fn check_spawns(scenario: &Scenario, root: &Key<'_>) -> Compiled<()> {
    let ticks = if scenario.ends_with_race() { 1 } else { scenario.most_ticks() };
    let mut spawned = 0_u64;
    for timed in scenario.scripts.timed.iter().filter(|timed| timed.first < ticks) {
        let starts = timed.every.map_or(1, |every| (ticks - timed.first).div_ceil(every));
        let actions = &scenario.scripts.list[timed.script as usize].actions;
        for (step, action) in actions.iter().enumerate() {
            match *action {
                Action::Wait(_) | Action::WaitForMovement(_) => break,
                // This spawn is not certain: it is skipped on a map that lacks the waypoint.
                Action::Spawn { placement: Placement::Waypoint(_), .. }
                    if scenario.maps.len() > 1 => {}
                Action::Spawn { count, .. } => spawned += u64::from(starts) * u64::from(count),
                _ => {}
            }
            if spawned > limits::SPAWNED {
                let key =
                    root.field("scripts").index(timed.script as usize).field("do").index(step);
                let help = format!("the limit is {}", limits::SPAWNED);
                return key.fail(format!("scripts would spawn {spawned} entities"), &help);
            }
        }
    }
    Ok(())
}
