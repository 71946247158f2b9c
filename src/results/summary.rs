//! The result of a whole run.

use std::path::PathBuf;

use super::csv_file::{Decimal, FORMAT, Maybe, Text, one_line};
use super::folder::Folder;
use super::machine::machine;
use crate::audit::AuditLevel;
use crate::formats::AtomicFile;
use crate::model::{Coverage, Error, TickStats, Violation};
use crate::sim::{Digest, Engine};

/// A run's figures and verdict: its row of `summary.csv`, and a little more.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The scenario's name.
    pub scenario: String,
    /// Its seed.
    pub seed: u64,
    /// Ticks in a simulated second.
    pub tick_rate: f64,
    /// The engine.
    pub engine: Engine,
    /// The claim strategy's name.
    pub claims: String,
    /// The detector's name.
    pub detector: String,
    /// The pathfinder's name, if the scenario has walls.
    pub pathfinder: Option<String>,
    /// The threads available to the simulation.
    pub threads: usize,
    /// The instruction set chosen, such as `avx2`.
    pub simd: String,
    /// Agents, spawned and removed ones included.
    pub agents: u64,
    /// Vehicles, spawned and removed ones included.
    pub vehicles: u64,
    /// The first tick run: 0, unless the run was resumed. Timings and counts begin there.
    pub first_tick: u32,
    /// The ticks run, counted from tick 0.
    pub ticks: u32,
    /// Whether the run was [told to stop](crate::Run::stop_on) before its end. The other fields
    /// then cover only the ticks that ran.
    pub interrupted: bool,
    /// Each timing and count, summed over the ticks.
    pub totals: TickStats,
    /// The median tick time.
    pub tick_p50_ns: u64,
    /// The 99th percentile of the tick times.
    pub tick_p99_ns: u64,
    /// The longest tick time.
    pub tick_max_ns: u64,
    /// The tick that took longest.
    pub slowest_tick: TickStats,
    /// The most bytes that the whole process had had resident when the ticks and their audit were
    /// over. Only Linux reports it.
    pub peak_memory: Option<u64>,
    /// Agents still waiting at the end.
    pub waiting: u64,
    /// The distance granted over that to the nearest open route, each summed over the grants checked.
    /// `None` for an exact strategy, and with no audit.
    pub detour: Option<f64>,
    /// The most ticks of one wait in which an agent could have been served. `None` likewise.
    pub passed_over_ticks: Option<u32>,
    /// Vehicles that finished.
    pub finished: u64,
    /// The first three of the standings.
    pub podium: Vec<Placing>,
    /// The audit level that was asked for.
    pub audit: AuditLevel,
    /// How much the audit checked.
    pub coverage: Coverage,
    /// How many violations the audit found. `None` if it was off.
    pub violations: Option<u64>,
    /// The first few violations.
    pub first_violations: Vec<Violation>,
    /// The digest at the end.
    pub digest: Digest,
    /// Oddities that are not violations: skipped actions, and checkpoints still owed at the end.
    pub warnings: Vec<String>,
    /// Where the CSV files are, if any were written.
    pub folder: Option<PathBuf>,
}

/// A vehicle near the top of the standings. Times are in seconds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placing {
    /// Its name.
    pub vehicle: String,
    /// The laps that it completed.
    pub laps: u32,
    /// Its time, if it finished.
    pub total_time: Option<f64>,
    /// Its quickest lap.
    pub best_lap: Option<f64>,
}

impl Summary {
    /// Active entities simulated for one tick, in each second of real time.
    pub fn entity_ticks_per_second(&self) -> f64 {
        self.totals.active as f64 * 1e9 / self.totals.total_ns.max(1) as f64
    }

    pub(super) fn write(&self, folder: &Folder) -> Result<AtomicFile, Error> {
        let (totals, coverage) = (&self.totals, &self.coverage);
        let cells: &[(&str, &dyn std::fmt::Display)] = &[
            ("scenario", &Text(&self.scenario)),
            ("seed", &self.seed),
            ("engine", &self.engine.name()),
            ("claims", &Text(&self.claims)),
            ("threads", &self.threads),
            ("simd", &self.simd),
            ("agents", &self.agents),
            ("vehicles", &self.vehicles),
            ("ticks", &self.ticks),
            ("total_ns", &totals.total_ns),
            ("tick_p50_ns", &self.tick_p50_ns),
            ("tick_p99_ns", &self.tick_p99_ns),
            ("tick_max_ns", &self.tick_max_ns),
            ("grants", &totals.grants),
            ("conflicts", &totals.conflicts),
            ("checkpoints", &totals.checkpoints),
            ("laps", &totals.laps),
            ("finished", &self.finished),
            ("audited", &(coverage.events + coverage.grants_checked + coverage.moves_checked)),
            ("violations", &Maybe(self.violations)),
            ("digest", &self.digest),
            ("audit", &self.audit.name()),
            ("audited_events", &coverage.events),
            ("audited_grants", &coverage.grants_checked),
            ("audited_moves", &coverage.moves_checked),
            ("triggers", &totals.triggers),
            ("detector", &Text(&self.detector)),
            ("tick_rate", &self.tick_rate),
            ("first_tick", &self.first_tick),
            ("interrupted", &self.interrupted),
            ("moves", &coverage.moves),
            ("debug_build", &cfg!(debug_assertions)),
            ("version", &env!("CARGO_PKG_VERSION")),
            ("machine", &Text(machine())),
            ("format", &FORMAT),
            ("peak_memory_bytes", &Maybe(self.peak_memory)),
            ("detour", &Maybe(self.detour.map(|detour| Decimal(detour, 6)))),
            ("passed_over_ticks", &Maybe(self.passed_over_ticks)),
            ("pathfinder", &Maybe(self.pathfinder.as_ref().map(Text))),
            ("searches", &totals.searches),
            ("paths", &coverage.paths),
            ("audited_paths", &coverage.paths_checked),
            ("warnings", &one_line(&self.warnings)),
        ];
        let (names, values): (Vec<_>, Vec<_>) = cells.iter().copied().unzip();
        let mut file = folder.csv("summary.csv", &names.join(","))?;
        file.row(&values)?;
        file.close()
    }
}
