// What a bot can do in every game.
import { existsSync, openSync, readSync } from "node:fs";
import { sendText } from "./connection.js";
import { dump, parse } from "./json.js";

const { env } = process;
const params = new Map(Object.entries(parse(env.JUDGER_PARAMS || "{}")));
const unread = new Set(params.keys());
const waitedFile = env.JUDGER_WAITED && existsSync(env.JUDGER_WAITED) ? openSync(env.JUDGER_WAITED, "r") : null;
const waited = new Float64Array(1);
let reported = "";
let deadline = 0;
let banked = 0;
let cpuPaid = Infinity; // starting up is not charged
let lastTurn = "";
let isNew = false;
let bits = Number(BigInt.asUintN(32, seed()));

/** Returns the seconds that are left on your clock. */
export function timeLeft() {
  return Math.max(0, deadline - now());
}

/** Returns the seconds in your bank, which pays for the time after your clock's own. */
export function bankLeft() {
  return Math.max(0, banked + Math.min(0, deadline - now()));
}

/** Says whether the newest message started a clock. */
export function isNewTurn() {
  return isNew;
}

/** Returns this bot's seed, which repeats with the match's. */
export function seed() {
  return BigInt(env.JUDGER_SEED || 0);
}

/** Returns the next random number from the seed, from 0 up to 1, by Mulberry32. */
export function random() {
  bits = (bits + 0x6d2b79f5) | 0;
  let mixed = Math.imul(bits ^ (bits >>> 15), bits | 1);
  mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
  return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
}
Math.random = random; // so that a seed repeats a match

/**
 * Returns a random item.
 * @template T
 * @param {T[]} items
 */
export function choose(items) {
  return items[Math.floor(random() * items.length)];
}

/**
 * Highlights a cell in the replay, such as 7 or [x, y]. `color` is a CSS colour.
 * @param {number | number[]} cell
 */
export function mark(cell, label = "", color = "") {
  tell({ mark: cell, label: String(label), color });
}

/**
 * Shows a line of text beside the board during this round.
 * @param {unknown} text
 */
export function note(text) {
  tell({ note: String(text) });
}

/**
 * Returns the value that this bot was given for `name`, with the type of `fallback`; or else `fallback`.
 * @template {number | boolean | string} T
 * @param {string} name
 * @param {T} fallback
 * @returns {T extends number ? number : T extends boolean ? boolean : string}
 */
export function param(name, fallback) {
  /** @type {any} */
  let value = params.has(name) ? params.get(name) : fallback;
  const text = typeof value === "string" ? value : dump(value);
  if (unread.delete(name) && typeof fallback !== "string") {
    // This is where `judger tune` starts.
    tell({ param: name, default: Number(fallback), whole: Number.isInteger(Number(fallback)) });
  }
  if (typeof fallback === "string") value = text;
  else if (typeof fallback === "number") value = params.has(name) ? Number(text || NaN) : fallback;
  else value = /^(true|1)$/i.test(text) || (/^(false|0)$/i.test(text) ? false : NaN);
  if (Number.isNaN(value)) throw new Error(`The parameter ${name} must be a ${typeof fallback}, but is ${text}.`);
  return value;
}

/**
 * Starts a clock, unless the turn has a name and is the same as the last. game.js calls this.
 * @param {number} seconds
 * @param {number} bank
 */
export function startTurn(seconds, bank, name = "") {
  isNew = !name || name !== lastTurn;
  const owed = Math.max(0, cpuSeconds() - cpuPaid); // what was used between turns goes on this clock
  const scale = Number(env.JUDGER_TIME_SCALE || 1);
  if (isNew) [deadline, banked] = [now() + seconds * scale - owed, bank * scale];
  lastTurn = name || lastTurn;
}

/**
 * Sends the answers to a message. game.js calls this.
 * @param {string[]} texts
 */
export function answer(texts) {
  // The names of parameters that were never asked for may be misspelt.
  if (params.size && texts.length && dump([...unread]) !== reported) {
    reported = dump([...unread]);
    tell({ unread_params: [...unread] });
  }
  texts.forEach(sendText);
  isNew = false;
  cpuPaid = cpuSeconds();
}

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** Counts seconds, less the wait for a core, whose total our judger keeps in a file. */
function now() {
  if (waitedFile !== null) readSync(waitedFile, waited, 0, 8, 0);
  return performance.now() / 1000 - waited[0];
}

/** @param {object} annotation */
function tell(annotation) {
  process.stderr.write(`@judger ${dump(annotation)}\n`);
}
