import { fill, html, icon, iconButton } from "../dom.js";
import { grouped } from "../format.js";
import { dropdown } from "../layout.js";
import { clamp } from "../numbers.js";

const SPEEDS = [0.05, 0.25, 1, 4, 16, 64];

/** The unbroken runs of frames that have violations, listed or not, to within one bucket. */
function violatedSpans({ timeline: { buckets, bucket_ticks }, summary }) {
  const spans = [];
  for (const [at, { violations }] of buckets.entries()) {
    if (violations === 0) continue;
    const first = summary.first_tick + at * bucket_ticks + 1;
    if (!buckets[at - 1]?.violations) spans.push([first]);
    spans.at(-1)[1] = Math.min(first + bucket_ticks - 1, summary.ticks);
  }
  return spans;
}

/** The marks on the time bar: violations above it, and changes of map below. */
function marksOf(run) {
  const {
    frames: [first, last],
    maps,
  } = run.replay;
  const mark = (kind, span) => {
    const [from, to] = span.map((frame) => (frame - first) / (last - first));
    return html("i", { class: kind, style: `--from: ${from}; --to: ${to}` });
  };
  return [
    violatedSpans(run).map((span) => mark("violated", span)),
    maps.slice(1).map(([frame]) => mark("new-map", [frame, frame])),
  ];
}

/** The playback controls: play, step, scrub and type. Frame `n + 1` is the end of tick `n`. */
export class Playback {
  #animation;
  speed = 1;

  /** `changed` is called for each new frame. */
  constructor(run, changed) {
    const [{ frames }, rate] = [run.replay, run.summary.tick_rate];
    Object.assign(this, { frames, rate, changed, frame: frames[0] });
    const [min, max] = frames;
    const input = ({ target }) => this.jump(target.valueAsNumber);
    this.slider = html("input", { type: "range", min, max, "aria-label": "Time", input });
    this.clock = html("output", { "aria-live": "off" });
    this.button = iconButton("play", "Play or pause", () => this.toggle());
    this.button.classList.add("play");
    this.tick = html("input", {
      type: "text",
      inputmode: "numeric",
      placeholder: "start",
      focus: () => {
        this.#pause();
        this.tick.select();
      },
      input: () => this.tick.setCustomValidity(""),
      change: () => this.#goToTyped(),
    });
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
      html("div", { class: "scrubber" }, marksOf(run), this.slider),
      html("label", { class: "tick" }, "Tick ", this.tick),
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

  #goToTyped() {
    const [[first, end], typed] = [this.frames, this.tick.value.replace(/[,\s]/g, "")];
    const tick = /^\d+$/.test(typed) ? Number(typed) : -1;
    if (first <= tick && tick < end) return this.jump(tick + 1);
    this.tick.setCustomValidity(`The ticks are ${grouped(first)} to ${grouped(end - 1)}.`);
    this.tick.reportValidity();
  }

  #pause() {
    cancelAnimationFrame(this.#animation);
    this.#animation = undefined;
    fill(this.button, icon("play"));
  }

  #show(frame) {
    this.frame = clamp(frame, ...this.frames);
    const tick = this.frame > this.frames[0] ? grouped(this.frame - 1) : "";
    const time = `${(this.frame / this.rate).toFixed(3)} s`;
    const ariaValueText = `${tick ? `tick ${tick}` : "start"} · ${time}`;
    Object.assign(this.slider, { value: this.frame, ariaValueText });
    this.tick.value = tick;
    this.tick.setCustomValidity("");
    fill(this.clock, time);
    this.changed();
  }
}
