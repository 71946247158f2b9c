//! Recorded drives, from our own CSV or a game's telemetry.

mod axes;
mod clock;
mod jumps;
mod log;
mod telemetry;

use std::cmp::Ordering;

use glam::{DQuat, DVec3};
use indexmap::IndexMap;

use self::clock::Stamp;
use self::log::{Log, LoggedPose};
pub(crate) use self::telemetry::Telemetry;
use self::telemetry::TimeOrigin;
use super::doubts;
use super::geographic::LocalPlane;
use super::position::Up;
use super::source::Source;
use super::table::Row;
use super::time::epoch_unit;
use super::units::Unit;
use crate::model::InputError;

/// A recording that starts after this many seconds is assumed to use calendar timestamps.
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
    /// Rotates (forward, left, up) into world space. A file gives it in every row or in none.
    pub facing: Option<DQuat>,
    pub teleport: bool,
}

/// A drive for each `vehicle`, in order of first appearance.
pub(crate) fn read_drives(
    source: &Source,
    telemetry: &Telemetry,
    plane: &LocalPlane,
    warnings: &mut Vec<String>,
) -> Result<Vec<Drive>, InputError> {
    let (mut table, log) = Log::open(source, telemetry, plane)?;
    table.check_memory_for_rows(300)?;
    let mut vehicles: IndexMap<String, Vec<LoggedPose>> = IndexMap::new();
    if let Some(TimeOrigin::Written(origin)) = telemetry.origin() {
        table.set_origin(log.time, origin);
    }
    let (mut first_driver, mut has_changed, mut take_turns) = (None, false, false);
    while let Some(row) = table.next_row()? {
        if !log.vehicle.is_present() && !row.is_blank(log.driver) {
            let driver = row.text(log.driver);
            let is_first = first_driver.get_or_insert_with(|| driver.to_owned()) == driver;
            take_turns |= is_first && has_changed;
            has_changed |= !is_first;
        }
        let (name, sample) = (row.text(log.vehicle), log.sample(row)?);
        let Some(samples) = vehicles.get_mut(name) else {
            vehicles.insert(name.into(), vec![sample]);
            continue;
        };
        if is_new(&sample, &samples[samples.len() - 1], row, &log)? {
            samples.push(sample);
        }
    }
    let starts = vehicles.values().map(|samples| &samples[0]);
    let Some(earliest) = starts.min_by_key(|sample| sample.stamp) else {
        return Err(table.error("the recording has no rows", "add a row for each pose"));
    };

    let unit = log.time.unit.unwrap_or(Unit::BASE);
    let origin = match telemetry.origin() {
        Some(TimeOrigin::First) => earliest.stamp,
        Some(TimeOrigin::At(stamp)) => stamp,
        Some(TimeOrigin::Written(time)) => {
            let ends = vehicles.values().filter_map(|samples| Some(samples.last()?.stamp)).max();
            Stamp::of(time, unit).filter(|&origin| Some(origin) <= ends).ok_or_else(|| {
                let help = "give a time within the recording, or \"first\"";
                table.error("the recording ends before its `time_origin`", help)
            })?
        }
        None => Stamp::default(),
    };
    let seconds = |stamp: Stamp| unit.convert(stamp.since(origin));
    if seconds(earliest.stamp) > LATEST_START {
        let cause = "the recording starts years after time 0, so its times look like dates";
        let help = "set `telemetry = { time_origin = \"first\" }`, and `time_unit` if they are numbers but not seconds";
        return Err(table.error(cause, help).on_line(earliest.line));
    }

    let jumps = vehicles.values().flat_map(|samples| jumps::unmarked(samples, seconds));
    warnings.extend(jumps::warning(&source.name(), jumps.collect()));
    let longest = vehicles.values().max_by_key(|samples| samples.len());
    let line = Vec::from_iter(longest.into_iter().flatten().map(|sample| sample.at));
    let has_y_up = telemetry.up == Up::Z && doubts::has_y_up(&line);
    let y_up = has_y_up.then(|| {
        let advice = "set telemetry = { up = \"y\" }, with handedness = \"left\" for Unity";
        format!("{}; if so, {advice}", doubts::y_up_warning(&line))
    });
    let epoch = epoch_unit(earliest.stamp.since(Stamp::default()));
    let epoch = epoch.filter(|_| log.time.unit.is_none()).map(|unit| {
        format!(
            "its times are read as seconds, and look like {unit} since 1970; if so, set \
             telemetry.time_unit = \"{unit}\""
        )
    });
    let drivers = take_turns.then(|| {
        let column = table.name_of(log.driver);
        format!(
            "the names in `{column}` take turns, and all rows are read as one vehicle's; if each is \
             a vehicle, set telemetry.columns.vehicle = {column:?}"
        )
    });
    let unread = log.positions.unread_degrees(&table).filter(|_| telemetry.columns.x.is_none());
    let doubts =
        [y_up, doubts::degrees_warning(&line), epoch, drivers, unread].into_iter().flatten();
    warnings.extend(doubts.map(|doubt| format!("{}: {doubt}", source.name())));

    let drive = |(name, samples): (String, Vec<LoggedPose>)| {
        let mut rows: Vec<DriveRow> = Vec::with_capacity(samples.len());
        for LoggedPose { line, stamp, at, facing, teleport, .. } in samples {
            let time = seconds(stamp);
            if !time.is_finite() || !teleport && rows.last().is_some_and(|it| it.time == time) {
                let cause = "the time is too far from the origin to tell it from the row before";
                let help = "check `time_origin` and `time_unit`";
                return Err(table.error(cause, help).on_line(line));
            }
            rows.push(DriveRow { time, at, facing, teleport });
        }
        Ok(Drive { vehicle: Some(name).filter(|name| !name.is_empty()), rows })
    };
    vehicles.into_iter().map(drive).collect()
}

/// Whether `sample` is a new pose, not a repeat of `last`. Refuses rows that are out of order.
fn is_new(sample: &LoggedPose, last: &LoggedPose, row: Row, log: &Log) -> Result<bool, InputError> {
    // Read as radians, a usual step in degrees (0 to 90, or 359 to 0) exceeds two full turns.
    let yaw_change = sample.yaw.zip(last.yaw).map_or(0.0, |(yaw, last)| (yaw - last).abs());
    if log.assumes_radians && !sample.teleport && yaw_change > 720.0 {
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
