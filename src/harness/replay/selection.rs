//! Whom to record: whoever is in a violation, and an even sample of the rest.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::playback::Granted;
use super::track::Tracked;
use crate::model::{EntityId, RouteId, Subject, Violation};
use crate::results::{Involved, Summary, thinned};
use crate::scenario::{EntityKind, Member, Roster, Scenario};

const MOST_ENTITIES: usize = 4000;
const MOST_ROUTES: usize = 10_000;
const MOST_NODES: usize = 60_000;
/// Entities times ticks, which keeps the second pass of a long run short.
const MOST_POSES: usize = 12_000_000;
/// Those in the first violations are followed all along, and not only round each.
const CULPRITS: usize = 50;
/// The frames in one clip, and in all.
const CLIP_FRAMES: usize = 240;
const ALL_CLIP_FRAMES: usize = 80_000;

pub(super) struct ReplaySelection {
    /// The most wanted first. Wherever either list is cut, what is left is an even sample.
    pub entities: Vec<EntityId>,
    pub routes: Vec<RouteId>,
    /// Who is recorded round a violation, from which frame to which.
    pub clips: Vec<(Tracked, [u32; 2])>,
    pub involved: Vec<Involved>,
}

impl ReplaySelection {
    pub fn choose(
        scenario: &Scenario,
        roster: &Roster,
        summary: &Summary,
        violations: &[(u64, Violation)],
        grants: &[Granted],
    ) -> Self {
        let frames = [summary.first_tick, summary.ticks];
        let involved: Vec<_> = violations.iter().map(involved).collect();
        let named = |name: &str| roster.id(scenario.member_named(name)?);
        let watched = scenario.observers.iter().filter_map(|it| roster.id(it.follow?));
        let culprits = involved.iter().flat_map(|it| &it.entities).map(|&id| EntityId(id));
        let podium = summary.podium.iter().filter_map(|placing| named(&placing.vehicle));

        let most = (MOST_POSES / (frames[1] - frames[0]).max(1) as usize).clamp(100, MOST_ENTITIES);
        let wanted = watched.chain(culprits.take(CULPRITS)).chain(podium);
        let mut entities: IndexSet<_> = wanted.chain(sample(scenario, roster)).collect();
        entities.truncate(most);
        let routes = routes(scenario, &entities, &involved, grants, 6 * most);
        let clips = clips(violations, &involved, frames);
        Self { entities: entities.into_iter().collect(), routes, clips, involved }
    }
}

/// The groups take turns, so that a small one is there whole. A vehicle's track is the dearest.
fn sample(scenario: &Scenario, roster: &Roster) -> impl Iterator<Item = EntityId> {
    let mut turns = Vec::new();
    for (group, traits) in (0..).zip(&scenario.groups) {
        let cost = if traits.kind() == EntityKind::Vehicle { 6 } else { 1 };
        let members = evenly(roster.size_of(group)).take(MOST_ENTITIES);
        let ids = members.filter_map(|index| roster.id(Member { group, index }));
        turns.extend(ids.enumerate().map(|(turn, id)| (turn * cost, id)));
    }
    turns.sort_unstable();
    turns.into_iter().map(|(_, id)| id)
}

/// Every number below `count`, in an order of which any beginning is evenly spread.
fn evenly(count: u32) -> impl Iterator<Item = u32> {
    let bits = count.next_power_of_two().trailing_zeros();
    let reversed = (0..1 << bits).map(move |it: u32| it.reverse_bits().unbounded_shr(32 - bits));
    reversed.filter(move |&index| index < count)
}

/// Those that the sampled agents walk, mixed with some of all.
fn routes(
    scenario: &Scenario,
    entities: &IndexSet<EntityId>,
    involved: &[Involved],
    grants: &[Granted],
    most: usize,
) -> Vec<RouteId> {
    let mut turns: HashMap<RouteId, usize> = HashMap::new();
    let mut want = |route, turn: usize| {
        turns.entry(route).and_modify(|best| *best = turn.min(*best)).or_insert(turn);
    };
    involved.iter().flat_map(|it| &it.routes).take(CULPRITS).for_each(|&id| want(RouteId(id), 0));
    for map in &scenario.maps {
        let all = evenly(map.routes.len() as u32).take(MOST_ROUTES);
        all.enumerate().for_each(|(turn, route)| want(map.route_id(route), 2 * turn));
    }
    for granted in grants {
        entities.get_index_of(&granted.agent).into_iter().for_each(|it| want(granted.route, it));
    }
    let mut turns: Vec<_> = turns.into_iter().map(|(route, turn)| (turn, route)).collect();
    turns.sort_unstable();
    let mut nodes = 0;
    let fitting = turns.into_iter().map(|(_, route)| route).take_while(|&route| {
        let (_, map, route) = scenario.locate(route);
        nodes += thinned(map.routes.nodes(route)).count();
        nodes <= MOST_NODES
    });
    fitting.take(most.min(MOST_ROUTES)).collect()
}

fn involved((row, violation): &(u64, Violation)) -> Involved {
    let (entities, routes, checkpoints) = Default::default();
    let mut involved = Involved { row: *row, entities, routes, checkpoints };
    for subject in violation.subjects.iter().collect::<IndexSet<_>>() {
        match subject {
            Subject::Entity(id) => involved.entities.push(id.0),
            Subject::Route(id) => involved.routes.push(id.0),
            Subject::Checkpoint(id) => involved.checkpoints.push(id.index()),
            _ => {}
        }
    }
    involved
}

/// Three quarters of a clip lead up to the violation. The more clips there are, the shorter each is.
fn clips(
    violations: &[(u64, Violation)],
    involved: &[Involved],
    [first, last]: [u32; 2],
) -> Vec<(Tracked, [u32; 2])> {
    let mut moments = Vec::new();
    for ((_, violation), involved) in violations.iter().zip(involved) {
        let entities = involved.entities.iter().map(|&id| Tracked::Entity(EntityId(id)));
        let routes = involved.routes.iter().map(|&id| Tracked::Route(RouteId(id)));
        moments.extend(entities.chain(routes).map(|subject| (subject, violation.tick + 1)));
    }
    moments.sort_unstable();
    let quarter = ((ALL_CLIP_FRAMES / moments.len().max(1)).clamp(8, CLIP_FRAMES) / 4) as u32;
    let mut clips: Vec<(Tracked, [u32; 2])> = Vec::new();
    for (subject, frame) in moments {
        let frames = [frame.saturating_sub(3 * quarter).max(first), (frame + quarter).min(last)];
        match clips.last_mut() {
            Some((same, [_, end])) if *same == subject && frames[0] <= *end => *end = frames[1],
            _ => clips.push((subject, frames)),
        }
    }
    clips
}
