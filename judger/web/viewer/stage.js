// Shows a game's board: its ground, its pieces, the selected one, the bots' marks and the effects of a step.

let board = null; // stays null for a game that brings none

/** Called by a game's board.js (docs/viewer.md). Only `scene` and `draw` are needed. */
function registerBoard(members) {
  const nothing = () => null;
  const optional = { locate: nothing, animate: nothing, inspect: nothing, player: nothing, legend: () => [] };
  board = { ...optional, charts: [], ...members };
}

const UPRIGHT = matchMedia("(max-width: 560px), (max-width: 820px) and (min-height: 501px)"); // as in viewer.css
const CALM = matchMedia("(prefers-reduced-motion: reduce)");
const FINGER_PIXELS = 22; // how far a tap may miss

class Stage {
  #match;
  #onShow;
  #scene;
  #step;
  #picked = null;
  #marks = [];
  takesTap = () => false; // play by hand has the first say
  camera = new Camera($("board"), () => drawMarks(this.#marks, this.#scene, this.camera.pixel));

  /** `onShow()` is called after each drawing. */
  constructor(match, onShow) {
    this.#match = match;
    this.#onShow = onShow;
    this.#build();
    UPRIGHT.addEventListener("change", () => {
      this.#build();
      this.show(this.#step);
    });
    for (const type of ["pointermove", "pointerdown"]) $("board").addEventListener(type, (e) => this.#read(e));
    // Not "click", which is lost when playback redraws a piece between the press and the release.
    $("board").addEventListener("pointerup", (event) => {
      if (!this.camera.wasDragged && !this.takesTap(event)) this.#tap(event);
    });
    $("board").addEventListener("keydown", ({ key, target }) => {
      if (key === "Enter" && target === $("board")) this.#pickNext(1);
    });
    $("unpick").onclick = () => this.pick(null);
    $("show-marks").onclick = () => {
      $("show-marks").ariaPressed = $("show-marks").ariaPressed !== "true";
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
    this.camera.frame(this.#scene.viewBox);
  }

  /** With no `milliseconds`, only the traces that the step leaves are drawn. */
  show(step, milliseconds = 0) {
    const match = this.#match;
    this.#step = step;
    // They would run on after their nodes are gone, and pile up under a held key.
    for (const animation of document.getAnimations()) animation.cancel();
    const [before, after] = [match.frame(step.index - 1), match.frame(step.index)];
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

  /** Names the cell under the pointer, with all that the bots wrote on it. */
  #read(event) {
    const [x, y] = this.camera.pointAt(event);
    const marked = this.#marks.find(({ point }) => Math.hypot(point[0] - x, point[1] - y) < this.cellRadius);
    const name = event.target.closest("[data-cell]")?.dataset.cell;
    $("cell").value = [name, ...labelsOf(marked?.marks ?? [])].filter(Boolean).join(" · ");
  }
}

const pickable = () => [...$("pieces").querySelectorAll("[data-pick]")];

/** Of the nodes that a click hit or a finger was near, the one whose middle is nearest. */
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
