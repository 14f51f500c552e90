// The plan viewer's behaviour. Python makes all the HTML, with the user's text escaped. It follows shared.js and debugger.js.

const CARD_GAP = 18;
const OWN_KEYS = [...Object.keys(STEPS), "Enter", " ", "Escape", "Home", "End"];

function overlap(a, b) {
  const width = Math.min(a.right, b.right) - Math.max(a.left, b.left);
  const height = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
  return Math.max(0, width) * Math.max(0, height);
}

/** Takes the fresh controls, but leaves in place the one that is in the user's hand. */
function updateControls(list, fresh) {
  for (const control of [...fresh.children]) {
    const old = [...list.children].find((each) => each.dataset.key === control.dataset.key);
    if (!old) list.append(control);
    else if (old.matches(":focus-within, :active")) old.className = control.className;
    else old.replaceWith(control);
  }
}

class Viewer {
  constructor(model, el, on) {
    this.model = model;
    this.tab = model.get("tab");
    el.append(parsed(model.get("html")));
    this.root = el.querySelector(".hq-live");
    this.results = this.root.querySelector(".hq-results");
    this.debugger = new Debugger(model, this.root.querySelector(".hq-debugger"), on);
    on("change:html", () => this.update());
    // Another view of this output may open a tab, and so may a request from before a reload.
    on("change:tab", () => this.debugger.isWaiting || this.showTab(model.get("tab")));
    this.root.addEventListener("click", (event) => this.click(event.target));
    this.root.addEventListener("input", (event) => this.input(event.target));
    this.root.addEventListener("keydown", (event) => this.press(event));
    this.prepare();
  }

  all(selector) {
    return [...this.root.querySelectorAll(selector)].filter((each) => !each.closest(".hq-debugger"));
  }

  update() {
    const fresh = parsed(this.model.get("html"));
    for (const list of this.all("[data-list]")) {
      updateControls(list, fresh.querySelector(`[data-list="${list.dataset.list}"]`));
    }
    const hadFocus = this.root.matches(":focus-within");
    this.results.replaceChildren(...fresh.querySelector(".hq-results").childNodes);
    this.prepare();
    // The button that was pressed may be gone, and the keyboard should not be thrown out with it.
    const isFocusLost = !this.root.querySelector(":focus:not([hidden])");
    if (hadFocus && isFocusLost) this.root.querySelector("[aria-selected=true]").focus({ preventScroll: true });
  }

  prepare() {
    makeButtons(this.results, '[data-node="0"]');
    const { settings, statement } = this.model.get("trial");
    const isTried = Object.keys(settings).length > 0 || Boolean(statement);
    for (const button of this.all("[data-reset]")) button.hidden = !isTried;
    for (const button of this.all("[data-more]")) {
      button.hidden = !this.root.querySelector('[data-list="more"] > *');
      button.ariaExpanded = this.root.classList.contains("hq-more");
    }
    this.showTab(this.tab);
  }

  showTab(name) {
    this.tab = name;
    this.select(null);
    for (const tab of this.all("[role=tab]")) tab.ariaSelected = tab.dataset.tab === name;
    for (const panel of this.all("[role=tabpanel]")) panel.hidden = panel.dataset.tab !== name;
    this.root.querySelector(".hq-hint").textContent = this.root.querySelector("[aria-selected=true]").dataset.hint;
    this.debugger.show(name === "rows" || name === "play");
  }

  openTab(tab, changes = {}) {
    if (tab === this.tab) return;
    this.showTab(tab);
    this.debugger.open({ tab, ...changes });
  }

  showRows() {
    const side = this.all(".hq-sheet").indexOf(this.selected.closest(".hq-sheet"));
    this.openTab("rows", { side, node: Number(this.selected.dataset.node) });
    this.root.querySelector("[aria-selected=true]").focus();
  }

  ask(changes) {
    const before = this.model.get("trial");
    const trial = { ...before, ...changes };
    if (JSON.stringify(trial) === JSON.stringify(before)) return;
    this.model.set("trial", trial);
    this.model.save_changes();
  }

  click(target) {
    const data = target.closest("button")?.dataset ?? {};
    const node = nodeAt(target);
    if ("count" in data) this.ask({ counted: true });
    else if (target.closest(".hq-debugger")) this.debugger.click(target);
    else if (node) this.select(node === this.selected ? null : node);
    else if ("tab" in data) this.openTab(data.tab);
    else if ("rows" in data) this.showRows();
    else if ("reset" in data) this.ask({ settings: {}, statement: undefined });
    else if ("try" in data) this.ask({ settings: JSON.parse(data.try), statement: data.statement });
    else if ("copy" in data) this.copy(target.closest("button"));
    else if ("more" in data) target.ariaExpanded = this.root.classList.toggle("hq-more");
    else if ("close" in data) this.close();
    else if (!target.closest(".hq-card")) this.select(null);
  }

