//! Numbers as people read them.

/// `1,234,567`.
pub(crate) fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// `1 agent`, `2,000 agents`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `412 µs`, `1.25 ms`.
pub(crate) fn duration(nanoseconds: f64) -> String {
    scaled(nanoseconds, &[" ns", " µs", " ms", " s"])
}

/// `412`, `1.25 M`.
pub(crate) fn magnitude(number: f64) -> String {
    scaled(number, &["", " k", " M", " G"])
}

/// Three significant figures, in the largest unit that leaves at least 1. Units step by 1,000.
fn scaled(mut number: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while number >= 999.5 && unit + 1 < units.len() {
        (number, unit) = (number / 1000.0, unit + 1);
    }
    let decimals =
        if unit == 0 { 0 } else { usize::from(number < 9.995) + usize::from(number < 99.95) };
    format!("{number:.decimals$}{}", units[unit])
}

/// `1:23.456`.
pub(crate) fn race_time(seconds: f64) -> String {
    let milliseconds = (seconds * 1000.0).round() as u64;
    format!("{}:{:02}.{:03}", milliseconds / 60_000, milliseconds / 1000 % 60, milliseconds % 1000)
}

/// Only exactly none or all is shown as 0% or 100%.
pub(crate) fn percent(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole.max(1) as f64 {
        _ if part == 0 => "0%".into(),
        _ if part >= whole => "100%".into(),
        share if share < 0.1 => "<0.1%".into(),
        share if share < 9.95 => format!("{share:.1}%"),
        share => format!("{:.0}%", share.min(99.0)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_rounded_without_misleading() {
        assert_eq!([0, 999, 1000, 1_234_567].map(grouped), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!(
            [12.0, 999.6, 12_345.0, 4.2e12].map(duration),
            ["12 ns", "1.00 µs", "12.3 µs", "4200 s"]
        );
        assert_eq!([59.9996, 83.456].map(race_time), ["1:00.000", "1:23.456"]);
        assert_eq!(
            [0, 1, 250, 999, 9999, 10_000].map(|part| percent(part, 10_000)),
            ["0%", "<0.1%", "2.5%", "10%", "99%", "100%"]
        );
    }
}
