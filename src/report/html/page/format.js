// Numbers as people read them, in the same forms as on the terminal.

export const grouped = (number) => number.toLocaleString("en-US", { maximumFractionDigits: 6 });

export const counted = (count, noun, plural = `${noun}s`) =>
  `${grouped(count)} ${count === 1 ? noun : plural}`;

/** Three significant figures, in the largest unit that leaves at least 1. Units step by 1,000. */
function scaled(number, units) {
  let [value, unit] = [number, 0];
  while (value >= 999.5 && unit + 1 < units.length) [value, unit] = [value / 1000, unit + 1];
  const decimals = unit === 0 ? 0 : Number(value < 9.995) + Number(value < 99.95);
  return value.toFixed(decimals) + units[unit];
}

export const duration = (nanoseconds) => scaled(nanoseconds, [" ns", " µs", " ms", " s"]);

export const magnitude = (number) => scaled(number, ["", " k", " M", " G"]);

/** For an axis: `2 ms` rather than `2.00 ms`. */
export const terse = (format) => (number) =>
  number === 0
    ? "0"
    : format(number)
        .replace(/(\.\d*?)0+\b/, "$1")
        .replace(/\.( |$)/, "$1");

export const secondsText = (seconds) => `${grouped(Number(seconds.toPrecision(3)))} s`;

export function raceTime(seconds) {
  const milliseconds = Math.round(seconds * 1000);
  const rest = ((milliseconds % 60000) / 1000).toFixed(3).padStart(6, "0");
  return `${Math.floor(milliseconds / 60000)}:${rest}`;
}

/** Only exactly none or all is shown as 0% or 100%. */
export function percent(part, whole) {
  const share = (100 * part) / whole;
  if (part === 0) return "0%";
  if (part >= whole) return "100%";
  if (share < 0.1) return "<0.1%";
  // Round ties to even, as the terminal does. `toFixed` would show 1/8 as 13%, not 12%.
  const decimals = Number(share < 10);
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return `${Math.min(share, 99).toLocaleString("en-US", { ...digits, roundingMode: "halfEven" })}%`;
}

/** `null` is a bound that is infinite. */
export function signedPercent(value) {
  if (value === null || value >= 1e5) return "+∞";
  return `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(Math.abs(value) >= 99.95 ? 0 : 1)}%`;
}

export const dotted = (...parts) => parts.flat().filter(Boolean).join(" · ");

/** A name as searches compare it. Upper case has one sigma, and `İ` loses its dot. */
export const folded = (name) => name.trim().toUpperCase().normalize("NFD").replaceAll("\u0307", "");

/** A member's number after a right-to-left name, which would draw it to the name's other side. */
export const NUMBER_AFTER_RTL = /(?<=[\p{sc=Arabic}\p{sc=Hebrew}]\p{M}*)(#\d+)/u;

/** The lines that a CSV cell holds. */
export const linesOf = (cell) =>
  cell?.split(" | ").map((line) => line.replaceAll("\\|", "|")) ?? [];

/** Two decimals or three figures, and as many more as it takes for unequal numbers to look it. */
export function roundedApart(numbers) {
  const count = new Set(numbers).size;
  for (let more = 0; ; more++) {
    const decimals = (number) => Math.max(2, 2 - Math.floor(Math.log10(number || 1))) + more;
    const texts = numbers.map((number) => number.toFixed(Math.min(decimals(number), 100)));
    if (more >= 15 || new Set(texts.map(Number)).size === count) return texts;
  }
}
