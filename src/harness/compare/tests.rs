//! The plan, the statistics and the verdicts, on made-up timings whose truth is known.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::estimate::critical_t;
use super::plan::{Plan, TimedPart, Times};
use super::sequential::SequentialTest;
use crate::results::SpeedVerdict;

const PHASES: [&str; 4] = ["script", "claim", "patrol", "event"];
const CLAIM: usize = 1;
const PATROL: usize = 2;
const EVENT: usize = 3;

/// What NEW's time is multiplied by, in a tick and a phase.
type Slowdown = fn(usize, usize) -> f64;

/// A mass claim, then ticks of a millisecond, so that each is a turn. No script ever runs.
fn cost(tick: usize) -> [f64; 4] {
    [0.0, if tick == 0 { 12e6 } else { 4e5 }, 6e5, 30.0]
}

fn exact(ticks: usize, slowdown: Slowdown) -> [Times; 2] {
    let tick = |tick, slowdown: Slowdown| {
        (0..4).map(|phase| (cost(tick)[phase] * slowdown(tick, phase)) as u64).collect()
    };
    [|_, _| 1.0, slowdown].map(|slowdown| (0..ticks).map(|at| tick(at, slowdown)).collect())
}

fn plan(survey: &[Times; 2], whole: bool) -> Plan {
    let phases = PHASES.map(String::from);
    Plan::new([&phases, &phases], survey, whole)
}

/// A shared runner: a speed that drifts for both builds, a bias for each process and phase,
/// jitter, and now and then a long interruption.
fn noisy(mut times: [Times; 2], random: &mut Xoshiro256PlusPlus) -> [Times; 2] {
    let drift: Vec<f64> = times[0].iter().map(|_| random.random_range(1.0..1.5)).collect();
    let mut about = |spread: f64| {
        1.0 + spread * (random.random_range(-1.0..1.0) + random.random_range(-1.0..1.0))
    };
    for side in &mut times {
        let bias = [0.0, 0.015, 0.015, 0.3].map(&mut about);
        for (tick, drift) in side.iter_mut().zip(&drift) {
            for (time, bias) in tick.iter_mut().zip(bias).filter(|(time, _)| **time > 0) {
                let interruption = if about(1.0) > 2.85 { 4e6 } else { 0.0 };
                *time = (*time as f64 * drift * bias * about(0.04) + interruption) as u64;
            }
        }
    }
    times
}

/// One whole comparison at a threshold of 1%, which samples until it decides or has `max_pairs`.
fn trial(seed: u64, ticks: usize, max_pairs: usize, slowdown: Slowdown) -> SequentialTest {
    let (truth, mut random) = (exact(ticks, slowdown), Xoshiro256PlusPlus::seed_from_u64(seed));
    let mut test = SequentialTest::new(plan(&truth, true), 0.01);
    let measures = test.plan.measures.len();
    while test.verdict() == SpeedVerdict::Inconclusive && test.pairs() < max_pairs {
        test.add(&noisy(truth.clone(), &mut random), measures);
    }
    test
}

/// How many of 100 trials end with this verdict.
fn count(verdict: SpeedVerdict, slowdown: Slowdown) -> usize {
    (0..100).filter(|&seed| trial(seed, 40, 100, slowdown).verdict() == verdict).count()
}

fn regressions(test: &SequentialTest) -> Vec<&str> {
    let failed = test.changes.iter().filter(|change| change.verdict == SpeedVerdict::Regression);
    failed.map(|change| &*change.measure).collect()
}

#[test]
fn quantiles_are_those_of_the_tables() {
    let table = [(1, 0.05, 12.706), (2, 0.05, 4.303), (3, 0.001, 12.924), (10, 0.01, 3.169)];
    for (degrees, risk, t) in table.into_iter().chain([(29, 0.001, 3.659), (1000, 0.05, 1.962)]) {
        assert!((critical_t(degrees, risk) - t).abs() < 1e-3, "{degrees} {risk}");
    }
}

#[test]
fn equal_and_faster_builds_pass() {
    assert_eq!(count(SpeedVerdict::Pass, |_, _| 1.0), 100);
    assert_eq!(count(SpeedVerdict::Pass, |_, _| 0.7), 100);
}

#[test]
fn five_percent_fails_and_twice_the_threshold_seldom_passes() {
    assert_eq!(count(SpeedVerdict::Regression, |_, _| 1.05), 100);
    assert!(count(SpeedVerdict::Pass, |_, _| 1.02) <= 5);
}

#[test]
fn a_slowdown_of_just_the_threshold_seldom_fails() {
    assert!(count(SpeedVerdict::Regression, |_, _| 1.01) <= 2);
}

/// Without the corrections, or with turns taken for samples, most of these trials would miss.
#[test]
fn all_intervals_of_all_evaluations_hold_together() {
    let truth = exact(12, |_, _| 1.0);
    let misses = |&seed: &u64| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut test = SequentialTest::new(plan(&truth, true), 0.01);
        (0..50).any(|_| {
            test.add(&noisy(truth.clone(), &mut random), test.plan.measures.len());
            test.changes.iter().any(|change| change.low > 0.0 || change.high < 0.0)
        })
    };
    let missed = (0..400).filter(misses).count();
    assert!((1..=20).contains(&missed), "{missed} of 400");
}

