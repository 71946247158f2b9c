//! The worlds that the benchmarks time, and how each is brought to a steady state.

use std::sync::Arc;

use tempfile::NamedTempFile;
use waybench::{Blueprint, Engine, Options, Scenario, Simulation};

/// Long enough for the mass claim to be over, and for arrivals and crossings to spread over time.
const SETTLING_TICKS: u32 = 600;

/// The side of a square in which `agents` have 90 square units each.
pub fn side(agents: u64) -> f64 {
    (agents as f64 * 90.0).sqrt()
}

/// Where agents stand when they first claim.
#[derive(Clone, Copy, Debug)]
pub enum Crowd {
    /// All over the map.
    Spread,
    /// In a square of 20 units at the map's middle.
    Cluster,
    /// At the map's exact middle.
    Spawn,
}

/// TOML for agents at speeds of 2 to 5, with a route each of 4 nodes within 20 units. The agents'
/// table comes last, so a caller can append keys to it.
pub fn claimants(count: u64, crowd: Crowd) -> String {
    patrols(count, count, crowd)
}

/// [`agents`] with holds of 2 to 18 s, on any number of routes.
pub fn holders(count: u64, routes: u64) -> String {
    patrols(count, routes, Crowd::Spread) + "hold = [2, 18]\n"
}

fn patrols(count: u64, routes: u64, crowd: Crowd) -> String {
    let square = |low: f64, high: f64| format!("area = [[{low}, {low}], [{high}, {high}]]");
    let (map, middle) = (square(0.0, side(count)), side(count) / 2.0);
    let place = match crowd {
        Crowd::Spread => map.clone(),
        Crowd::Cluster => square(middle - 10.0, middle + 10.0),
        Crowd::Spawn => format!("at = [{middle}, {middle}]"),
    };
    format!(
        "[[routes]]\nname = 'block'\ncount = {routes}\n{map}\n\
         [[agents]]\nname = 'guard'\ncount = {count}\n{place}\nspeed = [2, 5]\n"
    )
}

/// [`claimants`], spread out.
pub fn agents(count: u64) -> String {
    claimants(count, Crowd::Spread)
}

/// The track CSV that `WAYBENCH_TRACK` names, or else the built-in circuit.
pub fn track() -> String {
    std::env::var("WAYBENCH_TRACK").unwrap_or_else(|_| "scenarios/circuit.csv".into())
}

/// An endless race on the [`track`], at speeds of 20 to 80 through 50 gates.
pub fn vehicles(count: u64) -> String {
    format!(
        "[race]\ntrack = '{}'\nlaps = 0\n[[vehicles]]\nname = 'car'\ncount = {count}\nspeed = [20, 80]\n",
        track()
    )
}

/// Half vehicles, half agents.
pub fn mixed(count: u64) -> String {
    vehicles(count / 2) + &agents(count / 2)
}

/// A world in its steady state, from which every case starts alike.
pub struct Settled {
    pub scenario: Arc<Scenario>,
    snapshot: NamedTempFile,
}

impl Settled {
    /// The next tick of a simulation that has just been started.
    pub const FIRST_TICK: u32 = SETTLING_TICKS + 1;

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

    /// A `threads` of 0 means one for each core.
    pub fn start(&self, engine: Engine, threads: usize) -> Simulation {
        let mut options = Options::default();
        (options.engine, options.threads) = (engine, threads);
        self.start_with(&options)
    }

    pub fn start_with(&self, options: &Options) -> Simulation {
        let mut simulation =
            Simulation::resume(Arc::clone(&self.scenario), options, self.snapshot.path()).unwrap();
        // Caches are not in a snapshot: the first tick rebuilds them.
        simulation.step().unwrap();
        simulation
    }
}
