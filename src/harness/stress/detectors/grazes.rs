//! The `grazes` pattern: one wheel is aimed a small margin inside or outside a checkpoint.

use glam::DVec3;

use super::drive::{Drive, Shape, add_checkpoints, wheels};
use crate::harness::stress::draft::{Draft, list};
use crate::harness::stress::draw::Draw;
use crate::model::Features;

/// In radii. Less than this is left to rounding, and to the `edges` pattern.
const LEAST_MARGIN: f64 = 0.001;
/// In radii a tick. The usual f32 formula for a sphere loses the least margin beyond this.
const TOP_SPEED_AT_SPHERE: f64 = 64.0;
const TOP_SPEED_AT_GATE: f64 = 1000.0;

pub(in crate::harness::stress) fn case(supported: Features, draw: &mut Draw) -> Draft {
    let scale = draw.pick(&[0.02, 0.3, 1.0, 4.0, 4.0, 30.0, 500.0]);
    let middle = draw.point() * scale * draw.pick(&[0.0, 30.0, 1000.0]);
    let shapes: Vec<_> = (0..draw.whole(2, 4))
        .map(|_| {
            Shape {
                centre: middle + draw.point() * 50.0 * scale,
                radius: scale * draw.log_uniform(0.5, 2.0),
                normal: draw.one_in(2).then(|| draw.direction()),
                half_size: None,
            }
            .with_any_edges(supported, draw)
        })
        .collect();
    let mut draft = Draft::default();
    let lap = list(add_checkpoints(&mut draft, &shapes));
    draft.set(format!("race = {{ laps = 0, lap = {lap} }}"));
    for vehicle in 0..draw.count(9) {
        let mut drive = Drive::new(wheels(scale * draw.log_uniform(0.05, 12.0), draw));
        for shape in &shapes {
            drive.rotation = draw.rotation();
            let approach =
                draw.pick(&[graze, graze, graze, graze, head_on, spin, start_near, jump_over]);
            approach(&mut drive, shape, draw);
            drive.pass_through(shape);
        }
        drive.add_to(&mut draft, vehicle);
    }
    draft.centre_on_origin(scale * 4096.0);
    draft
}

/// A signed distance from an edge.
fn margin(shape: &Shape, draw: &mut Draw) -> f64 {
    shape.radius * draw.log_uniform(LEAST_MARGIN, 0.4) * draw.sign()
}

/// A point of the rim or the surface, as far `outward` as any.
fn edge(shape: &Shape, outward: DVec3, draw: &mut Draw) -> DVec3 {
    shape.centre + shape.extreme(outward) + shape.along_face(outward, || draw.between(-1.0, 1.0))
}

fn speed(shape: &Shape, draw: &mut Draw) -> f64 {
    let most = if shape.normal.is_some() { TOP_SPEED_AT_GATE } else { TOP_SPEED_AT_SPHERE };
    shape.radius * draw.log_uniform(0.02, most)
}

/// Through a gate: square on, slanting or shallow, and now and then the wrong way.
fn heading(shape: &Shape, draw: &mut Draw) -> DVec3 {
    let Some(normal) = shape.normal else { return draw.direction() };
    let slant = draw.across(normal) * draw.pick(&[0.0, 0.3, 1.0, 5.0, 40.0]);
    (normal + slant).normalize() * draw.pick(&[1.0, 1.0, 1.0, 1.0, -1.0])
}

/// Passes the rim. The other wheels stay further out.
fn graze(drive: &mut Drive, shape: &Shape, draw: &mut Draw) {
    let heading = heading(shape, draw);
    let normal = shape.normal.unwrap_or(heading);
    let outward = draw.across(normal);
    let wheel =
        drive.wheel_by(|at| (at - heading * at.dot(normal) / heading.dot(normal)).dot(outward));
    let aim = edge(shape, outward, draw) + outward * margin(shape, draw);
    let (step, any) = (heading * speed(shape, draw), draw.between(0.0, 1.0));
    let instant = draw.pick(&[any, any, any, 0.002, 0.998]);
    drive.put_wheel(wheel, aim - step * instant);
    if draw.one_in(4) {
        drive.rotation = draw.rotation();
    }
    drive.move_wheel(wheel, aim + step * (1.0 - instant));
}

/// The leading wheel ends a tick just short of the surface or just past it, then goes on or back.
fn head_on(drive: &mut Drive, shape: &Shape, draw: &mut Draw) {
    let heading = shape.normal.unwrap_or_else(|| draw.direction());
    let wheel = drive.wheel_by(|at| -at.dot(heading));
    let surface = if shape.normal.is_some() { shape.centre } else { edge(shape, -heading, draw) };
    let (stop, step) = (surface + heading * margin(shape, draw), heading * speed(shape, draw));
    drive.put_wheel(wheel, stop - step);
    drive.move_wheel(wheel, stop);
    drive.move_wheel(wheel, stop + step * draw.pick(&[-1.0, 0.0, 1.0]));
}

/// The centre stands still, and a turn alone carries a wheel past the checkpoint.
fn spin(drive: &mut Drive, shape: &Shape, draw: &mut Draw) {
    let (wheel, before, after) = (draw.0.below(4), drive.rotation, draw.rotation());
    let [from, to] = [before, after].map(|rotation| rotation * drive.wheels[wheel]);
    let aim = shape.centre + draw.point() * shape.radius;
    let centre = aim - from.lerp(to, draw.between(0.0, 1.0));
    drive.put_wheel(wheel, centre + from);
    drive.rotation = after;
    drive.move_wheel(wheel, centre + to);
}

/// A wheel lands just inside or outside, and then stands still or drives off.
fn start_near(drive: &mut Drive, shape: &Shape, draw: &mut Draw) {
    let outward = shape.normal.unwrap_or_else(|| draw.direction());
    let wheel = drive.wheel_by(|at| at.dot(outward));
    let share = if shape.normal.is_some() { 0.0 } else { draw.pick(&[1.0, 1.0, 0.4]) };
    let at = shape.centre.lerp(edge(shape, outward, draw), share) + outward * margin(shape, draw);
    drive.put_wheel(wheel, at);
    drive.move_wheel(wheel, at + outward * speed(shape, draw) * draw.pick(&[0.0, 1.0, 1.0, -1.0]));
}

/// A teleport through the middle is no hit.
fn jump_over(drive: &mut Drive, shape: &Shape, draw: &mut Draw) {
    let step = heading(shape, draw) * 32.0 * shape.radius;
    drive.put_wheel(0, shape.centre - step);
    drive.put_wheel(0, shape.centre + step);
}
