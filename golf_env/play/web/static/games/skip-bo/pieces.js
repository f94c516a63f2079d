// The things on a Skip-Bo table: a seat with its piles and hand, and the piles that everybody shares.

import { card, cardName } from "../../cards.js";
import { showDialog } from "../../dialogs.js";
import { count, el, fill } from "../../dom.js";
import { showSeat, Slot } from "../../pieces.js";
import { PILES, WILD } from "./actions.js";

const HAND = 5;

export const nameOf = ({ faces }, rank) => (rank === WILD ? "wild card" : cardName(faces[rank]));
const cardCount = (cards) => count(cards, "card");
const caption = (...words) => el("span.caption", { "aria-hidden": "true" }, words);

/** A seat's hand, if the page may know it. In a review, or a game between bots, it knows them all. */
export const handOf = (table, seat) => table.hands?.[seat] ?? (seat === table.seat ? table.hand : null);

/** In the colours of a Skip-Bo pack. */
function face({ faces }, rank, number) {
  const tone = rank === WILD ? "gold" : ["blue", "green", "red"][Math.floor((rank - 1) / 4)];
  const note = faces[rank] === rank ? "" : rank === WILD ? "wild" : rank;
  return card(faces[rank], { tone, note, standsFor: rank === WILD && number ? faces[number] : null });
}

function spoken(table, pile) {
  const [top, ...buried] = pile.map((rank) => nameOf(table, rank)).reverse();
  return top ? top + (buried.length > 0 ? `, on ${buried.join(", ")}` : "") : "empty";
}

export class Seat {
  stock = new Slot();
  discards = PILES.map(() => new Slot());
  hand = Array.from({ length: HAND }, () => new Slot());
  held = el("span.held", { role: "img" }); // another seat's hand, as card backs on its plate
  #plate = el("header.plate");
  #stockSize = caption();
  #captions = PILES.map(() => caption());
  #buried = PILES.map(() => el("span.buried", { "aria-hidden": "true" }));
  #result = el("div.result");
  #hand = el(
    "div.hand",
    {},
    caption("Hand"),
    this.hand.map((slot) => slot.element),
  );

  constructor(index) {
    this.index = index;
    const stock = el("div.pile.stock", {}, this.#stockSize, this.stock.element);
    const discards = PILES.map((pile) =>
      el("div.pile.discard", {}, this.#captions[pile], this.#buried[pile], this.discards[pile].element),
    );
    const cards = el("div.cards", {}, el("div.row", {}, stock, discards), this.#hand, this.#result);
    this.element = el("section.seat", {}, this.#plate, cards);
  }

  /** `depth` is how many buried cards of a discard pile there is room for. */
  show(frame, depth) {
    const { table } = frame;
    const home = frame.viewer === this.index;
    const hand = handOf(table, this.index);
    const [top, size, held] = [table.stock_tops, table.stock_sizes, table.hand_sizes].map(
      (bySeat) => bySeat[this.index],
    );
    showSeat(this.element, this.#plate, frame, this.index, !home && this.held);
    const label = `Stock pile, ${top ? `${nameOf(table, top)}, ${cardCount(size)}` : "empty"}`;
    this.stock.show(top ? [face(table, top)] : [], label);
    fill(this.#stockSize, "Stock ", el("b", {}, size));
    table.discards[this.index].forEach((pile, index) => this.#showDiscards(table, pile, index, depth));

    this.hand.forEach((slot, place) => {
      const rank = home && hand?.[place];
      const cards = rank ? [face(table, rank)] : [card(null)];
      slot.show(place < held ? cards : [], `In hand, ${rank ? nameOf(table, rank) : "a hidden card"}`);
      slot.element.classList.toggle("gone", place >= held);
    });
    this.#showHeld(table, held, table.seat === this.index && hand);
    this.#hand.hidden = !home || Boolean(table.scoring);
    this.#result.hidden = !home || !table.scoring;
    if (!this.#result.hidden) fill(this.#result, result(frame));
  }

  /** The `ranks` are given when the table is seen through this seat's eyes, from across it. */
  #showHeld(table, held, ranks) {
    const named = ranks ? `: ${ranks.map((rank) => nameOf(table, rank)).join(", ")}` : "";
    this.held.ariaLabel = this.held.title = `${cardCount(held)} in hand${named}`;
    this.held.classList.toggle("open", Boolean(ranks));
    fill(
      this.held,
      Array.from({ length: held }, (_, place) => el("i", {}, ranks && table.faces[ranks[place]])),
    );
  }

  #showDiscards(table, pile, index, depth) {
    const strips = pile.slice(-depth - 1, -1).map((rank) => el("span.slot", {}, face(table, rank)));
    const deeper = pile.length - 1 - strips.length;
    fill(this.#buried[index], strips);
    fill(this.#captions[index], `D${index + 1}`, deeper > 0 && el("b", {}, ` +${deeper}`));
    const cards = pile.slice(-1).map((rank) => face(table, rank));
    this.discards[index].show(cards, `Discard pile D${index + 1}, ${spoken(table, pile)}`);
  }
}

function result({ table, seats, holes, round }) {
  const scores = holes.at(-1);
  const winner = scores.findIndex((score) => score > 0);
  if (winner < 0)
    return [
      el("h2", {}, `Nobody won round ${round.number}`),
      "It reached the turn limit, which ends the game.",
    ];
  return [el("h2", {}, `${seats[winner].name} scored ${scores[winner]}`), `${table.scoring[winner]}.`];
}

export class Centre {
  draw = new Slot();
  aside = new Slot();
  building = PILES.map(() => new Slot());
  #captions = [caption(), caption()];
  element = el(
    "section.centre",
    { "aria-label": "Shared piles" },
    el("div.pile.stock.spare", {}, this.draw.element, this.#captions[0]),
    this.building.map((slot, pile) => el("div.pile.building", {}, slot.element, caption(`Pile ${pile + 1}`))),
    el("div.pile.spare", {}, this.aside.element, this.#captions[1]),
  );

  show({ table }) {
    this.draw.show(table.draw_size ? [card(null)] : [], `Draw pile, ${cardCount(table.draw_size)}`);
    this.aside.show(table.set_aside ? [face(table, "12")] : [], `Set aside, ${cardCount(table.set_aside)}`);
    fill(this.#captions[0], `Draw ${table.draw_size}`);
    fill(this.#captions[1], `Done ${table.set_aside}`);
    table.building.forEach((pile, index) => {
      // The card underneath stays in sight while the next one slides onto it.
      const cards = pile.map((rank, below) => below >= pile.length - 2 && face(table, rank, below + 1));
      const reached = `${pile.at(-1) === WILD ? "wild card as " : ""}${nameOf(table, pile.length)}`;
      const label = `Building pile ${index + 1}, ${pile.length > 0 ? reached : "empty"}`;
      this.building[index].show(cards.filter(Boolean), label);
    });
  }
}

/** Every discard pile in full, however deep. */
export function showAllDiscards({ table, seats }) {
  const row = (pile, index) =>
    pile.length > 0 &&
    el(
      "div",
      { role: "img", "aria-label": `D${index + 1}, ${spoken(table, pile)}` },
      el("span.muted", {}, `D${index + 1}`),
      pile.map((rank) => el("span.slot", {}, face(table, rank))).reverse(),
    );
  const seat = ({ name }, index) => el("section", {}, el("h3", {}, name), table.discards[index].map(row));
  showDialog("Discard piles, top card first", el("div.skip-bo-discards", {}, seats.map(seat)));
}
