// Keeps this tab's copy of a draft in step with the server's. An edit stays in the browser's storage until it is saved.

import { merged } from "./lines.js";

const TAB = crypto.getRandomValues(new Uint32Array(2)).join("");
const PATIENCE = 15000; // milliseconds, for a reply
const SAVE_AFTER = 600;
const tabOf = (stamp) => stamp.split(":")[0];

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * Each file has its `text`, and the server's `base` text and `stamp` that it began from. While the two texts differ,
 * `edit` is the stamp that it is to be saved with. `clash` is someone else's text, if it cannot be joined with ours.
 */
export class Draft {
  files = new Map();
  state = null; // as the server last told it
  trouble = ""; // why the server cannot be reached
  edits = 0; // how many this tab has made
  #addresses;
  #shelf;
  #events;
  #timer = null;
  #queue = Promise.resolve();

  /** `events` has `changed()`, `replaced(file)` for a text that came from elsewhere, and `notice(words)`. */
  constructor(addresses, events) {
    this.#addresses = addresses;
    this.#shelf = `judger-draft ${addresses.state} ${addresses.id} `;
    this.#events = events;
  }

  get unsaved() {
    return [...this.files.values()].filter((file) => file.edit);
  }

  /** Fetches the draft, and takes up the edits that a closed or reloaded tab could not save. */
  async open() {
    await this.#inTurn(() => this.#fetch());
    for (const left of this.#shelved()) {
      const file = this.files.get(left.name);
      // A second edit of a file that clashes is put aside. If there is no room, it waits for the next visit.
      if (file?.edit) await this.keep(left.name, left.text).then(() => this.#unshelve(left.edit), () => {});
      else this.files.set(left.name, { editor: this.#addresses.user, ...left });
      await this.sync();
    }
  }

  edit(file, text) {
    const earlier = file.edit;
    Object.assign(file, { text, edit: `${TAB}:${++this.edits}`, refusal: "" });
    this.#shelve(file);
    this.#unshelve(earlier);
    this.#timer ??= setTimeout(() => this.sync(), SAVE_AFTER);
    this.#events.changed();
  }

  /** Saves what is unsaved, and fetches what others have changed. It never fails, but sets `trouble`. */
  sync() {
    clearTimeout(this.#timer);
    this.#timer = null;
    return this.#inTurn(async () => {
      const wasOutdated = !(await this.#save());
      await this.#fetch();
      if (wasOutdated) await this.#save(); // it may have been merged
    }).catch(() => {});
  }

  /** Asks the server to do something with the draft as it is saved. */
  act(action, body = {}) {
    return this.#inTurn(async () => {
      const reply = await this.#ask(this.#addresses[action], body).catch(async (refusal) => {
        if (refusal.status === 409) await this.#fetch();
        throw refusal;
      });
      await this.#fetch(true);
      return reply;
    });
  }

  create(name) {
    if (this.files.has(name)) throw new Refusal(`There is a file called ${name} already.`);
    return this.act("save", { name, stamp: `${TAB}:${++this.edits}` });
  }

  async keep(name, text) {
    const kept = await this.act("keep", { name, text });
    this.#events.notice(`The other text of ${name} is kept as ${kept.name}.`);
  }

  /** Ends a clash. The text that is not chosen is kept in a file of its own. */
  async settle(file, useMine) {
    const { clash } = file;
    const other = useMine ? clash.text : file.text;
    if (other !== null) await this.keep(file.name, other);
    Object.assign(file, { base: clash.text ?? "", stamp: clash.stamp, clash: null });
    if (useMine) this.edit(file, file.text);
    else this.#take(file, clash);
    await this.sync();
  }

  /** Sends one request at a time, so that no reply is older than the one before it. */
  #inTurn(work) {
    const done = this.#queue.then(work).finally(this.#events.changed);
    this.#queue = done.catch(() => {});
    return done;
  }

  async #ask(address, body) {
    const headers = { "Content-Type": "application/json", "X-CSRFToken": this.state?.csrf, "X-Draft": this.#addresses.id };
    const post = body && { method: "POST", body: JSON.stringify(body) };
    const options = { ...post, headers, redirect: "manual", signal: AbortSignal.timeout(PATIENCE) };
    const reply = await fetch(address, options).catch(() => null);
    const answer = await reply?.json().catch(() => null);
    if (answer) this.trouble = "";
    else if (reply?.type === "opaqueredirect") this.trouble = "You are signed out. Sign in again in another tab.";
    else if (reply?.status === 404) this.trouble = "This draft is not of the team that is now signed in.";
    else this.trouble = "The server cannot be reached.";
    if (!answer || !reply.ok) throw new Refusal(answer?.detail ?? this.trouble, reply?.status);
    return answer;
  }

  /** Returns false if someone else had changed a file first. */
  async #save() {
    let isCurrent = true;
    for (const file of this.unsaved.filter((one) => !one.clash)) {
      const { name, text, edit, stamp } = file;
      try {
        await this.#ask(this.#addresses.save, { name, text: text.toWellFormed(), base: stamp, stamp: edit });
        Object.assign(file, { base: text, stamp: edit, refusal: "" });
        if (file.edit === edit) file.edit = this.#unshelve(edit);
        else this.#shelve(file);
      } catch (refusal) {
        if (this.trouble) break;
        if (refusal.status === 409) isCurrent = false;
        else file.refusal = refusal.message;
      }
    }
    return isCurrent;
  }

  async #fetch(isOurDoing = false) {
    const isFirst = !this.state;
    const isQuiet = (editor) => isFirst || (isOurDoing && (!editor || editor === this.#addresses.user));
    const known = (file) => (file?.clash ?? file)?.stamp;
    const isNews = ([name, theirs]) => known(this.files.get(name)) !== theirs.stamp;
    let state = await this.#ask(this.#addresses.state);
    const wanted = Object.entries(state.files).filter(isNews).map(([name]) => ["text", name]);
    if (wanted.length) state = await this.#ask(`${this.#addresses.state}?${new URLSearchParams(wanted)}`);
    this.state = state;
    const listed = new Map(Object.entries(state.files));
    for (const [name, theirs] of listed) {
      if (!this.files.has(name) && "text" in theirs) this.files.set(name, { name, stamp: "" });
      const file = this.files.get(name);
      if (file) file.editor = theirs.editor;
      if ("text" in theirs && isNews([name, theirs])) this.#receive(file, theirs, isQuiet(theirs.editor));
    }
    for (const file of this.files.values())
      if (!listed.has(file.name) && known(file)) this.#receive(file, { stamp: "", text: null }, isQuiet());
  }

  #receive(file, theirs, isQuiet) {
    theirs.text &&= theirs.text.replaceAll("\r\n", "\n");
    const isOurs = file.edit && [TAB, tabOf(file.edit)].includes(tabOf(theirs.stamp)); // its reply was lost
    if (file.edit) {
      const text = isOurs ? file.text : theirs.text === null ? null : merged(file.base, file.text, theirs.text);
      if (text === null) return void (file.clash = theirs);
      Object.assign(file, { base: theirs.text, stamp: theirs.stamp, clash: null });
      this.edit(file, text);
      this.#events.replaced(file);
    } else this.#take(file, theirs);
    if (isQuiet || isOurs) return;
    const who = theirs.editor === this.#addresses.user ? "Your other tab" : theirs.editor || "A teammate";
    this.#events.notice(`${who} has ${theirs.stamp ? "changed" : "removed"} ${file.name}.`);
  }

  #take(file, { text, stamp }) {
    Object.assign(file, { text, base: text, stamp, edit: this.#unshelve(file.edit), refusal: "" });
    if (!stamp) this.files.delete(file.name);
    this.#events.replaced(file);
  }

  // Storage may be full or forbidden. The page then says so, and warns before it is left.

  #shelve(file) {
    const { name, text, base, stamp, edit } = file;
    try {
      localStorage.setItem(this.#shelf + edit, JSON.stringify({ name, text, base, stamp, edit }));
      file.isOnlyHere = false;
    } catch {
      file.isOnlyHere = true;
    }
  }

  #unshelve(edit) {
    try {
      if (edit) localStorage.removeItem(this.#shelf + edit);
    } catch {}
    return null;
  }

  #shelved() {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.#shelf));
      return keys.map((key) => JSON.parse(localStorage[key]));
    } catch {
      return [];
    }
  }
}
