//! Keeps the index of triggers up to date, and fires them.

use glam::Vec3;

use crate::model::{EntityId, Event, InputError, Now, Presence, Status, Turn, Volume};
use crate::scenario::{Member, limits};
use crate::sim::columns::{PREVIOUS, RemovedFrom};
use crate::sim::context::TickContext;
use crate::sim::engine::Pass;
use crate::sim::entities::Entities;
use crate::sim::events::Outbox;
use crate::sim::motion::{ArmedTrigger, TriggerIndex};

#[derive(Default)]
pub(in crate::sim) struct Triggers {
    /// In id order, each with its place in the index.
    fixed: Vec<(EntityId, Option<u32>)>,
    followers: Vec<(EntityId, Member)>,
    /// The fixed triggers' index, then the followers', which is rebuilt in every tick.
    indexes: [TriggerIndex; 2],
    /// The triggers that may no longer be as the first index has them.
    changed: Vec<EntityId>,
    /// The agents that have turned in this tick, in id order.
    turned: Vec<EntityId>,
}

impl Triggers {
    pub fn on_added(&mut self, cx: &TickContext, trigger: EntityId) {
        match followed(cx, trigger) {
            Some(member) => self.followers.push((trigger, member)),
            None => self.fixed.push((trigger, None)),
        }
        self.on_changed(trigger);
    }

    /// Call it when a trigger has moved, or its status or `uncollidable` has changed.
    pub fn on_changed(&mut self, trigger: EntityId) {
        self.changed.push(trigger);
    }

    pub fn is_empty(&self) -> bool {
        self.fixed.is_empty() && self.followers.is_empty() && self.changed.is_empty()
    }

    pub fn reserve(&mut self, entities: usize) {
        self.turned.reserve(entities.saturating_sub(self.turned.len()));
        self.indexes[0].reserve(self.fixed.len());
        self.indexes[1].reserve(self.followers.len());
        let triggers = self.fixed.len() + self.followers.len();
        self.changed.reserve((5 * triggers).saturating_sub(self.changed.len()));
    }

    /// Moves each following trigger to where its entity is now. That is the last time, if either has
    /// been removed.
    pub fn move_followers(&mut self, cx: &TickContext, entities: &mut Entities) {
        self.followers.retain(|&(trigger, member)| {
            let Some(followed) = cx.roster.id(member) else { return true };
            let at = entities.position(followed);
            let (presence, volume, from) =
                entities.get::<(&Presence, &mut Volume, &mut RemovedFrom)>(trigger);
            (volume.origin, from.0) =
                (at, (presence.status == Status::Removed).then_some(followed));
            from.0.is_none() && entities.read::<Presence>(followed).status != Status::Removed
        });
    }

    /// Brings the fixed triggers' index up to date: one trigger at a time, if it can.
    fn update_fixed(&mut self, cx: &TickContext, entities: &Entities, edge: f32) {
        let Self { fixed, indexes: [index, _], changed, .. } = self;
        let row = |fixed: &[(EntityId, _)], id| fixed.binary_search_by_key(&id, |it| it.0).ok();
        let is_updated = changed.iter().all(|&id| {
            row(fixed, id)
                .is_none_or(|row| index.replace(&mut fixed[row].1, armed(cx, entities, id, None)))
        });
        if !is_updated {
            // No other trigger can be armed, however many there are.
            changed.extend(index.triggers());
            changed.sort_unstable();
            changed.dedup();
            changed.retain(|&id| row(fixed, id).map(|row| fixed[row].1 = None).is_some());
            index.rebuild(changed.iter().filter_map(|&id| armed(cx, entities, id, None)), edge);
            for (id, place) in index.triggers().zip(0..) {
                let row = row(fixed, id).expect("it is fixed");
                fixed[row].1 = Some(place);
            }
        }
        changed.clear();
    }

