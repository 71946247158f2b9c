//! Records what a run's plug-ins answered, and gives the same answers to a second simulation.
//!
//! The second simulation then repeats the first exactly, even if a plug-in races or keeps state, and
//! the plug-ins are not called again.

use std::sync::{Arc, Mutex, MutexGuard, RwLock};

use crate::claim::{ClaimStrategy, Grant, Grants, Round};
use crate::model::{
    Cell, EntityId, Event, EventKind, Features, Limits, Promise, ReleaseReason, RouteId, Routes,
    Terms, Walls, Workers,
};
use crate::path::{Batch, Pathfinder, Paths, Question};
use crate::plugin::{Claims, Detection, Pathfinding};
use crate::race::{self, Detector, Sweep, Sweeps};
use crate::scenario::Scenario;
use crate::sim::{Options, Simulation};

pub(super) const UNPOISONED: &str = "nothing panics while holding it";

/// By tick. Within one, grants are in queue order, and credits by vehicle and then as they were made.
#[derive(Default)]
pub(super) struct Answers {
    pub grants: Vec<RecordedGrant>,
    credits: Vec<RecordedCredit>,
    searches: Vec<(u32, Arc<Batch>)>,
    /// The questions and cells in `searches`.
    searched: usize,
}

#[derive(Clone, Copy)]
pub(super) struct RecordedGrant {
    pub tick: u32,
    pub agent: EntityId,
    pub route: RouteId,
    node: u32,
    victim: Option<EntityId>,
}

#[derive(Clone, Copy)]
struct RecordedCredit {
    tick: u32,
    vehicle: EntityId,
    node: u32,
    at: f32,
}

impl Answers {
    /// Adds the answers of the tick that has just run.
    pub fn note(&mut self, simulation: &Simulation) {
        let tick = simulation.tick() - 1;
        let mut victim = None;
        for &Event { entity: agent, kind, .. } in simulation.events() {
            match kind {
                EventKind::Release { reason: ReleaseReason::Preempted, .. } => victim = Some(agent),
                EventKind::Claim { route, node } => self.grants.push(RecordedGrant {
                    tick,
                    agent,
                    route,
                    node,
                    victim: victim.take(),
                }),
                _ => {}
            }
        }
        let first = self.credits.len();
        let credits = simulation.plug_in_credits().iter();
        self.credits.extend(credits.map(|it| RecordedCredit {
            tick,
            vehicle: it.vehicle,
            node: it.node,
            at: it.at,
        }));
        self.credits[first..].sort_by_key(|credit| credit.vehicle);
        if let Some((_, batch)) =
            simulation.searches().filter(|(_, batch)| !batch.questions.is_empty())
        {
            self.searches.push((tick, Arc::new(batch.clone())));
            self.searched += batch.questions.len() + batch.paths.cells.len();
        }
    }

    pub fn clear(&mut self) {
        self.grants.clear();
        self.credits.clear();
        self.searches.clear();
        self.searched = 0;
    }

    #[cfg(feature = "cli")]
    pub fn len(&self) -> usize {
        self.grants.len() + self.credits.len() + self.searched
    }
}

/// Sees what the plug-ins were asked, at no cost to their timings.
pub(super) trait CallObserver: Send {
    fn on_load(&mut self, _routes: &Routes, _free: &[bool]) {}
    fn on_release(&mut self, _route: usize) {}
    /// `grants` are in queue order.
    fn on_round(&mut self, tick: u32, round: &Round<'_>, grants: &[Grant]);
    fn wants_sweeps(&self) -> bool {
        false
    }
    /// Called before the vehicle's first credit of the tick.
    fn on_sweep(&mut self, _sweep: &Sweep<'_>) {}
}

/// The length in ticks of each wait that ends in a round, and whether it ended with a grant. In a
/// run's last tick the others end too, or starvation would not show.
pub(super) fn waits_ended<'a>(
    tick: u32,
    is_last: bool,
    round: &Round<'a>,
    grants: &'a [Grant],
) -> impl Iterator<Item = (u32, bool)> + 'a {
    let queue = round.queue;
    // A faulty strategy may give one waiter several routes.
    let served = grants.chunk_by(|one, next| one.waiter == next.waiter);
    let served = served.map(move |own| (tick - queue[own[0].waiter as usize].since, true));
    let unserved = (0..).zip(if is_last { queue } else { &[] });
    let unserved =
        unserved.filter(|(turn, _)| grants.binary_search_by_key(turn, |it| it.waiter).is_err());
    served.chain(unserved.map(move |(_, waiter)| (tick + 1 - waiter.since, false)))
}

/// Its clones are the second simulation's strategy, detector and pathfinder.
#[derive(Clone)]
pub(super) struct Playback {
    scenario: Arc<Scenario>,
    terms: Terms,
    /// A tick and its answers.
    due: Arc<RwLock<(u32, Answers)>>,
    observer: Option<Arc<Mutex<dyn CallObserver>>>,
    /// False if the first simulation had the built-in detector, whose credits are not recorded.
    has_credits: bool,
}

