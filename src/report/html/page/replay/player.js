import { fill, html, iconButton } from "../dom.js";
import { dotted, grouped } from "../format.js";
import { distinct, pluck } from "../numbers.js";
import { Camera } from "./camera.js";
import { viewOfViolation } from "./draw-violation.js";
import { EntityCard } from "./entity-card.js";
import { listenForKeys, listenForPointer } from "./gestures.js";
import { IncidentCard } from "./incident-card.js";
import { replayLegend } from "./legend.js";
import { MapNotice } from "./map-notice.js";
import { Painter } from "./painter.js";
import { Playback } from "./playback.js";
import { boxAround, Recording } from "./recording.js";
import { Scene } from "./scene.js";
import { entitySearch } from "./search.js";

const PICK_PIXELS = 14;

/** The replay: it lays out the picture, the cards and the controls, and keeps them in step. */
export class Player {
  canvas = html("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": "The world from above",
  });
  pointer = html("span", { class: "pointer note" });

  constructor(run) {
    const { replay, summary, violations, race } = run;
    this.run = run;
    this.recording = new Recording(replay, summary.tick_rate);
    this.camera = new Camera(this.recording);
    this.scene = new Scene(new Painter(this.canvas, this.camera), this.recording, violations);
    this.playback = new Playback(run, () => this.redraw());
    this.mapNotice = new MapNotice(this.recording);
    this.incidentCard = new IncidentCard(this, run);
    this.entityCard = new EntityCard(this, run);
    const legend = replayLegend(this.recording, violations.length > 0, this.scene.hidden, () =>
      this.redraw(),
    );
    const parts = [this.#stage(), this.playback.element, this.#inspector(), legend];
    this.element = html("div", { class: "card player" }, parts);

    listenForPointer(this.canvas, this);
    listenForKeys(this.canvas, this);
    addEventListener("themechange", () => this.redraw());

    // Open a quarter of the way in, since entities overlap at the start.
    const [first, last] = [replay.frames[0], replay.followed_to];
    this.playback.jump(Math.ceil(first + (last - first) / 4));
    this.#select(race.standings[0]?.vehicle ?? replay.entities[0]?.name);
    this.framedMap = this.recording.mapAt(this.playback.frame);
    // Fit the view to the track, which may be a tiny part of the world.
    const course = replay.backdrop.track.flat();
    if (course.length > 0) this.camera.fit(boxAround(course), 1.25);
    if (violations.length > 0) this.showViolation(violations[0]);
  }

  /** Brings the replay onto the screen, and gives it the keyboard. */
  reveal() {
    const fits = this.element.offsetHeight < innerHeight - 60;
    this.element.scrollIntoView({ block: fits ? "nearest" : "start" });
    this.canvas.focus({ preventScroll: true });
  }

  /** Selects an entity by name, and follows it. */
  showEntity(name) {
    const entity = this.recording.entityByName.get(name);
    if (entity && !entity.at(this.playback.frame)) this.playback.jump(entity.tracks[0].frames[0]);
    if (!this.incident?.entities.includes(entity?.id)) this.#closeIncident();
    this.entityCard.follow.checked = true;
    this.#select(name);
  }

  /** Goes to a violation's tick and place. */
  showViolation(violation) {
    const { involvedByRow, entityById, exhibits } = this.recording;
    const nothing = { entities: [], routes: [], checkpoints: [] };
    this.incident = {
      ...(involvedByRow.get(violation.row) ?? nothing),
      exhibits: exhibits[violation.row] ?? [],
      frame: violation.tick + 1,
    };
    const [places, narrowest] = viewOfViolation(this.recording, this.incident);
    if (places.length > 0) this.camera.fit(boxAround(places), 1.7, narrowest);
    this.framedMap = this.recording.mapAt(this.incident.frame);
    this.entityCard.follow.checked = false;
    this.incidentCard.showViolation(violation);
    this.playback.jump(this.incident.frame);
    this.#select(entityById.get(this.incident.entities[0])?.name);
  }

  /** Goes to a tick, and shows its work if it is one of the slowest. */
  showTick(tick) {
    const slow = this.run.timeline.slowest.find((it) => it.tick === tick);
    // A violation's close-up may show nothing in another tick.
    if (this.incident) this.framedMap = undefined;
    this.#closeIncident();
    if (slow) this.incidentCard.showSlowTick(slow);
    this.playback.jump(tick + 1);
  }

  /** Closes the card of a violation or a tick or, if there is none, that of the entity. */
  dismiss() {
    if (this.incidentCard.element.hidden) return this.deselect();
    this.#closeIncident();
    this.canvas.focus({ preventScroll: true });
  }

  deselect() {
    this.#select();
    this.canvas.focus({ preventScroll: true });
  }

  /** Selects what is at a pixel, or if it `canTurn` the next one there. Empty ground changes nothing. */
  pick(pixel, { within = PICK_PIXELS, canTurn = true }) {
    const { name, entity, follow } = this.entityCard;
    this.beforePick = { name, isFollowed: follow.checked };
    const under = this.scene.entityAt(pixel, within);
    if (!under) return;
    const stack = this.scene.stackOf(under);
    const next = stack[(stack.indexOf(entity) + 1) % stack.length];
    if (next === entity || (!canTurn && stack.includes(entity))) return;
    follow.checked = false;
    this.#select(next.name);
  }

  /** Takes back the last pick, unless nothing was selected before it. */
  undoPick() {
    const { name, isFollowed } = this.beforePick ?? {};
    if (name === undefined) return;
    this.entityCard.follow.checked = isFollowed;
    if (name !== this.entityCard.name) this.#select(name);
  }

  hover(pixel) {
    const under = pixel && this.scene.entityAt(pixel, PICK_PIXELS);
    const others = under ? this.scene.stackOf(under).length - 1 : 0;
    const name =
      under &&
      under.name + (others > 0 ? ` and ${this.recording.atLeast}${grouped(others)} more` : "");
    const place = pixel && this.camera.toWorld(pixel);
    const coordinates = place?.map((value, axis) => this.recording.coordinate(value, axis));
    this.canvas.style.cursor = under ? "pointer" : "";
    fill(this.pointer, dotted(name, coordinates?.join(", ")));
  }

  pan(x, y) {
    this.entityCard.follow.checked = false;
    this.camera.pan(x, y);
    this.redraw();
  }

  /** With no pixel to zoom `about`, the selected entity stays where it is, if it is in view. */
  zoom(factor, about) {
    const selected = this.scene.visible.find(({ entity }) => entity === this.entityCard.entity);
    this.camera.zoom(factor, about ?? (selected && this.camera.pixel(selected.x, selected.y)));
    this.redraw();
  }

  fitAll() {
    this.entityCard.follow.checked = false;
    this.camera.fit(this.camera.bounds);
    this.redraw();
  }

  redraw() {
    this.pending ??= requestAnimationFrame(() => {
      this.pending = undefined;
      this.#draw();
    });
  }

  #stage() {
    const zoom = html(
      "div",
      { class: "zoom" },
      iconButton("closer", "Zoom in", () => this.zoom(2)),
      iconButton("further", "Zoom out", () => this.zoom(0.5)),
      iconButton("fit", "Show all", () => this.fitAll()),
    );
    const parts = [this.canvas, this.mapNotice.element, zoom, this.pointer];
    const stage = html("div", { class: "stage" }, parts);
    new ResizeObserver(() => {
      const [width, height] = [stage.clientWidth || 1, stage.clientHeight || 1];
      Object.assign(this.camera, { width, height });
      this.#draw();
    }).observe(stage);
    return stage;
  }

  #inspector() {
    const { entities, isSampled } = this.recording;
    const names = distinct([...pluck(entities, "name"), ...this.entityCard.standings.keys()]);
    const search = entitySearch(names, isSampled, (name) => this.showEntity(name));
    const parts = [search, this.incidentCard.element, this.entityCard.element];
    const keydown = ({ key, target }) =>
      key === "Escape" && !search.contains(target) && this.dismiss();
    return html("aside", { class: "inspector", keydown }, parts);
  }

  #select(name) {
    this.entityCard.show(name);
    this.redraw();
  }

  #closeIncident() {
    this.incident = undefined;
    this.incidentCard.element.hidden = true;
    this.redraw();
  }

  #draw() {
    const { frame } = this.playback;
    const selected = this.entityCard.entity?.at(frame);
    const map = this.recording.mapAt(frame);
    if (selected && this.entityCard.follow.checked) this.camera.centre = [selected.x, selected.y];
    else if (map !== this.framedMap)
      this.camera.fit(this.recording.boundsAt(frame) ?? this.camera.bounds);
    this.framedMap = map;
    this.mapNotice.update(frame);
    this.scene.draw(frame, selected, this.incident);
    this.entityCard.update(frame);
  }
}
