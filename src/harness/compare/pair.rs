//! A fresh process of each build, and the requests sent to both. OLD is always at index 0.

use std::time::Instant;

use xxhash_rust::xxh3::xxh3_64;

use super::Compare;
use super::child::Child;
use super::plan::{Plan, Times};
use super::protocol::{Proof, Ready, Request, RunLength, Start};
use crate::model::InputError;
use crate::results::Handicap;

/// Every tick of a survey is held in memory.
const MAX_TICKS: usize = 1_000_000;

pub(super) enum PairPurpose {
    /// A run that is no sample.
    Survey { audit: bool },
    /// A timed sample, with its number.
    Timing(usize),
}

pub(super) struct Pair<'a> {
    children: [Child<'a>; 2],
    pub ready: [Ready; 2],
    /// The order in which the sides run. It alternates between samples.
    order: [usize; 2],
}

impl<'a> Pair<'a> {
    pub fn start(
        job: &'a Compare,
        input: &str,
        purpose: PairPurpose,
        length: RunLength,
    ) -> Result<Self, InputError> {
        let arguments = job.options.iter().cloned().chain(["--".into(), input.into()]);
        let mut start = Start { arguments: arguments.collect(), length, ..Start::default() };
        let mut order = [0, 1];
        match purpose {
            PairPurpose::Survey { audit } => start.audit = audit,
            // Vary the order, core and heap offset, so that none of them favours one build.
            PairPurpose::Timing(sample) => {
                order.rotate_left(sample % 2);
                start.core = Some(sample / 2);
                start.padding = 4096 + xxh3_64(&sample.to_le_bytes()) as usize % 65_536;
            }
        }
        let mut children = [Child::spawn(job, order[0])?, Child::spawn(job, order[1])?];
        children.rotate_left(order[0]);
        for side in order {
            let Handicap { percent, kind } = [Handicap::NONE, job.handicap][side];
            let program =
                job.programs.iter().map(|programs| format!("--plugin={}", programs[side]));
            children[side].start(Start {
                arguments: program.chain(start.arguments.clone()).collect(),
                handicap: percent,
                handicap_kind: kind,
                ..start.clone()
            })?;
        }
        let ready = [children[0].ready()?, children[1].ready()?];
        Ok(Self { children, ready, order })
    }

    /// Runs both builds to the end, one at a time. `None` if the deadline comes first.
    pub fn run_through(&mut self, deadline: Instant) -> Result<Option<[Times; 2]>, InputError> {
        let (mut times, mut over, mut ticks) = ([Times::new(), Times::new()], [false; 2], 1);
        while over != [true; 2] {
            let asked = Instant::now();
            if asked >= deadline {
                return Ok(None);
            }
            for (side, child) in self.children.iter_mut().enumerate() {
                let ran = child.run(ticks)?;
                times[side].extend(ran.ticks);
                over[side] = ran.over;
                if times[side].len() > MAX_TICKS {
                    let error = child.error(format!("ran past {MAX_TICKS} ticks"));
                    return Err(error.with_help("compare fewer with --ticks"));
                }
            }
            // Short requests keep to the deadline, and tell a slow build from a hung one.
            ticks = if asked.elapsed().as_millis() < 20 { ticks * 2 } else { ticks.div_ceil(2) };
            ticks = ticks.min(1024);
        }
        Ok(Some(times))
    }

    /// Runs the plan's turns, one build at a time. `None` if the deadline comes first.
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
            let mut ran = [Times::new(), Times::new()];
            for side in self.order {
                ran[side] = self.children[side].run(turn.ticks)?.ticks;
                if ran[side].len() < turn.ticks && self.ready[side].exact {
                    return Err(self.error(side, "ended the scenario sooner than in its first run"));
                }
            }
            // A racing run may end early, which does not make it faster.
            let both_ran = ran[0].len().min(ran[1].len());
            for (side, ticks) in ran.iter().enumerate() {
                let total = |phase: usize| ticks[..both_ran].iter().map(|tick| tick[phase]).sum();
                times[side].push((0..self.ready[side].phases.len()).map(total).collect());
            }
        }
        Ok(Some(times))
    }

    pub fn proofs(&mut self) -> Result<[Proof; 2], InputError> {
        self.children.iter_mut().for_each(|child| child.send(&Request::Prove {}));
        Ok([self.children[0].proof()?, self.children[1].proof()?])
    }

    pub fn error(&self, side: usize, what: &str) -> InputError {
        self.children[side].error(what)
    }
}
