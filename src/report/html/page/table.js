import { fill, html, iconButton, setEnabled } from "./dom.js";
import { grouped } from "./format.js";
import { linkButton } from "./layout.js";

/** A column is its heading, a function from a row to a cell, and a class. */
export const numeric = (heading, cell) => [heading, cell, "number"];

/** A column of sentences. */
export const prose = (heading, cell) => [heading, cell, "prose"];

/**
 * A paged table. `press` is called with a row when it is clicked. `more` is a button's text, and a
 * function from a row to what that button shows under it.
 */
export function table(columns, rows, { page = 12, press, more } = {}) {
  const shown = columns.filter(Boolean);
  const headings = shown.map(([heading, , kind]) => html("th", { class: kind }, heading));
  const [body, place] = [html("tbody"), html("span", { "aria-live": "polite" })];
  const head = html("thead", {}, html("tr", {}, headings, more && html("th")));
  const frame = html("div", { class: "scroll" }, html("table", {}, head, body));
  const line = (row) => {
    const cells = shown.map(([heading, cell, kind]) =>
      html("td", { class: kind, "data-label": heading }, cell(row)),
    );
    const attributes = press ? { class: "pressable", click: () => press(row) } : {};
    return html("tr", attributes, cells, more && expander(more, row, shown.length + 1));
  };

  let first = 0;
  const back = iconButton("back", "Earlier rows", () => turn(-page));
  const forward = iconButton("forward", "Later rows", () => turn(page));
  function turn(by) {
    first += by;
    const end = Math.min(first + page, rows.length);
    fill(body, rows.slice(first, end).map(line));
    fill(place, `${grouped(first + 1)} to ${grouped(end)} of ${grouped(rows.length)}`);
    setEnabled(back, first > 0);
    setEnabled(forward, end < rows.length);
    stackIfTooWide(frame);
  }
  turn(0);

  // Stacking changes the frame's height, so an empty element is watched for its width instead.
  const ruler = html("div");
  new ResizeObserver(() => stackIfTooWide(frame)).observe(ruler);
  const pager = html("div", { class: "controls pager" }, place, back, forward);
  return [ruler, frame, rows.length > page && pager];
}

function expander([text, contents], row, colspan) {
  let added;
  const button = linkButton(text, () => {
    added?.remove();
    added = added
      ? undefined
      : html("tr", { class: "more" }, html("td", { colspan }, contents(row)));
    if (added) button.closest("tr").after(added);
    button.ariaExpanded = Boolean(added);
  });
  button.ariaExpanded = false;
  return html("td", { class: "number" }, button);
}

/** Where the columns do not fit, each row becomes a block of labelled values. */
function stackIfTooWide(frame) {
  frame.classList.remove("stacked");
  frame.classList.toggle("stacked", frame.scrollWidth > frame.clientWidth);
}
