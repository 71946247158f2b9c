// The report of a sweep.

import { campaignSetup, campaignVerdict, choiceOf, filtered, manifestNotes } from "./campaign.js";
import { factorAxis, medians, pointChart, stylesFor, valueAxis, valuesOf } from "./chart/lines.js";
import { counted, dotted, duration, grouped, magnitude } from "./format.js";
import { card, figures, section, sideBySide, toned, UNAUDITED } from "./layout.js";
import { distinct, greatest, groupsOf, pluck } from "./numbers.js";
import { numeric, table } from "./table.js";

const SIZES = { agents: "Agents", vehicles: "Vehicles", routes: "Routes" };
const VARIANTS = {
  claims: "Claims",
  detector: "Detector",
  pathfinder: "Pathfinder",
  engine: "Engine",
  simd: "SIMD",
};

const varies = (rows, key) => distinct(pluck(rows, key)).length > 1;

export function sweepPage(campaign) {
  const { rows, manifest } = campaign;
  const failures = rows.filter((row) => row.violations > 0);
  const failure = failures.length > 0 && [
    `Violations in ${counted(failures.length, "run")}`,
    "They come first in the table of runs, and are left out of the charts: a wrong answer has no speed.",
  ];
  const doubts = [rows.some((row) => row.violations === null) && UNAUDITED];
  const valid = rows.filter((row) => !row.violations);
  const scenarios = groupsOf(valid, (row) => row.scenario);
  return {
    title: "sweep",
    subtitle: dotted(
      counted(rows.length, "run"),
      distinct(pluck(rows, "scenario")),
      manifestNotes(manifest),
    ),
    head: [campaignVerdict(campaign, failure, doubts, ""), valid.length > 0 && sweepFigures(valid)],
    sections: [
      scenarios.map(([name, runs]) => scalingSection(name, runs)),
      rows.length > 0 && section("Runs", card("", runTable([...failures, ...valid]))),
      campaignSetup(campaign),
    ],
  };
}

function sweepFigures(rows) {
  const top = (key) => rows.reduce((a, b) => (b[key] > a[key] ? b : a));
  const [fastest, slowest] = [top("entity_ticks_per_s"), top("tick_max_ns")];
  const largest = greatest(rows.map((row) => row.agents + row.vehicles));
  return figures(
    [
      "Best throughput",
      magnitude(fastest.entity_ticks_per_s),
      `entity-ticks a second, in job ${fastest.job}`,
    ],
    ["Slowest tick", duration(slowest.tick_max_ns), `in job ${slowest.job}`],
    ["Largest run", grouped(largest), "agents and vehicles"],
    ["Most threads", grouped(greatest(pluck(rows, "threads"))), ""],
  );
}

function scalingSection(scenario, rows) {
  const sizes = Object.keys(SIZES);
  const size =
    sizes.find((key) => varies(rows, key)) ?? sizes.find((key) => rows[0][key] > 0) ?? sizes[0];
  // Another size that varies independently of `size` gets its own lines.
  const isFree = (key) => groupsOf(rows, (row) => row[size]).some(([, own]) => varies(own, key));
  const [variants, others] = [
    Object.keys(VARIANTS).filter((key) => varies(rows, key)),
    sizes.filter(isFree),
  ];
  const nameOf = (row) =>
    dotted(
      variants.map((key) => row[key]),
      others.map((key) => `${grouped(row[key])} ${key}`),
    ) || row.claims;
  const styles = stylesFor(rows.map(nameOf));

  const against = (x, noun) => (runs) => {
    const chart = (title, key, label, format) => {
      const series = medians(
        styles,
        runs,
        nameOf,
        (row) => row[x],
        (row) => row[key],
      );
      return pointChart({
        title: `${title} against ${x}`,
        remark: "The median and range over the seeds.",
        legend: styles,
        height: 250,
        x: factorAxis(noun, pluck(runs, x)),
        y: valueAxis(label, valuesOf(series), format),
        series,
        format,
        heading: (at) => `${noun}: ${grouped(at)}`,
      });
    };
    return sideBySide(
      chart("Throughput", "entity_ticks_per_s", "Entity-ticks/s", magnitude),
      chart("p99 tick", "tick_p99_ns", "Time a tick", duration),
    );
  };
  return section(
    scenario,
    (varies(rows, size) || !varies(rows, "threads")) &&
      filtered(rows, [choiceOf(rows, "Threads", "threads")], against(size, SIZES[size])),
    varies(rows, "threads") &&
      filtered(rows, [choiceOf(rows, SIZES[size], size)], against("threads", "Threads")),
  );
}

function runTable(rows) {
  const column =
    (make) =>
    ([key, heading]) =>
      varies(rows, key) && make(heading, (row) => grouped(row[key]));
  const audit = ({ violations }) => {
    if (violations === null) return toned("doubt", "off");
    return violations > 0 ? toned("fail", counted(violations, "violation")) : toned("pass", "none");
  };
  const columns = [
    numeric("Job", (row) => String(row.job)),
    ...Object.entries({ scenario: "Scenario", ...VARIANTS }).map(column((...plain) => plain)),
    ...Object.entries({ ...SIZES, threads: "Threads", seed: "Seed" }).map(column(numeric)),
    numeric("Entity-ticks/s", (row) => magnitude(row.entity_ticks_per_s)),
    numeric("Median tick", (row) => duration(row.tick_p50_ns)),
    numeric("p99 tick", (row) => duration(row.tick_p99_ns)),
    numeric("Slowest tick", (row) => duration(row.tick_max_ns)),
    numeric("Violations", audit),
  ];
  return table(columns, rows);
}
