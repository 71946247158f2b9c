//! What a library user can do to a vehicle between ticks.

use std::mem::swap;

use glam::{DVec3, Quat};

use super::columns::Due;
use super::simulation::Simulation;
use crate::model::{BranchId, Controller, EntityId, InputError, Pose, Presence, suggest};
use crate::scenario::{EntityAction, limits};

impl Simulation {
    /// Puts a vehicle at a checkpoint, as its last credited one; with `None`, at the one last
    /// credited, or its start. It keeps its lap and clock. The event comes with the next tick's.
    pub fn reset_vehicle(
        &mut self,
        vehicle: EntityId,
        checkpoint: Option<&str>,
    ) -> Result<(), InputError> {
        let group = self.scenario.group(self.entities.read::<Presence>(vehicle).group);
        EntityAction::Reset(None)
            .refusal(group)
            .map_or(Ok(()), |reason| Err(self.refuse(vehicle, reason)))?;
        if !self.is_racing(vehicle) {
            return Err(self.refuse(vehicle, "is no longer racing"));
        }
        let on_course = self.scenario.race().nodes[1..].iter().map(|node| node.checkpoint.id);
        let checkpoint = checkpoint.map(|name| {
            on_course.clone().find(|&id| self.scenario.checkpoint_name(id) == name).ok_or_else(
                || {
                    let help = suggest(
                        name,
                        on_course.clone().map(|id| self.scenario.checkpoint_name(id)),
                    );
                    InputError::new(format!("the race has no checkpoint `{name}`")).with_help(help)
                },
            )
        });
        let checkpoint = checkpoint.transpose()?;
        swap(&mut self.out.events, &mut self.pending);
        self.reset(vehicle, checkpoint);
        swap(&mut self.out.events, &mut self.pending);
        self.over = self.has_ended();
        Ok(())
    }

    /// Makes a built-in driver prefer these branches from now on, in place of its `branches`. At a
    /// fork that has none of them, the seed picks. A branch already entered is still driven to its end.
    pub fn choose_branches(
        &mut self,
        vehicle: EntityId,
        branches: &[&str],
    ) -> Result<(), InputError> {
        let Some(Controller::Driver(_)) = self.entities.try_read(vehicle) else {
            return Err(self.refuse(vehicle, "has no built-in driver"));
        };
        let names = &self.scenario.race().branch_names;
        let find = |name: &&str| {
            names
                .iter()
                .position(|known| known == name)
                .map(|index| BranchId(index as u32))
                .ok_or_else(|| {
                    let help = suggest(name, names.iter().map(String::as_str));
                    InputError::new(format!("there is no branch `{name}`")).with_help(help)
                })
        };
        let preferred = branches.iter().map(find).collect::<Result<_, _>>()?;
        if let Some(choices) = self.racing.choices.get_mut(&vehicle) {
            choices.preferred = Some(preferred);
            self.redirect(vehicle, None);
        }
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
        let Some(Controller::Caller(earlier)) = self.entities.try_read(vehicle) else {
            return Err(self
                .refuse(vehicle, "takes no poses")
                .with_help("give it `external = true`"));
        };
        let rotation = Quat::from_array(rotation);
        if !(position.iter().all(|value| value.abs() <= limits::MAGNITUDE)
            && rotation.length_squared().is_normal())
        {
            let error =
                self.refuse(vehicle, &format!("cannot be at {position:?}, turned by {rotation}"));
            return Err(error.with_help("give finite numbers, and a quaternion that is not zero"));
        }
        if self.is_racing(vehicle) {
            let position = self.scenario.space.to_simulation(DVec3::from(position));
            let jump = jump || earlier.is_some_and(|(_, jump)| jump);
            let tick = self.own_tick(vehicle);
            let (controller, due) = self.entities.get::<(&mut Controller, &mut Due)>(vehicle);
            (*controller, due.0) = (
                Controller::Caller(Some((Pose { position, rotation: rotation.normalize() }, jump))),
                tick,
            );
        }
        Ok(())
    }

    fn is_racing(&self, vehicle: EntityId) -> bool {
        !self.is_out_of_race(vehicle) && !self.entities.read::<Presence>(vehicle).removed
    }

    fn refuse(&self, id: EntityId, reason: &str) -> InputError {
        InputError::new(format!("`{}` {reason}", self.name(id)))
    }
}
