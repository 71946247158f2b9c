import { fill, html, icon, iconButton } from "../dom.js";
import { grouped } from "../format.js";
import { dropdown } from "../layout.js";
import { clamp, distinct } from "../numbers.js";

const SPEEDS = [0.05, 0.25, 1, 4, 16, 64];

/** The playback controls: play, pause, step and scrub. Frame `n + 1` is the end of tick `n`. */
export class Playback {
  #animation;
  speed = 1;

  /** `marks` are frames to point out on the scrubber. `changed` is called for each new frame. */
  constructor({ frames, rate }, marks, changed) {
    Object.assign(this, { frames, rate, changed, frame: frames[0] });
    const [min, max] = frames;
    const input = ({ target }) => this.jump(target.valueAsNumber);
    this.slider = html("input", { type: "range", min, max, "aria-label": "Time", input });
    this.clock = html("output", { "aria-live": "off" });
    this.button = iconButton("play", "Play or pause", () => this.toggle());
    this.button.classList.add("play");
    const shares = distinct(marks.map((frame) => ((frame - min) / (max - min)).toFixed(3)));
    const markAt = (share) => html("i", { style: `left: calc(7px + (100% - 16px) * ${share})` });
    const speeds = SPEEDS.map((speed) => [speed, `${speed}×`]);
    const speed = dropdown("", speeds, 1, (chosen) => {
      this.speed = chosen;
    });
    speed.firstElementChild.ariaLabel = "Speed";
    this.element = html(
      "div",
      { class: "transport" },
      this.button,
      iconButton("back", "One tick back", () => this.step(-1)),
      iconButton("forward", "One tick on", () => this.step(1)),
      html("div", { class: "scrubber" }, shares.map(markAt), this.slider),
      this.clock,
      speed,
    );
  }

  step(ticks) {
    this.jump(this.frame + ticks);
  }

  jump(frame) {
    this.#pause();
    this.#show(frame);
  }

  toggle() {
    if (this.#animation) return this.#pause();
    let position = this.frame === this.frames[1] ? this.frames[0] : this.frame;
    let before;
    const advance = (now) => {
      position += (Math.min(now - (before ?? now), 250) / 1000) * this.rate * this.speed;
      before = now;
      this.#animation = requestAnimationFrame(advance);
      if (Math.floor(position) !== this.frame) this.#show(Math.floor(position));
      if (position >= this.frames[1]) this.#pause();
    };
    this.#animation = requestAnimationFrame(advance);
    fill(this.button, icon("pause"));
  }

  #pause() {
    cancelAnimationFrame(this.#animation);
    this.#animation = undefined;
    fill(this.button, icon("play"));
  }

  #show(frame) {
    this.frame = clamp(frame, ...this.frames);
    const tick = this.frame > this.frames[0] ? `tick ${grouped(this.frame - 1)}` : "start";
    const text = `${tick} · ${(this.frame / this.rate).toFixed(3)} s`;
    Object.assign(this.slider, { value: this.frame, ariaValueText: text });
    fill(this.clock, text);
    this.changed();
  }
}
