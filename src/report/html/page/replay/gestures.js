// Pointer and keyboard on the replay's canvas.

const PAN_PIXELS = 60;

/** Calls `pan`, `zoom`, `pick`, `undoPick` and `hover` on `player`, with positions in pixels. */
export function listenForPointer(canvas, player) {
  const pointers = new Map();
  let [travelled, hadFocus] = [0, false];
  const pixelOf = (event) => [event.offsetX, event.offsetY];

  canvas.addEventListener("pointerdown", (event) => {
    hadFocus = document.activeElement === canvas;
    canvas.setPointerCapture(event.pointerId);
    travelled = pointers.size > 0 ? Infinity : 0;
    pointers.set(event.pointerId, pixelOf(event));
  });
  canvas.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), pixelOf(event)];
    if (!from) return player.hover(to);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    const gapTo = (at) => Math.max(Math.hypot(at[0] - other[0], at[1] - other[1]), 1);
    pointers.set(event.pointerId, to);
    travelled += Math.hypot(to[0] - from[0], to[1] - from[1]);
    if (other) player.zoom(gapTo(to) / gapTo(from), other);
    else if (travelled > 3) player.pan(to[0] - from[0], to[1] - from[1]);
  });
  for (const end of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(end, (event) => pointers.delete(event.pointerId));
  }
  canvas.addEventListener("click", (event) => {
    if (event.detail === 1 && travelled <= 3) player.pick(pixelOf(event), { canTurn: hadFocus });
  });
  canvas.addEventListener("pointerleave", () => player.hover());
  canvas.addEventListener("dblclick", (event) => {
    player.undoPick();
    player.zoom(2.5, pixelOf(event));
  });
  // Until the canvas is clicked, the wheel scrolls the page past it.
  const wheel = (event) => {
    if (document.activeElement !== canvas && !event.ctrlKey) return;
    event.preventDefault();
    player.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.06 : 0.002)), pixelOf(event));
  };
  canvas.addEventListener("wheel", wheel, { passive: false });
}

export function listenForKeys(canvas, player) {
  const actions = {
    " ": () => player.playback.toggle(),
    ",": () => player.playback.step(-1),
    ".": () => player.playback.step(1),
    "+": () => player.zoom(1.5),
    "=": () => player.zoom(1.5),
    "-": () => player.zoom(1 / 1.5),
    0: () => player.fitAll(),
    ArrowLeft: () => player.pan(PAN_PIXELS, 0),
    ArrowRight: () => player.pan(-PAN_PIXELS, 0),
    ArrowUp: () => player.pan(0, PAN_PIXELS),
    ArrowDown: () => player.pan(0, -PAN_PIXELS),
    Enter: () =>
      player.pick([canvas.clientWidth / 2, canvas.clientHeight / 2], { within: Infinity }),
    Escape: () => player.dismiss(),
  };
  canvas.addEventListener("keydown", (event) => {
    if (!(event.key in actions) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  });
}
