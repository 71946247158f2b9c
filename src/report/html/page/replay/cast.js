// Drawing what moves: agents, vehicles, triggers and observers, and what is singled out.

import { clamp } from "../numbers.js";
import { FEW_NAMES, traceCheckpoint, traceRoute } from "./ground.js";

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

const reachOf = ({ entity }, { scale }) => Math.hypot(...(entity.outline[0] ?? [0])) * scale;

const alphaOf = ({ look }) => (look.status === "active" ? 1 : 0.25);

export function drawTriggers(pen, triggers) {
  for (const trigger of triggers) {
    pen.path(rectangle(trigger.entity.outline, trigger), true);
    const alpha = alphaOf(trigger);
    pen.paint({ fill: "green", fillAlpha: 0.2 * alpha, stroke: "green", alpha });
    if (triggers.length > FEW_NAMES) continue;
    const gap = Math.min(reachOf(trigger, pen.camera), 30) + 4;
    pen.label(pen.camera.pixel(trigger.x, trigger.y), trigger.entity.name, { colour: "pass", gap });
  }
}

export function drawObservers(pen, { observers, entityById, frames }, frame) {
  for (const { corners, follows } of observers) {
    // It looks before anything moves.
    const at =
      follows === null
        ? { x: 0, y: 0 }
        : entityById.get(follows)?.at(Math.max(frame - 1, frames[0]));
    if (at) pen.path(rectangle(corners, at), true);
  }
  pen.paint({ stroke: "ink", dashes: [7, 5], alpha: 0.6 });
}

export function drawAgents(pen, agents) {
  const radius = clamp(
    0.028 * Math.sqrt((pen.camera.width * pen.camera.height) / agents.length) + 1.3,
    1.6,
    5,
  );
  const rim = radius > 3 && { stroke: "well" };
  for (const agent of agents) {
    const [at, alpha] = [pen.camera.pixel(agent.x, agent.y), alphaOf(agent)];
    const { task, status } = agent.look;
    if (task === "waiting") pen.diamond(at, radius * 1.45);
    else pen.circle(at, radius);
    if (status !== "active") pen.paint({ fill: "grey", alpha });
    else if (task === "waiting") pen.paint({ fill: "orange", ...rim });
    else if (task === "patrolling") pen.paint({ fill: "blue", ...rim });
    else pen.paint({ fill: "well", stroke: "faint", width: rim ? 1.5 : 1 });
  }
}

export function drawVehicles(pen, vehicles) {
  const { camera } = pen;
  for (const vehicle of vehicles) {
    const [[x, y], alpha] = [camera.pixel(vehicle.x, vehicle.y), alphaOf(vehicle)];
    const [dx, dy] = [Math.cos(vehicle.heading), Math.sin(vehicle.heading) * camera.down];
    const point = (ahead, left) => [x + dx * ahead - dy * left, y + dy * ahead + dx * left];
    const reach = reachOf(vehicle, camera);
    if (reach < 7) {
      pen.pixels([point(6.5, 0), point(-4.5, 4), point(-4.5, -4)], true);
      pen.paint({ fill: "pink", stroke: "well", width: 0.75, alpha });
      continue;
    }
    const wheels = wheelsOf(vehicle).map((wheel) => camera.pixel(...wheel));
    const bearing = ([across, down]) => Math.atan2(down - y, across - x);
    pen.pixels(
      wheels.toSorted((a, b) => bearing(a) - bearing(b)),
      true,
    );
    pen.paint({ fill: "pink", fillAlpha: 0.7 * alpha, stroke: "pink", alpha });
    pen.pixels([
      point(0.25 * reach, -0.2 * reach),
      point(0.55 * reach, 0),
      point(0.25 * reach, 0.2 * reach),
    ]);
    pen.paint({ stroke: "ink", width: 1.25, alpha });
    for (const wheel of wheels) pen.circle(wheel, clamp(reach / 8, 1.75, 4));
    pen.paint({ fill: "ink", alpha });
  }
}

/** Where it has just been and, close up, what a vehicle's wheels swept in this tick. */
export function drawChosen(pen, chosen, frame) {
  const { entity } = chosen;
  const [at, reach] = [pen.camera.pixel(chosen.x, chosen.y), reachOf(chosen, pen.camera)];
  const past = Array.from({ length: TRAIL_FRAMES }, (_, ago) => entity.at(frame - ago));
  const trail = past.slice(0, past.includes(undefined) ? past.indexOf(undefined) : undefined);
  pen.path(trail.map(({ x, y }) => [x, y]));
  pen.paint({ stroke: "ink", alpha: 0.45, dashes: [2, 3], width: 1.25 });
  if (entity.kind === "vehicle" && reach >= 7 && trail.length > 1) {
    const [now, before] = trail.slice(0, 2).map(wheelsOf);
    for (const [wheel, place] of now.entries()) pen.path([before[wheel], place]);
    pen.paint({ stroke: "ink", width: 1.5 });
  }
  if (entity.kind === "trigger") pen.path(rectangle(entity.outline, chosen), true);
  else pen.circle(at, Math.max(reach + 7, 11));
  pen.paint({ stroke: "ink", width: 2 });
  pen.label(at, entity.name, { rank: 8, colour: "ink", gap: clamp(reach + 13, 19, 90) });
}

/** A ring round each who is in a violation: a slight one if there is a crowd of them. */
export function drawCulprits(pen, culprits) {
  const isCrowd = culprits.length > FEW_NAMES;
  for (const culprit of culprits) {
    const reach = culprit.entity.kind === "vehicle" ? reachOf(culprit, pen.camera) : 0;
    pen.circle(
      pen.camera.pixel(culprit.x, culprit.y),
      isCrowd ? reach + 5 : Math.max(reach + 11, 15),
    );
  }
  pen.paint({ stroke: "red", ...(isCrowd ? { alpha: 0.55 } : { width: 2.5 }) });
}

/** All that the violation under study names. */
export function drawIncident(pen, recording, { entities, routes, checkpoints }, frame) {
  const named = { rank: 6, colour: "fail", gap: 20 };
  for (const route of routes.map((id) => recording.routeById.get(id))) {
    if (route?.map !== recording.mapAt(frame)) continue;
    traceRoute(pen, route);
    pen.label(pen.camera.pixel(...route.nodes[0]), route.name, { ...named, gap: 6 });
  }
  for (const checkpoint of checkpoints.map((at) => recording.backdrop.checkpoints[at])) {
    pen.label(traceCheckpoint(pen, checkpoint), checkpoint.name, { ...named, gap: 8 });
  }
  pen.paint({ stroke: "red", width: 9, alpha: 0.35 });
  for (const other of entities.slice(1).map((id) => recording.entityById.get(id)?.at(frame))) {
    if (other) pen.label(pen.camera.pixel(other.x, other.y), other.entity.name, named);
  }
}
