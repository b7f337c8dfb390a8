// Shows a game's board: its ground, its pieces, the selected one, the bots' marks and the effects of a step.

let board = null; // stays null for a game that brings none

/** Takes the board from a game's board.js (docs/viewer.md). Only `scene` and `draw` are needed. */
function registerBoard(members) {
  const nothing = () => null;
  const optional = { locate: nothing, animate: nothing, inspect: nothing, player: nothing, legend: () => [] };
  const ofGrid = { resizes: nothing, nameAt: nothing }; // see grid.js
  board = { ...optional, ...ofGrid, charts: [], ...members };
}

const UPRIGHT = matchMedia("(max-width: 560px), (max-width: 820px) and (min-height: 501px)"); // as in viewer.css
const CALM = matchMedia("(prefers-reduced-motion: reduce)");

class Stage {
  #match;
  #onShow;
  #scene;
  #step;
  #picked = null;
  #marks = [];
  #opened = null; // the marked cell whose whole labels a finger has asked for
  takesTap = () => false; // play by hand has the first say
  camera = new Camera($("board"), () => drawMarks(this.#marks, this.#scene, this.camera.pixel));

  /** Builds the board. `onShow()` is called after each drawing. */
  constructor(match, onShow) {
    this.#match = match;
    this.#onShow = onShow;
    this.#build();
    UPRIGHT.addEventListener("change", () => {
      this.#build();
      this.show(this.#step);
    });
    $("board").addEventListener("pointermove", (event) => event.pointerType !== "touch" && this.#readPointer(event));
    $("board").addEventListener("pointerleave", (event) => event.pointerType !== "touch" && this.#clearReading());
    // Not "click", which is lost when playback redraws a piece between the press and the release.
    $("board").addEventListener("pointerup", (event) => this.#readFinger(event), { capture: true });
    $("board").addEventListener("pointerup", (event) => {
      if (pointer.isTap(event) && !event.defaultPrevented && !this.takesTap(event)) this.#tap(event);
    });
    $("board").addEventListener("keydown", ({ key, target }) => {
      if (key === "Enter" && target === $("board")) this.#pickNext(1);
    });
    $("unpick").onclick = () => this.pick(null);
    $("show-marks").onclick = () => {
      $("show-marks").ariaPressed = $("show-marks").ariaPressed !== "true";
      this.#clearReading();
      this.show(this.#step);
    };
    const legend = board.legend().map(legendRow);
    fill($("legend"), legend.length > 0 && [html("h3", "Legend"), html("dl", legend)]);
  }

  get keys() {
    const picking = { u: () => this.#pickNext(1), U: () => this.#pickNext(-1), Escape: $("unpick").onclick };
    return { m: $("show-marks").onclick, ...picking, ...this.camera.keys };
  }

  get cellRadius() {
    return this.#scene.cellRadius;
  }

  #build() {
    this.#scene = { cellRadius: 20, ...board.scene(UPRIGHT.matches) };
    const layers = ["stains", "pieces", "marks", "effects", "targets"].map((id) => svg("g", { id }));
    fill($("board"), this.#scene.ground, layers);
    this.camera.frame(this.#scene.viewBox, this.#scene.maxZoom);
  }

  /** Draws a step, and animates it. With no `milliseconds`, only the traces that it leaves are drawn. */
  show(step, milliseconds = 0) {
    const match = this.#match;
    if (step !== this.#step) this.#clearReading();
    this.#step = step;
    // They would run on after their nodes are gone, and pile up under a held key.
    for (const animation of document.getAnimations()) animation.cancel();
    const [before, after] = [match.frame(step.index - 1), match.frame(step.index)];
    if (isPresent(after) && board.resizes(after)) this.#build();
    fill($("pieces"), isPresent(after) && board.draw(after, this.#picked));
    this.#showCard(after && this.#picked !== null && board.inspect(after, this.#picked));
    $("show-marks").hidden = !match.hasMarks;
    this.#marks = $("show-marks").ariaPressed === "true" ? marksByCell(match, step.round) : [];
    drawMarks(this.#marks, this.#scene, this.camera.pixel);
    fill($("stains"));
    fill($("effects"));
    if (before && after && match.changesPosition(step))
      board.animate(before, after, step, effects(CALM.matches ? 0 : milliseconds));
    this.#onShow();
  }

  pick(picked) {
    this.#picked = picked;
    if (picked !== null) this.#clearReading(); // on a phone, it would cover the piece's card
    this.show(this.#step);
    if (this.#pickedNode()) this.camera.reveal(this.#pickedNode());
    $("inspector").scrollIntoView({ block: "nearest" });
  }

  /** Selects the nearest piece. If that one is selected already, then the other on its cell, or none. */
  #tap(event) {
    const nearest = nearestTo(event, pickable());
    const isPicked = (node) => node === this.#pickedNode();
    const sharesCell = (node) => !isPicked(node) && node.dataset.cell && node.dataset.cell === nearest.dataset.cell;
    this.pick((isPicked(nearest) && nearest ? pickable().find(sharesCell) : nearest)?.dataset.pick ?? null);
  }

  #pickNext(way) {
    const keys = pickable().map(({ dataset }) => dataset.pick);
    const index = keys.includes(this.#picked) ? keys.indexOf(this.#picked) + way : Math.min(way, 0);
    this.pick(keys.at(index % keys.length) ?? null);
  }

  #pickedNode() {
    return pickable().find(({ dataset }) => dataset.pick === this.#picked);
  }

  #showCard(details) {
    const [card, piece] = [$("inspector"), details && this.#pickedNode()];
    fill($("details"), details);
    card.hidden = !details;
    card.classList.remove("aside");
    if (piece) card.classList.toggle("aside", overlap(card.getBoundingClientRect(), piece.getBoundingClientRect()));
  }

  /** Writes out a cell's name, with the whole labels of the marks at that point. */
  read(name, point) {
    const labels = labelsOf(this.#markedAt(point)?.marks ?? []);
    $("cell").value = [name, ...labels].filter(Boolean).join(" · ");
  }

  #clearReading() {
    [$("cell").value, this.#opened] = ["", null];
  }

  #markedAt([x, y]) {
    const away = ({ point }) => Math.hypot(point[0] - x, point[1] - y);
    return this.#marks.filter((cell) => away(cell) < this.cellRadius).sort((a, b) => away(a) - away(b))[0];
  }

  #readPointer(event) {
    this.read(this.#nameAt(event), this.camera.pointAt(event));
  }

  /** A finger cannot hover, so its first tap on a shortened label, or on that label's cell, only shows it whole. */
  #readFinger(event) {
    if (event.pointerType !== "touch" || !pointer.isTap(event)) return;
    const touched = [labelledAt(event, this.#marks), this.#markedAt(this.camera.pointAt(event))];
    const shortened = touched.filter((cell) => cell && isShortened(cell.marks));
    if (shortened.some(({ point }) => `${point}` === this.#opened)) return;
    this.#clearReading();
    if (shortened.length) {
      const [{ point, marks }] = shortened;
      this.read(cellName(marks[0].cell), point);
      this.#opened = `${point}`;
      event.preventDefault();
    } else $("cell").value = this.#nameAt(event) ?? "";
  }

  #nameAt(event) {
    return board.nameAt(this.camera.pointAt(event)) ?? cellNameAt(event);
  }
}

const cellNameAt = ({ x, y }) =>
  document.elementsFromPoint(x, y).map((node) => node.closest("[data-cell]")?.dataset.cell).find(Boolean);

const pickable = () => [...$("pieces").querySelectorAll("[data-pick]")];

/** Finds the nearest of the nodes that a click hit or a finger was near. */
function nearestTo(event, nodes) {
  const hit = document.elementsFromPoint(event.x, event.y);
  const reach = event.pointerType === "touch" ? FINGER_PIXELS : 0;
  const away = (node) => gap(event, middleOf(node));
  const near = nodes.filter((node) => hit.some((part) => node.contains(part)) || away(node) < reach);
  return near.sort((a, b) => away(a) - away(b))[0];
}

const legendRow = ([art, meaning]) => [
  html("dt", typeof art === "string" ? html("b", art) : svg("svg", { viewBox: "-24 -24 48 48" }, art)),
  html("dd", meaning),
];
