//! The names of entities, flags and waypoints.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::Compiled;
use super::raw_map::RawMap;
use crate::model::{WaypointId, suggest};
use crate::scenario::blueprint::Key;
use crate::scenario::group::{Group, Member, Selector, split_numbered};
use crate::scenario::waypoints::Waypoints;

#[derive(Default)]
pub(super) struct Names<'a> {
    /// Every group, and every member that has a name of its own.
    pub entities: HashMap<String, Selector>,
    /// The groups that scripts add to, for which any member index is valid.
    pub spawnable: HashSet<u32>,
    pub flags: IndexSet<String>,
    /// Each waypoint name in use, with its first use.
    pub waypoints: IndexMap<String, Key<'a>>,
}

impl<'a> Names<'a> {
    pub fn declare(&mut self, number: u32, group: &Group, key: &Key<'_>) -> Compiled<()> {
        let members = (0..).zip(&group.member_names);
        let members =
            members.map(|(index, name)| (name, Selector::One(Member { group: number, index })));
        for (name, selector) in [(&group.name, Selector::Group(number))].into_iter().chain(members)
        {
            if self.entities.insert(name.clone(), selector).is_some() {
                return clash(key, name);
            }
        }
        Ok(())
    }

    /// Refuses an entity named `guard#1` beside a group `guard` that has a member of that name.
    pub fn check_numbered(&self, groups: &[Group], keys: &[Key<'_>]) -> Compiled<()> {
        for (group, key) in groups.iter().zip(keys) {
            for name in [&group.name].into_iter().chain(&group.member_names) {
                if self.numbered(name, groups).is_some() {
                    return clash(key, name);
                }
            }
        }
        Ok(())
    }

    /// Resolves the name of an entity or of a whole group.
    pub fn resolve(&self, name: &str, groups: &[Group], key: &Key<'_>) -> Compiled<Selector> {
        let found = self.entities.get(name).copied();
        if let Some(selector) = found.or_else(|| self.numbered(name, groups).map(Selector::One)) {
            return Ok(selector);
        }
        let stem = split_numbered(name).and_then(|(stem, _)| self.entities.get(stem));
        let help = match stem.map(|selector| &groups[selector.group() as usize]) {
            Some(group) => format!("`{}` has {} members, numbered from 0", group.name, group.count),
            None => suggest(name, groups.iter().map(|group| group.name.as_str())),
        };
        key.fail(format!("there is no entity `{name}`"), &help)
    }

    fn numbered(&self, name: &str, groups: &[Group]) -> Option<Member> {
        let (stem, index) = split_numbered(name)?;
        let &Selector::Group(number) = self.entities.get(stem)? else { return None };
        let group = &groups[number as usize];
        let exists = index < group.count || self.spawnable.contains(&number);
        (exists && group.member_name(index) == name).then_some(Member { group: number, index })
    }

    pub fn flag(&mut self, name: &str, key: &Key<'_>) -> Compiled<u32> {
        Ok(self.flags.insert_full(key.not_empty(name)?.into()).0 as u32)
    }

    /// The id of a waypoint name. [`Self::check_waypoints`] checks the name once every map is read.
    pub fn waypoint(&mut self, name: &str, key: &Key<'a>) -> WaypointId {
        let entry = self.waypoints.entry(name.into());
        let id = WaypointId(entry.index() as u32);
        entry.or_insert_with(|| key.clone());
        id
    }

    /// Each name in use must be on some map, and on no map twice.
    pub fn check_waypoints(&self, raw_maps: &[RawMap]) -> Compiled<()> {
        for (name, key) in &self.waypoints {
            let maps = raw_maps.iter().map(|raw_map| &raw_map.waypoints);
            let most = maps.clone().max_by_key(|waypoints| waypoints.count(name));
            let Some(waypoints) = most.filter(|waypoints| waypoints.count(name) > 0) else {
                let help = suggest(name, maps.flat_map(Waypoints::all).map(|it| it.name.as_str()));
                return key.fail(format!("there is no waypoint `{name}`"), &help);
            };
            key.waypoint(name, waypoints)?;
        }
        Ok(())
    }
}

fn clash(key: &Key<'_>, name: &str) -> Compiled<()> {
    key.field("name").fail(format!("two entities are named `{name}`"), "rename one")
}
