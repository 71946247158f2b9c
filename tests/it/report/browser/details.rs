//! From a run's page to one vehicle, one violation or one tick.

use super::{NONE, find, go_to_tick, open, painted, tick};
use crate::report::chromium::Chromium;
use crate::report::yard;
use crate::support::{Sandbox, number};

/// `1:02.500`.
fn race_time(seconds: f64) -> String {
    format!("{}:{:06.3}", (seconds / 60.0).floor(), seconds % 60.0)
}

#[test]
fn any_vehicle_has_its_rank_laps_and_splits() {
    let Some(browser) = &mut Chromium::start() else { return };
    let sandbox = Sandbox::new();
    let scenario = r#"
    tick_rate = 10
    checkpoints = [{ name = "a", at = [0, 0], radius = 3 }, { name = "b", at = [40, 0], radius = 3 }]
    race = { lap = ["b", "a"], laps = 7 }
    vehicles = [{ name = "Car", count = 250, speed = [30, 60] }]"#;
    sandbox.write("s.toml", scenario).waybench("run s.toml --out run --report").exits(0);
    open(browser, &sandbox, "run");
    let standing = &sandbox.csv("run/standings.csv")[229];
    let name = &standing["vehicle"];
    let splits = sandbox.csv("run/splits.csv").into_iter().filter(|it| it["vehicle"] == *name);
    let splits = Vec::from_iter(splits);
    let assert_has_splits = |browser: &mut Chromium, within: &str| {
        let rows = format!("$$('{within} .splits tr:has(td)').map((it) => it.innerText)");
        let rows: Vec<String> = serde_json::from_value(browser.value(&rows)).unwrap();
        assert_eq!(rows.len(), 14);
        for (row, split) in rows.iter().zip(&splits) {
            let start = format!("{}\t{}\t", split["checkpoint"], race_time(number(split, "time")));
            let end = format!("\t+{:.3}", number(split, "gap"));
            assert!(row.starts_with(&start) && row.ends_with(&end), "{row} for {split:?}");
        }
        let last_lap = race_time(number(&splits[13], "time") - number(&splits[11], "time"));
        let laps = browser.text(&format!("{within} .lap-list"));
        assert!(laps.ends_with(&format!("L7 {last_lap}")), "{laps}");
    };

    find(browser, &format!("  {} ", name.to_uppercase()));
    assert_eq!(browser.text(".inspector h3"), *name);
    assert_eq!(browser.text(".result b"), "230 of 250");
    assert_has_splits(browser, ".inspector");

    browser.type_in("section:has(.standings) input", &format!(" {}", name.to_lowercase()));
    assert_eq!(browser.text(".standings td"), "230");
    browser.click(".standings [aria-expanded]");
    assert_has_splits(browser, ".standings");

    browser.double_click("canvas", [0.1, 0.1]);
    browser.click(".zoom button");
    assert_eq!(browser.text(".inspector h3"), *name);
    find(browser, "van");
    assert_eq!(browser.text("search p"), "The run has no entity van.");
    find(browser, "car");
    assert_eq!(browser.text(".inspector h3"), "Car#0");

    let flag = scenario.replace("laps = 7", "laps = 7, ends = 'flag'");
    sandbox.write("s.toml", flag).waybench("run s.toml --out flag --report").exits(0);
    open(browser, &sandbox, "flag");
    let last = sandbox.csv("flag/standings.csv").pop().unwrap();
    find(browser, &last["vehicle"]);
    let behind = format!("+{} laps", 7.0 - number(&last, "laps"));
    assert!(browser.text(".result").contains(&behind), "{last:?}");
    assert_eq!(browser.complaints(), NONE);
}

