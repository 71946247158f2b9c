//! Compiles scripts: their start conditions and their actions.

use super::course::CourseLayout;
use super::raw_map::RawMap;
use super::{Compiled, Compiler};
use crate::scenario::blueprint::{
    ActionSpec, ChangeMapSpec, EntitySpec, Key, MapSpec, SpawnSpec, Spec, StartSpec, Which,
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
                    Action::Each(target, EntityAction::MoveTo(_)) => last_sent = *target,
                    Action::WaitForMovement(target) => *target = target.or(last_sent),
                    _ => {}
                }
                let needs_subject =
                    matches!(action, Action::Each(None, _) | Action::WaitForMovement(None));
                if needs_subject && matches!(start, StartCondition::Clock { .. }) {
                    let help = "no entity sets off a script that starts at a tick, so name one";
                    return key.fail("missing key `entity`", help);
                }
                actions.push(action);
            }
            scripts.list.push(Script { by, actions });
            match start {
                StartCondition::Clock { first, every } => {
                    scripts.timed.add(Timed { script, first, every })
                }
                StartCondition::Cue(cue) => scripts.by_cue.entry(cue).or_default().push(script),
            }
        }
        self.warn_of_unset_flags(&scripts);
        Ok(scripts)
    }

    /// Also returns the entities that may start the script, if `on` restricts them.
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
        key.excludes(given[first].0, &given[first + 1..])?;
        let value = key.field(given[first].0);
        let mut by = self.entity(spec.entity.as_deref(), key)?;
        let index = |of| if let Selector::One(member) = of { Some(member.index) } else { None };

        let cue = if let Some(name) = &spec.trigger {
            let target = self.of_kind(name, EntityKind::Trigger, &value)?;
            Cue::Trigger(target.group(), index(target))
        } else if let Some(name) = &spec.interact {
            let target = self.names.resolve(name, &self.groups, &value)?;
            Cue::Interact(target.group(), index(target))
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
                    let help = "give true, a vehicle's name or, for `lap`, its number from 1";
                    return value.fail(format!("this `{}` can never happen", value.name()), help);
                }
            }
            if spec.lap.is_some() { Cue::Lap(lap) } else { Cue::Finish }
        } else {
            key.excludes("tick", &[("entity", by.is_some())])?;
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
        let mut waypoint_id = |name| self.names.waypoint(name, &key.field("waypoint"));
        let (entity, action) = match spec {
            ActionSpec::SetFlag { flag } | ActionSpec::ClearFlag { flag } => {
                let set = matches!(spec, ActionSpec::SetFlag { .. });
                return Ok(Action::SetFlag(self.names.flag(flag, &key.field("flag"))?, set));
            }
            ActionSpec::Wait { seconds, ticks } => return self.wait(*seconds, *ticks, key),
            ActionSpec::WaitForMovement(EntitySpec { entity }) => {
                return Ok(Action::WaitForMovement(self.entity(entity.as_deref(), key)?));
            }
            ActionSpec::Spawn(spawn) => return self.spawn(spawn, key),
            ActionSpec::ChangeMap(change) => return self.change_map(change, key),
            ActionSpec::Hide(EntitySpec { entity }) => (entity, EntityAction::SetHidden(true)),
            ActionSpec::Show(EntitySpec { entity }) => (entity, EntityAction::SetHidden(false)),
            ActionSpec::Remove(EntitySpec { entity }) => (entity, EntityAction::Remove),
            ActionSpec::Resume(EntitySpec { entity }) => (entity, EntityAction::Resume),
            ActionSpec::SetUncollidable { entity, value } => {
                (entity, EntityAction::SetUncollidable(value.unwrap_or(true)))
            }
            ActionSpec::MoveTo { entity, waypoint } => {
                (entity, EntityAction::MoveTo(waypoint_id(waypoint)))
            }
            ActionSpec::Teleport { entity, waypoint } => {
                (entity, EntityAction::Teleport(waypoint_id(waypoint)))
            }
            ActionSpec::Interact { entity, reach } => {
                let reach = key.field("reach").not_negative(*reach)? as f32;
                (entity, EntityAction::Interact { reach })
            }
            ActionSpec::ResetVehicle { entity, checkpoint } => {
                let find = |name| layout.find_on_course(name, &key.field("checkpoint"));
                (entity, EntityAction::Reset(checkpoint.as_deref().map(find).transpose()?))
            }
        };
        let target = self.entity(entity.as_deref(), key)?;
        if let Some(group) = target.map(|target| &self.groups[target.group() as usize])
            && let Some(reason) = action.refusal(group)
        {
            let cause = format!("`{}` {reason}", group.name);
            return key.field("entity").fail(cause, "name another entity");
        }
        Ok(Action::Each(target, action))
    }

    fn wait(&self, seconds: Option<f64>, ticks: Option<u64>, key: &Key<'_>) -> Compiled<Action> {
        let Some(seconds) = seconds else {
            let ticks = key.needs(ticks, "`seconds` or `ticks`", "say how long to wait")?;
            return Ok(Action::Wait(key.field("ticks").count(ticks, 0, limits::TICKS)?));
        };
        key.excludes("seconds", &[("ticks", ticks.is_some())])?;
        Ok(Action::Wait(whole_ticks(key.field("seconds").not_negative(seconds)?, self.tick_rate)))
    }

    fn spawn(&mut self, spec: &SpawnSpec, key: &Key<'a>) -> Compiled<Action> {
        let Some(&Selector::Group(number)) = self.names.entities.get(&spec.entity) else {
            let help = "name a group to add to, or give a `speed` to spawn new agents";
            return key.field("entity").fail(format!("there is no group `{}`", spec.entity), help);
        };
        let count = key.field("count").count(spec.count.unwrap_or(1), 0, limits::SPAWNED)?;
        let placement = self.placement(spec.at.as_ref(), spec.area.as_ref(), key)?;
        let group = &self.groups[number as usize];
        if matches!(group.control(), Some(Control::Recorded(_))) || group.followed(0).is_some() {
            key.excludes(&group.name, &[("at", spec.at.is_some()), ("area", spec.area.is_some())])?;
        }
        let placement = if placement == Placement::Usual { group.placement } else { placement };
        Ok(Action::Spawn { group: number, count, placement })
    }

    fn change_map(&mut self, change: &ChangeMapSpec, key: &Key<'a>) -> Compiled<Action> {
        let ChangeMapSpec { file, spawn_waypoint: spawn, layers, waypoints, routes, .. } = change;
        let ChangeMapSpec { tile_size, flip_y, properties, polylines, .. } = *change;
        let only_file = waypoints.is_empty() && routes.is_empty();
        if only_file {
            key.needs(file.as_ref(), "`file`", "name a map, or list its `waypoints` and `routes`")?;
        }
        let (file, layers) = (file.clone(), layers.clone());
        let spec = MapSpec { file, layers, tile_size, flip_y, properties, polylines };
        let settings = only_file.then(|| (spec.clone(), change.walls.clone()));
        let is_same = |raw_map: &RawMap| only_file && raw_map.only_file == settings;
        let known = self.raw_maps.iter().position(is_same);
        if known.is_none() {
            if self.raw_maps.len() > limits::MAPS {
                let help = format!("the limit is {}", limits::MAPS);
                return key.field("file").fail("scripts change to too many different maps", &help);
            }
            let raw_map = RawMap::later(&spec, change, key, self.plane, &mut self.warnings)?;
            self.raw_maps.push(RawMap { only_file: settings, ..raw_map });
        }
        let map = known.unwrap_or(self.raw_maps.len() - 1);
        let key = key.field("spawn_waypoint");
        key.waypoint(spawn, &self.raw_maps[map].waypoints)?;
        Ok(Action::ChangeMap { map: map as u32, spawn: self.names.waypoint(spawn, &key) })
    }

    fn entity(&self, name: Option<&str>, key: &Key<'_>) -> Compiled<Option<Selector>> {
        name.map(|name| self.names.resolve(name, &self.groups, &key.field("entity"))).transpose()
    }

    fn of_kind(&self, name: &str, kind: EntityKind, key: &Key<'_>) -> Compiled<Selector> {
        let target = self.names.resolve(name, &self.groups, key)?;
        if self.groups[target.group() as usize].kind() == kind {
            return Ok(target);
        }
        let kind = kind.name();
        key.fail(format!("`{name}` is not a {kind}"), &format!("name a {kind}"))
    }

    /// Flags are not declared, so only this warning catches a misspelt one.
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
