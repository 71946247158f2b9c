//! The parts of a scenario that a plug-in must know about.

use std::fmt;
use std::ops::{BitOr, BitOrAssign};

/// A set of features: those that a scenario uses, or that a plug-in supports. Join them with `|`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Features(u32);

impl Features {
    /// None of them.
    pub const NONE: Self = Self(0);
    /// A route has a `capacity` above 1.
    pub const CAPACITY: Self = Self(1);
    /// An agent `needs` tags.
    pub const TAGS: Self = Self(1 << 1);
    /// An agent has a `search_radius`.
    pub const SEARCH_RADIUS: Self = Self(1 << 2);
    /// An agent has a `priority` other than 0.
    pub const PRIORITY: Self = Self(1 << 3);
    /// An agent `preempts`.
    pub const PREEMPTION: Self = Self(1 << 4);
    /// The five above. It never grows: a later rule gets a constant of its own.
    pub const CLAIM_RULES: Self = Self((1 << 5) - 1);
    /// Walls cut some agents off from some routes: see [`Round::region`](crate::Round::region).
    pub const WALLS: Self = Self(1 << 5);
    /// For a detector: a gate is a rectangle. See [`Checkpoint`](crate::Checkpoint).
    pub const RECTANGLES: Self = Self(1 << 6);
    /// For a detector: a checkpoint is a box.
    pub const BOXES: Self = Self(1 << 7);
    /// The two above. It never grows: a later shape gets a constant of its own.
    pub const SHAPES: Self = Self(Self::RECTANGLES.0 | Self::BOXES.0);

    /// By bit: the constant, and the words for it in a message.
    const NAMES: [(&str, &str); 8] = [
        ("CAPACITY", "`capacity`"),
        ("TAGS", "`needs`"),
        ("SEARCH_RADIUS", "`search_radius`"),
        ("PRIORITY", "`priority`"),
        ("PREEMPTION", "`preempts`"),
        ("WALLS", "`walls`"),
        ("RECTANGLES", "rectangular gates (`size`)"),
        ("BOXES", "boxes (`area`)"),
    ];

    /// Whether every feature of `other` is among these.
    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub(crate) fn bits(self) -> u32 {
        self.0
    }

    /// Drops the bits of features that are unknown here.
    pub(crate) fn from_bits(bits: u32) -> Self {
        Self(bits & ((1 << Self::NAMES.len()) - 1))
    }

    pub(crate) fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::NONE }
    }

    pub(crate) fn among(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Each of them alone.
    pub(crate) fn each(self) -> impl Iterator<Item = Self> {
        (0..Self::NAMES.len()).map(|bit| Self(1 << bit)).filter(move |&it| self.contains(it))
    }

    /// The scenario keys that use them, for a message.
    pub(crate) fn keys(self) -> String {
        Vec::from_iter(self.names().map(|(_, words)| words)).join(", ")
    }

    fn names(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.each().map(|it| Self::NAMES[it.0.ilog2() as usize])
    }
}

impl BitOr for Features {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Features {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl fmt::Debug for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Vec::from_iter(self.names().map(|(name, _)| format!("Features::{name}")));
        f.write_str(&if names.is_empty() { "Features::NONE".into() } else { names.join(" | ") })
    }
}
