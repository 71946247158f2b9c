//! A log's columns, and one row of them in our axes.

use glam::{DQuat, DVec3, DVec4};

use super::axes::CoordinateSystem;
use super::clock::Stamp;
use super::telemetry::Telemetry;
use crate::formats::geographic::LocalPlane;
use crate::formats::position::{LATITUDE, LONGITUDE, Positions};
use crate::formats::source::Source;
use crate::formats::table::{Column, Field, Row, Table};
use crate::formats::units::{Quantity, Unit};
use crate::model::InputError;

const VEHICLE_ALIASES: &[&str] = &["vehicle_id", "vehicle_name", "car", "car_id", "car_name"];
const DRIVER_ALIASES: &[&str] =
    &["driver_id", "driver_name", "racer", "player", "player_id", "entity", "actor", "name", "id"];

/// How to read each row of one log.
pub(super) struct Log<'a> {
    axes: CoordinateSystem,
    pub time: Field,
    pub positions: Positions<'a>,
    pub yaw: Field,
    /// Neither the header nor the scenario gives the yaw's unit.
    pub assumes_radians: bool,
    quaternion: [Field; 4],
    teleport: Field,
    pub vehicle: Field,
    /// It may name the vehicle, or only who is at the wheel.
    pub driver: Field,
}

/// A row, before the time origin is known.
pub(super) struct LoggedPose {
    pub line: usize,
    pub stamp: Stamp,
    pub at: DVec3,
    pub facing: Option<DQuat>,
    /// In degrees, if `facing` came from it.
    pub yaw: Option<f64>,
    pub teleport: bool,
}

impl<'a> Log<'a> {
    pub fn open(
        source: &Source,
        telemetry: &Telemetry,
        plane: &'a LocalPlane,
    ) -> Result<(Table, Self), InputError> {
        let axes = CoordinateSystem::of(telemetry).map_err(|error| error.in_file(source.name()))?;
        let (table, [time, x, y, z, yaw, qx, qy, qz, qw, teleport, vehicle, driver]) =
            Table::open(source, columns(telemetry))?;

        let quaternion = [qx, qy, qz, qw];
        if (1..4).contains(&quaternion.iter().filter(|part| part.is_present()).count()) {
            let help = "a quaternion needs all of `qx,qy,qz,qw`";
            return Err(table.error("the header names only part of a quaternion", help));
        }
        let measured = |mut field: Field, quantity| {
            field.unit = telemetry
                .unit(quantity)
                .filter(|_| field.quantity == Some(quantity))
                .or(field.unit);
            field
        };
        let mut yaw = measured(yaw, Quantity::Angle);
        let assumes_radians = yaw.unit.is_none();
        yaw.unit.get_or_insert(Unit::RADIAN);
        let position = [x, y, z].map(|field| measured(field, Quantity::Length));
        let log = Self {
            axes,
            time: measured(time, Quantity::Time),
            positions: Positions::new(&table, position, telemetry.axes(), plane)?,
            yaw,
            assumes_radians,
            quaternion,
            teleport,
            vehicle,
            driver,
        };
        Ok((table, log))
    }

    pub fn sample(&self, row: Row) -> Result<LoggedPose, InputError> {
        let stamp = Stamp::parse(&row.numeral(self.time)?.1);
        let stamp = stamp.ok_or_else(|| row.too_large(self.time))?;
        let at = self.positions.read(row)?;
        let (facing, yaw) = if self.quaternion.iter().all(|&part| row.is_blank(part)) {
            let yaw = row.optional_number(self.yaw)?;
            (yaw.map(|yaw| self.axes.facing_of_yaw(yaw)), yaw)
        } else {
            (Some(self.axes.facing_of(self.rotation(row)?)), None)
        };
        let (at, teleport) = (self.axes.position(at), row.flag(self.teleport)?);
        Ok(LoggedPose { line: row.line(), stamp, at, facing, yaw, teleport })
    }

    fn rotation(&self, row: Row) -> Result<DQuat, InputError> {
        let [x, y, z, w] = self.quaternion.map(|part| row.number(part));
        let unit = DVec4::new(x?, y?, z?, w?).try_normalize().ok_or_else(|| {
            row.error("the quaternion is no rotation", "give one of length 1, such as 0,0,0,1")
        })?;
        Ok(DQuat::from_vec4(unit))
    }
}

fn columns(telemetry: &Telemetry) -> [Column<'_>; 12] {
    let names = &telemetry.columns;
    let [x, y, z] = telemetry.axes().columns(Column::all_or_none);
    let (x, y) = match names.latitude.is_some() || names.longitude.is_some() {
        true => ((LONGITUDE, &names.longitude), (LATITUDE, &names.latitude)),
        false => ((x, &names.x), (y, &names.y)),
    };
    // A logger that writes both has the wall clock in `timestamp`.
    let time =
        Column::required("time").or(&["t", "elapsed", "elapsed_time"]).or_lesser("timestamp");
    [
        (time.measuring(Quantity::Time), &names.time),
        x,
        y,
        (z, &names.z),
        (Column::all_or_none("yaw").measuring(Quantity::Angle), &names.yaw),
        (Column::all_or_none("qx").or(&["quat_x", "quaternion_x"]), &names.qx),
        (Column::all_or_none("qy").or(&["quat_y", "quaternion_y"]), &names.qy),
        (Column::all_or_none("qz").or(&["quat_z", "quaternion_z"]), &names.qz),
        (Column::all_or_none("qw").or(&["quat_w", "quaternion_w"]), &names.qw),
        (Column::optional("teleport").or(&["teleported"]), &names.teleport),
        (Column::all_or_none("vehicle").or(VEHICLE_ALIASES), &names.vehicle),
        (Column::if_clear("driver").or(DRIVER_ALIASES), &None),
    ]
    .map(|(column, chosen)| column.renamed(chosen.as_deref()))
}
