// The panel under the replay: its symbols, how much of the run it holds, and the shortcuts.

import { hue, legendItem } from "../chart/plot.js";
import { html } from "../dom.js";
import { counted, grouped } from "../format.js";
import { note } from "../layout.js";

const LAYER_SYMBOLS = {
  wall: [["", "grey", "block"]],
  route: [
    ["free", "grey", "dashes"],
    ["held", "blue", "line"],
  ],
  agent: [
    ["patrolling", "blue", "dot"],
    ["waiting", "orange", "diamond"],
    ["resting", "faint", "ring"],
  ],
  vehicle: [["", "pink", "up"]],
  trigger: [["", "green", "block"]],
  observer: [["", "ink", "box"]],
};

/** `hidden` is the set of layers that are switched off. `changed` is called when it changes. */
export function replayLegend(recording, hasViolations, hidden, changed) {
  const { routes, observers, backdrop } = recording;
  const has = (layer) =>
    ({ wall: backdrop.walls, route: routes, observer: observers })[layer]?.length > 0 ||
    recording.entities.some(({ kind }) => kind === layer);
  const symbolItem = ([name, colour, shape]) => legendItem({ name, colour: hue(colour), shape });
  const layers = Object.entries(LAYER_SYMBOLS).filter(([layer]) => has(layer));
  const toggles = layers.map(([layer, symbols]) => {
    const change = ({ target }) => {
      hidden[target.checked ? "delete" : "add"](layer);
      changed();
    };
    const box = html("input", { type: "checkbox", checked: true, change });
    return html(
      "span",
      { class: "layer" },
      html("label", {}, box, `${layer}s`),
      symbols.map(symbolItem),
    );
  });
  const others = [
    recording.backdrop.checkpoints.length > 0 && ["checkpoint", "faint", "upright"],
    has("wall") && ["the chosen agent's path", "green", "thick"],
    hasViolations && has("route") && ["route over capacity", "red", "thick"],
    hasViolations && ["in a violation", "red", "ring"],
    hasViolations && ["on the time bar: violations", "red", "upright"],
    recording.maps.length > 1 && ["on the time bar: a new map", "blue", "upright"],
  ];
  return html(
    "div",
    { class: "key" },
    html("div", { class: "legend" }, toggles, others.filter(Boolean).map(symbolItem)),
    note(samplingOf(recording, hasViolations)),
    note(
      "Drag or use the arrow keys to pan. Click, then scroll or press + and − to zoom; 0 shows all. Space plays, comma and full stop step, Enter chooses what is in the middle, and Escape closes a card. ×3 marks three on one spot: click again for the next.",
    ),
  );
}

function samplingOf(recording, hasViolations) {
  const { entity_sample, route_sample, followed_to, frames } = recording;
  const shares = [
    [...entity_sample, "entity", "entities"],
    [...route_sample, "route", "routes"],
  ];
  const sampled = shares.filter(([some, all]) => some < all);
  const parts = sampled.map(
    ([some, all, ...noun]) => `${grouped(some)} of ${counted(all, ...noun)}`,
  );
  const isCut = followed_to < frames[1];
  return [
    parts.length > 0
      ? html("b", {}, `Sampled: it shows ${parts.join(" and ")}. `)
      : "It shows every entity. ",
    entity_sample[0] < entity_sample[1] &&
      route_sample[0] > 0 &&
      "A route's holder may be outside the sample. ",
    isCut &&
      html(
        "b",
        {},
        `The run is too long to hold, and is followed to tick ${grouped(followed_to - 1)}. `,
      ),
    hasViolations &&
      (parts.length > 0 || isCut) &&
      "Whoever is in a listed violation is shown round its tick. ",
    `Positions are within ${Number(recording.tolerance.toPrecision(2))} units. Inactive entities are faint.`,
  ];
}
