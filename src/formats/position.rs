//! The columns that give a position: lengths along some engine's axes, or latitude and longitude.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::geographic::{LocalPlane, RANGE, is_on_earth};
use super::table::{Column, Field, Row, Table};
use super::units::Quantity::{Angle, Length};
use crate::model::InputError;

pub(super) const LONGITUDE: Column = Column::required("longitude")
    .or(&["lon", "lng", "long", "gps_longitude", "gps_lon", "gps_long"])
    .measuring(Angle);
pub(super) const LATITUDE: Column =
    Column::required("latitude").or(&["lat", "gps_latitude", "gps_lat"]).measuring(Angle);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Up {
    #[default]
    Z,
    Y,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Handedness {
    #[default]
    Right,
    Left,
}

/// A file's axes. Ours, the default, are right-handed with z up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Axes {
    pub up: Up,
    pub handedness: Handedness,
}

impl Axes {
    /// -1 for left-handed axes, which flip one axis and the sense of rotation. Otherwise 1.
    pub fn sign(self) -> f64 {
        if self.handedness == Handedness::Right { 1.0 } else { -1.0 }
    }

    /// x stays x and the height becomes z, so that nothing is mirrored.
    pub fn to_ours(self, DVec3 { x, y, z }: DVec3) -> DVec3 {
        let ours = match self.up {
            Up::Z => DVec3::new(x, self.sign() * y, z),
            Up::Y => DVec3::new(x, -self.sign() * z, y),
        };
        // Adding zero turns -0 into 0.
        ours + DVec3::ZERO
    }

    /// `x`, `y` and `z`. `height` makes the one of them that may be left out.
    pub fn columns(self, height: fn(&'static str) -> Column<'static>) -> [Column<'static>; 3] {
        let (y, z) = match self.up {
            Up::Z => (Column::required("y").or_column(&LATITUDE), height("z")),
            Up::Y => (height("y"), Column::required("z")),
        };
        let x = Column::required("x").or_column(&LONGITUDE);
        [
            x.or(&["pos_x", "position_x", "x_pos", "x_position", "location_x", "easting"]),
            y.or(&["pos_y", "position_y", "y_pos", "y_position", "location_y", "northing"]),
            z.or(&["pos_z", "position_z", "z_pos", "z_position", "location_z", "elevation"]),
        ]
        .map(|column| column.measuring(Length))
    }
}

/// Reads positions from the fields that were found for [`Axes::columns`].
pub(super) struct Positions<'a> {
    fields: [Field; 3],
    height: usize,
    /// Only for latitude and longitude.
    plane: Option<&'a LocalPlane>,
}

impl<'a> Positions<'a> {
    pub fn new(
        table: &Table,
        fields: [Field; 3],
        axes: Axes,
        plane: &'a LocalPlane,
    ) -> Result<Self, InputError> {
        let [has_longitude, has_latitude, _] = fields.map(|field| field.quantity == Some(Angle));
        if (has_longitude || has_latitude) && axes != Axes::default() {
            let cause = "latitude and longitude have axes of their own";
            return Err(table.error(cause, "leave out `up` and `handedness`"));
        } else if has_longitude != has_latitude {
            let cause = "the header gives one coordinate as a length and the other in degrees";
            return Err(table.error(cause, "name `x` and `y`, or `latitude` and `longitude`"));
        }
        let height = if axes.up == Up::Y { 1 } else { 2 };
        Ok(Self { fields, height, plane: has_latitude.then_some(plane) })
    }

    /// A warning if the file has latitude and longitude beside the lengths that are read.
    pub fn unread_degrees(&self, table: &Table) -> Option<String> {
        let (latitude, longitude) = (table.find(LATITUDE)?, table.find(LONGITUDE)?);
        let [x, y] = [0, 3 - self.height].map(|axis| table.name_of(self.fields[axis]));
        self.plane.is_none().then(|| {
            format!(
                "positions are read from `{x}` and `{y}`, not from `{latitude}` and `{longitude}`; \
                 rename or remove the pair that is not meant"
            )
        })
    }

    /// Along the file's own axes.
    pub fn read(&self, row: Row) -> Result<DVec3, InputError> {
        let mut at = DVec3::ZERO;
        for (axis, &field) in self.fields.iter().enumerate() {
            if axis != self.height || !row.is_blank(field) {
                at[axis] = row.number(field)?;
            }
        }
        let Some(plane) = self.plane else { return Ok(at) };
        let place = [at.y, at.x];
        let name = || format!("latitude {} and longitude {}", at.y, at.x);
        if !is_on_earth(place) {
            let help = "give decimal degrees, and check that the two columns are not swapped";
            return Err(row.error(format!("there is no place at {}", name()), help));
        }
        plane.project(place).map(|flat| flat.extend(at.z)).ok_or_else(|| {
            let (origin, limit) = (plane.origin().unwrap_or_default(), RANGE / 1e3);
            let cause = format!("{} are over {limit} km from the origin, {origin:?}", name());
            row.error(cause, "remove rows that have no GPS fix, or correct `geo_origin`")
        })
    }
}
