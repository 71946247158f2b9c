//! Scripts: their starts and their actions.

use super::course::CourseLayout;
use super::raw_map::RawMap;
use super::{Compiled, Compiler};
use crate::scenario::blueprint::{
    ActionSpec, EntitySpec, Key, MapSpec, SpawnSpec, Spec, StartSpec, Which,
};
use crate::scenario::group::{Control, EntityKind, Placement, Selector, whole_ticks};
use crate::scenario::limits;
use crate::scenario::script::{Action, Cue, EntityAction, Script, Scripts, Timed};

enum StartCondition {
    Clock { first: u32, every: Option<u32> },
    Cue(Cue),
}

impl<'a> Compiler<'a> {
    pub(super) fn scripts(&mut self, spec: &Spec, layout: &CourseLayout<'_>) -> Compiled<Scripts> {
        let mut scripts = Scripts::default();
        let root = self.root.clone();
        for (script, (key, spec)) in (0..).zip(root.items("scripts", &spec.scripts)) {
            let (start, by) = self.start(&spec.on, layout, &key.field("on"))?;
            let mut actions = Vec::new();
            let mut last_sent = None;
            for (key, action) in key.items("do", &spec.actions) {
                let mut action = self.action(action, layout, &key)?;
                match &mut action {
                    Action::Each(who, EntityAction::MoveTo(_)) => last_sent = *who,
                    Action::WaitForMovement(who) => *who = who.or(last_sent),
                    _ => {}
                }
                if let (
                    StartCondition::Clock { .. },
                    Action::Each(None, _) | Action::WaitForMovement(None),
                ) = (&start, action)
                {
                    let error = key.error("missing key `entity`");
                    return Err(error.with_help(
                        "no entity sets off a script that starts at a tick, so name one",
                    ));
                }
                actions.push(action);
            }
            scripts.list.push(Script { by, actions });
            match start {
                StartCondition::Clock { first, every } => {
                    scripts.timed.push(Timed { script, first, every })
                }
                StartCondition::Cue(cue) => scripts.by_cue.entry(cue).or_default().push(script),
            }
        }
        self.warn_of_unset_flags(&scripts);
        Ok(scripts)
    }

    /// Also returns who alone may set it off.
    fn start(
        &mut self,
        spec: &StartSpec,
        layout: &CourseLayout<'_>,
        key: &Key<'a>,
    ) -> Compiled<(StartCondition, Option<Selector>)> {
        let given = [
            ("tick", spec.tick.or(spec.every).is_some()),
            ("trigger", spec.trigger.is_some()),
            ("interact", spec.interact.is_some()),
            ("flag", spec.flag.is_some()),
            ("checkpoint", spec.checkpoint.is_some()),
            ("lap", spec.lap.is_some()),
            ("finish", spec.finish.is_some()),
        ];
        let help =
            "start on `tick`, `trigger`, `interact`, `flag`, `checkpoint`, `lap` or `finish`";
        let first = key.needs(given.iter().position(|(_, given)| *given), "in `on`", help)?;
        key.alone(given[first].0, &given[first + 1..])?;
        let value = key.field(given[first].0);
        let mut by = self.entity(spec.entity.as_deref(), key)?;
        let index = |who| if let Selector::One(member) = who { Some(member.index) } else { None };

        let cue = if let Some(name) = &spec.trigger {
            let who = self.of_kind(name, EntityKind::Trigger, &value)?;
            Cue::Trigger(who.group(), index(who))
        } else if let Some(name) = &spec.interact {
            let who = self.names.who(name, &self.groups, &value)?;
            Cue::Interact(who.group(), index(who))
        } else if let Some(name) = &spec.flag {
            Cue::Flag(self.names.flag(name, &value)?)
        } else if let Some(name) = &spec.checkpoint {
            Cue::Checkpoint(layout.find_on_course(name, &value)?)
        } else if let Some(which) = spec.lap.as_ref().or(spec.finish.as_ref()) {
            let mut lap = None;
            match which {
                Which::Any(true) => {}
                Which::Number(number @ 1..) if spec.lap.is_some() => lap = Some(*number),
                Which::Vehicle(name) if by.is_none() => {
                    by = Some(self.of_kind(name, EntityKind::Vehicle, &value)?)
                }
                _ => {
                    let error = value.error(format!("this `{}` can never happen", value.name()));
                    return Err(error.with_help(
                        "give true, a vehicle's name or, for `lap`, its number from 1",
                    ));
                }
            }
            if spec.lap.is_some() { Cue::Lap(lap) } else { Cue::Finish }
        } else {
            key.alone("tick", &[("entity", by.is_some())])?;
            let every = spec.every.map(|every| key.field("every").count(every, 1, limits::TICKS));
            let first = value.count(spec.tick.unwrap_or(0), 0, limits::TICKS)?;
            return Ok((StartCondition::Clock { first, every: every.transpose()? }, None));
        };
        Ok((StartCondition::Cue(cue), by))
    }

