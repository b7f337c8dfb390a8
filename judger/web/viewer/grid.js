// Makes the ready board for squares, from a game's board.toml (docs/viewer.md). games/grid.py has checked that file.

function gridBoard(json) {
  const { legend, heat, color, checkered, columns, rows } = JSON.parse(json);
  const SIDE = 40;
  const SHADES = 16; // the squares of one shade are one path, which keeps a large map quick
  const FULL_SHADE = 0.7; // so that the pieces stand out
  const FOG = "?";
  const looks = new Map(Object.entries(legend));
  let [width, height, shown] = [1, 1, null];

  const centre = (x, y) => [(x + 0.5) * SIDE, (y + 0.5) * SIDE];
  const outline = ([x, y]) => `M${x * SIDE} ${y * SIDE}h${SIDE}v${SIDE}h${-SIDE}z`;
  const patch = (cells, attributes) => svg("path", { d: cells.map(outline).join(""), ...attributes });
  const rowsOf = (frame) => frame.grid.map((row) => [...row]);
  const squaresOf = (frame) => rowsOf(frame).flatMap((row, y) => row.map((value, x) => ({ x, y, value })));
  const nameOfCell = (x, y) => (columns && rows ? `${[...columns][x] ?? x}${[...rows][y] ?? y}` : `(${x},${y})`);
  const inWords = (value) => (typeof value === "object" ? JSON.stringify(value) : `${value}`);
  const table = (values) =>
    figures(Object.fromEntries(Object.entries(values).map(([name, value]) => [name, inWords(value ?? "–")])));

  const known = new Map(); // the looks of the values so far
  const lookOf = (value) => known.get(value) ?? known.set(value, findLook(`${value ?? ""}`)).get(value);

  /** Says how a square looks. What the legend leaves out is blank, fog, heat, or else itself. */
  function findLook(text) {
    if (looks.has(text)) return looks.get(text);
    if (["", " ", "."].includes(text)) return {};
    if (text === FOG) return { name: "Fog", isFog: true };
    if (!heat || Number.isNaN(+text)) return { symbol: text };
    const shade = (FULL_SHADE * Math.ceil(SHADES * clamp(text / heat.max, 0, 1))) / SHADES;
    return { name: `${heat.name ?? ""} ${text}`.trim(), color: heat.color, shade };
  }

  const isPiece = (look) => Boolean(look.shape || look.symbol);

  function paintOf({ isFog, color, seat, shade }) {
    if (isFog) return { class: "fog" };
    if (color) return { fill: color, "fill-opacity": shade };
    return isPresent(seat) ? { class: `owned ${seatClass(seat)}` } : null;
  }

  /** Lists a frame's pieces: those among its squares, and then those that it lists. */
  function piecesOf(frame) {
    const held = squaresOf(frame).filter(({ value }) => isPiece(lookOf(value)));
    const placed = held.map(({ x, y, value }) => ({ x, y, key: `${x},${y}`, look: lookOf(value) }));
    const listed = (frame.pieces ?? []).map(({ x, y, kind, seat, label, ...facts }, index) => {
      const look = looks.get(kind) ?? { name: kind };
      const shape = look.shape ?? (look.symbol ? null : "disc");
      const key = isPresent(facts.id) ? `id-${encodeURIComponent(`${seat} ${kind} ${facts.id}`)}` : `no-${index}`;
      return { x, y, key, label, facts, look: { ...look, shape, seat: seat ?? look.seat } };
    });
    return [...placed, ...listed];
  }

  const SHAPES = {
    disc: () => svg("circle", { r: 16 }),
    square: () => svg("rect", { x: -16, y: -16, width: 32, height: 32, rx: 4 }),
    rhombus: () => svg("polygon", { points: polygon(4, 19) }),
    triangle: () => svg("polygon", { points: "0,-17 17,15 -17,15" }),
  };

  /** Says whether dark text reads better on a colour such as "#fa0" or "#ffaa00". */
  function isLight(hex) {
    const [red, green, blue] = hex.match(hex.length > 4 ? /\w\w/g : /\w/g).map((n) => parseInt(n.padEnd(2, n), 16));
    return 0.3 * red + 0.59 * green + 0.11 * blue > 140;
  }

  function picture({ shape, symbol, color, seat }, label, attributes = {}) {
    const size = (text, most) => Math.min(most, (1.5 * most) / [...text].length);
    const tone = color ? (isLight(color) ? "light" : "dark") : isPresent(seat) ? seatClass(seat) : "";
    const words = isPresent(label) && inWords(label);
    const inside = symbol || (shape && words);
    const node = svg(
      `g.piece.${tone}.${shape ? "shaped" : ""}`,
      attributes,
      shape ? SHAPES[shape]() : svg("circle.touch", { r: SIDE / 2 }),
      // U+FE0E keeps a phone from drawing the pawn as an emoji, which takes no colour.
      inside && svg("text", { "font-size": size(inside, shape ? 19 : 33) }, inside.replace("♟", "♟\ufe0e")),
      symbol && words && svg("text.label.outlined", { y: 14, "font-size": size(words, 16) }, words),
    );
    node.style.color = color ?? "";
    return node;
  }

  function drawGround(frame) {
    const kinds = Map.groupBy(squaresOf(frame), ({ value }) => lookOf(value).shade ?? lookOf(value));
    return [...kinds.values()].map((squares) => {
      const look = lookOf(squares[0].value);
      return !isPiece(look) && paintOf(look) && patch(squares.map(({ x, y }) => [x, y]), paintOf(look));
    });
  }

  /** Draws the pieces. Those that share a square stand side by side, and smaller. */
  function drawPieces(frame, picked) {
    return [...Map.groupBy(piecesOf(frame), ({ x, y }) => `${x},${y}`).values()].map((crowd) => {
      const across = Math.ceil(Math.sqrt(crowd.length));
      return crowd.map(({ x, y, key, look, label }, index) => {
        const [left, top] = [index % across, Math.floor(index / across)].map((n) => (n + 0.5) / across - 0.5);
        const art = picture(look, label, { "data-pick": key, transform: across > 1 && `scale(${1 / across})` });
        const ring = key === picked && svg("circle.picked", { r: 21 / across });
        return at(centre(x + left, y + top), svg("g", { "data-piece": key }, art, ring));
      });
    });
  }

  function drawAxis(labels, count, place) {
    return [...(labels ?? [])].slice(0, count).map((label, n) => at(place(n), svg("text.axis", label)));
  }

  function swatch(look) {
    const paint = !isPiece(look) && paintOf(look);
    const tile = (attributes) => patch([[-0.5, -0.5]], attributes);
    return svg("g.grid", tile({ class: !color && "paper", fill: color }), paint ? tile(paint) : picture(look));
  }

  return {
    /** Takes in the frame that is about to be drawn, and says whether the scene must be built again. */
    resizes(frame) {
      if (!Array.isArray(frame.grid) || !frame.grid.length) throw new Error('a frame has no "grid" of rows');
      const before = `${[width, height]}`;
      [width, height, shown] = [[...frame.grid[0]].length, frame.grid.length, frame];
      return before !== `${[width, height]}`;
    },

    scene() {
      const [right, bottom, rim] = [width * SIDE, height * SIDE, columns || rows ? 22 : 6];
      const cells = range(width * height).map((n) => [n % width, Math.floor(n / width)]);
      const lines = [
        ...range(width + 1).map((x) => `M${x * SIDE} 0V${bottom}`),
        ...range(height + 1).map((y) => `M0 ${y * SIDE}H${right}`),
      ];
      return {
        viewBox: [-rim, -6, right + 2 * rim, bottom + rim + 6],
        cellRadius: SIDE / 2 - 1,
        maxZoom: Math.max(MAX_ZOOM, width / 6, height / 6),
        ground: svg(
          "g.grid",
          svg("rect", { width: right, height: bottom, class: !color && "paper", fill: color }),
          checkered
            ? patch(cells.filter(([x, y]) => (x + y) % 2), { fill: checkered })
            : svg("path.lines", { d: lines.join("") }),
          drawAxis(columns, width, (x) => [centre(x, 0)[0], bottom + 11]),
          drawAxis(rows, height, (y) => [-11, centre(0, y)[1]]),
        ),
      };
    },

    draw: (frame, picked) => svg("g.grid", drawGround(frame), drawPieces(frame, picked)),

    locate(cell) {
      const [x, y, ...more] = Array.isArray(cell) ? cell : [cell % width, Math.floor(cell / width)];
      return !more.length && x >= 0 && x < width && y >= 0 && y < height ? centre(x, y) : null;
    },

    nameAt(point) {
      const [x, y] = point.map((length) => Math.floor(length / SIDE));
      if (!shown || !this.locate([x, y])) return null;
      return [nameOfCell(x, y), lookOf([...shown.grid[y]][x]).name].filter(Boolean).join(" ");
    },

    inspect(frame, picked) {
      const piece = piecesOf(frame).find(({ key }) => key === picked);
      if (!piece) return null;
      const { x, y, look, label, facts } = piece;
      const common = { square: facts ? this.nameAt(centre(x, y)) : nameOfCell(x, y), seat: look.seat, label };
      const given = Object.entries(common).filter(([, value]) => isPresent(value));
      return [html("b", look.name ?? look.symbol ?? "A piece"), table({ ...Object.fromEntries(given), ...facts })];
    },

    /** Slides the pieces that have an id, and tints the squares on which one of the grid's own came or went. */
    animate(before, after, step, fx) {
      const earlier = rowsOf(before);
      const changed = squaresOf(after).filter(({ x, y, value }) => {
        const both = [value, earlier[y]?.[x]];
        return both[0] !== both[1] && !both.includes(FOG) && both.map(lookOf).some(isPiece);
      });
      if (changed.length) fx.stain(svg("g.grid", patch(changed.map(({ x, y }) => [x, y]), { class: "changed" })));
      const places = new Map(piecesOf(before).map(({ key, x, y }) => [key, [x, y]]));
      for (const { key, x, y } of piecesOf(after)) {
        const [fromX, fromY] = (key.startsWith("id-") && places.get(key)) || [x, y];
        const [across, down] = [Math.abs(x - fromX), Math.abs(y - fromY)];
        const wraps = across + down > 1 && (across === width - 1 || down === height - 1);
        if (across + down > 0 && !wraps)
          fx.play(fx.piece(key), { transform: [shift(centre(x, y), centre(fromX, fromY)), "none"] });
      }
    },

    player: (frame, seat) => frame.seats?.[seat] && table(frame.seats[seat]),

    /** Charts the first three of the seats' figures that are numbers. */
    charts(lastFrame) {
      const all = (lastFrame?.seats ?? []).flatMap((values) => Object.entries(values ?? {}));
      const titles = new Set(all.filter(([, value]) => Number.isFinite(value)).map(([title]) => title));
      return [...titles].slice(0, 3).map((title) => ({ title, value: (frame, seat) => frame.seats?.[seat]?.[title] }));
    },

    legend: () => [
      ...[...looks.values()].filter(({ name }) => name).map((look) => [swatch(look), look.name]),
      ...(heat ? [[swatch(lookOf(heat.max)), `${heat.name ?? "A number"}, in full colour from ${heat.max}`]] : []),
    ],
  };
}
