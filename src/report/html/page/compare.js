// The report of a comparison of two builds.

import { hue, mark, plot } from "./chart/plot.js";
import { html, svg } from "./dom.js";
import { counted, dotted, duration, grouped, linesOf, signedPercent } from "./format.js";
import {
  card,
  code,
  DEBUG_BUILD,
  facts,
  figures,
  note,
  section,
  setupSection,
  toned,
  verdict,
  warning,
} from "./layout.js";
import { clamp, greatest, groupsOf, least, pluck } from "./numbers.js";
import { numeric, table } from "./table.js";

/** From the best to the worst. */
export const VERDICT_STYLES = {
  pass: { name: "pass", tone: "pass", colour: hue("blue"), shape: "dot" },
  inconclusive: { name: "inconclusive", tone: "doubt", colour: hue("orange"), shape: "square" },
  regression: { name: "regression", tone: "fail", colour: hue("red"), shape: "diamond" },
  mismatch: { name: "mismatch", tone: "fail", colour: hue("pink"), shape: "cross" },
};
const LIMIT = { name: "limit", colour: hue("ink"), shape: "upright" };

const verdictStyle = (word) => VERDICT_STYLES[word] ?? VERDICT_STYLES.inconclusive;
const isTimed = (row) => row.change_percent !== null;
const intervalOf = (row) =>
  `${signedPercent(row.low_percent ?? -100)} to ${signedPercent(row.high_percent)}`;

export const handicapText = ({ handicap_percent, handicap_kind }) =>
  `${handicap_percent}%${(handicap_kind ?? "steady") === "steady" ? "" : ` ${handicap_kind}`}`;

export function comparePage({ rows }) {
  const scenarios = groupsOf(rows, (row) => row.scenario);
  const { threshold_percent, handicap_percent, machine, version, interrupted, debug_build } =
    rows[0];
  const totals = rows.filter((row) => row.phase === "total" && isTimed(row));
  return {
    title: "compare",
    subtitle: dotted(
      counted(scenarios.length, "scenario"),
      `threshold ${threshold_percent}%`,
      handicap_percent > 0 && `NEW handicapped by ${handicapText(rows[0])}`,
      interrupted && "interrupted",
      debug_build && DEBUG_BUILD,
    ),
    head: [
      compareVerdict(rows),
      linesOf(rows[0].warnings).map(warning),
      buildsCard(rows[0]),
      figures(
        ...totals.map((row) => [
          `${row.scenario}: time in all`,
          signedPercent(row.change_percent),
          `95% interval ${intervalOf(row)}`,
        ]),
      ),
    ],
    sections: [
      scenarios.map(([name, own]) => scenarioSection(name, own)),
      setupSection(["Machine", machine], ["Version", `waybench ${version}`]),
    ],
  };
}

/** Older files do not name the builds. */
function buildsCard({ old_build, new_build }) {
  return old_build && card("", facts(["OLD", code(old_build)], ["NEW", code(new_build)]));
}

/** Why a scenario did not pass, in the terminal's words. Older files have only its rows. */
function reasonOf(rows) {
  const named = (row) =>
    isTimed(row) ? `${row.phase} ${signedPercent(row.change_percent)}` : "not timed";
  const deciding = rows.filter((row) => row.verdict === row.scenario_verdict);
  return linesOf(rows[0].reason)[0] ?? deciding.map(named).join(", ");
}

function compareVerdict(rows) {
  const worst = Object.keys(VERDICT_STYLES).findLast((word) =>
    rows.some((row) => verdictStyle(row.scenario_verdict).name === word),
  );
  const cut = rows[0].interrupted && "It was interrupted, so it may lack scenarios and samples.";
  const deciding = rows.filter((row) => row.scenario_verdict === worst);
  const reasons = groupsOf(deciding, (row) => row.scenario).map(
    ([scenario, own]) => `${scenario}: ${reasonOf(own)}`,
  );
  if (worst === "mismatch")
    return verdict("fail", "Mismatch: the builds did different work", reasons, cut);
  if (worst === "regression") return verdict("fail", "Regression: NEW is slower", reasons, cut);
  if (cut) return verdict("doubt", "Interrupted: this is not a whole comparison", cut);
  if (worst === "inconclusive") return verdict("doubt", "Inconclusive: time ran out", reasons);
  return verdict(
    "pass",
    "Pass",
    "Every estimate is within its limit. Had any change truly been twice its limit, the chance of this pass would be at most 5%.",
    rows.some((row) => (row.high_percent ?? Infinity) >= 2 * row.limit_percent) &&
      "An interval below reaches past twice its limit: the intervals are two-sided and hold for all rows at once, so they are wider than the bound that a pass needs.",
  );
}

