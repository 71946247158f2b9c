//! The cells that a figure blocks. Here a cell is one unit wide and high.

use glam::{DAffine2, DVec2};

use super::figure::{Figure, Form};
use crate::formats::tiled::document::CORRECT_IT;
use crate::formats::walls::grid_size;
use crate::model::InputError;

/// Compression and templates let a small file ask for any amount of work.
const MAX_STEPS: usize = 250_000_000;
/// So many cells of one row are filled in about the time of a step.
const CELLS_PER_STEP: usize = 64;
/// How near a cell's edge counts as on it, so that rounding blocks no neighbour.
const TOLERANCE: f64 = 1e-7;
const MAX_COORDINATE: f64 = 1e9;

/// The work done so far, in steps: a tile decoded, a node placed, or an edge compared with a row.
#[derive(Default)]
pub(super) struct Work(usize);

impl Work {
    pub fn add(&mut self, steps: usize) -> Result<(), InputError> {
        self.0 = self.0.saturating_add(steps);
        if self.0 <= MAX_STEPS {
            return Ok(());
        }
        Err(InputError::new(format!("the walls take over {MAX_STEPS} steps to put on the grid"))
            .with_help("choose fewer layers, or simplify the shapes"))
    }
}

pub(super) struct Raster {
    /// The tile number of the first cell. Figures are given in tile numbers.
    pub origin: DVec2,
    pub width: usize,
    pub height: usize,
    pub blocked: Vec<bool>,
    /// How often cells have been filled, whether or not they were blocked already.
    pub fills: usize,
    pub work: Work,
}

impl Raster {
    /// The smallest grid that holds the box from `min` to `max`, all open.
    pub fn covering(min: DVec2, max: DVec2, work: Work) -> Result<Self, InputError> {
        let origin = min.map(snap).floor();
        let size = (max.map(snap).ceil() - origin).max(DVec2::ONE);
        check_range(origin)?;
        let [width, height] = grid_size("the map", size)?;
        Ok(Self { origin, width, height, blocked: vec![false; width * height], fills: 0, work })
    }

    /// Blocks what a square of one cell overlaps.
    pub fn draw_tile(&mut self, corner: DVec2) -> Result<(), InputError> {
        let (left, top) = (corner - self.origin).map(snap).into();
        let (left, right) = (left.floor(), left.ceil() + 1.0);
        self.rows(top, top + 1.0).try_for_each(|row| self.fill(row, left, right))
    }

    pub fn draw(&mut self, figure: &Figure) -> Result<(), InputError> {
        let figure = figure.transformed(DAffine2::from_translation(-self.origin));
        let nodes = figure.nodes().map(|node| check_range(node).map(|()| node.map(snap)));
        let nodes = nodes.collect::<Result<Vec<_>, _>>()?;
        let (top, bottom) = nodes.iter().fold((f64::MAX, f64::MIN), |(top, bottom), node| {
            (top.min(node.y), bottom.max(node.y))
        });
        // A line along the top of a row belongs to that row.
        let is_line = matches!(figure.form, Form::Polyline(_));
        let mut rows = self.rows(top, if is_line { bottom.floor() + 1.0 } else { bottom });
        self.work.add(nodes.len() * (rows.len() + 1))?;
        rows.try_for_each(|row| match figure.form {
            Form::Polyline(_) => self.draw_polyline(row, &nodes),
            Form::Polygon(_) | Form::Square => self.draw_polygon(row, &nodes),
            Form::Circle => match ellipse_in_row(figure.transform, row as f64) {
                Some((left, right)) => self.fill(row, left.floor(), right.ceil()),
                None => Ok(()),
            },
        })
    }

    /// A cell owns its top and left edges, as it does for a waypoint's tile.
    fn draw_polyline(&mut self, row: usize, nodes: &[DVec2]) -> Result<(), InputError> {
        for (&from, &to) in nodes.iter().zip(&nodes[1..]) {
            if let Some((left, right)) = edge_in_row(from, to, row as f64) {
                self.fill(row, left.floor(), right.ceil().max(left.floor() + 1.0))?;
            }
        }
        Ok(())
    }

