//! The CSV files of one run, written as it goes.

use std::fmt::Display;
use std::path::Path;

use indexmap::IndexSet;

use super::counters::CounterColumns;
use super::csv_file::{CsvFile, Decimal, Maybe, Text};
use super::folder::{Folder, Output};
use super::splits::Splits;
use super::summary::Summary;
use crate::formats::AtomicFile;
use crate::model::{Detail, Error, Event, EventKind, Features, TickStats, Violation};
use crate::scenario::{EntityKind, Roster, Scenario};
use crate::sim::{Simulation, Standing};

pub(super) const REPLAY: &str = "replay.json";
const FILES: &[&str] = &[
    "summary.csv",
    "ticks.csv",
    "violations.csv",
    "standings.csv",
    "splits.csv",
    "events.csv",
    "entities.csv",
    REPLAY,
];

/// The columns of `ticks.csv` whose order is fixed. Any other phase or count gets a column after them.
const TICK_COLUMNS: &str = "tick,total_ns,claim_ns,patrol_ns,drive_ns,detect_ns,active,waiting,\
    grants,conflicts,checkpoints,violations,script_ns,status_ns,trigger_ns,event_ns,triggers,\
    laps,releases,spawns,status_changes,arrivals,exact_tests,cpu_ns";
const STANDING_COLUMNS: &str = "rank,vehicle,status,laps,total_time,best_lap,owes,closest_distance,\
    closest_time,closest_heading,closest_direction";

/// Further violations are only counted: a broken strategy must not fill the disk.
pub(super) const VIOLATION_ROWS: usize = 100_000;
/// With more vehicles than this, split times run to gigabytes and are written only with a trace.
const VEHICLES_WITH_SPLITS: usize = 20_000;

pub(crate) struct RunFiles {
    ticks: CsvFile,
    /// For each column of `ticks`, an index into [`TickStats::fields`]. `None` for `violations`.
    tick_fields: Vec<Option<usize>>,
    counters: CounterColumns,
    violations: CsvFile,
    violation_rows: usize,
    standings: CsvFile,
    events: Option<CsvFile>,
    splits: Option<Splits>,
    /// Declared last, so that after a failure the files above are deleted before it is dropped.
    folder: Folder,
}

