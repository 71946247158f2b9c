// An axis is `{ label, domain, format }`, with perhaps `log`, `whole` or its own `ticks`.

/** The least of 1, 2 and 5 times a power of ten that is at least `rough`. */
export function roundStep(rough) {
  const decade = 10 ** Math.floor(Math.log10(rough));
  return decade * [1, 2, 5, 10].find((times) => times * decade >= rough * (1 - 1e-9));
}

/** From a value to a pixel between `from` and `to`. */
export function scaleOf({ domain, log }, from, to) {
  const warp = log ? Math.log : (value) => value;
  const [low, high] = domain.map(warp);
  return (value) => from + (to - from) * (high > low ? (warp(value) - low) / (high - low) : 0.5);
}

/** Up to about `most` round values along the axis. */
export function ticksOf({ domain: [low, high], log, whole, ticks }, most) {
  if (ticks) return ticks.filter((_, at) => at % Math.ceil(ticks.length / (2 * most)) === 0);
  if (high <= low) return [low];
  if (log && high / low > 6) return logTicks(low, high, most);
  const step = Math.max(roundStep((high - low) / most), whole ? 1 : 0);
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, at) => Number(((first + at) * step).toPrecision(12)));
}

function logTicks(low, high, most) {
  const decades = Math.log10(high / low);
  const multiples = [[1, 2, 5], [1, 3], [1]].find((it) => it.length * decades <= most + 1) ?? [1];
  const ticks = [];
  const step = Math.ceil(decades / (most + 1));
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power += step) {
    ticks.push(...multiples.map((times) => times * 10 ** power));
  }
  return ticks.filter((tick) => tick >= low && tick <= high);
}

/** From 0 to a round value at or above `most`. */
export function fromZero(most) {
  const step = roundStep((most > 0 ? most : 1) / 5);
  return [0, Math.max(Math.ceil(most / step - 1e-9) * step, most > 0 ? 0 : 1)];
}
