//! A slowdown that is planted in NEW, to see whether `compare` catches it.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Handicap {
    pub percent: f64,
    pub kind: HandicapKind,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(crate) enum HandicapKind {
    /// In every tick.
    #[default]
    Steady,
    /// As much in all, but in a few random ticks.
    Hitches,
    /// In every tick of the run's second half.
    Late,
}

impl Handicap {
    pub const NONE: Self = Self { percent: 0.0, kind: HandicapKind::Steady };
}

impl Display for Handicap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            HandicapKind::Steady => write!(f, "{}%", self.percent),
            kind => write!(f, "{}% {kind}", self.percent),
        }
    }
}
