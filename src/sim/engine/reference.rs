//! The reference engine: one entity at a time, through plain hecs queries. Read it as the
//! specification of a tick's movement.

use std::time::Instant;

use hecs::Entity;

use super::{Pass, Passes};
use crate::model::{Agent, Area, Pilot};
use crate::race::{Card, Chassis, detect};
use crate::sim::columns::{Get, InRange, Inactive, LAST, LegMut, POSITION, Set, Xyz, XyzMut};
use crate::sim::entities::id_of;
use crate::sim::motion::{Zones, steer, walk};

pub(super) struct Reference;

type Motion<'a> = (XyzMut<'a, POSITION>, XyzMut<'a, LAST>, LegMut<'a>);
type Path<'a> = (Xyz<'a, LAST>, Xyz<'a, POSITION>);

impl Passes for Reference {
    fn look(&self, Pass { world, out, .. }: Pass<'_>, ranges: &[Area]) {
        for (entity, position, in_range) in
            world.query_mut::<(Entity, Xyz<'_, POSITION>, &mut InRange)>()
        {
            let at = position.get();
            let seen =
                ranges.iter().any(|range| at.cmpge(range.min).all() && at.cmple(range.max).all());
            if in_range.0 != u32::from(seen) {
                in_range.0 = seen.into();
                out.unsettled.push(id_of(entity));
            }
        }
    }

    fn patrol(&self, Pass { world, scene, out, .. }: Pass<'_>) {
        let tick = scene.now.tick;
        let paths = world.query_mut::<(XyzMut<'_, LAST>, Xyz<'_, POSITION>)>().with::<&Agent>();
        for (mut last, position) in paths.without::<&Inactive>() {
            last.set(position.get());
        }
        let agents = world.query_mut::<(Entity, &mut Agent, XyzMut<'_, POSITION>, LegMut<'_>)>();
        for (entity, agent, mut position, mut leg) in agents.without::<&Inactive>() {
            if leg.get().due == tick {
                leg.set(walk(id_of(entity), agent, leg.get(), &scene, &mut out.events));
            }
            position.set(leg.get().after(tick));
        }
    }

    fn drive(&self, Pass { world, scene, out, .. }: Pass<'_>) {
        let tick = scene.now.tick;
        let vehicles = world.query_mut::<(Entity, &mut Pilot, &mut Chassis, Motion<'_>)>();
        for (entity, pilot, chassis, (mut position, mut last, mut leg)) in
            vehicles.without::<&Inactive>()
        {
            last.set(position.get());
            if leg.get().due == tick {
                let (next, jumped) =
                    steer(id_of(entity), pilot, chassis, leg.get(), &scene, &mut out.events);
                leg.set(next);
                if jumped {
                    last.set(next.after(tick));
                }
            }
            position.set(leg.get().after(tick));
        }
    }

    fn race(&self, Pass { world, scene, stretches, chunks, out }: Pass<'_>) -> f64 {
        let start = Instant::now();
        self.drive(Pass { world, scene, stretches, chunks, out });
        let driven = Instant::now();
        let mut referee = out.referee(scene.scenario, scene.now);
        let vehicles = world.query_mut::<(Path<'_>, &Chassis, &mut Card)>();
        for ((last, position), chassis, card) in vehicles.without::<&Inactive>() {
            let poses = chassis.poses(scene.now.tick, [last.get(), position.get()]);
            detect(&mut referee.sweep(card, poses));
        }
        driven.elapsed().div_duration_f64(start.elapsed())
    }

    fn enter(&self, Pass { world, scene, out, .. }: Pass<'_>, zones: &Zones) {
        for (entity, (last, position)) in
            world.query_mut::<(Entity, Path<'_>)>().without::<&Inactive>()
        {
            zones.enter(id_of(entity), [last.get(), position.get()], scene.now, &mut out.events);
        }
    }
}
