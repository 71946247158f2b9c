//! Strategies that panic, hang or grant what does not exist, and the exactness of expanded groups.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::Duration;

use super::claims::contention::Contention;
use super::{Campaign, Length, Pattern, PlugIn, WorkloadOptions, expand};
use crate::audit::AuditLevel;
use crate::claim::{ClaimStrategy, Grant, Grants, Promise, Round};
use crate::harness::interrupt::Interrupt;
use crate::harness::run::{HangPolicy, Run};
use crate::model::{EntityId, Features, Routes, Workers};
use crate::plugin::Claims;
use crate::results::{Output, Shard, ShardVerdict};
use crate::scenario::{Blueprint, Scenario};
use crate::sim::{Options, Simulation};

/// Sound on one thread. On more, it calls `fault` instead.
struct Broken {
    sound: Box<dyn ClaimStrategy>,
    fault: fn(&mut Grants),
}

impl ClaimStrategy for Broken {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        self.sound.load(routes, free, workers);
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        self.sound.release(routes, route);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        match round.workers.threads() {
            1 => self.sound.claim(round, grants),
            _ => (self.fault)(grants),
        }
    }
}

fn fails_as(name: &str, fault: fn(&mut Grants)) {
    let folder = tempfile::tempdir().unwrap();
    let broken = move || Broken { sound: Claims::default().make(), fault };
    let campaign = Campaign {
        plug_ins: vec![PlugIn::claims(Claims::new("broken", broken), None)],
        patterns: vec![Pattern::Contention(Contention::Spread)],
        threads: vec![1, 2],
        first_seed: 0,
        length: Length::Seeds(2),
        workloads: WorkloadOptions { agents: Some(8), ..WorkloadOptions::default() },
        audit: AuditLevel::Full,
        budget: Duration::MAX,
        timeout: Some(Duration::from_secs(if name == "hang" { 1 } else { 600 })),
        shard: Shard::WHOLE,
        output: Output::to(folder.path()),
        program: "mine".into(),
        interrupt: Interrupt::default(),
    };
    let summary = campaign.execute(|| {}).unwrap();
    assert_eq!(summary.verdict(), ShardVerdict::Failed);
    let failure = summary.repro.unwrap().failure;
    assert_eq!(failure.name(), name);
    let manifest = std::fs::read_to_string(folder.path().join("shard.json")).unwrap();
    assert!(manifest.contains(&failure.to_string()) && manifest.contains("--claims broken"));
    let rows = std::fs::read_to_string(folder.path().join("stress.csv")).unwrap();
    let rows: Vec<&str> = rows.lines().skip(1).collect();
    assert!(matches!(rows[..], [kept, bad] if kept.contains(",pass,") && bad.contains(name)));
    assert_eq!(rows[1].contains("raise --timeout"), name == "hang");
    Scenario::load(folder.path().join("repro.toml")).unwrap();
}

#[test]
fn a_panic_a_hang_and_a_bad_grant_are_failures_that_keep_the_rows() {
    fails_as("panic", |_| panic!("planted"));
    fails_as("bad-grant", |grants| grants.push(Grant::new(0, 99, 0)));
    fails_as("bad-grant", |grants| grants.push(Grant::new(0, 0, 0).preempting(EntityId(99))));
    fails_as("hang", |_| {
        loop {
            std::thread::park();
        }
    });
}

#[test]
fn a_case_with_its_groups_written_out_has_the_same_events() {
    let events = |mut simulation: Simulation| {
        let tick = |_| simulation.step().map(|_| simulation.events().to_vec()).unwrap();
        (0..20).flat_map(tick).collect::<Vec<_>>()
    };
    let options = Options { threads: 1, ..Options::default() };
    let workloads =
        WorkloadOptions { agents: Some(60), routes: Some(50), ..WorkloadOptions::default() };
    let patterns = Pattern::ALL.into_iter().filter(|it| matches!(it, Pattern::Contention(_)));
    let patterns = patterns.chain([Pattern::Colony; 3]);
    for (pattern, seed) in patterns.chain([Pattern::Contention(Contention::Swarm); 8]).zip(0..) {
        let case = workloads.cases(pattern, seed, Features::CLAIM_RULES).unwrap().remove(0);
        let mut toml = case.blueprint.to_table().into();
        for rewrite in [expand::add_frame, expand::agents, expand::routes] {
            rewrite(&mut toml, &case.scenario);
        }
        let written = Blueprint::from_toml(&toml.as_table().unwrap().to_string()).unwrap();
        let written = events(Simulation::new(written.build().unwrap(), &options).unwrap());
        let original = events(Simulation::new(case.scenario, &options).unwrap());
        assert!(
            !original.is_empty() && written.len() == original.len(),
            "{pattern:?}, seed {seed}"
        );
        written
            .iter()
            .zip(&original)
            .for_each(|(one, other)| assert_eq!(one, other, "{pattern:?}"));
    }
}

#[test]
fn a_hang_in_a_run_names_the_plug_in_and_the_tick() {
    static VERDICT: OnceLock<String> = OnceLock::new();
    let hang = |_: &mut Grants| {
        while VERDICT.get().is_none() {
            std::thread::sleep(Duration::from_millis(10));
        }
    };
    let claims =
        Claims::new("broken", move || Broken { sound: Claims::default().make(), fault: hang });
    let scenario = Blueprint::open("village").unwrap().ticks(1).build().unwrap();
    let mut run = Run::new(scenario).options(Options { claims, threads: 2, ..Options::default() });
    // A panic stands in for the end of the process.
    let exit = |error: &_| panic!("{}", VERDICT.get_or_init(|| format!("{error}")));
    run.on_hang = Some(HangPolicy { timeout: Some(Duration::from_millis(100)), exit });
    assert!(catch_unwind(AssertUnwindSafe(|| run.execute())).is_err());
    assert!(VERDICT.get().unwrap().starts_with("in tick 0, claim strategy `broken` hung"));
}

#[test]
fn a_random_route_that_is_too_short_does_not_end_the_campaign() {
    let supported =
        Features::CAPACITY | Features::TAGS | Features::SEARCH_RADIUS | Features::PRIORITY;
    let cases = WorkloadOptions::default().cases(Pattern::Rules, 0, supported).unwrap();
    assert!((1490..1500).contains(&cases.len()), "{}", cases.len());
}
