//! Named positions, from CSV.

use glam::DVec3;

use super::geographic::LocalPlane;
use super::position::{Axes, Positions};
use super::source::Source;
use super::table::{Column, Table};
use super::track::WIDTHS;
use crate::model::InputError;

const NAME: Column = Column::required("name").or(&["waypoint", "waypoint_name", "label"]);

/// Every row in order, repeated names too.
pub(crate) fn read_waypoints(
    source: &Source,
    plane: &LocalPlane,
    warnings: &mut Vec<String>,
) -> Result<Vec<(String, DVec3)>, InputError> {
    let [x, y, z] = coordinates();
    let (mut table, [name, x, y, z]) = Table::open(source, [NAME.or_fallback("id"), x, y, z])?;
    table.check_memory_for_rows(500)?;
    let positions = Positions::new(&table, [x, y, z], Axes::default(), plane)?;
    warnings.extend(positions.unread_degrees(&table).map(|it| format!("{}: {it}", source.name())));
    let mut waypoints = Vec::new();
    while let Some(row) = table.next_row()? {
        if row.is_blank(name) {
            return Err(row.no_value(name));
        }
        waypoints.push((row.text(name).to_owned(), positions.read(row)?));
    }
    if waypoints.is_empty() {
        return Err(table.error("the file has a header and no rows", "add a row for each waypoint"));
    }
    Ok(waypoints)
}

/// Whether a CSV lists waypoints rather than a track: it has no widths, and most rows have a name.
/// An `id` does not count, since it may just as well number a track's rows.
pub(crate) fn holds_waypoints(source: &Source) -> bool {
    let ([x, y, _], [right, left, width]) = (coordinates(), WIDTHS);
    let Ok((mut table, [name, _, _, widths @ ..])) =
        Table::open(source, [NAME, x, y, right, left, width])
    else {
        return false;
    };
    // A track may name a few of its corners.
    let mut majority = 0_i64;
    while let Ok(Some(row)) = table.next_row() {
        majority += if row.is_blank(name) { -1 } else { 1 };
    }
    majority >= 0 && !widths.iter().any(|width| width.is_present())
}

fn coordinates() -> [Column<'static>; 3] {
    Axes::default().columns(Column::optional)
}
