//! Checkpoints and the race: laid out in the user's coordinates, then moved into simulation space.

use glam::DVec3;
use indexmap::IndexMap;

use super::track::{Section, Track};
use super::{Checked, Compiler, graph};
use crate::model::{Checkpoint, CheckpointId, suggest};
use crate::scenario::blueprint::{CheckpointSpec, Ends, Key, LapItem, RaceSpec, Spec};
use crate::scenario::course::{Course, FORK, LinePoint, Station};
use crate::scenario::group::Traits;
use crate::scenario::limits;
use crate::scenario::resolved::NamedCheckpoint;
use crate::scenario::space::{Bounds, Space};

pub(super) struct Layout<'a> {
    checkpoints: IndexMap<String, Marker>,
    race: Option<(&'a RaceSpec, Vec<Station>)>,
    track: Option<&'a Track>,
}

struct Marker {
    at: DVec3,
    radius: f64,
    normal: Option<DVec3>,
    /// For a track's gate.
    section: Option<Section>,
    is_raced: bool,
}

impl Compiler<'_> {
    pub(super) fn lay_out_course<'s>(
        &self,
        spec: &'s Spec,
        track: Option<&'s Track>,
    ) -> Checked<Layout<'s>> {
        let mut layout = Layout { checkpoints: IndexMap::new(), race: None, track };
        for (key, checkpoint) in self.root.items("checkpoints", &spec.checkpoints) {
            let name = key.field("name");
            layout.add(name.not_empty(&checkpoint.name)?, self.marker(checkpoint, &key)?, &name)?;
        }
        let Some(race) = &spec.race else { return Ok(layout) };
        let key = self.root.field("race");
        key.field("laps").count(race.laps.unwrap_or(1), 0, limits::TICKS)?;
        let mut gates = Vec::new();
        let lap = if let Some(track) = track {
            key.alone(
                "track",
                &[("lap", race.lap.is_some()), ("branches", !race.branches.is_empty())],
            )?;
            let count =
                key.field("gates").count(race.gates.unwrap_or(50), 2, limits::STATIONS as u64)?;
            let reach = self.largest_reach();
            for number in 1..=count {
                let (name, section) = (format!("gate-{number}"), track.gate(number, count));
                let radius = section.left.max(section.right) + reach;
                let marker = Marker {
                    at: section.centre,
                    radius,
                    normal: Some(section.along),
                    section: Some(section),
                    is_raced: false,
                };
                layout.add(&name, marker, &key.field("track"))?;
                gates.push(LapItem::One(name));
            }
            &gates
        } else {
            let lap = key.needs(
                race.lap.as_ref(),
                "`lap` or `track`",
                "list the checkpoints, or name a track CSV",
            )?;
            key.alone("lap", &[("gates", race.gates.is_some())])?;
            lap
        };
        let stations = graph::stations(race, lap, &key, &|name, key| layout.find(name, key))?;
        for station in &stations[1..] {
            layout.checkpoints[station.checkpoint.id.index()].is_raced = true;
        }
        layout.race = Some((race, stations));
        Ok(layout)
    }

    fn marker(&self, spec: &CheckpointSpec, key: &Key<'_>) -> Checked<Marker> {
        let normal = spec.normal.as_ref().map(|normal| {
            let key = key.field("normal");
            let help =
                "give the direction in which the gate is crossed, or leave it out for a sphere";
            key.point(normal)?
                .try_normalize()
                .ok_or_else(|| key.error("`normal` has no length").with_help(help))
        });
        Ok(Marker {
            at: key.field("at").place(&spec.at, &self.sheets[0].waypoints)?,
            radius: key.field("radius").positive(spec.radius)?,
            normal: normal.transpose()?,
            section: None,
            is_raced: false,
        })
    }

    /// Half the largest vehicle's diagonal.
    fn largest_reach(&self) -> f64 {
        let wheels = self.groups.iter().flat_map(|group| match &group.traits {
            Traits::Vehicle { wheels, .. } => &wheels[..],
            _ => &[],
        });
        wheels.map(|wheel| wheel.as_dvec3().length()).fold(0.0, f64::max)
    }
}

