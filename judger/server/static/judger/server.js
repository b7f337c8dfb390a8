// Every page works without this. It adds the theme, the reader's time zone, and parts that keep up to date.
"use strict";

const root = document.documentElement;
const all = (selector) => [...document.querySelectorAll(selector)];

// The viewer keeps its theme under the same name.
try {
  if (localStorage.judgerTheme) root.dataset.theme = localStorage.judgerTheme;
} catch {} // storage may be forbidden

function switchTheme() {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  try {
    localStorage.judgerTheme = root.dataset.theme;
  } catch {}
}

const SHORT = new Intl.DateTimeFormat([], { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
const FULL = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "long" });

function showTimes(within) {
  for (const time of within.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    time.textContent = (time.className === "full" ? FULL : SHORT).format(moment);
    time.title = FULL.format(moment);
  }
}

// The form sends a moment with its zone, and a picker in the reader's zone stands in for that field.
function addPicker(field) {
  const picker = Object.assign(document.createElement("input"), { type: "datetime-local", step: 1, id: field.id });
  const moment = new Date(field.value);
  if (!isNaN(moment)) picker.value = new Date(moment - moment.getTimezoneOffset() * 60000).toISOString().slice(0, 19);
  picker.required = field.required;
  picker.oninput = () => (field.value = picker.value && new Date(picker.value).toISOString());
  field.labels[0].append(` (${FULL.resolvedOptions().timeZone})`);
  field.before(picker);
  field.type = "hidden";
  field.removeAttribute("id");
}

function checkSize(input) {
  const limit = Number(input.dataset.megabytes);
  input.setCustomValidity(input.files[0]?.size > limit * 2 ** 20 ? `The limit is ${limit} MB.` : "");
  input.reportValidity();
}

// A part with data-live is fetched again, from that address or from this page's, sooner while something waits.
async function refresh() {
  const parts = document.hidden || !getSelection().isCollapsed ? [] : all("[data-live]");
  try {
    const reply = parts.length && (await fetch(parts[0].dataset.live || location.href));
    if (reply.ok) {
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      showTimes(page);
      for (const part of parts) replace(part, page.getElementById(part.id));
    }
  } catch {} // the server may be restarting
  setTimeout(refresh, pause());
}

function replace(part, fresh) {
  if (!fresh || fresh.textContent === part.textContent) return;
  const focused = part.contains(document.activeElement) && document.activeElement;
  part.replaceWith(fresh);
  const same = (node) => node.href === focused.href && node.textContent === focused.textContent;
  if (focused) [...fresh.querySelectorAll("a, button")].find(same)?.focus({ preventScroll: true });
}

const pause = () => (document.querySelector("[data-waiting]") ? 2000 : all("[data-live='']").length ? 10000 : 5000);

addEventListener("DOMContentLoaded", () => {
  document.getElementById("theme").onclick = switchTheme;
  showTimes(document);
  all(".moment").forEach(addPicker);
  for (const input of all("[data-megabytes]")) input.onchange = () => checkSize(input);
  setTimeout(refresh, pause());
});
