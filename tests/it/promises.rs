//! Racing and loose strategies are held to just what they promise, under the claim rules too.

use std::sync::{Arc, Mutex};

use waybench::*;

/// Serves the queue from its back, and can be told to do worse.
#[derive(Clone)]
struct Backwards {
    promise: Promise,
    limits: Limits,
    /// It grants the farthest route, or none at all.
    is_far: bool,
    is_idle: bool,
    /// It serves in queue order after all, but only in one tick of this many.
    every: Option<u32>,
    holders: Vec<Vec<Holder>>,
    releases: Arc<Mutex<Vec<Release>>>,
}

impl Backwards {
    fn new(promise: Promise, limits: Limits) -> Self {
        let (is_far, is_idle, every, holders, releases) = Default::default();
        Self { promise, limits, is_far, is_idle, every, holders, releases }
    }

    fn claims(self) -> Claims {
        Claims::new("backwards", move || self.clone())
    }

    fn run(self, scenario: &str) -> Summary {
        let mut options = Options::default();
        options.claims = self.claims();
        let scenario = Blueprint::from_toml(scenario).unwrap().tick_rate(1.0).ticks(9);
        Run::new(scenario.build().unwrap()).options(options).execute().unwrap()
    }
}

impl ClaimStrategy for Backwards {
    fn promise(&self) -> Promise {
        self.promise
    }

    fn limits(&self) -> Limits {
        self.limits
    }

    fn supports(&self) -> Features {
        Features::CLAIM_RULES
    }

    fn load(&mut self, routes: &Routes, _: &[bool], _: &Workers) {
        self.holders = vec![Vec::new(); routes.len()];
    }

    fn on_held(&mut self, _: &Routes, holder: &Holder) {
        self.holders[holder.route].push(*holder);
    }

    fn release(&mut self, _: &Routes, _: usize) {}

    fn on_release(&mut self, _: &Routes, release: &Release) {
        self.holders[release.route].retain(|holder| holder.agent != release.agent);
        self.releases.lock().unwrap().push(*release);
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        let mut turns = Vec::from_iter(round.queue.iter().enumerate().filter(|_| !self.is_idle));
        match self.every {
            Some(every) => turns.retain(|_| round.tick % every == every - 1),
            None => turns.reverse(),
        }
        for (turn, waiter) in turns {
            let rules = round.rules(waiter);
            let choices = self.holders.iter().enumerate().filter_map(|(route, holders)| {
                let (distance, node) = round.nearest_node(waiter, route)?;
                let earlier = holders.iter().filter(|it| it.since < round.tick);
                let victim =
                    earlier.min_by_key(|it| (it.priority, std::cmp::Reverse((it.since, it.agent))));
                let victim = victim.filter(|it| rules.preempts && it.priority < rules.priority);
                let is_full = holders.len() >= round.routes.capacity(route) as usize;
                let order = if self.is_far { !distance.to_bits() } else { distance.to_bits() };
                Some((
                    is_full,
                    order,
                    route,
                    node,
                    if is_full { Some(victim?.agent) } else { None },
                ))
            });
            let Some((.., route, node, victim)) = choices.min() else { continue };
            self.holders[route].retain(|holder| Some(holder.agent) != victim);
            self.holders[route].push(round.holder(waiter, route));
            let grant = Grant::new(turn, route, node);
            grants.push(victim.map_or(grant, |victim| grant.preempting(victim)));
        }
    }
}

/// The last agent asks again in every tick, and is always the newest.
const ONE_POST: &str = "routes = [{ name = 'r', nodes = [[0, 0]] }]
agents = [{ name = 'a', count = 2, speed = 0, hold = 1 }]";
const TWO_POSTS: &str =
    "routes = [{ name = 'near', nodes = [[2, 0]] }, { name = 'far', nodes = [[5, 0]] }]
agents = [{ name = 'a', at = [0, 0], speed = 0 }]";

fn rules(summary: &Summary) -> Vec<(u32, Rule)> {
    summary.first_violations.iter().map(|it| (it.tick, it.rule)).collect()
}

#[test]
fn any_order_is_sound_under_every_rule() {
    assert_sound_claims(Backwards::new(Promise::Racing, Limits::NONE).claims());
    let farthest = Backwards { is_far: true, ..Backwards::new(Promise::Loose, Limits::NONE) };
    assert_sound_claims(farthest.claims());
}

#[test]
fn starving_draws_a_warning_or_breaks_a_promise() {
    let silent = Backwards::new(Promise::Racing, Limits::NONE).run(ONE_POST);
    assert_eq!((silent.violations, silent.passed_over_ticks), (Some(0), Some(9)));
    assert!(silent.warnings[0].contains("in 9 ticks, and promises no longest wait"));

    let within =
        |ticks| Backwards::new(Promise::Racing, Limits::NONE.within_ticks(ticks)).run(ONE_POST);
    assert_eq!(rules(&within(3)), [(3, Rule::Starvation)]);
    assert_eq!((within(9).violations, within(9).warnings.len()), (Some(0), 0));
}

#[test]
fn only_a_loose_strategy_with_a_longest_wait_may_idle() {
    let idle = |promise, limits| {
        rules(&Backwards { is_idle: true, ..Backwards::new(promise, limits) }.run(TWO_POSTS))[0]
    };
    assert_eq!(idle(Promise::Loose, Limits::NONE), (0, Rule::IdleRoute));
    assert_eq!(idle(Promise::Racing, Limits::NONE.within_ticks(4)), (0, Rule::IdleRoute));
    assert_eq!(idle(Promise::Loose, Limits::NONE.within_ticks(4)), (4, Rule::Starvation));
}

#[test]
fn a_factor_is_held_to_and_the_detour_measured() {
    let far = |promise, factor| {
        Backwards { is_far: true, ..Backwards::new(promise, Limits::NONE.within_factor(factor)) }
            .run(TWO_POSTS)
    };
    let kept = far(Promise::Loose, 2.5);
    assert_eq!((kept.violations, kept.detour), (Some(0), Some(2.5)));
    assert_eq!(rules(&far(Promise::Loose, 2.49)), [(0, Rule::NotNearest)]);
    assert_eq!(rules(&far(Promise::Racing, 9.0)), [(0, Rule::NotNearest)]);
}

#[test]
fn a_strategy_learns_who_left_when_and_why() {
    let strategy = Backwards::new(Promise::Racing, Limits::NONE);
    let releases = strategy.releases.clone();
    strategy.run(&format!("{TWO_POSTS}\nscripts = [{{ on = {{ tick = 3 }}, do = [{{ action = 'hide', entity = 'a' }}] }}]"));
    let [Release { agent, route, reason, tick, .. }] = releases.lock().unwrap()[..] else {
        panic!()
    };
    assert_eq!((agent.index(), route, reason, tick), (0, 0, ReleaseReason::Hidden, 3));
}

#[test]
fn running_in_every_fourth_tick_is_within_three() {
    let within = |ticks| {
        let limits = Limits::NONE.within_factor(1.0).within_ticks(ticks);
        Backwards { every: Some(4), ..Backwards::new(Promise::Loose, limits) }
    };
    let scarce = ONE_POST.replace("count = 2", "count = 5");
    assert_eq!(within(3).run(&scarce).passed_over_ticks, Some(3));
    assert_eq!(rules(&within(2).run(&scarce))[0], (2, Rule::Starvation));
    assert_sound_claims(within(3).claims());
}
