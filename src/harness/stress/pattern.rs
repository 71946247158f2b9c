//! The families of scenarios that a campaign runs.

use super::claims::contention::Contention;
use crate::results::PlugInKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pattern {
    Mixed,
    Sizes,
    Rules,
    Colony,
    /// One large scenario, which is timed for the ranking.
    Contention(Contention),
    Grazes,
    Edges,
    Forks,
    Laps,
    Fleet,
}

impl Pattern {
    /// `scarce` is first: starvation is reported as such only when waiters outnumber the routes.
    /// Small cases come next, since their failures shrink best.
    pub const ALL: [Self; 18] = {
        use Contention::*;
        let on = Self::Contention;
        [
            on(Scarce),
            Self::Mixed,
            Self::Sizes,
            Self::Rules,
            Self::Colony,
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
        ]
    };

    pub fn name(self) -> &'static str {
        self.describe().0
    }

    pub fn kind(self) -> PlugInKind {
        match self {
            Self::Mixed | Self::Sizes | Self::Rules | Self::Colony | Self::Contention(_) => {
                PlugInKind::Claims
            }
            Self::Grazes | Self::Edges | Self::Forks | Self::Laps | Self::Fleet => {
                PlugInKind::Detector
            }
        }
    }

    /// Whether it is only for a strategy that supports some claim rule.
    pub fn has_rules(self) -> bool {
        matches!(self, Self::Rules | Self::Colony)
    }

    /// Its name, and a line for `--help`.
    fn describe(self) -> (&'static str, &'static str) {
        use Contention::*;
        match self {
            Self::Mixed => ("mixed", "Many small worlds: ties, odd coordinates, scripts, resumes"),
            Self::Sizes => ("sizes", "Counts of everything round the powers of two, past 65,536"),
            Self::Rules => ("rules", "As `mixed`, with the claim rules that the strategy supports"),
            Self::Colony => ("colony", "Hundreds of agents in trades, under those rules"),
            Self::Contention(Scarce) => ("scarce", "100 agents a route"),
            Self::Contention(Spread) => ("spread", "Agents all over the map"),
            Self::Contention(Spawn) => ("spawn", "All at one point"),
            Self::Contention(Cluster) => ("cluster", "All in one small area"),
            Self::Contention(Zipf) => ("zipf", "At hot spots, a few of which draw most"),
            Self::Contention(Chain) => ("chain", "Each loser displaces the next"),
            Self::Contention(Herd) => ("herd", "All release in one tick"),
            Self::Contention(Churn) => ("churn", "Holders are hidden and removed"),
            Self::Contention(Swarm) => ("swarm", "The seed picks the whole configuration"),
            Self::Grazes => {
                ("grazes", "Detectors: wheels aimed just inside and just outside each edge")
            }
            Self::Edges => {
                ("edges", "Detectors: exact touches, and crossings on a tick's boundary")
            }
            Self::Forks => ("forks", "Detectors: branches, overlaps, many checkpoints in one tick"),
            Self::Laps => ("laps", "Detectors: whole races, with resets and teleports"),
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
