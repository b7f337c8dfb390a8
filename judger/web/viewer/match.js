// A match, as payload.py packed it.

const SETUP = -1; // the round of whatever comes before the first one

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return new Match(await new Response(stream).json());
}

class Match {
  #frames;
  #turns = new Map();

  constructor({ steps, frames, turns, ...facts }) {
    Object.assign(this, facts); // title, isPublic, seed, names, result and notices
    this.#frames = frames;
    this.seats = range(this.names.length);
    this.rounds = [];
    this.steps = steps.map(([number, seat, caption, frame, message, refusal, repeats, sent], index) => {
      if (this.rounds.at(-1)?.number !== number)
        this.rounds.push({ number, index: this.rounds.length, first: index });
      const round = this.rounds.at(-1);
      round.last = index;
      return { index, round, seat, caption, frame, message, refusal, repeats, sent };
    });
    for (const [round, seat, used, limit, prints, notes, marks] of turns) {
      this.#turns.set(`${round} ${seat}`, { used, limit, prints, notes, marks });
    }
  }

  /** The position after a step, or null if the game has shown none yet. */
  frame(index) {
    const text = this.#frames[this.steps[index]?.frame];
    return text ? JSON.parse(text) : null;
  }

  /** One seat's time and output in one round, if it had any. */
  turn(round, seat) {
    return this.#turns.get(`${round.number} ${seat}`);
  }

  isOver(step) {
    return step === this.steps.at(-1) && this.result !== null;
  }
}
