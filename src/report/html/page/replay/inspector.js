import { fill, html, iconButton } from "../dom.js";
import { dotted, grouped } from "../format.js";
import { facts, note, toned, withCodeSpans } from "../layout.js";
import { lastUpTo, pluck } from "../numbers.js";

/** How many of the selected entity's events are listed around the current frame. */
const EVENTS_LISTED = 200;
const TASKS = { idle: "resting", errand: "sent by a script", waiting: "waiting for a route" };

/** The panel beside the replay: a search box, the selected violation and the selected entity. */
export class Inspector {
  incident = html("div", { class: "incident" });
  heading = html("div", { class: "heading" });
  state = html("div");
  list = html("div", { class: "events" });
  follow = html("input", { type: "checkbox" });

  constructor(player) {
    this.player = player;
    const names = pluck(player.recording.entities, "name");
    const search = html("input", {
      type: "search",
      list: "entity-names",
      placeholder: "Find an entity by name",
      "aria-label": "Find an entity by name",
      change: ({ target }) => {
        if (player.has(target.value)) player.watch(target.value);
        else if (target.value) this.show(undefined, `${target.value} is not in the replay.`);
      },
    });
    this.follow.addEventListener("change", () => player.redraw());
    const options = names.map((value) => html("option", { value }));
    const parts = [this.incident, this.heading, this.state, this.list];
    this.element = html(
      "aside",
      { class: "inspector" },
      search,
      html("datalist", { id: "entity-names" }, options),
      parts,
    );
    this.show();
  }

  showViolation(violation, violations) {
    const at = violations.indexOf(violation);
    const turn = (name, label, other) => {
      const button = iconButton(name, label, () => {
        this.player.visit(other);
        this.incident.querySelector(`[title="${label}"]`).focus();
      });
      button.disabled = !other;
      return button;
    };
    const turns = html(
      "span",
      { class: "tight" },
      turn("back", "Previous violation", violations[at - 1]),
      " ",
      turn("forward", "Next violation", violations[at + 1]),
    );
    const { rule, tick, entity, target, detail } = violation;
    fill(
      this.incident,
      html("div", { class: "heading" }, toned("fail", rule), turns),
      html("p", {}, html("b", {}, dotted(entity, target)), html("br"), withCodeSpans(detail)),
      note(`Tick ${grouped(tick)} · ${grouped(at + 1)} of ${grouped(violations.length)} listed`),
    );
  }

  show(entity, hint = "Click an agent, a vehicle or a trigger to see its state and events.") {
    this.entity = entity;
    this.events = entity?.events(this.player.recording.rate) ?? [];
    this.frames = pluck(this.events, "frame");
    this.first = undefined;
    const follow = html("label", { class: "faint" }, this.follow, " Follow");
    fill(this.heading, entity && [html("h3", {}, entity.name), follow]);
    fill(this.state, note(hint));
    fill(this.list);
  }

  update(frame) {
    if (!this.entity) return;
    const now = this.entity.at(frame);
    const spans = this.entity.tracks.map(
      ({ frames }) => `${grouped(Math.max(frames[0] - 1, 0))} to ${grouped(frames[1] - 1)}`,
    );
    fill(
      this.state,
      now
        ? this.#facts(now)
        : note(`It is in the replay in ticks ${spans.slice(0, 5).join(", ")}.`),
    );
    this.#listEvents(lastUpTo(this.frames, frame));
  }

  #facts({ entity, x, y, z, heading, state, route }) {
    const { recording } = this.player;
    const { checkpoints } = recording.backdrop;
    const place = [x, y, z].map((value, axis) => recording.coordinate(value, axis));
    const markers = state.markers.map(([at, marker]) =>
      html("div", {}, `${checkpoints[at].name}: ${marker}`),
    );
    const degrees = ((((heading * 180) / Math.PI) % 360) + 360) % 360;
    return facts(
      [
        "State",
        dotted(
          entity.kind,
          state.status !== "active" ? state.status : (TASKS[state.task] ?? state.task),
        ),
      ],
      ["Position", place.slice(0, Number(place[2]) === 0 ? 2 : 3).join(", ")],
      route && ["Route", route],
      state.progress && ["Heading", `${degrees.toFixed(0)}° from +x`],
      state.progress && [
        "Progress",
        `lap ${state.progress[0]}, cur ${state.progress[1]}, next ${state.progress[1] + 1}`,
      ],
      markers.length > 0 && ["Markers", markers],
    );
  }

  #listEvents(latest) {
    const half = EVENTS_LISTED / 2;
    const first = Math.max(Math.round(latest / half) * half - half, 0);
    if (first === this.first && latest === this.latest) return;
    if (first !== this.first) {
      const lines = this.events
        .slice(first, first + EVENTS_LISTED)
        .map((event) => this.#line(event));
      fill(
        this.list,
        lines.length > 0 ? lines : html("p", { class: "note none" }, "It has no event."),
      );
    }
    [this.first, this.latest] = [first, latest];
    const lines = [...this.list.querySelectorAll("button")];
    for (const [at, line] of lines.entries()) {
      line.className = first + at > latest ? "ahead" : "";
      // Only events near the current one are Tab stops. Jumping to one brings the next in reach.
      line.tabIndex = Math.abs(first + at - latest) <= 3 ? 0 : -1;
    }
    const line = lines[latest - first];
    line?.classList.add("latest");
    this.list.scrollTop = (line?.offsetTop ?? 0) - this.list.clientHeight / 2;
  }

  #line({ frame, time, name, target, detail }) {
    const label = this.player.recording.detail_labels[name];
    const more = label ? `${label} ${detail}` : detail;
    const words = html(
      "span",
      {},
      html("b", {}, name),
      " ",
      [target, more].filter(Boolean).join(", "),
    );
    const click = () => this.player.playback.jump(frame);
    return html(
      "button",
      { type: "button", click },
      html("time", {}, `${time.toFixed(3)} s`),
      words,
    );
  }
}
