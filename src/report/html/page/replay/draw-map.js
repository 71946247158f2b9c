// Draws the static parts: the grid, walls, the course, routes and waypoints.

import { roundStep } from "../chart/scale.js";
import { counted } from "../format.js";
import { clamp } from "../numbers.js";

/** With more items of a kind than this in view, none is labelled. */
export const MAX_NAMES = 30;

/** What each marker means to its vehicle. */
export const MARKERS = {
  start: "starts its clock",
  default: "its target",
  branch: "one of its choices",
  lap: "ends the lap",
  final: "ends its race",
  next: "the one after",
};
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

export function drawGrid(painter, { backdrop: { origin } }) {
  const { camera } = painter;
  const step = roundStep(70 / camera.scale);
  const corner = camera.pixel(
    ...camera.centre.map(
      (value, axis) => Math.round((value + origin[axis]) / step) * step - origin[axis],
    ),
  );
  const gap = step * camera.scale;
  for (let x = corner[0] % gap; x < camera.width; x += gap)
    painter.pixels([
      [x, 0],
      [x, camera.height],
    ]);
  for (let y = corner[1] % gap; y < camera.height; y += gap)
    painter.pixels([
      [0, y],
      [camera.width, y],
    ]);
  painter.paint({ stroke: "grid" });
}

export function drawScale(painter) {
  const step = roundStep(70 / painter.camera.scale);
  const [end, y] = [16 + step * painter.camera.scale, painter.camera.height - 16];
  painter.pixels([
    [16, y - 5],
    [16, y],
    [end, y],
    [end, y - 5],
  ]);
  painter.paint({ stroke: "ink", width: 1.5 });
  painter.label([end, y + 7], counted(step, "unit"), { rank: 9, colour: "ink" });
}

/** By walls: their picture, a pixel for each cell, and its colour. */
const pictures = new WeakMap();

function pictureOf(walls, colour) {
  if (pictures.get(walls)?.colour !== colour) {
    const [width, height] = walls.size;
    const image = new ImageData(width, height);
    let at = 0;
    for (const [index, run] of walls.runs.entries()) {
      image.data.fill(255 * (index % 2), 4 * at, 4 * (at + run));
      at += run;
    }
    const canvas = new OffscreenCanvas(width, height);
    const context = canvas.getContext("2d");
    context.putImageData(image, 0, 0);
    Object.assign(context, { globalCompositeOperation: "source-in", fillStyle: colour });
    context.fillRect(0, 0, width, height);
    pictures.set(walls, { colour, canvas });
  }
  return pictures.get(walls).canvas;
}

export function drawWalls(painter, walls) {
  if (!walls) return;
  const { camera, context } = painter;
  const [[left, top], [right, bottom]] = walls.corners.map((corner) => camera.pixel(...corner));
  const [across, down] = [(right - left) / walls.size[0], (bottom - top) / walls.size[1]];
  context.save();
  Object.assign(context, { globalAlpha: 0.8, imageSmoothingEnabled: across < 1 });
  context.transform(across, 0, 0, down, left, top);
  context.drawImage(pictureOf(walls, painter.colour("grey")), 0, 0);
  context.restore();
  context.rect(left, top, right - left, bottom - top);
  painter.paint({ stroke: "grey" });
}

export function drawCourse(painter, { track, is_stage, links, checkpoints }) {
  if (track.length > 0) {
    const [left, centre, right] = [0, 1, 2].map((side) =>
      (is_stage ? track : [...track, track[0]]).map((it) => it[side]),
    );
    painter.path([...left, ...right.toReversed()], true);
    painter.paint({ fill: "road", alpha: 0.8 });
    if (Math.hypot(left[0][0] - right[0][0], left[0][1] - right[0][1]) * painter.camera.scale > 9) {
      for (const edge of [left, right]) painter.path(edge);
      painter.paint({ stroke: "grey" });
    } else {
      painter.path(centre);
      painter.paint({ stroke: "road", width: 8 });
    }
  }
  for (const link of links) painter.path(link.map((checkpoint) => checkpoints[checkpoint].at));
  painter.paint({ stroke: "road", width: 4 });
}

export function traceRoute(painter, { isPost, isLoop, nodes }) {
  if (isPost) painter.circle(painter.camera.pixel(...nodes[0]), 8);
  else painter.path(nodes, isLoop);
}

