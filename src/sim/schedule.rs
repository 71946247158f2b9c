//! One tick: its phases in order, and the timing of each.

use std::mem::take;

use super::engine::Pass;
use super::events;
use super::motion::MoveContext;
use super::simulation::Simulation;
use super::state::SimState;
use super::stopwatch::Stopwatch;
use crate::model::{Agent, Error, MoveOrder, Phase, TickError, TickStats, Workers};

impl Simulation {
    /// Runs one tick, also past the scenario's end, and says what it cost and did.
    ///
    /// It fails if scripts or triggers exceed a limit, or a plug-in names a route or a cell that
    /// does not exist. The simulation is then of no further use.
    pub fn step(&mut self) -> Result<TickStats, Error> {
        let step =
            |simulation: &mut Self| simulation.begin_tick().and_then(|()| simulation.end_tick());
        // Enter the thread pool once for the tick, rather than once for each pass.
        let stepped = match self.state.cx.chunks.is_parallel(self.state.entities.len()) {
            true => self.workers().clone().install(|| step(self)),
            false => step(self),
        };
        stepped.map_err(TickError::into_error)
    }

    /// The simulation's own threads. Many steps inside one [`Workers::install`] are quicker than
    /// each entering the pool by itself.
    pub fn workers(&self) -> &Workers {
        self.state.cx.workers()
    }

    /// The half of a tick before anything moves. The audit runs between the halves.
    pub(crate) fn begin_tick(&mut self) -> Result<(), TickError> {
        let Self { state, scripting, options, pending, stats, .. } = self;
        *stats = TickStats { tick: state.cx.tick, ..TickStats::default() };
        state.out.events.clear();
        state.out.credits.clear();
        state.out.turns.clear();
        state.out.counters.reset();
        // Every agent claims in tick 0. Few later ticks need buffers so large, so free their pages.
        if state.cx.tick == 1 {
            state.out.events = Vec::new();
            state.claiming.shrink();
            state.reserve();
        }
        state.out.events.append(pending);
        let mut stopwatch = Stopwatch::start(options.reads_cpu_clock);

        if !state.cx.scenario.scripts.list.is_empty() || !state.out.events.is_empty() {
            scripting.run(state)?;
            events::sort_by_id(&mut state.out.events);
            stopwatch.lap(stats, Phase::Script);
        }
        let SimState { cx, entities, out, statuses, claiming, pathing, triggers, .. } = state;
        if !cx.scenario.observers.is_empty() || !out.dirty.is_empty() {
            statuses.update(cx, entities, out, claiming, triggers);
            stopwatch.lap(stats, Phase::Status);
        }
        if claiming.has_agents() {
            claiming.run(cx, entities, out, stats).map_err(TickError::PlugIn)?;
            stopwatch.lap(stats, Phase::Claim);
        }
        if let Some(pathing) = pathing {
            pathing.run(cx, entities, out, stats)?;
            stopwatch.lap(stats, Phase::Path);
        }
        stopwatch.stop(stats);
        Ok(())
    }

    pub(crate) fn end_tick(&mut self) -> Result<TickStats, TickError> {
        let Self { state, scripting, options, stats, .. } = self;
        let SimState { cx, entities, out, statuses, claiming, pathing, racing, triggers } = state;
        let (now, first_moved) = (cx.now(), out.events.len());
        // Whatever is started from here on first moves in the next tick.
        cx.tick += 1;
        let mut stopwatch = Stopwatch::start(options.reads_cpu_clock);

        if claiming.has_agents() {
            let paths = pathing.as_ref().and_then(|pathing| pathing.in_use(cx));
            let notes_turns = options.notes_turns || !triggers.is_empty();
            let context =
                MoveContext { paths: paths.as_ref(), notes_turns, ..racing.move_context(cx, now) };
            cx.passes.patrol(Pass::new(cx, entities, out), &context);
            stopwatch.lap(stats, Phase::Patrol);
        }

        if racing.vehicle_count() > 0 {
            let detector = options.detection.detector();
            let detecting = racing.drive(cx, entities, out, now, detector.is_none());
            stopwatch.lap(stats, Phase::Drive);
            stats.detect_ns = (stats.drive_ns as f64 * detecting) as u64;
            stats.drive_ns = stats.drive_ns.saturating_sub(stats.detect_ns);
            racing.detect(cx, entities, out, now, &options.detection);
            stopwatch.lap(stats, Phase::Detect);
        }
        if !triggers.is_empty() {
            triggers.fire(cx, entities, out, now)?;
            stopwatch.lap(stats, Phase::Trigger);
        }
        out.sort_by_time(first_moved, now);
        events::digest(&mut out.events, &mut self.events_hash, stats);
        scripting.cue(cx, &out.events);
        stopwatch.lap(stats, Phase::Event);
        stopwatch.stop(stats);

        stats.total_ns = stats.phases().map(|(_, nanoseconds)| nanoseconds).sum();
        stats.exact_tests = take(&mut out.exact_tests);
        stats.active = statuses.active();
        self.over = self.has_ended();
        Ok(self.stats)
    }

    pub(super) fn has_ended(&mut self) -> bool {
        let SimState { cx, entities, racing, .. } = &mut self.state;
        if cx.tick > 0 && cx.scenario.ends_with_arrivals() {
            let mut agents = entities.world.query_mut::<&Agent>().into_iter();
            if !agents.any(|agent| matches!(agent.locomotion.order, MoveOrder::Going(_))) {
                return true;
            }
        }
        let mut race_is_over = || {
            racing.is_closed()
                || !self.scripting.will_spawn_vehicles(cx) && racing.is_over(cx, entities)
        };
        cx.tick >= cx.scenario.most_ticks()
            || cx.tick > 0 && cx.scenario.ends_with_race() && race_is_over()
    }
}
