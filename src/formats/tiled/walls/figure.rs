//! Objects' shapes as plain geometry.

use std::rc::Rc;

use glam::{DAffine2, DVec2};

use crate::formats::tiled::document::{Object, Shape};

const SQUARE: [DVec2; 4] = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y];
const AROUND_CIRCLE: [DVec2; 4] =
    [DVec2::NEG_ONE, DVec2::new(1.0, -1.0), DVec2::ONE, DVec2::new(-1.0, 1.0)];

#[derive(Clone)]
pub(super) enum Form {
    /// From (0, 0) to (1, 1).
    Square,
    /// Of radius 1, about (0, 0).
    Circle,
    Polygon(Rc<[DVec2]>),
    Polyline(Rc<[DVec2]>),
}

/// A form, stretched and put in its place.
#[derive(Clone)]
pub(super) struct Figure {
    pub form: Form,
    pub transform: DAffine2,
}

impl Figure {
    pub fn rectangle(corner: DVec2, size: DVec2) -> Self {
        Self { form: Form::Square, transform: stretch(size, corner) }
    }

    fn ellipse(centre: DVec2, radii: DVec2) -> Self {
        Self { form: Form::Circle, transform: stretch(radii, centre) }
    }

    /// What an object other than a tile covers, relative to itself. If that is nothing, its kind.
    pub fn all_of(object: &Object) -> Result<Vec<Self>, &'static str> {
        let size = DVec2::new(object.width.unwrap_or(0.0), object.height.unwrap_or(0.0));
        let drawn = |form| Ok(vec![Self { form, transform: DAffine2::IDENTITY }]);
        match &object.shape {
            Some(Shape::Line { nodes, is_polygon: true }) if has_area(nodes) => {
                drawn(Form::Polygon(nodes.clone()))
            }
            Some(Shape::Line { is_polygon: true, .. }) => Err("flat polygon"),
            Some(Shape::Line { nodes, .. }) if nodes.len() < 2 => Err("empty line"),
            Some(Shape::Line { nodes, .. }) => drawn(Form::Polyline(nodes.clone())),
            Some(Shape::Text) => Err("text"),
            Some(Shape::Tile { .. }) => Err("tile"),
            Some(Shape::Point) => Err("point"),
            _ if size == DVec2::ZERO => Err("point"),
            _ if size.x == 0.0 || size.y == 0.0 => Err("flat shape"),
            None => Ok(vec![Self::rectangle(DVec2::ZERO, size)]),
            Some(Shape::Ellipse) => Ok(vec![Self::ellipse(size / 2.0, size / 2.0)]),
            Some(Shape::Capsule) => Ok(Self::capsule(size)),
        }
    }

    /// A rectangle whose shorter sides are half circles.
    fn capsule(size: DVec2) -> Vec<Self> {
        let radii = size.abs().min_element() / 2.0 * size.signum();
        let mut parts = vec![Self::ellipse(radii, radii)];
        if size != 2.0 * radii {
            let inset = radii * if size.x.abs() > size.y.abs() { DVec2::X } else { DVec2::Y };
            parts.push(Self::rectangle(inset, size - 2.0 * inset));
            parts.push(Self::ellipse(size - radii, radii));
        }
        parts
    }

    pub fn transformed(&self, outer: DAffine2) -> Self {
        Self { form: self.form.clone(), transform: outer * self.transform }
    }

    /// Its corners, or those of a parallelogram round an ellipse.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = DVec2> {
        let nodes: &[DVec2] = match &self.form {
            Form::Square => &SQUARE,
            Form::Circle => &AROUND_CIRCLE,
            Form::Polygon(nodes) | Form::Polyline(nodes) => nodes,
        };
        nodes.iter().map(|&node| self.transform.transform_point2(node))
    }
}

fn stretch(scale: DVec2, shift: DVec2) -> DAffine2 {
    DAffine2::from_translation(shift) * DAffine2::from_scale(scale)
}

/// Whether the nodes are not all on one line.
fn has_area(nodes: &[DVec2]) -> bool {
    let mut spokes = nodes.iter().map(|node| node - nodes[0]).filter(|&it| it != DVec2::ZERO);
    spokes.next().is_some_and(|first| spokes.any(|other| first.perp_dot(other) != 0.0))
}
