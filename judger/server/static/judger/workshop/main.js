// Puts the workshop together: the draft, its editor, and the buttons that play and submit it.

import { $, ask, changeWatcher, closeWhenLeft, element, write } from "./dom.js";
import { Draft, Refusal } from "./draft.js";
import { Editor } from "./editor.js";
import { changeBetween } from "./lines.js";
import { Report, showPane } from "./report.js";

const RESTING_PAUSE = 3000; // milliseconds between looks at what teammates have done
const page = $("workshop").dataset;
const draft = new Draft(page, { changed: update, replaced: (file) => editor.replace(file), notice });
const editor = new Editor(draft, page.entry);
const report = new Report(draft, editor);
const clashing = () => draft.unsaved.find((file) => file.clash);
const rivalsChanged = changeWatcher();
let [isOpen, isSending, nextLook, noticeEnd] = [false, false, null, null];

function update() {
  showSaving();
  if (!isOpen) return;
  editor.showTabs();
  report.update();
  const { rivals, practice } = draft.state;
  if (rivalsChanged(rivals)) {
    const chosen = $("rival").options.length ? $("rival").value : practice && String(practice.rival ?? "");
    const options = [...rivals, { id: "", name: "Itself" }];
    $("rival").replaceChildren(...options.map(({ id, name }) => new Option(name, id, false, String(id) === chosen)));
  }
  $("same-seed").disabled = !practice;
  $("rename").disabled = $("delete").disabled = !editor.file;
  const file = clashing();
  $("clash").hidden = !file;
  if (file) write($("clash-words"), `${clashWords(file)} Yours is not saved yet.`);
}

function showSaving() {
  const { unsaved, trouble } = draft;
  const refused = unsaved.find((file) => file.refusal);
  const fate = unsaved.some((file) => file.isOnlyHere) ? "Keep this tab open." : "Your edits wait in this browser.";
  const warning = trouble ? `${trouble} ${unsaved.length ? fate : ""}` : refused && `${refused.name}: ${refused.refusal}`;
  write($("warning"), warning ?? "");
  if (warning || clashing()) write($("saving"), unsaved.length ? "Not saved" : "Offline", "bad");
  else write($("saving"), !isOpen ? "Opening…" : unsaved.length ? "Saving…" : "Saved", "soft");
}

function notice(words) {
  write($("notice"), words);
  clearTimeout(noticeEnd);
  noticeEnd = setTimeout(() => write($("notice"), ""), 15000);
}

async function look() {
  if (!document.hidden || draft.unsaved.length || report.pause) await draft.sync();
  clearTimeout(nextLook);
  nextLook = setTimeout(look, (!draft.trouble && report.pause) || RESTING_PAUSE);
}

/** Saves all that has been typed so far, or else fails with the reason. */
async function saveAll() {
  const typed = new Map(draft.unsaved.map((file) => [file, file.stamp]));
  await draft.sync();
  if (draft.trouble) throw new Refusal(draft.trouble);
  if (clashing()) throw new Refusal(`First choose which text of ${clashing().name} to use.`);
  const left = draft.unsaved.find((file) => file.refusal || typed.get(file) === file.stamp);
  if (left) throw new Refusal(`${left.name} is not saved yet. ${left.refusal}`);
}

async function send(action, subject, body) {
  if (isSending || !isOpen) return;
  isSending = true;
  const { edits } = draft;
  report.say("Sending…", "busy");
  try {
    await saveAll();
    await draft.act(action, body());
    report.follow(subject, edits);
  } catch ({ message }) {
    report.say(message, "bad");
  }
  isSending = false;
  look();
}

function play() {
  report.stopReplay();
  return send("play", "practice", () => ({
    rival: (!$("rival").closest("[hidden]") && Number($("rival").value)) || null,
    map: $("map")?.value ?? "",
    again: ($("same-seed").checked && draft.state.practice?.id) || null,
  }));
}

/** Submits the draft that is on the screen, and never a teammate's change that has yet to show. */
function submit() {
  const shown = () => JSON.stringify([...draft.files.values()].map(({ name, text }) => [name, text]));
  const before = shown();
  return send("submit", "version", () => {
    if (shown() !== before) throw new Refusal("The draft has just changed. Look at it, and submit again.");
    return { stamps: Object.fromEntries([...draft.files.values()].map(({ name, stamp }) => [name, stamp])) };
  });
}

