// Building the page. Strings always become text nodes, so a name can never turn into markup.

/** `el("p.note", {title: "x", onclick}, "text", child)`. Null and false children are left out. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

/** A button from `{label, run, key, primary}`. Its screen listens for the key. */
export function button({ label, run, key, primary = false, disabled = false }) {
  return el(
    primary ? "button.button.primary" : "button.button",
    { type: "button", onclick: run, disabled, "aria-keyshortcuts": key },
    label,
    key && el("kbd", { "aria-hidden": "true" }, key),
  );
}

export function panel(title, ...content) {
  return el("section.panel", { "aria-label": title }, el("h2", {}, title), content);
}

export function showDialog(title, ...content) {
  const dialog = el("dialog.panel", { "aria-label": title, onclose: () => dialog.remove() });
  fill(dialog, el("h2", {}, title), content, button({ label: "Close", run: () => dialog.close() }));
  document.body.append(dialog);
  dialog.showModal();
}

/** Calls `handle` with each key meant for the game, until `signal` aborts. It returns whether it used it. */
export function onKey(signal, handle) {
  const listener = (event) => {
    const typing = event.target.matches("input, select") || document.querySelector("dialog");
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (handle(event.key.length === 1 ? event.key.toUpperCase() : event.key)) event.preventDefault();
  };
  document.addEventListener("keydown", listener, { signal });
}

export function setSubtitle(text, detail) {
  fill(document.getElementById("subtitle"), text, detail && el("span.wide-only", {}, ` · ${detail}`));
}

export function setMenu(...buttons) {
  fill(document.getElementById("menu"), buttons);
}

/** Says something to screen readers. */
export function announce(text) {
  fill(document.getElementById("announcer"), text);
}

export function showProblem(text) {
  fill(document.getElementById("problem"), text);
}

/** A score with a true minus sign. */
export const points = (number, digits = 0) =>
  number
    .toFixed(digits)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");

export const signed = (number, digits = 0) => points(number, digits).replace(/^(?=\d)/, "+");
