// The frame that every chart shares: axes, a legend, and a readout for pointer and keyboard.

import { fill, html, svg } from "../dom.js";
import { note } from "../layout.js";
import { clamp, greatest } from "../numbers.js";
import { scaleOf, ticksOf } from "./scale.js";

export const hue = (name) => `var(--${name})`;

const SHAPES = {
  dot: "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  square: "m-3.5-3.5h7v7h-7z",
  up: "m0-5l5 8.5h-10z",
  diamond: "m0-5l5 5-5 5-5-5z",
  down: "m0 5l5-8.5h-10z",
  cross: "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
  star: "m0-6l1.7 4.3 4.3 1.7-4.3 1.7-1.7 4.3-1.7-4.3-4.3-1.7 4.3-1.7z",
  block: "m-5-5h10v10h-10z",
  line: "m-7-1h14v2h-14z",
  dashes: "m-7-.75h3v1.5h-3zm5.5 0h3v1.5h-3zm5.5 0h3v1.5h-3z",
  thick: "m-7-2h14v4h-14z",
  upright: "m-1-7h2v14h-2z",
  ring: "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0m2 0a4 4 0 1 1 8 0a4 4 0 1 1-8 0",
  box: "m-6-5h12v10h-12zm1.5 1.5v7h9v-7z",
};

export const mark = (x, y, { colour, shape = "block" }) =>
  svg("path", { d: `M${x} ${y}${SHAPES[shape]}`, fill: colour });

export function legendItem(series) {
  const attributes = { class: "swatch", viewBox: "-7 -7 14 14", "aria-hidden": "true" };
  return html("span", {}, series.colour && svg("svg", attributes, mark(0, 0, series)), series.name);
}

export const legendOf = (series) => html("div", { class: "legend" }, series.map(legendItem));

export const callout = (x, y, text, anchor = "start", tone = "") =>
  svg("text", { x, y, class: `callout ${tone}`, "text-anchor": anchor }, text);

/**
 * `draw` is given the scales and the frame's edges. It returns `marks`, and the `stops` at which
 * values can be read: each a pixel `x`, `y` or both, a `title`, and `rows` of a series and a value.
 * `press` is called with the stop that is clicked, or that Enter is pressed on.
 */
export function plot({ title, remark, legend = [], height = 230, x, y, draw, press }) {
  const area = html("div", {
    class: press ? "plot pressable" : "plot",
    style: `height: ${height}px`,
    tabindex: 0,
    role: "group",
    "aria-label": `${title}. The arrow keys read its values.`,
  });
  const readout = new Readout(area, press);
  new ResizeObserver(() => {
    const frame = frameOf(x, y, area.clientWidth, height);
    const { marks, stops } = draw(frame);
    const size = { width: area.clientWidth, height };
    fill(area, svg("svg", size, axes(x, y, frame), marks, readout.cursor), readout.tip);
    readout.reset(frame, stops);
  }).observe(area);
  const caption = html("figcaption", {}, html("h3", {}, title), remark && note(remark));
  const key = legend.length > 0 && legendOf(legend);
  return html("figure", { class: "card chart" }, caption, key, area);
}

function frameOf(x, y, width, height) {
  const [top, bottom, right] = [22, height - 40, width - 14];
  const yTicks = ticksOf(y, y.ticks ? y.ticks.length : (bottom - top) / 27);
  const widest = greatest(yTicks.map((tick) => y.format(tick).length));
  const left = (y.label ? 26 : 10) + 6.6 * Math.max(widest, 6);
  const xTicks = ticksOf(x, Math.max((right - left) / (x.ticks ? 75 : 64), 2));
  const scales = { x: scaleOf(x, left, right), y: scaleOf(y, bottom, top) };
  return { ...scales, top, bottom, left, right, xTicks, yTicks };
}

function axes(x, y, frame) {
  const { top, bottom, left, right } = frame;
  const text = (at, anchor, words) => svg("text", { ...at, "text-anchor": anchor }, words);
  return [
    frame.yTicks.map((tick) => [
      svg("path", { class: "gridline", d: `M${left} ${Math.round(frame.y(tick)) + 0.5}H${right}` }),
      text({ x: left - 8, y: frame.y(tick) + 4 }, "end", y.format(tick)),
    ]),
    frame.xTicks.map((tick) => [
      svg("path", { class: "baseline", d: `M${Math.round(frame.x(tick)) + 0.5} ${bottom}v5` }),
      text({ x: frame.x(tick), y: bottom + 18 }, "middle", x.format(tick)),
    ]),
    svg("path", { class: "baseline", d: `M${left} ${bottom + 0.5}H${right}` }),
    text({ x: (left + right) / 2, y: bottom + 36 }, "middle", x.label),
    text({ transform: `translate(9 ${(top + bottom) / 2}) rotate(-90)` }, "middle", y.label),
  ];
}

class Readout {
  cursor = svg("path", { class: "cursor" });
  tip = html("div", { class: "tip", "aria-live": "polite" });
  stops = [];
  at = -1;

  constructor(area, press) {
    const choose = () => this.stops[this.at] && press?.(this.stops[this.at]);
    area.addEventListener("click", choose);
    area.addEventListener("pointermove", ({ clientX, clientY }) => {
      const { left, top } = area.getBoundingClientRect();
      this.show(this.nearest(clientX - left, clientY - top));
    });
    area.addEventListener("pointerleave", () => this.show(-1));
    area.addEventListener("blur", () => this.show(-1));
    area.addEventListener("keydown", (event) => {
      const [last, step] = [this.stops.length - 1, event.shiftKey ? 10 : 1];
      const moves = {
        ArrowLeft: this.at - step,
        ArrowRight: this.at + step,
        Home: 0,
        End: last,
      };
      if (event.key === "Enter") choose();
      if (event.key === "Escape") this.show(-1);
      if (!(event.key in moves)) return;
      event.preventDefault();
      this.show(clamp(moves[event.key], 0, last));
    });
  }

  reset(frame, stops) {
    [this.frame, this.stops] = [frame, stops];
    this.show(-1);
  }

  nearest(x, y) {
    const gaps = this.stops.map((stop) => Math.hypot((stop.x ?? x) - x, (stop.y ?? y) - y));
    return gaps.reduce((best, gap, at) => (gap < gaps[best] ? at : best), 0);
  }

  show(at) {
    this.at = at;
    const stop = this.stops[at];
    this.cursor.setAttribute("d", "");
    fill(this.tip);
    if (!stop) return;
    const { top, bottom, left, right } = this.frame;
    const { x = right, y = top } = stop;
    let cursor = `M${x - 8} ${y}a8 8 0 1 0 16 0a8 8 0 1 0-16 0`;
    if (stop.y === undefined) cursor = `M${x} ${top}V${bottom}`;
    if (stop.x === undefined) cursor = `M${left} ${y}H${right}`;
    this.cursor.setAttribute("d", cursor);
    const line = ([series, value]) =>
      html("div", {}, legendItem(series.name ? series : { name: series }), html("b", {}, value));
    fill(this.tip, html("b", {}, stop.title), stop.rows.map(line));
    const beside = x > (left + right) / 2 ? x - 14 - this.tip.offsetWidth : x + 14;
    this.tip.style.left = `${Math.max(beside, 0)}px`;
    this.tip.style.top = `${Math.min(y, bottom - this.tip.offsetHeight)}px`;
  }
}
