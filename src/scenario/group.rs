//! A group: entities that share one entry of the scenario and draw their own values from its seed.

use glam::{DVec3, Vec3};

use super::map::Map;
use super::random::RandomStream;
use super::recording::Recording;
use super::space::Bounds;
use crate::model::{BranchId, NEVER, Presence, Status, WaypointId};

/// The three kinds of entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EntityKind {
    /// Claims a route and walks it.
    Agent,
    /// Races through checkpoints.
    Vehicle,
    /// An area that fires when an agent or vehicle enters it.
    Trigger,
}

impl EntityKind {
    /// The word in the CSV files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Agent => "agent",
            Self::Vehicle => "vehicle",
            Self::Trigger => "trigger",
        }
    }
}

/// The `index`th entity of a group, whether or not it has been spawned yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Member {
    pub group: u32,
    pub index: u32,
}

/// The entities that a name stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Selector {
    Group(u32),
    One(Member),
}

impl Selector {
    pub fn group(self) -> u32 {
        match self {
            Self::Group(group) | Self::One(Member { group, .. }) => group,
        }
    }

    /// The one entity, or else the group's member at `index`.
    pub fn member(self, index: u32) -> Member {
        match self {
            Self::Group(group) => Member { group, index },
            Self::One(member) => member,
        }
    }

    pub fn includes(self, member: Member) -> bool {
        self == Self::Group(member.group) || self == Self::One(member)
    }
}

#[derive(Debug)]
pub(crate) struct Group {
    pub name: String,
    /// Members at the start of the run.
    pub count: u32,
    /// Whether the first member is `name#0` rather than `name`.
    pub(super) numbered: bool,
    /// The first members' own names, where a recording gave them some.
    pub(super) member_names: Vec<String>,
    pub(super) salt: u64,
    pub placement: Placement,
    pub params: GroupKind,
    /// For agents, an index into the scenario's `agent_rules`.
    pub rules: u32,
    pub hidden: bool,
    pub uncollidable: bool,
    pub always_active: bool,
    pub existence_flag: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Placement {
    /// Agents: anywhere among the map's routes. Vehicles: the course's start.
    Usual,
    /// Anywhere in a box, which may be a single point.
    Within(Bounds),
    Waypoint(WaypointId),
    /// The first member at this waypoint, and each other at the one after.
    Waypoints(WaypointId),
}

#[derive(Debug)]
pub(crate) enum GroupKind {
    /// Each as `[least, most]`, in units and seconds.
    Agent { speed: [f64; 2], hold: Option<[f64; 2]>, rest: [f64; 2] },
    Vehicle {
        wheels: [Vec3; 4],
        /// From the centre to the furthest wheel.
        reach: f32,
        control: Control,
    },
    /// `area` is relative to its place, or to the entity that it follows.
    Trigger { area: Bounds, follow: Option<Selector> },
}

#[derive(Debug)]
pub(crate) enum Control {
    /// `branches` has a list for each lap; the last serves for the laps after it.
    Driver { speed: [f64; 2], spread: f64, branches: Vec<Vec<BranchId>> },
    /// Member `i` plays recording `i`, wrapping round.
    Recorded(Vec<Recording>),
    /// An `external` vehicle: the library user supplies its poses.
    Caller,
}

/// One agent's own values. Durations are in ticks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AgentParams {
    pub speed: f32,
    pub hold: u32,
    pub rest: u32,
}

/// A member's random streams. They are separate, so that changing one key alters no other value.
#[derive(Clone, Copy)]
enum RandomUse {
    Place,
    Params,
    Forks,
}

impl Group {
    #[inline]
    pub fn kind(&self) -> EntityKind {
        match self.params {
            GroupKind::Agent { .. } => EntityKind::Agent,
            GroupKind::Vehicle { .. } => EntityKind::Vehicle,
            GroupKind::Trigger { .. } => EntityKind::Trigger,
        }
    }

    pub fn member_name(&self, index: u32) -> String {
        match self.member_names.get(index as usize) {
            Some(name) => name.clone(),
            None if index == 0 && !self.numbered => self.name.clone(),
            None => format!("{}#{index}", self.name),
        }
    }

    /// Each member's initial presence. `group` is this group's index.
    pub fn presence(&self, group: u32) -> Presence {
        let Self { hidden, uncollidable, .. } = *self;
        let status = Status::Active;
        Presence { group, status, hidden, uncollidable, removed: false, inactive_since: 0 }
    }

