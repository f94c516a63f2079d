// What the player can do now. A move is two clicks: a card, and then the pile to put it on.

import { discardAction, PASS, PILES, playAction, readAction } from "./actions.js";
import { handOf, nameOf } from "./pieces.js";

const DISCARD_KEYS = "QWER";

/** The seat's cards that might move, each with its slot and key. */
export function ownCards(table, seat) {
  const piles = table.discards[seat.index];
  const hand = handOf(table, seat.index) ?? [];
  return [
    { from: "stock", rank: table.stock_tops[seat.index], slot: seat.stock, key: "S" },
    ...seat.discards.map((slot, index) => {
      return { from: "discards", index, rank: piles[index].at(-1), slot, key: DISCARD_KEYS[index] };
    }),
    ...hand.map((rank, place) => ({ from: "hand", rank, slot: seat.hand[place], key: String(place + 1) })),
  ];
}

/** A tap on a discard that could be played may have meant to play it, so covering it asks first. */
export function questionFor({ table, legal }, action) {
  const { discards, rank, pile: index } = readAction(action);
  const playable = PILES.some((pile) => legal.includes(playAction({ from: "discards", index }, pile)));
  if (action === PASS || !discards || !playable) return null;
  const [card, covered] = [rank, table.discards[table.seat][index].at(-1)].map((each) => nameOf(table, each));
  const text = `This discards the ${card} on top of the ${covered}, which you could play instead.`;
  return { title: "End your turn?", text, yes: "Yes, discard" };
}

/** The prompt, its buttons, and a map from slots to what a click there does. `chosen` is from `ownCards`. */
export function controls({ table, legal }, seat, centre, { chosen, choose, play }) {
  const pilesFor = (card) => PILES.filter((pile) => legal.includes(playAction(card, pile)));
  const cards = ownCards(table, seat).filter((card) => card.from === "hand" || pilesFor(card).length > 0);
  const offers = new Map();
  for (const card of cards) {
    const playable = pilesFor(card).length > 0;
    const verb = playable ? (card.from === "hand" ? "play or discard" : "play") : "discard";
    const quiet = Boolean(chosen) || !playable;
    offers.set(card.slot, { verb, quiet, key: !chosen && card.key, run: () => choose(card) });
  }

  if (!chosen) {
    const mayPass = legal.includes(PASS);
    const playable = cards.some((card) => pilesFor(card).length > 0);
    const ending = mayPass ? "pass" : "choose a card in your hand to discard";
    return {
      text: playable ? `Play a lit card, or ${ending}.` : `Nothing can be played, so ${ending}.`,
      offers,
      buttons: [mayPass && { label: "Pass", key: "P", run: () => play(PASS) }],
    };
  }

  const name = `the ${nameOf(table, chosen.rank)}`;
  const piles = pilesFor(chosen);
  const playOn = (pile) => () => play(playAction(chosen, pile));
  offers.set(chosen.slot, { verb: "chosen, put back", quiet: true, run: () => choose(null) });
  for (const pile of piles) {
    offers.set(centre.building[pile], { verb: `play ${name} here`, key: `${pile + 1}`, run: playOn(pile) });
  }
  for (const pile of chosen.from === "hand" ? PILES : []) {
    const run = () => play(discardAction(chosen, pile));
    const verb = `discard ${name} here and end your turn`;
    offers.set(seat.discards[pile], { verb, key: DISCARD_KEYS[pile], endsTurn: true, run });
  }
  const obvious = new Set(piles.map((pile) => table.building[pile].length)).size === 1;
  const orDiscard = chosen.from === "hand" ? ", or a dashed one to discard it and end your turn" : "";
  return {
    text:
      piles.length > 0
        ? `Choose a gold pile for ${name}${orDiscard}.`
        : `Discard ${name} on a dashed pile to end your turn.`,
    offers,
    buttons: [
      obvious && { label: "Play", key: "P", primary: true, run: playOn(piles[0]) },
      { label: "Back", key: "Esc", run: () => choose(null) },
    ],
  };
}