impl Playback {
    /// `terms` are what the recorded plug-ins promised.
    pub fn new(
        scenario: Arc<Scenario>,
        terms: Terms,
        observer: Option<Arc<Mutex<dyn CallObserver>>>,
    ) -> Self {
        Self { scenario, terms, due: Arc::default(), observer, has_credits: false }
    }

    /// The first simulation's options, with this in place of its plug-ins.
    pub fn replace_plug_ins(&self, options: &Options) -> Options {
        let (playback, mut options) = (self.clone(), options.clone());
        options.claims = Claims::new("playback", move || playback.clone());
        let playback = self.clone();
        options.pathfinding = Pathfinding::new("playback", move || playback.clone());
        let has_credits = options.detection.detector().is_some();
        if has_credits || self.observer().is_some_and(|observer| observer.wants_sweeps()) {
            options.detection = Detection::new("playback", Self { has_credits, ..self.clone() });
        }
        options
    }

    fn observer(&self) -> Option<MutexGuard<'_, dyn CallObserver + 'static>> {
        self.observer.as_ref().map(|observer| observer.lock().expect(UNPOISONED))
    }

    fn with_path(&self, question: Question, read: impl FnOnce(&[Cell])) {
        let (_, batch) = &self.due.read().expect(UNPOISONED).1.searches[0];
        read(
            batch.paths.get(batch.questions.binary_search(&question).expect("it was asked before")),
        );
    }

    /// Call it before each tick.
    pub fn set_tick(&self, tick: u32, answers: &Answers) {
        fn of_tick<T>(list: &[T], tick: u32, tick_of: fn(&T) -> u32) -> &[T] {
            let rest = &list[list.partition_point(|it| tick_of(it) < tick)..];
            &rest[..rest.partition_point(|it| tick_of(it) == tick)]
        }
        let (due_tick, due) = &mut *self.due.write().expect(UNPOISONED);
        *due_tick = tick;
        of_tick(&answers.grants, tick, |grant| grant.tick).clone_into(&mut due.grants);
        of_tick(&answers.credits, tick, |credit| credit.tick).clone_into(&mut due.credits);
        of_tick(&answers.searches, tick, |search| search.0).clone_into(&mut due.searches);
    }
}

impl ClaimStrategy for Playback {
    fn promise(&self) -> Promise {
        self.terms.promise
    }

    fn limits(&self) -> Limits {
        self.terms.limits
    }

    fn supports(&self) -> Features {
        self.scenario.features
    }

    fn load(&mut self, routes: &Routes, free: &[bool], _: &Workers) {
        self.observer().iter_mut().for_each(|observer| observer.on_load(routes, free));
    }

    fn release(&mut self, _: &Routes, route: usize) {
        self.observer().iter_mut().for_each(|observer| observer.on_release(route));
    }

    fn claim(&mut self, round: &Round<'_>, grants: &mut Grants) {
        let (tick, due) = &*self.due.read().expect(UNPOISONED);
        let mut turn = 0;
        for granted in &due.grants {
            turn += round.queue[turn..].iter().take_while(|it| it.agent != granted.agent).count();
            let (.., route) = self.scenario.locate(granted.route);
            let grant = Grant::new(turn, route, granted.node as usize);
            grants.push(granted.victim.map_or(grant, |victim| grant.preempting(victim)));
        }
        self.observer().iter_mut().for_each(|it| it.on_round(*tick, round, &grants.list));
    }
}

impl Detector for Playback {
    fn supports(&self) -> Features {
        self.scenario.shapes()
    }

    fn detect(&self, chunk: &mut Sweeps<'_>) {
        if let Some(mut observer) = self.observer() {
            (0..chunk.len()).for_each(|row| observer.on_sweep(&chunk.row(row)));
        }
        if !self.has_credits {
            return (0..chunk.len()).for_each(|row| race::detect(&mut chunk.row(row)));
        }
        let due = &self.due.read().expect(UNPOISONED).1.credits;
        for row in (0..chunk.len()).filter(|_| !due.is_empty()) {
            let vehicle = chunk.race_states[row].vehicle;
            let own = due[due.partition_point(|credit| credit.vehicle < vehicle)..].iter();
            for credit in own.take_while(|credit| credit.vehicle == vehicle) {
                chunk.row(row).credit_node(credit.node, credit.at);
            }
        }
    }
}

impl Pathfinder for Playback {
    fn find(&mut self, _: &Walls, start: Cell, goal: Cell, path: &mut Vec<Cell>) {
        self.with_path(Question { goal, start }, |cells| path.extend_from_slice(cells));
    }

    fn find_many(&mut self, _: &Walls, starts: &[Cell], goal: Cell, paths: &mut Paths) {
        for &start in starts {
            self.with_path(Question { goal, start }, |cells| paths.push(cells));
        }
    }

    fn factor(&self) -> f64 {
        self.terms.path_factor
    }
}
