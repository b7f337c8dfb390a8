// Shows a game's board: its ground, its pieces, the bots' marks and the effects of a step.

let board = null; // stays null for an outside logic

/** Called by a game's board.js (docs/viewer.md). */
function registerBoard(gameBoard) {
  board = gameBoard;
}

const NARROW = matchMedia("(max-width: 820px)");
const CALM = matchMedia("(prefers-reduced-motion: reduce)");

class Stage {
  #match;
  #scene;
  #step;
  #picked = null;
  #showsMarks = true;
  #camera = new Camera($("board"));

  constructor(match) {
    this.#match = match;
    this.#build();
    NARROW.addEventListener("change", () => {
      this.#build();
      this.show(this.#step);
    });
    $("board").addEventListener("pointerover", ({ target }) => {
      $("cell").value = target.closest("[data-cell]")?.dataset.cell ?? "";
    });
    // Not "click", which is lost when playback redraws a piece between the press and the release.
    $("board").addEventListener("pointerup", ({ target }) => {
      const picked = target.closest("[data-pick]")?.dataset.pick ?? null;
      if (!this.#camera.wasDragged) this.pick(picked === this.#picked ? null : picked);
    });
    fill($("legend"), html("h3", "Legend"), html("dl", board.legend().map(legendRow)));
  }

  #build() {
    this.#scene = board.scene(NARROW.matches);
    const layers = ["stains", "pieces", "marks", "effects"].map((id) => svg("g", { id }));
    fill($("board"), this.#scene.ground, layers);
    this.#camera.frame(this.#scene.viewBox);
  }

  /** With no `milliseconds`, only the traces that the step leaves are drawn. */
  show(step, milliseconds = 0) {
    this.#step = step;
    // They would run on after their nodes are gone, and pile up under a held key.
    for (const animation of document.getAnimations()) animation.cancel();
    const [before, after] = [this.#match.frame(step.index - 1), this.#match.frame(step.index)];
    const details = after && this.#picked !== null && board.inspect(after, this.#picked);
    fill($("inspector"), details).hidden = !details;
    fill($("pieces"), after && board.draw(after, this.#picked));
    fill($("marks"), this.#showsMarks && this.#match.seats.map((seat) => this.#marks(seat)));
    fill($("stains"));
    fill($("effects"));
    if (before && step.frame !== this.#match.steps[step.index - 1].frame) {
      board.animate(before, after, step, effects(CALM.matches ? 0 : milliseconds));
    }
  }

  pick(picked) {
    this.#picked = picked;
    this.show(this.#step);
  }

  toggleMarks() {
    this.#showsMarks = !this.#showsMarks;
    this.show(this.#step);
  }

  #marks(seat) {
    const radius = this.#scene.cellRadius;
    return this.#match.turn(this.#step.round, seat)?.marks.map(([cell, label, colour]) => {
      const point = board.locate(cell);
      if (!point) return null;
      const text = svg(
        "text.outlined",
        { y: -0.55 * radius },
        label.length > 24 ? `${label.slice(0, 23)}…` : label,
      );
      const mark = svg(
        `g.mark.${seatClass(seat)}`,
        { "font-size": 7 + radius / 5 },
        svg("circle", { r: radius }),
        text,
      );
      if (isColour(colour)) mark.style.color = colour;
      return at(point, mark);
    });
  }
}

const legendRow = ([art, meaning]) => [
  html("dt", svg("svg", { viewBox: "-24 -24 48 48", width: 40, height: 40, display: "block" }, art)),
  html("dd", meaning),
];

const isColour = (text) => /^(#?\w+|(rgb|hsl)a?\([\w\s.,%/-]+\))$/i.test(text) && CSS.supports("color", text);

/** What a board animates with. `from` and `to` are fractions of the step's time. */
function effects(milliseconds) {
  function play(node, keyframes, from = 0, to = 1, easing = "ease-in-out") {
    const timing = { delay: from * milliseconds, duration: (to - from) * milliseconds, easing };
    if (milliseconds)
      node?.animate(keyframes, { ...timing, fill: node.matches(".passing") ? "none" : "backwards" });
  }
  function leave(layer, node, from = 0) {
    layer.append(node);
    play(node, { opacity: [0, 1] }, from, Math.min(1, from + 0.2));
  }
  return {
    play,
    piece: (key) => $("pieces").querySelector(`[data-piece="${key}"]`),
    // These fade in and stay until the next step: a trace over the pieces, and a stain under them.
    trace: (node, from) => leave($("effects"), node, from),
    stain: (node, from) => leave($("stains"), node, from),
    /** Is seen only while its keyframes run. */
    flash(point, node, keyframes, ...timing) {
      if (!milliseconds) return;
      const passing = svg("g.passing", node);
      $("effects").append(at(point, passing));
      play(passing, { opacity: [1, 1], ...keyframes }, ...timing);
    },
  };
}

/** The transform that takes something drawn at `home` to `point`. */
const shift = (home, point) => `translate(${point[0] - home[0]}px, ${point[1] - home[1]}px)`;
