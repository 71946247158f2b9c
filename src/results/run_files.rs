//! The CSV files of one run, written as it goes.

use std::path::Path;

use super::csv_file::{CsvFile, Decimal, FORMAT, Maybe, Text};
use super::folder::{Folder, Output};
use super::replay::Replay;
use super::splits::Splits;
use super::summary::Summary;
use crate::formats::{AtomicFile, Column, Source, Table};
use crate::model::{Error, Event, EventKind, InputError, TickStats, Violation};
use crate::scenario::EntityKind;
use crate::sim::{Simulation, Standing};

const FILES: &[&str] = &[
    "summary.csv",
    "ticks.csv",
    "violations.csv",
    "standings.csv",
    "splits.csv",
    "events.csv",
    "entities.csv",
    Replay::FILE,
];

pub(super) const EVENT_COLUMNS: &str = "tick,time,event,entity,target,detail";

/// Further violations are only counted: a broken strategy must not fill the disk.
pub(super) const VIOLATION_ROWS: usize = 100_000;
/// With more vehicles than this, split times run to gigabytes and are written only with a trace.
const VEHICLES_WITH_SPLITS: usize = 20_000;

pub(crate) struct RunFiles {
    ticks: CsvFile,
    violations: CsvFile,
    violation_rows: usize,
    events: Option<CsvFile>,
    splits: Option<Splits>,
    /// Last, so that after a failure it is dropped once the files in it have deleted themselves.
    folder: Folder,
}

