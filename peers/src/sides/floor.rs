//! No simulation at all: it reads 20 bytes and writes 8 for each agent, as a step on level ground must.

use fearless_simd::{Level, dispatch};
use glam::DVec3;
use rayon::prelude::*;

use super::{BATCH, Side, Tick, nanoseconds};
use crate::game::Event;

type Positions<'a> = (&'a mut [f32], &'a mut [f32]);

pub struct Floor {
    position: [Vec<f32>; 2],
    target: [Vec<f32>; 2],
    step: Vec<f32>,
    parallel: bool,
}

impl Floor {
    pub fn new(agents: usize, parallel: bool) -> Self {
        let column = || vec![1.0; agents];
        let vector = || [column(), column()];
        Self { position: vector(), target: vector(), step: column(), parallel }
    }
}

impl Side for Floor {
    fn tick(&mut self) -> Tick {
        let Self { position: [x, y], target, step, parallel } = self;
        let level = Level::new();
        let stream = |(chunk, (x, y)): (usize, Positions<'_>)| {
            for (position, target) in [x, y].into_iter().zip(&*target) {
                let inputs = target[chunk * BATCH..].iter().zip(&step[chunk * BATCH..]);
                let rows = position.iter_mut().zip(inputs);
                dispatch!(level, _ => for (at, (target, step)) in rows { *at += target * step });
            }
        };
        let patrol = nanoseconds(|| {
            if *parallel {
                let [x, y] = [x, y].map(|axis| axis.par_chunks_mut(BATCH));
                (x, y).into_par_iter().enumerate().for_each(stream);
            } else {
                let [x, y] = [x, y].map(|axis| axis.chunks_mut(BATCH));
                x.zip(y).enumerate().for_each(stream);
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
