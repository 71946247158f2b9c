// The pieces that every kind of report is laid out with.

import { fill, html, icon } from "./dom.js";

/** `tone` is `pass`, `fail` or `doubt`. Each has its own icon as well as its own colour. */
export function verdict(tone, headline, ...lines) {
  const text = [
    html("strong", {}, headline),
    lines.flat().map((line) => line && html("p", {}, line)),
  ];
  return html("div", { class: `verdict ${tone}` }, icon(tone), html("div", {}, text));
}

export const DEBUG_BUILD = "a debug build, whose timings mean little";

export const UNAUDITED = "The audit was off, so nothing was checked.";

export const toned = (tone, text) =>
  html("span", { class: `toned tight ${tone}` }, icon(tone), " ", text);

export const warning = (text) => note(toned("doubt", "warning"), " ", withCodeSpans(text));

/** Each item is a label, a value and a note. */
export function figures(...items) {
  const tile = ([label, value, remark]) => {
    const cells = [html("dd", { class: "value" }, value), html("dd", { class: "note" }, remark)];
    return html("div", { class: "card" }, html("dt", {}, label), cells);
  };
  return html("dl", { class: "figures" }, items.filter(Boolean).map(tile));
}

export function facts(...pairs) {
  const pair = ([name, value]) => [html("dt", {}, name), html("dd", {}, value)];
  return html("dl", { class: "facts" }, pairs.filter(Boolean).map(pair));
}

export const section = (title, ...children) => html("section", {}, html("h2", {}, title), children);

export const note = (...text) => html("p", { class: "note" }, text);

export const code = (text) => html("code", {}, text);

export const sideBySide = (...cards) => html("div", { class: "row" }, cards);

export const card = (title, ...children) =>
  html("div", { class: "card" }, title && html("h3", {}, title), children);

export const setupSection = (...pairs) =>
  section("Setup", html("div", { class: "card setup" }, facts(...pairs)));

/** Turns each part of `text` in backticks into a code element. */
export const withCodeSpans = (text) =>
  text.split(/(`[^`]+`)/).map((part, at) => (at % 2 ? code(part.slice(1, -1)) : part));

/** Each of `names` with its sentence from `meanings`. */
export function glossary(names, meanings) {
  const known = names.filter((name) => meanings[name]);
  const list = facts(...known.map((name) => [code(name), withCodeSpans(meanings[name])]));
  list.classList.add("glossary");
  return list;
}

export const linkButton = (text, click) =>
  html("button", { type: "button", class: "link", click }, text);

export const meter = (share, colour) =>
  html("span", { class: "meter", style: `width: ${100 * share}%; background: ${colour}` });

/** Each option is a value and its text. */
export function dropdown(label, options, first, choose) {
  const change = ({ target }) => choose(options[target.selectedIndex][0]);
  const option = ([value, text]) => html("option", { selected: value === first }, text);
  return html("label", {}, label, html("select", { change }, options.map(option)));
}

/** Shows one of several panes, each a label and an element. `changed` is called after a switch. */
export function tabs(panes, changed) {
  if (panes.length === 1) return panes[0][1];
  const shown = html("div", { class: "contents" });
  const choose = (chosen) => {
    for (const [at, button] of buttons.entries()) button.ariaPressed = at === chosen;
    fill(shown, panes[chosen][1]);
    changed();
  };
  const buttons = panes.map(([label], at) => linkButton(label, () => choose(at)));
  choose(0);
  return [html("div", { class: "tabs" }, buttons), shown];
}
