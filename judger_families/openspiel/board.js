// Draws OpenSpiel's own text of a position, as large as fits.

const [LETTER, LINE, LONGEST] = [12, 24, 100];

const wrapped = (line) => line.match(new RegExp(`.{1,${LONGEST}}`, "gu")) ?? [""];

registerBoard({
  scene: () => ({ viewBox: [0, 0, 800, 600], ground: [] }),
  draw({ text }) {
    const lines = text.trimEnd().split("\n").flatMap(wrapped);
    const width = LETTER * Math.max(...lines.map((line) => [...line].length));
    const height = LINE * lines.length;
    const scale = Math.min(760 / width, 560 / height, 2);
    const transform = `translate(400 300) scale(${scale}) translate(${-width / 2} ${-height / 2})`;
    return svg("g.position", { transform }, lines.map((line, row) => svg("text", { y: LINE * (row + 0.5) }, line)));
  },
});
