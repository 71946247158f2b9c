//! Recorded drives: which of a file's vehicles a group takes, and the tick rate that they imply.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use glam::{DQuat, DVec4};

use super::Compiled;
use crate::formats::{Drive, DriveRow, LocalPlane, Telemetry, read_drives};
use crate::model::{percentile, suggest};
use crate::scenario::blueprint::{Key, PoseSpec, Spec, TickRate, VehicleGroup};
use crate::scenario::limits;
use crate::scenario::recording::Recording;

/// How far a row may lie from a tick boundary and still count as on it. The first, in ticks, allows
/// for rounding errors. The second applies where the recording sets the tick rate, and allows for
/// times printed in milliseconds.
const SNAP_EXACT: f64 = 1e-6;
const SNAP_SECONDS: f64 = 0.00101;
/// The highest tick rate that is advised for an uneven recording.
const FINEST_ADVISED: u32 = 1000;

#[derive(Default)]
pub(super) struct Drives {
    /// Each file's drives, in the order in which they were read.
    pub all: Vec<Drive>,
    /// For each path, one entry for each `telemetry` setting that it has been read with.
    files: HashMap<String, Vec<DriveFile>>,
    groups: Vec<Option<GroupDrives>>,
    pub tick_rate: f64,
    /// How far a row may lie from a tick boundary and still count as on it, in ticks.
    pub snap: f64,
}

/// Where one file's drives are in `Drives::all`.
struct DriveFile {
    telemetry: Telemetry,
    drives: Range<usize>,
    by_name: HashMap<String, usize>,
}

/// The drives that one group takes.
struct GroupDrives {
    drives: Vec<usize>,
    /// Whether the members are named after the file's vehicles.
    named: bool,
}

pub(super) struct GroupRecordings {
    pub recordings: Vec<Recording>,
    pub names: Vec<String>,
}

impl Drives {
    pub fn read(
        spec: &Spec,
        root: &Key<'_>,
        plane: &LocalPlane,
        warnings: &mut Vec<String>,
    ) -> Compiled<Self> {
        let mut drives = Self { tick_rate: 60.0, snap: SNAP_EXACT, ..Self::default() };
        for (key, vehicles) in root.items("vehicles", &spec.vehicles) {
            let choice = vehicles.drive.as_deref().map(|path| {
                let telemetry = vehicles.telemetry.clone().unwrap_or_default();
                let index = drives.load(path, telemetry, &key.field("drive"), plane, warnings)?;
                drives.choose(path, index, vehicles, &key)
            });
            drives.groups.push(choice.transpose()?);
        }
        let key = root.field("tick_rate");
        match &spec.tick_rate {
            None => {}
            Some(TickRate::Fixed(rate)) => drives.tick_rate = key.positive(*rate)?,
            Some(TickRate::Word(word)) if word == "drive" => drives.take_rate(&key, warnings)?,
            Some(TickRate::Word(word)) => {
                let help = "give a number, or \"drive\" for the recording's own rate";
                return key.cannot_be(format!("\"{word}\""), help);
            }
        }
        let (least, most) = (1.0 / limits::TICK_RATE, limits::TICK_RATE);
        if !(least..=most).contains(&drives.tick_rate) {
            return key.cannot_be(drives.tick_rate, &format!("the limits are {least} and {most}"));
        }
        for (group, (key, vehicles)) in root.items("vehicles", &spec.vehicles).enumerate() {
            let Some(poses) = &vehicles.poses else { continue };
            key.excludes(
                "poses",
                &[
                    ("drive", vehicles.drive.is_some()),
                    ("vehicle", vehicles.vehicle.is_some()),
                    ("telemetry", vehicles.telemetry.is_some()),
                ],
            )?;
            drives.groups[group] =
                Some(GroupDrives { drives: vec![drives.all.len()], named: false });
            drives.all.push(written_drive(poses, drives.tick_rate, &key)?);
        }
        Ok(drives)
    }

    /// For each `[[vehicles]]` table in turn, its recordings if it has any.
    pub fn by_group(&self) -> impl Iterator<Item = Option<GroupRecordings>> {
        let mut made = vec![None; self.all.len()];
        self.groups.iter().map(move |choice| {
            let GroupDrives { drives, named } = choice.as_ref()?;
            let recordings = drives.iter().map(|&at| {
                let record = || Recording::new(&self.all[at].rows, self.tick_rate, self.snap);
                made[at].get_or_insert_with(record).clone()
            });
            let names =
                drives.iter().filter(|_| *named).filter_map(|&at| self.all[at].vehicle.clone());
            Some(GroupRecordings { recordings: recordings.collect(), names: names.collect() })
        })
    }

