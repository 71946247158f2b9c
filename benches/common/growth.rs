//! Scenarios on which a careless algorithm takes the square of the size. The tests run them too.

use std::fmt::Write;
use std::path::Path;

/// The TOML of a scenario of some size. It may put other files in the folder.
pub type Sized = fn(usize, &Path) -> String;

pub const SCENARIOS: [(&str, Sized); 11] = [
    ("interact", |agents, _| interactions(agents, "area = [[0, 0], [1000, 1000]]")),
    ("interact-crowd", |agents, _| interactions(agents, "at = [5, 5]")),
    ("respawn", |ticks, _| every_tick(ticks, "a", "remove")),
    ("new-triggers", |ticks, _| every_tick(ticks, "t", "")),
    ("new-followers", |ticks, _| every_tick(ticks, "a,f", "remove")),
    ("join-track", join_track),
    ("wide-fork", |targets, _| wide_fork(targets)),
    ("interact-line", |agents, _| interactions(agents, "area = [[0, 0], [0, 10000]]")),
    ("new-hit-boxes", |ticks, _| every_tick(ticks, "h", "remove")),
    ("one-door", |triggers, _| one_door(triggers)),
    ("idle-scripts", |scripts, _| idle_scripts(scripts)),
];

fn interactions(agents: usize, place: &str) -> String {
    format!(
        "ticks = 2
         routes = [{{ name = 'r', nodes = [[0, 0]] }}]
         agents = [{{ name = 'a', count = {agents}, speed = 1, {place} }}]
         scripts = [
           {{ on = {{ tick = 1 }}, do = [{{ action = 'interact', entity = 'a', reach = 2 }}] }},
           {{ on = {{ interact = 'a' }}, do = [{{ action = 'show' }}] }},
         ]"
    )
}

/// In each tick, every one of `groups` gets the action `first`, if that is not empty, and a new member.
fn every_tick(ticks: usize, groups: &str, first: &str) -> String {
    let mut actions = String::new();
    for group in groups.split(',') {
        for action in [first, "spawn"].into_iter().filter(|action| !action.is_empty()) {
            write!(actions, "{{ action = '{action}', entity = '{group}' }},").unwrap();
        }
    }
    let hit_box = if groups == "h" { "{ name = 'h', follow = 'a#1', size = [2, 2] }" } else { "" };
    format!(
        "ticks = {ticks}
         routes = [{{ name = 'r', nodes = [[0, 0], [900, 900]] }}]
         agents = [{{ name = 'a', count = 3, speed = 100 }}]
         triggers = [
           {{ name = 't', count = 3, area = [[0, 0], [1000, 1000]], size = [2, 2] }},
           {{ name = 'f', count = 3, follow = 'a', size = [2, 2] }},{hit_box}
         ]
         scripts = [{{ on = {{ tick = 0, every = 1 }}, do = [{actions}] }}]"
    )
}

/// Among many hidden triggers, one is shown and hidden in turn, for as many ticks.
fn one_door(triggers: usize) -> String {
    format!(
        "ticks = {triggers}
         routes = [{{ name = 'r', nodes = [[0, 0], [9, 9]] }}]
         agents = [{{ name = 'a', speed = 100 }}]
         triggers = [
           {{ name = 't', count = {triggers}, area = [[0, 0], [99, 99]], size = [2, 2], hidden = true }},
           {{ name = 'door', at = [5, 5], size = [2, 2] }},
         ]
         scripts = [
           {{ on = {{ tick = 0, every = 2 }}, do = [{{ action = 'hide', entity = 'door' }}] }},
           {{ on = {{ tick = 1, every = 2 }}, do = [{{ action = 'show', entity = 'door' }}] }},
         ]"
    )
}

/// Another script starts in each tick, and waits for half of the run.
fn idle_scripts(ticks: usize) -> String {
    let actions = format!(
        "{{ action = 'wait', ticks = {} }}, {{ action = 'show', entity = 'a' }}",
        ticks / 2
    );
    let script = |tick| format!("[[scripts]]\non = {{ tick = {tick} }}\ndo = [{actions}]\n");
    format!(
        "ticks = {ticks}
         routes = [{{ name = 'r', nodes = [[0, 0]] }}]
         agents = [{{ name = 'a', speed = 1 }}]
         {}",
        String::from_iter((0..ticks).map(script))
    )
}

/// As many vehicles, scattered, as the track has points.
fn join_track(count: usize, folder: &Path) -> String {
    let point = |index| {
        let (y, x) = (index as f64 * std::f64::consts::TAU / count as f64).sin_cos();
        format!("{:.4},{:.4}\n", 1000.0 * x, 1000.0 * y)
    };
    let track = folder.join("track.csv");
    std::fs::write(&track, format!("x,y\n{}", (0..count).map(point).collect::<String>())).unwrap();
    format!(
        "ticks = 1
         race = {{ track = '{}' }}
         vehicles = [{{ name = 'v', count = {count}, speed = 50, area = [[0, 0], [1000, 1000]] }}]",
        track.display()
    )
}

fn wide_fork(targets: usize) -> String {
    let each = |item: fn(usize) -> String| (0..targets).map(item).collect::<Vec<_>>().join(",");
    let checkpoints =
        each(|at| format!("{{ name = 'c{at}', at = [100, {}], radius = 5 }}", at * 30));
    let (fork, branches) = (each(|at| format!("'b{at}'")), each(|at| format!("b{at} = ['c{at}']")));
    format!(
        "ticks = 1
         checkpoints = [{checkpoints}, {{ name = 'S', at = [0, 0], radius = 5 }}]
         race = {{ lap = [[{fork}], 'S'], branches = {{ {branches} }} }}
         vehicles = [{{ name = 'v', count = 100, speed = 200 }}]"
    )
}
