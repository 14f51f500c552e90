// Building the panel's elements. A string is always text, and never markup.

export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== undefined) made.setAttribute(name, value);
  }
  made.append(...children.filter(Boolean));
  return made;
}

export function iconButton(icon, title, act, attributes = {}) {
  const button = element("button", { type: "button", title, "aria-label": title, ...attributes }, picture(icon));
  button.addEventListener("click", (event) => {
    event.stopPropagation();
    act();
  });
  return button;
}

export function picture(icon) {
  return icon.element({ tag: "span", className: "hiveql-icon" });
}
