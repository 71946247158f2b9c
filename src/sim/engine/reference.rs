//! The reference engine: one entity at a time, through plain hecs queries. Read it as the
//! specification of a tick's movement.

use std::time::Instant;

use hecs::Entity;

use super::{Pass, Passes, SegmentTable};
use crate::model::{Agent, Area, Controller, Now};
use crate::race::{Orientation, RaceState, detect};
use crate::sim::columns::{Get, InRange, Inactive, LegMut, POSITION, PREVIOUS, Set, Xyz, XyzMut};
use crate::sim::entities::id_of;
use crate::sim::motion::{MoveContext, TriggerIndex, steer, walk};

pub(super) struct Reference;

type Mover<'a> = (XyzMut<'a, POSITION>, XyzMut<'a, PREVIOUS>, LegMut<'a>);
type Movement<'a> = (Xyz<'a, PREVIOUS>, Xyz<'a, POSITION>);

impl Passes for Reference {
    fn test_ranges(&self, Pass { world, out, .. }: Pass<'_>, ranges: &[Area]) {
        for (entity, position, in_range) in
            world.query_mut::<(Entity, Xyz<'_, POSITION>, &mut InRange)>()
        {
            let at = position.get();
            let seen =
                ranges.iter().any(|range| at.cmpge(range.min).all() && at.cmple(range.max).all());
            if in_range.0 != u32::from(seen) {
                in_range.0 = seen.into();
                out.dirty.push(id_of(entity));
            }
        }
    }

    fn patrol(&self, Pass { world, out, .. }: Pass<'_>, context: &MoveContext<'_>) {
        let tick = context.now.tick;
        let paths = world.query_mut::<(XyzMut<'_, PREVIOUS>, Xyz<'_, POSITION>)>().with::<&Agent>();
        for (mut last, position) in paths.without::<&Inactive>() {
            last.set(position.get());
        }
        let agents = world.query_mut::<(Entity, &mut Agent, XyzMut<'_, POSITION>, LegMut<'_>)>();
        for (entity, agent, mut position, mut leg) in agents.without::<&Inactive>() {
            if leg.get().due == tick {
                leg.set(walk(id_of(entity), agent, leg.get(), context, &mut out.events));
            }
            position.set(leg.get().after(tick));
        }
    }

    fn drive(
        &self,
        Pass { world, out, .. }: Pass<'_>,
        context: &MoveContext<'_>,
        _: &SegmentTable,
    ) {
        let tick = context.now.tick;
        let vehicles = world.query_mut::<(Entity, &mut Controller, &mut Orientation, Mover<'_>)>();
        for (entity, controller, orientation, (mut position, mut last, mut leg)) in
            vehicles.without::<&Inactive>()
        {
            last.set(position.get());
            if leg.get().due == tick {
                let (next, jumped) = steer(
                    id_of(entity),
                    controller,
                    orientation,
                    leg.get(),
                    context,
                    &mut out.events,
                );
                leg.set(next);
                if jumped {
                    last.set(next.after(tick));
                }
            }
            position.set(leg.get().after(tick));
        }
    }

    fn race(
        &self,
        Pass { world, chunks, out }: Pass<'_>,
        context: &MoveContext<'_>,
        segments: &SegmentTable,
    ) -> f64 {
        let start = Instant::now();
        self.drive(Pass { world, chunks, out }, context, segments);
        let driven = Instant::now();
        let mut detecting = out.detect_context(context.scenario, context.now);
        let vehicles = world.query_mut::<(Movement<'_>, &Orientation, &mut RaceState)>();
        for ((last, position), orientation, race_state) in vehicles.without::<&Inactive>() {
            let poses = orientation.poses(context.now.tick, [last.get(), position.get()]);
            detect(&mut detecting.sweep(race_state, poses));
        }
        driven.elapsed().div_duration_f64(start.elapsed())
    }

    fn test_triggers(&self, Pass { world, out, .. }: Pass<'_>, index: &TriggerIndex, now: Now) {
        for (entity, (last, position)) in
            world.query_mut::<(Entity, Movement<'_>)>().without::<&Inactive>()
        {
            index.enter(id_of(entity), [last.get(), position.get()], now, &mut out.events);
        }
    }
}
