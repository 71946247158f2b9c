//! From one run of the whole scenario by each build: which ticks the pairs run, in which turns, and
//! what is measured. None of that run's timings is a sample, so these choices bias no interval.

use crate::model::percentile;
use crate::results::{HEAVY, TOTAL};

/// For each tick or turn, the nanoseconds of each of one build's phases.
pub(super) type Times = Vec<Vec<u64>>;

/// Short enough that the machine is the same for both builds, long enough to warm the caches.
const TURN_NS: u64 = 1_000_000;
const LONGEST_TURN: usize = 1024;
/// A heavy tick takes this many times the median tick, and [`LIGHTEST_HEAVY_NS`], in both builds.
const HEAVY_FACTOR: u64 = 10;
const LIGHTEST_HEAVY_NS: u64 = 200_000;
/// Many short pairs say more than a few long ones. A pair runs at least this many ticks...
const FEWEST_TICKS: usize = 600;
/// ...and one part in this many of each phase's time.
const PARTS: u64 = 24;
/// The rest is left out only if NEW, against OLD, takes less than this many times as long on it.
const SUSPECT_TAIL: f64 = 1.25;

#[derive(Debug, PartialEq)]
pub(super) struct Turn {
    pub ticks: usize,
    /// One heavy tick, alone.
    pub heavy: bool,
}

/// Something that gets an interval and a verdict.
#[derive(Debug, PartialEq)]
pub(super) enum TimedPart {
    Total,
    /// With its place among each build's phases.
    Phase(String, [usize; 2]),
    Heavy,
}

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub turns: Vec<Turn>,
    pub measures: Vec<TimedPart>,
    /// In the whole scenario.
    pub all_ticks: usize,
    /// For each build's phases: how much of the whole run an ordinary turn stands for. Without
    /// them a first tick's mass claim would count for far more than it does in a run.
    weights: [Vec<f64>; 2],
}

impl Plan {
    /// With `whole`, the pairs run every tick.
    pub fn new(phases: [&[String]; 2], survey: &[Times; 2], whole: bool) -> Self {
        let totals = least(survey, |_, tick| tick.iter().sum());
        let mut sorted = totals.clone();
        sorted.sort_unstable();
        let heavy_ns = (HEAVY_FACTOR * percentile(&sorted, 50)).max(LIGHTEST_HEAVY_NS);
        let heavy: Vec<bool> = totals.iter().map(|&time| time >= heavy_ns).collect();

        let mut measures = vec![TimedPart::Total];
        let mut ticks = heavy.iter().rposition(|&heavy| heavy).map_or(0, |last| last + 1);
        let mut shared = Vec::new();
        for (old, name) in phases[0].iter().enumerate() {
            let Some(new) = phases[1].iter().position(|other| other == name) else { continue };
            let times = least(survey, |side, tick| tick[[old, new][side]]);
            if times.iter().any(|&time| time > 0) {
                let times = ordinary(&times, &heavy);
                measures.push(TimedPart::Phase(name.clone(), [old, new]));
                ticks = ticks.max(ticks_for_a_part(&times));
                shared.push(([old, new], times));
            }
        }
        measures.extend(heavy.contains(&true).then_some(TimedPart::Heavy));

        ticks = ticks.max(FEWEST_TICKS).min(totals.len());
        if whole || tail_is_suspect(survey, ticks) {
            ticks = totals.len();
        }
        let usual = weight(&ordinary(&totals, &heavy), ticks);
        let mut weights = phases.map(|phases| vec![usual; phases.len()]);
        for ([old, new], times) in shared {
            weights[0][old] = weight(&times, ticks);
            weights[1][new] = weights[0][old];
        }
        Self { turns: turns(&totals[..ticks], &heavy), measures, all_ticks: totals.len(), weights }
    }

    /// How many a pair runs.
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
                TimedPart::Phase(_, places) => phase(places[side]),
                TimedPart::Total | TimedPart::Heavy => {
                    (0..self.weights[side].len()).map(phase).sum()
                }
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
fn least([old, new]: &[Times; 2], time: impl Fn(usize, &[u64]) -> u64) -> Vec<u64> {
    old.iter().zip(new).map(|(old, new)| time(0, old).min(time(1, new))).collect()
}

/// With the heavy ticks' times left out.
fn ordinary(times: &[u64], heavy: &[bool]) -> Vec<u64> {
    times.iter().zip(heavy).map(|(&time, &heavy)| if heavy { 0 } else { time }).collect()
}

fn ticks_for_a_part(times: &[u64]) -> usize {
    let mut wanted = times.iter().sum::<u64>().div_ceil(PARTS);
    let short = |time: &&u64| {
        let was_short = wanted > 0;
        wanted = wanted.saturating_sub(**time);
        was_short
    };
    times.iter().take_while(short).count()
}

/// The whole of `times` over its first `ticks`.
fn weight(times: &[u64], ticks: usize) -> f64 {
    let [all, first] = [times, &times[..ticks]].map(|times| times.iter().sum::<u64>().max(1));
    all as f64 / first as f64
}

fn tail_is_suspect(survey: &[Times; 2], ticks: usize) -> bool {
    let sum = |ticks: &[Vec<u64>]| ticks.iter().flatten().sum::<u64>() as f64;
    let [old, new] = survey.each_ref().map(|times| [sum(&times[..ticks]), sum(&times[ticks..])]);
    // Dearer than OLD's tail, and by more than the head accounts for.
    new[1] > SUSPECT_TAIL * old[1] * (new[0] / old[0]).max(1.0)
}

fn turns(totals: &[u64], heavy: &[bool]) -> Vec<Turn> {
    let (mut turns, mut spent) = (Vec::<Turn>::new(), 0);
    for (&time, &heavy) in totals.iter().zip(heavy) {
        match turns.last_mut() {
            Some(turn) if !heavy && !turn.heavy && spent < TURN_NS && turn.ticks < LONGEST_TURN => {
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
