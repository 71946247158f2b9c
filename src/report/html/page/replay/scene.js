// One frame of the replay: what is in view, in which order it is drawn, and what is under a pixel.

import {
  drawAgents,
  drawObservers,
  drawSelected,
  drawStacks,
  drawTriggers,
  drawVehicles,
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
import { drawExhibits, drawNamed } from "./draw-violation.js";
import { stacksOf } from "./stacks.js";

/** For how long an entity stays ringed after its violation. */
const RINGED_SECONDS = 0.5;

export class Scene {
  /** The layers that are switched off. */
  hidden = new Set();
  /** Every entity of the frame, in view or not. */
  poses = [];
  /** The entities as they were last drawn, and those of them that share a spot. */
  visible = [];
  stacks = [];

  constructor(painter, recording, violations) {
    Object.assign(this, { painter, recording, violations, camera: painter.camera });
  }

  /** The nearest entity up to `within` pixels away, or else a trigger that covers the pixel. */
  entityAt(pixel, within) {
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
    return near.reduce((a, b) => (gap(b) < gap(a) ? b : a), near[0])?.entity;
  }

  /** An entity and all that are drawn on its spot. */
  stackOf(entity) {
    const stack = this.stacks.find((poses) => poses.some((it) => it.entity === entity));
    return stack?.map((it) => it.entity) ?? [entity];
  }

  /** How many other movers are at a mover's place, whatever the view. */
  othersAt({ entity, x, y }) {
    if (entity.kind === "trigger") return 0;
    const isThere = (it) => Math.max(Math.abs(it.x - x), Math.abs(it.y - y)) <= this.recording.unit;
    const isOther = (it) => it.entity !== entity && it.entity.kind !== "trigger";
    return this.poses.filter((it) => isOther(it) && isThere(it)).length;
  }

  /** `selected` is the selected entity's pose, and `incident` what the selected violation names. */
  draw(frame, selected, incident) {
    const { painter, recording, hidden } = this;
    const map = recording.mapAt(frame);
    // Exhibits are true only of their own tick. They take the place of the route and the path ahead.
    const exhibits = incident?.frame === frame ? incident.exhibits : [];
    this.#cull(frame);
    const ofKind = (kind) => this.visible.filter(({ entity }) => entity.kind === kind);

    painter.clear();
    drawGrid(painter, recording);
    if (!hidden.has("wall")) drawWalls(painter, recording.backdrop.walls?.[map]);
    // Routes are drawn through the walls, which would confuse a path that is on show.
    const showsPath = exhibits.some(({ kind }) => kind === "path");
    if (!hidden.has("route") && !showsPath) drawRoutes(painter, recording, frame, map);
    drawCourse(painter, recording.backdrop);
    drawTriggers(painter, ofKind("trigger"));
    if (!hidden.has("observer")) drawObservers(painter, recording, frame);
    drawWaypoints(painter, recording.backdrop.waypoints[map]);
    if (incident) drawNamed(painter, recording, incident, frame);
    const held =
      selected?.route &&
      recording.routes.find((it) => it.name === selected.route && it.map === map);
    if (held && !held.isOverfullAt(frame) && exhibits.length === 0) traceRoute(painter, held);
    painter.paint({ stroke: "blue", width: 3 });
    drawCheckpoints(painter, recording.backdrop.checkpoints, selected?.state.markers ?? []);
    drawStacks(painter, this.stacks, recording.atLeast);
    drawAgents(painter, ofKind("agent"));
    drawVehicles(painter, ofKind("vehicle"));
    for (const ids of [this.#recentViolators(frame), new Set(incident?.entities)]) {
      const ringed = this.visible.filter(({ entity }) => ids.has(entity.id));
      drawViolationRings(painter, ringed);
    }
    if (selected) drawSelected(painter, selected, frame, exhibits.length === 0);
    drawExhibits(painter, exhibits);
    drawScale(painter);
    painter.paintLabels();
  }

  #cull(frame) {
    const { camera, recording } = this;
    const isVisible = (it) => {
      if (this.hidden.has(it.entity.kind)) return false;
      const reach = Math.hypot(...(it.entity.outline[0] ?? [0])) * camera.scale;
      return camera.sees([it.x, it.y, it.x, it.y], reach + 10);
    };
    const poses = recording.entities.map((entity) => entity.at(frame));
    this.poses = poses.filter((it) => it && it.state.status !== "removed");
    this.visible = this.poses.filter(isVisible);
    const movers = this.visible.filter(({ entity }) => entity.kind !== "trigger");
    this.stacks = stacksOf(movers, camera, recording.unit);
  }

  #recentViolators(frame) {
    const { rate, involvedByRow } = this.recording;
    const since = frame - Math.max(RINGED_SECONDS * rate, 1);
    const recent = this.violations.filter(({ tick }) => tick < frame && tick >= since);
    return new Set(recent.flatMap(({ row }) => involvedByRow.get(row)?.entities));
  }
}
