//! A scenario being simulated: all that it is made of, and how it is put together.

use std::fmt;
use std::sync::Arc;

use super::engine::{Chunks, Pass};
use super::entities::{Entities, KeepPrevious};
use super::log::Outbox;
use super::motion::MoveContext;
use super::options::{Engine, Options};
use super::systems::{Claiming, Racing, Scripting, Triggers};
use crate::model::{
    Area, BucketSort, EntityId, EntityRecord, Error, Event, EventKind, IdRange, InputError, Now,
    Role, Status, TickStats, Workers, cores,
};
use crate::scenario::{EntityKind, Map, Member, Placement, Roster, Scenario, limits};

/// A scenario in motion, one tick at a time.
///
/// It neither audits nor writes anything: [`Run`](crate::Run) does both.
pub struct Simulation {
    pub(super) scenario: Arc<Scenario>,
    pub(super) options: Options,
    pub(super) chunks: Chunks,

    /// The next tick in which anything will move.
    pub(super) tick: u32,
    pub(super) over: bool,
    pub(super) map: u32,
    pub(super) flags: Vec<bool>,
    pub(super) roster: Roster,
    pub(super) entities: Entities,
    pub(super) active: u64,

    pub(super) scripting: Scripting,
    /// Where the observers are looking in this tick.
    pub(super) ranges: Vec<Area>,
    pub(super) claiming: Claiming,
    pub(super) racing: Racing,
    pub(super) triggers: Triggers,

    pub(super) out: Outbox,
    pub(super) sorter: BucketSort<Event>,
    /// What library calls have done since the last tick.
    pub(super) pending: Vec<Event>,
    pub(super) events_hash: u64,
    pub(super) stats: TickStats,
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("Simulation");
        shown
            .field("scenario", &self.scenario.name)
            .field("tick", &self.tick)
            .finish_non_exhaustive()
    }
}

impl Simulation {
    /// Spawns the scenario's entities, ready for tick 0.
    pub fn new(scenario: impl Into<Arc<Scenario>>, options: &Options) -> Result<Self, Error> {
        let scenario = scenario.into();
        let mut simulation = Self::empty(Arc::clone(&scenario), scenario.roster(), options)?;
        for span in simulation.roster.spans().to_vec() {
            simulation.populate(span, scenario.group(span.group).placement);
        }
        simulation.make_ready();
        simulation.prepare_mass_claim();
        Ok(simulation)
    }

    /// With room for everyone on the roster, but no entity yet.
    pub(super) fn empty(
        scenario: Arc<Scenario>,
        roster: Roster,
        options: &Options,
    ) -> Result<Self, Error> {
        // Only the batch engine's own detection can do without a vehicle's last position.
        let triggers = scenario.has(EntityKind::Trigger);
        let own = options.engine == Engine::Batch && options.detection.detector.is_none();
        let mut entities =
            Entities::new(KeepPrevious { agents: triggers, vehicles: triggers || !own });
        for kind in [EntityKind::Agent, EntityKind::Vehicle, EntityKind::Trigger] {
            let spans =
                roster.spans().iter().filter(|span| scenario.group(span.group).kind() == kind);
            entities.reserve(kind, spans.map(|span| span.count).sum());
        }
        Ok(Self {
            options: options.clone(),
            chunks: Chunks::new(workers(options)?, options.chunk_rows),
            tick: 0,
            over: false,
            map: 0,
            flags: vec![false; scenario.flag_names.len()],
            roster,
            entities,
            active: 0,
            scripting: Scripting::new(&scenario),
            ranges: Vec::with_capacity(scenario.observers.len()),
            claiming: Claiming::new(options.claims.make()),
            racing: Racing::default(),
            triggers: Triggers::default(),
            out: Outbox::default(),
            sorter: BucketSort::default(),
            pending: Vec::new(),
            events_hash: 0,
            stats: TickStats::default(),
            scenario,
        })
    }

    /// Builds all that lives beside the world, once the entities are in it.
    pub(super) fn make_ready(&mut self) {
        self.reserve();
        self.restore_claims();
        self.move_followers();
        self.over = self.has_ended();
    }

    /// Makes the entities of a span that is already on the roster.
    pub(super) fn populate(&mut self, span: IdRange, placement: Placement) {
        for (id, index) in span.members() {
            let record =
                self.context().initial_record(id, Member { group: span.group, index }, placement);
            self.admit(record);
        }
    }

    /// Adds the entity with the next id to the world, and tells the systems of it.
    pub(super) fn admit(&mut self, record: EntityRecord) {
        let id = EntityId(self.entities.len() as u32);
        self.entities.push(&record);
        if self.absence(record.presence).is_some() {
            self.out.dirty.push(id);
        }
        self.active += u64::from(record.presence.status == Status::Active);
        match record.role {
            Role::Agent { .. } => self.claiming.admit(id),
            Role::Vehicle(vehicle) => self.admit_vehicle(id, vehicle.choices),
            Role::Trigger(_) => {
                let member = self.roster.member(id);
                self.triggers.admit(id, self.scenario.group(member.group).followed(member.index));
            }
        }
    }

    pub(super) fn now(&self) -> Now {
        Now { tick: self.tick, rate: self.scenario.tick_rate }
    }

    pub(super) fn map(&self) -> &Map {
        &self.scenario.maps[self.map as usize]
    }

    pub(super) fn context(&self) -> MoveContext<'_> {
        let (scenario, choices) = (&*self.scenario, &self.racing.choices);
        MoveContext { scenario, map: self.map(), roster: &self.roster, choices, now: self.now() }
    }

    pub(super) fn pass(&mut self, now: Now) -> Pass<'_> {
        let (scenario, choices) = (&*self.scenario, &self.racing.choices);
        let context = MoveContext {
            scenario,
            map: &scenario.maps[self.map as usize],
            roster: &self.roster,
            choices,
            now,
        };
        let (world, segments) = (&mut self.entities.world, &self.racing.segments);
        Pass { world, context, segments, chunks: &self.chunks, out: &mut self.out }
    }

    /// Logs something that happens at the start of the tick.
    pub(super) fn log(&mut self, entity: EntityId, kind: EventKind) {
        self.out.events.push(self.now().event(0.0, entity, kind));
    }
}

fn workers(options: &Options) -> Result<Workers, InputError> {
    let threads = if options.threads == 0 { cores().min(limits::THREADS) } else { options.threads };
    let refusal =
        |why: String| InputError::new(format!("cannot start {threads} threads")).with_help(why);
    if threads > limits::THREADS {
        return Err(refusal(format!("the limit is {}", limits::THREADS)));
    }
    Workers::new(threads, options.simd).map_err(|error| refusal(format!("ask for fewer: {error}")))
}
