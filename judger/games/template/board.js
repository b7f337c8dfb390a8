// Draws the board in the browser (docs/viewer.md). A frame is the whole garden, or one seat's view of it.

const SIZE = 11;
const CELL = 40;
const CELLS = range(SIZE * SIZE).map((n) => [n % SIZE, Math.floor(n / SIZE)]);
const centre = ([x, y]) => [(x + 0.5) * CELL, (y + 0.5) * CELL];
const square = (classes, size, rx) =>
  svg(`rect.${classes}`, { x: -size / 2, y: -size / 2, width: size, height: size, rx });

const hedge = () =>
  svg(
    "g.hedge",
    square("bush", CELL - 6, 12),
    [[-7, -6], [7, -3], [-2, 7]].map(([cx, cy]) => svg("circle", { cx, cy, r: 5 })),
  );

function swarm(count) {
  const spots = range(count).map((n) => [Math.sin, Math.cos].map((f) => f((2 * Math.PI * n) / count + 1)));
  const spread = count > 1 ? 5 + count : 0;
  return svg("g.swarm", spots.map(([x, y]) => svg("circle", { cx: x * spread, cy: y * spread, r: 3.2 })));
}

/** Draws a player. The number tells players apart where colour does not. */
const lantern = (seat) =>
  svg(
    `g.lantern.${seatClass(seat)}`,
    svg("path", { d: "M-6-11a6 6 0 0 1 12 0" }),
    at([0, 2], square("glass", 24, 7)),
    svg("text", { y: 2 }, seat),
  );

function drawCell(cell, frame) {
  const letter = frame.rows[cell[1]][cell[0]];
  const steps = (other) => Math.abs(other[0] - cell[0]) + Math.abs(other[1] - cell[1]);
  const lights = frame.players.map((other, seat) => {
    const shines = other && steps(other) <= frame.sight && [null, seat].includes(frame.seat);
    return shines && square(`light.${seatClass(seat)}`, CELL - 3, 6);
  });
  const content = letter === "#" ? hedge() : letter > 0 && swarm(Number(letter));
  const parts = letter === "?" ? square("dark", CELL - 3, 6) : [lights, content];
  return at(centre(cell), svg("g", { "data-cell": `(${cell})` }, square("touch", CELL), parts));
}

/** Returns a player's point. Players who share a cell stand a little apart. */
function place(frame, seat) {
  const [x, y] = centre(frame.players[seat]);
  const isShared = frame.players.filter((cell) => `${cell}` === `${frame.players[seat]}`).length > 1;
  return isShared ? [x + (seat % 2 ? 8 : -8), y + (seat % 3 ? 7 : -7)] : [x, y];
}

registerBoard({
  scene: (tall) => ({
    // On a wide screen, the viewer writes the round and the move beside the garden.
    viewBox: [tall ? -14 : -170, -14, SIZE * CELL + (tall ? 28 : 210), SIZE * CELL + 28],
    cellRadius: CELL / 2 - 3,
    ground: svg(
      "g",
      at(centre([(SIZE - 1) / 2, (SIZE - 1) / 2]), square("night", SIZE * CELL + 16, 14)),
      CELLS.map((cell) => at(centre(cell), square("grass", CELL - 3, 6))),
    ),
  }),

  locate: (cell) => (CELLS.some((other) => `${other}` === `${cell}`) ? centre(cell) : null),

  draw: (frame) => [
    CELLS.map((cell) => drawCell(cell, frame)),
    frame.players.map(
      (cell, seat) => cell && at(place(frame, seat), svg("g", { "data-piece": seat }, lantern(seat))),
    ),
  ],

  animate(before, after, step, fx) {
    after.players.forEach((cell, seat) => {
      if (!cell || !before.players[seat]) return;
      fx.play(fx.piece(seat), { transform: [shift(place(after, seat), place(before, seat)), "none"] }, 0, 0.7);
      const caught = after.scores[seat] - before.scores[seat];
      const rise = { opacity: [1, 0], translate: ["0 -14px", "0 -34px"] };
      if (caught > 0) fx.flash(centre(cell), svg("text.caught", `+${caught}`), rise, 0.5, 1);
    });
  },

  player: (frame, seat) => figures({ Fireflies: frame.scores[seat] < 0 ? "out" : frame.scores[seat] }),

  charts: [{ title: "Fireflies caught", value: (frame, seat) => Math.max(frame.scores[seat], 0) }],

  legend() {
    const atNight = (art) => svg("g", square("night", 44, 8), art);
    return [
      [atNight(lantern(0)), "A player, and its seat"],
      [atNight(swarm(3)), "Three fireflies, worth three points"],
      [atNight(hedge()), "A hedge"],
      [atNight(square("light.seat0", 36, 6)), "A cell that seat 0 can see"],
    ];
  },
});
