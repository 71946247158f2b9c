import { NUMBER_AFTER_RTL } from "../format.js";

const FONT = '500 11.5px Inter, system-ui, "Segoe UI", sans-serif';
const MAX_LABELS = 70;

/** Draws on the canvas in the page's colours. Shapes are traced, then stroked or filled together. */
export class Painter {
  #colours = new Map();
  #labels = [];

  constructor(canvas, camera) {
    this.canvas = canvas;
    this.camera = camera;
    this.context = canvas.getContext("2d");
  }

  clear() {
    const { canvas, camera, context } = this;
    [canvas.width, canvas.height] = [camera.width, camera.height].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(context, { font: FONT, lineJoin: "round", textBaseline: "middle" });
    this.#colours.clear();
  }

  /** A 2D context cannot resolve CSS variables, so the canvas element resolves them. */
  colour(name) {
    if (!this.#colours.has(name)) {
      this.canvas.style.color = `var(--${name})`;
      this.#colours.set(name, getComputedStyle(this.canvas).color);
    }
    return this.#colours.get(name);
  }

  /** Traces a line through world positions. */
  path(places, closed) {
    this.pixels(
      places.map(([x, y]) => this.camera.pixel(x, y)),
      closed,
    );
  }

  pixels(points, closed) {
    this.context.moveTo(...points[0]);
    for (const [x, y] of points.slice(1)) this.context.lineTo(x, y);
    // `closePath` takes time in proportion to all that has been traced.
    if (closed) this.context.lineTo(...points[0]);
  }

  circle([x, y], radius) {
    this.context.moveTo(x + radius, y);
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
  }

  diamond([x, y], radius) {
    this.pixels(
      [
        [x, y - radius],
        [x + radius, y],
        [x, y + radius],
        [x - radius, y],
      ],
      true,
    );
  }

  /** Paints what has been traced since the last time. */
  paint({ fill, stroke, width = 1, dashes = [], alpha = 1, fillAlpha = alpha }) {
    const { context } = this;
    if (fill) {
      Object.assign(context, { fillStyle: this.colour(fill), globalAlpha: fillAlpha });
      context.fill();
    }
    if (stroke) {
      Object.assign(context, {
        strokeStyle: this.colour(stroke),
        lineWidth: width,
        globalAlpha: alpha,
      });
      context.setLineDash(dashes);
      context.stroke();
    }
    context.beginPath();
  }

  /**
   * Queues a label beside a pixel. Where two would overlap, the greater `rank` wins.
   * A text is shown once, unless it `canRepeat`.
   */
  label(at, text, { rank = 0, colour = "faint", gap = 9, canRepeat } = {}) {
    const short = text.length > 40 ? `${text.slice(0, 40)}…` : text;
    this.#labels.push({
      at,
      text: short.replace(NUMBER_AFTER_RTL, "\u200e$1"),
      rank,
      colour,
      gap,
      canRepeat,
    });
  }

  paintLabels() {
    const { context } = this;
    Object.assign(context, { globalAlpha: 1, lineWidth: 3.5, strokeStyle: this.colour("well") });
    context.setLineDash([]);
    const taken = this.#covered();
    const labels = this.#labels.splice(0).sort((a, b) => b.rank - a.rank);
    for (const { at, text, colour, gap, canRepeat } of labels.slice(0, MAX_LABELS)) {
      const { width } = context.measureText(text);
      const offsets = [
        [gap, -9],
        [-gap - width, -9],
        [gap, 9],
        [-gap - width, 9],
        [-width / 2, -gap - 9],
        [-width / 2, gap + 9],
      ];
      const position = offsets
        .map(([x, y]) => [at[0] + x, at[1] + y])
        .filter(
          ([x, y]) => x > 0 && x + width < this.camera.width && y > 6 && y < this.camera.height - 6,
        )
        .find(
          ([x, y]) =>
            !taken.some(
              (it) => x < it.right && it.left < x + width && y - 7 < it.bottom && it.top < y + 7,
            ),
        );
      if (!position || (!canRepeat && taken.some((it) => it.text === text))) continue;
      const [x, y] = position;
      taken.push({ text, left: x - 3, right: x + width + 3, top: y - 7, bottom: y + 7 });
      context.fillStyle = this.colour(colour);
      context.strokeText(text, ...position);
      context.fillText(text, ...position);
    }
  }

  /** The rectangles of the buttons and notices that lie over the canvas. */
  #covered() {
    return Array.from(
      this.canvas.parentElement.querySelectorAll(".zoom, .map-notice"),
      (it) => new DOMRect(it.offsetLeft, it.offsetTop, it.offsetWidth, it.offsetHeight),
    );
  }
}
