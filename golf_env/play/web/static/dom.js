// Building the page. Strings always become text nodes, so a name can never turn into markup.

const SVG_TAGS = ["svg", "polyline", "circle", "line", "title"];

/** `el("p.note", {title: "x", onclick}, "text", child)`. Null and false children are left out. */
export function el(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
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

export const listOf = (selector, lines) =>
  el(
    selector,
    {},
    lines.map((line) => el("li", {}, line)),
  );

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

/** A line over the screen, until it is tapped or replaced. */
export function showProblem(text) {
  fill(document.getElementById("problem"), text);
}

/** A score with a true minus sign. */
export const points = (number, digits = 0) =>
  number
    .toFixed(digits)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");

/** What a move lost: points, or some of the chance of winning. */
export const lost = (loss, digits, inChances) => points(loss, digits) + (inChances ? "%" : "");

export const signed = (number, digits = 0) => points(number, digits).replace(/^(?=\d)/, "+");

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
