// Knows Miracle's map and state message, as in board.py and encoder.py. A cell is [x, y, z].

const CREATURES = ["Archer", "Swordsman", "BlackBat", "Priest", "VolcanoDragon", "Inferno", "FrostDragon"];
const ARTIFACTS = ["HolyLight", "SalamanderShield", "InfernoFlame", "WindBlessing"];
const [READY, IN_USE] = [0, 1];
const MIRACLE_HP = 30;
// A frame has only the sum of a unit's attack. These are by level, as in Data.json.
const OWN_ATTACK = {
  Archer: [1, 2, 3], Swordsman: [2, 4, 6], BlackBat: [1, 2, 4], Priest: [0, 0, 0],
  VolcanoDragon: [3, 4, 5], Inferno: [8], FrostDragon: [3, 4, 5],
};
const PRIEST_RADIUS = [2, 3, 3];

const cell = ([x, y]) => [x, y, -x - y];
const mirror = ([x, y]) => cell([-x, -y]);
const halves = (...pairs) => [pairs.map(cell), pairs.map(mirror)];
const same = (a, b) => distance(a, b) === 0;
const among = (cells, wanted) => cells.some((other) => same(other, wanted));
const distance = (a, b) => Math.max(...a.map((part, axis) => Math.abs(part - b[axis])));

const MIRACLES = halves([-7, 7]).flat();
const HOME_SPAWNS = halves([-8, 6], [-7, 6], [-6, 6], [-6, 7], [-6, 8]);
const BARRACKS = [...halves([-6, -6]), ...halves([0, -5])].flat();
const BARRACK_SPAWNS = [...halves([-7, -5], [-5, -7], [-5, -6]), ...halves([0, -4], [-1, -4], [-1, -5])];
const ABYSS = halves(
  [0, 0], [1, -1], [1, 0], [0, 1], [1, 2], [2, 1], [2, 2], [3, 2], [4, 4], [5, 4],
  [4, 5], [5, 5], [6, 5], [5, 8], [6, 7], [7, 6], [8, 5], [6, 8], [7, 7], [8, 6],
).flat();
const BEHIND_MIRACLES = halves([-8, 7], [-8, 8], [-7, 8]).flat();
const GRID = range(17)
  .flatMap((x) => range(17).map((y) => cell([x - 8, y - 8])))
  .filter(([, , z]) => Math.abs(z) <= 14);
const SKY = GRID.filter((place) => !among([...MIRACLES, ...BEHIND_MIRACLES], place));
const LAND = SKY.filter((place) => !among(ABYSS, place));

function unitsIn(frame) {
  return frame.map.units.map((fields) => {
    const [id, camp, code, cost, atk, maxHp, hp, [near, far], steps, coolDown, pos, level, ...flags] = fields;
    const [flying, antiAir, , shield, , ready] = flags.map(Boolean);
    const card = { type: CREATURES[code], level, cost, near, far, steps, coolDown, flying, antiAir };
    return { id, camp, pos, atk, hp, maxHp, shield, ready, ...card };
  });
}

function sideIn(frame, camp) {
  const [[[, code, cost, , wait, state, , pos]], mana, maxMana, stocks] = frame.players[camp];
  return {
    artifact: { name: ARTIFACTS[code], cost, wait, state, pos },
    mana,
    maxMana,
    stocks: stocks.map(([kind, free, cooling]) => ({ type: CREATURES[kind], free, cooling })),
  };
}

const ring = (centre, near, far) =>
  GRID.filter((place) => distance(place, centre) >= near && distance(place, centre) <= far);

/** Finds the shortest way to each cell that a unit could move to, whatever its readiness. */
function routes(unit, units) {
  const blocked = units.filter((other) => other.flying === unit.flying).map(({ pos }) => pos);
  const enemies = units.filter((other) => other.camp !== unit.camp);
  const stops = (place) =>
    enemies.some((enemy) => distance(enemy.pos, place) === Number(enemy.flying === unit.flying));
  const free = new Set((unit.flying ? SKY : LAND).filter((place) => !among(blocked, place)));
  const found = [[unit.pos]];
  for (const route of found) {
    if (route.length > unit.steps || (route.length > 1 && stops(route.at(-1)))) continue;
    for (const place of free) {
      if (distance(place, route.at(-1)) !== 1) continue;
      free.delete(place);
      found.push([...route, place]);
    }
  }
  return found.slice(1);
}
