use super::*;

#[test]
fn each_way_to_block_adds_its_cells() {
    for text in [TMX, JSON] {
        assert_eq!(blocked(text, &layer(" BRICKS")), "#. .. .. ..");
        assert_eq!(blocked(text, &layer("fences")), ".. .# .. ..");
        assert_eq!(blocked(text, &layer("Walls")), "#. .# .. ..");
        assert_eq!(blocked(text, &property("SOLID")), ".. .. #. ..");
        assert_eq!(blocked(text, &tile_shapes()), ".. .. .. .#");
        let windows = format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"));
        for content in [text.into(), windows.into(), utf16(text, u16::to_be_bytes)] {
            let map = load(content, &everything()).unwrap();
            assert_eq!(picture(&map), "#. .# #. .#");
            assert_eq!((map.first_tile, map.tile_size, map.warnings), ([0; 2], [10.0; 2], vec![]));
        }
    }
}

#[test]
fn a_selection_that_names_nothing_real_is_refused() {
    let ways = "choose `layers` from `Walls`, `Ground`, `Bricks`, `Fences`; \
        or a `property` from `solid`; or `tile_shapes = true`";
    for text in [TMX, JSON] {
        assert_refused(load(text, &WallSelection::default()), None, ways);
        assert_refused(load(text, &layer("Wall")), None, "named `Wall` (did you mean `Walls`?)");
        assert_refused(load(text, &property("sold")), None, "`sold` (did you mean `solid`?)");
    }
    let bare = tmx([1, 1], "");
    assert_refused(load(&bare, &WallSelection::default()), None, "draw them on a layer");
    assert_refused(load(&bare, &property("solid")), None, "a class's defaults are not read");
}

#[test]
fn each_part_that_blocks_nothing_draws_a_warning() {
    let unused = TMX.replace("2,1,1,3", "1,1,1,1").replace("AQAA", "AAAA");
    let selection =
        WallSelection { layers: vec!["Bricks".into(), "Fences".into()], ..everything() };
    let warnings = load(unused, &selection).unwrap().warnings;
    let warnings = Vec::from_iter(warnings.iter().map(|it| it.split_once("input: ").unwrap().1));
    let parts = ["the layer `Bricks`", "the property `solid`", "`tile_shapes`"];
    assert_eq!(warnings, parts.map(|part| format!("{part} blocks no cell")));
}

#[test]
fn a_map_without_a_square_grid_is_refused() {
    for (from, to, words) in [
        ("orthogonal", "hexagonal", "a `hexagonal` map are not a square grid"),
        ("orthogonal", "staggered", "a `staggered` map are not a square grid"),
        ("tilewidth=\"10\"", "", "the map has no tile size"),
    ] {
        assert_refused(load(TMX.replace(from, to), &everything()), None, words);
    }
}

#[test]
fn a_grid_past_the_limit_is_refused() {
    let sized = |size| load(tmx(size, "<layer name='Walls'/>"), &layer("Walls"));
    assert_eq!(sized([4096, 4096]).unwrap().blocked.len(), crate::formats::MAX_CELLS);
    assert_refused(sized([4097, 4096]), None, "the map is 4097 by 4096 cells, past the limit");
    assert_refused(sized([usize::MAX; 2]), None, "past the limit");
    assert_refused(sized([0, 5]), None, "the map is 0 by 5 cells");

    let spread = TMX.replace("<chunk x=\"0\"", "<chunk x=\"9000000\"");
    assert_refused(load(spread, &everything()), None, "is 9000002 by 4 cells, past the limit");
    let large_layer = JSON.replace("\"height\": 1,", "\"height\": 1e9,");
    assert_refused(load(large_layer, &everything()), Some(7), "past the limit");
}
