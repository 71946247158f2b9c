//! The situations that the rules and the plug-in traits tell apart, which `stress` sets out to reach.

#![cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only reports read all of it"))]

use super::stress::PlugInKind;

macro_rules! situations {
    ($($kind:ident { $($situation:ident: $text:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Situation {
            $($($situation,)*)*
        }

        $(const $kind: &[(Situation, &str)] = &[$((Situation::$situation, $text),)*];)*
    };
}

impl Situation {
    /// Each with the words for it. `with_rules` adds those that need a feature.
    pub fn all(kind: PlugInKind, with_rules: bool) -> Vec<(Self, &'static str)> {
        match kind {
            PlugInKind::Claims => [CLAIMS, if with_rules { RULES } else { &[] }].concat(),
            PlugInKind::Detector => [DETECTOR, if with_rules { SHAPES } else { &[] }].concat(),
            PlugInKind::Pathfinder => PATHFINDER.into(),
        }
    }
}

situations! {
    CLAIMS {
        TooFewRoutes: "too few routes",
        NoFreeRoute: "no free route",
        Regrant: "release and grant in one tick",
        RouteTie: "tied routes",
        NodeTie: "tied nodes",
        OnNode: "agent on a node",
        Post: "one-node route",
        RoundNumbers: "round coordinates",
        NegativePosition: "negative coordinates",
        FarPosition: "far-off coordinates",
        Heights: "heights",
        OutsideMap: "agent outside the map",
        HolderHidden: "holder hidden",
        HolderRemoved: "holder removed",
        HolderSentAway: "holder sent away",
        AgentSpawned: "spawn",
        LargerMap: "change to a larger map",
        SmallerMap: "to a smaller map",
        EmptyMap: "to an empty map",
        ResumeWithHolders: "resume with routes held",
        HighRoute: "2¹⁶ routes",
        HighNode: "2¹⁶ nodes in a route",
        HighAgent: "2¹⁶ agents",
        LongQueue: "2¹⁶ waiters",
        ManyGrants: "2¹⁶ grants",
        ManyGrantsInTick: "2¹⁶ grants in a tick",
        LongRun: "2¹⁶ ticks",
        LongWait: "2¹⁶ ticks of waiting",
    }
    RULES {
        SharedRoute: "shared route",
        SeveralNeeds: "several needs",
        HighTag: "64 tags",
        RadiusEdge: "node on a radius's edge",
        NothingOpen: "waiter with nothing open",
        WaiterMoved: "waiter teleported",
        Overtaking: "priority before a longer wait",
        Preemption: "preemption",
        ChoiceOfVictim: "choice of victim",
        WalledOff: "route behind a wall",
    }
    DETECTOR {
        InsideSphere: "just inside a sphere",
        OutsideSphere: "just outside a sphere",
        TouchesSphere: "touching a sphere",
        InsideGate: "just inside a gate",
        OutsideGate: "just outside a gate",
        TouchesGate: "touching a gate's rim",
        EndsInPlane: "crossing on a tick's boundary",
        StartsInside: "starting inside",
        WrongWay: "wrong way",
        Shallow: "shallow crossing",
        WheelOnly: "wheel hits and centre misses",
        Standing: "standing",
        Creeping: "creeping",
        Speeding: "over 10 radii a tick",
        Spinning: "turning on the spot",
        Reversing: "reversing",
        Tilted: "tilted",
        LargeVehicle: "vehicle larger than the checkpoint",
        FarCheckpoint: "far-off coordinates",
        Fork: "fork",
        Overlap: "two branches hit",
        SeveralCredits: "several credits in a tick",
        RollingStart: "rolling start",
        Lap: "lap",
        Finish: "finish",
        Teleport: "teleport",
        Reset: "reset",
        VehicleSpawned: "spawn",
        HighVehicle: "2¹⁶ vehicles",
    }
    SHAPES {
        InsideBox: "just inside a box",
        OutsideBox: "just outside a box",
        TouchesBox: "touching a box",
        EndlessBox: "box of any height",
        InsideRectangle: "just inside a rectangle",
        OutsideRectangle: "just outside a rectangle",
        TouchesRectangle: "touching a rectangle's edge",
    }
    PATHFINDER {
        NextCell: "goal in the next cell",
        PastCorner: "goal past a corner",
        BetweenCorners: "goal between two corners",
        LongDetour: "long detour",
        NoWay: "no way",
        GridCorner: "last cell of the grid",
        OneCellWide: "grid one cell wide",
        FourMoves: "4 moves",
        Crowd: "crowd",
        CrowdCutOff: "crowd partly cut off",
        SameSizeWalls: "change to walls of the same size",
        OtherSizeWalls: "of another size",
        SearchAfterResume: "resume",
        ManyCells: "2¹⁶ cells",
        HighCell: "2¹⁶ cells on a side",
        LongPath: "2¹⁶ steps",
    }
}

/// A set of them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Situations(u128);

impl Situations {
    /// Those of a kind of plug-in whose words `is_named` accepts.
    pub fn named(kind: PlugInKind, is_named: impl Fn(&str) -> bool) -> Self {
        let mut named = Self::default();
        let all = Situation::all(kind, true).into_iter();
        all.filter(|(_, text)| is_named(text)).for_each(|(it, _)| named.insert(it));
        named
    }

    pub fn names(self, kind: PlugInKind) -> impl Iterator<Item = &'static str> {
        let all = Situation::all(kind, true).into_iter();
        all.filter_map(move |(it, text)| self.contains(it).then_some(text))
    }

    #[inline]
    pub fn insert(&mut self, situation: Situation) {
        self.0 |= 1 << situation as u32;
    }

    pub fn contains(self, situation: Situation) -> bool {
        self.0 & 1 << situation as u32 != 0
    }
}
