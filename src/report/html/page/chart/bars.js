// Histograms, and values over a run's ticks.

import { svg } from "../dom.js";
import { counted, grouped, magnitude, terse } from "../format.js";
import { ascending, greatest, median, sum } from "../numbers.js";
import { callout, hue, mark, plot } from "./plot.js";
import { fromZero } from "./scale.js";

export const countAxis = (label, most) => ({
  label,
  domain: fromZero(most),
  whole: true,
  format: (count) => (count < 10000 ? grouped(count) : terse(magnitude)(count)),
});

/** Each of `bins` is `{ from, to, count, title }`, and each of `guides` `{ at, text, tone }`. */
export function histogram({ bins, noun, colour, guides = [], ...chart }) {
  const draw = ({ x, y, top, bottom, right }) => {
    const filled = bins.filter((bin) => bin.count > 0);
    const bar = (bin) => {
      // A minimum height keeps the smallest count visible.
      const height = Math.max(bottom - y(bin.count), 3);
      const width = Math.max(x(bin.to) - x(bin.from) - 1, 1);
      const box = { x: x(bin.from) + 0.5, y: bottom - height, width, height };
      return svg("rect", { ...box, rx: 1, fill: bin.colour ?? colour });
    };
    const guide = ({ at, text, tone = "" }) => {
      const flipped = x(at) > right - 7 * text.length;
      return [
        svg("path", { class: `guide ${tone}`, d: `M${x(at)} ${top - 14}V${bottom}` }),
        callout(x(at) + (flipped ? -6 : 6), top - 5, text, flipped ? "end" : "start", tone),
      ];
    };
    const stop = ({ from, to, title, count }) => {
      return { x: (x(from) + x(to)) / 2, title, rows: [[noun, grouped(count)]] };
    };
    return { marks: [filled.map(bar), guides.map(guide)], stops: filled.map(stop) };
  };
  return plot({ ...chart, y: countAxis(noun, greatest(bins.map((bin) => bin.count))), draw });
}

/** Groups buckets into columns at least two pixels wide. Each shows its highest bucket. */
export function columnsOf({ timeline, summary }, frame, height) {
  const { buckets, bucket_ticks } = timeline;
  const step = Math.ceil(buckets.length / Math.max((frame.right - frame.left) / 2, 1));
  const columns = [];
  for (let at = 0; at < buckets.length; at += step) {
    const from = summary.first_tick + at * bucket_ticks;
    const to = Math.min(from + step * bucket_ticks, summary.ticks);
    const bucket = buckets.slice(at, at + step).reduce((a, b) => (height(b) > height(a) ? b : a));
    const [left, right] = [from, to].map((tick) => frame.x(tick / summary.tick_rate));
    const title =
      to - from > 1 ? `Ticks ${grouped(from)} to ${grouped(to - 1)}` : `Tick ${grouped(from)}`;
    columns.push({ bucket, left, right, x: (left + right) / 2, title, ticks: to - from });
  }
  return columns;
}

export const timeAxis = ({ first_tick, ticks, tick_rate }) => ({
  label: `Simulated time (s), at ${counted(tick_rate, "tick")} a second`,
  domain: [first_tick / tick_rate, ticks / tick_rate],
  format: grouped,
});

export const stepsThrough = (columns, height) =>
  columns.map((it) => `${it.left} ${height(it)}H${it.right}`).join("L");

/**
 * Stacks each series' `value` of a bucket. A rare spike would flatten all else, so it runs off the
 * top under an arrow, and the highest is labelled.
 */
export function stackOverTime(run, { series, axis, format, heading, ...chart }) {
  const total = (bucket, count) => sum(series.slice(0, count).map(({ value }) => value(bucket)));
  const totals = ascending(run.timeline.buckets.map((bucket) => total(bucket)));
  const coarse = columnsOf(run, { x: Number, left: 0, right: 300 }, total);
  const usualColumn = median(coarse.map(({ bucket }) => total(bucket)));
  const [usual, most] = [
    Math.max(totals[Math.floor(0.9 * (totals.length - 1))], usualColumn),
    totals.at(-1),
  ];
  const y = axis(usual > 0 && most > 4 * usual ? 2 * usual : most);
  const draw = (frame) => {
    const columns = columnsOf(run, frame, total);
    const band = ({ colour }, at) => {
      const height = ({ bucket }) => Math.max(frame.y(total(bucket, at + 1)), frame.top);
      const d = `M${frame.left} ${frame.bottom}L${stepsThrough(columns, height)}V${frame.bottom}z`;
      return svg("path", { d, fill: colour, "shape-rendering": "crispEdges" });
    };
    const spikes = columns.filter(({ bucket }) => total(bucket) > y.domain[1]);
    const peak = spikes.find(({ bucket }) => total(bucket) === most);
    const side = peak?.x > frame.right - 90 ? -1 : 1;
    const clear = spikes.filter(({ x }) => (x - peak.x) * side <= 0 || (x - peak.x) * side > 66);
    const marks = [
      series.map(band).reverse(),
      most === 0 &&
        svg(
          "text",
          { x: (frame.left + frame.right) / 2, y: frame.y(0.5), "text-anchor": "middle" },
          "None",
        ),
      clear.map(({ x }) => mark(x, frame.top - 7, { colour: "var(--ink)", shape: "up" })),
      peak && callout(peak.x + 9 * side, frame.top - 4, format(most), side > 0 ? "start" : "end"),
    ];
    const stop = (column) => ({
      x: column.x,
      tick: column.bucket.tick,
      title: heading?.(column) ?? column.title + (column.ticks > 1 ? ", at most" : ""),
      rows: series.map((it) => [it, format(it.value(column.bucket))]).reverse(),
    });
    return { marks, stops: columns.map(stop) };
  };
  const legend = series.length > 1 ? series : [];
  return plot({ legend, x: timeAxis(run.summary), y, draw, ...chart });
}

export function countOverTime(run, key, title, label, colour, remark = "") {
  return stackOverTime(run, {
    title,
    remark: `${remark} Each column is its busiest tick.`,
    height: 200,
    series: [{ name: key, colour: hue(colour), value: (bucket) => bucket[key] }],
    format: grouped,
    x: { ...timeAxis(run.summary), label: "Simulated time (s)" },
    axis: (most) => countAxis(label, most),
  });
}
