// Draws Diamond in the HTML viewer (docs/viewer.md). Frames are described in wire.py.

const RADIUS = 50;
const CAMPS = ["Blue", "Red"];
const CENTRES = [3, 4, 3, 2, 1].flatMap((length, row) =>
  range(length).map((column) => [
    (column - (length - 1) / 2) * Math.sqrt(3) * RADIUS,
    (row - 2) * 1.5 * RADIUS,
  ]),
);
let isTall = false;

/** Returns where a camp's next pawn waits. */
const hand = (camp) => (isTall ? [camp ? 130 : -130, 150] : [camp ? 255 : -255, 0]);
const hexagon = (classes, radius) => svg(`polygon.${classes}`, { points: polygon(6, radius, 30) });
const touches = (a, b) =>
  a !== b && Math.hypot(...CENTRES[a].map((n, axis) => n - CENTRES[b][axis])) < 2 * RADIUS;

/** Draws a pawn. Blue ones are round and red ones are cut, so that colour is not the only difference. */
function pawn(camp, value) {
  const shape = (classes, size) =>
    camp
      ? svg(`polygon.${classes}`, { points: polygon(8, size * 1.05, 22.5) })
      : svg(`circle.${classes}`, { r: size });
  return svg(
    `g.pawn.${seatClass(camp)}`,
    at([0, 4], shape("side", 31)),
    shape("face", 31),
    shape("inlay", 24),
    svg("text", value ?? "?"),
  );
}

function drawPawn([camp, value], cell, frame) {
  const isIdle = frame.totals && !touches(cell, frame.board.indexOf(null));
  const attributes = { "data-piece": cell, "data-cell": `cell ${cell}` };
  return at(
    CENTRES[cell],
    cell === frame.last && hexagon(`last.${seatClass(camp)}`, RADIUS - 5),
    svg(isIdle ? "g.idle" : "g", attributes, at([0, -2], pawn(camp, value))),
  );
}

const gem = () =>
  svg(
    "g.gem",
    { "data-piece": "gem" },
    svg("path", { d: "M-16-20h32l13 16L0 28-29-4z" }),
    svg("path.facets", { d: "M-29-4h58M-16-20l5 16L0-20 11-4l5-16M-11-4L0 28 11-4" }),
  );

function drawTotal(total, camp, totals) {
  const verdict = total < totals[1 - camp] ? "lower: wins" : total > totals[1 - camp] ? "higher" : "level";
  return at(
    hand(camp),
    svg(`g.${seatClass(camp)}`, svg("text.total", total), svg("text.label", { y: 40 }, verdict)),
  );
}

registerBoard({
  scene(tall) {
    isTall = tall;
    const slab = (drop) =>
      at(
        [0, drop],
        CENTRES.map((centre) => at(centre, hexagon("slab", RADIUS + 2))),
      );
    const socket = (centre, cell) =>
      at(
        centre,
        svg("g", { "data-cell": `cell ${cell}` }, hexagon("socket", RADIUS - 5), svg("text.number", cell)),
      );
    const width = tall ? 390 : 660;
    return {
      viewBox: [-width / 2, -230, width, 470],
      cellRadius: 35,
      ground: svg("g", svg("g.edge", slab(9)), slab(0), CENTRES.map(socket)),
    };
  },

  locate: (cell) => (Number.isInteger(cell) && CENTRES[cell]) || null,

  draw: (frame) => [
    frame.board.map((placed, cell) => placed && drawPawn(placed, cell, frame)),
    frame.totals
      ? [at(CENTRES[frame.board.indexOf(null)], gem()), frame.totals.map(drawTotal)]
      : at(
          hand(frame.camp),
          svg(
            "g",
            { "data-piece": "next" },
            pawn(frame.camp, frame.pawn),
            svg("text.label", { y: 52 }, "to place"),
          ),
        ),
  ],

  animate(before, after, step, fx) {
    const centre = CENTRES[after.last];
    fx.play(
      fx.piece(after.last),
      { transform: [shift(centre, hand(before.camp)), "scale(1.25)", "none"] },
      0,
      0.7,
    );
    fx.flash(
      centre,
      hexagon(`last.${seatClass(before.camp)}`, RADIUS),
      { opacity: [1, 0], scale: [0.8, 1.6] },
      0.6,
      1,
      "ease-out",
    );
    fx.play(fx.piece(after.totals ? "gem" : "next"), { scale: [0, 1.15, 1] }, 0.6, 1);
  },

  player(frame, camp) {
    const isPlaced = (value) => frame.board.some((placed) => placed?.[0] === camp && placed[1] === value);
    const pawns = range(6).map((n) =>
      svg(isPlaced(n + 1) ? "svg.idle" : "svg", { viewBox: "-36 -36 72 74" }, pawn(camp, n + 1)),
    );
    return html("div.pawns", html("span.soft", `${CAMPS[camp]}'s pawns to place`), pawns);
  },

  charts: [
    {
      title: "Total around a free cell, on average",
      value(frame, camp) {
        const free = range(CENTRES.length).filter((cell) => !frame.board[cell]);
        const burdens = frame.board.map((placed, cell) =>
          placed?.[0] === camp ? placed[1] * free.filter((other) => touches(cell, other)).length : 0,
        );
        return +(burdens.reduce((sum, burden) => sum + burden) / free.length).toFixed(1);
      },
    },
  ],

  legend() {
    const small = (art) => svg("g", { transform: "scale(0.62)" }, art);
    return [
      [small(pawn(0, 4)), "A blue pawn, and its value"],
      [small(pawn(1, 2)), "A red pawn"],
      [small(gem()), "The last free cell. The side whose pawns around it add up to less wins."],
    ];
  },
});
