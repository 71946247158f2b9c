//! Scripts, with every name resolved.

use std::collections::{BTreeMap, HashMap};

use super::group::{Control, Group, GroupKind, Member, Placement, Selector};
use super::roster::Roster;
use crate::model::{CheckpointId, EventKind, WaypointId};

#[derive(Debug, Default)]
pub(crate) struct Scripts {
    pub list: Vec<Script>,
    pub(super) by_cue: HashMap<Cue, Vec<u32>>,
    pub timed: Timetable,
}

#[derive(Debug)]
pub(crate) struct Script {
    /// If given, only these entities can start the script.
    pub by: Option<Selector>,
    pub actions: Vec<Action>,
}

/// A script that starts by the clock: in tick `first`, and then `every` so many ticks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timed {
    pub script: u32,
    pub first: u32,
    pub every: Option<u32>,
}

/// The timed scripts, by their period and by the remainder of their ticks. No period is 0.
#[derive(Debug, Default)]
pub(crate) struct Timetable(BTreeMap<u32, BTreeMap<u32, Vec<Timed>>>);

impl Timetable {
    pub fn add(&mut self, timed: Timed) {
        let period = timed.every.unwrap_or(0);
        let remainder = timed.first.checked_rem(period).unwrap_or(timed.first);
        self.0.entry(period).or_default().entry(remainder).or_default().push(timed);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Timed> {
        self.0.values().flat_map(BTreeMap::values).flatten()
    }

    /// In no order.
    pub fn starting_in(&self, tick: u32) -> impl Iterator<Item = u32> {
        let due = self.0.iter().filter_map(move |(&period, by_remainder)| {
            by_remainder.get(&tick.checked_rem(period).unwrap_or(tick))
        });
        due.flatten().filter(move |timed| timed.first <= tick).map(|timed| timed.script)
    }
}

/// Something that can start a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cue {
    /// A trigger of this group fired: the one with this index, or any.
    Trigger(u32, Option<u32>),
    /// An entity of this group was interacted with: the one with this index, or any.
    Interact(u32, Option<u32>),
    /// This flag went from clear to set.
    Flag(u32),
    Checkpoint(CheckpointId),
    /// This lap ended, or any.
    Lap(Option<u32>),
    Finish,
}

impl Cue {
    /// The cue that an event gives, if any.
    pub fn of(event: EventKind, roster: &Roster) -> Option<Self> {
        let for_member = |id, cue: fn(u32, Option<u32>) -> Self| {
            let member = roster.member(id);
            cue(member.group, Some(member.index))
        };
        Some(match event {
            EventKind::Trigger(trigger) => for_member(trigger, Self::Trigger),
            EventKind::Interact(other) => for_member(other, Self::Interact),
            EventKind::Checkpoint { checkpoint, .. } => Self::Checkpoint(checkpoint),
            EventKind::Lap { lap, .. } => Self::Lap(Some(lap)),
            EventKind::Finish(_) => Self::Finish,
            _ => return None,
        })
    }

    /// The wildcard form of this cue: any member of the group, or any lap.
    fn wildcard(self) -> Option<Self> {
        match self {
            Self::Trigger(group, Some(_)) => Some(Self::Trigger(group, None)),
            Self::Interact(group, Some(_)) => Some(Self::Interact(group, None)),
            Self::Lap(Some(_)) => Some(Self::Lap(None)),
            _ => None,
        }
    }
}

impl Scripts {
    /// The scripts that `cue` starts when it comes from `subject`.
    pub fn cued_by(&self, cue: Cue, subject: Option<Member>) -> impl Iterator<Item = u32> {
        let cues = [Some(cue), cue.wildcard()].into_iter().flatten();
        let scripts = cues.filter_map(|cue| self.by_cue.get(&cue)).flatten().copied();
        scripts.filter(move |&script| {
            let by = self.list[script as usize].by;
            by.is_none_or(|by| subject.is_some_and(|subject| by.includes(subject)))
        })
    }

    /// The group, count and placement of every `spawn` action.
    pub fn spawns(&self) -> impl Iterator<Item = (u32, u32, Placement)> {
        self.list.iter().flat_map(|script| &script.actions).filter_map(|action| match *action {
            Action::Spawn { group, count, placement } => Some((group, count, placement)),
            _ => None,
        })
    }

    /// Whether any script waits for an event.
    pub fn has_cues(&self) -> bool {
        !self.by_cue.is_empty()
    }

    /// Whether an entity has an interact script.
    pub fn is_interactive(&self, Member { group, index }: Member) -> bool {
        [None, Some(index)].iter().any(|&it| self.by_cue.contains_key(&Cue::Interact(group, it)))
    }

    /// The entities that have an interact script, in no order and perhaps more than once.
    pub fn interactive(&self) -> impl Iterator<Item = Selector> {
        self.by_cue.keys().filter_map(|&cue| match cue {
            Cue::Interact(group, None) => Some(Selector::Group(group)),
            Cue::Interact(group, Some(index)) => Some(Selector::One(Member { group, index })),
            _ => None,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    /// The flag, and its new value.
    SetFlag(u32, bool),
    /// In ticks.
    Wait(u32),
    /// `None` means the entity that started the script.
    WaitForMovement(Option<Selector>),
    /// Adds `count` members to a group.
    Spawn { group: u32, count: u32, placement: Placement },
    /// Switches to a map, and puts every agent at its waypoint `spawn`.
    ChangeMap { map: u32, spawn: WaypointId },
    /// Applied to each entity in id order. `None` means the entity that started the script.
    Each(Option<Selector>, EntityAction),
}

/// What a script can do to one entity.
#[derive(Clone, Copy, Debug)]
pub(crate) enum EntityAction {
    SetHidden(bool),
    SetUncollidable(bool),
    Remove,
    MoveTo(WaypointId),
    Resume,
    Teleport(WaypointId),
    Interact { reach: f32 },
    Reset(Option<CheckpointId>),
}

impl EntityAction {
    /// Why the action cannot apply to a member of `group`, worded to follow the member's name.
    pub fn refusal(self, group: &Group) -> Option<&'static str> {
        use EntityAction::{MoveTo, Reset, Resume, Teleport};
        let is_recorded = matches!(group.control(), Some(Control::Recorded(_)));
        Some(match (self, &group.params) {
            (MoveTo(_) | Teleport(_) | Reset(_), _) if is_recorded => {
                "is a recorded vehicle, and cannot be moved"
            }
            (MoveTo(_), GroupKind::Vehicle { control: Control::Caller, .. }) => {
                "has no built-in driver"
            }
            (Reset(_), GroupKind::Agent { .. } | GroupKind::Trigger { .. }) => "is not a vehicle",
            (MoveTo(_) | Resume, GroupKind::Trigger { .. }) => "is a trigger, and cannot walk",
            (Teleport(_), GroupKind::Trigger { follow: Some(_), .. }) => {
                "follows an entity, and cannot be moved"
            }
            _ => return None,
        })
    }
}
