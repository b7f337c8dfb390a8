// Draws Miracle in the HTML viewer (docs/viewer.md). It uses the other board_*.js files here.

function drawSites(frame) {
  const site = (place, art) => at(centre(place), svg("g", { "data-cell": nameCell(place) }, art));
  return [
    HOME_SPAWNS.map((places, camp) => places.map((place) => site(place, spawnPoint(camp)))),
    frame.map.barracks.map((owner, index) => [
      BARRACK_SPAWNS[index].map((place) => site(place, spawnPoint(owner))),
      site(BARRACKS[index], barrack(owner)),
    ]),
    frame.map.miracles.map((hp, camp) =>
      site(MIRACLES[camp], svg("g", { "data-piece": `miracle${camp}` }, miracle(camp, hp))),
    ),
  ];
}

function drawUnit(unit, units, frame) {
  const isShared = units.some((other) => other !== unit && same(other.pos, unit.pos));
  const offset = isShared ? (unit.flying ? [7, -11] : [-6, 7]) : [0, unit.flying ? -2 : 0];
  const isSpent = unit.camp === frame.camp && !unit.ready;
  const attributes = { "data-piece": unit.id, "data-pick": unit.id, "data-cell": nameCell(unit.pos) };
  return at(
    centre(unit.pos),
    svg(isSpent ? "g.spent" : "g", attributes, at(offset, scaled(isShared ? 0.8 : 1, token(unit)))),
  );
}

function drawSelection(unit, units) {
  const cells = (places, art) => places.map((place) => at(centre(place), art()));
  return svg(
    `g.selection.${seatClass(unit.camp)}`,
    cells(
      routes(unit, units).map((route) => route.at(-1)),
      () => hexagon("reach"),
    ),
    unit.atk > 0 &&
      cells(
        ring(unit.pos, unit.near, unit.far).filter((place) => !among(BEHIND_MIRACLES, place)),
        () => hexagon("range", RADIUS - 3.5),
      ),
    cells([unit.pos], () => hexagon("chosen", RADIUS + 1)),
  );
}

const pickedIn = (units, picked) => units.find(({ id }) => String(id) === picked);
const spaced = (name) => name.replace(/(?<=[a-z])(?=[A-Z])/g, " ");

/** Explains a unit's attack, as in "7: its own 4, +1 from Priest 9, +2 from Holy Light". */
function explainAttack(unit, units) {
  const own = OWN_ATTACK[unit.type][unit.level - 1];
  const blesses = ({ type, camp, id, pos, level }) =>
    type === "Priest" && camp === unit.camp && id !== unit.id && distance(pos, unit.pos) <= PRIEST_RADIUS[level - 1];
  const bonuses = units.filter(blesses).map(({ id }) => `+1 from Priest ${id}`);
  const light = unit.atk - own - bonuses.length;
  if (light > 0) bonuses.push(`+${light} from Holy Light`);
  return bonuses.length ? `${unit.atk}: its own ${own}, ${bonuses.join(", ")}` : unit.atk;
}

function stockCard({ type, free, cooling }) {
  const title =
    `${type}: ${free} free` + (cooling.length ? `, more in ${cooling.join(", ")} of its own rounds` : "");
  return html(
    free ? "div.stock" : "div.stock.empty",
    { title, "data-choice": type },
    html("div", icon(type), html("b", `×${free}`)),
    html("small", cooling.length ? `↻ ${cooling.join(" ")}` : spaced(type).replace(" Dragon", "")),
  );
}

function artifactCard({ name, cost, wait, state }) {
  const status = state === READY ? "ready" : state === IN_USE ? "in use" : `↻ ${wait}`;
  return html(
    `div.stock.artifact.${state === READY ? "" : "empty"}`,
    { title: `${name}, ${cost} mana: ${status}`, "data-choice": name },
    html("div", icon(name), html("b", status)),
    html("small", spaced(name)),
  );
}

