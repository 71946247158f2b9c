//! A BeamNG course: a `.race.json` file.

use std::collections::{BTreeSet, HashMap};

use glam::DVec3;
use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::memory::check_memory_to_parse;
use super::source::Source;
use crate::model::InputError;

/// In place of an `oldId`.
const NONE: i64 = -1;
/// The game writes a normal that is not set as a shorter one.
const SHORTEST_NORMAL: f64 = 0.9;
const MEND_IT: &str = "correct it, or mend the course in BeamNG's race editor";

pub(crate) struct BeamCourse {
    /// In file order, with names that differ.
    pub nodes: Vec<PathNode>,
    /// Each node of a lap, with those that lead to it, which come before it. A source of `None` is the
    /// start of the lap: on a closed course, that is `startNode`, and on an open one the way to it.
    pub lap: Lap,
    pub start_node: usize,
    pub is_closed: bool,
    pub laps: Option<u64>,
    pub start_position: Option<DVec3>,
}

#[derive(Deserialize)]
pub(crate) struct PathNode {
    #[serde(rename = "oldId")]
    id: i64,
    #[serde(default)]
    pub name: String,
    pub pos: DVec3,
    pub radius: f64,
    pub normal: Option<DVec3>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RaceFile<'a> {
    #[serde(borrow)]
    pathnodes: List<'a>,
    segments: List<'a>,
    start_positions: Option<List<'a>>,
    start_node: Option<i64>,
    end_node: Option<i64>,
    default_start_position: Option<i64>,
    default_laps: Option<u64>,
}

#[derive(Deserialize)]
struct Segment {
    from: i64,
    to: i64,
}

#[derive(Deserialize)]
struct StartPosition {
    #[serde(rename = "oldId")]
    id: i64,
    pos: DVec3,
}

/// Its items as raw text, so that an error can point at one. Lua writes an empty list as `{}`.
struct List<'a>(Vec<&'a RawValue>);

impl<'de: 'a, 'a> Deserialize<'de> for List<'a> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let text = <&RawValue>::deserialize(from)?.get();
        if text.split_whitespace().collect::<String>() == "{}" {
            return Ok(Self(Vec::new()));
        }
        serde_json::from_str(text)
            .map(Self)
            .map_err(|_| serde::de::Error::custom("expected a list"))
    }
}

pub(crate) fn is_beamng(source: &Source) -> bool {
    source.extension() == "json" && source.stem().to_lowercase().rsplit('.').next() == Some("race")
}

pub(crate) fn read_beamng(source: &Source) -> Result<BeamCourse, InputError> {
    Reader(&source.text()?).course().map_err(|error| error.in_file(source.name()))
}

/// The file's text.
struct Reader<'a>(&'a str);

impl Reader<'_> {
    fn course(&self) -> Result<BeamCourse, InputError> {
        check_memory_to_parse(self.0, b"{", 200)?;
        let file: RaceFile = serde_json::from_str(self.0).map_err(|error| {
            refusal(format!("this is not a course as BeamNG writes it: {error}"))
                .on_line(error.line())
        })?;
        let (mut nodes, indexes) = self.nodes(&file.pathnodes)?;
        make_names_differ(&mut nodes);
        let find = |what: &str, id: i64| match indexes.get(&id) {
            None if id != NONE => {
                Err(refusal(format!("`{what}` is {id}, and no pathnode has that `oldId`")))
            }
            found => Ok(found.copied()),
        };
        let start_node = find("startNode", file.start_node.unwrap_or(NONE))?;
        let start_node =
            start_node.ok_or_else(|| refusal("the course has no `startNode`".into()))?;
        let mut onward = vec![BTreeSet::new(); nodes.len()];
        for &raw in &file.segments.0 {
            let Segment { from, to } = self.item("segment", raw)?;
            let ends = find("from", from).and_then(|from| Ok(from.zip(find("to", to)?)));
            if let Some((from, to)) = ends.map_err(|error| self.blame(error, raw))? {
                onward[from].insert(to);
            }
        }
        let reached = sources_from(start_node, &onward);
        let is_closed = reached.contains_key(&start_node);
        let end = if is_closed {
            Some(start_node)
        } else {
            find("endNode", file.end_node.unwrap_or(NONE))?
        };
        let mut ends = reached.keys().filter(|&&node| onward[node].is_empty());
        if let (None, Some(&one), Some(&other)) = (end, ends.next(), ends.next()) {
            let (one, other) = (&nodes[one].name, &nodes[other].name);
            return Err(refusal(format!(
                "the course has no `endNode`, and segments end at both `{one}` and `{other}`"
            )));
        }
        let lap = lap(&nodes, onward, start_node, end, is_closed)?;
        let start_position = self.start_position(&file)?;
        Ok(BeamCourse {
            nodes,
            lap,
            start_node,
            is_closed,
            laps: file.default_laps,
            start_position,
        })
    }

    /// With the index of each `oldId`.
    fn nodes(&self, list: &List<'_>) -> Result<(Vec<PathNode>, HashMap<i64, usize>), InputError> {
        let (mut nodes, mut indexes) = (Vec::new(), HashMap::new());
        for &raw in &list.0 {
            let mut node: PathNode = self.item("pathnode", raw)?;
            let PathNode { id, radius, .. } = node;
            if indexes.insert(id, nodes.len()).is_some() {
                return Err(
                    self.blame(refusal(format!("two pathnodes have the `oldId` {id}")), raw)
                );
            } else if radius <= 0.0 {
                return Err(
                    self.blame(refusal(format!("pathnode {id} has a `radius` of {radius}")), raw)
                );
            }
            node.normal = node.normal.filter(|normal| normal.length() >= SHORTEST_NORMAL);
            nodes.push(node);
        }
        Ok((nodes, indexes))
    }

    fn start_position(&self, file: &RaceFile<'_>) -> Result<Option<DVec3>, InputError> {
        let Some(wanted) = file.default_start_position.filter(|&id| id != NONE) else {
            return Ok(None);
        };
        for &raw in file.start_positions.iter().flat_map(|list| &list.0) {
            let StartPosition { id, pos } = self.item("start position", raw)?;
            if id == wanted {
                return Ok(Some(pos));
            }
        }
        Err(refusal(format!(
            "`defaultStartPosition` is {wanted}, and no start position has that `oldId`"
        )))
    }

    fn item<T: DeserializeOwned>(&self, what: &str, raw: &RawValue) -> Result<T, InputError> {
        // Through a value, so that the message has no line that counts from the item's start.
        let item = serde_json::from_str(raw.get()).and_then(serde_json::from_value);
        item.map_err(|error| {
            self.blame(refusal(format!("a {what} is not as BeamNG writes it: {error}")), raw)
        })
    }

    fn blame(&self, error: InputError, item: &RawValue) -> InputError {
        let start = item.get().as_ptr().addr() - self.0.as_ptr().addr();
        error.on_line(1 + self.0[..start].matches('\n').count())
    }
}

