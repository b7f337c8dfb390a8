// Animates a step of Miracle. What happened is read from the positions before and after it.

const IMPACT = 0.45; // when a blow lands, as a fraction of the step
const ARTIFACT_RADII = { HolyLight: 2, SalamanderShield: 0, InfernoFlame: 2, WindBlessing: 1 };

function animate(before, after, step, fx) {
  const [old, now] = [unitsIn(before), unitsIn(after)];
  const later = (unit) => now.find(({ id }) => id === unit.id);
  if (before.round === after.round) {
    const { artifact } = sideIn(after, after.camp);
    const spent = old.find((unit) => unit.camp === after.camp && unit.ready && !later(unit)?.ready);
    if (artifact.state !== sideIn(before, after.camp).artifact.state && !spent) cast(artifact, fx);
    else if (spent && later(spent) && !same(spent.pos, later(spent).pos))
      walk(spent, later(spent).pos, old, fx);
    else if (spent) strike(spent, targetOf(step, old) ?? MIRACLES[1 - spent.camp], fx);
  }
  for (const unit of now) if (!old.some(({ id }) => id === unit.id)) appear(unit, fx);
  for (const unit of old) suffer(unit, later(unit), fx);
  MIRACLES.forEach((place, camp) => {
    const change = after.map.miracles[camp] - before.map.miracles[camp];
    if (change) wound(place, change, fx.piece(`miracle${camp}`), fx);
  });
  BARRACKS.forEach((place, index) => {
    const owner = after.map.barracks[index];
    if (owner !== before.map.barracks[index]) ripple(place, seatClass(owner), 3, 0, fx);
  });
}

/** Reads an attack's target from view.py's caption, as positions cannot tell it from a victim of the splash. */
const targetOf = (step, units) =>
  units.find(({ id }) => id === Number(step.caption.match(/ attacks \w+ (\d+)/)?.[1]))?.pos;

function walk(unit, destination, units, fx) {
  const route = routes(unit, units).find((cells) => same(cells.at(-1), destination)) ?? [
    unit.pos,
    destination,
  ];
  const points = route.map(centre);
  const trail = svg("polyline", {
    points: [...points.slice(0, -1), between(points.at(-2), points.at(-1), 0.5)].join(" "),
  });
  fx.stain(svg(`g.trail.${seatClass(unit.camp)}`, trail, at(points[0], svg("circle", { r: 3.5 }))), 0.6);
  fx.play(fx.piece(unit.id), { transform: points.map((point) => shift(points.at(-1), point)) }, 0, 0.85);
}

function strike(unit, target, fx) {
  const [from, to] = [centre(unit.pos), centre(target)];
  const isMelee = unit.far === 1;
  const lunge = shift(from, between(from, to, isMelee ? 0.55 : -0.06));
  fx.play(fx.piece(unit.id), { transform: ["none", lunge, "none"] }, 0.15, 0.75);
  const degrees = (Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI;
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
  if (length)
    fx.trace(at(from, turned(degrees, path("blow", `M13 0H${length - 14}m-6-4.5l6 4.5-6 4.5`))), IMPACT);
  if (isMelee) {
    fx.flash(
      to,
      path("slash", "M-17-17Q6-6 17 17-2 2-17-17z"),
      { opacity: [1, 1, 0], scale: [0.3, 1.1, 1.2] },
      IMPACT - 0.1,
      0.8,
    );
  } else {
    const shot =
      unit.type === "Archer"
        ? path("arrow", "M-16 0H4l-5-3v6l5-3")
        : path(`breath.${unit.type}`, "M0-7a7 7 0 0 1 0 14L-24 0z");
    fx.flash(to, turned(degrees, shot), { transform: [shift(to, from), "none"] }, 0.05, IMPACT, "ease-in");
  }
  if (unit.type === "VolcanoDragon" && !among(MIRACLES, target)) {
    scorch(
      ring(target, 1, 1).filter((place) => distance(place, unit.pos) === 2),
      "splash",
      fx,
    );
  }
}

function cast({ name, pos }, fx) {
  scorch(ring(pos, 0, ARTIFACT_RADII[name]), name, fx);
  ripple(pos, name, 1.5 + 1.7 * ARTIFACT_RADII[name], 0.2, fx);
  const spin = name === "WindBlessing" ? "360deg" : "0deg";
  fx.flash(
    centre(pos),
    svg(`g.omen.${name}`, glyph(name)),
    { opacity: [0, 1, 0], scale: [1, 3.5, 4.5], rotate: ["0deg", spin] },
    0,
    0.9,
  );
}

function appear(unit, fx) {
  ripple(unit.pos, seatClass(unit.camp), 2, 0.1, fx);
  fx.play(fx.piece(unit.id), { scale: [0, 1.25, 1] }, unit.type === "Inferno" ? IMPACT : 0, 0.8);
  fx.stain(at(centre(unit.pos), hexagon(`arrival.${seatClass(unit.camp)}`, RADIUS + 2)), 0.5);
}

function suffer(unit, later, fx) {
  if (!later) {
    const fall = {
      opacity: [1, 1, 1, 0],
      scale: [1, 1, 1.15, 0.3],
      rotate: ["0deg", "0deg", "0deg", "50deg"],
    };
    fx.flash(centre(unit.pos), token(unit), fall, 0, 0.95, "linear");
    fx.trace(at(centre(unit.pos), path(`skull.${seatClass(unit.camp)}`, SKULL)), 0.75);
    ripple(unit.pos, "splash", 1.8, IMPACT, fx);
  } else if (later.hp !== unit.hp) {
    wound(later.pos, later.hp - unit.hp, fx.piece(unit.id), fx);
  } else if (later.shield !== unit.shield) {
    ripple(later.pos, "HolyLight", 1.9, IMPACT, fx);
  }
}

const SKULL =
  "M0-9a8.5 8 0 0 1 5 14.5V9H2.5V6.5h-1.5V9h-2V6.5h-1.5V9H-5V5.5A8.5 8 0 0 1 0-9zM-3.5-3a2.3 2.3 0 1 0 .01 0zM3.5-3a2.3 2.3 0 1 0 .01 0z";

function wound(place, change, piece, fx) {
  const [x, y] = centre(place);
  const amount = svg(
    `text.amount.outlined.${change < 0 ? "harm" : "heal"}`,
    change < 0 ? `−${-change}` : `+${change}`,
  );
  fx.trace(at([x + 13, y - 17], amount), IMPACT);
  fx.play(amount, { translate: ["0 14px", "0 0"] }, IMPACT, 0.9, "ease-out");
  if (change < 0) fx.play(piece, { translate: ["0 0", "-3px 0", "3px 0", "-2px 0", "0 0"] }, IMPACT, 0.85);
}

function ripple(place, kind, size, from, fx) {
  fx.flash(
    centre(place),
    svg(`circle.ring.${kind}`, { r: RADIUS }),
    { opacity: [1, 0], scale: [0.3, size] },
    from,
    1,
    "ease-out",
  );
}

function scorch(places, kind, fx) {
  fx.stain(
    svg(
      `g.area.${kind}`,
      places.map((place) => at(centre(place), hexagon("", RADIUS - 1.5))),
    ),
    IMPACT - 0.15,
  );
}

const between = (a, b, fraction) => a.map((start, axis) => start + (b[axis] - start) * fraction);
