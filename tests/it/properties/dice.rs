//! Seeded choices, and the places and amounts that are made of them.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub struct Dice {
    random: RefCell<Xoshiro256PlusPlus>,
    /// Whether places lie on a coarse grid, where ties and exact edges are common.
    on_grid: bool,
    solid: bool,
    origin: [f64; 2],
    /// Lengths are multiplied by ten to this power.
    pub exponent: i32,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (on_grid, solid) = (random.random_bool(0.5), random.random_bool(0.3));
        let origin = if random.random_bool(0.2) { [512_345.0, 5_403_210.0] } else { [0.0; 2] };
        Self { random: random.into(), on_grid, solid, origin, exponent: 0 }
    }

    /// Its places have no negative coordinate, so that they lie on a grid of walls.
    pub fn for_walls(seed: u64) -> Self {
        Self { origin: [40.0; 2], ..Self::new(seed) }
    }

    pub fn at_any_scale(seed: u64) -> Self {
        let dice = Self::new(seed);
        Self { exponent: dice.pick(&[-6, -3, -1, 0, 0, 0, 2, 5, 9]), ..dice }
    }

    pub fn roll(&self, range: RangeInclusive<u32>) -> u32 {
        self.random.borrow_mut().random_range(range)
    }

    pub fn chance(&self, percent: u32) -> bool {
        self.roll(1..=100) <= percent
    }

    pub fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.roll(1..=choices.len() as u32) as usize - 1].clone()
    }

    /// `text`, or else nothing.
    pub fn maybe(&self, percent: u32, text: impl Into<String>) -> String {
        if self.chance(percent) { text.into() } else { String::new() }
    }

    /// Some pieces of text, each made from its number, with `between` them.
    pub fn some(
        &self,
        count: RangeInclusive<u32>,
        between: &str,
        piece: impl FnMut(u32) -> String,
    ) -> String {
        (0..self.roll(count)).map(piece).collect::<Vec<_>>().join(between)
    }

    /// Up to `reach` either side of 0.
    pub fn offset(&self, reach: f64) -> f64 {
        let offset = self.random.borrow_mut().random_range(-reach..=reach);
        self.scaled(if self.on_grid { (offset / 10.0).round() * 10.0 } else { offset })
    }

    fn scaled(&self, length: f64) -> f64 {
        length * 10_f64.powi(self.exponent)
    }

    pub fn point_near(&self, [x, y]: [f64; 2], reach: f64) -> [f64; 3] {
        let (x, y) = (self.scaled(x), self.scaled(y));
        let z = if self.solid { self.offset(reach / 5.0) } else { 0.0 };
        [self.origin[0] + x + self.offset(reach), self.origin[1] + y + self.offset(reach), z]
    }

    pub fn point(&self) -> [f64; 3] {
        self.point_near([0.0; 2], 40.0)
    }

    pub fn area(&self) -> String {
        let axes = self.pick(&[2, 2, 3]);
        format!("[{:?}, {:?}]", &self.point()[..axes], &self.point()[..axes])
    }
}
