//! Turns a blueprint into a scenario: checks values and limits, and resolves names.

mod budget;
mod checkpoint;
mod claim_rules;
mod course;
mod doubts;
mod drives;
mod fingerprint;
mod graph;
mod groups;
mod names;
mod population;
mod problems;
mod race_file;
mod raw_map;
mod scripts;
mod speeds;
mod track;
mod values;
mod vehicles;
mod walls;

use std::path::Path;

use self::claim_rules::AgentRuleSet;
use self::drives::Drives;
use self::names::Names;
use self::problems::Problems;
use self::race_file::RaceFile;
use self::raw_map::RawMap;
use self::track::Track;
use super::blueprint::{Blueprint, Key, Preset, Spec};
use super::group::{Control, EntityKind, Group, Placement};
use super::limits;
use super::map::Map;
use super::resolved::Scenario;
use super::script::Scripts;
use super::space::{Bounds, Space};
use crate::formats::{LocalPlane, Source};
use crate::model::InputError;

type Compiled<T> = Result<T, InputError>;

/// What the steps of a build share.
struct Compiler<'a> {
    root: Key<'a>,
    plane: &'a LocalPlane,
    seed: u64,
    tick_rate: f64,
    /// The first map, then those that scripts change to.
    raw_maps: Vec<RawMap>,
    groups: Vec<Group>,
    /// The members of all groups so far.
    entities: u64,
    /// Where each group was written.
    group_keys: Vec<Key<'a>>,
    names: Names<'a>,
    agent_rules: AgentRuleSet<'a>,
    warnings: Vec<String>,
}

impl Scenario {
    /// Reads and checks a scenario file, a map, a `.scen` file, a track CSV or a built-in scenario.
    pub fn load(input: impl AsRef<Path>) -> Result<Self, InputError> {
        Blueprint::open(input)?.build()
    }
}

impl Blueprint {
    /// Reads the files that the scenario names, checks everything, and generates its routes.
    pub fn build(&self) -> Result<Scenario, InputError> {
        let root = self.origin.root();
        let mut spec = self.spec.clone();
        let mut warnings = Vec::new();

        let plane = local_plane(&spec, &root)?;
        let scen = self.origin.source.as_ref().filter(|_| self.preset == Some(Preset::Problems));
        let problems = scen.map(|source| Problems::read(source, &mut spec)).transpose()?;
        let mut raw_map = RawMap::first(&spec, &self.waypoints, &root, &plane, &mut warnings)?;
        problems.iter().try_for_each(|problems| problems.add_waypoints(&mut raw_map))?;
        warnings.extend(self.wall_hint(&raw_map));
        let race_file = RaceFile::read(&mut spec, &root, &mut warnings)?;
        let track = Track::read(&mut spec, &root, &plane, &mut warnings)?;
        let extent = track.as_ref().map(|track| (track.length(), track.bounds()));
        let (length, bounds) = extent.or(race_file.as_ref().map(RaceFile::extent)).unzip();
        self.adjust_routes(&mut spec, &raw_map, bounds)?;
        raw_map.add_routes(&spec.routes, &root)?;
        self.adjust_agents(&mut spec, &raw_map)?;
        self.adjust_vehicles(&mut spec, length)?;
        race_file.iter().for_each(|file| file.place_vehicles(&mut spec));
        let drives = Drives::read(&spec, &root, &plane, &mut warnings)?;
        let ticks = spec.ticks.map(|ticks| root.field("ticks").count(ticks, 1, limits::TICKS));

        let mut compiler = Compiler {
            root,
            plane: &plane,
            seed: spec.seed.unwrap_or(0),
            tick_rate: drives.tick_rate,
            raw_maps: vec![raw_map],
            groups: Vec::new(),
            entities: 0,
            group_keys: Vec::new(),
            names: Names::default(),
            agent_rules: AgentRuleSet::default(),
            warnings,
        };
        compiler.add_groups(&spec, &drives)?;
        let layout = compiler.lay_out_course(&spec, track.as_ref(), race_file.as_ref())?;
        let mut scripts = compiler.scripts(&spec, &layout)?;
        if problems.is_some() {
            compiler.send_queries(&mut scripts);
        }
        compiler.names.check_waypoints(&compiler.raw_maps)?;
        compiler.warn_of_doubts(&spec);
        let refusal_to_run = compiler.check_something_to_claim(&spec, self.preset);

        let space = Space::new(compiler.world_bounds(&scripts, layout.bounds()));
        let observers = compiler.observers(&spec, &space)?;
        let agent_rules = compiler.agent_rules.resolve(&space);
        let features =
            compiler.check_claim_rules(&agent_rules)? | compiler.check_walls(&scripts, &space)?;
        let members = compiler.check_budget(&scripts, observers.len(), features)?;
        let fingerprint = fingerprint::of(
            &spec,
            &compiler.raw_maps,
            track.as_ref(),
            race_file.as_ref(),
            &drives,
            &scripts,
        );
        let (checkpoints, course, shortest_lap) = layout.finish(&space);
        let needed = compiler.agent_rules.needed;
        let Compiler { root, seed, raw_maps, groups, group_keys, names, warnings, .. } = compiler;
        let waypoint_names: Vec<String> = names.waypoints.into_keys().collect();
        let mut maps: Vec<Map> = Vec::new();
        for raw_map in raw_maps {
            let first_route =
                maps.last().map_or(0, |map| map.first_route + map.routes.len() as u32);
            maps.push(raw_map.into_map(
                &space,
                seed,
                &waypoint_names,
                &needed,
                features,
                first_route,
            ));
        }
        let mut scenario = Scenario {
            name: self.name(&spec),
            seed,
            ticks: ticks.transpose()?,
            tick_rate: drives.tick_rate,
            maps,
            space,
            waypoint_names,
            groups,
            agent_rules,
            needed_tags: needed.into_iter().collect(),
            features,
            names: names.entities,
            checkpoints,
            course,
            observers,
            flag_names: names.flags.into_iter().collect(),
            scripts,
            known_lengths: problems.iter().flat_map(Problems::lengths).collect(),
            fingerprint,
            refusal_to_run,
            warnings,
        };
        budget::check_spawns(&scenario, &root)?;
        speeds::check(&mut scenario, &members, &group_keys, shortest_lap)?;
        cap_warnings(&mut scenario.warnings);
        Ok(scenario)
    }

