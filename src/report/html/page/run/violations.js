import { countOverTime } from "../chart/bars.js";
import { detailOf } from "../explain/violation.js";
import { grouped } from "../format.js";
import { card, code, glossary, linkButton, note, section } from "../layout.js";
import { distinct, pluck } from "../numbers.js";
import { numeric, prose, table } from "../table.js";

export function violationsSection(run, player) {
  const { violations, summary, rules } = run;
  const columns = [
    numeric("Tick", ({ tick }) => grouped(tick)),
    ["Rule", ({ rule }) => code(rule), "tight"],
    ["Entity", ({ entity }) => entity],
    ["Target", ({ target }) => target],
    prose("What was seen", ({ detail }) => detailOf(detail)),
    // The button needs no handler: its click bubbles up to the row.
    player && ["", () => linkButton("Watch"), "number"],
  ];
  const listed =
    violations.length < summary.violations &&
    `The first ${grouped(violations.length)} of ${grouped(summary.violations)}, with some of each rule; violations.csv has more. `;
  const hint = player
    ? "Click one to see its tick and place."
    : "Run with --report to watch them happen.";
  const press = (violation) => {
    player.showViolation(violation);
    player.reveal();
  };
  const options = { page: 8, press: player && press };
  return section(
    "Violations",
    card("The rules that were broken", glossary(distinct(pluck(violations, "rule")), rules)),
    card("", note(listed, hint), table(columns, violations, options)),
    countOverTime(run, "violations", "When they happened", "Violations a tick", "red"),
  );
}
