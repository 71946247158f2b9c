use super::{assert_refused, picture, read, utf16};
use crate::formats::moving_ai::Problems;
use crate::formats::walls::WallMap;
use crate::formats::{Problem, WallSelection, read_problems, read_walls};
use crate::model::{Cell, InputError};

pub(super) const MAP: &str = "type octile\nheight 2\nwidth 4\nmap\n.@GT\nOSW.\n";
pub(super) const SCEN: &str =
    "version 1\n0\tmaps/a b.map\t4\t2\t0\t0\t3\t1\t3.41421\n1\tmaps/a b.map\t4\t2\t2\t0\t2\t0\t0\n";

fn load(content: impl AsRef<[u8]>) -> Result<WallMap, InputError> {
    read(content, |source| read_walls(source, &WallSelection::default()))
}

/// `text` as editors and other systems save it, with each line where it was.
fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let texts = [
        text.into(),
        text.trim_end().into(),
        format!("{text}\n \n"),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('\n', "\r"),
        text.replace('\n', " \t\n  "),
        text.replace('\t', "   ").replace("height ", "height\t"),
        text.replace("type", "Type").replace("width", "WIDTH").replace("version 1", "Version 1.0"),
    ];
    texts.map(Vec::from).into_iter().chain([utf16(text, u16::to_le_bytes)]).collect()
}

#[test]
fn a_map_is_read_however_it_was_saved() {
    let reordered = "\nwidth 4\nheight 2\nmap\n\n.@GT\n\nOSW.";
    for content in saved_forms(MAP).into_iter().chain([reordered.into()]) {
        let map = load(content).unwrap();
        assert_eq!(picture(&map), ".#.# #.#.");
        assert_eq!((map.first_tile, map.tile_size, map.warnings), ([0, 0], [1.0, 1.0], vec![]));
    }
}

#[test]
fn unknown_terrain_blocks_with_a_warning() {
    let map = load(MAP.replace('G', "g").replace('@', "█")).unwrap();
    assert_eq!(picture(&map), ".### #.#.");
    assert!(map.warnings[0].contains("unknown terrain ('g', '█') blocks"));
}

#[test]
fn a_faulty_map_is_refused() {
    for (from, to, line, words) in [
        ("OSW.", "OSW", Some(6), "is 3 cells wide, not 4"),
        ("OSW.\n", "", Some(5), "ends after 1 of its 2 rows"),
        ("height 2", "height 1", Some(6), "more rows than its height of 1"),
        ("height 2", "height two", Some(2), "the height `two` is no number"),
        ("height 2", "height 0", Some(4), "is 4 by 0 cells"),
        ("height 2", "height 1.5", Some(4), "is 4 by 1.5 cells"),
        ("height 2\n", "", Some(3), "no width or no height"),
        ("map\n", "", Some(4), "`.@GT` is not a header line"),
        ("map\n.@GT\nOSW.", "", None, "ends before the line `map`"),
        (MAP, SCEN, None, "neither a Moving AI map nor a Tiled map"),
        (MAP, "", None, "neither a Moving AI map nor a Tiled map"),
    ] {
        assert_refused(load(MAP.replace(from, to)), line, words);
    }
    let shapes = WallSelection { tile_shapes: true, ..WallSelection::default() };
    assert_refused(read(MAP, |source| read_walls(source, &shapes)), None, "has no layers");
}

#[test]
fn a_grid_past_the_limit_is_refused_at_its_header() {
    let header = |width: &str| load(format!("height 4096\nwidth {width}\nmap\n"));
    assert_refused(header("4096"), Some(3), "ends after 0 of its 4096 rows");
    for width in ["4097", "99999999999999999999999", "1e308"] {
        assert_refused(header(width), Some(3), "past the limit of 16777216");
    }
}

#[test]
fn problems_are_read_however_they_were_saved() {
    let row = |line, start, goal, length| Problem { line, size: [4, 2], start, goal, length };
    let rows = vec![
        row(2, Cell::new(0, 0), Cell::new(3, 1), 3.41421),
        row(3, Cell::new(2, 0), Cell::new(2, 0), 0.0),
    ];
    let expected = Problems { map: "maps/a b.map".into(), rows, has_two_decimals: false };
    for content in saved_forms(SCEN).into_iter().chain([SCEN.replace("version 1", "").into()]) {
        assert_eq!(read(content, read_problems).unwrap(), expected);
    }
    assert_eq!(read(SCEN.repeat(2), read_problems).unwrap().rows.len(), 4);
}

#[test]
fn faulty_problems_are_refused() {
    for (from, to, line, words) in [
        ("1\tmaps/a b", "1\tc", Some(3), "the map `c.map`, and those above for `maps/a b.map`"),
        ("maps/a b.map\t4\t2", "a.map", Some(2), "has 7 fields, not 9"),
        ("a b.map\t4", "a.map\t9\t4", Some(2), "has 10 fields, not 9"),
        ("\t3\t1\t", "\t4\t1\t", Some(2), "the goal (4, 1) is outside a map of 4 by 2"),
        ("\t0\t0\t3", "\t0\t-1\t3", Some(2), "the start (0, -1) is outside"),
        ("\t0\t0\t3", "\t0.5\t0\t3", Some(2), "`0.5` cannot be the start x"),
        ("3.41421", "3,41421", Some(2), "`3,41421` cannot be the length"),
        ("3.41421", "nan", Some(2), "`nan` cannot be the length"),
        ("3.41421", "-1", Some(2), "`-1` cannot be the length"),
        ("version 1", "version 2", Some(1), "version `2` is not 1"),
        (SCEN, "version 1", None, "no rows"),
    ] {
        assert_refused(read(SCEN.replace(from, to), read_problems), line, words);
    }
}
