// Draws the selected violation: what it names, and its exhibits, the places that its detail is about.

import { roundedApart } from "../format.js";
import { traceCheckpoint, traceRoute } from "./draw-map.js";

const NAMED = { rank: 6, colour: "fail", gap: 20 };
const EXHIBITED = { rank: 10, colour: "fail", gap: 12 };
/** How many cells are shown on each side of a wrong step. */
const CELLS_AROUND = 4;

const squareAround = ([x, y], reach) => [-reach, reach].map((it) => [x + it, y + it]);

/** In the audit's 32-bit arithmetic, so that what is a tie there is one here. */
function lengthOf({ from, to }) {
  const { fround, sqrt } = Math;
  const squares = from.map((value, axis) => fround(fround(fround(value) - fround(to[axis])) ** 2));
  return fround(sqrt(squares.reduce((total, square) => fround(total + square))));
}

/** The points that must be in view to show a violation's exhibits. */
function exhibitedPlaces(exhibits, walls) {
  const step = exhibits.find(({ kind }) => kind === "step");
  if (step) {
    const cell = Math.abs(walls.corners[1][0] - walls.corners[0][0]) / walls.size[0];
    return [step.from, step.to].flatMap((end) => squareAround(end, CELLS_AROUND * cell));
  }
  return exhibits.flatMap(({ from, to, at, radius, points }) =>
    at ? squareAround(at, radius) : (points ?? [from, to]),
  );
}

/** The points that must be in view to show a violation, and the narrowest view that is of use. */
export function viewOfViolation(recording, { entities, routes, checkpoints, exhibits, frame }) {
  const { entityById, routeById, backdrop, unit } = recording;
  const map = recording.mapAt(frame);
  if (exhibits.length > 0) return [exhibitedPlaces(exhibits, backdrop.walls?.[map]), 40 * unit];
  const poses = entities.flatMap((id) =>
    [frame - 1, frame].map((at) => entityById.get(id)?.at(at)),
  );
  const drawn = routes.map((id) => routeById.get(id)).filter((route) => route?.map === map);
  const gates = checkpoints.map((index) => backdrop.checkpoints[index]);
  const places = [
    ...poses.filter(Boolean).map(({ x, y }) => [x, y]),
    ...drawn.flatMap(({ nodes }) => nodes),
    ...gates.flatMap(({ at, radius }) => squareAround(at, radius)),
  ];
  return [places, 1500 * unit];
}

/** Highlights the routes, checkpoints and other entities that the violation names. */
export function drawNamed(painter, recording, { entities, routes, checkpoints, exhibits }, frame) {
  const hasDue = exhibits.some(({ kind }) => kind === "due");
  for (const [at, route] of routes.map((id) => recording.routeById.get(id)).entries()) {
    if (route?.map !== recording.mapAt(frame)) continue;
    const isDue = hasDue && at > 0;
    traceRoute(painter, route);
    painter.paint({ stroke: isDue ? "green" : "red", width: 9, alpha: exhibits[0] ? 0.18 : 0.35 });
    const style = { ...NAMED, gap: 6, colour: isDue ? "pass" : "fail" };
    painter.label(painter.camera.pixel(...route.nodes[0]), route.name, style);
  }
  for (const checkpoint of checkpoints.map((at) => recording.backdrop.checkpoints[at])) {
    painter.label(traceCheckpoint(painter, checkpoint), checkpoint.name, { ...NAMED, gap: 8 });
  }
  painter.paint({ stroke: "red", width: 9, alpha: 0.35 });
  for (const other of entities.slice(1).map((id) => recording.entityById.get(id)?.at(frame))) {
    if (other) painter.label(painter.camera.pixel(other.x, other.y), other.entity.name, NAMED);
  }
}

/** A line from an agent to a node, which is marked and labelled. */
function drawReach(painter, { from, to }, text, [stroke, colour], dashes) {
  const end = painter.camera.pixel(...to);
  painter.path([from, to]);
  painter.paint({ stroke, width: 2.5, dashes });
  painter.circle(end, 6);
  painter.paint({ fill: stroke, stroke: "well", width: 2 });
  painter.label(end, text, { ...EXHIBITED, colour });
}

/** By kind. `length` is that of an exhibit that has two ends, as text. */
const EXHIBITS = {
  granted(painter, exhibit, length) {
    drawReach(painter, exhibit, `granted, ${length} away`, ["red", "fail"]);
  },
  due(painter, exhibit, length) {
    drawReach(painter, exhibit, `on offer, ${length} away`, ["green", "pass"], [7, 5]);
  },
  radius(painter, { at, radius }) {
    const [[x, y], reach] = [painter.camera.pixel(...at), radius * painter.camera.scale];
    painter.circle([x, y], reach);
    painter.paint({ fill: "blue", fillAlpha: 0.07, stroke: "blue", width: 1.5, dashes: [7, 5] });
    painter.label([x, y - reach], "search radius", { ...EXHIBITED, colour: "blue", gap: 2 });
  },
  path(painter, { points, is_found }) {
    const end = painter.camera.pixel(...points.at(-1));
    painter.path(points);
    painter.paint({ stroke: "red", width: 2, dashes: is_found ? [] : [3, 6] });
    painter.circle(end, 5);
    painter.paint({ fill: "red" });
    painter.label(end, is_found ? "the path that was found" : "the goal: no path found", EXHIBITED);
    painter.label(painter.camera.pixel(...points[0]), "its start", EXHIBITED);
  },
  wall(painter, { corners }) {
    const [[left, top], [right, bottom]] = corners.map((it) => painter.camera.pixel(...it));
    painter.context.rect(left, top, right - left, bottom - top);
    painter.paint({ fill: "red", fillAlpha: 0.3, stroke: "red", width: 1.5 });
    painter.label([right, (top + bottom) / 2], "blocked", { ...EXHIBITED, gap: 4 });
  },
  step(painter, { from, to }) {
    painter.path([from, to]);
    painter.paint({ stroke: "red", width: 7 });
    painter.label(painter.camera.pixel(...from), "the wrong step", EXHIBITED);
  },
};

export function drawExhibits(painter, exhibits) {
  const lengths = roundedApart(exhibits.map((exhibit) => (exhibit.from ? lengthOf(exhibit) : 0)));
  for (const [at, exhibit] of exhibits.entries()) {
    EXHIBITS[exhibit.kind](painter, exhibit, lengths[at]);
  }
}