    fn action(
        &mut self,
        spec: &ActionSpec,
        layout: &CourseLayout<'_>,
        key: &Key<'a>,
    ) -> Compiled<Action> {
        let (entity, verb) = match spec {
            ActionSpec::SetFlag { flag } | ActionSpec::ClearFlag { flag } => {
                let set = matches!(spec, ActionSpec::SetFlag { .. });
                return Ok(Action::SetFlag(self.names.flag(flag, &key.field("flag"))?, set));
            }
            ActionSpec::Wait { seconds, ticks } => return self.wait(*seconds, *ticks, key),
            ActionSpec::WaitForMovement(EntitySpec { entity }) => {
                return Ok(Action::WaitForMovement(self.entity(entity.as_deref(), key)?));
            }
            ActionSpec::Spawn(spawn) => return self.spawn(spawn, key),
            ActionSpec::ChangeMap { file, spawn_waypoint, layers, tile_size, flip_y } => {
                let map = MapSpec {
                    file: Some(file.clone()),
                    layers: layers.clone(),
                    tile_size: *tile_size,
                    flip_y: *flip_y,
                };
                return self.change_map(map, spawn_waypoint, key);
            }
            ActionSpec::Hide(EntitySpec { entity }) => (entity, EntityAction::SetHidden(true)),
            ActionSpec::Show(EntitySpec { entity }) => (entity, EntityAction::SetHidden(false)),
            ActionSpec::Remove(EntitySpec { entity }) => (entity, EntityAction::Remove),
            ActionSpec::Resume(EntitySpec { entity }) => (entity, EntityAction::Resume),
            ActionSpec::SetUncollidable { entity, value } => {
                (entity, EntityAction::SetUncollidable(value.unwrap_or(true)))
            }
            ActionSpec::MoveTo { entity, waypoint } => (
                entity,
                EntityAction::MoveTo(self.names.waypoint(waypoint, &key.field("waypoint"))),
            ),
            ActionSpec::Teleport { entity, waypoint } => (
                entity,
                EntityAction::Teleport(self.names.waypoint(waypoint, &key.field("waypoint"))),
            ),
            ActionSpec::Interact { entity, reach } => (
                entity,
                EntityAction::Interact { reach: key.field("reach").not_negative(*reach)? as f32 },
            ),
            ActionSpec::ResetVehicle { entity, checkpoint } => {
                let find = |name| layout.find_on_course(name, &key.field("checkpoint"));
                (entity, EntityAction::Reset(checkpoint.as_deref().map(find).transpose()?))
            }
        };
        let who = self.entity(entity.as_deref(), key)?;
        if let Some(group) = who.map(|who| &self.groups[who.group() as usize])
            && let Some(reason) = verb.refusal(group)
        {
            return Err(key
                .field("entity")
                .error(format!("`{}` {reason}", group.name))
                .with_help("name another entity"));
        }
        Ok(Action::Each(who, verb))
    }

