// Playback: the buttons, the keys, the scrubber, and the address that links to a moment.

const STEP_MILLISECONDS = 700; // at 1×
const ADDRESS_DELAY = 150; // browsers limit how often a page may rewrite its address
const PAUSE_ICON = "M7.5 6h2v12h-2zM14.5 6h2v12h-2z";

const address = () => new URLSearchParams(location.hash.slice(1));

class Playback {
  #match;
  #show;
  #step;
  #timer = null;
  #addressTimer = null;
  #playIcon = $("play").querySelector("path").getAttribute("d");

  /** `show(step, milliseconds)` draws a step, and animates it for that long. */
  constructor(match, show) {
    this.#match = match;
    this.#show = show;
  }

  /** Takes the keys and buttons, and opens at the moment in the address. */
  begin(moreKeys) {
    const { steps } = this.#match;
    const buttons = {
      play: () => (this.#timer ? this.#pause() : this.#play()),
      previous: () => this.seek(this.#step.index - 1),
      next: () => this.seek(this.#step.index + 1, this.#pace()),
      "previous-round": () => this.seek(steps[Math.max(0, this.#step.index - 1)].round.first),
      "next-round": () => this.seek(this.#step.round.last + 1),
      link: () => this.#copyLink(),
    };
    for (const [id, action] of Object.entries(buttons)) $(id).onclick = action;
    const refused = steps.filter((step) => step.refusal !== null);
    listenToKeys({
      " ": buttons.play,
      ArrowLeft: buttons.previous,
      ArrowRight: buttons.next,
      ArrowUp: buttons["previous-round"],
      ArrowDown: buttons["next-round"],
      Home: () => this.seek(0),
      End: () => this.seek(Infinity),
      r: () =>
        this.seek((refused.find(({ index }) => index > this.#step.index) ?? refused[0] ?? this.#step).index),
      "+": () => changeSpeed(1),
      "=": () => changeSpeed(1),
      "-": () => changeSpeed(-1),
      ...moreKeys,
    });
    $("scrubber").max = steps.length - 1;
    $("scrubber").oninput = ({ target }) => this.seek(target.valueAsNumber);
    const ticks = new Set(refused.map(({ index }) => `${((100 * index) / (steps.length - 1)).toFixed(1)}%`));
    fill(
      $("trouble"),
      [...ticks].map((x) => svg("rect", { x, width: 2, height: 7, rx: 1 })),
    );
    addEventListener("hashchange", () => this.#followAddress());
    this.#followAddress();
  }

  seek(index, milliseconds = 0) {
    this.#pause();
    this.#go(index, milliseconds);
  }

  #go(index, milliseconds) {
    const { steps } = this.#match;
    this.#step = steps[clamp(index, 0, steps.length - 1)];
    $("scrubber").value = this.#step.index;
    $("scrubber").ariaValueText = roundName(this.#step.round);
    this.#show(this.#step, index === this.#step.index ? milliseconds : 0);
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => this.#writeAddress(), ADDRESS_DELAY);
  }

  #pace() {
    return STEP_MILLISECONDS / $("speed").value;
  }

  #play() {
    const { steps } = this.#match;
    const before = this.#step;
    this.#go((before.index + 1) % steps.length, this.#pace());
    if (this.#step === steps.at(-1)) return this.#pause();
    const isQuiet = board && this.#step.frame === before.frame;
    this.#setTimer(setTimeout(() => this.#play(), this.#pace() * (isQuiet ? 0.3 : 1.1)));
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

  #followAddress() {
    const { rounds, steps } = this.#match;
    const round = rounds.find(({ number }) => String(number) === address().get("round"));
    if (round)
      this.seek(clamp(round.first + (parseInt(address().get("action")) || 0), round.first, round.last));
    else
      this.seek(
        Math.max(
          0,
          steps.findIndex(({ frame }) => frame !== null),
        ),
      );
  }

  #writeAddress() {
    const [{ round, index }, parts] = [this.#step, address()];
    parts.set("round", round.number);
    parts.set("action", index - round.first);
    history.replaceState(null, "", `#${parts}`);
  }

  #copyLink() {
    this.#writeAddress();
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
    const { key, target } = event;
    const isForTarget =
      target.closest("dialog") ||
      (key === " " && target.matches("button, select") && isByKeyboard) ||
      (/Up|Down|Home|End/.test(key) && target.matches("select, #output") && isByKeyboard);
    if (key === "Tab") isByKeyboard = true;
    if (isForTarget || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, key)) return;
    event.preventDefault();
    actions[key]();
  });
}
