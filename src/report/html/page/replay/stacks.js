// Movers that are on one spot, and so are drawn as one.

/** Markers nearer than this hide each other. */
const STACK_PIXELS = 2.5;
/** Among more movers than this, many are that near by chance, so only one true position counts. */
const FEW_MOVERS = 200;

/** Groups of two or more of `movers`, the largest first. Positions are multiples of `unit`. */
export function stacksOf(movers, camera, unit) {
  const hidden = STACK_PIXELS / camera.scale;
  const reach = movers.length > FEW_MOVERS ? Math.min(hidden, unit) : hidden;
  const [byCell, around] = [new Map(), [0, -1, 1]];
  for (const mover of movers) {
    const [column, row] = [mover.x, mover.y].map((value) => Math.floor(value / reach));
    const cells = around.flatMap((x) => around.map((y) => `${column + x} ${row + y}`));
    const isNear = ({ x, y }) => Math.max(Math.abs(x - mover.x), Math.abs(y - mover.y)) <= reach;
    const stack = cells.map((cell) => byCell.get(cell)).find((it) => it && isNear(it[0]));
    if (stack) stack.push(mover);
    else byCell.set(cells[0], [mover]);
  }
  return [...byCell.values()].filter((it) => it.length > 1).sort((a, b) => b.length - a.length);
}
