// Series of points, told apart by shape as well as by colour.

import { svg } from "../dom.js";
import { dotted, grouped, magnitude, terse } from "../format.js";
import { ascending, distinct, greatest, groupsOf, least, median } from "../numbers.js";
import { hue, mark, plot } from "./plot.js";
import { fromZero } from "./scale.js";

const SERIES_HUES = ["blue", "orange", "green", "pink", "ink", "sky", "red", "grey"];
const SERIES_SHAPES = ["dot", "square", "up", "diamond", "down", "cross", "star"];

/** A colour and a shape for each name. */
export const stylesFor = (names) =>
  distinct(names).map((name, at) => ({
    name,
    colour: hue(SERIES_HUES[at % SERIES_HUES.length]),
    shape: SERIES_SHAPES[at % SERIES_SHAPES.length],
  }));

/** A log axis for thread counts and sizes, which grow by factors. Linear if a value is 0. */
export function factorAxis(label, values) {
  const ticks = ascending(distinct(values));
  const format = (value) => (value < 1e6 ? grouped(value) : terse(magnitude)(value));
  const [low, high] = [ticks[0], ticks.at(-1)];
  if (low <= 0) return { label, format, domain: [-0.05 * high, 1.05 * high], whole: true };
  const margin = Math.max(high / low, 2) ** 0.07;
  const crowded = ticks.some((tick, at) => at > 0 && tick / ticks[at - 1] < (high / low) ** 0.1);
  return {
    label: crowded ? `${label}, log scale` : label,
    format,
    log: true,
    domain: [low / margin, high * margin],
    ticks: !crowded && ticks,
  };
}

/** From 0, unless the values are so far apart that only a log scale shows them all. */
export function valueAxis(label, values, format) {
  const [low, high] = [least(values), greatest(values)];
  return low > 0 && high / low > 25
    ? {
        label: `${label}, log scale`,
        log: true,
        domain: [low / 1.5, high * 1.5],
        format: terse(format),
      }
    : { label, domain: fromZero(high), format: terse(format) };
}

/** For each style, a point at each `x` of its rows: the median of their `y`, and their range. */
export function medians(styles, rows, name, x, y) {
  const point = ([at, repeats]) => {
    const values = repeats.map(y);
    return { x: at, y: median(values), range: [least(values), greatest(values)] };
  };
  return styles.map((style) => {
    const own = rows.filter((row) => name(row) === style.name && y(row) !== null);
    return {
      ...style,
      points: groupsOf(own, x)
        .map(point)
        .sort((a, b) => a.x - b.x),
    };
  });
}

export const valuesOf = (series) =>
  series.flatMap(({ points }) => points.flatMap(({ y, range = [y] }) => range));

/** With `apart`, the x axis is a list of names: points are not joined, and stand side by side. */
export function pointChart({ series, format, heading, apart, joined = !apart, ...chart }) {
  const draw = ({ x, y }) => {
    const gap = joined ? 0 : Math.min(11, (0.75 * (apart ? x(1) - x(0) : 20)) / series.length);
    const marks = series.map((one, at) => {
      const across = (point) => x(point.x) + gap * (at - (series.length - 1) / 2);
      const stroke = (d, more) => svg("path", { d, fill: "none", stroke: one.colour, ...more });
      const path = one.points.map((point) => `${across(point)} ${y(point.y)}`).join("L");
      return [
        joined && path && stroke(`M${path}`, { "stroke-width": 2, "stroke-linejoin": "round" }),
        one.points.map(({ range, ...point }) => [
          range && stroke(`M${across(point)} ${y(range[0])}V${y(range[1])}`, { opacity: 0.55 }),
          mark(across(point), y(point.y), one),
        ]),
      ];
    });
    const all = series.flatMap((one) => one.points.map((point) => ({ one, ...point })));
    const stops = groupsOf(all, (point) => point.x).map(([at, points]) => ({
      x: x(at),
      title: heading(at),
      rows: points
        .slice(0, 16)
        .map((point) => [
          { ...point.one, name: dotted(point.one.name, point.label) },
          format(point.y),
        ]),
    }));
    return { marks, stops: stops.sort((a, b) => a.x - b.x) };
  };
  return plot({ ...chart, draw });
}

export const nameAxis = (label, names) => ({
  label,
  domain: [-0.5, names.length - 0.5],
  ticks: [...names.keys()],
  format: (at) => names[at],
});
