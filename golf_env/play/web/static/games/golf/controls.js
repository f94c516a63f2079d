// What the player can do now: the prompt, its buttons, and what a click on each pile or cell does.

import { cardName } from "../../cards.js";
import { DISCARD, DRAW, flipAction, KNOCK, replaceAction, TAKE } from "./actions.js";

/**
 * Discarding a drawn card and turning up a cell is one action but two clicks.
 * `discarding` is true between them, and `setDiscarding` changes it.
 */
export function controls({ table, legal }, { discarding, setDiscarding, play }) {
  const cells = [...Array(table.rows * table.columns).keys()];
  const offer = (action, verb) => legal.includes(action) && { verb, run: () => play(action) };
  const flips = cells.map((cell) => offer(flipAction(cell, cells.length), "turn up"));
  const swaps = cells.map((cell) => offer(replaceAction(cell), "replace"));
  const choice = (label, key, target) => target && { label, key, run: target.run };
  const held = cardName(table.held);
  const which = swaps.every(Boolean) ? "" : "face-down ";

  if (table.phase === "opening") return { text: "Turn up one of your cards.", cells: flips, buttons: [] };
  if (table.phase === "taken")
    return { text: `Choose a ${which}card to replace with the ${held}.`, cells: swaps, buttons: [] };
  if (table.phase === "choose") {
    const [stock, pile, knock] = [offer(DRAW, "draw"), offer(TAKE, "take"), offer(KNOCK, "knock")];
    const turn = table.went_out === null ? "Your turn" : "Last turn";
    const take = `take the ${cardName(table.discards.at(-1))}`;
    const others = flips.some(Boolean) ? `${take}, or turn up one of your cards` : `or ${take}`;
    return {
      text: `${turn}. Draw a card, ${others}.`,
      stock,
      pile,
      cells: flips,
      buttons: [choice("Draw", "D", stock), choice("Take", "T", pile), choice("Knock", "K", knock)],
    };
  }
  const justDiscard = offer(DISCARD, "discard");
  if (discarding) {
    const back = { verb: "take back", run: () => setDiscarding(false) };
    const buttons = [choice("Turn up nothing", "X", justDiscard), choice("Back", "Esc", back)];
    return { text: `To discard the ${held}, choose a card to turn up.`, cells: flips, buttons };
  }
  const pile = flips.some(Boolean) ? { verb: "discard", run: () => setDiscarding(true) } : justDiscard;
  const text = `Replace one of your ${which}cards with the ${held}${pile ? ", or discard it" : ""}.`;
  return { text, pile, cells: swaps, buttons: [choice("Discard", "X", pile)] };
}
