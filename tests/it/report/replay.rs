//! The recording, held against the run that it is of.

use std::collections::HashMap;

use serde_json::Value;
use waybench::{Blueprint, Options, Simulation};

use super::{list, numbers, results, yard};
use crate::support::{Sandbox, cells, number};

/// The rows of one of a track's lists, with the first `summed` columns added up.
fn rows(track: &Value, key: &str, width: usize, summed: usize) -> Vec<Vec<f64>> {
    let mut sums = vec![0.0; summed];
    sums[0] = numbers(&track["frames"])[0];
    let flat = track.get(key).map(numbers).unwrap_or_default();
    let row = |row: &[f64]| {
        sums.iter_mut().zip(row).for_each(|(sum, change)| *sum += change);
        [&sums, &row[summed..]].concat()
    };
    flat.chunks(width).map(row).collect()
}

/// In the user's coordinates, at each frame at which it was recorded.
fn places(replay: &Value, entity: &Value) -> HashMap<u32, [f64; 3]> {
    let (unit, origin) = (replay["unit"].as_f64().unwrap(), numbers(&replay["backdrop"]["origin"]));
    let mut places = HashMap::new();
    for track in list(&entity["tracks"]).iter().rev() {
        for [from, to] in rows(track, "poses", 5, 5).array_windows() {
            for frame in from[0] as u32..=to[0] as u32 {
                let part = (f64::from(frame) - from[0]) / (to[0] - from[0]);
                let along = |at: usize| from[at] + (to[at] - from[at]) * part;
                places.insert(frame, [0, 1, 2].map(|axis| along(axis + 1) * unit + origin[axis]));
            }
        }
    }
    places
}

fn word(replay: &Value, number: f64) -> &str {
    replay["words"][number as usize].as_str().unwrap()
}

#[test]
fn every_entity_is_drawn_where_and_as_it_was_in_every_tick() {
    let sandbox = Sandbox::new();
    for (input, blueprint) in [
        ("village --ticks 1500", Blueprint::open("village").unwrap().ticks(1500)),
        (
            "rally --vehicles 20 --ticks 1500",
            Blueprint::open("rally").unwrap().vehicle_count(20).ticks(1500),
        ),
        (
            "churn --agents 40 --routes 50 --ticks 25",
            Blueprint::open("churn").unwrap().agent_count(40).route_count(50).ticks(25),
        ),
    ] {
        sandbox.waybench(&format!("run {input} --out run --force --report")).exits(0);
        let replay = &results(&sandbox, "run")["replay"];
        let tolerance = replay["tolerance"].as_f64().unwrap() * 1.001;
        let drawn = list(&replay["entities"]).iter();
        let drawn: Vec<_> =
            drawn.map(|it| (places(replay, it), rows(&it["tracks"][0], "states", 3, 1))).collect();

        let mut simulation =
            Simulation::new(blueprint.build().unwrap(), &Options::default()).unwrap();
        while !simulation.is_over() {
            simulation.step().unwrap();
            let frame = simulation.tick();
            for id in simulation.entities() {
                let (state, (places, states)) = (simulation.state(id), &drawn[id.index()]);
                let close = places[&frame]
                    .iter()
                    .zip(state.position)
                    .all(|(a, b)| (a - b).abs() <= tolerance);
                assert!(close, "{input}, frame {frame}: {:?} for {state:?}", places[&frame]);
                let shown = states.iter().rfind(|row| row[0] <= frame.into()).unwrap();
                let route = state.route.map(|route| simulation.scenario().route_name(route));
                let look = &replay["looks"][shown[1] as usize];
                assert_eq!(word(replay, shown[2]), route.unwrap_or_default());
                assert_eq!(look["status"], state.status.name());
                assert_eq!(
                    look["progress"][1].as_i64(),
                    simulation.progress(id).map(|it| it.cur.into())
                );
            }
        }
    }
}

#[test]
fn a_racing_run_is_replayed_with_the_very_grants_that_it_made() {
    let sandbox = Sandbox::new();
    let run =
        "run village --claims faulty-race --threads 4 --ticks 1500 --trace --out run --report";
    assert!(sandbox.waybench(run).status < 2);
    let (replay, events) = (&results(&sandbox, "run")["replay"], sandbox.csv("run/events.csv"));
    for entity in list(&replay["entities"]) {
        let own =
            events.iter().filter(|it| it["entity"] == entity["name"] && it["event"] != "node");
        let recorded = rows(list(&entity["tracks"]).last().unwrap(), "events", 5, 1);
        let line = |row: &Vec<f64>| {
            format!("{} {} {}", row[0] - 1.0, word(replay, row[2]), word(replay, row[3]))
        };
        assert_eq!(recorded.iter().map(line).collect::<Vec<_>>(), cells(own, "tick event target"));
    }
    for route in list(&replay["routes"]) {
        let count = |kind| {
            events.iter().filter(|it| it["target"] == route["name"] && it["event"] == kind).count()
        };
        let states = rows(list(&route["tracks"]).last().unwrap(), "states", 2, 1);
        assert_eq!(states.last().unwrap()[1] as usize, count("claim") - count("release"));
    }
}

