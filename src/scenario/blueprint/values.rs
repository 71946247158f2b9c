//! The values that a scenario key can take in more than one form.

use serde::{Deserialize, Serialize};

/// `[x, y]`, `[x, y, z]` or a waypoint's name.
///
/// Made with `into()` from any of those.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a place: [x, y], [x, y, z] or a waypoint's name")]
#[non_exhaustive]
pub enum Place {
    /// A waypoint's name.
    Waypoint(String),
    /// Two or three coordinates.
    Point(#[cfg_attr(test, schemars(length(min = 2, max = 3)))] Vec<f64>),
}

impl<const N: usize> From<[f64; N]> for Place {
    fn from(point: [f64; N]) -> Self {
        Self::Point(point.into())
    }
}

impl From<&str> for Place {
    fn from(waypoint: &str) -> Self {
        Self::Waypoint(waypoint.into())
    }
}

/// Two opposite corners.
pub(in crate::scenario) type Corners = Vec<Place>;

/// One number for all, or `[least, most]` for each entity to draw its own.
///
/// Made with `into()`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a number or [least, most]")]
#[non_exhaustive]
pub enum Amount {
    /// The same for every entity.
    Fixed(f64),
    /// Drawn from the seed, between these.
    Between([f64; 2]),
}

impl From<f64> for Amount {
    fn from(value: f64) -> Self {
        Self::Fixed(value)
    }
}

impl From<[f64; 2]> for Amount {
    fn from(range: [f64; 2]) -> Self {
        Self::Between(range)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a number of ticks a second, or \"drive\"")]
pub(in crate::scenario) enum TickRate {
    Fixed(f64),
    Word(#[cfg_attr(test, schemars(extend("enum" = ["drive"])))] String),
}

/// In a lap: a checkpoint, or a choice of branches. In a driver's `branches`: a branch, or one lap's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a name, or a list of branch names")]
pub(in crate::scenario) enum LapItem {
    One(String),
    Several(Vec<String>),
}

/// An empty list or table means the same as a missing key.
pub(in crate::scenario) fn is_empty(value: &toml::Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty) || value.as_table().is_some_and(|it| it.is_empty())
}
