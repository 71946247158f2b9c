//! The two builds on one scenario: first the proof that they do the same work, then the samples.

use std::time::{Duration, Instant};

use super::Compare;
use super::pair::{Pair, Purpose, SIDES};
use super::plan::{Plan, Times};
use super::protocol::{Proof, Ready};
use super::sequential::SequentialTest;
use crate::model::InputError;
use crate::results::{Compared, SpeedVerdict, Work};

pub(super) struct ScenarioComparison<'a> {
    compare: &'a Compare,
    input: &'a str,
    pub ready: [Ready; 2],
    work: Work,
    /// In the whole scenario.
    ticks: usize,
    pub test: SequentialTest,
    /// On samples.
    pub spent: Duration,
}

impl<'a> ScenarioComparison<'a> {
    /// Runs the whole scenario once in each build.
    pub fn survey(
        compare: &'a Compare,
        input: &'a str,
        deadline: Instant,
    ) -> Result<Self, InputError> {
        let mut pair = Pair::start(compare, input, Purpose::Survey { audit: false })?;
        let ready = pair.ready.clone();
        if !both_exact(&ready) {
            pair = Pair::start(compare, input, Purpose::Survey { audit: true })?;
        }
        let (mut work, mut ticks, mut plan) = (Work::Unproven, 0, Plan::default());
        if let Some(times) = pair.run_through(deadline)? {
            (work, ticks) = (prove(&mut pair, &times)?, times[0].len());
            if !matches!(work, Work::Different(_)) {
                refuse_if_untimed(&pair, &times)?;
                plan = Plan::new([&ready[0].phases, &ready[1].phases], &times, compare.whole);
            }
        }
        let test = SequentialTest::new(plan, compare.threshold / 100.0);
        Ok(Self { compare, input, ready, work, ticks, test, spent: Duration::ZERO })
    }

    pub fn is_open(&self) -> bool {
        matches!(self.work, Work::Digest(_) | Work::Audit)
            && self.test.verdict() == SpeedVerdict::Inconclusive
    }

    /// Times one fresh pair, unless the deadline comes first.
    pub fn sample(&mut self, comparisons: usize, deadline: Instant) -> Result<(), InputError> {
        let started = Instant::now();
        let mut pair = Pair::start(self.compare, self.input, Purpose::Timing(self.test.pairs()))?;
        if let Some(side) = (0..2).find(|&side| !same_setup(&pair.ready[side], &self.ready[side])) {
            return Err(pair.fault(side, "or its input changed during the comparison"));
        }
        let Some(times) = pair.take_turns(&self.test.plan, deadline)? else { return Ok(()) };
        let [old, new] = pair.proofs()?;
        if both_exact(&self.ready) && old.digest != new.digest {
            self.work = Work::Different(format!(
                "the digests agreed at first and then did not ({} and {}): a build that calls \
                 itself exact is not deterministic",
                old.digest, new.digest
            ));
            self.test = SequentialTest::new(Plan::default(), 0.0);
        } else {
            self.test.add(&times, comparisons);
        }
        self.spent += started.elapsed();
        Ok(())
    }

    pub fn finish(mut self, comparisons: usize) -> Compared {
        self.test.look(comparisons);
        let [old, new] = self.ready;
        Compared {
            verdict: match self.work {
                Work::Different(_) => SpeedVerdict::Mismatch,
                _ => self.test.verdict(),
            },
            scenario: new.scenario,
            claims: [old.claims, new.claims],
            detectors: [old.detector, new.detector],
            threads: new.threads,
            work: self.work,
            ticks: self.ticks,
            timed_ticks: self.test.plan.ticks(),
            pairs: self.test.pairs(),
            changes: self.test.changes,
        }
    }
}

fn both_exact(ready: &[Ready; 2]) -> bool {
    ready.iter().all(|ready| ready.exact)
}

fn same_setup(one: &Ready, other: &Ready) -> bool {
    (&one.fingerprint, &one.phases, one.exact) == (&other.fingerprint, &other.phases, other.exact)
}

fn prove(pair: &mut Pair, times: &[Times; 2]) -> Result<Work, InputError> {
    let proofs = pair.proofs()?;
    let [Proof { digest: old, .. }, Proof { digest: new, .. }] = &proofs;
    let exact = both_exact(&pair.ready);
    if exact && old == new && times[0].len() == times[1].len() {
        return Ok(Work::Digest(new.clone()));
    }
    let [old_version, new_version] = [old, new].map(|it| it.split('-').next().unwrap_or_default());
    if exact && old_version != new_version {
        return Err(pair
            .fault(1, &format!("makes {new_version} digests, and OLD {old_version}"))
            .with_help(
                "nothing proves that they do the same work; compare builds of one version",
            ));
    }
    if pair.ready[0].fingerprint != pair.ready[1].fingerprint {
        return Ok(Work::Different(
            "the scenario itself differs between the builds; give both the same file".into(),
        ));
    }
    if exact {
        let [old_ticks, new_ticks] = times.each_ref().map(Vec::len);
        return Ok(Work::Different(format!(
            "the behaviour changed: OLD ends with {old} after {old_ticks} ticks, NEW with {new} \
             after {new_ticks}"
        )));
    }
    for (side, proof) in proofs.iter().enumerate().rev() {
        match proof.violations {
            None => return Err(pair.fault(side, "did not audit its run")),
            Some(0) => {}
            Some(count) => {
                return Ok(Work::Different(format!(
                    "{} fails its audit (violations: {count}); its `run` command lists them",
                    SIDES[side]
                )));
            }
        }
    }
    Ok(Work::Audit)
}

/// No time at all would pass any threshold.
fn refuse_if_untimed(pair: &Pair, times: &[Times; 2]) -> Result<(), InputError> {
    match times.iter().position(|times| times.iter().flatten().all(|&time| time == 0)) {
        Some(side) => Err(pair
            .fault(side, "spent no time on the scenario")
            .with_help("give it at least one tick")),
        None => Ok(()),
    }
}
