//! Walls from Tiled maps. Unless a test says otherwise, a tile is 10 pixels square.

mod selection;
mod shapes;
mod tile_layers;
mod tilesets;

use super::{TempFolder, assert_refused, picture, read, utf16};
use crate::formats::walls::WallMap;
use crate::formats::{WallSelection, read_walls};
use crate::model::InputError;

/// Each way to block takes a row: a tile, a shape, a tile with a property, a tile with a shape.
pub(super) const TMX: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<map orientation="orthogonal" width="2" height="4" tilewidth="10" tileheight="10" infinite="1">
 <tileset firstgid="1" name="town" tilewidth="10" tileheight="10">
  <tile id="1"><properties><property name="Solid" type="bool" value="true"/></properties></tile>
  <tile id="2"><objectgroup><object x="2" y="2" width="4" height="4"><ellipse/></object></objectgroup></tile>
 </tileset>
 <layer name="Ground"><data encoding="csv"><chunk x="0" y="0" width="2" height="4">1,1,1,1,2,1,1,3</chunk></data></layer>
 <group name="Walls" visible="0">
  <layer name="Bricks" width="2" height="1"><data encoding="base64">AQAAAAAAAAA=</data></layer>
  <objectgroup name="Fences" offsetx="10">
   <object x="1" y="11" rotation="5"><polygon points="0,0 6,0 6,6"/></object>
   <object gid="1" x="0" y="20" width="5" height="5"/>
  </objectgroup>
 </group>
</map>"#;

pub(super) const JSON: &str = r#"{"width": 2, "height": 4, "tilewidth": 10, "tileheight": 10,
"tilesets": [{"firstgid": 1, "tilewidth": 10, "tileheight": 10, "tiles": [
 {"id": 1, "properties": [{"name": "Solid", "type": "bool", "value": true}]},
 {"id": 2, "objectgroup": {"objects": [{"x": 2, "y": 2, "width": 4, "height": 4, "ellipse": true}]}}]}],
"layers": [{"name": "Ground", "width": 2, "height": 4, "data": [1, 1, 1, 1, 2, 1, 1, 3]},
 {"name": "Walls", "visible": false, "layers": [
  {"name": "Bricks", "width": 2, "height": 1, "encoding": "base64", "data": "AQAAAAAAAAA="},
  {"name": "Fences", "offsetx": 10, "objects": [
   {"x": 1, "y": 11, "rotation": 5, "polygon": [{"x": 0, "y": 0}, {"x": 6, "y": 0}, {"x": 6, "y": 6}]},
   {"gid": 1, "x": 0, "y": 20, "width": 5, "height": 5}]}]}]}"#;

pub(super) fn everything() -> WallSelection {
    WallSelection { property: Some("solid".into()), tile_shapes: true, ..layer("Walls") }
}

fn layer(name: &str) -> WallSelection {
    WallSelection { layers: vec![name.into()], ..WallSelection::default() }
}

fn property(name: &str) -> WallSelection {
    WallSelection { property: Some(name.into()), ..WallSelection::default() }
}

fn tile_shapes() -> WallSelection {
    WallSelection { tile_shapes: true, ..WallSelection::default() }
}

fn load(content: impl AsRef<[u8]>, selection: &WallSelection) -> Result<WallMap, InputError> {
    read(content, |source| read_walls(source, selection))
}

#[track_caller]
fn blocked(content: impl AsRef<[u8]>, selection: &WallSelection) -> String {
    picture(&load(content, selection).unwrap())
}

/// A TMX map whose `content` begins on line 2.
fn tmx([width, height]: [usize; 2], content: &str) -> String {
    format!(
        "<map width='{width}' height='{height}' tilewidth='10' tileheight='10'>\n{content}</map>"
    )
}

/// A JSON map whose `keys` begin on line 2.
fn json([width, height]: [usize; 2], keys: &str) -> String {
    let size = format!(r#""width": {width}, "height": {height}"#);
    format!("{{{size}, \"tilewidth\": 10, \"tileheight\": 10,\n{keys}}}")
}

/// Makes a TMX map isometric, with tiles twice as wide as they are high.
fn isometric(map: &str) -> String {
    map.replacen("tilewidth='10'", "orientation='isometric' tilewidth='20'", 1)
}
