//! The families of scenarios that a campaign runs.

use super::claims::contention::Contention;
use crate::model::Features;
use crate::results::PlugInKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pattern {
    Mixed,
    Sizes,
    Rules,
    Colony,
    Regions,
    /// One large scenario, which is timed for the ranking.
    Contention(Contention),
    Grazes,
    Edges,
    Forks,
    Laps,
    Fleet,
    Shapes,
    Grids,
    Crowds,
    Spans,
}

impl Pattern {
    /// `scarce` is first: starvation is reported as such only when waiters outnumber the routes.
    /// Small cases come next, since their failures shrink best.
    pub const ALL: [Self; 23] = {
        use Contention::*;
        let on = Self::Contention;
        [
            on(Scarce),
            Self::Mixed,
            Self::Sizes,
            Self::Rules,
            Self::Colony,
            Self::Regions,
            on(Spread),
            on(Spawn),
            on(Cluster),
            on(Zipf),
            on(Chain),
            on(Herd),
            on(Churn),
            on(Swarm),
            Self::Grazes,
            Self::Edges,
            Self::Forks,
            Self::Laps,
            Self::Fleet,
            Self::Shapes,
            Self::Grids,
            Self::Crowds,
            Self::Spans,
        ]
    };

    pub fn name(self) -> &'static str {
        self.describe().0
    }

    pub fn kind(self) -> PlugInKind {
        match self {
            Self::Mixed
            | Self::Sizes
            | Self::Rules
            | Self::Colony
            | Self::Regions
            | Self::Contention(_) => PlugInKind::Claims,
            Self::Grazes | Self::Edges | Self::Forks | Self::Laps | Self::Fleet | Self::Shapes => {
                PlugInKind::Detector
            }
            Self::Grids | Self::Crowds | Self::Spans => PlugInKind::Pathfinder,
        }
    }

    /// If there are any, it is only for a plug-in that supports one of them.
    pub fn features(self) -> Features {
        match self {
            Self::Rules | Self::Colony => Features::CLAIM_RULES,
            Self::Regions => Features::WALLS,
            Self::Shapes => Features::SHAPES,
            _ => Features::NONE,
        }
    }

    /// Its name, and a line for `--help` and the report.
    pub fn describe(self) -> (&'static str, &'static str) {
        use Contention::*;
        match self {
            Self::Mixed => ("mixed", "Many small worlds: ties, odd coordinates, scripts, resumes"),
            Self::Sizes => ("sizes", "Counts of everything round the powers of two, past 65,536"),
            Self::Rules => ("rules", "As `mixed`, with the claim rules that the strategy supports"),
            Self::Colony => ("colony", "Hundreds of agents in trades, under those rules"),
            Self::Regions => {
                ("regions", "Walls that cut agents off from routes, if it supports them")
            }
            Self::Contention(Scarce) => ("scarce", "100 agents a route"),
            Self::Contention(Spread) => ("spread", "Agents all over the map"),
            Self::Contention(Spawn) => ("spawn", "All agents stand at one point"),
            Self::Contention(Cluster) => ("cluster", "All agents stand in one small area"),
            Self::Contention(Zipf) => ("zipf", "Agents at hot spots, a few of which draw most"),
            Self::Contention(Chain) => {
                ("chain", "Each agent that loses a route displaces the next")
            }
            Self::Contention(Herd) => ("herd", "All agents release in one tick"),
            Self::Contention(Churn) => ("churn", "Holders are hidden and removed"),
            Self::Contention(Swarm) => ("swarm", "The seed picks the whole configuration"),
            Self::Grazes => {
                ("grazes", "Detectors: wheels aimed just inside and just outside each edge")
            }
            Self::Edges => {
                ("edges", "Detectors: exact touches, and crossings on a tick's boundary")
            }
            Self::Grids => {
                ("grids", "Pathfinders: small rooms, mazes and rubble; map changes, resumes")
            }
            Self::Crowds => (
                "crowds",
                "Pathfinders: hundreds sent to one goal; on INPUT's walls, if it has any",
            ),
            Self::Spans => {
                ("spans", "Pathfinders: sides and lengths round the powers of two, past 65,536")
            }
            Self::Forks => ("forks", "Detectors: branches, overlaps, many checkpoints in one tick"),
            Self::Laps => ("laps", "Detectors: whole races, with resets and teleports"),
            Self::Shapes => {
                ("shapes", "Detectors: those cases with boxes and rectangles, if it supports them")
            }
            Self::Fleet => {
                ("fleet", "Detectors: vehicle counts round the powers of two, past 65,536")
            }
        }
    }
}

#[cfg(feature = "cli")]
impl clap::ValueEnum for Pattern {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        let (name, help) = self.describe();
        Some(clap::builder::PossibleValue::new(name).help(help))
    }
}
