//! Each kind of report in a real browser.

mod details;
mod failures;

use std::collections::HashMap;

use super::chromium::Chromium;
use super::{HOSTILE, numbers, yard};
use crate::stored::copies;
use crate::support::{Row, Sandbox, number};

const SLIDER: &str = "input[type=range]";
const NONE: [String; 0] = [];

fn open(browser: &mut Chromium, sandbox: &Sandbox, folder: &str) {
    assert_eq!(browser.complaints(), NONE, "before {folder}");
    browser.open(&sandbox.path(&format!("{folder}/report.html")));
    assert_eq!(
        browser.value(
            "$$('main svg').filter((it) => /NaN|undefined|Infinity/.test(it.outerHTML)).length"
        ),
        0
    );
    let text = browser.text("main");
    assert!(!["NaN", "undefined", "Infinity"].iter().any(|word| text.contains(word)), "{text}");
}

/// `412 µs` or `1.25 M`, in nanoseconds or ones.
fn amount(text: &str) -> f64 {
    let (digits, unit) = text.split_once(' ').unwrap_or((text, ""));
    let units = [("µs", 1e3), ("ms", 1e6), ("s", 1e9), ("k", 1e3), ("M", 1e6), ("G", 1e9)];
    let factor = units.iter().find(|(name, _)| *name == unit).map_or(1.0, |(_, factor)| *factor);
    digits.replace(',', "").parse::<f64>().unwrap() * factor
}

/// To the three figures that the page shows.
#[track_caller]
fn assert_shows(text: &str, value: f64) {
    assert!((amount(text) / value - 1.0).abs() < 0.006, "{text} for {value}");
}

/// The value that a chart gives for its last point, by keyboard.
fn last_reading(browser: &mut Chromium, title: &str) -> String {
    let chart = format!("[aria-label^='{title}']");
    browser.press(&chart, "End");
    browser.text(&format!("{chart} .tip div b"))
}

fn find(browser: &mut Chromium, name: &str) {
    browser.type_in("search input", name);
}

fn go_to_tick(browser: &mut Chromium, tick: &str) {
    browser.type_in(".tick input", tick);
}

fn tick(browser: &mut Chromium) -> String {
    browser.value("$('.tick input').value").as_str().unwrap().into()
}

/// The labels that the replay paints on its canvas, each with its pixel.
fn painted(browser: &mut Chromium) -> HashMap<String, [f64; 2]> {
    let spy = "(text, ...at) => { labels[text] = at; }";
    browser.value(&format!("(window.labels = {{}}, $('canvas').getContext('2d').fillText = {spy}, dispatchEvent(new Event('themechange')))"));
    serde_json::from_value(browser.value("labels")).unwrap()
}

fn position(browser: &mut Chromium) -> Vec<f64> {
    numbers(&browser.value("$$('.state dd')[1].innerText.split(', ').map(Number)"))
}

#[track_caller]
fn assert_is_at(browser: &mut Chromium, entity: &Row) {
    let (shown, due) = (position(browser), ["x", "y"].map(|axis| number(entity, axis)));
    assert!(shown.iter().zip(due).all(|(a, b)| (a - b).abs() < 0.02), "{shown:?} for {entity:?}");
}

