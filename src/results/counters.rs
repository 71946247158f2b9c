//! The plug-ins' own columns of `ticks.csv`.

use std::collections::VecDeque;

use crate::model::Error;
use crate::sim::Simulation;

const PREFIXES: [&str; 2] = ["claims_", "detector_"];

pub(super) struct CounterColumns {
    pub names: Vec<String>,
    /// The counts of the ticks that have run and are not yet written.
    pending: VecDeque<u64>,
}

impl CounterColumns {
    pub fn new(simulation: &Simulation) -> Result<Self, Error> {
        let mut names = Vec::new();
        for (prefix, declared) in PREFIXES.into_iter().zip(simulation.counter_names()) {
            for name in declared {
                let is_plain = name.chars().all(|it| it.is_alphanumeric() || it == '_');
                if !is_plain || name.is_empty() || names.contains(&format!("{prefix}{name}")) {
                    return Err(Error::PlugIn(format!(
                        "a plug-in has the counter {name:?}: give each a name of its own, made of \
                         letters, digits and `_`"
                    )));
                }
                names.push(format!("{prefix}{name}"));
            }
        }
        Ok(Self { names, pending: VecDeque::new() })
    }

    /// Notes the counts of the tick that has just run.
    pub fn note(&mut self, simulation: &Simulation) -> Result<(), Error> {
        let first = self.pending.len();
        self.pending.resize(first + self.names.len(), 0);
        for (prefix, counters) in PREFIXES.into_iter().zip(simulation.counters()) {
            for (name, count) in counters.iter() {
                let column = self.names.iter().position(|it| it.strip_prefix(prefix) == Some(name));
                let column = column.ok_or_else(|| {
                    Error::PlugIn(format!(
                        "in tick {}, a plug-in counted {name:?}, which its `counters` does not name",
                        simulation.tick() - 1
                    ))
                })?;
                self.pending[first + column] = count;
            }
        }
        Ok(())
    }

    /// The counts of the earliest tick that is not yet written.
    pub fn take(&mut self) -> impl Iterator<Item = u64> {
        self.pending.drain(..self.names.len())
    }
}
