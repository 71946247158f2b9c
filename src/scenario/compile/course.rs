//! Checkpoints and the race: laid out in the user's coordinates, then moved into simulation space.

use glam::DVec3;
use indexmap::IndexMap;

use super::checkpoint::RawCheckpoint;
use super::graph::Lap;
use super::race_file::RaceFile;
use super::track::{CrossSection, Track};
use super::{Compiled, Compiler, graph};
use crate::model::{CheckpointId, suggest};
use crate::scenario::blueprint::{Ends, Key, LapItem, RaceSpec, Spec};
use crate::scenario::course::{Course, CourseNode, FORK, LinePoint, START};
use crate::scenario::group::GroupKind;
use crate::scenario::limits;
use crate::scenario::resolved::NamedCheckpoint;
use crate::scenario::segment_tree::SegmentTree;
use crate::scenario::space::{Bounds, Space};

pub(super) struct CourseLayout<'a> {
    checkpoints: IndexMap<String, RawCheckpoint>,
    race: Option<(&'a RaceSpec, Vec<CourseNode>)>,
    track: Option<&'a Track>,
}

impl Compiler<'_> {
    pub(super) fn lay_out_course<'s>(
        &self,
        spec: &'s Spec,
        track: Option<&'s Track>,
        file: Option<&RaceFile>,
    ) -> Compiled<CourseLayout<'s>> {
        let mut layout = CourseLayout { checkpoints: IndexMap::new(), race: None, track };
        for (key, checkpoint) in self.root.items("checkpoints", &spec.checkpoints) {
            let name_key = key.field("name");
            let name = name_key.not_empty(&checkpoint.name)?;
            let raw = RawCheckpoint::read(checkpoint, &key, &self.raw_maps[0].waypoints)?;
            layout.add(name, raw, &name_key)?;
        }
        let Some(race) = &spec.race else { return Ok(layout) };
        let key = self.root.field("race");
        let laps = key.field("laps").count(race.laps.unwrap_or(1), 0, limits::TICKS)?;
        if laps != 1 && race.closed == Some(false) {
            let cause = format!("a stage is driven once, and cannot have {laps} laps");
            return key.field("laps").fail(cause, "leave the laps out");
        }
        let mut gates = Vec::new();
        let lap = if let Some(track) = track {
            let has_branches = !race.branches.is_empty();
            key.excludes("track", &[("lap", race.lap.is_some()), ("branches", has_branches)])?;
            let most = limits::COURSE_NODES as u64;
            let count = key.field("gates").count(race.gates.unwrap_or(50), 2, most)?;
            let reach = self.largest_reach();
            for number in 1..=count {
                let name = format!("gate-{number}");
                let raw = RawCheckpoint::on_track(track.gate(number, count), reach);
                layout.add(&name, raw, &key.field("track"))?;
                gates.push(LapItem::One(name));
            }
            Lap::Listed(&gates)
        } else if let Some(file) = file {
            Lap::File(file)
        } else {
            let help = "list the checkpoints, or name a track CSV or a BeamNG `file`";
            let lap = key.needs(race.lap.as_ref(), "`lap` or `track`", help)?;
            key.excludes("lap", &[("gates", race.gates.is_some())])?;
            Lap::Listed(lap)
        };
        let nodes = graph::nodes(race, lap, &key, &layout)?;
        for node in &nodes[1..] {
            layout.checkpoints[node.checkpoint.id.index()].is_raced = true;
        }
        layout.race = Some((race, nodes));
        Ok(layout)
    }

    /// Half the largest vehicle's diagonal.
    fn largest_reach(&self) -> f64 {
        let wheels = self.groups.iter().flat_map(|group| match &group.params {
            GroupKind::Vehicle { wheels, .. } => &wheels[..],
            _ => &[],
        });
        wheels.map(|wheel| wheel.as_dvec3().length()).fold(0.0, f64::max)
    }
}

