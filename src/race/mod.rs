//! The rules of a race: crossing geometry, progress along the course, and the detector trait.

mod approach;
mod crossing;
mod detector;
mod faulty;
mod orientation;
mod progress;
mod sweep;
mod wheels;

pub use approach::Approach;
pub(crate) use approach::closest_approach;
pub(crate) use crossing::clearance;
pub use detector::{Detector, Sweeps};
pub(crate) use faulty::PLANTED;
pub(crate) use orientation::{Orientation, facing};
pub use progress::{Marker, VehicleProgress};
pub(crate) use sweep::{Credit, DetectContext, RaceState, credit_hits, detect};
pub use sweep::{Sweep, Target};
pub(crate) use wheels::Wheels;
