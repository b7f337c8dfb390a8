// Zooms and pans the board by changing its viewBox.

const MAX_ZOOM = 4;

class Camera {
  pixel = 1; // the length of a pixel on the board, which a board's CSS reads as var(--pixel)
  #node;
  #onScale;
  #whole;
  #zoom;
  #maxZoom;
  #centre;
  #held = new Map(); // by pointer, the point of the board that it holds

  constructor(node, onScale) {
    this.#node = node;
    this.#onScale = onScale;
    $("zoom-in").onclick = () => this.#zoomBy(1.5, this.#centre);
    $("zoom-out").onclick = () => this.#zoomBy(1 / 1.5, this.#centre);
    node.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    node.addEventListener("pointerdown", (event) => this.#held.set(event.pointerId, this.pointAt(event)));
    node.addEventListener("pointermove", (event) => this.#drag(event));
    for (const end of ["pointerup", "pointercancel"])
      addEventListener(end, ({ pointerId }) => this.#held.delete(pointerId));
    new ResizeObserver(() => this.#measure()).observe(node.parentNode);
  }

  get keys() {
    const pan = (...way) => () => this.#lookAt(this.#centre.map((n, axis) => n + 80 * this.pixel * way[axis]));
    const arrows = Object.entries(ARROWS).map(([key, way]) => [`Shift+${key}`, pan(...way)]);
    return { i: $("zoom-in").onclick, o: $("zoom-out").onclick, ...Object.fromEntries(arrows) };
  }

  frame(viewBox, maxZoom = MAX_ZOOM) {
    const isFirst = !this.#whole;
    [this.#whole, this.#zoom, this.#maxZoom] = [viewBox, 1, maxZoom];
    this.#lookAt([0, 0]);
    if (!isFirst) this.#measure(); // the first time, the observer does
  }

  /** Brings a node of the board into view. */
  reveal(node) {
    const [box, view] = [node, this.#node].map((shown) => shown.getBoundingClientRect());
    if (box.left < view.left || box.right > view.right || box.top < view.top || box.bottom > view.bottom)
      this.#lookAt(this.pointAt(middleOf(node)));
  }

  /** Returns the point of the board under a point of the window. */
  pointAt({ x, y }) {
    const point = new DOMPoint(x, y).matrixTransform(this.#node.getScreenCTM().inverse());
    return [point.x, point.y];
  }

  #wheel(event) {
    const pageScrolls = document.documentElement.scrollHeight > innerHeight;
    if (pageScrolls && !event.ctrlKey) return;
    event.preventDefault();
    this.#zoomBy(Math.exp(-event.deltaY / 400), this.pointAt(event));
  }

  /** Keeps the held point under the pointer. A second finger holds another, which zooms. */
  #drag(event) {
    const own = this.#held.get(event.pointerId);
    const other = [...this.#held.values()].find((held) => held !== own);
    if (!own || (!other && this.#zoom === 1)) return;
    const point = this.pointAt(event);
    const span = (end) => Math.hypot(end[0] - other[0], end[1] - other[1]) || 1;
    if (other) this.#zoomBy(span(point) / span(own), other);
    else this.#lookAt(this.#centre.map((middle, axis) => middle + own[axis] - point[axis]));
  }

  #zoomBy(factor, fixed) {
    const before = this.#zoom;
    this.#zoom = clamp(before * factor, 1, this.#maxZoom);
    this.#lookAt(
      this.#centre.map((middle, axis) => fixed[axis] + ((middle - fixed[axis]) * before) / this.#zoom),
    );
    this.#measure();
  }

  #lookAt(point) {
    const [origin, whole] = [this.#whole.slice(0, 2), this.#whole.slice(2)];
    const size = whole.map((length) => length / this.#zoom);
    const corner = size.map((length, axis) =>
      clamp(point[axis] - length / 2, origin[axis], origin[axis] + whole[axis] - length),
    );
    this.#centre = corner.map((edge, axis) => edge + size[axis] / 2);
    this.#node.setAttribute("viewBox", [...corner, ...size].join(" "));
    this.#node.classList.toggle("zoomed", this.#zoom > 1);
  }

  #measure() {
    const pixel = 1 / this.#node.getScreenCTM()?.a;
    if (!Number.isFinite(pixel) || pixel === this.pixel) return;
    this.pixel = pixel;
    this.#node.style.setProperty("--pixel", pixel);
    this.#onScale();
  }
}
