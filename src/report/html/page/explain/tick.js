// Why one of the slowest ticks was slow.

import { counted, percent } from "../format.js";

/** As on the terminal: the machine's pause, or else the longest phase. */
export function causeOf({ total_ns, paused_ns, longest_phase: [phase, time] }) {
  return paused_ns === null
    ? `${percent(time, total_ns)} in ${phase}`
    : `its thread was paused or waiting for ${percent(paused_ns, total_ns)} of it`;
}

/** What was done in the tick, such as `12 grants`: in one phase, or else in all. */
export const workOf = ({ work }, phase) =>
  work.filter(([of]) => !phase || of === phase).map(([, count, noun]) => counted(count, noun));
