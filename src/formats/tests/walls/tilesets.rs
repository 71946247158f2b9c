use super::*;

const FLIP_X: u32 = 1 << 31;
const FLIP_Y: u32 = 1 << 30;
const TRANSPOSE: u32 = 1 << 29;

/// A tile 30 wide and 20 high, with a shape on the left two thirds of its top half.
const TSX: &str = "<tileset tilewidth='30' tileheight='20'><tile id='0'>
    <properties><property name='solid' type='bool' value='true'/></properties>
    <objectgroup><object width='20' height='10'/></objectgroup></tile></tileset>";
const TSJ: &str = r#"{"tilewidth": 30, "tileheight": 20, "tiles": [{"id": 0,
    "properties": [{"name": "solid", "type": "bool", "value": true}],
    "objectgroup": {"objects": [{"x": 0, "y": 0, "width": 20, "height": 10}]}}]}"#;
/// As Tiled wrote it before 1.2.
const OLD_TSJ: &str = r#"{"tilewidth": 30, "tileheight": 20, "tileproperties": {"0": {"solid": "True"}},
    "tiles": {"0": {"objectgroup": {"objects": [{"width": 20, "height": 10}]}}}}"#;

fn map_of(layer: &str) -> String {
    tmx([4, 4], &format!("<tileset firstgid='5' source='sets\\town'/>{layer}"))
}

/// The tile is at the start of the third row.
fn tile_layer(flags: u32) -> String {
    map_of(&format!("<layer><data>0,0,0,0,0,0,0,0,{},0,0,0,0,0,0,0</data></layer>", 5 | flags))
}

fn tile_object(flags: u32, keys: &str) -> String {
    map_of(&format!("<objectgroup name='Walls'><object gid='{}' {keys}/></objectgroup>", 5 | flags))
}

fn with_tileset(map: &str, tileset: &str, selection: &WallSelection) -> Result<String, InputError> {
    let folder = TempFolder::new();
    folder.file("sets/town", tileset);
    read_walls(&folder.file("map.tmx", map), selection).map(|map| picture(&map))
}

#[track_caller]
fn assert_shapes(map: &str, tilesets: &[impl AsRef<str>], cells: &str) {
    for tileset in tilesets.iter().map(AsRef::as_ref) {
        assert_eq!(with_tileset(map, tileset, &tile_shapes()).unwrap(), cells, "{map}\n{tileset}");
    }
}

