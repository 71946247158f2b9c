//! The `laps` and `fleet` patterns: races of built-in drivers.

use std::f64::consts::TAU;

use glam::DVec3;

use super::drive::{Shape, add_checkpoints, wheels};
use super::forks::course;
use crate::harness::stress::draft::{Draft, list, place};
use crate::harness::stress::draw::Draw;
use crate::model::Features;

/// A small race, in which scripts reset, teleport, hide, remove and spawn vehicles.
pub(in crate::harness::stress) fn case(supported: Features, draw: &mut Draw) -> Draft {
    let mut draft = Draft::new(draw.whole(10, 50) as u32);
    draft.resume_at = draw.one_in(4).then(|| draw.whole(1, 9) as u32);
    let (scale, count) = (draw.pick(&[0.5, 3.0, 20.0]), 2 + draw.count(12));
    let shapes = ring(count + 1, scale, draw).into_iter();
    let shapes = Vec::from_iter(shapes.map(|shape| shape.with_any_edges(supported, draw)));
    let names = add_checkpoints(&mut draft, &shapes);
    let rolling =
        if draw.one_in(4) { format!(", rolling_start = {}", names[count]) } else { String::new() };
    let length = draw.pick(&[
        "laps = 0",
        "laps = 0",
        "laps = 1",
        "laps = 3",
        "laps = 2, ends = 'first'",
        "laps = 2, ends = 'flag'",
        "closed = false",
    ]);
    draft.set(format!("race = {{ {}, {length}{rolling} }}", course(&names[..count], draw)));
    draft.set(format!(
        "waypoints = {{ pit = {} }}",
        place(draw.pick(&shapes).centre + draw.point() * 2.0 * scale)
    ));

    let groups = draw.count(4);
    for group in 0..groups {
        add_drivers(&mut draft, group, draw.count(20), scale, draw);
    }
    for _ in 0..draw.whole(0, 4) {
        let entity = format!("entity = 'car{}'", draw.0.below(groups));
        let act = |action: &str| format!("{{ action = {action}, {entity} }}");
        let actions = match draw.whole(0, 5) {
            0 => act("'reset_vehicle'"),
            1 => act(&format!("'reset_vehicle', checkpoint = {}", names[draw.0.below(count)])),
            2 => act("'teleport', waypoint = 'pit'"),
            3 => format!("{}, {{ action = 'wait', ticks = 2 }}, {}", act("'hide'"), act("'show'")),
            4 => act("'remove'"),
            _ => act("'spawn'"),
        };
        let (tick, every) = (draw.whole(1, 12), draw.whole(4, 30));
        draft
            .add("scripts", format!("on = {{ tick = {tick}, every = {every} }}, do = [{actions}]"));
    }
    draft
}

/// Races with a number of vehicles round each power of two up to `most`, and one with a long lap.
pub(in crate::harness::stress) fn fleets(most: u32, draw: &mut Draw) -> Vec<Draft> {
    let powers = (1..=12).map(|bits| 1 << bits).filter(|&power| power <= most);
    let counts = powers.flat_map(|power| power - 1..=power + 1).chain([most + 40]);
    let sizes = counts.map(|vehicles| (vehicles, 3, 8)).chain([(5, 300, 400)]);
    let race = |(vehicles, checkpoints, ticks): (u32, usize, u32)| {
        let mut draft = Draft::new(ticks);
        let lap = list(add_checkpoints(&mut draft, &ring(checkpoints, 2.0, draw)));
        draft.set(format!("race = {{ laps = 0, lap = {lap} }}"));
        draft.add(
            "vehicles",
            format!("name = 'car', count = {vehicles}, speed = [6, 40], spread = 1"),
        );
        draft
    };
    sizes.map(race).collect()
}

/// Checkpoints round a hilly circle, about six radii apart.
fn ring(count: usize, scale: f64, draw: &mut Draw) -> Vec<Shape> {
    let shape = |index: usize| {
        let (sin, cos) = libm::sincos(TAU * index as f64 / count as f64);
        Shape {
            centre: (DVec3::new(cos, sin, 0.0) * count as f64 + draw.point()) * scale,
            radius: scale * draw.between(0.5, 1.5),
            normal: draw.one_in(2).then_some(DVec3::new(-sin, cos, 0.0)),
            half_size: None,
        }
    };
    (0..count).map(shape).collect()
}

fn add_drivers(draft: &mut Draft, group: usize, count: usize, scale: f64, draw: &mut Draw) {
    let speed = scale * draw.log_uniform(0.3, 10.0);
    let (speed, spread) = ([speed, 3.0 * speed], draw.pick(&[0, 1]));
    let wheels = list(wheels(scale * draw.log_uniform(0.05, 1.0), draw).map(place));
    draft.add("vehicles", format!("name = 'car{group}', count = {count}, speed = {speed:?}, spread = {spread}, wheels = {wheels}"));
}
