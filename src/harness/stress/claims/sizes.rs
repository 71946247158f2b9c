//! The `sizes` pattern: each count that a strategy may keep in too few bits, or split into blocks.

use crate::harness::stress::draft::Draft;
use crate::harness::stress::draw::Draw;

const NEAR: &str = "area = [[-100, -100], [100, 100]]";
const FAR: &str = "area = [[400, -1000], [2000, 1000]]";

/// `most` is the power of two that the largest cases pass.
pub(in crate::harness::stress) fn cases(most: u32, draw: &mut Draw) -> Vec<Draft> {
    let mut cases = Vec::new();
    for power in (1..=12).map(|bits| 1 << bits).filter(|&power| power <= most) {
        for count in power - 1..=power + 1 {
            cases.push(all_granted(count, count + draw.pick(&[0, 1, 3]), 2));
            cases.push(long_routes(count, 3));
        }
    }
    cases.push(many_maps(300));
    for power in [1 << 8, 1 << 16].into_iter().filter(|&power| power <= most) {
        let past = power + draw.whole(8, 64) as u32;
        cases.extend([
            late_routes(power),
            late_agents(power),
            long_queue(past),
            long_routes(2 * past, 1),
        ]);
        cases.extend([many_grants(past), long_wait(power), all_granted(past / 4, past / 4, 1)]);
        let mut heavy = all_granted(past, past, 1);
        heavy.is_heavy = true;
        cases.push(heavy);
    }
    cases
}

fn with_routes(ticks: u32, count: u32) -> Draft {
    let mut draft = Draft::new(ticks);
    draft.add("routes", format!("name = 'near', count = {count}, nodes_each = 2, {NEAR}"));
    draft
}

fn add_agents(draft: &mut Draft, count: u32) {
    draft.add("agents", format!("name = 'guard', count = {count}, speed = 0, hold = 1, {NEAR}"));
}

/// Every route is granted in each tick.
fn all_granted(routes: u32, agents: u32, ticks: u32) -> Draft {
    let area = format!("area = [[0, 0], [{0}, {0}]]", 10 * routes.isqrt());
    let mut draft = Draft::new(ticks);
    draft.add(
        "routes",
        format!("name = 'post', count = {routes}, nodes_each = 1, size = 0, {area}"),
    );
    draft.add("agents", format!("name = 'guard', count = {agents}, speed = 0, hold = 1, {area}"));
    draft
}

fn long_routes(nodes: u32, routes: u32) -> Draft {
    let mut draft = Draft::new(24 / routes);
    draft.add(
        "routes",
        format!("name = 'long', count = {routes}, nodes_each = {nodes}, size = 200, {NEAR}"),
    );
    add_agents(&mut draft, 24);
    draft
}

/// The nearest routes have the highest indices, and some are held at a resume.
fn late_routes(first: u32) -> Draft {
    let mut draft = Draft::new(5);
    draft.resume_at = Some(2);
    draft.add("routes", format!("name = 'far', count = {}, nodes_each = 1, {FAR}", first - 4));
    draft.add("routes", format!("name = 'near', count = 20, {NEAR}"));
    draft.add("agents", format!("name = 'guard', count = 24, speed = 0, hold = [1, 3], {NEAR}"));
    draft
}

/// The waiters have ids on both sides of `first`.
fn late_agents(first: u32) -> Draft {
    let mut draft = with_routes(4, 12);
    draft.add("agents", format!("name = 'early', count = 8, speed = 0, hold = 1, {NEAR}"));
    draft.add(
        "agents",
        format!("name = 'hidden', count = {}, speed = 0, hidden = true, {NEAR}", first - 12),
    );
    add_agents(&mut draft, 16);
    draft
}

fn long_queue(agents: u32) -> Draft {
    let mut draft = with_routes(3, 80);
    add_agents(&mut draft, agents);
    draft
}

/// More grants and releases in all than `count`.
fn many_grants(count: u32) -> Draft {
    let mut draft = with_routes(count / 64 + 8, 70);
    add_agents(&mut draft, 64);
    draft
}

/// Routes are held for one tick less than `ticks`, as many, and one more. Others wait all that time,
/// and then share a queue with the holders.
fn long_wait(ticks: u32) -> Draft {
    let mut draft = with_routes(ticks + 12, 3);
    for hold in ticks - 1..=ticks + 1 {
        draft
            .add("agents", format!("name = 'holder{hold}', at = [0, 0], speed = 0, hold = {hold}"));
    }
    add_agents(&mut draft, 4);
    draft.add("agents", "name = 'late', at = [0, 0], speed = 0, hold = 1, hidden = true");
    draft.add("scripts", "on = { tick = 100 }, do = [{ action = 'show', entity = 'late' }]");
    draft
}

fn many_maps(changes: u32) -> Draft {
    let mut draft = with_routes(changes, 3);
    add_agents(&mut draft, 4);
    for (tick, routes) in [(1, 6), (2, 2)] {
        let map = format!(
            "waypoints = {{ door = [0, 0] }}, routes = [{{ name = 'near', count = {routes}, {NEAR} }}]"
        );
        let change = format!("action = 'change_map', spawn_waypoint = 'door', {map}");
        draft.add("scripts", format!("on = {{ tick = {tick}, every = 2 }}, do = [{{ {change} }}]"));
    }
    draft
}
