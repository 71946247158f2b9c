//! Makes a failing case small and plain, keeping each change after which it still fails.

use glam::DVec3;

use super::case::{Case, CaseAgent};

/// Changes that make a case easier to read, the most drastic of each kind first.
const SIMPLIFICATIONS: &[fn(&mut Case)] = &[
    |case| case.bounds = None,
    |case| each_agent(case, |agent| agent.absence = None),
    |case| each_agent(case, |agent| agent.speed = 0.0),
    |case| each_agent(case, |agent| agent.speed = agent.speed.round()),
    |case| each_agent(case, |agent| agent.rest = 0),
    |case| each_agent(case, |agent| agent.hold = 1),
    |case| case.routes.iter_mut().for_each(|(_, nodes)| nodes.truncate(1)),
    |case| case.routes.iter_mut().for_each(|(_, nodes)| nodes.truncate(2)),
    |case| round(case, 1.0),
    |case| round(case, 100.0),
];

/// `fails` gives the tick in which a case fails, if it does. `keep_going` is asked before each try.
pub(super) fn shrink(
    case: Case,
    fails: impl FnMut(&Case) -> Option<u32>,
    keep_going: impl Fn() -> bool,
) -> Case {
    let mut search = Search { case, fails, keep_going };
    loop {
        search.drop_unneeded();
        let simpler = SIMPLIFICATIONS.iter().filter(|change| search.try_change(change)).count();
        if simpler == 0 {
            return search.case;
        }
    }
}

struct Search<F, K> {
    case: Case,
    fails: F,
    keep_going: K,
}

impl<F: FnMut(&Case) -> Option<u32>, K: Fn() -> bool> Search<F, K> {
    /// Delta debugging. It alternates between routes and agents, because with fewer of one kind,
    /// more of the other can often be removed.
    fn drop_unneeded(&mut self) {
        let mut pieces = 2;
        while (self.keep_going)() {
            let dropped = self.drop_pieces(pieces, |case| &mut case.routes)
                | self.drop_pieces(pieces, |case| &mut case.agents);
            if dropped {
                pieces = (pieces / 2).max(2);
            } else if pieces < self.case.routes.len().max(self.case.agents.len()) {
                pieces *= 2;
            } else {
                return;
            }
        }
    }

    /// Works from the back, so that removing a piece does not shift those still to be tried.
    fn drop_pieces<T>(&mut self, pieces: usize, list: fn(&mut Case) -> &mut Vec<T>) -> bool {
        let before = list(&mut self.case).len();
        let size = before.div_ceil(pieces).max(1);
        for start in (0..before).step_by(size).rev() {
            self.try_change(|case| drop(list(case).drain(start..before.min(start + size))));
        }
        list(&mut self.case).len() < before
    }

    fn try_change(&mut self, change: impl FnOnce(&mut Case)) -> bool {
        if !(self.keep_going)() {
            return false;
        }
        let mut case = self.case.clone();
        change(&mut case);
        let tick = (case != self.case).then(|| (self.fails)(&case)).flatten();
        tick.map(|tick| self.case = Case { ticks: tick + 1, ..case }).is_some()
    }
}

fn each_agent(case: &mut Case, change: impl Fn(&mut CaseAgent)) {
    case.agents.iter_mut().for_each(change);
}

fn round(case: &mut Case, steps_per_unit: f64) {
    let nodes = case.routes.iter_mut().flat_map(|(_, nodes)| nodes);
    for at in nodes.chain(case.agents.iter_mut().map(|agent| &mut agent.at)) {
        // Adding zero turns -0 into 0.
        *at = (*at * steps_per_unit).round() / steps_per_unit + DVec3::ZERO;
    }
}
