//! The units that a column's header or a scenario may name.

/// What a column measures. It is read in metres, seconds or degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quantity {
    Length,
    Time,
    /// In degrees, because radians cannot hold a right angle exactly.
    Angle,
}

/// A unit's size in metres, seconds or degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Unit(pub f64);

impl Unit {
    pub const BASE: Self = Self(1.0);
    pub const RADIAN: Self = Self(1.0_f64.to_degrees());

    pub fn convert(self, value: f64) -> f64 {
        // A thousand is exact in binary and a thousandth is not: 9 ms must come out as 0.009.
        let per_base = self.0.recip().round();
        if per_base.recip() == self.0 { value / per_base } else { value * self.0 }
    }
}

impl Quantity {
    /// Each unit's spellings, the usual one first, and its size.
    fn units(self) -> &'static [(&'static [&'static str], Unit)] {
        match self {
            Self::Length => &[
                (&["m", "metre", "metres", "meter", "meters"], Unit::BASE),
                (&["cm", "centimetres", "centimeters"], Unit(0.01)),
                (&["mm", "millimetres", "millimeters"], Unit(0.001)),
                (&["km", "kilometres", "kilometers"], Unit(1000.0)),
                (&["ft", "foot", "feet"], Unit(0.3048)),
                (&["in", "inch", "inches"], Unit(0.0254)),
                (&["yd", "yards"], Unit(0.9144)),
                (&["mi", "miles"], Unit(1609.344)),
                (&["px", "pixels"], Unit::BASE),
            ],
            Self::Time => &[
                (&["s", "sec", "secs", "second", "seconds"], Unit::BASE),
                (&["ms", "msec", "millis", "milliseconds"], Unit(1e-3)),
                (&["us", "usec", "micros", "microseconds"], Unit(1e-6)),
                (&["ns", "nsec", "nanos", "nanoseconds"], Unit(1e-9)),
                (&["min", "minutes"], Unit(60.0)),
                (&["h", "hours"], Unit(3600.0)),
            ],
            Self::Angle => &[
                (&["rad", "radian", "radians"], Unit::RADIAN),
                (&["deg", "degree", "degrees"], Unit::BASE),
            ],
        }
    }

    pub(super) fn unit(self, name: &str) -> Option<Unit> {
        self.units().iter().find(|(names, _)| names.contains(&name)).map(|&(_, unit)| unit)
    }

    pub(super) fn unit_names(self) -> impl Iterator<Item = &'static str> {
        self.units().iter().map(|(names, _)| names[0])
    }
}

/// Whether `name` is a unit of any quantity.
pub(super) fn is_unit(name: &str) -> bool {
    [Quantity::Length, Quantity::Time, Quantity::Angle].iter().any(|of| of.unit(name).is_some())
}
