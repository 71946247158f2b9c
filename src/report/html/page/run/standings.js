// The standings, with a search, and each vehicle's lap times and splits.

import { fill, html } from "../dom.js";
import { gapOf, lapList, splitTables, statusOf } from "../explain/laps.js";
import { folded, grouped, raceTime } from "../format.js";
import { card, linkButton, note } from "../layout.js";
import { numeric, table } from "../table.js";

export function standingsCard(run, player) {
  const [{ standings }, { vehicles }] = [run.race, run.summary];
  const [columns, shown] = [standingColumns(run, player), html("div", { class: "standings" })];
  const options = { page: 10, more: ["Splits", (row) => splitTables(row, run)] };
  const show = (typed) => {
    const wanted = folded(typed);
    const found = standings.filter(({ vehicle }) => folded(vehicle).includes(wanted));
    // `car#1` must not be lost among `car#10` to `car#199`.
    const isExact = ({ vehicle }) => Number(folded(vehicle) === wanted);
    const rows = found.toSorted((a, b) => isExact(b) - isExact(a));
    fill(shown, rows.length > 0 ? table(columns, rows, options) : note("No name here has that."));
  };
  show("");
  const label = "Find a vehicle by name";
  const input = ({ target }) => show(target.value);
  const search = html("input", { type: "search", placeholder: label, "aria-label": label, input });
  const cut =
    standings.length < vehicles &&
    `These are ${grouped(standings.length)} of ${grouped(vehicles)}; standings.csv has all.`;
  const remark = note("Times are minutes and seconds. ", cut);
  const heading = html("div", {}, html("h3", {}, "Standings"), remark);
  return card("", html("div", { class: "controls apart" }, heading, search), shown);
}

function standingColumns(run, player) {
  const { race, summary } = run;
  const time = (seconds) => (seconds === null ? "–" : raceTime(seconds));
  const watch = (vehicle) => {
    player.showEntity(vehicle);
    player.reveal();
  };
  const name = ({ vehicle }) => (player ? linkButton(vehicle, () => watch(vehicle)) : vehicle);
  const hasFinisher = summary.finished > 0;
  return [
    numeric("Rank", (row) => grouped(row.rank)),
    ["Vehicle", name],
    ["Status", (row) => statusOf(row, run)],
    numeric("Laps", (row) => grouped(row.laps)),
    hasFinisher && numeric("Total time", (row) => time(row.total_time)),
    hasFinisher && numeric("Gap", (row) => gapOf(row, race.standings[0])),
    numeric("Best lap", (row) => time(row.best_lap)),
    summary.laps > 0 && ["Lap times", lapList, "wide"],
  ];
}
