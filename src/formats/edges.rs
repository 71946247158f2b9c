//! Tells a list of cones, or of a road's two edges, from a centre line.

use glam::DVec3;

use super::doubts::run_side_by_side;
use super::table::Row;

/// The words that mark the two sides. The first pair are the colours of Formula Student's cones.
const SIDES: [[&str; 2]; 3] = [["blue", "yellow"], ["left", "right"], ["inner", "outer"]];

/// For each pair of [`SIDES`], the points of the rows that have either word in some cell.
#[derive(Default)]
pub(super) struct Edges {
    points: [[Vec<DVec3>; 2]; 3],
    rows: usize,
}

/// Rows that lie along two edges.
pub(super) struct TwoEdges {
    /// Other words could be a centre line's notes on its corners.
    pub are_cones: bool,
    pub seen: String,
    pub advice: String,
}

impl Edges {
    pub fn add(&mut self, row: Row, at: DVec3) {
        self.rows += 1;
        let cells = row.cells().filter(|cell| cell.starts_with(char::is_alphabetic));
        for word in cells.flat_map(|cell| cell.split(|letter: char| !letter.is_alphabetic())) {
            let mut sides = SIDES.as_flattened().iter();
            if let Some(side) = sides.position(|side| side.eq_ignore_ascii_case(word)) {
                return self.points.as_flattened_mut()[side].push(at);
            }
        }
    }

    pub fn found(&self) -> Option<TwoEdges> {
        let pair = self.points.iter().position(|[one, other]| {
            let is_most = (one.len() + other.len()) * 2 > self.rows;
            is_most && one.len().min(other.len()) > 2 && run_side_by_side(one, other)
        })?;
        let ([one, other], counts) = (SIDES[pair], self.points[pair].each_ref().map(Vec::len));
        Some(TwoEdges {
            are_cones: pair == 0,
            seen: format!("{} rows are `{one}` and {} are `{other}`", counts[0], counts[1]),
            advice: format!(
                "give a row for the point midway between each `{one}` and the nearest `{other}`, in \
                 driving order; or, to race along one edge, keep only the `{one}` rows"
            ),
        })
    }
}
