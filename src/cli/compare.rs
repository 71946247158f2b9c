//! `waybench compare`.

use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::args::OutputArgs;
use super::ci::CiArgs;
use super::console::{Console, Exit};
use super::lockstep::ForwardedArgs;
use super::signals;
use crate::harness::{Cargo, Compare};
use crate::model::{Error, InputError};
use crate::report::{calibration_summary, compare_scorecard, comparison_summary};
use crate::results::{
    Comparison, Folder, Handicap, HandicapKind, ResultKind, SpeedVerdict, Thresholds, VerdictCounts,
};

/// Compare the speed of two builds, with a verdict
#[derive(Args)]
#[command(override_usage = "waybench compare [OPTIONS] OLD NEW [INPUT]...
       waybench compare [OPTIONS] --git REV [INPUT]...
       waybench compare [OPTIONS] --plugin OLD --plugin NEW [INPUT]...
       waybench compare [OPTIONS] --calibrate [OLD [NEW]] [INPUT]...")]
#[command(after_help = "Examples:
  waybench compare old/waybench new/waybench    two binaries, on the scenario `default`
  waybench compare --git main crowd my.toml     the working tree against a revision
  waybench compare --git HEAD --bin my-bench    the same, for your own crate's binary
  waybench compare --plugin ./a --plugin ./b    two builds of a plug-in, under this binary
  waybench compare --calibrate                  how often is this machine's verdict wrong?

Exit status: 0 pass; 1 regression, or different work; 2 could not run; 3 inconclusive.")]
pub(super) struct Arguments {
    /// The two binaries, then scenario files or built-in names [default INPUT: default]
    #[arg(value_name = "OLD NEW INPUT")]
    words: Vec<String>,
    /// The steady slowdown of the whole run to tolerate. One proved greater fails; a pass proves it under
    /// twice this. A phase is allowed more, by the square root of how much smaller it is
    #[arg(long, value_name = "PERCENT", default_value_t = 1.0, value_parser = within(0.01..=1e3))]
    threshold: f64,
    /// The same for stalls at random ticks, as a further share of the whole run [default: twice the
    /// threshold]
    #[arg(long, value_name = "PERCENT", value_parser = within(0.01..=1e3))]
    hitch_threshold: Option<f64>,
    /// Give up as inconclusive after this long, not counting the builds of --git
    #[arg(long, value_name = "S", default_value_t = 60.0, value_parser = within(SECONDS))]
    seconds: f64,
    /// Take a build for hung when it has not answered for this long
    #[arg(long, value_name = "S", default_value_t = 20.0, value_parser = within(SECONDS))]
    timeout: f64,
    /// Make NEW do this much extra work: in every tick, all in one random tick of 500
    /// (`hitches:10`), or in every tick of the second half (`late:10`). --calibrate takes a list
    #[arg(long, value_name = "[KIND:]PERCENT", value_delimiter = ',', value_parser = handicap)]
    handicap: Vec<Handicap>,
    /// Count false alarms with no handicap, and detections with each [default:
    /// 2,5,hitches:10,late:10]. With no binary named, this one is compared with itself
    #[arg(long, conflicts_with = "CiArgs")]
    calibrate: bool,
    /// Comparisons at each handicap
    #[arg(long, value_name = "N", default_value_t = 20, requires = "calibrate")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    trials: u32,
    /// Build OLD from this revision, and NEW from the working tree
    #[arg(long, value_name = "REV", help_heading = "Building")]
    git: Option<String>,
    /// The package to build
    #[arg(long, value_name = "NAME", requires = "git", help_heading = "Building")]
    package: Option<String>,
    /// The binary to build
    #[arg(long, value_name = "NAME", requires = "git", help_heading = "Building")]
    bin: Option<String>,
    /// Cargo features to turn on; may be repeated
    #[arg(long, value_name = "LIST", requires = "git", help_heading = "Building")]
    features: Vec<String>,
    #[command(flatten)]
    forwarded: ForwardedArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    ci: CiArgs,
}

