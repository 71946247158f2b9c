//! Latitude and longitude, as metres on the plane that touches the WGS 84 ellipsoid at an origin.

use std::cell::OnceCell;

use geoconv::{CoordinateSystem, Degrees, Enu, Lle, Meters, Wgs84};
use glam::{DVec2, DVec3};

/// In metres. This far from its origin, the plane shortens a length by 0.1%.
pub(super) const RANGE: f64 = 300e3;

/// The plane that all of a scenario's files share. Unless it is given an origin, it takes the first
/// place that it meets.
#[derive(Debug, Default)]
pub(crate) struct LocalPlane(OnceCell<[f64; 2]>);

impl LocalPlane {
    /// `None` unless `origin` is a latitude and a longitude.
    pub fn at(origin: [f64; 2]) -> Option<Self> {
        is_on_earth(origin).then(|| Self(origin.into()))
    }

    pub fn origin(&self) -> Option<[f64; 2]> {
        self.0.get().copied()
    }

    /// Metres east and north. `None` beyond [`RANGE`].
    pub(super) fn project(&self, place: [f64; 2]) -> Option<DVec2> {
        let on_ellipsoid = |[latitude, longitude]: [f64; 2]| {
            Lle::<Wgs84>::new(Degrees::new(latitude), Degrees::new(longitude), Meters::new(0.0))
        };
        let origin = on_ellipsoid(*self.0.get_or_init(|| place));
        let Enu { east, north, up } = Wgs84::lle_to_enu(&origin, &on_ellipsoid(place));
        // Adding zero turns -0 into 0.
        let at = DVec3::from([east, north, up].map(Meters::as_float)) + DVec3::ZERO;
        (at.length() <= RANGE).then(|| at.truncate())
    }
}

pub(super) fn is_on_earth([latitude, longitude]: [f64; 2]) -> bool {
    latitude.abs() <= 90.0 && (-180.0..=360.0).contains(&longitude)
}
