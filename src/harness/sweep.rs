//! A grid of runs, into one CSV file.

use indexmap::IndexSet;

use super::grid::{axis_indices, axis_text};
use super::inputs::ScenarioNames;
use super::interrupt::Interrupt;
use super::run::{HangPolicy, Run};
use crate::audit::AuditLevel;
use crate::model::{Error, InputError, Simd};
use crate::plugin::{Claims, Detection, Pathfinding};
use crate::results::{Manifest, Shard, SweepFile};
use crate::scenario::{Blueprint, EntityKind};
use crate::sim::{Engine, Options};

const MAX_JOBS: u64 = 10_000_000;

/// Each combination of the axes is a job. Jobs are numbered like nested loops in field order.
pub(crate) struct SweepGrid {
    pub inputs: Vec<Blueprint>,
    /// If one of these three is empty, each scenario keeps its own count.
    pub agents: Vec<u64>,
    pub vehicles: Vec<u64>,
    pub routes: Vec<u64>,
    /// In place of `routes`.
    pub routes_per_agent: Option<f64>,
    pub engines: Vec<Engine>,
    pub simd: Vec<Simd>,
    pub claims: Vec<Claims>,
    pub detections: Vec<Detection>,
    pub pathfinders: Vec<Pathfinding>,
    /// Empty for one thread a core.
    pub threads: Vec<u64>,
    pub seeds: Seeds,
    pub audit: AuditLevel,
    pub on_hang: HangPolicy,
}

pub(crate) enum Seeds {
    Listed(Vec<u64>),
    /// This many, counting up from each scenario's own.
    Counted(u64),
}

/// A grid whose every scenario has been built once, so that bad input fails before the first run.
pub(crate) struct SweepPlan {
    grid: SweepGrid,
    /// Each input at each size, and its own seed.
    scenarios: Vec<(Blueprint, u64)>,
    pub manifest: Manifest,
    /// How many jobs there are, across all shards.
    jobs: u64,
    pub warnings: Vec<String>,
}

impl SweepPlan {
    pub fn new(grid: SweepGrid, shard: Shard) -> Result<Self, InputError> {
        let sizes =
            [&grid.agents, &grid.vehicles, &grid.routes].map(|axis| axis.len().max(1) as u64);
        let axes = sizes.into_iter().chain(grid.inner_axes());
        let jobs = axes.fold(grid.inputs.len() as u64, u64::saturating_mul);
        if jobs > MAX_JOBS {
            let error = InputError::new(format!("the grid has more than {MAX_JOBS} runs"));
            return Err(error.with_help("give fewer values, or fewer seeds"));
        }
        let (mut scenarios, mut contents, mut warnings) = (Vec::new(), Vec::new(), IndexSet::new());
        let mut names = ScenarioNames::default();
        for blueprint in &grid.inputs {
            let mut hash = xxhash_rust::xxh3::Xxh3::new();
            let mut name = String::new();
            for sized in grid.sizes_of(blueprint) {
                let scenario = sized.build()?;
                scenario.check_worth_running()?;
                hash.update(&scenario.fingerprint.whole.to_le_bytes());
                hash.update(&scenario.ticks.unwrap_or(0).to_le_bytes());
                warnings.extend(scenario.warnings().iter().cloned());
                warnings
                    .extend(Pathfinding::notice(&scenario).filter(|_| grid.pathfinders.len() > 1));
                name = scenario.name().into();
                scenarios.push((sized, scenario.seed()));
            }
            names.add(&name)?;
            contents.push(format!("{name} with content {:016x}", hash.digest()));
        }
        let manifest = grid.manifest(shard).with("scenario", contents.join(", "));
        Ok(Self { grid, scenarios, manifest, jobs, warnings: warnings.into_iter().collect() })
    }

    pub fn shard_jobs(&self) -> impl Iterator<Item = u64> {
        (0..self.jobs).filter(|&job| self.is_in_shard(job))
    }

    /// A workload is a scenario at one size and seed.
    pub fn is_in_shard(&self, job: u64) -> bool {
        let axes @ [seeds, ..] = self.grid.inner_axes();
        let ([seed, ..], scenario) = axis_indices(job, axes);
        job < self.jobs && self.manifest.shard.takes(scenario * seeds + seed as u64)
    }

    /// Runs this shard's jobs that `file` lacks, calling `on_row` after each. An interrupted run
    /// gets no row.
    pub fn complete(
        &self,
        file: &mut SweepFile,
        interrupt: &Interrupt,
        mut on_row: impl FnMut(),
    ) -> Result<(), Error> {
        for job in self.shard_jobs().take_while(|_| !interrupt.is_raised()) {
            if file.done().contains(&job) {
                continue;
            }
            let (run, routes, setting) = self.prepare(job)?;
            let summary =
                run.stop_on(interrupt.0.clone()).execute().map_err(|error| match error {
                    Error::PlugIn(fault) => Error::PlugIn(format!("{setting}: {fault}")),
                    other => other,
                })?;
            if !summary.interrupted {
                file.add(job, &summary, routes)?;
                on_row();
            }
        }
        Ok(())
    }

