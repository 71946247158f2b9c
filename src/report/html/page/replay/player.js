import { fill, html, iconButton } from "../dom.js";
import { Camera } from "./camera.js";
import {
  drawAgents,
  drawChosen,
  drawCulprits,
  drawIncident,
  drawObservers,
  drawTriggers,
  drawVehicles,
} from "./cast.js";
import { listenForKeys, listenForPointer } from "./gestures.js";
import {
  drawCheckpoints,
  drawCourse,
  drawGrid,
  drawRoutes,
  drawScale,
  drawWaypoints,
  traceRoute,
} from "./ground.js";
import { Inspector } from "./inspector.js";
import { replayKey } from "./key.js";
import { Pen } from "./pen.js";
import { boxAround, Recording } from "./recording.js";
import { Transport } from "./transport.js";

const PICK_PIXELS = 14;
/** For how long an entity stays ringed after its violation. */
const RINGED_SECONDS = 0.5;

/** The replay as a whole. */
export class Player {
  hidden = new Set();
  /** The entities as they were last drawn. */
  seen = [];

  constructor({ replay, summary, violations, race }) {
    this.violations = violations;
    this.recording = new Recording(replay, summary.tick_rate);
    this.camera = new Camera(this.recording);
    const canvas = html("canvas", {
      tabindex: 0,
      role: "application",
      "aria-label": "The world from above",
    });
    this.pen = new Pen(canvas, this.camera);
    this.inspector = new Inspector(this);
    this.transport = new Transport(
      this.recording,
      violations.map(({ tick }) => tick + 1),
      () => this.redraw(),
    );
    this.pointer = html("span", { class: "pointer note" });
    const zoom = [
      iconButton("closer", "Zoom in", () => this.zoom(2)),
      iconButton("further", "Zoom out", () => this.zoom(0.5)),
      iconButton("fit", "Show all", () => this.fitAll()),
    ];
    const stage = html(
      "div",
      { class: "stage" },
      canvas,
      html("div", { class: "zoom" }, zoom),
      this.pointer,
    );
    const key = replayKey(this.recording, violations.length > 0, this.hidden, () => this.redraw());
    this.element = html(
      "div",
      { class: "card player" },
      stage,
      this.inspector.element,
      this.transport.element,
      key,
    );

    listenForPointer(canvas, this);
    listenForKeys(canvas, this);
    addEventListener("themechange", () => this.redraw());
    new ResizeObserver(() => {
      Object.assign(this.camera, {
        width: stage.clientWidth || 1,
        height: stage.clientHeight || 1,
      });
      this.#draw();
    }).observe(stage);

    // At the very start, everyone stands in a heap.
    const [first, last] = [replay.frames[0], replay.followed_to];
    this.transport.jump(Math.ceil(first + (last - first) / 4));
    const { entities, entityByName } = this.recording;
    this.choose(entityByName.get(race.leaders[0]?.vehicle) ?? entities[0]);
    // A course can be a speck in its world.
    const course = replay.backdrop.track.flat();
    if (course.length > 0) this.camera.fit(boxAround(course), 1.25);
    if (violations.length > 0) this.#study(violations[0]);
  }

  has(name) {
    return this.recording.entityByName.has(name);
  }

  /** Chooses an entity by name, and follows it. */
  watch(name) {
    const entity = this.recording.entityByName.get(name);
    if (!entity.at(this.transport.frame)) this.transport.jump(entity.tracks[0].frames[0]);
    this.inspector.follow.checked = true;
    this.choose(entity);
    this.#reveal();
  }

  /** Goes to a violation's tick and place. */
  visit(violation) {
    this.#study(violation);
    this.#reveal();
  }

  choose(entity) {
    this.inspector.show(entity);
    this.redraw();
  }

  pick(pixel, within = PICK_PIXELS) {
    this.inspector.follow.checked = false;
    this.choose(this.#under(pixel, within)?.entity);
  }

  hover(pixel) {
    const under = pixel && this.#under(pixel, PICK_PIXELS);
    const place =
      pixel &&
      this.camera.place(pixel).map((value, axis) => this.recording.coordinate(value, axis));
    this.pen.canvas.style.cursor = under ? "pointer" : "";
    fill(this.pointer, under && `${under.entity.name} · `, place?.join(", "));
  }

  pan(x, y) {
    this.inspector.follow.checked = false;
    this.camera.pan(x, y);
    this.redraw();
  }

  zoom(factor, about) {
    this.camera.zoom(factor, about);
    this.redraw();
  }

  fitAll() {
    this.inspector.follow.checked = false;
    this.camera.fit(this.camera.bounds);
    this.redraw();
  }

  redraw() {
    this.pending ??= requestAnimationFrame(() => {
      this.pending = undefined;
      this.#draw();
    });
  }

  #reveal() {
    this.element.scrollIntoView({ block: "nearest" });
  }

