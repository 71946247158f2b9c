//! A plug-in together with its name.

use std::fmt;
use std::sync::Arc;

use super::Program;
use crate::claim::{self, ClaimStrategy};
use crate::model::{Features, InputError, suggest};
use crate::path::{self, BoxedPathfinder, Pathfinder};
use crate::race::{self, Detector};
use crate::scenario::Scenario;

/// A claim strategy with a name, of which each simulation makes its own instance.
#[derive(Clone, Debug)]
pub struct Claims(Named<Arc<dyn Fn() -> Box<dyn ClaimStrategy> + Send + Sync>>);

/// A checkpoint detector with a name.
#[derive(Clone, Debug)]
pub struct Detection(Named<Option<Arc<dyn Detector>>>);

/// A pathfinder with a name, of which each simulation makes its own instance.
#[derive(Clone, Debug)]
pub struct Pathfinding(Named<Arc<dyn Fn() -> Box<dyn BoxedPathfinder> + Send + Sync>>);

#[derive(Clone)]
struct Named<T>(String, T, Option<Arc<Program>>);

impl<T> Named<T> {
    fn new(name: &str, plug_in: T) -> Self {
        Self(name.into(), plug_in, None)
    }
}

macro_rules! impl_program {
    ($($plug_in:ty),*) => {$(
        impl $plug_in {
            /// The program in which it runs, unless it is written in Rust.
            pub(crate) fn program(&self) -> Option<&Arc<Program>> {
                self.0.2.as_ref()
            }

            pub(crate) fn served_by(mut self, program: Option<&Arc<Program>>) -> Self {
                self.0.2 = program.cloned();
                self
            }
        }
    )*};
}

impl_program!(Claims, Detection, Pathfinding);

impl<T> fmt::Debug for Named<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Claims {
    /// A strategy of your own.
    pub fn new<S: ClaimStrategy + 'static>(
        name: &str,
        make: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self {
        Self(Named::new(name, Arc::new(move || Box::new(make()))))
    }

    /// The built-in strategy of this name.
    pub fn named(name: &str) -> Result<Self, InputError> {
        Self::find(name, &Self::sound().chain(Self::planted()).collect::<Vec<_>>())
    }

    /// The word that `--claims` takes.
    pub fn name(&self) -> &str {
        &self.0.0
    }

    /// The correct built-in strategies.
    pub(super) fn sound() -> impl Iterator<Item = Self> {
        claim::SOUND.iter().map(|&(name, make)| Self(Named::new(name, Arc::new(make))))
    }

    /// The built-in strategies that are wrong on purpose.
    pub(super) fn planted() -> impl Iterator<Item = Self> {
        claim::PLANTED.iter().map(|&(name, make)| Self(Named::new(name, Arc::new(make))))
    }

    pub(super) fn find(name: &str, known: &[Self]) -> Result<Self, InputError> {
        find("claim strategy", name, known, Self::name)
    }

    /// For a built-in strategy whose name would mislead on this scenario.
    pub(crate) fn notice(&self, scenario: &Scenario) -> Option<String> {
        let name = self.name();
        (scenario.features != Features::NONE && ["parallel", "mutex", "atomic"].contains(&name))
            .then(|| format!("under claim rules, or walls that divide the map, `{name}` is `indexed`, and claims on one thread"))
    }

    /// Refuses `scenario` if it uses a feature that this strategy has not `supported`.
    pub(crate) fn require(
        &self,
        scenario: &Scenario,
        supported: Features,
    ) -> Result<(), InputError> {
        require("claim strategy", self.name(), scenario, scenario.features.without(supported))
    }

    pub(crate) fn make(&self) -> Box<dyn ClaimStrategy> {
        self.0.1()
    }
}

impl Default for Claims {
    /// `indexed`.
    fn default() -> Self {
        Self::named("indexed").expect("it is built in")
    }
}

impl Detection {
    /// A detector of your own.
    pub fn new(name: &str, detector: impl Detector + 'static) -> Self {
        Self(Named::new(name, Some(Arc::new(detector))))
    }

