//! Times that are written as a clock shows them, or as a date.

use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

/// The help for a time that cannot be read.
pub(crate) const FORMS: &str =
    "write seconds, or one of the forms 3:45.12, 12:03:45.12 and 2025-03-01T12:03:45.12Z";

const HOUR: SignedDuration = SignedDuration::from_hours(1);
const DAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Clock,
    LocalDate,
    ZonedDate,
}

/// A time since 0:00 or, if it has a date, since 1970.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WrittenTime {
    form: Form,
    since: SignedDuration,
    /// The midnights that its column has passed.
    days: i32,
    /// Whether it has only minutes and seconds, as a spreadsheet shows a time of day.
    lacks_hours: bool,
}

impl WrittenTime {
    pub fn parse(text: &str) -> Option<Self> {
        // ISO 8601's basic format has no colon: 20250301T120345Z.
        if !text.contains(':') && text.get(8..9) != Some("T") {
            return None;
        }
        if let Some(since) = clock(text) {
            let lacks_hours = text.matches(':').count() == 1;
            return Some(Self { form: Form::Clock, since, days: 0, lacks_hours });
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
        Some(Self { form, since: instant.as_duration(), days: 0, lacks_hours: false })
    }

    /// An origin may lie anywhere in a recording, so a step back from it says nothing of lost hours.
    pub(super) fn as_origin(self) -> Self {
        Self { lacks_hours: false, ..self }
    }

    /// This time, in the row below `last`; or a complaint, and its help.
    pub(super) fn after(self, last: Self) -> Result<Self, [&'static str; 2]> {
        let back = last.since - self.since;
        if self.form != last.form {
            return Err([
                "is not of the same form as the times above it, or as the time origin",
                "give all of them a date or none, and likewise a time zone",
            ]);
        } else if self.lacks_hours && last.lacks_hours && last.since < HOUR && back > HOUR / 2 {
            return Err([
                "goes back by over half an hour, as a time that has lost its hours would",
                "write the hours too, as in 1:00:01.5; in a spreadsheet, the format is [h]:mm:ss.000",
            ]);
        }
        let is_time_of_day = self.form == Form::Clock && self.since.max(last.since) < DAY;
        let midnights = i32::from(back > DAY / 2) - i32::from(back < -DAY / 2);
        Ok(Self { days: if is_time_of_day { (last.days + midnights).max(0) } else { 0 }, ..self })
    }

    /// As an exact numeral.
    pub(super) fn seconds(self) -> String {
        format!("{}e-9", (self.since + DAY * self.days).as_nanos())
    }

    /// In seconds.
    pub fn value(self) -> f64 {
        number(&self.seconds())
    }
}

/// The unit in which `time` would be a date of our age, if as seconds it is thousands of years off.
pub(super) fn epoch_unit(time: f64) -> Option<&'static str> {
    let units = [(1e12, "ms"), (1e15, "us"), (1e18, "ns")];
    units.into_iter().find(|&(least, _)| (least..5.0 * least).contains(&time)).map(|it| it.1)
}

/// The value of what [`WrittenTime::seconds`] gave.
pub(super) fn number(seconds: &str) -> f64 {
    seconds.parse().expect("an integer and an exponent")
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
