// Draws netRoboter in the HTML viewer (docs/viewer.md). Frames are described in frame.py.

const SIZE = 16;
const SIDE = 40; // of a cell
const HALF = SIDE / 2;
const COLOURS = { r: "red", v: "green", b: "blue", j: "yellow", s: "any" };
// By bit of a cell's digit: the wall above, below, on the left and on the right.
const WALLS = [
  `m${-HALF} ${-HALF}h${SIDE}`,
  `m${-HALF} ${HALF}h${SIDE}`,
  `m${-HALF} ${-HALF}v${SIDE}`,
  `m${HALF} ${-HALF}v${SIDE}`,
];
const CELLS = range(SIZE * SIZE).map((square) => [(square % SIZE) + 1, Math.floor(square / SIZE) + 1]);

const centre = ([x, y]) => [(x - 0.5 - SIZE / 2) * SIDE, (SIZE / 2 + 0.5 - y) * SIDE];
const nameCell = (cell) => `(${cell.join(",")})`;
const square = (classes, side, rx = 0) =>
  svg(`rect.${classes}`, { x: -side / 2, y: -side / 2, width: side, height: side, rx });
// Four colours are too many to tell apart for some eyes, so all that has a colour also has its initial.
const initial = (colour) => COLOURS[colour][0].toUpperCase();

const SHAPES = {
  t: () => svg("polygon.shape", { points: "0,-14 13,9 -13,9" }),
  c: () => square("shape", 21, 2),
  r: () => svg("circle.shape", { r: 12 }),
  h: () => svg("polygon.shape", { points: polygon(6, 13) }),
  s: () =>
    svg("path.spiral", {
      d: "M0 0a2 2 0 0 1 4 0a4.5 4.5 0 0 1-9 0a7 7 0 0 1 14 0a10 10 0 0 1-20 0a12 12 0 0 1 12-12",
    }),
};

const token = ([colour, shape]) =>
  svg(
    `g.token.${COLOURS[colour]}`,
    SHAPES[shape](),
    colour !== "s" && svg("text", { y: 0.5 }, initial(colour)),
  );

const robot = (colour) =>
  svg(
    `g.robot.${COLOURS[colour]}`,
    svg("ellipse.shadow", { cy: 14, rx: 15, ry: 4 }),
    svg("path.tracks", { d: "M-13 4v9M13 4v9" }),
    svg("path.aerial", { d: "M0-14v-4" }),
    svg("circle.shell", { cy: -19, r: 2.3 }),
    svg("path.shell", { d: "M-12-3a12 12 0 0 1 24 0v14q0 4-4 4H-8q-4 0-4-4z" }),
    svg("rect.visor", { x: -8.5, y: -8.5, width: 17, height: 8, rx: 4 }),
    [-4, 4].map((cx) => svg("circle.eye", { cx, cy: -4.5, r: 1.7 })),
    svg("text", { y: 7.5 }, initial(colour)),
  );

function drawWalls(digits) {
  const walls = CELLS.flatMap((cell, index) =>
    WALLS.filter((_, bit) => (parseInt(digits[index], 16) >> bit) & 1).map(
      (wall) => `M${centre(cell)}${wall}`,
    ),
  );
  return [
    at([0, 2.5], svg("path.walls.shadow", { d: walls.join("") })),
    svg("path.walls", { d: walls.join("") }),
  ];
}

/** Draws a slide. Each colour has its own lane, so that slides along one row do not hide each other. */
function drawSlide([colour, from, to], number) {
  const lane = 3 * Object.keys(COLOURS).indexOf(colour) - 4.5;
  const [start, end] = [centre(from), centre(to)];
  const label = start.map((part, axis) => part + Math.sign(end[axis] - part) * 0.65 * SIDE);
  const line = svg("path", { d: `M${start}L${end}`, pathLength: 1, "data-piece": `slide${number}` });
  return at(
    [lane, lane],
    svg(`g.slide.${COLOURS[colour]}`, line, at(label, svg("circle", { r: 7.5 }), svg("text", number))),
  );
}