    pub fn fire(
        &mut self,
        cx: &TickContext,
        entities: &mut Entities,
        out: &mut Outbox,
        now: Now,
    ) -> Result<(), InputError> {
        self.move_followers(cx, entities);
        let edge = (cx.scenario.space.spacing / f64::from(f32::EPSILON) * 2.0) as f32;
        self.update_fixed(cx, entities, edge);
        let followers = self.followers.iter().filter_map(|&(trigger, member)| {
            armed(cx, entities, trigger, Some(cx.roster.id(member)?))
        });
        self.indexes[1].rebuild(followers, edge);
        self.turned.clear();
        self.turned.extend(out.turns.iter().map(|turn| turn.agent));
        self.turned.sort_unstable();
        let most = limits::TRIGGER_ENTRIES as i64 + 16 * entities.len() as i64;
        for index in self.indexes.iter_mut().filter(|index| !index.is_empty()) {
            *index.allowance.get_mut() = most;
            let first_hit = out.events.len();
            cx.passes.test_triggers(Pass::new(cx, entities, out), index, now);
            drop_hits_of(&self.turned, &mut out.events, first_hit);
            retrace_walks(cx, entities, &mut out.events, &out.turns, index, now);
            if *index.allowance.get_mut() < 0 {
                let cause =
                    format!("in tick {}, triggers are entered more than {most} times", now.tick);
                let error = InputError::new(cause).with_help("stack fewer triggers on one spot");
                return Err(error.in_file(&cx.scenario.name));
            }
        }
        Ok(())
    }
}

/// Drops the trigger hits of agents that have `turned`: the pass assumed a straight line.
/// [`retrace_walks`] tests them again.
fn drop_hits_of(turned: &[EntityId], events: &mut Vec<Event>, first_hit: usize) {
    for index in (first_hit..events.len()).rev() {
        if turned.binary_search(&events[index].entity).is_ok() {
            events.swap_remove(index);
        }
    }
}

/// Tests each agent that has turned again, from one turn to the next, so that no corner is cut.
fn retrace_walks(
    cx: &TickContext,
    entities: &Entities,
    events: &mut Vec<Event>,
    turns: &[Turn],
    index: &TriggerIndex,
    now: Now,
) {
    let rounding = 4.0 * cx.scenario.space.spacing as f32;
    for turns in turns.chunk_by(|one, next| one.agent == next.agent) {
        let agent = turns[0].agent;
        let end = entities.position(agent);
        let (mut from, mut since) = (entities.vector::<PREVIOUS>(agent), now.time(0.0));
        for &Turn { at, fraction, .. } in turns {
            // Snap to `end`, or rounding could put a node inside a trigger and `end` just outside.
            let (to, time) =
                (if at.distance(end) > rounding { at } else { end }, now.time(fraction));
            index.enter_between(agent, [from, to], [since, time], now, events);
            (from, since) = (to, time);
        }
        index.enter_between(agent, [from, end], [since, now.time(1.0)], now, events);
    }
}

fn followed(cx: &TickContext, trigger: EntityId) -> Option<Member> {
    let member = cx.roster.member(trigger);
    cx.scenario.group(member.group).followed(member.index)
}

/// Whether everything ignores this trigger: it is uncollidable, or it follows an entity that is
/// uncollidable, removed or not yet spawned.
pub(super) fn is_ignored(cx: &TickContext, entities: &Entities, trigger: EntityId) -> bool {
    let lost = followed(cx, trigger).is_some_and(|followed| {
        let presence = cx.roster.id(followed).map(|id| entities.read::<Presence>(id));
        presence.is_none_or(|presence| presence.uncollidable || presence.removed)
    });
    lost || entities.read::<Presence>(trigger).uncollidable
}

/// `None` if the trigger cannot fire in this tick.
fn armed(
    cx: &TickContext,
    entities: &Entities,
    trigger: EntityId,
    follows: Option<EntityId>,
) -> Option<ArmedTrigger> {
    let is_active = |id| entities.read::<Presence>(id).status == Status::Active;
    (is_active(trigger) && !is_ignored(cx, entities, trigger)).then(|| {
        let origin = follows.map_or([Vec3::ZERO; 2], |followed| {
            let to = entities.position(followed);
            [if is_active(followed) { entities.vector::<PREVIOUS>(followed) } else { to }, to]
        });
        ArmedTrigger { trigger, area: entities.read::<Volume>(trigger).area, origin, follows }
    })
}
