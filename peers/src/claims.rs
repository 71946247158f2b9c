//! The claim workloads: everyone claims in tick 0, and the claim phase of that tick is timed.

use std::sync::Arc;

use waybench::{Blueprint, Claims, Options, Simulation};

use crate::figures::Figure;
use crate::sides::OnRstar;
use crate::workloads::{Crowd, claimants};

const TURNS: usize = 21;
/// A side that has been timed for this long in all takes no more turns: in a crowd, rstar is slow.
const ENOUGH_NS: f64 = 12e9;

struct Competitor {
    work: String,
    size: u64,
    label: (&'static str, usize),
    world: String,
    costs: Vec<f64>,
}

/// `indexed`, `parallel` and rstar, against `indexed`.
pub fn strategies(crowd: Crowd, size: u64) -> Vec<Figure> {
    let sides = [("indexed", 1), ("parallel", rayon::current_num_threads()), ("rstar", 1)];
    take_turns(&mut sides.map(|side| competitor("claim", crowd, size, side)))
}

/// `indexed` on a crowd at one point, against a tenth of it, and against as many spread out.
pub fn spawn_point(size: u64) -> Vec<Figure> {
    let cases = [(Crowd::Spawn, size), (Crowd::Spawn, size / 10), (Crowd::Spread, size)];
    take_turns(&mut cases.map(|(crowd, size)| competitor("point", crowd, size, ("indexed", 1))))
}

fn competitor(workload: &str, crowd: Crowd, size: u64, label: (&'static str, usize)) -> Competitor {
    let work = format!("{workload}-{crowd:?}").to_lowercase();
    Competitor { work, size, label, world: claimants(size, crowd), costs: Vec::new() }
}

fn take_turns(competitors: &mut [Competitor]) -> Vec<Figure> {
    let mut digests = std::collections::HashMap::new();
    for _ in 0..TURNS {
        for Competitor { size, label: (name, threads), world, costs, .. } in &mut *competitors {
            let mut options = Options::default();
            options.threads = *threads;
            options.claims = match *name {
                _ if costs.iter().sum::<f64>() * *size as f64 > ENOUGH_NS => continue,
                "rstar" => Claims::new(name, OnRstar::default),
                _ => Claims::named(name).unwrap(),
            };
            let scenario = Arc::new(Blueprint::from_toml(world).unwrap().build().unwrap());
            let mut simulation = Simulation::new(scenario, &options).unwrap();
            costs.push(simulation.step().unwrap().claim_ns as f64 / *size as f64);
            let digest = simulation.digest();
            assert_eq!(
                *digests.entry(world.clone()).or_insert(digest),
                digest,
                "{name} grants otherwise"
            );
        }
    }
    let figure = |Competitor { work, size, label, costs, .. }: &Competitor| {
        Figure::new(work, *size, *label, costs, &competitors[0].costs)
    };
    competitors.iter().map(figure).collect()
}