export function drawRoutes(painter, { routes, backdrop }, frame, map) {
  const visible = routes.filter((route) => route.map === map && painter.camera.sees(route.box));
  const byHolders = Map.groupBy(visible, (route) =>
    route.isOverfullAt(frame) ? 2 : Math.min(route.holdersAt(frame), 1),
  );
  // Draw many routes faintly, so that they do not hide the entities or the walls.
  const dense = visible.length > (backdrop.walls?.[map] ? MAX_NAMES : 600);
  for (const [holders, style] of ROUTE_STYLES.entries()) {
    const faint = dense &&
      holders < 2 && {
        width: 1,
        dashes: [],
        alpha: (holders ? 1 : 0.8) * clamp(900 / visible.length, 0.16, 0.4),
      };
    for (const route of byHolders.get(holders) ?? []) {
      traceRoute(painter, route);
      painter.paint({ ...style, ...faint });
      const seats = route.capacity > 1 ? ` ${route.holdersAt(frame)}/${route.capacity}` : "";
      if (visible.length <= MAX_NAMES && (seats || !route.isPost))
        painter.label(painter.camera.pixel(...route.nodes[0]), route.name + seats, {
          rank: seats ? 2 : 0,
        });
    }
  }
}

export function drawWaypoints(painter, waypoints) {
  const visible = waypoints.filter(({ at }) => painter.camera.sees([...at, ...at]));
  for (const { at, name } of visible) {
    const [x, y] = painter.camera.pixel(...at);
    painter.pixels([
      [x - 4, y],
      [x + 4, y],
    ]);
    painter.pixels([
      [x, y - 4],
      [x, y + 4],
    ]);
    if (visible.length <= MAX_NAMES) painter.label([x, y], name, { rank: 1, colour: "ink" });
  }
  painter.paint({ stroke: "ink", width: 1.5, alpha: 0.7 });
}

/** A gate is a line with an arrow, and a sphere a circle. Gives the pixel for its label. */
export function traceCheckpoint(painter, { at, radius, normal, half_size }, smallest = 6) {
  const { camera } = painter;
  const [[x, y], reach] = [camera.pixel(...at), Math.max(radius * camera.scale, smallest)];
  if (normal) {
    const [dx, dy] = [normal[0], normal[1] * camera.down];
    const point = (along, across) => [x + dx * along - dy * across, y + dy * along + dx * across];
    painter.pixels([point(0, -reach), point(0, reach)]);
    if (reach > 12) painter.pixels([point(6, -5), point(11, 0), point(6, 5)]);
    return point(0, dx > 0 ? -reach : reach);
  }
  if (half_size) {
    const [dx, dy] = half_size.map((half) => Math.max(half * camera.scale, smallest / 2));
    painter.context.rect(x - dx, y - dy, 2 * dx, 2 * dy);
    return [x + dx, y - dy];
  }
  painter.circle([x, y], reach);
  return [x + 0.5 * reach, y - 0.8 * reach];
}

/** `markers` are the selected vehicle's: pairs of a checkpoint and its marker. */
export function drawCheckpoints(painter, checkpoints, markers) {
  const visible = checkpoints.filter(({ at, radius }) =>
    painter.camera.sees([...at, ...at], radius * painter.camera.scale),
  );
  const marked = new Set(markers.map(([checkpoint]) => checkpoints[checkpoint]));
  for (const checkpoint of visible.filter((it) => !marked.has(it))) {
    const at = traceCheckpoint(painter, checkpoint);
    painter.paint(
      checkpoint.ends_lap ? { stroke: "ink", width: 3 } : { stroke: "faint", width: 1.5 },
    );
    if (visible.length <= MAX_NAMES) painter.label(at, checkpoint.name, { rank: 1, gap: 6 });
  }
  for (const [checkpoint, marker] of markers) {
    const at = traceCheckpoint(painter, checkpoints[checkpoint], 10);
    const style = marker === "next" ? { width: 2, dashes: [4, 3] } : { width: 4 };
    painter.paint({ stroke: MARKER_HUES[marker], ...style });
    painter.label(at, `${checkpoints[checkpoint].name}: ${MARKERS[marker]}`, {
      rank: 4,
      colour: "ink",
      gap: 8,
    });
  }
}
