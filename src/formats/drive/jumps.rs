//! Steps in a recording that look like a respawn, and are not marked as one.

use super::clock::Stamp;
use super::log::LoggedPose;

/// How many times as long and as fast as the steps round it a jump is.
const FACTOR: f64 = 5.0;
/// In m/s. With no driving to compare it with, a jump is faster than any racing car.
const TOP_SPEED: f64 = 150.0;

/// The move to one row from the row before.
#[derive(Clone, Copy)]
pub(super) struct Step {
    line: usize,
    length: f64,
    seconds: f64,
}

impl Step {
    fn speed(self) -> f64 {
        self.length / self.seconds
    }
}

/// Each jump, with the length of the vehicle's usual step.
pub(super) fn unmarked(samples: &[LoggedPose], seconds: impl Fn(Stamp) -> f64) -> Vec<(Step, f64)> {
    let times = Vec::from_iter(samples.iter().map(|sample| seconds(sample.stamp)));
    let step_to = |to: usize| Step {
        line: samples[to].line,
        length: samples[to].at.distance(samples[to - 1].at),
        seconds: times[to] - times[to - 1],
    };
    let driven =
        Vec::from_iter((1..samples.len()).filter(|&to| !samples[to].teleport).map(step_to));
    let steps = Vec::from_iter(driven.iter().copied().filter(|step| step.length > 0.0));
    if steps.len() < 3 {
        let parked = driven.array_windows().filter(|[before, step, after]| {
            before.length + after.length == 0.0 && step.speed() > TOP_SPEED
        });
        return parked.map(|&[_, step, _]| (step, 0.0)).collect();
    }
    let quantile = |of: fn(&Step) -> f64, tenths: usize| {
        let mut values = Vec::from_iter(steps.iter().map(of));
        *values.select_nth_unstable_by((steps.len() - 1) * tenths / 10, f64::total_cmp).1
    };
    let (usual, fast) = (quantile(|step| step.length, 5), quantile(|step| step.speed(), 9));
    let middling = quantile(|step| step.speed(), 5);
    // The length rules out a mistimed row, and the neighbours a short burst of real speed.
    let is_jump = |&at: &usize| {
        let beside = [at.wrapping_sub(1), at + 1].into_iter().filter_map(|it| steps.get(it));
        let slower = beside.clone().map(|step| step.speed()).fold(f64::INFINITY, f64::min);
        let (length, speed) = (steps[at].length, steps[at].speed());
        // A pause hides some of a jump's speed, and frequent jumps raise `fast`.
        let stands_out = |step: &Step| length > FACTOR * step.length && speed > 2.0 * step.speed();
        let is_alone = speed > 2.0 * middling && beside.clone().all(stands_out);
        length > FACTOR * usual && (is_alone || speed > FACTOR * fast.max(slower))
    };
    (0..steps.len()).filter(is_jump).map(|at| (steps[at], usual)).collect()
}

pub(super) fn warning(file: &str, mut jumps: Vec<(Step, f64)>) -> Option<String> {
    jumps.sort_by_key(|(step, _)| step.line);
    let (&(Step { line, length, seconds }, usual), others) = jumps.split_first()?;
    let lines = Vec::from_iter(others.iter().take(5).map(|(step, _)| step.line.to_string()));
    let others = match others.len() - lines.len() {
        _ if lines.is_empty() => String::new(),
        0 => format!(" (likewise line {})", lines.join(", ")),
        more => format!(" (likewise line {} and {more} more)", lines.join(", ")),
    };
    Some(format!(
        "{file} line {line}: the vehicle moves {length:.1} m in {seconds:.3} s, where its usual step is \
         {usual:.2} m{others}, and is credited all that lies between; if it respawned, give that row a 1 \
         in a `teleport` column"
    ))
}
