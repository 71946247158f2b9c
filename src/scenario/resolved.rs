//! The validated scenario.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::course::Course;
use super::group::{EntityKind, Group, GroupKind, Member, Selector, split_numbered};
use super::limits;
use super::map::Map;
use super::roster::Roster;
use super::script::Scripts;
use super::space::Space;
use super::waypoints::Waypoints;
use crate::model::{
    AgentRules, Area, BranchId, Checkpoint, CheckpointId, Features, InputError, RouteId, Subject,
    Tags, Volume, WaypointId, suggest,
};

/// A world that has been checked and can be simulated. It never changes.
///
/// Get one from [`Scenario::load`], or from a [`Blueprint`](crate::Blueprint) to build or adjust it
/// in code.
#[derive(Debug)]
pub struct Scenario {
    pub(crate) name: String,
    pub(crate) seed: u64,
    pub(crate) ticks: Option<u32>,
    pub(crate) tick_rate: f64,
    pub(crate) space: Space,
    /// The run starts on the first; scripts change to the others.
    pub(crate) maps: Vec<Map>,
    /// The waypoint names that groups and scripts use.
    pub(crate) waypoint_names: Vec<String>,
    /// Agents, vehicles, triggers, then the groups that only scripts make.
    pub(crate) groups: Vec<Group>,
    /// Each different one. It is never empty.
    pub(crate) agent_rules: Vec<AgentRules>,
    /// The name of each bit of a [`Tags`].
    pub(crate) needed_tags: Vec<String>,
    pub(crate) features: Features,
    pub(super) names: HashMap<String, Selector>,
    pub(crate) checkpoints: Vec<NamedCheckpoint>,
    pub(crate) course: Option<Course>,
    pub(crate) observers: Vec<Observer>,
    pub(crate) flag_names: Vec<String>,
    pub(crate) scripts: Scripts,
    /// Of a `.scen` file: the length that it gives for each agent's path, and its rounding error.
    pub(crate) known_lengths: Vec<[f64; 2]>,
    pub(crate) fingerprint: Fingerprint,
    /// Why `waybench run` refuses it, though it can be inspected and simulated.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only commands refuse"))]
    pub(super) refusal_to_run: Option<InputError>,
    pub(super) warnings: Vec<String>,
}

/// A hash of all that decides what happens in a scenario, except the number of ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fingerprint {
    /// What is written to files.
    pub whole: u64,
    /// What version 0.1 wrote, and the `compare` protocol sends. A few different scenarios share it.
    pub v1: u64,
}

impl Fingerprint {
    pub fn matches(self, stored: u64) -> bool {
        stored == self.whole || stored == self.v1
    }
}

#[derive(Debug)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only reports read all of it"))]
pub(crate) struct NamedCheckpoint {
    pub name: String,
    /// In the user's coordinates.
    pub at: DVec3,
    pub shape: Checkpoint,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Observer {
    /// With its margin. Relative to the entity that it follows, if there is one.
    pub area: Area,
    pub follow: Option<Member>,
}

impl Scenario {
    /// The scenario's `name`, or else its file's stem.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The seed from which every random value is drawn.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Ticks in a simulated second.
    pub fn tick_rate(&self) -> f64 {
        self.tick_rate
    }

    /// What was odd about the input, though not wrong.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Refuses a scenario in which, by some slip, nothing can happen. Its verdict would prove nothing.
    #[cfg(feature = "cli")]
    pub(crate) fn check_worth_running(&self) -> Result<(), InputError> {
        self.refusal_to_run.clone().map_or(Ok(()), Err)
    }

    /// What a plug-in must [support](crate::ClaimStrategy::supports) to run it.
    pub fn features(&self) -> Features {
        self.features | self.shapes()
    }

    /// The features that are for a detector. The field `features` has those for a claim strategy.
    pub(crate) fn shapes(&self) -> Features {
        let nodes = self.course.iter().flat_map(|course| &course.nodes);
        nodes.fold(Features::NONE, |all, node| all | node.checkpoint.feature())
    }

    /// The names of `tags`, for a message.
    pub(crate) fn tag_list(&self, tags: Tags) -> String {
        let own = (0..).zip(&self.needed_tags).filter(|(bit, _)| tags.contains(Tags(1 << bit)));
        Vec::from_iter(own.map(|(_, name)| format!("`{name}`"))).join(", ")
    }

    /// The waypoints of the first map.
    pub fn waypoints(&self) -> &Waypoints {
        &self.maps[0].waypoints
    }

    /// How many entities of a kind there are at the start.
    pub fn count(&self, kind: EntityKind) -> usize {
        let groups = self.groups.iter().filter(|group| group.kind() == kind);
        groups.map(|group| group.count as usize).sum()
    }

    /// Every route, of every map.
    pub fn routes(&self) -> impl ExactSizeIterator<Item = RouteId> + use<> {
        (0..self.maps.iter().map(|map| map.routes.len() as u32).sum()).map(RouteId)
    }

    /// A route's name.
    pub fn route_name(&self, route: RouteId) -> String {
        let (_, map, route) = self.locate(route);
        map.route_name(route as u32)
    }

    /// The number of the map that a route is on, the map, and the route's number there.
    pub(crate) fn locate(&self, route: RouteId) -> (usize, &Map, usize) {
        let number = self.maps.partition_point(|map| map.first_route <= route.0) - 1;
        let map = &self.maps[number];
        (number, map, (route.0 - map.first_route) as usize)
    }

