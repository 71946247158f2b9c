//! Formats that users have and that are not read, so that each gets its name and a way on.

use crate::model::InputError;

const READ: &str = "waybench reads a TOML scenario, a Tiled map, a Moving AI .map or .scen, a \
                    BeamNG .race.json, and a .csv";
const AS_TRACK: &str = "export its points as a .csv with the columns `latitude,longitude`";
const AS_LINE: &str = "export its centre line as a .csv with the columns `x,y`";
const AS_POINTS: &str = "export its points as a .csv with the columns `name,x,y`";
const ITS_MAP: &str = "give the map that uses it";

/// How a file begins, a mark near its start, what it then is, and what to do.
const FORMATS: [(&str, &str, &str, &str); 17] = [
    ("{", "LDtk Project", "an LDtk project", AS_POINTS),
    ("{", "\"layerInstances\"", "an LDtk level", AS_POINTS),
    ("{", "\"ogmoVersion\"", "an Ogmo level", AS_POINTS),
    ("{", "\"FeatureCollection\"", "GeoJSON", AS_TRACK),
    ("{", "\"LineString\"", "GeoJSON", AS_TRACK),
    ("{", "\"automappingRulesFile\"", "a Tiled project", "give one of its maps"),
    ("<", "<gpx", "a GPS track (GPX)", AS_TRACK),
    ("<", "<kml", "a KML file", AS_TRACK),
    ("<", "<TrainingCenterDatabase", "a GPS track (TCX)", AS_TRACK),
    ("<", "<osm", "OpenStreetMap data", AS_TRACK),
    ("<", "<OpenDRIVE", "an OpenDRIVE road network", AS_LINE),
    ("<", "<svg", "an SVG picture", AS_LINE),
    ("<", "<template", "a Tiled template", ITS_MAP),
    ("<", "<tileset", "a Tiled tileset", ITS_MAP),
    ("[gd_scene", "", "a Godot scene", AS_POINTS),
    ("%YAML", "unity3d.com", "a Unity scene or prefab", AS_POINTS),
    ("Begin Map", "", "an Unreal level", AS_POINTS),
];

/// For a text that some reader has refused: a better error, if its format is a known one.
pub(super) fn foreign_format(text: &str) -> Option<InputError> {
    let text = text.trim_start();
    let head = &text[..text.floor_char_boundary(2000)];
    let refusal = |what: &str, advice: &str| {
        InputError::new(format!("this is {what}, which is not read"))
            .with_help(format!("{advice}; {READ}"))
    };
    if head.starts_with('{') && head.contains("\"maps\"") && head.contains("\"fileName\"") {
        let map = head.split("\"fileName\"").nth(1)?.split('"').nth(1)?;
        return Some(refusal("a Tiled world", &format!("give one of its maps, such as `{map}`")));
    }
    // A Tiled map holds tilesets of its own.
    let mut formats = FORMATS.iter().filter(|_| !head.contains("<map"));
    let (.., what, advice) =
        formats.find(|(start, mark, ..)| head.starts_with(start) && head.contains(mark))?;
    Some(refusal(what, advice))
}

/// For a text in which no header was found.
pub(super) fn foreign_table(text: &str) -> Option<InputError> {
    foreign_format(text).or_else(|| {
        let error = InputError::new(format!("this is {}, and a CSV belongs here", markup(text)?));
        Some(error.with_help("export it as a table, with a header that names the columns"))
    })
}

/// For a text that is no scenario, in a file that does not claim to be one. `error` is the parser's.
pub(crate) fn foreign_input(text: &str, error: InputError) -> InputError {
    let help = format!("{READ}, and tells them apart by the ending of the file's name");
    let unknown = |markup| InputError::new(format!("this is {markup}, and no scenario"));
    foreign_format(text).unwrap_or_else(|| match markup(text) {
        Some(markup) => unknown(markup).with_help(help),
        None if error.help().is_some() => error,
        None => error.with_help(format!("it was read as a scenario: {help}")),
    })
}

fn markup(text: &str) -> Option<&'static str> {
    let list = text.trim_start().strip_prefix('[').map(str::trim_start);
    match list.unwrap_or(text.trim_start()).chars().next()? {
        '{' => Some("JSON"),
        '<' => Some("XML"),
        _ => None,
    }
}
