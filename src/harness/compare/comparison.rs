//! The two builds on one scenario: first the proof that they do the same work, then the samples.

use std::time::{Duration, Instant};

use super::pair::{Pair, PairPurpose};
use super::plan::{Plan, Survey, TimedPart, Times};
use super::protocol::{Proof, Ready, RunLength};
use super::sequential::{SHORT_RUN_TICKS, SequentialTest};
use super::{Compare, SIDES};
use crate::model::InputError;
use crate::results::{ScenarioResult, SpeedVerdict, WorkProof};

pub(super) struct ScenarioComparison<'a> {
    job: &'a Compare,
    input: &'a str,
    pub ready: [Ready; 2],
    work: WorkProof,
    length: RunLength,
    pub test: SequentialTest,
    /// Time spent on samples so far.
    pub spent: Duration,
}

impl<'a> ScenarioComparison<'a> {
    /// Runs the whole scenario twice in each build, to prove equal work and to plan the samples.
    pub fn survey(job: &'a Compare, input: &'a str, deadline: Instant) -> Result<Self, InputError> {
        let length = RunLength::default();
        let start = |audit| Pair::start(job, input, PairPurpose::Survey { audit }, length);
        let mut pair = start(false)?;
        let ready = pair.ready.clone();
        if !must_agree(&ready) {
            pair = start(true)?;
        }
        let test = SequentialTest::new(Plan::default(), job.thresholds);
        let (work, spent) = (WorkProof::Unproven, Duration::ZERO);
        let mut this = Self { job, input, ready, work, length, test, spent };
        let Some(first) = pair.run_through(deadline)? else { return Ok(this) };
        this.length.ticks = first[0].len();
        this.work = prove(&mut pair, &first)?;
        if matches!(this.work, WorkProof::Different(_)) {
            return Ok(this);
        }
        if both_exact(&this.ready) && matches!(this.work, WorkProof::Audit) {
            let warning = "the digests differ, as those of two sound pathfinders may; both builds pass the audit";
            this.ready[1].warnings.push(warning.into());
        }
        refuse_if_untimed(&pair, &first)?;
        drop(pair);
        let second = this.start(PairPurpose::Survey { audit: false })?.run_through(deadline)?;
        if let Some(second) = second {
            this.plan(&[first, second]);
        }
        Ok(this)
    }

    fn plan(&mut self, survey: &Survey) {
        let plan = Plan::new(self.ready.each_ref().map(|ready| &ready.phases[..]), survey);
        let ticks = plan.ticks_of(&TimedPart::Total);
        if survey.iter().flatten().any(|run| run.len() > ticks) {
            let warning = format!("the runs differ in length, so only {ticks} ticks are timed");
            self.ready[1].warnings.push(warning);
        }
        if ticks < SHORT_RUN_TICKS {
            let warning =
                format!("a run of under {SHORT_RUN_TICKS} ticks is too short to rule out hitches");
            self.ready[1].warnings.push(warning);
        }
        self.length = RunLength { ticks, mean_tick_ns: plan.old_ns / ticks.max(1) as u64 };
        self.test = SequentialTest::new(plan, self.job.thresholds);
    }

