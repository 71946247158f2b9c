//! Writing CSV files: streamed to a temporary file, and renamed when complete.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use csv::ByteRecord;
use rayon::prelude::*;

use crate::formats::{AtomicFile, guard_text};
use crate::model::Error;

/// The `format` column of every results file. Adding a column does not change it.
pub(crate) const FORMAT: u32 = 1;

pub(crate) struct CsvFile<W: Write = AtomicFile> {
    writer: csv::Writer<W>,
    /// For messages.
    path: PathBuf,
    cell: String,
    record: ByteRecord,
}

impl CsvFile {
    /// `header` is the column names, joined by commas.
    pub fn create(path: &Path, header: &str) -> Result<Self, Error> {
        Self::new(AtomicFile::create(path)?, path, header)
    }

    /// Writes a row for each of `items`. Their text is made on the threads of the current pool.
    pub fn with_rows<T: Sync>(
        self,
        items: &[T],
        row: impl Fn(&mut CsvFile<Vec<u8>>, &T) -> Result<(), Error> + Sync,
    ) -> Result<Self, Error> {
        let path = self.path.clone();
        let text = |items: &[T]| {
            let mut part = CsvFile::without_header(Vec::new(), &path);
            items.iter().try_for_each(|item| row(&mut part, item))?;
            part.into_inner()
        };
        let parts: Vec<_> = items.par_chunks(1024).map(text).collect::<Result<_, _>>()?;
        let mut file = self.into_inner()?;
        parts.iter().try_for_each(|part| file.write_all(part)).map_err(Error::writing(&path))?;
        Ok(Self::without_header(file, &path))
    }

    /// The file, ready to be committed.
    pub fn close(self) -> Result<AtomicFile, Error> {
        let mut file = self.into_inner()?;
        file.sync().map(|()| file)
    }
}

impl<W: Write> CsvFile<W> {
    pub fn new(to: W, path: &Path, header: &str) -> Result<Self, Error> {
        let mut file = Self::without_header(to, path);
        file.cells(header.split(','))?;
        Ok(file)
    }

    fn without_header(to: W, path: &Path) -> Self {
        let (cell, record) = Default::default();
        Self { writer: csv::Writer::from_writer(to), path: path.into(), cell, record }
    }

    /// Wrap any text that comes from the user in [`Text`].
    pub fn row(&mut self, cells: &[&dyn Display]) -> Result<(), Error> {
        self.cells(cells)
    }

    pub fn cells(&mut self, cells: impl IntoIterator<Item: Display>) -> Result<(), Error> {
        self.record.clear();
        for cell in cells {
            self.cell.clear();
            write!(self.cell, "{cell}").expect("a string takes any text");
            self.record.push_field(self.cell.as_bytes());
        }
        self.writer.write_byte_record(&self.record).map_err(|error| self.failed(error))
    }

    #[cfg(feature = "cli")]
    pub fn flush(&mut self) -> Result<(), Error> {
        self.writer.flush().map_err(Error::writing(&self.path))
    }

    fn into_inner(self) -> Result<W, Error> {
        self.writer.into_inner().map_err(|error| Error::writing(self.path)(error.into_error()))
    }

    fn failed(&self, error: csv::Error) -> Error {
        let source = match error.into_kind() {
            csv::ErrorKind::Io(source) => source,
            other => io::Error::other(format!("{other:?}")),
        };
        Error::writing(&self.path)(source)
    }
}

/// Appends a row in place, so that a killed campaign keeps its rows. On return, the row is either
/// wholly on the disk or not there at all.
#[cfg(feature = "cli")]
pub(super) fn append_row(
    file: &mut std::fs::File,
    path: &Path,
    cells: impl IntoIterator<Item: Display>,
) -> Result<(), Error> {
    let mut row = csv::Writer::from_writer(Vec::new());
    row.write_record(cells.into_iter().map(|cell| cell.to_string())).expect("memory takes any row");
    let row = row.into_inner().expect("memory takes any row");
    crate::formats::append_whole(file, &row).map_err(Error::writing(path))?;
    file.sync_data().map_err(Error::writing(path))
}

/// Text that a spreadsheet will not run as a formula.
pub(crate) struct Text<T>(pub T);

impl<T: AsRef<str>> Display for Text<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&guard_text(self.0.as_ref()))
    }
}

/// Lines of text as one cell, which keeps its row on one line of the file. A bar in a line gets a
/// backslash.
pub(super) fn one_line(lines: impl IntoIterator<Item: AsRef<str>>) -> Text<String> {
    let lines = lines
        .into_iter()
        .map(|line| line.as_ref().replace(char::is_control, " ").replace('|', r"\|"));
    Text(Vec::from_iter(lines).join(" | "))
}

/// A value, or an empty cell.
pub(crate) struct Maybe<T>(pub Option<T>);

impl<T: Display> Display for Maybe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().map_or(Ok(()), |value| value.fmt(f))
    }
}

/// A number to at most this many decimals.
#[derive(Clone, Copy)]
pub(crate) struct Decimal(pub f64, pub usize);

impl Decimal {
    /// To the nanosecond.
    pub fn seconds(seconds: f64) -> Self {
        Self(seconds, 9)
    }
}

impl Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = format!("{:.*}", self.1, self.0);
        let text =
            if self.1 > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
        f.pad(if text == "-0" { "0" } else { text })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_drop_trailing_zeros_and_negative_zero() {
        let shown = [
            Decimal(0.1 + 0.2, 9),
            Decimal(100.0, 3),
            Decimal(100.0, 0),
            Decimal(-1e-12, 9),
            Decimal(-2.5, 1),
        ];
        assert_eq!(shown.map(|number| number.to_string()), ["0.3", "100", "100", "0", "-2.5"]);
    }
}
