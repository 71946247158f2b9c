// The report of a stress campaign.

import { campaignSetup, campaignVerdict, choiceOf, filtered, manifestNotes } from "./campaign.js";
import { countAxis } from "./chart/bars.js";
import {
  factorAxis,
  medians,
  nameAxis,
  pointChart,
  stylesFor,
  valueAxis,
  valuesOf,
} from "./chart/lines.js";
import { legendItem, legendOf } from "./chart/plot.js";
import { html } from "./dom.js";
import { counted, dotted, duration, grouped, magnitude, percent } from "./format.js";
import {
  card,
  code,
  facts,
  figures,
  glossary,
  meter,
  note,
  section,
  sideBySide,
  UNAUDITED,
  warning,
  withCodeSpans,
} from "./layout.js";
import { distinct, greatest, groupsOf, least, median, pluck, sum } from "./numbers.js";
import { failureSection, plugInOf } from "./stress-failures.js";
import { numeric, table } from "./table.js";

const claimsOf = (row) => row.claims;
const rateOf = (row) => row.grants_per_s;

// These hunt for bugs in odd worlds, whose timings say little about a game.
const UNRANKED = ["mixed", "sizes", "rules", "colony", "regions"];

export function stressPage(campaign) {
  const { rows, manifest, patterns } = campaign;
  const tried = distinct(pluck(rows, "pattern"));
  const failures = rows.filter(({ outcome }) => !["pass", "inconclusive"].includes(outcome));
  // A strategy that failed any run is left out of the charts.
  const failed = new Set(pluck(failures, "claims"));
  const valid = rows.filter(
    (row) =>
      row.claims && row.grants > 0 && !failed.has(row.claims) && !UNRANKED.includes(row.pattern),
  );
  const styles = stylesFor(pluck(valid, "claims"));
  const ranked = campaign.ranking.map((row) => ({
    ...row,
    spread: row.spread !== null && `±${(100 * row.spread).toFixed(0)}%`,
    style: styles.find(({ name }) => name === row.claims),
  }));
  return {
    title: "stress",
    subtitle: dotted(
      counted(rows.length, "run"),
      ...plugInCounts(rows),
      counted(tried.length, "pattern"),
      manifestNotes(manifest),
    ),
    head: [
      stressVerdict(campaign, failures),
      coverageNote(rows),
      warningsOf(rows),
      valid.length > 0 && stressFigures(rows, ranked),
    ],
    sections: [
      failures.length > 0 && failureSection(campaign, failures),
      campaign.reach.length > 0 && section("Situations", campaign.reach.map(reachCard)),
      valid.length > 0 && [
        rankingSection(ranked, manifest?.settings["budget-ms"]),
        threadsSection(valid, styles, patterns),
        sizeSection(valid, styles),
        fairnessSection(valid, styles),
      ],
      tried.length > 0 &&
        section(
          "Patterns",
          card("", note("Each is a family of generated scenarios."), glossary(tried, patterns)),
        ),
      campaignSetup(campaign),
    ],
  };
}

function plugInCounts(rows) {
  const count = (key, noun, plural) => {
    const names = distinct(pluck(rows, key).filter(Boolean));
    return names.length > 0 && counted(names.length, noun, plural);
  };
  return [
    count("claims", "strategy", "strategies"),
    count("detector", "detector"),
    count("pathfinder", "pathfinder"),
  ].filter(Boolean);
}

function stressVerdict(campaign, failures) {
  const { rows } = campaign;
  const idle = (key, noun, column = `${noun}s`) => {
    const runs = rows.filter((row) => row[key] && row.outcome === "inconclusive");
    const count = runs.filter((row) => !row[column]).length;
    return count > 0 && `${counted(count, "run")} made no ${noun}.`;
  };
  const failure = failures.length > 0 && [
    `${plugInCounts(failures).join(" and ")} failed`,
    ...distinct(failures.map((row) => `${plugInOf(row)}: ${row.rule}, on ${row.pattern}`)),
    ...distinct(pluck(failures, "advice")),
  ];
  const doubts = [
    idle("claims", "grant"),
    idle("detector", "credit"),
    idle("pathfinder", "search", "searches"),
    rows.some(({ audit }) => audit === "off") && UNAUDITED,
  ];
  return campaignVerdict(campaign, failure, doubts, `The audit was ${rows[0]?.audit}.`);
}

function coverageNote(rows) {
  const audited = rows.filter((row) => row.claims && row.audit !== "off");
  const [checked, grants] = ["grants_checked", "grants"].map((key) => sum(pluck(audited, key)));
  const share = percent(checked, grants);
  return (
    grants > 0 &&
    note(`The audit checked every grant's bookkeeping, and ${share} of them for a nearer route.`)
  );
}

function reachCard({ count, reached, missed }) {
  const list = (label, texts) => texts.length > 0 && [label, texts.join(", ")];
  return card(`Reached ${count}`, facts(list("Not reached", missed), list("Reached", reached)));
}

/** Of each strategy's warnings, the one about its longest wait. */
function warningsOf(rows) {
  const longest = (a, b) => (b.passed_over_ticks > a.passed_over_ticks ? b : a);
  const byStrategy = groupsOf(
    rows.filter((row) => row.warning),
    claimsOf,
  );
  return byStrategy.map(([, runs]) => warning(runs.reduce(longest).warning));
}

