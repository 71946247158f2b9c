//! A simulation with its audit looking on.

use std::path::Path;
use std::sync::Arc;

use crate::audit::{Audit, AuditLevel};
use crate::claim::Promise;
use crate::model::{Coverage, Error, TickError, TickStats, Violation};
use crate::scenario::Scenario;
use crate::sim::{Options, Simulation};

pub(crate) struct Audited {
    pub simulation: Simulation,
    audit: Option<Audit>,
}

/// One tick, and the verdict on it.
pub(crate) struct AuditedTick {
    pub stats: TickStats,
    /// `None` with no audit.
    pub violations: Option<u64>,
    /// The first of them.
    pub described: Vec<Violation>,
}

impl Audited {
    pub fn new(
        scenario: Arc<Scenario>,
        options: &Options,
        level: AuditLevel,
    ) -> Result<Self, Error> {
        let simulation = Simulation::new(Arc::clone(&scenario), options)?;
        let audit = Audit::new(scenario, level, simulation.promise() == Promise::Exact);
        Ok(Self { simulation, audit })
    }

    pub fn resume(
        scenario: Arc<Scenario>,
        options: &Options,
        level: AuditLevel,
        snapshot: &Path,
    ) -> Result<Self, Error> {
        let simulation = Simulation::resume(Arc::clone(&scenario), options, snapshot)?;
        let (exact, world) = (simulation.promise() == Promise::Exact, simulation.world_record());
        let audit = Audit::resumed(scenario, level, exact, world, |id| simulation.record(id));
        Ok(Self { simulation, audit })
    }

    /// The audit runs between the tick's timed halves and after them, never inside.
    pub fn step(&mut self) -> Result<AuditedTick, Error> {
        if self.audit.is_some() {
            return Ok(self.step_looking(|_| {})?);
        }
        Ok(AuditedTick { stats: self.simulation.step()?, violations: None, described: Vec::new() })
    }

    /// A step that lets `look` see the tick's claims before anything has moved.
    pub fn step_looking(
        &mut self,
        look: impl FnOnce(&Simulation),
    ) -> Result<AuditedTick, TickError> {
        self.simulation.begin_tick()?;
        look(&self.simulation);
        let Some(audit) = &mut self.audit else {
            let stats = self.simulation.end_tick()?;
            return Ok(AuditedTick { stats, violations: None, described: Vec::new() });
        };
        audit.before_movement(&self.simulation);
        let stats = self.simulation.end_tick()?;
        audit.after_movement(&self.simulation);
        let (violations, described) = audit.take_findings();
        Ok(AuditedTick { stats, violations: Some(violations), described })
    }

    pub fn into_simulation(self) -> Simulation {
        self.simulation
    }

    pub fn coverage(&self) -> Coverage {
        self.audit.as_ref().map(Audit::coverage).unwrap_or_default()
    }
}
