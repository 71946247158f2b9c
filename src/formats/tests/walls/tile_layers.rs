use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::read::ZlibEncoder;

use super::*;

/// Three tiles, two of them flipped, and an empty cell that has a flag.
const CSV: &str = "1,0,2147483650,\n268435456,3758096385,0";
/// The same, packed by Python.
const PACKED: [(&str, &str); 4] = [
    ("", "AQAAAAAAAAACAACAAAAAEAEAAOAAAAAA"),
    ("zlib", "eJxjZIAAJgaGBiAlwMjA8ADEBwALyAF1"),
    ("gzip", "H4sIAAAAAAACA2NkgAAmBoYGICXAyMDwAMQHAEMqkE0YAAAA"),
    ("zstd", "KLUv/SAYwQAAAQAAAAAAAAACAACAAAAAEAEAAOAAAAAA"),
];
const CELLS: &str = "#.# .#.";

/// Its tileset is missing.
fn tmx_of(attributes: &str, data: &str) -> String {
    let layer = format!("<layer name='Walls'><data {attributes}>{data}</data></layer>");
    tmx([3, 2], &format!("<tileset firstgid='1' source='gone.tsx'/>{layer}"))
}

fn base64(compression: &str) -> String {
    format!("encoding='base64' compression='{compression}'")
}

/// Each encoding's attributes, and the data.
fn xml_encodings() -> Vec<(String, String)> {
    let elements = CSV.split(',').map(|gid| format!("<tile gid='{}'/>\n", gid.trim()));
    let elements = String::from_iter(elements).replace(" gid='0'", "");
    let packed = PACKED.map(|(compression, data)| (base64(compression), format!("\n  {data}\n ")));
    [("encoding='csv'".into(), CSV.into()), (String::new(), elements)]
        .into_iter()
        .chain(packed)
        .collect()
}

