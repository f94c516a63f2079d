// Moves the cards of the last action. The table already shows where they end up.

import { flip, slide } from "../../cards.js";
import { PASS, readAction } from "./actions.js";
import { handOf } from "./pieces.js";

export function animateChange(before, frame, seats, centre) {
  const { table, last } = frame;
  const home = seats[frame.viewer];
  const deal = () => home.hand.forEach(({ card }, place) => slide(card, centre.draw.element, place * 60));
  if (before.table.scoring && !table.scoring) {
    for (const seat of seats) flip(seat.stock.card, 200);
    return deal();
  }
  if (!last || frame.moves !== before.moves + 1 || last.action === PASS) return;

  const { from, index, rank, pile, discards } = readAction(last.action);
  const seat = seats[last.seat];
  const place = Math.max(handOf(before.table, last.seat)?.indexOf(rank) ?? 0, 0);
  const hand = seat === home ? seat.hand[place].element : seat.held;
  const source = { stock: seat.stock.element, discards: seat.discards[index]?.element, hand }[from];
  const target = (discards ? seat.discards : centre.building)[pile];
  if (target.card) slide(target.card, source);
  else slide(centre.aside.card, target.element); // the pile is complete
  if (from === "stock") flip(seat.stock.card, 200);
  if (before.table.hand_sizes[home.index] <= 1 && table.hand_sizes[home.index] > 1) deal();
}
