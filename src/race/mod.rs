//! The rules of a race: crossing geometry, progress along the course, and the detector trait.

mod approach;
mod chassis;
mod crossing;
mod detector;
mod faulty;
mod progress;
mod sweep;
mod wheels;

pub use approach::Approach;
pub(crate) use approach::closest_approach;
pub(crate) use chassis::{Chassis, facing};
pub(crate) use crossing::clearance;
pub use detector::{Detector, Sweeps};
pub(crate) use faulty::FAULTS;
pub use progress::{Marker, VehicleProgress};
pub(crate) use sweep::{Card, Credit, Referee, credit_hits, detect};
pub use sweep::{Sweep, Target};
pub(crate) use wheels::Wheels;
