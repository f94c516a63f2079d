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
    this.element.classList.remove("changed");
    this.offer(null);
  }

  /** Somebody else changed this place in their last turn. */
  noteChange() {
    if (!this.element.classList.contains("changed")) this.#label += ", just changed";
    this.element.classList.add("changed");
    this.offer(this.target);
  }

  /** `target` is `{verb, run}` if a click here makes a move.
   * A `quiet` one is not lit up, and one that `endsTurn` is lit in another way. */
  offer(target) {
    this.target = target || null;
    this.element.classList.toggle("legal", Boolean(target));
    this.element.classList.toggle("quiet", Boolean(target?.quiet));
    this.element.classList.toggle("ends-turn", Boolean(target?.endsTurn));
    this.element.tabIndex = target ? 0 : -1;
    this.element.ariaDisabled = String(!target);
    this.element.ariaLabel = target ? `${this.#label}: ${target.verb}` : this.#label;
  }

  /** Points this place out, as the coach's move or the one that was played, or both. */
  mark(label, kind) {
    const { dataset } = this.element;
    Object.assign(
      dataset,
      dataset.mark ? { mark: `${dataset.mark}\n${label}`, kind: "both" } : { mark: label, kind },
    );
  }
}

export function clearMarks(root) {
  for (const { dataset } of root.querySelectorAll("[data-mark]")) {
    delete dataset.mark;
    delete dataset.kind;
  }
}

/** Where everybody ties, nobody has won. */
export const victors = ({ winners, seats }) => (winners.length < seats.length ? winners : []);

/** Lights up the seat that is to act or has won, and fills its plate: who it is, who plays it, and `extras`. */
export function showSeat(element, plate, frame, index, ...extras) {
  const { name, agent } = frame.seats[index];
  const won = victors(frame).includes(index);
  const total = frame.totals?.[index];
  element.ariaLabel = [name, agent, frame.totals && `total ${total}`].filter(Boolean).join(", ");
  element.classList.toggle("active", !frame.table.scoring && frame.player === index);
  element.classList.toggle("winner", won);
  fill(
    plate,
    el("b.name", {}, won && "♛ ", name),
    el("span.byline", {}, el("span.level", {}, agent !== name && agent), extras),
    frame.totals && el("span.total", { title: "Total" }, points(total)),
  );
}
