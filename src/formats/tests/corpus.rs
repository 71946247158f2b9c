//! Real circuits and maps, from the folder that `WAYBENCH_CORPUS` names.

use std::path::{Path, PathBuf};

use glam::DVec3;

use crate::formats::{Source, holds_waypoints, read_tiled, read_track};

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
        read_track(&source).unwrap()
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
    for source in files_under(&corpus.join("maps")).into_iter().map(Source::disk) {
        let is_map = ["tmx", "tmj", "json"].contains(&source.extension().as_str());
        if !is_map || source.stem().starts_with("template") {
            continue;
        }
        // Try every quoted text as a layer's name, rather than trust the reader to list them.
        let text = source.text().unwrap();
        let names: std::collections::BTreeSet<_> = text.split('"').skip(1).step_by(2).collect();
        for name in names {
            match read_tiled(&source, Some(&[name.to_owned()])) {
                Ok(_) => layers_read += 1,
                Err(error) => assert!(error.cause().starts_with("no object layer"), "{error}"),
            }
        }
    }
    assert!(layers_read > 30, "{layers_read}");
}
