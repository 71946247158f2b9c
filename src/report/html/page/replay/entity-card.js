import { fill, html, iconButton } from "../dom.js";
import { gapOf, lapList, splitTables, statusOf } from "../explain/laps.js";
import { counted, dotted, grouped, raceTime } from "../format.js";
import { facts, note, tabs } from "../layout.js";
import { MARKERS } from "./draw-map.js";
import { EventList } from "./event-list.js";
import { followHint } from "./search.js";

const TASKS = { idle: "resting", errand: "sent by a script", waiting: "waiting for a route" };

/** The selected entity: its state in the current frame, its result in the race, and its events. */
export class EntityCard {
  element = html("div", { class: "entity" });
  state = html("div", { class: "state" });
  follow = html("input", { type: "checkbox" });

  constructor(player, run) {
    Object.assign(this, { player, run });
    this.standings = new Map(run.race.standings.map((row) => [row.vehicle, row]));
    this.follow.addEventListener("change", () => player.redraw());
  }

  /** A vehicle may be in the standings and not in the replay. With no name, none is selected. */
  show(name) {
    const { player, run } = this;
    const [entity, standing] = [player.recording.entityByName.get(name), this.standings.get(name)];
    const events = entity && new EventList(entity, (frame) => player.playback.jump(frame));
    Object.assign(this, { name, entity, events });
    if (name === undefined) {
      const hint = "Click an agent, a vehicle or a trigger to see its state and events.";
      return fill(this.element, note(hint));
    }
    const follow = entity && html("label", { class: "faint" }, this.follow, " Follow");
    const close = iconButton("close", "Close the details", () => player.deselect());
    const panes = [
      standing && ["Laps and splits", html("div", { class: "pane" }, splitTables(standing, run))],
      events && ["Events", events.element],
    ];
    fill(this.state, note("It is not in the replay's sample. ", followHint(name)));
    fill(
      this.element,
      html("div", { class: "heading" }, html("h3", {}, name), follow, close),
      standing && this.#result(standing),
      this.state,
      tabs(panes.filter(Boolean), () => player.redraw()),
    );
  }

  update(frame) {
    if (!this.entity) return;
    const now = this.entity.at(frame);
    const span = ({ frames }) =>
      `${grouped(Math.max(frames[0] - 1, 0))} to ${grouped(frames[1] - 1)}`;
    const spans = this.entity.tracks.slice(0, 5).map(span).join(", ");
    fill(this.state, now ? this.#facts(now) : note(`It is in the replay in ticks ${spans}.`));
    this.events.update(frame);
  }

  #result(standing) {
    const { race, summary } = this.run;
    const { rank, total_time } = standing;
    const time = total_time === null ? statusOf(standing, this.run) : raceTime(total_time);
    const result = facts(
      ["Final rank", html("b", {}, `${grouped(rank)} of ${grouped(summary.vehicles)}`)],
      ["Result", dotted(time, gapOf(standing, race.standings[0]))],
      ["Lap times", lapList(standing)],
    );
    return html("div", { class: "result" }, result);
  }

  #facts({ entity, x, y, z, heading, state, route }) {
    const { recording, scene } = this.player;
    const { status, task, progress, markers } = state;
    const place = [x, y, z].map((value, axis) => recording.coordinate(value, axis));
    const marker = ([at, word]) => {
      const named = html("span", {}, `${recording.backdrop.checkpoints[at].name}: ${word}`);
      return html("div", {}, named, html("small", {}, ` (${MARKERS[word]})`));
    };
    const degrees = ((((heading * 180) / Math.PI) % 360) + 360) % 360;
    const others = scene.othersAt({ entity, x, y });
    return facts(
      ["State", dotted(entity.kind, status !== "active" ? status : (TASKS[task] ?? task))],
      ["Position", place.slice(0, Number(place[2]) === 0 ? 2 : 3).join(", ")],
      route && ["Route", route],
      progress && ["Heading", `${degrees.toFixed(0)}° from +x`],
      progress && task !== "finished" && ["Progress", progressText(progress)],
      markers.length > 0 && ["Markers", markers.map(marker)],
      others > 0 && [
        "Here too",
        `${recording.atLeast}${counted(others, "other")}; click again for the next`,
      ],
      entity.firings && ["Set off", firingsText(entity.firings)],
    );
  }
}

const progressText = ([lap, passed]) =>
  passed < 0 ? "before the start line" : `lap ${lap}, ${counted(passed, "checkpoint")} passed`;

function firingsText({ count, listed }) {
  const cut = listed < count ? `; the first ${grouped(listed)} are listed` : "";
  return `${counted(count, "time")} in the run${cut}`;
}
