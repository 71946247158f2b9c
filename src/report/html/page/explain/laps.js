// One vehicle's result, lap times and splits, from its row of the standings.

import { html } from "../dom.js";
import { counted, grouped, raceTime } from "../format.js";
import { note } from "../layout.js";

const LAPS_IN_BRIEF = 12;

const thousandths = (milliseconds) => (milliseconds / 1000).toFixed(3);

/** The laps that have a time: pairs of a lap's number and its seconds. */
export const lapTimesOf = ({ timed }) =>
  (timed ?? []).filter(([, time]) => time !== null).map(([lap, time]) => [lap, time / 1000]);

export const statusOf = ({ status, owes }) => (owes ? `${status}, owes ${owes}` : status);

/** How far a finisher is behind the winner. Times compare only over the same distance. */
export function gapOf({ rank, laps, total_time }, winner) {
  if (rank === 1 || total_time === null) return "";
  if (laps < winner.laps) return `+${counted(winner.laps - laps, "lap")}`;
  return `+${(total_time - winner.total_time).toFixed(3)} s`;
}

/** The first lap times, each after its number. */
export function lapList(standing) {
  const times = lapTimesOf(standing);
  const item = ([lap, time]) => html("span", {}, html("small", {}, `L${lap} `), raceTime(time));
  const rest = times.length - LAPS_IN_BRIEF;
  const more = rest > 0 && html("small", {}, `and ${grouped(rest)} more`);
  const items = times.slice(0, LAPS_IN_BRIEF).map(item);
  return items.length > 0 ? html("span", { class: "lap-list" }, items, more) : "–";
}

/** A table for each lap, with a row for each checkpoint that was credited. */
export function splitTables({ timed, laps }, { race, summary }) {
  if (!timed)
    return note(
      "Its splits are not on this page. See splits.csv, which a large race writes only with --trace.",
    );
  if (timed.length === 0) return note("It was credited no checkpoint.");
  // A course that branches has no gaps.
  const hasGaps = timed.some(([, , splits]) => splits.some(([, , gap]) => gap !== null));
  let clock = 0;
  const line = ([checkpoint, since, gap]) => {
    // In a resumed run, the split before the first is not in the files.
    const sector = clock === 0 && summary.first_tick > 0 ? "–" : thousandths(since);
    clock += since;
    const times = [raceTime(clock / 1000), sector, hasGaps && `+${thousandths(gap)}`];
    const cells = times.map((time) => time && html("td", { class: "number" }, time));
    return html("tr", {}, html("td", {}, race.checkpoints[checkpoint]), cells);
  };
  const lapTable = ([lap, time, splits]) => {
    const title = [`Lap ${grouped(lap)}`, time !== null && ` in ${raceTime(time / 1000)}`];
    const headings = ["Time", "Sector", hasGaps && "Gap"].map(
      (it) => it && html("th", { class: "number" }, it),
    );
    const head = html("tr", {}, html("th", {}, "Checkpoint"), headings);
    return html("table", {}, html("caption", {}, title), head, splits.map(line));
  };
  const last = timed.at(-1)[0];
  return [
    html("div", { class: "splits" }, timed.map(lapTable)),
    note(
      "Time is on its own clock, and Sector since the checkpoint before.",
      hasGaps && " Gap is to the best time there.",
      last < laps && ` The laps after lap ${grouped(last)} are in splits.csv.`,
    ),
  ];
}
