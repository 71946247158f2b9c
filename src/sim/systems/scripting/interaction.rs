//! Finds the nearest entity that has an interact script.
//!
//! A tick's first few searches scan every such entity. After that they are put in a tree, as routes
//! of one node. Scripts go on changing the world, so a changed entity is listed again, and a tree's
//! entry that is no longer true is hidden when a search meets it. Trees of like size are merged.

use glam::Vec3;

use super::members::{Members, World};
use crate::claim::Index;
use crate::model::{EntityId, Presence, Routes, Status, Volume};
use crate::scenario::{EntityKind, Member, Scenario, Selector};
use crate::sim::context::TickContext;
use crate::sim::entities::Entities;
use crate::sim::systems::triggers::is_ignored;

/// A list of more entities than this becomes a tree once it has been scanned this many times.
const SCANS: usize = 8;
const MAX_UNINDEXED: usize = 32;

pub(super) struct Interactions {
    /// Whether this tick's first search has been made. Until then, nothing below is kept.
    is_open: bool,
    unindexed: Vec<EntityId>,
    scans: usize,
    /// The largest first.
    trees: Vec<Tree>,
    /// The entities that an interact script names, and the groups of triggers that follow.
    interactive: Vec<Selector>,
    followers: Vec<(u32, Selector)>,
}

struct Tree {
    /// In id order, so that the index breaks ties by id.
    ids: Vec<EntityId>,
    places: Routes,
    index: Index,
}

impl Interactions {
    pub fn new(scenario: &Scenario) -> Self {
        let interactive: Vec<_> = scenario.scripts.interactive().collect();
        let groups = interactive.iter().map(|selector| selector.group());
        let followers = groups.clone().filter_map(|it| Some((it, scenario.group(it).follows()?)));
        let most: usize = groups.map(|group| scenario.group(group).count as usize).sum();
        Self {
            is_open: false,
            unindexed: Vec::with_capacity(2 * most.min(1 << 20)),
            scans: 0,
            trees: Vec::new(),
            followers: followers.collect(),
            interactive,
        }
    }

    /// Forgets where everything is. Call it before each tick's scripts, and when a flag changes.
    pub fn close(&mut self) {
        (self.is_open, self.scans) = (false, 0);
        self.unindexed.clear();
        self.trees.clear();
    }

    /// Call it when an entity has been spawned or moved, or may have become able to interact.
    pub fn on_changed(&mut self, cx: &TickContext, id: EntityId) {
        if !self.is_open {
            return;
        }
        let member = cx.roster.member(id);
        let is_interactive = |member| cx.scenario.scripts.is_interactive(member);
        self.unindexed.extend(is_interactive(member).then_some(id));
        for &(group, follows) in self.followers.iter().filter(|it| it.1.includes(member)) {
            // The whole group follows it.
            if let Selector::One(_) = follows {
                return self.close();
            }
            let follower = Member { group, index: member.index };
            self.unindexed.extend(cx.roster.id(follower).filter(|_| is_interactive(follower)));
        }
    }

    /// The nearest other entity within `reach`, if `id` can interact. Ties go by id. It adds to `work`
    /// how many entities it has had to list.
    pub fn nearest(
        &mut self,
        world: World<'_>,
        members: &mut Members,
        (id, reach): (EntityId, f32),
        work: &mut u64,
    ) -> Option<EntityId> {
        let at = place(world, id)?;
        if !std::mem::replace(&mut self.is_open, true) {
            self.interactive.iter().for_each(|&it| members.list(world, it, &mut self.unindexed));
            *work += self.unindexed.len() as u64;
        }
        if self.unindexed.len() > MAX_UNINDEXED {
            self.scans += 1;
            if self.scans > SCANS {
                self.index(world);
            }
        }
        let indexed = self.trees.iter_mut().filter_map(|tree| tree.nearest(world, id, at));
        let others = self.unindexed.iter().copied().chain(indexed).filter(|&other| other != id);
        let near = others.filter_map(|other| {
            let distance = place(world, other)?.distance_squared(at);
            (distance <= reach * reach).then_some((distance.to_bits(), other))
        });
        near.min().map(|(_, other)| other)
    }

    fn index(&mut self, world: World<'_>) {
        let mut ids: Vec<_> = self.unindexed.drain(..).collect();
        while let Some(tree) = self.trees.pop_if(|tree| tree.ids.len() <= 2 * ids.len()) {
            ids.extend(tree.ids);
        }
        ids.sort_unstable();
        ids.dedup();
        let mut places = Routes::with_capacity(ids.len(), ids.len());
        ids.retain(|&id| place(world, id).map(|at| places.push([at])).is_some());
        let index = Index::new(&places, &vec![true; ids.len()], world.0.workers());
        self.trees.push(Tree { ids, places, index });
        self.scans = 0;
    }
}

impl Tree {
    fn nearest(&mut self, world: World<'_>, id: EntityId, at: Vec3) -> Option<EntityId> {
        let mut untrue = Vec::new();
        let nearest = self.index.nearest(at, |entry| {
            let is_true = place(world, self.ids[entry]) == Some(self.places.nodes(entry)[0]);
            untrue.extend((!is_true).then_some(entry as u32));
            is_true && self.ids[entry] != id
        });
        self.index.hide(&self.places, &untrue);
        nearest.map(|entry| self.ids[entry])
    }
}

/// Where an entity is, if it can interact: it is active, and no earlier action of this tick has hidden
/// or removed it. A trigger must also not be ignored.
fn place((cx, entities): World<'_>, id: EntityId) -> Option<Vec3> {
    let presence: Presence = entities.read(id);
    if presence.status != Status::Active || cx.absence(presence).is_some() {
        return None;
    }
    match cx.scenario.group(presence.group).kind() {
        EntityKind::Trigger => (!is_ignored(cx, entities, id)).then(|| centre(cx, entities, id)),
        _ => Some(entities.position(id)),
    }
}

/// A follower's own `origin` is of the last tick, and a script may since have moved what it follows.
fn centre(cx: &TickContext, entities: &Entities, trigger: EntityId) -> Vec3 {
    let (member, volume) = (cx.roster.member(trigger), entities.read::<Volume>(trigger));
    let followed = cx.scenario.group(member.group).followed(member.index);
    let origin = followed.and_then(|it| cx.roster.id(it)).map(|id| entities.position(id));
    origin.unwrap_or(volume.origin) + volume.area.centre()
}
