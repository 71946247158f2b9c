// `replay.json`, unpacked so that anything can be looked up at any frame.

import { lastUpTo } from "../numbers.js";

/** Splits a flat list into `width` columns. The first `summed` are deltas, and are added up. */
function unpacked(flat, width, summed, firstFrame = 0) {
  const columns = Array.from({ length: width }, () => new Float64Array(flat.length / width));
  for (const [at, value] of flat.entries()) {
    const [column, row] = [at % width, Math.floor(at / width)];
    const before = row > 0 ? columns[column][row - 1] : Number(column === 0) * firstFrame;
    columns[column][row] = value + (column < summed ? before : 0);
  }
  return columns;
}

const covering = (tracks, frame) =>
  tracks.find(({ frames }) => frames[0] <= frame && frame <= frames[1]);

/** How an event reads from its target's side. */
const FIRINGS = { trigger: "fired by", interact: "interacted with by" };
const JUMPS = ["teleport", "reset"];

class Entity {
  #events;
  #jumps;

  constructor({ tracks, outline = [], ...named }, replay, rate) {
    Object.assign(this, named, { outline, replay, rate });
    const firings = replay.firings?.[this.id];
    this.firings = firings && { ...firings, listed: firings.events.length / 5 };
    this.tracks = tracks.map(({ frames, poses, states, events = [], paths = [] }) => ({
      frames,
      poses: unpacked(poses, 5, 5, frames[0]),
      states: unpacked(states, 3, 1, frames[0]),
      paths: unpacked(paths, 2, 1, frames[0]),
      events,
    }));
  }

  /** The entity's pose and state, or `undefined` if it was not recorded in that frame. */
  at(frame) {
    const track = covering(this.tracks, frame);
    if (!track) return undefined;
    const { unit, looks, words } = this.replay;
    const [frames, xs, ys, zs, headings] = track.poses;
    const key = lastUpTo(frames, frame);
    const next = Math.min(key + 1, frames.length - 1);
    const part = next > key ? (frame - frames[key]) / (frames[next] - frames[key]) : 0;
    const between = (values) => values[key] + (values[next] - values[key]) * part;
    const row = lastUpTo(track.states[0], frame);
    return {
      entity: this,
      x: between(xs) * unit,
      y: between(ys) * unit,
      z: between(zs) * unit,
      heading: (between(headings) * Math.PI) / 1800,
      state: looks[track.states[1][row]],
      route: words[track.states[2][row]],
    };
  }

  /** The points that an agent among walls has yet to pass on its way. */
  pathAt(frame) {
    const [frames, firsts] = covering(this.tracks, frame)?.paths ?? [[]];
    const { path_points: points, unit } = this.replay;
    const path = [];
    let row = frames[0] <= frame ? firsts[lastUpTo(frames, frame)] : 0;
    for (; row > 0; row = points[3 * row - 1]) {
      path.push([points[3 * row - 3] * unit, points[3 * row - 2] * unit]);
    }
    return path;
  }

  /** What it did and what was done to it, in order, without duplicates from overlapping tracks. */
  get events() {
    const own = (track) =>
      this.#unpackEvents(track.events, track.frames[0], this.replay.words).filter(
        ({ frame }) => covering(this.tracks, frame) === track,
      );
    const firing = (event) => ({ ...event, name: FIRINGS[event.name] });
    this.#events ??= [
      ...this.tracks.flatMap(own),
      ...this.#unpackEvents(this.firings?.events ?? [], 0, this.replay.firing_words).map(firing),
    ].sort((a, b) => a.frame - b.frame);
    return this.#events;
  }

  /** Whether it got to where it is in this frame without covering the way. */
  hasJumpedTo(frame) {
    this.#jumps ??= new Set([
      ...(this.replay.jumps[this.id] ?? []),
      ...this.events.filter(({ name }) => JUMPS.includes(name)).map((event) => event.frame),
    ]);
    return this.#jumps.has(frame);
  }

  #unpackEvents(flat, firstFrame, words) {
    const [frames, parts, ...named] = unpacked(flat, 5, 1, firstFrame);
    return Array.from(frames, (frame, at) => {
      const [name, target, detail] = named.map((column) => words[column[at]]);
      return { frame, time: (frame - 1 + parts[at] / 1000) / this.rate, name, target, detail };
    });
  }
}

