// How long the bots wait before each move. The choice is kept for later games.

import { button, el, fill } from "./dom.js";
import { mayRepeat } from "./presses.js";

const PACES = { Slow: 1700, Normal: 950, Fast: 450, Instant: 0 }; // milliseconds

export class Pace {
  #name = Object.hasOwn(PACES, localStorage.pace) ? localStorage.pace : "Normal";
  #label = el("span.wide-only", {}, "Pace: ");
  button = button({ label: [this.#label, this.#name], run: () => this.#change() });

  get delay() {
    return PACES[this.#name];
  }

  #change() {
    const names = Object.keys(PACES);
    localStorage.pace = this.#name = names[(names.indexOf(this.#name) + 1) % names.length];
    fill(this.button, this.#label, this.#name);
    mayRepeat();
  }
}