impl RunFiles {
    pub fn create(output: &Output, simulation: &Simulation, trace: bool) -> Result<Self, Error> {
        let scenario = simulation.scenario();
        let folder = Folder::open(output, scenario.name(), FILES)?;
        let few = scenario.count(EntityKind::Vehicle) <= VEHICLES_WITH_SPLITS;
        let names: Vec<_> = TickStats::default().fields().into_iter().map(|it| it.0).collect();
        let header: IndexSet<&str> = TICK_COLUMNS.split(',').chain(names.clone()).collect();
        let counters = CounterColumns::new(simulation)?;
        let columns = header.iter().copied().chain(counters.names.iter().map(String::as_str));
        let has_splits = scenario.course.is_some() && (few || trace);
        Ok(Self {
            ticks: folder.csv("ticks.csv", &Vec::from_iter(columns).join(","))?,
            tick_fields: header.iter().map(|name| names.iter().position(|it| it == name)).collect(),
            violations: folder.csv("violations.csv", "tick,rule,entity,target,detail")?,
            violation_rows: 0,
            standings: folder.csv("standings.csv", STANDING_COLUMNS)?,
            counters,
            events: trace.then(|| folder.csv("events.csv", event_columns(scenario))).transpose()?,
            splits: has_splits.then(|| Splits::new(&folder)).transpose()?,
            folder,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// `count` is the tick's total, or `None` with no audit. `violations` may describe only some.
    pub fn add_tick(
        &mut self,
        stats: &TickStats,
        count: Option<u64>,
        violations: &[Violation],
    ) -> Result<(), Error> {
        let fields = stats.fields();
        let values = self.tick_fields.iter().map(|at| at.map_or(count, |at| Some(fields[at].1)));
        self.ticks.cells(values.chain(self.counters.take().map(Some)).map(Maybe))?;
        for violation in violations.iter().take(VIOLATION_ROWS - self.violation_rows) {
            let Violation { tick, rule, entity, target, detail, .. } = violation;
            let [entity, target, detail] = [entity, target, detail].map(Text);
            self.violations.row(&[tick, &rule.name(), &entity, &target, &detail])?;
            self.violation_rows += 1;
        }
        Ok(())
    }

    /// Takes the events and the counters of the tick that has just run.
    pub fn add_events(&mut self, simulation: &Simulation) -> Result<(), Error> {
        self.counters.note(simulation)?;
        if let Some(file) = &mut self.events {
            write_events(file, simulation, simulation.events())?;
        }
        self.splits.as_mut().map_or(Ok(()), |splits| splits.add_tick(simulation))
    }

    pub fn with_standings(
        mut self,
        simulation: &Simulation,
        next: &[Standing],
    ) -> Result<Self, Error> {
        let (scenario, roster) = (simulation.scenario(), simulation.roster());
        let row = |file: &mut _, standing: &_| write_standing(file, scenario, roster, standing);
        self.standings = simulation.workers().install(|| self.standings.with_rows(next, row))?;
        Ok(self)
    }

    /// Returns the files, and the folder that is to commit them.
    pub fn close(
        self,
        simulation: &Simulation,
        summary: &Summary,
    ) -> Result<(Vec<AtomicFile>, Folder), Error> {
        let folder = self.folder;
        // Bound after `folder`, so that they are dropped before it.
        let Self { ticks, violations, standings, events, splits, .. } = self;
        let mut written = vec![ticks.close()?, violations.close()?, standings.close()?];
        if let Some(events) = events {
            written.extend([events.close()?, entities(simulation, &folder)?]);
        }
        written.extend(splits.map(|splits| splits.close(simulation, &folder)).transpose()?);
        written.push(summary.write(&folder)?);
        Ok((written, folder))
    }
}

/// An event's `target` and `detail`, as text.
pub(crate) fn event_text(simulation: &Simulation, event: &Event) -> (String, String) {
    let info = event.kind.describe();
    let detail = match info.detail {
        Detail::None => String::new(),
        Detail::Number(_, number) => number.to_string(),
        Detail::Word(word, _) => word.into(),
        Detail::Length(length) => length.to_string(),
    };
    (simulation.scenario().subject_name(simulation.roster(), info.target), detail)
}

/// With `capacity`, the log of a scenario that has shared routes can be audited alone.
pub(super) fn event_columns(scenario: &Scenario) -> &'static str {
    match scenario.features.contains(Features::CAPACITY) {
        true => "tick,time,event,entity,target,detail,capacity",
        false => "tick,time,event,entity,target,detail",
    }
}

pub(super) fn write_events(
    file: &mut CsvFile,
    simulation: &Simulation,
    events: &[Event],
) -> Result<(), Error> {
    let scenario = simulation.scenario();
    let columns = event_columns(scenario).split(',').count();
    events.iter().try_for_each(|event| {
        let (target, detail) = event_text(simulation, event);
        let (time, entity) = (Decimal::seconds(event.time), Text(simulation.name(event.entity)));
        let capacity = Maybe(match event.kind {
            EventKind::Claim { route, .. } | EventKind::Release { route, .. } => {
                let (_, map, route) = scenario.locate(route);
                Some(map.routes.capacity(route))
            }
            _ => None,
        });
        let (name, target) = (event.kind.name(), Text(target));
        let cells: [&dyn Display; 7] =
            [&event.tick, &time, &name, &entity, &target, &detail, &capacity];
        file.row(&cells[..columns])
    })
}

fn write_standing(
    file: &mut CsvFile<Vec<u8>>,
    scenario: &Scenario,
    roster: &Roster,
    Standing { rank, vehicle, progress, owes, approach, .. }: &Standing,
) -> Result<(), Error> {
    let owes: Vec<&str> = owes.iter().map(|&id| scenario.checkpoint_name(id)).collect();
    file.row(&[
        rank,
        &Text(roster.name(&scenario.groups, *vehicle)),
        &if progress.total_time.is_some() { "finished" } else { "unfinished" },
        &progress.laps,
        &Maybe(progress.total_time.map(Decimal::seconds)),
        &Maybe(progress.best_lap.map(Decimal::seconds)),
        &Text(owes.join(" ")),
        &Maybe(approach.map(|it| Decimal(it.distance, scenario.space.decimals()))),
        &Maybe(approach.map(|it| Decimal(it.time, 6))),
        &Maybe(approach.and_then(|it| Some(Decimal(it.heading?, 1)))),
        &Maybe(approach.and_then(|it| Some(if it.forward? { "forward" } else { "backward" }))),
    ])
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
            .map(|&(id, marker)| format!("{}:{}", scenario.checkpoint_name(id), marker.name()))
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
