//! `waybench report`, `--report` and `inspect --svg`.

#[cfg(unix)]
mod browser;
#[cfg(unix)]
mod chromium;
mod files;
mod picture;
mod replay;

use serde_json::Value;

use crate::support::Sandbox;

const HOSTILE: &str = "</script><b>x";

/// A small world with a bit of everything, in which `faulty-starve` wrongs the hostile name.
const YARD: &str = r#"
name = "=yard <i>"
ticks = 240
checkpoints = [
  { name = "A", at = [60, 0], radius = 4, normal = [1, 0] },
  { name = "<u>B", at = [30, 60], radius = 4 },
]
routes = [{ name = "<!-- wall", nodes = [[0, 20], [20, 20], [20, 40]] }]
agents = [
  { name = "</script><b>x", at = [-5, 20], speed = 4, hold = 1 },
  { name = "guard", count = 2, at = [25, 45], speed = 3, hold = 1 },
]
race = { lap = ["A", "<u>B"], laps = 2 }
vehicles = [{ name = "car", at = [0, 0], speed = 90 }]
triggers = [{ name = "door", area = [[40, -3], [44, 3]] }]
observers = [{ area = [[-20, -20], [90, 90]] }]
"#;

fn yard() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("yard.toml", YARD);
    sandbox
}

/// What a report's page is given to draw.
fn results(sandbox: &Sandbox, folder: &str) -> Value {
    let page = String::from_utf8(sandbox.read(&format!("{folder}/report.html"))).unwrap();
    let (_, data) = page.split_once(r#"id="results">"#).unwrap();
    serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap()
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
fn numbers(value: &Value) -> Vec<f64> {
    list(value).iter().map(|number| number.as_f64().unwrap()).collect()
}
