//! Speeds that cannot be simulated: too slow for f32 to show, or too fast for a tick to end.

use super::Checked;
use crate::scenario::blueprint::Key;
use crate::scenario::group::{Control, Group, Traits};
use crate::scenario::limits;
use crate::scenario::map::Map;
use crate::scenario::resolved::Scenario;

/// A step, in f32 spacings at the world's edge.
const WARNED_BELOW: f64 = 16.0;
const REFUSED_BELOW: f64 = 4.0;

pub(super) fn check(scenario: &mut Scenario, keys: &[Key<'_>], shortest_lap: f64) -> Checked<()> {
    let densities: Vec<Density> = scenario.maps.iter().map(Density::of).collect();
    let (mut agent_turns, mut vehicle_turns) = (0.0, 0.0);
    for (group, key) in scenario.groups.iter().zip(keys) {
        let Some([least, most]) = speeds(group) else { continue };
        let key = key.field("speed");
        let slowest = if least > 0.0 { least } else { most };
        let spacings = slowest / scenario.tick_rate / scenario.space.spacing;
        if slowest > 0.0 && spacings < WARNED_BELOW {
            let cause = format!(
                "`{}` at speed {slowest} moves only {spacings:.1} f32 spacings a tick at the edge of this world",
                group.name
            );
            let help = "raise the speed, lower `tick_rate` or shrink the world";
            if spacings < REFUSED_BELOW {
                return Err(key.error(cause).with_help(help));
            }
            scenario.warnings.push(format!("{cause}, so its steps will be uneven; {help}"));
        }

        let (step, count) = (most / scenario.tick_rate, f64::from(group.count));
        let (each, in_all) = if let Traits::Agent { .. } = group.traits {
            let densest = densities.iter().map(|map| map.densest).fold(0.0, f64::max);
            let all_routes = densities.iter().map(|map| map.sum).fold(0.0, f64::max);
            agent_turns += step * all_routes.min(count * densest);
            (step * densest, agent_turns)
        } else {
            let points = scenario.race().line.len() as f64;
            let each = if shortest_lap > 0.0 { step * points / shortest_lap } else { 0.0 };
            vehicle_turns += count * each;
            (each, vehicle_turns)
        };
        if each > limits::TURNS_EACH || in_all > limits::TURNS_IN_ALL {
            let cause = format!(
                "`{}` at speed {most:e} would pass {each:.0} points in one tick",
                group.name
            );
            let (each, in_all) = (limits::TURNS_EACH, limits::TURNS_IN_ALL);
            let help = format!(
                "lower the speed or raise `tick_rate`: the limits are {each} each and {in_all} in all"
            );
            return Err(key.error(cause).with_help(help));
        }
    }
    Ok(())
}

fn speeds(group: &Group) -> Option<[f64; 2]> {
    match group.traits {
        Traits::Agent { speed, .. }
        | Traits::Vehicle { control: Control::Driver { speed, .. }, .. } => Some(speed),
        _ => None,
    }
}

/// Nodes for each unit of length, over a map's routes. Posts have none.
struct Density {
    densest: f64,
    sum: f64,
}

impl Density {
    fn of(map: &Map) -> Self {
        let each = map.routes.iter().map(|nodes| {
            let legs = nodes.iter().zip(nodes.iter().cycle().skip(1));
            let length: f64 = legs.map(|(from, to)| from.as_dvec3().distance(to.as_dvec3())).sum();
            if length > 0.0 { nodes.len() as f64 / length } else { 0.0 }
        });
        each.fold(Self { densest: 0.0, sum: 0.0 }, |all, route| Self {
            densest: all.densest.max(route),
            sum: all.sum + route,
        })
    }
}
