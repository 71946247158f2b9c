//! Finding the header, and with it the separator, among a file's first lines.

use std::cmp::Reverse;

use super::column::{Column, Heading};
use super::number::is_number;
use super::records::split;
use crate::formats::decode::count_line_ends;
use crate::formats::units::{Unit, is_unit};
use crate::model::{InputError, suggest};

/// How many lines, not counting blank ones, are searched.
const MAX_LINES_ABOVE: usize = 200;
const DELIMITERS: [u8; 4] = *b",;\t|";
/// Words that a row of units may have, besides dashes and blanks, under a column with no unit.
const NO_UNIT: [&str; 12] = [
    "none", "unit", "units", "text", "string", "int", "float", "double", "bool", "tick", "ticks",
    "frames",
];

/// How a file's rows are laid out.
pub(super) struct Header {
    pub delimiter: u8,
    /// Every column's name, wanted or not.
    pub names: Vec<String>,
    /// For each wanted column: where it is, and the unit that the file gives it.
    pub places: Vec<Option<(usize, Option<Unit>)>>,
    /// The byte at which the rows start.
    pub rows_start: usize,
}

/// A line that is not blank.
#[derive(Clone, Copy)]
struct Line<'a> {
    start: usize,
    text: &'a str,
}

/// A line, read as a header with one delimiter.
struct Candidate<'a> {
    line: Line<'a>,
    delimiter: u8,
    cells: Vec<Heading>,
    /// For each wanted column, the cells that match it best.
    matches: Vec<Vec<(usize, Option<Unit>)>>,
}

impl Header {
    /// `implied` lists the headers to assume, by their width, for a file of bare numbers.
    pub fn find(head: &str, columns: &[Column], implied: &[&[&str]]) -> Result<Self, InputError> {
        let mut lines: Vec<Line> = lines_of(head).take(MAX_LINES_ABOVE).collect();
        let declared = lines.first().and_then(|line| declared_delimiter(line.text));
        lines.drain(..usize::from(declared.is_some()));
        let delimiters = if declared.is_some() { declared.as_slice() } else { &DELIMITERS };
        let on = |line: Line, error: InputError| {
            error.on_line(count_line_ends(&head.as_bytes()[..line.start]) + 1)
        };

        let mut best: Option<Candidate> = None;
        for &line in &lines {
            let readings = delimiters.iter().map(|&by| Candidate::read(line, by, columns));
            let Some(candidate) = readings.min_by_key(|it| Reverse(it.score())) else { break };
            let is_complete = candidate.missing(columns).is_none();
            let had_complete = best.as_ref().is_some_and(|best| best.missing(columns).is_none());
            let is_better = best.as_ref().is_none_or(|best| candidate.score() > best.score());
            if is_complete || !had_complete && is_better {
                best = Some(candidate);
            }
            // Keep looking after a comment: it may be the header, or only describe one that
            // follows.
            if (is_complete || had_complete) && !line.text.starts_with('#') {
                break;
            }
        }

        let Some(mut best) = best else {
            return Err(InputError::new("the file is empty").with_help(header_help(columns)));
        };
        if let Some(missing) = best.missing(columns) {
            return Self::imply(&lines, delimiters, columns, implied)
                .ok_or_else(|| on(best.line, best.missing_error(missing, columns)));
        }
        let line = best.line;
        if let Some(&below) = lines.iter().find(|below| below.start > line.start) {
            best.take_units(below, columns).map_err(|error| on(below, error))?;
        }
        let rows_start = best.line.start + best.line.text.len();
        best.into_header(columns, rows_start).map_err(|error| on(line, error))
    }

    fn imply(
        lines: &[Line],
        delimiters: &[u8],
        columns: &[Column],
        implied: &[&[&str]],
    ) -> Option<Self> {
        let filled = |line: &Line, delimiter| {
            let mut cells = split(line.text, delimiter);
            cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1));
            cells
        };
        let (index, delimiter, width) = lines.iter().enumerate().find_map(|(index, line)| {
            delimiters.iter().find_map(|&delimiter| {
                let cells = filled(line, delimiter);
                let is_row = cells.len() > 1 && cells.iter().any(|cell| is_number(cell));
                is_row.then_some((index, delimiter, cells.len()))
            })
        })?;
        // A line of the same width just above is a header with other names, so assume nothing.
        if index > 0 && filled(&lines[index - 1], delimiter).len() == width {
            return None;
        }
        let names = implied.iter().find(|names| names.len() == width)?;
        let cells = names.iter().map(|name| Heading::new(name)).collect();
        let line = lines[index];
        Candidate::new(line, delimiter, cells, columns).into_header(columns, line.start).ok()
    }
}

impl<'a> Candidate<'a> {
    fn read(line: Line<'a>, delimiter: u8, columns: &[Column]) -> Self {
        let cells = split(line.text, delimiter).iter().map(|cell| Heading::new(cell)).collect();
        Self::new(line, delimiter, cells, columns)
    }

