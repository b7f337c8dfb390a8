// Charts with a point for each round and a line for each seat. A click or a drag seeks.

const DASHES = [null, "5 2", "2 2", "8 2 2 2"]; // so that colour is not the only difference

/** Returns a function that moves the charts' cursors to a step. */
function drawCharts(match, seek) {
  const rounds =
    match.rounds.length > 1 ? match.rounds.filter(({ number }) => number !== SETUP) : match.rounds;
  const frames = board ? rounds.map((round) => match.frame(round.last)) : [];
  const ofGame = (board?.charts ?? []).map(({ title, value }) => ({
    title,
    series: match.seats.map((seat) => frames.map((frame) => (frame ? value(frame, seat) : null))),
    read(step, seat) {
      const frame = match.frame(step.index);
      return frame && value(frame, seat);
    },
  }));
  const time = {
    title: "Time used",
    series: match.seats.map((seat) => rounds.map((round) => match.turn(round, seat)?.used)),
    read: (step, seat) => match.turn(step.round, seat) && duration(match.turn(step.round, seat).used),
  };
  const charts = [...ofGame, time].map((chart) => drawChart(chart, match, rounds, seek));
  return (step) => charts.forEach((show) => show(step));
}

function drawChart({ title, series, read }, match, rounds, seek) {
  const width = Math.max(1, rounds.length - 1);
  const top = series.flat().reduce((most, value) => Math.max(most, value ?? 0), 0) || 1;
  const lines = series.map((values, seat) => {
    const points = values.flatMap((value, x) =>
      isPresent(value) ? [[x, (1 - value / top).toFixed(3)]] : [],
    );
    if (!points.length) return null;
    if (rounds.length === 1) points.push([width, points[0][1]]);
    return svg(
      `g.${seatClass(seat)}`,
      svg("polygon.under", { points: `${points[0][0]},1 ${points.join(" ")} ${points.at(-1)[0]},1` }),
      svg("polyline.line", { points: points.join(" "), "stroke-dasharray": DASHES[seat % DASHES.length] }),
    );
  });
  const cursor = svg("path.cursor");
  const plot = svg("svg", { viewBox: `0 0 ${width} 1`, preserveAspectRatio: "none" }, lines, cursor);
  plot.onpointerdown = plot.onpointermove = (event) => {
    const box = plot.getBoundingClientRect();
    const x = clamp(Math.round(((event.x - box.left) / box.width) * width), 0, rounds.length - 1);
    if (event.buttons === 1) seek(rounds[x].last);
  };
  const readings = match.seats.map((seat) => html(`b.${seatClass(seat)}`, { title: match.names[seat] }));
  $("charts").append(html("figure.card.chart", html("figcaption", html("h3", title), readings), plot));
  return (step) => {
    cursor.setAttribute("d", `M${Math.max(0, rounds.indexOf(step.round))} 0v1`);
    readings.forEach((reading, seat) => fill(reading, read(step, seat) ?? "–"));
  };
}
