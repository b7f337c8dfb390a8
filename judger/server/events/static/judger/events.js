// Keeps an event's page in step with the presenter, and gives the presenter the keys.
"use strict";

const MILLISECONDS_BETWEEN_LOOKS = 2000;
const stage = () => document.getElementById("stage");
const presenter = document.getElementById("presenter");
let chosen = null; // the key of the presenter's card
let turn = Promise.resolve();

/** Runs the steps one at a time, so that a late answer never replaces a newer one. */
const inTurn = (step) => (turn = turn.then(step, step));

// The position is a few bytes, and the page is fetched only when that has changed.
async function follow() {
  const position = await fetch(stage().dataset.ask);
  if (!position.ok || (await position.text()) === stage().dataset.position) return;
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  if (!page.getElementById("stage")) return;
  showTimes(page);
  stage().replaceWith(page.getElementById("stage"));
  if (presenter) choose(0);
}

async function keepFollowing() {
  if (!document.hidden) await inTurn(follow).catch(() => {}); // the server may be restarting
  setTimeout(keepFollowing, MILLISECONDS_BETWEEN_LOOKS);
}

function choose(step) {
  const cards = [...stage().querySelectorAll("[data-card]")];
  const coming = cards.findIndex((card) => "coming" in card.dataset);
  const now = cards.findIndex((card) => card.dataset.card === chosen);
  const next = now < 0 ? cards.at(coming) : cards.at((now + step) % cards.length);
  chosen = next?.dataset.card;
  for (const card of cards) card.classList.toggle("chosen", card === next);
}

async function send(fields) {
  const body = new URLSearchParams({ ...Object.fromEntries(new FormData(presenter)), ...fields, quietly: 1 });
  const trouble = document.getElementById("trouble");
  try {
    const reply = await fetch(presenter.action, { method: "POST", body });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    trouble.textContent = reply.status === 204 ? "" : (page.querySelector("main p") ?? page.body).textContent;
    await follow();
  } catch {
    trouble.textContent = "The server does not answer.";
  }
}

function reveal(step) {
  const rounds = Number(stage().dataset.revealed ?? -1) + step;
  chosen = null;
  return send(rounds < 0 ? { change: "hide" } : { change: "reveal", rounds });
}

const game = () => document.getElementById("game");
const closeGame = () => game() && send({ change: "watch" });
const forward = () => (game() ? closeGame() : reveal(1));
const back = () => (game() ? closeGame() : reveal(-1));
const toGame = (key) => () => game()?.contentDocument.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));

const KEYS = {
  ArrowRight: forward,
  PageDown: forward, // as a presenter's clicker sends
  ArrowLeft: back,
  PageUp: back,
  ArrowDown: () => game() || choose(1),
  ArrowUp: () => game() || choose(-1),
  Enter: () => chosen && send({ change: "watch", card: chosen }),
  Escape: closeGame,
  ...Object.fromEntries([" ", "+", "-", "End"].map((key) => [key, toGame(key)])),
  f: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
};

if (presenter) {
  choose(0);
  addEventListener("keydown", (event) => {
    const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) inTurn(action); // a key that is held down must not reveal every round
  });
}
setTimeout(keepFollowing, MILLISECONDS_BETWEEN_LOOKS);