    /// The built-in detector of this name: `swept`, or one of the planted faults.
    pub fn named(name: &str) -> Result<Self, InputError> {
        Self::find(name, &Self::built_in())
    }

    /// The word that `--detector` takes.
    pub fn name(&self) -> &str {
        &self.0.0
    }

    pub(super) fn built_in() -> Vec<Self> {
        let planted = race::PLANTED.iter().map(|&(name, fault)| Self::new(name, fault));
        [Self::default()].into_iter().chain(planted).collect()
    }

    pub(super) fn find(name: &str, known: &[Self]) -> Result<Self, InputError> {
        find("detector", name, known, Self::name)
    }

    pub(crate) fn supports(&self) -> Features {
        self.detector().map_or(Features::SHAPES, Detector::supports)
    }

    /// Refuses `scenario` if it has a shape that this detector does not know.
    pub(crate) fn require(&self, scenario: &Scenario) -> Result<(), InputError> {
        require("detector", self.name(), scenario, scenario.shapes().without(self.supports()))
    }

    /// `None` for the engine's own pass.
    pub(crate) fn detector(&self) -> Option<&dyn Detector> {
        self.0.1.as_deref()
    }
}

impl Default for Detection {
    /// `swept`: the engine's own.
    fn default() -> Self {
        Self(Named::new("swept", None))
    }
}

impl Pathfinding {
    /// A pathfinder of your own.
    pub fn new<P: Pathfinder + Clone + 'static>(
        name: &str,
        make: impl Fn() -> P + Send + Sync + 'static,
    ) -> Self {
        Self(Named::new(name, Arc::new(move || Box::new(make()))))
    }

    /// The built-in pathfinder of this name.
    pub fn named(name: &str) -> Result<Self, InputError> {
        Self::find(name, &Self::sound().chain(Self::planted()).collect::<Vec<_>>())
    }

    /// The word that `--pathfinder` takes.
    pub fn name(&self) -> &str {
        &self.0.0
    }

    /// The correct built-in pathfinders, the default first.
    pub(super) fn sound() -> impl Iterator<Item = Self> {
        path::SOUND.iter().map(|&(name, make)| Self(Named::new(name, Arc::new(make))))
    }

    /// The built-in pathfinders that are wrong on purpose.
    pub(super) fn planted() -> impl Iterator<Item = Self> {
        path::PLANTED.iter().map(|&(name, make)| Self(Named::new(name, Arc::new(make))))
    }

    pub(super) fn find(name: &str, known: &[Self]) -> Result<Self, InputError> {
        find("pathfinder", name, known, Self::name)
    }

    /// For a pathfinder that was asked for, and that this scenario would never call.
    #[cfg(feature = "cli")]
    pub(crate) fn notice(scenario: &Scenario) -> Option<String> {
        let notice = "has no walls, so --pathfinder does nothing; add [walls] or --walls";
        (!scenario.has_walls()).then(|| format!("`{}` {notice}", scenario.name()))
    }

    pub(crate) fn make(&self) -> Box<dyn BoxedPathfinder> {
        self.0.1()
    }
}

impl Default for Pathfinding {
    /// The fastest built-in one.
    fn default() -> Self {
        Self::sound().next().expect("one is built in")
    }
}

fn require(
    what: &str,
    name: &str,
    scenario: &Scenario,
    missing: Features,
) -> Result<(), InputError> {
    if missing == Features::NONE {
        return Ok(());
    }
    let cause = format!(
        "{what} `{name}` does not support {}, which `{}` uses",
        missing.keys(),
        scenario.name
    );
    let help = format!("choose another, or teach it that and have `supports` give {missing:?}");
    Err(InputError::new(cause).with_help(help))
}

/// The first of `known` that is called `name`.
fn find<T: Clone>(
    what: &str,
    name: &str,
    known: &[T],
    name_of: fn(&T) -> &str,
) -> Result<T, InputError> {
    known.iter().find(|item| name_of(item) == name).cloned().ok_or_else(|| {
        InputError::new(format!("there is no {what} `{name}`"))
            .with_help(suggest(name, known.iter().map(name_of)))
    })
}
