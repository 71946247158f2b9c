//! No simulation at all: it reads 28 bytes and writes 12 for each agent, as a patrol step must.

use fearless_simd::{Level, dispatch};
use glam::DVec3;
use rayon::prelude::*;

use super::{BATCH, Side, Tick, nanoseconds};
use crate::game::Event;

type Positions<'a> = (&'a mut [f32], &'a mut [f32], &'a mut [f32]);

pub struct Floor {
    position: [Vec<f32>; 3],
    target: [Vec<f32>; 3],
    step: Vec<f32>,
    parallel: bool,
}

impl Floor {
    pub fn new(agents: usize, parallel: bool) -> Self {
        let column = || vec![1.0; agents];
        let vector = || [column(), column(), column()];
        Self { position: vector(), target: vector(), step: column(), parallel }
    }
}

impl Side for Floor {
    fn tick(&mut self) -> Tick {
        let Self { position: [x, y, z], target, step, parallel } = self;
        let level = Level::new();
        let stream = |(chunk, (x, y, z)): (usize, Positions<'_>)| {
            for (position, target) in [x, y, z].into_iter().zip(&*target) {
                let inputs = target[chunk * BATCH..].iter().zip(&step[chunk * BATCH..]);
                let rows = position.iter_mut().zip(inputs);
                dispatch!(level, _ => for (at, (target, step)) in rows { *at += target * step });
            }
        };
        let patrol = nanoseconds(|| {
            if *parallel {
                let [x, y, z] = [x, y, z].map(|axis| axis.par_chunks_mut(BATCH));
                (x, y, z).into_par_iter().enumerate().for_each(stream);
            } else {
                let [x, y, z] = [x, y, z].map(|axis| axis.chunks_mut(BATCH));
                x.zip(y).zip(z).map(|((x, y), z)| (x, y, z)).enumerate().for_each(stream);
            }
        });
        Tick { patrol, ..Tick::default() }
    }

    fn events(&mut self) -> Vec<Event> {
        Vec::new()
    }

    fn positions(&mut self) -> Vec<DVec3> {
        Vec::new()
    }
}