registerBoard({
  scene(tall) {
    isTall = tall;
    const [width, height] = tall ? [560, 900] : [910, 570];
    return { viewBox: [-width / 2, -height / 2, width, height], cellRadius: RADIUS - 1, ground: ground() };
  },

  locate: (place) =>
    Array.isArray(place) && [2, 3].includes(place.length) && among(GRID, place) ? centre(place) : null,

  draw(frame, picked) {
    const units = unitsIn(frame).sort((a, b) => a.flying - b.flying || centre(a.pos)[1] - centre(b.pos)[1]);
    const chosen = pickedIn(units, picked);
    return [
      drawSites(frame),
      chosen && drawSelection(chosen, units),
      units.map((unit) => drawUnit(unit, units, frame)),
    ];
  },

  animate,

  inspect(frame, picked) {
    const unit = pickedIn(unitsIn(frame), picked);
    if (!unit) return null;
    const traits = [unit.flying && "flying", unit.antiAir && "anti-air", unit.shield && "holy shield"];
    const key = (classes) => svg("svg.key", { viewBox: "-22 -22 44 44" }, hexagon(classes));
    return html(
      `div.${seatClass(unit.camp)}`,
      html("p", html("span.name", `${unit.type} ${unit.id}`), html("span.soft", ` level ${unit.level}`)),
      figures({
        Cell: nameCell(unit.pos),
        Attack: explainAttack(unit, unitsIn(frame)),
        Health: `${unit.hp} of ${unit.maxHp}`,
        Reach: [key("reach"), `${plural(unit.steps, "step")}, ${unit.ready ? "ready" : "not ready"}`],
        Range: [key("range"), `${unit.near} to ${unit.far}`],
        Cost: unit.cost > 0 && `${unit.cost} mana, cool-down ${unit.coolDown}`,
        Traits: traits.filter(Boolean).join(", ") || null,
      }),
    );
  },

  player(frame, camp) {
    const { artifact, mana, maxMana, stocks } = sideIn(frame, camp);
    const hp = Math.max(0, frame.map.miracles[camp]);
    const meter = (label, value, most) =>
      html(
        `div.meter.${label}`,
        html("span.soft", label),
        html(
          "div",
          range(most).map((n) => html(n < value ? "i.full" : "i")),
        ),
        html("b", `${value}/${most}`),
      );
    return [
      meter("Miracle", hp, MIRACLE_HP),
      meter("Mana", mana, maxMana),
      html("div.stocks", stocks.map(stockCard), artifactCard(artifact)),
    ];
  },

  charts: [
    { title: "Miracle hp", value: (frame, camp) => Math.max(0, frame.map.miracles[camp]) },
    {
      title: "Army value",
      value: (frame, camp) =>
        unitsIn(frame).reduce((sum, unit) => sum + (unit.camp === camp ? unit.cost : 0), 0),
    },
  ],

  legend() {
    const sample = (type, more) => token({ camp: 0, type, level: 1, atk: 2, hp: 2, maxHp: 2, ...more });
    const traits = {
      Swordsman: "close combat",
      Archer: "shoots from afar",
      BlackBat: "flies, and can share a cell with a ground unit",
      Priest: "heals and strengthens friends nearby",
      VolcanoDragon: "its blows splash",
      FrostDragon: "hits ground and air",
      Inferno: "comes from InfernoFlame",
    };
    return [
      [
        sample("Swordsman", { camp: 1, level: 3, atk: 6, hp: 4, maxHp: 9, shield: true }),
        "Gems are the level, the left figure attack and the right one hp. A ring is a holy shield. Camp 0 is round and camp 1 square. Select a unit for its reach and range.",
      ],
      ...Object.entries(traits).map(([type, trait]) => [
        sample(type, { flying: type === "BlackBat" }),
        `${type}: ${trait}`,
      ]),
      [barrack(0), "Barrack, with its owner's flag"],
      [spawnPoint(0), "Spawn point"],
      [hexagon("abyss"), "Abyss: flyers only"],
      ["×2", "On a card: the copies that are free to summon. At ×0 all are on the board or cooling down."],
      ["↻ 2 2 3", "Copies that died, each with the number of its owner's rounds until it is free again. On an artifact, the rounds until it is ready."],
    ];
  },
});
