//! An event log, streamed: our own `events.csv`, or a game's in the same columns.

mod laps;

use indexmap::IndexMap;

use self::laps::LapColumns;
use super::time::epoch_unit;
use super::{Column, Field, Quantity, Row, Source, Table, WrittenTime};
use crate::model::{InputError, LogRow, Logged, Milestone, Moment};

/// How many kinds of skipped event are counted by name. A wrong column could hold millions.
const KINDS_NAMED: usize = 32;

const COLUMNS: [Column; 10] = [
    Column::optional("tick").or(&["frame", "frame_count", "physics_frame"]),
    Column::optional("time").or(&["t", "timestamp", "elapsed"]).measuring(Quantity::Time),
    Column::required("event").or(&["event_type", "type"]),
    Column::required("entity").or(&["agent", "actor", "vehicle"]),
    Column::optional("target").or(&["route", "checkpoint"]),
    Column::optional("detail"),
    Column::optional("capacity"),
    laps::LAP,
    laps::LAP_TIME,
    laps::BEST_LAP,
];

/// What is known of a log before it is read.
pub(crate) struct LogContext {
    /// Whether a run wrote it. If not, spaces round a name are padding.
    pub is_ours: bool,
    pub origin: Option<WrittenTime>,
    pub laps: Option<u32>,
}

/// A log's row counts and time span.
#[derive(Debug, Default)]
pub(crate) struct LogOutline {
    pub rows: u64,
    /// The number of rows of each kind that the audit ignores.
    pub skipped: IndexMap<String, u64>,
    /// The times of the first and the last row that have one.
    pub span: Option<[Moment; 2]>,
    /// The columns that are not read.
    pub other_columns: Vec<String>,
    /// The columns that may speak of laps, and how many of their cells do. Lap numbers, lap times and best
    /// laps come first.
    pub lap_columns: Vec<(String, u64)>,
    /// Which of the numbers noted in other columns are lap numbers.
    pub noted_laps: [bool; 3],
    /// The unit that its times seem to have, though they are read as seconds.
    pub epoch_unit: Option<&'static str>,
    /// The first line on which a name alone had spaces round it.
    pub trimmed: Option<usize>,
}

