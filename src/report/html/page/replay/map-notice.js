import { fill, html } from "../dom.js";
import { dotted, grouped } from "../format.js";

/** For how long a change of map is highlighted. */
const FRESH_SECONDS = 2;

/** Says, over the picture, which map is in force and when it changes. Empty if it never does. */
export class MapNotice {
  element = html("p", { class: "map-notice", "aria-live": "polite" });

  constructor({ maps, rate }) {
    Object.assign(this, { maps, rate });
  }

  update(frame) {
    const { maps, element } = this;
    if (maps.length < 2) return;
    const at = maps.findLastIndex(([from]) => from <= frame);
    const [[since, map], [until] = []] = maps.slice(at);
    const text = dotted(
      `Map ${map + 1}`,
      at > 0 && `the map changed in tick ${grouped(since - 1)}`,
      until && `it changes in tick ${grouped(until - 1)}`,
    );
    if (text !== element.textContent) fill(element, text);
    element.classList.toggle("fresh", at > 0 && frame - since < FRESH_SECONDS * this.rate);
  }
}
