//! `waybench inspect`.

use std::fs;

use crate::support::Sandbox;

const MAP: &str = r#"<map tilewidth="32" tileheight="32">
 <group name="town" offsetx="100" offsety="50">
  <objectgroup name="WAYPOINTS" offsetx="10" offsety="-5" visible="0">
   <object id="1" name="well" x="1" y="2"><point/></object>
  </objectgroup>
 </group>
 <objectgroup name="Patrols">
  <object id="2" name="corner" x="-1" y="-33"><point/></object>
  <object id="3" name="guard" x="320" y="240"><polyline points="0,0 64,0"/></object>
  <object id="4" name="crate" x="0" y="0" width="9" height="9"/>
 </objectgroup>
</map>"#;

const LEVEL: &str = r#"
map = { file = "town.tmx" }
agents = [{ name = "villager", count = 12, speed = 30 }]
checkpoints = [{ name = "A", at = "well", radius = 5 }]
"#;

fn town() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("town.tmx", MAP).write("level.toml", LEVEL);
    sandbox
}

#[test]
fn the_csv_has_every_waypoint_node_and_checkpoint() {
    let ended = town().waybench("inspect level.toml --csv").exits(0);
    assert_eq!(
        ended.stdout.lines().collect::<Vec<_>>(),
        [
            "kind,name,index,x,y,z,tile_x,tile_y",
            "waypoint,well,0,111,47,0,3,1",
            "waypoint,corner,0,-1,-33,0,-1,-2",
            "route,guard,0,320,240,0,,",
            "route,guard,1,384,240,0,,",
            "checkpoint,A,0,111,47,0,,",
        ]
    );
    assert!(ended.stderr.contains("warning") && ended.stderr.contains("skipped"), "{ended:?}");
}

#[test]
fn it_shows_what_was_understood_and_writes_nothing() {
    let sandbox = town();
    let shown = sandbox.waybench("inspect level.toml").exits(0).stdout;
    assert!(["level", "villager", "12", "well"].iter().all(|part| shown.contains(part)), "{shown}");
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 2);
}

#[test]
fn layers_are_chosen_and_y_is_flipped_on_request() {
    let sandbox = town();
    let chosen = sandbox.waybench("inspect town.tmx --layer Patrols --csv").exits(0).stdout;
    assert!(chosen.contains("corner") && !chosen.contains("well"), "{chosen}");

    sandbox.write("level.toml", LEVEL.replace("tmx\"", "tmx\", flip_y = true, tile_size = 10"));
    let flipped = sandbox.waybench("inspect level.toml --csv").exits(0).stdout;
    assert!(flipped.contains(",111,-47,0,11,4"), "{flipped}");
}
