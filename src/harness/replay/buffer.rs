//! All the tracks of a recording, kept within a size as they grow.

use std::cmp::Reverse;
use std::collections::HashSet;

use indexmap::IndexSet;

use super::selection::ReplaySelection;
use super::track::{Frame, TrackBuilder, Tracked};
use crate::model::{EntityId, Event, EventKind};
use crate::results::DisplayState;
use crate::scenario::{GroupKind, Scenario};
use crate::sim::Simulation;

/// In bytes: two thirds for the entities and one for the routes. Clips come on top.
const BUDGET: usize = 4_500_000;
/// Of entities, and of routes: these are cut short rather than dropped.
const FEWEST: usize = 12;
/// Entities times ticks, up to which every track is as exact as a clip.
const FEW_POSES: usize = 1_000_000;

pub(super) struct ReplayBuffer {
    pub frames: [u32; 2],
    pub followed_to: u32,
    pub unit: f64,
    /// In units.
    pub slack: f64,
    /// The entities and the routes that are followed all along, the most wanted first.
    pub samples: [Vec<TrackBuilder>; 2],
    /// The stretches round violations that have begun.
    pub clips: Vec<TrackBuilder>,
    /// The others, the earliest last.
    coming: Vec<TrackBuilder>,
    pub maps: Vec<[u32; 2]>,
    pub looks: IndexSet<DisplayState>,
    followed: HashSet<EntityId>,
    holders: Vec<u32>,
}

impl ReplayBuffer {
    pub fn new(simulation: &Simulation, selection: &ReplaySelection, frames: [u32; 2]) -> Self {
        let scenario = simulation.scenario();
        let poses = selection.entities.len() * (frames[1] - frames[0]) as usize;
        let slack = if poses > FEW_POSES { 8.0 } else { 1.0 };
        let follow = |subject| TrackBuilder::new(subject, frames, slack);
        let entities: Vec<_> =
            selection.entities.iter().map(|&id| follow(Tracked::Entity(id))).collect();
        let routes = selection.routes.iter().map(|&id| follow(Tracked::Route(id))).collect();
        let clips = selection
            .clips
            .iter()
            .map(|&(subject, frames)| TrackBuilder::new(subject, frames, 1.0));
        let mut coming: Vec<TrackBuilder> = clips.collect();
        coming.sort_by_key(|clip| Reverse(clip.frames[0]));
        let followed = entities.iter().chain(&coming).filter_map(|track| match track.subject {
            Tracked::Entity(id) => Some(id),
            Tracked::Route(_) => None,
        });

        let mut holders = vec![0; scenario.maps.iter().map(|map| map.routes.len()).sum()];
        for route in simulation.entities().filter_map(|id| simulation.state(id).route) {
            holders[route.index()] += 1;
        }
        let mut buffer = Self {
            frames,
            followed_to: frames[1],
            unit: unit(scenario),
            slack,
            followed: followed.collect(),
            samples: [entities, routes],
            clips: Vec::new(),
            coming,
            maps: Vec::new(),
            looks: IndexSet::new(),
            holders,
        };
        buffer.capture(simulation, &[], false);
        buffer
    }

    pub fn add_tick(&mut self, simulation: &Simulation) {
        let (mut events, mut has_finish) = (Vec::new(), false);
        for event in simulation.events() {
            match event.kind {
                // The path shows these.
                EventKind::Node { .. } => continue,
                EventKind::Claim { route, .. } => self.holders[route.index()] += 1,
                EventKind::Release { route, .. } => {
                    self.holders[route.index()] = self.holders[route.index()].saturating_sub(1);
                }
                EventKind::Finish(_) => has_finish = true,
                _ => {}
            }
            events.extend(self.followed.contains(&event.entity).then_some(*event));
        }
        events.sort_by_key(|event| event.entity);
        self.capture(simulation, &events, has_finish && simulation.scenario().race().ends_first);
    }

    fn capture(&mut self, simulation: &Simulation, events: &[Event], race_closed: bool) {
        let now = simulation.tick();
        let mut maps = simulation.scenario().maps.iter();
        let map = maps.position(|map| std::ptr::eq(&map.waypoints, simulation.waypoints()));
        let map = map.unwrap_or(0) as u32;
        self.maps.extend(self.maps.last().is_none_or(|it| it[1] != map).then_some([now, map]));

        let (holders, looks) = (&self.holders[..], &mut self.looks);
        let mut frame = Frame { simulation, events, holders, race_closed, unit: self.unit, looks };
        self.clips.extend(std::iter::from_fn(|| self.coming.pop_if(|it| it.frames[0] <= now)));
        for clip in self.clips.iter_mut().filter(|clip| now <= clip.frames[1]) {
            clip.add(&mut frame);
        }
        if now > self.followed_to {
            return;
        }
        for (sample, thirds) in self.samples.iter_mut().zip([2, 1]) {
            let (mut bytes, mut fitting) = (0, 0);
            for track in sample.iter_mut() {
                track.add(&mut frame);
                bytes += track.bytes();
                fitting += usize::from(bytes <= BUDGET * thirds / 3);
            }
            if fitting < FEWEST.min(sample.len()) {
                self.followed_to = now;
            }
            sample.truncate(fitting.max(FEWEST));
        }
    }
}

/// A power of ten that is small beside both the world and a vehicle.
fn unit(scenario: &Scenario) -> f64 {
    let reaches = scenario.groups.iter().filter_map(|group| match &group.traits {
        GroupKind::Vehicle { wheels, .. } => Some(f64::from(wheels[0].length())),
        _ => None,
    });
    // The world is some ten million spacings wide.
    let spacing = scenario.space.spacing;
    let fine = reaches.fold(1000.0 * spacing, |fine, reach| fine.min(reach / 100.0));
    libm::pow(10.0, libm::log10(fine.max(spacing)).floor().max(-9.0))
}
