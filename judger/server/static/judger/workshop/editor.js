// Shows a draft's files in Ace, one at a time, with a tab for each that is in use.

import { $, changeWatcher, element } from "./dom.js";
import { changeBetween } from "./lines.js";

const modes = ace.require("ace/ext/modelist");

export class Editor {
  file = null; // the one that is shown
  #draft;
  #entry;
  #sessions = new Map();
  #opened = new Set();
  #isReplacing = false;
  #tabsChanged = changeWatcher();
  #ace = ace.edit("editor", {
    theme: { cssClass: "ace-judger", cssText: "" }, // workshop.css has its colours
    enableKeyboardAccessibility: true, // Esc leaves the text, and Tab then moves on
    enableBasicAutocompletion: true,
    enableMobileMenu: false,
    textInputAriaLabel: "Code",
    showPrintMargin: false,
    showFoldWidgets: false,
    scrollPastEnd: 0.3,
    fontFamily: "var(--mono)",
    fontSize: 13,
    readOnly: true,
  });

  constructor(draft, entry) {
    [this.#draft, this.#entry] = [draft, entry];
    this.#ace.renderer.setScrollMargin(8, 8);
    this.#ace.commands.removeCommand("showSettingsMenu");
  }

  show(name) {
    const { files } = this.#draft;
    this.file = files.get(name) ?? files.get(this.#entry) ?? [...files.values()][0] ?? null;
    const isText = typeof this.file?.text === "string";
    const stand = this.file ? "This file is not text. It is part of the bot as it is." : "";
    this.#ace.setSession(isText ? this.#sessionOf(this.file) : ace.createEditSession(stand));
    this.#ace.setReadOnly(!isText);
    this.#opened.add(this.file?.name);
    history.replaceState(null, "", `#${encodeURI(this.file?.name ?? "")}`);
    this.showTabs();
  }

  focus() {
    this.#ace.focus();
  }

  goTo({ file, line, column }) {
    if (!this.#draft.files.has(file)) return;
    this.show(file);
    this.#ace.resize(true);
    this.#ace.gotoLine(line, column - 1, false);
  }

  /** Marks a line in the margin with a failure's words, in place of any earlier mark. */
  flag(place, text) {
    for (const session of this.#sessions.values()) session.clearAnnotations();
    const file = this.#draft.files.get(place?.file);
    if (file?.text) this.#sessionOf(file).setAnnotations([{ row: place.line - 1, type: "error", text }]);
  }

  /** Follows a text that came from elsewhere. The cursor stays, and undoing leaves that change alone. */
  replace(file) {
    const session = this.#sessions.get(file);
    if (!this.#draft.files.has(file.name) || file.text === null) {
      this.#sessions.delete(file);
      if (file === this.file) this.show(file.name);
    } else if (session && session.getValue() !== file.text) {
      const { from, to, lines } = changeBetween(session.getValue(), file.text);
      const undo = session.getUndoManager();
      const before = undo.startNewGroup();
      this.#isReplacing = true;
      session.doc.insertFullLines(to, lines);
      if (to > from) session.doc.removeFullLines(from, to - 1);
      this.#isReplacing = false;
      undo.markIgnored(before);
    }
  }

  showTabs() {
    const files = [...this.#draft.files.values()].sort((a, b) => a.name.localeCompare(b.name));
    const isInUse = ({ name, editor }) => this.#opened.has(name) || (editor && !name.startsWith("kept/"));
    const used = [...files.filter(({ name }) => name === this.#entry), ...files.filter(isInUse)];
    const [all, tabs] = [files, [...new Set(used)]].map((some) => some.map(({ name }) => name));
    if (!this.#tabsChanged(all, tabs, this.file?.name)) return;
    const button = (name, label) => {
      const onclick = () => (this.show(name), this.focus());
      return element("button", { type: "button", title: name, ariaCurrent: name === this.file?.name, onclick }, label);
    };
    $("file-tabs").replaceChildren(...tabs.map((name) => button(name, name.replace(/^(?!kept\/).*\//, ""))));
    $("file-list").replaceChildren(...all.map((name) => button(name, name)));
    $("file-tabs").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
    $("file-count").textContent = all.length;
  }

  #sessionOf(file) {
    if (!this.#sessions.has(file)) {
      const session = ace.createEditSession(file.text);
      const useSoftTabs = !/(\.go|makefile)$/i.test(file.name);
      const { mode } = modes.getModeForPath(file.name.replace(/makefile$/, "Makefile"));
      // Its workers would need a looser content security policy.
      session.setOptions({ useWorker: false, newLineMode: "unix", useSoftTabs, tabSize: 4, wrap: true });
      session.setMode(mode);
      session.on("change", () => this.#isReplacing || this.#draft.edit(file, session.getValue()));
      this.#sessions.set(file, session);
    }
    return this.#sessions.get(file);
  }
}
