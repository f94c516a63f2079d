// Moves the cards of the last action. The table already shows where they end up.

import { flip, slide } from "../../cards.js";
import { cellsOf, DRAW, KNOCK, TAKE } from "./actions.js";

export function animateChange(before, frame, seats, { stock, hand, pile }) {
  const { table, last } = frame;
  const eachCell = (visit) =>
    seats.forEach(({ slots }, seat) => slots.forEach((slot, cell) => visit(slot, seat, cell)));
  if (before.table.scoring && !table.scoring) {
    eachCell((slot, seat, cell) => slide(slot.card, stock.element, cell * 45 + seat * 20));
    return flip(pile.card, 300);
  }
  const moved = last && frame.moves === before.moves + 1;
  const { replaced, flipped } = moved ? cellsOf(last.action, table.rows * table.columns) : {};
  const target = replaced === undefined ? null : seats[last.seat].slots[replaced];
  eachCell((slot, seat, cell) => {
    const revealed = table.grids[seat][cell] !== null && before.table.grids[seat][cell] === null;
    if (revealed && slot !== target) flip(slot.card, table.scoring ? 200 + cell * 60 : 120);
  });
  const onlyFlipped = flipped !== undefined && before.table.phase !== "drawn";
  if (!moved || table.scoring || last.action === KNOCK || onlyFlipped) return;

  if (last.action === DRAW || last.action === TAKE) {
    const fromStock = last.action === DRAW;
    slide(hand.card, (fromStock ? stock : pile).element);
    if (fromStock && table.held !== null) flip(hand.card);
  } else if (target) {
    slide(target.card, hand.element);
    slide(pile.card, target.element, 160);
  } else {
    slide(pile.card, hand.element);
  }
}
