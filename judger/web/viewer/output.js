// Shows what the bots wrote in a round, and how each of them ended.

const FAILURES = {
  RE: "crashed",
  TLE: "ran out of time",
  MLE: "ran out of memory",
  OLE: "sent more than is allowed",
  IA: "made an illegal move",
};

/** Returns a verdict's cause, and then the end of stderr. */
const detailLines = (detail) => detail.split("\n").filter((line) => line.trim() && !line.startsWith("@judger "));

/** Finds the line that names the error. Python prints it last, but Java and Rust first. */
function errorLine(detail) {
  const [cause, ...printed] = detailLines(detail);
  const named = printed.findLast((line) => /^\S/.test(line) && /error|exception|panic|assert/i.test(line));
  const rest = named?.endsWith(":") ? printed[printed.lastIndexOf(named) + 1] : null;
  return named ? [named, rest].filter(Boolean).join(" ") : cause;
}

class Output {
  #match;
  #shown = null;

  constructor(match) {
    this.#match = match;
  }

  show(step) {
    const match = this.#match;
    const failures = match.failures().filter((failure) => failure.step === step || match.isOver(step));
    const shown = [match.steps, step.round, match.isOver(step), failures.length && step];
    if (shown.every((part, index) => part === this.#shown?.[index])) return; // which keeps the reader's place
    this.#shown = shown;
    const failureOf = (seat) => failures.find((failure) => failure.seat === seat);
    const seats = match.seats.toSorted((a, b) => !failureOf(a) - !failureOf(b));
    const articles = seats.map((seat) => this.#article(seat, step, failureOf(seat)));
    const why = match.view.seats?.length === 0 ? "A public replay leaves out what the bots wrote." : null;
    fill($("output"), articles.some(Boolean) ? articles : html("p.soft", why ?? "None in this round."));
    $("output").scrollTop = 0;
    $("output-card").classList.toggle("failed", failures.some(({ detail }) => detail));
  }

  #article(seat, step, failure) {
    const match = this.#match;
    const { notes = [], marks = [], prints = "" } = match.output(step.round, seat) ?? {};
    const lines = [
      match.isOver(step) && outcomeLines(match.result.players[seat]),
      failure?.detail && failureLines(failure.detail, prints),
      notes.map((note) => html("p.note", note)),
      prints && html("pre", prints),
      marks.length > 0 && html("ul.marks", { "aria-label": "Marks" }, marks.map(markLine)),
    ]
      .flat(Infinity)
      .filter(Boolean);
    return lines.length > 0 && html(`article.${seatClass(seat)}`, nameOf(match, seat), lines);
  }
}

const markLine = ([cell, label]) => html("li", html("span.soft", cellName(cell)), label && ` ${label}`);

function failureLines(detail, prints) {
  const [cause, ...printed] = detailLines(detail);
  const error = errorLine(detail);
  return [
    html("pre.bad.error", error),
    error !== cause && html("p.soft", cause),
    !prints.includes(printed.at(-1) ?? "") && html("pre", printed.join("\n")),
  ];
}

function outcomeLines({ verdict, time, memory_mb: memory, refusals }) {
  // Older logs hold these to just so many digits, and fewer would round them twice.
  const figures = [FAILURES[verdict] ?? verdict, `${time.toFixed(3)} s in all`, memory && `${memory.toFixed(1)} MB`];
  return [
    html("span.soft", ` ${figures.filter(Boolean).join(", ")}`),
    refusals.length > 0 && html("p.soft", `Refused: ${refusals.join(", ")}`),
  ];
}
