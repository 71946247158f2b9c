//! The audit of an event log that any engine wrote.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::audited::AuditedSimulation;
use crate::audit::{AuditLevel, ClaimJudge, ClaimRules, LogFindings, RaceJudge, RaceRules};
use crate::formats::{Source, read_event_log};
use crate::model::{Error, InputError, Logged};
use crate::results::{LogReport, check_log_format};
use crate::scenario::{Control, EntityKind, GroupKind, Recording, Scenario};
use crate::sim::Options;

/// `race` gives the scenario against whose drives the log's vehicles are checked.
pub(crate) fn audit_log(
    log: &Path,
    rules: ClaimRules,
    race: Option<(&Arc<Scenario>, RaceRules)>,
) -> Result<LogReport, Error> {
    check_log_format(log)?;
    let source = Source::disk(log);
    let mut race = race.map(|(scenario, rules)| simulate(scenario, rules)).transpose()?;
    let (mut claims, mut findings) = (ClaimJudge::new(rules), LogFindings::default());
    let mut unjudged = 0;
    let outline = read_event_log(&source, |row| {
        match (row.event, &mut race) {
            (Logged::Passed(milestone), Some((race, _))) => race.add(milestone, row, &mut findings),
            (Logged::Passed(_), None) => unjudged += 1,
            _ => claims.add(row, &mut findings)?,
        }
        Ok(())
    })?;
    let claims = claims.finish(outline.span.unwrap_or_default()[1], &mut findings);
    let race = race.map(|(race, ends)| race.finish(outline.span, ends, &mut findings));
    findings.sort();
    let (file, mid_game) = (source.name(), rules.mid_game);
    Ok(LogReport { file, outline, claims, race, unjudged, mid_game, findings })
}

/// Simulates the scenario. Returns a judge that has every true crossing, and the run's end time.
fn simulate(scenario: &Arc<Scenario>, rules: RaceRules) -> Result<(RaceJudge<'_>, f64), Error> {
    if !scenario.has(EntityKind::Vehicle) {
        let error = InputError::new(format!("scenario `{}` has no vehicles", scenario.name()));
        return Err(error.with_help("claims are judged without --scenario").into());
    }
    let mut audited =
        AuditedSimulation::new(Arc::clone(scenario), &Options::default(), AuditLevel::Full)?;
    let mut crossings = BTreeMap::<_, Vec<_>>::new();
    let (mut run_ends, drives_end) = (None, longest_drive(scenario));
    // A run of an endless race stops after a few seconds, but a game's log may go on for longer.
    while run_ends.is_none() || audited.simulation.tick() < drives_end {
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
            crossings.entry(event.entity).or_default().push(*event);
        }
        run_ends = run_ends.or(simulation.is_over().then(|| simulation.tick()));
    }
    let simulation = audited.simulation();
    let vehicles = simulation
        .entities()
        .filter(|&id| simulation.state(id).kind == EntityKind::Vehicle)
        .map(|id| (simulation.name(id), crossings.remove(&id).unwrap_or_default()));
    let run_ends = f64::from(run_ends.unwrap_or(0)) / scenario.tick_rate();
    Ok((RaceJudge::new(scenario, rules, vehicles), run_ends))
}

fn longest_drive(scenario: &Scenario) -> u32 {
    let recordings = scenario.groups.iter().flat_map(|group| match &group.params {
        GroupKind::Vehicle { control: Control::Recorded(recordings), .. } => recordings.as_slice(),
        _ => &[],
    });
    let longest = recordings.map(Recording::ticks).max().unwrap_or(0);
    longest.min(crate::scenario::limits::TICKS as u32)
}