/// Passes each auditable row to `judge`, which says whether it had a use for it, and adds the row's line to
/// any error.
pub(crate) fn read_event_log(
    source: &Source,
    LogContext { is_ours, origin, laps }: LogContext,
    mut judge: impl FnMut(LogRow<'_>) -> Result<bool, InputError>,
) -> Result<LogOutline, InputError> {
    let (mut table, fields) = Table::stream(source, COLUMNS)?;
    let [tick, time, event, entity, target, detail, capacity, lap, lap_time, best_lap] = fields;
    if !tick.is_present() && !time.is_present() {
        let help = "add either; the full header is `tick,time,event,entity,target,detail`";
        return Err(table.error("there is neither a `tick` nor a `time` column", help));
    }
    origin.into_iter().for_each(|origin| table.set_origin(time, origin));
    let mut times = TimeColumns { tick, time, given: None };
    let mut outline =
        LogOutline { other_columns: table.other_columns(&fields), ..LogOutline::default() };
    let mut laps = LapColumns::new([lap, lap_time, best_lap, detail, target], time, laps);
    while let Some(row) = table.next_row()? {
        outline.rows += 1;
        let name = |field| if is_ours { row.exact_text(field) } else { row.text(field) };
        // A game may use these common words for something else, such as a pause.
        let is_usable = |logged: &Logged| match logged {
            Logged::Wait | Logged::Use | Logged::Cancel => {
                let has_target = *logged == Logged::Cancel || !name(target).is_empty();
                has_target && !name(entity).is_empty() && times.peek(row).is_some()
            }
            Logged::Reset => !name(entity).is_empty() && times.peek(row).is_some(),
            Logged::Restart => times.peek(row).is_some(),
            _ => true,
        };
        let logged = recognise(row.text(event), row.text(detail)).filter(is_usable);
        let cells = laps.read(row, logged);
        let Some(logged) = logged else {
            outline.skip(row.text(event));
            // A game's other rows may hold anything, so nothing in them is an error.
            times.peek(row).into_iter().for_each(|at| outline.extend_span(at));
            continue;
        };
        let needs_target = matches!(
            logged,
            Logged::Claim | Logged::Release | Logged::Passed(Milestone::Checkpoint)
        );
        if needs_target && !target.is_present() {
            let help = "add one, with the name of the route or checkpoint";
            return Err(row.error("there is no `target` column", help));
        }
        let may_name_target = matches!(logged, Logged::Removed | Logged::Spawned);
        let named = if may_name_target && !row.is_blank(target) { target } else { entity };
        let needed = [(logged != Logged::Restart).then_some(named), needs_target.then_some(target)];
        if let Some(blank) = needed.into_iter().flatten().find(|&field| name(field).is_empty()) {
            return Err(row.no_value(blank));
        }
        // These may go unjudged, so they do not settle which of `tick` and `time` the others give.
        let is_aside = matches!(logged, Logged::Restart | Logged::Reset);
        let at = if is_aside { TimeColumns { ..times }.read(row) } else { times.read(row) };
        let (line, at) = (row.line(), at?);
        outline.extend_span(at);
        let has_capacity =
            !logged.is_of_race() && !matches!(logged, Logged::Cancel | Logged::Removed);
        let capacity = match (has_capacity && !row.is_blank(capacity)).then(|| row.count(capacity))
        {
            // An agent's own row has no use for one.
            Some(Ok(0) | Err(_)) if logged == Logged::Spawned => None,
            Some(Ok(0)) => {
                return Err(row.bad_cell(
                    capacity,
                    "leaves no room for a holder",
                    "give 1 or more, or leave it blank",
                ));
            }
            count => count.transpose()?.map(|count| count.try_into().unwrap_or(usize::MAX)),
        };
        let is_trimmed = |field| name(field) != row.exact_text(field) && !name(field).is_empty();
        if outline.trimmed.is_none()
            && [entity, target].into_iter().any(is_trimmed)
            && !is_trimmed(event)
        {
            outline.trimmed = Some(line);
        }
        let [entity, target] = [entity, target].map(name);
        let is_used = judge(LogRow { line, at, event: logged, entity, target, cells, capacity })
            .map_err(|error| error.in_file(source.name()).on_line(line))?;
        if !is_used {
            outline.skip(row.text(event));
        }
    }
    let last = outline.span.and_then(|[_, last]| last.time).filter(|_| time.unit.is_none());
    Ok(LogOutline {
        lap_columns: laps.counts(&table),
        noted_laps: laps.noted_laps(),
        epoch_unit: last.and_then(epoch_unit),
        ..outline
    })
}

/// Ignores letter case, since C# and C++ print enum variants capitalised.
fn recognise(event: &str, detail: &str) -> Option<Logged> {
    const WORDS: [(&str, Logged); 14] = [
        ("claim", Logged::Claim),
        ("release", Logged::Release),
        ("wait", Logged::Wait),
        ("cancel", Logged::Cancel),
        ("node", Logged::Use),
        ("use", Logged::Use),
        ("checkpoint", Logged::Passed(Milestone::Checkpoint)),
        ("lap", Logged::Passed(Milestone::Lap)),
        ("finish", Logged::Passed(Milestone::Finish)),
        ("restart", Logged::Restart),
        ("reset", Logged::Reset),
        ("remove", Logged::Removed),
        ("removed", Logged::Removed),
        ("spawn", Logged::Spawned),
    ];
    if event.eq_ignore_ascii_case("status") {
        return detail.eq_ignore_ascii_case("removed").then_some(Logged::Removed);
    }
    WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(event)).map(|&(_, logged)| logged)
}

struct TimeColumns {
    tick: Field,
    time: Field,
    /// Whether the first audited row had a tick, and a time. Every later one must match.
    given: Option<[bool; 2]>,
}

impl TimeColumns {
    fn read(&mut self, row: Row<'_>) -> Result<Moment, InputError> {
        let filled = [self.tick, self.time].map(|field| !row.is_blank(field));
        let [tick, time] = *self.given.get_or_insert(filled);
        if !tick && !time {
            return Err(row.error("the row has neither a `tick` nor a `time`", "fill in either"));
        }
        let extra = [(self.tick, tick), (self.time, time)];
        if let Some((field, _)) =
            extra.into_iter().find(|&(it, expected)| !expected && !row.is_blank(it))
        {
            let help = "give it in every row, or in none";
            return Err(row.bad_cell(field, "has only blanks above it", help));
        }
        Ok(Moment {
            tick: tick.then(|| row.count(self.tick)).transpose()?,
            time: time.then(|| row.number(self.time)).transpose()?,
        })
    }

    /// As [`Self::read`], but ignores errors and leaves `given` unchanged.
    fn peek(&self, row: Row<'_>) -> Option<Moment> {
        Self { ..*self }.read(row).ok()
    }
}

impl LogOutline {
    fn skip(&mut self, kind: &str) {
        let is_named = self.skipped.len() < KINDS_NAMED;
        match self.skipped.get_mut(kind) {
            Some(count) => *count += 1,
            None => *self.skipped.entry(if is_named { kind } else { "…" }.into()).or_default() += 1,
        }
    }

    fn extend_span(&mut self, at: Moment) {
        self.span.get_or_insert([at; 2])[1] = at;
    }
}
