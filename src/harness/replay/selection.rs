//! Chooses the entities and routes to record: those in violations, and an even sample of the rest.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::RunNotes;
use super::track::Tracked;
use crate::harness::playback::RecordedGrant;
use crate::model::{EntityId, Exhibit, RouteId, Subject, Violation};
use crate::results::{Summary, ViolationSubjects, thinned};
use crate::scenario::{EntityKind, Member, Roster, Scenario};

const MAX_ENTITIES: usize = 4000;
const MAX_ROUTES: usize = 10_000;
const MAX_NODES: usize = 60_000;
/// A limit on entities times ticks, which keeps the second pass of a long run short.
const MAX_POSES: usize = 12_000_000;
/// This many entities, and routes, from the first violations get a whole track as well as clips.
const VIOLATORS: usize = 50;
/// The most frames in one clip, and in all clips together.
const CLIP_FRAMES: usize = 240;
const ALL_CLIP_FRAMES: usize = 80_000;

pub(super) struct ReplaySelection {
    /// Highest priority first. Truncating either list anywhere leaves an even sample.
    pub entities: Vec<EntityId>,
    pub routes: Vec<RouteId>,
    /// What is recorded around each violation, with the first and last frame.
    pub clips: Vec<(Tracked, [u32; 2])>,
    pub involved: Vec<ViolationSubjects>,
    pub exhibits: IndexMap<u64, Vec<Exhibit>>,
}

impl ReplaySelection {
    pub fn new(scenario: &Scenario, roster: &Roster, summary: &Summary, notes: &RunNotes) -> Self {
        let (grants, violations) = (&notes.answers.grants, &notes.violations);
        let frames = [summary.first_tick, summary.ticks];
        let involved: Vec<_> = violations.iter().map(involved).collect();
        let named = |name: &str| roster.id(scenario.member_named(name)?);
        let observed = scenario.observers.iter().filter_map(|it| roster.id(it.follow?));
        let violators = involved.iter().flat_map(|it| &it.entities).map(|&id| EntityId(id));
        let podium = summary.podium.iter().filter_map(|placing| named(&placing.vehicle));

        let limit = (MAX_POSES / (frames[1] - frames[0]).max(1) as usize).clamp(100, MAX_ENTITIES);
        let followed = notes.followed.iter().filter_map(|&member| roster.id(member));
        let wanted = followed.chain(observed).chain(violators.take(VIOLATORS)).chain(podium);
        let mut entities: IndexSet<_> = wanted.chain(sample(scenario, roster)).collect();
        entities.truncate(limit);
        let routes = routes(scenario, &entities, &involved, grants, 6 * limit);
        let clips = clips(violations, &involved, frames);
        let exhibits = violations.iter().map(|(row, it)| (*row, it.exhibits.clone()));
        let exhibits = exhibits.filter(|(_, all)| !all.is_empty()).collect();
        Self { entities: entities.into_iter().collect(), routes, clips, involved, exhibits }
    }
}

/// Interleaves the groups, so that a small group is included whole. Vehicles are picked a sixth as
/// often, since their tracks are the largest.
fn sample(scenario: &Scenario, roster: &Roster) -> impl Iterator<Item = EntityId> {
    let mut ranks = Vec::new();
    for (group, params) in (0..).zip(&scenario.groups) {
        let cost = if params.kind() == EntityKind::Vehicle { 6 } else { 1 };
        let members = evenly(roster.size_of(group)).take(MAX_ENTITIES);
        let ids = members.filter_map(|index| roster.id(Member { group, index }));
        ranks.extend(ids.enumerate().map(|(rank, id)| (rank * cost, id)));
    }
    ranks.sort_unstable();
    ranks.into_iter().map(|(_, id)| id)
}

/// Every number below `count`, in bit-reversed order, so that any prefix is evenly spread.
fn evenly(count: u32) -> impl Iterator<Item = u32> {
    let bits = count.next_power_of_two().trailing_zeros();
    let reversed = (0..1 << bits).map(move |it: u32| it.reverse_bits().unbounded_shr(32 - bits));
    reversed.filter(move |&index| index < count)
}

/// The routes in violations, then those of the sampled agents mixed with an even sample of all.
fn routes(
    scenario: &Scenario,
    entities: &IndexSet<EntityId>,
    involved: &[ViolationSubjects],
    grants: &[RecordedGrant],
    limit: usize,
) -> Vec<RouteId> {
    let mut ranks: HashMap<RouteId, usize> = HashMap::new();
    let mut want = |route, rank: usize| {
        ranks.entry(route).and_modify(|best| *best = rank.min(*best)).or_insert(rank);
    };
    involved.iter().flat_map(|it| &it.routes).take(VIOLATORS).for_each(|&id| want(RouteId(id), 0));
    for map in &scenario.maps {
        let all = evenly(map.routes.len() as u32).take(MAX_ROUTES);
        all.enumerate().for_each(|(rank, route)| want(map.route_id(route), 2 * rank));
    }
    for granted in grants {
        entities.get_index_of(&granted.agent).into_iter().for_each(|it| want(granted.route, it));
    }
    let mut ranks: Vec<_> = ranks.into_iter().map(|(route, rank)| (rank, route)).collect();
    ranks.sort_unstable();
    let mut nodes = 0;
    let fitting = ranks.into_iter().map(|(_, route)| route).take_while(|&route| {
        let (_, map, route) = scenario.locate(route);
        nodes += thinned(map.routes.nodes(route)).count();
        nodes <= MAX_NODES
    });
    fitting.take(limit.min(MAX_ROUTES)).collect()
}

fn involved((row, violation): &(u64, Violation)) -> ViolationSubjects {
    let (entities, routes, checkpoints) = Default::default();
    let mut involved = ViolationSubjects { row: *row, entities, routes, checkpoints };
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
    involved: &[ViolationSubjects],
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
