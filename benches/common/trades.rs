//! Steady claims under the claim rules.

use crate::workloads::side;

const TAGS: u64 = 16;

/// Agents in 16 trades, each with a need and a radius, among twice as many routes with two tags each.
/// With `has_all`, routes are fewer but shared, and there are four priorities, of which one preempts.
pub fn tagged(agents: u64, has_all: bool) -> String {
    let (count, area) = (agents / TAGS, area(agents));
    let trade = |tag: u64| {
        let (routes, capacity) = if has_all { (count / 2, 2) } else { (2 * count, 1) };
        let priority = if has_all { 2 * (tag % 4) } else { 0 };
        format!(
            "[[routes]]\nname = 'r{tag}'\ncount = {routes}\n{area}\ncapacity = {capacity}\n\
             tags = ['t{tag}', 't{}']\n\
             [[agents]]\nname = 'a{tag}'\ncount = {count}\n{area}\nspeed = [2, 5]\nhold = [2, 18]\n\
             needs = ['t{tag}']\nsearch_radius = {}\npriority = {priority}\npreempts = {}\n",
            (tag + 1) % TAGS,
            60 + 5 * tag,
            priority == 6
        )
    };
    (0..TAGS).map(trade).collect()
}

/// Half as many again as `agents`, all over that map. Half need a route that is held for ever, and half
/// have a radius that reaches nothing. With `has_priorities`, both stand among the others in the queue.
/// Unless they `wait`, that route has room for them all.
pub fn stuck(agents: u64, has_priorities: bool, wait: bool) -> String {
    let (count, area) = (agents / 4, area(agents));
    let [first, second] = if has_priorities { [1, 5] } else { [0, 0] };
    let (capacity, hermit) = if wait {
        (1, "needs = ['t0']\nsearch_radius = 0.1")
    } else {
        (agents, "needs = ['royal']")
    };
    format!(
        "[[routes]]\nname = 'throne'\nnodes = [[-1000, -1000]]\ntags = ['royal']\ncapacity = {capacity}\n\
         [[agents]]\nname = 'heir'\ncount = {count}\n{area}\nspeed = 0\nneeds = ['royal']\npriority = {first}\n\
         [[agents]]\nname = 'hermit'\ncount = {count}\n{area}\nspeed = 0\n{hermit}\npriority = {second}\n"
    )
}

fn area(agents: u64) -> String {
    format!("area = [[0, 0], [{0}, {0}]]", side(agents))
}
