//! The phases of a tick, and what one tick cost and did.

use serde::Deserialize;

/// Defines [`Phase`] and [`TickStats`] from one list, which the CSV files and reports follow.
macro_rules! tick_stats {
    (
        phases { $($(#[$about:meta])* $phase:ident $name:literal $time:ident,)* }
        counts { $($(#[$meaning:meta])* $count:ident,)* }
    ) => {
        /// A timed part of a tick.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Phase { $($phase),* }

        /// One tick's timings and counts: a row of `ticks.csv`. Timings cover the simulation alone.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
        #[non_exhaustive]
        pub struct TickStats {
            /// The tick, from 0.
            pub tick: u32,
            /// The whole tick: the sum of the phases.
            pub total_ns: u64,
            $($(#[$about])* pub $time: u64,)*
            $($(#[$meaning])* pub $count: u64,)*
        }

        impl TickStats {
            /// Each phase's name and time, in the order in which they run.
            pub fn phases(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
                [$(($name, self.$time)),*].into_iter()
            }

            #[inline]
            pub(crate) fn time(&mut self, phase: Phase) -> &mut u64 {
                match phase { $(Phase::$phase => &mut self.$time),* }
            }

            /// Each field's name and value.
            pub(crate) fn fields(&self) -> Vec<(&'static str, u64)> {
                vec![
                    ("tick", self.tick.into()),
                    ("total_ns", self.total_ns),
                    $((stringify!($time), self.$time),)*
                    $((stringify!($count), self.$count),)*
                ]
            }

            /// Adds a later tick to a running total. `tick` becomes that tick's.
            pub(crate) fn add(&mut self, later: &Self) {
                self.tick = later.tick;
                self.total_ns += later.total_ns;
                $(self.$time += later.$time;)*
                $(self.$count += later.$count;)*
            }
        }
    };
}

// A field that a released `ticks.csv` lacks needs `#[serde(default)]`.
tick_stats! {
    phases {
        /// Running scripts.
        Script "script" script_ns,
        /// Testing observers' ranges and updating status.
        Status "status" status_ns,
        /// Releases and claims.
        Claim "claim" claim_ns,
        /// Searching for paths round walls.
        #[serde(default)]
        Path "path" path_ns,
        /// Moving agents.
        Patrol "patrol" patrol_ns,
        /// Moving vehicles.
        Drive "drive" drive_ns,
        /// Detecting checkpoints.
        Detect "detect" detect_ns,
        /// Detecting entries into triggers.
        Trigger "trigger" trigger_ns,
        /// Putting the tick's events in order and hashing them.
        Event "event" event_ns,
    }
    counts {
        /// Active entities of every kind.
        active,
        /// Agents still waiting after the tick's claims.
        waiting,
        /// Routes granted.
        grants,
        /// Claim attempts that had to wait or be made again because of another thread.
        conflicts,
        /// Checkpoints credited.
        checkpoints,
        /// Laps ended.
        #[serde(default)]
        laps,
        /// Triggers entered.
        triggers,
        /// Routes given up.
        #[serde(default)]
        releases,
        /// Entities that scripts made.
        #[serde(default)]
        spawns,
        /// Entities that became active, inactive or removed.
        #[serde(default)]
        status_changes,
        /// Nodes and waypoints reached.
        #[serde(default)]
        arrivals,
        /// Vehicles whose wheels were tested: for a plug-in, its calls of [`row`](crate::Sweeps::row).
        #[serde(default)]
        exact_tests,
        /// The processor time of the thread that ran the tick. Far less than `total_ns` means that it
        /// was paused or waiting. Only a [`Run`](crate::Run) on Unix measures it; elsewhere it is 0.
        #[serde(default)]
        cpu_ns,
        /// Paths that the pathfinder was asked for.
        #[serde(default)]
        searches,
    }
}

#[cfg(feature = "cli")]
impl TickStats {
    /// For how long the tick's thread was paused or waiting, if that was most of the tick.
    pub(crate) fn paused_ns(&self) -> Option<u64> {
        (1..self.total_ns / 2).contains(&self.cpu_ns).then(|| self.total_ns - self.cpu_ns)
    }

    pub(crate) fn longest_phase(&self) -> (&'static str, u64) {
        self.phases().max_by_key(|&(_, time)| time).unwrap_or_default()
    }

    /// What the phases did: each a phase, a count above 0, and what that counts.
    pub(crate) fn work(&self) -> impl Iterator<Item = (&'static str, u64, &'static str)> + use<> {
        let work = [
            ("script", self.spawns, "spawn"),
            ("status", self.status_changes, "status change"),
            ("claim", self.releases, "release"),
            ("claim", self.grants, "grant"),
            ("path", self.searches, "path"),
            ("patrol", self.arrivals, "arrival"),
            ("patrol", self.grants, "new route"),
            ("detect", self.exact_tests, "exact test"),
            ("detect", self.checkpoints, "credit"),
            ("trigger", self.triggers, "firing"),
        ];
        work.into_iter().filter(|&(_, count, _)| count > 0)
    }
}
