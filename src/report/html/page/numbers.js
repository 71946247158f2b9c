// Sums and groups over lists that may be too long to spread into arguments.

export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const greatest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);

export const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const ascending = (values) => values.toSorted((a, b) => a - b);

export const distinct = (values) => [...new Set(values)];

export const pluck = (rows, key) => rows.map((row) => row[key]).filter((value) => value !== null);

export function median(values) {
  const sorted = ascending(values);
  return (sorted[sorted.length >> 1] + sorted[(sorted.length - 1) >> 1]) / 2;
}

/** Pairs of a key and its rows, in the order in which the keys first come. */
export const groupsOf = (rows, key) => [...Map.groupBy(rows, key)];

/** The index of the last of `sorted` that is at most `value`, or -1. */
export function lastUpTo(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
