// Finds the match, in this page or in a site's data file, and puts the parts together.

function start() {
  $("theme").onclick = () => {
    const isDark = (rememberTheme() ?? (matchMedia("(prefers-color-scheme: dark)").matches && "dark")) === "dark";
    rememberTheme(isDark ? "light" : "dark");
  };
  rememberTheme();
  $("help").onclick = () => document.querySelector("dialog").showModal();
  // For whoever is writing a board.js, which is the page's next script.
  addEventListener("error", ({ message }) => notify(`The board failed: ${message}`));
  addEventListener("unhandledrejection", ({ reason }) => notify(`The board failed: ${reason}`));
}

/** Applies and stores a chosen theme, or else applies the stored one. Returns the theme, if there is one. */
function rememberTheme(chosen) {
  const { dataset } = document.documentElement;
  if (chosen) dataset.theme = chosen;
  try {
    if (chosen) localStorage.judgerTheme = chosen;
    else if (localStorage.judgerTheme) dataset.theme = localStorage.judgerTheme;
  } catch {
    // A browser may forbid storage. The choice then lasts as long as the page.
  }
  return dataset.theme;
}

/** Loads a site's data file, which calls `openMatch`. It is a script, as a page in a folder may not fetch. */
function loadDataFile() {
  const [game, back] = ["game", "back"].map((name) => address().get(name) ?? "");
  const complain = () => notify("This site has no such game. Choose one from a bot's page.");
  addEventListener("hashchange", () => (address().get("game") ?? "") !== game && location.reload());
  if (/^[\w-]+\.html$/.test(back)) fill($("back"), "‹ Games").href = `${back}#${game}`;
  if (!/^[\w-]+$/.test(game)) return complain();
  const script = html("script", { src: `games/${game}.js` });
  script.onerror = complain;
  document.head.append(script);
}

async function openMatch(base64, startRound = null) {
  const complain = ({ message }) =>
    notify(`This replay cannot be shown (${message}). Write it again, or try a newer browser.`);
  const packed = await unpack(base64).catch(complain);
  if (!packed) return;
  if (!packed.frames.length) board = null; // so that the messages take its place
  new Viewer(new Match(packed)).playback.begin(startRound);
}

function notify(text) {
  if (![...$("notices").children].some((notice) => notice.textContent === text))
    $("notices").append(html("p", text));
}

class Viewer {
  #showCharts;

  /** Builds the page. `onShow()` is called whenever the board has been drawn. */
  constructor(match, onShow = () => {}) {
    this.match = match;
    document.body.classList.toggle("no-board", !board);
    document.body.classList.toggle("crowded", match.seats.length > 2);
    document.querySelector("main").hidden = false;
    this.stage = board && new Stage(match, onShow);
    const parts = [new Output(match), new Panels(match, this.#seek)]; // in this order, as one resizes the other
    if ($("own-player")) parts.push(new OwnPlayer(match));
    this.playback = new Playback(match, (step, milliseconds) => {
      for (const part of parts) part.show(step);
      this.#showCharts(step);
      if (this.stage) this.stage.show(step, milliseconds);
      else onShow();
    });
    listenToKeys({ ...this.playback.keys, ...this.stage?.keys, "?": $("help").onclick });
    this.#offerViews();
    this.update();
  }

  #seek = (index) => this.playback.seek(index);

  /** Redraws everything, after the match has grown or is seen through other eyes. */
  update() {
    const { match } = this;
    document.title = `${match.names.join(" vs ")} · ${match.title}`;
    fill($("title"), match.title);
    const seed = match.seed !== null && ` Seed\u00a0${match.seed}.`;
    const map = match.map && ` Map\u00a0${match.map}.`;
    fill($("headline"), match.failures().map(this.#failureLink), match.result?.headline, map, seed);
    match.notices.forEach(notify);
    this.#showCharts = drawCharts(match, this.#seek);
    this.playback.update();
  }

  #failureLink = ({ seat, step, verdict, detail }) => {
    const words = `${this.match.names[seat]} ${FAILURES[verdict] ?? verdict}${detail && `: ${errorLine(detail)}`}`;
    const link = html("a.bad", { href: addressWith(momentOf(step)), title: words }, words);
    link.onclick = (event) => {
      event.preventDefault();
      this.#seek(step.index);
      $("output-card").scrollIntoView({ block: "nearest" });
    };
    return link;
  };

  #offerViews() {
    const { views, names } = this.match;
    const describe = ({ seats }) =>
      seats ? `As ${seats.map((seat) => `${names[seat]} (seat ${seat})`).join(" and ")}` : "Everything";
    fill($("view"), views.map((view) => html("option", describe(view)))).hidden = views.length < 2;
    const look = (view) => {
      $("view").selectedIndex = views.indexOf(view);
      this.match.lookThrough(view);
    };
    look(views.find(({ seats }) => seats?.join() === address().get("seat")) ?? views[0]);
    $("view").onchange = () => {
      look(views[$("view").selectedIndex]);
      writeAddress({ seat: $("view").selectedIndex ? this.match.view.seats : null });
      this.update();
    };
  }
}

start();
