//! Makes a failing scenario small and plain, keeping each change after which it still fails.
//!
//! It works on the TOML and knows almost nothing of what the keys mean, but for how to `crop` walls. A
//! change that makes the scenario invalid simply does not fail.

use std::collections::VecDeque;
use std::ops::Range;

use toml::{Table, Value};

use super::crop;
use super::draft::FRAME;

/// Delta debugging gives up on a list when it needs every one of this many pieces.
const MAX_PIECES: usize = 128;
/// `ticks` follows the failure, and smaller values of the others are no simpler.
const LEFT_ALONE: [&str; 3] = ["ticks", "version", "tick_rate"];

/// `fails` gives the tick in which a scenario fails, if it does. `keep_going` is asked before each try.
pub(super) fn shrink(
    scenario: Value,
    fails: &mut dyn FnMut(&Value) -> Option<u32>,
    keep_going: &dyn Fn() -> bool,
) -> Value {
    let mut search =
        Search { has_walls: scenario.get("walls").is_some(), scenario, fails, keep_going };
    loop {
        let before = search.scenario.clone();
        // Breadth first, so that what can go whole goes before its parts are tried.
        let mut paths = VecDeque::from([Vec::new()]);
        while let Some(path) = paths.pop_front().filter(|_| keep_going()) {
            search.simplify(&path);
            let inner = children(find(&mut search.scenario, &path), path.is_empty());
            paths.extend(inner.into_iter().map(|step| [&path[..], &[step]].concat()));
        }
        if search.scenario == before {
            return search.scenario;
        }
    }
}

#[derive(Clone)]
enum Step {
    Key(String),
    Index(usize),
}

fn find<'a>(root: &'a mut Value, path: &[Step]) -> &'a mut Value {
    path.iter().fold(root, |value, step| match step {
        Step::Key(key) => &mut value[key],
        Step::Index(index) => &mut value[*index],
    })
}

fn children(value: &Value, is_root: bool) -> Vec<Step> {
    match value {
        Value::Table(table) if table.get("name").and_then(Value::as_str) != Some(FRAME) => {
            let keys = table.keys().filter(|key| !(is_root && LEFT_ALONE.contains(&key.as_str())));
            keys.cloned().map(Step::Key).collect()
        }
        Value::Array(items) => (0..items.len()).map(Step::Index).collect(),
        _ => Vec::new(),
    }
}

struct Search<'a> {
    scenario: Value,
    has_walls: bool,
    fails: &'a mut dyn FnMut(&Value) -> Option<u32>,
    keep_going: &'a dyn Fn() -> bool,
}

impl Search<'_> {
    fn simplify(&mut self, path: &[Step]) {
        match find(&mut self.scenario, path).clone() {
            Value::Table(mut table) => {
                for step in children(&Value::Table(table.clone()), path.is_empty()) {
                    let Step::Key(key) = step else { continue };
                    let mut fewer = table.clone();
                    fewer.remove(&key);
                    if key != "name" && self.try_value(path, fewer.clone()) {
                        table = fewer;
                    }
                }
                self.crop_walls(path, table);
            }
            // A place may do without its height.
            Value::Array(place) if place.len() == 3 && place[0].is_float() => {
                self.try_value(path, place[..2].to_vec());
            }
            Value::Array(numbers) if numbers.first().is_some_and(Value::is_float) => {}
            Value::Array(items) => self.drop_items(path, items),
            Value::Integer(number) => self.lower(path, number),
            // The centre of a cell is as plain as a place gets.
            Value::Float(number) if number.fract() == 0.5 && self.has_walls => {}
            Value::Float(number) => {
                // Adding zero turns -0 into 0.
                let rounded =
                    [1.0, 10.0, 1e3, 1e6].map(|steps| (number * steps).round() / steps + 0.0);
                // A coordinate of 0 would often turn the failure into a tie, which is another bug.
                let zero = matches!(path.last(), Some(Step::Key(_))).then_some(0.0);
                let mut plainer = zero.into_iter().chain(rounded).take_while(|&it| it != number);
                plainer.any(|plain| self.try_value(path, plain));
            }
            _ => {}
        }
    }

    fn drop_items(&mut self, path: &[Step], mut items: Vec<Value>) {
        each_piece(items.len(), &mut |piece| {
            let fewer = [&items[..piece.start], &items[piece.end..]].concat();
            if self.try_value(path, fewer.clone()) {
                items = fewer;
            }
            items.len()
        });
    }

    /// Takes columns and rows out of a map's walls, and then opens cells.
    fn crop_walls(&mut self, path: &[Step], mut map: Table) {
        let Some(mut rows) = crop::rows_of(&map) else { return };
        let size = |rows: &[String]| [rows[0].len(), rows.len(), rows[0].len() * rows.len()];
        for stage in 0..3 {
            each_piece(size(&rows)[stage], &mut |piece| {
                let plainer = match stage {
                    2 => crop::opened(&map, &rows, piece),
                    axis => Some(crop::without(&map, rows.clone(), axis, piece)),
                };
                if let Some(plainer) = plainer.filter(|it| self.try_value(path, it.clone())) {
                    (rows, map) = (crop::rows_of(&plainer).expect("it has walls"), plainer);
                }
                size(&rows)[stage]
            });
        }
    }

    /// A binary search for the least value that fails.
    fn lower(&mut self, path: &[Step], mut failing: i64) {
        let mut passing = -1;
        while passing + 1 < failing {
            let middle = if passing < 1 { passing + 1 } else { passing.midpoint(failing) };
            *(if self.try_value(path, middle) { &mut failing } else { &mut passing }) = middle;
        }
    }

    fn try_value(&mut self, path: &[Step], value: impl Into<Value>) -> bool {
        if !(self.keep_going)() {
            return false;
        }
        let mut scenario = self.scenario.clone();
        *find(&mut scenario, path) = value.into();
        scenario["ticks"] = self.scenario["ticks"].clone();
        let Some(tick) = (self.fails)(&scenario) else { return false };
        scenario["ticks"] = (tick + 1).into();
        self.scenario = scenario;
        true
    }
}

/// Delta debugging: ever smaller pieces of a list, from the back, so that a removal does not shift those
/// still to try. `attempt` returns how long the list then is.
fn each_piece(mut len: usize, attempt: &mut dyn FnMut(Range<usize>) -> usize) {
    let mut size = len;
    while size > 0 && len / size <= MAX_PIECES {
        for start in (0..len).step_by(size).rev() {
            len = attempt(start..len.min(start + size));
        }
        size = if size == 1 { 0 } else { size.div_ceil(2) };
    }
}
