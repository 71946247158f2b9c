//! Finds the agents that can never be served.
//!
//! In the wait-for graph an agent points to the route that it asks for, and a full route to its holders.
//! A deadlock is a strongly connected component that no edge leaves. Those who merely queue behind one
//! are no part of it.

use std::collections::HashSet;

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::ClaimJudge;
use super::holds::Hold;
use crate::audit::log::findings::LogFindings;
use crate::model::{Moment, Rule};

/// The message lists this many of a ring's agents.
const LISTED: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    Agent(usize),
    Route(usize),
}

/// Each edge has the wait or the hold that it stands for.
type WaitFor = DiGraphMap<Node, Hold>;

impl ClaimJudge {
    pub(super) fn judge_deadlocks(&self, end: Moment, findings: &mut LogFindings) {
        let mut graph = WaitFor::new();
        for &wait @ Hold { agent, route, .. } in self.waits.values() {
            let is_new = !graph.contains_node(Node::Route(route));
            graph.add_edge(Node::Agent(agent), Node::Route(route), wait);
            if is_new && self.holds.count_of_route(route) >= self.capacity(route) {
                for hold in self.holds.of_route(route, usize::MAX) {
                    graph.add_edge(Node::Route(route), Node::Agent(hold.agent), hold);
                }
            }
        }
        for ring in kosaraju_scc(&graph).into_iter().filter(|component| component.len() > 1) {
            let members = HashSet::<&Node>::from_iter(&ring);
            let edges = || ring.iter().flat_map(|&node| graph.edges(node));
            if edges().all(|(_, to, _)| members.contains(&to)) {
                let (.., &last) = edges().max_by_key(|(.., it)| it.line).expect("a ring has edges");
                self.report(Rule::Deadlock, last, self.describe(&graph, last, end), findings);
            }
        }
    }

    /// `last` is the row that closed the ring.
    fn describe(&self, graph: &WaitFor, last: Hold, end: Moment) -> String {
        let (mut steps, mut seen, mut more) = (Vec::new(), HashSet::new(), 0);
        let (mut routes, mut next) = (IndexSet::from([last.route]), 0);
        while let Some(&route) = routes.get_index(next) {
            next += 1;
            for (_, _, hold) in
                graph.edges(Node::Route(route)).filter(|(_, to, _)| seen.insert(*to))
            {
                let wanted = self.waits[&hold.agent].route;
                routes.insert(wanted);
                let [held, wanted] = [route, wanted].map(|route| self.routes.name(route));
                match steps.len() < LISTED {
                    true => steps.push(format!(
                        "`{}` holds `{held}` and waits for `{wanted}`",
                        self.agents.name(hold.agent)
                    )),
                    false => more += 1,
                }
            }
        }
        steps.extend((more > 0).then(|| format!("and {more} more")));
        let [closed, end] = [last.since, end].map(|at| match at.tick {
            Some(tick) => format!("tick {tick}"),
            None => format!("{:.3} s", at.time.unwrap_or_default()),
        });
        format!("{}; so from {closed} until the log ends, at {end}", steps.join("; "))
    }
}
