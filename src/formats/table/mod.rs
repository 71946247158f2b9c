//! The reader for input CSV files, which tolerates what people and spreadsheets save.
//!
//! The caller lists the columns that it wants. The header is the first line that names the required
//! ones, with any separator. The decimal mark is inferred from the start of the file; after that,
//! rows are read one at a time in constant memory.

mod column;
mod guard;
mod header;
mod number;
mod records;
mod row;
mod totals;

use std::cell::Cell;
use std::io::{Cursor, Read};

use csv::StringRecord;

pub(crate) use self::column::Column;
use self::column::{Heading, Need};
pub(crate) use self::guard::{guard_text, unguard_text};
use self::header::Header;
use self::number::{DecimalMark, is_number};
use self::records::{Records, records_in, unpad};
pub(crate) use self::row::{Field, Row};
use self::totals::Totals;
use super::decode::{count_line_ends, read_all};
use super::foreign::foreign_table;
use super::memory::check_memory;
use super::source::{MAX_FILE_BYTES, Source};
use super::time::WrittenTime;
use crate::model::InputError;

/// How much of a file is searched for its header and decimal mark.
const HEAD_BYTES: u64 = 256 << 10;

/// An open table, and the field of each wanted column.
type OpenTable<const N: usize> = Result<(Table, [Field; N]), InputError>;

/// A CSV file, open for reading.
pub(crate) struct Table {
    file: String,
    names: Vec<String>,
    /// Whether the file has no header, so that `names` were assumed.
    pub(super) is_implied: bool,
    /// By column, the last clock time or date that was read.
    last_times: Vec<Cell<Option<WrittenTime>>>,
    is_spaced: bool,
    /// How many rows have been read.
    rows: u64,
    decimal_mark: DecimalMark,
    records: Records,
    record: StringRecord,
    /// The columns that allow no gaps, and whether the first row left each blank.
    all_or_none: Vec<(Field, Option<bool>)>,
    totals: Totals,
    /// An estimate, from the line lengths at the start of the file.
    expected_rows: u64,
}

impl Table {
    /// Opens a file whose rows will be kept in memory, so its size is limited.
    pub fn open<const N: usize>(source: &Source, columns: [Column; N]) -> OpenTable<N> {
        Self::start(source, columns, &[], Some(MAX_FILE_BYTES))
    }

    /// As [`Self::open`], for a file of any size.
    #[cfg(feature = "cli")]
    pub fn stream<const N: usize>(source: &Source, columns: [Column; N]) -> OpenTable<N> {
        Self::start(source, columns, &[], None)
    }

    /// As [`Self::open`], but a file of bare numbers gets the `implied` header of its width.
    pub fn open_or_imply<const N: usize>(
        source: &Source,
        columns: [Column; N],
        implied: &[&[&str]],
    ) -> OpenTable<N> {
        Self::start(source, columns, implied, Some(MAX_FILE_BYTES))
    }

    fn start<const N: usize>(
        source: &Source,
        columns: [Column; N],
        implied: &[&[&str]],
        limit: Option<u64>,
    ) -> OpenTable<N> {
        let in_file = |error: InputError| error.in_file(source.name());
        let mut text = source.open(limit)?;
        let mut head = read_all(text.by_ref().take(HEAD_BYTES)).map_err(in_file)?;
        let lines = whole_lines(&head);
        let Header { delimiter, names, fields, is_implied, rows_start } =
            Header::find(lines, &columns, implied)
                .map_err(|error| in_file(foreign_table(lines).unwrap_or(error)))?;
        let fields: [Field; N] = std::array::from_fn(|wanted| fields[wanted]);
        // Only measured columns decide the decimal mark: names and notes may look like numbers.
        let measured = columns.iter().zip(fields).filter(|(it, _)| it.is_measured());
        let measured = measured.filter_map(|(_, field)| field.index);
        let decimal_mark = decimal_mark(&lines[rows_start..], delimiter, measured);
        let expected_rows = source.size() * count_line_ends(&head) as u64 / head.len() as u64;

        let first_line = count_line_ends(&head[..rows_start]) + 1;
        let rows = Cursor::new(head.split_off(rows_start)).chain(text);
        let gapless = columns.iter().zip(fields).filter(|(it, _)| it.need == Need::AllOrNone);
        let table = Self {
            file: source.name(),
            last_times: vec![Cell::new(None); names.len()],
            is_spaced: delimiter == b' ',
            names,
            is_implied,
            rows: 0,
            decimal_mark,
            records: Records::new(Box::new(rows), delimiter, first_line),
            record: StringRecord::new(),
            all_or_none: gapless.map(|(_, field)| (field, None)).collect(),
            totals: Totals::default(),
            expected_rows,
        };
        Ok((table, fields))
    }

    /// Refuses a file whose rows will not fit in memory, at this many bytes each.
    pub fn check_memory_for_rows(&self, row_bytes: u64) -> Result<(), InputError> {
        check_memory("reading this file", self.expected_rows * row_bytes, 0)
            .map_err(|error| error.in_file(&self.file))
    }

