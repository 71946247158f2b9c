//! Simulation options. With an exact strategy and a correct detector, only the pathfinder changes the
//! result: two may pick different paths of one length.

use std::sync::Arc;

use crate::model::{InputError, PlugInFault, Simd, Workers, cores};
use crate::plugin::{Claims, Detection, Pathfinding, Program};
use crate::scenario::limits;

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
    /// How paths round walls are found.
    pub pathfinding: Pathfinding,
    /// The rows that a thread takes at a time. Tests make it small, to share out a small world.
    #[doc(hidden)]
    pub chunk_rows: usize,
    /// Another simulation's threads, to share in place of starting more.
    pub(crate) workers: Option<Workers>,
    /// Whether to measure [`TickStats::cpu_ns`](crate::TickStats::cpu_ns).
    pub(crate) reads_cpu_clock: bool,
    /// Whether to note the agents' turns even where no trigger needs them.
    pub(crate) notes_turns: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engine: Engine::default(),
            threads: 0,
            simd: Simd::default(),
            claims: Claims::default(),
            detection: Detection::default(),
            pathfinding: Pathfinding::default(),
            chunk_rows: 4096,
            workers: None,
            reads_cpu_clock: false,
            notes_turns: false,
        }
    }
}

impl Options {
    /// The programs in which its plug-ins run. One may come more than once.
    pub(crate) fn programs(&self) -> impl Iterator<Item = &Arc<Program>> {
        [self.claims.program(), self.detection.program(), self.pathfinding.program()]
            .into_iter()
            .flatten()
    }

    /// Has them exit, once no simulation uses them. Some faults show only then.
    pub(crate) fn finish_programs(&self) -> Result<(), PlugInFault> {
        self.programs().try_for_each(|program| program.finish())
    }

    pub(crate) fn thread_count(&self) -> usize {
        if self.threads == 0 { cores().min(limits::THREADS) } else { self.threads }
    }

    pub(crate) fn workers(&self) -> Result<Workers, InputError> {
        if let Some(shared) = &self.workers {
            return Ok(shared.clone());
        }
        let threads = self.thread_count();
        let refusal =
            |why: String| InputError::new(format!("cannot start {threads} threads")).with_help(why);
        if threads > limits::THREADS {
            return Err(refusal(format!("the limit is {}", limits::THREADS)));
        }
        Workers::new(threads, self.simd).map_err(|error| refusal(format!("ask for fewer: {error}")))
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
