const point = (place, seat) => [40 * place + 20, 40 * seat + 20];

registerBoard({
  scene: () => ({
    viewBox: [0, 0, 400, 320],
    cellRadius: 18,
    ground: range(8).map((lane) => svg("rect.lane", { y: 40 * lane + 2, width: 400, height: 36 })),
  }),

  draw: (frame) =>
    frame.places.map(
      (place, seat) => place !== null && at(point(place, seat), svg(`circle.runner.${seatClass(seat)}`, { r: 15 })),
    ),

  locate: (cell) => (cell.length === 2 ? point(...cell) : null),
  player: (frame, seat) => html("p.soft", `On cell ${frame.places[seat] ?? "?"}`),
  charts: [{ title: "Cells run", value: (frame, seat) => frame.places[seat] }],
});
