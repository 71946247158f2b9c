//! The work that a tick does: its counts, and scripts that take shortcuts in large worlds.

#[path = "../../benches/common/growth.rs"]
mod growth;

use std::time::Duration;

use waybench::{
    Blueprint, ClaimStrategy, Claims, Detection, Detector, Grants, Options, Output, Promise, Round,
    Routes, Run, Summary, Sweeps, Workers,
};

use crate::support::{Sandbox, cells, number};

#[test]
fn each_count_is_of_the_ticks_own_events() {
    let sandbox = Sandbox::new();
    sandbox.waybench("run churn --agents 400 --routes 300 --ticks 400 --trace --out o").exits(0);
    let (ticks, events) = (sandbox.csv("o/ticks.csv"), sandbox.csv("o/events.csv"));
    for (column, kinds) in [
        ("releases", &["release"][..]),
        ("spawns", &["spawn"]),
        ("status_changes", &["status"]),
        ("arrivals", &["node", "arrive"]),
    ] {
        let mut expected = vec![0.0; ticks.len()];
        let counted = events.iter().filter(|event| kinds.contains(&&*event["event"]));
        counted.for_each(|event| expected[number(event, "tick") as usize] += 1.0);
        assert!(expected.iter().any(|&count| count > 0.0), "{column}");
        assert_eq!(Vec::from_iter(ticks.iter().map(|it| number(it, column))), expected, "{column}");
    }
    if cfg!(target_os = "linux") {
        let peak = number(&sandbox.csv("o/summary.csv")[0], "peak_memory_bytes");
        assert!((1e6..1e9).contains(&peak), "{peak}");
    }
}

#[test]
fn the_reference_engine_tests_every_vehicle_and_the_batch_engine_few() {
    let sandbox = Sandbox::new();
    let [reference, batch] = ["reference", "batch"].map(|engine| {
        let command =
            format!("run race --vehicles 50 --ticks 300 --engine {engine} --out {engine}");
        sandbox.waybench(&command).exits(0);
        let ticks = sandbox.csv(&format!("{engine}/ticks.csv"));
        ["exact_tests", "checkpoints"]
            .map(|it| ticks.iter().map(|row| number(row, it)).sum::<f64>())
    });
    assert_eq!(reference[0], 15_000.0);
    assert!(batch[1] > 0.0 && (batch[1]..1500.0).contains(&batch[0]), "{batch:?}");
}

/// Grants and credits nothing. It declares some counters, and uses `seen`.
struct Counting(&'static [&'static str]);

impl ClaimStrategy for Counting {
    fn promise(&self) -> Promise {
        Promise::Exact
    }

    fn load(&mut self, _: &Routes, _: &[bool], _: &Workers) {}

    fn release(&mut self, _: &Routes, _: usize) {}

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        round.queue.iter().for_each(|_| grants.count("seen", 1));
        if round.queue.len() == 4 {
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    fn counters(&self) -> Vec<String> {
        self.0.iter().map(|&name| name.into()).collect()
    }
}

impl Detector for Counting {
    fn detect(&self, chunk: &mut Sweeps<'_>) {
        chunk.count("seen", chunk.len() as u64);
    }

    fn counters(&self) -> Vec<String> {
        ClaimStrategy::counters(self)
    }
}

fn count(sandbox: &Sandbox, names: &'static [&'static str]) -> Result<Summary, waybench::Error> {
    let world = "ticks = 3
        routes = [{ name = 'r', nodes = [[0, 0]] }]
        agents = [{ name = 'a', count = 2, speed = 1 }]
        checkpoints = [{ name = 'A', at = [90, 0], radius = 1 }, { name = 'B', at = [0, 90], radius = 1 }]
        race = { lap = ['A', 'B'] }
        vehicles = [{ name = 'v', count = 50, speed = 1 }]
        scripts = [{ on = { tick = 1, every = 1 }, do = [{ action = 'spawn', entity = 'a' }] }]";
    let mut options = Options::default();
    (options.threads, options.chunk_rows) = (2, 4);
    options.claims = Claims::new("mine", move || Counting(names));
    options.detection = Detection::new("mine", Counting(names));
    let run = Run::new(Blueprint::from_toml(world)?.build()?).options(options);
    run.output(Output::to(sandbox.path("o"))).execute()
}

#[test]
fn a_plug_ins_counters_are_columns_and_its_sleep_is_no_processor_time() {
    let sandbox = Sandbox::new();
    let slowest = count(&sandbox, &["unused", "seen"]).unwrap().slowest_tick;
    let counted = cells(&sandbox.csv("o/ticks.csv"), "claims_seen claims_unused detector_seen");
    assert_eq!(counted, ["2 0 50", "3 0 50", "4 0 50"]);
    assert!(slowest.total_ns >= 100_000_000);
    assert!(!cfg!(unix) || (1..50_000_000).contains(&slowest.cpu_ns), "{slowest:?}");
}

#[test]
fn a_counter_that_cannot_be_a_column_is_refused() {
    for (names, complaint) in [
        (&["other"][..], "counted \"seen\", which its `counters` does not name"),
        (&["seen", "a,b"], "\"a,b\""),
        (&["seen", "seen"], "a name of its own"),
    ] {
        let error = count(&Sandbox::new(), names).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

/// At this size, each of them reaches its trees, pruned lists and changes in place.
#[test]
fn large_scripted_worlds_keep_their_digests_and_pass_the_audit() {
    let sandbox = Sandbox::new();
    let generated = growth::SCENARIOS.map(|(_, text)| text(1000, &sandbox.path("")));
    let run = |text: &str| {
        let summary = Run::new(Blueprint::from_toml(text).unwrap().build().unwrap()).execute();
        let Summary { digest, violations, first_violations, .. } = summary.unwrap();
        assert_eq!(violations, Some(0), "{first_violations:?}");
        digest.to_string()
    };
    let texts = generated.iter().map(String::as_str).chain([include_str!("../market.toml")]);
    // These are the first release's.
    let digests = [
        "v1-f83572de7838146c",
        "v1-f55d016bb05bd040",
        "v1-c3770a8457d79cc6",
        "v1-0284d000cf199e71",
        "v1-0e9875266b9529d5",
        "v1-ee5cab85b1d1ede8",
        "v1-e4ee3b7089d2c892",
        "v1-331eb59446bde112",
        "v1-2cba9f72c6542289",
        "v1-df92d77f8c0218e9",
        "v1-4b540f129a68017d",
        "v1-2d815fd73de3982d",
    ];
    assert_eq!(Vec::from_iter(texts.map(run)), digests);
}

#[test]
fn interactions_among_many_are_within_the_limit_on_script_work() {
    for (_, text) in &growth::SCENARIOS[..2] {
        let scenario = Blueprint::from_toml(&text(20_000, ".".as_ref())).unwrap().build().unwrap();
        assert_eq!(Run::new(scenario).execute().unwrap().violations, Some(0));
    }
}
