// The Skip-Bo table. room.js describes what a game's table must offer.

import { el, fill } from "../../dom.js";
import { keepFitted } from "../../fit.js";
import { clearMarks } from "../../pieces.js";
import { mayRepeat } from "../../presses.js";
import { PASS, playAction, readAction } from "./actions.js";
import { controls, ownCards, questionFor } from "./controls.js";
import { animateChange } from "./motion.js";
import { Centre, Seat, showAllDiscards } from "./pieces.js";

export const KEYS =
  "Keys: S chooses your stock card, 1 to 5 a card in hand, and Q, W, E and R a discard pile. Then 1 to 4 " +
  "play it on a building pile, P on the obvious one, and Q, W, E and R discard it. The arrows and Enter " +
  "work too. P also passes, and V shows every discard pile.";

/** The terminal's `p1` would read here as pile 1, which is a building pile. */
export const reword = (text) => text.replace(/\bp([1-4])\b(?<!^p.)/g, "D$1");

export function createTable(felt, host) {
  return new SkipBoTable(felt, host);
}

class SkipBoTable {
  #away = el("div.area.away");
  #home = el("div.home");
  #centre = new Centre();
  #legend = el("p.legend");
  #marks = [];
  #chosen = null;
  #frame;
  #seats;
  #refit;

  constructor(felt, host) {
    this.host = host;
    this.element = el("div.skip-bo", {}, this.#away, this.#centre.element, this.#home, this.#legend);
    this.#away.addEventListener("click", ({ target }) => target.closest(".discard") && this.#showDiscards());
    felt.append(this.element);
  }

  show(frame, animate) {
    const before = this.#frame;
    if (!before) this.#build(frame);
    [this.#frame, this.#marks, this.#chosen] = [frame, [], null];
    for (const seat of this.#seats) seat.show(frame, this.#depth(seat.index === frame.viewer));
    this.#centre.show(frame);
    this.#showChanges();
    if (before?.viewer !== frame.viewer) this.#arrange(frame.viewer);
    this.#offerMoves();
    if (animate && before) animateChange(before, frame, this.#seats, this.#centre);
  }

  mark(marks) {
    this.#marks = marks;
    this.#showMarks();
  }

  question(action) {
    return questionFor(this.#frame, action);
  }

  key(name) {
    const open = this.#slots().filter((slot) => slot.target);
    const stride = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[name];
    const pressed = open.find((slot) => slot.target.key === name);
    if (pressed) pressed.target.run();
    else if (name === "V") this.#showDiscards();
    else if (stride && open.length > 0) {
      const focused = open.findIndex((slot) => slot.element === document.activeElement);
      open.at(focused < 0 ? 0 : (focused + stride) % open.length).element.focus();
    } else return false;
    if (this.#chosen) mayRepeat(); // 1 and 1 again plays the first card on the first pile
    return true;
  }

  #showDiscards = () => showAllDiscards(this.#frame);

  /** How many buried cards a discard pile shows. */
  #depth(home) {
    return home || this.#seats.length === 2 ? 3 : 2;
  }

  get #own() {
    return this.#seats[this.#frame.table.seat];
  }

  #slots() {
    return [...this.#centre.building, this.#own.stock, ...this.#own.discards, ...this.#own.hand];
  }

  #build({ seats, legend }) {
    fill(this.#legend, legend);
    this.#seats = seats.map((_, index) => new Seat(index));
    this.element.dataset.seats = seats.length > 3 ? "many" : seats.length > 2 ? "few" : "two";
    this.#away.style.setProperty("--depth", this.#depth(false));
    this.#home.style.setProperty("--depth", this.#depth(true));
    this.#refit = keepFitted(this.#away);
  }

  /** The table turns to whoever is looking. */
  #arrange(home) {
    const [own, ...others] = [...this.#seats.slice(home), ...this.#seats.slice(0, home)];
    fill(this.#home, own.element);
    fill(
      this.#away,
      others.map((seat) => seat.element),
    );
    this.#refit();
  }

  #showChanges() {
    for (const { seat, action } of this.#frame.recent.filter(({ action }) => action !== PASS)) {
      const { from, index, pile, discards } = readAction(action);
      const own = this.#seats[seat];
      (discards ? own.discards : this.#centre.building)[pile].noteChange();
      ({ stock: own.stock, discards: own.discards[index] })[from]?.noteChange();
    }
  }

  #offerMoves() {
    const choose = (card) => {
      this.#chosen = card;
      this.#offerMoves();
    };
    const choice = { chosen: this.#chosen, choose, play: this.host.play };
    const offered = this.#frame.legal.length > 0 && controls(this.#frame, this.#own, this.#centre, choice);
    for (const slot of this.#slots()) {
      slot.offer(offered && offered.offers.get(slot));
      slot.element.classList.toggle("chosen", slot === this.#chosen?.slot);
      slot.element.ariaKeyShortcuts = slot.target?.key || null;
    }
    this.#showMarks();
    const piles = { label: "Piles", key: "V", run: this.#showDiscards };
    if (offered) this.host.ask(offered.text, [...offered.buttons, !this.#chosen && piles]);
  }

  /** A move is marked on its card, until that is chosen, and on its pile. */
  #showMarks() {
    clearMarks(this.element);
    const cards = ownCards(this.#frame.table, this.#own);
    for (const { action, label, kind } of this.#marks.filter((mark) => mark.action !== PASS)) {
      const move = readAction(action);
      const moves = (card) => playAction(card, 0) === playAction(move, 0);
      const chosen = this.#chosen && moves(this.#chosen);
      if (!chosen) cards.find(moves)?.slot.mark(label, kind);
      if (this.#chosen && !chosen) continue;
      const target = (move.discards ? this.#own.discards : this.#centre.building)[move.pile];
      target.mark(this.#frame.legal.length > 0 ? "here" : label, kind);
    }
  }
}
