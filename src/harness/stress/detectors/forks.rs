//! The `forks` pattern: checkpoints crowd a road, which vehicles sweep up and down. So one tick
//! holds several credits, choices between branches, and hits that come too early to count.

use glam::DVec3;

use super::drive::{Drive, Shape, add_checkpoints, wheels};
use crate::harness::stress::draft::{Draft, list};
use crate::harness::stress::draw::Draw;
use crate::model::Features;

pub(in crate::harness::stress) fn case(supported: Features, draw: &mut Draw) -> Draft {
    let (along, scale) = (draw.direction(), draw.pick(&[0.5, 2.0, 10.0]));
    let count = if draw.one_in(8) { draw.count(300) } else { draw.count(10) } + 1;
    // The road is at most 64 radii long, as in `grazes`.
    let gap = scale * draw.pick(&[0.3_f64, 1.0, 3.0]).min(32.0 / count as f64);
    let (disorder, gates) = (draw.pick(&[0.0, 0.0, 2.0]), draw.pick(&[1, 2, 2, 1000]));
    let mut shapes: Vec<Shape> = Vec::new();
    for index in 0..count {
        let distance = gap * (index as f64 + disorder * draw.between(-1.0, 1.0));
        let shape = Shape {
            centre: along * distance + draw.across(along) * scale * draw.between(0.0, 0.7),
            radius: scale * draw.between(0.8, 2.0),
            normal: draw.one_in(gates).then(|| (along + draw.point() * 0.2).normalize()),
            half_size: None,
        }
        .with_any_edges(supported, draw);
        // Two in one place are hit at the same instant.
        shapes.push(shapes.last().copied().filter(|_| draw.one_in(6)).unwrap_or(shape));
    }
    let mut draft = Draft::default();
    let names = add_checkpoints(&mut draft, &shapes);
    draft.set(format!(
        "race = {{ {}, laps = {} }}",
        course(&names, draw),
        draw.pick(&[0, 0, 1, 2])
    ));

    let ends = [-4.0 * scale, gap * count as f64 + 4.0 * scale];
    for vehicle in 0..draw.count(6) {
        let mut drive = Drive::new(wheels(scale * draw.log_uniform(0.1, 3.0), draw));
        for tick in 0..draw.whole(2, 8) {
            let distance = if draw.one_in(3) {
                draw.between(ends[0], ends[1])
            } else {
                ends[tick as usize % 2]
            };
            if tick == 0 || draw.one_in(4) {
                drive.rotation = draw.rotation();
            }
            let aside: DVec3 = draw.across(along) * scale * draw.pick(&[0.0, 0.3, 1.5]);
            drive.move_wheel(0, along * distance + aside);
        }
        drive.add_to(&mut draft, vehicle);
    }
    draft
}

/// The `lap` and `branches` keys of a course that takes the checkpoints roughly in order.
pub(super) fn course(mut names: &[String], draw: &mut Draw) -> String {
    let (mut lap, mut branches) = (Vec::new(), Vec::new());
    let fork_in = draw.pick(&[2, 4, 1000]);
    while let [first, rest @ ..] = names {
        if rest.len() < 2 || !draw.one_in(fork_in) {
            lap.push(first.clone());
            names = rest;
            continue;
        }
        // One is left over, since a checkpoint may not follow itself.
        let width = if draw.one_in(4) { rest.len() } else { (1 + draw.count(20)).min(rest.len()) };
        let length = draw.pick(&[1, 1, 2]);
        let taken;
        (taken, names) = names.split_at(rest.len().min(width * length));
        // In any order, so that the nearest branch is not always the first.
        let first_branch = draw.0.below(width);
        let choice = (0..width).map(|branch| {
            let own = taken.iter().skip((first_branch + branch) % width).step_by(width);
            branches.push(format!("b{} = {}", branches.len(), list(own)));
            format!("'b{}'", branches.len() - 1)
        });
        lap.push(list(choice));
    }
    // So that a lap may also end in a fork.
    let turned = usize::from(draw.one_in(2));
    lap.rotate_right(turned);
    format!("lap = {}, branches = {{ {} }}", list(lap), branches.join(", "))
}
