// Draws the bots' marks. Those on one cell share it, with a ring inside a ring and a label above a label.

const MAX_RINGS = 4;
const MAX_LABELS = 4; // pointing at the cell shows the rest, and so does the list beside the prints
const LABEL_LENGTH = 24;

const isColour = (text) => /^(#?\w+|(rgb|hsl)a?\([\w\s.,%/-]+\))$/i.test(text) && CSS.supports("color", text);

/** Returns a round's marks, as a list of {point, marks} with one entry for each cell. */
function marksByCell(match, round) {
  const cells = new Map();
  for (const seat of match.seats) {
    for (const [cell, label, colour] of match.output(round, seat)?.marks ?? []) {
      const point = board.locate(cell);
      if (!point) continue;
      if (!cells.has(`${point}`)) cells.set(`${point}`, { point, marks: [] });
      cells.get(`${point}`).marks.push({ seat, cell, label, colour: isColour(colour) ? colour : "" });
    }
  }
  return [...cells.values()];
}

const labelsOf = (marks) => [...new Set(marks.map(({ label }) => label).filter(Boolean))];
const cellName = (cell) => (Array.isArray(cell) ? `(${cell})` : `cell ${cell}`);
const isShortened = (marks) => `${linesOf(marks)}` !== `${labelsOf(marks)}`;

/** Returns the labels as the board shows them, which is shortened if they are long or many. */
function linesOf(marks) {
  const lines = labelsOf(marks).map((label) =>
    label.length > LABEL_LENGTH ? `${label.slice(0, LABEL_LENGTH - 1)}…` : label,
  );
  if (lines.length > MAX_LABELS) lines.splice(MAX_LABELS - 1, Infinity, `${lines.length - MAX_LABELS + 1} more`);
  return lines;
}

/** Finds which of the drawn cells has its label at a place in the window. */
function labelledAt({ x, y }, cells) {
  const boxes = [...$("marks").children].map((mark) => mark.querySelector("text")?.getBoundingClientRect());
  return cells[boxes.findLastIndex((box) => box && overlap(box, new DOMRect(x, y)))];
}

function drawMarks(cells, scene, pixel) {
  const radius = scene.cellRadius;
  const size = Math.max(0.38 * radius, 11 * pixel);
  const draw = ({ point, marks }) =>
    at(point, svg("g.mark", { "font-size": size }, drawRings(marks, radius), drawLabels(marks, radius, size)));
  placeLabels([...fill($("marks"), cells.map(draw)).querySelectorAll("text")], scene);
}

function drawRings(marks, radius) {
  const kinds = new Map(marks.map((mark) => [mark.colour || mark.seat, mark]));
  return [...kinds.values()].slice(0, MAX_RINGS).map(({ seat, colour }, index) => {
    const ring = svg(`circle.${seatClass(seat)}`, { r: radius * (1 - 0.18 * index) });
    ring.style.color = colour;
    return ring;
  });
}

function drawLabels(marks, radius, size) {
  const lines = linesOf(marks);
  const height = (index) => -0.3 * radius - 1.2 * size * (lines.length - 0.5 - index);
  const spans = lines.map((line, index) => svg("tspan", { x: 0, y: height(index) }, line));
  return lines.length > 0 && svg("text.outlined", spans);
}

/** Moves each label within the board, and below its cell if that keeps it clear of a neighbour's. */
function placeLabels(texts, { cellRadius, viewBox: [left, top, width, height] }) {
  const boxes = texts.map((text) => text.getBBox()); // all before any moves, which spares layouts
  const placed = [];
  texts.forEach((text, index) => {
    const [box, { e, f }] = [boxes[index], text.closest("[transform]").transform.baseVal[0].matrix];
    const x = clamp(e + box.x, left, left + width - box.width);
    const places = [f + box.y, f + 0.3 * cellRadius].map(
      (y) => new DOMRect(x, clamp(y, top, top + height - box.height), box.width, box.height),
    );
    placed.push(places.find((place) => !placed.some((other) => overlap(place, other))) ?? places[0]);
    text.style.transform = shift([e + box.x, f + box.y], [x, placed.at(-1).y]);
  });
}
