//! A track's centre line, from CSV.

use glam::DVec3;

use super::doubts;
use super::edges::Edges;
use super::geographic::LocalPlane;
use super::position::{Axes, Handedness, Positions, Up};
use super::source::Source;
use super::table::{Column, Field, Row, Table};
use super::units::Quantity::Length;
use crate::model::InputError;

/// A point of the centre line, and the track's width to each side of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TrackPoint {
    pub at: DVec3,
    pub right: Option<f64>,
    pub left: Option<f64>,
}

/// What the scenario says of a track's axes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TrackAxes {
    pub up: Option<Up>,
    pub handedness: Option<Handedness>,
}

/// The right, left and full widths.
pub(super) const WIDTHS: [Column; 3] = [
    Column::optional("right")
        .or(&["w_tr_right", "w_right", "width_right", "right_width", "track_width_right"])
        .measuring(Length),
    Column::optional("left")
        .or(&["w_tr_left", "w_left", "width_left", "left_width", "track_width_left"])
        .measuring(Length),
    Column::optional("width").or(&["w_tr", "track_width"]).measuring(Length),
];

/// At least three distinct points, none the same as the next round the loop. With them, whether the
/// file's last row repeated its first.
pub(crate) fn read_track(
    source: &Source,
    TrackAxes { up, handedness }: TrackAxes,
    plane: &LocalPlane,
    warnings: &mut Vec<String>,
) -> Result<(Vec<TrackPoint>, bool), InputError> {
    let axes = Axes { up: up.unwrap_or_default(), handedness: handedness.unwrap_or_default() };
    let [x, y, z] = axes.columns(Column::all_or_none);
    let [right, left, width] = WIDTHS;
    let implied: &[&[&str]] = match axes.up {
        Up::Z => &[&["x", "y"], &["x", "y", "right", "left"]],
        Up::Y => &[],
    };
    let (mut table, [x, y, z, right, left, width]) =
        Table::open_or_imply(source, [x, y, z, right, left, width], implied)?;
    table.check_memory_for_rows(200)?;
    let (positions, mut edges) =
        (Positions::new(&table, [x, y, z], axes, plane)?, Edges::default());

    let mut points: Vec<TrackPoint> = Vec::new();
    while let Some(row) = table.next_row()? {
        let at = positions.read(row)?;
        // Fingerprints hold the sign of a zero, which a conversion would lose.
        let at = if axes == Axes::default() { at } else { axes.to_ours(at) };
        edges.add(row, at);
        let half = read_width(row, width)?.map(|width| width / 2.0);
        let (right, left) = (read_width(row, right)?.or(half), read_width(row, left)?.or(half));
        if points.last().is_none_or(|last| !coincide(last.at, at)) {
            points.push(TrackPoint { at, right, left });
        }
    }
    let returns = matches!(points[..], [first, .., last] if coincide(first.at, last.at));
    points.truncate(points.len() - usize::from(returns));

    let is_third = |point: &TrackPoint| points[..2].iter().all(|it| !coincide(it.at, point.at));
    if !points.iter().skip(2).any(is_third) {
        let help = "give a row for each point of the centre line, in driving order";
        return Err(table.error("a track needs at least 3 distinct points", help));
    }

    let line = Vec::from_iter(points.iter().map(|point| point.at));
    let mut warn = |warning| warnings.push(format!("{}: {warning}", source.name()));
    match edges.found() {
        Some(edges) if edges.are_cones => {
            let cause = format!("this is a list of cones, and no centre line: {}", edges.seen);
            return Err(table.error(cause, edges.advice));
        }
        Some(edges) => warn(format!(
            "{}, and all are raced as one centre line; if they are the track's edges, {}",
            edges.seen, edges.advice
        )),
        None => doubts::order_warning(&line).into_iter().for_each(&mut warn),
    }
    if table.is_implied && right.is_present() {
        let advice = "a header says what they are, such as `x,y,z,yaw`";
        warn(format!("took its four unnamed columns for `x,y,right,left`; {advice}"));
    }
    if up.is_none() && doubts::has_y_up(&line) {
        warn(format!(
            "{}; in a scenario's [race], set up = \"y\", and handedness = \"left\" for Unity; or \
             up = \"z\" if it is right as it is",
            doubts::y_up_warning(&line)
        ));
    }
    doubts::degrees_warning(&line)
        .into_iter()
        .chain(positions.unread_degrees(&table))
        .for_each(warn);
    Ok((points, returns))
}

fn read_width(row: Row, field: Field) -> Result<Option<f64>, InputError> {
    let width = row.optional_number(field)?;
    if width.is_some_and(|width| width < 0.0) {
        let help = "a width is a distance from the centre line, on either side";
        return Err(row.bad_cell(field, "is negative", help));
    }
    Ok(width)
}

/// Equal but for rounding, as the two ends of a computed circle are.
fn coincide(one: DVec3, other: DVec3) -> bool {
    one.abs_diff_eq(other, 1e-12 * one.abs().max_element().max(1.0))
}
