use glam::DVec3;

use super::{assert_refused, read, read_track};
use crate::formats::TrackPoint;

fn second_point(text: &str) -> TrackPoint {
    let (points, _) = read(text, read_track).unwrap();
    assert_eq!(points.len(), 3, "{text}");
    points[1]
}

#[test]
fn widths_come_by_side_or_in_full() {
    let at = DVec3::new(9.5, 0.0, 0.0);
    for (text, right, left) in [
        ("# x_m,y_m,w_tr_right_m,w_tr_left_m\n0,0,1,1\n9.5,0,2,3\n0,9,1,1", Some(2.0), Some(3.0)),
        ("Left Width,x,y\n1,0,0\n3,9.5,0\n,0,9", None, Some(3.0)),
        ("x,y,z,width\n0,0,,1\n9.5,0,,5\n0,9,,1", Some(2.5), Some(2.5)),
        ("0,0,1,1\n9.5,0,2,3\n0,9,1,1", Some(2.0), Some(3.0)),
        ("My track\n0;0\n9,5;0\n0;9", None, None),
    ] {
        assert_eq!(second_point(text), TrackPoint { at, right, left });
    }
}

#[test]
fn repeats_are_dropped() {
    let text = "x,y,z\n0,0,0\n0,0,0\n9,0,1\n9,0,1\n0,9,0\n0,-2.4e-15,0";
    assert_eq!(second_point(text).at, DVec3::new(9.0, 0.0, 1.0));
}

#[test]
fn a_file_that_is_not_a_track_is_refused() {
    let track = |text| read(text, read_track);
    assert_refused(track("x,y"), None, "3 distinct");
    assert_refused(track("x,y\n0,0\n1,0\n0,0\n1,0"), None, "3 distinct");
    assert_refused(track("x,y,right\n0,0,-1"), Some(2), "negative");
    assert_refused(track("x,y,z\n0,0,1\n1,0,"), Some(3), "only some rows have a `z`");
    assert_refused(track("east,north\n0,0\n1,0\n0,1"), Some(1), "no `x` column");
    assert_refused(track("0,0,0\n1,0,0\n0,1,0"), Some(1), "no header row");
    assert_refused(track("nan,0\n0,0\n1,0\n0,1"), Some(1), "finite");
}
