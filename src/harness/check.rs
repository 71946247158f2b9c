//! Checks behaviour against a stored baseline.

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use super::interrupt::Interrupt;
use super::run::{HangPolicy, Run};
use super::watchdog::Watchdog;
use crate::audit::AuditLevel;
use crate::claim::Promise;
use crate::model::{Error, InputError, suggest};
use crate::results::{Baseline, Behaviour, CheckResult, Summary, TickSpan};
use crate::scenario::Scenario;
use crate::sim::{Digest, Options};

/// The built-in scenarios that are checked when no input is named: a few seconds in all.
pub(crate) const QUICK: [&str; 5] = ["default", "crowd", "scarce", "village", "rally"];

pub(crate) struct Check {
    /// `None` for the default path.
    pub baseline: Option<PathBuf>,
    /// Whether to record the runs, rather than require them to match.
    pub bless: bool,
    pub options: Options,
    pub audit: AuditLevel,
    pub interrupt: Interrupt,
    pub on_hang: HangPolicy,
}

impl Check {
    pub fn baseline(&self) -> &Path {
        self.baseline.as_deref().unwrap_or(Path::new("results/baseline.csv"))
    }

    /// Runs each scenario, given with the path it was loaded from. `on_tick` gets the input's name.
    /// Blessing writes the baseline only if no run has a violation. Returns `None` if interrupted.
    pub fn execute(
        &self,
        inputs: Vec<(PathBuf, Scenario)>,
        on_tick: impl Fn(&str) + Sync,
    ) -> Result<Option<Vec<CheckResult>>, Error> {
        let watchdog = Watchdog::new(&self.options, None);
        let promise = watchdog.catch(|| Ok(watchdog.guard(&self.options).claims.make().promise()));
        let is_exact = promise.map_err(|error| watchdog.explain(error))? == Promise::Exact;
        // Look up every input first, so that a missing entry fails before any run.
        let shipped = self.shipped_for(&inputs);
        let is_shipped = shipped.is_some();
        let baseline = shipped.map_or_else(|| self.read_baseline(), Ok)?;
        let mut planned: Vec<(String, _, _)> = Vec::new();
        for (path, scenario) in inputs {
            let input = name_of(&path);
            if planned.iter().all(|(earlier, ..)| *earlier != input) {
                let blessed = self.look_up(&baseline, &input, &scenario, is_exact)?;
                planned.push((input, scenario, blessed));
            }
        }

        let mut runs = Vec::new();
        for (input, scenario, blessed) in planned {
            // An older baseline keeps its fingerprint, so that blessing it again changes no row.
            let stored = blessed.as_ref().map(|it| it.fingerprint);
            let stored = stored.filter(|&it| scenario.fingerprint.matches(it));
            let (summary, mut now) = self.record(scenario.into(), is_exact, || on_tick(&input))?;
            now.fingerprint = stored.unwrap_or(now.fingerprint);
            if self.interrupt.is_raised() {
                return Ok(None);
            }
            runs.push(CheckResult { input, summary, now, blessed, is_shipped });
        }
        if self.bless && !runs.iter().any(CheckResult::has_violations) {
            Baseline::bless(self.baseline(), &runs)?;
        }
        Ok(Some(runs))
    }

    /// The built-in baseline, if no other exists or was named, and it covers every input. It never
    /// covers a user's scenario, so forgetting to commit a baseline is still an error.
    fn shipped_for(&self, inputs: &[(PathBuf, Scenario)]) -> Option<Baseline> {
        if self.bless || self.baseline.is_some() || self.baseline().symlink_metadata().is_ok() {
            return None;
        }
        let shipped = Baseline::shipped();
        let has = |(path, scenario): &(PathBuf, Scenario)| {
            shipped.get(&name_of(path)).is_some_and(|blessed| same_scenario(blessed, scenario))
        };
        inputs.iter().all(has).then_some(shipped)
    }

    fn read_baseline(&self) -> Result<Baseline, InputError> {
        // On Windows, a file that is being read may not be replaced.
        let _lock = self.bless.then(|| Baseline::lock(self.baseline()));
        match Baseline::read(self.baseline())? {
            None if !self.bless => Err(self.error(
                "there is no baseline".into(),
                "write one with --bless and commit it, or name another with --baseline".into(),
            )),
            baseline => Ok(baseline.unwrap_or_default()),
        }
    }