    /// Where a member starts, in the user's coordinates; `None` if the course decides.
    /// A waypoint must be on the map.
    pub fn start_position(&self, index: u32, placement: Placement, map: &Map) -> Option<DVec3> {
        let bounds = match placement {
            Placement::Usual if self.kind() == EntityKind::Agent => map.extent,
            Placement::Usual => return None,
            Placement::Within(bounds) => bounds,
            Placement::Waypoint(waypoint) => {
                return map.positions[waypoint.index()].map(|(at, _)| at);
            }
            Placement::Waypoints(first) => {
                return map.positions[first.index() + index as usize].map(|(at, _)| at);
            }
        };
        let mut stream = self.stream(RandomUse::Place, index);
        Some(match &map.walls {
            Some(walls) if self.kind() == EntityKind::Agent => walls.scatter(&mut stream, bounds),
            _ => stream.within(bounds.min, bounds.max),
        })
    }

    /// Only for a group of agents.
    pub fn agent(&self, index: u32, tick_rate: f64) -> AgentParams {
        let GroupKind::Agent { speed, hold, rest } = self.params else {
            unreachable!("not agents")
        };
        let mut stream = self.stream(RandomUse::Params, index);
        let speed = stream.between(speed) as f32;
        let mut ticks = |seconds| whole_ticks(stream.between(seconds), tick_rate);
        let rest = ticks(rest);
        let hold = hold.map_or(NEVER, |hold| ticks(hold).max(1));
        AgentParams { speed, hold, rest }
    }

    /// A built-in driver's speed, and how far its line lies off the centre.
    pub fn driver(&self, index: u32) -> Option<(f32, f32)> {
        let &Control::Driver { speed, spread, .. } = self.control()? else { return None };
        let mut stream = self.stream(RandomUse::Params, index);
        Some((stream.between(speed) as f32, stream.between([-spread, spread]) as f32))
    }

    /// The branches that the group's drivers prefer in the lap after `laps` whole ones.
    pub fn branches(&self, laps: u32) -> &[BranchId] {
        let Some(Control::Driver { branches, .. }) = self.control() else { return &[] };
        branches.get(laps as usize).or(branches.last()).map_or(&[], Vec::as_slice)
    }

    /// The random stream for one member's choice at one fork in one lap.
    pub fn fork_stream(&self, index: u32, laps: u32, node: u32) -> RandomStream {
        let salt = self.stream(RandomUse::Forks, index).next();
        RandomStream::new(salt, u64::from(laps) << 32 | u64::from(node))
    }

    pub fn recording(&self, index: u32) -> Option<&Recording> {
        let Control::Recorded(recordings) = self.control()? else { return None };
        Some(&recordings[index as usize % recordings.len()])
    }

    /// Only for a group of vehicles. Offsets from the centre: forward, left, up.
    #[inline]
    pub fn wheels(&self) -> &[Vec3; 4] {
        let GroupKind::Vehicle { wheels, .. } = &self.params else { unreachable!("not vehicles") };
        wheels
    }

    /// From a vehicle's centre to its furthest wheel.
    #[inline]
    pub fn reach(&self) -> f32 {
        if let GroupKind::Vehicle { reach, .. } = self.params { reach } else { 0.0 }
    }

    #[inline]
    pub fn control(&self) -> Option<&Control> {
        let GroupKind::Vehicle { control, .. } = &self.params else { return None };
        Some(control)
    }

    /// The entity that a trigger follows. If `follow` names a group, its member at the same index.
    pub fn followed(&self, index: u32) -> Option<Member> {
        Some(self.follows()?.member(index))
    }

    pub fn follows(&self) -> Option<Selector> {
        let GroupKind::Trigger { follow, .. } = self.params else { return None };
        follow
    }

    fn stream(&self, purpose: RandomUse, index: u32) -> RandomStream {
        RandomStream::new(self.salt, (purpose as u64) << 32 | u64::from(index))
    }
}

/// `guard#7` as `guard` and 7.
pub(super) fn split_numbered(name: &str) -> Option<(&str, u32)> {
    let (stem, digits) = name.rsplit_once('#')?;
    digits.parse().ok().filter(|index: &u32| index.to_string() == digits).map(|index| (stem, index))
}

/// A duration rounded to whole ticks. A very long one saturates to `NEVER`.
pub(super) fn whole_ticks(seconds: f64, tick_rate: f64) -> u32 {
    (seconds * tick_rate).round() as u32
}
