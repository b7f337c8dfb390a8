// Runs playback: the buttons, the keys, the scrubber, and the address that links to a moment.

const STEP_MILLISECONDS = 700; // at 1×
const ADDRESS_DELAY = 150; // browsers limit how often a page may rewrite its address
const PAUSE_ICON = "M7.5 6h2v12h-2zM14.5 6h2v12h-2z";

const address = () => new URLSearchParams(location.hash.slice(1));

/** Returns the address with some parts changed. A null removes its part. */
function addressWith(changes) {
  const parts = Object.entries({ ...Object.fromEntries(address()), ...changes });
  return `#${new URLSearchParams(parts.filter(([, value]) => value !== null))}`;
}

const writeAddress = (changes) => history.replaceState(null, "", addressWith(changes));
const momentOf = ({ round, index }) => ({ round: round.number, action: index - round.first });

class Playback {
  step;
  #match;
  #show;
  #timer = null;
  #addressTimer = null;
  #playIcon = $("play").querySelector("path").getAttribute("d");

  /** Wires up the controls. `show(step, milliseconds)` draws a step, and animates it for that long. */
  constructor(match, show) {
    this.#match = match;
    this.#show = show;
    const buttons = {
      play: () => (this.isPlaying ? this.#pause() : this.play()),
      previous: () => this.seek(this.step.index - 1),
      next: () => this.seek(this.step.index + 1, this.#pace()),
      "previous-round": () => this.seek(match.steps[Math.max(0, this.step.index - 1)].round.first),
      "next-round": () => this.seek(this.step.round.last + 1),
      "next-refusal": () => this.#seekRefusal(),
      link: () => this.#copyLink(),
    };
    for (const [id, action] of Object.entries(buttons)) $(id).onclick = action;
    $("scrubber").oninput = ({ target }) => this.seek(target.valueAsNumber);
    this.keys = {
      " ": buttons.play,
      ArrowLeft: buttons.previous,
      ArrowRight: buttons.next,
      ArrowUp: buttons["previous-round"],
      ArrowDown: buttons["next-round"],
      Home: () => this.seek(0),
      End: () => this.seek(Infinity),
      r: buttons["next-refusal"],
      "+": () => changeSpeed(1),
      "=": () => changeSpeed(1),
      "-": () => changeSpeed(-1),
    };
  }

  /** Opens at the moment in the address, or else at `startRound`, or else at the first position. */
  begin(startRound) {
    addEventListener("hashchange", () => this.#followAddress(startRound));
    this.#followAddress(startRound);
  }

  /** Redraws the scrubber and the step, after the match's steps have changed. */
  update() {
    const last = this.#match.steps.length - 1;
    const ticks = new Set(this.#refused().map(({ index }) => `${((100 * index) / last).toFixed(1)}%`));
    fill(
      $("trouble"),
      [...ticks].map((x) => svg("rect", { x, width: 2, height: 7, rx: 1 })),
    );
    $("next-refusal").hidden = !ticks.size;
    $("scrubber").max = last;
    if (this.step) this.#go(this.step.index, 0);
  }

  get isPlaying() {
    return this.#timer !== null;
  }

  seek(index, milliseconds = 0) {
    this.#pause();
    this.#go(index, milliseconds);
  }

  #refused() {
    return this.#match.steps.filter((step) => step.refusal !== null);
  }

  #seekRefusal() {
    const refused = this.#refused();
    this.seek((refused.find(({ index }) => index > this.step.index) ?? refused[0] ?? this.step).index);
  }

  #go(index, milliseconds) {
    const { steps } = this.#match;
    this.step = steps[clamp(index, 0, steps.length - 1)];
    $("scrubber").value = this.step.index;
    $("scrubber").ariaValueText = roundName(this.step.round);
    this.#show(this.step, index === this.step.index ? milliseconds : 0);
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => writeAddress(momentOf(this.step)), ADDRESS_DELAY);
  }

  #pace() {
    return STEP_MILLISECONDS / $("speed").value;
  }

  play() {
    const { steps } = this.#match;
    clearTimeout(this.#timer);
    this.#go((this.step.index + 1) % steps.length, this.#pace());
    if (this.step === steps.at(-1)) return this.#pause();
    const isQuiet = board && !this.#match.changesPosition(this.step);
    this.#setTimer(setTimeout(() => this.play(), this.#pace() * (isQuiet ? 0.3 : 1.1)));
  }

  #pause() {
    clearTimeout(this.#timer);
    this.#setTimer(null);
  }

  #setTimer(timer) {
    this.#timer = timer;
    $("play").ariaPressed = timer !== null;
    $("play")
      .querySelector("path")
      .setAttribute("d", timer ? PAUSE_ICON : this.#playIcon);
  }

  #followAddress(startRound) {
    const { rounds, steps } = this.#match;
    const round = rounds.find(({ number }) => `${number}` === (address().get("round") ?? `${startRound}`));
    const action = parseInt(address().get("action")) || 0;
    if (round) this.seek(clamp(round.first + action, round.first, round.last));
    else this.seek(steps.findIndex(({ frame }) => frame !== null));
  }

  #copyLink() {
    writeAddress(momentOf(this.step));
    const confirm = () => {
      $("link").classList.add("copied");
      setTimeout(() => $("link").classList.remove("copied"), 1500);
    };
    const offer = () => prompt("The link to this moment:", location.href);
    if (navigator.clipboard) navigator.clipboard.writeText(location.href).then(confirm, offer);
    else offer(); // plain http has no clipboard
  }
}

function changeSpeed(change) {
  $("speed").selectedIndex = clamp($("speed").selectedIndex + change, 0, $("speed").length - 1);
}

function listenToKeys(actions) {
  // A control that was reached with Tab keeps its own keys. One that was merely clicked does not.
  let isByKeyboard = false;
  addEventListener("pointerdown", () => (isByKeyboard = false));
  addEventListener("keydown", (event) => {
    const { target } = event;
    const key = event.shiftKey && event.key in ARROWS ? `Shift+${event.key}` : event.key;
    const isForTarget =
      event.defaultPrevented ||
      target.closest("dialog") ||
      (key === " " && target.matches("button, select") && isByKeyboard) ||
      (/Up|Down|Home|End/.test(key) && target.matches("select, #output") && isByKeyboard);
    if (key === "Tab") isByKeyboard = true;
    if (isForTarget || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, key)) return;
    event.preventDefault();
    actions[key]();
  });
}
