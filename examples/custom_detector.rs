//! The whole command line, with a checkpoint detector of your own as its default.
//!
//! `cargo run --release --example custom_detector -- stress`

use std::process::ExitCode;

use waybench::{Cli, Detection, Detector, Features, Sweep, Sweeps, Target};

/// Tests every wheel against every target, with no culling.
struct EveryWheel;

impl Detector for EveryWheel {
    // `Checkpoint::hit` knows boxes and rectangles too.
    fn supports(&self) -> Features {
        Features::SHAPES
    }

    fn detect(&self, chunk: &mut Sweeps<'_>) {
        for row in 0..chunk.len() {
            let mut sweep = chunk.row(row);
            let mut after = 0.0;
            // A credit brings new targets, which the rest of the tick may hit too.
            while let Some((target, at)) = first_hit(&sweep, after)
                && sweep.credit(target, at)
            {
                after = at;
            }
        }
    }
}

fn first_hit(sweep: &Sweep<'_>, after: f32) -> Option<(Target, f32)> {
    let wheels = sweep.corners();
    let hits = sweep.targets().flat_map(|target| {
        wheels.iter().filter_map(move |&path| Some((target, target.checkpoint.hit(path, after)?)))
    });
    hits.min_by(|a, b| a.1.total_cmp(&b.1))
}

fn every_wheel() -> Detection {
    Detection::new("every-wheel", EveryWheel)
}

fn main() -> ExitCode {
    Cli::new().detection(every_wheel()).main()
}

#[test]
fn it_is_sound() {
    waybench::assert_sound_detection(every_wheel());
}
