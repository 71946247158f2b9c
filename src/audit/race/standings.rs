//! Checks lap times and the standings against those that follow from the credits.

use std::cmp::Ordering;

use crate::audit::findings::Findings;
use crate::audit::shadow::{ShadowVehicle, ShadowWorld};
use crate::model::{LapTimes, Rule, Subject, TickView};
use crate::scenario::{Course, START};

/// The error allowed in a time, as a fraction of the time since the run began.
const TIME_ERROR: f64 = 1e-12;

impl ShadowVehicle {
    fn lap_times(&self, course: &Course) -> LapTimes {
        let has_started = !course.rolling || self.node != START;
        LapTimes {
            laps: self.laps,
            cur: if has_started { self.cur.into() } else { -2 },
            clock_start: has_started.then_some(self.clock.start),
            total_time: self.finished.then_some(self.clock.last_credit - self.clock.start),
            best_lap: self.clock.best_lap,
        }
    }

    fn rank_against(&self, other: &Self, course: &Course) -> Ordering {
        let [own, others] = [self, other].map(|vehicle| vehicle.lap_times(course));
        let order = match (own.total_time, others.total_time) {
            (Some(own), Some(others)) => own.total_cmp(&others),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => others
                .cur
                .cmp(&own.cur)
                .then(self.clock.last_credit.total_cmp(&other.clock.last_credit)),
        };
        others.laps.cmp(&own.laps).then(order).then(self.id.cmp(&other.id))
    }
}

pub(super) fn check_times(
    shadow: &ShadowWorld,
    vehicle: &ShadowVehicle,
    view: &dyn TickView,
    findings: &mut Findings,
) {
    let values = |LapTimes { laps, cur, clock_start, total_time, best_lap }| {
        [Some(f64::from(laps)), Some(f64::from(cur)), clock_start, total_time, best_lap]
    };
    let names = ["laps", "cur", "clock_start", "total_time", "best_lap"];
    let [given, due] =
        [view.lap_times(vehicle.id), vehicle.lap_times(shadow.scenario.race())].map(values);
    let is_wrong = |&at: &usize| match (given[at], due[at]) {
        (Some(given), Some(due)) if given.is_finite() => {
            (given - due).abs() > TIME_ERROR * vehicle.clock.last_credit
        }
        (given, due) => given != due,
    };
    if let Some(at) = (0..names.len()).find(is_wrong) {
        let [given, due] =
            [given[at], due[at]].map(|it| it.map_or("none".into(), |it| it.to_string()));
        let detail = format_args!("its `{}` is {given}, and its credits give {due}", names[at]);
        findings.add(shadow, Rule::LapTime, vehicle.id, &[], detail);
    }
}

pub(in crate::audit) fn check_standings(
    shadow: &ShadowWorld,
    view: &dyn TickView,
    findings: &mut Findings,
) {
    let Some(first) = shadow.vehicles.first() else { return };
    shadow.vehicles.iter().for_each(|vehicle| check_times(shadow, vehicle, view, findings));
    let ranking = view.ranking();
    if ranking.len() != shadow.vehicles.len() {
        let (listed, all) = (ranking.len(), shadow.vehicles.len());
        let detail = format_args!("the standings list {listed} vehicles of {all}");
        findings.add(shadow, Rule::Standings, first.id, &[], detail);
    }
    for (rank, &[ahead, behind]) in (1..).zip(ranking.array_windows()) {
        if shadow
            .vehicle(ahead)
            .rank_against(shadow.vehicle(behind), shadow.scenario.race())
            .is_ge()
        {
            let detail = format_args!("it has rank {rank}, ahead of `{}`", shadow.name(behind));
            findings.add(shadow, Rule::Standings, ahead, &[Subject::Entity(behind)], detail);
        }
    }
}
