//! The triggers that can fire in this tick, by where they are. One can be replaced at a time.

use std::collections::BTreeMap;

use glam::{DVec3, Vec2, Vec3};

use super::SweptTrigger;
use crate::audit::order::ordered;
use crate::audit::shadow::ShadowWorld;
use crate::model::EntityId;

/// The side of the grid that tells whether any trigger is near.
const CELLS: usize = 512;

/// A trigger's lowest x, and its id.
type Key = (i64, EntityId);

#[derive(Default)]
pub(super) struct ArmedTriggers {
    /// Each map has the triggers that are narrower than some power of two, which is its key.
    by_width: BTreeMap<i64, BTreeMap<Key, SweptTrigger>>,
    /// By slot, where each is in those.
    places: Vec<Option<(i64, Key)>>,
    count: usize,
    /// A bit for each cell that a trigger touches or has touched, row by row.
    occupied: Vec<[u64; CELLS / 64]>,
    /// How many triggers have left their bits behind.
    stale: usize,
    cells_per_unit: f32,
}

impl ArmedTriggers {
    pub fn replace(&mut self, shadow: &ShadowWorld, id: EntityId, new: Option<SweptTrigger>) {
        self.places.resize(shadow.triggers.len(), None);
        if let Some((width, key)) = self.places[shadow.slot(id)].take() {
            self.by_width.entry(width).or_default().remove(&key);
            (self.count, self.stale) = (self.count - 1, self.stale + 1);
        }
        if self.occupied.is_empty() || self.stale > self.count + CELLS {
            self.mark_anew(shadow);
        }
        let Some(new) = new else { return };
        let [low, high] = new.bounds();
        let (width, key) = ((high.x - low.x).max(1e-9).log2() as i64 + 1, (ordered(low.x), id));
        (self.places[shadow.slot(id)], self.count) = (Some((width, key)), self.count + 1);
        self.by_width.entry(width).or_default().insert(key, new);
        self.mark(shadow, [low, high]);
    }

    fn mark_anew(&mut self, shadow: &ShadowWorld) {
        // The world's edge is at most 2^24 spacings from its centre.
        self.cells_per_unit =
            (CELLS as f64 / 2.0 / (shadow.scenario.space.spacing * 16_777_216.0)) as f32;
        (self.occupied, self.stale) = (vec![Default::default(); CELLS], 0);
        let all = self.by_width.values().flat_map(BTreeMap::values).map(SweptTrigger::bounds);
        Vec::from_iter(all).into_iter().for_each(|bounds| self.mark(shadow, bounds));
    }

    fn mark(&mut self, shadow: &ShadowWorld, [low, high]: [DVec3; 2]) {
        let slack = 2.0 * shadow.rounding(low.abs().max(high.abs()).with_z(0.0));
        let [[left, bottom], [right, top]] =
            [low - slack, high + slack].map(|at| self.cell(at.as_vec3()));
        for row in &mut self.occupied[bottom..=top] {
            for (word, bits) in (left / 64..).zip(&mut row[left / 64..=right / 64]) {
                let [from, to] = [left.max(word * 64), right.min(word * 64 + 63)].map(|x| x % 64);
                *bits |= u64::MAX >> (63 - to + from) << from;
            }
        }
    }

    #[inline]
    fn cell(&self, at: Vec3) -> [usize; 2] {
        let Vec2 { x, y } = at.truncate() * self.cells_per_unit + CELLS as f32 / 2.0;
        [(x as usize).min(CELLS - 1), (y as usize).min(CELLS - 1)]
    }

    /// False only if a straight path comes near no trigger.
    #[inline]
    pub fn is_near(&self, from: Vec3, to: Vec3) -> bool {
        let cell @ [x, y] = self.cell(to);
        self.count > 0 && (cell != self.cell(from) || self.occupied[y][x / 64] >> (x % 64) & 1 == 1)
    }

    /// Those that overlap a box at some time in the tick.
    pub fn overlapping(&self, low: DVec3, high: DVec3) -> impl Iterator<Item = &SweptTrigger> {
        let along_x = self.by_width.iter().flat_map(move |(&width, triggers)| {
            let first = (ordered(low.x - 2_f64.powi(width as i32)), EntityId(0));
            let from_there = triggers.range(first..);
            from_there.take_while(move |((x, _), _)| *x <= ordered(high.x)).map(|(_, it)| it)
        });
        along_x.filter(move |trigger| {
            let [min, max] = trigger.bounds();
            min.cmple(high).all() && max.cmpge(low).all()
        })
    }
}
