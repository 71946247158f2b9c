//! `report.html`: results as data, with the script and styles that draw them, in one file.

use crate::results::Stored;

macro_rules! sources {
    ($($file:literal),* $(,)?) => {
        &[$(include_str!(concat!("page/", $file))),*]
    };
}

const STYLES: &[&str] = sources!["theme.css", "page.css", "chart.css", "replay.css"];
/// Each module comes after those that it imports.
const MODULES: &[&str] = sources![
    "dom.js",
    "format.js",
    "numbers.js",
    "layout.js",
    "table.js",
    "chart/scale.js",
    "chart/plot.js",
    "chart/bars.js",
    "chart/lines.js",
    "replay/recording.js",
    "replay/camera.js",
    "replay/painter.js",
    "replay/draw-map.js",
    "replay/draw-entities.js",
    "replay/gestures.js",
    "replay/playback.js",
    "replay/inspector.js",
    "replay/legend.js",
    "replay/player.js",
    "run/claims.js",
    "run/timing.js",
    "run/race.js",
    "run/violations.js",
    "run/run.js",
    "campaign.js",
    "stress.js",
    "sweep.js",
    "compare.js",
    "calibration.js",
    "main.js",
];

pub(crate) fn html_report(results: &Stored) -> String {
    // In JSON, `<` occurs only in strings. Escaping it stops a name from closing the script
    // element.
    let data = serde_json::to_string(results).expect("it is all text and numbers");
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