#[test]
fn a_slowdown_is_measured_and_attributed_to_its_phase() {
    let test = trial(1, 40, 100, |_, phase| if phase == PATROL { 1.5 } else { 1.0 });
    assert_eq!(regressions(&test), ["total", "patrol"]);
    let patrol = &test.changes[2];
    assert!(patrol.low < 0.5 && 0.5 < patrol.high, "{patrol:?}");
    assert!((patrol.change - 0.5).abs() < 0.03, "{patrol:?}");
}

#[test]
fn a_slower_phase_fails_though_another_makes_up_for_it() {
    let test = trial(2, 40, 100, |_, phase| [1.0, 0.8, 1.1, 1.0][phase]);
    assert_eq!(regressions(&test), ["patrol"]);
}

#[test]
fn one_heavy_tick_fails_though_the_run_barely_changes() {
    let test = trial(3, 1200, 40, |tick, _| if tick == 0 { 1.4 } else { 1.0 });
    assert_eq!(regressions(&test), ["heavy"]);
}

#[test]
fn spikes_that_only_new_has_are_not_taken_for_noise() {
    let spiky: Slowdown = |tick, phase| if tick % 20 == 19 && phase == CLAIM { 6.0 } else { 1.0 };
    assert_eq!(count(SpeedVerdict::Regression, spiky), 100);
}

#[test]
fn a_phase_of_nanoseconds_neither_fails_nor_holds_up_the_verdict() {
    assert_eq!(count(SpeedVerdict::Pass, |_, phase| if phase == EVENT { 2.0 } else { 1.0 }), 100);
    let test = trial(4, 40, 100, |_, phase| if phase == EVENT { 300.0 } else { 1.0 });
    assert_eq!(regressions(&test), ["event"]);
}

#[test]
fn too_few_pairs_decide_nothing() {
    let mut test = trial(5, 40, 5, |_, _| 3.0);
    test.evaluate(1);
    assert_eq!((test.verdict(), test.changes.len()), (SpeedVerdict::Inconclusive, 0));
}

#[test]
fn pairs_leave_out_only_a_tail_that_holds_nothing_new() {
    let even = exact(4000, |_, _| 1.0);
    let usual = plan(&even, false);
    let names: Vec<_> = usual.measures.iter().map(TimedPart::name).collect();
    assert_eq!(names, ["total", "claim", "patrol", "event", "heavy"]);
    assert_eq!((usual.ticks(), plan(&even, true).ticks()), (600, 4000));

    let with = |sides: &[usize], tick: usize, phase: usize, time: u64| {
        let mut survey = even.clone();
        sides.iter().for_each(|&side| survey[side][tick][phase] = time);
        plan(&survey, false).ticks()
    };
    assert_eq!(with(&[0, 1], 2500, CLAIM, 20_000_000), 2501, "a late heavy tick");
    assert_eq!(with(&[0, 1], 3000, 0, 500), 3001, "a phase that starts late");
    assert_eq!(with(&[1], 2500, CLAIM, 20_000_000), 600, "an interruption");
    let late = exact(4000, |tick, _| if tick > 2000 { 2.0 } else { 1.0 });
    assert_eq!(plan(&late, false).ticks(), 4000, "NEW slows down late");
}

#[test]
fn the_ticks_that_are_timed_stand_for_the_whole_run() {
    let mut survey = exact(4000, |_, _| 1.0);
    survey.iter_mut().flat_map(|times| &mut times[1..500]).for_each(|tick| tick[CLAIM] = 0);
    let plan = plan(&survey, false);
    assert!(plan.ticks() < 700);
    let turns = survey.each_ref().map(|times| {
        let mut ticks = times.iter();
        let mut turn = |count| {
            let ticks: Vec<_> = ticks.by_ref().take(count).collect();
            (0..4).map(|phase| ticks.iter().map(|tick| tick[phase]).sum()).collect()
        };
        plan.turns.iter().map(|it| turn(it.ticks)).collect()
    });
    let claim: f64 = plan.sample(&plan.measures[1], &turns).iter().map(|[old, _]| old).sum();
    assert!((claim - (12e6 + 3500.0 * 4e5)).abs() < 1.0, "{claim}");
}

#[test]
fn phases_are_matched_by_name() {
    let [old, new] = [["claim", "gone"], ["added", "claim"]].map(|names| names.map(String::from));
    let survey = [vec![vec![10, 1]], vec![vec![2, 20]]];
    let plan = Plan::new([&old, &new], &survey, false);
    let samples: Vec<_> = plan.measures.iter().map(|it| plan.sample(it, &survey)).collect();
    assert_eq!(samples, [[[11.0, 22.0]], [[10.0, 20.0]]]);
}
