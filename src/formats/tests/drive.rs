use glam::{DQuat, DVec3};

use super::{assert_refused, read, read_drives};
use crate::formats::{Drive, DriveRow, Telemetry};
use crate::model::InputError;

const UNITY: &str = "up = 'y'\nhandedness = 'left'";
const UNREAL: &str = "handedness = 'left'";
const GODOT: &str = "up = 'y'";

fn drives(text: &str, telemetry: &str) -> Result<Vec<Drive>, InputError> {
    read(text, |source| read_drives(source, &toml::from_str(telemetry).unwrap()))
}

fn rows(text: &str, telemetry: &str) -> Vec<DriveRow> {
    drives(text, telemetry).unwrap().remove(0).rows
}

fn times(text: &str, telemetry: &str) -> Vec<f64> {
    rows(text, telemetry).iter().map(|row| row.time).collect()
}

#[track_caller]
fn assert_faces(row: DriveRow, forward: DVec3, up: DVec3) {
    let facing = row.facing.unwrap();
    assert!((facing * DVec3::X).abs_diff_eq(forward, 1e-12), "{}", facing * DVec3::X);
    assert!((facing * DVec3::Z).abs_diff_eq(up, 1e-12), "{}", facing * DVec3::Z);
}

#[test]
fn vehicles_come_in_order_of_appearance_on_one_clock() {
    let text = "vehicle,t,x,y,teleport\nb,11,1,2,\na,10,0,0,0\nb,12.5,3,4,1";
    let [b, a] = &drives(text, "time_origin = 'first'").unwrap()[..] else { panic!() };
    assert_eq!((b.vehicle.as_deref(), a.vehicle.as_deref()), (Some("b"), Some("a")));
    let at = DVec3::new(3.0, 4.0, 0.0);
    assert_eq!(b.rows[1], DriveRow { time: 2.5, at, facing: None, teleport: true });
    assert_eq!((b.rows[0].time, a.rows[0].time), (1.0, 0.0));
}

#[test]
fn only_a_teleport_may_share_a_time() {
    let text = "time,x,y,teleport\n0,0,0,0\n0,0,0,0\n1.1,1,0,0\n1.1,9,0,1\n1.1,9,0,1\n1.1,9,0,0";
    assert_eq!(times(text, ""), [0.0, 1.1, 1.1]);
    assert_refused(drives("time,x,y\n1,0,0\n1,1,0", ""), Some(3), "another pose on line 2");
    assert_refused(drives("time,x,y\n1,0,0\n\n0,1,0", ""), Some(4), "earlier than line 2");
}

#[test]
fn epoch_times_keep_their_precision() {
    let seconds = "time,x,y\n1700000000.000000001,0,0\n1.700000000016666668e9,1,0";
    assert_eq!(times(seconds, "time_origin = 'first'"), [0.0, 0.016666667]);
    assert_eq!(times(seconds, "time_origin = 1700000000.01"), [-0.009999999, 0.006666668]);
    let nanoseconds = "time_ns,x,y\n1700000000000000003,0,0\n1700000000000000010,1,0";
    assert_eq!(times(nanoseconds, "time_origin = 1700000000000000001"), [2e-9, 9e-9]);
    assert_eq!(
        times("time,x,y\n-.5,0,0\n1e-30,0,0\n9.,0,0", "time_unit = 'ms'"),
        [-5e-4, 0.0, 9e-3]
    );
    assert_refused(drives(seconds, ""), Some(2), "time_origin");
    assert_refused(drives("time,x,y\n1e30,0,0", ""), Some(2), "too large");
}

#[test]
fn a_games_own_columns_and_units_are_mapped() {
    let telemetry = "columns = { time = 'Frame', y = 'z' }\nlength_unit = 'cm'\ntime_unit = 0.02";
    let row = rows("frame,time,x,y,z\n50,7,150,999,250", telemetry)[0];
    assert_eq!((row.time, row.at), (1.0, DVec3::new(1.5, 2.5, 0.0)));
    let misspelt = drives("time,x,y,heading\n0,0,0,0", "columns.yaw = 'haeding'");
    assert_refused(misspelt, Some(1), "did you mean `heading`");
}

