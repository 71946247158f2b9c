//! The checkpoints and written-out drives of a generated race.

use glam::{DQuat, DVec3};

use crate::harness::stress::draft::{Draft, list, place};
use crate::harness::stress::draw::Draw;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub centre: DVec3,
    pub radius: f64,
    /// A gate has one.
    pub normal: Option<DVec3>,
}

/// Adds them as `c0` onwards, and returns their names in quotes.
pub(super) fn add_checkpoints(draft: &mut Draft, shapes: &[Shape]) -> Vec<String> {
    let named = shapes.iter().enumerate().map(|(index, Shape { centre, radius, normal })| {
        let (name, at) = (format!("'c{index}'"), place(*centre));
        let normal =
            normal.map(|normal| format!(", normal = {}", place(normal))).unwrap_or_default();
        draft.add("checkpoints", format!("name = {name}, at = {at}, radius = {radius:?}{normal}"));
        name
    });
    named.collect()
}

/// A car, a long or wide vehicle, a point, or four wheels anywhere. `size` is half its length.
pub(super) fn wheels(size: f64, draw: &mut Draw) -> [DVec3; 4] {
    let rectangle = |forward: f64, left: f64| {
        [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]]
            .map(|[x, y]| DVec3::new(x * forward, y * left, 0.0))
    };
    let wheels = match draw.whole(0, 7) {
        0 => [DVec3::ZERO; 4],
        1 => rectangle(1.0, 0.1),
        2 => rectangle(0.2, 1.0),
        3 | 4 => [(); 4].map(|()| draw.point() * draw.pick(&[0.2, 1.0])),
        _ => rectangle(1.0, 0.57),
    };
    wheels.map(|wheel| wheel * size)
}

/// One vehicle's poses, one for each tick.
pub(super) struct Drive {
    pub wheels: [DVec3; 4],
    /// That of the poses still to be added.
    pub rotation: DQuat,
    poses: Vec<String>,
}

impl Drive {
    pub fn new(wheels: [DVec3; 4]) -> Self {
        Self { wheels, rotation: DQuat::IDENTITY, poses: Vec::new() }
    }

    /// From the vehicle's centre to a wheel.
    pub fn offset(&self, wheel: usize) -> DVec3 {
        self.rotation * self.wheels[wheel]
    }

    /// The wheel whose offset has the least `key`.
    pub fn wheel_by(&self, key: impl Fn(DVec3) -> f64) -> usize {
        (0..4)
            .min_by(|&one, &other| key(self.offset(one)).total_cmp(&key(self.offset(other))))
            .unwrap_or(0)
    }

    /// Takes a tick to bring `wheel` to `at`.
    pub fn move_wheel(&mut self, wheel: usize, at: DVec3) {
        self.add(at - self.offset(wheel), "");
    }

    /// As [`Self::move_wheel`], by a teleport.
    pub fn put_wheel(&mut self, wheel: usize, at: DVec3) {
        self.add(
            at - self.offset(wheel),
            if self.poses.is_empty() { "" } else { ", teleport = true" },
        );
    }

    /// Drives a wheel through the middle, so that the next checkpoint becomes the target.
    pub fn pass_through(&mut self, shape: &Shape) {
        let along = shape.normal.unwrap_or(DVec3::X) * 2.0 * shape.radius;
        self.put_wheel(0, shape.centre - along);
        self.move_wheel(0, shape.centre + along);
    }

    fn add(&mut self, centre: DVec3, teleport: &str) {
        let rotation = self.rotation.to_array();
        self.poses.push(format!("{{ at = {}, rotation = {rotation:?}{teleport} }}", place(centre)));
    }

    pub fn add_to(self, draft: &mut Draft, index: usize) {
        draft.ticks = draft.ticks.max(self.poses.len() as u32);
        let (wheels, poses) = (list(self.wheels.map(place)), list(self.poses));
        draft.add("vehicles", format!("name = 'car{index}', wheels = {wheels}, poses = {poses}"));
    }
}