#[test]
fn a_million_entities_fit_in_ten_megabytes_with_everyone_in_a_listed_violation() {
    let sandbox = Sandbox::new();
    let run = "run million --routes 3000 --hold 0.02 --ticks 4 --claims faulty-starve";
    sandbox.waybench(&format!("{run} --out run --report")).exits(1);
    assert!(sandbox.read("run/report.html").len() < 10_000_000);

    let run = results(&sandbox, "run");
    let (replay, violations) = (&run["replay"], list(&run["violations"]));
    assert_eq!(numbers(&replay["entity_sample"]), [4000.0, 1e6]);
    assert!(violations.len() >= 1000);
    let entities = list(&replay["entities"]).iter();
    let by_name: HashMap<_, _> = entities.map(|it| (it["name"].as_str().unwrap(), it)).collect();
    for violation in violations.iter().filter(|it| it["rule"] == "queue-order") {
        let other = violation["detail"].as_str().unwrap().split('`').nth(1).unwrap();
        for name in [violation["entity"].as_str().unwrap(), other] {
            let frame = violation["tick"].as_u64().unwrap() as u32 + 1;
            assert!(places(replay, by_name[name]).contains_key(&frame), "{violation}");
        }
    }
}

#[test]
fn a_run_that_outgrows_the_page_is_thinned_and_then_cut_short() {
    let sandbox = yard();
    let run = "run yard.toml --vehicles 40 --laps 0 --tick-rate 1 --ticks 14000";
    sandbox.waybench(&format!("{run} --audit off --out run --report")).exits(0);
    assert!(sandbox.read("run/report.html").len() < 6_000_000);
    let replay = &results(&sandbox, "run")["replay"];
    assert_eq!(numbers(&replay["entity_sample"]), [12.0, 44.0]);
    assert!((5000..14_000).contains(&replay["followed_to"].as_u64().unwrap()));
}

#[test]
fn a_resumed_run_is_replayed_from_its_snapshot_even_if_it_saves_over_it() {
    let sandbox = yard();
    sandbox.waybench("run yard.toml --ticks 100 --save state --out first").exits(0);
    sandbox
        .waybench("run yard.toml --resume state --save state --trace --out run --report")
        .exits(0);
    let replay = &results(&sandbox, "run")["replay"];
    assert_eq!(numbers(&replay["frames"]), [100.0, 240.0]);
    let [x, ..] = places(replay, &replay["entities"][0])[&240];
    assert!((x - number(&sandbox.csv("run/entities.csv")[0], "x")).abs() < 0.01);
    assert_eq!(rows(&replay["routes"][0]["tracks"][0], "states", 2, 1), [[100.0, 1.0]]);
}

#[test]
fn an_entity_that_the_sample_leaves_out_can_be_asked_for() {
    let sandbox = Sandbox::new();
    let run = "run patrol --agents 9000 --routes 50 --ticks 2 --out run --force --report";
    let has = |options: &str| {
        sandbox.waybench(&format!("{run} {options}")).exits(0);
        list(&results(&sandbox, "run")["replay"]["entities"])
            .iter()
            .any(|it| it["name"] == "guard#77")
    };
    assert!(!has("") && has("--follow guard#77"));
    let said = sandbox.waybench(&format!("{run} --follow guard#9000")).exits(2).stderr;
    assert!(said.contains("there is no entity `guard#9000`"), "{said}");

    let scenario = r#"
    ticks = 2
    waypoints = { gate = [0, 0] }
    agents = [{ name = "g", count = 2, at = "gate", speed = 1 }]
    scripts = [{ on = { tick = 0 }, do = [{ action = "spawn", entity = "g", count = 1 }] }]"#;
    let run = "run s.toml --out spawns --report --follow g#2 --follow g#3";
    let said = sandbox.write("s.toml", scenario).waybench(run).exits(0).stderr;
    assert!(said.contains("`g#3` is not in the replay") && !said.contains("g#2"), "{said}");
}