    fn wait(&self, seconds: Option<f64>, ticks: Option<u64>, key: &Key<'_>) -> Compiled<Action> {
        let Some(seconds) = seconds else {
            let ticks = key.needs(ticks, "`seconds` or `ticks`", "say how long to wait")?;
            return Ok(Action::Wait(key.field("ticks").count(ticks, 0, limits::TICKS)?));
        };
        key.alone("seconds", &[("ticks", ticks.is_some())])?;
        Ok(Action::Wait(whole_ticks(key.field("seconds").not_negative(seconds)?, self.tick_rate)))
    }

    fn spawn(&mut self, spec: &SpawnSpec, key: &Key<'a>) -> Compiled<Action> {
        let Some(&Selector::Group(number)) = self.names.entities.get(&spec.entity) else {
            let error = key.field("entity").error(format!("there is no group `{}`", spec.entity));
            return Err(
                error.with_help("name a group to add to, or give a `speed` to spawn new agents")
            );
        };
        let count = key.field("count").count(spec.count.unwrap_or(1), 0, limits::SPAWNED)?;
        let placement = self.placement(spec.at.as_ref(), spec.area.as_ref(), key)?;
        let group = &self.groups[number as usize];
        if matches!(group.control(), Some(Control::Recorded(_))) || group.followed(0).is_some() {
            key.alone(&group.name, &[("at", spec.at.is_some()), ("area", spec.area.is_some())])?;
        }
        let placement = if placement == Placement::Usual { group.placement } else { placement };
        Ok(Action::Spawn { group: number, count, placement })
    }

    fn change_map(&mut self, spec: MapSpec, spawn: &str, key: &Key<'a>) -> Compiled<Action> {
        // Never the first sheet, even for the same file: that one has the scenario's own routes too.
        let known = self.raw_maps.iter().skip(1).position(|raw_map| raw_map.spec == spec);
        if known.is_none() {
            if self.raw_maps.len() > limits::MAPS {
                let error = key.field("file").error("scripts change to too many different maps");
                return Err(error.with_help(format!("the limit is {}", limits::MAPS)));
            }
            self.raw_maps.push(RawMap::later(spec, key, &mut self.warnings)?);
        }
        let map = known.map_or(self.raw_maps.len() - 1, |later| later + 1);
        let key = key.field("spawn_waypoint");
        self.raw_maps[map].waypoints.get(spawn).map_err(|error| key.blame(error))?;
        Ok(Action::ChangeMap { map: map as u32, spawn: self.names.waypoint(spawn, &key) })
    }

    fn entity(&self, name: Option<&str>, key: &Key<'_>) -> Compiled<Option<Selector>> {
        name.map(|name| self.names.who(name, &self.groups, &key.field("entity"))).transpose()
    }

    fn of_kind(&self, name: &str, kind: EntityKind, key: &Key<'_>) -> Compiled<Selector> {
        let who = self.names.who(name, &self.groups, key)?;
        if self.groups[who.group() as usize].kind() == kind {
            return Ok(who);
        }
        let kind = kind.name();
        Err(key.error(format!("`{name}` is not a {kind}")).with_help(format!("name a {kind}")))
    }

    /// A flag needs no declaring, so this is all that catches a typo in one.
    fn warn_of_unset_flags(&mut self, scripts: &Scripts) {
        let mut unset = vec![true; self.names.flags.len()];
        for action in scripts.list.iter().flat_map(|script| &script.actions) {
            if let Action::SetFlag(flag, true) = *action {
                unset[flag as usize] = false;
            }
        }
        let names = self.names.flags.iter().zip(unset).filter(|(_, unset)| *unset);
        self.warnings
            .extend(names.map(|(name, _)| format!("no script ever sets the flag `{name}`")));
    }
}