function stressFigures(rows, ranked) {
  const [best] = ranked;
  return figures(
    ["Fastest", best.style.name, `on ${counted(best.threads, "thread")}`],
    ["Its throughput", magnitude(rateOf(best)), dotted("grants a second", best.spread)],
    ["Grants", grouped(sum(pluck(rows, "grants"))), "in all runs"],
    ["Conflicts", grouped(sum(pluck(rows, "conflicts"))), "in all runs"],
    ["Longest wait", grouped(greatest(pluck(ranked, "wait_max_ticks"))), "ticks"],
  );
}

function rankingSection(ranked, budget) {
  const over = `Over ${budget ? duration(budget * 1e6) : "budget"}`;
  const columns = [
    ["Strategy", ({ style }) => legendItem(style), "tight"],
    numeric("Threads", ({ threads }) => grouped(threads)),
    numeric("Grants a second", (row) => magnitude(rateOf(row))),
    numeric("Spread", ({ spread }) => spread || "–"),
    ["", (row) => meter(rateOf(row) / rateOf(ranked[0]), row.style.colour)],
    numeric("Slowest tick", (row) => duration(row.worst_tick[0])),
    ["In", (row) => row.worst_tick[1], "tight"],
    numeric(over, (row) => grouped(row.ticks_over_budget)),
    numeric("Conflicts", ({ conflicts }) => grouped(conflicts)),
    numeric("Longest wait (ticks)", (row) => grouped(row.wait_max_ticks)),
    numeric("Fairness", ({ fairness }) => fairness.toFixed(3)),
    numeric("Detour", ({ detour }) => detour?.toFixed(3) ?? "–"),
    numeric("Passed over (ticks)", (row) =>
      row.passed_over_ticks === null ? "–" : grouped(row.passed_over_ticks),
    ),
  ];
  const method = note(
    "The geometric mean over the patterns of the median over the seeds. Take a gap smaller than the spread between seeds for a tie.",
  );
  return section("Ranking", card("", method, table(columns, ranked, { page: 20 })));
}

function threadsSection(rows, styles, patterns) {
  const chart = ([pattern, runs]) => {
    const series = medians(styles, runs, claimsOf, (row) => row.threads, rateOf);
    const size = (key) =>
      distinct([least, greatest].map((pick) => grouped(pick(pluck(runs, key))))).join(" to ");
    return pointChart({
      title: pattern,
      remark: withCodeSpans(
        dotted(patterns[pattern], `${size("agents")} agents, ${size("routes")} routes`),
      ),
      height: 210,
      x: factorAxis("Threads", pluck(rows, "threads")),
      y: valueAxis("Grants/s", valuesOf(series), magnitude),
      series,
      format: magnitude,
      heading: (threads) => `Grants a second on ${counted(threads, "thread")}`,
    });
  };
  const key = html(
    "div",
    {},
    note("Each point is the median over the seeds, and its whisker their range."),
    legendOf(styles),
  );
  return section(
    "Against threads",
    key,
    sideBySide(groupsOf(rows, (row) => row.pattern).map(chart)),
  );
}

function sizeSection(rows, styles) {
  const chart = (runs, size, label) => {
    const point = ([, own]) => ({
      x: own[0][size],
      y: median(own.map(rateOf)),
      label: own[0].pattern,
    });
    const series = styles.map((style) => {
      const own = runs.filter((row) => row.claims === style.name);
      return { ...style, points: groupsOf(own, (row) => `${row.pattern} ${row[size]}`).map(point) };
    });
    return pointChart({
      title: `Throughput against ${size}`,
      legend: styles,
      height: 280,
      x: factorAxis(label, pluck(runs, size)),
      y: valueAxis("Grants/s", valuesOf(series), magnitude),
      series,
      joined: false,
      format: magnitude,
      heading: (count) => `Grants a second with ${grouped(count)} ${size}`,
    });
  };
  const view = (runs) =>
    sideBySide(chart(runs, "agents", "Agents"), chart(runs, "routes", "Routes"));
  const patterns = ["Pattern", "pattern", [undefined, ...distinct(pluck(rows, "pattern"))]];
  return section(
    "Against size",
    note(
      "A point for each strategy, pattern and size. Only ",
      code("swarm"),
      " varies its size, with the seed; ",
      code("waybench sweep"),
      " measures a grid of sizes.",
    ),
    filtered(rows, [choiceOf(rows, "Threads", "threads"), patterns], view),
  );
}

function fairnessSection(rows, styles) {
  const patterns = distinct(pluck(rows, "pattern"));
  const view = (runs) => {
    const chart = (key, axis, format, titles) => {
      const series = medians(
        styles,
        runs,
        claimsOf,
        (row) => patterns.indexOf(row.pattern),
        (row) => row[key],
      );
      const [x, y] = [nameAxis("Pattern", patterns), axis(greatest(valuesOf(series)))];
      const heading = (at) => patterns[at];
      return pointChart({ ...titles, legend: styles, x, y, series, apart: true, format, heading });
    };
    const waitAxis = (most) => countAxis("Wait (ticks)", most);
    const indexAxis = () => ({ label: "Jain's index", domain: [0, 1], format: grouped });
    const seeds = "From joining the queue to the grant. The median and range over the seeds.";
    return [
      sideBySide(
        chart("wait_p99_ticks", waitAxis, grouped, { title: "p99 wait", remark: seeds }),
        chart("wait_max_ticks", waitAxis, grouped, { title: "Longest wait", remark: seeds }),
      ),
      chart("fairness", indexAxis, (index) => index.toFixed(3), {
        title: "Fairness",
        remark:
          "Of grants an agent; 1 is equal shares. Holds differ between agents, so compare with an exact strategy.",
      }),
    ];
  };
  return section(
    "Waits and fairness",
    filtered(rows, [choiceOf(rows, "Threads", "threads")], view),
  );
}
