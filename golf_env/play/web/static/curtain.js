// Hides the table while the device changes hands.

import { button, el } from "./dom.js";

const HOLDS_FOR = 600; // milliseconds. Nobody passes a device on faster, so an earlier press was not meant.

export class Curtain {
  element = null;
  #lift;

  /** Its button is not among the prompt's, where the last player's finger still is. */
  drop(felt, name, lift) {
    const dropped = performance.now();
    this.#lift = () => performance.now() - dropped >= HOLDS_FOR && lift();
    this.element = el(
      "div.curtain",
      {},
      el("h2", {}, `Pass to ${name}`),
      el("p", {}, "Everybody else, look away."),
      button({ label: "Show my cards", key: "Enter", primary: true, run: this.#lift }),
    );
    felt.append(this.element);
    document.activeElement.blur();
  }

  remove() {
    this.element?.remove();
    this.element = null;
  }

  key(name) {
    const used = this.element !== null && name === "Enter" && !document.activeElement.matches("a, button");
    if (used) this.#lift();
    return used;
  }
}
