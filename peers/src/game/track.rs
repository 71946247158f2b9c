//! A track CSV's centre line and gates, worked out from the manual rather than taken from waybench.

use glam::{Vec2, Vec3A};

/// Half the default wheelbase and axle.
pub const HALF_SIZE: Vec2 = Vec2::new(1.4, 0.8);
const GATES: usize = 50;

pub struct Track {
    pub line: Vec<Point>,
    pub gates: Vec<Gate>,
}

pub struct Point {
    pub at: Vec2,
    pub next: u32,
    /// Towards the next.
    pub heading: Vec2,
    pub length: f32,
}

pub struct Gate {
    pub centre: Vec3A,
    pub normal: Vec3A,
    radius: f32,
}

impl Gate {
    #[inline(always)]
    pub fn holds(&self, point: Vec3A) -> bool {
        point.distance_squared(self.centre) <= self.radius * self.radius
    }
}

impl Track {
    /// Reads rows of x, y and two widths, and takes `origin` off each point.
    pub fn read(path: &str, origin: Vec2) -> Self {
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader.has_headers(false).comment(Some(b'#')).trim(csv::Trim::All);
        let mut reader = reader.from_path(path).expect("the track can be read");
        let rows: Vec<[f32; 4]> = reader.deserialize().filter_map(Result::ok).collect();
        assert!(rows.len() > 2, "{path} must have the columns x, y and two widths");

        let at = |index: usize| Vec2::new(rows[index][0], rows[index][1]) - origin;
        let line = (0..rows.len()).map(|index| {
            let next = (index + 1) % rows.len();
            let heading = (at(next) - at(index)).normalize();
            Point {
                at: at(index),
                next: next as u32,
                heading,
                length: at(index).distance(at(next)),
            }
        });
        let line: Vec<Point> = line.collect();
        let gap = line.iter().map(|point| f64::from(point.length)).sum::<f64>() / GATES as f64;

        let gate = |index: usize, along: f32, normal: Vec2| Gate {
            centre: (line[index].at + line[index].heading * along, 0.0).into(),
            normal: (normal, 0.0).into(),
            radius: rows[index][2].max(rows[index][3]) + HALF_SIZE.length(),
        };
        let (mut gates, mut along) = (Vec::new(), gap);
        for (index, point) in line.iter().enumerate() {
            while along < point.length.into() && gates.len() < GATES - 1 {
                gates.push(gate(index, along as f32, point.heading));
                along += gap;
            }
            along -= f64::from(point.length);
        }
        gates.push(gate(0, 0.0, (line[0].heading + line[line.len() - 1].heading).normalize()));
        Self { line, gates }
    }
}
