//! `waybench audit`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::args::ScenarioArgs;
use super::console::{Console, Exit};
use crate::audit::{ClaimRules, RaceRules};
use crate::formats::{TIME_FORMS, WrittenTime};
use crate::harness::audit_log;
use crate::model::{Error, InputError, Milestone};
use crate::report::{log_summary, log_warnings};
use crate::results::{Folder, LogReport, Output};

/// In seconds. The default tolerance adds one, for logs that round their times to milliseconds.
const MILLISECOND: f64 = 1e-3;

/// Judge a log of claims or of lap times, from any engine
#[derive(Args)]
#[command(after_help = "The log's columns are tick,time,event,entity,target,detail; \
one of tick and time is enough.

Examples:
  waybench audit events.csv                               double claims, leaks, deadlocks
  waybench audit tail.csv --mid-game --max-hold 30        a log that began late; no hold over 30 s
  waybench audit laps.csv --scenario race.toml --tolerance 20    lap times against the drives")]
pub(super) struct Arguments {
    /// The log, a CSV file
    #[arg(value_name = "EVENTS.csv")]
    log: PathBuf,
    /// The log began after the game did, so earlier claims and crossings are not in it
    #[arg(long)]
    mid_game: bool,
    /// Report a route that is held for longer than this many seconds
    #[arg(long, value_name = "S", value_parser = not_negative)]
    max_hold: Option<f64>,
    /// Report an agent that waits for longer than this many seconds
    #[arg(long, value_name = "S", value_parser = not_negative)]
    max_wait: Option<f64>,
    /// How many may hold a route at once, unless the log's `capacity` column says
    #[arg(long, value_name = "N", default_value = "1", value_parser = from_one)]
    capacity: usize,
    /// How many routes one agent may hold at once
    #[arg(long, value_name = "N", default_value = "1", value_parser = from_one)]
    holds: usize,
    /// Hold the checkpoint, lap and finish rows against this scenario's drives, or else its course
    #[arg(long = "scenario", value_name = "FILE")]
    input: Option<PathBuf>,
    /// How far a row's time may be off, in milliseconds [default: a tick of the scenario, plus 1]
    #[arg(long, value_name = "MS", value_parser = not_negative)]
    tolerance: Option<f64>,
    /// The log's time at the scenario's time 0: seconds, a clock time or a date
    #[arg(long, value_name = "TIME", value_parser = time, requires = "input")]
    time_origin: Option<(f64, Option<WrittenTime>)>,
    /// The race's events that the game logs [default: all]
    #[arg(long, value_name = "EVENT,...", value_delimiter = ',', requires = "input")]
    only: Option<Vec<Milestone>>,
    /// Judge the order and count of race rows against the course, and leave the scenario's vehicles out
    #[arg(long, requires = "input")]
    order_only: bool,
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// Also write violations.csv, in this folder
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Replace the results that are already in that folder
    #[arg(long, requires = "out", help_heading = "Output")]
    force: bool,
}

impl Arguments {
    pub fn execute(self, console: Console) -> Result<Exit, Error> {
        let tick_rate = self.scenario.tick_rate;
        if tick_rate.is_some_and(|rate| !(rate > 0.0 && rate.is_finite())) {
            return Err(InputError::new("--tick-rate must be a number above 0").into());
        }
        if self.input.is_none()
            && self.scenario != (ScenarioArgs { tick_rate, ..Default::default() })
        {
            let error = InputError::new("an option changes the scenario, and there is none");
            return Err(error.with_help("name it with --scenario").into());
        }
        let scenario = self.input.as_ref().map(|input| self.scenario.open(input)?.build());
        let scenario = scenario.transpose()?.map(Arc::new);
        scenario.iter().for_each(|scenario| console.warn(scenario.warnings()));
        let output = self.out.map(|folder| Output {
            force: self.force,
            replaced: Some(&super::args::REPLACED),
            ..Output::to(folder)
        });
        let folder = output.map(|it| Folder::open(&it, "audit", LogReport::FILES)).transpose()?;

        let tolerance = self.tolerance.map(|milliseconds| milliseconds * MILLISECOND);
        let claims = ClaimRules {
            mid_game: self.mid_game,
            max_hold: self.max_hold,
            max_wait: self.max_wait,
            capacity: self.capacity,
            holds: self.holds,
            tick_rate: scenario.as_ref().map(|scenario| scenario.tick_rate()).or(tick_rate),
            grace: tolerance.unwrap_or(0.0),
            ..ClaimRules::default()
        };
        let race = scenario.as_ref().map(|scenario| {
            let rules = RaceRules {
                tolerance: tolerance.unwrap_or(scenario.tick_rate().recip() + MILLISECOND),
                origin: self.time_origin.map_or(0.0, |it| it.0),
                written_origin: self.time_origin.and_then(|it| it.1),
                mid_game: self.mid_game,
                judged: self.only.unwrap_or(Milestone::ALL.into()),
                order_only: self.order_only,
            };
            (scenario, rules)
        });
        let report = audit_log(&self.log, claims, race)?;
        folder.iter().try_for_each(|folder| report.write(folder))?;

        let saved = folder.map(|folder| folder.path().join(LogReport::FILES[0]));
        console.warn(&log_warnings(&report));
        console.print(&log_summary(&report, saved.as_deref()))?;
        Ok(match (report.findings.total(), report.why_inconclusive()) {
            (0, None) => Exit::Fine,
            (0, Some(_)) => Exit::Inconclusive,
            _ => Exit::Found,
        })
    }
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("give a number")
}

fn time(text: &str) -> Result<(f64, Option<WrittenTime>), &'static str> {
    let written = WrittenTime::parse(text);
    Ok((finite(text).ok().or(written.map(WrittenTime::value)).ok_or(TIME_FORMS)?, written))
}

fn not_negative(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|&number| number >= 0.0).ok_or("give a number from 0")
}

fn from_one(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("give a whole number from 1")
}
