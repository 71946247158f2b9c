//! The Moving AI Lab's benchmark files: `.map` grids and `.scen` problems.

use std::collections::BTreeSet;
use std::str::FromStr;

use glam::DVec2;

use super::source::Source;
use super::walls::{WallMap, WallSelection, grid_size};
use crate::model::{Cell, InputError};

const OPEN: [char; 3] = ['.', 'G', 'S'];
const BLOCKED: [char; 4] = ['@', 'O', 'T', 'W'];
const HEADER: &str = "a Moving AI map begins with `type octile`, `height H`, `width W` and `map`, \
    each on a line of its own";
const COLUMNS: &str =
    "a row is: bucket, map, width, height, start x, start y, goal x, goal y, length";

/// The rows of a `.scen` file, of which there is at least one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Problems {
    /// As the file writes it.
    pub map: String,
    pub rows: Vec<Problem>,
    /// Whether every length is written with two decimals, as in the oldest sets.
    pub has_two_decimals: bool,
}

/// A search, with its right answer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Problem {
    pub line: usize,
    /// The map's width and height, as the row states them. `start` and `goal` are within them.
    pub size: [usize; 2],
    pub start: Cell,
    pub goal: Cell,
    pub length: f64,
}

/// Each line that is not blank, trimmed, with its number.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

fn first_word(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim()))
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(40)]
}

pub(super) fn read_map(
    source: &Source,
    text: &str,
    selection: &WallSelection,
) -> Result<WallMap, InputError> {
    let mut lines = lines(text);
    let [width, height] = read_header(&mut lines)?;
    if *selection != WallSelection::default() {
        return Err(InputError::new("a Moving AI map has no layers, properties or tile shapes")
            .with_help("leave those out: all of its walls are read"));
    }
    let (mut blocked, mut unknown) = (Vec::new(), BTreeSet::new());
    for (rows, (line, row)) in (1..).zip(lines) {
        let refuse = |cause: String, key: &str| {
            let help = format!("correct the rows, or the `{key}` above them");
            Err(InputError::new(cause).with_help(help).on_line(line))
        };
        let length = row.chars().count();
        if rows > height {
            return refuse(format!("the map has more rows than its height of {height}"), "height");
        } else if length != width {
            return refuse(format!("this row is {length} cells wide, not {width}"), "width");
        }
        blocked.extend(row.chars().map(|cell| !OPEN.contains(&cell)));
        unknown.extend(row.chars().filter(|it| !OPEN.contains(it) && !BLOCKED.contains(it)));
    }
    if blocked.len() < width * height {
        let cause = format!("the map ends after {} of its {height} rows", blocked.len() / width);
        let help = "the file may be cut off; if not, correct its `height`";
        return Err(InputError::new(cause).with_help(help).on_line(text.lines().count()));
    }
    let unknown = Vec::from_iter(unknown.iter().take(8).map(|cell| format!("{cell:?}"))).join(", ");
    let warning = (!unknown.is_empty()).then(|| {
        let file = source.name();
        format!("{file}: unknown terrain ({unknown}) blocks; only `.`, `G` and `S` are open")
    });
    let warnings = Vec::from_iter(warning);
    Ok(WallMap { width, height, blocked, first_tile: [0; 2], tile_size: [1.0; 2], warnings })
}

/// Reads up to the line `map`, and gives the width and height.
fn read_header<'a>(
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Result<[usize; 2], InputError> {
    let (mut width, mut height, mut has_begun) = (None, None, false);
    for (line, content) in lines {
        let refuse = |cause: String| InputError::new(cause).with_help(HEADER).on_line(line);
        let (key, value) = first_word(content);
        let number = || {
            let number = value.parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| refuse(format!("the {key} `{}` is no number", shortened(value))))
        };
        match (key.to_lowercase().as_str(), width.zip(height)) {
            ("type", _) => {}
            ("width", _) => width = Some(number()?),
            ("height", _) => height = Some(number()?),
            ("map", Some(size)) => {
                return grid_size("the map", DVec2::from(size)).map_err(|it| it.on_line(line));
            }
            ("map", None) => return Err(refuse("the map has no width or no height".into())),
            _ if !has_begun => break,
            _ => return Err(refuse(format!("`{}` is not a header line", shortened(content)))),
        }
        has_begun = true;
    }
    let cause = match has_begun {
        true => "the file ends before the line `map`",
        false => "this is neither a Moving AI map nor a Tiled map",
    };
    Err(InputError::new(cause).with_help(HEADER))
}

