//! Opens a file or a built-in scenario as a blueprint.

use std::path::Path;

use super::builder::{Blueprint, Preset};
use super::origin::Origin;
use super::spec::{MapSpec, RaceSpec, Spec, WallsSpec};
use crate::formats::{Source, foreign_input, holds_waypoints, is_beamng};
use crate::model::{InputError, suggest};
use crate::scenario::limits;
use crate::scenario::waypoints::is_tiled;

macro_rules! embed {
    ($($file:literal),* $(,)?) => {
        &[$(($file, include_str!(concat!("../../../scenarios/", $file)))),*]
    };
}

const FILES: &[(&str, &str)] = embed![
    "default.toml",
    "patrol.toml",
    "race.toml",
    "crowd.toml",
    "scarce.toml",
    "million.toml",
    "village.toml",
    "rally.toml",
    "churn.toml",
    "open-world.toml",
    "colony.toml",
    "town.toml",
    "town.map",
    "circuit.csv",
    "village.tmx",
    "cellar.tmx",
];

/// The scenarios that are embedded in the binary.
pub(crate) const BUILT_IN: BuiltIn = BuiltIn(FILES);

pub(crate) struct BuiltIn(&'static [(&'static str, &'static str)]);

impl BuiltIn {
    /// Each scenario's name and description, which is the first line of its file.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.0.iter().filter_map(|(file, text)| {
            Some((file.strip_suffix(".toml")?, text.lines().next()?.trim_start_matches("# ")))
        })
    }
}

impl Blueprint {
    /// Reads a scenario file, a Tiled map, a Moving AI `.map` or `.scen`, a BeamNG `.race.json`, a track CSV
    /// or a waypoint CSV, or takes the built-in scenario of that name.
    ///
    /// A map gets agents, and a track gets vehicles, that suit its scale.
    pub fn open(input: impl AsRef<Path>) -> Result<Self, InputError> {
        let path = input.as_ref();
        let name = path.to_string_lossy();
        let source = if path.is_file() || path.extension().is_some() {
            Source::disk(path)
        } else if BUILT_IN.iter().any(|(built_in, _)| built_in == name) {
            Source::embedded(&format!("{name}.toml"), FILES)
        } else if path.exists() {
            Source::disk(path)
        } else {
            let cause = format!("there is no file or built-in scenario `{name}`");
            let help = suggest(&name, BUILT_IN.iter().map(|(name, _)| name));
            return Err(InputError::new(cause).with_help(help));
        };
        let file = path.file_name().map(|file| file.to_string_lossy().into_owned());
        let is_table = ["csv", "tsv", "txt"].contains(&source.extension().as_str());
        if is_table && source.is_pipe() {
            let error = InputError::new("a pipe can be read only once, and a CSV is read twice");
            return Err(error.with_help("save it to a file first").in_file(name));
        }
        let (spec, preset) = if is_beamng(&source) {
            let race = Some(RaceSpec { file, ..RaceSpec::default() });
            (Spec { race, ..Spec::default() }, Preset::Track)
        } else if is_tiled(&source) || is_table && holds_waypoints(&source) {
            let map = Some(MapSpec { file, ..MapSpec::default() });
            (Spec { map, ..Spec::default() }, Preset::Map)
        } else if source.extension() == "map" {
            let walls = Some(WallsSpec { file, ..WallsSpec::default() });
            (Spec { walls, ..Spec::default() }, Preset::Map)
        } else if source.extension() == "scen" {
            (Spec::default(), Preset::Problems)
        } else if is_table {
            let race = Some(RaceSpec { track: file, ..RaceSpec::default() });
            (Spec { race, ..Spec::default() }, Preset::Track)
        } else {
            let text = source.text_within(limits::FILE_BYTES)?;
            if text.trim().is_empty() {
                let error =
                    InputError::new("the file is empty").with_help("check that it was saved");
                return Err(error.in_file(name));
            }
            if source.extension() == "toml" {
                return Self::read(Some(source), text);
            }
            let read = Self::read(Some(source), text.clone());
            return read.map_err(|error| foreign_input(&text, error).in_file(name));
        };
        let origin = Origin { source: Some(source), ..Origin::default() };
        Ok(Self { spec, origin, preset: Some(preset), ..Self::default() })
    }

    /// Reads the text of a scenario file. Paths in it are relative to the working directory.
    pub fn from_toml(text: &str) -> Result<Self, InputError> {
        Self::read(None, text.into())
    }

    /// Whether y grows downwards, as on a Tiled map or a grid of walls that has not been flipped.
    #[cfg(feature = "cli")]
    pub(crate) fn y_points_down(&self) -> bool {
        let map = self.spec.map.clone().unwrap_or_default();
        let has_walls = self.spec.walls.is_some() || self.preset == Some(Preset::Problems);
        map.flip_y != Some(true)
            && (has_walls || map.file.is_some_and(|file| is_tiled(&Source::disk(file))))
    }

    fn read(source: Option<Source>, text: String) -> Result<Self, InputError> {
        let origin = Origin { source, text: Some(text), ..Origin::default() };
        Ok(Self { spec: origin.parse()?, origin, ..Self::default() })
    }
}
