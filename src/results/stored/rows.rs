//! Our own CSV files, read back strictly: a file that is cut off must never pass for a whole one.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use csv::{DeserializeErrorKind, ErrorKind, StringRecord};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::formats::unguard_text;
use crate::model::InputError;
use crate::results::csv_file::FORMAT;

/// A cell that a user may have named, without its guard against spreadsheets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Name(pub String);

impl From<String> for Name {
    fn from(cell: String) -> Self {
        Self(unguard_text(&cell).into())
    }
}

/// Hands each row to `take`, and says how many there were.
pub(super) fn each<T: DeserializeOwned>(
    path: &Path,
    mut take: impl FnMut(T),
) -> Result<u64, InputError> {
    each_record(path, |record, header| record.deserialize(header).map(&mut take))
}

/// As [`each`], with each row's cells and the header.
pub(super) fn each_record(
    path: &Path,
    mut take: impl FnMut(&StringRecord, Option<&StringRecord>) -> csv::Result<()>,
) -> Result<u64, InputError> {
    let mut reader = csv::Reader::from_reader(open_whole(path)?);
    let header = reader.headers().map_err(|error| explain(path, &error, None))?.clone();
    let (mut record, mut rows) = (StringRecord::new(), 0);
    let explain = |error| explain(path, &error, Some(&header));
    let format = header.iter().position(|name| name == "format");
    while reader.read_record(&mut record).map_err(explain)? {
        format.map_or(Ok(()), |column| check_format(path, &record[column]))?;
        take(&record, Some(&header)).map_err(explain)?;
        rows += 1;
    }
    Ok(rows)
}

/// As [`each`], for a file whose length `summary.csv` gives.
pub(super) fn exactly<T: DeserializeOwned>(
    path: &Path,
    due: u64,
    take: impl FnMut(T),
) -> Result<(), InputError> {
    check_count(path, each(path, take)?, due)
}

pub(super) fn check_count(path: &Path, rows: u64, due: u64) -> Result<(), InputError> {
    let fault = if rows < due { "is cut off" } else { "is not of these results" };
    match rows == due {
        true => Ok(()),
        false => Err(damaged(path, format!("the file {fault}: its rows number {rows}, not {due}"))),
    }
}

pub(super) fn all<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>, InputError> {
    let mut rows = Vec::new();
    each(path, |row| rows.push(row))?;
    Ok(rows)
}

fn check_format(path: &Path, format: &str) -> Result<(), InputError> {
    if format.parse() == Ok(FORMAT) {
        return Ok(());
    }
    let cause = format!("the file has format {format}, and this build reads {FORMAT}");
    let error = InputError::new(cause).with_help("use the release that wrote it");
    Err(error.in_file(path.display().to_string()))
}

/// Every row that we write ends in a line feed, so a cut within the last cell shows too.
fn open_whole(path: &Path) -> Result<File, InputError> {
    let unreadable = |error| damaged(path, format!("cannot read the file: {error}"));
    if !path.is_file() {
        return Err(damaged(path, "the file is missing".into()));
    }
    let (mut file, mut last) = (File::open(path).map_err(unreadable)?, [0]);
    if file.metadata().map_err(unreadable)?.len() == 0 {
        return Err(damaged(path, "the file is cut off: it is empty".into()));
    }
    let read = file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last));
    read.and_then(|()| file.rewind()).map_err(unreadable)?;
    match &last {
        b"\n" => Ok(file),
        _ => Err(damaged(path, "the file is cut off: its last row does not end".into())),
    }
}

fn explain(path: &Path, error: &csv::Error, header: Option<&StringRecord>) -> InputError {
    let cause = match error.kind() {
        ErrorKind::UnequalLengths { expected_len, len, .. } => {
            format!("the row has {len} cells, but there are {expected_len} columns")
        }
        ErrorKind::Deserialize { err, .. } => {
            let column = header.zip(err.field()).and_then(|(names, at)| names.get(at as usize));
            match (err.kind(), column) {
                (DeserializeErrorKind::Message(text), _) => text.replace("field", "column"),
                (kind, Some(column)) => format!("column `{column}` cannot be read: {kind}"),
                (kind, None) => kind.to_string(),
            }
        }
        ErrorKind::Utf8 { .. } => "the row is not UTF-8".into(),
        _ => format!("cannot read the file: {error}"),
    };
    let line = error.position().map(|position| position.line() as usize);
    line.into_iter().fold(damaged(path, cause), InputError::on_line)
}

pub(super) fn damaged(path: &Path, cause: String) -> InputError {
    let help = "copy the folder again as it was written, or repeat the command that wrote it";
    InputError::new(cause).with_help(help).in_file(path.display().to_string())
}
