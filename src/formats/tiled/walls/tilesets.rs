//! Finding a tile in its tileset, and where its picture is drawn.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use glam::{DAffine2, DMat2, DVec2};

use super::figure::Figure;
use crate::formats::source::Source;
use crate::formats::tiled::document::{CORRECT_IT, MapDocument, not_a};
use crate::formats::tiled::projection::Projection;
use crate::formats::tiled::template::Templates;
use crate::formats::tiled::tile_data::Gid;
use crate::formats::tiled::tileset::{TemplateTileset, Tileset, TilesetContent, TilesetEntry};
use crate::formats::tiled::{json, tmx};
use crate::model::InputError;

/// The tilesets of one map, each read once, and only when a tile needs it.
pub(super) struct Tilesets<'a> {
    map: &'a Source,
    map_text: &'a str,
    error: Option<&'a InputError>,
    map_tile_size: DVec2,
    /// In order of their first tiles.
    entries: Vec<(&'a TilesetEntry, Option<Rc<LoadedTileset>>)>,
    files: HashMap<String, Rc<LoadedTileset>>,
}

pub(super) struct LoadedTileset {
    pub written: Rc<Tileset>,
    tile_size: DVec2,
    /// The collision shapes of each tile that has some, in the pixels of its picture.
    pub figures: BTreeMap<u32, Vec<Figure>>,
}

/// A tile as it is used: perhaps flipped.
pub(super) struct UsedTile {
    tileset: Rc<LoadedTileset>,
    id: u32,
    gid: Gid,
}

impl<'a> Tilesets<'a> {
    pub fn new(map: &'a Source, map_text: &'a str, document: &'a MapDocument) -> Self {
        let mut entries = Vec::from_iter(document.tilesets.iter().map(|entry| (entry, None)));
        entries.sort_by_key(|(entry, _)| entry.first_gid);
        let error = document.tileset_error.as_ref();
        let map_tile_size = document.tile_size.unwrap_or(DVec2::ONE);
        Self { map, map_text, error, map_tile_size, entries, files: HashMap::new() }
    }

    /// A tile that comes from a template is numbered by the template's own tileset.
    pub fn tile(
        &mut self,
        gid: Gid,
        own: Option<&TemplateTileset>,
    ) -> Result<UsedTile, InputError> {
        let number = gid.number();
        let before = self.entries.partition_point(|(entry, _)| entry.first_gid <= number);
        let (first_gid, tileset) = match own {
            Some(own) if own.first_gid <= number => (own.first_gid, self.file(&own.source)?),
            None if before > 0 => (self.entries[before - 1].0.first_gid, self.entry(before - 1)?),
            _ => {
                let missing = InputError::new(format!("tile {number} is in no tileset"));
                return Err(self.error.cloned().unwrap_or(missing.with_help(CORRECT_IT)));
            }
        };
        Ok(UsedTile { tileset, id: number - first_gid, gid })
    }

    /// Those of the map that can be read, and those of templates that have been.
    pub fn readable(&mut self) -> Vec<Rc<LoadedTileset>> {
        let own = Vec::from_iter((0..self.entries.len()).filter_map(|at| self.entry(at).ok()));
        let mut all = Vec::from_iter(own.into_iter().chain(self.files.values().cloned()));
        all.sort_by_key(Rc::as_ptr);
        all.dedup_by_key(|tileset| Rc::as_ptr(tileset));
        all
    }

    fn entry(&mut self, index: usize) -> Result<Rc<LoadedTileset>, InputError> {
        let loaded = match &self.entries[index] {
            (_, Some(loaded)) => return Ok(loaded.clone()),
            (entry, None) => match &entry.content {
                TilesetContent::File(path) => self.file(&self.map.sibling(path))?,
                TilesetContent::Embedded(written) => {
                    self.prepare(written.clone(), self.map, self.map_text)?
                }
            },
        };
        Ok(self.entries[index].1.insert(loaded).clone())
    }

