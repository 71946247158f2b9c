//! Checks on single values. Each failure points at the value's own key.

use std::fmt::Display;

use glam::DVec3;

use super::Compiled;
use crate::scenario::blueprint::{Amount, Key, Place};
use crate::scenario::limits;
use crate::scenario::space::Bounds;
use crate::scenario::waypoints::Waypoints;

impl Key<'_> {
    pub(super) fn number(&self, value: f64) -> Compiled<f64> {
        if value.abs() <= limits::MAGNITUDE {
            return Ok(value);
        }
        let shown = if value.is_finite() { format!("{value:e}") } else { value.to_string() };
        self.cannot_be(shown, "give a finite number, at most 1e15 in size")
    }

    pub(super) fn not_negative(&self, value: f64) -> Compiled<f64> {
        if self.number(value)? >= 0.0 {
            // Not `value`, which may be -0.
            return Ok(value.abs());
        }
        self.cannot_be(format!("negative, and is {value}"), "give 0 or more")
    }

    pub(super) fn positive(&self, value: f64) -> Compiled<f64> {
        if self.number(value)? > 0.0 {
            return Ok(value);
        }
        let shown = if value < 0.0 { format!("negative, and is {value}") } else { "0".into() };
        self.cannot_be(shown, "give more than 0")
    }

    /// A checkpoint's radius or side.
    pub(super) fn size(&self, value: f64) -> Compiled<f64> {
        if self.positive(value)? >= limits::LEAST_SIZE {
            return Ok(value);
        }
        self.cannot_be(
            format!("as small as {value:e}"),
            "give 1e-15 or more, in a smaller unit if need be",
        )
    }

    pub(super) fn count(&self, value: u64, least: u64, most: u64) -> Compiled<u32> {
        if (least..=most).contains(&value) {
            return Ok(value as u32);
        }
        self.cannot_be(value, &format!("the limits are {least} and {most}"))
    }

    /// As `[least, most]`.
    pub(super) fn amount(&self, amount: Amount) -> Compiled<[f64; 2]> {
        let [least, most] = match amount {
            Amount::Fixed(value) => [value; 2],
            Amount::Between(range) => range,
        };
        let range = [self.not_negative(least)?, self.not_negative(most)?];
        if least > most {
            let cause = format!("`{}` runs from {least} down to {most}", self.name());
            return self.fail(cause, &format!("write [{most}, {least}]"));
        }
        Ok(range)
    }

    pub(super) fn point(&self, coordinates: &[f64]) -> Compiled<DVec3> {
        match *coordinates {
            [x, y] => Ok(DVec3::new(self.number(x)?, self.number(y)?, 0.0)),
            [x, y, z] => Ok(DVec3::new(self.number(x)?, self.number(y)?, self.number(z)?)),
            _ => {
                let cause = format!("`{}` has {} coordinates", self.name(), coordinates.len());
                self.fail(cause, "write [x, y] or [x, y, z]")
            }
        }
    }

    pub(super) fn place(&self, place: &Place, waypoints: &Waypoints) -> Compiled<DVec3> {
        match place {
            Place::Point(coordinates) => self.point(coordinates),
            Place::Waypoint(name) => self.waypoint(name, waypoints),
        }
    }

    pub(super) fn waypoint(&self, name: &str, waypoints: &Waypoints) -> Compiled<DVec3> {
        Ok(waypoints.get(name).map_err(|error| self.blame(error))?.position.into())
    }

    /// A box to place things in. It has no height if the corners are given in two dimensions.
    pub(super) fn bounds(&self, corners: &[Place], waypoints: &Waypoints) -> Compiled<Bounds> {
        let help = "write two opposite corners: [[x, y], [x, y]] or [[x, y, z], [x, y, z]]";
        let [one, other] = corners else {
            return self.fail(format!("an area has {} corners", corners.len()), help);
        };
        if matches!((one, other), (Place::Point(a), Place::Point(b)) if a.len() != b.len()) {
            return self.fail("an area's corners differ in their dimensions", help);
        }
        Ok(Bounds::around([self.place(one, waypoints)?, self.place(other, waypoints)?]))
    }

    /// A box to test positions against. It is infinitely tall if given in two dimensions.
    pub(super) fn region(&self, corners: &[Place], waypoints: &Waypoints) -> Compiled<Bounds> {
        let bounds = self.bounds(corners, waypoints)?;
        let is_3d =
            corners.iter().any(|corner| matches!(corner, Place::Point(at) if at.len() == 3));
        Ok(if is_3d || bounds.size().z > 0.0 { bounds } else { tall(bounds) })
    }

    /// A region of this width, depth and optional height, centred on the origin.
    pub(super) fn centred(&self, size: &[f64]) -> Compiled<Bounds> {
        let half = self.point(size)? / 2.0;
        size.iter().try_for_each(|&side| self.not_negative(side).map(drop))?;
        let bounds = Bounds::around([-half, half]);
        Ok(if size.len() == 3 { bounds } else { tall(bounds) })
    }

    pub(super) fn not_empty<'n>(&self, name: &'n str) -> Compiled<&'n str> {
        match name.trim().is_empty() {
            true => self.fail(format!("`{}` is empty", self.name()), "give a name"),
            false => Ok(name),
        }
    }

    /// Refuses the first of `others` that is present, since it has no meaning beside `key`.
    pub(super) fn excludes(&self, key: &str, others: &[(&str, bool)]) -> Compiled<()> {
        let Some((other, _)) = others.iter().find(|(_, present)| *present) else { return Ok(()) };
        self.field(other).fail(format!("`{other}` cannot go with `{key}`"), "remove one of them")
    }

    pub(super) fn needs<T>(&self, value: Option<T>, what: &str, help: &str) -> Compiled<T> {
        value.map_or_else(|| self.fail(format!("missing key {what}"), help), Ok)
    }

    pub(super) fn cannot_be<T>(&self, value: impl Display, help: &str) -> Compiled<T> {
        self.fail(format!("`{}` cannot be {value}", self.name()), help)
    }
}

fn tall(bounds: Bounds) -> Bounds {
    bounds.padded(DVec3::new(0.0, 0.0, f64::INFINITY))
}
