//! Compares the speed of two builds, and gives a verdict.
//!
//! Tick n is the same work in both builds. A *pair* is a fresh process of each, and the two run the
//! same millisecond of work (a *turn*) one after the other, so machine noise affects both alike.

mod busy_work;
mod cargo;
mod checkout;
mod child;
mod comparison;
mod estimate;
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

pub(crate) use self::cargo::Cargo;
use self::child::Child;
use self::comparison::ScenarioComparison;
pub(crate) use self::serve::serve;
use crate::harness::inputs::ScenarioNames;
use crate::harness::interrupt::Interrupt;
use crate::model::InputError;
use crate::results::{Comparison, Handicap, HandicapKind, Thresholds, VerdictCounts};

const SIDES: [&str; 2] = ["OLD", "NEW"];

#[derive(Clone, Debug)]
pub(crate) struct Compare {
    /// OLD and NEW.
    pub builds: [PathBuf; 2],
    /// The revision and commit that OLD was built from, if NEW was built from the working tree.
    pub revision: Option<String>,
    pub inputs: Vec<String>,
    /// Options of `run`, which each build parses itself.
    pub options: Vec<String>,
    /// OLD's and NEW's own `--plugin`, if they differ in that.
    pub programs: Option<[String; 2]>,
    pub thresholds: Thresholds,
    pub handicap: Handicap,
    /// The time limit for all the inputs together.
    pub budget: Duration,
    /// The time limit for one reply.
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
        let measures = scenarios.iter().map(|scenario| scenario.test.plan.measures.len()).sum();

        while Instant::now() < deadline {
            let undecided = scenarios.iter_mut().filter(|scenario| scenario.is_undecided());
            let Some(scenario) = undecided.min_by_key(|scenario| scenario.spent) else { break };
            let sampled = scenario.sample(measures, deadline);
            let Some(sampled) = self.unless_interrupted(sampled) else { break };
            sampled?;
            on_pair();
        }

        let ready = scenarios.iter().flat_map(|scenario| &scenario.ready);
        let debug_build = ready.clone().any(|ready| ready.debug_build);
        let warnings: IndexSet<String> = ready.flat_map(|ready| ready.warnings.clone()).collect();
        Ok(Comparison {
            builds: [0, 1].map(|side| self.describe(side)),
            scenarios: scenarios.into_iter().map(|scenario| scenario.finish(measures)).collect(),
            thresholds: self.thresholds,
            handicap: self.handicap,
            seconds: started.elapsed().as_secs_f64(),
            warnings: warnings.into_iter().collect(),
            debug_build,
            interrupted: self.interrupt.is_raised(),
        })
    }

    /// The kinds of handicap that NEW has.
    pub fn handicap_kinds(&self) -> Result<Vec<HandicapKind>, InputError> {
        Child::spawn(self, 1)?.greet()
    }

    /// How the results name a build.
    fn describe(&self, side: usize) -> String {
        let build = match &self.revision {
            Some(revision) => [revision, "the working tree"][side].into(),
            None => self.builds[side].display().to_string(),
        };
        let program = self.programs.as_ref().map(|programs| format!(", with {}", programs[side]));
        build + &program.unwrap_or_default()
    }

    /// How errors name a build.
    fn label(&self, side: usize) -> String {
        match &self.programs {
            Some(programs) => format!("{} ({})", SIDES[side], programs[side]),
            None => format!("{} ({})", SIDES[side], self.builds[side].display()),
        }
    }

    /// Discards a step's result after an interrupt, whose error must not be blamed on the build.
    fn unless_interrupted<T>(&self, step: T) -> Option<T> {
        (!self.interrupt.is_raised()).then_some(step)
    }

    /// Repeats the comparison `trials` times at each handicap, and counts the verdicts. After an
    /// interrupt, only the trials that were finished at every handicap count.
    pub fn calibrate(
        &self,
        handicaps: &[Handicap],
        trials: u32,
        mut on_trial: impl FnMut(&Comparison),
    ) -> Result<Vec<VerdictCounts>, InputError> {
        let mut rates: Vec<_> =
            handicaps.iter().map(|&handicap| VerdictCounts::new(handicap)).collect();
        // The handicaps alternate, so that a noisy period affects all of them alike.
        for _ in 0..trials {
            let mut finished = Vec::new();
            for &handicap in handicaps {
                let comparison = Self { handicap, ..self.clone() }.execute(|| {})?;
                if comparison.interrupted {
                    return Ok(rates);
                }
                on_trial(&comparison);
                finished.push(comparison);
            }
            rates.iter_mut().zip(&finished).for_each(|(rates, comparison)| rates.add(comparison));
        }
        Ok(rates)
    }
}
