// The race: its standings, and charts of its laps.

import { countOverTime, histogram } from "../chart/bars.js";
import { pointChart, stylesFor, valuesOf } from "../chart/lines.js";
import { hue } from "../chart/plot.js";
import { lapTimesOf } from "../explain/laps.js";
import { counted, grouped, raceTime } from "../format.js";
import { section, sideBySide } from "../layout.js";
import { greatest, least, pluck, sum } from "../numbers.js";
import { standingsCard } from "./standings.js";

const LAP_LINES = 5;

export function raceSection(run, player) {
  const { standings, best_laps } = run.race;
  const credited = `${grouped(run.summary.checkpoints)} in all.`;
  const leaders = standings.slice(0, LAP_LINES);
  const laps = greatest(leaders.flatMap(lapTimesOf).map(([lap]) => lap));
  return section(
    "Race",
    standingsCard(run, player),
    sideBySide(
      best_laps && bestLapChart(best_laps),
      laps > 2 && lapChart(leaders, laps),
      countOverTime(run, "checkpoints", "Checkpoints", "Credits a tick", "green", credited),
    ),
  );
}

function bestLapChart({ range: [quickest, slowest], bins }) {
  const width = (slowest - quickest) / bins.length || quickest / 1000 || 1;
  const bin = (count, at) => {
    const [from, to] = [quickest + at * width, quickest + (at + 1) * width];
    const title = bins.length > 1 ? `${raceTime(from)} to ${raceTime(to)}` : raceTime(from);
    return { from, to, count, title };
  };
  const margin = width * (bins.length > 1 ? 1 : 10);
  return histogram({
    title: "Best laps",
    remark: `Of ${counted(sum(bins), "vehicle")}: from ${raceTime(quickest)} to ${raceTime(slowest)}.`,
    height: 200,
    x: { label: "Lap time (s)", domain: [quickest - margin, slowest + margin], format: grouped },
    bins: bins.map(bin),
    noun: "Vehicles",
    colour: hue("pink"),
  });
}

function lapChart(leaders, laps) {
  const series = stylesFor(pluck(leaders, "vehicle")).map((style, at) => ({
    ...style,
    points: lapTimesOf(leaders[at]).map(([x, y]) => ({ x, y })),
  }));
  const [low, high] = [least(valuesOf(series)), greatest(valuesOf(series))];
  const margin = Math.max((high - low) / 10, 0.005);
  return pointChart({
    title: "The leaders' laps",
    legend: series,
    height: 200,
    x: { label: "Lap", domain: [0.7, laps + 0.3], whole: true, format: grouped },
    y: { label: "Lap time (s)", domain: [low - margin, high + margin], format: grouped },
    series,
    format: raceTime,
    heading: (lap) => `Lap ${lap}`,
  });
}
