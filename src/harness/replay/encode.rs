//! Converts a finished recording to the form stored in `replay.json`.

use std::collections::BTreeMap;

use glam::{DVec2, Vec2};
use indexmap::{IndexMap, IndexSet};

use super::buffer::ReplayBuffer;
use super::selection::ReplaySelection;
use super::track::{State, TrackBuilder, Tracked};
use crate::model::{Detail, EntityId, Event, RouteId};
use crate::results::{
    Backdrop, Firings, Replay, ReplayEntity, ReplayObserver, ReplayRoute, ReplayTrack, Waits,
    event_text, thinned,
};
use crate::scenario::{GroupKind, Scenario};
use crate::sim::Simulation;

/// `simulation` is at the end of the run.
pub(super) fn replay(
    simulation: &Simulation,
    buffer: ReplayBuffer,
    selection: ReplaySelection,
    y_down: bool,
    waits: Option<Waits>,
) -> Replay {
    let (scenario, roster) = (simulation.scenario(), simulation.roster());
    let [mut strings, mut firing_strings] = [simulation; 2].map(StringTable::new);
    let followed = buffer.samples.each_ref().map(Vec::len);
    let samples = buffer.samples.into_iter().flatten().map(|mut track| {
        track.frames[1] = buffer.followed_to;
        track
    });
    let mut tracks: BTreeMap<Tracked, Vec<ReplayTrack>> = BTreeMap::new();
    let mut jumps: IndexMap<u32, Vec<u32>> = IndexMap::new();
    for track in buffer.clips.into_iter().chain(samples).filter(|track| !track.states.is_empty()) {
        if let (Tracked::Entity(id), [_, ..]) = (track.subject, &track.jumps[..]) {
            jumps.entry(id.0).or_default().extend(&track.jumps);
        }
        tracks.entry(track.subject).or_default().push(strings.encode(track));
    }
    let firings =
        buffer.firings.iter().filter(|(id, _)| tracks.contains_key(&Tracked::Entity(**id)));
    let firings = firings.map(|(id, (count, first))| {
        let text = |event: &Event| (simulation.name(event.entity), String::new());
        (id.0, Firings { count: *count, events: firing_strings.events(first, 0, text) })
    });
    let firings = Some(firings.collect());
    let (mut entities, mut routes) = (Vec::new(), Vec::new());
    for (subject, tracks) in tracks {
        match subject {
            Tracked::Entity(id) => entities.push(entity(simulation, id, tracks)),
            Tracked::Route(id) => routes.push(route(scenario, id, buffer.unit, tracks)),
        }
    }
    let observers = scenario.observers.iter().filter_map(|observer| {
        let follows = match observer.follow {
            Some(member) => Some(roster.id(member)?.0),
            None => None,
        };
        let corners = [observer.area.min, observer.area.max].map(|corner| corner.truncate());
        Some(ReplayObserver { corners, follows })
    });
    Replay {
        format: Replay::FORMAT,
        digest: simulation.digest().to_string(),
        frames: buffer.frames,
        followed_to: buffer.followed_to,
        unit: buffer.unit,
        tolerance: (buffer.slack + 0.5) * buffer.unit,
        backdrop: Backdrop::of(scenario, y_down),
        maps: buffer.maps,
        observers: observers.collect(),
        entities,
        routes,
        entity_sample: [followed[0], roster.len() as usize],
        route_sample: [followed[1], scenario.maps.iter().map(|map| map.routes.len()).sum()],
        looks: buffer.display_states.into_iter().collect(),
        words: strings.list.into_iter().collect(),
        detail_labels: strings.labels,
        path_points: buffer.path_points.into_iter().flatten().collect(),
        involved: selection.involved,
        exhibits: selection.exhibits,
        jumps,
        firings,
        firing_words: firing_strings.list.into_iter().collect(),
        waits,
    }
}

