//! Uses the survey, two whole runs by each build, to divide the ticks into turns and to choose what
//! is measured. No survey timing is a sample, so these choices bias no interval.

use crate::model::percentile;
use crate::results::{HEAVY, HITCHES, TOTAL};

/// For each tick or turn, the nanoseconds of each of one build's phases.
pub(super) type Times = Vec<Vec<u64>>;
/// OLD's and NEW's ticks in each of two runs. Noise seldom strikes the same tick in both.
pub(super) type Survey = [[Times; 2]; 2];

/// Short enough that both builds see the same machine load, long enough to warm the caches.
const TURN_NS: u64 = 1_000_000;
/// The most ticks in one turn.
const TURN_TICKS: usize = 1024;
/// A heavy tick takes this many times its build's median, and [`MIN_HEAVY_NS`], in either build.
const HEAVY_FACTOR: u64 = 10;
const MIN_HEAVY_NS: u64 = 200_000;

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
    /// The time that the estimate of the total trims off.
    Hitches,
}

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub turns: Vec<Turn>,
    pub measures: Vec<TimedPart>,
    /// OLD's time for the whole run, less noise.
    pub old_ns: u64,
}

impl Plan {
    pub fn new(phases: [&[String]; 2], survey: &Survey) -> Self {
        let [old, new] = [0, 1].map(|side| least_times(survey, side, |tick| tick.iter().sum()));
        let heavy: Vec<bool> =
            heavy_ticks(&old).zip(heavy_ticks(&new)).map(|(a, b)| a || b).collect();

        let mut measures = vec![TimedPart::Total];
        for (old, name) in phases[0].iter().enumerate() {
            let Some(new) = phases[1].iter().position(|other| other == name) else { continue };
            let runs_in = |side: usize| {
                least_times(survey, side, |tick| tick[[old, new][side]]).iter().any(|&it| it > 0)
            };
            if runs_in(0) && runs_in(1) {
                measures.push(TimedPart::Phase(name.clone(), [old, new]));
            }
        }
        measures.extend(heavy.contains(&true).then_some(TimedPart::Heavy));
        measures.push(TimedPart::Hitches);
        Self { turns: turns(&old, &heavy), measures, old_ns: old.iter().sum() }
    }

    /// The turns that `measure` covers, with their places in the run.
    pub fn turns_of(&self, measure: &TimedPart) -> impl Iterator<Item = (usize, &Turn)> {
        self.turns.iter().enumerate().filter(|(_, turn)| *measure != TimedPart::Heavy || turn.heavy)
    }

    pub fn ticks_of(&self, measure: &TimedPart) -> usize {
        self.turns_of(measure).map(|(_, turn)| turn.ticks).sum()
    }

    /// One pair's OLD and NEW time in each turn that `measure` covers.
    pub fn sample(&self, measure: &TimedPart, times: &[Times; 2]) -> Vec<[f64; 2]> {
        let time = |side: usize, turn: usize| match measure {
            TimedPart::Phase(_, indices) => times[side][turn][indices[side]],
            _ => times[side][turn].iter().sum(),
        };
        self.turns_of(measure).map(|(turn, _)| [0, 1].map(|side| time(side, turn) as f64)).collect()
    }
}

impl TimedPart {
    pub fn name(&self) -> &str {
        match self {
            Self::Total => TOTAL,
            Self::Phase(name, _) => name,
            Self::Heavy => HEAVY,
            Self::Hitches => HITCHES,
        }
    }
}

/// For each tick, the lesser of one build's two times.
fn least_times([first, second]: &Survey, side: usize, time: impl Fn(&[u64]) -> u64) -> Vec<u64> {
    first[side].iter().zip(&second[side]).map(|(one, other)| time(one).min(time(other))).collect()
}

fn heavy_ticks(times: &[u64]) -> impl Iterator<Item = bool> {
    let mut sorted = times.to_vec();
    sorted.sort_unstable();
    let heavy_ns = (HEAVY_FACTOR * percentile(&sorted, 50)).max(MIN_HEAVY_NS);
    times.iter().map(move |&time| time >= heavy_ns)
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