impl RunFiles {
    pub fn create(output: &Output, simulation: &Simulation, trace: bool) -> Result<Self, Error> {
        let scenario = simulation.scenario();
        let folder = Folder::open(output, scenario.name(), FILES)?;
        let few = scenario.count(EntityKind::Vehicle) <= VEHICLES_WITH_SPLITS;
        let ticks = "tick,total_ns,claim_ns,patrol_ns,drive_ns,detect_ns,active,waiting,grants,conflicts,\
                     checkpoints,violations,script_ns,status_ns,trigger_ns,event_ns,triggers";
        Ok(Self {
            ticks: folder.csv("ticks.csv", ticks)?,
            violations: folder.csv("violations.csv", "tick,rule,entity,target,detail")?,
            violation_rows: 0,
            events: trace.then(|| folder.csv("events.csv", EVENT_COLUMNS)).transpose()?,
            splits: (scenario.course.is_some() && (few || trace))
                .then(|| Splits::new(&folder))
                .transpose()?,
            folder,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// `count` is the tick's violations, of which `violations` are described; `None` with no audit.
    pub fn add_tick(
        &mut self,
        simulation: &Simulation,
        stats: &TickStats,
        count: Option<u64>,
        violations: &[Violation],
    ) -> Result<(), Error> {
        self.ticks.row(&[
            &stats.tick,
            &stats.total_ns,
            &stats.claim_ns,
            &stats.patrol_ns,
            &stats.drive_ns,
            &stats.detect_ns,
            &stats.active,
            &stats.waiting,
            &stats.grants,
            &stats.conflicts,
            &stats.checkpoints,
            &Maybe(count),
            &stats.script_ns,
            &stats.status_ns,
            &stats.trigger_ns,
            &stats.event_ns,
            &stats.triggers,
        ])?;
        for Violation { tick, rule, entity, target, detail, .. } in
            violations.iter().take(VIOLATION_ROWS - self.violation_rows)
        {
            self.violations.row(&[
                tick,
                &rule.name(),
                &Text(entity),
                &Text(target),
                &Text(detail),
            ])?;
            self.violation_rows += 1;
        }
        if let Some(file) = &mut self.events {
            simulation
                .events()
                .iter()
                .try_for_each(|event| write_event(file, simulation, event))?;
        }
        self.splits.as_mut().map_or(Ok(()), |splits| splits.add_tick(simulation))
    }

    pub fn finish(self, simulation: &Simulation, summary: &Summary) -> Result<(), Error> {
        let folder = self.folder;
        // Moved in here, so that they go before the folder does.
        let Self { ticks, violations, events, splits, .. } = self;
        let mut written =
            vec![ticks.close()?, violations.close()?, standings(simulation, &folder)?];
        if let Some(events) = events {
            written.extend([events.close()?, entities(simulation, &folder)?]);
        }
        written.extend(splits.map(|splits| splits.close(simulation, &folder)).transpose()?);
        written.push(summary.write(&folder)?);
        folder.commit(written)
    }
}

/// Refuses a run's event log if the summary beside it gives another format. The log has no such
/// column itself, since games write the same columns.
pub(crate) fn check_log_format(log: &Path) -> Result<(), InputError> {
    let summary = log.with_file_name(FILES[0]);
    if !log.ends_with("events.csv") || !summary.is_file() {
        return Ok(());
    }
    // A game may have a summary.csv of its own.
    let columns = ["format", "digest"].map(Column::required);
    let Ok((mut table, [format, _])) = Table::open(&Source::disk(summary), columns) else {
        return Ok(());
    };
    match table.next_row() {
        Ok(Some(row)) if row.count(format).is_ok_and(|found| found != u64::from(FORMAT)) => {
            let complaint = format!("is not {FORMAT}, the format that this waybench reads");
            Err(row.bad_cell(format, &complaint, "audit the log with the release that wrote it"))
        }
        _ => Ok(()),
    }
}

/// Its `target` and its `detail`.
pub(crate) fn event_words(simulation: &Simulation, event: &Event) -> (String, String) {
    let scenario = simulation.scenario();
    let checkpoint = |checkpoint| scenario.checkpoint_name(checkpoint).to_owned();
    let none = String::new;
    match event.kind {
        EventKind::Claim { route, node } | EventKind::Node { route, node } => {
            (scenario.route_name(route), node.to_string())
        }
        EventKind::Release { route, reason } => (scenario.route_name(route), reason.name().into()),
        EventKind::Start(at) | EventKind::Finish(at) => (checkpoint(at), none()),
        EventKind::Branch(branch) => (scenario.branch_name(branch).into(), none()),
        EventKind::Checkpoint { checkpoint: at, lap, .. }
        | EventKind::Lap { checkpoint: at, lap } => (checkpoint(at), lap.to_string()),
        EventKind::Trigger(other) | EventKind::Interact(other) => (simulation.name(other), none()),
        EventKind::Arrive(waypoint) | EventKind::Teleport(waypoint) => {
            (scenario.waypoint_name(waypoint).into(), none())
        }
        EventKind::Reset(at) => (at.map_or_else(none, checkpoint), none()),
        EventKind::Status(status) => (none(), status.name().into()),
        EventKind::Spawn => (none(), none()),
    }
}

pub(super) fn write_event(
    file: &mut CsvFile,
    simulation: &Simulation,
    event: &Event,
) -> Result<(), Error> {
    let (target, detail) = event_words(simulation, event);
    let entity = Text(simulation.name(event.entity));
    file.row(&[
        &event.tick,
        &Decimal::seconds(event.time),
        &event.kind.name(),
        &entity,
        &Text(target),
        &detail,
    ])
}

fn standings(simulation: &Simulation, folder: &Folder) -> Result<AtomicFile, Error> {
    let header = "rank,vehicle,status,laps,total_time,best_lap,owes,closest_distance,closest_time,\
                  closest_heading,closest_direction";
    let (mut file, scenario) = (folder.csv("standings.csv", header)?, simulation.scenario());
    for Standing { rank, vehicle, progress, owes, approach, .. } in simulation.standings() {
        let owes: Vec<&str> =
            owes.into_iter().map(|checkpoint| scenario.checkpoint_name(checkpoint)).collect();
        file.row(&[
            &rank,
            &Text(simulation.name(vehicle)),
            &if progress.total_time.is_some() { "finished" } else { "unfinished" },
            &progress.laps,
            &Maybe(progress.total_time.map(Decimal::seconds)),
            &Maybe(progress.best_lap.map(Decimal::seconds)),
            &Text(owes.join(" ")),
            &Maybe(approach.map(|approach| Decimal(approach.distance, scenario.space.decimals()))),
            &Maybe(approach.map(|approach| Decimal(approach.time, 6))),
            &Maybe(
                approach.and_then(|approach| approach.heading).map(|heading| Decimal(heading, 1)),
            ),
            &Maybe(
                approach
                    .and_then(|approach| approach.forward)
                    .map(|forward| if forward { "forward" } else { "backward" }),
            ),
        ])?;
    }
    file.close()
}

fn entities(simulation: &Simulation, folder: &Folder) -> Result<AtomicFile, Error> {
    let mut file =
        folder.csv("entities.csv", "name,kind,status,x,y,z,route,lap,cur,next,markers")?;
    let scenario = simulation.scenario();
    for id in simulation.entities() {
        let (state, progress) = (simulation.state(id), simulation.progress(id));
        let [x, y, z] = state.position.map(|value| Decimal(value, scenario.space.decimals()));
        let markers = progress.iter().flat_map(|progress| &progress.markers);
        let markers: Vec<String> = markers
            .map(|&(checkpoint, marker)| {
                format!("{}:{}", scenario.checkpoint_name(checkpoint), marker.name())
            })
            .collect();
        file.row(&[
            &Text(simulation.name(id)),
            &state.kind.name(),
            &state.status.name(),
            &x,
            &y,
            &z,
            &Maybe(state.route.map(|route| Text(scenario.route_name(route)))),
            &Maybe(progress.as_ref().map(|progress| progress.lap)),
            &Maybe(progress.as_ref().map(|progress| progress.cur)),
            &Maybe(progress.as_ref().map(|progress| progress.next)),
            &Text(markers.join(" ")),
        ])?;
    }
    file.close()
}
