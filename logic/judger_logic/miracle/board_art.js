// Draws Miracle's pieces and ground, each about the origin, for a cell of radius 20.

const RADIUS = 20;
let isTall = false; // on a phone the board stands on end

/** Returns a cell's point. Camp 0 is at the bottom, or on the left of a tall board. */
function centre([x, y]) {
  const [along, across] = [1.5 * RADIUS * (x + y), (Math.sqrt(3) / 2) * RADIUS * (y - x)];
  return (isTall ? [-across, along] : [along, across]).map((n) => +n.toFixed(2));
}

const corners = (radius, middle) => polygon(6, radius, isTall ? 30 : 0, middle);
const hexagon = (classes, radius = RADIUS - 0.9) => svg(`polygon.${classes}`, { points: corners(radius) });
const path = (classes, d) => svg(`path.${classes}`, { d });
const scaled = (factor, ...children) => svg("g", { transform: `scale(${factor})` }, children);
const turned = (degrees, ...children) => svg("g", { transform: `rotate(${degrees})` }, children);

// Each glyph fits in a circle of radius 10.
const GLYPHS = {
  Swordsman: () =>
    turned(40, path("solid", "M0-12l2.4 3.4v10.6h3.4v2.4h-4.4v4h1v2.2h-4.8v-2.2h1v-4h-4.4v-2.4h3.4v-10.6z")),
  Archer: () =>
    turned(
      -40,
      path("stroke", "M-2-9.5C7-6 7 6-2 9.5"),
      path("stroke.thin", "M-2-9.5L-6 0l4 9.5M-9 0H8"),
      path("solid", "M12 0L6.5-3v6z"),
    ),
  BlackBat: () =>
    path(
      "solid",
      "M0-2.5L2.5-6l.6 4C6-2 7.5-4 8-7c3 2 4.5 6 4 10-2-2-4-1.5-4.5 1C5.5 2 2 3 0 8-2 3-5.5 2-7.5 4-8 1.5-10 1-12 3c-.5-4 1-8 4-10 .5 3 2 5 4.9 5l.6-4z",
    ),
  Priest: () =>
    path("solid", "M-3-6.5a3 3 0 0 1 6 0V-3h3.5a3 3 0 0 1 0 6H3v3.5a3 3 0 0 1-6 0V3h-3.5a3 3 0 0 1 0-6H-3z"),
  VolcanoDragon: () => [
    path("solid", "M-10 7l6.5-9.5 2 2L0-2.5l1.5 2 2-2L10 7z"),
    path("stroke", "M0-5.5v-4M-3.5-5.5l-2-2.5M3.5-5.5l2-2.5"),
  ],
  FrostDragon: () =>
    range(6).map((arm) => turned(60 * arm, path("stroke.thin", "M0 0v-9.8M-2.6-8L0-5.3 2.6-8"))),
  Inferno: () =>
    path(
      "solid",
      "M1-11c0 4 3 5 3.5 8 1.2-.8 1.6-2 1.5-3.5C11 1 8 9.5 0 9.5S-11 1-5.5-5c0 1.5.5 2.6 1.5 3.2C-4.5-6-2-9.5 1-11zM-5 1.5l.8 3.2 3.2-.2zM5 1.5l-4 3 3.2.2z",
    ),
  HolyLight: () => [
    svg("circle.solid", { r: 4.5 }),
    range(8).map((ray) => turned(45 * ray, path("stroke", "M0-7.2v-2.5"))),
  ],
  SalamanderShield: () =>
    path("solid", "M0-10l8.5 3C8.5 2 6 7 0 10-6 7-8.5 2-8.5-7zM0-6.5v13C4 4 5.5 1 5.7-4.5z"),
  InfernoFlame: () => GLYPHS.Inferno(),
  WindBlessing: () =>
    path("stroke", "M-9-3H2a3 3 0 1 0-3-3M-9 1H6.5a3 3 0 1 0-2-5M-7 5h8a2.5 2.5 0 1 1-2.3 3.5"),
};

const glyph = (name) => svg("g.glyph", GLYPHS[name]());
const icon = (name) => svg("svg", { viewBox: "-12 -12 24 24" }, glyph(name));

/** Draws a camp's outline. Camp 0 is round and camp 1 is square, so that colour is not the only difference. */
const campShape = (camp, classes, size) =>
  camp
    ? svg(`rect.${classes}`, {
        x: -0.92 * size,
        y: -0.92 * size,
        width: 1.84 * size,
        height: 1.84 * size,
        rx: 0.36 * size,
      })
    : svg(`circle.${classes}`, { r: size });

const HORN = "M7-11c4-1 7-4 7.5-8.5 3.5 4.5 3 11-2 15z";
const WING = "M8-7c3-1 6-4 7.5-8 3.5 5 4.5 11 3 17-1.5-2.5-3-2-3.5 1-2-2-3.5-1.5-5 1z";
const pair = (classes, d) => [path(classes, d), svg("g", { transform: "scale(-1 1)" }, path(classes, d))];