function clashWords({ name, clash }) {
  const who = clash.editor === page.user ? "Your other tab" : clash.editor || "A teammate";
  return `${who} ${clash.text === null ? "removed" : "also changed"} ${name} while you were typing.`;
}

function compare() {
  const file = clashing();
  const { clash } = file;
  const { from, to, lines } = changeBetween(file.text, clash.text ?? "");
  const mine = file.text.split("\n");
  const around = (middle) => [
    mine.slice(Math.max(from - 2, 0), from).join("\n"),
    element("mark", {}, middle.join("\n")),
    mine.slice(to, to + 2).join("\n"),
  ];
  write($("choice-words"), `${clashWords(file)} The texts differ from line ${from + 1}.`);
  write($("choice-error"), "");
  $("mine").replaceChildren(...around(mine.slice(from, to)));
  $("theirs").replaceChildren(...(clash.text === null ? ["The file is gone."] : around(lines)));
  const choose = (useMine) => async () => {
    try {
      if (file.clash === clash) await draft.settle(file, useMine);
      $("choice").close();
      if (clashing()) compare(); // they have typed on, or another file clashes too
      else editor.focus();
    } catch ({ message }) {
      write($("choice-error"), message);
    }
  };
  [$("use-mine").onclick, $("use-theirs").onclick] = [choose(true), choose(false)];
  $("choice").showModal();
}

/** Asks before a change to the draft's files, and afterwards shows the file that `change` names. */
function changeFiles(question, change) {
  ask(question, async (name) => {
    await saveAll();
    await change(name);
    $("question").close();
    editor.show(name);
    editor.focus();
  });
}

const BUTTONS = {
  play,
  submit,
  compare,
  enlarge: () => $("replay").requestFullscreen().then(() => $("replay").focus()),
  "new-file": () => changeFiles({ title: "New file", button: "Create", name: "" }, (name) => draft.create(name)),
  rename({ name } = editor.file) {
    const question = { title: `Rename ${name}`, button: "Rename", name };
    changeFiles(question, (new_name) => draft.act("rename", { name, new_name }));
  },
  delete(file = editor.file) {
    const { name, text } = file;
    changeFiles({ title: `Delete ${name}?`, words: "It goes for the whole team.", button: "Delete" }, () => {
      if (file.text !== text) throw new Refusal("Someone has just changed it. Look at it first.");
      return draft.act("delete", { name, base: file.stamp });
    });
  },
  "start-again"() {
    const words = "The files that your team has written move to the folder kept/, which is no part of the bot.";
    changeFiles({ title: "Go back to the starter?", words, button: "Go back" }, () => draft.act("startAgain"));
  },
};

function onKey(event) {
  const action = (event.ctrlKey || event.metaKey) && { Enter: play, s: look }[event.key];
  if (!action || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat) action();
}

function listen() {
  for (const [id, action] of Object.entries(BUTTONS)) $(id).onclick = () => action();
  addEventListener("keydown", onKey, true);
  $("replay").onload = () => $("replay").contentWindow.addEventListener("keydown", onKey, true);
  $("theme").addEventListener("click", () => {
    Object.assign($("replay").contentDocument.documentElement.dataset, document.documentElement.dataset);
  });
  document.querySelectorAll(".menu").forEach(closeWhenLeft);
  for (const link of document.querySelectorAll("#workshop .menu a"))
    link.onclick = (event) => {
      event.preventDefault();
      draft.sync().then(() => location.assign(link.href));
    };
  addEventListener("online", look);
  document.addEventListener("visibilitychange", look);
  addEventListener("beforeunload", (event) => draft.unsaved.length && (draft.sync(), event.preventDefault()));
}

for (const tab of $("panes").querySelectorAll("[data-pane]")) tab.onclick = () => showPane(tab.dataset.pane);
while (!isOpen) {
  isOpen = await draft.open().then(() => true, () => new Promise((done) => setTimeout(done, RESTING_PAUSE)));
}
editor.show([...draft.files.keys()].find((name) => location.hash === `#${encodeURI(name)}`));
listen();
update();
nextLook = setTimeout(look, report.pause ?? RESTING_PAUSE);
