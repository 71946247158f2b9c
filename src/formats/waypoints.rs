//! Named positions, from CSV.

use glam::DVec3;

use super::source::Source;
use super::table::{Column, Table};
use super::track::WIDTHS;
use crate::model::InputError;

/// The names of the name column. The last, `id`, may just as well number a track's rows.
const NAMES: [&str; 4] = ["waypoint", "waypoint_name", "label", "id"];

/// Every row in order, repeated names too.
pub(crate) fn read_waypoints(source: &Source) -> Result<Vec<(String, DVec3)>, InputError> {
    let [x, y, z] = coordinates();
    let (mut table, [name, x, y, z]) =
        Table::open(source, [Column::required("name").or(&NAMES), x, y, z])?;
    let mut waypoints = Vec::new();
    while let Some(row) = table.next_row()? {
        if row.is_blank(name) {
            return Err(row.no_value(name));
        }
        let at = DVec3::new(row.number(x)?, row.number(y)?, row.optional_number(z)?.unwrap_or(0.0));
        waypoints.push((row.text(name).to_owned(), at));
    }
    Ok(waypoints)
}

/// Whether a CSV lists waypoints rather than a track: it has no widths, and most rows have a name.
pub(crate) fn holds_waypoints(source: &Source) -> bool {
    let name = Column::required("name").or(&NAMES[..NAMES.len() - 1]);
    let ([x, y, _], [right, left, width]) = (coordinates(), WIDTHS);
    let Ok((mut table, [name, _, _, widths @ ..])) =
        Table::open(source, [name, x, y, right, left, width])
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
    [Column::required("x"), Column::required("y"), Column::optional("z")].map(Column::coordinate)
}