const SECONDS: RangeInclusive<f64> = 0.001..=1e6;
const CALIBRATION: [Handicap; 4] = [
    Handicap { percent: 2.0, kind: HandicapKind::Steady },
    Handicap { percent: 5.0, kind: HandicapKind::Steady },
    Handicap { percent: 10.0, kind: HandicapKind::Hitches },
    Handicap { percent: 10.0, kind: HandicapKind::Late },
];
const NO_VERDICT: &str = "there is no verdict, and nothing was written";

impl Arguments {
    pub fn execute(mut self, console: Console) -> Result<Exit, Error> {
        let (label, files) = match self.calibrate {
            true => ("calibration", VerdictCounts::FILES),
            false => ("compare", Comparison::FILES),
        };
        if self.handicap.len() > 1 && !self.calibrate {
            let error = InputError::new("a comparison has only one --handicap");
            return Err(error.with_help("give one, or add --calibrate to try each").into());
        }
        let programs = self.take_programs()?;
        let interrupt = signals::defer();
        let folder = Folder::open(&self.output.output(), label, files)?;
        self.ci.prepare()?;
        let Self { package, bin, features, .. } = &self;
        let cargo = Cargo { package, bin, features, quiet: console.quiet, interrupt: &interrupt };
        let built = self.git.as_deref().map(|revision| cargo.build_both(revision)).transpose();
        if interrupt.is_raised() {
            return console.interrupted(NO_VERDICT);
        }
        let built = built?;
        let warned = built.as_ref().map_or(&[][..], |built| &built.warnings);
        console.warn(warned);
        let builds = match &built {
            Some(built) => built.builds.clone(),
            None => self.take_builds(self.calibrate || programs.is_some())?,
        };
        let job = Compare {
            builds,
            revision: built.as_ref().map(|built| built.revision.clone()),
            inputs: if self.words.is_empty() { vec!["default".into()] } else { self.words.clone() },
            options: self.forwarded.arguments.clone(),
            programs,
            thresholds: Thresholds {
                steady: self.threshold,
                hitches: self.hitch_threshold.unwrap_or(2.0 * self.threshold),
            },
            handicap: self.handicap.first().copied().unwrap_or(Handicap::NONE),
            budget: Duration::from_secs_f64(self.seconds),
            timeout: Duration::from_secs_f64(self.timeout),
            interrupt,
        };
        match self.calibrate {
            true => self.calibrate(&job, &folder, console),
            false => self.compare(&job, warned, &folder, console),
        }
    }

    /// One `--plugin` goes to both builds, like any option. Of two, the first is OLD's and the second NEW's.
    fn take_programs(&mut self) -> Result<Option<[String; 2]>, InputError> {
        let arguments = &mut self.forwarded.arguments;
        let commands =
            Vec::from_iter(arguments.iter().filter_map(|it| it.strip_prefix("--plugin=")));
        let programs = match commands[..] {
            [] | [_] => return Ok(None),
            [old, new] => [old.into(), new.into()],
            _ => {
                let error = InputError::new("a comparison has at most two --plugin");
                return Err(error.with_help("give OLD's, and then NEW's"));
            }
        };
        arguments.retain(|it| !it.starts_with("--plugin="));
        Ok(Some(programs))
    }

    /// Removes OLD and NEW from the front of the positional arguments, which leaves the inputs.
    fn take_builds(&mut self, is_optional: bool) -> Result<[PathBuf; 2], InputError> {
        let is_build = |word: &&String| !is_optional || is_program(Path::new(word));
        let named = self.words.iter().take(2).take_while(is_build).count();
        let builds: Vec<PathBuf> = self.words.drain(..named).map(PathBuf::from).collect();
        match (&builds[..], is_optional) {
            ([old, new], _) => Ok([old.clone(), new.clone()]),
            ([only], true) => Ok([only.clone(), only.clone()]),
            (_, true) => std::env::current_exe()
                .map(|this| [this.clone(), this])
                .map_err(|error| InputError::new(format!("cannot find this binary: {error}"))),
            (_, false) => Err(InputError::new("there must be two builds to compare").with_help(
                "name two binaries, OLD and NEW, a revision with --git, or two of --plugin",
            )),
        }
    }

