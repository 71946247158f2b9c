//! `report.html`: results as data, with the script and styles that draw them, in one file.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::harness::Pattern;
use crate::model::Rule;
use crate::results::Stored;

macro_rules! sources {
    ($($file:literal),* $(,)?) => {
        &[$(include_str!(concat!("page/", $file))),*]
    };
}

const STYLES: &[&str] =
    sources!["theme.css", "page.css", "table.css", "chart.css", "replay.css", "inspector.css"];
/// Each module comes after those that it imports.
const MODULES: &[&str] = sources![
    "format.js",
    "dom.js",
    "numbers.js",
    "layout.js",
    "theme.js",
    "table.js",
    "chart/scale.js",
    "chart/plot.js",
    "chart/bars.js",
    "chart/lines.js",
    "explain/laps.js",
    "explain/tick.js",
    "explain/violation.js",
    "replay/recording.js",
    "replay/camera.js",
    "replay/painter.js",
    "replay/stacks.js",
    "replay/draw-map.js",
    "replay/draw-entities.js",
    "replay/draw-violation.js",
    "replay/scene.js",
    "replay/gestures.js",
    "replay/playback.js",
    "replay/map-notice.js",
    "replay/search.js",
    "replay/event-list.js",
    "replay/entity-card.js",
    "replay/incident-card.js",
    "replay/legend.js",
    "replay/player.js",
    "run/claims.js",
    "run/timing.js",
    "run/standings.js",
    "run/race.js",
    "run/violations.js",
    "run/run.js",
    "campaign.js",
    "stress-failures.js",
    "stress.js",
    "sweep.js",
    "compare.js",
    "calibration.js",
    "main.js",
];

/// What the page draws.
#[derive(Serialize)]
struct PageData<'a> {
    #[serde(flatten)]
    results: &'a Stored,
    /// By name, what each rule and each stress pattern means.
    rules: BTreeMap<&'static str, &'static str>,
    patterns: BTreeMap<&'static str, &'static str>,
}

pub(crate) fn html_report(results: &Stored) -> String {
    let patterns = Pattern::ALL.map(Pattern::describe).into();
    let data = PageData { results, rules: Rule::meanings().collect(), patterns };
    // In JSON, `<` occurs only in strings. Escaping it stops a name from closing the script
    // element.
    let data = serde_json::to_string(&data).expect("it is all text and numbers");
    let parts = [STYLES.concat(), data.replace('<', r"\u003c"), script(), String::new()];
    let frame = include_str!("page/report.html").split("/* part */");
    frame.zip(&parts).flat_map(|(frame, part)| [frame, part]).collect()
}

/// Joins the modules into one script, since a page opened from a file cannot import any.
fn script() -> String {
    let (mut script, mut in_import) = (String::new(), false);
    for line in MODULES.iter().flat_map(|module| module.lines()) {
        in_import |= line.starts_with("import ");
        if !in_import {
            script.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
        in_import &= !line.ends_with(';');
    }
    script
}
