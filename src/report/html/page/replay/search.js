import { fill, html } from "../dom.js";
import { folded } from "../format.js";
import { code } from "../layout.js";

/** How to get an entity that the sample left out. */
export const followHint = (name) => [
  "To see it move, run again with ",
  code(`--report --follow '${name.replaceAll("'", "'\\''")}'`),
  ".",
];

/** Finds one of `names`, whatever its case, and calls `choose` with it. */
export function entitySearch(names, isSampled, choose) {
  const message = html("p", { class: "note", "aria-live": "polite" });
  const change = ({ target }) => {
    const typed = target.value.trim();
    const exact = [target.value, typed].find((it) => names.includes(it));
    const name = exact ?? names.find((it) => folded(it) === folded(typed));
    if (name === undefined) return fill(message, typed && missing(typed, isSampled));
    target.value = "";
    choose(name);
  };
  const label = "Find an entity by name";
  const attributes = { type: "search", list: "names", placeholder: label, "aria-label": label };
  const box = html("input", { ...attributes, change, input: () => fill(message) });
  const options = names.map((value) => html("option", { value }));
  return html("search", {}, box, html("datalist", { id: "names" }, options), message);
}

const missing = (name, isSampled) =>
  isSampled
    ? [code(name), " is not in the replay's sample. ", followHint(name)]
    : ["The run has no entity ", code(name), "."];
