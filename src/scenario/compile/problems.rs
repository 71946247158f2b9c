//! Makes a scenario of a Moving AI `.scen` file: an agent for each row, sent to that row's goal.

use glam::DVec2;

use super::raw_map::RawMap;
use super::{Compiled, Compiler};
use crate::formats::{Problem, Source, read_problems};
use crate::model::InputError;
use crate::scenario::blueprint::{AgentGroup, Spec, WallsSpec};
use crate::scenario::group::{Member, Placement, Selector};
use crate::scenario::script::{Action, EntityAction, Script, Scripts, Timed};

/// The agents go fast enough for the longest walk to take about this many seconds.
const SECONDS: f64 = 10.0;
/// Lengths are written to six significant figures or more.
const RELATIVE_ERROR: f64 = 1e-5;

pub(super) struct Problems {
    file: String,
    rows: Vec<Problem>,
    has_two_decimals: bool,
}

impl Problems {
    /// Gives `spec` the map that lies beside the file, and the agents.
    pub fn read(source: &Source, spec: &mut Spec) -> Compiled<Self> {
        let read = read_problems(source)?;
        // The rows name the map by its place on their author's disk.
        let named = read.map.rsplit(['/', '\\']).next().unwrap_or_default();
        let names = [source.stem(), named.into(), format!("{}.map", source.stem())];
        let is_map = |map: Source| map.extension() == "map" && map.exists();
        let Some(file) = names.into_iter().find(|name| is_map(source.sibling(name))) else {
            let error = InputError::new(format!("its map `{named}` is not beside it"));
            return Err(error.with_help("put the two in one folder").in_file(source.name()));
        };
        spec.walls = Some(WallsSpec { file: Some(file), ..spec.walls.take().unwrap_or_default() });
        let sizes = read.rows.iter().map(|row| row.length.max((row.size[0] + row.size[1]) as f64));
        let speed = sizes.fold(0.0, f64::max) / SECONDS;
        spec.agents = vec![AgentGroup::new("query", speed).count(read.rows.len() as u64)];
        Ok(Self { file: source.name(), rows: read.rows, has_two_decimals: read.has_two_decimals })
    }

    /// Each row's length, and how far the rounding of its digits may have put it out.
    pub fn lengths(&self) -> impl Iterator<Item = [f64; 2]> {
        let least = if self.has_two_decimals { 0.005 } else { 0.0 };
        self.rows.iter().map(move |row| [row.length, least + row.length * RELATIVE_ERROR])
    }

    /// Adds the waypoints `start#N` and `goal#N`.
    pub fn add_waypoints(&self, map: &mut RawMap) -> Compiled<()> {
        let grid = &map.walls.as_ref().expect("it has been given some").grid;
        let size = [grid.walls.width(), grid.walls.height()];
        for (number, row) in self.rows.iter().enumerate() {
            let fail = |cause: String| {
                let error = InputError::new(cause).with_help("check that this is the right map");
                Err(error.in_file(&self.file).on_line(row.line))
            };
            if row.size != size {
                let ([width, height], [x, y]) = (size, row.size);
                return fail(format!(
                    "this is for {x} by {y} cells, and the map is {width} by {height}"
                ));
            }
            for (name, cell) in [("start", row.start), ("goal", row.goal)] {
                if !grid.walls.is_open(cell) {
                    return fail(format!("the {name} {cell} is blocked"));
                }
                let in_tiles = DVec2::new(cell.x.into(), cell.y.into());
                map.waypoints.push(
                    format!("{name}#{number}"),
                    grid.centre(cell).extend(0.0),
                    in_tiles,
                );
            }
        }
        Ok(())
    }
}

impl Compiler<'_> {
    /// Puts each agent of the first group at its start, and sends it to its goal in tick 0.
    pub(super) fn send_queries(&mut self, scripts: &mut Scripts) {
        let mut waypoints = |name| {
            let ids = (0..self.groups[0].count).map(|number| format!("{name}#{number}"));
            Vec::from_iter(ids.map(|name| self.names.waypoint(&name, &self.root)))
        };
        let (starts, goals) = (waypoints("start"), waypoints("goal"));
        let send = |(index, goal)| {
            Action::Each(
                Some(Selector::One(Member { group: 0, index })),
                EntityAction::MoveTo(goal),
            )
        };
        self.groups[0].placement = Placement::Waypoints(starts[0]);
        scripts.timed.add(Timed { script: scripts.list.len() as u32, first: 0, every: None });
        scripts.list.push(Script { by: None, actions: (0..).zip(goals).map(send).collect() });
    }
}
