// Draws agents, vehicles, triggers and observers, and highlights the selection and violators.

import { grouped } from "../format.js";
import { clamp } from "../numbers.js";
import { MAX_NAMES } from "./draw-map.js";

const TRAIL_FRAMES = 180;

const rectangle = ([[left, low], [right, high]], { x, y }) =>
  [
    [left, low],
    [right, low],
    [right, high],
    [left, high],
  ].map(([dx, dy]) => [x + dx, y + dy]);

/** A vehicle's wheel corners in the world. */
function wheelsOf({ entity, x, y, heading }) {
  const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
  return entity.outline.map(([ahead, left]) => [
    x + ahead * cos - left * sin,
    y + ahead * sin + left * cos,
  ]);
}

const pixelRadius = ({ entity }, { scale }) => Math.hypot(...(entity.outline[0] ?? [0])) * scale;

const alphaOf = ({ state }) => (state.status === "active" ? 1 : 0.25);

export function drawTriggers(painter, triggers) {
  for (const trigger of triggers) {
    painter.path(rectangle(trigger.entity.outline, trigger), true);
    const alpha = alphaOf(trigger);
    painter.paint({ fill: "green", fillAlpha: 0.2 * alpha, stroke: "green", alpha });
    if (triggers.length > MAX_NAMES) continue;
    const gap = Math.min(pixelRadius(trigger, painter.camera), 30) + 4;
    painter.label(painter.camera.pixel(trigger.x, trigger.y), trigger.entity.name, {
      colour: "pass",
      gap,
    });
  }
}

export function drawObservers(painter, { observers, entityById, frames }, frame) {
  for (const { corners, follows } of observers) {
    // An observer is tested before anything moves, so use the previous frame's position.
    const at =
      follows === null
        ? { x: 0, y: 0 }
        : entityById.get(follows)?.at(Math.max(frame - 1, frames[0]));
    if (at) painter.path(rectangle(corners, at), true);
  }
  painter.paint({ stroke: "ink", dashes: [7, 5], alpha: 0.6 });
}

export function drawAgents(painter, agents) {
  const radius = clamp(
    0.028 * Math.sqrt((painter.camera.width * painter.camera.height) / agents.length) + 1.3,
    1.6,
    5,
  );
  const rim = radius > 3 && { stroke: "well" };
  for (const agent of agents) {
    const [at, alpha] = [painter.camera.pixel(agent.x, agent.y), alphaOf(agent)];
    const { task, status } = agent.state;
    if (task === "waiting") painter.diamond(at, radius * 1.45);
    else painter.circle(at, radius);
    if (status !== "active") painter.paint({ fill: "grey", alpha });
    else if (task === "waiting") painter.paint({ fill: "orange", ...rim });
    else if (task === "patrolling") painter.paint({ fill: "blue", ...rim });
    else painter.paint({ fill: "well", stroke: "faint", width: rim ? 1.5 : 1 });
  }
}

export function drawVehicles(painter, vehicles) {
  const { camera } = painter;
  for (const vehicle of vehicles) {
    const [[x, y], alpha] = [camera.pixel(vehicle.x, vehicle.y), alphaOf(vehicle)];
    const [dx, dy] = [Math.cos(vehicle.heading), Math.sin(vehicle.heading) * camera.down];
    const point = (ahead, left) => [x + dx * ahead - dy * left, y + dy * ahead + dx * left];
    const reach = pixelRadius(vehicle, camera);
    if (reach < 7) {
      painter.pixels([point(6.5, 0), point(-4.5, 4), point(-4.5, -4)], true);
      painter.paint({ fill: "pink", stroke: "well", width: 0.75, alpha });
      continue;
    }
    const wheels = wheelsOf(vehicle).map((wheel) => camera.pixel(...wheel));
    const bearing = ([across, down]) => Math.atan2(down - y, across - x);
    painter.pixels(
      wheels.toSorted((a, b) => bearing(a) - bearing(b)),
      true,
    );
    painter.paint({ fill: "pink", fillAlpha: 0.7 * alpha, stroke: "pink", alpha });
    painter.pixels([
      point(0.25 * reach, -0.2 * reach),
      point(0.55 * reach, 0),
      point(0.25 * reach, 0.2 * reach),
    ]);
    painter.paint({ stroke: "ink", width: 1.25, alpha });
    for (const wheel of wheels) painter.circle(wheel, clamp(reach / 8, 1.75, 4));
    painter.paint({ fill: "ink", alpha });
  }
}

