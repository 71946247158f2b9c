//! Checks one vehicle's move and rotation, whatever controls it.

use glam::{DVec3, Quat};

use super::driver::ShadowDriver;
use super::forecast::Forecast;
use super::walk::{arrivals, check_walk, order_goal, too_fast};
use super::{Move, MoveViolation, Outcome};
use crate::audit::race::check_crossings;
use crate::audit::shadow::ShadowWorld;
use crate::model::{MoveOrder, Pose, Rule};
use crate::scenario::Control;

/// The error allowed in each component of a rotation.
const ROTATION_ERROR: f32 = 1e-5;

/// Crossings go to `outcome`. Returns the next forecast.
pub(super) fn check(
    shadow: &ShadowWorld,
    mover: &Move<'_>,
    driver: &mut ShadowDriver,
    race_end: Option<f64>,
    outcome: &mut Outcome,
) -> Result<Forecast, MoveViolation> {
    let (vehicle, (group, index)) = (shadow.vehicle(mover.id), shadow.group(mover.id));
    if !shadow.is_active(vehicle.id) || !shadow.is_racing(vehicle.id) {
        return check_standing(mover).map(|()| Forecast::standing(mover.after.position));
    }
    let clear = check_crossings(shadow, mover, group, race_end, outcome);
    let [from, to] = mover.path();
    let heading = if let Some(recording) = group.recording(index) {
        let recorded = recording.pose(shadow.tick + 1 - vehicle.start, &shadow.scenario.space);
        check_pose(mover.after, recorded, "recorded").map(|()| None)
    } else if let Some(Control::Caller) = group.control() {
        match shadow.supplied.get(&vehicle.id) {
            Some(&(pose, _)) => check_pose(mover.after, pose, "supplied").map(|()| None),
            None => check_standing(mover).map(|()| None),
        }
    } else if vehicle.order == MoveOrder::None {
        driver.check(shadow, mover)
    } else {
        let goal = order_goal(shadow, vehicle.order);
        let heading = check_walk(shadow, mover, goal, driver.speed)?;
        let reached = arrivals(shadow, mover).last().map(|(place, _)| place);
        match goal.map(|goal| goal.as_dvec3()).or(reached) {
            Some(goal) => {
                check_facing(mover.after.rotation, Some(goal - from), shadow.rounding(from))
            }
            None => check_standing(mover),
        }
        .map(|()| heading)
    }?;
    Ok(heading.map_or_else(Forecast::default, |it| Forecast::new(shadow.tick, to, it, clear)))
}

fn check_standing(mover: &Move<'_>) -> Result<(), MoveViolation> {
    let [from, to] = mover.path();
    too_fast(from.distance(to), 0.0, 0.0)?;
    match mover.after.rotation.abs_diff_eq(mover.before.rotation, ROTATION_ERROR) {
        true => Ok(()),
        false => Err((Rule::WrongRotation, "it turned when it should have stood still".into())),
    }
}

fn check_pose(actual: Pose, due: Pose, source: &str) -> Result<(), MoveViolation> {
    if actual.position != due.position {
        let off = actual.position.distance(due.position);
        Err((Rule::OffPath, format!("it is {off} from its {source} position")))
    } else if !actual.rotation.abs_diff_eq(due.rotation, ROTATION_ERROR) {
        Err((Rule::WrongRotation, format!("its rotation is not the {source} one")))
    } else {
        Ok(())
    }
}

/// A built-in driver is level, and faces `along` its way if that is known to within `slack`.
pub(super) fn check_facing(
    rotation: Quat,
    along: Option<DVec3>,
    slack: f64,
) -> Result<(), MoveViolation> {
    let Quat { x, y, z, w } = rotation;
    let is_level = [x, y, z * z + w * w - 1.0].iter().all(|error| error.abs() <= ROTATION_ERROR);
    if !is_level {
        return Err((Rule::WrongRotation, format!("its rotation {rotation} is not a level one")));
    }
    let (forward, along) = (
        DVec3::new(f64::from(w * w - z * z), f64::from(2.0 * z * w), 0.0),
        along.unwrap_or_default(),
    );
    let (ahead, aside) = (forward.dot(along), forward.cross(along).z);
    if aside.abs() <= 2.0 * slack + f64::from(ROTATION_ERROR) * ahead && ahead >= -2.0 * slack {
        return Ok(());
    }
    let degrees = libm::atan2(aside, ahead).to_degrees().abs();
    Err((Rule::WrongRotation, format!("it faces {degrees:.3}° away from the way that it goes")))
}
