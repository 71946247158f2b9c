//! The plan, the statistics and the verdicts, on made-up timings whose truth is known.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::estimate::critical_t;
use super::plan::{Plan, TimedPart, Times};
use super::sequential::SequentialTest;
use crate::results::{SpeedVerdict, Thresholds};

const PHASES: [&str; 4] = ["script", "claim", "patrol", "event"];
const CLAIM: usize = 1;
const PATROL: usize = 2;
const EVENT: usize = 3;
const THRESHOLDS: Thresholds = Thresholds { steady: 1.0, hitches: 2.0 };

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

fn plan(times: &[Times; 2]) -> Plan {
    let phases = PHASES.map(String::from);
    Plan::new([&phases, &phases], &[times.clone(), times.clone()])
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

/// One whole comparison, which samples until it decides or has `max_pairs`. `stalls` has OLD's and
/// NEW's stall in claims, in nanoseconds, in one random tick of 500.
fn trial_with(
    stalls: [u64; 2],
    seed: u64,
    ticks: usize,
    max_pairs: usize,
    slowdown: Slowdown,
) -> SequentialTest {
    let (truth, mut random) = (exact(ticks, slowdown), Xoshiro256PlusPlus::seed_from_u64(seed));
    let mut test = SequentialTest::new(plan(&truth), THRESHOLDS);
    let measures = test.plan.measures.len();
    while test.verdict() == SpeedVerdict::Inconclusive && test.pairs() < max_pairs {
        let mut times = noisy(truth.clone(), &mut random);
        for (side, stall) in times.iter_mut().zip(stalls).filter(|(_, stall)| *stall > 0) {
            side.iter_mut()
                .filter(|_| random.random_ratio(1, 500))
                .for_each(|it| it[CLAIM] += stall);
        }
        test.add(&in_turns(&test.plan, &times), measures);
    }
    test
}

fn trial(seed: u64, ticks: usize, max_pairs: usize, slowdown: Slowdown) -> SequentialTest {
    trial_with([0, 0], seed, ticks, max_pairs, slowdown)
}

fn in_turns(plan: &Plan, times: &[Times; 2]) -> [Times; 2] {
    times.each_ref().map(|times| {
        let mut ticks = times.iter();
        let mut turn = |count| {
            let ticks: Vec<_> = ticks.by_ref().take(count).collect();
            (0..4).map(|phase| ticks.iter().map(|tick| tick[phase]).sum()).collect()
        };
        plan.turns.iter().map(|it| turn(it.ticks)).collect()
    })
}

/// How many of 100 trials end with this verdict.
fn count(verdict: SpeedVerdict, slowdown: Slowdown) -> usize {
    (0..100).filter(|&seed| trial(seed, 40, 400, slowdown).verdict() == verdict).count()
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
        let mut test = SequentialTest::new(plan(&truth), THRESHOLDS);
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

/// The verdicts of 20 trials in which the builds stall as given. 50 ms is 10% of the run.
fn with_stalls(stalls: [u64; 2], slowdown: Slowdown) -> Vec<SpeedVerdict> {
    (0..20).map(|seed| trial_with(stalls, seed, 600, 80, slowdown).verdict()).collect()
}

#[test]
fn hitches_at_random_ticks_fail_even_in_a_build_that_is_otherwise_faster() {
    assert_eq!(with_stalls([0, 50_000_000], |_, _| 1.0), [SpeedVerdict::Regression; 20]);
    assert_eq!(with_stalls([0, 50_000_000], |_, _| 0.7), [SpeedVerdict::Regression; 20]);
    let test = trial_with([0, 50_000_000], 1, 600, 50, |_, _| 1.0);
    assert_eq!(regressions(&test), ["hitches"]);
    let [claim, patrol] = [1, 2].map(|row| test.changes[row].lost_ns);
    assert!(claim > 10.0 * patrol.abs(), "{claim} and {patrol}");
}

#[test]
fn hitches_that_old_has_too_are_no_regression() {
    assert!(!with_stalls([50_000_000; 2], |_, _| 1.0).contains(&SpeedVerdict::Regression));
    assert_eq!(with_stalls([50_000_000, 0], |_, _| 1.0), [SpeedVerdict::Pass; 20]);
}

#[test]
fn a_steady_slowdown_is_not_called_hitches() {
    assert_eq!(regressions(&trial(6, 600, 50, |_, _| 3.0)), ["total", "claim", "patrol", "heavy"]);
}

#[test]
fn a_pass_waits_until_a_rare_hitch_would_have_shown() {
    for (ticks, pairs) in [(400, 6), (200, 12), (20, 122), (2, 32)] {
        let truth = exact(ticks, |_, _| 1.0);
        let mut test = SequentialTest::new(plan(&truth), THRESHOLDS);
        while test.verdict() != SpeedVerdict::Pass {
            test.add(&truth, 1);
        }
        assert_eq!(test.pairs(), pairs);
    }
}

#[test]
fn the_end_of_a_run_counts_like_its_start() {
    let test = trial(7, 2000, 40, |tick, _| if tick >= 1800 { 1.5 } else { 1.0 });
    assert_eq!(regressions(&test)[0], "total");
    assert!((test.changes[0].change - 0.05).abs() < 0.02, "{:?}", test.changes[0]);
}

#[test]
fn a_spike_that_only_new_has_fails_though_the_run_barely_changes() {
    let test = trial(8, 2000, 40, |tick, _| if tick == 1500 { 12.0 } else { 1.0 });
    assert_eq!(regressions(&test), ["heavy"]);
}

#[test]
fn a_tick_is_heavy_only_if_it_is_slow_in_both_runs_of_a_build() {
    let (even, phases) = (exact(100, |_, _| 1.0), PHASES.map(String::from));
    let heavy_ticks = |slow: &[(usize, usize)]| {
        let mut survey = [even.clone(), even.clone()];
        slow.iter().for_each(|&(run, side)| survey[run][side][50][CLAIM] = 20_000_000);
        Plan::new([&phases, &phases], &survey).ticks_of(&TimedPart::Heavy)
    };
    assert_eq!(heavy_ticks(&[(0, 0), (0, 1)]), 1);
    assert_eq!(heavy_ticks(&[(0, 0), (1, 0)]), 2);
    assert_eq!(heavy_ticks(&[(0, 1), (1, 1)]), 2);
}

#[test]
fn phases_are_matched_by_name() {
    let [old, new] = [["claim", "gone"], ["added", "claim"]].map(|names| names.map(String::from));
    let survey = [vec![vec![10, 1]], vec![vec![2, 20]]];
    let plan = Plan::new([&old, &new], &[survey.clone(), survey.clone()]);
    let samples: Vec<_> = plan.measures.iter().map(|it| plan.sample(it, &survey)).collect();
    assert_eq!(samples, [[[11.0, 22.0]], [[10.0, 20.0]], [[11.0, 22.0]]]);
}
