//! Agents, triggers and observers, and what every group has in common.

use std::collections::HashMap;

use glam::DVec3;

use super::drives::Drives;
use super::{Compiled, Compiler};
use crate::scenario::blueprint::{
    ActionSpec, AgentGroup, Corners, Key, ObserverSpec, Place, SpawnSpec, Spec, StatusSpec,
    TriggerSpec,
};
use crate::scenario::group::{EntityKind, Group, GroupKind, Placement, Selector};
use crate::scenario::limits;
use crate::scenario::random::RandomStream;
use crate::scenario::resolved::Observer;
use crate::scenario::space::{Bounds, Space};

impl<'a> Compiler<'a> {
    /// Adds every group, in id order.
    pub(super) fn add_groups(&mut self, spec: &Spec, drives: &Drives) -> Compiled<()> {
        let root = self.root.clone();
        for (key, agents) in root.items("agents", &spec.agents) {
            self.add_agents(agents, &key)?;
        }
        let vehicles = root.items("vehicles", &spec.vehicles);
        for ((key, vehicles), drives) in vehicles.zip(drives.by_group()) {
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
        let triggers = root.items("triggers", &spec.triggers);
        for (group, (key, triggers)) in (first_trigger..).zip(triggers) {
            let Some(name) = &triggers.follow else { continue };
            let target = self.followed(name, triggers.count.is_some(), &key.field("follow"))?;
            if let GroupKind::Trigger { follow, .. } = &mut self.groups[group].params {
                *follow = Some(target);
            }
        }
        Ok(())
    }

    pub(super) fn add_group(
        &mut self,
        status: StatusSpec<'_>,
        placement: Placement,
        params: GroupKind,
        member_names: Vec<String>,
        key: &Key<'a>,
    ) -> Compiled<()> {
        let count = status.count.unwrap_or(member_names.len().max(1) as u64);
        let count = key.field("count").count(count, 0, limits::ENTITIES)?;
        self.entities += u64::from(count);
        if self.entities > limits::ENTITIES {
            let cause = format!("{} entities in all are too many", self.entities);
            return key.fail(cause, &format!("the limit is {}", limits::ENTITIES));
        }
        if let (Placement::Waypoint(waypoint), 1..) = (placement, count) {
            let name = &self.names.waypoints.keys()[waypoint.index()];
            key.field("at").waypoint(name, &self.raw_maps[0].waypoints)?;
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
            params,
            rules: 0,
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
        let Some(at) = at else {
            let bounds = area.map(|area| key.field("area").bounds(area, waypoints));
            return Ok(bounds.transpose()?.map_or(Placement::Usual, Placement::Within));
        };
        key.excludes("at", &[("area", area.is_some())])?;
        let key = key.field("at");
        Ok(match at {
            Place::Waypoint(name) => Placement::Waypoint(self.names.waypoint(name, &key)),
            Place::Point(point) => Placement::Within(Bounds::around([key.point(point)?])),
        })
    }

    fn add_agents(&mut self, spec: &AgentGroup, key: &Key<'a>) -> Compiled<()> {
        let speed =
            key.needs(spec.speed, "`speed`", "give units a second, as in speed = [2, 5]")?;
        let params = GroupKind::Agent {
            speed: key.field("speed").amount(speed)?,
            hold: spec.hold.map(|hold| key.field("hold").amount(hold)).transpose()?,
            rest: key.field("rest").amount(spec.rest.unwrap_or(0.0.into()))?,
        };
        let placement = self.placement(spec.at.as_ref(), spec.area.as_ref(), key)?;
        self.add_group(spec.status(), placement, params, Vec::new(), key)?;
        self.groups.last_mut().expect("just added").rules = self.agent_rules.add(spec, key)?;
        Ok(())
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
            key.excludes("follow", &[("at", spec.at.is_some())])?;
            (Placement::Usual, self.relative_box(spec.area.as_ref(), spec.size.as_deref(), key)?)
        } else if let Some(size) = &spec.size {
            let help = "say where the trigger is, or in which area to scatter them";
            let has_place = spec.at.is_some() || spec.area.is_some();
            key.needs(has_place.then_some(()), "`at` or `area`", help)?;
            let placement = self.placement(spec.at.as_ref(), spec.area.as_ref(), key)?;
            (placement, key.field("size").centred(size)?)
        } else {
            let help = "give an `area`, or a `size` with `at` or `follow`";
            let corners = key.needs(spec.area.as_ref(), "`area`", help)?;
            key.excludes("area", &[("at", spec.at.is_some())])?;
            let bounds = key.field("area").bounds(corners, &self.raw_maps[0].waypoints)?;
            let region = key.field("area").region(corners, &self.raw_maps[0].waypoints)?;
            let middle = bounds.min.midpoint(bounds.max);
            (Placement::Within(Bounds::around([middle])), region.shifted(-middle))
        };
        let params = GroupKind::Trigger { area, follow: None };
        self.add_group(spec.status(), placement, params, Vec::new(), key)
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
            key.excludes("area", &[("size", spec.size.is_some())])?;
            let area = key.field("area").region(corners, &self.raw_maps[0].waypoints)?;
            return Ok(Observer { area: space.area(area.padded(margin)), follow: None });
        };
        let follow = self.followed(name, false, &key.field("follow"))?.member(0);
        let area = self.relative_box(spec.area.as_ref(), spec.size.as_deref(), key)?;
        Ok(Observer { area: area.padded(margin).as_area(), follow: Some(follow) })
    }

    /// The box of a following trigger or observer, relative to the followed entity.
    fn relative_box(
        &self,
        area: Option<&Corners>,
        size: Option<&[f64]>,
        key: &Key<'_>,
    ) -> Compiled<Bounds> {
        if let Some(corners) = area {
            key.excludes("area", &[("size", size.is_some())])?;
            return key.field("area").region(corners, &self.raw_maps[0].waypoints);
        }
        let size = key.needs(size, "`size`", "give its width and depth: size = [8, 6]")?;
        key.field("size").centred(size)
    }

    /// Resolves `follow` to one agent or vehicle. A group is allowed if there are `many` followers.
    fn followed(&self, name: &str, many: bool, key: &Key<'_>) -> Compiled<Selector> {
        let target = self.names.resolve(name, &self.groups, key)?;
        let group = &self.groups[target.group() as usize];
        if group.kind() == EntityKind::Trigger {
            return key.fail(format!("`{name}` is a trigger"), "follow an agent or a vehicle");
        }
        match target {
            Selector::Group(_) if group.count <= 1 && !(many && group.numbered) => {
                Ok(Selector::One(target.member(0)))
            }
            Selector::Group(_) if !many => {
                let help = format!("follow one of them, such as `{}`", group.member_name(0));
                key.fail(format!("`{name}` is a group of {}", group.count), &help)
            }
            _ => Ok(target),
        }
    }
}
