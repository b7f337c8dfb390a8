// Shows the text around the board: the moment, the players and the round's actions.

const LISTED = 60; // steps on each side of the current one, since a round may hold thousands

const roundName = (round) => (round.number === SETUP ? "Setup" : `Round ${round.number}`);
const badge = (seat) => html(`span.badge.${seatClass(seat)}`, { title: `Seat ${seat}` }, seat);
const nameOf = ({ names }, seat) => html(`span.name.${seatClass(seat)}`, { title: names[seat] }, names[seat]);

class Panels {
  #match;

  constructor(match, seek) {
    this.#match = match;
    $("actions").onpointerup = (event) => {
      const row = event.target.closest("[data-step]");
      if (row && pointer.isTap(event) && getSelection().isCollapsed) seek(Number(row.dataset.step));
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
    fill($("caption"), step.seat !== null && nameOf(match, step.seat), words(step));
    fill(
      $("seats"),
      match.seats.map((seat) => this.#player(seat, step, frame)),
    );
    this.#showActions(step);
  }

  #player(seat, step, frame) {
    const match = this.#match;
    const turn = match.turn(step.round, seat);
    const outcome = match.isOver(step) && match.result.players[seat];
    const limit = turn?.limit && match.seats.length <= 4 ? ` of ${+turn.limit.toPrecision(4)} s` : "";
    const clock = turn?.used > 0 && duration(turn.used) + limit;
    const bank = match.bankAfter(step.round, seat);
    const place = match.seats.length > 2 && outcome.place && html("span.tag.soft", `No. ${outcome.place}`);
    const heading = html(
      "h2",
      badge(seat),
      nameOf(match, seat),
      outcome && (match.winners.includes(seat) ? html("span.tag.winner", "★ Winner") : place),
      outcome && outcome.verdict !== "OK" && html("span.tag.bad", { title: FAILURES[outcome.verdict] }, outcome.verdict),
      html("span.clock", outcome ? `score ${numeral(outcome.score)}` : clock),
      bank !== null && html("span.tag.soft.bank", { title: "The time left in its bank" }, `bank ${bank.toFixed(2)} s`),
    );
    const acting = step.seat === seat ? "acting" : "";
    return html(`div.card.player.${seatClass(seat)}.${acting}`, heading, frame && board.player(frame, seat));
  }

  #showActions(current) {
    const { steps } = this.#match;
    const { first, last } = board ? current.round : { first: 0, last: steps.length - 1 };
    const [from, to] = [Math.max(first, current.index - LISTED), Math.min(last, current.index + LISTED)];
    const more = (count, index) => count > 0 && html("li.soft", { "data-step": index }, `${count} more…`);
    const rows = steps.slice(from, to + 1).map((step) => actionRow(this.#match, step, step === current));
    fill($("actions-title"), board ? `${roundName(current.round)}: actions` : "Messages");
    const list = fill($("actions"), more(from - first, from - 1), rows, more(last - to, to + 1));
    const row = rows[current.index - from];
    // scrollIntoView would scroll the whole page too.
    list.scrollTop = Math.min(
      row.offsetTop,
      Math.max(list.scrollTop, row.offsetTop + row.offsetHeight + 28 - list.clientHeight),
    );
  }
}

function words(step) {
  if (step.refusal === null) return step.caption;
  const tag = step.repeats > 1 ? `Refused, with ${(step.repeats - 1).toLocaleString("en")} more` : "Refused";
  return html("span.bad", html("span.tag", tag), " ", step.refusal);
}

function actionRow(match, step, isCurrent) {
  const isRaw = !match.hasWords && step.message !== null && step.refusal === null;
  const showsMessage = step.message && (isRaw || isCurrent || step.refusal !== null);
  return html(
    `li.${step.seat === null ? "soft" : seatClass(step.seat)}`,
    { "data-step": step.index, "aria-current": isCurrent && "step" },
    step.seat !== null && badge(step.seat),
    html(
      "div",
      isRaw ? html("code", step.message) : [words(step), showsMessage && html("pre", step.message)],
      step.sent.map(([seat, text]) => html("pre", html(`span.name.${seatClass(seat)}`, `to ${seat} `), text)),
      !board && match.changesPosition(step) && step.frame && html("pre.frame", step.frame),
    ),
  );
}
