//! The speed of two builds, with a verdict.
//!
//! Tick n is the same work in both, so a fresh process of each can take turns at the same
//! millisecond of work, and whatever the machine is doing then it does to both.

mod child;
mod comparison;
mod estimate;
mod git;
mod pair;
mod plan;
mod protocol;
mod sequential;
mod serve;

#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use indexmap::IndexSet;

use self::comparison::ScenarioComparison;
pub(crate) use self::git::Cargo;
pub(crate) use self::serve::serve;
use crate::harness::inputs::ScenarioNames;
use crate::harness::interrupt::Interrupt;
use crate::model::InputError;
use crate::results::{Comparison, Rates};

#[derive(Clone, Debug)]
pub(crate) struct Compare {
    /// OLD and NEW.
    pub builds: [PathBuf; 2],
    pub inputs: Vec<String>,
    /// Options of `run`, which each build reads for itself.
    pub options: Vec<String>,
    /// Whether every pair runs every tick.
    pub whole: bool,
    /// In percent.
    pub threshold: f64,
    /// In percent.
    pub handicap: f64,
    /// For all the inputs together.
    pub budget: Duration,
    /// For one answer.
    pub timeout: Duration,
    pub interrupt: Interrupt,
}

impl Compare {
    /// Calls `on_pair` after each timed pair.
    pub fn execute(&self, mut on_pair: impl FnMut()) -> Result<Comparison, InputError> {
        let started = Instant::now();
        let deadline = started + self.budget;
        let mut names = ScenarioNames::default();
        let surveys = self.inputs.iter().map(|input| {
            let comparison = ScenarioComparison::survey(self, input, deadline)?;
            names.add(&comparison.ready[1].scenario).map(|()| comparison)
        });
        let surveys = surveys.map_while(|survey| self.unless_interrupted(survey));
        let mut scenarios = surveys.collect::<Result<Vec<_>, _>>()?;
        let comparisons =
            scenarios.iter().map(|comparison| comparison.test.plan.measures.len()).sum();

        while Instant::now() < deadline {
            let open = scenarios.iter_mut().filter(|comparison| comparison.is_open());
            let Some(comparison) = open.min_by_key(|comparison| comparison.spent) else { break };
            let sampled = comparison.sample(comparisons, deadline);
            let Some(sampled) = self.unless_interrupted(sampled) else { break };
            sampled?;
            on_pair();
        }

        let ready = scenarios.iter().flat_map(|comparison| &comparison.ready);
        let debug_build = ready.clone().any(|ready| ready.debug_build);
        let warnings: IndexSet<String> = ready.flat_map(|ready| ready.warnings.clone()).collect();
        Ok(Comparison {
            scenarios: scenarios
                .into_iter()
                .map(|comparison| comparison.finish(comparisons))
                .collect(),
            threshold: self.threshold,
            handicap: self.handicap,
            seconds: started.elapsed().as_secs_f64(),
            warnings: warnings.into_iter().collect(),
            debug_build,
            interrupted: self.interrupt.is_raised(),
        })
    }

    /// An interrupt ends the wait for a build with an error, which is no fault of the build's.
    fn unless_interrupted<T>(&self, step: T) -> Option<T> {
        (!self.interrupt.is_raised()).then_some(step)
    }

    /// Makes the whole comparison `trials` times at each handicap, and counts the verdicts. If it is
    /// interrupted, only whole rounds of the handicaps count.
    pub fn calibrate(
        &self,
        handicaps: &[f64],
        trials: u32,
        mut on_trial: impl FnMut(&Comparison),
    ) -> Result<Vec<Rates>, InputError> {
        let mut rates: Vec<_> = handicaps.iter().map(|&handicap| Rates::new(handicap)).collect();
        // In rotation, so that a noisy minute falls on every handicap alike.
        for _ in 0..trials {
            let mut round = Vec::new();
            for &handicap in handicaps {
                let comparison = Self { handicap, ..self.clone() }.execute(|| {})?;
                if comparison.interrupted {
                    return Ok(rates);
                }
                on_trial(&comparison);
                round.push(comparison);
            }
            rates.iter_mut().zip(&round).for_each(|(rates, comparison)| rates.add(comparison));
        }
        Ok(rates)
    }
}
