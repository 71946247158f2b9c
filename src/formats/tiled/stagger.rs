//! The tiles of a hexagonal or staggered map, in which every other row or column is shifted.

use glam::DVec2;

/// How a map's tiles are laid out, in axes that are swapped if need be so that rows are shifted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stagger {
    shifts_columns: bool,
    shifts_even: bool,
    is_hexagonal: bool,
    /// Half a tile's width, and the distance from one row to the next.
    pitch: DVec2,
    height: f64,
}

impl Stagger {
    /// From the map's attributes. `None` for any other orientation.
    pub(super) fn new(
        orientation: &str,
        tile_size: Option<DVec2>,
        [axis, index]: [Option<&str>; 2],
        side_length: Option<f64>,
    ) -> Option<Self> {
        let side = match orientation {
            "hexagonal" => side_length.unwrap_or(0.0),
            "staggered" => 0.0,
            _ => return None,
        };
        let (shifts_columns, shifts_even) = (axis == Some("x"), index == Some("even"));
        let size = swapped_if(shifts_columns, tile_size?);
        // Tiled lays its tiles on whole pixels.
        let slope = ((size.y - side) / 2.0).trunc();
        let pitch = DVec2::new((size.x / 2.0).trunc(), slope + side);
        let (is_hexagonal, height) = (orientation == "hexagonal", pitch.y + slope);
        let stagger = Self { shifts_columns, shifts_even, is_hexagonal, pitch, height };
        (pitch.min_element() > 0.0).then_some(stagger)
    }

    /// The tile at a pixel. As in Tiled, that is the hexagon with the nearest centre, or the diamond
    /// that holds it.
    pub fn tile_at(self, pixel: DVec2) -> DVec2 {
        let pixel = swapped_if(self.shifts_columns, pixel);
        let above = ((pixel.y - self.height / 2.0) / self.pitch.y).floor();
        let [upper, lower] = [above, above + 1.0].map(|row| {
            let shift = f64::from((row % 2.0 == 0.0) == self.shifts_even);
            let column = ((pixel.x / self.pitch.x - shift) / 2.0).floor();
            let centre = DVec2::new(2.0 * column + shift + 1.0, row) * self.pitch;
            let away = (pixel - centre - DVec2::Y * self.height / 2.0).abs();
            let distance =
                if self.is_hexagonal { away.length() } else { (away / self.pitch).element_sum() };
            (distance, DVec2::new(column, row))
        });
        swapped_if(self.shifts_columns, if upper.0 <= lower.0 { upper.1 } else { lower.1 })
    }
}

fn swapped_if(swap: bool, pair: DVec2) -> DVec2 {
    if swap { DVec2::new(pair.y, pair.x) } else { pair }
}
