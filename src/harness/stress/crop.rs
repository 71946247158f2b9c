//! Smaller and plainer walls for the shrinker to try, with every place moved to match.

use std::ops::Range;

use toml::{Table, Value};

/// The rows of a scenario's own walls, or of those of a `change_map`.
pub(super) fn rows_of(map: &Table) -> Option<Vec<String>> {
    map.get("walls")?.get("rows")?.clone().try_into().ok()
}

/// The map without some columns (axis 0) or rows (axis 1).
pub(super) fn without(
    map: &Table,
    mut rows: Vec<String>,
    axis: usize,
    lines: Range<usize>,
) -> Table {
    match axis {
        0 => rows.iter_mut().for_each(|row| row.replace_range(lines.clone(), "")),
        _ => drop(rows.drain(lines.clone())),
    }
    let mut map = with_rows(map, rows);
    map.iter_mut()
        .for_each(|(_, value)| shift(value, axis, [lines.start, lines.end].map(|it| it as f64)));
    map
}

/// The map with some cells opened, which are counted row after row. `None` if they are all open.
pub(super) fn opened(map: &Table, rows: &[String], cells: Range<usize>) -> Option<Table> {
    let mut all = rows.concat();
    all[cells.clone()].contains(|cell| cell != '.').then_some(())?;
    all.replace_range(cells.clone(), &".".repeat(cells.len()));
    let rows =
        (0..all.len()).step_by(rows[0].len()).map(|start| all[start..][..rows[0].len()].into());
    Some(with_rows(map, rows.collect()))
}

fn with_rows(map: &Table, rows: Vec<String>) -> Table {
    let mut map = map.clone();
    map["walls"]["rows"] = rows.into();
    map
}

/// A place among the lines that are gone keeps its position within a cell.
fn shift(value: &mut Value, axis: usize, [start, end]: [f64; 2]) {
    match value {
        Value::Array(place) if place.len() > 1 && place[0].is_float() => {
            if let Value::Float(at) = &mut place[axis] {
                *at -= (at.floor().min(end) - start).max(0.0);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| shift(item, axis, [start, end])),
        // Another map has places of its own.
        Value::Table(table) if !table.contains_key("spawn_waypoint") => {
            let places = table
                .iter_mut()
                .filter(|(key, _)| !["speed", "hold", "rest"].contains(&key.as_str()));
            places.for_each(|(_, value)| shift(value, axis, [start, end]));
        }
        _ => {}
    }
}
