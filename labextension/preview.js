// A table's first rows, under the tree.

import { element, iconButton } from "./elements.js";

export class Preview {
  node = element("section", { class: "hiveql-preview", "aria-label": "Preview", hidden: "" });
  #query = element("code", {});
  #body = element("div", { class: "hiveql-rows", tabindex: 0 });
  #note = element("p", { role: "status" });
  #awaited = null;

  constructor(icons, onClosed) {
    const close = () => {
      this.close();
      onClosed();
    };
    const heading = element("header", {}, this.#query, iconButton(icons.close, "Close the preview", close));
    this.node.append(heading, this.#body, this.#note);
  }

  /** `answer` is a promise of the kernel's. A later call takes the place of this one. */
  async open(query, answer) {
    this.#awaited = answer;
    this.node.hidden = false;
    this.#query.textContent = query;
    this.#body.replaceChildren();
    this.#note.textContent = "Waiting for the kernel…";
    const { message, columns, rows, notes } = await answer;
    if (this.#awaited !== answer) return;
    this.#note.textContent = message ?? notes.join("\n");
    if (!message) this.#body.append(tableOf(columns, rows));
  }

  /** The query is not run again unasked, since a view's may take long. */
  markAsOld() {
    if (this.#body.firstChild) this.#note.textContent = "A cell has run since these rows were read.";
  }

  close() {
    this.#awaited = null;
    this.node.hidden = true;
  }
}

function tableOf(columns, rows) {
  const cell = (tag, at, content) => element(tag, { class: columns[at].is_numeric ? "hiveql-number" : null }, content);
  const value = (text) => text || element("em", {}, text === null ? "NULL" : "empty");
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...columns.map((column, at) => cell("th", at, column.name)))),
    element(
      "tbody",
      {},
      ...rows.map((row) => element("tr", {}, ...row.map((text, at) => cell("td", at, value(text))))),
    ),
  );
}