    /// For each group that has drives, their places in `all`.
    pub fn taken(&self) -> impl Iterator<Item = &[usize]> {
        self.groups.iter().flatten().map(|choice| &choice.drives[..])
    }

    /// Reads a file once for each `telemetry` setting. Returns its index in `files[path]`.
    fn load(
        &mut self,
        path: &str,
        telemetry: Telemetry,
        key: &Key<'_>,
        plane: &LocalPlane,
        warnings: &mut Vec<String>,
    ) -> Compiled<usize> {
        let loaded = self.files.entry(path.into()).or_default();
        if let Some(index) = loaded.iter().position(|file| file.telemetry == telemetry) {
            return Ok(index);
        }
        let read = read_drives(&key.file(path), &telemetry, plane, warnings)
            .map_err(|error| key.blame_file(error))?;
        for row in read.iter().flat_map(|drive| &drive.rows) {
            key.point(&row.at.to_array())?;
        }
        let start = read.iter().map(|drive| drive.rows[0].time).fold(f64::INFINITY, f64::min);
        if start > limits::RACE_SECONDS {
            let help = "add telemetry = { time_origin = \"first\" }, and check its `time_unit`";
            let cause = format!("{path} begins at {start} s, over an hour into the run");
            return key.fail(cause, help);
        }
        let drives = self.all.len()..self.all.len() + read.len();
        let names =
            drives.clone().zip(&read).filter_map(|(at, it)| Some((it.vehicle.clone()?, at)));
        loaded.push(DriveFile { telemetry, by_name: names.collect(), drives });
        self.all.extend(read);
        Ok(loaded.len() - 1)
    }

    fn choose(
        &self,
        path: &str,
        index: usize,
        spec: &VehicleGroup,
        key: &Key<'_>,
    ) -> Compiled<GroupDrives> {
        let file = &self.files[path][index];
        let all = &self.all[file.drives.clone()];
        let find = |name: &str| file.by_name.get(name).copied();
        let numbered =
            |count| (0..count).map(|index| find(&format!("{}#{index}", spec.name))).collect();
        let by_name: Option<Vec<usize>> = match (&spec.vehicle, spec.count) {
            (Some(name), _) if let Some(drive) = find(name) => Some(vec![drive]),
            (Some(name), _) => {
                let help = suggest(name, all.iter().filter_map(|drive| drive.vehicle.as_deref()));
                return key.field("vehicle").fail(format!("{path} has no vehicle `{name}`"), &help);
            }
            (None, count) => find(&spec.name)
                .map(|drive| vec![drive])
                .or(count.filter(|&n| n > 0).and_then(numbered)),
        };
        let named = by_name.is_none() && spec.count.is_none() && all.len() > 1;
        Ok(GroupDrives { drives: by_name.unwrap_or_else(|| file.drives.clone().collect()), named })
    }

    /// Sets the tick rate to that of the longest recording.
    fn take_rate(&mut self, key: &Key<'_>, warnings: &mut Vec<String>) -> Compiled<()> {
        let taken = || self.taken().flatten().copied();
        let longest = taken().map(|at| &self.all[at]).max_by_key(|drive| drive.rows.len());
        let Some((longest, rate)) = longest.zip(longest.and_then(sample_rate)) else {
            let help = "give a vehicle a `drive` of two rows or more, or give a number";
            return key.fail("there is no recorded drive to take the tick rate from", help);
        };
        let (snap, taken) = ((SNAP_SECONDS * rate).min(0.25), taken().collect());
        let as_given = self.times(&taken, false);
        let count = between(&as_given, rate, snap).count();
        if count > 0 {
            let advice = timing_advice([&as_given, &self.times(&taken, true)], longest, rate, snap);
            warnings.push(format!(
                "{count} recorded rows lie between the ticks at {} Hz and are interpolated, not swept \
                 themselves; {advice}",
                rate as f32
            ));
        }
        (self.tick_rate, self.snap) = (rate, snap);
        Ok(())
    }