    fn new(line: Line<'a>, delimiter: u8, cells: Vec<Heading>, columns: &[Column]) -> Self {
        let is_taken = |cell: &Heading| {
            columns.iter().any(|column| column.is_chosen && column.name_match(cell).is_some())
        };
        let best_cells = |column: &Column| {
            let free = cells.iter().enumerate().filter(|(_, it)| column.is_chosen || !is_taken(it));
            let matching: Vec<_> =
                free.filter_map(|(at, cell)| Some((at, column.name_match(cell)?))).collect();
            let best = matching.iter().map(|&(_, (quality, _))| quality).min();
            let tied = matching.into_iter().filter(|&(_, (quality, _))| Some(quality) == best);
            tied.map(|(at, (_, unit))| (at, unit)).collect()
        };
        let matches = columns.iter().map(best_cells).collect();
        Self { line, delimiter, cells, matches }
    }

    /// The number of wanted columns found, then the number of cells that start with a letter.
    fn score(&self) -> (usize, usize) {
        let is_name = |cell: &&Heading| cell.text.starts_with(char::is_alphabetic);
        let found = self.matches.iter().filter(|cells| !cells.is_empty()).count();
        (found, self.cells.iter().filter(is_name).count())
    }

    fn missing<'c>(&self, columns: &[Column<'c>]) -> Option<&'c str> {
        let mut wanted = columns.iter().zip(&self.matches);
        let lacking = wanted.find(|(it, cells)| it.is_required() && cells.is_empty());
        lacking.map(|(column, _)| column.name)
    }

    fn missing_error(&self, missing: &str, columns: &[Column]) -> InputError {
        const LISTED: usize = 12;
        if self.score() <= (0, 1) {
            return InputError::new("the file has no header row").with_help(header_help(columns));
        }
        let names = self.cells.iter().map(|cell| cell.text.as_str());
        let listed: Vec<_> = names.clone().take(LISTED).map(super::quote).collect();
        let more = if self.cells.len() > LISTED { " and more" } else { "" };
        let cause = format!("there is no `{missing}` column among {}{more}", listed.join(", "));
        let is_chosen = columns.iter().any(|column| column.is_chosen && column.name == missing);
        let help = if is_chosen { suggest(missing, names) } else { header_help(columns) };
        InputError::new(cause).with_help(help)
    }

    /// Takes the line `below` as part of the header, if it holds units and no numbers.
    fn take_units(&mut self, below: Line<'a>, columns: &[Column]) -> Result<(), InputError> {
        let cells = split(below.text, self.delimiter);
        let word =
            |at: usize| cells.get(at).map(|it| Heading::new(it).words.concat()).unwrap_or_default();
        let wanted = || {
            let wanted = columns.iter().zip(&self.matches);
            wanted.flat_map(|(column, found)| found.iter().map(move |&(at, _)| (column, word(at))))
        };
        let is_units = wanted().any(|(column, word)| column.unit_named(&word).is_some())
            || wanted().all(|(_, word)| word.is_empty() || NO_UNIT.contains(&word.as_str()));
        let has_open_quote = below.text.matches('"').count() % 2 == 1;
        if !is_units || has_open_quote || cells.iter().any(|cell| is_number(cell)) {
            return Ok(());
        }
        self.line = below;
        for (column, found) in columns.iter().zip(&mut self.matches).filter(|it| it.0.is_measured())
        {
            for (at, unit) in found {
                let given = column.unit_named(&word(*at));
                *unit = unit.or(given);
                if is_unit(&word(*at)) && (given.is_none() || given != *unit) {
                    let (name, cell) = (&self.cells[*at].text, &cells[*at]);
                    let error = InputError::new(format!("column `{name}` cannot be in `{cell}`"));
                    return Err(error.with_help("correct the header or the row of units"));
                }
            }
        }
        Ok(())
    }

    fn into_header(self, columns: &[Column], rows_start: usize) -> Result<Header, InputError> {
        let names: Vec<String> = self.cells.into_iter().map(|cell| cell.text).collect();
        let place = |(column, found): (&Column, Vec<(usize, Option<Unit>)>)| {
            let [(one, _), (other, _), ..] = found[..] else { return Ok(found.first().copied()) };
            let [one, other] = [one, other].map(|at| format!("{} (`{}`)", at + 1, names[at]));
            let cause = format!("columns {one} and {other} could both be `{}`", column.name);
            Err(InputError::new(cause).with_help("rename or remove the one that is not meant"))
        };
        let places = columns.iter().zip(self.matches).map(place).collect::<Result<_, _>>()?;
        Ok(Header { delimiter: self.delimiter, names, places, rows_start })
    }
}

fn lines_of(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = text.split(['\n', '\r']).scan(0, |start, text| {
        let line = Line { start: *start, text };
        *start += text.len() + 1;
        Some(line)
    });
    lines.filter(|line| !line.text.trim().is_empty())
}

/// The delimiter in Excel's `sep=;`.
fn declared_delimiter(line: &str) -> Option<u8> {
    let (key, value) = line.trim_matches('"').split_once('=')?;
    value.bytes().next().filter(|byte| key.eq_ignore_ascii_case("sep") && byte.is_ascii())
}

fn header_help(columns: &[Column]) -> String {
    let required = columns.iter().filter(|column| column.is_required());
    let names: Vec<_> = required.map(|column| column.name).collect();
    format!("put a header above the rows that names at least `{}`", names.join(","))
}
