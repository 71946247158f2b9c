//! A damaged file must never make a reader panic or return a number that is not finite.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::moving_ai::{MAP, SCEN};
use super::tiled::{JSON, TMX};
use super::{read, read_drives, read_track, read_waypoints, walls};
use crate::formats::{
    Source, Telemetry, WallSelection, holds_waypoints, read_problems, read_tiled, read_walls,
};
use crate::model::InputError;

const SAMPLES: &[&str] = &[
    TMX,
    JSON,
    MAP,
    SCEN,
    walls::TMX,
    walls::JSON,
    "Title\r\n# x_m,y_m,w_tr_right_m,w_tr_left_m\r\n0,0,1,1\r\n9.5,0,2,3\r\n0,9,1,1\r\n",
    "0,0\n9.5,0\n0,9\n",
    "sep=;\nname;x;y\n;cm;cm\n\"a;é\";1,5;1.200,5\n'=b;3;4\n",
    "time,x,y,yaw,teleport,vehicle\n0,0,0,0,0,a\n1.5e0,1,0,1,1,a\n1,2,0,0,0,b\n",
    "t\tx\ty\tqx\tqy\tqz\tqw\n0\t0\t0\t0\t0\t0\t1\n1\t1\t0\t0\t0\t1\t0\n",
];

const INSERTS: &[&str] = &[
    "",
    "\"",
    "'",
    ",",
    ";",
    "\t",
    "\r",
    "\n",
    "#",
    "# ",
    "-",
    ".",
    "é",
    "\0",
    "\u{feff}",
    "nan",
    "e308",
    "e-999",
    "99999999999999999999",
    "<",
    "/>",
    "{",
    "]",
    "null",
    "(",
];

fn damaged_sample() -> impl Strategy<Value = Vec<u8>> {
    let insert = prop_oneof![
        4 => select(INSERTS).prop_map(Vec::from),
        1 => any::<u8>().prop_map(|byte| vec![byte]),
    ];
    let edits = prop::collection::vec((any::<Index>(), 0..4_usize, insert), 0..4);
    let cut = prop::option::weighted(0.2, any::<Index>());
    (select(SAMPLES), edits, cut).prop_map(|(sample, edits, cut)| {
        let mut bytes = Vec::from(sample);
        for (place, removed, insert) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + removed), insert);
        }
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        bytes
    })
}

fn check<T>(result: Result<T, InputError>, is_valid: impl FnOnce(T) -> bool) {
    match result {
        Ok(value) => assert!(is_valid(value)),
        Err(error) => assert!(error.file().is_some() && error.help().is_some(), "{error}"),
    }
}

fn check_every_reader(source: &Source) {
    holds_waypoints(source);
    check(read_waypoints(source), |all| all.iter().all(|(_, at)| at.is_finite()));
    check(read_track(source), |(all, _)| all.len() >= 3 && all.iter().all(|it| it.at.is_finite()));
    check(read_drives(source, &Telemetry::default()), |drives| {
        drives.iter().all(|drive| {
            drive.rows.is_sorted_by(|one, next| one.time < next.time || next.teleport)
                && drive.rows.iter().all(|row| row.facing.is_none_or(|it| it.is_normalized()))
        })
    });
    check(read_tiled(source, None), |map| {
        map.routes.iter().flat_map(|(_, nodes)| nodes).all(|node| node.is_finite())
    });
    for selection in [WallSelection::default(), walls::everything()] {
        check(read_walls(source, &selection), |map| {
            map.blocked.len() == map.width * map.height
                && !map.blocked.is_empty()
                && map.tile_size.iter().all(|side| side.is_finite() && *side > 0.0)
        });
    }
    check(read_problems(source), |all| {
        !all.rows.is_empty() && all.rows.iter().all(|row| row.length.is_finite())
    });
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 1000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_gives_a_valid_result_or_a_full_error(bytes in damaged_sample()) {
        read(bytes, check_every_reader);
    }
}