    fn look_up(
        &self,
        baseline: &Baseline,
        input: &str,
        scenario: &Scenario,
        is_exact: bool,
    ) -> Result<Option<Behaviour>, InputError> {
        if self.bless {
            return Ok(baseline.get(input).cloned());
        }
        // A file that has moved, or is named from another folder, is matched by its fingerprint.
        let moved = baseline.iter().map(|(_, it)| it).find(|it| same_scenario(it, scenario));
        let Some(blessed) = baseline.get(input).or(moved) else {
            let known = suggest(input, baseline.iter().map(|(input, _)| input));
            let cause = format!("the baseline has nothing for `{input}`");
            return Err(self.error(cause, format!("add it with --bless, or name another: {known}")));
        };
        let version = Digest::version();
        let cause = match blessed.digest_version() {
            _ if !is_exact => return Ok(Some(blessed.clone())),
            Some(found) if found == version => return Ok(Some(blessed.clone())),
            Some(found) => format!("`{input}` has {found} digests, and this build makes {version}"),
            None => {
                format!(
                    "`{input}` has no digests: `{}`, which is not exact, blessed it",
                    blessed.claims
                )
            }
        };
        Err(self.error(cause, "bless it again with this build and strategy".into()))
    }

    fn error(&self, cause: String, help: String) -> InputError {
        InputError::about(self.baseline(), cause, help)
    }

    fn record(
        &self,
        scenario: Arc<Scenario>,
        is_exact: bool,
        on_tick: impl Fn() + Sync,
    ) -> Result<(Summary, Behaviour), Error> {
        let mut recorder = SpanRecorder::default();
        let mut run =
            Run::new(Arc::clone(&scenario)).options(self.options.clone()).audit(self.audit);
        (run.is_timed, run.on_hang) = (false, Some(self.on_hang));
        let summary = run.stop_on(self.interrupt.0.clone()).watch(|simulation, _| {
            on_tick();
            if !is_exact {
                return;
            }
            for event in simulation.events() {
                *recorder.events.entry(event.kind.name()).or_default() += 1;
            }
            let tick = simulation.tick().into();
            if tick == TickSpan::end_after(recorder.start) && !simulation.is_over() {
                recorder.end_span(tick, simulation.digest());
            }
        })?;
        if is_exact {
            recorder.end_span(summary.ticks.into(), summary.digest);
        }
        let behaviour = Behaviour {
            fingerprint: scenario.fingerprint.whole,
            ticks: scenario.ticks.map(u64::from),
            claims: summary.claims.clone(),
            detector: summary.detector.clone(),
            spans: recorder.spans,
        };
        Ok((summary, behaviour))
    }
}

fn same_scenario(blessed: &Behaviour, scenario: &Scenario) -> bool {
    scenario.fingerprint.matches(blessed.fingerprint)
        && blessed.ticks == scenario.ticks.map(u64::from)
}

#[derive(Default)]
struct SpanRecorder {
    spans: Vec<TickSpan>,
    /// The first tick of the current span.
    start: u64,
    events: BTreeMap<&'static str, u64>,
}

impl SpanRecorder {
    fn end_span(&mut self, end: u64, digest: Digest) {
        let events = std::mem::take(&mut self.events).into_iter();
        let events = events.map(|(kind, count)| (kind.into(), count)).collect();
        self.spans.push(TickSpan { ticks: self.start..end, digest: digest.to_string(), events });
        self.start = end;
    }
}

/// An input's key in the baseline: the same on every system, however its path was spelt.
/// The scenario's own name would not do: two files may share one.
fn name_of(input: &Path) -> String {
    let (full, here) = (path::absolute(input).ok(), std::env::current_dir().ok());
    let within = full.as_ref().zip(here).and_then(|(full, here)| full.strip_prefix(here).ok());
    let name = within.unwrap_or(input).to_string_lossy().replace(path::MAIN_SEPARATOR, "/");
    // The CSV reader drops padding and changes line ends.
    name.trim().replace(char::is_control, "?")
}
