//! A simulation and its audit, stepped together.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use glam::Quat;

use crate::audit::{Audit, AuditLevel, LibraryCall};
use crate::model::{
    Concessions, Coverage, EntityId, Error, InputError, TickError, TickStats, TickView, Violation,
};
use crate::scenario::Scenario;
use crate::sim::{Options, Simulation};

/// A [`Simulation`] that you step and steer yourself, with the audit judging each tick.
///
/// The audit is never timed, but here it runs between the ticks and so disturbs the caches. For
/// timings, use [`Run`](crate::Run).
///
/// ```
/// use waybench::{AuditLevel, AuditedSimulation, Options, Scenario};
///
/// let scenario = Scenario::load("village")?;
/// let mut audited = AuditedSimulation::new(scenario, &Options::default(), AuditLevel::Full)?;
/// while !audited.simulation().is_over() {
///     let tick = audited.step()?;
///     assert_eq!(tick.violations, Some(0), "{:?}", tick.first_violations);
/// }
/// # Ok::<(), waybench::Error>(())
/// ```
pub struct AuditedSimulation {
    pub(crate) simulation: Simulation,
    audit: Option<Audit>,
}

/// One tick's statistics and violations.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuditedTick {
    /// What the tick cost and did.
    pub stats: TickStats,
    /// How many violations the audit found. `None` if it is off.
    pub violations: Option<u64>,
    /// The first thousand of those.
    pub first_violations: Vec<Violation>,
}

impl fmt::Debug for AuditedSimulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("AuditedSimulation").field(&self.simulation).finish_non_exhaustive()
    }
}

impl AuditedSimulation {
    /// As [`Simulation::new`].
    pub fn new(
        scenario: impl Into<Arc<Scenario>>,
        options: &Options,
        level: AuditLevel,
    ) -> Result<Self, Error> {
        Self::start(scenario.into(), options, level, None)
    }

    /// As [`Simulation::resume`]. The audit takes the snapshot's state on trust.
    pub fn resume(
        scenario: impl Into<Arc<Scenario>>,
        options: &Options,
        level: AuditLevel,
        snapshot: impl AsRef<Path>,
    ) -> Result<Self, Error> {
        Self::start(scenario.into(), options, level, Some(snapshot.as_ref()))
    }

    /// Starts from `snapshot`, or else from tick 0.
    pub(crate) fn start(
        scenario: Arc<Scenario>,
        options: &Options,
        level: AuditLevel,
        snapshot: Option<&Path>,
    ) -> Result<Self, Error> {
        let is_audited = level != AuditLevel::Off;
        let options =
            Options { notes_turns: is_audited && scenario.has_walls(), ..options.clone() };
        let simulation = Simulation::start(Arc::clone(&scenario), &options, snapshot)?;
        let audit = is_audited.then(|| {
            let resumed =
                snapshot.map(|_| (simulation.world_record(), &simulation as &dyn TickView));
            Audit::new(scenario, simulation.workers().clone(), level, simulation.terms(), resumed)
        });
        Ok(Self { simulation, audit })
    }

    /// For reading events and state.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// Ends the audit.
    pub fn into_simulation(self) -> Simulation {
        self.simulation
    }

    /// How much has been checked so far.
    pub fn coverage(&self) -> Coverage {
        self.audit.as_ref().map(Audit::coverage).unwrap_or_default()
    }

    /// `None` for an exact strategy, and with no audit.
    pub(crate) fn concessions(&self) -> Option<Concessions> {
        self.audit.as_ref()?.concessions()
    }

    /// As [`Simulation::step`]. The tick that ends the run has its standings checked too.
    pub fn step(&mut self) -> Result<AuditedTick, Error> {
        self.try_step().map_err(TickError::into_error)
    }

    /// [`Self::step`], with a fault of a plug-in kept apart from other errors.
    pub(crate) fn try_step(&mut self) -> Result<AuditedTick, TickError> {
        let simulation = &mut self.simulation;
        let was_over = simulation.is_over();
        simulation.begin_tick()?;
        self.audit.iter_mut().for_each(|audit| audit.before_movement(simulation));
        let stats = simulation.end_tick()?;
        let is_last = simulation.is_over() && !was_over;
        self.audit.iter_mut().for_each(|audit| audit.after_movement(simulation, is_last));
        let (violations, described) = self.audit.as_mut().map(Audit::take_findings).unzip();
        Ok(AuditedTick { stats, violations, first_violations: described.unwrap_or_default() })
    }

    /// As [`Simulation::reset_vehicle`].
    pub fn reset_vehicle(
        &mut self,
        vehicle: EntityId,
        checkpoint: Option<&str>,
    ) -> Result<(), InputError> {
        self.simulation.reset_vehicle(vehicle, checkpoint)?;
        let checkpoint =
            checkpoint.map(|name| self.simulation.scenario().checkpoint_on_course(name));
        self.tell(vehicle, LibraryCall::Reset(checkpoint.transpose()?));
        Ok(())
    }

    /// As [`Simulation::choose_branches`].
    pub fn choose_branches(
        &mut self,
        vehicle: EntityId,
        branches: &[&str],
    ) -> Result<(), InputError> {
        self.simulation.choose_branches(vehicle, branches)?;
        let branches = self.simulation.scenario().branches_named(branches)?;
        self.tell(vehicle, LibraryCall::ChooseBranches(branches));
        Ok(())
    }

    /// As [`Simulation::supply_pose`].
    pub fn supply_pose(
        &mut self,
        vehicle: EntityId,
        position: [f64; 3],
        rotation: [f32; 4],
    ) -> Result<(), InputError> {
        self.simulation.supply_pose(vehicle, position, rotation)?;
        let (position, rotation) = (position.into(), Quat::from_array(rotation));
        self.tell(vehicle, LibraryCall::Supply { position, rotation, jumps: false });
        Ok(())
    }

    /// As [`Simulation::supply_jump`].
    pub fn supply_jump(
        &mut self,
        vehicle: EntityId,
        position: [f64; 3],
        rotation: [f32; 4],
    ) -> Result<(), InputError> {
        self.simulation.supply_jump(vehicle, position, rotation)?;
        let (position, rotation) = (position.into(), Quat::from_array(rotation));
        self.tell(vehicle, LibraryCall::Supply { position, rotation, jumps: true });
        Ok(())
    }

    /// Puts each vehicle back at the start of lap 1, with its clock starting at the time beside it. The audit
    /// begins afresh, in full, and takes that state on trust.
    #[cfg(feature = "cli")]
    pub(crate) fn restart_vehicles(
        &mut self,
        scenario: Arc<Scenario>,
        restarts: &[(EntityId, f64)],
    ) {
        let simulation = &mut self.simulation;
        restarts.iter().for_each(|&(vehicle, time)| simulation.restart_vehicle(vehicle, time));
        let workers = simulation.workers().clone();
        let resumed = Some((simulation.world_record(), &*simulation as &dyn TickView));
        self.audit =
            Some(Audit::new(scenario, workers, AuditLevel::Full, simulation.terms(), resumed));
    }

    fn tell(&mut self, vehicle: EntityId, call: LibraryCall) {
        if let Some(audit) = &mut self.audit {
            audit.on_call(vehicle, call);
        }
    }
}
