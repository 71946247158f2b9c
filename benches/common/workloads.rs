//! The worlds that the benchmarks time, and how each is brought to a steady state.

use std::sync::Arc;

use tempfile::NamedTempFile;
use waybench::{Blueprint, Engine, Options, Scenario, Simulation};

/// Long enough for the mass claim to be over, and for arrivals and crossings to fall out of step.
const SETTLING_TICKS: u32 = 600;

/// The side of a square in which `agents` have 90 square units each.
pub fn side(agents: u64) -> f64 {
    (agents as f64 * 90.0).sqrt()
}

/// A route for each agent, of 4 nodes within 20 units, at speeds of 2 to 5. More keys for the agents
/// may follow.
pub fn agents(count: u64) -> String {
    let area = format!("[[0, 0], [{0}, {0}]]", side(count));
    format!(
        "[[routes]]\nname = 'block'\ncount = {count}\narea = {area}\n\
         [[agents]]\nname = 'guard'\ncount = {count}\narea = {area}\nspeed = [2, 5]\n"
    )
}

/// An endless race at speeds of 20 to 80 through 50 gates, on the built-in circuit or on the track
/// CSV that `WAYBENCH_TRACK` names.
pub fn vehicles(count: u64) -> String {
    let track = std::env::var("WAYBENCH_TRACK").unwrap_or_else(|_| "scenarios/circuit.csv".into());
    format!(
        "[race]\ntrack = '{track}'\nlaps = 0\n[[vehicles]]\nname = 'car'\ncount = {count}\nspeed = [20, 80]\n"
    )
}

/// Half of each.
pub fn mixed(count: u64) -> String {
    vehicles(count / 2) + &agents(count / 2)
}

/// A world in its steady state, from which every case starts alike.
pub struct Settled {
    scenario: Arc<Scenario>,
    snapshot: NamedTempFile,
}

impl Settled {
    pub fn new(toml: &str) -> Self {
        let scenario = Arc::new(Blueprint::from_toml(toml).unwrap().build().unwrap());
        let mut simulation = Simulation::new(Arc::clone(&scenario), &Options::default()).unwrap();
        while simulation.tick() < SETTLING_TICKS {
            simulation.step().unwrap();
        }
        let snapshot = NamedTempFile::new().unwrap();
        simulation.save(snapshot.path()).unwrap();
        Self { scenario, snapshot }
    }

    /// `threads` is 0 for one a core.
    pub fn start(&self, engine: Engine, threads: usize) -> Simulation {
        let mut options = Options::default();
        (options.engine, options.threads) = (engine, threads);
        let mut simulation =
            Simulation::resume(Arc::clone(&self.scenario), &options, self.snapshot.path()).unwrap();
        // Caches are not in a snapshot: the first tick rebuilds them.
        simulation.step().unwrap();
        simulation
    }
}
