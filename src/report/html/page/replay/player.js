import { fill, html, iconButton } from "../dom.js";
import { Camera } from "./camera.js";
import {
  drawAgents,
  drawObservers,
  drawSelected,
  drawTriggers,
  drawVehicles,
  drawViolation,
  drawViolationRings,
} from "./draw-entities.js";
import {
  drawCheckpoints,
  drawCourse,
  drawGrid,
  drawRoutes,
  drawScale,
  drawWalls,
  drawWaypoints,
  traceRoute,
} from "./draw-map.js";
import { listenForKeys, listenForPointer } from "./gestures.js";
import { Inspector } from "./inspector.js";
import { replayLegend } from "./legend.js";
import { Painter } from "./painter.js";
import { Playback } from "./playback.js";
import { boxAround, Recording } from "./recording.js";

const PICK_PIXELS = 14;
/** For how long an entity stays ringed after its violation. */
const RINGED_SECONDS = 0.5;

/** The replay player: canvas, inspector, playback controls and legend. */
export class Player {
  hidden = new Set();
  /** The entities as they were last drawn. */
  visible = [];

  constructor({ replay, summary, violations, race }) {
    this.violations = violations;
    this.recording = new Recording(replay, summary.tick_rate);
    this.camera = new Camera(this.recording);
    const canvas = html("canvas", {
      tabindex: 0,
      role: "application",
      "aria-label": "The world from above",
    });
    this.painter = new Painter(canvas, this.camera);
    this.inspector = new Inspector(this);
    this.playback = new Playback(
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
    const legend = replayLegend(this.recording, violations.length > 0, this.hidden, () =>
      this.redraw(),
    );
    this.element = html(
      "div",
      { class: "card player" },
      stage,
      this.inspector.element,
      this.playback.element,
      legend,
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

    // Open a quarter of the way in, since entities overlap at the start.
    const [first, last] = [replay.frames[0], replay.followed_to];
    this.playback.jump(Math.ceil(first + (last - first) / 4));
    const { entities, entityByName } = this.recording;
    this.select(entityByName.get(race.leaders[0]?.vehicle) ?? entities[0]);
    // Fit the view to the track, which may be a tiny part of the world.
    const course = replay.backdrop.track.flat();
    if (course.length > 0) this.camera.fit(boxAround(course), 1.25);
    if (violations.length > 0) this.#selectViolation(violations[0]);
  }

  has(name) {
    return this.recording.entityByName.has(name);
  }

  /** Selects an entity by name, and follows it. */
  watch(name) {
    const entity = this.recording.entityByName.get(name);
    if (!entity.at(this.playback.frame)) this.playback.jump(entity.tracks[0].frames[0]);
    this.inspector.follow.checked = true;
    this.select(entity);
    this.#reveal();
  }

  /** Goes to a violation's tick and place. */
  visit(violation) {
    this.#selectViolation(violation);
    this.#reveal();
  }

  select(entity) {
    this.inspector.show(entity);
    this.redraw();
  }

  pick(pixel, within = PICK_PIXELS) {
    this.inspector.follow.checked = false;
    this.select(this.#entityAt(pixel, within)?.entity);
  }

  hover(pixel) {
    const under = pixel && this.#entityAt(pixel, PICK_PIXELS);
    const place =
      pixel &&
      this.camera.toWorld(pixel).map((value, axis) => this.recording.coordinate(value, axis));
    this.painter.canvas.style.cursor = under ? "pointer" : "";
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

  #selectViolation(violation) {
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
    this.inspector.showViolation(violation, this.violations);
    this.playback.jump(frame);
    this.select(entityById.get(entities[0]));
  }

  /** The nearest entity up to `within` pixels away, or else a trigger that covers the pixel. */
  #entityAt(pixel, within) {
    const [x, y] = this.camera.toWorld(pixel);
    const { scale } = this.camera;
    const gap = (it) => {
      const [across, up] = (it.entity.outline.at(-1) ?? [0, 0]).map(Math.abs);
      const distance = Math.hypot(it.x - x, it.y - y) * scale;
      if (it.entity.kind !== "trigger")
        return distance < across * scale ? Math.min(distance, within) : distance;
      const isInside = Math.abs(it.x - x) <= across && Math.abs(it.y - y) <= up;
      return isInside ? Math.min(distance, within) : distance;
    };
    const near = this.visible.filter((it) => gap(it) <= within);
    return near.length > 0 ? near.reduce((a, b) => (gap(b) < gap(a) ? b : a)) : undefined;
  }

  #draw() {
    const { painter, camera, recording, hidden } = this;
    const { frame } = this.playback;
    const [map, selected] = [recording.mapAt(frame), this.inspector.entity?.at(frame)];
    if (selected && this.inspector.follow.checked) camera.centre = [selected.x, selected.y];
    const isVisible = (it) => {
      if (!it || it.state.status === "removed" || hidden.has(it.entity.kind)) return false;
      const reach = Math.hypot(...(it.entity.outline[0] ?? [0])) * camera.scale;
      return camera.sees([it.x, it.y, it.x, it.y], reach + 10);
    };
    this.visible = recording.entities.map((entity) => entity.at(frame)).filter(isVisible);
    const ofKind = (kind) => this.visible.filter(({ entity }) => entity.kind === kind);

    painter.clear();
    drawGrid(painter, recording);
    if (!hidden.has("wall")) drawWalls(painter, recording.backdrop.walls?.[map]);
    if (!hidden.has("route")) drawRoutes(painter, recording, frame, map);
    drawCourse(painter, recording.backdrop);
    drawTriggers(painter, ofKind("trigger"));
    if (!hidden.has("observer")) drawObservers(painter, recording, frame);
    drawWaypoints(painter, recording.backdrop.waypoints[map]);
    if (this.incident) drawViolation(painter, recording, this.incident, frame);
    const held =
      selected?.route &&
      recording.routes.find((it) => it.name === selected.route && it.map === map);
    if (held && !held.isOverfullAt(frame)) traceRoute(painter, held);
    painter.paint({ stroke: "blue", width: 3 });
    drawCheckpoints(painter, recording.backdrop.checkpoints, selected?.state.markers ?? []);
    drawAgents(painter, ofKind("agent"));
    drawVehicles(painter, ofKind("vehicle"));
    for (const ids of this.#ringedIds(frame))
      drawViolationRings(
        painter,
        this.visible.filter(({ entity }) => ids.has(entity.id)),
      );
    if (selected) drawSelected(painter, selected, frame);
    drawScale(painter);
    painter.paintLabels();
    this.inspector.update(frame);
  }

  /** Two sets of entity ids: those in recent violations, and those in the selected one. */
  #ringedIds(frame) {
    const since = frame - Math.max(RINGED_SECONDS * this.recording.rate, 1);
    const recent = this.violations.filter(({ tick }) => tick < frame && tick >= since);
    const ids = new Set(
      recent.flatMap(({ row }) => this.recording.involvedByRow.get(row)?.entities),
    );
    return [ids, new Set(this.incident?.entities)];
  }
}
