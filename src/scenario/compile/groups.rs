//! Agents, triggers and observers, and what every group has in common.

use std::collections::HashMap;

use glam::DVec3;

use super::drives::Drives;
use super::{Compiled, Compiler};
use crate::scenario::blueprint::{
    ActionSpec, AgentGroup, Corners, Key, ObserverSpec, Place, SpawnSpec, Spec, StatusSpec,
    TriggerSpec,
};
use crate::scenario::group::{EntityKind, Group, GroupKind, Member, Placement, Selector};
use crate::scenario::limits;
use crate::scenario::random::RandomStream;
use crate::scenario::resolved::Observer;
use crate::scenario::space::{Bounds, Space};

impl<'a> Compiler<'a> {
    /// In the order of their ids.
    pub(super) fn add_groups(&mut self, spec: &Spec, drives: &Drives) -> Compiled<()> {
        let root = self.root.clone();
        for (key, agents) in root.items("agents", &spec.agents) {
            self.add_agents(agents, &key)?;
        }
        for ((key, vehicles), drives) in
            root.items("vehicles", &spec.vehicles).zip(drives.by_group())
        {
            self.add_vehicles(vehicles, spec, drives, &key)?;
        }
        let first_trigger = self.groups.len();
        for (key, triggers) in root.items("triggers", &spec.triggers) {
            self.add_triggers(triggers, &key)?;
        }
        let mut spawned = HashMap::new();
        for (key, script) in root.items("scripts", &spec.scripts) {
            for (key, action) in key.items("do", &script.actions) {
                if let ActionSpec::Spawn(spawn) = action {
                    self.add_spawned(spawn, &key, &mut spawned)?;
                }
            }
        }
        self.names.check_numbered(&self.groups, &self.group_keys)?;
        // Last, since a trigger may follow what a script spawns.
        for (group, (key, triggers)) in
            (first_trigger..).zip(root.items("triggers", &spec.triggers))
        {
            let Some(name) = &triggers.follow else { continue };
            let who = self.followed(name, triggers.count.is_some(), &key.field("follow"))?;
            if let GroupKind::Trigger { follow, .. } = &mut self.groups[group].traits {
                *follow = Some(who);
            }
        }
        Ok(())
    }

    pub(super) fn add_group(
        &mut self,
        status: StatusSpec<'_>,
        placement: Placement,
        traits: GroupKind,
        member_names: Vec<String>,
        key: &Key<'a>,
    ) -> Compiled<()> {
        let count = status.count.unwrap_or(member_names.len().max(1) as u64);
        let count = key.field("count").count(count, 0, limits::ENTITIES)?;
        self.entities += u64::from(count);
        if self.entities > limits::ENTITIES {
            let error = key.error(format!("{} entities in all are too many", self.entities));
            return Err(error.with_help(format!("the limit is {}", limits::ENTITIES)));
        }
        if let (Placement::Waypoint(waypoint), 1..) = (placement, count) {
            let name = &self.names.waypoints.keys()[waypoint.index()];
            self.raw_maps[0].waypoints.get(name).map_err(|error| key.field("at").blame(error))?;
        }
        let flag = |name| self.names.flag(name, &key.field("existence_flag"));
        let group = Group {
            existence_flag: status.existence_flag.map(flag).transpose()?,
            name: key.field("name").not_empty(status.name)?.into(),
            count,
            numbered: status.count.is_some(),
            member_names,
            salt: RandomStream::salt(self.seed, "group", status.name),
            placement,
            traits,
            hidden: status.hidden,
            uncollidable: status.uncollidable,
            always_active: status.always_active,
        };
        self.names.declare(self.groups.len() as u32, &group, key)?;
        self.groups.push(group);
        self.group_keys.push(key.clone());
        Ok(())
    }

    pub(super) fn placement(
        &mut self,
        at: Option<&Place>,
        area: Option<&Corners>,
        key: &Key<'a>,
    ) -> Compiled<Placement> {
        let waypoints = &self.raw_maps[0].waypoints;
        if at.is_some() {
            key.alone("at", &[("area", area.is_some())])?;
        }
        Ok(match (at, area) {
            (Some(Place::Waypoint(name)), _) => {
                Placement::Waypoint(self.names.waypoint(name, &key.field("at")))
            }
            (Some(at), _) => {
                Placement::Within(Bounds::around([key.field("at").place(at, waypoints)?]))
            }
            (None, Some(area)) => Placement::Within(key.field("area").ground(area, waypoints)?),
            (None, None) => Placement::Usual,
        })
    }

    fn add_agents(&mut self, spec: &AgentGroup, key: &Key<'a>) -> Compiled<()> {
        let speed =
            key.needs(spec.speed, "`speed`", "give units a second, as in speed = [2, 5]")?;
        let traits = GroupKind::Agent {
            speed: key.field("speed").amount(speed)?,
            hold: spec.hold.map(|hold| key.field("hold").amount(hold)).transpose()?,
            rest: key.field("rest").amount(spec.rest.unwrap_or(0.0.into()))?,
        };
        let placement = self.placement(spec.at.as_ref(), spec.area.as_ref(), key)?;
        self.add_group(spec.status(), placement, traits, Vec::new(), key)
    }

