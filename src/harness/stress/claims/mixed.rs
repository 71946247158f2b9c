//! The `mixed` and `rules` patterns: small worlds, in each of which the seed switches features on and off.

use glam::DVec3;

use super::rules::Rules;
use crate::harness::stress::draft::{Draft, area, list, place};
use crate::harness::stress::draw::Draw;
use crate::model::Features;

const WAYPOINTS: usize = 3;
/// An outlier lies up to this many times the layout's half-width from its centre.
const FARTHEST: f64 = 256.0;

/// How one world's positions are drawn.
#[derive(Clone, Copy)]
struct Layout {
    centre: DVec3,
    /// The step of the lattice.
    unit: f64,
    /// The half-width, in units.
    steps: i32,
    /// 1 for each axis that is used.
    axes: DVec3,
    /// Positions on a lattice give exact ties, and lie on the borders of a grid's cells.
    on_lattice: bool,
    has_outliers: bool,
    rules: Rules,
}

impl Layout {
    fn new(rules: Rules, draw: &mut Draw) -> Self {
        let unit =
            draw.pick(&[1.0, 1.0, 2.0, 5.0, 8.0, 10.0, 16.0, 32.0, 50.0, 1000.0, 0.25, 0.1, 0.001]);
        let flat = DVec3::new(1.0, 1.0, 0.0);
        let axes = draw.pick(&[
            DVec3::X,
            DVec3::Y,
            flat,
            flat,
            flat,
            DVec3::ONE,
            DVec3::ONE,
            DVec3::new(1.0, 0.0, 1.0),
        ]);
        let centre = draw.lattice_point(1)
            * axes
            * unit
            * draw.pick(&[0.0, 0.0, 8.0, 64.0, 4096.0, 65_536.0]);
        let steps = draw.pick(&[1, 2, 4, 8, 16, 64]);
        Self {
            centre,
            unit,
            steps,
            axes,
            on_lattice: draw.one_in(2),
            has_outliers: draw.one_in(3),
            rules,
        }
    }

    fn half(&self) -> f64 {
        self.unit * f64::from(self.steps)
    }

    fn offset(&self, steps: i32, draw: &mut Draw) -> DVec3 {
        let at = if self.on_lattice {
            draw.lattice_point(steps)
        } else {
            draw.point() * f64::from(steps)
        };
        at * self.axes * self.unit
    }

    fn position(&self, draw: &mut Draw) -> DVec3 {
        if self.has_outliers && draw.one_in(8) {
            let off = draw.lattice_point(1) * self.half() * draw.pick(&[2.0, 8.0, FARTHEST]);
            return self.centre + off + self.offset(self.steps, draw);
        }
        self.centre + self.offset(self.steps, draw)
    }

    fn area(&self) -> String {
        area(self.centre, self.axes * self.half())
    }

    /// The `waypoints` and `routes` keys of a map.
    fn map(&self, routes: usize, draw: &mut Draw) -> [String; 2] {
        let waypoints: Vec<_> =
            (0..WAYPOINTS).map(|at| format!("w{at} = {}", place(self.position(draw)))).collect();
        let (most_nodes, sprawls) = (draw.pick(&[1, 2, 4, 4, 12]), draw.one_in(3));
        let mut drawn: Vec<Vec<DVec3>> = Vec::new();
        for _ in 0..routes {
            let first = self.position(draw);
            let mut nodes = vec![first];
            for _ in 1..draw.whole(1, most_nodes) {
                nodes.push(if sprawls {
                    self.position(draw)
                } else {
                    first + self.offset(1, draw)
                });
            }
            // A node that two routes share, or that one route has twice, is a tie.
            if let (true, Some(before)) = (draw.one_in(12), drawn.last()) {
                nodes.push(draw.pick(before));
            } else if draw.one_in(12) {
                nodes.push(first);
            }
            drawn.push(nodes);
        }
        let tables = drawn.iter().enumerate().map(|(route, nodes)| {
            let (nodes, rules) =
                (list(nodes.iter().map(|&at| place(at))), self.rules.of_route(route == 0, draw));
            format!("{{ name = 'r{route}', nodes = {nodes}{rules} }}")
        });
        let mut tables: Vec<String> = tables.collect();
        if routes == 0 || draw.one_in(6) {
            let (count, area, size) = (routes.min(1) * draw.count(400), self.area(), self.unit);
            let rules = self.rules.of_route(false, draw);
            tables.push(format!(
                "{{ name = 'more', count = {count}, area = {area}, size = {size:?}{rules} }}"
            ));
        }
        [
            format!("waypoints = {{ {} }}", waypoints.join(", ")),
            format!("routes = {}", list(tables)),
        ]
    }
}

