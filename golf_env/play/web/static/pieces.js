// What every game's table has: places for cards, and a name plate for each seat.

import { el, fill, points } from "./dom.js";

/** A place for a card. It is a button throughout the game, so that it keeps the keyboard's focus. */
export class Slot {
  element = el("button.slot", { type: "button", onclick: () => this.target?.run() });
  target = null;
  card = null; // the one on top
  #label = "";

  show(cards, label) {
    fill(this.element, cards);
    this.card = cards.at(-1);
    this.#label = label;
    this.offer(null);
  }

  /** `target` is `{verb, run}` if a click here makes a move. A `quiet` one is not lit up. */
  offer(target) {
    this.target = target || null;
    this.element.classList.toggle("legal", Boolean(target));
    this.element.classList.toggle("quiet", Boolean(target?.quiet));
    this.element.tabIndex = target ? 0 : -1;
    this.element.ariaDisabled = String(!target);
    this.element.ariaLabel = target ? `${this.#label}: ${target.verb}` : this.#label;
  }

  /** Points this place out, as the coach's move or the one that was played. */
  mark(label, kind) {
    Object.assign(this.element.dataset, { mark: label, kind });
  }
}

export function clearMarks(root) {
  for (const { dataset } of root.querySelectorAll("[data-mark]")) {
    delete dataset.mark;
    delete dataset.kind;
  }
}

/** Lights up the seat that is to act or has won, and fills its plate. A `badge` replaces the agent's name. */
export function showSeat(element, plate, frame, index, badge) {
  const { name, agent } = frame.seats[index];
  const won = frame.winners.includes(index);
  element.ariaLabel = `${name}, total ${frame.totals[index]}`;
  element.classList.toggle("active", !frame.table.scoring && frame.player === index);
  element.classList.toggle("winner", won);
  fill(
    plate,
    el("b.name", { title: agent }, won && "♛ ", name),
    badge || (agent && el("span.level", {}, agent)),
    el("span.total", { title: "Total" }, points(frame.totals[index])),
  );
}