/// Each encoding's keys, and the data.
fn json_encodings() -> Vec<(String, String)> {
    let packed = PACKED.map(|(compression, data)| {
        let keys = format!(r#""encoding": "base64", "compression": "{compression}","#);
        (keys, format!("\"{}\"", data.replace('/', "\\/")))
    });
    [(String::new(), format!("[{CSV}]"))].into_iter().chain(packed).collect()
}

#[test]
fn every_encoding_gives_the_same_cells_without_a_tileset() {
    for (attributes, data) in xml_encodings() {
        assert_eq!(blocked(tmx_of(&attributes, &data), &layer("Walls")), CELLS, "{attributes}");
    }
    for (keys, data) in json_encodings() {
        let keys =
            format!(r#""tilesets": 7, "layers": [{{"name": "Walls", {keys} "data": {data}}}]"#);
        assert_eq!(blocked(json([3, 2], &keys), &layer("Walls")), CELLS, "{keys}");
    }
}

#[test]
fn data_from_other_exporters_is_read() {
    let unpadded = PACKED[1].1.trim_end_matches('=');
    for (attributes, data) in [
        ("encoding='CSV'", "\n 1, 0, -2147483646\n\n0, 1, 0,\n"),
        ("encoding='csv'", "1,0,1,<!-- south --><![CDATA[0,1,0]]>"),
        (&base64("ZLIB"), &format!("{}\n\t{}", &unpadded[..9], &unpadded[9..])),
    ] {
        assert_eq!(blocked(tmx_of(attributes, data), &layer("Walls")), CELLS, "{data}");
    }
}

#[test]
fn an_infinite_map_covers_the_chunks_of_all_its_layers() {
    let xml = xml_encodings().into_iter().map(|(attributes, data)| {
        let chunk = |x, y| format!("<chunk x='{x}' y='{y}' width='3' height='2'>{data}</chunk>");
        let layers = format!(
            "<layer name='Walls'><data {attributes}>{}{}</data></layer>
             <layer name='Ground'><data {attributes}>{}</data></layer>
             <layer name='Empty' width='30' height='20'><data {attributes}/></layer>",
            chunk(-3, -2),
            chunk(0, 0),
            chunk(3, 0),
        );
        tmx([30, 20], &layers).replace("<map", "<map infinite='1'")
    });
    let json = json_encodings().into_iter().map(|(keys, data)| {
        let chunk = |x, y| format!(r#"{{"x":{x}, "y":{y}, "width":3, "height":2, "data":{data}}}"#);
        let keys = format!(
            r#""infinite": true, "layers": [{{"name": "Walls", {keys} "chunks": [{}, {}]}},
            {{"name": "Ground", {keys} "chunks": [{}]}}, {{"name": "Empty", "chunks": []}}]"#,
            chunk(-3, -2),
            chunk(0, 0),
            chunk(3, 0),
        );
        json([30, 20], &keys)
    });
    for text in xml.chain(json) {
        let map = load(&text, &layer("Walls")).unwrap();
        assert_eq!(picture(&map), "#.#...... .#....... ...#.#... ....#....", "{text}");
        assert_eq!(map.first_tile, [-3, -2]);
    }
}

#[test]
fn a_shifted_tile_blocks_all_that_it_overlaps() {
    let shifted = |offset: &str| {
        let layer = format!("<layer name='Walls' {offset}><data>1,0,0,0,0,0,0,0,0</data></layer>");
        tmx([3, 3], &format!("<group offsetx='10'>{layer}</group>"))
    };
    assert_eq!(blocked(shifted("offsety='20'"), &layer("Walls")), "... ... .#.");
    assert_eq!(blocked(shifted("offsetx='1' offsety='9'"), &layer("Walls")), ".## .## ...");
    assert_eq!(blocked(shifted("offsetx='-15' offsety='-5'"), &layer("Walls")), "#.. ... ...");
    assert_eq!(blocked(shifted("offsetx='-20'"), &layer("Walls")), "... ... ...");
    // On the screen, a tile along x is 10 right and 5 down, and one along y is 10 left and 5 down.
    let map = load(isometric(&shifted("offsety='15'")), &layer("Walls")).unwrap();
    assert_eq!((picture(&map), map.tile_size), ("... ..# ...".into(), [10.0; 2]));
}

#[test]
fn damaged_data_is_refused() {
    let refuse = |attributes: &str, data: &str, words: &str| {
        let words = format!("on layer `Walls`, the tile data {words}");
        assert_refused(load(tmx_of(attributes, data), &layer("Walls")), Some(2), &words);
    };
    refuse("encoding='csv'", "1,0,1,0,1", "ends after 5 of 3 by 2 tiles");
    refuse("encoding='csv'", "1,0,1,0,1,0,1", "has more than 3 by 2 tiles");
    refuse("encoding='csv'", "1,0,,0,1,0", "has `` where a tile belongs");
    refuse("encoding='csv'", "1,0,4294967296,0,1,0", "has `4294967296` where a tile belongs");
    refuse("encoding='hex'", "00", "has the unknown encoding `hex`");
    refuse(&base64("lz4"), "AAAA", "has the unknown compression `lz4`");
    refuse(&base64(""), "A!AA", "is not valid Base64");
    refuse(&base64(""), "AAAA", "ends in the middle of a tile");
    for (compression, data) in &PACKED[1..] {
        refuse(&base64(compression), PACKED[0].1, &format!("is not valid {compression}"));
        refuse(&base64(compression), &data[..data.len() - 4], "");
    }
}

#[test]
fn decompression_stops_at_the_size_of_the_layer() {
    let mut packed = Vec::new();
    let zeros = std::io::repeat(0).take(1 << 20);
    ZlibEncoder::new(zeros, Compression::fast()).read_to_end(&mut packed).unwrap();
    // A reader that went on to the end would report the checksum instead.
    *packed.last_mut().unwrap() ^= 1;
    let map = tmx_of(&base64("zlib"), &STANDARD.encode(packed));
    assert_refused(load(map, &layer("Walls")), Some(2), "has more than 3 by 2 tiles");
}