pub(in crate::harness::stress) fn case(draw: &mut Draw) -> Draft {
    case_under(Rules::NONE, 64, draw)
}

/// It has fewer routes, so that they fill up.
pub(in crate::harness::stress) fn with_rules(supported: Features, draw: &mut Draw) -> Draft {
    case_under(Rules::new(supported, draw), 12, draw)
}

fn case_under(rules: Rules, most_routes: usize, draw: &mut Draw) -> Draft {
    let layout = Layout::new(rules, draw);
    let mut draft = Draft::new(draw.whole(4, 20) as u32);
    draft.resume_at = draw.one_in(3).then(|| draw.whole(1, draft.ticks as i32 - 1) as u32);
    let routes = draw.count(most_routes);
    layout.map(routes, draw).into_iter().for_each(|key| draft.set(key));
    rules.reserve_tags(&mut draft);
    let agents = add_agents(&mut draft, &layout, draw);
    for _ in 0..draw.pick(&[0, 0, 1, 2, 3, 6]) {
        let tick = draw.whole(0, draft.ticks as i32 - 1);
        let (actions, may_repeat) = actions(&layout, routes, agents, draw);
        let every = if may_repeat && draw.one_in(3) {
            format!(", every = {}", draw.whole(1, 5))
        } else {
            String::new()
        };
        draft.add("scripts", format!("on = {{ tick = {tick}{every} }}, do = [{actions}]"));
    }
    // Without the frame, the world is centred on its contents, as a user's is.
    if !draw.one_in(4) {
        draft.centre_on_origin(layout.centre.abs().max_element() + 4.0 * FARTHEST * layout.half());
    }
    draft
}

/// Returns how many single agents there are. They are named `a0` onwards.
fn add_agents(draft: &mut Draft, layout: &Layout, draw: &mut Draw) -> usize {
    let speed = layout.unit * draw.pick(&[0.0, 0.0, 0.0, 1.0, 0.7, 5.0]);
    let (most_hold, most_rest) = (draw.pick(&[1, 1, 3, 8]), draw.pick(&[0, 0, 3]));
    let (count, mut at) = (draw.count(48), layout.position(draw));
    for agent in 0..count {
        at = if draw.one_in(6) { at } else { layout.position(draw) };
        let hold = if draw.one_in(8) {
            String::new()
        } else {
            format!(", hold = {}", draw.whole(1, most_hold))
        };
        let (at, rest) = (place(at), draw.whole(0, most_rest));
        let rules = layout.rules.of_agent(layout.unit, draw);
        draft.add(
            "agents",
            format!("name = 'a{agent}', at = {at}, speed = {speed:?}, rest = {rest}{hold}{rules}"),
        );
    }
    let (crowd, area) = (if draw.one_in(6) { draw.count(300) } else { 0 }, layout.area());
    let keys = format!("hold = [1, {most_hold}]{}", layout.rules.of_agent(layout.unit, draw));
    draft.add(
        "agents",
        format!("name = 'crowd', count = {crowd}, area = {area}, speed = {speed:?}, {keys}"),
    );
    count
}

/// One script's actions, and whether it makes sense to run them again.
fn actions(layout: &Layout, routes: usize, agents: usize, draw: &mut Draw) -> (String, bool) {
    let entity = if draw.one_in(6) { "crowd".into() } else { format!("a{}", draw.0.below(agents)) };
    let act =
        |action: &str, keys: &str| format!("{{ action = '{action}', entity = '{entity}'{keys} }}");
    let waypoint = format!("'w{}'", draw.0.below(WAYPOINTS));
    let wait = format!("{{ action = 'wait', ticks = {} }}", draw.whole(1, 3));
    let to_waypoint = format!(", waypoint = {waypoint}");
    match draw.whole(0, 7) {
        0 => ([act("hide", ""), wait, act("show", "")].join(", "), true),
        1 => (act("remove", ""), false),
        2 => (act("teleport", &to_waypoint), true),
        3 => ([act("move_to", &to_waypoint), wait, act("resume", "")].join(", "), true),
        4 => (format!("{{ action = 'spawn', entity = 'crowd', count = {} }}", draw.count(8)), true),
        _ => {
            // The new map may have another size and place, and as many routes or not.
            let steps = draw.pick(&[layout.steps, 1, 2 * layout.steps]);
            let centre = layout.centre + layout.offset(layout.steps, draw) * draw.pick(&[0.0, 4.0]);
            let any = draw.count(64);
            let routes = draw.pick(&[0, routes, routes, routes + 1, routes / 2, any, any]);
            let map = Layout { steps, centre, ..*layout }.map(routes, draw).join(", ");
            (format!("{{ action = 'change_map', spawn_waypoint = {waypoint}, {map} }}"), true)
        }
    }
}
