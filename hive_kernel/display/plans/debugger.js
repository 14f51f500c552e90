// The tabs Rows and Play. The kernel knows what is on view: this reports what the user asks for, and shows the answer.

const FRAME_MS = 1700;
const MOVE_MS = 600;
const STAGGER_MS = 400;
const ROW_BUTTONS = "tbody button";

/** Slides each row from where it was, or from the row that it comes from. */
function animateChips(place, before) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches || !before.size) return;
  const start = (chip) => before.get(chip.dataset.chip) ?? chip.dataset.origin ?? chip.style.transform;
  const moved = [...place.querySelectorAll(".chip")].filter((chip) => before.get(chip.dataset.chip) !== chip.style.transform);
  moved.forEach((chip, at) => {
    const isNew = !before.has(chip.dataset.chip);
    const timing = { duration: MOVE_MS, delay: isNew ? (at * STAGGER_MS) / moved.length : 0, easing: "ease-in-out", fill: "backwards" };
    chip.animate([{ transform: start(chip), opacity: isNew ? 0.2 : 1, offset: 0 }], timing);
  });
}

class Debugger {
  constructor(model, root, on) {
    Object.assign(this, { model, root, isPlaying: false, isWaiting: false, pending: [] });
    on("change:rows_html", () => this.update());
    on("msg:custom", () => this.answered());
    this.update();
  }

  all(selector) {
    return [...this.root.querySelectorAll(selector)];
  }

  show(isShown) {
    this.root.hidden = !isShown;
    this.play(false);
  }

  open(changes) {
    this.root.classList.add("hq-stale");
    this.look(changes);
  }

  /** One request at a time. Of those that wait, a later one of the same kind is enough, as when typing. */
  look(changes) {
    const kind = (each) => Object.keys(each).join();
    if (!("move" in changes) && kind(this.pending.at(-1) ?? {}) === kind(changes)) this.pending.pop();
    this.pending.push(changes);
    if (!this.isWaiting) this.answered();
  }

  answered() {
    this.isWaiting = this.pending.length > 0;
    this.root.ariaBusy = this.isWaiting;
    if (this.isWaiting) return this.model.send(this.pending.shift());
    this.root.classList.remove("hq-stale");
    this.play(this.isPlaying && !this.root.querySelector("[data-last]"));
  }

  update() {
    const fresh = parsed(this.model.get("rows_html"));
    const focused = this.root.querySelector(":focus");
    const chips = new Map(this.all(".chip").map((chip) => [chip.dataset.chip, chip.style.transform]));
    const names = (place) => [...place.querySelectorAll("[data-part]")].map((part) => part.dataset.part).join();
    if (names(fresh) !== names(this.root)) this.root.replaceChildren(fresh);
    for (const part of fresh.querySelectorAll("[data-part]")) {
      const old = this.root.querySelector(`[data-part="${part.dataset.part}"]`);
      if (!old.querySelector("input:focus")) old.replaceChildren(...part.childNodes);
    }
    makeButtons(this.root, this.root.querySelector(".chosen") ? ".chosen" : '[data-node="0"]');
    for (const table of this.all("table")) table.querySelector(ROW_BUTTONS)?.setAttribute("tabindex", 0);
    if (focused && !focused.isConnected) this.refocus(focused);
    this.reveal(this.root.querySelector(".chosen") ?? this.root.querySelector(".lost"), ".hq-map");
    for (const table of this.all("table")) this.reveal(table.querySelector(".hq-traced"), ".hq-scroll");
    this.labelPlayButton();
    animateChips(this.root, chips);
  }

  /** The keyboard stays on what was pressed, or else goes to the first thing that can be. */
  refocus({ dataset: { key, node } }) {
    const same = this.all("[data-key], .node").find((each) => each.dataset.key === key && each.dataset.node === node);
    (same ?? this.root.querySelector(".hq-trace button, .hq-tools input, button"))?.focus({ preventScroll: true });
  }

  /** Scrolls only the box around it, and never the notebook. */
  reveal(item, around) {
    if (!item) return;
    const box = item.closest(around);
    const [inner, outer] = [item.getBoundingClientRect(), box.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 2;
    if (inner.width < outer.width && (inner.left < outer.left || inner.right > outer.right)) box.scrollLeft += inner.left - outer.left - 20;
  }

  play(isPlaying) {
    clearTimeout(this.timer);
    this.isPlaying = isPlaying;
    if (isPlaying) this.timer = setTimeout(() => this.root.isConnected && this.look({ move: 1 }), FRAME_MS);
    this.labelPlayButton();
  }

  labelPlayButton() {
    for (const button of this.all("[data-play]")) button.textContent = this.isPlaying ? "Pause" : "Play";
  }

  /** The user's own step stops the playing. */
  step(changes) {
    this.play(false);
    this.look(changes);
  }

  click(target) {
    const [node, asker, player] = [nodeAt(target), target.closest("[data-look]"), target.closest("[data-play]")];
    if (node) this.look({ node: Number(node.dataset.node) });
    else if (asker) this.step(JSON.parse(asker.dataset.look));
    else if (player) {
      this.play(!this.isPlaying);
      if (this.isPlaying) this.look("last" in player.dataset ? { frame: 0 } : { move: 1 });
    }
  }

  input({ dataset, value, valueAsNumber }) {
    const task = Number.isInteger(valueAsNumber) ? valueAsNumber : null;
    this.look(dataset.field === "task" ? { task } : { find: value });
  }

  press(event) {
    const { target, key } = event;
    const node = target.closest(".node");
    if (node && (key === "Enter" || key === " ")) {
      this.click(node);
    } else if (node && key in STEPS) {
      const next = neighbour(node, this.all(".node"), key);
      next.focus({ preventScroll: true });
      this.click(next);
    } else if (target.matches(ROW_BUTTONS) && key in STEPS) {
      neighbour(target, target.closest("table").querySelectorAll(ROW_BUTTONS), key).focus();
    } else if (target.closest(".hq-player") && (key in STEPS || key === "Home" || key === "End")) {
      this.step({ move: STEPS[key] ?? (key === "Home" ? -1e6 : 1e6) });
    } else if (key === "Escape" && !target.matches("input")) {
      this.root.querySelector('[data-key="stop"]')?.click();
    } else {
      return;
    }
    event.preventDefault();
  }
}