function token({ camp, type, level, atk, hp, maxHp, flying, shield }) {
  const pips = range(level).map((pip) =>
    at([6.2 * (pip - (level - 1) / 2), -13.8], svg("polygon.pip", { points: polygon(4, 3.5) })),
  );
  const width = (value) => (value > 9 ? 14 : 10.5);
  const figure = (classes, x, value) =>
    at(
      [x, 11.5],
      svg(
        `g.figure.${classes}`,
        svg("rect", { x: -width(value) / 2, y: -5.2, width: width(value), height: 10.4, rx: 4.2 }),
        svg("text", { y: 0.3 }, value),
      ),
    );
  return svg(
    `g.token.${seatClass(camp)}.level${level}`,
    svg("ellipse.shadow", { cy: flying ? 16 : 5, rx: flying ? 12 : 15, ry: flying ? 4 : 13 }),
    shield && svg("circle.shield", { r: 19.5 }),
    flying && pair("limb", WING),
    type.endsWith("Dragon") && pair("limb", HORN),
    campShape(camp, "body", flying ? 12.5 : 14),
    at([0, -1.2], scaled(flying ? 0.82 : 0.9, glyph(type))),
    pips,
    figure("atk", -9, atk),
    figure(hp < maxHp ? "hp.hurt" : "hp", 9, hp),
  );
}

function miracle(camp, hp) {
  const gauge = { r: 19, pathLength: MIRACLE_HP, transform: "rotate(90)" };
  return svg(
    `g.miracle.${seatClass(camp)}.${hp > 0 ? "standing" : "fallen"}`,
    svg("circle.halo", { r: 46, fill: `url(#halo${camp})` }),
    svg("circle.dais", gauge),
    svg("circle.gauge", { ...gauge, "stroke-dasharray": `${Math.max(0, hp)} ${MIRACLE_HP}` }),
    hp > 0
      ? [
          path("crystal", "M-7 8l-7-9 1-8 7 5zM7 8l7-9-1-8-7 5z"),
          path("crystal", "M0-27l8.5 12L6 10H-6l-2.5-25z"),
          path("facet", "M0-27l-8.5 12L-6 10h4l-1-24z"),
          path("facet.dark", "M0-27l8.5 12L6 10H2.5l1-24z"),
        ]
      : path("crystal", "M-7 9l-2-12 5 4 3-8 4 7 5-3-1 12zM-15 7l2-6 4 7zM11 8l3-5 2 6z"),
    at(
      [0, 8], // any lower, and a unit on the next cell hides it
      svg("rect.plate", { x: -12, y: -7, width: 24, height: 14, rx: 7 }),
      svg("text", Math.max(0, hp)),
    ),
  );
}

/** Returns the class for an owner, which is a camp or -1. */
const ownedBy = (owner) => (owner < 0 ? "neutral" : seatClass(owner));

const barrack = (owner) =>
  svg(
    `g.barrack.${ownedBy(owner)}`,
    hexagon("plot", RADIUS - 1.5),
    path("keep", "M-10 11V-4h4v3h4v-3h4v3h4v-3h4v15H3V7a3 3 0 0 0-6 0v4z"),
    path("pole", "M0-4v-11"),
    owner >= 0 && path("keep", owner ? "M0-15h8v7H0z" : "M0-15l10 3.5L0-8z"),
  );

const spawnPoint = (owner) =>
  svg(
    `g.spawn.${ownedBy(owner)}`,
    hexagon("plot"),
    owner < 0 ? svg("circle.rune", { r: 2 }) : campShape(owner, "rune", 7.5),
  );

/** Returns a number that is always the same for a cell, so that the land has a grain. */
const grain = ([x, y]) => Math.abs(Math.imul(x * 73 + y * 151 + x * y * 29, 2654435761) >> 9) % 12;

function tile(place) {
  const variety = grain(place);
  const isAbyss = among(ABYSS, place);
  return at(
    centre(place),
    svg(
      "g",
      { "data-cell": nameCell(place) },
      isAbyss ? hexagon("abyss", RADIUS + 0.3) : hexagon(`land.shade${variety % 3}`),
    ),
    isAbyss && path("ripple", variety % 2 ? "M-9-3q3-3 6 0t6 0M-2 5q3-3 6 0t6 0" : "M-7 1q3-3 6 0t6 0"),
    !isAbyss &&
      variety > 9 &&
      path("tuft", variety % 2 ? "M-8 8l-1.5-3M-6 8v-4.5M-4 8l1.5-3" : "M4-4l-1.5-3M6-4v-4.5M8-4l1.5-3"),
  );
}

const nameCell = (place) => `(${place.join(",")})`;

function ground() {
  const halo = (camp) =>
    svg(
      `radialGradient.${seatClass(camp)}`,
      { id: `halo${camp}` },
      svg("stop", { "stop-opacity": 0.55 }),
      svg("stop", { offset: 1, "stop-opacity": 0 }),
    );
  const outline = [...SKY, ...MIRACLES].map((place) => `M${corners(RADIUS + 2, centre(place))}z`).join("");
  return svg(
    "g",
    svg("defs", halo(0), halo(1)),
    at([0, 6], path("cliff", outline)),
    path("slab", outline),
    SKY.map(tile),
  );
}
