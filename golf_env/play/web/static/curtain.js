// Hides the table while the device changes hands.

import { button, el } from "./dom.js";
import { latestPress } from "./presses.js";

const HOLDS_FOR = 600; // milliseconds. Nobody passes a device on faster, so an earlier press was not meant.

export class Curtain {
  element = null;
  #lift;

  /** Its button is in the half of the felt where the last player's finger is not. */
  drop(felt, heading, lift) {
    const dropped = performance.now();
    const { top, height } = felt.getBoundingClientRect();
    this.#lift = () => latestPress.at - dropped >= HOLDS_FOR && lift();
    this.element = el(
      latestPress.y < top + height / 2 ? "div.curtain.low" : "div.curtain",
      {},
      el("h2", {}, heading),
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