    fn file(&mut self, source: &Source) -> Result<Rc<LoadedTileset>, InputError> {
        if let Some(loaded) = self.files.get(&source.name()) {
            return Ok(loaded.clone());
        }
        let loaded = self.load(source).map_err(|error| {
            let line = error.line().map(|line| format!(":{line}")).unwrap_or_default();
            let cause = format!("the tileset `{}{line}` is needed", source.name());
            InputError::new(format!("{cause}: {}", error.cause()))
                .with_help(error.help().unwrap_or_default())
        })?;
        self.files.insert(source.name(), loaded.clone());
        Ok(loaded)
    }

    fn load(&self, source: &Source) -> Result<Rc<LoadedTileset>, InputError> {
        let text = source.text()?;
        let written = match text.trim_start().chars().next() {
            Some('<') => tmx::parse_tileset(&text)?,
            Some('{') => json::parse_tileset(&text)?,
            _ => return Err(not_a("tileset")),
        };
        self.prepare(written.into(), source, &text)
    }

    /// `source` and `text` are those of the file that holds the tileset.
    fn prepare(
        &self,
        written: Rc<Tileset>,
        source: &Source,
        text: &str,
    ) -> Result<Rc<LoadedTileset>, InputError> {
        let tile_size = written.tile_size.unwrap_or(self.map_tile_size);
        let mut templates = Templates::new(source, text);
        // On an isometric grid, shapes are measured along a diamond at the foot of the picture.
        let projection = Projection::new("isometric", written.isometric_grid, DVec2::ZERO);
        let mut figures = BTreeMap::<_, Vec<_>>::new();
        for (&id, tile) in &written.tiles {
            let height = tile.size.unwrap_or(tile_size).y;
            let top = written.isometric_grid.map(|grid| DVec2::new(grid.x / 2.0, height - grid.y));
            let to_picture =
                DAffine2::from_mat2_translation(projection.to_screen, top.unwrap_or_default());
            for object in &tile.shapes {
                let object = templates.apply(object)?;
                let frame = to_picture * projection.frame(&object, DVec2::ZERO);
                for figure in Figure::all_of(&object).unwrap_or_default() {
                    figures.entry(id).or_default().push(figure.transformed(frame));
                }
            }
        }
        Ok(Rc::new(LoadedTileset { written, tile_size, figures }))
    }
}

impl UsedTile {
    pub fn tileset(&self) -> &Tileset {
        &self.tileset.written
    }

    /// Of its picture, in pixels.
    pub fn size(&self) -> DVec2 {
        let own = self.tileset().tiles.get(&self.id).and_then(|tile| tile.size);
        own.unwrap_or(self.tileset.tile_size)
    }

    /// The value of the property whose folded name is `name`.
    pub fn property(&self, name: &str) -> Option<&str> {
        Some(self.tileset().tiles.get(&self.id)?.properties.get(name)?)
    }

    pub fn figures(&self) -> &[Figure] {
        self.tileset.figures.get(&self.id).map_or(&[], Vec::as_slice)
    }

    /// From the pixels of its picture to the screen, if it is drawn at `size` with its bottom left
    /// corner on the origin.
    pub fn to_screen(&self, size: DVec2) -> DAffine2 {
        let scale = size / self.size();
        let scale =
            if self.tileset().keeps_aspect { DVec2::splat(scale.min_element()) } else { scale };
        let swap = match self.gid.is_transposed() {
            true => DMat2::from_cols(DVec2::Y, DVec2::X),
            false => DMat2::IDENTITY,
        };
        let centre = swap * size * DVec2::new(0.5, -0.5) + self.tileset().offset * scale;
        let matrix = DMat2::from_diagonal(self.gid.flips()) * swap * DMat2::from_diagonal(scale);
        DAffine2::from_mat2_translation(matrix, centre - matrix * self.size() / 2.0)
    }
}
