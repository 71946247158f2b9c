// How long the ticks took.

import { columnsOf, histogram, stackOverTime, stepsThrough, timeAxis } from "../chart/bars.js";
import { callout, hue, legendItem, mark, plot } from "../chart/plot.js";
import { fromZero } from "../chart/scale.js";
import { svg } from "../dom.js";
import { causeOf, workOf } from "../explain/tick.js";
import { counted, dotted, duration, grouped, percent, terse } from "../format.js";
import { card, linkButton, meter, section, sideBySide } from "../layout.js";
import { greatest, least, pluck, sum } from "../numbers.js";
import { numeric, prose, table } from "../table.js";

const PHASE_HUES = ["ink", "yellow", "orange", "red", "blue", "pink", "green", "sky", "grey"];
const BUDGET = "60 Hz frame, 16.7 ms";

/** `goToTick` shows a tick in the replay, if there is one. */
export function timingSection(run, goToTick) {
  const { timeline } = run;
  const press = goToTick && (({ tick }) => goToTick(tick));
  const phases = timeline.phases
    .map((name, at) => ({
      name,
      colour: hue(PHASE_HUES[at]),
      value: (bucket) => bucket.phase_ns[at],
      total: timeline.phase_ns[at],
    }))
    .filter((phase) => phase.total > 0);
  const byPhase = stackOverTime(run, {
    title: "Tick time by phase",
    remark: [
      "Each column is the slowest tick of its stretch. An arrow marks a spike that runs off the top.",
      press && " Click to see a tick in the replay.",
    ],
    press,
    height: 270,
    series: phases,
    format: duration,
    heading: ({ bucket }) => `Tick ${grouped(bucket.tick)}: ${duration(bucket.total_ns)}`,
    axis: (most) => ({ label: "Time a tick", domain: fromZero(most), format: terse(duration) }),
  });
  return section(
    "Timing",
    byPhase,
    sideBySide(spikeChart(run, press), tickDistribution(run)),
    phaseTable(run, phases),
    slowTickTable(timeline, goToTick),
  );
}

function spikeChart(run, press) {
  const { buckets, budget_ns } = run.timeline;
  const times = pluck(buckets, "total_ns").map((time) => Math.max(time, 1));
  const domain = [Math.min(least(times), budget_ns) / 2, Math.max(greatest(times), budget_ns) * 2];
  const draw = (frame) => {
    const columns = columnsOf(run, frame, (bucket) => bucket.total_ns);
    const height = ({ bucket }) => frame.y(Math.max(bucket.total_ns, 1));
    const [steps, budget] = [stepsThrough(columns, height), frame.y(budget_ns)];
    const over = columns.filter(({ bucket }) => bucket.total_ns > budget_ns);
    const floor = `V${frame.bottom}H${frame.left}z`;
    const marks = [
      svg("path", { d: `M${steps}${floor}`, fill: hue("blue"), opacity: 0.14 }),
      svg("path", { d: `M${steps}`, fill: "none", stroke: hue("blue"), "stroke-width": 1.25 }),
      svg("path", { class: "guide fail", d: `M${frame.left} ${budget}H${frame.right}` }),
      over.map((it) => mark(it.x, height(it), { colour: hue("red"), shape: "dot" })),
      callout(frame.right, budget - 6, BUDGET, "end", "fail"),
    ];
    const stop = ({ x, title, bucket }) => {
      const { tick, total_ns } = bucket;
      return { x, title, tick, rows: [[`tick ${grouped(tick)}`, duration(total_ns)]] };
    };
    return { marks, stops: columns.map(stop) };
  };
  return plot({
    title: "Spikes",
    remark: "The slowest tick of each stretch, at its full height.",
    x: timeAxis(run.summary),
    y: { label: "Time a tick, log scale", log: true, domain, format: terse(duration) },
    draw,
    press,
  });
}

function tickDistribution({ timeline, summary }) {
  const { budget_ns, over_budget, bins_a_decade } = timeline;
  const bins = Object.entries(timeline.histogram).map(([bin, count]) => {
    const [from, to] = [0, 1].map((edge) => 10 ** ((Number(bin) + edge) / bins_a_decade));
    const title = `${duration(from)} to ${duration(to)}`;
    return { from, to, count, title, colour: from > budget_ns ? hue("red") : undefined };
  });
  const ticks = summary.ticks - summary.first_tick;
  const domain = [
    Math.min(bins[0].from, budget_ns) / 1.5,
    Math.max(bins.at(-1).to, budget_ns) * 1.5,
  ];
  return histogram({
    title: "Distribution against the frame budget",
    remark: `${grouped(over_budget)} of ${counted(ticks, "tick")} took longer than a frame.`,
    x: { label: "Time a tick, log scale", log: true, domain, format: terse(duration) },
    bins,
    noun: "Ticks",
    colour: hue("blue"),
    guides: [{ at: budget_ns, text: BUDGET, tone: "fail" }],
  });
}

function phaseTable({ summary }, phases) {
  const [all, ticks] = [sum(pluck(phases, "total")), summary.ticks - summary.first_tick];
  const columns = [
    ["Phase", legendItem, "tight"],
    numeric("Mean a tick", ({ total }) => duration(total / ticks)),
    numeric("In all", ({ total }) => duration(total)),
    numeric("Share", ({ total }) => percent(total, all)),
    ["", ({ total, colour }) => meter(total / greatest(pluck(phases, "total")), colour)],
  ];
  return card("Where the time went", table(columns, phases));
}

function slowTickTable({ slowest }, goToTick) {
  const link = ({ tick }) =>
    goToTick ? linkButton(grouped(tick), () => goToTick(tick)) : grouped(tick);
  const columns = [
    numeric("Tick", link),
    numeric("Time", ({ total_ns }) => duration(total_ns)),
    ["Where it went", causeOf],
    prose("Its work", (slow) => dotted(`${grouped(slow.active)} active`, workOf(slow))),
  ];
  return card("The slowest ticks", table(columns, slowest));
}
