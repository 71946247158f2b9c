//! The processors that a simulation may use: its threads and its vector instructions.

use std::sync::Arc;

use fearless_simd::Level;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// Which vector instructions the batch engine uses. The result never depends on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Simd {
    /// The best that this processor has, chosen at run time.
    #[default]
    Auto,
    /// Only what every processor of the build target has.
    Baseline,
}

/// How many cores this process may use.
pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// A simulation's own rayon pool. Work run through it keeps to the run's `--threads`.
#[derive(Clone, Debug)]
pub struct Workers {
    pool: Arc<ThreadPool>,
    level: Level,
}

impl Workers {
    pub(crate) fn new(threads: usize, simd: Simd) -> Result<Self, ThreadPoolBuildError> {
        let builder = ThreadPoolBuilder::new().thread_name(|index| format!("waybench-{index}"));
        let level = match simd {
            Simd::Auto => Level::new(),
            Simd::Baseline => Level::baseline(),
        };
        Ok(Self { pool: Arc::new(builder.num_threads(threads).build()?), level })
    }

    /// How many threads there are.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Runs `work` inside the pool, so that rayon calls in it use these threads.
    pub fn install<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        self.pool.install(work)
    }

    #[inline]
    pub(crate) fn level(&self) -> Level {
        self.level
    }

    /// The instruction set in use, as the summary names it.
    pub(crate) fn simd_name(&self) -> String {
        let level = format!("{:?}", self.level);
        level.split('(').next().unwrap_or_default().to_lowercase()
    }
}
