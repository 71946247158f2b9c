// Drawing what stays where it is: the grid, the course, routes and waypoints.

import { roundStep } from "../chart/scale.js";
import { counted } from "../format.js";
import { clamp } from "../numbers.js";

/** More names than this in view are left out. */
export const FEW_NAMES = 30;

const MARKER_HUES = {
  start: "green",
  default: "orange",
  branch: "pink",
  lap: "blue",
  final: "ink",
  next: "orange",
};

const ROUTE_STYLES = [
  { stroke: "grey", dashes: [3, 3], alpha: 0.9 },
  { stroke: "blue", width: 1.5, alpha: 0.75 },
  { stroke: "red", width: 3 },
];

export function drawGrid(pen, { backdrop: { origin } }) {
  const { camera } = pen;
  const step = roundStep(70 / camera.scale);
  const corner = camera.pixel(
    ...camera.centre.map(
      (value, axis) => Math.round((value + origin[axis]) / step) * step - origin[axis],
    ),
  );
  const gap = step * camera.scale;
  for (let x = corner[0] % gap; x < camera.width; x += gap)
    pen.pixels([
      [x, 0],
      [x, camera.height],
    ]);
  for (let y = corner[1] % gap; y < camera.height; y += gap)
    pen.pixels([
      [0, y],
      [camera.width, y],
    ]);
  pen.paint({ stroke: "grid" });
}

export function drawScale(pen) {
  const step = roundStep(70 / pen.camera.scale);
  const [end, y] = [16 + step * pen.camera.scale, pen.camera.height - 16];
  pen.pixels([
    [16, y - 5],
    [16, y],
    [end, y],
    [end, y - 5],
  ]);
  pen.paint({ stroke: "ink", width: 1.5 });
  pen.label([end, y + 7], counted(step, "unit"), { rank: 9, colour: "ink" });
}

export function drawCourse(pen, { track, links, checkpoints }) {
  if (track.length > 0) {
    const [left, centre, right] = [0, 1, 2].map((side) =>
      [...track, track[0]].map((it) => it[side]),
    );
    pen.path([...left, ...right.toReversed()], true);
    pen.paint({ fill: "road", alpha: 0.8 });
    if (Math.hypot(left[0][0] - right[0][0], left[0][1] - right[0][1]) * pen.camera.scale > 9) {
      for (const edge of [left, right]) pen.path(edge);
      pen.paint({ stroke: "grey" });
    } else {
      pen.path(centre);
      pen.paint({ stroke: "road", width: 8 });
    }
  }
  for (const link of links) pen.path(link.map((checkpoint) => checkpoints[checkpoint].at));
  pen.paint({ stroke: "road", width: 4 });
}

export function traceRoute(pen, { isPost, nodes }) {
  if (isPost) pen.circle(pen.camera.pixel(...nodes[0]), 8);
  else pen.path(nodes, true);
}

export function drawRoutes(pen, { routes }, frame, map) {
  const seen = routes.filter((route) => route.map === map && pen.camera.sees(route.box));
  const byHolders = Map.groupBy(seen, (route) => Math.min(route.holdersAt(frame), 2));
  // Thousands of routes are a texture, which must not drown what moves on it.
  const dense = seen.length > 600;
  for (const [holders, style] of ROUTE_STYLES.entries()) {
    const faint = dense &&
      holders < 2 && {
        width: 1,
        dashes: [],
        alpha: (holders ? 1 : 0.8) * clamp(900 / seen.length, 0.16, 0.4),
      };
    for (const route of byHolders.get(holders) ?? []) {
      traceRoute(pen, route);
      pen.paint({ ...style, ...faint });
      if (seen.length <= FEW_NAMES && !route.isPost)
        pen.label(pen.camera.pixel(...route.nodes[0]), route.name);
    }
  }
}

export function drawWaypoints(pen, waypoints) {
  const seen = waypoints.filter(({ at }) => pen.camera.sees([...at, ...at]));
  for (const { at, name } of seen) {
    const [x, y] = pen.camera.pixel(...at);
    pen.pixels([
      [x - 4, y],
      [x + 4, y],
    ]);
    pen.pixels([
      [x, y - 4],
      [x, y + 4],
    ]);
    if (seen.length <= FEW_NAMES) pen.label([x, y], name, { rank: 1, colour: "ink" });
  }
  pen.paint({ stroke: "ink", width: 1.5, alpha: 0.7 });
}

/** A gate is a line with an arrow, and a sphere a circle. Gives the pixel for its label. */
export function traceCheckpoint(pen, { at, radius, normal }, smallest = 6) {
  const { camera } = pen;
  const [[x, y], reach] = [camera.pixel(...at), Math.max(radius * camera.scale, smallest)];
  if (normal) {
    const [dx, dy] = [normal[0], normal[1] * camera.down];
    const point = (along, across) => [x + dx * along - dy * across, y + dy * along + dx * across];
    pen.pixels([point(0, -reach), point(0, reach)]);
    if (reach > 12) pen.pixels([point(6, -5), point(11, 0), point(6, 5)]);
    return point(0, dx > 0 ? -reach : reach);
  }
  pen.circle([x, y], reach);
  return [x + 0.5 * reach, y - 0.8 * reach];
}

/** `markers` are the chosen vehicle's: pairs of a checkpoint and its marker. */
export function drawCheckpoints(pen, checkpoints, markers) {
  const seen = checkpoints.filter(({ at, radius }) =>
    pen.camera.sees([...at, ...at], radius * pen.camera.scale),
  );
  const marked = new Set(markers.map(([checkpoint]) => checkpoints[checkpoint]));
  for (const checkpoint of seen.filter((it) => !marked.has(it))) {
    const at = traceCheckpoint(pen, checkpoint);
    pen.paint(checkpoint.ends_lap ? { stroke: "ink", width: 3 } : { stroke: "faint", width: 1.5 });
    if (seen.length <= FEW_NAMES) pen.label(at, checkpoint.name, { rank: 1, gap: 6 });
  }
  for (const [checkpoint, marker] of markers) {
    const at = traceCheckpoint(pen, checkpoints[checkpoint], 10);
    const style = marker === "next" ? { width: 2, dashes: [4, 3] } : { width: 4 };
    pen.paint({ stroke: MARKER_HUES[marker], ...style });
    pen.label(at, `${checkpoints[checkpoint].name}: ${marker}`, {
      rank: 4,
      colour: "ink",
      gap: 8,
    });
  }
}
