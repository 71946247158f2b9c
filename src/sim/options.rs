//! How to simulate. With an exact strategy and a right detector, none of it changes the result.

use std::fmt;
use std::sync::Arc;

use crate::claim::{self, ClaimStrategy};
use crate::model::{InputError, Simd, suggest};
use crate::race::{self, Detector};

/// How a [`Simulation`](crate::Simulation) does its work.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Which engine moves the entities.
    pub engine: Engine,
    /// How many threads to use; 0, the default, is one for each core.
    pub threads: usize,
    /// Which vector instructions to use.
    pub simd: Simd,
    /// Who gets which route.
    pub claims: Claims,
    /// How checkpoints are detected.
    pub detection: Detection,
    /// The rows that a thread takes at a time. Tests make it small, to share out a small world.
    #[doc(hidden)]
    pub chunk_rows: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: Engine::default(),
            threads: 0,
            simd: Simd::default(),
            claims: Claims::default(),
            detection: Detection::default(),
            chunk_rows: 4096,
        }
    }
}

/// The two ways of passing over every entity. They give the same result, bit for bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Engine {
    /// Whole columns at a time, with SIMD, on every thread.
    #[default]
    Batch,
    /// One entity at a time, on one thread: the specification, and the baseline.
    Reference,
}

impl Engine {
    /// The word that `--engine` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Batch => "batch",
            Self::Reference => "reference",
        }
    }
}

/// A claim strategy with a name, of which each simulation makes its own instance.
#[derive(Clone)]
pub struct Claims {
    name: String,
    make: Arc<dyn Fn() -> Box<dyn ClaimStrategy> + Send + Sync>,
}

impl Claims {
    /// A strategy of your own.
    pub fn new<S: ClaimStrategy + 'static>(
        name: &str,
        make: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self {
        Self { name: name.into(), make: Arc::new(move || Box::new(make())) }
    }

    /// The built-in strategy of this name.
    pub fn named(name: &str) -> Result<Self, InputError> {
        let known: Vec<Self> = Self::built_in().collect();
        find("claim strategy", name, &known, Self::name)
    }

    pub(crate) fn built_in() -> impl Iterator<Item = Self> {
        claim::BUILT_IN.iter().map(|&(name, make)| Self { name: name.into(), make: Arc::new(make) })
    }

    /// The word that `--claims` takes.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn make(&self) -> Box<dyn ClaimStrategy> {
        (self.make)()
    }
}

impl Default for Claims {
    /// `indexed`.
    fn default() -> Self {
        Self::named("indexed").expect("it is built in")
    }
}

impl fmt::Debug for Claims {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Claims").field(&self.name).finish()
    }
}

/// A checkpoint detector with a name.
#[derive(Clone)]
pub struct Detection {
    name: String,
    /// `None` for the engine's own pass.
    pub(super) detector: Option<Arc<dyn Detector>>,
}

impl Detection {
    /// A detector of your own.
    pub fn new(name: &str, detector: impl Detector + 'static) -> Self {
        Self { name: name.into(), detector: Some(Arc::new(detector)) }
    }

    /// The built-in detector of this name: `swept`, or one of the planted faults.
    pub fn named(name: &str) -> Result<Self, InputError> {
        let known: Vec<Self> = Self::built_in().collect();
        find("detector", name, &known, Self::name)
    }

    pub(crate) fn built_in() -> impl Iterator<Item = Self> {
        [Self::default()]
            .into_iter()
            .chain(race::FAULTS.iter().map(|&(name, fault)| Self::new(name, fault)))
    }

    /// The word that `--detector` takes.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl Default for Detection {
    /// `swept`: the engine's own.
    fn default() -> Self {
        Self { name: "swept".into(), detector: None }
    }
}

impl fmt::Debug for Detection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Detection").field(&self.name).finish()
    }
}

/// The first of `known` that is called `name`.
pub(crate) fn find<T: Clone>(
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
