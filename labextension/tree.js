// The tree of names, with the roles and keys of the WAI-ARIA tree pattern.

import { element, iconButton, picture } from "./elements.js";

export class Tree {
  node = element("div", { role: "tree", class: "hiveql-tree", "aria-label": "Databases" });
  #rows = []; // in the order shown: { entry, path, key, item }
  #currentKey = null;
  #icons;
  #actions;

  /** `actions` has `toggle(path, open)`, `insert(text)` and `preview(query)`. */
  constructor(icons, actions) {
    this.#icons = icons;
    this.#actions = actions;
    this.node.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** `entries` are those of `hive_kernel/session/outline.py`. The focus and the scroll position stay. */
  draw(entries) {
    const hadFocus = this.node.contains(document.activeElement);
    this.#rows = this.#rowsOf(entries, []);
    this.node.replaceChildren(...this.#rows.map((row) => row.item));
    this.#current?.item.setAttribute("tabindex", 0);
    if (hadFocus) this.focus();
  }

  /** Gives whether there was a row to take the focus. */
  focus() {
    this.#current?.item.focus({ preventScroll: true });
    return this.#rows.length > 0;
  }

  get #current() {
    return this.#rows.find((row) => row.key === this.#currentKey) ?? this.#rows[0];
  }

  #rowsOf(entries, above) {
    return entries.flatMap((entry) => {
      const path = [...above, entry.name];
      const row = { entry, path, key: JSON.stringify([entry.kind, path]) };
      row.item = this.#itemOf(row);
      return [row, ...this.#rowsOf(entry.children ?? [], path)];
    });
  }

  #itemOf(row) {
    const { entry, path } = row;
    const { insert, preview, toggle } = this.#actions;
    // The row's own keys do the same as its buttons.
    const forMouse = { tabindex: -1, "aria-hidden": true };
    const item = element(
      "div",
      {
        role: "treeitem",
        class: `hiveql-${entry.kind}`,
        tabindex: -1,
        title: [`${entry.name} ${entry.detail}`.trim(), entry.comment].filter(Boolean).join("\n"),
        style: `--hiveql-depth: ${path.length - 1}`,
        "aria-level": path.length,
        "aria-label": `${entry.name} ${entry.detail}`.trim(),
        "aria-expanded": entry.opens ? entry.children !== null : null,
      },
      entry.opens ? picture(this.#icons.caret) : element("span", { class: "hiveql-icon" }),
      element("span", { class: "hiveql-name" }, entry.name),
      element("span", { class: "hiveql-detail" }, entry.detail),
      entry.query && iconButton(this.#icons.rows, "Preview rows (Space)", () => preview(entry.query), forMouse),
      entry.text && iconButton(this.#icons.insert, "Insert into the cell (Enter)", () => insert(entry.text), forMouse),
    );
    item.addEventListener("focusin", () => {
      this.#current.item.setAttribute("tabindex", -1);
      this.#currentKey = row.key;
      item.setAttribute("tabindex", 0);
    });
    if (entry.opens) item.addEventListener("click", () => toggle(path, entry.children === null));
    return item;
  }

  #onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const { entry, path } = this.#current;
    const { insert, preview, toggle } = this.#actions;
    const at = this.#rows.indexOf(this.#current);
    const isOpen = entry.children !== null;
    const go = (index) => this.#rows[index]?.item.focus();
    const parent = () => this.#rows.findLastIndex((row, index) => index < at && row.path.length < path.length);
    const act = {
      ArrowDown: () => go(at + 1),
      ArrowUp: () => go(at - 1),
      Home: () => go(0),
      End: () => go(this.#rows.length - 1),
      ArrowRight: () => entry.opens && (isOpen ? go(at + 1) : toggle(path, true)),
      ArrowLeft: () => (isOpen ? toggle(path, false) : go(parent())),
      Enter: () => (entry.text ? insert(entry.text) : entry.opens && toggle(path, !isOpen)),
      " ": () => (entry.query ? preview(entry.query) : entry.opens && toggle(path, !isOpen)),
    }[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  }
}