impl CourseLayout<'_> {
    fn add(&mut self, name: &str, raw: RawCheckpoint, key: &Key<'_>) -> Compiled<()> {
        match self.checkpoints.insert(name.into(), raw) {
            Some(_) => key.fail(format!("two checkpoints are named `{name}`"), "rename one"),
            None => Ok(()),
        }
    }

    pub fn find(&self, name: &str, key: &Key<'_>) -> Compiled<CheckpointId> {
        let Some(index) = self.checkpoints.get_index_of(name) else {
            let help = suggest(name, self.checkpoints.keys().map(String::as_str));
            return key.fail(format!("there is no checkpoint `{name}`"), &help);
        };
        Ok(CheckpointId(index as u32))
    }

    /// Like `find`, but the race must go through the checkpoint.
    pub fn find_on_course(&self, name: &str, key: &Key<'_>) -> Compiled<CheckpointId> {
        let id = self.find(name, key)?;
        match self.checkpoints[id.index()].is_raced {
            true => Ok(id),
            false => key.fail(format!("checkpoint `{name}` is not in the race"), "add it to `lap`"),
        }
    }

    pub fn bounds(&self) -> Bounds {
        let line = self.track.into_iter().flat_map(|track| track.bounds().corners());
        Bounds::around(self.checkpoints.values().map(|raw| raw.at).chain(line))
    }

    /// Moves the course into simulation space. Also returns the shortest lap's length.
    pub fn finish(mut self, space: &Space) -> (Vec<NamedCheckpoint>, Option<Course>, f64) {
        let named = (0..).zip(&self.checkpoints).map(|(id, (name, raw))| {
            let shape = raw.in_space(CheckpointId(id), space);
            NamedCheckpoint { name: name.clone(), at: raw.at, shape }
        });
        let named: Vec<NamedCheckpoint> = named.collect();
        let Some((race, mut nodes)) = self.race.take() else { return (named, None, 0.0) };
        for node in &mut nodes[1..] {
            node.checkpoint = named[node.checkpoint.id.index()].shape;
        }
        let (rolling, is_stage) = (race.rolling_start.is_some(), race.closed == Some(false));
        let [shortest, longest] = match self.track {
            Some(track) => [track.length(); 2],
            None => [f64::min, f64::max]
                .map(|choose| lap_length(&nodes, 1 + usize::from(rolling), is_stage, choose)),
        };
        // The distance from a rolling start's line to the lap may be longer than the lap itself.
        let origin = &nodes[usize::from(rolling)];
        let run_in = |&first: &u32| {
            nodes[first as usize].checkpoint.centre.distance(origin.checkpoint.centre)
        };
        let run_in = origin.targets.iter().filter(|_| rolling).map(run_in).fold(0.0, f32::max);
        let line = self.line(&nodes, is_stage, space);
        // The way back from beyond a stage's finish is no part of the track.
        let segments = nodes.len()..line.len() - usize::from(is_stage && self.track.is_some());
        let course = Course {
            segments: SegmentTree::new(&line, segments),
            line,
            branch_names: race.branches.keys().cloned().collect(),
            laps: race.laps.unwrap_or(1) as u32,
            rolling,
            ends: race.ends.unwrap_or(Ends::All),
            is_stage,
            branching: nodes.iter().any(|node| !node.enters.is_empty()),
            forks: most_forks(&nodes),
            lap_length: longest.max(run_in.into()),
            nodes,
        };
        (named, Some(course), shortest)
    }

    fn line(&self, nodes: &[CourseNode], is_stage: bool, space: &Space) -> Vec<LinePoint> {
        let point = |section: CrossSection, next| {
            let leftward = DVec3::Z.cross(section.along).normalize_or(DVec3::Y);
            let left = (leftward * section.left).as_vec3();
            let right = (-leftward * section.right).as_vec3();
            LinePoint { centre: space.to_simulation(section.centre), left, right, next }
        };
        let on_track = |section: CrossSection| point(section, (nodes.len() + section.next) as u32);
        let first_row = self.track.filter(|_| is_stage).and_then(|track| track.sections().next());
        let centres = (0..).zip(nodes).map(|(number, node)| {
            // `START` has no checkpoint. No driver heads for it, and only on a stage does one start there.
            let index = node.checkpoint.id.index().min(self.checkpoints.len() - 1);
            let raw = &self.checkpoints[index];
            if let Some(section) = first_row.filter(|_| number == START).or(raw.section) {
                return on_track(section);
            }
            let onward = nodes[node.targets[0] as usize].checkpoint.centre - node.checkpoint.centre;
            let (along, half) = (raw.normal.unwrap_or(onward.as_dvec3()), raw.half_width());
            let next = if let [only] = node.targets[..] { only } else { FORK };
            point(CrossSection { centre: raw.at, along, left: half, right: half, next: 0 }, next)
        });
        let sections = self.track.into_iter().flat_map(Track::sections);
        centres.chain(sections.map(on_track)).collect()
    }
}

/// A lap's length from centre to centre. Where branches join, `choose` picks between their lengths.
fn lap_length(
    nodes: &[CourseNode],
    first: usize,
    is_stage: bool,
    choose: fn(f64, f64) -> f64,
) -> f64 {
    let ends: Vec<u32> =
        (0..).zip(nodes).filter(|(_, node)| node.ends_lap).map(|(end, _)| end).collect();
    let mut lengths = vec![0.0; nodes.len()];
    for (index, node) in nodes.iter().enumerate().skip(first) {
        let centre = node.checkpoint.centre.as_dvec3();
        let gap = |&from: &u32| nodes[from as usize].checkpoint.centre.as_dvec3().distance(centre);
        let via = |from: &u32| lengths[*from as usize] + gap(from);
        let length = match (node.sources[0] as usize) < first {
            true if is_stage => node.sources.iter().filter(|&&from| from != START).map(gap).next(),
            true => ends.iter().map(gap).reduce(choose),
            false => node.sources.iter().map(via).reduce(choose),
        };
        lengths[index] = length.unwrap_or(0.0);
    }
    ends.iter().map(|&end| lengths[end as usize]).reduce(choose).unwrap_or(0.0)
}

fn most_forks(nodes: &[CourseNode]) -> usize {
    let mut forks = vec![0; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        let before = node.sources.iter().map(|&from| forks[from as usize]).max();
        forks[index] = before.unwrap_or(0) + usize::from(!node.enters.is_empty());
    }
    forks.into_iter().max().unwrap_or(0)
}
