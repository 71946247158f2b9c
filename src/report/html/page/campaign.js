// What the reports of a stress campaign and of a sweep share.

import { fill, html } from "./dom.js";
import { counted, grouped } from "./format.js";
import { DEBUG_BUILD, dropdown, note, setupSection, UNAUDITED, verdict } from "./layout.js";
import { ascending, distinct, pluck } from "./numbers.js";

const shardOf = (manifest) => manifest && manifest.shard !== "1/1" && `shard ${manifest.shard}`;

export const manifestNotes = (manifest) => [
  shardOf(manifest),
  manifest?.settings.build === "debug" && DEBUG_BUILD,
];

/**
 * `failure` is a headline and its lines. `doubts` are reasons to call a clean campaign
 * inconclusive.
 */
export function campaignVerdict({ manifest, rows }, failure, doubts, coverage) {
  const runs = counted(rows.length, "run");
  const isUnfinished = manifest && !manifest.finished;
  const lines = [
    isUnfinished && `It was interrupted or is still going, and all below is of the ${runs} so far.`,
    !manifest &&
      "There is no shard.json beside the CSV file, so nothing says that every run is there.",
    ...doubts,
  ].filter(Boolean);
  if (failure)
    return verdict(
      "fail",
      failure[0] + (isUnfinished ? ", and unfinished" : ""),
      failure.slice(1),
      lines,
    );
  if (isUnfinished) return verdict("doubt", "Unfinished: this is not a whole campaign", lines);
  if (rows.length === 0) return verdict("doubt", "No run", lines);
  if (manifest?.finished.verdict === "passed" && lines.includes(UNAUDITED))
    return verdict("doubt", "Not audited", lines);
  if (lines.length > 0) return verdict("doubt", "Inconclusive", lines);
  if (manifest.finished.verdict !== "passed")
    return verdict("doubt", "Inconclusive", "Not every strategy had its turn.");
  const part = shardOf(manifest) ? ` in ${shardOf(manifest)}` : "";
  return verdict("pass", `No violation${part}`, `In ${runs}. ${coverage}`);
}

export function campaignSetup({ manifest, rows }) {
  const machines = distinct(pluck(rows, "machine")).map((machine) => ["machine", machine]);
  return setupSection(...Object.entries(manifest?.settings ?? {}), ...machines);
}

/** A choice for `filtered`: the distinct numbers in one column, greatest first. */
export const choiceOf = (rows, label, key) => [
  label,
  key,
  ascending(distinct(pluck(rows, key))).reverse(),
];

/**
 * Shows `view` of the rows that the reader chooses. A choice is a label, a column and its values,
 * of which `undefined` stands for all.
 */
export function filtered(rows, choices, view) {
  const chosen = new Map(choices.map(([, key, values]) => [key, values[0]]));
  const shown = html("div", { class: "stack" });
  const show = () => {
    const fits = (row) =>
      [...chosen].every(([key, value]) => value === undefined || row[key] === value);
    fill(shown, rows.some(fits) ? view(rows.filter(fits)) : note("No run was like this."));
  };
  const control = ([label, key, values]) => {
    const options = values.map((value) => [value, value === undefined ? "all" : grouped(value)]);
    return dropdown(label, options, values[0], (value) => {
      chosen.set(key, value);
      show();
    });
  };
  show();
  const open = choices.filter(([, , values]) => values.length > 1);
  return html(
    "div",
    { class: "stack" },
    open.length > 0 && html("div", { class: "controls" }, open.map(control)),
    shown,
  );
}
