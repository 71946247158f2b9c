//! Speeds that cannot be simulated: too slow for f32 to show, or too fast for a tick to end.

use glam::Vec3;

use super::Compiled;
use crate::formats::check_memory;
use crate::model::Event;
use crate::scenario::blueprint::Key;
use crate::scenario::course::{Course, CourseNode};
use crate::scenario::group::{Control, Group, GroupKind};
use crate::scenario::limits;
use crate::scenario::map::Map;
use crate::scenario::resolved::Scenario;

/// Thresholds for one tick's step, in f32 spacings at the world's edge.
const WARNED_BELOW: f64 = 16.0;
const REFUSED_BELOW: f64 = 4.0;

/// `members` has each group's size, with those that scripts spawn.
pub(super) fn check(
    scenario: &mut Scenario,
    members: &[u64],
    keys: &[Key<'_>],
    shortest_lap: f64,
) -> Compiled<()> {
    let (densest, density_sum) = node_density(&scenario.maps);
    // A path may turn in every cell.
    let grids = scenario.maps.iter().flat_map(|map| &map.grid);
    let corners = grids.map(|grid| grid.side().recip()).fold(0.0, f64::max);
    let nested = scenario.course.as_ref().map_or(0, nested_spheres) as f64;
    let (mut agent_points, mut vehicle_points) = (0.0, 0.0);
    for ((group, &count), key) in scenario.groups.iter().zip(members).zip(keys) {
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
                return key.fail(cause, help);
            }
            scenario.warnings.push(format!("{cause}, so its steps will be uneven; {help}"));
        }

        let (step, count) = (most / scenario.tick_rate, count as f64);
        let (each, in_all) = if let GroupKind::Agent { .. } = group.params {
            agent_points += step * (density_sum.min(count * densest) + count * corners);
            (step * (densest + corners), agent_points)
        } else {
            let (points, laps) = (scenario.race().line.len() as f64, scenario.race().laps);
            // On a lap of no length a driver goes round until it finishes, or is stopped.
            let each = match laps {
                _ if shortest_lap > 0.0 => step * points / shortest_lap,
                0 => limits::POINTS_EACH,
                _ => limits::POINTS_EACH.min(points * f64::from(laps)),
            };
            vehicle_points += count * each.max(nested);
            (each, vehicle_points)
        };
        let (points, whose, limit) = match each > limits::POINTS_EACH {
            true => (each, "each", limits::POINTS_EACH),
            false => (in_all, "in all", limits::POINTS_IN_ALL),
        };
        if points > limit {
            let cause = format!(
                "`{}` at speed {most:e} would pass {points:.1e} points {whose} in one tick, and the limit is {limit}",
                group.name
            );
            let help = "lower the speed, raise `tick_rate`, or move the points further apart";
            return key.fail(cause, help);
        }
    }
    // Each node reached is an event, and a growing `Vec` takes up to twice its size.
    let events = agent_points as u64 * size_of::<Event>() as u64;
    let what = format!("a tick in which agents reach {agent_points:.0} nodes");
    check_memory(&what, 2 * events, events)
}

/// The longest run of spheres that all hold the first one's centre, and so are hit in one tick.
fn nested_spheres(course: &Course) -> usize {
    let (mut centre, mut run, mut longest) = (Vec3::INFINITY, 0, 0);
    for CourseNode { checkpoint, .. } in &course.nodes[1..] {
        if checkpoint.normal.is_some()
            || checkpoint.centre.distance(centre) > checkpoint.finite_radius()
        {
            (centre, run) = (checkpoint.centre, 0);
        }
        run += 1;
        longest = longest.max(run);
    }
    longest
}

fn speeds(group: &Group) -> Option<[f64; 2]> {
    match group.params {
        GroupKind::Agent { speed, .. }
        | GroupKind::Vehicle { control: Control::Driver { speed, .. }, .. } => Some(speed),
        _ => None,
    }
}

/// Nodes per unit of route length: the most on any route, and the largest sum over a map's routes.
/// Posts count as 0.
fn node_density(maps: &[Map]) -> (f64, f64) {
    let (mut densest, mut largest_sum) = (0.0_f64, 0.0_f64);
    for map in maps {
        let mut sum = 0.0;
        for nodes in map.routes.iter() {
            let legs = nodes.iter().zip(nodes.iter().cycle().skip(1));
            let length: f64 = legs.map(|(from, to)| from.as_dvec3().distance(to.as_dvec3())).sum();
            let density = if length > 0.0 { nodes.len() as f64 / length } else { 0.0 };
            densest = densest.max(density);
            sum += density;
        }
        largest_sum = largest_sum.max(sum);
    }
    (densest, largest_sum)
}
