//! Where a layer's tiles and objects lie on the grid.

use std::collections::BTreeMap;

use glam::{DAffine2, DVec2};

use super::figure::Figure;
use super::raster::{Raster, Work};
use super::tilesets::{Tilesets, UsedTile};
use crate::formats::source::Source;
use crate::formats::tiled::document::{MapDocument, Object, Shape};
use crate::formats::tiled::layers::FlatLayer;
use crate::formats::tiled::projection::Projection;
use crate::formats::tiled::template::Templates;
use crate::formats::tiled::tile_data::Chunk;
use crate::formats::walls::grid_size;
use crate::model::InputError;

/// What blocks on a layer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Filter<'a> {
    Everything,
    /// The tiles for which the property of this folded name is true.
    Property(&'a str),
    TileShapes,
}

/// `None` for a value that is neither true nor false. Old versions of Tiled had only text.
pub(super) fn truth(value: &str) -> Option<bool> {
    let is_one_of = |words: &[&str]| words.iter().any(|it| it.eq_ignore_ascii_case(value.trim()));
    let is_true = is_one_of(&["true", "1", "yes"]);
    (is_true || is_one_of(&["false", "0", "no"])).then_some(is_true)
}

fn has_property(tile: &UsedTile, name: &str) -> bool {
    tile.property(name).and_then(truth) == Some(true)
}

/// Turns the content of one map's layers into figures, measured in tiles.
pub(super) struct Placement<'a> {
    text: &'a str,
    projection: Projection,
    is_isometric: bool,
    /// A cell's size in the file's pixels, and a tile's on the screen.
    pub cell_size: DVec2,
    screen_size: DVec2,
    map_size: DVec2,
    templates: Templates<'a>,
    pub tilesets: Tilesets<'a>,
    /// How many objects of each kind could block nothing.
    pub skipped: BTreeMap<&'static str, usize>,
}

impl<'a> Placement<'a> {
    pub fn new(
        source: &'a Source,
        text: &'a str,
        map: &'a MapDocument,
    ) -> Result<Self, InputError> {
        if !["", "orthogonal", "isometric", "oblique"].contains(&map.orientation.as_str()) {
            let cause = format!("the tiles of a `{}` map are not a square grid", map.orientation);
            return Err(InputError::new(cause).with_help(
                "walls need an orthogonal, isometric or oblique map, or a Moving AI map",
            ));
        }
        let projection = Projection::of(map);
        let (cell_size, screen_size) =
            projection.tile_size.zip(map.tile_size).ok_or_else(|| {
                InputError::new("the map has no tile size")
                    .with_help("give it a `tilewidth` and a `tileheight` above 0")
            })?;
        Ok(Self {
            text,
            projection,
            is_isometric: map.orientation == "isometric",
            cell_size,
            screen_size,
            map_size: map.size,
            templates: Templates::new(source, text),
            tilesets: Tilesets::new(source, text, map),
            skipped: BTreeMap::new(),
        })
    }

    /// Calls `include` with the corners of the layer's chunks, and of its shapes if it `is_chosen`.
    pub fn outline(
        &mut self,
        layer: &FlatLayer,
        is_chosen: bool,
        work: &mut Work,
        mut include: impl FnMut(DVec2),
    ) -> Result<(), InputError> {
        for chunk in layer.chunks() {
            let corner = self.corner(chunk, layer);
            [corner, corner + self.size(chunk)].into_iter().for_each(&mut include);
        }
        for object in layer.objects().iter().filter(|_| is_chosen) {
            let figures = self.figures(object, layer, Filter::Everything)?;
            for figure in figures.unwrap_or_default() {
                work.add(figure.nodes().len())?;
                figure.nodes().for_each(&mut include);
            }
        }
        Ok(())
    }

    pub fn draw(
        &mut self,
        layer: &FlatLayer,
        filter: Filter,
        raster: &mut Raster,
    ) -> Result<(), InputError> {
        for chunk in layer.chunks() {
            let drawn = self.draw_chunk(chunk, layer, filter, raster);
            drawn.map_err(|error| self.locate(error, layer, chunk.span.start))?;
        }
        for object in layer.objects() {
            match self.figures(object, layer, filter)? {
                Ok(figures) => (figures.iter().try_for_each(|figure| raster.draw(figure)))
                    .map_err(|error| self.locate(error, layer, object.span.start))?,
                Err(kind) => *self.skipped.entry(kind).or_default() += 1,
            }
        }
        Ok(())
    }

