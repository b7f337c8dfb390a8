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
    $("board").addEventListener("click", ({ target }) => {
      const picked = target.closest("[data-pick]")?.dataset.pick ?? null;
      if (!this.#camera.wasDragged) this.pick(picked === this.#picked ? null : picked);
    });
    fill($("legend"), html("h3", "Legend"), html("dl", board.legend().map(legendRow)));
  }

  #build() {
    this.#scene = board.scene(NARROW.matches);
    const layers = ["pieces", "marks", "effects"].map((id) => svg("g", { id }));
    fill($("board"), this.#scene.ground, layers);
    this.#camera.frame(this.#scene.viewBox);
  }

  /** With no `milliseconds`, only the traces that the step leaves are drawn. */
  show(step, milliseconds = 0) {
    this.#step = step;
    const [before, after] = [this.#match.frame(step.index - 1), this.#match.frame(step.index)];
    const details = after && this.#picked !== null && board.inspect(after, this.#picked);
    fill($("inspector"), details).hidden = !details;
    fill($("pieces"), after && board.draw(after, this.#picked));
    fill($("marks"), this.#showsMarks && this.#match.seats.map((seat) => this.#marks(seat)));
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
      const text = svg("text.outlined", { y: -0.8 * radius }, label.length > 24 ? `${label.slice(0, 23)}…` : label);
      const mark = svg(`g.mark.${seatClass(seat)}`, { "font-size": 7 + radius / 5 }, svg("circle", { r: radius }), text);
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
    if (milliseconds) node?.animate(keyframes, { ...timing, fill: node.matches(".passing") ? "none" : "backwards" });
  }
  return {
    play,
    piece: (key) => $("pieces").querySelector(`[data-piece="${key}"]`),
    /** Fades in, and stays until the next step. */
    trace(node, from = 0) {
      $("effects").append(node);
      play(node, { opacity: [0, 1] }, from, Math.min(1, from + 0.2));
    },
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
