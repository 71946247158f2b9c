//! What an `interact` action must find. The entities are kept in order along one axis, and searched outwards.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::order::ordered;
use super::shadow::ShadowWorld;
use crate::model::{EntityId, Event, EventKind, TickView};
use crate::scenario::{EntityKind, Selector};

/// Lasts for one tick's scripts.
pub(super) struct Interactive<'a> {
    view: &'a dyn TickView,
    /// `view` has the poses after all of the scripts. If one of them moved an entity, its position at
    /// the time of an interaction is unknown.
    moved: Vec<EntityId>,
    /// The entities that have an interact script: in order along `axis`, or else at an unknown place.
    axis: usize,
    sorted: BTreeMap<(i64, EntityId), DVec3>,
    unknown: Vec<EntityId>,
    /// Later ids have yet to be listed.
    listed: u32,
}

pub(super) enum Found {
    Nothing,
    Entity(EntityId),
    /// Rounding, or a move, leaves the answer open.
    Unsure,
}

impl<'a> Interactive<'a> {
    pub fn new(view: &'a dyn TickView) -> Self {
        let moves =
            |event: &&Event| matches!(event.kind, EventKind::Teleport(_) | EventKind::Reset(_));
        let mut moved: Vec<_> = view.events().iter().filter(moves).map(|it| it.entity).collect();
        moved.sort();
        Self { view, moved, axis: 0, sorted: BTreeMap::new(), unknown: Vec::new(), listed: 0 }
    }

    pub fn find(&mut self, shadow: &mut ShadowWorld, id: EntityId, reach: f64) -> Found {
        if !can_interact(shadow, id) {
            return Found::Nothing;
        }
        self.list(shadow);
        let is_other = |other: &EntityId| *other != id && can_interact(shadow, *other);
        let Some(at) = self.centre(shadow, id).filter(|_| !self.unknown.iter().any(is_other))
        else {
            let mut all = self.unknown.iter().chain(self.sorted.keys().map(|(_, id)| id));
            return if all.any(is_other) { Found::Unsure } else { Found::Nothing };
        };
        let slack = shadow.rounding(DVec3::splat(reach));
        let split = (ordered(at[self.axis]), EntityId(0));
        let (mut left, mut right) = (self.sorted.range(..split).rev(), self.sorted.range(split..));
        let (mut nearest, mut second) = ((f64::INFINITY, id), f64::INFINITY);
        let mut sides: Vec<&mut dyn Iterator<Item = _>> = vec![&mut left, &mut right];
        // Two entities as near as rounding allows settle that the answer is open.
        while !sides.is_empty() && second > slack {
            sides.retain_mut(|side| {
                let Some((&(_, other), there)) = side.next() else { return false };
                let (distance, limit) = (there.distance(at), nearest.0.min(reach) + slack);
                if distance <= limit && is_other(&other) {
                    second = second.min(distance.max(nearest.0));
                    nearest = if distance < nearest.0 { (distance, other) } else { nearest };
                }
                (there - at)[self.axis].abs() <= limit
            });
        }
        match nearest {
            (distance, _) if distance > reach + slack => Found::Nothing,
            (distance, other) if distance < reach - slack && second > distance + slack => {
                Found::Entity(other)
            }
            _ => Found::Unsure,
        }
    }

    fn list(&mut self, shadow: &mut ShadowWorld) {
        let new: Vec<_> = match std::mem::replace(&mut self.listed, shadow.roster.len()) {
            0 => (0..shadow.scenario.groups.len() as u32)
                .flat_map(|group| shadow.present(Selector::Group(group)))
                .collect(),
            listed => (listed..shadow.roster.len()).map(EntityId).collect(),
        };
        let (scripts, mut known) = (&shadow.scenario.scripts, Vec::new());
        for id in new.into_iter().filter(|&id| scripts.is_interactive(shadow.roster.member(id))) {
            match self.centre(shadow, id) {
                Some(at) => known.push((id, at)),
                None => self.unknown.push(id),
            }
        }
        if self.sorted.is_empty() {
            let places = known.iter().map(|&(_, at)| at);
            let extent = places.clone().reduce(DVec3::max).zip(places.reduce(DVec3::min));
            self.axis = extent.map_or(0, |(max, min)| (max - min).max_position());
        }
        self.sorted.extend(known.into_iter().map(|(id, at)| ((ordered(at[self.axis]), id), at)));
    }

    /// `None` if it is unknown.
    fn centre(&self, shadow: &ShadowWorld, id: EntityId) -> Option<DVec3> {
        let trigger = (shadow.entry(id).kind == EntityKind::Trigger)
            .then(|| shadow.triggers[shadow.slot(id)]);
        let mover = match trigger.map(|trigger| trigger.follows) {
            // What it follows may yet be spawned in this tick.
            Some(Some(followed)) => Some(shadow.roster.id(followed)?),
            Some(None) => None,
            None => Some(id),
        };
        let at = mover.map_or(Vec3::ZERO, |mover| self.view.pose(mover).position);
        let known = self.moved.binary_search(&mover.unwrap_or(id)).is_err();
        let offset = trigger.map_or(Vec3::ZERO, |trigger| trigger.area.centre());
        known.then(|| offset.as_dvec3() + at.as_dvec3())
    }
}

fn can_interact(shadow: &ShadowWorld, id: EntityId) -> bool {
    let ignored = shadow.entry(id).kind == EntityKind::Trigger && shadow.is_ignored(id);
    shadow.is_active(id) && shadow.absence(id).is_none() && !ignored
}