    fn draw_chunk(
        &mut self,
        chunk: &Chunk,
        layer: &FlatLayer,
        filter: Filter,
        raster: &mut Raster,
    ) -> Result<(), InputError> {
        let [width, height] = grid_size("the tile data", self.size(chunk))?;
        raster.work.add(width * height)?;
        let first = self.corner(chunk, layer);
        let tiles = chunk.decode(width, height)?.into_iter().enumerate();
        for (index, gid) in tiles.filter(|(_, gid)| gid.number() != 0) {
            let corner = first + DVec2::new((index % width) as f64, (index / width) as f64);
            match filter {
                Filter::Property(name) if !has_property(&self.tilesets.tile(gid, None)?, name) => {}
                Filter::Everything | Filter::Property(_) => raster.draw_tile(corner)?,
                Filter::TileShapes => {
                    let tile = self.tilesets.tile(gid, None)?;
                    for figure in tile.figures() {
                        raster.draw(&figure.transformed(self.in_cell(&tile, corner)))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// A layer that states no size has the map's.
    fn size(&self, chunk: &Chunk) -> DVec2 {
        if chunk.size == DVec2::ZERO { self.map_size } else { chunk.size }
    }

    /// The top left corner of a chunk.
    fn corner(&self, chunk: &Chunk, layer: &FlatLayer) -> DVec2 {
        chunk.origin + self.projection.from_screen * layer.offset / self.cell_size
    }

    /// From a tile's picture to the grid, if a tile layer has it in the cell at `corner`.
    fn in_cell(&self, tile: &UsedTile, corner: DVec2) -> DAffine2 {
        // The picture stands on the bottom left of the cell, or of the box round a diamond.
        let foot = if self.is_isometric { DVec2::new(0.5, 1.5) } else { DVec2::Y };
        let size = if tile.tileset().fits_grid { self.screen_size } else { tile.size() };
        DAffine2::from_translation(corner + foot)
            * DAffine2::from_scale(self.cell_size.recip())
            * DAffine2::from_mat2(self.projection.from_screen)
            * tile.to_screen(size)
    }

    /// What an object blocks, or else its kind, if it was chosen but cannot block.
    fn figures(
        &mut self,
        object: &Object,
        layer: &FlatLayer,
        filter: Filter,
    ) -> Result<Result<Vec<Figure>, &'static str>, InputError> {
        let object = self.templates.apply(object)?;
        let figures = match &object.shape {
            Some(Shape::Tile { gid, tileset }) => {
                let tile = self.tilesets.tile(*gid, tileset.as_deref());
                let tile = tile.map_err(|error| self.locate(error, layer, object.span.start))?;
                Ok(self.tile_figures(&tile, &object, filter))
            }
            _ if filter == Filter::Everything => Figure::all_of(&object),
            _ => Ok(Vec::new()),
        };
        let to_grid = DAffine2::from_scale(self.cell_size.recip())
            * self.projection.frame(&object, layer.offset);
        Ok(figures.map(|all| all.iter().map(|figure| figure.transformed(to_grid)).collect()))
    }

    /// What a tile object blocks, relative to itself. Its picture is upright on the screen.
    fn tile_figures(&self, tile: &UsedTile, object: &Object, filter: Filter) -> Vec<Figure> {
        let side = |given: Option<f64>, own| given.filter(|&side| side != 0.0).unwrap_or(own);
        let size =
            DVec2::new(side(object.width, tile.size().x), side(object.height, tile.size().y));
        let foot = (DVec2::Y - tile.tileset().anchor(self.is_isometric)) * size;
        let from_picture = DAffine2::from_mat2(self.projection.from_screen)
            * DAffine2::from_translation(foot)
            * tile.to_screen(size);
        let figures = match filter {
            Filter::Property(name) if !has_property(tile, name) => &[],
            Filter::TileShapes => tile.figures(),
            _ => &[Figure::rectangle(DVec2::ZERO, tile.size())],
        };
        figures.iter().map(|figure| figure.transformed(from_picture)).collect()
    }

    /// Adds the layer, and the line of the byte `start`. A line of tile data is too long to show.
    fn locate(&self, error: InputError, layer: &FlatLayer, start: usize) -> InputError {
        let line = error.line().unwrap_or_else(|| self.text[..start].matches('\n').count() + 1);
        InputError::new(format!("on layer `{}`, {}", layer.name, error.cause()))
            .with_help(error.help().unwrap_or_default())
            .on_line(line)
    }
}
