// Keeps a game's own player.html, which runs in a sandboxed frame, at the viewer's moment.

/** The player is sent {frames, names, frame} for each new view, and then {frame}, an index into `frames`. */
class OwnPlayer {
  #match;
  #step;
  #told = null; // the steps whose frames it has
  #indices = []; // by step

  constructor(match) {
    this.#match = match;
    $("own-player").onload = () => {
      this.#told = null;
      if (this.#step) this.show(this.#step);
    };
    // After a click in the player, the keys still work the viewer.
    addEventListener("blur", () => setTimeout(() => $("own-player").blur()));
  }

  show(step) {
    const match = this.#match;
    const news = {};
    if (this.#told !== match.steps) {
      Object.assign(news, { frames: [], names: match.names });
      const index = (one) => (match.changesPosition(one) ? news.frames.push(one.frame) : news.frames.length) - 1;
      this.#indices = match.steps.map(index);
    }
    [this.#step, this.#told] = [step, match.steps];
    $("own-player").contentWindow.postMessage({ ...news, frame: this.#indices[step.index] }, "*");
  }
}
