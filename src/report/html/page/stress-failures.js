// What failed in a stress campaign, and how to replay it.

import { fill, html } from "./dom.js";
import { detailOf } from "./explain/violation.js";
import { counted, linesOf } from "./format.js";
import { card, code, glossary, note, section, toned, withCodeSpans } from "./layout.js";
import { distinct, pluck } from "./numbers.js";
import { numeric, prose, table } from "./table.js";

/** The failures that are not rules of the audit. */
const FAULTS = {
  "bad-grant": "The plug-in named something that does not exist.",
  "bad-path": "The pathfinder gave a path with the wrong ends, or off the grid.",
  panic: "The plug-in panicked.",
  crash: "The plug-in's program ended before it was asked to, or with an error.",
  hang: "A call of the plug-in did not return within `--timeout`.",
};

export const plugInOf = (row) => row.claims || row.detector || row.pathfinder;

export function failureSection({ manifest, rules, patterns }, failures) {
  const columns = [
    ["Plug-in", plugInOf, "tight"],
    ["Failure", (row) => toned("fail", row.outcome)],
    ["Rule", (row) => code(row.rule), "tight"],
    ["Pattern", (row) => html("span", { title: patterns[row.pattern] }, row.pattern)],
    numeric("Threads", (row) => String(row.threads)),
    numeric("Seed", (row) => row.seed),
    failures.some((row) => row.detail) && prose("What was seen", whatWasSeen),
  ];
  const meanings = glossary(distinct(pluck(failures, "rule")), { ...rules, ...FAULTS });
  const reproducers = manifest?.reproducers?.map((it) => reproducerCard(it, manifest));
  const hint = note(
    "The first failure is shrunk to ",
    code("repro.toml"),
    " in its shard's folder. The command that replays it is at the top of that file.",
  );
  return section(
    "Failures",
    card("", note("A strategy that failed is not ranked."), table(columns, failures)),
    card("What that means", meanings),
    reproducers ?? hint,
  );
}

/** A violation, which begins with its tick, is rounded. A plug-in's own words are not. */
const failureText = (text) => (/^tick \d+ [a-z-]+ /.test(text) ? detailOf : withCodeSpans)(text);

const whatWasSeen = ({ detail, stderr, advice }) => [
  detail && failureText(linesOf(detail).join(" ")),
  stderr && html("pre", {}, linesOf(stderr).join("\n")),
  advice && note(advice),
];

function reproducerCard(reproducer, manifest) {
  const { shard, plug_in, size, was_cut_short, failure, reliability, command, events } = reproducer;
  const sizes = size.map(([count, noun]) => counted(count, noun)).join(", ");
  // A line must not break at an option's hyphens.
  const word = (part, at) => (at % 2 ? part : html("span", {}, part));
  const text = html("pre", {}, command.split(/( )/).map(word));
  const copy = html("button", { type: "button", "aria-live": "polite" }, "Copy");
  copy.addEventListener("click", async () => {
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(command);
      fill(copy, "Copied");
    } catch {
      fill(copy, "Selected");
    }
  });
  return card(
    `Reproducer${shard === manifest.shard ? "" : ` of shard ${shard}`}, for ${plug_in}`,
    html("p", {}, sizes, was_cut_short && "; shrinking ran out of time"),
    html("p", {}, failureText(failure)),
    html("p", { class: "faint" }, reliability),
    html("div", { class: "command" }, text, copy),
    note("Run it where the campaign was run. Add ", code("--report"), " to watch a violation."),
    events && note("The events that show it are in ", code(events), "."),
  );
}
