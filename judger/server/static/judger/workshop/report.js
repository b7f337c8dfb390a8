// Says how the latest practice game or submission went, and opens the game's replay.

import { $, changeWatcher, element, write } from "./dom.js";

const STEPS = { waiting: "Waiting for its turn…", building: "Building…", playing: "Playing…" };

export function showPane(name) {
  for (const tab of $("panes").querySelectorAll("[data-pane]")) {
    tab.ariaCurrent = tab.dataset.pane === name;
    $(tab.dataset.pane).hidden = tab.dataset.pane !== name;
  }
  $("enlarge").hidden = name !== "game" || $("replay").hidden || !document.fullscreenEnabled;
}

export class Report {
  #draft;
  #editor;
  #subject = "practice"; // or "version", or null while words of our own are shown
  #editsWhenAsked = null; // a failure moves the cursor only if nothing has been typed since
  #hasStoppedReplay = false;
  #reportChanged = changeWatcher();
  #seedChanged = changeWatcher();
  #replayChanged = changeWatcher();

  constructor(draft, editor) {
    [this.#draft, this.#editor] = [draft, editor];
  }

  /** Returns how soon to ask the server again, in milliseconds, or null if nothing is under way. */
  get pause() {
    const { practice, version } = this.#draft.state ?? {};
    return practice?.state in STEPS ? 200 : this.#subject === "version" && version?.state === "waiting" ? 700 : null;
  }

  say(words, kind = "") {
    this.#subject = null;
    this.#reportChanged();
    this.#fill(words, kind);
  }

  /** Stops the last game's replay, which on a slow laptop would hold up the next. */
  stopReplay() {
    const play = $("replay").contentDocument?.getElementById("play");
    if (play?.ariaPressed !== "true") return;
    play.click();
    this.#hasStoppedReplay = true;
  }

  follow(subject, edits) {
    [this.#subject, this.#editsWhenAsked] = [subject, edits];
    this.update();
  }

  update() {
    const { practice, version } = this.#draft.state;
    if (practice?.replay && this.#replayChanged(practice.replay)) this.#openReplay(practice);
    $("replay").classList.toggle("stale", !practice?.replay);
    const told = { practice, version }[this.#subject];
    if (!told || !this.#reportChanged(this.#subject, told.id, told.state)) return;
    if (told === practice) this.#fill(...this.#ofPractice(told), told);
    else this.#fill(...this.#ofVersion(told), told);
    if (told.toMend && this.#editsWhenAsked === this.#draft.edits) this.#editor.goTo(told.toMend);
  }

  #ofPractice({ state, result, problem }) {
    if (state in STEPS) return [STEPS[state], "busy"];
    return problem ? [problem, "bad"] : [result, ""];
  }

  #ofVersion({ number, state, problem, isActive }) {
    if (state === "waiting") return [`v${number} is stored, and is being tried in a game…`, "busy"];
    if (state === "failed") return [`v${number} failed, and has replaced nothing. ${problem}`, "bad"];
    if (state === "held") return [`The server could not try v${number}. Tell the organiser. ${problem}`, "bad"];
    if (state === "same") return [problem, "good"];
    return [`v${number} passed its trial${isActive ? ", and now plays on the ladder." : "."}`, "good"];
  }

  #fill(words, kind, { output = "", places = [], toMend = null, seed = "", replay = false } = {}) {
    write($("verdict"), words, kind);
    write($("seed"), replay ? `Seed ${seed}` : "");
    $("to-leaderboard").hidden = kind !== "good";
    const letters = Array.from(output); // the server counts in code points
    const text = (from, to) => letters.slice(from, to).join("");
    const parts = places.flatMap((place, index) => [
      text(places[index - 1]?.end ?? 0, place.start),
      this.#link(place, text(place.start, place.end)),
    ]);
    $("output").replaceChildren(...parts, text(places.at(-1)?.end ?? 0));
    $("output").hidden = !output;
    const first = $("output").children[places.findIndex(({ start }) => start === toMend?.start)];
    $("output").scrollTop = first ? first.offsetTop - 40 : 0;
    $("to-mend").replaceChildren(toMend ? this.#link(toMend, `Go to line ${toMend.line} of ${toMend.file}`) : "");
    this.#editor.flag(toMend, words);
  }

  #link(place, words) {
    const onclick = (event) => {
      event.preventDefault();
      this.#editor.goTo(place);
      this.#editor.focus();
    };
    return element("a", { href: `#${encodeURI(place.file)}`, onclick }, words);
  }

  /** A game with the same seed opens at the moment that the reader had paused at. */
  #openReplay({ replay, seed }) {
    const { location, document } = $("replay").contentWindow;
    const address = new URL(replay, window.location);
    const [play, scrubber] = ["play", "scrubber"].map((id) => document.getElementById(id));
    const isPaused = play?.ariaPressed === "false" && scrubber.value !== scrubber.max;
    if (!this.#seedChanged(seed) && isPaused && !this.#hasStoppedReplay) address.hash = location.hash;
    this.#hasStoppedReplay = false;
    $("no-game").hidden = true;
    $("replay").hidden = false;
    showPane("game");
    location.replace(address); // so that going back leaves the workshop
  }
}
