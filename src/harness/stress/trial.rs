//! One plug-in on a list of cases, to their end or to the first bad tick.

use std::panic::resume_unwind;
use std::sync::mpsc::channel;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::pattern::Pattern;
use super::tally::Tally;
use super::workload::Case;
use crate::audit::AuditLevel;
use crate::harness::interrupt::Interrupt;
use crate::harness::playback::UNPOISONED;
use crate::harness::timed::{AuditMode, TimedSimulation};
use crate::harness::watchdog::{DEFAULT_TIMEOUT, Watchdog};
use crate::model::PlugInFault::{BadAnswer, BadPath};
use crate::model::{Error, Event, Features, TickError};
use crate::plugin::{Claims, Detection, Pathfinding, Program};
use crate::results::{Failure, Measures, PlugInKind, PlugInName, Situations};
use crate::sim::{Options, Simulation};

/// A heavy case is left out if claims took longer than this in the case before it.
const SLOW_BEFORE_HEAVY: Duration = Duration::from_millis(100);

#[derive(Clone, Debug)]
pub(crate) enum PlugIn {
    /// With what it supports.
    Claims(Claims, Features),
    Detector(Detection),
    Pathfinder(Pathfinding),
}

impl PlugIn {
    /// Asks the strategy what it supports. If it panics or hangs, its first trial will report that.
    pub fn claims(claims: Claims, timeout: Option<Duration>) -> Self {
        let (asked, (answer, answered)) = (claims.clone(), channel());
        thread::spawn(move || answer.send(asked.make().supports()));
        let supported = answered.recv_timeout(timeout.unwrap_or(DEFAULT_TIMEOUT));
        Self::Claims(claims, supported.unwrap_or_default())
    }

    /// What its cases of this pattern may use.
    pub fn features_on(&self, pattern: Pattern) -> Features {
        match (self, pattern) {
            (&Self::Claims(_, supported), Pattern::Regions) => {
                supported.when(supported.contains(Features::WALLS))
            }
            (&Self::Claims(_, supported), _) => supported.among(pattern.features()),
            (Self::Detector(it), _) => it.supports().among(pattern.features()),
            _ => Features::NONE,
        }
    }

    pub fn runs_on(&self, pattern: Pattern) -> bool {
        self.name().kind == pattern.kind()
            && (pattern.features() == Features::NONE || self.features_on(pattern) != Features::NONE)
    }

    pub fn program(&self) -> Option<&Arc<Program>> {
        match self {
            Self::Claims(it, _) => it.program(),
            Self::Detector(it) => it.program(),
            Self::Pathfinder(it) => it.program(),
        }
    }

    pub fn name(&self) -> PlugInName {
        match self {
            Self::Claims(it, _) => PlugInName { kind: PlugInKind::Claims, name: it.name().into() },
            Self::Detector(it) => PlugInName { kind: PlugInKind::Detector, name: it.name().into() },
            Self::Pathfinder(it) => {
                PlugInName { kind: PlugInKind::Pathfinder, name: it.name().into() }
            }
        }
    }
}

/// What a program's process does after a trial.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Process {
    Exits,
    Stays,
}

#[derive(Clone)]
pub(crate) struct Trial {
    pub plug_in: PlugIn,
    pub threads: usize,
    pub audit: AuditLevel,
    pub budget: Duration,
    pub timeout: Option<Duration>,
    pub interrupt: Interrupt,
}

#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only reports read all of it"))]
pub(crate) struct TrialResult {
    /// `None` if the plug-in panicked, crashed or hung.
    pub measures: Option<Measures>,
    pub reached: Situations,
    pub failed: Option<FailedCase>,
}

pub(crate) struct FailedCase {
    pub index: usize,
    pub failure: Failure,
    pub evidence: Option<Evidence>,
}

/// The grants in force before the bad tick, then that tick's own events.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only reports read all of it"))]
pub(crate) struct Evidence {
    pub events: Vec<Event>,
    /// Needed to name the events' entities and routes.
    pub simulation: Simulation,
}

impl Trial {
    /// Runs on a thread of its own, which is left behind if the plug-in hangs. A program then exits, so
    /// that the next trial has a new process.
    pub fn run(&self, cases: &Arc<[Case]>) -> Result<TrialResult, Error> {
        self.run_with(cases, Process::Exits)
    }

