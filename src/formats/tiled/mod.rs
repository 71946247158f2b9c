//! Waypoints, routes and walls from a Tiled map, of any version and orientation.

mod document;
mod json;
mod layers;
mod projection;
mod stagger;
mod template;
mod tile_data;
mod tileset;
mod tmx;
mod walls;

use std::collections::{BTreeMap, HashMap, HashSet};

use glam::{DVec2, DVec3};

pub(crate) use self::document::Properties;
use self::document::{CORRECT_IT, MapDocument, Object, Scope, Shape, not_a};
use self::projection::Projection;
pub(crate) use self::stagger::Stagger;
use self::template::Templates;
pub(super) use self::walls::read_walls;
use super::foreign::foreign_format;
use super::source::Source;
use crate::model::InputError;

/// Templates let a small file describe any number of nodes.
const MAX_NODES: usize = 20_000_000;

/// What the chosen layers hold, in the file's pixels, with y downwards.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TiledMap {
    /// In file order, repeated names too.
    pub waypoints: Vec<(String, DVec3)>,
    /// In file order, with unique names and at least one node each.
    pub routes: Vec<(String, Vec<DVec3>)>,
    /// One for each waypoint, and one for each route.
    pub waypoint_details: Vec<Details>,
    pub route_details: Vec<Details>,
    /// What a position is divided by to give its tile.
    pub tile_size: Option<DVec2>,
    /// On a hexagonal or staggered map, what gives the tile instead.
    pub stagger: Option<Stagger>,
    /// If the chosen layers hold nothing to use: what other layers do, and how to choose them.
    pub why_empty: Option<[String; 2]>,
    /// The layers and groups whose names suggest walls.
    pub wall_layers: Vec<String>,
    pub warnings: Vec<String>,
}

/// What a scenario may ask to know of an object.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Details {
    pub properties: Properties,
    /// Whether it is a polyline that does not end where it begins.
    pub is_open: bool,
    pub line: usize,
}

