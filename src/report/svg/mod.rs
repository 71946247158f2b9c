//! A map or course as an SVG picture, to check at a glance that it was read correctly.

mod canvas;
mod world;

pub(crate) use world::inspection_svg;
