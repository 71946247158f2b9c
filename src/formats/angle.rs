//! Trigonometry that gives the same bits on every platform.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::DVec2;

/// The unit vector at `degrees` from +x towards +y: exact on the axes, symmetric on the diagonals.
pub(super) fn direction(degrees: f64) -> DVec2 {
    let rest = degrees % 90.0;
    let within = if rest.abs() == 45.0 {
        DVec2::new(FRAC_1_SQRT_2, FRAC_1_SQRT_2.copysign(rest))
    } else {
        let (sin, cos) = libm::sincos(rest.to_radians());
        DVec2::new(cos, sin)
    };
    let quarters = ((degrees % 360.0 - rest) / 90.0).rem_euclid(4.0) as u8;
    // Adding zero turns -0 into 0.
    (0..quarters).fold(within, |turned, _| turned.perp()) + DVec2::ZERO
}
