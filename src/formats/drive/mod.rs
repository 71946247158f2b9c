//! Recorded drives, from our own CSV or a game's telemetry.

mod axes;
mod clock;
mod log;
mod telemetry;

use std::cmp::Ordering;
use std::collections::HashMap;

use glam::{DQuat, DVec3};

use self::clock::Stamp;
use self::log::{Log, LoggedPose};
pub(crate) use self::telemetry::Telemetry;
use self::telemetry::TimeOrigin;
use super::source::Source;
use super::table::{Row, Table};
use super::units::Unit;
use crate::model::InputError;

/// A recording that starts later than this many seconds is taken to be on a calendar's clock.
const LATEST_START: f64 = 1e8;

/// One vehicle's recording.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Drive {
    pub vehicle: Option<String>,
    /// Never empty. Times rise, except that a teleport may share the time of the row before.
    pub rows: Vec<DriveRow>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DriveRow {
    /// Seconds after the origin; negative before it.
    pub time: f64,
    pub at: DVec3,
    /// Turns (forward, left, up) into the world. A file gives it in every row or in none.
    pub facing: Option<DQuat>,
    pub teleport: bool,
}

/// A drive for each `vehicle`, in order of first appearance.
pub(crate) fn read_drives(
    source: &Source,
    telemetry: &Telemetry,
) -> Result<Vec<Drive>, InputError> {
    let (mut table, log) = Log::open(source, telemetry)?;
    table.check_memory_for_rows(300)?;
    let vehicles = samples_by_vehicle(&mut table, &log)?;
    let starts = vehicles.iter().map(|(_, samples)| &samples[0]);
    let Some(earliest) = starts.min_by_key(|sample| sample.stamp) else {
        return Err(table.error("the recording has no rows", "add a row for each pose"));
    };

    let origin = match telemetry.origin() {
        Some(TimeOrigin::First) => earliest.stamp,
        Some(TimeOrigin::At(stamp)) => stamp,
        None => Stamp::default(),
    };
    let seconds = |stamp: Stamp| log.time.unit.unwrap_or(Unit::BASE).convert(stamp.since(origin));
    if seconds(earliest.stamp) > LATEST_START {
        let cause = "the recording starts years after time 0, so its times look like dates";
        let help = "set `telemetry = { time_origin = \"first\" }`, and `time_unit` if not seconds";
        return Err(table.error(cause, help).on_line(earliest.line));
    }

    let drive = |(name, samples): (String, Vec<LoggedPose>)| {
        let mut rows: Vec<DriveRow> = Vec::with_capacity(samples.len());
        for LoggedPose { line, stamp, at, facing, teleport, .. } in samples {
            let time = seconds(stamp);
            if !time.is_finite() || !teleport && rows.last().is_some_and(|it| it.time == time) {
                let cause = "the time is too far from the origin to tell it from the row before";
                return Err(table
                    .error(cause, "check `time_origin` and `time_unit`")
                    .on_line(line));
            }
            rows.push(DriveRow { time, at, facing, teleport });
        }
        Ok(Drive { vehicle: Some(name).filter(|name| !name.is_empty()), rows })
    };
    vehicles.into_iter().map(drive).collect()
}

fn samples_by_vehicle(
    table: &mut Table,
    log: &Log,
) -> Result<Vec<(String, Vec<LoggedPose>)>, InputError> {
    let mut vehicles: Vec<(String, Vec<LoggedPose>)> = Vec::new();
    let mut index_of: HashMap<String, usize> = HashMap::new();
    while let Some(row) = table.next_row()? {
        let (name, sample) = (row.text(log.vehicle), log.sample(row)?);
        if let Some(&index) = index_of.get(name) {
            let samples = &mut vehicles[index].1;
            if follows(&samples[samples.len() - 1], &sample, row, log)? {
                samples.push(sample);
            }
        } else {
            index_of.insert(name.into(), vehicles.len());
            vehicles.push((name.into(), vec![sample]));
        }
    }
    Ok(vehicles)
}

/// Whether `sample` adds to the drive that so far ends with `last`, rather than repeating it.
fn follows(
    last: &LoggedPose,
    sample: &LoggedPose,
    row: Row,
    log: &Log,
) -> Result<bool, InputError> {
    // Two whole turns between rows could not be interpolated, but 0 to 90 and 359 to 0 are usual.
    let swing = sample.yaw.zip(last.yaw).map_or(0.0, |(yaw, last)| (yaw - last).abs());
    if log.assumes_radians && !sample.teleport && swing > 720.0 {
        let help = "set `telemetry = { angle_unit = \"deg\" }`, or \"rad\" if it is radians";
        return Err(row.bad_cell(log.yaw, "looks like degrees", help));
    }

    let is_same_pose = (sample.at, sample.facing) == (last.at, last.facing);
    let misordered = |complaint: &str, help: &str| {
        let help = format!("{help}; several vehicles in one file need a `vehicle` column");
        Err(row.bad_cell(log.time, &format!("{complaint} line {}", last.line), &help))
    };
    match sample.stamp.cmp(&last.stamp) {
        Ordering::Greater => Ok(true),
        Ordering::Less => misordered("is earlier than", "sort the rows by time"),
        Ordering::Equal if is_same_pose => Ok(sample.teleport && !last.teleport),
        Ordering::Equal if sample.teleport => Ok(true),
        Ordering::Equal => misordered(
            "has another pose on",
            "log times with more decimals, or mark a jump with `teleport`",
        ),
    }
}