/// Reads a `.scen` file, whose fields are separated by tabs or spaces.
pub(crate) fn read_problems(source: &Source) -> Result<Problems, InputError> {
    problems(&source.text()?).map_err(|error| error.in_file(source.name()))
}

fn problems(text: &str) -> Result<Problems, InputError> {
    let (mut first_map, mut rows, mut has_two_decimals) = (None, Vec::new(), true);
    for (line, content) in lines(text) {
        let refuse = |cause, help| Err(InputError::new(cause).with_help(help).on_line(line));
        let (word, version) = first_word(content);
        // It is repeated where files have been joined.
        if word.eq_ignore_ascii_case("version") {
            if version.parse() != Ok(1.0) {
                return refuse(format!("version `{}` is not 1", shortened(version)), COLUMNS);
            }
            continue;
        }
        let (map, problem) = match problem(line, content) {
            Ok(row) => row,
            Err(cause) => return refuse(cause, COLUMNS),
        };
        let first = *first_map.get_or_insert(map);
        if map != first {
            let cause = format!("this row is for the map `{map}`, and those above for `{first}`");
            return refuse(cause, "give each map a file of its own");
        }
        has_two_decimals &= content.rsplit_once('.').is_some_and(|(_, decimals)| {
            decimals.len() == 2 && !decimals.contains(char::is_whitespace)
        });
        rows.push(problem);
    }
    let map = first_map.ok_or_else(|| InputError::new("there are no rows").with_help(COLUMNS))?;
    Ok(Problems { map: map.into(), rows, has_two_decimals })
}

/// A row's map and problem, or else what is wrong with it.
fn problem(line: usize, row: &str) -> Result<(&str, Problem), String> {
    fn field<T: FromStr>(name: &str, value: &str, is_valid: fn(&T) -> bool) -> Result<T, String> {
        let number = value.parse().ok().filter(is_valid);
        number.ok_or_else(|| format!("`{}` cannot be the {name}", shortened(value)))
    }

    // The numbers are taken from the right, since the map's name may have spaces.
    let (mut map, mut numbers) = (first_word(row).1, [""; 7]);
    let miscounted = || format!("this row has {} fields, not 9", row.split_whitespace().count());
    for number in numbers.iter_mut().rev() {
        let (rest, last) = map.rsplit_once(char::is_whitespace).ok_or_else(miscounted)?;
        (map, *number) = (rest.trim_end(), last);
    }
    if map.contains('\t') {
        return Err(miscounted());
    }
    let [width, height, start_x, start_y, goal_x, goal_y, length] = numbers;
    let side = |name, value| field::<i32>(name, value, |&side| side > 0);
    let (width, height) = (side("width", width)?, side("height", height)?);
    let cell = |name: &str, x, y| {
        let coordinate = |axis, value| field::<i32>(&format!("{name} {axis}"), value, |_| true);
        let (x, y) = (coordinate("x", x)?, coordinate("y", y)?);
        match (0..width).contains(&x) && (0..height).contains(&y) {
            true => Ok(Cell::new(x, y)),
            false => Err(format!("the {name} ({x}, {y}) is outside a map of {width} by {height}")),
        }
    };
    let (start, goal) = (cell("start", start_x, start_y)?, cell("goal", goal_x, goal_y)?);
    let length = field::<f64>("length", length, |length| (0.0..f64::INFINITY).contains(length))?;
    Ok((map, Problem { line, size: [width as usize, height as usize], start, goal, length }))
}
