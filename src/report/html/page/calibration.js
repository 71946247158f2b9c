// The report of `compare --calibrate`.

import { hue } from "./chart/plot.js";
import { handicapText, VERDICT_STYLES } from "./compare.js";
import { counted, dotted, grouped, percent, secondsText } from "./format.js";
import { card, DEBUG_BUILD, figures, meter, section, setupSection, verdict } from "./layout.js";
import { pluck, sum } from "./numbers.js";
import { numeric, table } from "./table.js";

export function calibrationPage({ rows }) {
  const { threshold_percent, machine, version, interrupted, debug_build } = rows[0];
  const rate = (row) => [
    row.handicap_percent > 0 ? `Caught, with ${handicapText(row)} added` : "False alarms",
    percent(row.regression, row.trials),
    dotted(
      `${grouped(row.regression)} of ${counted(row.trials, "trial")}`,
      row.inconclusive > 0 && `${grouped(row.inconclusive)} inconclusive`,
    ),
  ];
  const columns = [
    numeric("Handicap", handicapText),
    numeric("Trials", (row) => grouped(row.trials)),
    ...Object.keys(VERDICT_STYLES).map((word) => numeric(word, (row) => grouped(row[word]))),
    numeric("A trial", (row) => secondsText(row.mean_seconds)),
    [
      "Called a regression",
      (row) => row.regression > 0 && meter(row.regression / row.trials, hue("red")),
    ],
  ];
  const different = sum(pluck(rows, "mismatch"));
  return {
    title: "calibration",
    subtitle: dotted(
      counted(sum(pluck(rows, "trials")), "trial"),
      `threshold ${threshold_percent}%`,
      debug_build && DEBUG_BUILD,
    ),
    head: [
      different > 0 &&
        verdict("fail", `The builds did different work in ${counted(different, "trial")}`),
      interrupted && verdict("doubt", "Interrupted: this is not a whole calibration"),
      figures(...rows.map(rate)),
    ],
    sections: [
      section("Verdicts", card("", table(columns, rows))),
      setupSection(["Machine", machine], ["Version", `waybench ${version}`]),
    ],
  };
}
