// Builds elements. Strings always become text nodes, so nothing that a bot wrote is ever parsed as markup.

const $ = (id) => document.getElementById(id);

/** Builds an element, as in html("p.note", {title: "optional"}, "text", [child]). It skips null and false. */
const html = (...parts) => element("http://www.w3.org/1999/xhtml", ...parts);
const svg = (...parts) => element("http://www.w3.org/2000/svg", ...parts);

function element(namespace, selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElementNS(namespace, tag);
  node.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (isPresent(value)) node.setAttribute(name, value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return node;
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;
const range = (count) => Array.from({ length: count }, (_, index) => index);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Returns the class that sets the colour `var(--seat)`. */
const seatClass = (seat) => `seat${seat % 8}`;

/** Builds an SVG group whose origin is at a point. */
const at = ([x, y], ...children) => svg("g", { transform: `translate(${x} ${y})` }, children);

/** Builds a table of figures, from {label: value}. */
const figures = (rows) =>
  html(
    "dl",
    Object.entries(rows).map(([label, value]) => isPresent(value) && [html("dt", label), html("dd", value)]),
  );

/** Returns the corners of a regular polygon, as a `points` attribute. */
function polygon(sides, radius, degrees = 0, [x, y] = [0, 0]) {
  const angles = range(sides).map((corner) => (2 * Math.PI * corner) / sides + (degrees * Math.PI) / 180);
  return angles
    .map((angle) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle)].map((n) => n.toFixed(2)))
    .join(" ");
}

/** Writes a number without the noise of binary fractions, to the digits that a result's headline has. */
const numeral = (number) => `${+number.toPrecision(12)}`;

function duration(seconds) {
  if (seconds >= 0.9995) return `${seconds.toFixed(2)} s`;
  return `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms`;
}

/** Returns the transform that takes something drawn at `home` to `point`. */
const shift = (home, point) => `translate(${point[0] - home[0]}px, ${point[1] - home[1]}px)`;

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// In the window, a place is an {x, y}, as a pointer's event is.
const gap = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

function middleOf(node) {
  const { x, y, width, height } = node.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}
