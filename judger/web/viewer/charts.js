// Draws charts with a point for each round and a line for each seat. Pointing reads a round, and a click seeks.

const DASHES = [null, "5 2", "2 2", "8 2 2 2"]; // so that colour is not the only difference

/** Draws the charts, and returns a function that moves the charts' cursors to a step. */
function drawCharts(match, seek) {
  const rounds =
    match.rounds.length > 1 ? match.rounds.filter(({ number }) => number !== SETUP) : match.rounds;
  const declared = board?.charts ?? [];
  const listed = Array.isArray(declared) ? declared : declared(match.frame(match.steps.length - 1));
  const ofGame = listed.map(({ title, value }) => ({
    title,
    format: (number) => (Number.isInteger(number) ? number : +number.toPrecision(6)),
    read(step) {
      const frame = match.frame(step.index);
      return match.seats.map((seat) => (frame ? value(frame, seat) : null));
    },
  }));
  const time = {
    title: "Time used",
    format: duration,
    read: (step) => match.seats.map((seat) => match.turn(step.round, seat)?.used),
  };
  const bank = {
    title: "Bank",
    format: duration,
    read: (step) => match.seats.map((seat) => match.bankAfter(step.round, seat)),
  };
  fill($("charts"));
  const all = [...ofGame, time, ...(match.bankAfter(match.rounds.at(-1), 0) === null ? [] : [bank])];
  const readings = rounds.map((round) => all.map(({ read }) => read(match.steps[round.last])));
  const charts = all.map((chart, n) => drawChart(chart, readings.map((row) => row[n]), match, rounds, seek));
  return (step) => charts.forEach((show) => show(step));
}

function drawChart({ title, format, read }, table, match, rounds, seek) {
  const values = table.flat().filter(Number.isFinite);
  const [low, high] = [Math.min, Math.max].map((extreme) => values.reduce((a, b) => extreme(a, b), 0));
  const width = Math.max(1, rounds.length - 1);
  const height = (value) => (1 - (value - low) / (high - low || 1)).toFixed(3);
  const lines = match.seats.map((seat) => {
    const points = table.flatMap((row, x) => (Number.isFinite(row[seat]) ? [[x, height(row[seat])]] : []));
    if (rounds.length === 1 && points.length) points.push([width, points[0][1]]);
    return points.length > 0 && drawLine(seat, points, match.seats.length <= 2);
  });
  const [cursor, guide] = [svg("path.cursor"), svg("path.pointer")];
  const plot = svg("svg", { viewBox: `0 0 ${width} 1`, preserveAspectRatio: "none" }, lines, cursor, guide);
  const readings = match.seats.map((seat) => html(`b.${seatClass(seat)}`, { title: match.names[seat] }));
  const when = html("strong.when");
  const scale = (classes, ...labels) => html(`div.scale.${classes}`, labels.map((label) => html("span", label)));
  $("charts").append(
    html(
      "figure.card.chart",
      html("figcaption", html("h3", { title }, title), readings),
      scale("values", format(high), low ? format(low) : 0),
      plot,
      scale("rounds", roundName(rounds[0]), when, rounds.length > 1 && rounds.at(-1).number),
    ),
  );

  let [current, pointed] = [null, null]; // a step, and a place in `rounds`
  function show() {
    cursor.setAttribute("d", `M${Math.max(0, rounds.indexOf(current.round))} 0v1`);
    guide.setAttribute("d", pointed === null ? "M0 0" : `M${pointed} 0v1`);
    fill(when, pointed !== null && `after ${roundName(rounds[pointed]).toLowerCase()}`);
    const row = table[pointed] ?? read(current);
    readings.forEach((reading, seat) => fill(reading, Number.isFinite(row[seat]) ? format(row[seat]) : "–"));
  }
  plot.onpointerdown = plot.onpointermove = plot.onpointerup = (event) => {
    const box = plot.getBoundingClientRect();
    pointed = clamp(Math.round(((event.x - box.left) / box.width) * width), 0, rounds.length - 1);
    show();
    // A mouse seeks as it drags, but a finger that moves is scrolling the page.
    if (event.pointerType === "touch" ? pointer.isTap(event) : event.buttons === 1)
      seek(rounds[pointed].last);
  };
  plot.onpointerleave = () => {
    pointed = null;
    show();
  };
  return (step) => {
    current = step;
    show();
  };
}

const drawLine = (seat, points, isShaded) =>
  svg(
    `g.${seatClass(seat)}`,
    isShaded && svg("polygon.under", { points: `${points[0][0]},1 ${points.join(" ")} ${points.at(-1)[0]},1` }),
    svg("polyline.line", { points: points.join(" "), "stroke-dasharray": DASHES[seat % DASHES.length] }),
  );
