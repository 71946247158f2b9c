//! Which scripts run, and how far each gets in a tick.

mod actions;
mod interaction;
mod members;
mod runs;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::actions::Executor;
use self::interaction::Interactions;
use self::members::Members;
use self::runs::Runs;
use crate::model::{EntityId, Event, InputError, ScriptRun};
use crate::scenario::{Action, Cue, EntityKind, Scenario, limits};
use crate::sim::context::TickContext;
use crate::sim::state::SimState;

pub(in crate::sim) struct Scripting {
    runs: Runs,
    /// The entities that the current action applies to.
    selected: Vec<EntityId>,
    shared: ScriptState,
}

/// What actions read and write.
struct ScriptState {
    /// The scripts that start in the next tick, and who started each.
    cued: Vec<(u32, Option<EntityId>)>,
    /// By script and action: why it was first skipped, and how often it has been.
    skipped: BTreeMap<(u32, u32), (String, u64)>,
    /// For each flag, the groups that have it as their `existence_flag`.
    flagged: Vec<Vec<u32>>,
    /// The most entities that spawning may bring the world to.
    most_entities: u64,
    members: Members,
    interactions: Interactions,
}

impl Scripting {
    pub fn new(scenario: &Scenario) -> Self {
        const CAPACITY: usize = 4096;
        let mut shared = ScriptState {
            cued: Vec::with_capacity(CAPACITY),
            skipped: BTreeMap::new(),
            flagged: vec![Vec::new(); scenario.flag_names.len()],
            most_entities: limits::SPAWNED,
            members: Members::new(scenario),
            interactions: Interactions::new(scenario),
        };
        for (index, group) in (0..).zip(&scenario.groups) {
            shared.most_entities += u64::from(group.count);
            if let Some(flag) = group.existence_flag {
                shared.flagged[flag as usize].push(index);
            }
        }
        Self { runs: Runs::with_capacity(CAPACITY), selected: Vec::with_capacity(CAPACITY), shared }
    }

    /// The running scripts, and those that start in the next tick.
    pub fn record(&self) -> (Vec<ScriptRun>, Vec<(u32, Option<EntityId>)>) {
        let mut cued = self.shared.cued.clone();
        cued.sort_unstable();
        (self.runs.oldest_first(), cued)
    }

    pub fn restore(&mut self, runs: Vec<ScriptRun>, cued: Vec<(u32, Option<EntityId>)>, tick: u32) {
        runs.into_iter().for_each(|run| self.runs.start(run, tick));
        self.shared.cued.extend(cued);
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.shared.skipped.iter().map(|((script, step), (why, times))| {
            let often = if *times > 1 { format!(" ({times} times in all)") } else { String::new() };
            format!("action {} of script {} was skipped {why}{often}", step + 1, script + 1)
        })
    }

    /// Older scripts go first; new ones follow in file order, then by who started them. Effects are
    /// immediate, since a command buffer would reorder events.
    pub fn run(&mut self, state: &mut SimState) -> Result<(), InputError> {
        let (scenario, tick) = (Arc::clone(&state.cx.scenario), state.cx.tick);
        let Self { runs, selected, shared } = self;
        shared.cued.extend(scenario.scripts.timed.starting_in(tick).map(|script| (script, None)));
        shared.interactions.close();
        shared.cued.sort_unstable();
        // A script that starts itself twice would otherwise double in every tick.
        shared.cued.dedup();
        let start = |(script, subject)| ScriptRun { script, step: 0, subject, wakes: tick };
        shared.cued.drain(..).for_each(|cued| runs.start(start(cued), tick));

        let most = limits::SCRIPT_RUNS + 4 * state.entities.len();
        let mut executor = Executor { state, shared, work: 0 };
        if runs.len() > most {
            let what = format!("more than {most} scripts are under way at once");
            return Err(executor.over_limit(&runs.oldest_first()[most], &what));
        }
        while let Some((age, mut run)) = runs.take_due(tick) {
            let actions = &scenario.scripts.list[run.script as usize].actions;
            while let Some(&action) = actions.get(run.step as usize) {
                if run.wakes > tick || !executor.attempt(action, &mut run, selected)? {
                    runs.put_back(age, run, tick + 1);
                    break;
                }
                run.step += 1;
            }
        }
        Ok(())
    }

    /// Schedules, for the next tick, the scripts that wait for these events.
    pub fn cue(&mut self, TickContext { scenario, roster, .. }: &TickContext, events: &[Event]) {
        if !scenario.scripts.has_cues() {
            return;
        }
        for event in events {
            let Some(cue) = Cue::of(event.kind, roster) else { continue };
            let scripts = scenario.scripts.cued_by(cue, Some(roster.member(event.entity)));
            self.shared.cued.extend(scripts.map(|script| (script, Some(event.entity))));
        }
    }

    /// Whether a script that is running, or certain to start, has a vehicle still to spawn.
    pub fn will_spawn_vehicles(&self, cx: &TickContext) -> bool {
        let scripts = &cx.scenario.scripts;
        let timed =
            scripts.timed.iter().filter(|timed| timed.every.is_some() || timed.first >= cx.tick);
        let starting = (timed.map(|timed| timed.script))
            .chain(self.shared.cued.iter().map(|&(script, _)| script));
        let running = self.runs.iter().map(|run| (run.script, run.step));
        let mut ahead = (starting.map(|script| (script, 0)).chain(running))
            .flat_map(|(script, step)| &scripts.list[script as usize].actions[step as usize..]);
        let is_vehicles = |group| cx.scenario.group(group).kind() == EntityKind::Vehicle;
        ahead.any(|action| matches!(*action, Action::Spawn { group, .. } if is_vehicles(group)))
    }
}