/// What an object becomes in the map.
enum ObjectUse<'a> {
    Waypoint,
    Route(&'a [DVec2]),
    Skipped(&'static str),
}

/// Reads the object layers named in `layers`, or else those with the usual names.
pub(crate) fn read_tiled(
    source: &Source,
    layers: Option<&[String]>,
) -> Result<TiledMap, InputError> {
    read(source, &source.text()?, layers.unwrap_or_default(), false)
        .map_err(|error| error.in_file(source.name()))
}

/// As [`read_tiled`] with no `layers`, but it is only a warning if none has a usual name.
pub(crate) fn read_tiled_if_any(source: &Source) -> Result<TiledMap, InputError> {
    read(source, &source.text()?, &[], true).map_err(|error| error.in_file(source.name()))
}

fn parse_map(text: &str, scope: Scope) -> Result<MapDocument, InputError> {
    match text.trim_start().chars().next() {
        Some('<') => tmx::parse_map(text, scope),
        Some('{') => json::parse_map(text, scope),
        _ => Err(not_a("map")),
    }
    .map_err(|error| foreign_format(text).unwrap_or(error))
}

fn read(
    source: &Source,
    text: &str,
    wanted: &[String],
    is_optional: bool,
) -> Result<TiledMap, InputError> {
    let document = parse_map(text, Scope::Objects)?;
    let projection = Projection::of(&document);
    let mut templates = Templates::new(source, text);
    let all = layers::flatten(&document.layers);
    // An object with a missing template counts as usable: choosing its layer reports the error.
    let mut is_usable = |object: &Object| {
        !templates
            .apply(object)
            .is_ok_and(|object| matches!(use_of(&object), ObjectUse::Skipped(_)))
    };
    let chosen = layers::choose(&all, wanted, &mut is_usable);
    let why_empty = chosen.as_ref().ok().and_then(|it| layers::why_empty(&all, it, is_usable));

    let (tile_size, wall_layers) = (projection.tile_size, layers::wall_names(&all));
    let mut map = TiledMap {
        tile_size,
        stagger: document.stagger,
        why_empty,
        wall_layers,
        ..TiledMap::default()
    };
    let chosen = match chosen {
        Err(error) if is_optional => {
            map.warnings.push(format!(
                "{}: only its walls are read, since {}",
                source.name(),
                error.cause()
            ));
            Vec::new()
        }
        Err(error) if wanted.is_empty() && !map.wall_layers.is_empty() => {
            let help = format!(
                "{}; or, for patrols round its walls, {}",
                error.help().unwrap_or_default(),
                walls_advice(&map.wall_layers)
            );
            return Err(error.with_help(help));
        }
        chosen => chosen?,
    };
    let (mut route_ids, mut node_count, mut skipped) = (Vec::new(), 0, BTreeMap::new());
    let objects =
        chosen.iter().flat_map(|layer| layer.objects().iter().map(|it| (it, layer.offset)));
    let line_ends = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
    for (ordinal, (object, offset)) in (1..).zip(objects) {
        let object = templates.apply(object)?;
        let place = |&node: &DVec2| {
            let at = Some(projection.place(node, &object, offset)).filter(|at| at.is_finite());
            let at = at.ok_or_else(|| object.error(text, "lies too far out", CORRECT_IT))?;
            Ok::<_, InputError>(at.extend(0.0))
        };
        let is_open = matches!(&object.shape, Some(Shape::Line { nodes, is_polygon: false }) if nodes.first() != nodes.last());
        let line = line_ends.partition_point(|&end| end < object.span.start) + 1;
        let details = Details { properties: object.properties.clone(), is_open, line };
        match use_of(&object) {
            ObjectUse::Waypoint => {
                map.waypoints.push((object.name.clone(), place(&DVec2::ZERO)?));
                map.waypoint_details.push(details);
            }
            ObjectUse::Route(nodes) => {
                node_count += nodes.len();
                if node_count > MAX_NODES {
                    let complaint = format!("takes the map past the limit of {MAX_NODES} nodes");
                    return Err(object.error(text, &complaint, "choose fewer layers"));
                }
                let nodes = nodes.iter().map(place).collect::<Result<_, _>>()?;
                map.routes.push((object.name.clone(), nodes));
                map.route_details.push(details);
                // Objects had no ids before Tiled 0.11.
                route_ids.push(object.id.unwrap_or(ordinal));
            }
            ObjectUse::Skipped(kind) => *skipped.entry(kind).or_default() += 1,
        }
    }
    name_uniquely(&mut map.routes, &route_ids);
    let warning = skipped_warning(&skipped, "only named points, polylines and polygons are used");
    map.warnings.extend(warning.map(|warning| format!("{}: {warning}", source.name())));
    Ok(map)
}

/// The options that make walls of these layers.
pub(crate) fn walls_advice(layers: &[String]) -> String {
    layers.iter().fold("add".into(), |advice, layer| format!("{advice} --walls {layer:?}"))
}

fn use_of(object: &Object) -> ObjectUse<'_> {
    let has_size = [object.width, object.height].iter().flatten().any(|&side| side != 0.0);
    match &object.shape {
        Some(Shape::Line { nodes, .. }) if nodes.is_empty() => ObjectUse::Skipped("empty line"),
        Some(Shape::Line { nodes, .. }) => ObjectUse::Route(nodes),
        Some(Shape::Ellipse) => ObjectUse::Skipped("ellipse"),
        Some(Shape::Capsule) => ObjectUse::Skipped("capsule"),
        Some(Shape::Text) => ObjectUse::Skipped("text"),
        Some(Shape::Tile { .. }) => ObjectUse::Skipped("tile"),
        None if has_size => ObjectUse::Skipped("rectangle"),
        // Before Tiled 1.1, a rectangle of no size was the only way to mark a point.
        None | Some(Shape::Point) if object.name.trim().is_empty() => {
            ObjectUse::Skipped("unnamed point")
        }
        None | Some(Shape::Point) => ObjectUse::Waypoint,
    }
}

/// Adds the object's id to every name that is missing or shared.
fn name_uniquely(routes: &mut [(String, Vec<DVec3>)], ids: &[u64]) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for (name, _) in routes.iter() {
        *uses.entry(name.clone()).or_default() += 1;
    }
    let mut given = HashSet::new();
    for (index, ((name, _), id)) in routes.iter_mut().zip(ids).enumerate() {
        let is_missing = name.trim().is_empty();
        if is_missing || uses[name] > 1 {
            *name = format!("{}#{id}", if is_missing { "route" } else { name.as_str() });
            // Merged maps can repeat an id, and a route can be called `guard#7` already.
            while uses.contains_key(name) || !given.insert(name.clone()) {
                *name = format!("{name}#{index}");
            }
        }
    }
}

fn skipped_warning(skipped: &BTreeMap<&str, usize>, why: &str) -> Option<String> {
    let counted =
        |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let kinds: Vec<_> = skipped.iter().map(|(&kind, &count)| counted(count, kind)).collect();
    let total = counted(skipped.values().sum(), "object");
    (!kinds.is_empty()).then(|| format!("skipped {total} ({}); {why}", kinds.join(", ")))
}
