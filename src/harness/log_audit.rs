//! The audit of an event log that any engine wrote.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::audited::AuditedSimulation;
use crate::audit::{
    AuditLevel, ClaimJudge, ClaimRules, Crossing, LogFindings, RaceLog, RaceRules, Truth,
};
use crate::formats::{LogContext, Source, read_event_log};
use crate::model::{EntityId, Error, InputError, Logged};
use crate::results::{LogReport, ticks_of_run};
use crate::scenario::{Control, EntityKind, GroupKind, Recording, Scenario};
use crate::sim::{Options, Simulation};

/// In seconds: by how much a time that is printed in milliseconds may be off.
const PRINTING: f64 = 0.5e-3;

/// `race` gives the scenario against whose drives, or else whose course, the log's vehicles are checked.
pub(crate) fn audit_log(
    log: &Path,
    mut rules: ClaimRules,
    race: Option<(&Arc<Scenario>, RaceRules)>,
) -> Result<LogReport, Error> {
    let (source, run) = (Source::disk(log), ticks_of_run(log)?);
    rules.removes_only_entities = run.is_some();
    rules.mid_game |= run.as_ref().is_some_and(|ticks| ticks.start > 0);
    if let Some((scenario, _)) = race.as_ref().filter(|(scenario, _)| scenario.course.is_none()) {
        let error =
            InputError::new(format!("scenario `{}` has no vehicles and no race", scenario.name()));
        return Err(error.with_help("claims are judged without --scenario").into());
    }
    let replayed = race.as_ref().filter(|(_, rules)| !rules.order_only).map(|it| it.0);
    let context = LogContext {
        is_ours: run.is_some(),
        origin: race.as_ref().and_then(|(_, rules)| rules.written_origin),
        laps: race.as_ref().map(|(scenario, _)| scenario.race().laps),
    };
    let mut race = race.map(|(scenario, race)| {
        let mid_game = race.mid_game || rules.mid_game;
        RaceLog::new(scenario, RaceRules { mid_game, ..race })
    });

    let (mut claims, mut findings) = (ClaimJudge::new(rules), LogFindings::default());
    let mut unjudged = 0;
    let outline = read_event_log(&source, context, |row| {
        match (row.event, &mut race) {
            (event, Some(race)) if event.is_of_race() => race.add(row)?,
            (Logged::Passed(_), None) => unjudged += 1,
            (Logged::Restart | Logged::Reset, None) => return Ok(false),
            _ => claims.add(row, &mut findings)?,
        }
        Ok(true)
    })?;
    let claims = claims.finish(outline.span.unwrap_or_default()[1], &mut findings);
    let truth =
        replayed.zip(race.as_ref()).map(|(scenario, race)| replay(scenario, &race.restarts(), run));
    let truth = truth.transpose()?.unwrap_or_default();
    let (clock_reset, of_claims) = (race.as_ref().and_then(RaceLog::clock_reset), findings.total());
    let race = race.map(|race| race.judge(&truth, &outline, &mut findings));
    // Rows may be in any order, so a log that passes has shown that its clock ran on.
    if let Some(error) = clock_reset.filter(|_| findings.total() > of_claims) {
        return Err(error.in_file(source.name()).into());
    }
    findings.sort();
    let (file, mid_game) = (source.name(), rules.mid_game);
    Ok(LogReport { file, outline, claims, race, unjudged, mid_game, findings })
}

/// Simulates the scenario with the log's `restarts`. `run` has the ticks of the run that wrote the log, if one did.
fn replay(
    scenario: &Arc<Scenario>,
    restarts: &[(f64, Option<&str>)],
    run: Option<Range<u32>>,
) -> Result<Truth, Error> {
    let mut audited =
        AuditedSimulation::new(Arc::clone(scenario), &Options::default(), AuditLevel::Full)?;
    let mut crossings = BTreeMap::<_, Vec<_>>::new();
    let moves = scenario.groups.iter().any(|group| group.control().is_some_and(is_replayed));
    // A run of an endless race stops after a few seconds, but a game's log may go on for longer.
    let last_tick = longest_drive(scenario).max(run.as_ref().map_or(0, |ticks| ticks.end));
    let (mut restarts, mut run_ends) = (restarts.iter().peekable(), None);
    while moves && (run_ends.is_none() || audited.simulation.tick() < last_tick) {
        // A restart waits for the end of its tick, since a crossing may come before it there.
        let slack = PRINTING.min(0.5 / scenario.tick_rate());
        let now = f64::from(audited.simulation.tick()) / scenario.tick_rate() + slack;
        let mut restarted = Vec::new();
        while let Some(&(time, name)) = restarts.next_if(|&&(time, _)| time <= now) {
            let simulation = audited.simulation();
            let named = name.map_or_else(
                || simulation.entities().collect(),
                |it| Vec::from_iter(simulation.entity(it)),
            );
            restarted.extend(
                named
                    .into_iter()
                    .filter(|&id| is_vehicle(simulation, id))
                    .map(|id| (id, time.max(0.0))),
            );
        }
        if !restarted.is_empty() {
            audited.restart_vehicles(Arc::clone(scenario), &restarted);
            run_ends = run_ends.filter(|_| audited.simulation.is_over());
        }
        if let Some(violation) = audited.step()?.first_violations.first() {
            let cause = format!(
                "waybench's own replay of `{}` fails its audit: {violation}",
                scenario.name()
            );
            let help = "the log cannot be judged against it; `waybench run` lists the violations";
            return Err(InputError::new(cause).with_help(help).into());
        }
        let simulation = audited.simulation();
        for event in simulation.events().iter().filter(|event| event.kind.is_crossing()) {
            let clock_start = simulation.clock_start(event.entity);
            Crossing::note(crossings.entry(event.entity).or_default(), event, clock_start);
        }
        run_ends = run_ends.or(simulation.is_over().then(|| simulation.tick()));
    }
    let simulation = audited.simulation();
    let vehicles = simulation.entities().filter(|&id| is_vehicle(simulation, id)).map(|id| {
        let group = scenario.group(simulation.roster().member(id).group);
        let has_drive = group.control().is_some_and(is_replayed);
        (simulation.name(id), has_drive.then(|| crossings.remove(&id).unwrap_or_default()))
    });
    Ok(Truth { vehicles: vehicles.collect(), ticks: run.unwrap_or(0..run_ends.unwrap_or(0)) })
}

fn is_vehicle(simulation: &Simulation, id: EntityId) -> bool {
    simulation.state(id).kind == EntityKind::Vehicle
}

fn is_replayed(control: &Control) -> bool {
    !matches!(control, Control::Caller)
}

fn longest_drive(scenario: &Scenario) -> u32 {
    let recordings = scenario.groups.iter().flat_map(|group| match &group.params {
        GroupKind::Vehicle { control: Control::Recorded(recordings), .. } => recordings.as_slice(),
        _ => &[],
    });
    let longest = recordings.map(Recording::ticks).max().unwrap_or(0);
    longest.min(crate::scenario::limits::TICKS as u32)
}
