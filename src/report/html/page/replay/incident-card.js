import { fill, html, iconButton, setEnabled } from "../dom.js";
import { causeOf, workOf } from "../explain/tick.js";
import { detailOf } from "../explain/violation.js";
import { dotted, duration, grouped } from "../format.js";
import { facts, note, toned } from "../layout.js";
import { distinct } from "../numbers.js";

/** Explains the violation, or the slow tick, that the reader went to. */
export class IncidentCard {
  title = html("b");
  body = html("div", { class: "stack", "aria-live": "polite" });

  constructor(player, run) {
    Object.assign(this, { player, run });
    // The buttons outlive what the card shows, so that they keep the focus.
    this.turns = [
      iconButton("back", "Previous", () => this.turn(-1)),
      iconButton("forward", "Next", () => this.turn(1)),
    ];
    const close = iconButton("close", "Close this card", () => player.dismiss());
    const heading = html("div", { class: "heading" }, this.title, this.turns, close);
    this.element = html("div", { class: "incident", hidden: true }, heading, this.body);
  }

  showViolation(violation) {
    const { violations, rules } = this.run;
    const { rule, tick, entity, target, detail } = violation;
    const at = this.#open("fail", violations, violation, (it) => this.player.showViolation(it));
    fill(this.title, toned("fail", rule));
    fill(
      this.body,
      html("p", {}, rules[rule]),
      html("p", {}, html("b", {}, dotted(entity, target)), html("br"), detailOf(detail)),
      note(`Tick ${grouped(tick)} · ${grouped(at + 1)} of ${grouped(violations.length)} listed`),
    );
  }

  showSlowTick(slow) {
    const { slowest } = this.run.timeline;
    const at = this.#open("doubt", slowest, slow, (it) => this.player.showTick(it.tick));
    const phases = distinct(slow.work.map(([phase]) => phase));
    const place = at === 0 ? "The slowest" : `No. ${at + 1} of the slowest`;
    fill(this.title, `Tick ${grouped(slow.tick)}: ${duration(slow.total_ns)}`);
    fill(
      this.body,
      html("p", {}, dotted(place, causeOf(slow))),
      facts(
        ["entities", `${grouped(slow.active)} active`],
        ...phases.map((phase) => [phase, workOf(slow, phase).join(", ")]),
      ),
    );
  }

  /** Returns the place of `item` in `list`. `show` is called with a neighbour that is turned to. */
  #open(tone, list, item, show) {
    const at = list.indexOf(item);
    Object.assign(this.element, { hidden: false, className: `incident ${tone}` });
    this.turn = (by) => show(list[at + by]);
    setEnabled(this.turns[0], at > 0);
    setEnabled(this.turns[1], at + 1 < list.length);
    return at;
  }
}
