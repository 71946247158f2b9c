//! Which object layers to read.

use glam::DVec2;

use super::document::{Content, Layer, Object};
use crate::model::InputError;

const DEFAULT_LAYERS: [&str; 4] = ["Waypoints", "Routes", "Paths", "Patrols"];

/// An object layer, lifted out of its groups.
pub(super) struct ObjectLayer<'a> {
    pub name: &'a str,
    /// Its own offset and those of the groups around it.
    pub offset: DVec2,
    pub objects: &'a [Object],
}

impl ObjectLayer<'_> {
    fn is_called(&self, name: &str) -> bool {
        self.name.trim().to_lowercase() == name.trim().to_lowercase()
    }
}

/// Every object layer at any depth, in file order.
pub(super) fn flatten(layers: &[Layer], outer: DVec2) -> Vec<ObjectLayer<'_>> {
    let mut flat = Vec::new();
    for Layer { name, offset, content } in layers {
        let offset = outer + offset;
        match content {
            Content::Group(inner) => flat.extend(flatten(inner, offset)),
            Content::Objects(objects) => flat.push(ObjectLayer { name, offset, objects }),
        }
    }
    flat
}

/// The layers with the `wanted` names, all of which must exist, or else those with default names.
pub(super) fn choose<'a>(
    layers: &'a [ObjectLayer<'a>],
    wanted: &[String],
    mut is_usable: impl FnMut(&Object) -> bool,
) -> Result<Vec<&'a ObjectLayer<'a>>, InputError> {
    let exists = |name: &str| layers.iter().any(|layer| layer.is_called(name));
    let names: Vec<&str> = match wanted {
        [] => DEFAULT_LAYERS.into(),
        _ => wanted.iter().map(String::as_str).collect(),
    };
    let missing = match wanted.iter().find(|name| !exists(name)) {
        Some(name) => format!("`{name}`"),
        None if !names.iter().any(|name| exists(name)) => format!("`{}`", names.join("` or `")),
        None => {
            let is_wanted = |layer: &&ObjectLayer| names.iter().any(|name| layer.is_called(name));
            return Ok(layers.iter().filter(is_wanted).collect());
        }
    };
    let usable = layers.iter().filter(|layer| layer.objects.iter().any(&mut is_usable));
    let mut usable: Vec<String> = usable.map(|layer| format!("`{}`", layer.name)).collect();
    usable.dedup();
    let choose = "with `--layer NAME`, or `layers = [\"NAME\"]` under [map]";
    let (found, help) = if usable.is_empty() {
        let help = format!("draw some on an object layer in Tiled, and choose it {choose}");
        ("no layer holds named points or lines".into(), help)
    } else {
        (format!("points or lines are on {}", usable.join(", ")), format!("choose layers {choose}"))
    };
    Err(InputError::new(format!("no object layer is named {missing}; {found}")).with_help(help))
}
