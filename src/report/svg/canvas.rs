//! An SVG canvas with axes and a legend, and the mapping from world coordinates to its pixels.

use glam::{DVec2, Vec2};

use crate::report::markup::escaped;
use crate::results::{Backdrop, Decimal, DrawnWalls};

const LONGEST_SIDE: DVec2 = DVec2::new(1040.0, 800.0);
const SHORTEST_SIDE: DVec2 = DVec2::new(720.0, 240.0);
/// The top left corner of the frame.
const CORNER: DVec2 = DVec2::new(104.0, 84.0);
const INSET: f64 = 44.0;
const CHAR_SIZE: DVec2 = DVec2::new(6.8, 14.0);
/// Label offsets, best first. Diagonal ones come first, since they avoid most lines.
const SIDES: [(f64, f64); 6] =
    [(0.9, -0.7), (-0.9, -0.7), (0.9, 0.7), (-0.9, 0.7), (0.0, -1.0), (0.0, 1.0)];
const LONGEST_LABEL: usize = 32;

pub(super) struct Canvas {
    size: DVec2,
    /// The position at the frame's centre. `origin` converts positions to the user's coordinates.
    middle: DVec2,
    origin: DVec2,
    /// Pixels a unit, with the sign of each axis.
    scale: DVec2,
    /// Whether the world is measured as a Tiled map is, rather than in cells.
    is_in_pixels: bool,
    shapes: String,
    labels: String,
    /// The corners of the labels so far.
    taken: Vec<[DVec2; 2]>,
    legend: Vec<(&'static str, String)>,
}

impl Canvas {
    pub fn around(
        points: impl Iterator<Item = Vec2>,
        backdrop: &Backdrop,
        is_in_pixels: bool,
    ) -> Self {
        let corners = points.map(|at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (min, max) = corners.unwrap_or_default();
        let (min, max) = (min.as_dvec2(), max.as_dvec2());
        let extent = if min == max { DVec2::splat(10.0) } else { max - min };
        let scale = ((LONGEST_SIDE - 2.0 * INSET) / extent).min_element();
        Self {
            size: (extent * scale + 2.0 * INSET).max(SHORTEST_SIDE).round(),
            middle: min.midpoint(max),
            origin: DVec2::from_slice(&backdrop.origin),
            scale: DVec2::new(scale, if backdrop.y_down { scale } else { -scale }),
            is_in_pixels,
            shapes: String::new(),
            labels: String::new(),
            taken: Vec::new(),
            legend: Vec::new(),
        }
    }

    pub fn pixel(&self, at: Vec2) -> DVec2 {
        let pixel = (at.as_dvec2() - self.middle) * self.scale + CORNER + self.size / 2.0;
        // A huge area would otherwise give coordinates too large for SVG viewers.
        pixel.clamp(DVec2::splat(-1e5), DVec2::splat(1e5))
    }

    pub fn pixels(&self, length: f32) -> f64 {
        f64::from(length) * self.scale.x
    }

    /// Converts a world direction to a unit vector in pixels.
    pub fn facing(&self, direction: Vec2) -> DVec2 {
        (direction.as_dvec2() * self.scale).normalize_or(DVec2::X)
    }

    /// `name` is the tooltip.
    pub fn line(&mut self, class: &str, pixels: impl IntoIterator<Item = DVec2>, name: &str) {
        let points: Vec<_> =
            pixels.into_iter().map(|at| format!("{:.1} {:.1}", at.x, at.y)).collect();
        self.shape("path", format!(r#"class="{class}" d="M{}""#, points.join("L")), name);
    }

    pub fn circle(&mut self, class: &str, DVec2 { x, y }: DVec2, radius: f64, name: &str) {
        let attributes = format!(r#"class="{class}" cx="{x:.1}" cy="{y:.1}" r="{radius:.1}""#);
        self.shape("circle", attributes, name);
    }

    pub fn walls(&mut self, DrawnWalls { corners, size: [width, height], runs }: &DrawnWalls) {
        let (mut outline, mut end) = (String::new(), 0);
        for (index, run) in runs.iter().enumerate() {
            let mut at = end;
            end += run;
            while index % 2 == 1 && at < end {
                let length = (width - at % width).min(end - at);
                outline += &format!("M{} {}h{length}v1h-{length}z", at % width, at / width);
                at += length;
            }
        }
        let [from, to] = corners.map(|corner| self.pixel(corner));
        let cell = (to - from) / DVec2::new(*width as f64, *height as f64);
        let transform = format!("matrix({} 0 0 {} {} {})", cell.x, cell.y, from.x, from.y);
        self.shape("path", format!(r#"class="wall" transform="{transform}" d="{outline}""#), "");
        self.line("edge", [from, from.with_x(to.x), to, to.with_x(from.x), from], "");
        self.add_legend("wall", "wall".into());
    }

    pub fn arrowhead(&mut self, class: &str, tip: DVec2, facing: DVec2) {
        let barb = |side: f64| tip - facing * 6.0 + facing.perp() * 3.5 * side;
        self.line(class, [barb(1.0), tip, barb(-1.0)], "");
    }

    /// Places a label on a free side of `at`, or drops it if there is none.
    pub fn label(&mut self, at: DVec2, gap: f64, text: &str) {
        let mut shown: String = text.chars().take(LONGEST_LABEL).collect();
        shown.extend((shown.len() < text.len()).then_some('…'));
        let size = CHAR_SIZE * DVec2::new(shown.chars().count() as f64, 1.0);
        let mut boxes = SIDES.map(DVec2::from).into_iter().map(|side| {
            let centre = at + side * (size / 2.0 + gap);
            [centre - size / 2.0, centre + size / 2.0]
        });
        let Some([min, max]) = boxes.find(|&[min, max]| {
            let clashes =
                |other: &[DVec2; 2]| min.cmplt(other[1]).all() && max.cmpgt(other[0]).all();
            let inside = min.cmpge(CORNER).all() && max.cmple(CORNER + self.size).all();
            inside && !self.taken.iter().any(clashes)
        }) else {
            return;
        };
        self.taken.push([min, max]);
        let baseline = DVec2::new(min.x.midpoint(max.x), max.y - 3.0);
        self.labels += &text_at(baseline, r#"class="label" text-anchor="middle""#, &shown);
    }

    /// Keeps labels away from the square of `radius` around `at`.
    pub fn reserve(&mut self, at: DVec2, radius: f64) {
        self.taken.push([at - radius, at + radius]);
    }

    pub fn add_legend(&mut self, class: &'static str, meaning: String) {
        self.legend.push((class, meaning));
    }

    pub fn finish(self, title: &str, subtitle: &str) -> String {
        let (legend, bottom) = self.legend_rows();
        let (width, height) = (CORNER.x + self.size.x + 32.0, bottom + 24.0);
        let frame = format!("M{} {}h{}v{}h-{2}z", CORNER.x, CORNER.y, self.size.x, self.size.y);
        [
            format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#
            ),
            format!("viewBox=\"0 0 {width} {height}\" role=\"img\">\n"),
            format!("<title>{}</title>\n", escaped(title)),
            format!("<style>\n{}</style>\n", include_str!("picture.css")),
            format!("<rect class=\"paper\" width=\"{width}\" height=\"{height}\"/>\n"),
            text_at(DVec2::new(CORNER.x, 42.0), r#"class="title""#, title),
            text_at(DVec2::new(CORNER.x, 64.0), r#"class="subtitle""#, subtitle),
            self.axes(),
            format!("<clipPath id=\"frame\"><path d=\"{frame}\"/></clipPath>\n"),
            format!("<g clip-path=\"url(#frame)\">\n{}</g>\n", self.shapes),
            format!("<path class=\"frame\" d=\"{frame}\"/>\n{}{legend}</svg>\n", self.labels),
        ]
        .concat()
    }

    fn shape(&mut self, element: &str, attributes: String, name: &str) {
        self.shapes += &match name {
            "" => format!("<{element} {attributes}/>\n"),
            _ => format!("<{element} {attributes}><title>{}</title></{element}>\n", escaped(name)),
        };
    }

    fn axes(&self) -> String {
        let rough = 75.0 / self.scale.x;
        let decade = 10_f64.powf(rough.log10().floor());
        let step =
            decade * [1.0, 2.0, 5.0].into_iter().find(|it| it * decade >= rough).unwrap_or(10.0);
        let (centre, start, end) = (self.middle + self.origin, CORNER, CORNER + self.size);
        let mut text = String::new();
        for axis in [0, 1] {
            let half = self.size[axis] / 2.0 / self.scale.x;
            let first = ((centre[axis] - half) / step).ceil();
            let values = (0..16).map(|mark| (first + f64::from(mark)) * step);
            for value in values.filter(|value| (value - centre[axis]).abs() <= half) {
                let at =
                    start[axis].midpoint(end[axis]) + (value - centre[axis]) * self.scale[axis];
                let (line, x, y, anchor) = match axis {
                    0 => (format!("{at:.1} {}V{}", start.y, end.y), at, end.y + 18.0, "middle"),
                    _ => (format!("{} {at:.1}H{}", start.x, end.x), start.x - 8.0, at + 4.0, "end"),
                };
                text += &format!("<path class=\"grid\" d=\"M{line}\"/>\n");
                let decimals = (-decade.log10()).round().max(0.0) as usize;
                let anchor = format!(r#"text-anchor="{anchor}""#);
                text += &text_at((x, y).into(), &anchor, &Decimal(value, decimals).to_string());
            }
        }
        let (middle, y_down) = (start.midpoint(end), self.scale.y > 0.0);
        let rotated = format!(r#"text-anchor="middle" transform="rotate(-90 24 {})""#, middle.y);
        let (x_name, y_name) = match (y_down, self.is_in_pixels) {
            (true, true) => ("x (pixels)", "y (pixels, downwards)"),
            (true, false) => ("x (world units)", "y (world units, downwards)"),
            (false, _) => ("x (world units)", "y (world units)"),
        };
        text + &text_at((middle.x, end.y + 38.0).into(), r#"text-anchor="middle""#, x_name)
            + &text_at((24.0, middle.y).into(), &rotated, y_name)
    }

    /// The legend's SVG, and the y of its last row.
    fn legend_rows(&self) -> (String, f64) {
        let (mut text, mut at) = (String::new(), CORNER + DVec2::new(0.0, self.size.y + 66.0));
        for (class, meaning) in &self.legend {
            let width = 44.0 + CHAR_SIZE.x * meaning.chars().count() as f64;
            if at.x + width > CORNER.x + self.size.x {
                at = DVec2::new(CORNER.x, at.y + 22.0);
            }
            let swatch = match *class {
                "waypoint" => "m4 0l5-5 5 5-5 5z",
                "post" => "m2 0a7 7 0 0 0 14 0a7 7 0 0 0-14 0",
                "track" | "trigger" | "wall" => "m0-5h18v10h-18z",
                _ => "h18",
            };
            text += &format!("<path class=\"{class}\" d=\"M{} {}{swatch}\"/>\n", at.x, at.y - 4.0);
            text += &text_at(at + DVec2::X * 25.0, r#"class="key""#, meaning);
            at.x += width;
        }
        (text, at.y)
    }
}

fn text_at(DVec2 { x, y }: DVec2, attributes: &str, text: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" {attributes}>{}</text>\n", escaped(text))
}
