use super::*;

fn map_of(objects: &str) -> String {
    tmx([4, 4], &format!("<objectgroup name='Walls'>{objects}</objectgroup>"))
}

#[track_caller]
fn assert_blocks(objects: &str, cells: &str) {
    assert_eq!(blocked(map_of(objects), &layer("Walls")), cells, "{objects}");
}

#[test]
fn a_rectangle_blocks_what_it_overlaps_but_not_what_it_touches() {
    for (keys, cells) in [
        ("x='10' y='10' width='20' height='10'", ".... .##. .... ...."),
        ("x='9.99' y='10' width='10' height='10.01'", ".... ##.. ##.. ...."),
        ("x='11' y='21' width='0.1' height='0.1'", ".... .... .#.. ...."),
        ("x='30' y='20' width='-20' height='-10'", ".... .##. .... ...."),
        ("x='-500' y='35' width='1000' height='1000'", ".... .... .... ####"),
        ("x='-10' y='0' width='10' height='40'", ".... .... .... ...."),
        ("x='20' y='10' width='20' height='10' rotation='90'", ".... .#.. .#.. ...."),
        ("x='20' y='10' width='14' height='14' rotation='45'", ".... .##. .##. ...."),
        ("x='20' y='10' width='15' height='15' rotation='45'", ".... .##. #### .##."),
    ] {
        assert_blocks(&format!("<object {keys}/>"), cells);
    }
}

#[test]
fn rounding_blocks_no_neighbour() {
    let map = "<map width='4' height='1' tilewidth='0.1' tileheight='49'><objectgroup name='Walls'>
        <object x='0.1' width='0.2' height='49'/></objectgroup></map>";
    assert_eq!(blocked(map, &layer("Walls")), ".##.");
}

#[test]
fn round_shapes_are_exact() {
    for (keys, shape, cells) in [
        // The corner cells begin 14.142 from the centre.
        ("x='5.86' y='5.86' width='28.28' height='28.28'", "ellipse", ".##. #### #### .##."),
        ("x='5.85' y='5.85' width='28.3' height='28.3'", "ellipse", "#### #### #### ####"),
        ("x='10' y='10' width='20' height='20'", "ellipse", ".... .##. .##. ...."),
        ("x='0' y='9.7' width='40' height='6'", "ellipse", ".##. #### .... ...."),
        ("x='0' y='9.7' width='40' height='6'", "capsule", "#### #### .... ...."),
        ("x='9.5' y='9.5' width='6' height='21'", "capsule", ".#.. ##.. ##.. .#.."),
        ("x='7' y='0' width='36' height='2' rotation='45'", "ellipse", "##.. .##. ..## ...."),
    ] {
        assert_blocks(&format!("<object {keys}><{shape}/></object>"), cells);
    }
}

#[test]
fn a_polygon_blocks_its_area() {
    for (points, cells) in [
        ("0,0 40,0 0,40", "#### ###. ##.. #..."),
        ("0,0 10,0 10,30 30,30 30,0 40,0 40,40 0,40", "#..# #..# #..# ####"),
        ("0,0 40,40 40,0 0,40", "#..# #### #### #..#"),
        ("1,1 39,2 1,3", "#### .... .... ...."),
        ("-90,-90 200,-90 -90,200", "#### #### #### ####"),
    ] {
        assert_blocks(&format!("<object><polygon points='{points}'/></object>"), cells);
    }
}

#[test]
fn a_polyline_blocks_what_it_passes_through() {
    for (points, cells) in [
        ("5,5 35,5 35,35 5,35 5,5", "#### #..# #..# ####"),
        ("5,5 35,22", "##.. .### ...# ...."),
        ("0,40 40,0", "...# ..#. .#.. #..."),
        // Along an edge it takes the cells below or to the right.
        ("10,20 30,20", ".... .... .##. ...."),
        ("20,30 20,10", ".... ..#. ..#. ...."),
        ("0,0 40,0 40,40 0,40", "#### .... .... ...."),
    ] {
        assert_blocks(&format!("<object><polyline points='{points}'/></object>"), cells);
    }
}

#[test]
fn objects_that_cover_nothing_are_counted() {
    let objects = "<object x='5' y='5'><point/></object><object x='5' y='5'/>
        <object x='5' y='5' width='20'/><object width='9' height='9'><text>Inn</text></object>
        <object><polygon points='1,1 1,1 9,9 5,5'/></object><object><polyline points='5,5'/></object>";
    let map = load(map_of(objects), &layer("Walls")).unwrap();
    assert!(!map.blocked.contains(&true));
    let kinds = "skipped 6 objects (1 empty line, 1 flat polygon, 1 flat shape, 2 points, 1 text)";
    assert!(map.warnings[1].contains(kinds), "{:?}", map.warnings);
}

#[test]
fn a_template_gives_its_shape() {
    let folder = TempFolder::new();
    folder.file("bar.tj", r#"{"object": {"width": 40, "height": 6, "ellipse": true}}"#);
    let objects = "<object template='bar.tj' y='9.7'/><object template='bar.tj' y='30' width='9'/>";
    let map = read_walls(&folder.file("map.tmx", map_of(objects)), &layer("Walls")).unwrap();
    assert_eq!(picture(&map), ".##. #### .... #...");
    let missing = load(map_of(objects), &layer("Walls"));
    assert_refused(missing, Some(2), "needs the template");
}

#[test]
fn isometric_shapes_lie_along_the_tiles_and_turn_on_the_screen() {
    let shape = |keys| blocked(isometric(&map_of(&format!("<object {keys}/>"))), &layer("Walls"));
    assert_eq!(shape("x='10' width='20' height='10'"), ".##. .... .... ....");
    // A diamond 20 wide and 10 high, stood on its side: it runs from (7.5, 12.5) to (27.5, 32.5).
    assert_eq!(shape("x='20' y='20' width='10' height='10' rotation='90'"), ".... ##.. .##. ..#.");
}

#[test]
fn an_infinite_map_grows_to_hold_its_shapes() {
    let map = map_of("<object x='-15' y='30' width='10' height='20'/>");
    let map = load(map.replace("<map", "<map infinite='1'"), &layer("Walls")).unwrap();
    assert_eq!(picture(&map), "...... ...... ...... ##.... ##....");
    assert_eq!(map.first_tile, [-2, 0]);
}

#[test]
fn a_shape_that_is_too_far_out_or_too_intricate_is_refused() {
    let far = map_of("<object x='1e308' width='1e308' height='1'/>");
    assert_refused(load(far, &layer("Walls")), Some(2), "lies too far out");
    let zigzag = format!("<object><polyline points='{}'/></object>", "0,0 5,9e6 ".repeat(300));
    let tall = map_of(&zigzag).replace("height='4'", "height='1000000'");
    assert_refused(load(tall, &layer("Walls")), Some(2), "take over 250000000 steps");
}
