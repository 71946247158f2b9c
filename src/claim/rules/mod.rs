//! The built-in strategies under capacities, tags, radii, priorities, preemption and walls.
//!
//! These are strategies of their own, so that a scenario without such rules pays nothing for them.

mod distorted;
mod indexed;
mod parked;
mod route_search;
mod scan;
mod seats;

pub(super) use self::distorted::{Distorted, Distortion};
pub(super) use self::indexed::IndexedRules;
pub(super) use self::scan::ScanRules;
use super::{ClaimStrategy, Grants, Holder, Release, Round};
use crate::model::{AgentRules, Features, Limits, Promise, Routes, Workers};

/// `Plain` for a scenario that has no claim rules, and `Ruled` for any other.
#[derive(Default)]
struct WithRules<Plain, Ruled> {
    plain: Plain,
    ruled: Option<Ruled>,
}

pub(super) fn with_rules<Plain, Ruled>() -> Box<dyn ClaimStrategy>
where
    Plain: ClaimStrategy + Default + 'static,
    Ruled: ClaimStrategy + Default + 'static,
{
    Box::new(WithRules::<Plain, Ruled>::default())
}

impl<Plain: ClaimStrategy, Ruled: ClaimStrategy + Default> ClaimStrategy
    for WithRules<Plain, Ruled>
{
    fn promise(&self) -> Promise {
        self.plain.promise()
    }

    fn limits(&self) -> Limits {
        self.plain.limits()
    }

    fn supports(&self) -> Features {
        Features::CLAIM_RULES | Features::WALLS
    }

    fn configure(&mut self, features: Features, rules: &[AgentRules]) {
        if features != Features::NONE {
            self.ruled.insert(Ruled::default()).configure(features, rules);
        }
    }

    fn load(&mut self, routes: &Routes, free: &[bool], workers: &Workers) {
        match &mut self.ruled {
            Some(ruled) => ruled.load(routes, free, workers),
            None => self.plain.load(routes, free, workers),
        }
    }

    fn on_held(&mut self, routes: &Routes, holder: &Holder) {
        self.ruled.iter_mut().for_each(|ruled| ruled.on_held(routes, holder));
    }

    fn release(&mut self, routes: &Routes, route: usize) {
        self.plain.release(routes, route);
    }

    fn on_release(&mut self, routes: &Routes, release: &Release) {
        match &mut self.ruled {
            Some(ruled) => ruled.on_release(routes, release),
            None => self.release(routes, release.route),
        }
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        match &mut self.ruled {
            Some(ruled) => ruled.claim(round, grants),
            None => self.plain.claim(round, grants),
        }
    }
}