function scenarioSection(name, rows) {
  const [first, timed] = [rows[0], rows.filter(isTimed)];
  const either = (key) => [...new Set([first[`old_${key}`], first[`new_${key}`]])].join(" → ");
  const proof =
    first.proof === "audit" ? "both passed the audit" : `the same digest, ${first.proof}`;
  const setup = dotted(
    counted(first.pairs, "pair"),
    counted(first.threads, "thread"),
    `${either("claims")} claims`,
    `${either("detector")} detector`,
    first.new_pathfinder && `${either("pathfinder")} paths`,
    first.proof && proof + (first.ticks ? `, for ${counted(first.ticks, "tick")}` : ""),
  );
  const verdictLabel = (word) => toned(verdictStyle(word).tone, word);
  const columns = [
    ["Row", (row) => dotted(row.phase, row.phase === "heavy" && counted(row.ticks, "tick"))],
    numeric("OLD a tick", (row) => duration(row.old_ns / row.ticks)),
    numeric("NEW a tick", (row) => duration(row.new_ns / row.ticks)),
    numeric("Change", (row) => signedPercent(row.change_percent)),
    numeric("95% interval", intervalOf),
    numeric("Limit", (row) => signedPercent(row.limit_percent)),
    numeric("Verdict", (row) => verdictLabel(row.verdict)),
  ];
  const body =
    timed.length > 0
      ? [intervalChart(timed), card("", table(columns, timed))]
      : card(
          "",
          first.scenario_verdict === "mismatch"
            ? "The builds did different work, so their speeds were not compared."
            : "It has too few samples for an estimate.",
        );
  return section(
    name,
    note(verdictLabel(first.scenario_verdict), " · ", setup),
    first.reason && html("p", {}, linesOf(first.reason)),
    body,
  );
}

function intervalChart(rows) {
  // Limit the axis, so that a wide interval does not squeeze the other rows.
  const highest = Math.min(rows[0].high_percent ?? Infinity, 100);
  const sizes = [rows[0].limit_percent, highest, ...pluck(rows, "change_percent")];
  const reach = 3 * greatest(sizes.map(Math.abs));
  const bounds = [0, ...pluck(rows, "low_percent"), ...pluck(rows, "high_percent")];
  const ends = [...bounds, ...pluck(rows, "limit_percent").filter((limit) => limit <= reach)];
  const [low, high] = [least(ends), greatest(ends)].map((end) => clamp(end, -reach, reach));
  const domain = [low - (high - low) / 20, high + (high - low) / 20];
  const draw = (frame) => {
    const x = (value) => frame.x(clamp(value, ...domain));
    const half = (frame.bottom - frame.top) / rows.length / 2;
    const marks = rows.map((row, at) => {
      const [y, style, limit] = [frame.y(-at), verdictStyle(row.verdict), x(row.limit_percent)];
      const beyond = {
        x: limit,
        y: y - half + 2,
        width: frame.right - limit,
        height: 2 * half - 4,
      };
      const interval = `M${x(row.low_percent ?? -100)} ${y}H${x(row.high_percent ?? Infinity)}`;
      return [
        svg("rect", { ...beyond, fill: hue("red"), opacity: 0.09 }),
        row.limit_percent > domain[1]
          ? svg(
              "text",
              { x: limit, y: y - 6, "text-anchor": "end" },
              `limit ${signedPercent(row.limit_percent)} →`,
            )
          : svg("path", {
              d: `M${limit} ${beyond.y}v${beyond.height}`,
              stroke: LIMIT.colour,
              "stroke-width": 2,
            }),
        svg("path", { d: interval, stroke: style.colour, "stroke-width": 4, opacity: 0.55 }),
        svg(
          "g",
          { transform: `translate(${x(row.change_percent)} ${y}) scale(1.4)` },
          mark(0, 0, style),
        ),
      ];
    });
    const stop = (row, at) => ({
      x: x(row.change_percent),
      y: frame.y(-at),
      title: `${row.phase}: ${row.verdict}`,
      rows: [
        ["change", signedPercent(row.change_percent)],
        ["interval", intervalOf(row)],
        ["limit", signedPercent(row.limit_percent)],
      ],
    });
    const zero = svg("path", { class: "guide", d: `M${x(0)} ${frame.top}V${frame.bottom}` });
    return { marks: [zero, marks], stops: rows.map(stop) };
  };
  return plot({
    title: "Each change, with its 95% interval",
    remark:
      "A regression is an interval that lies wholly past its limit. The limit is the threshold for the total, and more for a smaller phase or the heavy ticks, but never under 50 ns a tick. Hitches are stalls at random ticks, as a share of the whole run, and have a threshold of their own.",
    legend: [...new Set(rows.map((row) => verdictStyle(row.verdict))), LIMIT],
    height: 62 + 36 * rows.length,
    x: {
      label: "Change in time from OLD to NEW (%); to the right is slower",
      domain,
      format: (value) => `${value > 0 ? "+" : ""}${grouped(value).replace("-", "−")}%`,
    },
    y: {
      domain: [0.5 - rows.length, 0.5],
      ticks: rows.map((_, at) => -at),
      format: (at) => rows[Math.abs(at)].phase,
    },
    draw,
  });
}
