//! Expands a lap and its branches into a graph of course nodes.

use std::collections::HashMap;

use glam::Vec3;

use super::Compiled;
use super::course::CourseLayout;
use super::race_file::RaceFile;
use super::vehicles::branch;
use crate::model::{BranchId, Checkpoint, CheckpointId};
use crate::scenario::blueprint::{Key, LapItem, RaceSpec};
use crate::scenario::course::{CourseNode, START};
use crate::scenario::limits;

pub(super) enum Lap<'a> {
    Listed(&'a [LapItem]),
    File(&'a RaceFile),
}

/// The nodes of `lap`. Their checkpoints have only an id so far: the caller fills in the shapes.
pub(super) fn nodes(
    race: &RaceSpec,
    lap: Lap<'_>,
    key: &Key<'_>,
    layout: &CourseLayout<'_>,
) -> Compiled<Vec<CourseNode>> {
    let depths = vec![Depth::Unseen; race.branches.len()];
    let nodes = vec![node(CheckpointId(u32::MAX))];
    let mut graph = Graph { race, key, layout, depths, nodes, links: 0 };
    if let Lap::Listed(items) = lap {
        graph.check(items, &key.field("lap"), 0)?;
        for name in race.branches.keys() {
            graph.check_branch(name, &key.field("branches").field(name), 0)?;
        }
    }
    let mut origin = START;
    if let Some(name) = &race.rolling_start {
        origin = graph.add(name, &key.field("rolling_start"), &[START], &[])?;
    }
    let ends = match lap {
        Lap::Listed(items) => graph.expand(items, &key.field("lap"), vec![origin], &[])?,
        Lap::File(file) => graph.follow(file, &key.field("file"), origin)?,
    };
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
    layout: &'a CourseLayout<'a>,
    /// By branch.
    depths: Vec<Depth>,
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
    /// Checks the lap (`level` 0) or a branch, used or not. Returns how deep its branches nest.
    fn check(&mut self, items: &[LapItem], key: &Key<'_>, level: usize) -> Compiled<usize> {
        if items.is_empty() {
            let what = if level == 0 { "the lap" } else { &format!("branch `{}`", key.name()) };
            return key.fail(format!("{what} is empty"), "give it a checkpoint");
        }
        let mut deepest = 0;
        for (index, item) in items.iter().enumerate() {
            let key = key.index(index);
            match item {
                LapItem::One(name) => drop(self.layout.find(name, &key)?),
                LapItem::Several(names) if names.is_empty() => {
                    return key.fail("a choice of branches is empty", "name a branch in it");
                }
                LapItem::Several(names) => {
                    for name in names {
                        deepest = deepest.max(self.check_branch(name, &key, level)?);
                    }
                }
            }
        }
        Ok(deepest)
    }

    fn check_branch(&mut self, name: &str, used_at: &Key<'_>, level: usize) -> Compiled<usize> {
        let id = branch(name, self.race, used_at)?.index();
        let depth = match self.depths[id] {
            Depth::Measuring => {
                let cause = format!("branch `{name}` contains itself");
                return used_at.fail(cause, "to go round again, use `laps`");
            }
            Depth::Unseen if level < limits::BRANCH_DEPTH => {
                self.depths[id] = Depth::Measuring;
                let key = self.key.field("branches").field(name);
                1 + self.check(&self.race.branches[id], &key, level + 1)?
            }
            Depth::Unseen => 1,
            Depth::Known(depth) => depth,
        };
        if level + depth > limits::BRANCH_DEPTH {
            let help = format!("the limit is {} levels", limits::BRANCH_DEPTH);
            return used_at.fail(format!("branches nest too deeply at `{name}`"), &help);
        }
        self.depths[id] = Depth::Known(depth);
        Ok(depth)
    }

    /// Adds `items` after the nodes `tails`, and returns the nodes at which they end. Their first
    /// checkpoint enters the branches `entering`.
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
                        let items = &self.race.branches[id.index()];
                        let key = self.key.field("branches").field(name);
                        let entering = [entering, &[id]].concat();
                        ends.extend(self.expand(items, &key, tails.clone(), &entering)?);
                    }
                    ends
                }
            };
        }
        Ok(tails)
    }

    /// Adds a file's lap after the node `origin`, and returns the nodes at which it ends. Each way from a
    /// fork gets a node of its own, so that only a vehicle that comes that way enters the branch.
    fn follow(&mut self, file: &RaceFile, key: &Key<'_>, origin: u32) -> Compiled<Vec<u32>> {
        let (first, mut uses) = (self.nodes.len() as u32, HashMap::from([(None, vec![origin])]));
        for (node, sources) in &file.course.lap {
            let (name, mut own, mut unforked) =
                (&file.course.nodes[*node].name, Vec::new(), Vec::new());
            for source in sources {
                match file.is_fork(*source) {
                    true => own.push(self.add(
                        name,
                        key,
                        &uses[source],
                        &[branch(name, self.race, key)?],
                    )?),
                    false => unforked.extend(&uses[source]),
                }
            }
            if !unforked.is_empty() {
                own.push(self.add(name, key, &unforked, &[])?);
            }
            uses.insert(Some(*node), own);
        }
        let added = first..self.nodes.len() as u32;
        Ok(added.filter(|&node| self.nodes[node as usize].targets.is_empty()).collect())
    }

    fn add(
        &mut self,
        name: &str,
        key: &Key<'_>,
        sources: &[u32],
        enters: &[BranchId],
    ) -> Compiled<u32> {
        let new = self.nodes.len() as u32;
        let blank = node(self.layout.find(name, key)?);
        self.nodes.push(CourseNode { sources: sources.into(), enters: enters.into(), ..blank });
        sources.iter().try_for_each(|&source| self.link(source, new, key, true))?;
        Ok(new)
    }

    /// A link that is not `driven` only tells a driver that has missed the finish where to go.
    fn link(&mut self, from: u32, to: u32, key: &Key<'_>, driven: bool) -> Compiled<()> {
        let [one, other] = [from, to].map(|node| self.nodes[node as usize].checkpoint.id);
        if driven && one == other {
            let help = "list the start and finish line once, as the lap's last checkpoint";
            return key.fail("a checkpoint follows itself", help);
        }
        self.links += 1;
        if self.nodes.len() > limits::COURSE_NODES + 2 || self.links > limits::LINKS {
            let cause = "the course is too large once its branches are written out";
            let (nodes, links) = (limits::COURSE_NODES, limits::LINKS);
            let help = format!("the limits are {nodes} checkpoints and {links} links between them");
            return self.key.field("lap").fail(cause, &help);
        }
        self.nodes[from as usize].targets.push(to);
        Ok(())
    }
}

fn node(id: CheckpointId) -> CourseNode {
    let checkpoint =
        Checkpoint { id, centre: Vec3::ZERO, radius: 0.0, normal: None, half_size: None };
    CourseNode { checkpoint, targets: vec![], sources: vec![], enters: vec![], ends_lap: false }
}