/** Puts a disc under each spot that several movers share, and counts them on the largest. */
export function drawStacks(painter, stacks, atLeast) {
  for (const [place, stack] of stacks.entries()) {
    const at = painter.camera.pixel(stack[0].x, stack[0].y);
    painter.circle(at, stacks.length > MAX_NAMES ? 5 : 9);
    const style = { rank: 7, colour: "ink", gap: 17, canRepeat: true };
    if (place < MAX_NAMES) painter.label(at, `${atLeast}×${grouped(stack.length)}`, style);
  }
  painter.paint({ fill: "ink", fillAlpha: 0.14, stroke: "ink", alpha: 0.6 });
}

/** Where an entity has lately been on this map, latest first, as stretches that its jumps part. */
function trailOf(entity, frame) {
  const stretches = [[]];
  const [mapBegan] = entity.replay.maps.findLast(([from]) => from <= frame);
  for (let at = frame; at > frame - TRAIL_FRAMES && at >= mapBegan; at--) {
    const pose = entity.at(at);
    if (!pose) break;
    if (at < frame && entity.hasJumpedTo(at + 1)) stretches.push([]);
    stretches.at(-1).push(pose);
  }
  return stretches;
}

function drawTrail(painter, stretches) {
  for (const stretch of stretches) painter.path(stretch.map(({ x, y }) => [x, y]));
  painter.paint({ stroke: "ink", alpha: 0.45, dashes: [2, 3], width: 1.25 });
  if (stretches.length < 2) return;
  const ends = { "jumped from here": stretches[1][0], "to here": stretches[0].at(-1) };
  for (const [text, { x, y }] of Object.entries(ends)) {
    painter.diamond(painter.camera.pixel(x, y), 6);
    painter.label(painter.camera.pixel(x, y), text, { rank: 5, colour: "ink" });
  }
  painter.paint({ stroke: "ink", width: 1.5 });
}

/** Draws the selected entity's ring, trail and path and, zoomed in, its wheels' latest sweep. */
export function drawSelected(painter, selected, frame, withPath) {
  const { entity } = selected;
  const at = painter.camera.pixel(selected.x, selected.y);
  const [reach, trail] = [pixelRadius(selected, painter.camera), trailOf(entity, frame)];
  if (entity.kind !== "trigger") drawTrail(painter, trail);
  if (withPath) painter.path([[selected.x, selected.y], ...entity.pathAt(frame)]);
  painter.paint({ stroke: "green", width: 3 });
  if (entity.kind === "vehicle" && reach >= 7 && trail[0].length > 1) {
    const [now, before] = trail[0].slice(0, 2).map(wheelsOf);
    for (const [wheel, place] of now.entries()) painter.path([before[wheel], place]);
    painter.paint({ stroke: "ink", width: 1.5 });
  }
  if (entity.kind === "trigger") painter.path(rectangle(entity.outline, selected), true);
  else painter.circle(at, Math.max(reach + 7, 11));
  painter.paint({ stroke: "ink", width: 2 });
  painter.label(at, entity.name, { rank: 8, colour: "ink", gap: clamp(reach + 13, 19, 90) });
}

/** Rings each entity that is in a violation. The rings are fainter if there are many. */
export function drawViolationRings(painter, violators) {
  const isMany = violators.length > MAX_NAMES;
  for (const violator of violators) {
    const reach = violator.entity.kind === "vehicle" ? pixelRadius(violator, painter.camera) : 0;
    painter.circle(
      painter.camera.pixel(violator.x, violator.y),
      isMany ? reach + 5 : Math.max(reach + 11, 15),
    );
  }
  painter.paint({ stroke: "red", ...(isMany ? { alpha: 0.55 } : { width: 2.5 }) });
}
