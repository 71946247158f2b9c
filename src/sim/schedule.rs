//! One tick: its phases in order, and the clock on each.

use std::time::Instant;

use super::engine::detect_with;
use super::log;
use super::simulation::Simulation;
use crate::model::{Error, Now, TickStats, Workers};

/// Times phases back to back, so that they add up to the whole.
struct Stopwatch(Instant);

impl Stopwatch {
    fn lap(&mut self) -> u64 {
        let before = std::mem::replace(&mut self.0, Instant::now());
        (self.0 - before).as_nanos() as u64
    }
}

impl Simulation {
    /// Runs one tick, also past the scenario's end, and says what it cost and did.
    ///
    /// It fails if scripts or triggers outgrow a limit or a claim strategy names a route that does not exist.
    /// The simulation is then of no further use.
    pub fn step(&mut self) -> Result<TickStats, Error> {
        let step =
            |simulation: &mut Self| simulation.begin_tick().and_then(|()| simulation.end_tick());
        // One hand-over to the pool for the tick, rather than one for each pass.
        match self.chunks.shares(self.entities.len()) {
            true => self.workers().clone().install(|| step(self)),
            false => step(self),
        }
    }

    /// The simulation's own threads. Many steps inside one [`Workers::install`] are quicker than
    /// each handing itself over to them.
    pub fn workers(&self) -> &Workers {
        &self.chunks.workers
    }

    /// The half of a tick before anything moves. The audit looks in between the halves.
    pub(crate) fn begin_tick(&mut self) -> Result<(), Error> {
        self.stats = TickStats { tick: self.tick, ..TickStats::default() };
        self.out.events.clear();
        if self.tick == 1 {
            self.end_mass_claim();
        }
        self.out.events.append(&mut self.pending);
        let mut watch = Stopwatch(Instant::now());

        if !self.scenario.scripts.list.is_empty() || !self.out.events.is_empty() {
            self.run_scripts()?;
            log::sort_by_id(&mut self.out.events);
            self.stats.script_ns = watch.lap();
        }
        if !self.scenario.observers.is_empty() || !self.out.dirty.is_empty() {
            self.look();
            self.settle_status();
            self.stats.status_ns = watch.lap();
        }
        if self.claiming.has_agents() {
            self.release_routes();
            self.claim_routes()?;
            self.stats.claim_ns = watch.lap();
        }
        Ok(())
    }

    pub(crate) fn end_tick(&mut self) -> Result<TickStats, Error> {
        let (now, passes) = (self.now(), self.options.engine.passes());
        let first_moved = self.out.events.len();
        // Whatever is set going from here on first moves in the next tick.
        self.tick += 1;
        let mut watch = Stopwatch(Instant::now());

        if self.claiming.has_agents() {
            passes.patrol(self.pass(now));
            self.stats.patrol_ns = watch.lap();
        }
        let walked = first_moved..self.out.events.len();
        if !self.racing.vehicles.is_empty() {
            self.move_vehicles(now, &mut watch);
        }
        if !self.triggers.is_empty() {
            self.fire_triggers(now, walked)?;
            self.stats.trigger_ns = watch.lap();
        }
        log::sort_by_time(&mut self.out.events[first_moved..], now, &mut self.sorter);
        log::digest(&self.out.events, &mut self.events_hash, &mut self.stats);
        self.cue_scripts();
        self.stats.event_ns = watch.lap();

        self.stats.total_ns = self.stats.phases().map(|(_, nanoseconds)| nanoseconds).sum();
        self.stats.active = self.active;
        self.over = self.has_ended();
        Ok(self.stats)
    }

    fn move_vehicles(&mut self, now: Now, watch: &mut Stopwatch) {
        let (passes, plug_in) =
            (self.options.engine.passes(), self.options.detection.detector.clone());
        if plug_in.is_none() && !self.racing.closed {
            let detecting = passes.race(self.pass(now));
            let both = watch.lap();
            self.stats.detect_ns = (both as f64 * detecting) as u64;
            self.stats.drive_ns = both.saturating_sub(self.stats.detect_ns);
        } else {
            passes.drive(self.pass(now));
            self.stats.drive_ns = watch.lap();
        }
        if let Some(detector) = plug_in.filter(|_| !self.racing.closed) {
            detect_with(&*detector, self.pass(now));
        }
        self.settle_credits();
        self.stats.detect_ns += watch.lap();
    }

    pub(super) fn has_ended(&mut self) -> bool {
        let by_race = self.tick > 0 && self.scenario.ends_with_race();
        self.tick >= self.scenario.most_ticks() || by_race && self.race_is_over()
    }
}
