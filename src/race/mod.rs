//! The rules of a race: crossing geometry, progress along the course, and the detector trait.

mod approach;
mod crossing;
mod detector;
mod faulty;
mod progress;
mod sweep;

pub use approach::Approach;
pub(crate) use approach::closest_approach;
pub(crate) use crossing::clearance;
pub use detector::{Detector, Sweeps};
pub(crate) use faulty::FAULTS;
pub use progress::{Marker, VehicleProgress};
pub(crate) use sweep::{Chassis, Credit, Referee, detect};
pub use sweep::{Sweep, Target};
