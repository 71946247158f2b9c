//! Reading our own CSV files back strictly, so that a truncated file is always refused.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use csv::{DeserializeErrorKind, ErrorKind, StringRecord};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::formats::unguard_text;
use crate::model::InputError;
use crate::results::csv_file::FORMAT;

/// A cell of user text, with the spreadsheet formula guard removed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Name(pub String);

impl From<String> for Name {
    fn from(cell: String) -> Self {
        Self(unguard_text(&cell).into())
    }
}

/// Calls `visit` with each row, and returns the number of rows.
pub(super) fn each<T: DeserializeOwned>(
    path: &Path,
    mut visit: impl FnMut(T),
) -> Result<u64, InputError> {
    each_record(path, |record, header| record.deserialize(header).map(&mut visit))
}

/// As [`each`], with each row's cells and the header.
pub(super) fn each_record(
    path: &Path,
    mut visit: impl FnMut(&StringRecord, Option<&StringRecord>) -> csv::Result<()>,
) -> Result<u64, InputError> {
    let mut reader = csv::Reader::from_reader(open_complete(path)?);
    let header = reader.headers().map_err(|error| explain(path, &error, None))?.clone();
    let (mut record, mut rows) = (StringRecord::new(), 0);
    let explain = |error| explain(path, &error, Some(&header));
    let format = header.iter().position(|name| name == "format");
    while reader.read_record(&mut record).map_err(explain)? {
        format.map_or(Ok(()), |column| check_format(path, &record[column]))?;
        visit(&record, Some(&header)).map_err(explain)?;
        rows += 1;
    }
    Ok(rows)
}

pub(super) fn check_count(path: &Path, rows: u64, expected: u64) -> Result<(), InputError> {
    if rows == expected {
        return Ok(());
    }
    let fault = if rows < expected { "is cut off" } else { "is not of these results" };
    Err(damaged(path, format!("the file {fault}: its rows number {rows}, not {expected}")))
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
    Err(InputError::about(path, cause, "use the release that wrote it"))
}

/// Checks that the file ends in a line feed, which catches a cut inside the last cell.
fn open_complete(path: &Path) -> Result<File, InputError> {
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
    InputError::about(path, cause, help)
}