    /// The time of every row of the `taken` drives. With `shifts`, each file's first row is at 0.
    fn times(&self, taken: &HashSet<usize>, shifts: bool) -> Vec<f64> {
        let mut times = Vec::new();
        for DriveFile { drives, .. } in self.files.values().flatten() {
            let starts = self.all[drives.clone()].iter().map(|drive| drive.rows[0].time);
            let origin = if shifts { starts.fold(f64::INFINITY, f64::min) } else { 0.0 };
            let rows =
                drives.clone().filter(|at| taken.contains(at)).flat_map(|at| &self.all[at].rows);
            times.extend(rows.map(|row| row.time - origin));
        }
        times
    }
}

/// How to bring rows onto ticks, given their times as they are and from each file's first row.
fn timing_advice(
    [as_given, from_first]: [&[f64]; 2],
    longest: &Drive,
    rate: f64,
    snap: f64,
) -> String {
    let origin = "telemetry = { time_origin = \"first\" }";
    if between(from_first, rate, snap).next().is_none() {
        return format!("the recording is even, but begins between two ticks: set {origin}");
    }
    let advice = if let Some(rate) = exact_rate(as_given) {
        format!("at tick_rate = {rate} every row falls on a tick")
    } else if let Some(rate) = exact_rate(from_first) {
        format!("at tick_rate = {rate}, with {origin}, every row falls on a tick")
    } else {
        format!("at tick_rate = {FINEST_ADVISED} every row is within half a millisecond of a tick")
    };
    let steps = steps(longest);
    let (least, most) = (steps[0], steps[steps.len() - 1]);
    format!("the timing is uneven (steps of {least:.3} to {most:.3} s): {advice}")
}

/// The `times` that are more than `snap` ticks from a tick boundary.
fn between(times: &[f64], rate: f64, snap: f64) -> impl Iterator<Item = &f64> {
    times.iter().filter(move |&time| (time * rate - (time * rate).round()).abs() > snap)
}

/// The lowest whole tick rate at which all the `times` are tick boundaries.
fn exact_rate(times: &[f64]) -> Option<u32> {
    (1..=FINEST_ADVISED).find(|&rate| between(times, rate.into(), SNAP_EXACT).next().is_none())
}

fn written_drive(poses: &[PoseSpec], tick_rate: f64, key: &Key<'_>) -> Compiled<Drive> {
    if poses.is_empty() {
        return key
            .field("poses")
            .fail("`poses` is empty", "give at least one, as { at = [x, y] }");
    }
    let (mut rows, mut facing) = (Vec::new(), DQuat::IDENTITY);
    for (key, pose) in key.items("poses", poses) {
        if let Some(parts) = pose.rotation {
            let unit = DVec4::from(parts).try_normalize().map(DQuat::from_vec4);
            let Some(unit) = unit else {
                return key
                    .field("rotation")
                    .cannot_be(format!("{parts:?}"), "give a quaternion of length 1");
            };
            facing = unit;
        }
        let (time, at) = (rows.len() as f64 / tick_rate, key.field("at").point(&pose.at)?);
        rows.push(DriveRow {
            time,
            at,
            facing: Some(facing),
            teleport: pose.teleport == Some(true),
        });
    }
    Ok(Drive { vehicle: None, rows })
}

/// The seconds from each row to the next, in order of size.
fn steps(drive: &Drive) -> Vec<f64> {
    let gaps = drive.rows.windows(2).map(|pair| pair[1].time - pair[0].time);
    let mut gaps: Vec<f64> = gaps.filter(|&gap| gap > 0.0).collect();
    gaps.sort_by(f64::total_cmp);
    gaps
}

/// Rows a second, allowing for dropped rows and rounded times.
fn sample_rate(drive: &Drive) -> Option<f64> {
    let gaps = steps(drive);
    let median = Some(percentile(&gaps, 50)).filter(|&gap| gap > 0.0)?;
    // The median of rounded times is itself rounded; the mean of the gaps near it is not.
    let single: Vec<f64> =
        gaps.iter().copied().filter(|gap| (gap / median).round() == 1.0).collect();
    let usual = single.iter().sum::<f64>() / single.len() as f64;
    let ticks: f64 = gaps.iter().map(|gap| (gap / usual).round()).sum();
    let seconds: f64 = gaps.iter().sum();
    let whole = (ticks / seconds).round();
    let is_whole = (ticks / whole - seconds).abs() <= SNAP_SECONDS.min(usual / 4.0);
    Some(if is_whole { whole } else { ticks / seconds })
}
