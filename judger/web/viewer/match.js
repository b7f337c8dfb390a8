// Reads a match that payload.py packed.

const SETUP = -1; // the round of whatever comes before the first one

function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length); // Uint8Array.from is several times slower
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

async function unpack(base64) {
  const stream = new Response(fromBase64(base64)).body.pipeThrough(new DecompressionStream("gzip"));
  return parsePacked(await new Response(stream).text());
}

function parsePacked(text) {
  const [about, ...frames] = text.split("\n");
  return { ...JSON.parse(about), frames };
}

class Match {
  view; // whose eyes it is seen through: {seats, steps}, where null seats are everyone's at once
  #turns;
  #banks; // by seat and round

  constructor(packed) {
    this.load(packed);
  }

  /** Takes in a packed match. It may be called again, for a match that is still being played. */
  load({ views, frames, turns, ...about }) {
    Object.assign(this, about); // title, seed, map, bank, names, hasWords, result and notices
    this.winners = this.result?.winners ?? [this.result?.winner]; // a site keeps data files of format 3
    this.seats = range(this.names.length);
    const unpackStep = ([round, seat, caption, frame, message, refusal, repeats, sent, isFailure]) => {
      return { round, seat, caption, frame: frames[frame] ?? null, message, refusal, repeats, sent, isFailure };
    };
    this.views = views.map(({ seats, steps }) => ({
      seats,
      steps: steps.map((step, index) => unpackStep(step ?? views[0].steps[index])),
    }));
    this.#turns = new Map();
    for (const [round, seat, used, limit, prints, notes, marks, bank] of turns) {
      this.#turns.set(`${round} ${seat}`, { used, limit, prints, notes, marks, bank });
    }
    this.hasMarks = [...this.#turns.values()].some(({ marks }) => marks.length);
    this.lookThrough(this.views[0]);
    this.#banks = this.seats.map((seat) => {
      let left = this.bank ?? null;
      return this.rounds.map((round) => (left = this.turn(round, seat)?.bank ?? left));
    });
  }

  lookThrough(view) {
    this.view = view;
    this.rounds = [];
    this.steps = view.steps.map((step, index) => {
      if (this.rounds.at(-1)?.number !== step.round)
        this.rounds.push({ number: step.round, index: this.rounds.length, first: index });
      const round = this.rounds.at(-1);
      round.last = index;
      return { ...step, index, round };
    });
  }

  /** Returns the position after a step, or null if the game has shown none yet. */
  frame(index) {
    const text = this.steps[index]?.frame ?? null;
    try {
      return JSON.parse(text);
    } catch {
      return text; // an outside logic may send any
    }
  }

  changesPosition(step) {
    return step.frame !== (this.steps[step.index - 1]?.frame ?? null);
  }

  /** Says whether the view has what that seat wrote. */
  reads(seat) {
    return this.view.seats?.includes(seat) ?? true;
  }

  /** Returns one seat's time in one round, if it had any. */
  turn(round, seat) {
    return this.#turns.get(`${round.number} ${seat}`);
  }

  /** Returns the seconds in a seat's bank after a round, or null if the game has no banks. */
  bankAfter(round, seat) {
    return this.#banks[seat][round.index];
  }

  /** Returns one seat's prints, notes and marks in one round, if the view has them. */
  output(round, seat) {
    return this.reads(seat) ? this.turn(round, seat) : undefined;
  }

  isOver(step) {
    return step === this.steps.at(-1) && this.result !== null;
  }

  /** Lists the seats that did not end well, each with the step at which it went wrong. */
  failures() {
    return (this.result?.players ?? []).flatMap(({ verdict, detail }, seat) => {
      if (verdict === "OK") return [];
      const step = this.steps.find((step) => step.seat === seat && step.isFailure) ?? this.steps.at(-1);
      return [{ seat, step, verdict, detail: this.reads(seat) ? detail : "" }];
    });
  }
}
