//! The engines, strategies, audit and snapshots, held against each other on random worlds.
//!
//! `WAYBENCH_SEEDS=1000..5000 cargo test properties` tries other worlds than the usual ones.

mod dice;
mod odd;
mod scripts;
mod walls;
mod world;

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use waybench::{
    AuditLevel, Blueprint, Claims, Digest, Engine, Event, EventKind, Features, Options,
    Pathfinding, Run, Scenario, Simd, Simulation,
};

use self::dice::Dice;
use crate::support::Sandbox;

const TICKS: u32 = 80;

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("WAYBENCH_SEEDS") else { return 0..300 };
    let (first, end) = text.split_once("..").expect("WAYBENCH_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

fn options(engine: Engine, claims: &str, threads: usize, simd: Simd) -> Options {
    let mut options = Options::default();
    (options.engine, options.threads, options.simd) = (engine, threads, simd);
    options.claims = Claims::named(claims).unwrap();
    options
}

fn reference() -> Options {
    options(Engine::Reference, "scan", 1, Simd::Baseline)
}

/// With chunks so small that a small world is really shared among the threads.
fn batch(dice: &Dice, claims: &str) -> Options {
    let simd = dice.pick(&[Simd::Auto, Simd::Baseline]);
    let mut options = options(Engine::Batch, claims, dice.pick(&[1, 1, 2, 3]), simd);
    options.chunk_rows = dice.pick(&[1, 3, 8, 4096]);
    options
}

fn until(blueprint: &Blueprint, ticks: u32, options: Options) -> Run {
    Run::new(blueprint.clone().ticks(ticks.into()).build().unwrap()).options(options)
}

/// Fails on any violation.
#[track_caller]
fn audited(run: Run) -> (Vec<Event>, Digest) {
    let mut events = Vec::new();
    let run = run.audit(AuditLevel::Full);
    let summary = run.watch(|simulation, _| events.extend(simulation.events())).unwrap();
    assert_eq!(summary.violations, Some(0), "{:#?}", summary.first_violations.first());
    (events, summary.digest)
}

#[track_caller]
fn assert_same(found: &(Vec<Event>, Digest), expected: &(Vec<Event>, Digest)) {
    assert_eq!(found.0.iter().zip(&expected.0).find(|(one, other)| one != other), None);
    assert_eq!((found.0.len(), found.1), (expected.0.len(), expected.1));
}

fn check_world(dice: &Dice, sandbox: &Sandbox) -> Vec<Event> {
    let blueprint = Blueprint::open(sandbox.path("world.toml")).unwrap();
    let whole = |options| audited(until(&blueprint, TICKS, options));
    let expected = whole(reference());
    assert!(expected.0.is_sorted_by_key(|event| (event.time, event.tick)));

    for claims in ["indexed", "parallel"] {
        assert_same(&whole(batch(dice, claims)), &expected);
    }
    let mut other = batch(dice, dice.pick(&["mutex", "atomic"]));
    other.pathfinding = Pathfinding::named("astar").unwrap();
    whole(other);

    let mut engines = [reference(), batch(dice, "indexed")];
    engines.rotate_left(dice.pick(&[0, 1]));
    let ([before, after], snapshot) = (engines, sandbox.path("snapshot"));
    let (early, _) = audited(until(&blueprint, dice.roll(1..=TICKS), before).save(&snapshot));
    let (late, digest) = audited(until(&blueprint, TICKS, after).resume(&snapshot));
    assert_same(&([early, late].concat(), digest), &expected);
    expected.0
}

/// Returns each kind of event that was seen.
fn check_worlds(
    seeds: impl Iterator<Item = u64>,
    dice: fn(u64) -> Dice,
    mut write: impl FnMut(&Dice, &Sandbox) -> String,
) -> BTreeSet<&'static str> {
    let (mut seen, mut failed) = (BTreeSet::new(), Vec::new());
    for seed in seeds {
        let (dice, sandbox) = (dice(seed), Sandbox::new());
        let text = write(&dice, &sandbox);
        match catch_unwind(AssertUnwindSafe(|| check_world(&dice, &sandbox))) {
            Ok(events) => seen.extend(events.iter().map(|event| match event.kind {
                EventKind::Release { reason, .. } => reason.name(),
                EventKind::Status(status) => status.name(),
                kind => kind.name(),
            })),
            Err(_) => {
                println!("that was seed {seed}{}", if failed.is_empty() { ":\n" } else { "" });
                println!("{}", if failed.is_empty() { &text } else { "" });
                failed.push(seed);
            }
        }
    }
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    seen
}

#[test]
fn random_worlds_with_walls_give_one_result_and_no_violation() {
    let mut divided = 0;
    let seen = check_worlds(seeds().step_by(4), Dice::for_walls, |dice, sandbox| {
        let text = walls::write_walled_world(dice, sandbox);
        let scenario = Blueprint::open(sandbox.path("world.toml")).unwrap().build().unwrap();
        divided += u32::from(scenario.features().contains(Features::WALLS));
        text
    });
    assert!(divided > 5, "only {divided} maps were divided");
    let wanted = "claim node preempted map path unreachable arrive teleport trigger spawn inactive";
    assert!(wanted.split(' ').all(|kind| seen.contains(kind)), "{seen:?}");
}

