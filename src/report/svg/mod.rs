//! A map or course as a picture, to see at once whether it was read as it was meant.

mod canvas;
mod world;

pub(crate) use world::inspection_svg;
