//! Offsets and rotation, which Tiled applies on the screen.
//!
//! On isometric and oblique maps the file's pixels are not the screen's. Results stay in the file's
//! pixels, and land where Tiled shows them.

use glam::{DAffine2, DMat2, DVec2};

use super::document::{MapDocument, Object};
use crate::formats::angle::direction;

pub(super) struct Projection {
    pub to_screen: DMat2,
    pub from_screen: DMat2,
    /// What a position is divided by to give its tile.
    pub tile_size: Option<DVec2>,
}

impl Projection {
    pub fn of(map: &MapDocument) -> Self {
        Self::new(&map.orientation, map.tile_size, map.skew)
    }

    pub fn new(orientation: &str, tile_size: Option<DVec2>, skew: DVec2) -> Self {
        let (to_screen, tile_size) = match (orientation, tile_size) {
            // Both axes run along the diamond's edges, and a tile is `tile.y` long on each.
            ("isometric", Some(tile)) => {
                let across = tile.x / tile.y / 2.0;
                (DMat2::from_cols_array(&[across, 0.5, -across, 0.5]), Some(DVec2::splat(tile.y)))
            }
            ("oblique", Some(tile)) => {
                let shear = [1.0, skew.y / tile.x, skew.x / tile.y, 1.0];
                (DMat2::from_cols_array(&shear), Some(tile))
            }
            (_, tile) => (DMat2::IDENTITY, tile),
        };
        // A skew that flattens the map to a line cannot be undone.
        let to_screen =
            if to_screen.determinant().is_normal() { to_screen } else { DMat2::IDENTITY };
        Self { to_screen, from_screen: to_screen.inverse(), tile_size }
    }

    /// Where `node`, relative to `object`, lies on a layer that is moved by `offset`.
    pub fn place(&self, node: DVec2, object: &Object, offset: DVec2) -> DVec2 {
        object.position + self.turn(node, object) + self.from_screen * offset
    }

    /// [`Self::place`], as a transform.
    pub fn frame(&self, object: &Object, offset: DVec2) -> DAffine2 {
        let [x, y] = DVec2::AXES.map(|axis| self.turn(axis, object));
        DAffine2::from_cols(x, y, self.place(DVec2::ZERO, object, offset))
    }

    fn turn(&self, node: DVec2, object: &Object) -> DVec2 {
        let turn = direction(object.rotation.unwrap_or(0.0));
        match turn {
            DVec2::X | DVec2::NEG_X => node * turn.x,
            // With y downwards, from +x towards +y is clockwise.
            _ => self.from_screen * turn.rotate(self.to_screen * node),
        }
    }
}
