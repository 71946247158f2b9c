//! A CSV file that grows in place, so that a campaign that is killed keeps its rows.

use std::fmt::Display;
use std::fs::File;
use std::path::Path;

use crate::formats::append_whole;
use crate::model::Error;

/// The row is on the disk when this returns, or else none of it is.
pub(super) fn append_row(
    file: &mut File,
    path: &Path,
    cells: impl IntoIterator<Item: Display>,
) -> Result<(), Error> {
    let mut row = csv::Writer::from_writer(Vec::new());
    row.write_record(cells.into_iter().map(|cell| cell.to_string())).expect("memory takes any row");
    let row = row.into_inner().expect("memory takes any row");
    append_whole(file, &row).and_then(|()| file.sync_data()).map_err(Error::writing(path))
}
