//! A fresh process of each build, and what is asked of the two together. OLD is always at index 0.

use std::time::Instant;

use xxhash_rust::xxh3::xxh3_64;

use super::Compare;
use super::child::Child;
use super::plan::{Plan, Times};
use super::protocol::{Proof, Ready, Request, Start};
use crate::model::InputError;

pub(super) const SIDES: [&str; 2] = ["OLD", "NEW"];

/// Every tick of a survey is held in memory.
const MOST_TICKS: usize = 1_000_000;

pub(super) enum Purpose {
    Survey {
        audit: bool,
    },
    /// The sample of this number.
    Timing(usize),
}

pub(super) struct Pair {
    children: [Child; 2],
    pub ready: [Ready; 2],
    /// Who goes first. It changes from each sample to the next.
    order: [usize; 2],
}

impl Pair {
    pub fn start(compare: &Compare, input: &str, purpose: Purpose) -> Result<Self, InputError> {
        let arguments = compare.options.iter().cloned().chain(["--".into(), input.into()]);
        let mut start = Start { arguments: arguments.collect(), ..Start::default() };
        let mut order = [0, 1];
        match purpose {
            Purpose::Survey { audit } => start.audit = audit,
            // Whatever a core or a place in memory does to one build, it does not do it every time.
            Purpose::Timing(sample) => {
                order.rotate_left(sample % 2);
                start.core = Some(sample / 2);
                start.padding = 4096 + xxh3_64(&sample.to_le_bytes()) as usize % 65_536;
            }
        }
        let spawn = |side: usize| {
            let Compare { builds, timeout, interrupt, .. } = compare;
            Child::spawn(SIDES[side], &builds[side], *timeout, interrupt.clone())
        };
        let mut children = [spawn(order[0])?, spawn(order[1])?];
        children.rotate_left(order[0]);
        for side in order {
            let handicap = [0.0, compare.handicap][side];
            children[side].start(Start { handicap, ..start.clone() })?;
        }
        let ready = [children[0].ready()?, children[1].ready()?];
        Ok(Self { children, ready, order })
    }

    /// Runs both to the scenario's end, side by side. `None` if the deadline comes first.
    pub fn run_through(&mut self, deadline: Instant) -> Result<Option<[Times; 2]>, InputError> {
        let (mut times, mut over, mut ticks) = ([Times::new(), Times::new()], [false; 2], 1);
        while over != [true; 2] {
            let asked = Instant::now();
            if asked >= deadline {
                return Ok(None);
            }
            self.children.iter_mut().for_each(|child| child.send(&Request::Run { ticks }));
            for (side, child) in self.children.iter_mut().enumerate() {
                let ran = child.ran(ticks)?;
                times[side].extend(ran.ticks);
                over[side] = ran.over;
                if times[side].len() > MOST_TICKS {
                    let error = child.fault(format!("ran past {MOST_TICKS} ticks"));
                    return Err(error.with_help("compare fewer with --ticks"));
                }
            }
            // Short requests keep to the deadline, and tell a slow build from a hung one.
            ticks = if asked.elapsed().as_millis() < 20 { ticks * 2 } else { ticks.div_ceil(2) };
            ticks = ticks.min(1024);
        }
        Ok(Some(times))
    }

    /// Lets them take the plan's turns, one build at a time. `None` if the deadline comes first.
    pub fn take_turns(
        &mut self,
        plan: &Plan,
        deadline: Instant,
    ) -> Result<Option<[Times; 2]>, InputError> {
        let mut times = [Times::new(), Times::new()];
        for turn in &plan.turns {
            if Instant::now() >= deadline {
                return Ok(None);
            }
            for side in self.order {
                let child = &mut self.children[side];
                child.send(&Request::Run { ticks: turn.ticks });
                let ticks = child.ran(turn.ticks)?.ticks;
                if ticks.len() < turn.ticks && self.ready[side].exact {
                    return Err(child.fault("ended the scenario sooner than in its first run"));
                }
                let phases = 0..self.ready[side].phases.len();
                times[side]
                    .push(phases.map(|at| ticks.iter().map(|tick| tick[at]).sum()).collect());
            }
        }
        Ok(Some(times))
    }

    pub fn proofs(&mut self) -> Result<[Proof; 2], InputError> {
        self.children.iter_mut().for_each(|child| child.send(&Request::Prove {}));
        Ok([self.children[0].proof()?, self.children[1].proof()?])
    }

    pub fn fault(&self, side: usize, what: &str) -> InputError {
        self.children[side].fault(what)
    }
}
