//! A simulation and its audit, stepped together.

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

/// One tick's statistics and violations.
pub(crate) struct AuditedTick {
    pub stats: TickStats,
    /// How many violations the audit found. `None` with no audit.
    pub violations: Option<u64>,
    /// The first of those violations, in full.
    pub described: Vec<Violation>,
}

impl Audited {
    /// Starts from `snapshot`, or else from tick 0.
    pub fn new(
        scenario: Arc<Scenario>,
        options: &Options,
        level: AuditLevel,
        snapshot: Option<&Path>,
    ) -> Result<Self, Error> {
        let simulation = match snapshot {
            Some(snapshot) => Simulation::resume(Arc::clone(&scenario), options, snapshot),
            None => Simulation::new(Arc::clone(&scenario), options),
        }?;
        let (exact, record) = (simulation.promise() == Promise::Exact, |id| simulation.record(id));
        let audit = match snapshot {
            Some(_) => Audit::resumed(scenario, level, exact, simulation.world_record(), record),
            None => Audit::new(scenario, level, exact),
        };
        Ok(Self { simulation, audit })
    }

    /// The audit runs between the tick's timed halves and after them, so it is never timed.
    pub fn step(&mut self) -> Result<AuditedTick, Error> {
        if self.audit.is_some() {
            return Ok(self.step_with(|_| {})?);
        }
        Ok(AuditedTick { stats: self.simulation.step()?, violations: None, described: Vec::new() })
    }

    /// Steps, calling `peek` after the tick's claims and before anything moves.
    pub fn step_with(&mut self, peek: impl FnOnce(&Simulation)) -> Result<AuditedTick, TickError> {
        self.simulation.begin_tick()?;
        peek(&self.simulation);
        self.audit.iter_mut().for_each(|audit| audit.before_movement(&self.simulation));
        let stats = self.simulation.end_tick()?;
        self.audit.iter_mut().for_each(|audit| audit.after_movement(&self.simulation));
        let (violations, described) = self.audit.as_mut().map(Audit::take_findings).unzip();
        Ok(AuditedTick { stats, violations, described: described.unwrap_or_default() })
    }

    pub fn into_simulation(self) -> Simulation {
        self.simulation
    }

    pub fn coverage(&self) -> Coverage {
        self.audit.as_ref().map(Audit::coverage).unwrap_or_default()
    }
}
