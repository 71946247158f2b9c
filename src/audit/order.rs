//! Coordinates as keys of sorted maps.

/// An integer that sorts as `value` does.
pub(super) fn ordered(value: f64) -> i64 {
    let bits = value.to_bits().cast_signed();
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
