// What viewer.js and debugger.js both use.

const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

function parsed(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/** The boxes of a picture are one stop for the Tab key. */
function makeButtons(place, stop) {
  for (const node of place.querySelectorAll(".node")) {
    node.setAttribute("role", "button");
    node.setAttribute("tabindex", node.matches(stop) ? 0 : -1);
  }
}

/** The box that was clicked, or that a clicked line belongs to. */
function nodeAt(target) {
  const line = target.closest("[data-selects]");
  return line?.parentNode.querySelector(`[data-node="${line.dataset.selects}"]`) ?? target.closest(".node");
}

function neighbour(item, items, key) {
  return items[[...items].indexOf(item) + STEPS[key]] ?? item;
}
