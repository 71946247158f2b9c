//! `inspect --svg`.

use roxmltree::Document;

use super::yard;
use crate::support::Sandbox;

fn picture(sandbox: &Sandbox, input: &str) -> String {
    sandbox.waybench(&format!("inspect {input} --svg pictures/it.svg")).exits(0);
    String::from_utf8(sandbox.read("pictures/it.svg")).unwrap()
}

/// The pixel at the centre of the circle with this name.
fn centre(picture: &str, name: &str) -> [f64; 2] {
    let xml = Document::parse(picture).unwrap();
    let title = xml.descendants().find(|it| it.has_tag_name("title") && it.text() == Some(name));
    let circle = title.and_then(|title| title.parent_element()).unwrap();
    ["cx", "cy"].map(|axis| circle.attribute(axis).unwrap().parse().unwrap())
}

#[test]
fn shapes_stand_at_their_coordinates_on_the_axes_and_names_stay_text() {
    let picture = picture(&yard(), "yard.toml");
    let xml = Document::parse(&picture).unwrap();
    let mark = |value, anchor, axis| -> f64 {
        let mut marks = xml.descendants().filter(|it| it.attribute("text-anchor") == Some(anchor));
        marks.find(|it| it.text() == Some(value)).unwrap().attribute(axis).unwrap().parse().unwrap()
    };
    let ([x, y], baseline) = (centre(&picture, "<!-- wall, node 2"), 4.0);
    assert!((x - mark("20", "middle", "x")).abs() < 0.2);
    assert!((y + baseline - mark("40", "end", "y")).abs() < 0.2);
    assert!(centre(&picture, "<u>B")[1] < y, "y points up");
}

#[test]
fn a_tiled_map_is_drawn_the_way_up_that_tiled_shows_it_even_when_flipped() {
    let sandbox = Sandbox::new();
    let line = r#"<object id="1" name="down" x="0" y="0"><polyline points="0,0 9,64"/></object>"#;
    sandbox
        .write("map.tmx", format!(r#"<map><objectgroup name="Routes">{line}</objectgroup></map>"#));
    sandbox.write(
        "flipped.toml",
        "map = { file = 'map.tmx', flip_y = true }\nagents = [{ name = 'a', speed = 9 }]",
    );
    for input in ["map.tmx", "flipped.toml"] {
        let picture = picture(&sandbox, input);
        assert!(centre(&picture, "down, node 0")[1] < centre(&picture, "down, node 1")[1]);
    }
}

#[test]
fn a_large_map_is_thinned_and_says_so() {
    assert!(picture(&Sandbox::new(), "patrol").contains("10,000 of 100,000 routes"));
}

#[test]
fn the_picture_replaces_no_other_kind_of_file() {
    let sandbox = yard();
    let before = sandbox.read("yard.toml");
    assert!(
        sandbox
            .waybench("inspect yard.toml --svg yard.toml")
            .exits(2)
            .stderr
            .contains("not an SVG")
    );
    assert_eq!(sandbox.read("yard.toml"), before);
}

#[test]
fn an_outlying_trigger_is_framed_whole_and_what_is_left_out_is_counted() {
    let sandbox = Sandbox::new();
    let cars = (0..51).map(|car| format!("[[vehicles]]\nname = 'car{car}'\ndrive = 'drive.csv'\n"));
    let level = r#"
        routes = [{ name = "wall", nodes = [[0, 0], [20, 20]] }]
        agents = [{ name = "guard", speed = 1 }]
        checkpoints = [{ name = "A", at = [5, 0], radius = 1 }, { name = "B", at = [15, 0], radius = 1 }]
        race = { lap = ["A", "B"] }
        triggers = [
          { name = "far", area = [[100, 0], [300, 50]] },
          { name = "all", area = [[-9000, -9000], [9000, 9000]] },
          { name = "aura", area = [[-1, -1], [1, 1]], follow = "guard" },
        ]
    "#;
    sandbox.write("drive.csv", "time,x,y,yaw\n0,0,0,0\n1,9,0,0\n");
    sandbox.write("level.toml", level.to_owned() + &cars.collect::<String>());
    let picture = picture(&sandbox, "level.toml");
    for words in ["2 of 3 triggers", "50 of 51 recorded drives", "1 vast trigger cut off"] {
        assert!(picture.contains(words), "{words}");
    }

    let xml = Document::parse(&picture).unwrap();
    let width: f64 = xml.root_element().attribute("width").unwrap().parse().unwrap();
    let title = xml.descendants().find(|it| it.has_tag_name("title") && it.text() == Some("far"));
    let outline = title.unwrap().parent_element().unwrap().attribute("d").unwrap();
    let corners: Vec<f64> = outline[1..].split(['L', ' ']).map(|it| it.parse().unwrap()).collect();
    let (left, right) = (corners[0], corners[2]);
    assert!(right < width && right - left > width / 2.0, "{outline} in {width}");
}