fn entity(simulation: &Simulation, id: EntityId, tracks: Vec<ReplayTrack>) -> ReplayEntity {
    let group = simulation.scenario().group(simulation.roster().member(id).group);
    let outline = match &group.params {
        GroupKind::Agent { .. } => Vec::new(),
        GroupKind::Vehicle { wheels, .. } => wheels.iter().map(|wheel| wheel.truncate()).collect(),
        GroupKind::Trigger { area, .. } => {
            let half: Vec2 = area.size().truncate().as_vec2() / 2.0;
            vec![-half, half]
        }
    };
    let (name, kind) = (simulation.name(id), group.kind().name().into());
    ReplayEntity { id: id.0, name, kind, outline, tracks }
}

fn route(scenario: &Scenario, id: RouteId, unit: f64, tracks: Vec<ReplayTrack>) -> ReplayRoute {
    let (number, map, route) = scenario.locate(id);
    let mut before = DVec2::ZERO;
    let nodes = thinned(map.routes.nodes(route)).flat_map(|node| {
        let at = (node.truncate().as_dvec2() / unit).round();
        (at - std::mem::replace(&mut before, at)).to_array().map(|change| change as i64)
    });
    let rules = map.routes.rules(route);
    ReplayRoute {
        id: id.0,
        name: scenario.route_name(id),
        map: number as u32,
        nodes: nodes.collect(),
        capacity: Some(rules.capacity).filter(|&capacity| capacity > 1),
        back_and_forth: rules.is_back_and_forth,
        tracks,
    }
}

/// Stores each string once, so that tracks can refer to it by index.
struct StringTable<'a> {
    simulation: &'a Simulation,
    list: IndexSet<String>,
    labels: IndexMap<String, String>,
}

impl<'a> StringTable<'a> {
    fn new(simulation: &'a Simulation) -> Self {
        Self { simulation, list: IndexSet::from([String::new()]), labels: IndexMap::new() }
    }

    fn intern(&mut self, word: String) -> u32 {
        self.list.insert_full(word).0 as u32
    }

    fn encode(&mut self, track: TrackBuilder) -> ReplayTrack {
        let (scenario, frames) = (self.simulation.scenario(), track.frames);
        let (mut states, mut before) = (Vec::new(), frames[0]);
        for (frame, state) in track.states {
            states.push(frame - std::mem::replace(&mut before, frame));
            match state {
                State::Route { holders } => states.push(holders),
                State::Entity { display, route } => {
                    let route = route.map_or(0, |route| self.intern(scenario.route_name(route)));
                    states.extend([display, route]);
                }
            }
        }
        let simulation = self.simulation;
        let events = self.events(&track.events, frames[0], |event| event_text(simulation, event));
        let mut before = frames[0];
        let paths = track
            .paths
            .into_iter()
            .flat_map(|(frame, first)| [frame - std::mem::replace(&mut before, frame), first]);
        ReplayTrack {
            frames,
            poses: track.poses.rows(frames[0]),
            states,
            events,
            paths: paths.collect(),
        }
    }

    /// `text` gives an event's target and detail.
    fn events(
        &mut self,
        events: &[Event],
        mut before: u32,
        text: impl Fn(&Event) -> (String, String),
    ) -> Vec<u32> {
        let mut rows = Vec::new();
        for event in events {
            let (target, detail) = text(event);
            let label = match event.kind.describe().detail {
                Detail::Number(label, _) => Some(label),
                Detail::Length(_) => Some("length"),
                _ => None,
            };
            self.labels.extend(label.map(|label| (event.kind.name().into(), label.into())));
            let fraction =
                event.time * self.simulation.scenario().tick_rate() - f64::from(event.tick);
            rows.push(event.tick + 1 - std::mem::replace(&mut before, event.tick + 1));
            rows.push((fraction * 1000.0).round() as u32);
            rows.extend([event.kind.name().into(), target, detail].map(|it| self.intern(it)));
        }
        rows
    }
}