function drawRobot([colour, cell], frame) {
  const attributes = { "data-piece": colour, "data-cell": nameCell(cell) };
  return at(
    centre(cell),
    svg("g", attributes, colour === frame.selected && svg("circle.selected", { r: 21 }), robot(colour)),
  );
}

function status(frame, seat) {
  const bid = new Map(frame.bids).get(seat);
  if (frame.out.includes(seat)) return "is out";
  if (frame.player === seat) return `has used ${frame.moves} of ${bid}`;
  if (bid !== undefined) return `bids ${bid}`;
  return frame.passed.includes(seat) ? "passes" : "no bid";
}

registerBoard({
  scene(tall) {
    const floor = (cell) =>
      at(
        centre(cell),
        svg(
          "g",
          { "data-cell": nameCell(cell) },
          square(`floor.shade${(cell[0] + cell[1]) % 2}`, SIDE - 1.5, 3),
        ),
      );
    const axes = range(SIZE).map((n) =>
      [
        [n + 1, 0.1],
        [0.1, n + 1],
      ].map((cell) => at(centre(cell), svg("text.axis", n + 1))),
    );
    const [left, right] = tall ? [0, 0] : [260, 170]; // room for the caption and the buttons
    return {
      viewBox: [-352 - left, -336, 688 + left + right, 690],
      cellRadius: HALF - 1,
      ground: svg("g", square("plate", SIZE * SIDE), CELLS.map(floor), axes),
    };
  },

  locate: (cell) => (cell.length === 2 && cell.every((n) => n >= 1 && n <= SIZE) ? centre(cell) : null),

  draw: (frame) => [
    svg(
      "g.scenery",
      at(
        centre(frame.tokens[frame.target]),
        svg(`g.goal.${COLOURS[frame.target[0]]}`, square("", SIDE - 2, 3), svg("circle", { r: 29 })),
      ),
      Object.entries(frame.tokens).map(([name, cell]) =>
        at(centre(cell), svg(name === frame.target ? "g" : "g.waiting", token(name))),
      ),
      drawWalls(frame.walls),
      square("hub", 2 * SIDE),
      svg(
        "g",
        { "data-piece": "target" },
        svg("g", { transform: "translate(0 -6) scale(1.8)" }, token(frame.target)),
      ),
      svg("text.hub-label", { y: 28 }, "TARGET"),
      frame.trail.map((slide, index) => drawSlide(slide, frame.moves - frame.trail.length + index + 1)),
    ),
    Object.entries(frame.robots).map((entry) => drawRobot(entry, frame)),
  ],

  animate(before, after, step, fx) {
    for (const [colour, cell] of Object.entries(after.robots)) {
      fx.play(
        fx.piece(colour),
        { transform: [shift(centre(cell), centre(before.robots[colour])), "none"] },
        0,
        0.7,
        "ease-in",
      );
    }
    if (after.moves > before.moves)
      fx.play(fx.piece(`slide${after.moves}`), { strokeDashoffset: [1, 0] }, 0, 0.7, "ease-in");
    if (after.round !== before.round) fx.play(fx.piece("target"), { scale: [0, 1.2, 1] });
    if (after.scores.some((score, seat) => score > before.scores[seat])) {
      const [x, y] = centre(after.tokens[after.target]);
      fx.flash(
        [x, y],
        svg("circle.selected", { r: SIDE }),
        { opacity: [1, 0], scale: [0.4, 2.5] },
        0.65,
        1,
        "ease-out",
      );
      fx.trace(at([x + 24, y - 24], svg("text.point.outlined", "+1")), 0.7);
    }
  },

  player: (frame, seat) =>
    seat < frame.scores.length
      ? html(
          "p.standing",
          html("b", plural(frame.scores[seat], "point")),
          html("span.soft", status(frame, seat)),
        )
      : html("p.standing.soft", "has not joined yet"),

  charts: [{ title: "Points", value: (frame, seat) => frame.scores[seat] }],

  legend: () => [
    [robot("r"), "A robot. It slides until a wall or another robot stops it. Numbers count the slides."],
    [token("bh"), "A token. The one shown in the centre is the target, for the robot of its colour."],
    [token("ss"), "The spiral, which any robot may take."],
  ],
});