/// The tileset in both formats, with one more attribute.
fn with_key(key: &str, value: &str) -> [String; 2] {
    [
        TSX.replace("<tileset", &format!("<tileset {key}='{value}'")),
        TSJ.replacen('{', &format!(r#"{{"{key}": "{value}","#), 1),
    ]
}

#[test]
fn a_property_blocks_the_tiles_own_cell() {
    for tileset in [TSX, TSJ, OLD_TSJ] {
        let cells = with_tileset(&tile_layer(FLIP_X), tileset, &property("solid"));
        assert_eq!(cells.unwrap(), ".... .... #... ....");
    }
}

#[test]
fn a_tile_belongs_to_the_last_tileset_that_begins_before_it() {
    let tile = |(id, value)| {
        format!(
            "<tile id='{id}'><properties><property name='solid' value='{value}'/></properties></tile>"
        )
    };
    let first = [(0, "false"), (1, "1"), (2, "true")].map(tile).concat();
    let second = [(1, "true"), (2, "top")].map(tile).concat();
    let content = format!(
        "<tileset firstgid='3'>{second}</tileset><tileset firstgid='1'>{first}</tileset>
         <tileset firstgid='7' source='unused.tsx'/><layer><data>1,2,3,4,5,6</data></layer>"
    );
    let map = load(tmx([6, 1], &content), &property("solid")).unwrap();
    assert_eq!(picture(&map), ".#.#..");
    assert!(map.warnings[0].contains("a tile whose `solid` is `top` does not block"));
}

#[test]
fn a_large_tile_stands_on_its_cell_and_flips_with_its_shapes() {
    for (flags, cells) in [
        (0, ".... ##.. .... ...."),
        (FLIP_X, ".... .##. .... ...."),
        (FLIP_Y, ".... .... ##.. ...."),
        (FLIP_X | FLIP_Y, ".... .... .##. ...."),
        (TRANSPOSE, "#... #... .... ...."),
        (TRANSPOSE | FLIP_X, ".#.. .#.. .... ...."),
        (TRANSPOSE | FLIP_Y, ".... #... #... ...."),
        (TRANSPOSE | FLIP_X | FLIP_Y, ".... .#.. .#.. ...."),
    ] {
        assert_shapes(&tile_layer(flags), &[TSX, TSJ, OLD_TSJ], cells);
    }
}

#[test]
fn a_tileset_can_shift_and_resize_its_tiles() {
    let shifted = [
        TSX.replace("<tile ", "<tileoffset x='10' y='20'/><tile "),
        TSJ.replacen('{', r#"{"tileoffset": {"x": 10, "y": 20},"#, 1),
    ];
    assert_shapes(&tile_layer(0), &shifted, ".... .... .... .##.");
    assert_shapes(&tile_layer(FLIP_X), &shifted, ".... .... .... ..##");
    assert_shapes(&tile_layer(0), &with_key("tilerendersize", "grid"), ".... .... #... ....");
    let own_image = [
        TSX.replace("<properties>", "<image width='20' height='30'/><properties>"),
        TSJ.replace("\"id\"", r#""imagewidth": 20, "imageheight": 30, "id""#),
        TSJ.replace(
            "\"id\"",
            r#""imagewidth": 99, "imageheight": 99, "width": 20, "height": 30, "id""#,
        ),
    ];
    assert_shapes(&tile_layer(0), &own_image, "##.. .... .... ....");
}

#[test]
fn a_tile_object_is_placed_as_its_picture_is() {
    for (flags, keys, cells) in [
        (0, "x='10' y='30'", ".... .##. .... ...."),
        (FLIP_X | FLIP_Y, "x='10' y='30'", ".... .... ..## ...."),
        (0, "y='40' width='15' height='40'", "#... #... .... ...."),
        (0, "rotation='90'", ".#.. .#.. .... ...."),
    ] {
        assert_shapes(&tile_object(flags, keys), &[TSX, TSJ], cells);
    }
    let map = tile_object(0, "x='15' y='20'");
    assert_shapes(&map, &with_key("objectalignment", "center"), ".... ##.. .... ....");
    assert_shapes(&map, &with_key("objectalignment", "topright"), ".... .... #... ....");
    let tall = tile_object(0, "y='40' width='30' height='40'");
    assert_shapes(&tall, &with_key("fillmode", "preserve-aspect-fit"), ".... ##.. .... ....");
    for selection in [layer("Walls"), property("solid")] {
        let cells = with_tileset(&tile_object(0, "x='10' y='30'"), TSX, &selection);
        assert_eq!(cells.unwrap(), ".... .### .### ....");
    }
}

#[test]
fn isometric_shapes_follow_the_picture_or_the_tilesets_grid() {
    let tall = "<tileset tilewidth='20' tileheight='30'>GRID<tile id='0'><objectgroup>OBJECT
        </objectgroup></tile></tileset>";
    let diamond = "<object x='10' y='20'><polygon points='0,0 10,5 0,10 -10,5'/></object>";
    let grid = "<grid orientation='isometric' width='20' height='10'/>";
    let tilesets = [
        tall.replace("GRID", "").replace("OBJECT", diamond),
        tall.replace("GRID", grid).replace("OBJECT", "<object width='10' height='10'/>"),
        r#"{"tilewidth": 20, "tileheight": 30, "grid": {"orientation": "isometric", "width": 20,
        "height": 10}, "tiles": [{"objectgroup": {"objects": [{"width": 10, "height": 10}]}}]}"#
            .into(),
    ];
    assert_shapes(&isometric(&tile_layer(0)), &tilesets, ".... .... #... ....");
    assert_shapes(&isometric(&tile_object(0, "x='30' y='20'")), &tilesets, ".... ..#. .... ....");
}

#[test]
fn a_templates_tile_comes_from_the_templates_tileset() {
    let xml = "<template><tileset firstgid='5' source='town.tsj'/><object gid='5'/></template>";
    let json = r#"{"tileset": {"firstgid": 5, "source": "town.tsj"}, "object": {"gid": 5}}"#;
    for template in [xml, json] {
        let folder = TempFolder::new();
        folder.file("parts/town.tsj", TSJ);
        folder.file("parts/hut", template);
        let map = map_of("<objectgroup><object template='parts/hut' y='20'/></objectgroup>");
        let map = folder.file("map.tmx", map);
        assert_eq!(picture(&read_walls(&map, &tile_shapes()).unwrap()), "##.. .... .... ....");
        assert_eq!(picture(&read_walls(&map, &property("solid")).unwrap()), "###. ###. .... ....");
    }
}

#[test]
fn a_tileset_that_is_needed_must_be_sound() {
    let map = tile_layer(0);
    assert_refused(load(&map, &tile_shapes()), Some(2), "town` is needed: there is no such file");
    for (tileset, words) in [
        (TMX, "not a Tiled tileset"),
        (JSON, "not a Tiled tileset"),
        (&TSX.replace("'10'", "'ten'"), "town:3` is needed: object has `ten` in its `height`"),
        (&TSJ.replace("\"id\": 0", "\"id\": -1"), "town:1` is needed: the tiles are not as Tiled"),
    ] {
        assert_refused(with_tileset(&map, tileset, &tile_shapes()), Some(2), words);
    }
    let stray = map.replace("firstgid='5'", "firstgid='6'");
    assert_refused(load(stray, &tile_shapes()), Some(2), "tile 5 is in no tileset");

    let embedded = TMX.replace("<tile id=\"2\"", "<tile id=\"two\"");
    assert_refused(load(&embedded, &tile_shapes()), Some(5), "`id` is not a whole number");
    assert_eq!(blocked(&embedded, &layer("Bricks")), "#. .. .. ..");
}
