//! Which scripts run, and how far each gets in a tick.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use crate::model::{EntityId, Error, InputError, MoveOrder, Presence, ScriptRun};
use crate::scenario::{Action, Cue, EntityKind, Scenario, Selector, limits};
use crate::sim::simulation::Simulation;

pub(in crate::sim) struct Scripting {
    /// The scripts under way, oldest first.
    pub runs: Vec<ScriptRun>,
    /// The scripts that start in the next tick, and who set each off.
    pub cued: Vec<(u32, Option<EntityId>)>,
    /// For each action that was ever skipped: why, the first time, and how often.
    skipped: BTreeMap<(u32, u32), (String, u64)>,
    /// The entities that this tick's actions have touched or looked at.
    pub(super) work: u64,
    chosen: Vec<EntityId>,
    /// For each flag, the groups whose existence it ends.
    pub(super) flagged: Vec<Vec<u32>>,
    /// The most entities that spawning may bring the world to.
    pub(super) most_entities: u64,
}

impl Scripting {
    pub fn new(scenario: &Scenario) -> Self {
        const ROOM: usize = 4096;
        let (runs, cued, chosen) =
            (Vec::with_capacity(ROOM), Vec::with_capacity(ROOM), Vec::with_capacity(ROOM));
        let (mut flagged, mut most_entities) =
            (vec![Vec::new(); scenario.flag_names.len()], limits::SPAWNED);
        for (index, group) in (0..).zip(&scenario.groups) {
            most_entities += u64::from(group.count);
            if let Some(flag) = group.existence_flag {
                flagged[flag as usize].push(index);
            }
        }
        Self { runs, cued, skipped: BTreeMap::new(), work: 0, chosen, flagged, most_entities }
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.skipped.iter().map(|((script, step), (why, times))| {
            let often = if *times > 1 { format!(" ({times} times in all)") } else { String::new() };
            format!("action {} of script {} was skipped {why}{often}", step + 1, script + 1)
        })
    }
}

impl Simulation {
    /// Older scripts go first; those that start now, in file order and then by who set them off.
    pub(in crate::sim) fn run_scripts(&mut self) -> Result<(), Error> {
        let (scenario, tick) = (Arc::clone(&self.scenario), self.tick);
        let Scripting { runs, cued, work, .. } = &mut self.scripting;
        cued.extend(
            scenario
                .scripts
                .timed
                .iter()
                .filter(|timed| timed.starts_in(tick))
                .map(|timed| (timed.script, None)),
        );
        cued.sort_unstable();
        // A script that sets itself off twice would otherwise double in every tick.
        cued.dedup();
        runs.extend(cued.drain(..).map(|(script, subject)| ScriptRun {
            script,
            step: 0,
            subject,
            wakes: tick,
        }));
        *work = 0;

        let mut runs = take(runs);
        let most = limits::SCRIPT_RUNS + 4 * self.entities.len();
        if let Some(run) = runs.get(most) {
            return Err(
                self.runaway(run, &format!("more than {most} scripts are under way at once"))
            );
        }
        let actions = |run: &ScriptRun| &scenario.scripts.list[run.script as usize].actions;
        for run in &mut runs {
            while let Some(&action) = actions(run).get(run.step as usize)
                && run.wakes <= tick
                && self.attempt(action, run)?
            {
                run.step += 1;
            }
        }
        runs.retain(|run| (run.step as usize) < actions(run).len());
        self.scripting.runs = runs;
        Ok(())
    }