    /// A further pair, which must have the setup of the first.
    fn start(&self, purpose: PairPurpose) -> Result<Pair<'a>, InputError> {
        let pair = Pair::start(self.job, self.input, purpose, self.length)?;
        match (0..2).find(|&side| !same_setup(&pair.ready[side], &self.ready[side])) {
            Some(side) => Err(pair.error(side, "or its input changed during the comparison")),
            None => Ok(pair),
        }
    }

    pub fn is_undecided(&self) -> bool {
        matches!(self.work, WorkProof::Digest(_) | WorkProof::Audit)
            && self.test.verdict() == SpeedVerdict::Inconclusive
    }

    /// Times one fresh pair, unless the deadline comes first.
    pub fn sample(&mut self, all_measures: usize, deadline: Instant) -> Result<(), InputError> {
        let started = Instant::now();
        let mut pair = self.start(PairPurpose::Timing(self.test.pairs()))?;
        let Some(times) = pair.take_turns(&self.test.plan, deadline)? else { return Ok(()) };
        let [old, new] = pair.proofs()?;
        if matches!(self.work, WorkProof::Digest(_)) && old.digest != new.digest {
            self.work = WorkProof::Different(format!(
                "the digests agreed at first and then did not ({} and {}): a build that calls \
                 itself exact is not deterministic",
                old.digest, new.digest
            ));
            self.test = SequentialTest::new(Plan::default(), self.job.thresholds);
        } else {
            self.test.add(&times, all_measures);
        }
        self.spent += started.elapsed();
        Ok(())
    }

    pub fn finish(mut self, all_measures: usize) -> ScenarioResult {
        self.test.evaluate(all_measures);
        let [old, new] = self.ready;
        ScenarioResult {
            verdict: match self.work {
                WorkProof::Different(_) => SpeedVerdict::Mismatch,
                _ => self.test.verdict(),
            },
            scenario: new.scenario,
            claims: [old.claims, new.claims],
            detectors: [old.detector, new.detector],
            pathfinders: old.pathfinder.zip(new.pathfinder).map(Into::into),
            threads: new.threads,
            work: self.work,
            ticks: self.length.ticks,
            pairs: self.test.pairs(),
            changes: self.test.changes,
        }
    }
}

fn both_exact(ready: &[Ready; 2]) -> bool {
    ready.iter().all(|ready| ready.exact)
}

/// Whether digests that differ show a fault. Two pathfinders may pick different paths of one length.
fn must_agree(ready: &[Ready; 2]) -> bool {
    both_exact(ready) && ready[1].pathfinder.is_none()
}

fn same_setup(one: &Ready, other: &Ready) -> bool {
    (&one.fingerprint, &one.phases, one.exact) == (&other.fingerprint, &other.phases, other.exact)
}

fn prove(pair: &mut Pair<'_>, times: &[Times; 2]) -> Result<WorkProof, InputError> {
    let proofs = pair.proofs()?;
    let [Proof { digest: old, .. }, Proof { digest: new, .. }] = &proofs;
    let exact = both_exact(&pair.ready);
    if exact && old == new && times[0].len() == times[1].len() {
        return Ok(WorkProof::Digest(new.clone()));
    }
    let [old_version, new_version] = [old, new].map(|it| it.split('-').next().unwrap_or_default());
    if exact && old_version != new_version {
        let error = pair.error(1, &format!("makes {new_version} digests, and OLD {old_version}"));
        let help = "nothing proves that they do the same work; compare builds of one version";
        return Err(error.with_help(help));
    }
    if pair.ready[0].fingerprint != pair.ready[1].fingerprint {
        return Ok(WorkProof::Different(
            "the scenario itself differs between the builds; give both the same file".into(),
        ));
    }
    if must_agree(&pair.ready) {
        let [old_ticks, new_ticks] = times.each_ref().map(Vec::len);
        return Ok(WorkProof::Different(format!(
            "the behaviour changed: OLD ends with {old} after {old_ticks} ticks, NEW with {new} \
             after {new_ticks}"
        )));
    }
    for (side, proof) in proofs.iter().enumerate().rev() {
        match proof.violations {
            None => return Err(pair.error(side, "did not audit its run")),
            Some(0) => {}
            Some(count) => {
                return Ok(WorkProof::Different(format!(
                    "{} fails its audit (violations: {count}); its `run` command lists them",
                    SIDES[side]
                )));
            }
        }
    }
    Ok(WorkProof::Audit)
}

/// A build that reports zero time would pass any threshold.
fn refuse_if_untimed(pair: &Pair<'_>, times: &[Times; 2]) -> Result<(), InputError> {
    let is_zero = |times: &Times| times.iter().flatten().all(|&time| time == 0);
    let Some(side) = times.iter().position(is_zero) else { return Ok(()) };
    Err(pair.error(side, "spent no time on the scenario").with_help("give it at least one tick"))
}
