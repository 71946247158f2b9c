//! Keeps the index of triggers up with the world, and fires them.

use std::mem::take;
use std::ops::Range;

use glam::Vec3;

use crate::model::{EntityId, Error, Event, EventKind, InputError, Now, Presence, Status, Volume};
use crate::scenario::{Member, limits};
use crate::sim::columns::PREVIOUS;
use crate::sim::log;
use crate::sim::motion::{ArmedTrigger, TriggerIndex};
use crate::sim::simulation::Simulation;

#[derive(Default)]
pub(in crate::sim) struct Triggers {
    fixed: Vec<EntityId>,
    followers: Vec<(EntityId, Member)>,
    /// The fixed ones, rebuilt only when `stale`; then the followers, rebuilt in every tick.
    index: [TriggerIndex; 2],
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

    pub fn is_empty(&self) -> bool {
        self.fixed.is_empty() && self.followers.is_empty()
    }

    pub fn reserve(&mut self) {
        self.index[0].reserve(self.fixed.len());
        self.index[1].reserve(self.followers.len());
    }
}

impl Simulation {
    /// Brings each following trigger to where its entity is now.
    pub(in crate::sim) fn move_followers(&mut self) {
        for &(trigger, member) in &self.triggers.followers {
            if let Some(followed) = self.roster.id(member) {
                self.entities.get::<&mut Volume>(trigger).origin = self.entities.position(followed);
            }
        }
    }

    /// `walked` is where the agents' arrivals are among this tick's events.
    pub(in crate::sim) fn fire_triggers(
        &mut self,
        now: Now,
        walked: Range<usize>,
    ) -> Result<(), Error> {
        self.move_followers();
        let edge = (self.scenario.space.spacing / f64::from(f32::EPSILON) * 2.0) as f32;
        let [mut fixed, mut following] = take(&mut self.triggers.index);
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
        log::sort_by_id(&mut self.out.events[walked.clone()]);
        let most = limits::ENTRIES as i64 + 16 * self.entities.len() as i64;
        for index in [&mut fixed, &mut following].into_iter().filter(|index| !index.is_empty()) {
            *index.allowance.get_mut() = most;
            let first_fired = self.out.events.len();
            self.options.engine.passes().enter(self.pass(now), index);
            self.forget_short_cuts(walked.clone(), first_fired);
            self.retrace_walks(walked.clone(), index, now);
            if *index.allowance.get_mut() < 0 {
                let cause =
                    format!("in tick {}, triggers are entered more than {most} times", now.tick);
                let error = InputError::new(cause).with_help("stack fewer triggers on one spot");
                return Err(error.in_file(&self.scenario.name).into());
            }
        }
        self.triggers.index = [fixed, following];
        Ok(())
    }

    /// The pass takes every path for straight. That of an agent which arrived somewhere is not.
    fn forget_short_cuts(&mut self, walked: Range<usize>, first_fired: usize) {
        let events = &mut self.out.events;
        for place in (first_fired..events.len()).rev() {
            let (mover, arrivals) = (events[place].entity, &events[walked.clone()]);
            if arrivals.binary_search_by_key(&mover, |arrival| arrival.entity).is_ok() {
                events.swap_remove(place);
            }
        }
    }

    /// Sweeps each of those agents from arrival to arrival, so that no corner is cut.
    fn retrace_walks(&mut self, mut walked: Range<usize>, index: &TriggerIndex, now: Now) {
        let rounding = 4.0 * self.scenario.space.spacing as f32;
        while !walked.is_empty() {
            let agent = self.out.events[walked.start].entity;
            let end = self.entities.position(agent);
            let (mut from, mut since) = (self.entities.vector::<PREVIOUS>(agent), now.time(0.0));
            while !walked.is_empty() && self.out.events[walked.start].entity == agent {
                let arrival = self.out.events[walked.start];
                // A node on a trigger's edge must not be inside it and the tick's end just outside.
                let to = Some(self.place_of(arrival))
                    .filter(|at| at.distance(end) > rounding)
                    .unwrap_or(end);
                index.enter_between(
                    agent,
                    [from, to],
                    [since, arrival.time],
                    now,
                    &mut self.out.events,
                );
                (from, since, walked.start) = (to, arrival.time, walked.start + 1);
            }
            index.enter_between(
                agent,
                [from, end],
                [since, now.time(1.0)],
                now,
                &mut self.out.events,
            );
        }
    }

    fn place_of(&self, arrival: Event) -> Vec3 {
        let map = self.map();
        match arrival.kind {
            EventKind::Node { route, node } => {
                map.routes.nodes((route.0 - map.first_route) as usize)[node as usize]
            }
            EventKind::Arrive(waypoint) => {
                map.waypoint_position(waypoint).expect("it is on this map")
            }
            _ => unreachable!("walking logs only arrivals"),
        }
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

    fn live(&self, trigger: EntityId) -> Option<ArmedTrigger> {
        let active = self.entities.read::<Presence>(trigger).status == Status::Active;
        let area = self.entities.read::<Volume>(trigger).area;
        (active && !self.is_ignored(trigger)).then_some(ArmedTrigger {
            trigger,
            area,
            origin: [Vec3::ZERO; 2],
            follows: None,
        })
    }

    fn live_follower(&self, trigger: EntityId, member: Member) -> Option<ArmedTrigger> {
        let (live, followed) = (self.live(trigger)?, self.roster.id(member)?);
        let to = self.entities.position(followed);
        let moved = self.entities.read::<Presence>(followed).status == Status::Active;
        let from = if moved { self.entities.vector::<PREVIOUS>(followed) } else { to };
        Some(ArmedTrigger { origin: [from, to], follows: Some(followed), ..live })
    }
}
