//! The scenario's `telemetry` table: how a game's own log differs from our recorded drive.

use std::fmt;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::clock::Stamp;
use crate::formats::position::{Axes, Handedness, Up};
use crate::formats::time::WrittenTime;
use crate::formats::units::{Quantity, Unit};
use crate::model::suggest;

/// A log's column names, axes, units and time origin. A unit set here overrules the header's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Telemetry {
    /// Our column names, each with the game's.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) columns: ColumnNames,
    /// The axis that points up. Default: z.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) up: Up,
    /// Unity and Unreal are left-handed. Default: right.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) handedness: Handedness,
    /// The body axis that the vehicle points along.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) forward: Option<BodyAxis>,
    /// m, cm, mm, km, ft, in, or the metres in one unit.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "length_unit")]
    length_unit: Option<NumberOrWord>,
    /// s, ms, us, ns, or the seconds in one unit.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "time_unit")]
    time_unit: Option<NumberOrWord>,
    /// rad or deg.
    #[serde(skip_serializing_if = "is_default", deserialize_with = "angle_unit")]
    angle_unit: Option<NumberOrWord>,
    /// The time of tick 0 as the file writes it, or "first".
    #[serde(skip_serializing_if = "is_default", deserialize_with = "time_origin")]
    time_origin: Option<NumberOrWord>,
}

/// The log's name for each of our columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(super) struct ColumnNames {
    pub time: Option<String>,
    pub x: Option<String>,
    pub y: Option<String>,
    pub z: Option<String>,
    pub latitude: Option<String>,
    pub longitude: Option<String>,
    pub yaw: Option<String>,
    pub qx: Option<String>,
    pub qy: Option<String>,
    pub qz: Option<String>,
    pub qw: Option<String>,
    pub teleport: Option<String>,
    pub vehicle: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(super) enum BodyAxis {
    X,
    Y,
    Z,
    #[serde(rename = "-x")]
    MinusX,
    #[serde(rename = "-y")]
    MinusY,
    #[serde(rename = "-z")]
    MinusZ,
}

/// The instant of the log that becomes time 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TimeOrigin {
    First,
    At(Stamp),
    Written(WrittenTime),
}

/// A number or a word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a number or a name in quotes")]
enum NumberOrWord {
    // Separate from `Float`, since an f64 cannot hold an epoch time in nanoseconds.
    Integer(i64),
    Float(f64),
    Word(String),
}

impl Telemetry {
    pub(super) fn axes(&self) -> Axes {
        Axes { up: self.up, handedness: self.handedness }
    }

    pub(super) fn unit(&self, quantity: Quantity) -> Option<Unit> {
        let setting = match quantity {
            Quantity::Length => &self.length_unit,
            Quantity::Time => &self.time_unit,
            Quantity::Angle => &self.angle_unit,
        };
        setting.as_ref()?.unit(quantity)
    }

    pub(super) fn origin(&self) -> Option<TimeOrigin> {
        self.time_origin.as_ref()?.origin()
    }
}

impl NumberOrWord {
    fn unit(&self, quantity: Quantity) -> Option<Unit> {
        let size = match *self {
            Self::Word(ref name) => return quantity.unit(name),
            Self::Integer(size) => size as f64,
            Self::Float(size) => size,
        };
        (size.is_normal() && size > 0.0 && quantity != Quantity::Angle).then_some(Unit(size))
    }

    fn origin(&self) -> Option<TimeOrigin> {
        match self {
            Self::Word(word) if word == "first" => Some(TimeOrigin::First),
            Self::Word(word) => WrittenTime::parse(word).map(TimeOrigin::Written),
            number => Stamp::parse(&number.to_string()).map(TimeOrigin::At),
        }
    }
}

impl fmt::Display for NumberOrWord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(number) => number.fmt(f),
            Self::Float(number) => number.fmt(f),
            Self::Word(word) => word.fmt(f),
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn length_unit<'de, D: Deserializer<'de>>(from: D) -> Result<Option<NumberOrWord>, D::Error> {
    unit(from, Quantity::Length, "length")
}

fn time_unit<'de, D: Deserializer<'de>>(from: D) -> Result<Option<NumberOrWord>, D::Error> {
    unit(from, Quantity::Time, "time")
}

fn angle_unit<'de, D: Deserializer<'de>>(from: D) -> Result<Option<NumberOrWord>, D::Error> {
    unit(from, Quantity::Angle, "angle")
}

fn unit<'de, D: Deserializer<'de>>(
    from: D,
    quantity: Quantity,
    noun: &str,
) -> Result<Option<NumberOrWord>, D::Error> {
    let setting = NumberOrWord::deserialize(from)?;
    if setting.unit(quantity).is_none() {
        let help = suggest(&setting.to_string(), quantity.unit_names());
        return Err(Error::custom(format!("`{setting}` is not a unit of {noun}: {help}")));
    }
    Ok(Some(setting))
}

fn time_origin<'de, D: Deserializer<'de>>(from: D) -> Result<Option<NumberOrWord>, D::Error> {
    let setting = NumberOrWord::deserialize(from)?;
    if setting.origin().is_none() {
        let help = "give \"first\", a number in the file's unit of time, or a clock time or date";
        return Err(Error::custom(format!("`{setting}` is not a time origin: {help}")));
    }
    Ok(Some(setting))
}
