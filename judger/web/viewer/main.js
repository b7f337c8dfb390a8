// Finds the match, in this page or in a site's data file, and puts the parts together.

function start() {
  $("theme").onclick = () => {
    const { dataset } = document.documentElement;
    const isDark = dataset.theme
      ? dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
  };
  $("help").onclick = () => document.querySelector("dialog").showModal();
  if ($("match")) openMatch($("match").textContent);
  else loadDataFile(address().get("game"));
}

/** As a script, since a page opened from a folder may not fetch. The file calls `openMatch`. */
function loadDataFile(game) {
  const complain = () => notify("This site has no such game. Choose one from a bot's page.");
  addEventListener("hashchange", () => address().get("game") !== game && location.reload());
  if (!/^[\w-]+$/.test(game ?? "")) return complain();
  const script = html("script", { src: `games/${game}.js` });
  script.onerror = complain;
  document.head.append(script);
}

async function openMatch(base64) {
  try {
    present(await unpack(base64));
  } catch (error) {
    notify(`This replay cannot be shown (${error.message}). Write it again, or try a newer browser.`);
  }
}

function notify(text) {
  $("notices").append(html("p", text));
}

function present(match) {
  document.title = `${match.names.join(" vs ")} · ${match.title}`;
  fill($("title"), match.title);
  fill($("headline"), match.result?.headline ?? "No result.", match.seed !== null && ` Seed\u00a0${match.seed}.`);
  match.notices.forEach(notify);
  document.body.classList.toggle("no-board", !board);
  document.querySelector("main").hidden = false;

  const seek = (index) => playback.seek(index);
  const stage = board && new Stage(match);
  const panels = new Panels(match, seek);
  const showCharts = drawCharts(match, seek);
  const playback = new Playback(match, (step, milliseconds) => {
    stage?.show(step, milliseconds);
    panels.show(step);
    showCharts(step);
  });
  playback.begin({ "?": $("help").onclick, m: () => stage?.toggleMarks(), Escape: () => stage?.pick(null) });
}
