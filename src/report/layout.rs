//! Styles and layout for terminal output.

use std::fmt::Display;
use std::path::Path;

use anstyle::{AnsiColor, Style};

use super::units::grouped;

pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
pub(crate) const ACCENT: Style = AnsiColor::Cyan.on_default();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();

/// A title, then lines with their labels in a column. The stream that prints it drops the styles
/// where they are not wanted.
pub(crate) struct Page(String);

impl Page {
    pub fn new(title: &str, subtitle: impl Display) -> Self {
        Self(format!("{STRONG}{}{STRONG:#}  {subtitle}\n", printable(title)))
    }

    /// An empty label continues the line above.
    pub fn line(&mut self, label: &str, text: impl Display) {
        self.0 += &format!("  {ACCENT}{label:<11}{ACCENT:#} {text}\n");
    }

    /// The label goes on the first line only.
    pub fn lines(&mut self, label: &str, lines: impl IntoIterator<Item = String>) {
        let labels = [label].into_iter().chain(std::iter::repeat(""));
        labels.zip(lines).for_each(|(label, text)| self.line(label, text));
    }

    pub fn gap(&mut self) {
        self.0.push('\n');
    }

    pub fn finish(self) -> String {
        self.0
    }
}

/// One more line in a page's layout, for a file written after the page was printed.
pub(crate) fn file_line(label: &str, file: &Path) -> String {
    let mut page = Page(String::new());
    page.line(label, printable(&file.display().to_string()));
    page.finish()
}

/// Escapes the control characters in user text, so that a terminal does not act on them.
pub(crate) fn printable(text: &str) -> String {
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(escape).collect()
}

/// The last line of a list that was cut short.
pub(super) fn and_more(count: usize) -> String {
    format!("{FAINT}and {} more{FAINT:#}", grouped(count as u64))
}

/// A bar that fills `share` of `width` columns, to the nearest eighth of a column.
pub(crate) fn bar(share: f64, width: usize) -> String {
    let eighths = (share * width as f64 * 8.0).round() as usize;
    let tip = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
    format!("{:<width$}", "█".repeat(eighths / 8) + tip)
}

/// Aligns the first column to the left, and the others to the right.
pub(super) fn table(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    let rows: Vec<Vec<String>> = [header].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..rows[0].len()).filter_map(width).collect();
    let lines = rows.iter().map(|row| {
        let rest = row.iter().zip(&widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}"));
        format!("{:<1$}", row[0], widths[0]) + &rest.collect::<String>()
    });
    let mut lines: Vec<String> = lines.collect();
    lines[0] = format!("{FAINT}{}{FAINT:#}", lines[0]);
    lines
}
