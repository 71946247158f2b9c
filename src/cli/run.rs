//! `waybench run`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use clap::Parser;

use super::args::{HangArgs, OutputArgs, ScenarioArgs, SimulationArgs};
use super::ci::CiArgs;
use super::console::{Console, Exit, PROGRESS_DELAY};
use super::signals;
use crate::audit::AuditLevel;
use crate::harness::{Observed, Recorder, Run, Unrecorded};
use crate::model::Error;
use crate::plugin::Registry;
use crate::report::{run_scorecard, run_summary};
use crate::results::ResultKind;
use crate::scenario::BUILT_IN;

/// Simulate, audit, and write timing and correctness to CSV
#[derive(Parser)]
#[command(after_help = "Examples:
  waybench run                                 the built-in scenario `default`
  waybench run crowd --agents 100000           a built-in scenario, resized
  waybench run Monza.csv --vehicles 1000       a race on a track's centre line
  waybench run level.tmx --agents 500          patrols on a Tiled map
  waybench run level.tmx --walls Collision     the same, round its walls
  waybench run den520d.map.scen                a Moving AI benchmark, with its lengths checked
  waybench run village --report                plots and a replay, in report.html
  waybench run my.toml --trace                 log every event")]
pub(super) struct Arguments {
    /// A scenario file, a built-in scenario's name, a Tiled map, a Moving AI .map or .scen, a track CSV or a BeamNG .race.json
    #[arg(default_value = "default")]
    input: PathBuf,
    /// List the built-in scenarios
    #[arg(long)]
    list: bool,
    /// How much to check
    #[arg(long, value_enum, default_value_t)]
    audit: AuditLevel,
    /// Start from this snapshot instead of tick 0
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Write a snapshot when the run ends
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    hang: HangArgs,
    #[command(flatten)]
    scenario: ScenarioArgs,
    #[command(flatten)]
    simulation: SimulationArgs,
    #[command(flatten)]
    output: OutputArgs,
    /// Also write every event, and each entity's final state
    #[arg(long)]
    trace: bool,
    /// Keep this entity in the report's replay, which samples a large run; may be repeated
    #[arg(long, value_name = "NAME", requires = "report")]
    follow: Vec<String>,
    #[command(flatten)]
    ci: CiArgs,
}

impl Arguments {
    pub fn execute(self, registry: &Registry, console: Console) -> Result<Exit, Error> {
        if self.list {
            let lines =
                BUILT_IN.iter().map(|(name, description)| format!("{name:<12}{description}\n"));
            return console.print(&lines.collect::<String>()).map(|()| Exit::Fine);
        }
        let registry =
            self.simulation.programs.start(registry, self.hang.timeout, !console.quiet)?;
        let options = self.simulation.options(&registry)?;
        let blueprint = self.scenario.open(&self.input)?;
        let (scenario, y_down) = (Arc::new(blueprint.build()?), blueprint.y_points_down());
        scenario.check_worth_running()?;
        self.ci.prepare()?;
        console.warn_if_unoptimised();
        console.warn(&self.simulation.warnings(&scenario));
        // Only a warning, since a reproducer may have shrunk to nothing but the plug-in's start.
        let idle = registry.check_programs_are_called([&*scenario].into_iter()).err();
        console.warn(&Vec::from_iter(idle.map(|idle| idle.cause().to_owned())));

        let bar = console
            .progress((!scenario.ends_by_itself()).then(|| scenario.most_ticks().into()), "ticks");
        let mut recorder = (self.output.report)
            .then(|| {
                Recorder::new(Arc::clone(&scenario), &options, self.resume.as_deref(), y_down)?
                    .following(&self.follow)
            })
            .transpose()?;
        let interrupt = signals::defer();
        let mut run = Run::new(scenario)
            .options(options)
            .audit(self.audit)
            .output(self.output.output())
            .trace(self.trace)
            .stop_on(interrupt.clone().0);
        run = self.resume.into_iter().fold(run, Run::resume);
        run = self.save.into_iter().fold(run, Run::save);
        let started = Instant::now();
        run.on_hang = Some(self.hang.policy());
        let summary = run.observe(&mut |observed| {
            recorder.iter_mut().for_each(|recorder| recorder.note(&observed));
            if let Observed::Tick(simulation, _) = observed
                && started.elapsed() > PROGRESS_DELAY
            {
                bar.set_position(simulation.tick().into());
            }
        })?;
        drop(bar);

        console.warn(&summary.warnings);
        console.print(&run_summary(&summary))?;
        let folder = summary.folder.as_deref().expect("it was given an output");
        if summary.interrupted {
            self.output.report(folder, ResultKind::Run, console)?;
            return console.interrupted("the figures and files are of the ticks so far");
        }
        let scorecard = run_scorecard(&summary);
        let mut unrecorded = None;
        if let Some(recorder) = recorder {
            let bar = console.progress(Some(summary.ticks.into()), "ticks");
            let replay = recorder.record(&summary, move |tick| {
                if bar.elapsed() > PROGRESS_DELAY {
                    bar.set_message("· recording the replay");
                    bar.set_position(tick.into());
                }
                !interrupt.is_raised()
            })?;
            match replay {
                Ok(replay) => {
                    replay.write(folder)?;
                    let is_absent =
                        |name: &&String| replay.entities.iter().all(|it| it.name != **name);
                    let absent = self.follow.iter().filter(is_absent).map(|name| {
                        format!(
                            "`{name}` is not in the replay: it was never spawned, or did not fit"
                        )
                    });
                    console.warn(&Vec::from_iter(absent));
                }
                Err(why) => unrecorded = Some(why),
            }
        }
        self.output.report(folder, ResultKind::Run, console)?;
        match unrecorded {
            Some(Unrecorded::Stopped) => {
                return console.interrupted("the run is whole, but its report has no replay");
            }
            Some(why) => console.warn(&[format!("the report has no replay: {why}")]),
            None => {}
        }
        // Last, so that a command that fails or is interrupted leaves no verdict.
        self.ci.write(&scorecard)?;
        Ok(scorecard.verdict().into())
    }
}
