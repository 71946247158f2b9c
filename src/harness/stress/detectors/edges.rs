//! The `edges` pattern: drives on a lattice. Nothing is rounded there, so a wheel that only touches
//! a rim, or ends a tick in a gate's plane, has one right answer.

use glam::{DQuat, DVec3, DVec4};

use super::drive::{Drive, Shape, add_checkpoints};
use crate::harness::stress::draft::{Draft, list};
use crate::harness::stress::draw::Draw;
use crate::model::Features;

pub(in crate::harness::stress) fn case(supported: Features, draw: &mut Draw) -> Draft {
    let shapes: Vec<_> = (0..draw.whole(2, 3))
        .map(|_| {
            Shape {
                centre: draw.lattice_point(4) * draw.pick(&[0.0, 1.0, 16.0]),
                radius: draw.pick(&[1.0, 2.0, 4.0, 5.0]),
                normal: draw.one_in(2).then(|| draw.axis()),
                half_size: None,
            }
            .with_edges(supported, draw, |draw| draw.pick(&[1.0, 2.0, 4.0]))
        })
        .collect();
    let mut draft = Draft::default();
    let lap = list(add_checkpoints(&mut draft, &shapes));
    draft.set(format!("race = {{ laps = 0, lap = {lap} }}"));
    for vehicle in 0..draw.count(6) {
        let size = draw.pick(&[0, 1, 2]);
        let mut drive = Drive::new([(); 4].map(|()| draw.lattice_point(size)));
        for shape in &shapes {
            drive.rotation = exact_rotation(draw);
            touch(&mut drive, shape, draw);
            drive.pass_through(shape);
        }
        drive.add_to(&mut draft, vehicle);
    }
    draft.centre_on_origin(256.0);
    draft
}

/// One that takes lattice points to lattice points, with no rounding.
fn exact_rotation(draw: &mut Draw) -> DQuat {
    let half_turn = draw.pick(&DVec4::AXES);
    let third_of_turn = DVec4::from([(); 4].map(|()| 0.5 * draw.sign()));
    DQuat::from_vec4(draw.pick(&[DVec4::W, half_turn, third_of_turn]))
}

/// Steps along an axis to the middle or the rim, and then on or back.
fn touch(drive: &mut Drive, shape: &Shape, draw: &mut Draw) {
    let along = shape.normal.unwrap_or_else(|| draw.axis());
    let sideways = DVec3::new(along.y, along.z, along.x) * draw.sign();
    let outward = draw.pick(&[sideways, along.cross(sideways)]);
    let on_rim = match shape.radius {
        5.0 if shape.half_size.is_none() && draw.one_in(2) => {
            outward * 4.0 + along.cross(outward) * 3.0
        }
        _ if shape.normal.is_some() => {
            shape.extreme(outward) + shape.along_face(outward, || draw.pick(&[-1.0, 0.0, 1.0]))
        }
        _ => shape.extreme(outward),
    };
    let is_central = draw.one_in(2);
    let (aim, wheel) = match (is_central, shape.normal) {
        (true, Some(_)) => (shape.centre, drive.wheel_by(|at| -at.dot(along))),
        (true, None) => (shape.centre + shape.extreme(-along), drive.wheel_by(|at| -at.dot(along))),
        (false, _) => (shape.centre + on_rim, drive.wheel_by(|at| at.dot(on_rim))),
    };
    let step = along * draw.pick(&[1.0, 2.0, 4.0, 8.0]);
    let ways: [&[f64]; 6] = [
        &[-1.0, 0.0, 1.0],
        &[-1.0, 0.0, -1.0],
        &[-1.0, 0.0, 0.0, 1.0],
        &[-1.0, 1.0],
        &[0.0, 1.0],
        &[1.0, 0.0, 1.0, 0.0, -1.0],
    ];
    let steps = draw.pick(&ways);
    drive.put_wheel(wheel, aim + step * steps[0]);
    steps[1..].iter().for_each(|&steps| drive.move_wheel(wheel, aim + step * steps));
}
