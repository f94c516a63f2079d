// The Golf table. room.js describes what a game's table must offer.

import { el, fill } from "../../dom.js";
import { keepFitted } from "../../fit.js";
import { clearMarks } from "../../pieces.js";
import { cellsOf, DISCARD, DRAW, KNOCK, TAKE } from "./actions.js";
import { controls } from "./controls.js";
import { animateChange } from "./motion.js";
import { Piles, Seat } from "./pieces.js";

export const KEYS =
  "Keys: D draws, T takes, X discards and K knocks. The arrows and Enter choose a card, " +
  "as do 1 to 9 in reading order.";

export const reword = (text) => text;

export function createTable(felt, host) {
  return new GolfTable(felt, host);
}

class GolfTable {
  #away = el("div.area.away");
  #home = el("div.area.home");
  #piles = new Piles();
  #marks = [];
  #discarding = false;
  #homeSeat = null;
  #frame;
  #seats;
  #refit;

  constructor(felt, host) {
    this.host = host;
    this.element = el("div.golf", {}, this.#away, el("div.near", {}, this.#piles.element, this.#home));
    felt.append(this.element);
  }

  show(frame, animate) {
    const before = this.#frame;
    if (!before) this.#build(frame);
    [this.#frame, this.#marks, this.#discarding] = [frame, [], false];
    for (const piece of [...this.#seats, this.#piles]) piece.show(frame);
    // Two seats are the same size, so they stay put. With more, the table turns to whoever is looking.
    if (!before || frame.seats.length > 2) this.#arrange(frame.viewer);
    this.#showChanges();
    this.#offerMoves();
    if (animate && before) animateChange(before, frame, this.#seats, this.#piles);
  }

  mark(marks) {
    this.#marks = marks;
    this.#showMarks();
  }

  question(action) {
    const text = "A knock takes the place of your turn, and you play no more in this hole.";
    return action === KNOCK && { title: "Knock?", text, yes: "Yes, knock" };
  }

  /** The places that hold cards, for setting up a position. */
  get places() {
    return { grids: this.#seats.map(({ slots }) => slots), pile: this.#piles.pile, hand: this.#piles.hand };
  }

  key(name) {
    const { columns } = this.#frame.table;
    const { slots } = this.#seats[this.#frame.player];
    if (!slots.some((slot) => slot.target)) return false;
    if (/^[1-9]$/.test(name)) {
      slots[name - 1]?.target?.run();
      return true;
    }
    const stride = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[name];
    if (!stride) return false;
    const focused = slots.findIndex((slot) => slot.element === document.activeElement);
    (focused < 0 ? slots.find((slot) => slot.target) : slots[focused + stride])?.element.focus();
    return true;
  }

  #build({ seats, table }) {
    this.#seats = seats.map((_, index) => new Seat(index, table));
    this.element.dataset.seats = seats.length > 2 ? "many" : "two";
    this.element.classList.toggle("small-grids", table.rows <= 2 && table.columns <= 4);
    this.#refit = keepFitted(this.#away, this.#home, this.element);
  }

  #arrange(home) {
    if (home === this.#homeSeat) return;
    this.#homeSeat = home;
    const [own, ...others] = [...this.#seats.slice(home), ...this.#seats.slice(0, home)];
    fill(this.#home, own.element);
    fill(
      this.#away,
      others.map((seat) => seat.element),
    );
    this.#refit();
  }

  #showChanges() {
    for (const { seat, action } of this.#frame.recent) {
      const { slots } = this.#seats[seat];
      const { replaced, flipped } = cellsOf(action, slots.length);
      slots[replaced ?? flipped]?.noteChange();
    }
  }

  #offerMoves() {
    const frame = this.#frame;
    this.#showMarks();
    if (frame.legal.length === 0) return;
    const setDiscarding = (discarding) => {
      this.#discarding = discarding;
      this.#offerMoves();
    };
    const offered = controls(frame, { discarding: this.#discarding, setDiscarding, play: this.host.play });
    this.#piles.stock.offer(offered.stock);
    this.#piles.pile.offer(offered.pile);
    this.#seats[frame.player].slots.forEach((slot, cell) => slot.offer(offered.cells[cell]));
    this.host.ask(offered.text, offered.buttons);
  }

  #showMarks() {
    clearMarks(this.element);
    for (const { action, label, kind } of this.#marks) {
      const [slot, verb] = this.#placeOf(action);
      slot?.mark(verb ? `${label}: ${verb}` : label, kind);
    }
  }

  /** Where to point for an action. While a click on a cell would replace it, a flip starts at the pile. */
  #placeOf(action) {
    const { table, player, legal } = this.#frame;
    const { slots } = this.#seats[player];
    const { stock, pile } = this.#piles;
    const { replaced, flipped } = cellsOf(action, slots.length);
    if (replaced !== undefined) return this.#discarding ? [] : [slots[replaced]];
    if (flipped === undefined) return [{ [DRAW]: stock, [TAKE]: pile, [DISCARD]: pile }[action]];
    const viaPile = legal.length > 0 && table.phase === "drawn" && !this.#discarding;
    return viaPile ? [pile] : [slots[flipped], "flip"];
  }
}
