// The text around the board: the moment, the players, the round's actions and the bots' output.

const LISTED = 60; // steps on each side of the current one, since a round may hold thousands

const roundName = (round) => (round.number === SETUP ? "Setup" : `Round ${round.number}`);
const badge = (seat) => html(`span.badge.${seatClass(seat)}`, { title: `Seat ${seat}` }, seat);

class Panels {
  #match;
  #outputShown = null;

  constructor(match, seek) {
    this.#match = match;
    $("actions").onpointerup = ({ target }) => {
      const row = target.closest("[data-step]");
      if (row && getSelection().isCollapsed) seek(Number(row.dataset.step));
    };
  }

  show(step) {
    const match = this.#match;
    const frame = board && match.frame(step.index);
    fill(
      $("round"),
      roundName(step.round),
      step.round.number !== SETUP && html("small", ` of ${match.rounds.at(-1).number}`),
    );
    fill($("caption"), step.seat !== null && this.#name(step.seat), words(step));
    fill(
      $("seats"),
      match.seats.map((seat) => this.#player(seat, step, frame)),
    );
    this.#showActions(step);
    this.#showOutput(step);
  }

  #name(seat) {
    return html(`span.name.${seatClass(seat)}`, this.#match.names[seat]);
  }

  #player(seat, step, frame) {
    const match = this.#match;
    const turn = match.turn(step.round, seat);
    const outcome = match.isOver(step) && match.result.players[seat];
    const clock =
      turn?.used > 0 && duration(turn.used) + (turn.limit ? ` of ${+turn.limit.toFixed(2)} s` : "");
    const heading = html(
      "h2",
      badge(seat),
      this.#name(seat),
      outcome && match.result.winner === seat && html("span.tag.winner", "★ Winner"),
      outcome && outcome.verdict !== "OK" && html("span.tag.bad", outcome.verdict),
      html("span.clock", outcome ? `score ${outcome.score}` : clock),
    );
    const acting = step.seat === seat ? "acting" : "";
    return html(`div.card.player.${seatClass(seat)}.${acting}`, heading, frame && board.player(frame, seat));
  }

  #showActions(current) {
    const { steps } = this.#match;
    const { first, last } = board ? current.round : { first: 0, last: steps.length - 1 };
    const [from, to] = [Math.max(first, current.index - LISTED), Math.min(last, current.index + LISTED)];
    const more = (count, index) => count > 0 && html("li.soft", { "data-step": index }, `${count} more…`);
    const rows = steps.slice(from, to + 1).map((step) => actionRow(step, step === current));
    fill($("actions-title"), board ? `${roundName(current.round)}: actions` : "Messages");
    const list = fill($("actions"), more(from - first, from - 1), rows, more(last - to, to + 1));
    const row = rows[current.index - from];
    // scrollIntoView would scroll the whole page too.
    list.scrollTop = Math.min(
      row.offsetTop,
      Math.max(list.scrollTop, row.offsetTop + row.offsetHeight + 28 - list.clientHeight),
    );
  }

  #showOutput(step) {
    const match = this.#match;
    const shown = `${step.round.index} ${match.isOver(step)}`;
    if (shown === this.#outputShown) return; // which keeps the reader's place in long prints
    this.#outputShown = shown;
    const articles = match.seats.map((seat) => {
      const parts = [
        match.isOver(step) && outcomeLines(match.result.players[seat]),
        turnLines(match.turn(step.round, seat)),
      ];
      const lines = parts.flat(Infinity).filter(Boolean);
      return lines.length > 0 && html(`article.${seatClass(seat)}`, this.#name(seat), lines);
    });
    const why = match.isPublic ? "A public replay leaves out what the bots wrote." : "None in this round.";
    fill($("output"), articles.some(Boolean) ? articles : html("p.soft", why));
  }
}

function words(step) {
  if (step.refusal === null) return step.caption;
  const tag = step.repeats > 1 ? `Refused, with ${(step.repeats - 1).toLocaleString("en")} more` : "Refused";
  return html("span.bad", html("span.tag", tag), " ", step.refusal);
}

function actionRow(step, isCurrent) {
  const isRaw = !board && step.message !== null;
  const showsMessage = step.message && (isRaw || isCurrent || step.refusal !== null);
  return html(
    `li.${step.seat === null ? "soft" : seatClass(step.seat)}`,
    { "data-step": step.index, "aria-current": isCurrent && "step" },
    step.seat !== null && badge(step.seat),
    html(
      "div",
      isRaw ? html("code", step.message) : [words(step), showsMessage && html("pre", step.message)],
      step.sent.map(([seat, text]) => html("pre", html(`span.name.${seatClass(seat)}`, `to ${seat} `), text)),
    ),
  );
}

function turnLines(turn) {
  return turn && [turn.notes.map((note) => html("p.note", note)), turn.prints && html("pre", turn.prints)];
}

function outcomeLines({ verdict, detail, time, memory_mb: memory, refusals }) {
  return [
    html("span.soft", ` ${verdict}, ${duration(time)} in all`, memory ? `, ${Math.round(memory)} MB` : null),
    refusals.length > 0 && html("p.soft", `Refused: ${refusals.join(", ")}`),
    detail && html("pre.bad", detail),
  ];
}
