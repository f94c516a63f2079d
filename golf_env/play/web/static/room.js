// What playing and reviewing share: the felt with a game's table on it, the prompt, and the side panels.
//
// A game draws itself. games/<game>/table.css styles it, and games/<game>/table.js exports
// `createTable(felt, host)`, which returns:
//   show(frame, animate)   draw a frame from the server, moving the cards of `frame.last` if `animate`
//   mark(marks)            point out moves, each {action, label, kind}
//   key(name)              handle a key, and say whether it was used
// It also exports `KEYS`, a sentence on its keys. cards.js and pieces.js hold what tables have in common.
// When `frame.legal` has moves, the table calls `host.ask(text, buttons)` and then `host.play(action)`.

import { button, el, fill, showDialog } from "./dom.js";

const stylesheets = new Map();

function loadStylesheet(href) {
  const load = (onload) =>
    document.head.append(el("link", { rel: "stylesheet", href, onload, onerror: onload }));
  if (!stylesheets.has(href)) stylesheets.set(href, new Promise(load));
  return stylesheets.get(href);
}

export async function loadGame(game) {
  const folder = `/static/games/${game}`;
  const [module] = await Promise.all([import(`${folder}/table.js`), loadStylesheet(`${folder}/table.css`)]);
  return module;
}

export class Room {
  felt = el("section.felt", { "aria-label": "Table" });
  side = el("aside.side");
  #before = el("p.before");
  #now = el("p.now");
  #buttons = el("div.buttons");
  #prompt = el("div.prompt", {}, el("div.words", {}, this.#before, this.#now), this.#buttons);
  #choices = [];

  constructor(root, ...underFelt) {
    fill(root, el("div.room", {}, el("div.stage", {}, this.felt, underFelt, this.#prompt), this.side));
  }

  /** Says what just happened and what comes next, with buttons for it. */
  prompt({ before = "", now, buttons = [], yours = false }) {
    const focused = this.#buttons.contains(document.activeElement) && document.activeElement.textContent;
    this.#choices = buttons.filter(Boolean);
    this.#prompt.classList.toggle("yours", yours);
    fill(this.#before, before);
    fill(this.#now, now);
    fill(this.#buttons, this.#choices.map(button));
    [...this.#buttons.children].find((element) => element.textContent === focused)?.focus();
  }

  /** Puts a line above the prompt, where a phone shows it without scrolling. */
  advise(text) {
    fill(this.#before, el("b.good", {}, text));
  }

  /** Presses the button with this key, if there is one. Enter is left to a control that has the focus. */
  key(name) {
    if (name === "Enter" && document.activeElement.matches("a, button:not(.slot)")) return false;
    const shown = { Escape: "Esc", ArrowLeft: "←", ArrowRight: "→" }[name] ?? name;
    const choice = this.#choices.find(({ key, disabled }) => key === shown && !disabled);
    choice?.run();
    return Boolean(choice);
  }
}

export function rulesButton(frame, keys) {
  const sentences = el(
    "ul.sentences",
    {},
    frame.about.map((sentence) => el("li", {}, sentence)),
  );
  return button({ label: "Rules", run: () => showDialog(frame.title, sentences, el("p.muted", {}, keys)) });
}

export const newGameLink = () => el("a.button", { href: "#" }, "New ", el("span.wide-only", {}, "game"));
