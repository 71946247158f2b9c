//! Times that are written as a clock shows them, or as a date.

use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

/// The help for a time that cannot be read.
pub(crate) const FORMS: &str =
    "write seconds, or one of the forms 3:45.12, 12:03:45.12 and 2025-03-01T12:03:45.12Z";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Clock,
    LocalDate,
    ZonedDate,
}

/// A time since 0:00 or, if it has a date, since 1970.
#[derive(Clone, Copy, Debug)]
pub(super) struct WrittenTime {
    form: Form,
    since: SignedDuration,
}

impl WrittenTime {
    pub fn parse(text: &str) -> Option<Self> {
        if !text.contains(':') {
            return None;
        }
        if let Some(since) = clock(text) {
            return Some(Self { form: Form::Clock, since });
        }
        // With the year first, slashes leave no doubt about the order.
        let text = text.replace(" UTC", "Z").replace(" +", "+").replace(" -", "-");
        let text = if text.get(4..5) == Some("/") { text.replacen('/', "-", 2) } else { text };
        let (form, instant) = match text.parse::<Timestamp>() {
            Ok(instant) => (Form::ZonedDate, instant),
            Err(_) => {
                (Form::LocalDate, Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok()?)
            }
        };
        Some(Self { form, since: instant.as_duration() })
    }

    /// This time, in a column that began with `first`. `None` if the two cannot be compared.
    pub fn after(self, first: Self) -> Option<Self> {
        let day = SignedDuration::from_hours(24);
        let is_past_midnight =
            self.form == Form::Clock && first.since < day && first.since - self.since > day / 2;
        let since = if is_past_midnight { self.since + day } else { self.since };
        (self.form == first.form).then_some(Self { since, ..self })
    }

    /// As an exact numeral.
    pub fn seconds(self) -> String {
        format!("{}e-9", self.since.as_nanos())
    }
}

/// The value of what [`WrittenTime::seconds`] gave.
pub(super) fn number(seconds: &str) -> f64 {
    seconds.parse().expect("an integer and an exponent")
}

/// The seconds that a clock time or a date stands for in a CSV.
#[cfg(feature = "cli")]
pub(crate) fn written_seconds(text: &str) -> Option<f64> {
    WrittenTime::parse(text).map(|time| number(&time.seconds()))
}

/// `h:mm:ss` or `m:ss.f`, whose first part may be of any size. `12:03` could be either.
fn clock(text: &str) -> Option<SignedDuration> {
    if text.ends_with(['M', 'm']) {
        let time = Time::strptime("%I:%M:%S%.f %p", text).ok()?;
        return Some(time.duration_since(Time::midnight()));
    }
    let (first, rest) = text.split_once(':').filter(|_| !text.contains(['+', '-', ' ']))?;
    let first = i64::from(first.parse::<u32>().ok()?);
    let (whole, rest) = match rest.contains(':') {
        true => (SignedDuration::from_hours(first), format!("00:{rest}")),
        false if rest.contains(['.', ',']) => {
            (SignedDuration::from_mins(first), format!("00:00:{rest}"))
        }
        false => return None,
    };
    Some(whole + rest.parse::<Time>().ok()?.duration_since(Time::midnight()))
}
