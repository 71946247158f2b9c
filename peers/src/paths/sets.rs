//! The Moving AI sets. They are read here, not by waybench, so that the peers do not rely on its reader.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use waybench::{Cell, Scenario, Walls};

const NAMES: [&str; 6] =
    ["arena", "den520d", "Berlin_0_256", "maze512-32-0", "16room_000", "random512-10-0"];

#[derive(Clone, Copy)]
pub struct Problem {
    pub start: Cell,
    pub goal: Cell,
    pub length: f64,
}

impl Problem {
    /// The files give six significant figures.
    pub fn must_have(&self, length: f64) {
        let Self { start, goal, length: right } = self;
        assert!(
            (length - right).abs() <= 1e-5 * right,
            "{start} to {goal} is {right}, not {length}"
        );
    }
}

pub struct Set {
    pub name: &'static str,
    pub map: PathBuf,
    pub walls: Walls,
    /// From the shortest to the longest.
    pub problems: Vec<Problem>,
}

impl Set {
    pub fn read_all(folder: &Path) -> Result<Vec<Self>, String> {
        let read = |name| {
            let map = folder.join(format!("{name}.map"));
            let failure = |error| format!("{} or its .scen: {error}", map.display());
            Self::read(name, map.clone()).map_err(failure)
        };
        NAMES.into_iter().map(read).collect()
    }

    fn read(name: &'static str, map: PathBuf) -> Result<Self, Box<dyn Error>> {
        let text = std::fs::read_to_string(&map)?;
        let rows = Vec::from_iter(text.lines().skip(4));
        let open = rows.iter().flat_map(|row| row.bytes().map(|cell| cell == b'.'));
        let walls = Walls::new(rows.first().ok_or("no rows")?.len(), open.collect(), true);

        let mut problems = Vec::new();
        for row in std::fs::read_to_string(map.with_extension("map.scen"))?.lines().skip(1) {
            if let [.., x, y, goal_x, goal_y, length] = Vec::from_iter(row.split_whitespace())[..] {
                let start = Cell::new(x.parse()?, y.parse()?);
                let goal = Cell::new(goal_x.parse()?, goal_y.parse()?);
                problems.push(Problem { start, goal, length: length.parse()? });
            }
        }
        problems.sort_by(|a, b| a.length.total_cmp(&b.length));
        Ok(Self { name, map, walls, problems })
    }

    /// A scenario that sends an agent along each of `problems`.
    pub fn scenario(&self, problems: &[Problem]) -> Scenario {
        let (width, height) = (self.walls.width(), self.walls.height());
        let mut text = String::from("version 1\n");
        for Problem { start: Cell { x, y }, goal: Cell { x: to_x, y: to_y }, length } in problems {
            writeln!(text, "0\tpart.map\t{width}\t{height}\t{x}\t{y}\t{to_x}\t{to_y}\t{length}")
                .unwrap();
        }
        let folder = tempfile::tempdir().unwrap();
        std::fs::copy(&self.map, folder.path().join("part.map")).unwrap();
        std::fs::write(folder.path().join("part.map.scen"), text).unwrap();
        Scenario::load(folder.path().join("part.map.scen")).unwrap()
    }
}
