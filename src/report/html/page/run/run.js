// The report of one run.

import { html } from "../dom.js";
import { causeOf, workOf } from "../explain/tick.js";
import {
  counted,
  dotted,
  duration,
  grouped,
  linesOf,
  magnitude,
  percent,
  raceTime,
  secondsText,
} from "../format.js";
import {
  code,
  DEBUG_BUILD,
  figures,
  linkButton,
  note,
  section,
  setupSection,
  UNAUDITED,
  verdict,
  warning,
} from "../layout.js";
import { distinct, greatest, pluck } from "../numbers.js";
import { Player } from "../replay/player.js";
import { claimsSection } from "./claims.js";
import { raceSection } from "./race.js";
import { timingSection } from "./timing.js";
import { violationsSection } from "./violations.js";

export function runPage(run) {
  const { summary } = run;
  const { agents, vehicles, ticks, first_tick } = summary;
  const player = run.replay && new Player(run);
  const hasTicks = ticks > first_tick;
  const goToTick =
    player &&
    ((tick) => {
      player.showTick(tick);
      player.reveal();
    });
  return {
    title: summary.scenario,
    subtitle: dotted(
      agents > 0 && counted(agents, "agent"),
      vehicles > 0 && counted(vehicles, "vehicle"),
      `${counted(ticks, "tick")} (${secondsText(ticks / summary.tick_rate)})`,
      first_tick > 0 && `resumed at tick ${grouped(first_tick)}`,
      summary.interrupted && "interrupted",
      `${summary.claims} claims`,
      summary.pathfinder && `${summary.pathfinder} paths`,
      counted(summary.threads, "thread"),
      summary.debug_build && DEBUG_BUILD,
    ),
    head: [
      runVerdict(run),
      linesOf(summary.warnings).map(warning),
      hasTicks && runFigures(run, goToTick),
      !player && noReplay(summary),
    ],
    sections: [
      player && section("Replay", player.element),
      run.violations.length > 0 && violationsSection(run, player),
      hasTicks && timingSection(run, goToTick),
      hasTicks && agents > 0 && claimsSection(run),
      hasTicks && vehicles > 0 && raceSection(run, player),
      runSetup(summary),
    ],
  };
}

function coverageOf(summary) {
  const { audit, audited_events, grants, audited_grants, moves, audited_moves } = summary;
  const { paths, audited_paths } = summary;
  const share = (part, all, noun) => `${percent(part, all)} of ${counted(all, noun)}`;
  const parts = [
    `all ${counted(audited_events, "event")}`,
    grants > 0 && `${share(audited_grants, grants, "grant")} for a nearer route`,
    paths > 0 && `${share(audited_paths, paths, "path")} for a shorter one`,
    moves > 0 && share(audited_moves, moves, "move"),
    // An older summary.csv has no total of moves.
    moves === null && `${grouped(audited_moves)} of the moves`,
  ];
  return `A ${audit} audit checked ${new Intl.ListFormat("en-US").format(parts.filter(Boolean))}.`;
}

function runVerdict({ summary, violations: listed }) {
  const { violations, interrupted, ticks } = summary;
  const coverage = violations === null ? "The audit was off." : coverageOf(summary);
  const cut = `It was stopped after ${counted(ticks, "tick")}, and all below is of those alone.`;
  if (violations > 0) {
    const headline = counted(violations, "violation") + (interrupted ? ", and interrupted" : "");
    const rules = `Broken: ${distinct(pluck(listed, "rule")).join(", ")}, first in tick ${grouped(listed[0]?.tick ?? 0)}.`;
    return verdict("fail", headline, interrupted && cut, `${rules} ${coverage}`);
  }
  if (interrupted) return verdict("doubt", "Interrupted: this is not a whole run", cut, coverage);
  if (violations === null) return verdict("doubt", "Not audited", UNAUDITED);
  if (ticks === summary.first_tick) return verdict("doubt", "No tick was run");
  return verdict("pass", "No violation", coverage);
}

function runFigures({ summary, timeline, race }, goToTick) {
  const { total_ns, tick_p50_ns, tick_p99_ns, tick_max_ns, vehicles, finished } = summary;
  const costliest = greatest(timeline.phase_ns);
  const winner = race.standings[0];
  return figures(
    [
      "Throughput",
      magnitude((timeline.entity_ticks * 1e9) / Math.max(total_ns, 1)),
      "entity-ticks a second",
    ],
    [
      "Median tick",
      duration(tick_p50_ns),
      tick_p50_ns < timeline.budget_ns
        ? `${percent(tick_p50_ns, timeline.budget_ns)} of a 60 Hz frame`
        : `${(tick_p50_ns / timeline.budget_ns).toFixed(1)} frames at 60 Hz`,
    ],
    ["p99 tick", duration(tick_p99_ns), `${counted(timeline.over_budget, "tick")} over a frame`],
    ["Slowest tick", duration(tick_max_ns), slowestNote(timeline.slowest[0], goToTick)],
    [
      "Costliest phase",
      timeline.phases[timeline.phase_ns.indexOf(costliest)],
      `${percent(costliest, total_ns)} of the time`,
    ],
    summary.agents > 0 && [
      "Grants",
      grouped(summary.grants),
      counted(summary.conflicts, "conflict"),
    ],
    vehicles > 0 && [
      "Finished",
      grouped(finished),
      `of ${grouped(vehicles)}${finished > 0 ? `, first in ${raceTime(winner.total_time)}` : " vehicles"}`,
    ],
  );
}

function slowestNote(slow, goToTick) {
  const name = `tick ${grouped(slow.tick)}`;
  const work = slow.paused_ns === null && workOf(slow, slow.longest_phase[0]);
  const link = goToTick ? linkButton(name, () => goToTick(slow.tick)) : name;
  return html("span", { class: "long" }, link, " · ", dotted(causeOf(slow), work));
}

function runSetup(summary) {
  return setupSection(
    ["Engine", dotted(summary.engine, summary.simd, counted(summary.threads, "thread"))],
    ["Claims", summary.claims],
    ["Detector", summary.detector],
    summary.pathfinder && ["Pathfinder", summary.pathfinder],
    ["Seed", summary.seed],
    summary.triggers > 0 && ["Triggers fired", grouped(summary.triggers)],
    ["Digest", code(summary.digest)],
    ["Machine", summary.machine],
    ["Version", `waybench ${summary.version}`],
  );
}

const noReplay = ({ interrupted }) =>
  interrupted
    ? note("An interrupted run has no replay.")
    : note("This run has no replay. ", code("waybench run --report"), " records one.");
