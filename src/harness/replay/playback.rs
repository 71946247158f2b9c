//! A claim strategy that repeats the grants of an earlier run, and measures each agent's wait.

use std::sync::{Arc, Mutex, MutexGuard};

use crate::claim::{ClaimStrategy, Grant, Grants, Promise, Round};
use crate::model::{EntityId, Event, EventKind, RouteId, Routes, Workers};
use crate::plugin::Claims;
use crate::results::{WaitCounts, Waits};
use crate::scenario::Scenario;

#[derive(Clone, Copy)]
pub(super) struct RecordedGrant {
    pub tick: u32,
    pub agent: EntityId,
    pub route: RouteId,
    node: u32,
}

impl RecordedGrant {
    pub fn of(event: &Event) -> Option<Self> {
        let EventKind::Claim { route, node } = event.kind else { return None };
        Some(Self { tick: event.tick, agent: event.entity, route, node })
    }
}

/// One clone is the simulation's strategy, and another tells it what to grant.
#[derive(Clone)]
pub(super) struct Playback {
    scenario: Arc<Scenario>,
    shared: Arc<Mutex<PlaybackState>>,
}

#[derive(Default)]
struct PlaybackState {
    tick: u32,
    is_last: bool,
    /// In queue order.
    due: Vec<RecordedGrant>,
    waits: WaitCounts,
}

impl Playback {
    pub fn new(scenario: Arc<Scenario>) -> Self {
        Self { scenario, shared: Arc::default() }
    }

    pub fn claims(&self) -> Claims {
        let playback = self.clone();
        Claims::new("playback", move || playback.clone())
    }

    /// Call it before each tick.
    pub fn set_tick(&self, tick: u32, due: &[RecordedGrant], is_last: bool) {
        let mut shared = self.shared();
        (shared.tick, shared.is_last) = (tick, is_last);
        due.clone_into(&mut shared.due);
    }

    pub fn waits(&self) -> Option<Waits> {
        self.shared().waits.distribution()
    }

    fn shared(&self) -> MutexGuard<'_, PlaybackState> {
        self.shared.lock().expect("nothing panics while holding it")
    }
}

impl ClaimStrategy for Playback {
    fn promise(&self) -> Promise {
        Promise::Racing
    }

    fn load(&mut self, _: &Routes, _: &[bool], _: &Workers) {}

    fn release(&mut self, _: &Routes, _: usize) {}

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        let PlaybackState { tick, is_last, due, waits } = &mut *self.shared();
        let mut due = due.iter().peekable();
        for (turn, waiter) in round.queue.iter().enumerate() {
            if due.peek().is_none() && !*is_last {
                break;
            }
            let mut served = false;
            while let Some(granted) = due.next_if(|granted| granted.agent == waiter.agent) {
                let (.., route) = self.scenario.locate(granted.route);
                grants.push(Grant::new(turn, route, granted.node as usize));
                served = true;
            }
            match served {
                true => waits.add(*tick - waiter.since, 1),
                false if *is_last => waits.add_unended(*tick + 1 - waiter.since, 1),
                false => {}
            }
        }
    }
}
