//! A generated case, as the text of a scenario file. It has one tick a second.

use std::fmt::Write;

use glam::DVec3;
use indexmap::IndexMap;

/// An empty group of this name keeps the world's centre in place, and with it every rounding.
pub(super) const FRAME: &str = "world-frame";

#[derive(Default)]
pub(super) struct Draft {
    pub ticks: u32,
    /// The run is saved and resumed before this tick.
    pub resume_at: Option<u32>,
    /// It is 16 times the work of the case before, for a strategy with no index.
    pub is_heavy: bool,
    keys: String,
    tables: IndexMap<&'static str, Vec<String>>,
}

impl Draft {
    pub fn new(ticks: u32) -> Self {
        Self { ticks, ..Self::default() }
    }

    /// Adds a line of the form `key = value`.
    pub fn set(&mut self, line: impl AsRef<str>) {
        self.keys.extend([line.as_ref(), "\n"]);
    }

    /// Adds one table to the array `list`. `keys` are separated by commas.
    pub fn add(&mut self, list: &'static str, keys: impl AsRef<str>) {
        self.tables.entry(list).or_default().push(format!("{{ {} }}", keys.as_ref()));
    }

    /// Makes the scenario's coordinates those that plug-ins see. Nothing may lie beyond `half`.
    pub fn centre_on_origin(&mut self, half: f64) {
        let area = area(DVec3::ZERO, DVec3::splat(half));
        self.add("agents", format!("name = '{FRAME}', count = 0, speed = 0, area = {area}"));
    }

    pub fn text(&self, seed: u64) -> String {
        let mut text =
            format!("seed = {seed}\nticks = {}\ntick_rate = 1\n{}", self.ticks, self.keys);
        for (name, tables) in &self.tables {
            writeln!(text, "{name} = {}", list(tables)).expect("a string takes any text");
        }
        text
    }
}

pub(super) fn place(at: DVec3) -> String {
    // Adding zero turns -0 into 0.
    format!("{:?}", (at + DVec3::ZERO).to_array())
}

pub(super) fn area(centre: DVec3, half: DVec3) -> String {
    list([place(centre - half), place(centre + half)])
}

pub(super) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    format!("[{}]", items.join(", "))
}
