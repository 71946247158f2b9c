//! What a claim strategy promises, and what it turns out to give up.

/// What a strategy guarantees about its grants. Whichever it is, they must be safe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Promise {
    /// Each agent, in queue order, gets the nearest free route. Digests repeat.
    Exact,
    /// Threads race, so winners may vary. In some order of the grants, each agent got the nearest
    /// route then free.
    Racing,
    /// It trades quality for time, within its [`Limits`].
    Loose,
}

/// How far a racing or loose strategy may stray from the exact result.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    pub(crate) factor: Option<f32>,
    pub(crate) ticks: Option<u32>,
}

impl Limits {
    /// Any open route will do, and any order. Nobody is left waiting beside a route that it could have.
    pub const NONE: Self = Self { factor: None, ticks: None };

    /// A loose strategy's grant is at most `factor` times as far off as the nearest.
    ///
    /// # Panics
    /// If `factor` is below 1, or not finite.
    #[must_use]
    pub fn within_factor(self, factor: f32) -> Self {
        assert!(factor >= 1.0 && factor.is_finite(), "a factor must be 1 or more, not {factor}");
        Self { factor: Some(factor), ..self }
    }

    /// An agent that could be served is passed over in at most this many ticks of one wait. Until then,
    /// a loose strategy may also leave its route free.
    #[must_use]
    pub fn within_ticks(self, ticks: u32) -> Self {
        Self { ticks: Some(ticks), ..self }
    }
}

/// All that the audit holds a strategy and a pathfinder to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Terms {
    pub promise: Promise,
    pub limits: Limits,
    /// How many times as long as the shortest a path may be.
    pub path_factor: f64,
}

/// What a strategy that is not exact has given up so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Concessions {
    /// Summed over the grants checked: the distance granted, and that to the nearest at its turn.
    pub granted: f64,
    pub nearest: f64,
    /// The most ticks of one wait in which an agent was passed over.
    pub passed_over: u32,
    /// Whether no limit to that was promised.
    pub is_unlimited: bool,
}

impl Concessions {
    pub fn plus(self, other: Self) -> Self {
        Self {
            granted: self.granted + other.granted,
            nearest: self.nearest + other.nearest,
            passed_over: self.passed_over.max(other.passed_over),
            is_unlimited: self.is_unlimited || other.is_unlimited,
        }
    }

    /// The distance granted over the nearest. `None` if that is infinite.
    pub fn detour(&self) -> Option<f64> {
        let ratio = if self.granted == self.nearest { 1.0 } else { self.granted / self.nearest };
        ratio.is_finite().then_some(ratio)
    }
}

/// For a strategy that promises no longest wait, and has passed an agent over in this many ticks.
pub(crate) fn starvation_warning(strategy: &str, ticks: u32) -> Option<String> {
    let plural = if ticks == 1 { "" } else { "s" };
    (ticks > 0).then(|| {
        format!(
            "`{strategy}` passed one agent over in {ticks} tick{plural}, and promises no longest wait; \
             state one in its `limits`, or it can starve an agent and still pass"
        )
    })
}
