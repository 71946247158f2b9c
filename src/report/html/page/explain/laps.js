// One vehicle's result, lap times and splits, from its row of the standings.

import { html } from "../dom.js";
import { counted, grouped, raceTime } from "../format.js";
import { note } from "../layout.js";
import { pluck } from "../numbers.js";

const LAPS_IN_BRIEF = 12;

const thousandths = (milliseconds) => (milliseconds / 1000).toFixed(3);

/** The laps that have a time: pairs of a lap's number and its seconds. */
export const lapTimesOf = ({ timed }) =>
  (timed ?? []).filter(([, time]) => time !== null).map(([lap, time]) => [lap, time / 1000]);

/** `a b` as `a or b`, if it is made of `names`, which may have spaces of their own. */
function alternatives(text, names) {
  if (names.includes(text)) return text;
  const firsts = names.filter((name) => text.startsWith(`${name} `));
  const readings = firsts.map((name) => [name, alternatives(text.slice(name.length + 1), names)]);
  return readings.find(([, rest]) => rest)?.join(" or ");
}

export function statusOf({ status, owes }, { replay, race }) {
  const names = replay ? pluck(replay.backdrop.checkpoints, "name") : race.checkpoints;
  return owes ? `${status}, owes ${alternatives(owes, names) ?? owes}` : status;
}

/** How far a finisher is behind the winner. Times compare only over the same distance. */
export function gapOf({ rank, laps, total_time }, winner) {
  if (rank === 1 || total_time === null) return "";
  if (laps < winner.laps) return `+${counted(winner.laps - laps, "lap")}`;
  return `+${(total_time - winner.total_time).toFixed(3)} s`;
}

/** The first lap times, each after its number. */
export function lapList(standing) {
  const times = lapTimesOf(standing).slice(0, LAPS_IN_BRIEF);
  const item = ([lap, time]) => html("span", {}, html("small", {}, `L${lap} `), raceTime(time));
  const rest = standing.laps - times.at(-1)?.[0];
  const more = rest > 0 && html("small", {}, `and ${grouped(rest)} more`);
  const items = times.map(item);
  return items.length > 0 ? html("span", { class: "lap-list" }, items, more) : "–";
}

/** A table for each lap, with a row for each checkpoint that was credited. */
export function splitTables({ timed, laps }, { race, summary }) {
  if (!timed)
    return note(
      "Its splits are not on this page. See splits.csv, which a large race writes only with --trace.",
    );
  const { first_tick } = summary;
  const resumed = first_tick > 0 && ` since the run was resumed, at tick ${grouped(first_tick)}`;
  if (timed.length === 0) return note("It was credited no checkpoint", resumed, ".");
  // A course that branches has no gaps.
  const hasGaps = timed.some(([, , splits]) => splits.some(([, , gap]) => gap !== null));
  let clock = 0;
  const line = ([checkpoint, since, gap]) => {
    // In a resumed run, the split before the first is not in the files.
    const sector = clock === 0 && resumed ? "–" : thousandths(since);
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
    const head = splits.length > 0 && html("tr", {}, html("th", {}, "Checkpoint"), headings);
    return html("table", {}, html("caption", {}, title), head, splits.map(line));
  };
  const [last] = timed.findLast(([, , splits]) => splits.length > 0) ?? [0];
  return [
    html("div", { class: "splits" }, timed.map(lapTable)),
    note(
      last > 0 && "Time is on its own clock, and Sector since the checkpoint before.",
      hasGaps && " Gap is to the best time there.",
      last < Math.max(laps, timed.at(-1)[0]) &&
        ` Its splits${last > 0 ? ` after lap ${grouped(last)}` : ""} are in splits.csv.`,
    ),
  ];
}