#[test]
fn a_run_is_drawn_as_its_files_have_it_and_can_be_replayed() {
    let Some(browser) = &mut Chromium::start() else { return };
    let sandbox = yard();
    let run = "run yard.toml --claims faulty-starve --trace";
    sandbox.waybench(&format!("{run} --out run --report")).exits(1);
    sandbox.waybench(&format!("{run} --out part --ticks 100")).exits(1);
    open(browser, &sandbox, "run");

    let (summary, violations) = (sandbox.csv("run/summary.csv"), sandbox.csv("run/violations.csv"));
    assert_eq!(browser.text("h1"), "=yard <i>");
    assert_eq!(browser.text(".verdict strong"), format!("{} violations", violations.len()));
    assert_shows(
        &browser.text(".figures :nth-child(4) .value"),
        number(&summary[0], "tick_max_ns"),
    );
    let ticks = sandbox.csv("run/ticks.csv");
    assert_shows(&last_reading(browser, "Spikes"), number(&ticks[239], "total_ns"));

    // Scrubbing by keyboard to the end, then by the slider to where the shorter run ended.
    find(browser, HOSTILE);
    assert_eq!(browser.text(".inspector h3"), HOSTILE);
    browser.press(SLIDER, "End");
    assert_eq!([tick(browser), browser.text(".transport output")], ["239", "4.000 s"]);
    assert_is_at(browser, &sandbox.csv("run/entities.csv")[0]);
    browser.value(&format!(
        "($('{SLIDER}').value = 100, $('{SLIDER}').dispatchEvent(new Event('input')))"
    ));
    let car = &sandbox.csv("part/entities.csv")[3];
    find(browser, "car");
    assert_is_at(browser, car);
    let markers = browser
        .value("$$('.state dd div span').map((it) => it.innerText.replace(' ', '')).join(' ')");
    assert_eq!(markers, *car["markers"]);

    // The camera follows it, so the middle of the canvas is pink, and a click there picks it.
    let middle = "[...((it) => it.getContext('2d').getImageData(it.width / 2, it.height / 2, 1, 1).data)($('canvas'))]";
    let colour = numbers(&browser.value(middle));
    assert!(colour[0] > colour[2] && colour[2] > colour[1] && colour[3] > 150.0, "{colour:?}");
    browser.press("canvas", "Escape");
    assert_eq!(browser.value("$('.inspector h3')"), serde_json::Value::Null);
    browser.click("canvas");
    assert_eq!(browser.text(".inspector h3"), "car");
    browser.click(".tabs :last-child");
    assert!(browser.text(".events").contains("checkpoint <u>B, lap 1"));

    browser.click("tr.pressable:nth-child(2) td");
    let clock = browser.text(".transport output");
    assert_eq!(tick(browser), violations[1]["tick"]);
    assert_eq!(browser.text(".inspector h3"), violations[1]["entity"]);
    browser.press("canvas", " ");
    browser.value("await new Promise((done) => setTimeout(done, 100))");
    assert_ne!(browser.text(".transport output"), clock);

    assert!(browser.text("tbody").contains(HOSTILE));
    assert_eq!(
        browser.value(
            "$$('b').filter((it) => it.innerText.startsWith('x')).length + $$('u, h1 i').length"
        ),
        0
    );
    assert_eq!(browser.complaints(), NONE);
}

#[test]
fn every_other_kind_of_report_is_drawn_and_none_passes_for_more_than_it_is() {
    let Some(browser) = &mut Chromium::start() else { return };
    let sandbox = yard();
    let rewrite = |file: &str, from: &str, to: &str| {
        let text = String::from_utf8(sandbox.read(file)).unwrap();
        assert!(text.contains(from), "{text}");
        sandbox.write(file, text.replace(from, to));
        sandbox.waybench(&format!("report {}", file.split_once('/').unwrap().0)).exits(0);
    };

    let stress = "stress --claims indexed,faulty-idle --pattern spread --threads 1,2 --seeds 1";
    sandbox.waybench(&format!("{stress} --agents 20 --out stress --report")).exits(1);
    open(browser, &sandbox, "stress");
    assert_eq!(browser.text(".verdict strong"), "1 strategy failed");
    let rows = sandbox.csv("stress/stress.csv");
    assert_shows(&last_reading(browser, "spread"), number(rows.last().unwrap(), "grants_per_s"));

    sandbox
        .waybench(
            "sweep patrol --agents 10,50 --routes 50 --ticks 5 --threads 1,2 --out sweep --report",
        )
        .exits(0);
    open(browser, &sandbox, "sweep");
    assert_eq!(browser.text(".verdict strong"), "No violation");
    let rate = number(&sandbox.csv("sweep/sweep.csv")[3], "entity_ticks_per_s");
    assert_shows(&last_reading(browser, "Throughput against agents"), rate);
    rewrite("sweep/shard.json", r#""finished""#, r#""ignored""#);
    open(browser, &sandbox, "sweep");
    assert!(browser.text(".verdict strong").starts_with("Unfinished"));

    sandbox.waybench("run yard.toml --audit off --out run --report").exits(0);
    open(browser, &sandbox, "run");
    assert_eq!(browser.text(".verdict strong"), "Not audited");
    sandbox.waybench("run yard.toml --out run --force").exits(0);
    rewrite("run/summary.csv", ",false,", ",true,");
    open(browser, &sandbox, "run");
    assert!(browser.text(".verdict strong").starts_with("Interrupted"));

    let stored = copies();
    for folder in ["run", "stress-2", "sweep-1", "calibration", "compare"] {
        stored.waybench(&format!("report v1/{folder}")).exits(0);
        open(browser, &stored, &format!("v1/{folder}"));
        assert_eq!(browser.value("$$('canvas').length"), i32::from(folder == "run"));
    }
    // Each mark's place, read off the axis as a person would.
    let drawn = numbers(&browser.value(
        "((ticks) => {
            const [a, b] = ticks.map((it) => [it.getAttribute('x'), parseFloat(it.textContent.replace('−', '-').replace(',', ''))]);
            const read = (x) => a[1] + ((x - a[0]) * (b[1] - a[1])) / (b[0] - a[0]);
            return $$('.plot g').map((it) => read(it.transform.baseVal[0].matrix.e));
        })($$('.plot text').filter((it) => /^.?[\\d.,]+%$/.test(it.textContent)))",
    ));
    let changes = stored.csv("v1/compare/compare.csv");
    assert_eq!(drawn.len(), changes.len());
    for (drawn, row) in drawn.iter().zip(&changes) {
        assert!((drawn - number(row, "change_percent")).abs() < 0.01, "{drawn} for {row:?}");
    }
    assert_eq!(browser.complaints(), NONE);

    // The watch itself: each planted fault must draw a complaint.
    sandbox.write("beside.js", "");
    for fault in [
        "<script>console.error(1)</script>",
        "<script>x.y</script>",
        "<script src=beside.js></script>",
    ] {
        browser.open(&sandbox.write("fault.html", fault).path("fault.html"));
        assert_eq!(browser.complaints().len(), 1, "{fault}");
    }
}

