//! What a library user can do to a vehicle between ticks.

use glam::{DVec3, Quat};

use super::columns::Due;
use super::simulation::Simulation;
use super::state::SimState;
use crate::model::{Controller, EntityId, InputError, Pose};
use crate::scenario::{EntityAction, limits};

impl Simulation {
    /// Puts a vehicle at a checkpoint, as its last credited one; with `None`, at the one last
    /// credited, or its start. It keeps its lap and clock. The event comes with the next tick's.
    pub fn reset_vehicle(
        &mut self,
        vehicle: EntityId,
        checkpoint: Option<&str>,
    ) -> Result<(), InputError> {
        if let Some(reason) = EntityAction::Reset(None).refusal(self.state.cx.group(vehicle)) {
            return Err(self.refuse(vehicle, reason));
        }
        let SimState { cx, entities, racing, .. } = &mut self.state;
        if !racing.is_racing(entities, vehicle) {
            return Err(self.refuse(vehicle, "is no longer racing"));
        }
        let checkpoint = checkpoint.map(|name| cx.scenario.checkpoint_on_course(name));
        self.pending.push(racing.reset(cx, entities, vehicle, checkpoint.transpose()?));
        self.over = self.has_ended();
        Ok(())
    }

    /// Puts a vehicle back at the start of lap 1, with its clock starting at `time`, as a game's log may.
    #[cfg(feature = "cli")]
    pub(crate) fn restart_vehicle(&mut self, vehicle: EntityId, time: f64) {
        let SimState { cx, entities, racing, .. } = &mut self.state;
        racing.restart(cx, entities, vehicle, time);
        self.over = self.has_ended();
    }

    /// Makes a built-in driver prefer these branches from now on, in place of its `branches`. At a
    /// fork that has none of them, the seed picks. A branch already entered is still driven to its end.
    pub fn choose_branches(
        &mut self,
        vehicle: EntityId,
        branches: &[&str],
    ) -> Result<(), InputError> {
        let SimState { cx, entities, racing, .. } = &mut self.state;
        let Some(Controller::Driver(_)) = entities.try_read(vehicle) else {
            return Err(self.refuse(vehicle, "has no built-in driver"));
        };
        racing.prefer(cx, entities, vehicle, cx.scenario.branches_named(branches)?);
        Ok(())
    }

    /// Says where an `external` vehicle will be at the end of the next tick, in the user's
    /// coordinates. Its wheels are swept there. Without a new pose it stands still.
    ///
    /// `rotation` is the quaternion `[x, y, z, w]` that turns its axes (forward, left, up) into the
    /// world's. A vehicle that has finished ignores it.
    pub fn supply_pose(
        &mut self,
        vehicle: EntityId,
        position: [f64; 3],
        rotation: [f32; 4],
    ) -> Result<(), InputError> {
        self.supply(vehicle, position, rotation, false)
    }

    /// Like [`supply_pose`](Self::supply_pose), for a teleport: nothing on the way is credited.
    pub fn supply_jump(
        &mut self,
        vehicle: EntityId,
        position: [f64; 3],
        rotation: [f32; 4],
    ) -> Result<(), InputError> {
        self.supply(vehicle, position, rotation, true)
    }

    fn supply(
        &mut self,
        vehicle: EntityId,
        position: [f64; 3],
        rotation: [f32; 4],
        jump: bool,
    ) -> Result<(), InputError> {
        let Some(Controller::Caller(earlier)) = self.state.entities.try_read(vehicle) else {
            let error = self.refuse(vehicle, "takes no poses");
            return Err(error.with_help("give it `external = true`"));
        };
        let rotation = Quat::from_array(rotation);
        let is_in_bounds = position.iter().all(|value| value.abs() <= limits::MAGNITUDE);
        if !is_in_bounds || !rotation.length_squared().is_normal() {
            let error =
                self.refuse(vehicle, &format!("cannot be at {position:?}, turned by {rotation}"));
            return Err(error.with_help("give finite numbers, and a quaternion that is not zero"));
        }
        let SimState { cx, entities, racing, .. } = &mut self.state;
        if racing.is_racing(entities, vehicle) {
            let position = cx.scenario.space.to_simulation(DVec3::from(position));
            let jump = jump || earlier.is_some_and(|(_, jump)| jump);
            let tick = entities.local_tick(vehicle, cx.tick);
            let (controller, due) = entities.get::<(&mut Controller, &mut Due)>(vehicle);
            let pose = Pose { position, rotation: rotation.normalize() };
            (*controller, due.0) = (Controller::Caller(Some((pose, jump))), tick);
        }
        Ok(())
    }

    fn refuse(&self, id: EntityId, reason: &str) -> InputError {
        InputError::new(format!("`{}` {reason}", self.name(id)))
    }
}
