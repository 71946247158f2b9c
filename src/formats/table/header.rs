//! Finding the header, and with it the separator, among a file's first lines.

use std::cmp::Reverse;

use super::column::{Column, Heading};
use super::is_value;
use super::number::is_number;
use super::records::split;
use super::row::Field;
use crate::formats::decode::count_line_ends;
use crate::formats::units::{Unit, is_unit};
use crate::model::{InputError, suggest};

/// How many lines, not counting blank ones, are searched.
const MAX_LINES_ABOVE: usize = 200;
/// How many lines under the names may belong to the header.
const MAX_LINES_BELOW: usize = 3;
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
    /// One for each wanted column.
    pub fields: Vec<Field>,
    /// Whether the file has no header, so that the names were assumed.
    pub is_implied: bool,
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
    /// The wanted columns, or their substitutes where it names only those.
    columns: Vec<Column<'a>>,
    /// For each wanted column, the cells that match it best.
    matches: Vec<Vec<(usize, Option<Unit>)>>,
}

impl Header {
    /// `implied` lists the headers to assume, by their width, for a file of bare numbers.
    pub fn find(head: &str, columns: &[Column], implied: &[&[&str]]) -> Result<Self, InputError> {
        let mut lines: Vec<Line> = lines_of(head).take(MAX_LINES_ABOVE).collect();
        let declared = lines.first().and_then(|line| declared_delimiter(line.text));
        lines.drain(..usize::from(declared.is_some()));
        // A line that needs substitutes may be a preamble to one that does not.
        let own = Vec::from_iter(columns.iter().map(|&it| it.without_substitute()));
        let with = |delimiters| {
            Self::find_among(head, &lines, delimiters, &own, &[])
                .or_else(|_| Self::find_among(head, &lines, delimiters, columns, implied))
        };
        let found = with(if declared.is_some() { declared.as_slice() } else { &DELIMITERS });
        // Spaces come last, since they would split any title into words.
        let is_spaced = |line: &Line| {
            let cells = split(line.text, b' ');
            let is_row = cells.len() > 1 && cells.iter().any(|cell| is_number(cell));
            is_row && !line.text.bytes().any(|byte| DELIMITERS.contains(&byte))
        };
        match found {
            Err(_) if lines.iter().rev().take(2).all(is_spaced) => with(b" "),
            found => found,
        }
    }

    fn find_among(
        head: &str,
        lines: &[Line],
        delimiters: &[u8],
        columns: &[Column],
        implied: &[&[&str]],
    ) -> Result<Self, InputError> {
        let on = |line: Line, error: InputError| {
            error.on_line(count_line_ends(&head.as_bytes()[..line.start]) + 1)
        };

        let mut best: Option<Candidate> = None;
        for &line in lines {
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
            let unnamed = first_unnamed_row(lines, delimiters);
            let assumed = unnamed.and_then(|row| Self::imply(row, columns, implied));
            return assumed
                .ok_or_else(|| on(best.line, best.missing_error(missing, columns, unnamed)));
        }
        let line = best.line;
        let below = &lines[lines.partition_point(|below| below.start <= line.start)..];
        for &below in below.iter().take(best.lines_of_header(below)) {
            best.line = below;
            best.take_units(below).map_err(|error| on(below, error))?;
        }
        let rows_start = best.line.start + best.line.text.len();
        best.into_header(rows_start).map_err(|error| on(line, error))
    }

    fn imply(row: UnnamedRow, columns: &[Column], implied: &[&[&str]]) -> Option<Self> {
        let names = implied.iter().find(|names| names.len() == row.width)?;
        let cells = names.iter().map(|name| Heading::new(name)).collect();
        let header =
            Candidate::new(row.line, row.delimiter, cells, columns).into_header(row.line.start);
        header.ok().map(|header| Self { is_implied: true, ..header })
    }
}

/// The first row of a file that has no header.
#[derive(Clone, Copy)]
struct UnnamedRow<'a> {
    line: Line<'a>,
    delimiter: u8,
    width: usize,
}

fn first_unnamed_row<'a>(lines: &[Line<'a>], delimiters: &[u8]) -> Option<UnnamedRow<'a>> {
    let filled = |line: &Line, delimiter| {
        let mut cells = split(line.text, delimiter);
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1));
        cells
    };
    let (index, row) = lines.iter().enumerate().find_map(|(index, &line)| {
        delimiters.iter().find_map(|&delimiter| {
            let cells = filled(&line, delimiter);
            let is_row = cells.len() > 1 && cells.iter().any(|cell| is_number(cell));
            is_row.then_some((index, UnnamedRow { line, delimiter, width: cells.len() }))
        })
    })?;
    // A line of the same width just above is a header with other names.
    (index == 0 || filled(&lines[index - 1], row.delimiter).len() != row.width).then_some(row)
}

impl UnnamedRow<'_> {
    fn error(self, columns: &[Column]) -> InputError {
        let required = columns.iter().filter(|it| it.is_required()).map(|it| it.name.into());
        let mut names: Vec<String> = required.collect();
        names.extend((names.len()..self.width.min(12)).map(|at| format!("other{}", at + 1)));
        let example = names.join(&char::from(self.delimiter).to_string());
        let width = self.width;
        InputError::new(format!("the file has no header row to say what its {width} columns hold"))
            .with_help(format!(
                "put one above the rows that names each in its place, such as `{example}`"
            ))
    }
}

