//! Uses the survey, one whole run by each build, to choose which ticks the pairs run, in which
//! turns, and what is measured. No survey timing is a sample, so these choices bias no interval.

use crate::model::percentile;
use crate::results::{HEAVY, TOTAL};

/// For each tick or turn, the nanoseconds of each of one build's phases.
pub(super) type Times = Vec<Vec<u64>>;

/// Short enough that both builds see the same machine load, long enough to warm the caches.
const TURN_NS: u64 = 1_000_000;
/// The most ticks in one turn.
const TURN_TICKS: usize = 1024;
/// A heavy tick takes at least this many times the median, and [`MIN_HEAVY_NS`], in both builds.
const HEAVY_FACTOR: u64 = 10;
const MIN_HEAVY_NS: u64 = 200_000;
/// A pair runs at least this many ticks. Many short pairs are more precise than a few long ones.
const MIN_TICKS: usize = 600;
/// A pair also covers at least `1 / PARTS` of each phase's time.
const PARTS: u64 = 24;
/// The remaining ticks are timed too if NEW takes over this many times as long as OLD on them.
const SUSPECT_TAIL: f64 = 1.25;

#[derive(Debug, PartialEq)]
pub(super) struct Turn {
    pub ticks: usize,
    /// Whether the turn is a single heavy tick.
    pub heavy: bool,
}

/// Something that gets an interval and a verdict.
#[derive(Debug, PartialEq)]
pub(super) enum TimedPart {
    Total,
    /// A phase's name, and its index in each build's list of phases.
    Phase(String, [usize; 2]),
    Heavy,
}

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub turns: Vec<Turn>,
    pub measures: Vec<TimedPart>,
    /// How many ticks the whole scenario has.
    pub all_ticks: usize,
    /// For each build and phase, the factor that scales ordinary turns up to the whole run. Without
    /// it, the mass claim in tick 0 would count for far more than it does in a run.
    weights: [Vec<f64>; 2],
}

impl Plan {
    /// With `whole`, the pairs run every tick.
    pub fn new(phases: [&[String]; 2], survey: &[Times; 2], whole: bool) -> Self {
        let totals = min_times(survey, |_, tick| tick.iter().sum());
        let mut sorted = totals.clone();
        sorted.sort_unstable();
        let heavy_ns = (HEAVY_FACTOR * percentile(&sorted, 50)).max(MIN_HEAVY_NS);
        let heavy: Vec<bool> = totals.iter().map(|&time| time >= heavy_ns).collect();

        let mut measures = vec![TimedPart::Total];
        let mut ticks = heavy.iter().rposition(|&heavy| heavy).map_or(0, |last| last + 1);
        let mut shared = Vec::new();
        for (old, name) in phases[0].iter().enumerate() {
            let Some(new) = phases[1].iter().position(|other| other == name) else { continue };
            let times = min_times(survey, |side, tick| tick[[old, new][side]]);
            if times.iter().any(|&time| time > 0) {
                let times = ordinary(&times, &heavy);
                measures.push(TimedPart::Phase(name.clone(), [old, new]));
                ticks = ticks.max(ticks_for_a_part(&times));
                shared.push(([old, new], times));
            }
        }
        measures.extend(heavy.contains(&true).then_some(TimedPart::Heavy));

        ticks = ticks.max(MIN_TICKS).min(totals.len());
        if whole || tail_is_suspect(survey, ticks) {
            ticks = totals.len();
        }
        let default_weight = weight(&ordinary(&totals, &heavy), ticks);
        let mut weights = phases.map(|phases| vec![default_weight; phases.len()]);
        for ([old, new], times) in shared {
            weights[0][old] = weight(&times, ticks);
            weights[1][new] = weights[0][old];
        }
        Self { turns: turns(&totals[..ticks], &heavy), measures, all_ticks: totals.len(), weights }
    }

    /// How many ticks a pair runs.
    pub fn ticks(&self) -> usize {
        self.turns.iter().map(|turn| turn.ticks).sum()
    }

    /// One pair's OLD and NEW time in each turn that `measure` covers, scaled up to the whole run.
    pub fn sample(&self, measure: &TimedPart, times: &[Times; 2]) -> Vec<[f64; 2]> {
        let time = |side: usize, turn: usize| {
            let phase = |at: usize| {
                let weight = if self.turns[turn].heavy { 1.0 } else { self.weights[side][at] };
                weight * times[side][turn][at] as f64
            };
            match measure {
                TimedPart::Phase(_, indices) => phase(indices[side]),
                _ => (0..self.weights[side].len()).map(phase).sum(),
            }
        };
        let covered = |&turn: &usize| *measure != TimedPart::Heavy || self.turns[turn].heavy;
        (0..self.turns.len()).filter(covered).map(|turn| [time(0, turn), time(1, turn)]).collect()
    }
}

impl TimedPart {
    pub fn name(&self) -> &str {
        match self {
            Self::Total => TOTAL,
            Self::Phase(name, _) => name,
            Self::Heavy => HEAVY,
        }
    }
}

/// For each tick, the lesser of the two builds' times: noise seldom strikes both in the same tick.
fn min_times([old, new]: &[Times; 2], time: impl Fn(usize, &[u64]) -> u64) -> Vec<u64> {
    old.iter().zip(new).map(|(old, new)| time(0, old).min(time(1, new))).collect()
}

/// `times`, with zero for each heavy tick.
fn ordinary(times: &[u64], heavy: &[bool]) -> Vec<u64> {
    times.iter().zip(heavy).map(|(&time, &heavy)| if heavy { 0 } else { time }).collect()
}

/// How many ticks from the start add up to `1 / PARTS` of the total time.
fn ticks_for_a_part(times: &[u64]) -> usize {
    let mut wanted = times.iter().sum::<u64>().div_ceil(PARTS);
    let short = |time: &&u64| {
        let was_short = wanted > 0;
        wanted = wanted.saturating_sub(**time);
        was_short
    };
    times.iter().take_while(short).count()
}

/// The sum of `times`, divided by the sum of its first `ticks`.
fn weight(times: &[u64], ticks: usize) -> f64 {
    let [all, first] = [times, &times[..ticks]].map(|times| times.iter().sum::<u64>().max(1));
    all as f64 / first as f64
}

fn tail_is_suspect(survey: &[Times; 2], ticks: usize) -> bool {
    let sum = |ticks: &[Vec<u64>]| ticks.iter().flatten().sum::<u64>() as f64;
    let [old, new] = survey.each_ref().map(|times| [sum(&times[..ticks]), sum(&times[ticks..])]);
    // NEW is slower on the skipped ticks, by more than its slowdown on the timed ticks explains.
    new[1] > SUSPECT_TAIL * old[1] * (new[0] / old[0]).max(1.0)
}

fn turns(totals: &[u64], heavy: &[bool]) -> Vec<Turn> {
    let (mut turns, mut spent) = (Vec::<Turn>::new(), 0);
    for (&time, &heavy) in totals.iter().zip(heavy) {
        match turns.last_mut() {
            Some(turn) if !heavy && !turn.heavy && spent < TURN_NS && turn.ticks < TURN_TICKS => {
                turn.ticks += 1;
                spent += time;
            }
            _ => {
                turns.push(Turn { ticks: 1, heavy });
                spent = time;
            }
        }
    }
    turns
}
