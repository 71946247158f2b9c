//! The claim workloads. A side's time is that of the claim phase, over the grants made in it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use waybench::{Blueprint, Digest, EntityKind, Options, Scenario, Simulation};

use crate::figures::Figure;
use crate::strategies;
use crate::workloads::{Crowd, Settled, claimants, holders};

const TURNS: usize = 21;
/// A side that has been timed for this long in all takes no more turns: some are slow in a crowd.
const ENOUGH_NS: u64 = 3_000_000_000;
const STEADY_TICKS_A_TURN: usize = 60;
/// A side with no index sits out if more pairs of an agent and a route than this can be tested.
const MOST_PAIRS: usize = 200_000_000;

struct Competitor {
    work: String,
    label: (&'static str, usize),
    scenario: Arc<Scenario>,
    options: Options,
    /// Has the strategy's own time, if the engine's is left out.
    clock: Option<Arc<AtomicU64>>,
    /// The time and the grants of each turn.
    turns: Vec<(u64, u64)>,
    digest: Option<Digest>,
}

impl Competitor {
    fn new(work: &str, scenario: &Arc<Scenario>, label: (&'static str, usize)) -> Self {
        let bare = label.0.strip_prefix("bare ");
        let (clock, mut options) = (bare.map(|_| Arc::default()), Options::default());
        options.claims = strategies::named(bare.unwrap_or(label.0), clock.clone());
        options.threads = label.1;
        let (work, scenario) = (work.to_lowercase(), Arc::clone(scenario));
        Self { work, label, scenario, options, clock, turns: Vec::new(), digest: None }
    }

    fn take_turn(&mut self, simulation: &mut Simulation, ticks: usize) {
        let own_time = || self.clock.as_ref().map(|clock| clock.swap(0, Relaxed));
        own_time();
        let (mut time, mut grants) = (0, 0);
        simulation.workers().clone().install(|| {
            for _ in 0..ticks {
                let stats = simulation.step().unwrap();
                (time, grants) = (time + stats.claim_ns, grants + stats.grants);
                if simulation.is_over() {
                    break;
                }
            }
        });
        self.turns.push((own_time().unwrap_or(time), grants));
    }

    fn costs(&self) -> Vec<f64> {
        self.turns.iter().map(|&(time, grants)| time as f64 / grants as f64).collect()
    }
}

/// Everyone claims in tick 0. The grid sits out a large crowd, which takes it minutes.
pub fn mass(crowd: Crowd, size: u64) -> Vec<Figure> {
    let (work, scenario) = (format!("claim-{crowd:?}"), build(&claimants(size, crowd)));
    let parallel = ("parallel", rayon::current_num_threads());
    let grid = matches!(crowd, Crowd::Spread).then_some(("grid", 1));
    let sides = [("indexed", 1), parallel, ("kiddo", 1), ("rstar", 1)].into_iter().chain(grid);
    let sides = sides.map(|side| Competitor::new(&work, &scenario, side));
    whole_runs(&mut sides.collect::<Vec<_>>(), TURNS)
}

/// `indexed` on a crowd at one point, against a tenth of it, and against as many spread out.
pub fn spawn_point(size: u64) -> Vec<Figure> {
    let cases = [(Crowd::Spawn, size), (Crowd::Spawn, size / 10), (Crowd::Spread, size)];
    let mut competitors = cases.map(|(crowd, size)| {
        let scenario = build(&claimants(size, crowd));
        Competitor::new(&format!("point-{crowd:?}"), &scenario, ("indexed", 1))
    });
    whole_runs(&mut competitors, TURNS)
}

/// A few agents release and claim in each tick.
pub fn steady(agents: u64, routes: u64) -> Vec<Figure> {
    let settled = Settled::new(&format!("ticks = 1_000_000\n{}", holders(agents, routes)));
    let (work, sides) = match routes < agents {
        true => ("steady-scarce", ["indexed", "bare list", "list", "scan"]),
        false => ("steady-ample", ["indexed", "bare grid", "grid", "kiddo"]),
    };
    let mut competitors = sides.map(|name| Competitor::new(work, &settled.scenario, (name, 1)));
    let mut simulations = competitors.each_ref().map(|side| settled.start_with(&side.options));
    for _ in 0..TURNS {
        for (competitor, simulation) in competitors.iter_mut().zip(&mut simulations) {
            // The other sides have emptied the caches.
            (0..STEADY_TICKS_A_TURN).for_each(|_| _ = simulation.step().unwrap());
            competitor.take_turn(simulation, STEADY_TICKS_A_TURN);
        }
    }
    for (competitor, simulation) in competitors.iter_mut().zip(&simulations) {
        competitor.digest = Some(simulation.digest());
    }
    figures(&competitors)
}

/// Every exact strategy, on the whole of each built-in scenario and stress pattern that has claims.
pub fn everywhere() -> Vec<Figure> {
    let built_in = ["default", "patrol", "scarce", "crowd", "churn", "open-world", "village"];
    let built_in = built_in.map(|name| (name.into(), Arc::new(Scenario::load(name).unwrap())));
    let million = Blueprint::open("million").unwrap().ticks(1).build().unwrap();
    let patterns = waybench::stress_scenarios().map(|(name, it)| (format!("stress-{name}"), it));
    let scenarios = built_in.into_iter().chain([("million".into(), million.into())]);
    let contest = |(work, scenario): (String, Arc<Scenario>)| {
        let routes = scenario.routes().len();
        let is_small = scenario.count(EntityKind::Agent).min(routes) * routes <= MOST_PAIRS;
        let sides = ["indexed", "parallel", "grid", "kiddo", "list", "scan"].into_iter();
        let sides = sides.filter(|&name| is_small || !matches!(name, "list" | "scan"));
        let sides = sides.filter(|&name| (name, &*work) != ("grid", "crowd"));
        let sides = sides.map(|name| Competitor::new(&work, &scenario, (name, 1)));
        whole_runs(&mut sides.collect::<Vec<_>>(), 9)
    };
    scenarios.chain(patterns).flat_map(contest).collect()
}

fn build(toml: &str) -> Arc<Scenario> {
    Arc::new(Blueprint::from_toml(toml).unwrap().ticks(1).build().unwrap())
}

fn whole_runs(competitors: &mut [Competitor], turns: usize) -> Vec<Figure> {
    for _ in 0..turns {
        for side in &mut *competitors {
            if side.turns.iter().map(|turn| turn.0).sum::<u64>() < ENOUGH_NS {
                let mut simulation = Simulation::new(side.scenario.clone(), &side.options).unwrap();
                side.take_turn(&mut simulation, usize::MAX);
                side.digest.get_or_insert_with(|| simulation.digest());
            }
        }
    }
    figures(competitors)
}

/// Panics unless each side has made the first one's grants: for kiddo, about as many.
fn figures(competitors: &[Competitor]) -> Vec<Figure> {
    let (first, grants) = (&competitors[0], |side: &Competitor| side.turns[0].1);
    let figure = |side: &Competitor| {
        let agrees = match side.label.0 {
            "kiddo" => grants(side).abs_diff(grants(first)) <= grants(first) / 100,
            _ => side.digest == first.digest || !Arc::ptr_eq(&side.scenario, &first.scenario),
        };
        assert!(agrees, "{} grants otherwise on {}", side.label.0, side.work);
        let size = side.scenario.count(EntityKind::Agent) as u64;
        Figure::new(&side.work, size, side.label, &side.costs(), &first.costs())
    };
    competitors.iter().map(figure).collect()
}
