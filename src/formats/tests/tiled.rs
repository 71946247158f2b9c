use glam::{DVec2, DVec3};

use super::{TempFolder, assert_refused, read};
use crate::formats::tiled::{TiledMap, read_tiled};
use crate::model::InputError;

pub(super) const TMX: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE map SYSTEM "map.dtd">
<map orientation="orthogonal" tilewidth="32" tileheight="16">
 <tileset><tile><objectgroup name="Paths"><object name="no"/></objectgroup></tile></tileset>
 <group offsetx="100" offsety="50">
  <objectgroup name="WAYPOINTS" visible="0" offsetx="10" offsety="-5">
   <object id="1" name="gate" x="1" y="2"><point/></object>
   <object id="2" name="wall" x="1" y="2" rotation="-270"><polygon points="0,0 8,0.5"/></object>
   <object id="3" name="pond" width="4" height="4"><ellipse/></object>
   <object id="4" name="tree" gid="7"/>
  </objectgroup>
 </group>
</map>"#;

pub(super) const JSON: &str = r#"{"orientation": "orthogonal", "tilewidth": 32, "tileheight": 16,
"layers": [{"type": "tilelayer", "name": "Paths", "data": [1, 2]},
 {"type": "group", "offsetx": 100, "offsety": 50, "layers": [
  {"type": "objectgroup", "name": "WAYPOINTS", "offsetx": 10, "offsety": -5, "objects": [
   {"id": 1, "name": "gate", "x": 1, "y": 2, "point": true},
   {"id": 2, "name": "wall", "x": 1, "y": 2, "rotation": 90,
    "polygon": [{"x": 0, "y": 0}, {"x": 8, "y": 0.5}]},
   {"id": 3, "name": "pond", "width": 4, "height": 4, "ellipse": true},
   {"id": 4, "name": "tree", "gid": 7}]}]}]}"#;

fn at(x: f64, y: f64) -> DVec3 {
    DVec3::new(x, y, 0.0)
}

fn load(text: &str) -> Result<TiledMap, InputError> {
    read(text, |source| read_tiled(source, None))
}

fn map_of(objects: &str) -> String {
    format!("<map>\n<objectgroup name='Routes'>\n{objects}</objectgroup></map>")
}

#[test]
fn both_formats_apply_offsets_and_exact_right_angles() {
    for text in [TMX, JSON] {
        let map = load(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
        assert_eq!(map.waypoints, [("gate".into(), at(111.0, 47.0))]);
        assert_eq!(map.routes, [("wall".into(), vec![at(111.0, 47.0), at(110.5, 55.0)])]);
        assert_eq!(map.tile_size, Some(DVec2::new(32.0, 16.0)));
        assert!(map.warnings[0].contains("skipped 2 objects (1 ellipse, 1 tile)"));
    }
}

#[test]
fn isometric_offsets_and_rotation_act_on_the_screen() {
    // One tile along x is 32 right and 16 down on the screen.
    let map = load(
        "<map orientation='isometric' tilewidth='64' tileheight='32'>
         <objectgroup name='Paths' offsetx='32' offsety='16'>
         <object rotation='90'><polyline points='0,0 32,32'/></object></objectgroup></map>",
    )
    .unwrap();
    assert_eq!(map.routes[0].1, [at(32.0, 0.0), at(16.0, 16.0)]);
    assert_eq!(map.tile_size, Some(DVec2::splat(32.0)));
}

#[test]
fn oblique_offsets_and_rotation_act_on_the_screen() {
    let route = |skew: &str| {
        let map = load(&format!(
            "<map orientation='oblique' tilewidth='32' tileheight='16' {skew}>
             <objectgroup name='Paths' offsetx='16' offsety='16'><object x='100' rotation='90'>
             <polyline points='0,0 32,0'/></object></objectgroup></map>"
        ));
        map.unwrap().routes.remove(0).1
    };
    // Each row lies 8 further right, so going 16 down the screen takes 8 off x.
    assert_eq!(route("skewx='8'"), [at(108.0, 16.0), at(92.0, 48.0)]);
    // Each column lies 8 lower: the node is at (32, 8) on the screen, and turns to (-8, 32).
    assert_eq!(route("skewy='8'"), [at(116.0, 12.0), at(108.0, 46.0)]);
    assert_eq!(route("skewx='16' skewy='32'"), route(""));
}

#[test]
fn a_named_object_of_no_size_is_a_point() {
    let objects = "<object name='a' x='1'/><object name='b' width='2'/><object><point/></object>";
    let map = load(&map_of(objects)).unwrap();
    assert_eq!((map.waypoints, map.tile_size), (vec![("a".into(), at(1.0, 0.0))], None));
    assert!(map.warnings[0].contains("1 rectangle, 1 unnamed point"));
}

#[test]
fn route_names_are_made_unique() {
    let line =
        |(id, name)| format!("<object id='{id}' name='{name}'><polyline points='0,0'/></object>");
    let objects = [(5, "guard"), (7, "guard"), (8, ""), (9, "cook"), (10, "guard#5")].map(line);
    let routes = load(&map_of(&objects.concat())).unwrap().routes;
    let names: Vec<_> = routes.iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["guard#5#0", "guard#7", "route#8", "cook", "guard#5"]);
}

