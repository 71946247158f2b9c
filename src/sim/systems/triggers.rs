//! Keeps the index of triggers up with the world, and fires them.

use std::mem::take;

use glam::Vec3;

use crate::model::{EntityId, Now, Presence, Status, Zone};
use crate::scenario::Member;
use crate::sim::columns::LAST;
use crate::sim::motion::{Live, Zones};
use crate::sim::simulation::Simulation;

#[derive(Default)]
pub(in crate::sim) struct Triggers {
    fixed: Vec<EntityId>,
    followers: Vec<(EntityId, Member)>,
    /// The fixed ones, rebuilt only when `stale`; then the followers, rebuilt in every tick.
    zones: [Zones; 2],
    pub(super) stale: bool,
}

impl Triggers {
    pub fn admit(&mut self, trigger: EntityId, follows: Option<Member>) {
        match follows {
            Some(member) => self.followers.push((trigger, member)),
            None => self.fixed.push(trigger),
        }
        self.stale = true;
    }

    pub fn make_room(&mut self) {
        self.zones[0].make_room(self.fixed.len());
        self.zones[1].make_room(self.followers.len());
    }
}

impl Simulation {
    /// Brings each following trigger to where its entity is now.
    pub(in crate::sim) fn move_followers(&mut self) {
        for &(trigger, member) in &self.triggers.followers {
            if let Some(followed) = self.roster.id(member) {
                self.entities.get::<&mut Zone>(trigger).origin = self.entities.position(followed);
            }
        }
    }

    pub(in crate::sim) fn fire_triggers(&mut self, now: Now) {
        self.move_followers();
        let edge = (self.scenario.space.spacing / f64::from(f32::EPSILON) * 2.0) as f32;
        let [mut fixed, mut following] = take(&mut self.triggers.zones);
        if take(&mut self.triggers.stale) {
            fixed.rebuild(
                self.triggers.fixed.iter().filter_map(|&trigger| self.live(trigger)),
                edge,
            );
        }
        let followers = self.triggers.followers.iter();
        following.rebuild(
            followers.filter_map(|&(trigger, member)| self.live_follower(trigger, member)),
            edge,
        );
        for zones in [&fixed, &following].into_iter().filter(|zones| !zones.is_empty()) {
            self.options.engine.passes().enter(self.pass(now), zones);
        }
        self.triggers.zones = [fixed, following];
    }

    /// Whether everything ignores this trigger: it is uncollidable, or follows one that is, or
    /// follows one that is gone or yet to come.
    pub(super) fn is_ignored(&self, trigger: EntityId) -> bool {
        let member = self.roster.member(trigger);
        let lost =
            self.scenario.group(member.group).followed(member.index).is_some_and(|followed| {
                let presence =
                    self.roster.id(followed).map(|id| self.entities.read::<Presence>(id));
                presence.is_none_or(|presence| presence.uncollidable || presence.removed)
            });
        lost || self.entities.read::<Presence>(trigger).uncollidable
    }

    fn live(&self, trigger: EntityId) -> Option<Live> {
        let active = self.entities.read::<Presence>(trigger).status == Status::Active;
        let area = self.entities.read::<Zone>(trigger).area;
        (active && !self.is_ignored(trigger)).then_some(Live {
            trigger,
            area,
            origin: [Vec3::ZERO; 2],
            follows: None,
        })
    }

    fn live_follower(&self, trigger: EntityId, member: Member) -> Option<Live> {
        let (live, followed) = (self.live(trigger)?, self.roster.id(member)?);
        let to = self.entities.position(followed);
        let moved = self.entities.read::<Presence>(followed).status == Status::Active;
        let from = if moved { self.entities.vector::<LAST>(followed) } else { to };
        Some(Live { origin: [from, to], follows: Some(followed), ..live })
    }
}
