//! The look of everything that is printed to a terminal.

use std::fmt::{Display, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};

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

    /// An empty label goes on from the line above.
    pub fn line(&mut self, label: &str, text: impl Display) {
        writeln!(self.0, "  {ACCENT}{label:<11}{ACCENT:#} {text}")
            .expect("a string takes any text");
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

/// A line that goes on from a page, for a file that was written after it was printed.
pub(crate) fn written(label: &str, file: &Path) -> String {
    let mut page = Page(String::new());
    page.line(label, printable(&file.display().to_string()));
    page.finish()
}

/// A user's name, with anything that a terminal would act on made visible.
pub(crate) fn printable(text: &str) -> String {
    text.chars()
        .map(
            |letter| {
                if letter.is_control() {
                    letter.escape_default().to_string()
                } else {
                    letter.into()
                }
            },
        )
        .collect()
}

/// `share` of `width` columns, to an eighth of one.
pub(crate) fn bar(share: f64, width: usize) -> String {
    let eighths = (share * width as f64 * 8.0).round() as usize;
    let tip = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
    format!("{:<width$}", "█".repeat(eighths / 8) + tip)
}

/// The first column to the left, and the others to the right.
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
