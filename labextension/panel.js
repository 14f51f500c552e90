// The side panel: it follows the current notebook, and asks its kernel only while it is in sight.

import { element, iconButton } from "./elements.js";
import { ask } from "./kernel.js";
import { Preview } from "./preview.js";
import { Tree } from "./tree.js";

const WITHOUT_A_NOTEBOOK = "Open a notebook to see its tables.";
const WITHOUT_A_KERNEL = "This notebook has no kernel. Choose one to see its tables.";
const STARTING = "Waiting for the kernel to start…";
const BUSY = "The kernel is busy. The tables are read when it is free.";
const LOST = "The kernel stopped before it answered.";
const GONE = ["restarting", "autorestarting", "terminating", "dead"];

export class Panel {
  node = element("div", { class: "hiveql-panel" });
  #place = element("p", { class: "hiveql-place" });
  #status = element("p", { class: "hiveql-status", role: "status" });
  #refreshButton;
  #tree;
  #preview;
  #shell;

  #notebook = null;
  #choices = new WeakMap(); // for each notebook, whether each entry that the user has toggled is open
  #isShown = false;
  #isStale = true;
  #isCellRunning = false;
  #pending = null; // the question that the kernel has yet to answer
  #wantsFocus = false;

  constructor(title, icons, shell) {
    this.#shell = shell;
    this.#tree = new Tree(icons, {
      toggle: (path, open) => this.#toggle(path, open),
      insert: (text) => this.#insert(text),
      preview: (query) => this.#preview.open(query, this.#ask("preview", query)),
    });
    this.#preview = new Preview(icons, () => this.focus());
    this.#refreshButton = iconButton(icons.refresh, "Refresh", () => this.#refresh());
    const heading = element("header", {}, element("h2", {}, title), this.#refreshButton);
    this.node.append(heading, this.#place, this.#tree.node, this.#status, this.#preview.node);
  }

  follow(notebook) {
    for (const [signal, slot] of this.#signals()) signal.disconnect(slot, this);
    this.#notebook = notebook;
    if (notebook && !this.#choices.has(notebook)) this.#choices.set(notebook, new Map());
    for (const [signal, slot] of this.#signals()) signal.connect(slot, this);
    this.#startOver();
  }

  show() {
    this.#isShown = true;
    this.#refresh();
  }

  hide() {
    this.#isShown = false;
  }

  focus() {
    this.#wantsFocus = !this.#tree.focus();
    if (this.#wantsFocus) this.#refreshButton.focus();
  }

  get #kernel() {
    return this.#notebook?.sessionContext.session?.kernel;
  }

  #signals() {
    const session = this.#notebook?.sessionContext;
    if (!session) return [];
    return [
      [session.kernelChanged, this.#startOver],
      [session.statusChanged, this.#onStatus],
      [session.iopubMessage, this.#onMessage],
    ];
  }

  /** Nothing that is shown belongs to this kernel. */
  #startOver() {
    this.#pending = null;
    this.#isCellRunning = this.#kernel?.status === "busy";
    this.#draw({});
    this.#preview.close();
    this.#refresh();
  }

  #onStatus(_, status) {
    if (GONE.includes(status)) return this.#startOver();
    if (status === "idle") this.#isCellRunning = false;
    this.#update();
  }

  /** Kernels announce each cell that starts, and no silent request. */
  #onMessage(_, message) {
    if (message.header.msg_type !== "execute_input") return;
    this.#isCellRunning = true;
    this.#preview.markAsOld();
    this.#refresh();
  }

  #toggle(path, open) {
    this.#choices.get(this.#notebook).set(JSON.stringify(path), [path, open]);
    this.#refresh();
  }

  #refresh() {
    this.#isStale = true;
    this.#update();
  }

  /** Ask the kernel if that is needed and it is free, or else say what the panel waits for. */
  async #update() {
    if (!this.#isShown || !this.#isStale) return;
    const status = this.#kernel?.status;
    if (!this.#notebook) return this.#say(WITHOUT_A_NOTEBOOK);
    if (!status || status === "dead") return this.#say(WITHOUT_A_KERNEL);
    if (this.#isCellRunning) return this.#say(BUSY, { late: true });
    if (this.#pending) return;
    if (status !== "idle" && status !== "busy") this.#say(STARTING, { late: true });
    if (GONE.includes(status)) return;

    this.#isStale = false;
    const asked = (this.#pending = this.#ask("outline", [...this.#choices.get(this.#notebook).values()]));
    const answer = await asked;
    if (this.#pending !== asked) return;
    this.#pending = null;
    this.#draw(answer);
    this.#update();
  }

  #ask(question, argument) {
    return ask(this.#kernel, question, argument).catch(() => ({ message: LOST }));
  }

  #draw({ place = "", entries = [], message = "", code }) {
    this.#place.textContent = this.#place.title = place;
    this.#tree.draw(entries);
    this.#say(message, { code });
    if (this.#wantsFocus && document.activeElement === this.#refreshButton) this.focus();
  }

  /** A `late` message appears after a moment, so that a quick cell does not make it flash. */
  #say(message, { code, late = false } = {}) {
    if (this.#status.textContent === message) return;
    const text = element("span", { class: late ? "hiveql-late" : null }, message, code && element("code", {}, code));
    this.#status.replaceChildren(...(message ? [text] : []));
  }

  async #insert(text) {
    const notebook = this.#notebook.content;
    const cell = notebook.activeCell;
    if (!cell || cell.readOnly) return this.#say("Choose a cell that can be edited, and insert the name again.");
    this.#shell.activateById(this.#notebook.id);
    await notebook.scrollToCell(cell); // A cell has no editor until it has been in sight.
    await cell.ready;
    notebook.mode = "edit";
    cell.editor.replaceSelection(text);
    cell.editor.focus();
  }
}
