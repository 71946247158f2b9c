//! The checkpoints and written-out drives of a generated race.

use glam::{DQuat, DVec3};

use crate::harness::stress::draft::{Draft, area, list, place};
use crate::harness::stress::draw::Draw;
use crate::model::Features;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub centre: DVec3,
    pub radius: f64,
    /// A gate has one.
    pub normal: Option<DVec3>,
    /// Of a box or a rectangle, as in a `Checkpoint`. `radius` is then only a scale.
    pub half_size: Option<DVec3>,
}

impl Shape {
    /// Makes it a box or a rectangle more often than not, if `supported` has that. `half_side` draws each.
    pub fn with_edges(
        self,
        supported: Features,
        draw: &mut Draw,
        half_side: impl Fn(&mut Draw) -> f64,
    ) -> Self {
        let needed = if self.normal.is_some() { Features::RECTANGLES } else { Features::BOXES };
        let lies_flat = self.normal.is_some_and(|normal| normal.z.abs() > 0.99);
        if !supported.contains(needed) || lies_flat || draw.one_in(5) {
            return self;
        }
        let half = DVec3::from([(); 3].map(|()| half_side(draw)));
        match self.normal {
            Some(_) => Self { half_size: Some(half.with_x(0.0)), ..self },
            None if draw.one_in(4) => Self {
                centre: self.centre.with_z(0.0),
                half_size: Some(half.with_z(f64::INFINITY)),
                ..self
            },
            None => Self { half_size: Some(half), ..self },
        }
    }

    /// As [`Self::with_edges`], with sides from a fifth of its diameter to one and a half times that.
    pub fn with_any_edges(self, supported: Features, draw: &mut Draw) -> Self {
        self.with_edges(supported, draw, |draw| self.radius * draw.log_uniform(0.2, 1.5))
    }

    /// Its axes, each with half its size that way. A box of any height is given one.
    fn sides(&self, half: DVec3) -> [(DVec3, f64); 3] {
        let [x, y, z] = self.normal.map_or(DVec3::AXES, |normal| {
            let left = DVec3::Z.cross(normal).normalize();
            [normal, left, normal.cross(left)]
        });
        [(x, half.x), (y, half.y), (z, if half.z.is_finite() { half.z } else { 8.0 * self.radius })]
    }

    /// From its centre to the point of its edge that lies furthest `outward`.
    pub fn extreme(&self, outward: DVec3) -> DVec3 {
        let Some(half) = self.half_size else { return outward * self.radius };
        let along = |(axis, half): (DVec3, f64)| match axis.dot(outward) {
            0.0 => DVec3::ZERO,
            way => axis * half.copysign(way),
        };
        self.sides(half).map(along).into_iter().sum()
    }

    /// Any offset that leads from [`Self::extreme`] to a point of the same face or edge.
    pub fn along_face(&self, outward: DVec3, mut share: impl FnMut() -> f64) -> DVec3 {
        let sides = self.half_size.into_iter().flat_map(|half| self.sides(half));
        sides
            .filter(|(axis, _)| axis.dot(outward).abs() < 1e-9)
            .map(|(axis, half)| axis * half * share())
            .sum()
    }

    fn keys(&self) -> String {
        let (at, radius) = (place(self.centre), self.radius);
        match (self.normal.map(place), self.half_size) {
            (None, None) => format!("at = {at}, radius = {radius:?}"),
            (Some(normal), None) => format!("at = {at}, radius = {radius:?}, normal = {normal}"),
            (Some(normal), Some(half)) => {
                format!("at = {at}, size = {:?}, normal = {normal}", [2.0 * half.y, 2.0 * half.z])
            }
            (None, Some(half)) if half.is_finite() => format!("area = {}", area(self.centre, half)),
            (None, Some(half)) => {
                format!(
                    "area = {:?}",
                    [self.centre - half, self.centre + half].map(|it| [it.x, it.y])
                )
            }
        }
    }
}

/// Adds them as `c0` onwards, and returns their names in quotes.
pub(super) fn add_checkpoints(draft: &mut Draft, shapes: &[Shape]) -> Vec<String> {
    let named = shapes.iter().enumerate().map(|(index, shape)| {
        draft.add("checkpoints", format!("name = 'c{index}', {}", shape.keys()));
        format!("'c{index}'")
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