    /// A `spawn` with a `speed` defines a group, which has no member at the start.
    fn add_spawned(
        &mut self,
        spec: &SpawnSpec,
        key: &Key<'a>,
        defined: &mut HashMap<String, AgentGroup>,
    ) -> Compiled<()> {
        let SpawnSpec { speed, hold, rest, .. } = *spec;
        let agents =
            AgentGroup { name: spec.entity.clone(), speed, hold, rest, ..AgentGroup::default() };
        if (speed, hold, rest) != (None, None, None) && defined.get(&spec.entity) != Some(&agents) {
            self.add_agents(&AgentGroup { count: Some(0), ..agents.clone() }, key)?;
            self.groups.last_mut().expect("just added").numbered = spec.count.is_some();
            defined.insert(spec.entity.clone(), agents);
        }
        if let Some(&Selector::Group(group)) = self.names.entities.get(&spec.entity) {
            self.names.spawnable.insert(group);
        }
        Ok(())
    }

    fn add_triggers(&mut self, spec: &TriggerSpec, key: &Key<'a>) -> Compiled<()> {
        let (placement, area) = if spec.follow.is_some() {
            key.alone("follow", &[("at", spec.at.is_some())])?;
            (Placement::Usual, self.around_followed(spec.area.as_ref(), spec.size.as_deref(), key)?)
        } else if let Some(size) = &spec.size {
            let help = "say where the trigger is, or in which area to scatter them";
            key.needs(
                spec.at.as_ref().map(drop).or(spec.area.as_ref().map(drop)),
                "`at` or `area`",
                help,
            )?;
            (
                self.placement(spec.at.as_ref(), spec.area.as_ref(), key)?,
                key.field("size").sized(size)?,
            )
        } else {
            let help = "give an `area`, or a `size` with `at` or `follow`";
            let corners = key.needs(spec.area.as_ref(), "`area`", help)?;
            key.alone("area", &[("at", spec.at.is_some())])?;
            let ground = key.field("area").ground(corners, &self.raw_maps[0].waypoints)?;
            let region = key.field("area").region(corners, &self.raw_maps[0].waypoints)?;
            let middle = ground.min.midpoint(ground.max);
            (Placement::Within(Bounds::around([middle])), region.shifted(-middle))
        };
        self.add_group(
            spec.status(),
            placement,
            GroupKind::Trigger { area, follow: None },
            Vec::new(),
            key,
        )
    }

    pub(super) fn observers(&self, spec: &Spec, space: &Space) -> Compiled<Vec<Observer>> {
        let observers = self.root.items("observers", &spec.observers);
        observers.map(|(key, observer)| self.observer(observer, space, &key)).collect()
    }

    fn observer(&self, spec: &ObserverSpec, space: &Space, key: &Key<'_>) -> Compiled<Observer> {
        let margin = DVec3::splat(key.field("margin").not_negative(spec.margin.unwrap_or(0.0))?);
        let Some(name) = &spec.follow else {
            let corners =
                key.needs(spec.area.as_ref(), "`area`", "give an `area`, or `follow` and `size`")?;
            key.alone("area", &[("size", spec.size.is_some())])?;
            let area = key.field("area").region(corners, &self.raw_maps[0].waypoints)?;
            return Ok(Observer { area: space.area(area.padded(margin)), follow: None });
        };
        let follow = match self.followed(name, false, &key.field("follow"))? {
            Selector::One(member) => member,
            Selector::Group(group) => Member { group, index: 0 },
        };
        let area = self.around_followed(spec.area.as_ref(), spec.size.as_deref(), key)?;
        Ok(Observer { area: area.padded(margin).as_area(), follow: Some(follow) })
    }

    /// The box that goes with a followed entity, relative to it.
    fn around_followed(
        &self,
        area: Option<&Corners>,
        size: Option<&[f64]>,
        key: &Key<'_>,
    ) -> Compiled<Bounds> {
        if let Some(corners) = area {
            key.alone("area", &[("size", size.is_some())])?;
            return key.field("area").region(corners, &self.raw_maps[0].waypoints);
        }
        key.field("size").sized(key.needs(
            size,
            "`size`",
            "give its width and depth: size = [8, 6]",
        )?)
    }

    /// One agent or vehicle, or a group of them if there are `many` followers to go round.
    fn followed(&self, name: &str, many: bool, key: &Key<'_>) -> Compiled<Selector> {
        let who = self.names.who(name, &self.groups, key)?;
        let group = &self.groups[who.group() as usize];
        if group.kind() == EntityKind::Trigger {
            let error = key.error(format!("`{name}` is a trigger"));
            return Err(error.with_help("follow an agent or a vehicle"));
        }
        match who {
            Selector::Group(number) if group.count <= 1 && !(many && group.numbered) => {
                Ok(Selector::One(Member { group: number, index: 0 }))
            }
            Selector::Group(_) if !many => {
                let error = key.error(format!("`{name}` is a group of {}", group.count));
                Err(error
                    .with_help(format!("follow one of them, such as `{}`", group.member_name(0))))
            }
            _ => Ok(who),
        }
    }
}