    pub(super) fn run_with(
        &self,
        cases: &Arc<[Case]>,
        process: Process,
    ) -> Result<TrialResult, Error> {
        let mut options = Options { threads: self.threads, ..Options::default() };
        match self.plug_in.clone() {
            PlugIn::Claims(claims, _) => options.claims = claims,
            PlugIn::Detector(detection) => options.detection = detection,
            PlugIn::Pathfinder(pathfinding) => options.pathfinding = pathfinding,
        }
        let workers = options.workers()?;
        options.workers = Some(workers.clone());
        let watchdog = Watchdog::new(&options, self.timeout);
        let tally = Arc::new(Mutex::new(Tally::default()));
        let runner = Runner {
            trial: self.clone(),
            options,
            watchdog: watchdog.clone(),
            tally: tally.clone(),
        };
        let (cases, (running, ended)) = (Arc::clone(cases), channel());
        let thread = thread::spawn(move || {
            let _running = running;
            workers.install(|| runner.run_all(&cases))
        });
        let failed = match watchdog.wait(&ended) {
            Ok(()) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
            Err(hang) => Err(TickError::PlugIn(hang)),
        };
        let program = self.plug_in.program().filter(|_| process == Process::Exits);
        let failed = match (failed, program.map(|program| program.finish())) {
            (Ok(None), Some(Err(fault))) => Err(TickError::PlugIn(fault)),
            (failed, _) => failed,
        };
        let mut tally = tally.lock().expect(UNPOISONED);
        let failed = match failed {
            Err(TickError::PlugIn(fault)) => {
                let failure = Failure::PlugIn { tick: watchdog.tick(), fault };
                Some(FailedCase { index: tally.case, failure, evidence: None })
            }
            failed => failed.map_err(TickError::into_error)?,
        };
        let crashed = failed.as_ref().is_some_and(|it| {
            it.failure.fault().is_some_and(|fault| !matches!(fault, BadAnswer(_) | BadPath(_)))
        });
        let measures = (!crashed).then(|| tally.measures(self.budget));
        Ok(TrialResult { measures, reached: tally.reached(), failed })
    }
}

struct Runner {
    trial: Trial,
    options: Options,
    watchdog: Arc<Watchdog>,
    tally: Arc<Mutex<Tally>>,
}

impl Runner {
    fn run_all(&self, cases: &[Case]) -> Result<Option<FailedCase>, TickError> {
        for (index, case) in cases.iter().enumerate() {
            let was_slow = self.tally(|tally| tally.case_claim_time) > SLOW_BEFORE_HEAVY;
            if case.is_heavy && was_slow || self.trial.interrupt.is_raised() {
                continue;
            }
            self.tally(|tally| tally.begin_case(index, &case.scenario));
            if let Some((failure, evidence)) = self.run_case(case)? {
                return Ok(Some(FailedCase { index, failure, evidence: Some(evidence) }));
            }
        }
        Ok(None)
    }

    fn run_case(&self, case: &Case) -> Result<Option<(Failure, Evidence)>, TickError> {
        let (scenario, audited) =
            (Arc::clone(&case.scenario), AuditMode::Apart(Some(self.tally.clone())));
        let mut run = TimedSimulation::start(
            scenario,
            &self.options,
            self.trial.audit,
            None,
            audited,
            &self.watchdog,
        )?;
        let mut resume_at = case.resume_at;
        loop {
            let ended = run.simulation().is_over() || self.trial.interrupt.is_raised();
            let resumes =
                !ended && resume_at.take_if(|tick| *tick == run.simulation().tick()).is_some();
            if ended || resumes || run.is_audit_due() {
                while let Some(tick) = run.judge_next()? {
                    let (audited, first) =
                        (run.audited(), tick.first_violations.into_iter().next());
                    let events = audited.simulation().events();
                    let shown = first.is_some().then(|| self.tally(|tally| tally.evidence(events)));
                    self.tally(|tally| tally.add_tick(&tick.stats, events, audited));
                    if let (Some(first), Some(count), Some(events)) =
                        (first, tick.violations, shown)
                    {
                        let evidence = Evidence { events, simulation: run.into_audited() };
                        return Ok(Some((Failure::Violation { first, count }, evidence)));
                    }
                }
            }
            if ended {
                return Ok(None);
            } else if resumes {
                self.tally(Tally::note_resume);
                run.save_and_resume()?;
            } else {
                run.step();
            }
        }
    }

    fn tally<R>(&self, work: impl FnOnce(&mut Tally) -> R) -> R {
        work(&mut self.tally.lock().expect(UNPOISONED))
    }
}
