//! One row of a table, and its cells as text and numbers.

use std::borrow::Cow;

use super::number::{BadNumber, DecimalMark};
use super::records::unpad;
use super::unguard_text;
use super::{Table, quote};
use crate::formats::time::{self, WrittenTime};
use crate::formats::units::{Quantity, Unit};
use crate::model::InputError;

const HEADER_HELP: &str =
    "write one; or, if this line is part of the header, begin it with `#` and a space";

/// Where a wanted [`Column`](super::Column) was found. All cells of an absent one are blank.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub(super) index: Option<usize>,
    /// The unit that numbers are converted from. It is the file's, unless the caller replaces it.
    pub(in crate::formats) unit: Option<Unit>,
    pub(in crate::formats) quantity: Option<Quantity>,
}

impl Field {
    pub fn is_present(self) -> bool {
        self.index.is_some()
    }
}

/// The row that a [`Table`] has just read.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub(super) table: &'a Table,
    pub(super) line: usize,
}

impl<'a> Row<'a> {
    /// The line that it starts on, from 1.
    pub fn line(self) -> usize {
        self.line
    }

    pub fn is_blank(self, field: Field) -> bool {
        self.cell(field).is_empty()
    }

    /// The text without padding or a spreadsheet guard. It is empty for a blank cell.
    pub fn text(self, field: Field) -> &'a str {
        unguard_text(self.cell(field))
    }

    /// As [`Self::text`], but spaces round it are kept.
    #[cfg(feature = "cli")]
    pub(in crate::formats) fn exact_text(self, field: Field) -> &'a str {
        unguard_text(field.index.and_then(|index| self.table.record.get(index)).unwrap_or(""))
    }

    /// Every cell, wanted or not.
    pub(in crate::formats) fn cells(self) -> impl Iterator<Item = &'a str> {
        self.table.record.iter().map(unpad)
    }

    /// A finite number, converted from the column's unit.
    pub fn number(self, field: Field) -> Result<f64, InputError> {
        let number = field.unit.unwrap_or(Unit::BASE).convert(self.numeral(field)?.0);
        if number.is_finite() { Ok(number) } else { Err(self.too_large(field)) }
    }

    /// As [`Self::number`], but `None` for a blank cell.
    pub fn optional_number(self, field: Field) -> Result<Option<f64>, InputError> {
        (!self.is_blank(field)).then(|| self.number(field)).transpose()
    }

    /// A whole number from 0, exact to 64 bits. `7.0` counts, as spreadsheets write it.
    pub fn count(self, field: Field) -> Result<u64, InputError> {
        let mark = self.table.decimal_mark.for_whole(self.text(field));
        let (number, digits) = self.numeral_by(mark, field)?;
        let is_whole = number.fract() == 0.0 && (0.0..=2_f64.powi(53)).contains(&number);
        digits.parse().ok().or(is_whole.then_some(number as u64)).ok_or_else(|| {
            self.bad_cell(field, "is not a whole number from 0", "write one such as 0 or 12")
        })
    }

    /// 1 or 0, true or false, yes or no. A blank cell is false.
    pub fn flag(self, field: Field) -> Result<bool, InputError> {
        let is = |words: &[&str]| words.iter().any(|it| it.eq_ignore_ascii_case(self.cell(field)));
        if is(&["", "0", "false", "no"]) {
            return Ok(false);
        }
        match self.count(field) {
            Ok(bit @ (0 | 1)) => Ok(bit == 1),
            _ if is(&["true", "yes"]) => Ok(true),
            _ => Err(self.bad_cell(field, "is neither 1 nor 0", "write 1 for yes and 0 for no")),
        }
    }

    /// An error on this row's line.
    pub fn error(self, cause: impl Into<String>, help: impl Into<String>) -> InputError {
        self.table.error(cause, help).on_line(self.line)
    }

    /// An error that quotes a cell and goes on with `complaint`, such as "is negative".
    pub fn bad_cell(self, field: Field, complaint: &str, help: &str) -> InputError {
        let (cell, column) = (quote(self.cell(field)), self.table.name_of(field));
        self.error(format!("{cell} in column `{column}` {complaint}"), help)
    }

    pub(in crate::formats) fn too_large(self, field: Field) -> InputError {
        self.bad_cell(field, "is too large", "check the value and its unit")
    }

    /// The number before unit conversion, and its plain digits for callers that need over 53 bits.
    pub fn numeral(self, field: Field) -> Result<(f64, Cow<'a, str>), InputError> {
        self.numeral_by(self.table.decimal_mark, field)
    }

    fn numeral_by(
        self,
        mark: DecimalMark,
        field: Field,
    ) -> Result<(f64, Cow<'a, str>), InputError> {
        let (cell, is_time) = (self.text(field), field.quantity == Some(Quantity::Time));
        mark.parse(cell).or_else(|fault| {
            let (complaint, help) = match fault {
                _ if cell.is_empty() => return Err(self.no_value(field)),
                _ if is_time && let Some(time) = WrittenTime::parse(cell) => {
                    return self.seconds(time, field).map(|it| (time::number(&it), it.into()));
                }
                BadNumber::NotANumber if cell.starts_with('#') => {
                    ("is not a number", "correct it; a comment starts with `#` and a space")
                }
                BadNumber::NotANumber
                    if self.table.rows == 1 && !cell.contains(char::is_numeric) =>
                {
                    ("is not a number", HEADER_HELP)
                }
                BadNumber::NotANumber if is_time => ("is not a number or a time", time::FORMS),
                BadNumber::NotANumber => ("is not a number", "write a plain number, such as -12.5"),
                BadNumber::NotFinite => ("is not a finite number", "correct it, or remove the row"),
                BadNumber::Ambiguous => (
                    "could be a fraction or a number of thousands",
                    "write every number with a decimal point and no thousands separator",
                ),
            };
            Err(self.bad_cell(field, complaint, help))
        })
    }

    fn seconds(self, time: WrittenTime, field: Field) -> Result<String, InputError> {
        if field.unit.is_some_and(|unit| unit != Unit::BASE) {
            let help = "take the unit out of the header, or out of `telemetry`";
            return Err(self.bad_cell(
                field,
                "is a clock time, and the column has another unit",
                help,
            ));
        }
        let last = &self.table.last_times[field.index.unwrap_or(0)];
        let time = last.get().map_or(Ok(time), |last| time.after(last));
        let time = time.map_err(|[complaint, help]| self.bad_cell(field, complaint, help))?;
        last.set(Some(time));
        Ok(time.seconds())
    }

    /// The error for a cell that must not be blank.
    pub fn no_value(self, field: Field) -> InputError {
        let column = self.table.name_of(field);
        self.error(format!("the row has no `{column}`"), "fill it in, or remove the row")
    }

    fn cell(self, field: Field) -> &'a str {
        field.index.and_then(|index| self.table.record.get(index)).map_or("", unpad)
    }
}