impl<'a> Candidate<'a> {
    fn read(line: Line<'a>, delimiter: u8, columns: &[Column<'a>]) -> Self {
        // Between spaces, a comment's mark would be a cell of its own.
        let text = if delimiter == b' ' { line.text.trim_start_matches('#') } else { line.text };
        let cells = split(text, delimiter);
        // So would the unit in `x [m]`.
        let names = cells.chunk_by(|_, next| delimiter == b' ' && next.starts_with(['(', '[']));
        let cells = names.map(|parts| Heading::new(&parts.join(" "))).collect();
        Self::new(line, delimiter, cells, columns)
    }

    fn new(line: Line<'a>, delimiter: u8, cells: Vec<Heading>, columns: &[Column<'a>]) -> Self {
        let is_taken = |cell: &Heading| {
            columns.iter().any(|column| column.is_chosen && column.name_match(cell).is_some())
        };
        let best_cells = |column: &Column| -> Vec<_> {
            let free = cells.iter().enumerate().filter(|(_, it)| column.is_chosen || !is_taken(it));
            let matching: Vec<_> =
                free.filter_map(|(at, cell)| Some((at, column.name_match(cell)?))).collect();
            let best = matching.iter().map(|&(_, (quality, _))| quality).min();
            let tied = matching.into_iter().filter(|&(_, (quality, _))| Some(quality) == best);
            tied.map(|(at, (_, unit))| (at, unit)).collect()
        };
        let found = columns.iter().map(|column| {
            let mut choices = [column].into_iter().chain(column.substitute);
            let named =
                choices.find_map(|it| Some((*it, best_cells(it))).filter(|it| !it.1.is_empty()));
            named.unwrap_or((*column, Vec::new()))
        });
        let (columns, matches) = found.unzip();
        Self { line, delimiter, cells, columns, matches }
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

    fn missing_error(
        &self,
        missing: &str,
        columns: &[Column],
        row: Option<UnnamedRow>,
    ) -> InputError {
        const LISTED: usize = 12;
        if self.score() <= (0, 1) {
            let plain =
                InputError::new("the file has no header row").with_help(header_help(columns));
            return row.map_or(plain, |row| row.error(columns));
        }
        let names = self.cells.iter().map(|cell| cell.text.as_str());
        let listed: Vec<_> = names.clone().take(LISTED).map(super::quote).collect();
        let more = if self.cells.len() > LISTED { " and more" } else { "" };
        let cause = format!("there is no `{missing}` column among {}{more}", listed.join(", "));
        let is_chosen = columns.iter().any(|column| column.is_chosen && column.name == missing);
        let help = if is_chosen {
            suggest(missing, names)
        } else if missing == "y" && names.clone().any(|name| name.eq_ignore_ascii_case("z")) {
            "if y is up, set up = \"y\" in a scenario's [race] for a track, or in a drive's \
             `telemetry`; or rename `z` to `y`"
                .into()
        } else {
            header_help(columns)
        };
        InputError::new(cause).with_help(help)
    }

    /// How many of the lines `below` belong to the header: a row of units, and the rows of words
    /// beside it, such as each column's source. Without units, such a row could be faulty data.
    fn lines_of_header(&self, below: &[Line]) -> usize {
        let mut are_units = Vec::new();
        for line in below.iter().take(MAX_LINES_BELOW) {
            let cells = split(line.text, self.delimiter);
            let wanted = || {
                let wanted = self.columns.iter().zip(&self.matches);
                let places =
                    wanted.flat_map(|(column, found)| found.iter().map(move |it| (column, it.0)));
                places.map(|(column, at)| (column, word_in(&cells, at)))
            };
            let is_units = wanted().any(|(column, word)| column.unit_named(&word).is_some())
                || wanted().all(|(_, word)| word.is_empty() || NO_UNIT.contains(&word.as_str()));
            let is_word = |word: &str| word.matches(char::is_alphabetic).count() > 2;
            let is_words = wanted().any(|(column, word)| column.is_measured() && is_word(&word));
            let has_open_quote = line.text.matches('"').count() % 2 == 1;
            // A comment is skipped anyway, and may speak of any unit.
            let is_comment = !are_units.is_empty() && line.text.starts_with('#');
            if !(is_units || is_words)
                || has_open_quote
                || is_comment
                || self.delimiter == b' ' && cells.len() != self.cells.len()
                || cells.iter().any(|it| is_value(it))
            {
                break;
            }
            are_units.push(is_units);
        }
        if are_units.contains(&true) { are_units.len() } else { 0 }
    }

    fn take_units(&mut self, below: Line<'a>) -> Result<(), InputError> {
        let cells = split(below.text, self.delimiter);
        let word = |at| word_in(&cells, at);
        for (column, found) in
            self.columns.iter().zip(&mut self.matches).filter(|it| it.0.is_measured())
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

    fn into_header(self, rows_start: usize) -> Result<Header, InputError> {
        let names: Vec<String> = self.cells.into_iter().map(|cell| cell.text).collect();
        let place = |(column, found): (&Column, Vec<(usize, Option<Unit>)>)| {
            let found = if column.skips_ties && found.len() > 1 { Vec::new() } else { found };
            let [(one, _), (other, _), ..] = found[..] else {
                let (index, unit) = found.first().copied().unzip();
                return Ok(Field { index, unit: unit.flatten(), quantity: column.quantity });
            };
            let [one, other] = [one, other].map(|at| format!("{} (`{}`)", at + 1, names[at]));
            let cause = format!("columns {one} and {other} could both be `{}`", column.name);
            Err(InputError::new(cause).with_help("rename or remove the one that is not meant"))
        };
        let fields = self.columns.iter().zip(self.matches).map(place).collect::<Result<_, _>>()?;
        Ok(Header { delimiter: self.delimiter, names, fields, is_implied: false, rows_start })
    }
}

fn word_in(cells: &[String], at: usize) -> String {
    cells.get(at).map(|cell| Heading::new(cell).words.concat()).unwrap_or_default()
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
