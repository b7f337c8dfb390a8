// Gives each seat's card and the chart. The board itself is Kaggle's own player, in player.html.

registerBoard({
  scene: () => ({ viewBox: [0, 0, 800, 600], ground: [] }),
  draw: () => [],
  player: ({ state }, seat) => figures({ Reward: Math.round(state[seat].reward ?? 0), Status: state[seat].status }),
  charts: [{ title: "Reward", value: ({ state }, seat) => state[seat].reward ?? 0 }],
});
