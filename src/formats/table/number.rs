//! Numbers as spreadsheets write them: decimal commas, grouped thousands, typographic signs.

use std::borrow::Cow;

/// The character before a number's fraction, as one file uses it.
#[derive(Clone, Copy, Debug)]
pub(super) struct DecimalMark {
    mark: char,
    /// Whether the file shows that the other mark groups thousands, as `1,234.5` does.
    groups: bool,
    /// Whether some number shows the mark beyond doubt.
    is_proved: bool,
}

/// Why a cell cannot be read as a number.
#[derive(Debug, PartialEq)]
pub(super) enum BadNumber {
    NotANumber,
    NotFinite,
    /// `1,234` or `1.234`, where the file's own decimal mark is the other one.
    Ambiguous,
}

const POINT: DecimalMark = DecimalMark { mark: '.', groups: false, is_proved: false };
/// Characters that can only be grouping thousands.
const GROUP_ONLY: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

impl DecimalMark {
    /// Infers the mark from a sample of each column's cells.
    pub fn of(columns: &[Vec<&str>], delimiter: u8) -> Self {
        let cells = || columns.iter().flatten().copied();
        let uses = |mark, cell: &str| mark_in(cell) == Some(mark) && is_number(cell);
        let proves = |mark| cells().any(|cell| uses(mark, cell) && !may_be_thousands(cell));
        // `1.200` beside `850` may well be twelve hundred.
        let may_be_whole = |column: &Vec<&str>| {
            column.iter().any(|cell| uses('.', cell))
                && column.iter().any(|cell| cell.parse().is_ok_and(|whole: i64| whole != 0))
        };
        // Spreadsheets separate cells with semicolons where the comma is the decimal mark.
        let suggests_comma = delimiter == b';'
            && (cells().any(|cell| uses(',', cell)) || columns.iter().any(may_be_whole));
        let (mark, other) =
            if proves(',') || suggests_comma && !proves('.') { (',', '.') } else { ('.', ',') };
        let groups = !proves(other) && cells().any(|cell| uses(mark, cell) && cell.contains(other));
        Self { mark, groups, is_proved: proves(mark) && !proves(other) }
    }

    /// For a cell that must be whole, in which `1,310` can only be thousands. `1,000` could be 1.
    pub fn for_whole(self, cell: &str) -> Self {
        Self { groups: self.groups || self.is_proved || !cell.ends_with("000"), ..self }
    }

    /// The finite number in `cell`, and its digits as Rust would write them.
    pub fn parse(self, cell: &str) -> Result<(f64, Cow<'_, str>), BadNumber> {
        let (number, plain) = match cell.parse::<f64>() {
            Ok(number) if self.mark == '.' => (number, cell.into()),
            _ => {
                let plain = self.normalise(cell)?;
                (plain.parse().map_err(|_| BadNumber::NotANumber)?, plain.into())
            }
        };
        if number.is_finite() { Ok((number, plain)) } else { Err(BadNumber::NotFinite) }
    }

    fn normalise(self, cell: &str) -> Result<String, BadNumber> {
        let cell = cell.replace('−', "-");
        let mut mark = mark_in(&cell);
        if mark != Some(self.mark) && may_be_thousands(&cell) {
            if !self.groups {
                return Err(BadNumber::Ambiguous);
            }
            mark = None;
        }
        let (whole, fraction) = mark.and_then(|mark| cell.split_once(mark)).unzip();
        let whole = whole.unwrap_or(&cell);
        let mut plain = whole.replace(is_separator, "");
        if plain != whole && !is_grouped(whole) {
            return Err(BadNumber::NotANumber);
        }
        plain.extend(fraction.iter().flat_map(|fraction| [".", fraction]));
        Ok(plain)
    }
}

/// Whether `cell` is a number by either decimal mark.
pub(super) fn is_number(cell: &str) -> bool {
    POINT.parse(cell) != Err(BadNumber::NotANumber)
}

/// The last point or comma, unless it is repeated and so groups thousands.
fn mark_in(cell: &str) -> Option<char> {
    let last = cell.chars().rfind(|letter| ['.', ','].contains(letter))?;
    (cell.matches(last).count() == 1).then_some(last)
}

fn is_separator(letter: char) -> bool {
    letter == '.' || letter == ',' || GROUP_ONLY.contains(&letter)
}

fn may_be_thousands(cell: &str) -> bool {
    cell.matches(is_separator).count() == 1 && !cell.contains(GROUP_ONLY) && is_grouped(cell)
}

/// Whether `whole` is one to three digits and then groups of three.
fn is_grouped(whole: &str) -> bool {
    let mut groups = whole.trim_start_matches(['-', '+', '−']).split(is_separator);
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let leads = |group: &str| (1..=3).contains(&group.len()) && !group.starts_with('0');
    groups.next().is_some_and(|group| leads(group) && is_digits(group))
        && groups.all(|group| group.len() == 3 && is_digits(group))
}