impl Layout<'_> {
    fn add(&mut self, name: &str, marker: Marker, key: &Key<'_>) -> Checked<()> {
        match self.checkpoints.insert(name.into(), marker) {
            Some(_) => Err(key
                .error(format!("two checkpoints are named `{name}`"))
                .with_help("rename one")),
            None => Ok(()),
        }
    }

    fn find(&self, name: &str, key: &Key<'_>) -> Checked<CheckpointId> {
        self.checkpoints.get_index_of(name).map(|index| CheckpointId(index as u32)).ok_or_else(
            || {
                let help = suggest(name, self.checkpoints.keys().map(String::as_str));
                key.error(format!("there is no checkpoint `{name}`")).with_help(help)
            },
        )
    }

    /// A checkpoint that the race goes through.
    pub fn find_on_course(&self, name: &str, key: &Key<'_>) -> Checked<CheckpointId> {
        let id = self.find(name, key)?;
        match self.checkpoints[id.index()].is_raced {
            true => Ok(id),
            false => Err(key
                .error(format!("checkpoint `{name}` is not in the race"))
                .with_help("add it to `lap`")),
        }
    }

    pub fn bounds(&self) -> Bounds {
        let line = self.track.into_iter().flat_map(|track| track.bounds().corners());
        Bounds::around(self.checkpoints.values().map(|marker| marker.at).chain(line))
    }

    /// Also returns the length of the shortest way round.
    pub fn finish(mut self, space: &Space) -> (Vec<NamedCheckpoint>, Option<Course>, f64) {
        let named = (0..).zip(&self.checkpoints).map(|(id, (name, marker))| {
            let shape = Checkpoint {
                id: CheckpointId(id),
                centre: space.inward(marker.at),
                radius: marker.radius as f32,
                normal: marker.normal.map(|normal| normal.as_vec3()),
            };
            NamedCheckpoint { name: name.clone(), at: marker.at, shape }
        });
        let named: Vec<NamedCheckpoint> = named.collect();
        let Some((race, mut stations)) = self.race.take() else { return (named, None, 0.0) };
        for station in &mut stations[1..] {
            station.checkpoint = named[station.checkpoint.id.index()].shape;
        }
        let rolling = race.rolling_start.is_some();
        let [shortest, longest] = match self.track {
            Some(track) => [track.length(); 2],
            None => [f64::min, f64::max]
                .map(|choose| way_round(&stations, 1 + usize::from(rolling), choose)),
        };
        // The way from a rolling start's line to the lap may be longer than the lap itself.
        let origin = &stations[usize::from(rolling)];
        let run_in = |&first: &u32| {
            stations[first as usize].checkpoint.centre.distance(origin.checkpoint.centre)
        };
        let run_in = origin.targets.iter().filter(|_| rolling).map(run_in).fold(0.0, f32::max);
        let course = Course {
            line: self.line(&stations, space),
            branch_names: race.branches.keys().cloned().collect(),
            laps: race.laps.unwrap_or(1) as u32,
            rolling,
            ends_first: race.ends == Some(Ends::First),
            branching: stations.iter().any(|station| !station.enters.is_empty()),
            forks: most_forks(&stations),
            lap_length: longest.max(run_in.into()),
            stations,
        };
        (named, Some(course), shortest)
    }

    fn line(&self, stations: &[Station], space: &Space) -> Vec<LinePoint> {
        let point = |section: Section, next| {
            let leftward = DVec3::Z.cross(section.along).normalize_or(DVec3::Y);
            let (left, right) = (leftward * section.left, -leftward * section.right);
            LinePoint {
                centre: space.inward(section.centre),
                left: left.as_vec3(),
                right: right.as_vec3(),
                next,
            }
        };
        let on_track = |section: Section| point(section, (stations.len() + section.next) as u32);
        let centres = stations.iter().map(|station| {
            // The start has no checkpoint, and no driver heads for it.
            let marker =
                &self.checkpoints[station.checkpoint.id.index().min(self.checkpoints.len() - 1)];
            marker.section.map_or_else(
                || {
                    let onward = stations[station.targets[0] as usize].checkpoint.centre
                        - station.checkpoint.centre;
                    let (along, width) =
                        (marker.normal.unwrap_or(onward.as_dvec3()), marker.radius);
                    let next = if let [only] = station.targets[..] { only } else { FORK };
                    point(
                        Section { centre: marker.at, along, left: width, right: width, next: 0 },
                        next,
                    )
                },
                on_track,
            )
        });
        let track = self
            .track
            .into_iter()
            .flat_map(|track| (0..track.points.len()).map(|index| track.at_point(index)));
        centres.chain(track.map(on_track)).collect()
    }
}

/// The length of a lap from centre to centre, taking at each join the way that `choose` prefers.
fn way_round(stations: &[Station], first: usize, choose: fn(f64, f64) -> f64) -> f64 {
    let ends: Vec<u32> =
        (0..).zip(stations).filter(|(_, station)| station.ends_lap).map(|(end, _)| end).collect();
    let mut lengths = vec![0.0; stations.len()];
    for (index, station) in stations.iter().enumerate().skip(first) {
        let gap = |from: &u32| {
            stations[*from as usize]
                .checkpoint
                .centre
                .as_dvec3()
                .distance(station.checkpoint.centre.as_dvec3())
        };
        let length = match (station.sources[0] as usize) < first {
            true => ends.iter().map(gap).reduce(choose),
            false => station
                .sources
                .iter()
                .map(|from| lengths[*from as usize] + gap(from))
                .reduce(choose),
        };
        lengths[index] = length.unwrap_or(0.0);
    }
    ends.iter().map(|&end| lengths[end as usize]).reduce(choose).unwrap_or(0.0)
}

fn most_forks(stations: &[Station]) -> usize {
    let mut forks = vec![0; stations.len()];
    for (index, station) in stations.iter().enumerate() {
        let before = station.sources.iter().map(|&from| forks[from as usize]).max();
        forks[index] = before.unwrap_or(0) + usize::from(!station.enters.is_empty());
    }
    forks.into_iter().max().unwrap_or(0)
}
