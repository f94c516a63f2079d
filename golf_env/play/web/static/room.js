// What playing and reviewing share: the felt with a game's table on it, the prompt, and the side panels.
//
// A game draws itself. games/<game>/table.css styles it, and games/<game>/table.js exports
// `createTable(felt, host)`, which returns:
//   show(frame, animate)   draw a frame from the server, moving the cards of `frame.last` if `animate`
//   mark(marks)            point out moves, each {action, label, kind}
//   key(name)              handle a key, and say whether it was used
//   question(action)       `{title, text, yes}` if that move should ask first
// It also exports `KEYS`, a sentence on its keys, and `reword(text)`, which names places as its table does.
// cards.js and pieces.js hold what tables have in common.
// When `frame.legal` has moves, the table calls `host.ask(text, buttons)` and then `host.play(action)`.

import { showDialog } from "./dialogs.js";
import { button, el, fill, listOf } from "./dom.js";
import { answered } from "./presses.js";

const PROSE = ["text", "reason", "next", "log", "what"];
const KEY_NAMES = { Escape: "Esc", ArrowLeft: "←", ArrowRight: "→" };

const stylesheets = new Map();

function loadStylesheet(href) {
  const load = (onload) =>
    document.head.append(el("link", { rel: "stylesheet", href, onload, onerror: onload }));
  if (!stylesheets.has(href)) stylesheets.set(href, new Promise(load));
  return stylesheets.get(href);
}

export async function loadGame(game) {
  const folder = new URL(`games/${game}`, import.meta.url);
  const [module] = await Promise.all([import(`${folder}/table.js`), loadStylesheet(`${folder}/table.css`)]);
  return module;
}

/** An answer from the server, with its sentences in the words of the game's table. */
export function reworded(game, data, prose = false) {
  if (typeof data === "string") return prose ? game.reword(data) : data;
  if (Array.isArray(data)) return data.map((item) => reworded(game, item, prose));
  if (data === null || typeof data !== "object") return data;
  const entry = ([key, value]) => [key, reworded(game, value, PROSE.includes(key))];
  return Object.fromEntries(Object.entries(data).map(entry));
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
    const looks = () => JSON.stringify(this.#choices);
    const were = looks();
    this.#choices = buttons.filter(Boolean);
    this.#prompt.classList.toggle("yours", yours);
    fill(this.#before, before);
    fill(this.#now, now);
    if (looks() !== were) this.#drawButtons(); // one that is redrawn under a finger would miss its tap
    answered();
  }

  #drawButtons() {
    const focused = this.#buttons.contains(document.activeElement) && document.activeElement.textContent;
    fill(
      this.#buttons,
      this.#choices.map((choice, place) => button({ ...choice, run: () => this.#choices[place].run() })),
    );
    if (this.#choices.some(({ key }) => key === "Enter")) document.activeElement.blur();
    else [...this.#buttons.children].find((element) => element.textContent === focused)?.focus();
  }

  /** On a phone the side panels are below the table. */
  bringIntoView() {
    scrollTo(0, 0);
  }

  /** Puts a line above the prompt, where a phone shows it without scrolling. */
  advise(text, tone = "good") {
    fill(this.#before, el(`b.${tone}`, {}, text));
  }

  /** Presses the button with this key, if there is one. Enter is left to a control that has the focus. */
  key(name) {
    if (name === "Enter" && document.activeElement.matches("a, button:not(.slot)")) return false;
    const choice = this.#choices.find(({ key }) => key === (KEY_NAMES[name] ?? name));
    if (!choice?.disabled) choice?.run();
    return Boolean(choice);
  }
}

export function rulesButton({ title, about, legend }, keys) {
  const run = () => showDialog(title, listOf("ul.sentences", [...about, ...legend]), el("p.muted", {}, keys));
  return button({ label: "Rules", run });
}

export const homeLink = () => el("a.button", { href: "#" }, "Games");
