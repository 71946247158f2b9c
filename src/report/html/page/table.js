import { fill, html, iconButton } from "./dom.js";
import { grouped } from "./format.js";

/** A column is its heading, a function from a row to a cell, and a class. */
export const numeric = (heading, cell) => [heading, cell, "number"];

/** A paged table. `press` is called with a row when it is clicked. */
export function table(columns, rows, { page = 12, press } = {}) {
  const shown = columns.filter(Boolean);
  const headings = shown.map(([heading, , kind]) => html("th", { class: kind }, heading));
  const [body, place] = [html("tbody"), html("span", { "aria-live": "polite" })];
  const line = (row) => {
    const cells = shown.map(([, cell, kind]) => html("td", { class: kind }, cell(row)));
    return html("tr", press ? { class: "pressable", click: () => press(row) } : {}, cells);
  };

  let first = 0;
  const back = iconButton("back", "Earlier rows", () => turn(-page));
  const forward = iconButton("forward", "Later rows", () => turn(page));
  function turn(by) {
    first += by;
    const end = Math.min(first + page, rows.length);
    fill(body, rows.slice(first, end).map(line));
    fill(place, `${grouped(first + 1)} to ${grouped(end)} of ${grouped(rows.length)}`);
    [back.disabled, forward.disabled] = [first === 0, end === rows.length];
  }
  turn(0);

  const whole = html("table", {}, html("thead", {}, html("tr", {}, headings)), body);
  return [
    html("div", { class: "scroll" }, whole),
    rows.length > page && html("div", { class: "controls pager" }, place, back, forward),
  ];
}
