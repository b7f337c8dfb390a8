// Zooms and pans the board by changing its viewBox.

const MAX_ZOOM = 4;
const DRAG_PIXELS = 4; // a press that moves less is a click

class Camera {
  wasDragged = false;
  #node;
  #whole;
  #zoom;
  #centre;

  constructor(node) {
    this.#node = node;
    $("zoom-in").onclick = () => this.#zoomBy(1.5, this.#centre);
    $("zoom-out").onclick = () => this.#zoomBy(1 / 1.5, this.#centre);
    node.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    node.addEventListener("pointerdown", (event) => this.#grab(event));
  }

  frame(viewBox) {
    this.#whole = viewBox;
    this.#zoom = 1;
    this.#lookAt([0, 0]);
  }

  #wheel(event) {
    if (NARROW.matches && !event.ctrlKey) return; // there the wheel scrolls the page
    event.preventDefault();
    this.#zoomBy(Math.exp(-event.deltaY / 400), this.#pointAt(event));
  }

  #grab(press) {
    const held = this.#pointAt(press);
    this.wasDragged = false;
    this.#node.onpointermove = (event) => {
      if (!event.buttons || this.#zoom === 1) return;
      this.wasDragged ||= Math.hypot(event.x - press.x, event.y - press.y) > DRAG_PIXELS;
      const point = this.#pointAt(event);
      this.#lookAt(this.#centre.map((middle, axis) => middle + held[axis] - point[axis]));
    };
  }

  #pointAt(event) {
    const { x, y } = new DOMPoint(event.x, event.y).matrixTransform(this.#node.getScreenCTM().inverse());
    return [x, y];
  }

  #zoomBy(factor, fixed) {
    const before = this.#zoom;
    this.#zoom = clamp(before * factor, 1, MAX_ZOOM);
    this.#lookAt(
      this.#centre.map((middle, axis) => fixed[axis] + ((middle - fixed[axis]) * before) / this.#zoom),
    );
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
}
