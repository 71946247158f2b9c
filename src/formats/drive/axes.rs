//! From a game's axes to ours: right-handed, with z up.

use glam::{DQuat, DVec3};

use super::telemetry::{BodyAxis, Telemetry};
use crate::formats::angle::direction;
use crate::formats::position::{Axes, Handedness, Up};
use crate::model::InputError;

/// A log's axes, and which way its vehicle points.
pub(super) struct CoordinateSystem {
    axes: Axes,
    /// The heading of a vehicle that is not rotated, in degrees.
    rest_heading: f64,
}

impl CoordinateSystem {
    pub fn of(telemetry: &Telemetry) -> Result<Self, InputError> {
        let axes @ Axes { up, handedness } = telemetry.axes();
        // The defaults are those of Unreal, Unity and Godot, though Godot's own vehicle faces +Z.
        let forward = match telemetry.forward.unwrap_or(match (up, handedness) {
            (Up::Z, _) => BodyAxis::X,
            (Up::Y, Handedness::Left) => BodyAxis::Z,
            (Up::Y, Handedness::Right) => BodyAxis::MinusZ,
        }) {
            BodyAxis::X => DVec3::X,
            BodyAxis::Y => DVec3::Y,
            BodyAxis::Z => DVec3::Z,
            BodyAxis::MinusX => DVec3::NEG_X,
            BodyAxis::MinusY => DVec3::NEG_Y,
            BodyAxis::MinusZ => DVec3::NEG_Z,
        };
        let forward = axes.to_ours(forward);
        let mut headings = [0.0, 90.0, 180.0, -90.0].into_iter();
        match headings.find(|&heading| direction(heading) == forward.truncate()) {
            Some(rest_heading) => Ok(Self { axes, rest_heading }),
            None => Err(InputError::new("the telemetry's `forward` lies along its `up` axis")
                .with_help("set `forward` to a level axis, or change `up`")),
        }
    }

    pub fn position(&self, at: DVec3) -> DVec3 {
        self.axes.to_ours(at)
    }

    /// The facing of a vehicle turned by `degrees` about the log's up axis.
    pub fn facing_of_yaw(&self, degrees: f64) -> DQuat {
        let half = direction((self.rest_heading + self.axes.sign() * degrees) / 2.0);
        DQuat::from_xyzw(0.0, 0.0, half.y, half.x)
    }

    /// The facing of a vehicle turned by the log's unit quaternion.
    pub fn facing_of(&self, rotation: DQuat) -> DQuat {
        let axis = self.axes.sign() * self.position(rotation.xyz());
        DQuat::from_xyzw(axis.x, axis.y, axis.z, rotation.w) * self.facing_of_yaw(0.0)
    }
}
