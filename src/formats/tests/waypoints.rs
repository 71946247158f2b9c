use glam::DVec3;

use super::{assert_refused, read, read_waypoints};
use crate::formats::holds_waypoints;

#[test]
fn every_row_is_a_waypoint() {
    let waypoints = read("Name,X,Y,Z\ngate,1,2\ngate,3,4,5", read_waypoints).unwrap();
    let gate = |x, y, z| ("gate".to_owned(), DVec3::new(x, y, z));
    assert_eq!(waypoints, [gate(1.0, 2.0, 0.0), gate(3.0, 4.0, 5.0)]);
    assert_refused(read("name,x,y\n,1,2", read_waypoints), Some(2), "has no `name`");
    assert_refused(read("name,x,y\n", read_waypoints), None, "no rows");
    for (text, name) in [("id,x,y\n7,1,2", "7"), ("id,label,x,y\n7,gate,1,2", "gate")] {
        assert_eq!(read(text, read_waypoints).unwrap()[0].0, name);
    }
}

#[test]
fn waypoints_are_told_from_tracks() {
    assert!(read("label;x;y\ngate;1;2\ntower;3;oops", holds_waypoints));
    for track in [
        "x,y\n0,0",
        "id,x,y\n1,0,0",
        "name,x,y,width\nstart,0,0,9",
        "name,x,y\nstart,0,0\n,1,0\n,0,1",
    ] {
        assert!(!read(track, holds_waypoints), "{track}");
    }
}