#[test]
fn each_engines_axes_become_ours() {
    // A car at east 1, north 2 and height 3 that faces east.
    for (telemetry, row) in [
        ("", "1,2,3,0"),
        (UNREAL, "1,-2,3,0"),
        (UNITY, "1,3,2,90"),
        (GODOT, "1,3,-2,-90"),
        ("up = 'y'\nforward = 'z'", "1,3,-2,90"),
        ("forward = 'y'", "1,2,3,270"),
    ] {
        let row = rows(&format!("time,x,y,z,yaw (°)\n0,{row}"), telemetry)[0];
        assert_eq!(row.at, DVec3::new(1.0, 2.0, 3.0), "{telemetry}");
        assert_eq!(row.facing.unwrap() * DVec3::X, DVec3::X, "{telemetry}");
    }
    assert_faces(rows("time,x,y,yaw\n0,0,0,1.5707963267948966", "")[0], DVec3::Y, DVec3::Z);
    assert_faces(rows("time,x,y,yaw_deg\n0,0,0,90", UNREAL)[0], DVec3::NEG_Y, DVec3::Z);
}

#[test]
fn a_quaternion_rotates_the_body_as_it_does_in_the_game() {
    let turn = DQuat::from_xyzw(0.1, -0.5, 0.3, 0.8).normalize();
    for (telemetry, forward, up) in [
        ("", DVec3::X, DVec3::Z),
        (UNREAL, DVec3::X, DVec3::Z),
        (UNITY, DVec3::Z, DVec3::Y),
        (GODOT, DVec3::NEG_Z, DVec3::Y),
        ("forward = '-x'", DVec3::NEG_X, DVec3::Z),
    ] {
        // The rows' positions are the body's own axes, as the game would turn them.
        let row = |time, at: DVec3| format!("{time},{},{},{},0.1,-0.5,0.3,0.8", at.x, at.y, at.z);
        let text =
            format!("t,x,y,z,qx,qy,qz,qw\n{}\n{}", row(0, turn * forward), row(1, turn * up));
        let rows = rows(&text, telemetry);
        assert_faces(rows[0], rows[0].at, rows[1].at);
    }
}

#[test]
fn unusable_logs_are_refused() {
    assert_refused(drives("time,x,y", ""), None, "no rows");
    assert_refused(drives("time,x,y\n0,0,0", UNITY), Some(1), "no `z` column");
    assert_refused(drives("time,x,y\n0,0,0", "forward = 'z'"), None, "along its `up`");
    assert_refused(drives("time,x,y,qz,qw\n0,0,0,0,1", ""), None, "part of a quaternion");
    assert_refused(drives("t,x,y,qx,qy,qz,qw\n0,0,0,0,0,0,0", ""), Some(2), "no rotation");
    assert_refused(drives("time,x,y,yaw\n0,0,0,0\n1,0,0,", ""), Some(3), "only some rows");
    assert_refused(drives("time,x,y,yaw\n0,0,0,0\n1,0,0,90", ""), Some(3), "looks like degrees");
    assert_refused(drives("time,x,y,teleport\n0,0,0,2", ""), Some(2), "neither 1 nor 0");
}

#[test]
fn telemetry_round_trips_and_is_checked_as_it_is_read() {
    let full = "columns = { x = 'PosX' }\nup = 'y'\nhandedness = 'left'\nforward = '-z'\n\
        length_unit = 0.5\ntime_unit = 'ns'\nangle_unit = 'deg'\ntime_origin = 1700000000000000001";
    for text in ["", "time_origin = 'first'", full] {
        let telemetry: Telemetry = toml::from_str(text).unwrap();
        assert_eq!(toml::from_str(&toml::to_string(&telemetry).unwrap()), Ok(telemetry));
    }
    for (text, words) in [
        ("columns.speed = 'v'", "unknown field `speed`"),
        ("length_unit = 'cms'", "did you mean `cm`"),
        ("time_unit = 0", "not a unit of time"),
        ("angle_unit = 2", "not a unit of angle"),
        ("time_origin = nan", "not a time origin"),
        ("time_origin = true", "a number or a name"),
    ] {
        let error = toml::from_str::<Telemetry>(text).unwrap_err();
        assert!(error.message().contains(words), "{error}");
    }
}

#[test]
fn an_origin_by_the_clock_is_held_against_the_column() {
    let millis = "time_ms,x,y\n5000,0,0\n6000,1,0";
    assert_eq!(times(millis, "time_origin = '0:05.0'"), [0.0, 1.0]);
    assert_refused(drives(millis, "time_origin = '2025-03-01T00:00:00Z'"), None, "ends before");
    let clock = "time,x,y\n00:00:01,0,0\n00:00:02,1,0";
    assert_eq!(times(clock, "time_origin = '23:59:58'"), [3.0, 4.0]);
    assert_refused(drives(clock, "time_origin = '2025-03-01T00:00:00Z'"), Some(2), "same form");
}