#[test]
fn a_violation_explains_itself_and_the_time_bar_marks_the_unlisted_too() {
    let Some(browser) = &mut Chromium::start() else { return };
    let sandbox = Sandbox::new();
    // The world is far wider than the way to either node.
    let scenario = r#"
    ticks = 1500
    waypoints = { edge = [900, 900] }
    agents = [{ name = "a", at = [0, 0], speed = 0, hold = 0.01 }]
    routes = [
      { name = "near", nodes = [[1, 1]] },
      { name = "far", nodes = [[-2, 3]] },
    ]"#;
    let run = "run s.toml --claims faulty-farthest --out run --report";
    sandbox.write("s.toml", scenario).waybench(run).exits(1);
    open(browser, &sandbox, "run");
    let card = browser.text(".incident");
    assert!(card.contains("though a node that is nearer, or wins the tie,"), "{card}");
    assert!(card.contains("is 3.61 away, and node 0 of near was free at 1.41\n"), "{card}");
    let labels = painted(browser);
    let [granted, due] = ["granted, 3.61 away", "on offer, 1.41 away"].map(|text| labels[text]);
    assert!((granted[1] - due[1]).abs() > 200.0, "{labels:?}");

    let ends = "$$('.scrubber i').map((it) => Number(it.style.getPropertyValue('--to')))";
    assert_eq!(browser.value(ends), serde_json::json!([1]));
    assert!(card.contains("1 of 1,000 listed"), "{card}");

    let tie = scenario.replace("1, 1", "0.7, 0.1").replace("-2, 3", "0.5, 0.5");
    sandbox.write("s.toml", tie).waybench(&format!("{run} --force --ticks 1")).exits(1);
    open(browser, &sandbox, "run");
    let labels = painted(browser);
    let granted = labels.keys().find(|text| text.starts_with("granted")).unwrap();
    assert!(granted.len() <= "granted, 0.70710677 away".len(), "{granted}");

    let needy = scenario
        .replace("speed = 0", "speed = 0, search_radius = 9, needs = ['a', 'b']")
        .replace("3]]", "3]], tags = ['a', 'b']")
        .replace("1]]", "1]], tags = ['a']");
    sandbox.write("needy.toml", needy);
    for (fault, label) in [
        ("town --agents 20 --pathfinder faulty-cut-corner", "the wrong step"),
        ("needy.toml --claims faulty-tags", "search radius"),
    ] {
        let run = format!("run {fault} --ticks 2 --audit full --out new --force --report");
        sandbox.waybench(&run).exits(1);
        open(browser, &sandbox, "new");
        assert!(painted(browser).contains_key(label), "{fault}");
    }
    assert_eq!(browser.complaints(), NONE);
}

#[test]
fn a_figure_leads_to_its_tick_and_a_tick_can_be_typed() {
    let Some(browser) = &mut Chromium::start() else { return };
    let sandbox = yard();
    sandbox.waybench("run yard.toml --out run --report").exits(0);
    let mut ticks = csv::Reader::from_path(sandbox.path("run/ticks.csv")).unwrap();
    let header = ticks.headers().unwrap().clone();
    let mut rewritten = csv::Writer::from_writer(Vec::new());
    rewritten.write_record(&header).unwrap();
    for (tick, row) in ticks.records().map(Result::unwrap).enumerate() {
        let cells = header.iter().zip(&row).map(|(column, cell)| match (tick, column) {
            (77, "total_ns" | "cpu_ns" | "claim_ns") => "900000000000",
            (77, "grants") => "1234",
            _ => cell,
        });
        rewritten.write_record(cells).unwrap();
    }
    sandbox.write("run/ticks.csv", rewritten.into_inner().unwrap()).waybench("report run").exits(0);
    open(browser, &sandbox, "run");

    let figures = browser.text(".figures");
    assert!(figures.contains("Costliest phase\nclaim\n"), "{figures}");
    assert!(figures.contains("tick 77 · 100% in claim · 1,234 grants"), "{figures}");
    browser.click(".figures button");
    assert_eq!(tick(browser), "77");
    assert!(browser.text(".incident").contains("claim\n1,234 grants"));

    go_to_tick(browser, "119");
    assert_eq!(browser.text(".transport output"), "2.000 s");
    go_to_tick(browser, "240");
    assert_eq!(browser.value("$('.tick input').validationMessage"), "The ticks are 0 to 239.");
    assert_eq!(browser.text(".transport output"), "2.000 s");
    assert_eq!(browser.complaints(), NONE);
}

