//! A stream of CSV records, each with the line that it starts on.
//!
//! The `csv` crate counts only LF, and counts it late after CR LF or a blank line. So
//! [`LineReader`] gives it one line at a time, and does the counting.

use std::io::{self, BufRead, Read};

use csv::{ErrorKind, ReaderBuilder, StringRecord};

use crate::formats::decode::{not_utf_8, read_error};
use crate::model::InputError;

const MAX_ROW_BYTES: usize = 1 << 20;

pub(super) struct Records {
    reader: csv::Reader<LineReader>,
    delimiter: u8,
}

impl Records {
    /// `text` begins on line `first_line` of its file.
    pub fn new(text: Box<dyn BufRead + Send>, delimiter: u8, first_line: usize) -> Self {
        let lines =
            LineReader { text, line: first_line, after_cr: false, row: RowState::default() };
        Self { reader: dialect(delimiter).from_reader(lines), delimiter }
    }

    /// Reads the next record, and gives its line.
    pub fn read(&mut self, record: &mut StringRecord) -> Result<Option<usize>, InputError> {
        self.reader.get_mut().row = RowState::default();
        let outcome = self.reader.read_record(record);
        close_gaps(record, self.delimiter);
        let LineReader { line, row, .. } = self.reader.get_ref();
        let line = row.first_line.unwrap_or(*line);
        let error = match outcome {
            Ok(false) => return Ok(None),
            Ok(true) if !row.has_open_quote => return Ok(Some(line)),
            Ok(true) => InputError::new("a quote is opened and never closed")
                .with_help("close it; inside quotes, write a quote twice"),
            Err(error) => match error.kind() {
                ErrorKind::Io(error) => read_error(error),
                ErrorKind::Utf8 { .. } => not_utf_8(),
                _ => InputError::new(error.to_string()).with_help("save the file again as CSV"),
            },
        };
        Err(error.on_line(line))
    }
}

/// The cells of one line.
pub(super) fn split(line: &str, delimiter: u8) -> Vec<String> {
    let cells = |record: StringRecord| record.iter().map(|cell| unpad(cell).into()).collect();
    records_in(line, delimiter).next().map(cells).unwrap_or_default()
}

pub(super) fn records_in(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    dialect(delimiter).from_reader(text.as_bytes()).into_records().flatten().map(
        move |mut record| {
            close_gaps(&mut record, delimiter);
            record
        },
    )
}

/// A run of spaces is one separator.
fn close_gaps(record: &mut StringRecord, delimiter: u8) {
    if delimiter == b' ' {
        *record = record.iter().filter(|cell| !cell.is_empty()).collect();
    }
}

fn dialect(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    builder
}

/// A cell without its padding, and without the quotes that padding hid from the parser.
pub(super) fn unpad(cell: &str) -> &str {
    // After a formula guard, tabs and line ends are part of the text.
    let text = if cell.starts_with('\'') { cell.trim_end_matches(' ') } else { cell.trim() };
    let quoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    quoted.filter(|_| cell.starts_with(' ')).unwrap_or(text)
}

/// Returns at most one line from each read, so the parser never runs ahead of the line count.
struct LineReader {
    text: Box<dyn BufRead + Send>,
    /// The line of the next byte.
    line: usize,
    after_cr: bool,
    row: RowState,
}

/// The state of the record being read.
#[derive(Default)]
struct RowState {
    first_line: Option<usize>,
    bytes: usize,
    in_comment: bool,
    added_line_end: bool,
    has_open_quote: bool,
}

impl Read for LineReader {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let ahead = self.text.fill_buf()?;
        let row = &mut self.row;
        if ahead.is_empty() {
            // An added line end finishes any record, unless it has an open quote.
            row.has_open_quote = row.added_line_end;
            row.added_line_end = true;
            return if row.has_open_quote { Ok(0) } else { b"\n".as_slice().read(into) };
        }

        let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let length = ahead.iter().position(is_end).map_or(ahead.len(), |end| end + 1);
        let count = (&ahead[..length]).read(into)?;
        let piece = &mut into[..count];
        self.text.consume(count);

        if row.first_line.is_none() && !piece.iter().all(is_end) {
            row.first_line = Some(self.line);
            row.in_comment = piece.starts_with(b"# ");
        }
        if row.in_comment {
            // A quote in a comment must not swallow the rows below.
            piece.iter_mut().filter(|byte| **byte == b'"').for_each(|byte| *byte = b' ');
        }
        let completes_cr_lf = self.after_cr && piece == b"\n";
        self.line += usize::from(piece.last().is_some_and(is_end) && !completes_cr_lf);
        self.after_cr = piece.ends_with(b"\r");

        row.bytes += if row.first_line.is_some() { count } else { 0 };
        if row.bytes > MAX_ROW_BYTES {
            let cause = format!("the row is longer than the limit of {} MiB", MAX_ROW_BYTES >> 20);
            let help = "look for a quote that is never closed";
            return Err(io::Error::other(InputError::new(cause).with_help(help)));
        }
        Ok(count)
    }
}
