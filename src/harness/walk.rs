//! Follows one agent through a run, for a picture.

use std::sync::Arc;

use crate::model::{Error, EventKind, InputError, TickError, TickView, suggest};
use crate::results::Walk;
use crate::scenario::{EntityKind, Scenario};
use crate::sim::{Options, Simulation};

/// It is followed for this many ticks, or to this many turns, at most.
const MAX_TICKS: u32 = 10_000;
const MAX_TURNS: usize = 4000;

/// It ends with the path that the agent has yet to walk.
pub(crate) fn follow_agent(scenario: &Arc<Scenario>, name: &str) -> Result<Walk, Error> {
    let is_agent = |group: u32| scenario.group(group).kind() == EntityKind::Agent;
    if !scenario.member_named(name).is_some_and(|member| is_agent(member.group)) {
        let groups = scenario.groups.iter().filter(|group| group.kind() == EntityKind::Agent);
        let firsts = Vec::from_iter(groups.map(|group| group.member_name(0)));
        let help = suggest(name, firsts.iter().map(String::as_str));
        return Err(InputError::new(format!("there is no agent `{name}`")).with_help(help).into());
    }
    let options = Options { notes_turns: true, ..Options::default() };
    let mut simulation = Simulation::new(Arc::clone(scenario), &options)?;
    let (mut lines, mut rest, mut turns) = (Vec::<Vec<_>>::new(), Vec::new(), 0);
    while !simulation.is_over()
        && simulation.tick() < MAX_TICKS
        && turns < MAX_TURNS
        && simulation.map_number() == 0
    {
        simulation.begin_tick().map_err(TickError::into_error)?;
        let agent = simulation.entity(name).filter(|_| simulation.map_number() == 0);
        if let Some(agent) = agent {
            let mut own = simulation.events().iter().filter(|event| event.entity == agent);
            let has_events = own.clone().next().is_some();
            if lines.is_empty() || own.any(|event| matches!(event.kind, EventKind::Teleport(_))) {
                lines.push(vec![simulation.pose(agent).position]);
            } else if has_events {
                lines.last_mut().expect("it has begun").push(simulation.pose(agent).position);
            }
        }
        simulation.end_tick().map_err(TickError::into_error)?;
        if let Some((agent, line)) = agent.zip(lines.last_mut()) {
            let before = line.len();
            line.extend(simulation.turns().iter().filter(|it| it.agent == agent).map(|it| it.at));
            turns += line.len() - before;
            rest = vec![simulation.pose(agent).position];
            rest.extend(
                simulation.heading(agent).into_iter().flat_map(|it| simulation.points_ahead(it)),
            );
        }
    }
    let Some(last) = lines.last_mut() else {
        let error = InputError::new(format!("`{name}` is never on the first map"));
        return Err(error.with_help("choose an agent that is there, or raise --ticks").into());
    };
    last.extend(rest);
    let lines = lines.into_iter().map(|line| line.into_iter().map(|at| at.truncate()).collect());
    Ok(Walk { agent: name.into(), lines: lines.collect() })
}