#[test]
fn the_replay_shows_firings_jumps_new_maps_and_stacks() {
    let Some(browser) = &mut Chromium::start() else { return };
    let sandbox = Sandbox::new();
    let scenario = r#"
    ticks = 200
    waypoints = { start = [0, 0], east = [60, 0], north = [0, 60] }
    agents = [
      { name = "a", at = "start", speed = 20 },
      { name = "crowd", count = 3, at = [40, 40], speed = 0 },
    ]
    triggers = [{ name = "door", area = [[19.9, -2], [22, 2]] }]
    checkpoints = [{ name = "p", at = [0, 90], radius = 1 }, { name = "q", at = [90, 90], radius = 1 }]
    race = { lap = ["p", "q"] }
    vehicles = [{ name = "car", drive = "drive.csv" }]
    scripts = [
      { on = { tick = 0 }, do = [{ action = "move_to", entity = "a", waypoint = "east" }] },
      { on = { trigger = "door" }, do = [{ action = "teleport", waypoint = "north" }] },
      { on = { tick = 150 }, do = [{ action = "change_map", file = "b.csv", spawn_waypoint = "b" }] },
    ]"#;
    let drive = "time,x,y,teleport\n0,0,30,0\n1,9,30,0\n1.5,70,60,1\n4,80,60,0\n";
    sandbox.write("s.toml", scenario).write("drive.csv", drive).write("b.csv", "name,x,y\nb,9,9\n");
    sandbox.waybench("run s.toml --out run --report").exits(0);
    open(browser, &sandbox, "run");

    find(browser, "door");
    assert_eq!(browser.text(".events button").replace('\n', " "), "0.995 s fired by a");
    for (name, before, after) in [("a", "59", "60"), ("car", "88", "89")] {
        find(browser, name);
        browser.click("[title='Show all']");
        for (tick, has_jumped) in [(before, false), (after, true)] {
            go_to_tick(browser, tick);
            let labels = painted(browser);
            assert_eq!(labels.contains_key("jumped from here"), has_jumped, "{name} in {tick}");
            assert!(labels.contains_key("×3"), "{labels:?}");
        }
    }

    find(browser, "crowd#0");
    // The first click only gives the picture the focus.
    for selected in ["crowd#0", "crowd#1"] {
        browser.click("canvas");
        assert_eq!(browser.text(".inspector h3"), selected);
    }
    (0..12).for_each(|_| browser.press("canvas", "ArrowLeft"));
    assert!(!painted(browser).contains_key("×3") && browser.text(".state").contains("2 others"));

    assert_eq!(browser.text(".map-notice"), "Map 1 · it changes in tick 150");
    go_to_tick(browser, "150");
    assert_eq!(browser.text(".map-notice.fresh"), "Map 2 · the map changed in tick 150");
    let labels = painted(browser);
    assert!(
        labels.contains_key("crowd#1") && !labels.contains_key("jumped from here"),
        "{labels:?}"
    );
    assert_eq!(browser.complaints(), NONE);
}

#[test]
fn a_narrow_window_loses_nothing_and_the_theme_is_remembered() {
    let Some(browser) = &mut Chromium::start() else { return };
    let sandbox = yard();
    sandbox.waybench("run yard.toml --claims faulty-starve --out run --report").exits(1);
    let is_on_screen = |browser: &mut Chromium, selector: &str| {
        let test = "(({ top, bottom }) => top >= 48 && bottom <= innerHeight)";
        browser.value(&format!("{test}($({selector:?}).getBoundingClientRect())")) == true
    };
    let focused = "document.activeElement.ariaLabel";
    for width in [700, 420] {
        browser.resize(width, 800);
        open(browser, &sandbox, "run");
        let cut = "$$('html, .scroll').filter((it) => it.scrollWidth > it.clientWidth).length";
        assert_eq!(browser.value(cut), 0);
        for (link, card) in [("tr.pressable", ".incident"), (".standings .link", ".result")] {
            browser.click(link);
            assert!(is_on_screen(browser, "canvas") && is_on_screen(browser, card), "{link}");
            assert_eq!(browser.value(focused), "The world from above");
        }
    }

    browser.click("tr.pressable:nth-child(2)");
    browser.click(".incident [title=Previous]");
    assert_eq!(browser.value(focused), "Previous");
    for card in [".incident", ".entity"] {
        browser.click(&format!("{card} [title^=Close]"));
        assert_eq!(browser.value(focused), "The world from above");
    }
    assert!(browser.text(".inspector").starts_with("Click an agent"));

    let background = "getComputedStyle(document.body).backgroundColor";
    let light = browser.value(background);
    browser.click(".bar button");
    open(browser, &sandbox, "run");
    assert_ne!(browser.value(background), light);
    assert_eq!(browser.complaints(), NONE);
}