  #study(violation) {
    const { involvedByRow, entityById, routeById, backdrop, unit } = this.recording;
    const frame = violation.tick + 1;
    this.incident = involvedByRow.get(violation.row);
    const { entities = [], routes = [], checkpoints = [] } = this.incident ?? {};
    const poses = entities.flatMap((id) =>
      [frame - 1, frame].map((it) => entityById.get(id)?.at(it)),
    );
    const drawn = routes
      .map((id) => routeById.get(id))
      .filter((it) => it?.map === this.recording.mapAt(frame));
    const places = [
      ...poses.filter(Boolean).map(({ x, y }) => [x, y]),
      ...drawn.flatMap(({ nodes }) => nodes),
      ...checkpoints.flatMap((index) => {
        const { at, radius } = backdrop.checkpoints[index];
        return [-radius, radius].map((reach) => [at[0] + reach, at[1] + reach]);
      }),
    ];
    if (places.length > 0) this.camera.fit(boxAround(places), 1.7, 1500 * unit);
    this.inspector.follow.checked = false;
    this.inspector.showIncident(violation, this.violations);
    this.transport.jump(frame);
    this.choose(entityById.get(entities[0]));
  }

  /** The nearest mover within so many pixels, or else a trigger that lies there. */
  #under(pixel, within) {
    const [x, y] = this.camera.place(pixel);
    const { scale } = this.camera;
    const gap = (it) => {
      const [across, up] = (it.entity.outline.at(-1) ?? [0, 0]).map(Math.abs);
      const distance = Math.hypot(it.x - x, it.y - y) * scale;
      if (it.entity.kind !== "trigger")
        return distance < across * scale ? Math.min(distance, within) : distance;
      const isInside = Math.abs(it.x - x) <= across && Math.abs(it.y - y) <= up;
      return isInside ? Math.min(distance, within) : distance;
    };
    const near = this.seen.filter((it) => gap(it) <= within);
    return near.length > 0 ? near.reduce((a, b) => (gap(b) < gap(a) ? b : a)) : undefined;
  }

  #draw() {
    const { pen, camera, recording, hidden } = this;
    const { frame } = this.transport;
    const [map, chosen] = [recording.mapAt(frame), this.inspector.entity?.at(frame)];
    if (chosen && this.inspector.follow.checked) camera.centre = [chosen.x, chosen.y];
    const isSeen = (it) => {
      if (!it || it.look.status === "removed" || hidden.has(it.entity.kind)) return false;
      const reach = Math.hypot(...(it.entity.outline[0] ?? [0])) * camera.scale;
      return camera.sees([it.x, it.y, it.x, it.y], reach + 10);
    };
    this.seen = recording.entities.map((entity) => entity.at(frame)).filter(isSeen);
    const seen = (kind) => this.seen.filter(({ entity }) => entity.kind === kind);

    pen.clear();
    drawGrid(pen, recording);
    if (!hidden.has("route")) drawRoutes(pen, recording, frame, map);
    drawCourse(pen, recording.backdrop);
    drawTriggers(pen, seen("trigger"));
    if (!hidden.has("observer")) drawObservers(pen, recording, frame);
    drawWaypoints(pen, recording.backdrop.waypoints[map]);
    if (this.incident) drawIncident(pen, recording, this.incident, frame);
    const held =
      chosen?.route && recording.routes.find((it) => it.name === chosen.route && it.map === map);
    if (held && !(held.holdersAt(frame) > 1)) traceRoute(pen, held);
    pen.paint({ stroke: "blue", width: 3 });
    drawCheckpoints(pen, recording.backdrop.checkpoints, chosen?.look.markers ?? []);
    drawAgents(pen, seen("agent"));
    drawVehicles(pen, seen("vehicle"));
    for (const ids of this.#culprits(frame))
      drawCulprits(
        pen,
        this.seen.filter(({ entity }) => ids.has(entity.id)),
      );
    if (chosen) drawChosen(pen, chosen, frame);
    drawScale(pen);
    pen.paintLabels();
    this.inspector.update(frame);
  }

  /** Those in recent violations, then those in the one under study. */
  #culprits(frame) {
    const since = frame - Math.max(RINGED_SECONDS * this.recording.rate, 1);
    const recent = this.violations.filter(({ tick }) => tick < frame && tick >= since);
    const ids = new Set(
      recent.flatMap(({ row }) => this.recording.involvedByRow.get(row)?.entities),
    );
    return [ids, new Set(this.incident?.entities)];
  }
}
