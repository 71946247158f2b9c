//! An event log, streamed: our own `events.csv`, or a game's in the same columns.

use indexmap::IndexMap;

use super::{Column, Field, Quantity, Row, Source, Table};
use crate::model::{InputError, LogRow, Logged, Milestone, Moment};

/// How many kinds of skipped event are counted by name. A wrong column could hold millions.
const KINDS_NAMED: usize = 32;

const COLUMNS: [Column; 7] = [
    Column::optional("tick").or(&["frame", "frame_count", "physics_frame"]),
    Column::optional("time").or(&["t", "timestamp", "elapsed"]).measuring(Quantity::Time),
    Column::required("event").or(&["event_type", "type"]),
    Column::required("entity").or(&["agent", "actor", "vehicle"]),
    Column::optional("target").or(&["route", "checkpoint"]),
    Column::optional("detail"),
    Column::optional("capacity"),
];

/// A log's row counts and time span.
#[derive(Debug, Default)]
pub(crate) struct LogOutline {
    pub rows: u64,
    /// The number of rows of each kind that the audit ignores.
    pub skipped: IndexMap<String, u64>,
    /// The times of the first and the last row that have one.
    pub span: Option<[Moment; 2]>,
}

/// Passes each auditable row to `judge`, and adds the row's line to any error from it.
pub(crate) fn read_event_log(
    source: &Source,
    mut judge: impl FnMut(LogRow<'_>) -> Result<(), InputError>,
) -> Result<LogOutline, InputError> {
    let (mut table, [tick, time, event, entity, target, detail, capacity]) =
        Table::stream(source, COLUMNS)?;
    if !tick.is_present() && !time.is_present() {
        let help = "add either; the full header is `tick,time,event,entity,target,detail`";
        return Err(table.error("there is neither a `tick` nor a `time` column", help));
    }
    let mut times = TimeColumns { tick, time, given: None };
    let mut outline = LogOutline::default();
    while let Some(row) = table.next_row()? {
        outline.rows += 1;
        // A game may use these common words for something else, such as a pause.
        let is_usable = |logged: &Logged| match logged {
            Logged::Wait | Logged::Use | Logged::Cancel => {
                let has_target = *logged == Logged::Cancel || !row.is_blank(target);
                has_target && !row.is_blank(entity) && times.peek(row).is_some()
            }
            _ => true,
        };
        let Some(logged) = recognise(row.text(event), row.text(detail)).filter(is_usable) else {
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
        let mut needed = [named].into_iter().chain(needs_target.then_some(target));
        if let Some(blank) = needed.find(|&field| row.is_blank(field)) {
            return Err(row.no_value(blank));
        }
        let (line, at) = (row.line(), times.read(row)?);
        outline.extend_span(at);
        let has_capacity = !matches!(logged, Logged::Passed(_) | Logged::Cancel | Logged::Removed);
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
        let [entity, target, detail] = [entity, target, detail].map(|field| row.text(field));
        judge(LogRow { line, at, event: logged, entity, target, detail, capacity })
            .map_err(|error| error.in_file(source.name()).on_line(line))?;
    }
    Ok(outline)
}

/// Ignores letter case, since C# and C++ print enum variants capitalised.
fn recognise(event: &str, detail: &str) -> Option<Logged> {
    const WORDS: [(&str, Logged); 12] = [
        ("claim", Logged::Claim),
        ("release", Logged::Release),
        ("wait", Logged::Wait),
        ("cancel", Logged::Cancel),
        ("node", Logged::Use),
        ("use", Logged::Use),
        ("checkpoint", Logged::Passed(Milestone::Checkpoint)),
        ("lap", Logged::Passed(Milestone::Lap)),
        ("finish", Logged::Passed(Milestone::Finish)),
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
