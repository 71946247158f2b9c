// Standings and lap times.

import { countOverTime, histogram } from "../chart/bars.js";
import { pointChart, stylesFor, valuesOf } from "../chart/lines.js";
import { hue } from "../chart/plot.js";
import { counted, grouped, raceTime } from "../format.js";
import { card, linkButton, note, section, sideBySide } from "../layout.js";
import { greatest, least, pluck, sum } from "../numbers.js";
import { numeric, table } from "../table.js";

const LAP_COLUMNS = 5;
const LAP_LINES = 5;

export function raceSection(run, player) {
  const { leaders, best_laps } = run.race;
  const credited = `${grouped(run.summary.checkpoints)} in all.`;
  const laps = greatest(leaders.flatMap((placed) => Object.keys(placed.lap_times).map(Number)));
  return section(
    "Race",
    standings(run, Math.max(laps, 0), player),
    sideBySide(
      best_laps && bestLapChart(best_laps),
      laps > 2 && lapChart(leaders.slice(0, LAP_LINES), laps),
      countOverTime(run, "checkpoints", "Checkpoints", "Credits a tick", "green", credited),
    ),
  );
}

function standings({ race: { leaders }, summary }, laps, player) {
  const time = (seconds) => (seconds == null ? "–" : raceTime(seconds));
  const gap = ({ total_time, rank }) =>
    rank > 1 && total_time !== null && `+${(total_time - leaders[0].total_time).toFixed(3)} s`;
  const name = ({ vehicle }) =>
    player?.has(vehicle) ? linkButton(vehicle, () => player.watch(vehicle)) : vehicle;
  const lapColumn = (_, at) => numeric(`Lap ${at + 1}`, (placed) => time(placed.lap_times[at + 1]));
  const hasFinisher = summary.finished > 0;
  const columns = [
    numeric("Rank", (placed) => grouped(placed.rank)),
    ["Vehicle", name],
    ["Status", ({ status, owes }) => (owes ? `${status}, owes ${owes}` : status)],
    numeric("Laps", (placed) => grouped(placed.laps)),
    hasFinisher && numeric("Total time", (placed) => time(placed.total_time)),
    hasFinisher && numeric("Gap", gap),
    numeric("Best lap", (placed) => time(placed.best_lap)),
    ...Array.from({ length: Math.min(laps, LAP_COLUMNS) }, lapColumn),
  ];
  const rest = `The first ${leaders.length} of ${grouped(summary.vehicles)}; standings.csv has all.`;
  return card(
    "Standings",
    note("Times are minutes and seconds. ", leaders.length < summary.vehicles && rest),
    table(columns, leaders, { page: 10 }),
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
    points: Object.entries(leaders[at].lap_times).map(([lap, y]) => ({ x: Number(lap), y })),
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
