// Gives a board its means to animate (docs/viewer.md). `from` and `to` are fractions of the step's time.

function effects(milliseconds) {
  function play(node, keyframes, from = 0, to = 1, easing = "ease-in-out") {
    const timing = { delay: from * milliseconds, duration: (to - from) * milliseconds, easing };
    if (milliseconds)
      node?.animate(keyframes, { ...timing, fill: node.matches(".passing") ? "none" : "backwards" });
  }
  function leave(layer, node, from = 0) {
    layer.append(node);
    play(node, { opacity: [0, 1] }, from, Math.min(1, from + 0.2));
  }
  return {
    play,
    piece: (key) => $("pieces").querySelector(`[data-piece="${key}"]`),
    // These fade in and stay until the next step: a trace over the pieces, and a stain under them.
    trace: (node, from) => leave($("effects"), node, from),
    stain: (node, from) => leave($("stains"), node, from),
    /** Adds a node that is seen only while its keyframes run. */
    flash(point, node, keyframes, ...timing) {
      if (!milliseconds) return;
      const passing = svg("g.passing", node);
      $("effects").append(at(point, passing));
      play(passing, { opacity: [1, 1], ...keyframes }, ...timing);
    },
  };
}
