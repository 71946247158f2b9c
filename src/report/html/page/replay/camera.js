import { clamp } from "../numbers.js";

/** Converts between world positions and canvas pixels. */
export class Camera {
  width = 1;
  height = 1;
  centre = [0, 0];
  /** The world's width and height that must be in view. */
  span = [1, 1];

  constructor({ backdrop, bounds, unit }) {
    this.down = backdrop.y_down ? 1 : -1;
    this.unit = unit;
    this.bounds = bounds[0] <= bounds[2] ? bounds : [0, 0, 0, 0];
    this.fit(this.bounds);
  }

  /** Pixels a unit. */
  get scale() {
    return Math.min(this.width / this.span[0], this.height / this.span[1]);
  }

  fit([left, low, right, high], margin = 1.1, narrowest = 200 * this.unit) {
    this.centre = [(left + right) / 2, (low + high) / 2];
    this.span = [right - left, high - low].map((side) => Math.max(side * margin, narrowest));
  }

  /** Keeps the world position under the pixel `about` fixed. */
  zoom(factor, about = [this.width / 2, this.height / 2]) {
    const [left, low, right, high] = this.bounds;
    const widest = 8 * Math.max(right - left, high - low, 200 * this.unit);
    const [before, longer] = [this.toWorld(about), Math.max(...this.span)];
    const change = clamp(longer / factor, 20 * this.unit, widest) / longer;
    this.span = this.span.map((side) => side * change);
    const after = this.toWorld(about);
    this.centre = this.centre.map((value, axis) => value + before[axis] - after[axis]);
  }

  /** Moves the view's contents by `x` and `y` pixels. */
  pan(x, y) {
    this.centre = this.toWorld([this.width / 2 - x, this.height / 2 - y]);
  }

  pixel(x, y) {
    const { centre, scale } = this;
    return [
      this.width / 2 + (x - centre[0]) * scale,
      this.height / 2 + (y - centre[1]) * scale * this.down,
    ];
  }

  toWorld([x, y]) {
    const { centre, scale } = this;
    return [
      centre[0] + (x - this.width / 2) / scale,
      centre[1] + ((y - this.height / 2) / scale) * this.down,
    ];
  }

  /** Whether any of a box in the world is in view, or within `slack` pixels of it. */
  sees([left, low, right, high], slack = 20) {
    const { centre, scale } = this;
    const [across, up] = [(this.width / 2 + slack) / scale, (this.height / 2 + slack) / scale];
    return (
      right > centre[0] - across &&
      left < centre[0] + across &&
      high > centre[1] - up &&
      low < centre[1] + up
    );
  }
}