#[test]
fn random_worlds_give_one_result_and_no_violation() {
    let seen = check_worlds(seeds(), Dice::new, world::write_world);

    let all = "claim node hold hidden flag removed script map start branch checkpoint lap finish \
               trigger interact arrive teleport reset active inactive spawn";
    assert_eq!(seen, all.split(' ').collect(), "the worlds must bring about every kind of event");
}

#[test]
fn odd_worlds_give_one_result_and_no_violation() {
    let mut shapes = Features::NONE;
    let seen = check_worlds(seeds().step_by(2), Dice::at_any_scale, |dice, sandbox| {
        let text = odd::write_odd_world(dice, sandbox);
        shapes |= Scenario::load(sandbox.path("world.toml")).unwrap().features();
        text
    });
    assert!(shapes.contains(Features::SHAPES));
    assert!("branch checkpoint lap finish trigger".split(' ').all(|it| seen.contains(it)));
}

#[test]
fn every_runs_own_log_passes_the_log_audit() {
    let (mut judged, mut failed) = (0, Vec::new());
    for seed in seeds().step_by(3) {
        let sandbox = Sandbox::new();
        let text = match seed % 4 {
            0 => walls::write_walled_world(&Dice::for_walls(seed), &sandbox),
            1 => world::write_world(&Dice::new(seed), &sandbox),
            _ => odd::write_odd_world(&Dice::at_any_scale(seed), &sandbox),
        };
        sandbox.write("world.toml", format!("ticks = {TICKS}\n{text}"));
        sandbox.waybench("run world.toml --trace --audit off --threads 1 --out out").exits(0);
        let against: &[_] = match text.contains("[race]") {
            true => &["--scenario world.toml", "--scenario world.toml --order-only"],
            false => &[""],
        };
        for (at, flags) in against.iter().enumerate() {
            let ended = sandbox.waybench(&format!("audit out/events.csv {flags}"));
            match ended.status {
                0 => judged += usize::from(at == 0),
                // Nothing was claimed or crossed.
                3 => {}
                _ => failed.push(format!("seed {seed} {flags}: {}{}", ended.stdout, ended.stderr)),
            }
        }
    }
    assert!(failed.is_empty(), "{}", failed.join("\n"));
    assert!(judged > seeds().count() / 6, "only {judged} logs were judged");
}

#[test]
fn counts_that_fill_no_whole_vector_or_chunk_give_one_result() {
    let chunk = Options::default().chunk_rows as u64;
    for count in [1, 7, 9, 63, 65, chunk - 1, chunk + 1, 4 * chunk + 13] {
        let blueprint = Blueprint::open("default").unwrap().tick_rate(2.0).hold([1.0, 3.0]);
        let blueprint = blueprint.agent_count(count).vehicle_count(count).route_count(count);
        let run = |engine, threads, simd| {
            audited(until(&blueprint, 12, options(engine, "indexed", threads, simd)))
        };
        let expected = run(Engine::Reference, 1, Simd::Baseline);
        assert!(expected.0.iter().any(|event| event.kind.name() == "checkpoint"));
        assert_same(&run(Engine::Batch, 1, Simd::Baseline), &expected);
        assert_same(&run(Engine::Batch, 3, Simd::Auto), &expected);
    }
}

#[test]
fn what_leaves_the_plane_of_a_flat_world_gives_one_result() {
    let race = r#"
        checkpoints = [{ name = "a", at = [30, 0], radius = 2, normal = NORMAL }, { name = "b", at = [60, 0], radius = 2 }]
        race = { lap = ["b", "a"], rolling_start = "a" }
        vehicles = [{ name = "car", speed = 20 }, { name = "player", external = true, at = [0, 0] }]
        routes = [{ name = "r", nodes = [[0, 0, 0.0], [1, 1, NODE]] }]
        agents = [{ name = "a", at = [0, 0], speed = 30 }]"#;
    for (normal, node) in [("[1, 0]", "0.0"), ("[1, 0, 1]", "0.0"), ("[1, 0]", "-0.0")] {
        let text = race.replace("NORMAL", normal).replace("NODE", node);
        let digests = [Engine::Reference, Engine::Batch].map(|engine| {
            let scenario = Blueprint::from_toml(&text).unwrap().build().unwrap();
            let mut world =
                Simulation::new(scenario, &options(engine, "scan", 1, Simd::Auto)).unwrap();
            let player = world.entity("player").unwrap();
            let mut tick = |height| {
                world.supply_pose(player, [1.0, 1.0, height], [0.0, 0.0, 0.0, 1.0]).unwrap();
                [(); 3].map(|()| world.step().map(|_| world.digest()).unwrap())
            };
            [5.0, -0.0, 0.0, -2.0].map(&mut tick)
        });
        assert_eq!(digests[0], digests[1], "{normal} {node}");
    }
}