class Route {
  constructor({ nodes, tracks, back_and_forth: turns, ...named }, { unit }) {
    Object.assign(this, { capacity: 1, isLoop: !turns }, named);
    const [xs, ys] = unpacked(nodes, 2, 2);
    this.nodes = Array.from(xs, (x, at) => [x * unit, ys[at] * unit]);
    this.box = boxAround(this.nodes);
    this.isPost = this.box[0] === this.box[2] && this.box[1] === this.box[3];
    this.tracks = tracks.map(({ frames, states }) => ({
      frames,
      states: unpacked(states, 2, 1, frames[0]),
    }));
  }

  /** The number of holders, or `undefined` if the route was not recorded in that frame. */
  holdersAt(frame) {
    const states = covering(this.tracks, frame)?.states;
    return states?.[1][lastUpTo(states[0], frame)];
  }

  isOverfullAt(frame) {
    return this.holdersAt(frame) > this.capacity;
  }
}

/** The bounding box: minimum x and y, then maximum x and y. */
export function boxAround(points) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of points) {
    [box[0], box[1]] = [Math.min(box[0], x), Math.min(box[1], y)];
    [box[2], box[3]] = [Math.max(box[2], x), Math.max(box[3], y)];
  }
  return box;
}

export class Recording {
  constructor(replay, rate) {
    Object.assign(this, replay, { rate });
    this.entities = replay.entities.map((entity) => new Entity(entity, replay, rate));
    this.routes = replay.routes.map((route) => new Route(route, replay));
    this.entityById = new Map(this.entities.map((entity) => [entity.id, entity]));
    this.entityByName = new Map(this.entities.map((entity) => [entity.name, entity]));
    this.routeById = new Map(this.routes.map((route) => [route.id, route]));
    this.involvedByRow = new Map(replay.involved.map((involved) => [involved.row, involved]));
    this.bounds = boxAround(this.#places());
    this.isSampled = replay.entity_sample[0] < replay.entity_sample[1];
    /** What goes before a count of entities. */
    this.atLeast = this.isSampled ? "at least " : "";
    // A world that is one point has no size to take a scale from.
    const [left, low, right, high] = this.bounds;
    if (left === right && low === high && this.unit < 0.01) {
      Object.assign(this, { unit: 0.01, tolerance: 0.01 });
    }
  }

  /** The bounding box of a frame's movers, and of its map's routes. */
  boundsAt(frame) {
    const movers = this.entities.filter(({ kind }) => kind !== "trigger");
    const poses = movers
      .map((it) => it.at(frame))
      .filter((it) => it && it.state.status !== "removed");
    const routes = this.routes.filter(({ map }) => map === this.mapAt(frame));
    const places = [...poses.map(({ x, y }) => [x, y]), ...routes.flatMap(({ nodes }) => nodes)];
    return places.length > 0 ? boxAround(places) : undefined;
  }

  mapAt(frame) {
    return this.maps.findLast(([from]) => from <= frame)[1];
  }

  /** Formats one coordinate in the user's coordinates. */
  coordinate(value, axis) {
    const decimals = Math.max(0, -Math.round(Math.log10(this.unit)));
    const rounded = Number((value + this.backdrop.origin[axis]).toFixed(decimals));
    return rounded.toFixed(decimals);
  }

  *#places() {
    const { track, checkpoints, waypoints, walls = [] } = this.backdrop;
    yield* walls.flatMap((it) => it?.corners ?? []);
    yield* track.flat();
    yield* waypoints.flat().map(({ at }) => at);
    for (const { at, radius } of checkpoints) {
      yield* [-radius, radius].map((reach) => [at[0] + reach, at[1] + reach]);
    }
    for (const { box } of this.routes) yield* [box.slice(0, 2), box.slice(2)];
    for (const { tracks } of this.entities.filter(({ kind }) => kind !== "trigger")) {
      for (const [, xs, ys] of tracks.map(({ poses }) => poses)) {
        for (const [at, x] of xs.entries()) yield [x * this.unit, ys[at] * this.unit];
      }
    }
  }
}
