// Skip-Bo's actions, which are numbers: four for each place that a card comes from, one for each pile.

export const PILES = [0, 1, 2, 3];
export const PASS = 124;
export const WILD = "S";
const [FROM_DISCARDS, FROM_HAND, DISCARDING] = [1, 5, 18];
const RANKS = [...Array.from({ length: 12 }, (_, index) => String(index + 1)), WILD];

/** A card is `{from: "stock"}`, `{from: "discards", index}` or `{from: "hand", rank}`. */
export function playAction({ from, index, rank }, pile) {
  const source = { stock: 0, discards: FROM_DISCARDS + index, hand: FROM_HAND + RANKS.indexOf(rank) }[from];
  return 4 * source + pile;
}

export const discardAction = ({ rank }, pile) => 4 * (DISCARDING + RANKS.indexOf(rank)) + pile;

/** The card that an action moves, the pile that it goes on, and whether that is a discard pile. */
export function readAction(action) {
  const [source, pile] = [Math.floor(action / 4), action % 4];
  if (source >= DISCARDING) return { from: "hand", rank: RANKS[source - DISCARDING], pile, discards: true };
  if (source >= FROM_HAND) return { from: "hand", rank: RANKS[source - FROM_HAND], pile };
  return source ? { from: "discards", index: source - FROM_DISCARDS, pile } : { from: "stock", pile };
}