    /// False if the script must try this action again in the next tick.
    fn attempt(&mut self, action: Action, run: &mut ScriptRun) -> Result<bool, Error> {
        self.spend(1, run)?;
        match action {
            Action::SetFlag(flag, set) => self.set_flag(flag, set, run.subject),
            Action::Wait(ticks) => run.wakes = self.tick.saturating_add(ticks),
            Action::Spawn { group, count, placement } => {
                self.spawn(group, count, placement, run)?
            }
            Action::ChangeMap { map, spawn } => self.change_map(map, spawn),
            Action::WaitForMovement(who) => {
                let chosen = self.choose(who, run);
                let going =
                    chosen.iter().any(|&id| matches!(self.order(id), Some(MoveOrder::Going(_))));
                self.scripting.chosen = chosen;
                return Ok(!going);
            }
            Action::Each(who, verb) => {
                let chosen = self.choose(who, run);
                if chosen.is_empty() {
                    self.skip(run, |_| "its entity is not there".into());
                }
                for &id in &chosen {
                    self.apply(verb, id, run);
                    self.spend(0, run)?;
                }
                self.scripting.chosen = chosen;
            }
        }
        Ok(true)
    }

    /// The entities that an action is about, less the removed ones. Hand the buffer back after.
    fn choose(&mut self, who: Option<Selector>, run: &ScriptRun) -> Vec<EntityId> {
        let mut chosen = take(&mut self.scripting.chosen);
        chosen.clear();
        match who {
            Some(who) => chosen.extend(self.roster.ids(who)),
            None => chosen.extend(run.subject),
        }
        self.scripting.work += chosen.len() as u64;
        chosen.retain(|&id| !self.entities.read::<Presence>(id).removed);
        chosen
    }

    fn spend(&mut self, work: u64, run: &ScriptRun) -> Result<(), Error> {
        self.scripting.work += work;
        let most = limits::SCRIPT_WORK + 16 * self.entities.len() as u64;
        match self.scripting.work > most {
            true => {
                Err(self
                    .runaway(run, &format!("scripts touch more than {most} entities in one tick")))
            }
            false => Ok(()),
        }
    }

    pub(super) fn runaway(&self, run: &ScriptRun, what: &str) -> Error {
        let error =
            InputError::new(format!("in tick {}, at script {}, {what}", self.tick, run.script + 1));
        error
            .in_file(&self.scenario.name)
            .with_help("look for a script that sets itself off")
            .into()
    }

    pub(super) fn skip(&mut self, run: &ScriptRun, why: impl FnOnce(&Self) -> String) {
        let action = (run.script, run.step);
        match self.scripting.skipped.get_mut(&action) {
            Some((_, times)) => *times += 1,
            None => drop(
                self.scripting
                    .skipped
                    .insert(action, (format!("in tick {}: {}", self.tick, why(self)), 1)),
            ),
        }
    }

    /// Sets off, for the next tick, the scripts that wait for this tick's events.
    pub(in crate::sim) fn cue_scripts(&mut self) {
        let Self { scenario, roster, scripting, out, .. } = self;
        if !scenario.scripts.listen() {
            return;
        }
        for (subject, cue) in
            out.events.iter().filter_map(|event| Some((event.entity, Cue::of(event.kind, roster)?)))
        {
            let scripts = scenario.scripts.cued_by(cue, Some(roster.member(subject)));
            scripting.cued.extend(scripts.map(|script| (script, Some(subject))));
        }
    }

    /// Whether a script that is under way, or bound to start, has a vehicle still to spawn.
    pub(super) fn vehicles_are_to_come(&self) -> bool {
        let scripts = &self.scenario.scripts;
        let timed =
            scripts.timed.iter().filter(|timed| timed.every.is_some() || timed.first >= self.tick);
        let starting = timed
            .map(|timed| timed.script)
            .chain(self.scripting.cued.iter().map(|&(script, _)| script));
        let under_way = self.scripting.runs.iter().map(|run| (run.script, run.step));
        let mut ahead = (starting.map(|script| (script, 0)).chain(under_way))
            .flat_map(|(script, step)| &scripts.list[script as usize].actions[step as usize..]);
        ahead.any(|action| {
            matches!(*action, Action::Spawn { group, .. } if self.scenario.group(group).kind() == EntityKind::Vehicle)
        })
    }
}