    fn name(&self, spec: &Spec) -> String {
        let stem = || self.origin.source.as_ref().map(Source::stem);
        spec.name.clone().or_else(stem).unwrap_or_else(|| "scenario".into())
    }
}

fn local_plane(spec: &Spec, root: &Key<'_>) -> Compiled<LocalPlane> {
    let Some(origin) = spec.geo_origin else { return Ok(LocalPlane::default()) };
    let help = "give [latitude, longitude], in decimal degrees";
    LocalPlane::at(origin)
        .map_or_else(|| root.field("geo_origin").cannot_be(format!("{origin:?}"), help), Ok)
}

/// Caps the list: one mistake in a generated file can cause a warning for each of its rows.
fn cap_warnings(warnings: &mut Vec<String>) {
    const SHOWN: usize = 20;
    if warnings.len() > SHOWN + 1 {
        let more = warnings.split_off(SHOWN).len();
        warnings.push(format!("{more} more warnings are not shown"));
    }
}

impl Compiler<'_> {
    /// A box round every place that an agent or vehicle can reach. Triggers and observers do not
    /// count, so that a huge one costs no precision.
    fn world_bounds(&self, scripts: &Scripts, course: Bounds) -> Bounds {
        let spawns = scripts.spawns().map(|(group, _, at)| (&self.groups[group as usize], at));
        let placements = self.groups.iter().map(|group| (group, group.placement)).chain(spawns);
        let starts = placements.filter_map(|(group, placement)| match placement {
            Placement::Within(bounds) if group.kind() != EntityKind::Trigger => Some(bounds),
            _ => None,
        });
        let waypoints = self.raw_maps.iter().flat_map(|raw_map| {
            self.names.waypoints.keys().filter_map(|name| raw_map.waypoints.position(name))
        });
        let recordings = self.groups.iter().flat_map(|group| match group.control() {
            Some(Control::Recorded(recordings)) => &recordings[..],
            _ => &[],
        });
        let boxes = starts.chain(self.raw_maps.iter().map(RawMap::extent)).chain([course]);
        let grids = self.raw_maps.iter().filter_map(|map| Some(map.walls.as_ref()?.bounds()));
        let boxes = boxes.chain(recordings.map(|recording| recording.bounds)).chain(grids);
        let corners = boxes.filter(|&bounds| bounds != Bounds::EMPTY).flat_map(Bounds::corners);
        Bounds::around(corners.chain(waypoints))
    }
}
