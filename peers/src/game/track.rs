//! A track CSV's centre line and gates, worked out from the manual rather than taken from waybench.

use glam::{Vec2, Vec3, Vec3A};

/// Half the default wheelbase and axle.
pub const HALF_SIZE: Vec2 = Vec2::new(1.4, 0.8);
const GATES: usize = 50;

pub struct Track {
    pub line: Vec<Point>,
    pub gates: Vec<Gate>,
}

pub struct Point {
    pub at: Vec3,
    pub next: u32,
    /// Towards the next.
    pub heading: Vec2,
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
    pub fn read(path: &str, origin: Vec3) -> Self {
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader.has_headers(false).comment(Some(b'#')).trim(csv::Trim::All);
        let mut reader = reader.from_path(path).expect("the track can be read");
        let rows: Vec<[f32; 4]> = reader.deserialize().filter_map(Result::ok).collect();
        assert!(rows.len() > 2, "{path} must have the columns x, y and two widths");

        let at = |index: usize| Vec3::new(rows[index][0], rows[index][1], 0.0) - origin;
        let line = (0..rows.len()).map(|index| {
            let next = (index + 1) % rows.len();
            let heading = (at(next) - at(index)).truncate().normalize();
            Point { at: at(index), next: next as u32, heading }
        });
        let line: Vec<Point> = line.collect();
        let length = |point: &Point| point.at.distance(at(point.next as usize));
        let gap = line.iter().map(|point| f64::from(length(point))).sum::<f64>() / GATES as f64;

        let gate = |index: usize, along: f32, normal: Vec2| Gate {
            centre: (line[index].at + line[index].heading.extend(0.0) * along).into(),
            normal: (normal, 0.0).into(),
            radius: rows[index][2].max(rows[index][3]) + HALF_SIZE.length(),
        };
        let (mut gates, mut along) = (Vec::new(), gap);
        for (index, point) in line.iter().enumerate() {
            while along < length(point).into() && gates.len() < GATES - 1 {
                gates.push(gate(index, along as f32, point.heading));
                along += gap;
            }
            along -= f64::from(length(point));
        }
        gates.push(gate(0, 0.0, (line[0].heading + line[line.len() - 1].heading).normalize()));
        Self { line, gates }
    }
}