fn refusal(cause: String) -> InputError {
    InputError::new(cause).with_help(MEND_IT)
}

/// The game goes by ids, and lets names be empty or the same.
fn make_names_differ(nodes: &mut [PathNode]) {
    let mut counts = HashMap::<String, usize>::new();
    nodes.iter().for_each(|node| *counts.entry(node.name.trim().into()).or_default() += 1);
    for PathNode { id, name, .. } in nodes {
        *name = match name.trim() {
            "" => format!("pathnode {id}"),
            same if counts[same] > 1 => format!("{same} ({id})"),
            own => own.into(),
        };
    }
}

/// Each node that a segment leads to on the way from `start`, with the nodes that it leads from.
fn sources_from(start: usize, onward: &[BTreeSet<usize>]) -> IndexMap<usize, Vec<usize>> {
    let (mut sources, mut unvisited) = (IndexMap::<_, Vec<_>>::new(), vec![start]);
    while let Some(from) = unvisited.pop() {
        for &to in &onward[from] {
            unvisited.extend((to != start && !sources.contains_key(&to)).then_some(to));
            sources.entry(to).or_default().push(from);
        }
    }
    sources
}

/// See [`BeamCourse::lap`].
type Lap = Vec<(usize, Vec<Option<usize>>)>;

/// With no `end`, the node from which no segment leads is the finish.
fn lap(
    nodes: &[PathNode],
    mut onward: Vec<BTreeSet<usize>>,
    start: usize,
    end: Option<usize>,
    is_closed: bool,
) -> Result<Lap, InputError> {
    end.filter(|_| !is_closed).into_iter().for_each(|end| onward[end].clear());
    let sources = sources_from(start, &onward);
    let mut awaited: HashMap<_, _> =
        sources.iter().map(|(&node, from)| (node, from.len())).collect();
    let mut lap = Vec::from_iter((!is_closed).then(|| (start, vec![None])));
    let (mut ready, name) = (BTreeSet::from([start]), |node: usize| &nodes[node].name);
    while let Some(from) = ready.pop_first() {
        if let Some(end) = end.filter(|&end| onward[from].is_empty() && end != from) {
            let (from, end) = (name(from), name(end));
            return Err(refusal(format!(
                "no segment leads on from `{from}`, and the course ends at `{end}`"
            )));
        }
        for &to in &onward[from] {
            if *awaited.entry(to).and_modify(|count| *count -= 1).or_default() == 0 {
                let own =
                    sources[&to].iter().map(|&it| Some(it).filter(|_| !is_closed || it != start));
                lap.push((to, own.collect()));
                ready.extend((to != start).then_some(to));
            }
        }
    }
    match sources.keys().find(|node| awaited[node] > 0) {
        Some(&node) => Err(refusal(format!(
            "segments go round in a loop, at or before `{}`, that leaves out `startNode`",
            name(node)
        ))),
        None if lap.len() < 2 => Err(refusal(format!(
            "no segment leads from `{}`, the `startNode`, to another node",
            name(start)
        ))),
        None => Ok(lap),
    }
}