  // A page that is not served over HTTPS or from this computer has no clipboard.
  async copy(button) {
    try {
      await navigator.clipboard.writeText(button.dataset.copy);
      button.ariaLabel = "Copied";
    } catch {
      getSelection().selectAllChildren(button.parentElement.querySelector("code"));
      button.ariaLabel = "Press Ctrl+C";
    }
    setTimeout(() => (button.ariaLabel = "Copy"), 2000);
  }

  close() {
    this.selected.focus();
    this.select(null);
  }

  input(input) {
    const control = input.closest(".hq-control");
    if (!control) return this.debugger.input(input);
    const { key, own } = control.dataset;
    if (key === "counted") return this.ask({ counted: input.checked });
    let value;
    if (input.type === "range") {
      [value, input.ariaValueText] = JSON.parse(input.dataset.stops)[input.value];
      control.querySelector(".hq-value").textContent = input.ariaValueText;
    } else {
      value = JSON.parse(input.dataset.positions)[Number(input.checked)];
    }
    const settings = { ...this.model.get("trial").settings, [key]: value };
    if (value === own) delete settings[key];
    this.ask({ settings });
  }

  press(event) {
    if (event.shiftKey || event.ctrlKey || event.metaKey || event.altKey) return;
    // JupyterLab would take these to move between cells, or to edit one.
    if (OWN_KEYS.includes(event.key)) event.stopPropagation();
    if (event.target.closest(".hq-debugger")) return this.debugger.press(event);
    const node = event.target.closest(".node");
    if (event.key === "Escape" && this.selected) {
      this.close();
    } else if (node && (event.key === "Enter" || event.key === " ")) {
      this.click(node);
    } else if (node && event.key in STEPS) {
      this.select(neighbour(node, node.parentNode.querySelectorAll(".node"), event.key));
    } else {
      return;
    }
    event.preventDefault();
  }

  select(node) {
    this.selected?.setAttribute("aria-expanded", false);
    this.root.querySelector(".hq-card")?.remove();
    for (const line of this.all(".lit")) line.classList.remove("lit");
    this.results.style.minHeight = "";
    this.selected = node;
    if (!node) return;
    for (const other of node.parentNode.querySelectorAll(".node")) other.setAttribute("tabindex", -1);
    node.setAttribute("tabindex", 0);
    node.setAttribute("aria-expanded", true);
    for (const line of node.parentNode.querySelectorAll(`[data-selects="${node.dataset.node}"]`)) line.classList.add("lit");
    node.focus();
    const card = Object.assign(document.createElement("div"), { className: "hq-card", role: "status" });
    card.append(node.closest(".hq-sheet").querySelector(`[data-card="${node.dataset.node}"]`).content.cloneNode(true));
    card.firstChild.append(parsed('<button data-close aria-label="Close">×</button>'));
    this.results.append(card);
    this.place(card, node);
  }

  /** Near the node, wherever it hides the least of the plan. */
  place(card, node) {
    const area = this.results.getBoundingClientRect();
    const box = node.getBoundingClientRect();
    const [width, height] = [card.offsetWidth, card.offsetHeight];
    const drawing = node.ownerSVGElement.getBoundingClientRect();
    const lefts = [drawing.right + CARD_GAP, box.right + CARD_GAP, box.left - CARD_GAP - width];
    const beside = Math.max(drawing.top, Math.min(box.top - 8, area.bottom - height - 8));
    const spots = [...lefts.map((x) => [x, beside]), [box.left, box.bottom + CARD_GAP]].map(
      ([x, y]) => new DOMRect(Math.max(area.left, Math.min(x, area.right - width - 8)), y, width, height),
    );
    const others = this.all(".node").map((each) => each.getBoundingClientRect());
    const hidden = (spot) => others.reduce((sum, other) => sum + overlap(spot, other), 1000 * overlap(spot, box));
    const spot = spots.reduce((best, each) => (hidden(each) < hidden(best) ? each : best));
    const top = spot.top - area.top;
    Object.assign(card.style, { left: `${spot.left - area.left}px`, top: `${top}px` });
    this.results.style.minHeight = `${top + card.offsetHeight + 8}px`;
  }
}

function mountViewer(model, el, on) {
  new Viewer(model, el, on);
}
