// Elements are built from nodes and never from markup, so that a user's text stays text.

import { NUMBER_AFTER_RTL } from "./format.js";

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  return fill(node, children);
}

function isolated(child, parent) {
  const parts = typeof child === "string" ? child.split(NUMBER_AFTER_RTL) : [];
  if (parts.length < 2 || parent instanceof SVGElement) return child;
  return html(
    "span",
    {},
    parts.map((part, at) => (at % 2 ? html("bdi", {}, part) : part)),
  );
}

/** Replaces a node's children. Lists are flattened, and whatever is empty is left out. */
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(isolated(child, node));
  return node;
}

/** An attribute whose value is a function listens for the event of that name. */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const ICONS = {
  pass: "M3 8.5l3.5 3.5L13 4.5",
  fail: "M4 4l8 8M12 4l-8 8",
  doubt: "M8 3v6M8 13v0",
  play: "M5 3l8 5-8 5z",
  pause: "M5 3v10M11 3v10",
  back: "M10 3L5 8l5 5",
  forward: "M6 3l5 5-5 5",
  closer: "M3 8h10M8 3v10",
  further: "M3 8h10",
  fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  close: "M4 4l8 8M12 4l-8 8",
  theme: "M8 2a6 6 0 1 0 6 6A4.5 4.5 0 0 1 8 2z",
};

export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}

export function iconButton(name, label, act) {
  const click = ({ currentTarget }) => currentTarget.ariaDisabled === "true" || act();
  const attributes = { type: "button", class: "square", title: label, "aria-label": label, click };
  return html("button", attributes, icon(name));
}

/** For an icon button. One that is `disabled` would lose the focus. */
export function setEnabled(button, isEnabled) {
  button.ariaDisabled = !isEnabled;
}