#[test]
fn templates_fill_in_what_an_object_leaves_out() {
    let folder = TempFolder::new();
    folder.file("parts/base.tj", r#"{"object": {"x": 99, "polyline": [{"x": 4, "y": 0}]}}"#);
    let beat = "<template><object name='beat' rotation='180' template='base.tj'/></template>";
    folder.file("parts/beat.tx", beat);
    let objects = "<object template='parts/beat.tx' x='10'/>
        <object template='parts/beat.tx' name='own' rotation='0'/>";
    let map = read_tiled(&folder.file("map.tmx", map_of(objects)), None).unwrap();
    let expected = [("beat".into(), vec![at(6.0, 0.0)]), ("own".into(), vec![at(4.0, 0.0)])];
    assert_eq!(map.routes, expected);

    folder.file("parts/base.tj", r#"{"object": {"template": "beat.tx"}}"#);
    let circular = read_tiled(&folder.file("map.tmx", map_of(objects)), None);
    assert_refused(circular, Some(3), "contains itself");
}

#[test]
fn layers_are_chosen_by_name() {
    let text = "<map><objectgroup name='Guards'><object name='a'/></objectgroup>
        <objectgroup name='Walls'><object width='3'/></objectgroup>
        <objectgroup name='Props'><object template='gone.tx'/></objectgroup></map>";
    let choose = |names: &[&str]| {
        let names: Vec<String> = names.iter().map(|&name| name.into()).collect();
        read(text, |source| read_tiled(source, Some(&names)))
    };
    assert_refused(
        load(text),
        None,
        "are on `Guards`, `Props` (choose layers with `--layer Guards`",
    );
    assert_refused(choose(&["Guards", "Cooks"]), None, "is named `Cooks`");
    assert_eq!(choose(&["guards"]).unwrap().waypoints.len(), 1);
    let walls = choose(&["Walls"]).unwrap();
    assert_eq!((walls.waypoints.len(), walls.routes.len(), walls.warnings.len()), (0, 0, 1));
}

#[test]
fn layers_that_look_like_walls_are_listed() {
    let walls = ["Collision", "WALLS2", "trees_blocking", "solidGround", "collisionlayer"];
    let others = ["trees_nonblocking", "non-blocking", "NoCollision", "Wallpaper", "Ground"];
    let names = || walls.iter().chain(&others).chain(&walls);
    let xml = String::from_iter(names().map(|name| format!("<layer name='{name}'/>")));
    let xml =
        format!("<map>{xml}<group name='Obstacles'><objectgroup name='Paths'/></group></map>");
    assert_eq!(load(&xml).unwrap().wall_layers, [&walls[..], &["Obstacles"]].concat());
    let json = String::from_iter(names().map(|name| format!(r#"{{"name":"{name}","data":[]}},"#)));
    let json = format!(r#"{{"layers": [{json} {{"name": "Paths", "objects": []}}]}}"#);
    assert_eq!(load(&json).unwrap().wall_layers, walls);
}

#[test]
fn tiles_and_tilesets_cannot_fail_a_map_that_is_read_for_its_objects() {
    let xml = "<map width='wide'><tileset firstgid='x' source='gone.tsx'/>
        <layer name='Walls' width='?' offsetx='?'><data encoding='base64'>!</data></layer>
        <objectgroup name='Paths'><object name='a'/></objectgroup></map>";
    let json = r#"{"width": "wide", "tilesets": 7, "layers": [{"data": "!", "chunks": 1, "x": []},
        {"name": "Paths", "objects": [{"name": "a"}]}]}"#;
    for text in [xml, json] {
        assert_eq!(load(text).unwrap().waypoints.len(), 1);
    }
}

#[test]
fn a_faulty_object_is_named() {
    for (object, words) in [
        ("<object id='7' name='a' x='nan'/>", "object 7 `a` has `nan` in its `x`"),
        ("<object id='7'><polygon points='0,0 1'/></object>", "object 7 has `1` in its `points`"),
        ("<object id='7' template='gone.tx'/>", "object 7 needs the template"),
        ("<object id='7' x='1e308'><polygon points='1e308,0'/></object>", "object 7 lies too far"),
        (&format!("<object id='7' name='{}'/>", "a".repeat(1001)), "object 7 has a name of over"),
    ] {
        assert_refused(load(&map_of(object)), Some(3), words);
    }
    for value in ["null", "\"nan\""] {
        let text = JSON.replacen("\"x\": 1,", &format!("\"x\": {value},"), 1);
        assert_refused(load(&text), Some(5), "object 1 `gate` has");
    }
}

#[test]
fn a_file_that_is_not_a_map_is_refused() {
    for text in ["", "<other/>", "{\"name\": \"package\"}", "[]"] {
        assert_refused(load(text), None, "not a Tiled map");
    }
    assert_refused(load("<tileset/>"), None, "a Tiled tileset");
    assert_refused(load("<map>\n<group>\n"), Some(2), "cut off");
    assert_refused(load("{\n\"layers\": ["), Some(2), "JSON");
    assert_refused(load("<!DOCTYPE map [\n<!ENTITY a 'b'>]><map/>"), Some(2), "entity");
}

#[test]
fn nesting_is_limited() {
    let xml = |depth| {
        let (open, close) = ("<group>".repeat(depth), "</group>".repeat(depth));
        load(&format!("<map>{open}<objectgroup name='Paths'/>{close}</map>"))
    };
    let json = |depth: usize| {
        let (open, close) = ("{\"layers\":[".repeat(depth + 1), "]}".repeat(depth + 1));
        load(&format!("{open}{{\"name\":\"Paths\",\"objects\":[]}}{close}"))
    };
    assert!(xml(50).is_ok() && json(50).is_ok());
    assert_refused(json(51), None, "nested");
    assert_refused(xml(100_000), Some(1), "nested");
    assert_refused(json(100_000), Some(1), "nested");
}
