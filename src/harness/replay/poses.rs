//! Reduces per-frame poses to keyframes, from which linear interpolation recovers the rest closely.

use std::array::from_fn;

/// x, y and z in units, and the heading in tenths of a degree.
pub(super) type Quantised = [i64; 4];

pub(super) struct Poses {
    /// The keyframes: a frame number and its pose.
    keys: Vec<(u32, Quantised)>,
    latest: Option<(u32, Quantised)>,
    /// For each component, the range of slopes from the last key that pass near every pose since.
    slopes: [[f64; 2]; 4],
    slack: [f64; 4],
}

const ANY_SLOPE: [[f64; 2]; 4] = [[f64::NEG_INFINITY, f64::INFINITY]; 4];

impl Poses {
    /// A line may miss a pose by `slack` units, and by three times as many tenths of a degree.
    pub fn new(slack: f64) -> Self {
        let slack = [slack, slack, slack, 3.0 * slack];
        Self { keys: Vec::new(), latest: None, slopes: ANY_SLOPE, slack }
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Frames must ascend.
    pub fn add(&mut self, frame: u32, mut pose: Quantised) {
        let Some((_, before)) = self.latest else {
            self.latest = Some((frame, pose));
            return self.keys.push((frame, pose));
        };
        // Unwrap the heading to the shorter turn, so that headings can be interpolated too.
        pose[3] = before[3] + (pose[3] - before[3] + 1800).rem_euclid(3600) - 1800;
        let slopes = self.slopes_to(frame, pose, 0.0);
        if slopes.iter().zip(self.slopes).any(|(&slope, [min, max])| slope < min || slope > max) {
            self.keep_latest();
        }
        let [low, high] = [-1.0, 1.0].map(|side| self.slopes_to(frame, pose, side));
        self.slopes =
            from_fn(|at| [self.slopes[at][0].max(low[at]), self.slopes[at][1].min(high[at])]);
        self.latest = Some((frame, pose));
    }

    /// Makes the latest pose a keyframe.
    pub fn keep_latest(&mut self) {
        self.keys.extend(self.latest.filter(|latest| self.keys.last() != Some(latest)));
        self.slopes = ANY_SLOPE;
    }

    /// The keyframes as deltas, for [`ReplayTrack::poses`](crate::results::ReplayTrack::poses).
    pub fn rows(mut self, first_frame: u32) -> Vec<i64> {
        self.keep_latest();
        let mut before = (first_frame, [0; 4]);
        let rows = self.keys.into_iter().flat_map(|(frame, pose)| {
            let (from, was) = std::mem::replace(&mut before, (frame, pose));
            [i64::from(frame - from)].into_iter().chain(from_fn::<_, 4, _>(|at| pose[at] - was[at]))
        });
        rows.collect()
    }

    /// The slopes from the last key to `pose + side * slack`.
    fn slopes_to(&self, frame: u32, pose: Quantised, side: f64) -> [f64; 4] {
        let (from, key) = self.keys[self.keys.len() - 1];
        let each_frame = f64::from(frame - from).recip();
        from_fn(|at| ((pose[at] - key[at]) as f64 + side * self.slack[at]) * each_frame)
    }
}
