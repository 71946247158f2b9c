//! Writes a lap and its branches out as a graph of stations.

use glam::Vec3;

use super::Compiled;
use super::vehicles::branch;
use crate::model::{BranchId, Checkpoint, CheckpointId};
use crate::scenario::blueprint::{Key, LapItem, RaceSpec};
use crate::scenario::course::{CourseNode, START};
use crate::scenario::limits;

/// The stations of `lap`, their checkpoints as yet known by id alone. `find` resolves a name.
pub(super) fn nodes(
    race: &RaceSpec,
    lap: &[LapItem],
    key: &Key<'_>,
    find: &dyn Fn(&str, &Key<'_>) -> Compiled<CheckpointId>,
) -> Compiled<Vec<CourseNode>> {
    let mut graph = Graph { race, key, find, nodes: vec![node(CheckpointId(u32::MAX))], links: 0 };
    let mut depths = vec![Depth::Unseen; race.branches.len()];
    graph.check(lap, &key.field("lap"), "the lap", &mut depths, 0)?;
    for name in race.branches.keys() {
        graph.check_branch(name, &key.field("branches").field(name), &mut depths, 0)?;
    }

    let mut origin = START;
    if let Some(name) = &race.rolling_start {
        origin = graph.add(name, &key.field("rolling_start"), &[START], &[])?;
    }
    let ends = graph.expand(lap, &key.field("lap"), vec![origin], &[])?;
    let firsts = graph.nodes[origin as usize].targets.clone();
    for &end in &ends {
        graph.nodes[end as usize].ends_lap = true;
        for &first in &firsts {
            graph.link(end, first, &key.field("lap"), race.laps.unwrap_or(1) != 1)?;
        }
    }
    Ok(graph.nodes)
}

struct Graph<'a> {
    race: &'a RaceSpec,
    key: &'a Key<'a>,
    find: &'a dyn Fn(&str, &Key<'_>) -> Compiled<CheckpointId>,
    nodes: Vec<CourseNode>,
    links: usize,
}

/// How many levels of branches a branch holds, itself included.
#[derive(Clone, Copy)]
enum Depth {
    Unseen,
    Measuring,
    Known(usize),
}

impl Graph<'_> {
    /// Checks a list, used or not, and returns how deep its branches go. It is `above` levels down.
    fn check(
        &self,
        items: &[LapItem],
        key: &Key<'_>,
        what: &str,
        depths: &mut [Depth],
        above: usize,
    ) -> Compiled<usize> {
        if items.is_empty() {
            return Err(key.error(format!("{what} is empty")).with_help("give it a checkpoint"));
        }
        let mut deepest = 0;
        for (index, item) in items.iter().enumerate() {
            let key = key.index(index);
            match item {
                LapItem::One(name) => drop((self.find)(name, &key)?),
                LapItem::Several(names) if names.is_empty() => {
                    return Err(key
                        .error("a choice of branches is empty")
                        .with_help("name a branch in it"));
                }
                LapItem::Several(names) => {
                    for name in names {
                        deepest = deepest.max(self.check_branch(name, &key, depths, above)?);
                    }
                }
            }
        }
        Ok(deepest)
    }

    fn check_branch(
        &self,
        name: &str,
        used: &Key<'_>,
        depths: &mut [Depth],
        above: usize,
    ) -> Compiled<usize> {
        let id = branch(name, self.race, used)?.index();
        let depth = match depths[id] {
            Depth::Measuring => {
                let error = used.error(format!("branch `{name}` contains itself"));
                return Err(error.with_help("to go round again, use `laps`"));
            }
            Depth::Unseen if above < limits::BRANCH_DEPTH => {
                depths[id] = Depth::Measuring;
                let (key, what) =
                    (self.key.field("branches").field(name), format!("branch `{name}`"));
                1 + self.check(&self.race.branches[id], &key, &what, depths, above + 1)?
            }
            Depth::Unseen => 1,
            Depth::Known(depth) => depth,
        };
        if above + depth > limits::BRANCH_DEPTH {
            let error = used.error(format!("branches nest too deeply at `{name}`"));
            return Err(error.with_help(format!("the limit is {} levels", limits::BRANCH_DEPTH)));
        }
        depths[id] = Depth::Known(depth);
        Ok(depth)
    }

    /// Adds `items` after the stations `tails`, and returns the stations at which they end. Their
    /// first checkpoint enters the branches `entering`.
    fn expand(
        &mut self,
        items: &[LapItem],
        key: &Key<'_>,
        mut tails: Vec<u32>,
        entering: &[BranchId],
    ) -> Compiled<Vec<u32>> {
        for (index, item) in items.iter().enumerate() {
            let entering = if index == 0 { entering } else { &[] };
            tails = match item {
                LapItem::One(name) => vec![self.add(name, &key.index(index), &tails, entering)?],
                LapItem::Several(names) => {
                    let mut ends = Vec::new();
                    for name in names {
                        let id = branch(name, self.race, key)?;
                        let (items, key) = (
                            &self.race.branches[id.index()],
                            self.key.field("branches").field(name),
                        );
                        ends.extend(self.expand(
                            items,
                            &key,
                            tails.clone(),
                            &[entering, &[id]].concat(),
                        )?);
                    }
                    ends
                }
            };
        }
        Ok(tails)
    }

    fn add(
        &mut self,
        name: &str,
        key: &Key<'_>,
        sources: &[u32],
        enters: &[BranchId],
    ) -> Compiled<u32> {
        let new = self.nodes.len() as u32;
        let blank = node((self.find)(name, key)?);
        self.nodes.push(CourseNode { sources: sources.into(), enters: enters.into(), ..blank });
        sources.iter().try_for_each(|&source| self.link(source, new, key, true))?;
        Ok(new)
    }

    /// A link that is not `driven` only tells a driver that has missed the finish where to go.
    fn link(&mut self, from: u32, to: u32, key: &Key<'_>, driven: bool) -> Compiled<()> {
        let [one, other] = [from, to].map(|node| self.nodes[node as usize].checkpoint.id);
        if driven && one == other {
            let error = key.error("a checkpoint follows itself");
            return Err(error
                .with_help("list the start and finish line once, as the lap's last checkpoint"));
        }
        self.links += 1;
        if self.nodes.len() > limits::COURSE_NODES + 2 || self.links > limits::LINKS {
            let error = self
                .key
                .field("lap")
                .error("the course is too large once its branches are written out");
            let (nodes, links) = (limits::COURSE_NODES, limits::LINKS);
            return Err(error.with_help(format!(
                "the limits are {nodes} checkpoints and {links} links between them"
            )));
        }
        self.nodes[from as usize].targets.push(to);
        Ok(())
    }
}

fn node(id: CheckpointId) -> CourseNode {
    let checkpoint = Checkpoint { id, centre: Vec3::ZERO, radius: 0.0, normal: None };
    CourseNode {
        checkpoint,
        targets: Vec::new(),
        sources: Vec::new(),
        enters: Vec::new(),
        ends_lap: false,
    }
}
