//! Real circuits and maps, from the folder that `WAYBENCH_CORPUS` names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use glam::DVec3;

use super::read_track;
use crate::formats::walls::WallMap;
use crate::formats::{
    Source, WallSelection, holds_waypoints, read_problems, read_tiled, read_walls,
};

fn corpus() -> Option<PathBuf> {
    let folder = std::env::var_os("WAYBENCH_CORPUS").filter(|folder| !folder.is_empty());
    if folder.is_none() {
        eprintln!("skipped: WAYBENCH_CORPUS is not set");
    }
    folder.map(PathBuf::from)
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn maps(corpus: &Path) -> impl Iterator<Item = Source> {
    files_under(&corpus.join("maps")).into_iter().map(Source::disk).filter(|source| {
        ["tmx", "tmj", "json"].contains(&source.extension().as_str())
            && !source.stem().starts_with("template")
    })
}

/// Each is tried as a layer's name, rather than trust the reader to list them.
fn quoted_texts(source: &Source) -> BTreeSet<String> {
    source.text().unwrap().split('"').skip(1).step_by(2).map(String::from).collect()
}

#[track_caller]
fn assert_near(at: DVec3, x: f64, y: f64) {
    assert!(at.abs_diff_eq(DVec3::new(x, y, 0.0), 1e-3), "{at}");
}

#[test]
fn circuits_have_their_widths() {
    let Some(corpus) = corpus() else { return };
    let track = |name: &str| {
        let source = Source::disk(corpus.join(format!("tracks/{name}.csv")));
        assert!(!holds_waypoints(&source));
        read_track(&source).unwrap().0
    };
    let widths = |name| track(name).first().map(|point| (point.right, point.left)).unwrap();
    assert_eq!(widths("tumftm/Monza"), (Some(5.739), Some(5.932)));
    assert_eq!(widths("tumftm/Monza_raceline"), (None, None));
    assert_eq!(widths("f1tenth/Monza_centerline"), (Some(1.1), Some(1.1)));

    let raceline = track("f1tenth/Monza_raceline");
    assert_near(raceline[0].at, -0.656, 0.142);
    assert!(raceline[0].at.distance(raceline[raceline.len() - 1].at) > 0.1);
}

#[test]
fn every_layer_of_every_map_loads() {
    let Some(corpus) = corpus() else { return };
    let mut layers_read = 0;
    for source in maps(&corpus) {
        for name in quoted_texts(&source) {
            match read_tiled(&source, Some(&[name])) {
                Ok(_) => layers_read += 1,
                Err(error) => assert!(error.cause().starts_with("no object layer"), "{error}"),
            }
        }
    }
    assert!(layers_read > 30, "{layers_read}");
}

#[test]
fn every_map_on_a_square_grid_gives_walls() {
    let Some(corpus) = corpus() else { return };
    let mut layers_read = 0;
    for source in maps(&corpus) {
        for name in quoted_texts(&source) {
            let selection = WallSelection { layers: vec![name], ..WallSelection::default() };
            match read_walls(&source, &selection) {
                Ok(_) => layers_read += 1,
                // The corpus has no tilesets, which tile objects need.
                Err(error) => {
                    let causes =
                        ["or group is named", "`hexagonal` map", "needed: there is no such"];
                    assert!(causes.iter().any(|it| error.cause().contains(it)), "{error}");
                }
            }
        }
    }
    assert!(layers_read > 60, "{layers_read}");
}

/// The width, the height, and how many cells are blocked.
fn counts(map: &WallMap) -> [usize; 3] {
    [map.width, map.height, map.blocked.iter().filter(|&&is_blocked| is_blocked).count()]
}

#[test]
fn benchmark_grids_have_their_walls_and_problems() {
    let Some(corpus) = corpus() else { return };
    for (name, expected, rows, longest) in [
        ("arena", [49, 49, 347], 160, 62.1543),
        ("den520d", [256, 257, 37_614], 888, 355.534),
        ("Berlin_0_256", [256, 256, 17_389], 930, 371.629_508_97),
        ("maze512-32-0", [512, 512, 8304], 5760, 2307.97),
        ("16room_000", [512, 512, 30_290], 1860, 747.808),
        ("random512-10-0", [512, 512, 26_244], 1670, 671.744),
    ] {
        let file = |end| Source::disk(corpus.join(format!("grids/movingai/{name}.{end}")));
        let map = read_walls(&file("map"), &WallSelection::default()).unwrap();
        assert_eq!((counts(&map), map.warnings.len()), (expected, 0), "{name}");

        let problems = read_problems(&file("map.scen")).unwrap();
        assert!(problems.map.ends_with(&format!("{name}.map")));
        assert_eq!(problems.rows.len(), rows);
        assert_eq!(problems.rows.iter().map(|row| row.length).fold(0.0, f64::max), longest);
        for row in problems.rows {
            assert_eq!(row.size, [map.width, map.height]);
            for cell in [row.start, row.goal] {
                assert!(!map.blocked[cell.y as usize * map.width + cell.x as usize]);
            }
        }
    }
}

#[test]
fn games_have_their_walls() {
    let Some(corpus) = corpus() else { return };
    let layers = |names: &[&str]| WallSelection {
        layers: names.iter().map(|&name| name.into()).collect(),
        ..WallSelection::default()
    };
    let blocking = layers(&["water_blocking", "misc_blocking", "trees_blocking"]);
    let property = WallSelection { property: Some("ge_collide".into()), ..layers(&[]) };
    let shapes = WallSelection { tile_shapes: true, ..layers(&[]) };
    for (file, selection, expected) in [
        ("monster-tamer/main_1.json", layers(&["Collision"]), [40, 87, 511]),
        ("community-rpg/maps/main_map.json", blocking, [64, 64, 1201]),
        ("grid-engine/cloud_city_large.json", property, [50, 50, 765]),
        ("bonfire/top_down/map.json", shapes, [20, 15, 36]),
        ("kristal/maps/room1.tmx", layers(&["collision"]), [20, 24, 100]),
        // Areas block 146. Polylines add 18 cells down the left edge, and 14 on platforms.
        ("melonjs/map1.tmx", layers(&["Collision"]), [54, 30, 146 + 18 + 14]),
    ] {
        let map = read_walls(&Source::disk(corpus.join("walls").join(file)), &selection).unwrap();
        assert_eq!((counts(&map), map.warnings), (expected, vec![]), "{file}");
    }
}
