//! One checkpoint's shape, in the user's coordinates.

use glam::DVec3;

use super::Compiled;
use super::track::CrossSection;
use crate::model::{Checkpoint, CheckpointId};
use crate::scenario::blueprint::{CheckpointSpec, Key};
use crate::scenario::space::Space;
use crate::scenario::waypoints::Waypoints;

/// A rectangle whose normal is nearer to the vertical than this has no level edge to speak of.
const LEAST_TILT: f64 = 0.01;

/// As a [`Checkpoint`].
#[derive(Default)]
pub(super) struct RawCheckpoint {
    pub at: DVec3,
    radius: f64,
    pub normal: Option<DVec3>,
    half_size: Option<DVec3>,
    /// For a track's gate.
    pub section: Option<CrossSection>,
    pub is_raced: bool,
}

impl RawCheckpoint {
    pub fn read(spec: &CheckpointSpec, key: &Key<'_>, waypoints: &Waypoints) -> Compiled<Self> {
        let CheckpointSpec { at, radius, normal, size, area, .. } = spec;
        if let Some(area) = area {
            let others = [
                ("at", at.is_some()),
                ("radius", radius.is_some()),
                ("normal", normal.is_some()),
                ("size", size.is_some()),
            ];
            key.excludes("area", &others)?;
            let key = key.field("area");
            let (bounds, size) =
                (key.bounds(area, waypoints)?, key.region(area, waypoints)?.size());
            if size.min_element() == 0.0 {
                let help = "make it larger; to span every height, leave out z";
                return key.fail("the box is flat", help);
            }
            key.size(size.min_element().min(1.0))?;
            return Ok(Self::with_edges(bounds.min.midpoint(bounds.max), None, size));
        }
        let at =
            key.needs(at.as_ref(), "`at` or `area`", "give its centre, or the corners of a box")?;
        let at = key.field("at").place(at, waypoints)?;
        let normal = normal.as_ref().map(|normal| {
            let key = key.field("normal");
            let help =
                "give the direction in which the gate is crossed, or leave it out for a sphere";
            let unit = key.point(normal)?.try_normalize();
            unit.map_or_else(|| key.fail("`normal` has no length", help), Ok)
        });
        let normal = normal.transpose()?;
        let Some(size) = size else {
            let radius =
                key.needs(*radius, "`radius`", "give it, or for a rectangular gate `size`")?;
            return Ok(Self {
                at,
                radius: key.field("radius").size(radius)?,
                normal,
                ..Self::default()
            });
        };
        key.excludes("size", &[("radius", radius.is_some())])?;
        let help = "give the direction in which the gate is crossed; a box takes `area` instead";
        if key.needs(normal, "`normal`", help)?.truncate().length() < LEAST_TILT {
            let help = "for a gate that lies flat, give a `radius`";
            return key.field("normal").fail(
                "a rectangular gate stands upright, so its `normal` cannot be vertical",
                help,
            );
        }
        let key = key.field("size");
        let &[width, height] = &size[..] else {
            return key.fail(format!("`size` has {} numbers", size.len()), "write [width, height]");
        };
        Ok(Self::with_edges(at, normal, DVec3::new(0.0, key.size(width)?, key.size(height)?)))
    }

    /// `reach` is added to the track's width, so that a vehicle at the very edge still hits it.
    pub fn on_track(section: CrossSection, reach: f64) -> Self {
        let radius = section.left.max(section.right) + reach;
        Self {
            at: section.centre,
            radius,
            normal: Some(section.along),
            section: Some(section),
            ..Self::default()
        }
    }

    fn with_edges(at: DVec3, normal: Option<DVec3>, size: DVec3) -> Self {
        Self {
            at,
            radius: size.length() / 2.0,
            normal,
            half_size: Some(size / 2.0),
            ..Self::default()
        }
    }

    /// How far to either side of its centre a driver can pass, and stay within it.
    pub fn half_width(&self) -> f64 {
        match (self.half_size, self.normal) {
            (None, _) => self.radius,
            (Some(half), Some(_)) => half.y,
            (Some(half), None) => half.x.min(half.y),
        }
    }

    pub fn in_space(&self, id: CheckpointId, space: &Space) -> Checkpoint {
        Checkpoint {
            id,
            centre: space.to_simulation(self.at),
            radius: self.radius as f32,
            normal: self.normal.map(|normal| normal.as_vec3()),
            half_size: self.half_size.map(|half| half.as_vec3()),
        }
    }
}