    /// A polygon shares area with a cell if an edge runs inside the cell, or it holds the centre.
    fn draw_polygon(&mut self, row: usize, nodes: &[DVec2]) -> Result<(), InputError> {
        let (top, middle) = (row as f64, row as f64 + 0.5);
        let mut crossings = Vec::new();
        for (&from, &to) in nodes.iter().zip(nodes.iter().cycle().skip(1)) {
            if let Some((left, right)) = edge_in_row(from, to, top)
                && from.y.max(to.y) > top
            {
                self.fill(row, left.floor(), right.ceil())?;
            }
            if (from.y <= middle) != (to.y <= middle) {
                crossings.push(x_at(from, to, middle));
            }
        }
        crossings.sort_unstable_by(f64::total_cmp);
        let mut inside = crossings.as_chunks().0.iter();
        inside.try_for_each(|[left, right]| self.fill(row, left.round(), right.round()))
    }

    /// The rows of the grid that lie partly between two heights.
    fn rows(&self, top: f64, bottom: f64) -> std::ops::Range<usize> {
        top as usize..(bottom.ceil() as usize).min(self.height)
    }

    /// Blocks the cells of `row` between two whole numbers.
    fn fill(&mut self, row: usize, left: f64, right: f64) -> Result<(), InputError> {
        let columns = left as usize..(right as usize).min(self.width);
        if !columns.is_empty() {
            self.work.add(columns.len() / CELLS_PER_STEP)?;
            self.blocked[row * self.width..][columns].fill(true);
            self.fills += 1;
        }
        Ok(())
    }
}

fn check_range(at: DVec2) -> Result<(), InputError> {
    match at.abs().cmple(DVec2::splat(MAX_COORDINATE)).all() {
        true => Ok(()),
        false => Err(InputError::new("part of the map lies too far out").with_help(CORRECT_IT)),
    }
}

fn snap(value: f64) -> f64 {
    let whole = value.round();
    if (value - whole).abs() < TOLERANCE { whole } else { value }
}

fn x_at(from: DVec2, to: DVec2, y: f64) -> f64 {
    snap(from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y)))
}

/// The least and greatest x of an edge, if it has some length in the row that begins at `top`.
fn edge_in_row(from: DVec2, to: DVec2, top: f64) -> Option<(f64, f64)> {
    let (min, max) = (from.min(to), from.max(to));
    if min.y == max.y {
        return (min.y.floor() == top && min.x < max.x).then_some((min.x, max.x));
    }
    let (upper, lower) = (min.y.max(top), max.y.min(top + 1.0));
    (upper < lower).then(|| {
        let (one, other) = (x_at(from, to, upper), x_at(from, to, lower));
        (one.min(other), one.max(other))
    })
}

/// The same for the area that `transform` makes of the unit circle.
fn ellipse_in_row(transform: DAffine2, top: f64) -> Option<(f64, f64)> {
    let (centre, matrix) = (transform.translation, transform.matrix2);
    let (across, down) = (matrix.row(0), matrix.row(1));
    let (half_width, half_height) = (across.length(), down.length());
    let upper = snap(centre.y - half_height).max(top);
    let lower = snap(centre.y + half_height).min(top + 1.0);
    // Over `half_height`, these are the lowest point's x and half the chord through the centre.
    let (lean, half_chord) = (across.dot(down), matrix.determinant().abs());
    let side = |sign: f64| {
        // The ellipse is convex, so it reaches furthest at the height nearest to its extreme point.
        let y = (centre.y + sign * lean / half_width).max(upper).min(lower);
        let part = ((y - centre.y) / half_height).clamp(-1.0, 1.0);
        let reach = lean * part + sign * half_chord * (1.0 - part * part).sqrt();
        snap(centre.x + reach / half_height)
    };
    (upper < lower).then(|| (side(-1.0), side(1.0)))
}