    /// `warned` is what the terminal has already warned of.
    fn compare(
        &self,
        job: &Compare,
        warned: &[String],
        folder: &Folder,
        console: Console,
    ) -> Result<Exit, Error> {
        let bar = console.progress(None, "pairs");
        let mut comparison = job.execute(move || bar.inc(1))?;
        if comparison.scenarios.is_empty() {
            return console.interrupted(NO_VERDICT);
        }
        comparison.warnings.splice(..0, warned.iter().cloned());
        comparison.write(folder)?;
        let folder = folder.path();
        if comparison.interrupted {
            self.output.report(folder, ResultKind::Compare, console)?;
            let kept = format!("there is no verdict; {} has the pairs so far", folder.display());
            return console.interrupted(&kept);
        }
        console.warn(&comparison.warnings[warned.len()..]);
        console.print(&comparison_summary(&comparison, folder))?;
        let scorecard = compare_scorecard(&comparison);
        self.output.report(folder, ResultKind::Compare, console)?;
        self.ci.write(&scorecard)?;
        Ok(scorecard.verdict().into())
    }

    fn calibrate(&self, job: &Compare, folder: &Folder, console: Console) -> Result<Exit, Error> {
        let mut handicaps = self.handicap.clone();
        if handicaps.is_empty() {
            let kinds = job.handicap_kinds()?;
            handicaps.extend(CALIBRATION.iter().filter(|handicap| kinds.contains(&handicap.kind)));
            if handicaps.len() < CALIBRATION.len() {
                console.warn(&[
                    "NEW's waybench is too old to plant hitches or a late slowdown".into()
                ]);
            }
        }
        handicaps.retain(|handicap| handicap.percent > 0.0);
        handicaps.insert(0, Handicap::NONE);
        let bar = console.progress(Some(u64::from(self.trials) * handicaps.len() as u64), "trials");
        let mut warnings = Vec::new();
        let rates = job.calibrate(&handicaps, self.trials, |comparison| {
            warnings.clone_from(&comparison.warnings);
            bar.inc(1);
        })?;
        drop(bar);
        let trials = rates[0].verdicts.len();
        if trials == 0 {
            return console.interrupted(NO_VERDICT);
        }
        let interrupted = trials < self.trials as usize;
        VerdictCounts::write(&rates, job.thresholds, interrupted, folder)?;
        console.warn(&warnings);
        console.print(&calibration_summary(&rates, self.threshold, folder.path()))?;
        self.output.report(folder.path(), ResultKind::Calibration, console)?;
        if interrupted {
            return console.interrupted("the rates are of the trials so far");
        }
        let different = rates.iter().any(|rate| rate.count(SpeedVerdict::Mismatch) > 0);
        Ok(if different { Exit::Found } else { Exit::Fine })
    }
}

/// Whether the file starts like an ELF, PE or Mach-O binary, or a script. No scenario does.
fn is_program(path: &Path) -> bool {
    const MAGIC_NUMBERS: [&[u8]; 5] =
        [b"\x7fELF", b"MZ\x90", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"#!/"];
    let mut start = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && MAGIC_NUMBERS.iter().any(|known| start.starts_with(known))
}

fn handicap(text: &str) -> Result<Handicap, String> {
    let (kind, percent) = text.split_once(':').unwrap_or(("steady", text));
    let kind = kind.parse().map_err(|_| "the kinds are steady, hitches and late, as in late:10")?;
    Ok(Handicap { percent: within(0.0..=1e3)(percent)?, kind })
}

fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("give a number from {} to {}", range.start(), range.end()))
    }
}
