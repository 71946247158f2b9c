import { fill, html } from "../dom.js";
import { folded, grouped } from "../format.js";
import { code } from "../layout.js";

/** How to get an entity that the sample left out. */
export const followHint = (name) => [
  "To see it move, run again with ",
  code(`--report --follow '${name.replaceAll("'", "'\\''")}'`),
  ".",
];

/** A name's group and its number, such as `car` and `#12`. */
const partsOf = (name) => name.match(/^(.*)(#\d+)$/s)?.slice(1) ?? [];

function membersOf(group, names) {
  const wanted = folded(group);
  return names.filter((name) => partsOf(name).length > 0 && folded(partsOf(name)[0]) === wanted);
}

/** Finds one of `names`, or a group's first, whatever its case, and calls `choose` with it. */
export function entitySearch(names, isSampled, choose) {
  const message = html("p", { class: "note", "aria-live": "polite" });
  const change = ({ target }) => {
    const typed = target.value.trim();
    const exact = [target.value, typed].find((it) => names.includes(it));
    const name = exact ?? names.find((it) => folded(it) === folded(typed));
    const members = name === undefined ? membersOf(typed, names) : [name];
    if (members.length === 0) return fill(message, typed && missing(typed, names, isSampled));
    target.value = "";
    if (members.length > 1) {
      const last = code(members.at(-1));
      fill(
        message,
        `This is one of ${grouped(members.length)} here. Add a number for another, as in `,
        last,
        ".",
      );
    }
    choose(members[0]);
  };
  const label = "Find an entity by name";
  const attributes = { type: "search", list: "names", placeholder: label, "aria-label": label };
  const box = html("input", { ...attributes, change, input: () => fill(message) });
  const options = names.map((value) => html("option", { value }));
  return html("search", {}, box, html("datalist", { id: "names" }, options), message);
}

function missing(typed, names, isSampled) {
  if (!isSampled) return ["The run has no entity ", code(typed), "."];
  const [group, number] = partsOf(typed);
  const [sibling] = number ? membersOf(group, names) : [];
  const hint = sibling && [" Its group may have it. ", followHint(partsOf(sibling)[0] + number)];
  return ["The replay's sample has no entity ", code(typed), ".", hint];
}