    /// The next row, past blank rows, comments, totals and repeats of the header.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, InputError> {
        let line = loop {
            match self.records.read(&mut self.record).map_err(|it| it.in_file(&self.file))? {
                None => return self.check_last_row().map(|()| None),
                Some(line) if self.holds_data() && !self.totals.skips(&self.record, line) => {
                    break line;
                }
                Some(_) => {}
            }
        };
        self.rows += 1;
        self.check_width(line)?;
        self.check_gaps(line)?;
        Ok(Some(Row { table: self, line }))
    }

    /// An error about the file as a whole.
    pub fn error(&self, cause: impl Into<String>, help: impl Into<String>) -> InputError {
        InputError::new(cause).with_help(help).in_file(&self.file)
    }

    /// The named columns that are not among `fields`.
    #[cfg(feature = "cli")]
    pub(super) fn other_columns(&self, fields: &[Field]) -> Vec<String> {
        let is_other = |at| fields.iter().all(|field| field.index != Some(at));
        let names = self.names.iter().enumerate();
        names
            .filter(|&(at, name)| is_other(at) && !name.is_empty())
            .map(|it| it.1.clone())
            .collect()
    }

    /// The header's name for `column`, wanted or not.
    pub(super) fn find(&self, column: Column) -> Option<&str> {
        let mut names = self.names.iter().map(String::as_str);
        names.find(|name| column.name_match(&Heading::new(name)).is_some())
    }

    /// The clock times and dates in `field` must have the form of `origin`, and begin on its day.
    pub(super) fn set_origin(&self, field: Field, origin: WrittenTime) {
        field.index.into_iter().for_each(|at| self.last_times[at].set(Some(origin.as_origin())));
    }

    pub(super) fn name_of(&self, field: Field) -> &str {
        field.index.map_or("?", |index| &self.names[index])
    }

    fn holds_data(&self) -> bool {
        let cells = || self.record.iter().map(unpad);
        let first = cells().next().unwrap_or_default();
        // `#1` may be a name and `#N/A` an error, so `#text` is a comment only if alone in its row.
        let is_comment = first.strip_prefix('#').is_some_and(|rest| {
            rest.is_empty() || rest.starts_with([' ', '#']) || cells().skip(1).all(str::is_empty)
        });
        let unmarked = cells().map(|cell| cell.trim_start_matches(['\u{feff}', '#']));
        let is_fence = first.starts_with("```");
        !is_comment && !is_fence && !cells().all(str::is_empty) && !unmarked.eq(&self.names)
    }

    fn check_last_row(&self) -> Result<(), InputError> {
        let Some((line, label)) = self.totals.ambiguous else { return Ok(()) };
        let cause = format!("the last row could be a spreadsheet's {label}, or something so named");
        Err(self.error(cause, "remove the row; if it is data, move it up").on_line(line))
    }

    fn check_width(&self, line: usize) -> Result<(), InputError> {
        let (cells, columns) = (self.record.len(), self.names.len());
        if self.is_spaced && cells != columns {
            return Err(Row { table: self, line }.error(
                format!(
                    "the row has {cells} cells between spaces, but there are {columns} columns"
                ),
                "quote a name that holds a space, and leave no cell blank; or separate with commas",
            ));
        }
        if cells <= columns || self.record.iter().skip(columns).all(|it| unpad(it).is_empty()) {
            return Ok(());
        }
        Err(Row { table: self, line }.error(
            format!("the row has {cells} cells, but there are {columns} columns"),
            "name every column, and quote a cell that holds the separator, as a decimal comma may",
        ))
    }

    fn check_gaps(&mut self, line: usize) -> Result<(), InputError> {
        for at in 0..self.all_or_none.len() {
            let field = self.all_or_none[at].0;
            let is_blank = Row { table: self, line }.is_blank(field);
            if *self.all_or_none[at].1.get_or_insert(is_blank) != is_blank {
                let cause = format!("only some rows have a `{}`", self.name_of(field));
                return Err(self.error(cause, "give it in every row, or in none").on_line(line));
            }
        }
        Ok(())
    }
}

/// The start of the file, without a last line that `HEAD_BYTES` cut short.
fn whole_lines(head: &[u8]) -> &str {
    let text = head.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let cut = text.rfind(['\n', '\r']).filter(|_| head.len() as u64 == HEAD_BYTES);
    &text[..cut.unwrap_or(text.len())]
}

fn decimal_mark(rows: &str, delimiter: u8, columns: impl Iterator<Item = usize>) -> DecimalMark {
    let is_comment = |record: &StringRecord| {
        record.as_slice().starts_with("# ") || delimiter == b' ' && record.get(0) == Some("#")
    };
    let records: Vec<_> = records_in(rows, delimiter).filter(|it| !is_comment(it)).collect();
    let cells = |column| records.iter().filter_map(|it| it.get(column)).map(unpad).collect();
    DecimalMark::of(&columns.map(cells).collect::<Vec<_>>(), delimiter)
}

/// Whether a cell holds a number or a time, as no part of a header does.
fn is_value(cell: &str) -> bool {
    is_number(cell) || WrittenTime::parse(cell).is_some()
}

/// A cell for a message: on one line, and not too long.
fn quote(cell: &str) -> String {
    let shown = &cell[..cell.floor_char_boundary(40)];
    let more = if shown.len() < cell.len() { "..." } else { "" };
    format!("`{}{more}`", shown.replace(char::is_control, " "))
}