#[test]
fn a_page_says_what_its_figures_do_not_cover() {
    let Some(browser) = &mut Chromium::start() else { return };
    let sandbox = copies();
    let mut text = |folder: &str| {
        sandbox.waybench(&format!("report {folder}")).exits(0);
        open(browser, &sandbox, folder);
        browser.text("main")
    };

    let said = sandbox
        .waybench("run patrol --agents 2000 --routes 50 --ticks 20 --audit sampled --out run");
    let said = said.exits(0).stdout;
    let share = said.split(" moves").next().unwrap().rsplit(", ").next().unwrap();
    assert!(share.ends_with("% of 40,000") && !share.starts_with("100%"), "{said}");
    let page = text("run");
    assert!(
        page.contains(&format!("{share} moves")) && page.contains("Wait for a route"),
        "{page}"
    );
    assert!(text("v1/run").contains("7,040 of the moves"));

    sandbox.waybench("run world-v1.toml --resume world-v1.snapshot --out resumed").exits(0);
    let page = text("resumed");
    assert!(page.contains("Waits are not estimated") && !page.contains("Wait for a route"));

    sandbox.waybench("sweep world-v1.toml --audit off --out sweep").exits(0);
    let page = text("sweep");
    assert!(page.contains("Not audited") && !page.contains("Inconclusive"), "{page}");

    let (this, options) =
        (env!("CARGO_BIN_EXE_waybench"), "world-v1.toml --ticks 9 --threshold 1000");
    for out in ["--out compare", "--out calibration --calibrate --trials 1"] {
        let words = options.split(' ').chain(out.split(' '));
        sandbox.waybench_with(["compare", this, this].into_iter().chain(words)).exits(0);
    }
    for folder in ["run", "compare", "calibration"] {
        assert_eq!(text(folder).contains("a debug build"), cfg!(debug_assertions), "{folder}");
    }

    let page = text("v1/compare");
    assert!(!page.contains("a debug build") && !page.contains("reaches past twice"), "{page}");
    let rows = String::from_utf8(sandbox.read("v1/compare/compare.csv")).unwrap();
    sandbox.write("v1/compare/compare.csv", rows.replace(",27.707,1000,", ",100000000,10,"));
    let page = text("v1/compare");
    assert!(page.contains("reaches past twice its limit"));
    assert!(page.contains("to +∞") && !page.contains(",000%"), "the axis stays readable: {page}");
}

#[test]
fn the_replay_has_the_walls_and_the_chosen_agents_path() {
    let Some(browser) = &mut Chromium::start() else { return };
    let sandbox = Sandbox::new();
    let scenario = r#"
    walls = { rows = [".#.", ".#.", "..."] }
    waypoints = { goal = [2.5, 0.5] }
    agents = [{ name = "a", at = [0.5, 0.5], speed = 0.1 }]
    scripts = [{ on = { tick = 5 }, do = [{ action = "move_to", entity = "a", waypoint = "goal" }] }]"#;
    sandbox.write("s.toml", scenario).waybench("run s.toml --ticks 9 --out run --report").exits(0);
    open(browser, &sandbox, "run");
    assert!(browser.text("h1 + p").contains(" · jps paths · "));
    let pixels = |browser: &mut Chromium, test: &str| {
        let all = "((it) => it.getContext('2d').getImageData(0, 0, it.width, it.height).data)($('canvas'))";
        let count = format!(
            "{all}.filter((r, at, it) => at % 4 === 0 && ((g, b, a) => {test})(it[at + 1], it[at + 2], it[at + 3])).length"
        );
        browser.value(&count).as_f64().unwrap()
    };
    let (green, grey) = ("a > 200 && g > r + 100 && g > b + 20", "a > 190 && b > r && b < r + 35");
    find(browser, "a");
    browser.press(SLIDER, "Home");
    assert_eq!(pixels(browser, green), 0.0);
    browser.press(SLIDER, "End");
    assert!(pixels(browser, green) > 300.0);
    assert!(browser.text(".inspector .events").contains("goal, length 6"));
    let with_walls = pixels(browser, grey);
    browser.click(".layer input");
    assert!(pixels(browser, grey) < with_walls / 4.0);
    assert_eq!(browser.complaints(), NONE);
}
