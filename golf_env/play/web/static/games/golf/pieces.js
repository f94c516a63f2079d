// The things on a Golf table: a seat with its grid, and the piles.

import { card, cardName } from "../../cards.js";
import { el, fill, points, signed } from "../../dom.js";
import { showSeat, Slot } from "../../pieces.js";

const LETTERS = "abcdef";

const golfCards = (table, ranks) => ranks.map((rank) => golfCard(table, rank));

export function golfCard(table, rank) {
  const worth = table.points[rank];
  const tone = worth <= 0 ? "gold" : worth <= 4 ? "green" : worth <= 8 ? "blue" : "red";
  return card(rank, { tone, note: rank === null || String(worth) === rank ? "" : points(worth) });
}

export class Seat {
  #plate = el("header.plate");
  #rowNumbers = el("span.row-numbers", { "aria-hidden": "true" });
  #footer = el("p.tally");

  constructor(index, table) {
    this.index = index;
    this.slots = Array.from({ length: table.rows * table.columns }, () => new Slot());
    for (let row = 0; row < table.rows; row++) {
      this.#rowNumbers.append(el("span", {}, row + 1));
    }
    const grid = el(
      "div.grid",
      {},
      this.slots.map((slot) => slot.element),
      this.#rowNumbers,
    );
    this.element = el("section.seat", { "--columns": table.columns }, this.#plate, grid, this.#footer);
  }

  show(frame) {
    const { table } = frame;
    const scored = table.scoring?.[this.index];
    const out = table.went_out === this.index && el("span.out", {}, "out");
    const showing = table.showing && runningScore(table.showing[this.index]);
    showSeat(this.element, this.#plate, frame, this.index, out, showing);
    fill(this.#footer, scored ? tally(scored) : letters(table));
    this.slots.forEach((slot, cell) => this.#showCell(slot, cell, table, scored));
  }

  #showCell(slot, cell, table, scored) {
    const rank = table.grids[this.index][cell];
    const states = {
      "face down": !table.face_up[this.index][cell],
      cancelled: scored?.cancelled[cell],
      "in a block": scored?.blocks.some((block) => block.includes(cell)),
      "in a set": scored?.sets.some((set) => set.includes(cell)),
    };
    const words = Object.keys(states).filter((state) => states[state]);
    slot.show(
      golfCards(table, [rank]),
      [cellName(table, cell), rank && cardName(rank), ...words].filter(Boolean).join(", "),
    );
    slot.element.classList.toggle("remembered", rank !== null && states["face down"]);
    slot.element.classList.toggle("cancelled", Boolean(states.cancelled));
    slot.element.classList.toggle("block", Boolean(states["in a block"] || states["in a set"]));
  }
}

function runningScore(score) {
  const words = [el("span.word", {}, "showing "), el("b", {}, points(score))];
  return el("span.showing", { title: "The score of the cards that show" }, words);
}

/** As the log and the coach name a cell: its column's letter and its row's number. */
const cellName = ({ columns }, cell) => LETTERS[cell % columns] + (Math.floor(cell / columns) + 1);

function letters({ columns }) {
  return [...LETTERS.slice(0, columns)].map((letter) => el("span.letter", { "aria-hidden": "true" }, letter));
}

/** Each column's points, under it. */
function tally({ columns }) {
  return columns.map((worth, column) => el("span", { title: `Column ${column + 1}` }, points(worth)));
}

export class Piles {
  stock = new Slot();
  hand = new Slot();
  pile = new Slot();
  #captions = [el("span"), el("span", {}, "In hand"), el("span", {}, "Discard")];
  #cards = el(
    "div.piles",
    {},
    ["stock", "hand", "pile"].map((name, index) =>
      el(`div.${name}`, {}, this[name].element, this.#captions[index]),
    ),
  );
  #result = el("div.result");
  element = el("section.centre", { "aria-label": "Piles" }, this.#cards, this.#result);

  show(frame) {
    const { table } = frame;
    const holding = table.phase === "drawn" || table.phase === "taken";
    const top = table.discards.at(-1);
    this.#cards.hidden = Boolean(table.scoring);
    this.#result.hidden = !table.scoring;
    if (table.scoring) fill(this.#result, result(frame));
    this.stock.show(table.stock_size ? [card(null)] : [], `Stock, ${table.stock_size} cards`);
    this.pile.show(golfCards(table, table.discards), `Discard pile, ${top ? cardName(top) : "empty"}`);
    const inHand = holding ? (cardName(table.held) ?? "a hidden card") : "nothing";
    this.hand.show(golfCards(table, holding ? [table.held] : []), `In hand, ${inHand}`);
    this.hand.element.parentElement.classList.toggle("empty", !holding);
    fill(this.#captions[0], `Stock · ${table.stock_size}`);
  }
}

/** The hole's scores, best first, with each bonus and penalty. */
function result({ table, seats, round }) {
  const lowest = Math.min(...table.scoring.map(({ score }) => score));
  const line = ({ score, bonus, set_bonus, penalty, out_penalty, out_bonus, name }) => {
    const extras = [
      bonus && `${signed(bonus)} for blocks`,
      set_bonus && `${signed(set_bonus)} for sets`,
      penalty && `${signed(penalty)} from others' blocks`,
      out_penalty && `${signed(out_penalty)} for going out and being beaten`,
      out_bonus && `${signed(out_bonus)} for going out`,
    ];
    const why = el("small", {}, extras.filter(Boolean).join(", "));
    return el(score === lowest ? "li.best" : "li", {}, el("span", {}, name), el("b", {}, points(score)), why);
  };
  const scores = table.scoring.map((scored, seat) => ({ ...scored, name: seats[seat].name }));
  scores.sort((one, other) => one.score - other.score);
  return [el("h2", {}, `Hole ${round.number}`), el("ol", {}, scores.map(line))];
}
