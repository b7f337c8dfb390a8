// Lets a person choose moves. The menus come from the game's menu.py, so no rule is known here.

class Hand {
  #viewer;
  #panel = html("section.card", { id: "hand" });
  #state; // {version, seat, menu}, where the menu is null while others are to move
  #path = []; // the choices made so far towards a move
  #targets = new Map(); // a node of the board, and the choices on its cell
  #usesKeys = false;

  constructor(match, state) {
    this.#state = state;
    $("stage").after(this.#panel);
    document.body.classList.add("playing");
    $("speed").value = 2;
    this.#viewer = new Viewer(match, () => this.#draw());
    const { stage, playback } = this.#viewer;
    if (stage) stage.takesTap = (event) => this.#tap(event);
    addEventListener("pointerdown", () => (this.#usesKeys = false));
    addEventListener("keydown", (event) => this.#navigate(event), { capture: true });
    playback.seek(Infinity);
  }

  /** Shows the steps that are new, one after another. */
  update(packed, state) {
    const { match, playback } = this.#viewer;
    const known = match.steps.length;
    const wasWatching = playback.isPlaying || playback.step.index === known - 1;
    [this.#state, this.#path] = [state, []];
    match.load(packed);
    this.#viewer.update();
    if (wasWatching && playback.step.index < match.steps.length - 1) playback.play();
  }

  get #menu() {
    const { match, playback } = this.#viewer;
    return playback.step === match.steps.at(-1) ? (this.#path.at(-1)?.menu ?? this.#state.menu) : null;
  }

  #draw() {
    const { match, playback, stage } = this.#viewer;
    const menu = this.#menu;
    const isBehind = playback.step !== match.steps.at(-1);
    const idle = isBehind ? "Showing earlier moves" : (match.result?.headline ?? "Waiting for the bot…");
    const trail = menu && this.#path.map(({ label }) => html("span.soft", `${label} › `));
    const buttons = (menu?.choices ?? []).filter((choice) => !pointOf(choice));
    document.body.classList.toggle("playing", !match.result);
    // Back and Skip have a column of their own, so that no choice ever appears under a press meant for them.
    fill(
      this.#panel,
      html("p", { role: "status" }, trail, html("b", menu?.prompt ?? idle)),
      html("div", buttons.map((choice) => button(choice.label, () => this.#choose(choice)))),
      menu && this.#path.length > 0 && this.#aside("‹ Back", () => this.#goTo(this.#path.slice(0, -1)), "soft"),
      isBehind && this.#aside("Skip to now", () => playback.seek(Infinity)),
    );
    if (stage) this.#drawTargets(menu);
    this.#offerCards(menu && this.#state.menu);
    const first = [...this.#targets.keys(), ...this.#panel.querySelectorAll("button")][0];
    // Not "End the round" or a lone "Yes", lest one press too many should send it.
    const isSafe = this.#targets.size || buttons[0]?.menu || (this.#path.length && buttons.length > 1);
    if (this.#usesKeys && document.activeElement === document.body)
      this.#focus(isSafe ? first : this.#panel.firstChild);
  }

  /** Makes a button that is no choice. It leaves the focus on the prompt, where a second Enter chooses nothing. */
  #aside(label, action, classes) {
    const act = () => {
      action();
      if (this.#usesKeys) this.#focus(this.#panel.firstChild);
    };
    return button(label, act, classes);
  }

  #drawTargets(menu) {
    const { cellRadius } = this.#viewer.stage;
    const cells = Map.groupBy((menu?.choices ?? []).filter(pointOf), (choice) => `${pointOf(choice)}`);
    const ring = (classes, size, choices) => {
      const label = choices.map(({ label }) => label).join(", or ");
      const place = { cx: pointOf(choices[0])[0], cy: pointOf(choices[0])[1], r: size * cellRadius };
      return svg(`circle.${classes}`, { ...place, role: "button", "aria-label": label }, svg("title", label));
    };
    this.#targets = new Map([...cells.values()].map((choices) => [ring("target", 0.9, choices), choices]));
    const isTaken = (choice) => pointOf(choice) && !cells.has(`${pointOf(choice)}`);
    const chosen = menu ? this.#path.filter(isTaken).map((choice) => ring("taken", 1.15, [choice])) : [];
    for (const [node, choices] of this.#targets) onDeliberatePress(node, () => this.#chooseAmong(choices));
    // A chosen ring lies on top, so that a press on its rim is not one on a neighbour.
    fill($("targets"), [...this.#targets.keys()], chosen);
    this.#targets.keys().next().value?.setAttribute("tabindex", 0);
  }

  /** Makes a choice of each part of the person's card whose `data-choice` is that choice's label. */
  #offerCards(menu) {
    for (const card of $("seats").children[this.#state.seat].querySelectorAll("[data-choice]")) {
      const choice = menu?.choices.find(({ label }) => label === card.dataset.choice);
      card.classList.toggle("offered", Boolean(choice));
      onDeliberatePress(card, () => choice && this.#choose(choice, []));
    }
  }

  #choose(choice, path = this.#path) {
    if (choice.menu) return this.#goTo([...path, choice]);
    const body = JSON.stringify({ version: this.#state.version, move: choice.move });
    fetch("move", { method: "POST", body }).catch(complain);
    this.#state = { ...this.#state, menu: null };
    this.#goTo([]);
  }

  #chooseAmong(choices, path = this.#path) {
    const menu = { prompt: "Choose one", choices: choices.map((choice) => ({ ...choice, isButton: true })) };
    this.#choose(choices.length > 1 ? { label: "That cell", menu } : choices[0], path);
  }

  #goTo(path) {
    this.#path = path;
    if (this.#viewer.stage) this.#viewer.stage.pick(null);
    else this.#draw();
  }

  /** Takes a tap beside the targets. It drops the choice so far, and then takes another piece or shows its card. */
  #tap(event) {
    if (!pointer.isSingleTap(event)) return true;
    if (!this.#menu) return false;
    const { camera, cellRadius } = this.#viewer.stage;
    const [x, y] = camera.pointAt(event);
    const away = (choice) => Math.hypot(pointOf(choice)[0] - x, pointOf(choice)[1] - y);
    const pieces = this.#state.menu.choices.filter((choice) => choice.menu && pointOf(choice));
    const nearest = Math.min(cellRadius, ...pieces.map(away));
    const others = event.target.matches(".taken") ? [] : pieces.filter((choice) => away(choice) === nearest);
    if (others.length) this.#chooseAmong(others, []);
    else this.#path = [];
    return others.length > 0;
  }

  /** Handles the keys that move among the choices. */
  #navigate(event) {
    const { key, target } = event;
    const targets = [...this.#targets.keys()];
    this.#usesKeys ||= ["Tab", "Enter", "c", "t"].includes(key);
    if (target.closest("dialog") || hasModifier(event)) return;
    if (key === "Escape" && this.#path.length) this.#goTo(this.#path.slice(0, -1));
    else if (key === "c") this.#focus(this.#panel.querySelector("button"));
    else if (key === "t") this.#focus(targets[0]);
    else if (targets.includes(target) && key in ARROWS) this.#focus(nextTowards(ARROWS[key], target, targets));
    else return;
    event.preventDefault();
  }

  /** Gives a node the focus. Only one target at a time is a stop for Tab. */
  #focus(node) {
    if (!node) return;
    if (this.#targets.has(node)) {
      for (const target of this.#targets.keys()) target.setAttribute("tabindex", target === node ? 0 : -1);
      this.#viewer.stage.camera.reveal(node);
      this.#viewer.stage.read(node.ariaLabel, pointOf(this.#targets.get(node)[0]));
    } else if (!node.matches("button")) node.tabIndex = -1;
    node.focus({ preventScroll: true });
  }
}

const pointOf = ({ cell, isButton }) => (cell === null || isButton ? null : board?.locate(cell));

const button = (label, action, classes = "") => onDeliberatePress(html(`button.${classes}`, label), action);

/** Finds the nearest node in a direction. One straight ahead counts as nearer than one off to the side. */
function nextTowards([right, down], from, nodes) {
  const start = middleOf(from);
  const cost = (node) => {
    const [x, y] = [middleOf(node).x - start.x, middleOf(node).y - start.y];
    const ahead = x * right + y * down;
    return ahead > 1 ? ahead + 1.5 * Math.abs(x * down - y * right) : Infinity;
  };
  const costs = nodes.map(cost);
  return nodes[costs.findIndex((one) => one < Infinity && one === Math.min(...costs))];
}

function complain() {
  notify("judger play has stopped. Its terminal says why, and where the log is.");
}

async function follow() {
  let [hand, seen] = [null, 0];
  for (let isOver = false; !isOver; ) {
    const news = await fetch(`news?seen=${seen}`).then((answer) => answer.json(), complain);
    if (!news) return;
    if (news.version === seen) continue;
    const packed = await unpack(news.match);
    if (hand) hand.update(packed, news);
    else hand = new Hand(new Match(packed), news);
    [seen, isOver] = [news.version, packed.result !== null];
  }
}

follow();
