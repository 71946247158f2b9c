import { fill, html } from "../dom.js";
import { note } from "../layout.js";
import { lastUpTo, pluck } from "../numbers.js";

/** How many events are listed around the current frame. */
const EVENTS_LISTED = 200;

/** One entity's events, with the latest marked. Each is a button that calls `jump` with its frame. */
export class EventList {
  element = html("div", { class: "events" });

  constructor(entity, jump) {
    Object.assign(this, { entity, jump, frames: pluck(entity.events, "frame") });
  }

  update(frame) {
    const { element } = this;
    const [latest, half] = [lastUpTo(this.frames, frame), EVENTS_LISTED / 2];
    const first = Math.max(Math.round(latest / half) * half - half, 0);
    if (!element.isConnected || (first === this.first && latest === this.latest)) return;
    const hadFocus = element.contains(document.activeElement);
    if (first !== this.first) {
      const listed = this.entity.events.slice(first, first + EVENTS_LISTED);
      fill(element, listed.length > 0 ? listed.map((it) => this.#line(it)) : this.#none());
    }
    [this.first, this.latest] = [first, latest];
    const lines = [...element.querySelectorAll("button")];
    for (const [at, line] of lines.entries()) {
      line.className = first + at > latest ? "ahead" : "";
      // Only events near the current one are Tab stops. Jumping to one brings the next in reach.
      line.tabIndex = Math.abs(first + at - latest) <= 3 ? 0 : -1;
    }
    const line = lines[latest - first];
    line?.classList.add("latest");
    if (hadFocus && !element.contains(document.activeElement)) line?.focus({ preventScroll: true });
    element.scrollTop = (line?.offsetTop ?? 0) - element.clientHeight / 2;
  }

  #none() {
    const { kind, replay } = this.entity;
    return note(
      kind === "trigger" && !replay.firings
        ? "This replay is of an earlier release, which lists a firing only under whoever set it off."
        : "It has no event.",
    );
  }

  #line({ frame, time, name, target, detail }) {
    const label = this.entity.replay.detail_labels[name];
    const about = [target, label ? `${label} ${detail}` : detail].filter(Boolean).join(", ");
    const words = html("span", {}, html("b", {}, name), " ", about);
    const attributes = { type: "button", click: () => this.jump(frame) };
    return html("button", attributes, html("time", {}, `${time.toFixed(3)} s`), words);
  }
}
