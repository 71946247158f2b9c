//! All the tracks of a recording, kept within a size budget as they grow.

use std::cmp::Reverse;
use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use super::selection::ReplaySelection;
use super::track::{Frame, TrackBuilder, Tracked};
use crate::model::{EntityId, Event, EventKind};
use crate::results::DisplayState;
use crate::scenario::{Ends, GroupKind, Scenario};
use crate::sim::Simulation;

/// In bytes: two thirds for the entities and one for the routes. Clips come on top.
const BUDGET: usize = 4_500_000;
/// This many entity tracks, and route tracks, are never dropped: the recording ends early instead.
const MIN_TRACKS: usize = 12;
/// Up to this many poses (entities times ticks), every track is as precise as a clip.
const FEW_POSES: usize = 1_000_000;

/// This many firings are kept of one entity, and of all. The rest are only counted.
const MAX_FIRINGS: [usize; 2] = [1000, 30_000];
/// This many of each entity's are kept, even when those of others have used up the room.
const MIN_FIRINGS: usize = 5;

pub(super) struct ReplayBuffer {
    pub frames: [u32; 2],
    /// The last frame of the sampled tracks.
    pub followed_to: u32,
    /// Positions are stored as whole multiples of this.
    pub unit: f64,
    /// The allowed error of a sampled position, in `unit`s.
    pub slack: f64,
    /// The entity tracks and the route tracks that cover the whole run, highest priority first.
    pub samples: [Vec<TrackBuilder>; 2],
    /// Short tracks around violations. These have started.
    pub clips: Vec<TrackBuilder>,
    /// The clips that have not started, earliest last.
    pending: Vec<TrackBuilder>,
    pub maps: Vec<[u32; 2]>,
    pub display_states: IndexSet<DisplayState>,
    pub path_points: IndexSet<[i64; 3]>,
    /// By trigger, or target of an interaction: how many events set it off, and the first of them.
    pub firings: IndexMap<EntityId, (u64, Vec<Event>)>,
    firings_kept: usize,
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
        let clip = |&(subject, frames): &_| TrackBuilder::new(subject, frames, 1.0);
        let mut pending: Vec<_> = selection.clips.iter().map(clip).collect();
        pending.sort_by_key(|clip| Reverse(clip.frames[0]));
        let followed = entities.iter().chain(&pending).filter_map(|track| match track.subject {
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
            pending,
            maps: Vec::new(),
            display_states: IndexSet::new(),
            path_points: IndexSet::new(),
            firings: IndexMap::new(),
            firings_kept: 0,
            holders,
        };
        buffer.capture(simulation, &[], false);
        buffer
    }

    pub fn add_tick(&mut self, simulation: &Simulation) {
        let (mut events, mut has_finish) = (Vec::new(), false);
        for event in simulation.events() {
            match event.kind {
                // The poses already show node arrivals.
                EventKind::Node { .. } => continue,
                EventKind::Claim { route, .. } => self.holders[route.index()] += 1,
                EventKind::Release { route, .. } => {
                    self.holders[route.index()] = self.holders[route.index()].saturating_sub(1);
                }
                EventKind::Finish(_) => has_finish = true,
                EventKind::Trigger(target) | EventKind::Interact(target)
                    if self.followed.contains(&target) =>
                {
                    self.add_firing(target, event)
                }
                _ => {}
            }
            events.extend(self.followed.contains(&event.entity).then_some(*event));
        }
        events.sort_by_key(|event| event.entity);
        let changes_all = has_finish && simulation.scenario().race().ends != Ends::All;
        self.capture(simulation, &events, changes_all);
    }

    fn add_firing(&mut self, target: EntityId, event: &Event) {
        let (count, first) = self.firings.entry(target).or_default();
        *count += 1;
        let has_room = first.len() < MAX_FIRINGS[0] && self.firings_kept < MAX_FIRINGS[1];
        if has_room || first.len() < MIN_FIRINGS {
            first.push(*event);
            self.firings_kept += 1;
        }
    }

    fn capture(&mut self, simulation: &Simulation, events: &[Event], race_closed: bool) {
        let now = simulation.tick();
        let map = simulation.map_number();
        self.maps.extend(self.maps.last().is_none_or(|it| it[1] != map).then_some([now, map]));

        let Self { ref holders, unit, ref mut display_states, ref mut path_points, .. } = *self;
        let mut frame =
            Frame { simulation, events, holders, race_closed, unit, display_states, path_points };
        self.clips.extend(std::iter::from_fn(|| self.pending.pop_if(|it| it.frames[0] <= now)));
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
            if fitting < MIN_TRACKS.min(sample.len()) {
                self.followed_to = now;
            }
            sample.truncate(fitting.max(MIN_TRACKS));
        }
    }
}

/// A power of ten that is small compared with the world, a vehicle and a cell of the walls.
fn unit(scenario: &Scenario) -> f64 {
    let radii = scenario.groups.iter().filter_map(|group| match &group.params {
        GroupKind::Vehicle { wheels, .. } => Some(f64::from(wheels[0].length())),
        _ => None,
    });
    // The world is some ten million spacings wide.
    let spacing = scenario.space.spacing;
    let cells = scenario.maps.iter().filter_map(|map| Some(map.grid.as_ref()?.side()));
    let fine = radii.chain(cells).fold(1000.0 * spacing, |fine, radius| fine.min(radius / 100.0));
    libm::pow(10.0, libm::log10(fine.max(spacing)).floor().max(-9.0))
}
