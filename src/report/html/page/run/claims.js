// The queue, the grants, and how long agents waited.

import { countOverTime, histogram } from "../chart/bars.js";
import { hue } from "../chart/plot.js";
import { counted, dotted, grouped, secondsText } from "../format.js";
import { note, section, sideBySide } from "../layout.js";

export function claimsSection(run) {
  const { grants, conflicts } = run.summary;
  const [granted, clashed] = [grants, conflicts].map((count) => `${grouped(count)} in all.`);
  const clashes = `${clashed} Attempts that another thread held up.`;
  const waits = run.replay ? run.replay.waits : run.timeline.waits;
  return section(
    "Claims",
    sideBySide(
      countOverTime(
        run,
        "waiting",
        "Waiting agents",
        "Agents",
        "orange",
        "After each tick's claims.",
      ),
      countOverTime(run, "grants", "Grants", "Grants a tick", "blue", granted),
      countOverTime(run, "conflicts", "Conflicts", "Conflicts a tick", "red", clashes),
    ),
    waits && waitChart(waits, run.summary.tick_rate, Boolean(run.replay)),
    !run.replay &&
      run.summary.first_tick > 0 &&
      note(
        "Waits are not estimated for a resumed run: its files do not say how long the agents in its first queue had waited. Run with --report to measure them.",
      ),
  );
}

function waitChart({ count, unended, p50, p99, max, bin_ticks, bins }, rate, measured) {
  const seconds = (ticks) => secondsText(ticks / rate);
  const title = (from) =>
    bin_ticks > 1
      ? `${grouped(from)} to ${counted(from + bin_ticks - 1, "tick")}`
      : counted(from, "tick");
  const spread = dotted(
    counted(count, "wait"),
    `median ${seconds(p50)}`,
    `p99 ${seconds(p99)}`,
    `longest ${seconds(max)}`,
    unended > 0 && `${grouped(unended)} had not ended, and count as far as they had gone`,
  );
  const source =
    "Estimated from the queue's length, as if it were served in order and nobody left it; run with --report to measure them.";
  // Shift by half a tick, to centre each bar on the ticks that it counts.
  const edge = (bin) => (bin * bin_ticks - 0.5) / rate;
  return histogram({
    title: "Wait for a route",
    remark: `${spread}. ${measured ? "" : source}`,
    x: {
      label: "From joining the queue to the grant (s)",
      domain: [edge(0), edge(Math.max(bins.length, 20))],
      format: grouped,
    },
    bins: bins.map((count, at) => ({
      from: edge(at),
      to: edge(at + 1),
      count,
      title: title(at * bin_ticks),
    })),
    noun: "Waits",
    colour: hue("orange"),
    guides: p99 > 0 ? [{ at: p99 / rate, text: `p99 ${seconds(p99)}` }] : [],
  });
}