    /// A checkpoint's name.
    pub fn checkpoint_name(&self, checkpoint: CheckpointId) -> &str {
        &self.checkpoints[checkpoint.index()].name
    }

    /// A branch's name.
    pub fn branch_name(&self, branch: BranchId) -> &str {
        &self.race().branch_names[branch.index()]
    }

    /// A waypoint's name.
    pub fn waypoint_name(&self, waypoint: WaypointId) -> &str {
        &self.waypoint_names[waypoint.index()]
    }

    /// The checkpoint of this name, if the race uses it.
    pub(crate) fn checkpoint_on_course(&self, name: &str) -> Result<CheckpointId, InputError> {
        let on_course = self.race().nodes[1..].iter().map(|node| node.checkpoint.id);
        find("the race has no checkpoint", name, on_course.map(|id| (id, self.checkpoint_name(id))))
    }

    pub(crate) fn branches_named(&self, names: &[&str]) -> Result<Vec<BranchId>, InputError> {
        let known = (0..).map(BranchId).zip(self.race().branch_names.iter().map(|it| &**it));
        names.iter().map(|name| find("there is no branch", name, known.clone())).collect()
    }

    /// Empty for a subject that has no name.
    pub(crate) fn subject_name(&self, roster: &Roster, subject: Subject) -> String {
        match subject {
            Subject::Nothing | Subject::Start => String::new(),
            Subject::Entity(id) => roster.name(&self.groups, id),
            Subject::Route(id) => self.route_name(id),
            Subject::Checkpoint(id) => self.checkpoint_name(id).into(),
            Subject::Branch(id) => self.branch_name(id).into(),
            Subject::Waypoint(id) => self.waypoint_name(id).into(),
        }
    }

    /// Only where there are vehicles: they cannot be defined without a race.
    #[inline]
    pub(crate) fn race(&self) -> &Course {
        self.course.as_ref().expect("vehicles have a race")
    }

    #[inline]
    pub(crate) fn group(&self, group: u32) -> &Group {
        &self.groups[group as usize]
    }

    /// The entities at the start.
    pub(crate) fn roster(&self) -> Roster {
        let mut roster = Roster::of(&self.groups, &[]);
        for (number, group) in (0..).zip(&self.groups) {
            roster.add(number, group.count);
        }
        roster
    }

    /// The member that has this name, whether or not it has been spawned.
    pub(crate) fn member_named(&self, name: &str) -> Option<Member> {
        let member = match self.names.get(name) {
            Some(selector) => selector.member(0),
            None => {
                let (stem, index) = split_numbered(name)?;
                Member { group: self.names.get(stem)?.group(), index }
            }
        };
        (self.group(member.group).member_name(member.index) == name).then_some(member)
    }

    /// The area of a trigger of `group` that is placed `at`, or that follows an entity.
    pub(crate) fn volume(&self, group: &Group, at: Option<DVec3>) -> Volume {
        let GroupKind::Trigger { area, follow } = group.params else {
            unreachable!("not triggers")
        };
        let fixed = at.filter(|_| follow.is_none());
        let area = fixed.map_or(area.as_area(), |at| self.space.area(area.shifted(at)));
        Volume { area, origin: Vec3::ZERO }
    }

    /// Every point that an agent or a built-in driver can head for.
    pub(crate) fn destinations(&self) -> impl Iterator<Item = Vec3> {
        let on_maps = self.maps.iter().flat_map(|map| {
            let waypoints = map.positions.iter().flatten().map(|&(_, at)| at);
            map.routes.all_nodes().iter().copied().chain(waypoints)
        });
        let line = self.course.iter().flat_map(|course| &course.line);
        on_maps.chain(line.flat_map(|point| [point.centre, point.at(-1.0), point.at(1.0)]))
    }

    pub(crate) fn has(&self, kind: EntityKind) -> bool {
        self.groups.iter().any(|group| group.kind() == kind)
    }

    pub(crate) fn has_walls(&self) -> bool {
        self.maps.iter().any(|map| map.grid.is_some())
    }

    /// Whether the run lasts until every agent has arrived, rather than a set number of ticks.
    pub(crate) fn ends_with_arrivals(&self) -> bool {
        self.ticks.is_none() && !self.known_lengths.is_empty()
    }

    /// Whether the run may end before [`Self::most_ticks`].
    pub(crate) fn ends_by_itself(&self) -> bool {
        self.ends_with_race() || self.ends_with_arrivals()
    }

    /// Whether the run lasts until its race is over, rather than a set number of ticks.
    pub(crate) fn ends_with_race(&self) -> bool {
        let can_end = self.course.as_ref().is_some_and(|course| course.laps > 0);
        self.ticks.is_none() && can_end && self.has(EntityKind::Vehicle)
    }

    /// The most ticks that the run can last.
    pub(crate) fn most_ticks(&self) -> u32 {
        let hour = (limits::RACE_SECONDS * self.tick_rate).ceil().min(limits::TICKS as f64) as u32;
        self.ticks.unwrap_or(if self.ends_by_itself() { hour } else { limits::DEFAULT_TICKS })
    }
}

fn find<'a, Id>(
    prefix: &str,
    name: &str,
    known: impl Iterator<Item = (Id, &'a str)> + Clone,
) -> Result<Id, InputError> {
    known.clone().find(|&(_, known)| known == name).map(|(id, _)| id).ok_or_else(|| {
        let help = suggest(name, known.map(|(_, name)| name));
        InputError::new(format!("{prefix} `{name}`")).with_help(help)
    })
}
