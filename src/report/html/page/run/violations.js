import { countOverTime } from "../chart/bars.js";
import { grouped } from "../format.js";
import { card, code, linkButton, note, section, withCodeSpans } from "../layout.js";
import { numeric, table } from "../table.js";

export function violationsSection(run, player) {
  const { violations, summary } = run;
  const columns = [
    numeric("Tick", ({ tick }) => grouped(tick)),
    ["Rule", ({ rule }) => code(rule), "tight"],
    ["Entity", ({ entity }) => entity],
    ["Target", ({ target }) => target],
    ["What was seen", ({ detail }) => withCodeSpans(detail)],
    // The button needs no handler: its click bubbles up to the row.
    player && ["", () => linkButton("Watch"), "number"],
  ];
  const listed =
    violations.length < summary.violations &&
    `The first ${grouped(violations.length)} of ${grouped(summary.violations)}, with some of each rule; violations.csv has more. `;
  const hint = player
    ? "Click one to see its tick and place."
    : "Run with --report to watch them happen.";
  const press = player && ((violation) => player.visit(violation));
  return section(
    "Violations",
    card("", note(listed, hint), table(columns, violations, { page: 8, press })),
    countOverTime(run, "violations", "When they happened", "Violations a tick", "red"),
  );
}
