//! `[race] file`: a BeamNG course, written into the scenario as its checkpoints, branches and start.

use std::collections::HashMap;

use super::Compiled;
use crate::formats::{BeamCourse, read_beamng};
use crate::scenario::blueprint::{CheckpointSpec, Key, Spec};
use crate::scenario::space::Bounds;

pub(super) struct RaceFile {
    pub course: BeamCourse,
    /// How many segments lead on from each node, and from the start of the lap.
    ways: HashMap<Option<usize>, usize>,
}

impl RaceFile {
    pub fn read(
        spec: &mut Spec,
        root: &Key<'_>,
        warnings: &mut Vec<String>,
    ) -> Compiled<Option<Self>> {
        let Some(race) = &mut spec.race else { return Ok(None) };
        let Some(file) = &race.file else { return Ok(None) };
        let key = root.field("race");
        let others = [
            ("lap", race.lap.is_some()),
            ("track", race.track.is_some()),
            ("gates", race.gates.is_some()),
            ("closed", race.closed.is_some()),
            ("branches", !race.branches.is_empty()),
        ];
        key.excludes("file", &others)?;
        let key = key.field("file");
        let course = read_beamng(&key.file(file)).map_err(|error| key.blame_file(error))?;
        let unused = course.nodes.len() - course.lap.len();
        if unused > 0 {
            warnings.push(format!(
                "the race leaves out {unused} of the pathnodes of {file}, which lie past `endNode` or \
                 on no way from `startNode`"
            ));
        }
        let mut ways = HashMap::new();
        course
            .lap
            .iter()
            .flat_map(|(_, sources)| sources)
            .for_each(|&it| *ways.entry(it).or_default() += 1);
        let read = Self { course, ways };
        let BeamCourse { nodes, lap, is_closed, laps, .. } = &read.course;
        (race.closed, race.laps) =
            (Some(*is_closed), race.laps.or(laps.filter(|&laps| *is_closed && laps > 0)));
        // A branch has the name of its first checkpoint.
        let forked = lap.iter().filter(|(_, sources)| sources.iter().any(|&it| read.is_fork(it)));
        race.branches.extend(forked.map(|&(node, _)| (nodes[node].name.clone(), Vec::new())));
        spec.checkpoints.extend(nodes.iter().map(|node| CheckpointSpec {
            name: node.name.clone(),
            at: Some(node.pos.to_array().into()),
            radius: Some(node.radius),
            normal: node.normal.map(|normal| normal.to_array().into()),
            ..CheckpointSpec::default()
        }));
        Ok(Some(read))
    }

    pub fn is_fork(&self, source: Option<usize>) -> bool {
        self.ways[&source] > 1
    }

    /// Gives the file's start position to each group that is not recorded and has no place of its own.
    pub fn place_vehicles(&self, spec: &mut Spec) {
        for group in &mut spec.vehicles {
            if group.at.is_none()
                && group.area.is_none()
                && group.drive.is_none()
                && group.poses.is_none()
            {
                group.at = self.course.start_position.map(|at| at.to_array().into());
            }
        }
    }

    /// The length of its longest way, and a box round it.
    pub fn extent(&self) -> (f64, Bounds) {
        let BeamCourse { nodes, lap, start_node, .. } = &self.course;
        let mut lengths = vec![0.0; nodes.len()];
        for (node, sources) in lap {
            let via = |source: &Option<usize>| {
                source.map_or(0.0, |it| lengths[it])
                    + nodes[source.unwrap_or(*start_node)].pos.distance(nodes[*node].pos)
            };
            lengths[*node] = sources.iter().map(via).fold(0.0, f64::max);
        }
        (lengths.into_iter().fold(0.0, f64::max), Bounds::around(nodes.iter().map(|node| node.pos)))
    }
}
