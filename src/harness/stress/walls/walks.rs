//! The patterns that have walls: `grids`, `crowds` and `spans` for pathfinders, and `regions` for claims.

use super::layout::Layout;
use crate::harness::stress::claims::rules::Rules;
use crate::harness::stress::draft::{Draft, list};
use crate::harness::stress::draw::Draw;
use crate::model::{Features, Walls};

const WAYPOINTS: usize = 6;

/// A few agents that are sent about a small grid, which may change.
pub(in crate::harness::stress) fn grid(draw: &mut Draw) -> Draft {
    let (layout, mut draft) = (small(draw), Draft::new(draw.whole(2, 6) as u32));
    draft.resume_at = draw.one_in(4).then(|| draw.whole(1, draft.ticks as i32 - 1) as u32);
    map_keys(&layout, draw).into_iter().for_each(|key| draft.set(key));
    let agents = draw.whole(1, 12);
    for agent in 0..agents {
        let (at, speed) = (layout.place(draw), draw.pick(&[0.7, 2.0, 50.0]));
        draft.add("agents", format!("name = 'a{agent}', at = {at}, speed = {speed:?}"));
    }
    for tick in 0..draft.ticks {
        let change = (tick > 0 && draw.one_in(8)).then(|| change_map(&layout, draw));
        let moves = (0..agents).map(|agent| act("move_to", &format!("a{agent}"), draw));
        draft.add(
            "scripts",
            format!("on = {{ tick = {tick} }}, do = {}", list(change.into_iter().chain(moves))),
        );
    }
    draft
}

/// Hundreds of agents that patrol, and are then sent to one waypoint after another. `own` are the user's.
pub(in crate::harness::stress) fn crowd(own: Option<&Walls>, draw: &mut Draw) -> Draft {
    let random =
        |draw: &mut Draw| Layout::random([(); 2].map(|()| draw.whole(4, 48) as usize), draw);
    let layout = own.map_or_else(|| random(draw), |walls| Layout::new(walls.clone()));
    let (mut draft, area) = (Draft::new(4), layout.area());
    map_keys(&layout, draw).into_iter().for_each(|key| draft.set(key));

    draft.add("routes", format!("name = 'r', count = {}, area = {area}", draw.count(60)));
    draft.add(
        "agents",
        format!("name = 'crowd', count = {}, area = {area}, speed = [1, 9]", 2 + draw.count(600)),
    );
    for tick in 1..4 {
        draft.add(
            "scripts",
            format!("on = {{ tick = {tick} }}, do = [{}]", act("move_to", "crowd", draw)),
        );
    }
    draft
}

/// Grids whose sides, cells and paths lie round the powers of two, up to `most`.
pub(in crate::harness::stress) fn spans(most: u32, draw: &mut Draw) -> Vec<Draft> {
    let most = most as usize;
    let sides = [32, 64, 128, 256, 1 << 15, 1 << 16].into_iter().filter(|&side| side <= most);
    let sides = sides.flat_map(|side| side - 1..=side + 2);
    let sizes = sides.flat_map(|side| [[side, 1], [side, 3], [3, side], [side, side]]);
    let sizes = sizes.filter(|[width, height]| width * height <= 4 * most + 1024);
    let mut layouts = Vec::from_iter(sizes.map(|size| match size.contains(&1) {
        true => Layout::new(Walls::new(size[0], vec![true; size[0]], true)),
        false => Layout::random(size, draw),
    }));
    layouts.push(Layout::winding((2 * most).isqrt() + 3));
    let case = |layout: Layout| {
        let mut draft = Draft::new(1);
        draft.set(layout.key());
        let [first, last] = [0, usize::MAX].map(|index| layout.nth_place(index));
        draft.set(format!(
            "waypoints = {{ w0 = {last}, w1 = {first}, w2 = {} }}",
            layout.place(draw)
        ));
        for (agent, at) in [first, last, layout.place(draw), layout.place(draw)].iter().enumerate()
        {
            draft.add("agents", format!("name = 'a{agent}', at = {at}, speed = 5"));
            let action = format!(
                "{{ action = 'move_to', entity = 'a{agent}', waypoint = 'w{}' }}",
                agent.min(2)
            );
            draft.add("scripts", format!("on = {{ tick = 0 }}, do = [{action}]"));
        }
        draft
    };
    layouts.into_iter().map(case).collect()
}

/// Claims on a small grid that is likely to be divided, with any other rules that are `supported`.
pub(in crate::harness::stress) fn regions(supported: Features, draw: &mut Draw) -> Draft {
    let (layout, rules) = (small(draw), Rules::new(supported.without(Features::WALLS), draw));
    let (mut draft, area) = (Draft::new(draw.whole(4, 12) as u32), layout.area());
    draft.resume_at = draw.one_in(3).then(|| draw.whole(1, draft.ticks as i32 - 1) as u32);
    map_keys(&layout, draw).into_iter().for_each(|key| draft.set(key));
    rules.reserve_tags(&mut draft);
    for kind in 0..2 {
        let (count, keys) = (draw.count(12), rules.of_route(kind == 0, draw));
        draft.add(
            "routes",
            format!("name = 'r{kind}', count = {count}, area = {area}, size = 3{keys}"),
        );
        let (count, keys) = (draw.count(16), rules.of_agent(1.0, draw));
        draft.add(
            "agents",
            format!(
                "name = 'a{kind}', count = {count}, area = {area}, speed = 1, hold = [1, 3]{keys}"
            ),
        );
    }
    for _ in 0..draw.whole(0, 2) {
        let action =
            if draw.one_in(3) { change_map(&layout, draw) } else { act("teleport", "a0", draw) };
        draft.add("scripts", format!("on = {{ tick = {} }}, do = [{action}]", draw.whole(1, 3)));
    }
    draft
}

fn small(draw: &mut Draw) -> Layout {
    let most = draw.pick(&[3, 6, 6, 12, 24]);
    Layout::random([(); 2].map(|()| draw.whole(1, most) as usize), draw)
}

fn map_keys(layout: &Layout, draw: &mut Draw) -> [String; 2] {
    let waypoints =
        Vec::from_iter((0..WAYPOINTS).map(|at| format!("w{at} = {}", layout.place(draw))));
    [layout.key(), format!("waypoints = {{ {} }}", waypoints.join(", "))]
}

/// New walls of the same size are the ones that a stale table survives.
fn change_map(old: &Layout, draw: &mut Draw) -> String {
    let size = [old.walls.width(), old.walls.height()];
    let layout = if draw.one_in(2) { Layout::random(size, draw) } else { small(draw) };
    let routes = format!("routes = [{{ name = 'r', count = 3, area = {} }}]", layout.area());
    let keys = map_keys(&layout, draw).join(", ");
    format!("{{ action = 'change_map', spawn_waypoint = 'w0', {keys}, {routes} }}")
}

fn act(action: &str, entity: &str, draw: &mut Draw) -> String {
    format!(
        "{{ action = '{action}', entity = '{entity}', waypoint = 'w{}' }}",
        draw.0.below(WAYPOINTS)
    )
}