    /// The job's run, how many routes it has, and what tells it from the others in a message.
    fn prepare(&self, job: u64) -> Result<(Run, usize, String), InputError> {
        let grid = &self.grid;
        let ([seed, threads, pathfinder, detection, claims, simd, engine], scenario) =
            axis_indices(job, grid.inner_axes());
        let (blueprint, own_seed) = &self.scenarios[scenario as usize];
        let seed = match &grid.seeds {
            Seeds::Listed(seeds) => seeds[seed],
            Seeds::Counted(_) => own_seed.wrapping_add(seed as u64),
        };
        let options = Options {
            engine: grid.engines[engine],
            simd: grid.simd[simd],
            claims: grid.claims[claims].clone(),
            threads: grid.threads.get(threads).map_or(0, |&threads| threads as usize),
            detection: grid.detections[detection].clone(),
            pathfinding: grid.pathfinders[pathfinder].clone(),
            ..Options::default()
        };
        let scenario = blueprint.clone().seed(seed).build()?;
        let routes = scenario.maps[0].routes.len();
        let [agents, vehicles] =
            [EntityKind::Agent, EntityKind::Vehicle].map(|kind| scenario.count(kind));
        let (name, threads) = (scenario.name(), options.thread_count());
        let setting = format!(
            "job {job} (`{name}`, agents {agents}, vehicles {vehicles}, routes {routes}, seed {seed}, threads {threads})"
        );
        let mut run = Run::new(scenario).options(options).audit(grid.audit);
        run.on_hang = Some(grid.on_hang);
        Ok((run, routes, setting))
    }
}

impl SweepGrid {
    /// The lengths of the axes that cannot make a scenario invalid, innermost first.
    fn inner_axes(&self) -> [u64; 7] {
        let seeds = match &self.seeds {
            Seeds::Listed(seeds) => seeds.len(),
            Seeds::Counted(count) => *count as usize,
        };
        let (threads, detections) = (self.threads.len().max(1), self.detections.len());
        [
            seeds,
            threads,
            self.pathfinders.len(),
            detections,
            self.claims.len(),
            self.simd.len(),
            self.engines.len(),
        ]
        .map(|length| length as u64)
    }

    fn sizes_of(&self, blueprint: &Blueprint) -> Vec<Blueprint> {
        let agents = |blueprint: Blueprint, count| match self.routes_per_agent {
            Some(each) => blueprint
                .agent_count(count)
                .routes_for_agents(((count as f64 * each).round() as u64).max(1)),
            None => blueprint.agent_count(count),
        };
        let vary = |all: Vec<Blueprint>,
                    counts: &[u64],
                    set: &dyn Fn(Blueprint, u64) -> Blueprint| {
            let each = |one: Blueprint| counts.iter().map(move |&count| set(one.clone(), count));
            if counts.is_empty() { all } else { all.into_iter().flat_map(each).collect() }
        };
        let all = vary(vec![blueprint.clone()], &self.agents, &agents);
        let all = vary(all, &self.vehicles, &Blueprint::vehicle_count);
        vary(all, &self.routes, &Blueprint::route_count)
    }

    fn manifest(&self, shard: Shard) -> Manifest {
        let simd = self.simd.iter().map(|simd| format!("{simd:?}").to_lowercase());
        let manifest = Manifest::new("sweep", shard)
            .with("--agents", axis_text(&self.agents))
            .with("--vehicles", axis_text(&self.vehicles))
            .with("--routes", axis_text(&self.routes))
            .with("--engine", axis_text(self.engines.iter().map(|engine| engine.name())))
            .with("--simd", axis_text(simd))
            .with("--claims", axis_text(self.claims.iter().map(Claims::name)))
            .with("--threads", axis_text(&self.threads))
            .with("--detector", axis_text(self.detections.iter().map(Detection::name)))
            .with("--pathfinder", axis_text(self.pathfinders.iter().map(Pathfinding::name)))
            .with("--audit", self.audit.name());
        let manifest = match self.routes_per_agent {
            Some(each) => manifest.with("--routes-per-agent", each),
            None => manifest,
        };
        match &self.seeds {
            Seeds::Listed(seeds) => manifest.with("--seed", axis_text(seeds)),
            Seeds::Counted(count) => manifest.with("--seeds", count),
        }
    }
}
