//! Times as a log writes them, kept exact until the origin has been subtracted.

use crate::formats::time::WrittenTime;
use crate::formats::units::Unit;

/// A time in the file's unit, in fixed point. An f64 would round an epoch time to 238 ns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stamp(i128);

const DECIMALS: usize = 18;

impl Stamp {
    /// `None` unless `numeral` is a number under about 8e19, so that differences cannot overflow.
    pub fn parse(numeral: &str) -> Option<Self> {
        let (digits, exponent) = numeral.split_once(['e', 'E']).unwrap_or((numeral, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let decimals = DECIMALS as isize + isize::from(exponent.parse::<i16>().ok()?);
        let kept = decimals.max(0).unsigned_abs();
        let scaled: i128 = format!("{whole}{fraction:0<kept$.kept$}").parse().ok()?;
        let excess = 10_i128.checked_pow(decimals.min(0).unsigned_abs() as u32);
        let scaled = excess.map_or(0, |excess| scaled / excess);
        scaled.checked_mul(2).map(|_| Self(scaled))
    }

    /// `time` in `unit`, exactly if a second is a whole number of those.
    pub fn of(time: WrittenTime, unit: Unit) -> Option<Self> {
        let per_second = unit.0.recip().round();
        if per_second.recip() != unit.0 {
            return Self::parse(&(time.value() / unit.0).to_string());
        }
        let scaled = Self::parse(&time.seconds())?.0.checked_mul(per_second as i128)?;
        scaled.checked_mul(2).map(|_| Self(scaled))
    }

    /// The nearest f64 to the time since `origin`.
    pub fn since(self, origin: Self) -> f64 {
        // Parsing text rounds once; converting and then dividing would round twice.
        format!("{}e-{DECIMALS}", self.0 - origin.0).parse().expect("an integer and an exponent")
    }
}
