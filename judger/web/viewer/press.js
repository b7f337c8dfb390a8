// Decides what counts as a press. Whatever can make a move listens through `onDeliberatePress`.
//
// A tap is one finger, or the main button with no key held, that goes down and comes up in one place. A finger
// must not linger. A press is deliberate if it is a fresh stroke of Enter or space, or a tap that began on what it
// ends on and is no follow-up of the gesture before it: the second half of a double click, or a touch that stops
// a gliding page.

const DRAG_PIXELS = 10; // a pointer that strays further is dragging
const LONG_PRESS_MILLISECONDS = 500;
const REPEAT_MILLISECONDS = 400; // from the end of one tap to the start of the next
const GLIDE_MILLISECONDS = 100; // a page that moved this lately is still gliding
const MOUSE_PIXELS = 6; // how far apart the two halves of a double click may be
const FINGER_PIXELS = 22; // how far a finger may miss

const isPressKey = ({ key }) => key === "Enter" || key === " ";
const hasModifier = (event) => event.shiftKey || event.ctrlKey || event.metaKey || event.altKey;

/** Follows the pointer over the whole page, since a press may begin anywhere. */
class Pointer {
  #press = null; // {down, isFollowUp}, for as long as it can still become a tap
  #tap = null; // the last press that became one: {down, isFollowUp, up}
  #isFlung = false; // the browser took the last press, to scroll with it
  #glidesUntil = 0;

  constructor() {
    const listeners = {
      pointerdown: (down) => {
        const canBeTap = down.isPrimary && down.button === 0 && !hasModifier(down);
        const stopsGlide = down.timeStamp < this.#glidesUntil;
        this.#isFlung = false;
        this.#press = canBeTap ? { down, isFollowUp: stopsGlide || this.#repeatsLastTap(down) } : null;
      },
      mousedown: ({ detail }) => {
        if (this.#press && detail > 1) this.#press.isFollowUp = true; // the system's double click may be slower
      },
      pointermove: (move) => {
        if (this.#press && (move.buttons > 1 || gap(move, this.#press.down) > DRAG_PIXELS)) this.#press = null;
      },
      pointerup: (up) => {
        const milliseconds = up.timeStamp - this.#press?.down.timeStamp;
        const isLong = up.pointerType !== "mouse" && milliseconds > LONG_PRESS_MILLISECONDS;
        if (this.#press && !isLong) this.#tap = { ...this.#press, up };
        this.#press = null;
      },
      pointercancel: () => ([this.#press, this.#isFlung] = [null, true]),
      scroll: ({ timeStamp }) => {
        if (this.#isFlung) this.#glidesUntil = timeStamp + GLIDE_MILLISECONDS;
      },
      contextmenu: () => (this.#press = null),
    };
    for (const [type, listener] of Object.entries(listeners)) addEventListener(type, listener, { capture: true });
  }

  #repeatsLastTap(down) {
    const last = this.#tap?.up;
    const reach = down.pointerType === "mouse" ? MOUSE_PIXELS : FINGER_PIXELS;
    return Boolean(last) && down.timeStamp - last.timeStamp < REPEAT_MILLISECONDS && gap(down, last) <= reach;
  }

  /** Says whether a "pointerup" ends a tap. That is enough for what does no harm, such as selecting. */
  isTap(up) {
    return this.#tap?.up === up;
  }

  /** Says whether a "pointerup" ends a tap that is no follow-up of an earlier gesture. */
  isSingleTap(up) {
    return this.isTap(up) && !this.#tap.isFollowUp;
  }

  /** Says whether a "pointerup" ends a single tap that began on the node and is really over it. */
  isSingleTapOn(node, up) {
    // A browser sends a finger's events to a button that is merely near.
    const under = document.elementFromPoint(up.x, up.y);
    return this.isSingleTap(up) && node.contains(this.#tap.down.target) && node.contains(under);
  }
}

const pointer = new Pointer();

/** Calls `action` for each deliberate press of the node, in place of any earlier action. Returns the node. */
function onDeliberatePress(node, action) {
  const act = (event) => {
    if (event.defaultPrevented || !node.isConnected) return;
    event.preventDefault(); // tells the listeners further up that it is taken
    action();
  };
  return Object.assign(node, {
    onpointerup(event) {
      if (pointer.isSingleTapOn(node, event)) act(event);
    },
    onmousedown: (event) => event.preventDefault(), // it would take the focus, and with that the next space
    onclick(event) {
      if (event.detail === 0 && !event.pointerType) act(event); // a screen reader clicks without a pointer
    },
    onkeydown(event) {
      if (!isPressKey(event)) return;
      if (event.repeat || hasModifier(event)) event.preventDefault();
      else act(event);
    },
  });
}
